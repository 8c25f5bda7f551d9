import numpy as np
import pytest

import wordvane as wv
from benchmarks.planted_topics import documents
from wordvane import bias

TEST = bias.WeatTest(["x1", "x2", "x3"], ["y1", "y2"], ["a"], ["b"])


@pytest.fixture
def models():
    """Nothing moves, but the earlier model lacks the one word that leans the other way."""
    angles = {"a": 0, "b": 90, "x1": 40, "x2": 42, "y1": 44, "y2": 46, "x3": 90}
    radians = np.radians(list(angles.values()))
    late = wv.Vectors(angles, np.c_[np.cos(radians), np.sin(radians)])
    return {1900: late.subset(late.words[:-1]), 2000: late}


@pytest.mark.filterwarnings("ignore::wordvane.errors.WordvaneWarning")
def test_shared_words_keep_a_missing_word_from_inventing_a_trend(models):
    result = wv.track(models, TEST)
    assert result.points[0].value == result.points[1].value > 0
    assert (result.missing, result.shared, result.resampled) == (("x3",), 6, "target words")
    early, late = wv.track(models, TEST, shared=False).points
    assert early.value > 0 > late.value


def test_several_measures_by_name(models):
    assert wv.track(models, {"pair": ("a", "x1"), "size": len}).rows()[2:] == [
        {"label": "2000", "measure": "pair", "value": pytest.approx(np.cos(np.radians(40)))},
        {"label": "2000", "measure": "size", "value": 6},
    ]


def test_bootstraps_give_intervals(study):
    result = wv.track({"all": study}, ("t0_0", "t1_0"), level=0.8)
    expected = study.similarity("t0_0", "t1_0", level=0.8)
    assert result.points[0][2:] == (expected.estimate, expected.low, expected.high)
    assert "80% intervals resample the documents" in repr(result)


def test_faults_name_their_cause(models, study):
    for given, measure, cause in [
        (models, ("a", "x3"), "'x3' is not in the vocabulary of '1900'"),
        (models, ("a", "x4"), "'x4' is not in the vocabulary"),
        (list(models.values()), len, "with their labels"),
        (models | {"other": study}, len, "for every label"),
        (models | {"other": study.vectors}, len, "no shared words"),
        (models, {}, "nothing to measure"),
        (models, bias.WeatTest(["x3"], ["y1"], ["a"], ["b"]), "6 words that all models share.*x3"),
    ]:
        with pytest.raises(wv.WordvaneError, match=cause):
            wv.track(given, measure)


def test_a_difference_holds_its_level_and_finds_a_moved_word(model):
    """benchmarks/axes.py does this at length."""
    rng, p_values = np.random.default_rng(0), []
    pairs = {
        f"{at}": (f"t{at % 7 + 1}_{at // 7}", f"t{at % 7 + 1}_{at // 7 + 5}") for at in range(28)
    }
    for trial in range(3):
        texts = [*documents(50, rng), *documents(50, rng, moved=["t0_2"])]
        table = {"text": texts, "period": ["old"] * 50 + ["new"] * 50}
        periods = wv.Corpus(table, column="text", keep_columns=True, min_count=1).split("period")
        trend = wv.track(
            periods, {"moved": ("t0_2", "t0_0")} | pairs, model=model, runs=10, seed=trial
        )
        moved, *others = trend.difference("old", "new").differences
        assert (moved.high < 0, moved.p_value < 0.05) == (True, True)
        p_values += [test.p_value for test in others]
    assert np.mean(np.array(p_values) < 0.05) <= 0.07
    assert 0.3 < np.mean(p_values) < 0.7


def test_any_measures_result_can_be_tracked():
    vectors = wv.Vectors(["he", "she", "a", "b"], [[1, 0], [0, 1], [3, 1], [2, 1]])

    def measure(each):
        return bias.rnd(each, ["a", "b"], ["he"], ["she"])

    assert wv.track({1: vectors}, measure).points[0].value == pytest.approx(measure(vectors).value)
