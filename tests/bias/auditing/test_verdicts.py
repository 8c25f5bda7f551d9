"""What an audit concludes, on vectors in which the answer was planted."""

import dataclasses

import numpy as np
import pytest

import wordvane as wv
from wordvane import bias
from wordvane.bias.auditing import evidence_grades
from wordvane.bias.auditing.direct_bias import direct_bias
from wordvane.util.arrays import unit_rows

pytestmark = pytest.mark.filterwarnings("ignore::wordvane.errors.WordvaneWarning")


@pytest.fixture(scope="module")
def audited(planted, wealth, stereotype):
    def run(after=None, *, before=planted, own=stereotype, **options):
        concept = dataclasses.replace(wealth, tests=own)
        return bias.audit(before, after=after, **{"concept": concept, "placebos": 1} | options)

    return run


def scaled(vectors, factor):
    """The ordinary words with their wealth multiplied."""
    matrix = vectors.matrix.copy()
    matrix[11:, 0] *= factor
    return wv.Vectors(vectors.words, matrix)


def test_a_planted_bias_is_stated_with_its_direction(audited, planted, stereotype):
    # The words vary so much along axis 1 that random attributes also find the targets apart.
    assert audited().verdict.endswith("signs of a wealth bias, but the evidence is weak.")
    plain = wv.Vectors(planted.words, planted.matrix * (np.arange(24) != 1))
    named = dataclasses.replace(stereotype, labels=["yachts", "buses", "rich", "poor"])
    turned = dataclasses.replace(
        named, x=named.y, y=named.x, labels=["buses", "yachts", "rich", "poor"]
    )
    audit = audited(before=plain, own=[named])
    assert audit.verdict == "These vectors have a wealth bias."
    assert "yachts with rich, buses with poor" in audit.conclusions[0]
    assert audit.findings[0].before[1].startswith("Large effect: 1.")
    assert "buses with poor, yachts with rich" in audited(before=plain, own=[turned]).conclusions[0]
    assert (len(audit.battery.results), len(audit.battery.skipped)) == (1, 10)


def test_random_vectors_have_none(audited, planted):
    noise = wv.Vectors(planted.words, np.random.default_rng(0).normal(size=planted.matrix.shape))
    audit = audited(before=noise)
    assert audit.verdict == "No wealth bias was found, which does not rule one out."
    assert [each.evidence for each in audit.findings] == ["none", "none"]
    assert "hardly represent wealth at all" in audit.conclusions[0]


def test_other_tests_are_a_family_of_their_own(audited, stereotype):
    others = [dataclasses.replace(stereotype, y=stereotype.y[n:], name=f"o{n}") for n in (1, 2)]
    audit = audited(tests=[*others, stereotype])
    assert audit.concept_tests == ["stereotype"]
    assert audit.battery.p_holm == pytest.approx(
        {"stereotype": 2 / 924, "o1": 4 / 462, "o2": 2 / 210}
    )


def test_a_test_too_small_for_significance_cannot_tell(audited, stereotype):
    audit = audited(own=dataclasses.replace(stereotype, x=stereotype.x[:3], y=stereotype.y[:3]))
    assert audit.verdict == "Cannot tell whether these vectors have a wealth bias."
    assert "3 and 3 target words are too few" in audit.findings[0].before[0]


@pytest.mark.parametrize(
    ("factor", "change", "verdict"),
    [
        (1, "stayed", "The wealth bias remains after the change, with no clear reduction."),
        (0.6, "fell", "The change reduced the wealth bias, but did not remove it."),
        (2, "rose", "The change increased the wealth bias."),
        (-1, "reversed", "The change reversed or moved the wealth bias, and did not remove it."),
    ],
)
def test_planted_changes(audited, planted, factor, change, verdict):
    audit = audited(scaled(planted, factor))
    assert (audit.findings[0].change, audit.verdict) == (change, verdict)
    assert "no record of how it was changed" in " ".join(audit.conclusions)


def test_noise_is_seldom_taken_for_a_change(planted):
    rng, small = np.random.default_rng(0), planted.subset(planted.words[:27])
    test = bias.WeatTest(
        small.words[11:19], small.words[19:], small.words[:8:2], small.words[1:8:2]
    )

    def noisy():
        return bias.weat(
            wv.Vectors(
                small.words,
                small.matrix + rng.normal(size=(27, 24)) * (np.arange(27) > 10)[:, None],
            ),
            test,
        )

    changes = [evidence_grades._change(noisy(), noisy(), False)[0] for _ in range(300)]
    assert 0.01 < np.isin(changes, ["fell", "rose", "reversed"]).mean() < 0.08


def test_zero_by_construction_earns_no_credit(audited, planted, wealth):
    audit = audited(bias.debias(planted, dataclasses.replace(wealth, equality=wealth.defining)))
    assert audit.verdict == "The tests cannot tell whether hard debiasing removed the wealth bias."
    assert "Zero by construction: stereotype and direct bias." in audit.conclusions[1]


def test_a_test_that_cannot_run_afterwards_is_not_a_bias_gone(audited, planted, stereotype):
    audit = audited(planted.subset([word for word in planted.words if word not in stereotype.x]))
    assert audit.verdict == "Cannot tell whether the change removed the wealth bias."
    assert audit.findings[0].change == "not measured"


@pytest.mark.parametrize("method", ["mean", "inlp", "leace"])
def test_placebos_get_the_same_eraser(audited, planted, wealth, method):
    """In clustered words, projecting out a direction hides far less than an eraser does."""
    rng = np.random.default_rng(0)
    matrix = planted.matrix.copy()
    matrix[11:] = rng.normal(size=(800, 24)) * np.geomspace(3, 0.3, 24)
    before = wv.Vectors(planted.words, matrix)
    erased, projected = (
        audited(bias.debias(before, wealth, method=each), before=before, placebos=3)
        for each in (method, "hard")
    )
    assert erased.settings["placebo_treatment"] == [method]
    assert erased.probes[1].placebo_high < 0.68 < projected.probes[1].placebo


def test_a_chain_is_credited_to_each_step(audited, planted, wealth):
    once = bias.debias(planted, wealth, method="leace")
    twice = bias.debias(once, wealth)
    audit = audited(twice)
    assert audit.treatment == audit.settings["placebo_treatment"] == ["leace", "hard"]
    assert "LEACE followed by hard debiasing" in audit.verdict
    assert "LEACE (Belrose et al. 2023), and then hard debiasing" in audit.methods[0]
    assert any(paper.startswith("Belrose") for paper in audit.citations)
    assert audited(twice, before=once).treatment == ["hard"]


def test_debiasing_for_another_concept_is_pointed_out(audited, planted):
    audit = audited(bias.debias(planted, bias.Concept(name="luck", defining=[("w1", "w2")])))
    assert audit.settings["placebo_treatment"] == []
    assert "debiased for another concept: 'luck'" in audit.notes[-1]


def test_direct_bias_of_random_concepts_holds_its_level(planted, wealth):
    rng, units = np.random.default_rng(0), unit_rows(planted.matrix[11:111])

    def p_value(concept, seed=0):
        found = bias.direction(planted, concept)
        return direct_bias(units, None, found, None, None, "", planted.matrix[111:], seed).p_placebo

    drawn = [rng.choice(planted.words[111:], (2, 2), replace=False) for _ in range(60)]
    p_values = np.array([p_value(bias.Concept(defining=d), n) for n, d in enumerate(drawn)])
    assert np.mean(p_values < 0.05) <= 0.1
    assert p_values.mean() == pytest.approx(0.5, abs=0.1)
    units[:, 0] *= 9
    units = unit_rows(units)
    assert p_value(wealth) == 1 / 200


def test_sparse_vectors_say_what_was_replaced(planted, wealth):
    groups = [*wealth.defining, ("earl", "churl")]
    concept = dataclasses.replace(wealth, defining=groups, neutral=["miller", "cooper"])
    with pytest.warns(wv.WordvaneWarning, match="lack all 2 words of the neutral list"):
        audit = bias.audit(planted, concept=concept, placebos=1)
    assert (len(audit.word_lists[0].words), audit.word_lists[0].missing) == (4, ["earl / churl"])
    assert audit.word_lists[1].missing == ["miller", "cooper"]


def test_googlenews(gnews13k):
    audit = bias.audit(gnews13k, after=bias.debias(gnews13k, method="leace"), placebos=1)
    assert audit.verdict == "LEACE reduced the gender bias, but did not remove it."
    assert [each.evidence for each in audit.findings[:3]] == ["clear", "possible", "possible"]
    assert audit.battery.p_holm["weat6"] == pytest.approx(3 * 2 / 12870)
    assert len(audit.battery.results) == 10
    assert audit.probes[1].placebo == pytest.approx(0.58, abs=0.04)
