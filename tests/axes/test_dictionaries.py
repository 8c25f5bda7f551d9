import csv
import io

import numpy as np
import pandas as pd
import pytest

import wordvane as wv

TEXTS = ["rich0 job8, job8 and so on", "nothing known here", "", "poor1 job0"]


def cosine(a, b):
    return a @ b / np.linalg.norm(a) / np.linalg.norm(b)


def test_proposals_go_through_a_file_and_load_as_a_list(planted, tmp_path):
    found = wv.expand_dictionary(planted, ["rich0", "rich1"], k=20, against=["poor0"])
    assert {f"rich{at}" for at in range(9)} <= set(found.words)
    assert not [word for word in found.words if word.startswith("poor")]
    found.save(file := tmp_path / "rich.csv")
    lines = file.read_text(encoding="utf-8-sig").splitlines()
    file.write_text("\n".join(lines[:5]), encoding="utf-8-sig")
    assert list(wv.Axis(planted, file, "poor0").first) == found.words[:4]


@pytest.mark.filterwarnings("ignore:Only")
def test_ddr_scores_are_cosines_of_mean_vectors_and_none_without_a_known_word(planted, axis):
    measures = {"class": axis, "jobs": ["job0", "job1"]}
    rows = wv.score_documents(planted, TEXTS, measures, method="ddr").rows()
    mean = planted[["rich0", "job8", "job8"]].mean(axis=0)
    expected = cosine(mean, axis.vector), cosine(mean, planted[["job0", "job1"]].mean(axis=0))
    assert (rows[0]["class"], rows[0]["jobs"]) == pytest.approx(expected, abs=1e-5)
    assert [row["coverage"] for row in rows] == [0.5, 0, 0, 1]
    assert [row["class"] is None for row in rows] == [False, True, True, False]


@pytest.mark.filterwarnings("ignore:Only")
def test_kept_columns_stay_beside_their_scores(planted, axis, cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    pd.DataFrame({"text": TEXTS, "year": range(1990, 1994)}).to_csv("texts.csv", index=False)
    corpus = wv.Corpus("texts.csv", column="text", keep_columns=True, min_count=1)
    table = wv.score_documents(planted, corpus, axis).table.to_pandas().set_index("year")["class"]
    assert table[1993] < -0.4 < 0.4 < table[1990]
    wv.save(planted, "v.safetensors")
    how = ("--column", "text", "--axis", "class=rich0,rich1:poor0", "--dictionary", "job0,job1")
    ran = cli(
        "score", "v.safetensors", "texts.csv", *how, "--split", "year", "--plot", "a.png", "--csv"
    )
    rows = list(csv.DictReader(io.StringIO(ran.out)))
    assert [(row["year"], row["class"][:1]) for row in rows] == [
        ("1990", "0"),
        ("1991", ""),
        ("1992", ""),
        ("1993", "-"),
    ]
    cli("expand", "v.safetensors", "rich0", "-k", "3", "-o", "rich.csv")
    assert len(pd.read_csv("rich.csv")) == 4
    assert (
        "end its name in .csv"
        in cli("score", "v.safetensors", "texts.csv", *how, "-o", "s.xlsx").err
    )


def test_a_score_is_the_mean_of_the_tokens_cosines(planted, axis):
    texts = ["rich0 job8 so job8", "poor1", "so"]
    found = wv.score_documents(planted, texts, axis).table["class"].to_pylist()
    cosines = [cosine(planted[word], axis.vector) for word in ("rich0", "job8", "job8", "poor1")]
    assert found == pytest.approx([np.mean(cosines[:3]), cosines[3], None], abs=1e-6)


def test_only_ddr_scores_follow_length():
    rng = np.random.default_rng(0)
    vectors = wv.Vectors([f"w{at}" for at in range(500)], rng.normal(0.1, 1, (500, 50)))
    long = [rng.choice(vectors.words, 1000, p=rng.dirichlet([0.1] * 500)) for _ in range(400)]

    def shift(method):
        whole, cut = (
            wv.score_documents(vectors, texts, {"d": vectors.words[:99]}, method=method).table["d"]
            for texts in ([*map(list, long)], [list(text[:100]) for text in long])
        )
        return abs(np.mean(cut) - np.mean(whole)) / np.std(whole)

    assert shift("mean") < 0.1 < shift("ddr")


@pytest.mark.parametrize("method", ["mean", "ddr"])
def test_a_document_longer_than_a_block_scores_the_same(planted, axis, method):
    texts = ["poor0", "rich0 job1 so " * 100_000, "rich0 job1 so"]
    _, long, short = wv.score_documents(planted, texts, axis, method=method).rows()
    assert long["class"] == pytest.approx(short["class"], abs=2e-3)
    assert (long["tokens"], long["coverage"]) == (300_000, pytest.approx(2 / 3))


def test_a_corpus_without_lemmas_finds_those_of_the_vectors():
    lemmas = wv.Corpus(["cat dog mouse", "dog cat"] * 9, tokenizer=wv.Tokenizer(lemmas="en"))
    vectors, plain = wv.train(lemmas, wv.SVD(dim=2)), wv.Corpus(["cats dogs"], min_count=1)
    assert wv.score_documents(vectors, plain, ["cat"]).coverage == 1


def test_each_category_of_a_dictionary_gets_a_column(planted, cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    entries = "rich*\t1\npoor1\t2\njob0\t1\t2\nabsent\t3\n"
    (tmp_path / "class.dic").write_text(f"%\n1\thigh\n2\tlow\n3\tother\n%\n{entries}")
    lists = {"high": [*(f"rich{at}" for at in range(9)), "job0"], "low": ["poor1", "job0"]}
    [expected] = wv.score_documents(planted, ["rich0 job3"], lists).rows()
    for measures in ("class.dic", {"class": "class.dic"}):
        with pytest.warns(wv.WordvaneWarning, match="no word of the categories 'other'"):
            found = wv.score_documents(planted, ["rich0 job3"], measures)
        assert found.rows() == [pytest.approx(expected)]
    assert "high has 10 words, from 2 entries with 1 stem" in found.methods
    twice = wv.score_documents(planted, ["rich0"], {"a": lists, "b": lists})
    assert twice.measures == ("a.high", "a.low", "b.high", "b.low")
    wv.save(planted, "v.safetensors")
    (tmp_path / "texts.txt").write_text("rich0 job3\n")
    ran = cli("score", "v.safetensors", "texts.txt", "--dictionary", "class.dic", "--csv")
    [row] = csv.DictReader(io.StringIO(ran.out))
    assert {name: float(cell) for name, cell in row.items()} == pytest.approx(expected)


@pytest.mark.parametrize(
    "texts", [["", "rich0", None, "?", "poor0"], [[], ["rich0"], None, [], ["poor0"]]]
)
def test_a_row_without_a_word_stays_and_rows_keep_their_numbers(planted, axis, texts):
    table = {"text": texts, "id": list("abcde")}
    corpus = wv.Corpus(pd.DataFrame(table), column="text", keep_columns=True, min_count=1)
    for source in (texts, corpus):
        found = wv.score_documents(planted, source, axis)
        assert [row["class"] is None for row in found.rows()] == [True, False, True, True, False]
        assert (found.table["document"].to_pylist(), found.unscored) == ([0, 1, 2, 3, 4], 3)
    assert "100.0% have a vector. A further 3 rows have no word" in found.methods
    assert found.table["id"].to_pylist() == list("abcde")
    last = wv.score_documents(planted, corpus.select({"id": "e"}), axis).rows()
    assert [(row["document"], row["id"]) for row in last] == [(4, "e")]


def test_a_files_lines_keep_their_numbers(planted, axis, cli, tmp_path):
    (file := tmp_path / "texts.txt").write_text("rich0\n\n...\npoor0\n")
    wv.save(planted, tmp_path / "v.safetensors")
    found = wv.score_documents(planted, file, axis).table
    assert found["tokens"].to_pylist() == [1, 0, 0, 1]
    ran = cli("score", tmp_path / "v.safetensors", file, "--dictionary", "rich0", "--csv")
    assert [row["tokens"] for row in csv.DictReader(io.StringIO(ran.out))] == list("1001")


def test_passages_are_scored_by_their_text(planted, axis):
    table = {"text": ["poor0 rich1 job1 rich2 poor3 job1", "poor4 job1"], "party": ["R", "D"]}
    corpus = wv.Corpus(table, column="text", keep_columns=True, min_count=1)
    found = wv.score_documents(planted, corpus.passages("job1", window=1), axis).table
    texts = ["rich1 job1 rich2", "poor3 job1", "poor4 job1"]
    assert found["class"] == wv.score_documents(planted, texts, axis).table["class"]
    assert found.select(["party", "source_document"]).to_pydict() == {
        "party": ["R", "R", "D"],
        "source_document": [0, 0, 1],
    }


def test_what_holds_no_texts_is_refused_by_name(planted, axis):
    for source, cause in [
        ({"text": ["rich0"]}, "not dict"),
        (planted, "not Vectors"),
        (pd.DataFrame({"text": ["rich0"], "year": [1]}), "'text', 'year'"),
    ]:
        with pytest.raises(wv.WordvaneError, match=cause):
            wv.score_documents(planted, source, axis)


def test_vectors_of_token_lists_take_no_raw_text():
    lists = [["New York", "U.S.", "city"], ["city", "U.S.", "town"], ["town", "New York"]] * 9
    vectors, measure = wv.train(lists, wv.SVD(dim=2)), {"place": ["city"]}
    for raw in (["New York city"], wv.Corpus(["New York city"], min_count=1)):
        with pytest.raises(wv.WordvaneError, match="trained on token lists"):
            wv.score_documents(vectors, raw, measure)
    assert wv.score_documents(vectors, lists, measure).coverage == 1
