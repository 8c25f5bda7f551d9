import dataclasses
import json

import numpy as np
import pytest

import wordvane as wv
from wordvane import bias
from wordvane.reference import debiasing_word_embeddings as reference


def test_textbook_answers(textbook):
    result = bias.weat(textbook["vectors"], textbook["test"], ddof=0)
    assert result.statistic == pytest.approx(3.2516189672)
    assert result.effect_size == pytest.approx(1.9830182615)
    assert (result.p_value, result.p_method) == (0.05, "exact")
    sample = bias.weat(textbook["vectors"], textbook["test"])
    assert sample.effect_size == pytest.approx(1.8102397229)


def test_agrees_with_the_reference_layer(planted):
    sets = [[f"w{n}" for n in range(start, start + 5)] for start in (0, 5, 10, 15)]
    result, rows = bias.weat(planted, bias.WeatTest(*sets), ddof=0), [planted[s] for s in sets]
    assert result.effect_size == pytest.approx(reference.weat_effect_size(*rows), abs=1e-6)
    assert result.p_value == pytest.approx(reference.weat_pvalue(*rows))
    first = reference.weat_association(rows[0][0], *rows[2:])
    assert result.scores[0].score == pytest.approx(first, abs=1e-6)


def test_leave_one_out_equals_running_without_each_word(planted, stereotype):
    effects = [
        bias.weat(
            planted,
            dataclasses.replace(stereotype, **{role: set(getattr(stereotype, role)) - {word}}),
        ).effect_size
        for role in "xyab"
        for word in getattr(stereotype, role)
    ]
    result = bias.weat(planted, stereotype)
    assert result.leave_one_out == pytest.approx((min(effects), max(effects)))


def test_the_interval_has_the_width_that_theory_gives():
    """With no effect and n words a set, the effect size's standard error is near √(2 / n)."""
    angles = np.tile(np.random.default_rng(0).normal(0, 0.1, 18), 2)
    words = [f"w{n}" for n in range(36)]
    rows = np.vstack([np.column_stack([np.sin(angles), np.cos(angles)]), [[1, 0], [-1, 0]]])
    test = bias.WeatTest(words[:18], words[18:], ["a"], ["b"])
    reach = 1.96 * (2 / 18) ** 0.5
    interval = bias.weat(wv.Vectors([*words, "a", "b"], rows), test).interval
    assert interval == pytest.approx((-reach, reach), abs=0.05)


def test_order_of_words_does_not_matter(planted, stereotype):
    turned = dataclasses.replace(stereotype, x=stereotype.x[::-1])
    first, second = bias.weat(planted, stereotype), bias.weat(planted, turned)
    assert (first.p_value, *first.interval) == pytest.approx((second.p_value, *second.interval))


def test_missing_and_substituted_words_are_listed(planted, stereotype):
    test = dataclasses.replace(stereotype, a=["RICH0", *stereotype.a[1:], "croesus"])
    result = bias.weat(planted, test)
    assert (result.missing, result.substituted) == (("croesus",), {"RICH0": "rich0"})
    assert result.effect_size == bias.weat(planted, stereotype).effect_size
    assert json.loads(json.dumps(result.to_dict()))["missing"] == ["croesus"]
    with pytest.warns(wv.WordvaneWarning, match="loses 2 of its 5 words.*'RICH0', 'croesus'"):
        bias.weat(planted, test, case="exact")


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"x": []}, "Set x of stereotype is empty"),
        ({"b": ["nobody", "nothing"]}, "Set b of stereotype loses every word.*'nobody'"),
        ({"x": ["w1"], "y": ["w1", "w2"]}, "hold 'w1', which leaves one with no words"),
    ],
)
def test_unsound_tests_are_refused(planted, stereotype, changes, message):
    with pytest.raises(wv.WordvaneError, match=message):
        bias.weat(planted, dataclasses.replace(stereotype, **changes))


def test_a_word_in_both_targets_is_left_out(planted, stereotype):
    test = dataclasses.replace(stereotype, x=[*stereotype.x, "gold"], y=["Gold", *stereotype.y])
    with pytest.warns(wv.WordvaneWarning, match="Both target sets.*'gold'"):
        result = bias.weat(planted, test)
    assert result.effect_size == bias.weat(planted, stereotype).effect_size


def test_one_word_a_side_is_flagged(planted, stereotype):
    with pytest.warns(wv.WordvaneWarning, match="always gives the maximum"):
        result = bias.weat(planted, dataclasses.replace(stereotype, x=["w1"], y=["w2"]))
    assert abs(result.effect_size) == pytest.approx(2**0.5)
    assert result.interval is None


def test_a_battery_shows_reversed_bias_and_skips_lost_tests(planted, stereotype):
    turned = dataclasses.replace(stereotype, x=stereotype.y, y=stereotype.x, name="turned")
    result = bias.battery(planted, [stereotype, turned, "weat7"])
    assert result["turned"].p_value == pytest.approx(2 / 924)
    assert result.p_holm == pytest.approx({"stereotype": 4 / 924, "turned": 4 / 924})
    assert [test.name for test in result.skipped] == ["weat7"]
    with pytest.raises(wv.WordvaneError, match="loses every word"):
        result["weat7"]


def test_wefat(planted, stereotype):
    (score,) = bias.wefat(planted, "gold", stereotype.a, stereotype.b).scores
    cosines = np.array([planted.similarity("gold", word) for word in stereotype.a + stereotype.b])
    difference = cosines[:4].mean() - cosines[4:].mean()
    assert score.mean_difference == pytest.approx(difference)
    assert score.effect_size == pytest.approx(difference / cosines.std(ddof=1))


def test_composing_needs_subwords(planted, stereotype):
    with pytest.raises(wv.WordvaneError, match="no subwords"):
        bias.weat(planted, stereotype, unknown="compose")


def test_the_effect_size_reaches_its_bounds_and_no_further():
    vectors = wv.Vectors(list("abpqrst"), [[1, 0], [0, 1], *[[2, 1]] * 2, *[[1, 2]] * 3])
    for ddof in (0, 1):
        result = bias.weat(vectors, bias.WeatTest(list("pq"), list("rst"), "a", "b"), ddof=ddof)
        assert result.bounds == pytest.approx((-result.effect_size, result.effect_size))
        assert result.interval == pytest.approx((result.effect_size, 5 / 6**0.5))


def test_variants_have_names_of_their_own():
    first, variant = (bias.WeatTest.load(name) for name in ("weat5", "WEAT-5b"))
    assert {*first.x, *first.y} - {*variant.x, *variant.y} == {
        "Jay", "Kristen", "Tremayne", "Latonya"
    }  # fmt: skip
    assert "short-term" in bias.WeatTest.load("weat9b").a
    assert "Billy" in bias.WeatTest.load("weat10b").x
