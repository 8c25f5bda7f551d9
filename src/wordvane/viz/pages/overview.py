"""The picture beside a report's verdict: a bar for each finding, before and after."""

from typing import NamedTuple

from wordvane.bias import Audit
from wordvane.bias.auditing.prose import EVIDENCE, grade_after
from wordvane.bias.auditing.results import FOUND, Finding
from wordvane.viz.drawing.style import signed


class Bar(NamedTuple):
    """One set's measure. `start` and `length` are in percent of the panel's width."""

    evidence: str
    text: str
    start: float
    length: float | None  # None if there is nothing to draw


class Panel(NamedTuple):
    """Findings of one kind, which share a scale."""

    title: str
    zero: float
    rows: list[tuple[Finding, list[Bar]]]


def panels(audit: Audit) -> list[Panel]:
    """The tests and direct bias, and also the probes if no test can speak for the vectors."""
    tests = [each for each in audit.findings if each.kind == "test"]
    direct = [each for each in audit.findings if each.kind == "direct bias"]
    found = [
        _panel("Association tests: the gap in similarity", tests),
        _panel("Direct bias: the mean cosine with the concept", direct),
    ]
    if audit.preservation and audit.probes and all(each.now == "cannot tell" for each in tests):
        probes = [each for each in audit.findings if each.kind == "probe"]
        chance = f"{audit.probes[0].chance:.2f}"
        found.append(
            _panel(f"Probes: the share right (chance is {chance}), or correlation", probes)
        )
    return [panel for panel in found if panel.rows]


def _panel(title: str, findings: list[Finding]) -> Panel:
    values = [value for each in findings for value in _values(each) if value is not None]
    low, high = min(0, *values, 0), max(*values, 0, 0.1)  # so that a small measure looks small

    def bar(value: float | None, evidence: str | None, grade: str) -> Bar:
        if value is None:
            return Bar("cannot tell", grade, 0, None)
        start, length = (100 * span / (high - low) for span in (min(value, 0) - low, abs(value)))
        text = f"{signed(value, 3)}; {grade}" if grade else signed(value, 3)
        return Bar(evidence or "", text, round(start, 1), round(length, 1))

    rows = []
    for each in findings:
        before, after = _values(each)
        grade = (
            f"cannot be tested: {each.reason}" if each.reason else EVIDENCE.get(each.evidence or "")
        )
        bars = [bar(before, each.evidence, grade or "")]
        rows.append((each, bars + [bar(after, each.now, grade_after(each))] * bool(each.change)))
    return Panel(title, round(100 * -low / (high - low), 1), rows)


def _values(finding: Finding) -> list[float | None]:
    """Signed so that a bar to the right is the link that the finding's subject names."""
    sign = -1 if finding.evidence in FOUND and (finding.value or 0) < 0 else 1
    return [None if v is None else sign * v for v in (finding.value, finding.value_after)]
