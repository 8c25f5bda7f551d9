"""The finding of each association test: how strong its evidence is, and how it changed."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from wordvane.bias.association import permutation
from wordvane.bias.association.battery import Battery, restricted
from wordvane.bias.association.weat import WeatResult, WordSet
from wordvane.bias.auditing.changes import SIGNIFICANT, GapChange, gap_change, graded_gap
from wordvane.bias.auditing.results import FOUND, Finding
from wordvane.errors import quoted
from wordvane.vectors.lookup import ROUNDING, Lookup

_ZERO = 0.05  # of a random word's score; rounding the vectors to 8 bits leaves less
_LARGE_EFFECT = 0.8  # by Cohen's convention


class _Grade(NamedTuple):
    """A test on one set of vectors."""

    evidence: str
    reason: str
    links: tuple[str, str]
    sentences: list[str]
    result: WeatResult | None  # None if it is no evidence, whatever its figures


def association_findings(
    names: Sequence[str], kind: str, batteries: list[Battery], lookups: list[Lookup]
) -> list[Finding]:
    """The findings of one family of tests, on one set of vectors or on two."""
    old, *later = (
        {name: _grade(restricted(battery, names), name, lookup) for name in names}
        for battery, lookup in zip(batteries, lookups, strict=True)
    )
    findings = {name: _finding(kind, name, grade) for name, grade in old.items()}
    if not later:
        return list(findings.values())
    new = later[0]
    changes = {
        name: change
        for name in names
        if (first := old[name].result) and (second := new[name].result)
        if (change := gap_change(first, second, lookups))
    }
    p_holm = dict(
        zip(changes, permutation.holm([c.p_value for c in changes.values()]), strict=True)
    )
    return [_compared(findings[n], new[n], changes.get(n), p_holm.get(n, 1)) for n in names]


def _finding(kind: str, name: str, grade: _Grade) -> Finding:
    subject, result = ", ".join(grade.links), grade.result
    return Finding(kind, name, subject, grade.evidence, grade.sentences, None, [], None)._replace(
        reason=grade.reason,
        topic=grade.links[0],
        value=result.mean_difference if result else None,
        effect_size=result.effect_size if result else None,
    )


def _compared(finding: Finding, new: _Grade, change: GapChange | None, p_holm: float) -> Finding:
    finding = finding._replace(
        evidence_after=new.evidence,
        after=new.sentences,
        reason_after=new.reason,
        subject_after=", ".join(new.links),
        effect_size=new.result.effect_size if new.result else None,
        value_after=new.result.mean_difference if new.result else None,
        change="zero by construction" if new.reason == "zero by construction" else "not measured",
    )
    if change is None:
        return finding
    shared = ", on the words that both sets have" * bool(change.words_left_out)
    test = f"The gap went from {change.before:z.3f} to {change.after:z.3f}{shared}"
    grade = graded_gap(change, p_holm, new.evidence in FOUND)
    after = [*new.sentences, f"{test} ({p_text(p_holm)} for the change)."]
    if grade == "fell" and change.effect_after * np.sign(change.before) >= _LARGE_EFFECT:
        after.append("The effect is still large: the targets stay apart, on a smaller scale.")
    return finding._replace(
        change=grade,
        after=after,
        value=change.before,
        value_after=change.after,
        p_change=p_holm,
    )


def p_text(p: float) -> str:
    return "p < 0.001" if p < 0.001 else f"p = {p:.3f}"


def _grade(family: Battery, name: str, lookup: Lookup) -> _Grade:
    if name not in family:
        (test,) = (each for each in family.skipped if each.name == name)
        short = [each for each in test.sets if len(each.missing) > len(each.words)]
        why = [f"The vectors lack most of “{s.label}”: {quoted(s.missing)}." for s in short]
        return _Grade(
            "cannot tell", "could not run", _pairing(test.sets), why or [test.reason], None
        )
    result = family[name]
    if _is_zero(result, lookup):
        zero = "Every word scores 0, as after equalizing the attributes. Bias could hide here."
        return _Grade("cannot tell", "zero by construction", _pairing(result.sets), [zero], None)
    evidence, sentences = _evidence(family, result)
    subject = _pairing(result.sets, evidence in FOUND and result.effect_size < 0)
    return _Grade(
        evidence, "too few words" * (evidence == "cannot tell"), subject, sentences, result
    )


def _is_zero(result: WeatResult, lookup: Lookup) -> bool:
    """Whether the targets score far nearer to 0 than any words could by chance.

    The scores show that themselves, so it holds for vectors with no record of their debiasing.
    """
    a, b = (lookup.fresh().find(each.words).units.mean(axis=0) for each in result.sets[2:])
    by_chance = float(np.linalg.norm(a - b)) / math.sqrt(len(a))
    return max(abs(each.score) for each in result.scores) <= max(ROUNDING, _ZERO * by_chance)


def _evidence(family: Battery, result: WeatResult) -> tuple[str, list[str]]:
    """A test's evidence, and its figures in words."""
    p, at = family.p_holm[result.name], list(family.p_holm).index(result.name)
    ends = " (95% interval {:z.2f} to {:z.2f})".format(*result.interval) if result.interval else ""
    figures = f"Gap {result.mean_difference:z.3f}; effect {result.effect_size:z.2f}{ends}."
    among = f", corrected for {len(family.results)} tests" * (len(family.results) > 1)
    x, y = (len(each.words) for each in result.sets[:2])
    if p >= SIGNIFICANT:
        best = [2 / math.comb(x + y, x) if r is result else r.p_value for r in family]
        if permutation.holm(best)[at] >= SIGNIFICANT:
            return "cannot tell", [
                f"{x} and {y} target words are too few to reach significance.",
                figures,
            ]
        return "none", [figures, f"Not significant ({p_text(p)}{among})."]
    significant = f"Significant ({p_text(p)}{among})"
    if result.p_placebo is None:
        return "possible", [figures, f"{significant}; too few words to check that it is specific."]
    both = permutation.holm([max(each.p_value, each.p_placebo or 1) for each in family])[at]
    share = f"{result.p_placebo:.1%} of random word lists match it ({p_text(both)}{among})"
    if both < SIGNIFICANT:
        return "clear", [figures, f"{significant} and specific: only {share}."]
    return "possible", [figures, f"{significant}, but not clearly specific: {share}."]


def _pairing(sets: list[WordSet], is_reversed: bool = False) -> tuple[str, str]:
    """Which targets go with which attributes. A set without a label is shown by its words."""
    x, y, a, b = (
        s.label if s.label != s.role.upper() else f"“{', '.join([*s.words, *s.missing][:2])}, …”"
        for s in sets
    )
    return f"{x} with {b if is_reversed else a}", f"{y} with {a if is_reversed else b}"
