import json

import numpy as np
import pytest

import wordvane as wv
from wordvane import bias, viz
from wordvane.viz.drawing.saving import offscreen_axes

JOBS = [f"job{at}" for at in range(9)]


def units(vectors, words):
    rows = vectors[words].astype(float)
    return rows / np.linalg.norm(rows, axis=1, keepdims=True)


def test_a_missing_word_drops_alone_from_a_list_and_with_its_partner_from_a_pair(planted):
    first, second = ["rich0", "rich1", "absent"], ["poor0", "poor1", "poor2"]
    with pytest.warns(wv.WordvaneWarning, match="absent"):
        lists = wv.Axis(planted, first, second)
    with pytest.warns(wv.WordvaneWarning, match="Left out 1 of 3 pairs"):
        pairs = wv.Axis.from_pairs(planted, zip(first, second, strict=True))
    for found, kept in ((lists, second), (pairs, second[:2])):
        expected = units(planted, first[:2]).mean(axis=0) - units(planted, kept).mean(axis=0)
        np.testing.assert_allclose(found.vector, expected / np.linalg.norm(expected), atol=1e-6)
        assert found.missing == ("absent",)


def test_the_bias_direction_and_the_plot_rest_on_it(planted, axis):
    concept = bias.Concept(name="class", defining=list(zip(axis.first, axis.second, strict=True)))
    found = bias.direction(planted, concept, method="mean").vector
    assert abs(found @ axis.vector) == pytest.approx(1, abs=1e-6)
    ax = viz.positions(axis.project(JOBS), ax=offscreen_axes())
    assert {label.get_text() for label in ax.get_yticklabels()} == set(JOBS)


def test_reliability_tells_a_real_axis_from_random_anchors(axis):
    noise = wv.Vectors([*axis.first, *axis.second], np.random.default_rng(0).normal(size=(18, 200)))
    assert axis.reliability > 0.9
    assert abs(wv.Axis(noise, axis.first, axis.second).reliability) < 0.15


def test_a_pair_in_the_wrong_order_is_named(planted):
    pairs = [("rich0", "poor0"), ("rich1", "poor1"), ("rich2", "poor2"), ("poor3", "rich3")]
    with pytest.warns(wv.WordvaneWarning, match="against the other pairs: 'poor3/rich3'"):
        agreements = [row["agreement"] for row in wv.Axis.from_pairs(planted, pairs).rows()]
    assert agreements[3] < -0.8 < 0.7 < min(agreements[:3])


@pytest.mark.parametrize("position", [0, 0.4])
def test_intervals_cover_the_position_on_the_axis_of_all_possible_anchors(position):
    rng, covered = np.random.default_rng(0), []
    word = np.r_[position, np.sqrt(1 - position**2), [0] * 18]
    for _ in range(300):
        anchors = rng.normal(0, 0.1, (20, 20)) + np.outer(np.repeat([1, -1], 10), np.eye(20)[0])
        vectors = wv.Vectors(range(21), np.vstack([anchors, word]))
        [found] = wv.Axis(vectors, range(10), range(10, 20)).project([20]).positions
        covered.append(found.low <= position <= found.high)
    assert 0.92 <= np.mean(covered) <= 0.99


def test_validation_finds_planted_ratings_and_no_others(axis):
    check = axis.validate(dict(zip(JOBS, range(9), strict=True)) | {"absent": 3})
    assert (check.pearson > 0.95, check.coverage) == (True, 0.9)
    assert abs(axis.validate(dict(zip(JOBS, [0, 1] * 4 + [0], strict=True))).pearson) < 0.3


@pytest.mark.filterwarnings("ignore::wordvane.errors.WordvaneWarning")
@pytest.mark.parametrize(
    ("pairs", "column", "expected"),
    [("gender_pairs.csv", "gender_mean", 0.8431), ("affluence_pairs.csv", "class_mean", 0.6075)],
)
def test_the_surveys_correlations(gnews26k, shared, pairs, column, expected):
    axis = wv.Axis.from_pairs(gnews26k, shared / "data/survey" / pairs)
    check = axis.validate(shared / "data/survey/survey_means_weighted.csv", column)
    assert (check.pearson, check.coverage) == pytest.approx((expected, 51 / 59), abs=1e-4)


def test_tracking_words_lists_those_that_drop_out(planted, axis):
    later = planted.subset([word for word in planted.words if word != "job3"])
    with pytest.warns(wv.WordvaneWarning, match="lack 'job3'"):
        trend = wv.track({1950: planted, 2000: later}, axis, words=["job0", "job3"])
    assert (trend.missing, trend.lacking) == (("job3",), {"job3": ("2000",)})
    assert [point.value for point in trend.points] == pytest.approx(
        [axis.project("job0")["job0"]] * 2
    )


def test_the_command(cli, planted, axis, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    wv.save(planted, "v.safetensors")
    (tmp_path / "pairs.csv").write_text("".join(f"rich{at},poor{at}\n" for at in range(9)))
    ran = cli("axis", "v.safetensors", *JOBS, "--pairs", "pairs.csv", "--json", "--plot", "a.svg")
    assert json.loads(ran.out)["positions"] == axis.project(JOBS).to_dict()["positions"]
    assert "job8" in (tmp_path / "a.svg").read_text()
    assert "Kozlowski" in cli("axis", "v.safetensors", "--poles", "rich0", "poor0", "--methods").out
