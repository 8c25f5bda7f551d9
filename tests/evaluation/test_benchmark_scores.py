import json

import numpy as np
import pytest

import wordvane as wv
from wordvane.vectors.core import with_fields
from wordvane.vectors.subwords import CharacterNgrams

ROYALS = {
    "king": (2, 1, 1),
    "queen": (2, -1, 1),
    "man": (0, 1, 1),
    "woman": (0, -1, 1),
    "fig": (-1, 0, -2),
}
QUESTIONS = """: right
Man woman king queen
: wrong
man woman king fig
man woman duke duchess
: absent
go went see saw
"""


@pytest.fixture
def royals():
    return wv.Vectors(ROYALS, list(ROYALS.values()))


@pytest.fixture
def questions(tmp_path):
    (tmp_path / "questions.txt").write_text(QUESTIONS)
    return tmp_path / "questions.txt"


@pytest.fixture
def pairs(tmp_path):
    text = "king queen 9\nking man 5\nman woman 6\nking fig 1\nking duke 8\n"
    (tmp_path / "pairs.txt").write_text(text)
    return tmp_path / "pairs.txt"


@pytest.mark.parametrize("method", ["add", "mul"])
def test_accuracy_with_coverage_and_sections(royals, questions, method):
    result = wv.evaluate(royals, questions, method=method)
    assert (result.score, result.coverage, result.substituted) == (0.5, 0.5, {"Man": "man"})
    assert result.sections == (("right", 1, 1, 1), ("wrong", 0, 1, 2), ("absent", None, 0, 1))
    assert result.missing[:2] == ("duke", "duchess")
    assert "case auto" in repr(result)
    assert wv.evaluate(royals, questions, case="exact").score == 0


def test_spearman(royals, pairs):
    result = wv.evaluate(royals, pairs)
    assert (result.score, result.coverage) == (pytest.approx(0.8), 0.8)


def test_max_vocab_goes_by_count_where_there_are_counts(royals, questions):
    assert wv.evaluate(royals, questions, max_vocab=4).score == 1
    counted = wv.Vectors(royals.words, royals.matrix, counts=[9, 1, 9, 9, 9])
    assert "queen" in wv.evaluate(counted, questions, max_vocab=4).missing


def test_unknown_words_are_composed_only_on_request(royals, pairs):
    table = np.random.default_rng(0).normal(size=(20, 3)).astype(np.float32)
    pieced = with_fields(
        royals, subwords=CharacterNgrams(table=table, min_n=3, max_n=4, buckets=20)
    )
    assert wv.evaluate(pieced, pairs).coverage == 0.8
    assert wv.evaluate(pieced, pairs, unknown="compose").coverage == 1
    with pytest.raises(wv.WordvaneError, match="no subwords"):
        wv.evaluate(royals, pairs, unknown="compose")


def test_no_score_is_nan(royals, pairs):
    with pytest.raises(wv.WordvaneError, match="Only 0 of the 5 items"):
        wv.evaluate(wv.Vectors(["x"], [[1]]), pairs)
    with pytest.raises(wv.WordvaneError, match="same cosine"):
        wv.evaluate(wv.Vectors(royals.words, np.ones((5, 2))), pairs)


def test_the_command(cli, royals, questions, pairs, tmp_path):
    wv.save(royals, path := tmp_path / "royals.vec")
    expected = wv.evaluate(wv.load(path), questions).to_dict()
    assert json.loads(cli("evaluate", path, questions, "--json").out) == expected
    table = cli("evaluate", path, questions, pairs).out.splitlines()
    assert table[-1].split() == ["pairs.txt", "spearman", "0.800", "0.800", "4", "5", "auto"]
    assert len(cli("evaluate", path, questions, "--sections", "--csv").out.splitlines()) == 5
    assert "no such file" in cli("evaluate", path, tmp_path / "absent.txt").err


@pytest.mark.parametrize("name", ["wordsim353.tsv", "simlex999.txt"])
def test_folded_correlations_equal_gensims(gnews13k, name):
    datapath = pytest.importorskip("gensim.test.utils").datapath
    pearson, spearman, lacking = wv.to_gensim(gnews13k).evaluate_word_pairs(datapath(name))
    result = wv.evaluate(gnews13k, datapath(name), case="fold")
    assert (result.pearson, result.score) == pytest.approx((pearson[0], spearman[0]), abs=1e-5)
    assert result.coverage == pytest.approx(1 - lacking / 100)


def test_folded_analogies_equal_gensims(gnews13k, tmp_path):
    datapath = pytest.importorskip("gensim.test.utils").datapath
    with open(datapath("questions-words.txt")) as whole:
        some = [line for at, line in enumerate(whole) if line[0] == ":" or at % 25 == 0]
    (path := tmp_path / "questions.txt").write_text("".join(some))
    score, sections = wv.to_gensim(gnews13k).evaluate_word_analogies(path)
    result = wv.evaluate(gnews13k, path, case="fold")
    assert result.score == pytest.approx(score)
    assert result.answered == len(sections[-1]["correct"] + sections[-1]["incorrect"])


def test_every_public_benchmark_is_read_whole(gnews26k, shared):
    paths = (shared / "data/eval").iterdir()
    results = [wv.evaluate(gnews26k, path, max_vocab=10_000) for path in paths]
    assert sorted(result.total for result in results) == [353, 999, 2034, 3000, 19544]
    assert min(result.score for result in results) > 0.4
