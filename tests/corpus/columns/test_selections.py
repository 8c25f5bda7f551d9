import datetime
import random

import numpy as np
import pandas as pd
import pyarrow.compute as pc
import pytest
from corpus.decoding import documents_of

import wordvane as wv
from wordvane.corpus import corpus_data, corpus_of, stream

_random = random.Random(0)
FRAME = pd.DataFrame(
    {
        "text": [" ".join(_random.choices("abcdefgh"[n % 3 :], k=n % 7 + 2)) for n in range(60)],
        "party": _random.choices(["D", "R", "Whig"], k=60),
        "year": range(1940, 2000),
        "day": [datetime.date(year, 6, 1) for year in range(1940, 2000)],
        "score": np.linspace(-1, 1, 60),
    }
)


def read(frame):
    return wv.Corpus(frame, column="text", keep_columns=True, min_count=3)


@pytest.fixture(scope="module")
def corpus():
    return read(FRAME)


@pytest.mark.parametrize(
    ("where", "query"),
    [
        ({"party": "R"}, "party == 'R'"),
        (
            {"party": {"R", "D"}, "year": range(1950, 1980)},
            "party != 'Whig' and 1949<year<1980",
        ),
        ({"Year": ["1946", np.int64(1953)]}, "year in (1946, 1953)"),
        ({"year": range(1940, 2000, 10)}, "year % 10 == 0"),
        ({"day": range(1950, 1960)}, "1950 <= year < 1960"),
        ({"day": ["1946-06-01", datetime.date(1953, 6, 1)]}, "year in (1946, 1953)"),
        ({"score": lambda score: score > 0}, "score > 0"),
        (FRAME["year"] > 1970, "year > 1970"),
    ],
)
def test_a_selection_equals_reading_those_rows(corpus, where, query):
    chosen, expected = corpus.select(where), read(FRAME.query(query))
    assert documents_of(chosen) == documents_of(expected)
    assert (corpus_data(chosen).fingerprint(), chosen.table) == (
        corpus_data(expected).fingerprint(),
        expected.table,
    )


def test_selections_nest_save_and_train_without_a_copy(corpus, tmp_path, monkeypatch):
    expected = read(FRAME.query("party == 'R' and year > 1960"))
    with monkeypatch.context() as patch:
        patch.delattr(stream.TemporaryStream, "append")
        chosen = corpus.select({"party": "R"})
        chosen = chosen.select(pc.greater(chosen.table["year"], 1960))
    draw = [3, 3, 4, 5, 0]
    views = [corpus_of(corpus_data(source).with_documents(draw)) for source in (chosen, expected)]
    assert documents_of(views[0], resampled=True) == documents_of(views[1], resampled=True)
    chosen.save(tmp_path / "saved")
    model = wv.SkipGram(dim=4, epochs=1)
    trained = [wv.train(s, model, threads=1).matrix for s in (chosen, tmp_path / "saved", expected)]
    np.testing.assert_array_equal(trained[0], trained[2])
    np.testing.assert_array_equal(trained[1], trained[2])


def test_splitting(corpus):
    parties = corpus.split("party")
    assert list(parties) == ["D", "R", "Whig"]
    assert (
        corpus_data(parties["R"]).fingerprint()
        == corpus_data(corpus.select({"party": "R"})).fingerprint()
    )
    for by in "year", "day":
        eras = corpus.split(by, bins=[1800, 1900, 1950, 1990])
        sizes = {label: len(era.table) for label, era in eras.items()}
        assert sizes == {"1900-1949": 10, "1950-1989": 40}
    assert list(corpus.split("score", bins=[-1, 0, 1.5])) == ["[-1, 0)", "[0, 1.5)"]
    assert next(iter(corpus.split(["party", "year"], bins=[1900, 2000]))) == ("D", "1900-1999")
    years = corpus.split("year")
    assert (list(years), years[1940].words) == (list(range(1940, 2000)), ())


def test_missing_cells():
    corpus = read({"text": ["a a a", "b b b"], "party": ["R", None]})
    assert corpus.select({"party": None}).words == ("b",)
    with pytest.warns(wv.WordvaneWarning, match=r"no 'party' \(1 of 2\)"):
        assert list(corpus.split("party")) == ["R"]


@pytest.mark.parametrize(
    ("where", "message"),
    [
        ({"party": "Rep"}, "has 'D', 'R', 'Whig'"),
        ({"year": 1800}, "runs from 1940 to 1999"),
        ({"year": "late"}, "cannot be compared"),
        ({"party": range(3)}, "cannot be compared"),
        ({"year": 1940, "day": 1941}, "all of"),
        ({"speaker": "x"}, "columns are 'party'"),
        ([True] * 3, "3 values, and the corpus 60"),
        ([False] * 60, "no document"),
        ([0, 1] * 30, "True or False"),
        ("party", "conditions such as"),
    ],
)
def test_bad_selections_are_named(corpus, where, message):
    with pytest.raises(wv.WordvaneError, match=message):
        corpus.select(where)


def test_a_mistyped_value_or_bad_bins_are_named(corpus):
    with pytest.warns(wv.WordvaneWarning, match="'Wig'"):
        corpus.select({"party": ["R", "Wig"]})
    for bins, message in ([2000, 1900], "rising"), (5, "rising"), ([1, 2], "runs from 1940"):
        with pytest.raises(wv.WordvaneError, match=message):
            corpus.split("year", bins=bins)


def test_a_period_divides_the_column_of_dates_wherever_it_stands():
    rows = {"text": ["a", "b"], "day": ["2020-01-05", "2020-02-05"], "side": ["L", "R"]}
    corpus = wv.Corpus(rows, column="text", keep_columns=True, min_count=1)
    assert list(corpus.split(["day", "side"], bins="month")) == [("2020-01", "L"), ("2020-02", "R")]


def test_scores_with_their_wordless_rows_can_be_added_as_columns():
    rows = {"text": ["gold", "tax", "tax", "", "war"], "kept": [0, 1, 1, 1, 1]}
    how = {"keep_columns": True, "where": {"kept": 1}, "dedupe": True, "min_count": 1}
    corpus = wv.Corpus(rows, column="text", **how)
    scores = wv.score_documents(
        wv.Vectors(["tax", "war"], [[1, 0], [0, 1]]), corpus, {"w": ["war"]}
    )
    assert corpus.with_columns(scores).table["w"].to_pylist() == [0, 1]
