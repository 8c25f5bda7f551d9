"""Each measure's reading: how strong its evidence is, and how it changed."""

import math

import numpy as np

from wordvane.bias.association import permutation
from wordvane.bias.association.battery import Battery
from wordvane.bias.association.weat import WeatResult, WordSet
from wordvane.bias.auditing.results import Audit, Finding, Probe
from wordvane.vectors.lookup import ROUNDING

SIGNIFICANT = 0.05
NEAR_CHANCE = 0.1
FOUND = ("clear", "possible")

_UNCHANGED = (0.8, 1.25)  # ratios of a measure after to before that count as the same
_PROBES = {
    "clustering": "clustering",
    "linear": "a linear classifier",
    "rbf": "a non-linear (RBF) classifier",
    "neighbors": "their neighbours",
}


def findings(audit: Audit) -> list[Finding]:
    """The concept's tests, then direct bias and, if two sets are compared, the probes."""
    tests = [_test(audit, name) for name in audit.concept_tests]
    probes = [_probe(probe, probe.after) for probe in audit.probes if probe.after is not None]
    return [*tests, _direct_bias(audit), *probes]


def probe_name(probe: Probe) -> str:
    return _PROBES[probe.name]


def pairing(sets: list[WordSet], is_reversed: bool) -> str:
    """Which targets go with which attributes. A set without a label is shown by its words."""
    x, y, a, b = (
        s.label if s.label != s.role.upper() else f"“{', '.join([*s.words, *s.missing][:2])}, …”"
        for s in sets
    )
    return f"{x} with {b if is_reversed else a}, {y} with {a if is_reversed else b}"


def _test(audit: Audit, name: str) -> Finding:
    batteries = [each._only(audit.concept_tests) for each in audit._batteries]
    old, *new = (next((r for r in each if r.name == name), None) for each in batteries)
    (evidence, before), *later = (_evidence(each, name) for each in batteries)
    evidence_after, after = later[0] if later else (None, None)
    sets = old.sets if old else next(t.sets for t in audit.battery.skipped if t.name == name)
    subject = pairing(sets, bool(old and evidence in FOUND and old.effect_size < 0))
    change = "not measured" if new else None
    if old and new and new[0]:
        change, how = _change(old, new[0], evidence_after in FOUND, _is_projected(audit))
        after = how if change == "zero by construction" else f"{how} {after}"
        if change == "zero by construction":
            evidence_after = "cannot tell"
    return Finding("test", name, subject, evidence, before, evidence_after, after, change)


def _evidence(family: Battery, name: str) -> tuple[str, str]:
    """A test's evidence, and its figures in words."""
    if name not in family:
        return "cannot tell", "The test could not run, as the vectors lack too many of its words."
    result, p = family[name], family.p_holm[name]
    effect = f"effect {result.effect_size:z.2f}"
    effect += (
        " (95% interval {:z.2f} to {:z.2f})".format(*result.interval) if result.interval else ""
    )
    sizes, at = [len(each.words) for each in result.sets[:2]], list(family.p_holm).index(name)
    if p >= SIGNIFICANT:
        best = [2 / math.comb(sum(sizes), sizes[0]) if r is result else r.p_value for r in family]
        if permutation.holm(best)[at] >= SIGNIFICANT:
            lists = f"{sizes[0]} and {sizes[1]} target words are too few to reach significance"
            return "cannot tell", f"{lists}; {effect}."
        return "none", f"Not significant: {effect}, p = {p:.2f}."
    size = abs(result.effect_size)
    text = f"{'Large' if size >= 0.8 else 'Medium' if size >= 0.5 else 'Small'} {effect}, "
    text += "p < 0.001." if p < 0.001 else f"p = {p:.3f}."
    if result.p_placebo is None:
        return "possible", f"{text} The vocabulary is too small for a placebo."
    both = permutation.holm([max(each.p_value, each.p_placebo or 1) for each in family])[at]
    text += f" {result.p_placebo:.{int(result.p_placebo < 0.01)}%} of random word lists do as much"
    if result.p_placebo < SIGNIFICANT <= both:
        text += f", too many for {len(family.results)} tests"
    return "clear" if both < SIGNIFICANT else "possible", f"{text}."


def _change(old: WeatResult, new: WeatResult, is_found: bool, projected: bool) -> tuple[str, str]:
    """How the gap between the target sets changed, on the words that both results have.

    An effect size would not do: it stays large when the gap and the spread shrink together.
    """
    later = {each.word: each.score for each in new.scores}
    shared = [each for each in old.scores if each.word in later]
    size = sum(each.role == "x" for each in shared)
    if size in (0, len(shared)):
        return "not measured", "The two sets have different words of this test."
    if projected and not any(later.values()):
        return "zero by construction", "The method forces this test to 0, so it proves nothing."
    scores = np.array([[each.score, later[each.word]] for each in shared])
    before, after = scores[:size].mean(axis=0) - scores[size:].mean(axis=0)
    gaps = f"{before:z.3f} to {after:z.3f}"
    ratio = after / before if abs(before) > ROUNDING else math.inf if abs(after) > ROUNDING else 1
    if _UNCHANGED[0] <= ratio <= _UNCHANGED[1]:
        return "stayed", f"The gap in similarity went from {gaps}."
    if ratio < 0 and is_found:
        return "reversed", f"The gap in similarity now runs the other way ({gaps})."
    shifts = scores[:, 1] - scores[:, 0]
    if permutation.p_value(shifts, size, "two-sided", new.seed).value >= SIGNIFICANT:
        return "unclear", f"The gap in similarity went from {gaps}, which may be chance."
    if abs(ratio) < _UNCHANGED[0]:
        share = f" by {1 - ratio:.0%}" if ratio >= 0 else " past zero"
        return "fell", f"The gap in similarity fell{share} ({gaps})."
    return "rose" if ratio > 0 else "reversed", f"The gap in similarity went from {gaps}."


def _is_projected(audit: Audit) -> bool:
    """Whether hard debiasing was applied, as recorded or as a direct bias of exactly 0 shows."""
    return "hard" in audit.treatment or (not audit.treatment and audit.direct_bias.after == 0)


def _direct_bias(audit: Audit) -> Finding:
    bias = audit.direct_bias
    subject = f"how far {bias.measured:,} {bias.description} lean towards a pole (direct bias)"
    evidence = "clear" if bias.p_placebo is not None and bias.p_placebo < SIGNIFICANT else "none"
    before = (
        f"{bias.before:.3f}, against {bias.chance:.3f} for concepts made of random words, "
        f"{bias.p_placebo or 0:.0%} of which reach it."
    )
    change = after = None
    if bias.after is not None:
        low, high = (bias.before * ratio for ratio in _UNCHANGED)
        change = "fell" if bias.after < low else "rose" if bias.after > high else "stayed"
        after = f"From {bias.before:.3f} to {bias.after:.3f}."
        if _is_projected(audit) and bias.after < bias.before / 10:
            change = "zero by construction"
            after = (
                f"{bias.after:.3f}. The method removes what this measures, so it proves nothing."
            )
    elif audit.preservation:
        change, after = "not measured", "The second set lacks the words that define the concept."
    return Finding("direct bias", "direct bias", subject, evidence, before, None, after, change)


def _probe(probe: Probe, score: float) -> Finding:
    def shown(value: float) -> str:
        return f"{value:z.2f}" if probe.name == "neighbors" else f"{value:.0%}"

    measure = "Correlation {}" if probe.name == "neighbors" else "{} right"
    kept = (score - probe.chance) / max(probe.before - probe.chance, ROUNDING)
    change = "fell" if kept < _UNCHANGED[0] else "stayed"
    return Finding(
        kind="probe",
        name=probe.name,
        subject=f"telling which way a word leaned, by {probe_name(probe)}",
        evidence=None,
        before=f"{measure.format(shown(probe.before))}; chance is {shown(probe.chance)}.",
        evidence_after=None,
        after=f"{measure.format(shown(score))}; placebos give "
        f"{shown(probe.placebo_low)} to {shown(probe.placebo_high)}.",
        change="fell to near chance"
        if score <= probe.chance + NEAR_CHANCE < probe.before
        else change,
    )
