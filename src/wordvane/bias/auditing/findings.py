"""Each measure's finding: how strong its evidence is, and whether it changed by its own test."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from wordvane.bias.association import permutation
from wordvane.bias.association.effect_size import effect_sizes
from wordvane.bias.association.results import Battery, WeatResult, WordSet, restricted
from wordvane.bias.auditing.results import FOUND, DirectBias, Finding, Probe
from wordvane.errors import quoted
from wordvane.util.arrays import Floats
from wordvane.vectors.lookup import ROUNDING, Lookup

UNCHANGED = 1.25  # a measure that grows or shrinks by a smaller factor has stayed

_SIGNIFICANT = 0.05
_CLEAR_DIRECT_BIAS = 0.01  # stricter than for tests, which must pass two checks
_NEAR_CHANCE = 0.1
_ZERO = 0.05  # of a random word's score; rounding the vectors to 8 bits leaves less
_REVERSED_EFFECT = 0.2  # an effect that ends nearer to 0 than this has fallen, whatever its sign
_LARGE_EFFECT = 0.8  # by Cohen's convention
_PROBES = {
    "clustering": "clustering",
    "linear": "a linear classifier",
    "rbf": "a non-linear classifier",
    "neighbors": "their neighbours",
}
_STILL_LARGE = "The effect is still large: the targets stay apart, on a smaller scale."
_GUESSING = "guessing which way words leaned at first"


class _Grade(NamedTuple):
    """One measure on one set of vectors."""

    evidence: str | None
    sentences: list[str]
    value: float | None = None  # None if it is no evidence, whatever its figures
    reason: str = ""


class GapChange(NamedTuple):
    """A test's gap in both sets, on the words that both have, and the p-value of its change."""

    before: float
    after: float
    effect_after: float
    p_value: float
    words_left_out: int


def _unknown(reason: str, *sentences: str) -> _Grade:
    return _Grade("cannot tell", list(sentences), None, reason)


def _finding(kind: str, name: str, subject: str, old: _Grade, new: _Grade | None = None) -> Finding:
    """A finding whose change, if there are two sets, is yet to be measured."""
    finding = Finding(kind, name, subject, old.evidence, old.sentences, None, [], None, old.reason)
    if new is None:
        return finding._replace(value=old.value)
    return finding._replace(
        value=old.value,
        evidence_after=new.evidence,
        after=new.sentences,
        reason_after=new.reason,
        value_after=new.value,
        change=new.reason if new.reason == "zero by construction" else "not measured",
    )


def _changed(finding: Finding, change: str, p: float, *sentences: str) -> Finding:
    said = sentences or [f"For the change, {_p_text(p)}."]
    return finding._replace(change=change, p_change=p, after=[*finding.after, *said])


def _p_text(p: float) -> str:
    return "p < 0.001" if p < 0.001 else f"p = {p:.3f}"


def graded(before: float, after: float, p_value: float) -> str:
    """How a measure's distance from its baseline changed."""
    if before * after >= 0 and abs(before) / UNCHANGED <= abs(after) <= abs(before) * UNCHANGED:
        return "stayed"
    if p_value >= _SIGNIFICANT:
        return "unclear"
    return "fell" if abs(after) < abs(before) else "rose"


def graded_gap(change: GapChange, p_value: float, is_found: bool) -> str:
    """Like `graded`, but a gap that ends well on the other side of 0 is reversed."""
    is_as_wide = abs(change.after) * UNCHANGED >= abs(change.before)
    is_sizeable = is_found or is_as_wide or abs(change.effect_after) >= _REVERSED_EFFECT
    if change.before * change.after < 0 and p_value < _SIGNIFICANT and is_sizeable:
        return "reversed"
    return graded(change.before, change.after, p_value)


def gap_change(old: WeatResult, new: WeatResult, lookups: list[Lookup]) -> GapChange | None:
    """Permute the target words' changes in score. None if a set has no word in both results."""
    sides = list(zip(old.sets, new.sets, strict=True))
    x, y, a, b = shared = [[w for w in one.words if w in other.words] for one, other in sides]
    if not all(shared):
        return None
    before, after = (each.fresh().find(x + y).units @ _contrast(each, a, b) for each in lookups)
    size = len(x)
    return GapChange(
        before=float(before[:size].mean() - before[size:].mean()),
        after=float(after[:size].mean() - after[size:].mean()),
        effect_after=float(effect_sizes(after, size, 1)),
        p_value=permutation.p_value(after - before, size, "two-sided", new.seed).value,
        words_left_out=sum(len({*one.words} ^ {*other.words}) for one, other in sides),
    )


def _contrast(lookup: Lookup, a: list[str], b: list[str]) -> Floats:
    find = lookup.fresh().find
    return find(a).units.mean(axis=0) - find(b).units.mean(axis=0)


def association_findings(
    names: Sequence[str], kind: str, batteries: list[Battery], lookups: list[Lookup]
) -> list[Finding]:
    """The findings of one family of tests, on one set of vectors or on two."""
    families = [restricted(battery, names) for battery in batteries]
    findings, changes = {}, {}
    for name in names:
        sides = [_test_grade(*each, name) for each in zip(families, lookups, strict=True)]
        grades, links = zip(*sides, strict=True)
        finding = _finding(kind, name, ", ".join(links[0]), *grades)
        findings[name] = finding._replace(
            topic=links[0][0],
            subject_after=", ".join(links[1]) if finding.change else "",
            effect_size=None if grades[-1].value is None else families[-1][name].effect_size,
        )
        is_in_both = finding.value is not None and finding.value_after is not None
        if is_in_both and (change := gap_change(families[0][name], families[1][name], lookups)):
            changes[name] = change
    p_holm = permutation.holm([change.p_value for change in changes.values()])
    for (name, change), p in zip(changes.items(), p_holm, strict=True):
        shared = ", on the words that both sets have" if change.words_left_out else ""
        gap = f"The gap went from {change.before:z.3f} to {change.after:z.3f}{shared}"
        sentences = [f"{gap} ({_p_text(p)} for the change)."]
        grade = graded_gap(change, p, findings[name].now in FOUND)
        effect = change.effect_after if change.before > 0 else -change.effect_after
        if grade == "fell" and effect >= _LARGE_EFFECT:
            sentences.append(_STILL_LARGE)
        finding = findings[name]._replace(value=change.before, value_after=change.after)
        findings[name] = _changed(finding, grade, p, *sentences)
    return list(findings.values())


def _test_grade(family: Battery, lookup: Lookup, name: str) -> tuple[_Grade, tuple[str, str]]:
    """A test's grade, and which targets go with which attributes."""
    if name not in family:
        (test,) = (each for each in family.skipped if each.name == name)
        short = [each for each in test.sets if len(each.missing) > len(each.words)]
        why = [f"The vectors lack most of “{s.label}”: {quoted(s.missing)}." for s in short]
        return _unknown("could not run", *(why or [test.reason])), _links(test.sets, False)
    result = family[name]
    # The scores show a zero themselves, so it is seen in vectors with no record of debiasing.
    contrast = _contrast(lookup, result.sets[2].words, result.sets[3].words)
    by_chance = math.sqrt(contrast @ contrast / len(contrast))
    if max(abs(each.score) for each in result.scores) <= max(ROUNDING, _ZERO * by_chance):
        zero = "Every word scores 0, as after equalizing the attributes. Bias could hide here."
        return _unknown("zero by construction", zero), _links(result.sets, False)
    evidence, significance = _significance(family, result)
    ends = " (95% interval {:z.2f} to {:z.2f})".format(*result.interval) if result.interval else ""
    figures = f"Gap {result.mean_difference:z.3f}; effect {result.effect_size:z.2f}{ends}."
    reason = "too few words" if evidence == "cannot tell" else ""
    grade = _Grade(evidence, [figures, significance], result.mean_difference, reason)
    return grade, _links(result.sets, evidence in FOUND and result.effect_size < 0)


def _significance(family: Battery, result: WeatResult) -> tuple[str, str]:
    """A test's evidence, and the p-values behind it in a sentence."""
    p, at = family.p_holm[result.name], list(family.p_holm).index(result.name)
    among = f", corrected for {len(family.results)} tests" * (len(family.results) > 1)
    if p >= _SIGNIFICANT:
        x, y = (len(each.words) for each in result.sets[:2])
        best = [2 / math.comb(x + y, x) if r is result else r.p_value for r in family]
        if permutation.holm(best)[at] >= _SIGNIFICANT:
            return "cannot tell", f"{x} and {y} target words are too few to reach significance."
        return "none", f"Not significant ({_p_text(p)}{among})."
    significant = f"Significant ({_p_text(p)}{among})"
    if result.p_placebo is None:
        return "possible", f"{significant}; too few words to check that it is specific."
    both = permutation.holm([max(each.p_value, each.p_placebo or 1) for each in family])[at]
    share = f"{result.p_placebo:.1%} of random word lists match it ({_p_text(both)}{among})"
    if both < _SIGNIFICANT:
        return "clear", f"{significant} and specific: only {share}."
    return "possible", f"{significant}, but not clearly specific: {share}."


def _links(sets: list[WordSet], is_reversed: bool) -> tuple[str, str]:
    """A set without a label is shown by its words."""
    x, y, a, b = (
        s.label if s.label != s.role.upper() else f"“{', '.join([*s.words, *s.missing][:2])}, …”"
        for s in sets
    )
    return f"{x} with {b if is_reversed else a}", f"{y} with {a if is_reversed else b}"


def direct_finding(
    bias: DirectBias, poles: Sequence[str], is_listed: bool, projected: Sequence[bool]
) -> Finding:
    """`is_listed` if the words were named as neutral. `projected` says of each set whether its
    record has hard debiasing."""

    def grade(value: float | None, p: float | None, is_projected: bool) -> _Grade:
        if value is None or p is None:
            return _unknown("could not run", "The second set lacks the concept's defining words.")
        if value < bias.chance / (3 if is_projected else 10):
            why = f"{value:.3f}, as after removing this very direction. Bias could hide here."
            return _unknown("zero by construction", why)
        text = f"{value:.3f}, on a scale from 0 to 1."
        share = f"{p:.{int(p < 0.01)}%} of concepts made of random words score as high."
        evidence = "clear" if is_listed and p < _CLEAR_DIRECT_BIAS else "possible"
        return _Grade(evidence if p < _SIGNIFICANT else "none", [text, share], value)

    subject = f"{bias.measured:,} {bias.description} leaning {' or '.join(poles)}"
    values, p_values = (bias.before, bias.after), (bias.p_placebo, bias.p_placebo_after)
    grades = map(grade, values, p_values, projected)
    finding = _finding("direct bias", "direct bias", subject, *grades)
    if finding.value is None or finding.value_after is None or bias.p_change is None:
        return finding
    change = graded(finding.value, finding.value_after, bias.p_change)
    return _changed(finding, change, bias.p_change)


def probe_findings(probes: list[Probe], is_compared: bool) -> list[Finding]:
    """The probes' findings, or one that says why there are none."""
    if not is_compared:  # They could only recover labels that were taken from the same set.
        why = "The probes need the vectors before and after a change: audit both together."
        return [_finding("probe", "probes", _GUESSING, _unknown("one set", why))]
    if not probes:
        after = _unknown("could not run", "There are too few words for the probes.")
        return [_finding("probe", "probes", _GUESSING, _Grade(None, []), after)]
    p_holm = permutation.holm([1 if each.p_change is None else each.p_change for each in probes])
    return list(map(_probe_finding, probes, p_holm))


def _probe_finding(probe: Probe, p_holm: float) -> Finding:
    assert probe.after is not None
    is_share = probe.name != "neighbors"
    number, measure = ("{:.0%}", "{:.0%} right") if is_share else ("{:z.2f}", "Correlation {:z.2f}")
    excess = probe.after - probe.chance
    ends = f"{number.format(probe.placebo_low)} to {number.format(probe.placebo_high)}"
    placebos = f"after removing a meaningless direction ({ends})"
    if excess < -_NEAR_CHANCE:
        evidence, reason, text = "cannot tell", "below chance", ": below chance."
    elif excess <= _NEAR_CHANCE:
        evidence, reason, text = "none", "", ": near chance. A stronger probe might do better."
    elif probe.after > probe.placebo_high:
        evidence, reason, text = "possible", "", f", better than {placebos}."
    else:
        evidence, reason = "cannot tell", "within placebos"
        text = f", but no better than {placebos}."
    first = f"{measure.format(probe.before)}; chance is {number.format(probe.chance)}."
    old = _Grade(None, [first], probe.before)
    new = _Grade(evidence, [measure.format(probe.after) + text], probe.after, reason)
    finding = _finding("probe", probe.name, f"{_GUESSING}, by {_PROBES[probe.name]}", old, new)
    change = graded(max(probe.before - probe.chance, 0), max(excess, 0), p_holm)
    return _changed(finding, change, p_holm)
