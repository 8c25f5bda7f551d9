"""Values that were computed independently, on the GoogleNews and GloVe vectors."""

import dataclasses
import json

import pytest

import wordvane as wv
from wordvane import bias

pytestmark = pytest.mark.filterwarnings("ignore::wordvane.errors.WordvaneWarning")


@pytest.mark.parametrize("name", [f"weat{number}" for number in range(1, 11)])
def test_the_ten_tests(gnews13k, shared, name):
    expected = json.loads((shared / "data/weat-expected.json").read_text("utf-8"))[name]
    result = bias.weat(gnews13k, name)
    assert [len(each.words) for each in result.sets] == expected["n"]
    assert result.missing == tuple(expected["missing"])
    assert result.statistic == pytest.approx(expected["statistic"])
    assert result.mean_difference == pytest.approx(expected["mean_difference"])
    assert result.effect_size == pytest.approx(expected["d_ddof1"])
    if "p_exact" in expected:
        assert (result.p_method, result.p_value) == ("exact", expected["p_exact"])
    else:
        (low, high), (least, most) = result.p_bounds, expected["p_bracket"]
        assert max(low, least) <= min(high, most)
        assert high < 1.05 * low


def test_placebos_and_variants(gnews13k):
    results = bias.battery(gnews13k, ["weat6", "weat7", "weat8", "weat4b"]).results
    assert [r.p_placebo for r in results[:3]] == pytest.approx([0, 0.32, 0.12], abs=0.03)
    assert results[3].effect_size == pytest.approx(1.242, abs=5e-4)


def test_weat7_on_glove(shared):
    result = bias.weat(wv.load(shared / "data/glove-weat7.bin"), "weat7")
    assert (result.effect_size, result.p_value) == (pytest.approx(1.0550148), 202 / 12870)


def test_the_values_of_wefe(gnews13k):
    """WEFE 1.0.1, as benchmarks/wefe_peer.py calls it."""
    test, moods = bias.WeatTest.load("weat7"), bias.WeatTest.load("weat5")
    words = test.x + test.y
    values = [
        bias.weat(gnews13k, test, ddof=0).effect_size,
        bias.rnd(gnews13k, words, test.a, test.b),
        bias.ect(gnews13k, words, test.a, test.b),
        bias.ripa(gnews13k, words, [("male", "female")]),
        bias.mac(gnews13k, words, [test.a, test.b]),
    ]
    expected = [0.9981079, -0.0103968, 0.9, 0.0092714, 0.9327782]
    assert list(map(float, values)) == pytest.approx(expected, abs=1e-6)
    rnsb = bias.rnsb(gnews13k, words, moods.a, moods.b)
    assert float(rnsb) == pytest.approx(0.0307639, abs=1e-5)  # WEFE's solver stops sooner


def test_hard_debiasing_turns_weat7_over(gnews13k, bolukbasi):
    before = bias.weat(gnews13k, "weat7")
    after = bias.weat(bias.debias(gnews13k, bolukbasi["concept"]), "weat7")
    assert before.leave_one_out == pytest.approx((0.64, 1.15), abs=0.005)
    assert after.effect_size == pytest.approx(-1.14, abs=0.005)
    assert after.mean_difference == pytest.approx(-0.008, abs=0.0005)


def test_the_gender_direction(gnews26k, bolukbasi):
    found = bias.direction(gnews26k)
    assert found.spectrum[:3] == pytest.approx([0.6053, 0.1273, 0.0993], abs=1e-4)
    assert found.explained_by_chance == pytest.approx(0.14, abs=0.01)
    expected = {"nurse": -0.3077, "homemaker": -0.3233, "architect": 0.1774, "maestro": 0.2444}
    assert found.project(list(expected)).projections == pytest.approx(expected, abs=1e-4)
    assert found.direct_bias(bolukbasi["professions"]).value == pytest.approx(0.0805, abs=1e-4)
    assert found.direct_bias(bolukbasi["concept"].neutral).value == pytest.approx(0.0731, abs=1e-4)
    assert found.indirect_bias("softball", "receptionist") == pytest.approx(0.672, abs=1e-3)


def test_the_built_in_concept_is_enough(gnews26k, bolukbasi):
    fair, found = bias.debias(gnews26k), bias.direction(gnews26k)
    assert found.direct_bias(bolukbasi["concept"].neutral, vectors=fair).value < 0.01
    words = ["aunt", "widower", "grandson", "eldest_son"]  # the last is in none of its lists
    aunt, *male = found.project(words, vectors=fair).projections.values()
    assert min(-aunt, *male) > 0.1


@pytest.mark.parametrize(
    ("method", "expected", "cosine"),
    [
        ("hard", {"clustering": 0.915, "linear": 0.93, "rbf": 0.945, "neighbors": 0.685}, 0.998),
        ("leace", {"linear": 0.56, "rbf": 0.87}, 0.995),
    ],
)
def test_the_probes(gnews26k, bolukbasi, method, expected, cosine):
    concept = bolukbasi["concept"]
    labels = dataclasses.replace(concept, defining=[("he", "she")])
    fair = bias.debias(gnews26k, concept if method == "hard" else labels, method=method)
    audit = bias.audit(gnews26k, after=fair, concept=labels, tests="weat7", placebos=1)
    after = {probe.name: probe.after for probe in audit.probes if probe.name in expected}
    assert after == pytest.approx(expected, abs=0.03)
    assert audit.preservation.mean_cosine == pytest.approx(cosine, abs=0.001)


def test_direct_bias_beside_random_concepts(gnews26k, bolukbasi):
    audit = bias.audit(gnews26k, concept=bolukbasi["concept"], tests=[], placebos=1)
    assert audit.direct_bias.before == pytest.approx(0.0731, abs=1e-4)
    assert audit.direct_bias.chance == pytest.approx(0.068, abs=0.004)
