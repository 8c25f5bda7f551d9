import numpy as np
import pytest
from matplotlib.figure import Figure

import wordvane as wv
from benchmarks.planted_topics import documents
from wordvane import bias, viz
from wordvane.viz.drawing.saving import offscreen_axes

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


def test_twice_the_text_is_no_change(model):
    rng = np.random.default_rng(0)
    corpora = {size: wv.Corpus(documents(size, rng), min_count=1) for size in (50, 100)}
    pairs = {at: (f"t{at % 8}_{at // 8}", f"t{at % 8}_{at // 8 + 5}") for at in range(64)}

    def rejected(trend):
        return np.mean([each.p_value < 0.05 for each in trend.difference(50, 100).differences])

    trend = wv.track(corpora, pairs, model=model, runs=10)
    assert rejected(trend) <= 0.07
    assert trend.equalized == {"100": (50, 100)}
    assert "drawn at random: 50 of 100 in 100" in trend.methods
    with pytest.warns(wv.WordvaneWarning, match="2.0 times the other's tokens"):
        assert rejected(wv.track(corpora, pairs, model=model, runs=10, equalize=False)) > 0.12


def test_a_drastic_cut_is_warned_of(texts, corpus):
    corpora = {"many": corpus, "few": wv.Corpus(texts[:6], min_count=1)}
    with pytest.warns(wv.WordvaneWarning, match="size of 'few', which leaves 15% of 'many'"):
        wv.track(corpora, len, model=wv.SVD(dim=4), runs=2)


def test_bootstraps_of_unequal_size_are_tested_only_on_request(study, texts, model):
    studies = {"all": study, "half": wv.bootstrap(texts[:20], model, runs=2)}
    with pytest.raises(wv.WordvaneError, match=r"2\.0 times.*equalize=False"):
        wv.track(studies, ("t0_0", "t1_0")).difference("all", "half")
    with pytest.warns(wv.WordvaneWarning, match="Size alone"):
        found = wv.track(studies, ("t0_0", "t1_0"), equalize=False).difference("all", "half")
    assert "Size alone" in found.methods
    with pytest.raises(wv.WordvaneError, match="trained already"):
        wv.track(studies, ("t0_0", "t1_0"), runs=20)


@pytest.mark.filterwarnings("ignore:Pointing against")
def test_an_axiss_reliability_stands_beside_every_figure(study):
    axis = wv.Axis.from_pairs(study.vectors, [(f"t{at}_1", f"t{at}_2") for at in range(8)])
    said, words = f"reliability {axis.reliability:.2f}", ["t0_0", "t1_0"]
    assert axis.reliability < 0.2
    trend = wv.track({"a": study, "b": study}, axis, words=words)
    for result in (trend, trend.difference("a", "b"), study.intervals((axis, words))):
        assert result.table["reliability"].to_pylist()[0] == pytest.approx(axis.reliability)
        assert f"mean cosine of {axis.reliability:.2f}" in result.methods
    assert said in repr(axis.project(words))
    plots = [(viz.trend, trend), (viz.positions, trend), (viz.positions, axis.project(words))]
    for plot, result in plots:
        assert said in plot(result, ax=offscreen_axes()).texts[-1].get_text()
    figure = viz.facets(viz.trend, trend, figure=Figure())
    assert [panel.get_title() for panel in figure.axes] == words
    assert said in figure.get_supxlabel()


@pytest.mark.filterwarnings("ignore::wordvane.errors.WordvaneWarning")
def test_words_that_a_function_misses_are_listed(models):
    trend = wv.track(models, lambda vectors: bias.weat(vectors, TEST).effect_size)
    assert trend.lacking == {"x3": ("1900",)}


def test_any_measures_result_can_be_tracked():
    vectors = wv.Vectors(["he", "she", "a", "b"], [[1, 0], [0, 1], [3, 1], [2, 1]])

    def measure(each):
        return bias.rnd(each, ["a", "b"], ["he"], ["she"])

    assert wv.track({1: vectors}, measure).points[0].value == pytest.approx(measure(vectors).value)
