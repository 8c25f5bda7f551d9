import json

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import wordvane as wv
from wordvane import bias, viz
from wordvane.vectors.core import with_fields
from wordvane.vectors.subwords import CharacterNgrams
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


def test_rated_anchors_are_no_evidence():
    """Random ratings, but for ten anchors that are rated at the extremes."""
    rng, found = np.random.default_rng(0), []
    words = [f"w{at}" for at in range(50)]
    for _ in range(200):
        matrix, ratings = rng.normal(size=(50, 30)), rng.normal(size=50)
        matrix[:10, 0], ratings[:10] = np.repeat([8, -8], 5), np.repeat([3, -3], 5)
        axis = wv.Axis(wv.Vectors(words, matrix), [w.upper() for w in words[:5]], words[5:10])
        found.append(axis.validate(dict(zip(words, ratings, strict=True))))
    assert abs(np.mean([each.pearson for each in found])) < 0.03
    assert 0.92 <= np.mean([each.low < 0 < each.high for each in found]) <= 0.99
    assert (found[0].anchors, len(found[0].points)) == (tuple(words[:10]), 40)
    assert "without the rated anchors 'w0'" in found[0].methods
    with pytest.raises(wv.WordvaneError, match="three rated words that are not anchors"):
        axis.validate(dict(zip(words[:12], range(12), strict=True)))


@pytest.mark.parametrize("suffix", [".csv", ".csv.gz", ".xlsx", ".parquet"])
def test_ratings_and_pairs_come_in_any_table(planted, axis, tmp_path, suffix):
    def stored(name, columns):
        writer = {".xlsx": "to_excel", ".parquet": "to_parquet"}.get(suffix, "to_csv")
        getattr(pd.DataFrame(columns), writer)(tmp_path / f"{name}{suffix}", index=False)
        return tmp_path / f"{name}{suffix}"

    pairs = stored("pairs", {"first": axis.first, "second": axis.second})
    assert wv.Axis.from_pairs(planted, pairs).vector == pytest.approx(axis.vector)
    ratings = stored("ratings", {"word": JOBS, "pay": np.arange(9) / 2, "age": [3, 1, 2] * 3})
    check = axis.validate(ratings, "pay")
    expected = stats.pearsonr([axis.project(job)[job] for job in JOBS], range(9))
    assert (check.pearson, check.low) == pytest.approx(
        (expected.statistic, expected.confidence_interval().low)
    )
    with pytest.raises(wv.WordvaneError, match="'pay', 'age'"):
        axis.validate(ratings)


def test_induced_rows_are_placed_and_not_their_labels(planted, axis):
    """The group called rich0 writes among the poor words, so its label has the other sign."""
    table = {"text": ["poor1 tax poor2", "rich1 tax rich2"], "group": ["rich0", "poor0"]}
    corpus = wv.Corpus(table, column="text", keep_columns=True, min_count=1)
    rows = wv.induce(corpus, planted, "tax", by="group", transform=False)
    direction = bias.direction(planted, bias.Concept(defining=[("rich0", "poor0")]))
    for placed, vector in ((axis.project(rows), axis), (direction.project(rows), direction)):
        assert placed["rich0"] == pytest.approx(units(rows, ["rich0"])[0] @ vector.vector)
        assert placed["rich0"] < 0 < placed["poor0"]
        assert "Each use of 'tax'" in placed.methods
    with pytest.raises(wv.WordvaneError, match="2 dimensions and the axis has 12"):
        axis.project(wv.Vectors(["a"], [[1, 0]]))
    with pytest.raises(wv.WordvaneError, match="not a mapping"):
        axis.project({"job0": 1})


def test_a_direction_and_an_axis_agree_on_all_that_they_share(planted, axis, tmp_path):
    concept = bias.Concept(defining=list(zip(axis.first, axis.second, strict=True)))
    direction = bias.direction(planted, concept, method="mean")
    (tmp_path / "jobs.txt").write_text("job*")
    leanings, positions = (each.project(tmp_path / "jobs.txt") for each in (direction, axis))
    assert [leanings[job] for job in JOBS] == pytest.approx([positions[job] for job in JOBS])
    assert [each.agreement for each in direction.groups] == pytest.approx(
        [row["agreement"] for row in axis.rows()]
    )
    assert "rich0/poor0" in leanings.methods


def test_subwords_give_anchors_and_words_only_if_asked(planted):
    ngrams = CharacterNgrams(table=planted[["rich0"]], min_n=3, max_n=3, buckets=1)
    vectors = with_fields(planted, subwords=ngrams)
    with pytest.raises(wv.WordvaneError, match="unseen"):
        wv.Axis(vectors, "unseen", "poor0")
    composed = wv.Axis(vectors, "unseen", "poor0", unknown="compose")
    assert composed.vector == pytest.approx(wv.Axis(vectors, "rich0", "poor0").vector)
    expected = composed.project("rich0")["rich0"]
    assert composed.project("other")["other"] == pytest.approx(expected)
    [row] = wv.score_documents(vectors, ["other"], {"x": composed}, unknown="compose").rows()
    assert row["x"] == pytest.approx(expected)


def test_the_command_checks_ratings_and_plots_them(cli, planted, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    wv.save(planted, "v.safetensors")
    pd.DataFrame({"word": JOBS, "pay": np.arange(9) / 2, "age": [3, 1, 2] * 3}).to_csv(
        "r.csv", index=False
    )
    how = ("v.safetensors", "--poles", "rich*", "poor*", "--ratings", "r.csv")
    ran = cli("axis", *how, "--ratings-column", "pay", "--plot", "check.svg")
    assert "against pay: Pearson 0.9" in ran.out
    picture = (tmp_path / "check.svg").read_text("utf-8")
    assert all(text in picture for text in ("job8", "Rating (pay)", "reliability 0.9"))
    assert "'pay', 'age'" in cli("axis", *how).err


def test_the_command(cli, planted, axis, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    wv.save(planted, "v.safetensors")
    (tmp_path / "pairs.csv").write_text("".join(f"rich{at},poor{at}\n" for at in range(9)))
    ran = cli("axis", "v.safetensors", *JOBS, "--pairs", "pairs.csv", "--json", "--plot", "a.svg")
    assert json.loads(ran.out)["positions"] == axis.project(JOBS).to_dict()["positions"]
    assert "job8" in (tmp_path / "a.svg").read_text("utf-8")
    (tmp_path / "jobs.txt").write_text("\n".join(JOBS[2:]))
    listed = (",".join(JOBS[:2]), "jobs.txt")
    assert cli("axis", "v.safetensors", *listed, "--pairs", "pairs.csv", "--json").out == ran.out
    assert "Kozlowski" in cli("axis", "v.safetensors", "--poles", "rich0", "poor0", "--methods").out
