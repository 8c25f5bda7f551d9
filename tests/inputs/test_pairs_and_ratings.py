"""Pairs of words, and ratings of words and of pairs."""

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import wordvane as wv
from wordvane.evaluation.datasets import read_benchmark
from wordvane.inputs import as_pairs, as_ratings

PAIRS = [("rich", "poor"), ("señor", "peón"), ("costly", "cheap")]
RATINGS = {"calm": 7.5, "café": 6.0, "gale": 2.25}


def saved(tmp_path, text):
    (tmp_path / "t.txt").write_bytes(text.encode())
    return tmp_path / "t.txt"


def pairs(form):
    return "".join(form.format(a=a, b=b, n=n) for n, (a, b) in enumerate(PAIRS))


def ratings(form):
    return "".join(
        form.format(w=word, r=r, comma=str(r).replace(".", ","), n=n, other=r / 3 + n)
        for n, (word, r) in enumerate(RATINGS.items())
    )


@pytest.mark.parametrize(
    "text",
    [
        pairs("{a},{b}\n"),
        pairs("{a}  {b}\r\n"),
        pairs("{n};{a};{b}\n"),
        "My pairs for class\n\n" + pairs("{a}\t{b}\n"),
        "word1,word2\n" + pairs("{a},{b}\n"),
        "word2,word1\n" + pairs("{b},{a}\n"),
        "first,second\n" + pairs("{a},{b}\n"),
        "high,low,note\n" + pairs("{a},{b},check{n}x\n"),
        pairs("{a},{b},from table {n}\n"),
        "rich,poor,doubtful\nseñor,peón\ncostly,cheap\n",
        pairs("class,{a},{b}\n"),
        pairs('["{a}", "{b}"]\n'),
    ],
)
def test_every_form_of_pairs(tmp_path, text):
    assert as_pairs(saved(tmp_path, text)) == PAIRS


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        (["rich", "poor"], "must be pairs of words"),
        ([{"rich", "poor"}], "must be pairs of words"),
        ({"class": ["rich", "poor"]}, "must be pairs of words"),
        ([("rich*", "poor*")], "has stems"),
        (wv.Vectors(["ab", "cd"], np.eye(2)), "not Vectors"),
    ],
)
def test_what_is_no_pairs_is_refused(source, cause):
    with pytest.raises(wv.WordvaneError, match=cause):
        as_pairs(source)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (pairs("{a},{b}\n") + "alone\n", "line 4"),
        ("he,she,they\nhim,her,them\n", "more than two columns"),
        ("rich poor\nnew york village\ncostly cheap\n", "line 2"),
    ],
)
def test_a_faulty_file_of_pairs_is_refused(tmp_path, text, cause):
    with pytest.raises(wv.WordvaneError, match=cause):
        as_pairs(saved(tmp_path, text))


@pytest.mark.parametrize(
    ("text", "column"),
    [
        (ratings("{w} {r}\n"), None),
        (ratings("{w};{comma}\n"), None),
        (ratings("{w}\t{r}\t0.5\t[6, {n}, 5]\n"), None),
        (ratings("{w}\t{other}\t{r}\n"), 3),
        (",valence\n" + ratings("{w},{r}\n"), None),
        ("id,word,valence,sd\n" + ratings("{n},{w},{r},0.5\n"), None),
        ("word,r1,r2\n" + ratings("{w},{r},n/a\n") + "", "r1"),
        ("word,1950,2000\n" + ratings("{w},{other},{r}\n"), "2000"),
        ("Words,AROU,,VAL,\n,M,SD,M,SD\n" + ratings("{w},{other},1,{r},2\n"), "VAL M"),
        ("Words,AROU,,VAL,\n,M,SD,M,SD\n" + ratings("{w},{other},1,{r},2\n"), "VAL"),
    ],
)
def test_every_form_of_ratings(tmp_path, text, column):
    assert as_ratings(saved(tmp_path, text), column=column).values == RATINGS


@pytest.mark.parametrize(
    "text",
    [
        "word,valence,arousal\n" + ratings("{w},{r},{other}\n"),
        "valence,word,rank\n" + ratings("{r},{w},{n}\n"),
        "word,valence,score2\n" + ratings("{w},{r},{other}\n"),
    ],
)
def test_several_ratings_need_a_choice(tmp_path, text):
    with pytest.raises(wv.WordvaneError, match=r"Choose among .*'valence'"):
        as_ratings(saved(tmp_path, text))


@pytest.mark.parametrize("gap", ["", "NA", "n/a", "."])
def test_a_gap_is_the_same_among_words_and_pairs(tmp_path, gap):
    with pytest.warns(wv.WordvaneWarning, match="no rating: 'road'"):
        assert as_ratings(saved(tmp_path, ratings("{w},{r}\n") + f"road,{gap}\n")).values == RATINGS
    with pytest.warns(wv.WordvaneWarning, match="no rating: 'a/b'"):
        found = read_benchmark(saved(tmp_path, pairs("{a},{b},{n}.5\n") + f"a,b,{gap}\n"))
    assert found.ratings == [0.5, 1.5, 2.5]


def test_a_word_called_mean_is_kept(tmp_path):
    found = as_ratings(saved(tmp_path, "word,rating\nkind,8\ncruel,2\nmean,5\n"))
    assert found == ({"kind": 8, "cruel": 2, "mean": 5}, "rating")


def containers(frame, folder):
    frame.to_excel(folder / "t.xlsx", index=False)
    frame.to_parquet(folder / "t.parquet")
    frame.to_csv(folder / "t.csv.gz", index=False)
    frame.to_csv(folder / "t.csv", index=False, encoding="cp1252")
    frame.to_json(folder / "t.jsonl", orient="records", lines=True)
    yield from ((folder / name, None) for name in ("t.xlsx", "t.parquet", "t.csv.gz", "t.jsonl"))
    yield str(folder / "t.csv"), "cp1252"
    tables = frame, pl.from_pandas(frame), pa.Table.from_pandas(frame), frame.to_dict("records")
    yield from ((table, None) for table in tables)


def test_every_container(tmp_path):
    frame = pd.DataFrame(PAIRS, columns=["word1", "word2"])
    for source, encoding in containers(frame.assign(remark=["", "ask", ""]), tmp_path):
        assert as_pairs(source, encoding=encoding) == PAIRS
    for source, encoding in containers(frame.assign(score=[1.5, 2, 9]), tmp_path):
        assert read_benchmark(source, encoding=encoding).ratings == [1.5, 2, 9]
    frame = pd.DataFrame(RATINGS.items(), columns=["word", "valence"])
    for source, encoding in containers(frame, tmp_path):
        assert as_ratings(source, encoding=encoding) == (RATINGS, "valence")
    for source in (RATINGS, pd.Series(RATINGS), frame.set_index("word")):
        assert as_ratings(source).values == RATINGS
    for source in (dict(PAIRS), np.array(PAIRS), zip(*zip(*PAIRS, strict=True), strict=True)):
        assert as_pairs(source) == PAIRS


def test_pairs_of_ids_beside_row_numbers(tmp_path):
    found = as_pairs(saved(tmp_path, "1,31,47\n2,18,52\n3,90,11\n"))
    assert found == [("31", "47"), ("18", "52"), ("90", "11")]


def test_the_mean_of_raters_is_found_without_a_header(tmp_path):
    found = read_benchmark(saved(tmp_path, "cat,dog,7,8,7.5\nsun,law,4,1,2.5\nsea,sky,6,3,4.5\n"))
    assert found.ratings == [7.5, 2.5, 4.5]


def test_a_first_pair_that_alone_has_capitals_is_a_header(tmp_path):
    with pytest.warns(wv.WordvaneWarning, match="taken for a header"):
        assert as_pairs(saved(tmp_path, "Majority,Minority\n" + pairs("{a},{b}\n"))) == PAIRS
    assert len(as_pairs(saved(tmp_path, "John,Mary\nhe,she\nMr,Mrs\n"))) == 3
