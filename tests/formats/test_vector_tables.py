import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import wordvane as wv

WORDS, MATRIX = ("NA", "007", "café"), [[0.5, -1.25], [2, 0.125], [-3.5, 4]]
FRAME = pd.DataFrame(MATRIX, index=WORDS)


@pytest.mark.parametrize("name", ["v.parquet", "v.csv", "v.csv.gz"])
def test_any_word_and_value_comes_back(name, tmp_path, assert_same):
    words = ["a,b", 'say "hi"', "two\nlines", "", " ", "null", "=1", "'=1", "灯台"]
    vectors = wv.Vectors(words, np.random.default_rng(0).normal(size=(9, 3)) * [1e-9, 1, 1e9])
    wv.save(vectors, tmp_path / name)
    assert_same(wv.load(tmp_path / name), vectors)
    assert wv.load(tmp_path / name, limit=2).words == tuple(words[:2])


@pytest.mark.parametrize("name", ["v.parquet", "v.csv"])
def test_ids_and_whole_numbers_come_back(name, tmp_path, assert_same):
    wv.save(vectors := wv.Vectors([0, 1, 2], np.eye(3)), tmp_path / name)
    assert_same(wv.load(tmp_path / name), vectors)


def test_rows_longer_than_the_sniffed_start(tmp_path, assert_same):
    vectors = wv.Vectors(["a", "b"], np.random.default_rng(0).normal(size=(2, 8192)))
    wv.save(vectors, tmp_path / "v.csv")
    assert_same(wv.load(tmp_path / "v.csv"), vectors)


def test_parquet_has_a_key_and_a_list_of_fixed_size(toy, tmp_path):
    wv.save(toy, tmp_path / "v.parquet")
    table = pq.read_table(tmp_path / "v.parquet")
    assert table.schema.types == [pa.string(), pa.list_(pa.float32(), 5), pa.int64()]
    assert table.drop_columns("count").to_pydict() == {
        "word": list(toy.words),
        "vector": toy.matrix.tolist(),
    }


@pytest.mark.parametrize(
    "text",
    [
        FRAME.to_csv(),
        FRAME.to_csv(header=False),
        FRAME.reset_index(names="word").to_csv(),
        FRAME.assign(token=WORDS).to_csv(index=False),
        FRAME.to_csv(sep=";", decimal=",", lineterminator="\r\n"),
        "\ufeffsep=,\n" + FRAME.to_csv() + ",,\n",
        "# Trained in May\n" + FRAME.to_csv(sep="|"),
        '"","V1","V2"\n"NA",0.5,-1.25\n"007",2,0.125\n"café",-3.5,4\n',
        '"V1","V2"\n"NA",0.5,-1.25\n"007",2,0.125\n"café",-3.5,4\n',
        "word, x, y\nNA, 0.5, -1.25\n007, 2, 0.125\ncafé, -3.5, 4",
        pd.DataFrame({"word": WORDS, "embedding": MATRIX}).to_csv(),
        pd.DataFrame({"word": WORDS, "embedding": list(np.array(MATRIX))}).to_csv(index=False),
    ],
)
def test_csv_as_pandas_r_and_spreadsheets_write_it(text, file_of, assert_same):
    assert_same(wv.load(file_of(text)), wv.Vectors(WORDS, MATRIX))


@pytest.mark.parametrize(
    "table",
    [
        pa.Table.from_pandas(FRAME.rename(columns=str)),
        pa.table({"embedding": MATRIX, "title": ["x", "y", "z"], "item_id": WORDS}),
        pa.table({"word": WORDS, "vector": [{"type": 1, "values": row} for row in MATRIX]}),
        pa.table({"k": pa.array(WORDS).dictionary_encode(), "tags": [["a"]] * 3, "v": MATRIX}),
    ],
)
def test_parquet_as_pandas_and_spark_write_it(table, tmp_path, assert_same):
    pq.write_table(table.slice(0, 2), tmp_path / "part-0.parquet")
    pq.write_table(table.slice(2), tmp_path / "part-1.parquet")
    assert_same(wv.load(tmp_path), wv.Vectors(WORDS, MATRIX))
    assert wv.load(tmp_path / "part-1.parquet").words == WORDS[2:]


@pytest.mark.parametrize(
    ("text", "words", "counts"),
    [
        (",movieId,count,f1,f2\n0,31,9,0.5,1.5\n1,47,5,2.5,3.5\n", ("31", "47"), [9, 5]),
        ("Unnamed: 0,word,f1,f2\n0,tea,0.5,1.5\n1,jam,2.5,3.5\n", ("tea", "jam"), None),
        ("word,count,x,y\ntea,9,0.5,1.5\njam,5,2.5,3.5\n", ("tea", "jam"), [9, 5]),
        ("word,count,x,y\ntea,9.0,0.5,1.5\njam,5.0,2.5,3.5\n", ("tea", "jam"), [9, 5]),
        ("word\tfreq\tx\ty\ntea\t9\t0.5\t1.5\njam\t5\t2.5\t3.5\n", ("tea", "jam"), [9, 5]),
        ("id,title,f0,f1\n1,Heat,0.5,1.5\n2,Heat,2.5,3.5\n", ("1", "2"), None),
        ("id,title,f0,f1\n7,Heat,0.5,1.5\n9,Up,2.5,3.5\n", ("7", "9"), None),
        ("id,name,f0,f1\n7,Ann,0.5,1.5\n9,Ann,2.5,3.5\n", ("7", "9"), None),
        ('word x y count\n" 0.5 1.5 9\n"a 2.5 3.5 5\n', ('"', '"a'), [9, 5]),
        ('"count" "x" "y"\n"tea" 9 0.5 1.5\n"jam" 5 2.5 3.5\n', ("tea", "jam"), [9, 5]),
        ("word, x, y, count\ntea, 0.5, 1.5, 9\njam, 2.5, 3.5, 5\n", ("tea", "jam"), [9, 5]),
        ("// by me, today\n% two\ntea,0.5,1.5\njam,2.5,3.5\n", ("tea", "jam"), None),
        ("id,lemma,f0,f1\n1,tea,0.5,1.5\n2,jam,2.5,3.5\n", ("tea", "jam"), None),
        ("id,title,f0,f1\n1,Toy Story,0.5,1.5\n2,Up,2.5,3.5\n", ("1", "2"), None),
        ("word,f0,f1\ntea,0.5,1.5\nTotal,2.5,3.5\n", ("tea", "Total"), None),
        ("count 0.5 1.5\njam 2.5 3.5\n", ("count", "jam"), None),
        ("word,x,y\ntea,0.5,1.5\n  \njam,2.5,3.5\n", ("tea", "jam"), None),
        ("id,word,f0,f1\n1,tea,0.5,1.5\n2,jam,2.5,3.5\n", ("tea", "jam"), None),
        ("iid:token\temb:float_seq\n7\t0.5 1.5\n9\t2.5 3.5\n", ("7", "9"), None),
    ],
)
def test_keys_and_counts_are_no_dimensions(text, words, counts, file_of):
    vectors = wv.load(file_of(text))
    assert (vectors.words, vectors.matrix.tolist()) == (words, [[0.5, 1.5], [2.5, 3.5]])
    assert np.array_equal(vectors.counts, counts)


@pytest.mark.parametrize("count", ["0.003", "-3", "", "NA"])
def test_frequencies_that_are_no_counts_are_left_out(count, file_of):
    with pytest.warns(wv.WordvaneWarning, match="no whole numbers"):
        vectors = wv.load(file_of(f"word,frequency,x,y\ntea,{count},0.5,1.5\njam,5,2.5,3.5\n"))
    assert (vectors.dim, vectors.counts) == (2, None)


@pytest.mark.parametrize(
    ("text", "warning"),
    [
        ("word,x,y\ntea,0.5,1.5\njam,2.5,3.5\nTotal,3,5\n", "'Total', was left out"),
        ("word,x,y\ntea,0.5,1.5\njam,2.5,3.5\nAverage,1.5,2.5\n", "'Average', was left out"),
        ("word v1 v2 length\ntea 0.5 1.5 3\njam 2.5 3.5 3\n", "'length' were not read"),
        ("word\tv1\tv2\tlength\ntea\t0.5\t1.5\t3\njam\t2.5\t3.5\t3\n", "'length' were not read"),
    ],
)
def test_totals_and_other_facts_are_left_out(text, warning, file_of):
    with pytest.warns(wv.WordvaneWarning, match=warning):
        vectors = wv.load(file_of(text))
    assert (vectors.words, vectors.matrix.tolist()) == (("tea", "jam"), [[0.5, 1.5], [2.5, 3.5]])


@pytest.mark.parametrize("name", ["v.parquet", "v.csv"])
def test_keys_that_look_like_decimals_come_back(name, tmp_path, assert_same):
    wv.save(vectors := wv.Vectors(["250.01", "250.10", "401.9"], MATRIX), tmp_path / name)
    assert_same(wv.load(tmp_path / name), vectors)


def test_no_word_is_saved_as_a_formula(tmp_path, file_of):
    wv.save(wv.Vectors(["=1+1", "@ana", "'tis"], MATRIX), tmp_path / "v.csv")
    assert list(pd.read_csv(tmp_path / "v.csv")["word"]) == ["'=1+1", "'@ana", "'tis"]
    assert wv.load(tmp_path / "v.csv").words == ("=1+1", "@ana", "'tis")
    unguarded = file_of('word,d0,d1\n"-",0.5,1.5\n"\'-",2.5,3.5\n')
    assert wv.load(unguarded).words == ("-", "'-")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("word,x,y\na,0.5,1.5\nb,0.5,1.5\nc,0.5,\nd,0.5,1.5\n", "row of 'c' holds ''"),
        ("word,x,y\na,0.5,1.5\nb,0.5\nc,0.5,1.5\n", "Expected 3 columns"),
        ('word,v\na,"[0.5, 1]"\nb,"[1, 2]"\nc,"[0.5]"\n', "'c' is not as long"),
        ("word,x,y,z\na,(0.5),1.5,2\nb,(0.5),1.5,2\n", r"'a' holds '\(0.5\)'"),
        ("word,x,y,z\na,−0.5,1.5,2\nb,−0.5,1.5,2\n", "'a' holds '−0.5'"),
        ("0.5,1.5\n2.5,3.5\n", "one column of words"),
        ("first,second,x,y\na,b,0.5,1.5\n", "one column of words"),
        ("word,x,y\ncafé,0.5,1.5\n".encode("latin-1"), "--encoding"),
        (b"PAR1\x15 and no more", "not a sound table"),
    ],
)
def test_a_fault_is_named(content, cause, file_of):
    with pytest.raises(wv.WordvaneError, match=cause):
        wv.load(file_of(content))


@pytest.mark.parametrize("name", ["v.parquet", "v.csv"])
@pytest.mark.parametrize("form", ["[unused{}]", "[{}]", "({}, 1)"])
def test_words_that_look_like_lists_come_back(tmp_path, name, form, assert_same):
    vectors = wv.Vectors(map(form.format, range(3)), MATRIX)
    wv.save(vectors, tmp_path / name)
    assert_same(wv.load(tmp_path / name), vectors)
