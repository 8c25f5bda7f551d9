"""The shared files of kinds that users bring, each with its right result.

Those of corpora are with the readers' tests.
"""

import numpy as np
import pytest

import wordvane as wv
from wordvane import bias
from wordvane.inputs import as_words


@pytest.fixture(autouse=True)
def field(shared, monkeypatch):
    monkeypatch.chdir(shared / "cases/field")


@pytest.mark.parametrize(
    ("file", "clean"),
    [
        ("pairs_code_first.txt", "pairs_clean.txt"),
        ("pairs_raters.csv", "pairs_clean.txt"),
        ("analogies_numbered.csv", "analogies_clean.txt"),
    ],
)
def test_benchmarks_score_as_the_clean_ones(file, clean):
    found, expected = (wv.evaluate(wv.load("words.vec"), name) for name in (file, clean))
    assert (found.score, found.total) == (pytest.approx(expected.score), expected.total)


def test_bats_has_a_question_for_each_two_lines():
    assert wv.evaluate(wv.load("words.vec"), "analogies_bats.txt").total == 6


@pytest.mark.parametrize("file", ["list.json", "list_with_scores.json"])
def test_word_lists(file):
    assert as_words(file) == ["cat", "dog", "tea"]


def test_a_weat_in_one_json_object():
    test = bias.WeatTest.load("weat_sets.jsonl")
    assert len(test.labels) == 4
    assert bias.weat(wv.load("words.vec"), test).missing == ()


def test_vector_files():
    plain, table = wv.load("words.vec"), wv.load("vectors_pandas.csv")
    assert table.words == plain.words
    np.testing.assert_array_equal(table.matrix, plain.matrix)
    with pytest.warns(wv.WordvaneWarning, match="pieces of words, so 'cat' is not '▁cat'"):
        wv.load("vectors_pieces.vec")
    with pytest.raises(wv.UnknownWordError, match="kitten_NOUN"):
        wv.load("vectors_tagged.vec").neighbors("kitten")
    for file, name in (("table.floret", "floret table"), ("vocab_protocol0.pkl", "Python pickle")):
        with pytest.raises(wv.WordvaneError, match=name):
            wv.load(file)


@pytest.mark.filterwarnings("ignore::wordvane.errors.WordvaneWarning")
def test_a_zero_row_is_missing_everywhere():
    vectors, whole = wv.load("decade_with_zero_row.vec"), wv.load("words.vec")
    with pytest.raises(wv.UnknownWordError, match="vector of zeros"):
        vectors.similarity("bus", "cat")
    assert "bus" in wv.evaluate(vectors, "pairs_clean.txt").missing
    assert "bus" in wv.Axis(vectors, "cat", "tea").project(["dog", "bus"]).missing
    assert "bus" not in [change.word for change in wv.compare(whole, vectors).changes]
    trend = wv.track({1: whole, 2: vectors}, wv.Axis(whole, "cat", "tea"), words=["dog", "bus"])
    assert trend.missing == ("bus",)


def test_a_lookup_drops_no_symbols():
    vectors = wv.train(["c is short"] * 5, wv.SkipGram(dim=2))
    with pytest.raises(wv.UnknownWordError, match="Close spellings: 'c'"):
        vectors.similarity("C++", "C#")
