"""Every result fed to every taker: it stands for the words that it answers with, or is refused."""

from functools import cache

import pytest
from inputs import takers
from inputs.takers import outcome
from project.test_result_contract import MAKERS, corpus

import wordvane as wv
from wordvane.inputs import as_pairs, as_words

pytestmark = pytest.mark.filterwarnings("ignore::wordvane.errors.WordvaneWarning")

# The column of each result that lists words. No other result stands for words.
WORD_COLUMNS = {
    **dict.fromkeys(["Comparison", "Expansion", "Leanings", "NearestWords", "Positions"], "word"),
    **dict.fromkeys(
        ["Measure", "WeatResult", "Projection", "Validation", "WefatResult", "WordCounts"], "word"
    ),
    **dict.fromkeys(["NeighborBatch", "NeighborRanks"], "neighbor"),
    **dict.fromkeys(["Recommendation", "RecommendationBatch"], "item"),
    "PhraseTable": "phrase",
}
# All results pass through one door, so two that stand for words are tried on each taker.
TRIED = ("Expansion", "NeighborBatch")


@cache
def results():
    induced = wv.induce(corpus(), takers.vectors(), "tax", by="party")
    return {name: make() for name, make in MAKERS.items()} | {
        "induced": induced,
        "corpus": corpus(),
    }


def test_a_result_stands_only_for_the_words_that_it_answers_with():
    found = {name: outcome(as_words, result) for name, result in results().items()}
    assert {name for name, words in found.items() if isinstance(words, str)} == set(WORD_COLUMNS)
    for name, column in WORD_COLUMNS.items():
        assert set(as_words(results()[name])) >= {row[column] for row in results()[name].rows()}


@pytest.mark.parametrize("name", takers.WORD_TAKERS)
def test_takers_of_words(name):
    # These take an axis or vectors as such, and have tests of their own for that.
    own = {
        "Axis.project": ["induced"],
        "Direction.project": ["induced"],
        "score_documents": ["Axis", "Direction"],
        "regress(along)": ["Axis", "Direction"],
    }
    taker, wrong = takers.WORD_TAKERS[name], {}
    for kind, result in results().items():
        if kind in own.get(name, ()) or (kind in WORD_COLUMNS and kind not in TRIED):
            continue
        found = outcome(taker, result)
        is_clean = kind in WORD_COLUMNS and found == outcome(taker, as_words(result))
        if not (is_clean or isinstance(found, wv.WordvaneError)):
            wrong[kind] = found
    assert wrong == {}


@pytest.mark.parametrize("name", takers.PAIR_TAKERS)
def test_takers_of_pairs(name):
    taker = takers.PAIR_TAKERS[name]
    found = {kind: outcome(taker, result) for kind, result in results().items()}
    taken = {kind: value for kind, value in found.items() if not isinstance(value, Exception)}
    assert set(taken) <= {"Axis", "NeighborBatch", "NeighborRanks"}
    assert taken == {kind: outcome(taker, as_pairs(results()[kind])) for kind in taken}


@pytest.mark.parametrize("name", ["score_documents", "embed", "train"])
def test_takers_of_texts(name):
    taker = takers.TEXT_TAKERS[name]
    found = {kind: outcome(taker, result) for kind, result in results().items()}
    taken = {kind for kind, value in found.items() if not isinstance(value, Exception)}
    assert taken <= {"Passages", "TypicalPassages", "corpus"}


@pytest.mark.parametrize(
    "taker", [*takers.RATING_TAKERS.values(), *takers.BENCHMARK_TAKERS.values()]
)
def test_takers_of_ratings(taker):
    found = {kind: outcome(taker, result) for kind, result in results().items()}
    taken = {kind for kind, value in found.items() if not isinstance(value, Exception)}
    assert taken <= set(WORD_COLUMNS)
