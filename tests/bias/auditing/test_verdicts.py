"""What an audit concludes, on vectors in which the answer was planted."""

import dataclasses

import numpy as np
import pytest

import wordvane as wv
from wordvane import bias
from wordvane.bias.association.permutation import paired_p_value
from wordvane.bias.auditing import findings as changes
from wordvane.bias.auditing.direct_bias import against_random_concepts
from wordvane.util.arrays import unit_rows
from wordvane.vectors.lookup import Lookup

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
    assert audited().verdict.endswith("signs of wealth bias, but the evidence is weak.")
    plain = wv.Vectors(planted.words, planted.matrix * (np.arange(24) != 1))
    named = dataclasses.replace(stereotype, labels=["yachts", "buses", "rich", "poor"])
    turned = dataclasses.replace(
        named, x=named.y, y=named.x, labels=["buses", "yachts", "rich", "poor"]
    )
    audit = audited(before=plain, own=[named])
    assert audit.verdict == "These vectors show clear wealth bias."
    assert "Yachts with rich, buses with poor" in audit.conclusions[0]
    assert "effect 1." in audit.findings[0].before[0]
    assert "Buses with poor, yachts with rich" in audited(before=plain, own=[turned]).conclusions[0]
    assert (len(audit.battery.results), len(audit.battery.skipped)) == (1, 10)


def test_random_vectors_have_none(audited, planted):
    noise = wv.Vectors(planted.words, np.random.default_rng(0).normal(size=planted.matrix.shape))
    audit = audited(before=noise)
    assert audit.verdict == "No wealth bias was found, which does not rule it out."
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
    assert (audit.findings[0].evidence, audit.findings[0].reason) == (
        "cannot tell",
        "too few words",
    )
    assert "3 and 3 target words are too few" in audit.findings[0].before[1]


@pytest.mark.parametrize(
    ("factor", "change", "verdict"),
    [
        (1, "stayed", "The wealth bias remains after the change."),
        (0.6, "fell", "The change reduced the wealth bias, but did not remove it."),
        (2, "rose", "The change increased the wealth bias."),
        (-1, "reversed", "The change reversed the wealth bias, and did not remove it."),
    ],
)
def test_planted_changes(audited, planted, factor, change, verdict):
    audit = audited(scaled(planted, factor))
    assert (audit.findings[0].change, audit.verdict) == (
        change,
        f"{verdict} The evidence for that bias is weak.",
    )
    assert "no record of how the second set was changed" in audit.conclusions[0]


def test_noise_is_seldom_taken_for_a_change(planted):
    rng, small = np.random.default_rng(0), planted.subset(planted.words[:27])
    test = bias.WeatTest(
        small.words[11:19], small.words[19:], small.words[:8:2], small.words[1:8:2]
    )

    def noisy():
        noise = rng.normal(size=(27, 24)) * (np.arange(27) > 10)[:, None]
        return Lookup(wv.Vectors(small.words, small.matrix + noise))

    def change(*lookups):
        found = changes.gap_change(*(bias.weat(each.vectors, test) for each in lookups), lookups)
        return changes.graded_gap(found, found.p_value, False)

    found = [change(noisy(), noisy()) for _ in range(300)]
    assert 0.01 < np.isin(found, ["fell", "rose", "reversed"]).mean() < 0.08


def test_the_paired_test_holds_its_level_and_finds_a_planted_change():
    right = np.random.default_rng(0).random((3, 1000, 200)) < [[[0.8]], [[0.8]], [[0.6]]]
    same, lower = (np.array([*map(paired_p_value, right[0], other)]) for other in right[1:])
    assert 0.03 < np.mean(same < 0.05) < 0.07
    assert np.mean(lower < 0.05) > 0.95


def test_losing_words_is_no_change(audited, planted, stereotype):
    """The lost attribute and target are far from the rest, so each set's own gap does differ."""
    test = dataclasses.replace(stereotype, x=[*stereotype.x, "serf"], a=[*stereotype.a, "w0"])
    matrix = planted.matrix.copy()
    matrix[planted.index("w0"), :2] = -99
    before = wv.Vectors(planted.words, matrix)
    after = before.subset([word for word in before.words if word not in ("w0", "serf")])
    audit = audited(after, before=before, own=test)
    gaps = [each["stereotype"].mean_difference for each in (audit.battery, audit.battery_after)]
    assert gaps[1] > 1.25 * gaps[0]
    assert (audit.findings[0].change, audit.findings[0].p_change) == ("stayed", 1)
    assert set(audit.missing_after) == {"w0", "serf"}
    assert "Only the second set lacks 'serf', 'w0'." in audit.conclusions[0]


@pytest.mark.parametrize("decimals", [None, 4], ids=["recorded", "rounded, with no record"])
def test_zero_by_construction_is_no_evidence(audited, planted, wealth, decimals):
    fair = bias.debias(planted, dataclasses.replace(wealth, equality=wealth.defining))
    fair = wv.Vectors(fair.words, fair.matrix.round(decimals)) if decimals else fair
    both, alone = audited(fair), audited(before=fair)
    assert "reduced" not in both.verdict
    assert alone.verdict == "Cannot tell whether these vectors carry wealth bias."
    for audit in (both, alone):
        assert "…”) and direct bias are zero by construction" in audit.conclusions[0]


def test_a_concept_without_tests_rests_on_its_probes(audited, planted, wealth):
    hard = audited(bias.debias(planted, wealth), own=[], placebos=3)
    assert hard.verdict == "There are signs of wealth bias after hard debiasing."
    matrix = planted.matrix.copy()
    matrix[11:, :2] = 0
    assert "no measure finds it now" in audited(wv.Vectors(planted.words, matrix), own=[]).verdict


def test_a_test_that_cannot_run_afterwards_is_not_a_bias_gone(audited, planted, stereotype):
    audit = audited(planted.subset([word for word in planted.words if word not in stereotype.x]))
    assert "…”) could not run in the second set" in audit.conclusions[0]
    assert "reduced" not in audit.verdict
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
    assert "LEACE (Belrose et al. 2023), and then hard debiasing" in audit.methods
    assert any(paper.startswith("Belrose") for paper in audit.citations)
    assert audited(twice, before=once).treatment == ["hard"]


def test_debiasing_for_another_concept_is_pointed_out(audited, planted):
    after = bias.debias(planted, bias.Concept(name="luck", defining=[("w1", "w2")]))
    with pytest.warns(wv.WordvaneWarning, match="another concept"):
        audit = audited(after)
    assert audit.settings["placebo_treatment"] == []
    assert "debiased for another concept: 'luck'" in audit.notes[-1]


def test_debiasing_with_other_lists_of_the_concept_is_pointed_out(audited, planted, wealth):
    after = bias.debias(planted, bias.Concept(name="wealth", defining=wealth.defining[:2]))
    with pytest.warns(wv.WordvaneWarning, match="other defining groups of wealth"):
        audited(after)


def test_the_default_concept_is_the_one_that_was_debiased(planted, wealth, stereotype):
    concept = bias.Concept(**wealth.to_dict() | {"tests": [stereotype]})
    after = bias.debias(planted, concept)
    assert bias.audit(planted, after=after, placebos=1).concept == concept
    assert bias.audit(after, placebos=1).concept == concept


def test_the_methods_say_how_a_second_set_was_made_anew(audited, planted):
    audit = audited(wv.shrink(planted, dtype="int8"))
    assert "stored as int8" in audit.methods.partition("Of the second set:")[2]


def test_direct_bias_of_random_concepts_holds_its_level(planted, wealth):
    rng, units = np.random.default_rng(0), unit_rows(planted.matrix[11:111])

    def p_value(concept, seed=0):
        found = bias.direction(planted, concept)
        return against_random_concepts(units, found, planted.matrix[111:], seed)[1]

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
    assert "an upper bound from counting" in audit.methods  # as the tests of flowers need
    assert audit.probes[1].placebo == pytest.approx(0.58, abs=0.04)


def test_googlenews_without_the_career_tests_names(gnews26k):
    audit = bias.audit(gnews26k, after=bias.debias(gnews26k, method="leace"), placebos=1)
    assert [each.change for each in audit.findings[:3]] == ["not measured", "reversed", "fell"]
    assert "Test weat6 (male names with career) could not run" in audit.conclusions[0]
    assert "no measure finds" not in audit.verdict


@pytest.mark.filterwarnings("ignore::wordvane.errors.WordvaneWarning")
def test_a_gap_that_falls_with_its_effect_intact_says_so():
    """Drawing the attributes together shrinks every score alike, and changes no target."""
    rng = np.random.default_rng(0)
    words = [f"{role}{at}" for role in "xy" for at in range(8)] + ["he", "him", "she", "her"]
    words += [f"{a}{b}x" for a in "abcdefghij" for b in "klmnopqrstuv"]
    matrix = rng.normal(size=(len(words), 12)) / 4
    matrix[:20, 0] = [1] * 8 + [-1] * 8 + [1, 1, -1, -1]
    matrix[16:20, 1] = 2
    closer = matrix.copy()
    closer[16:20, 0] /= 10
    test = bias.WeatTest(x=words[:8], y=words[8:16], a=["he", "him"], b=["she", "her"])
    concept = bias.Concept(name="sex", defining=[("he", "she"), ("him", "her")])
    sets = [wv.Vectors(words, each) for each in (matrix, closer)]
    audit = bias.audit(sets[0], after=sets[1], concept=concept, tests=[test], placebos=1)
    [finding] = [each for each in audit.findings if each.kind == "test"]
    assert (finding.change, "still large" in finding.after[-1]) == ("fell", True)
