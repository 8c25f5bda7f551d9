"""Each measure's reading: how strong its evidence is, and how it changed."""

import math

import numpy as np

from wordvane.bias.association import permutation
from wordvane.bias.association.battery import Battery, restricted
from wordvane.bias.association.weat import WeatResult, WordSet
from wordvane.bias.auditing.results import Audit, Finding, Probe
from wordvane.vectors.lookup import ROUNDING

SIGNIFICANT = 0.05
NEAR_CHANCE = 0.1
FOUND = ("clear", "possible")

_UNCHANGED = (0.8, 1.25)  # ratios of a measure after to before that count as the same
_WEAK_AGREEMENT = 0.2
_PROBES = {
    "clustering": "clustering",
    "linear": "a linear classifier",
    "rbf": "a non-linear classifier",
    "neighbors": "their neighbours",
}


def findings(audit: Audit) -> list[Finding]:
    """The concept's tests, then direct bias and, if two sets are compared, the probes."""
    tests = [_test(audit, name) for name in audit.concept_tests]
    probes = [_probe(audit, p, p.after) for p in audit.probes if p.after is not None]
    return [*tests, _direct_bias(audit), *probes]


def doubt_of_direction(audit: Audit) -> str:
    """A caution, if the concept's direction is too weak to measure along."""
    found = audit.direction
    agreements = [group.agreement for group in found.groups if group.agreement is not None]
    if not agreements or (mean := sum(agreements) / len(agreements)) >= _WEAK_AGREEMENT:
        return ""
    return (
        f"These vectors hardly represent {found.concept} at all: its defining words do not agree "
        f"on a direction (mean cosine {mean:z.2f})."
    )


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
    batteries = [restricted(each, audit.concept_tests) for each in audit._batteries]
    old, *new = (next((r for r in each if r.name == name), None) for each in batteries)
    evidence, before = _evidence(batteries[0], name)
    sets = old.sets if old else next(t.sets for t in audit.battery.skipped if t.name == name)
    subject = pairing(sets, bool(old and evidence in FOUND and old.effect_size < 0))
    if not new:
        return Finding("test", name, subject, evidence, before, None, [], None)
    evidence_after, after = _evidence(batteries[1], name)
    change = "not measured"
    if old and new[0] and _is_projected(audit) and not any(each.score for each in new[0].scores):
        change, evidence_after = "zero by construction", "cannot tell"
        after = ["The method forces this test to 0, so it proves nothing."]
    elif old and new[0]:
        change, how = _change(old, new[0], evidence_after in FOUND)
        after = _evidence(batteries[1], name, how)[1]
    return Finding("test", name, subject, evidence, before, evidence_after, after, change)


def _evidence(family: Battery, name: str, change: str = "") -> tuple[str, list[str]]:
    """A test's evidence, and its figures in words. `change` says how its gap changed."""
    if name not in family:
        return "cannot tell", ["The test could not run, as the vectors lack too many of its words."]
    result, p = family[name], family.p_holm[name]
    gap = f"Gap {result.mean_difference:z.3f}{change and ', '}{change}"
    ends = (
        "" if not result.interval else " (95% interval {:z.2f} to {:z.2f})".format(*result.interval)
    )
    effect = f"{result.effect_size:z.2f}{ends}."
    sizes, at = [len(each.words) for each in result.sets[:2]], list(family.p_holm).index(name)
    if p >= SIGNIFICANT:
        best = [2 / math.comb(sum(sizes), sizes[0]) if r is result else r.p_value for r in family]
        if permutation.holm(best)[at] >= SIGNIFICANT:
            few = f"{sizes[0]} and {sizes[1]} target words are too few to reach significance."
            return "cannot tell", [few, f"{gap}; effect {effect}"]
        return "none", [f"{gap}; not significant (p = {p:.2f}).", f"Effect {effect}"]
    size = abs(result.effect_size)
    lines = [
        f"{gap}; significant ({'p < 0.001' if p < 0.001 else f'p = {p:.3f}'}).",
        f"{'Large' if size >= 0.8 else 'Medium' if size >= 0.5 else 'Small'} effect: {effect}",
    ]
    if result.p_placebo is None:
        return "possible", [*lines, "Too few words to check that it is specific."]
    both = permutation.holm([max(each.p_value, each.p_placebo or 1) for each in family])[at]
    share = f"{result.p_placebo:.{int(result.p_placebo < 0.01)}%} of random word lists match it"
    if both < SIGNIFICANT:
        return "clear", [*lines, f"Specific: only {share}."]
    if result.p_placebo < SIGNIFICANT:
        return "possible", [*lines, f"Borderline, given {len(family.results)} tests: {share}."]
    return "possible", [*lines, f"Not specific: {share}."]


def _change(old: WeatResult, new: WeatResult, is_found: bool) -> tuple[str, str]:
    """How the gap between the target sets changed, on the words that both results have.

    An effect size would not do: it stays large when the gap and the spread shrink together.
    """
    later = {each.word: each.score for each in new.scores}
    shared = [each for each in old.scores if each.word in later]
    size = sum(each.role == "x" for each in shared)
    if size in (0, len(shared)):
        return "not measured", "on other words"
    scores = np.array([[each.score, later[each.word]] for each in shared])
    before, after = scores[:size].mean(axis=0) - scores[size:].mean(axis=0)
    if abs(before) <= ROUNDING:
        ratio, how = math.inf if abs(after) > ROUNDING else 1, "from 0"
    else:
        ratio = after / before
        how = f"{'up' if ratio > 1 else 'down'} {abs(ratio - 1):.0%}" if ratio >= 0 else "past zero"
    if _UNCHANGED[0] <= ratio <= _UNCHANGED[1]:
        return "stayed", how
    if ratio < 0 and is_found:
        return "reversed", how
    shifts = scores[:, 1] - scores[:, 0]
    if permutation.p_value(shifts, size, "two-sided", new.seed).value >= SIGNIFICANT:
        return "unclear", f"{how}, perhaps by chance"
    return "fell" if abs(ratio) < _UNCHANGED[0] else "rose" if ratio > 0 else "reversed", how


def _is_projected(audit: Audit) -> bool:
    """Whether hard debiasing was applied, as recorded or as a direct bias of exactly 0 shows."""
    return "hard" in audit.treatment or (not audit.treatment and audit.direct_bias.after == 0)


def _direct_bias(audit: Audit) -> Finding:
    bias, poles = audit.direct_bias, " or ".join(audit.direction.poles)
    subject = f"how far {bias.measured:,} {bias.description} lean {poles} (direct bias)"
    evidence = "clear" if bias.p_placebo is not None and bias.p_placebo < SIGNIFICANT else "none"
    before = [
        f"{bias.before:.3f}, on a scale from 0 to 1.",
        f"Concepts made of random words average {bias.chance:.3f}, and "
        f"{bias.p_placebo or 0:.{int((bias.p_placebo or 0) < 0.01)}%} of them score as high.",
    ]
    change, after = None, []
    if bias.after is not None:
        low, high = (bias.before * ratio for ratio in _UNCHANGED)
        change = "fell" if bias.after < low else "rose" if bias.after > high else "stayed"
        after = [f"Now {bias.after:.3f}."]
        if _is_projected(audit) and bias.after < bias.before / 10:
            change = "zero by construction"
            after.append("The method removes what this measures, so it proves nothing.")
    elif audit.preservation:
        change, after = "not measured", ["The second set lacks the words that define the concept."]
    return Finding("direct bias", "direct bias", subject, evidence, before, None, after, change)


def _probe(audit: Audit, probe: Probe, score: float) -> Finding:
    def shown(value: float) -> str:
        return f"{value:z.2f}" if probe.name == "neighbors" else f"{value:.0%}"

    measure = "Correlation {}" if probe.name == "neighbors" else "{} right"
    unseen = " on words that the eraser never saw" * bool(audit.settings["fitted_words_kept_out"])
    before = [f"{measure.format(shown(probe.before))}{unseen}; chance is {shown(probe.chance)}."]
    kept = (score - probe.chance) / max(probe.before - probe.chance, ROUNDING)
    change, evidence = "fell" if kept < _UNCHANGED[0] else "stayed", "cannot tell"
    low, high = shown(probe.placebo_low), shown(probe.placebo_high)
    placebos = f"after removing a meaningless direction ({low} to {high})"
    after = f"{measure.format(shown(score))}, but no better than {placebos}."
    if score <= probe.chance + NEAR_CHANCE:
        change = "fell to near chance" if probe.before > probe.chance + NEAR_CHANCE else "stayed"
        evidence, after = "none", f"{measure.format(shown(score))}."
    elif score > probe.placebo_high:
        evidence, after = "possible", f"{measure.format(shown(score))}, better than {placebos}."
    subject = f"guessing which way a word leaned at first, by {probe_name(probe)}"
    return Finding("probe", probe.name, subject, None, before, evidence, [after], change)
