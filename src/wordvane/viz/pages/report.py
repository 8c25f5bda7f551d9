"""The audit report: the verdict, then the evidence, then all that is needed to repeat it."""

import base64
import warnings
from collections.abc import Callable, Collection
from functools import partial
from typing import Any, NamedTuple
from urllib.parse import quote

import matplotlib.style
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from wordvane.bias import Audit
from wordvane.bias.association.results import restricted
from wordvane.bias.auditing import prose
from wordvane.bias.auditing.results import FOUND, Finding, batteries_of, other_tests
from wordvane.bias.auditing.verdict import rule_for
from wordvane.errors import WordvaneWarning
from wordvane.formats.description import metadata_lines
from wordvane.viz.drawing.chart import MAX_ROWS, figure_of, require_kind
from wordvane.viz.drawing.lettering import p_text, signed
from wordvane.viz.drawing.saving import as_bytes, offscreen_axes
from wordvane.viz.pages.page import Page, render
from wordvane.viz.plots.bias import draw_shifts, forest, probes

_WORDS_A_POLE = 15
_TESTS_A_FIGURE = 20
_PHONE_INCHES = 3.7


class _Picture(NamedTuple):
    svg: str  # in base64, so that its ids and styles do not clash with the page's
    inches: float
    phone_svg: str  # the same plot, laid out for a narrow screen, and percent-encoded


class _Panel:
    """Findings of one kind as bars on one scale, in the picture beside the verdict."""

    def __init__(self, title: str, findings: list[Finding]) -> None:
        self.title, self.findings = title, findings
        values = [value for each in findings for value in self.values(each) if value is not None]
        self._low, self._high = min([0, *values]), max([0.1, *values])  # Small must look small.
        ticks = MaxNLocator(3, steps=[1, 2, 5, 10]).tick_values(self._low, self._high)
        self.ticks = [tick for tick in ticks if 0 <= self.percent(tick) <= 100]

    def values(self, finding: Finding) -> list[float | None]:
        """Before and after, signed so that a bar to the right is the link that is named."""
        sign = -1 if finding.evidence in FOUND and (finding.value or 0) < 0 else 1
        return [None if v is None else sign * v for v in (finding.value, finding.value_after)]

    def percent(self, value: float) -> float:
        """How far across the panel a value lies."""
        return round(100 * (value - self._low) / (self._high - self._low), 1)


def report(audit: Audit, *, title: str | None = None) -> Page:
    """A `bias.audit` as one page to print or to send. It has no script and needs no network."""
    require_kind("audit", audit, Audit, "bias.audit")
    title = f"Bias audit: {audit.concept.name}" if title is None else title
    # The reader's browser draws the words, with fonts that this machine may lack.
    with warnings.catch_warnings(), matplotlib.style.context("default"):
        warnings.filterwarnings("ignore", "No installed font", WordvaneWarning)
        pictures = _pictures(audit)
    unrun = [f.name for f in audit.other_findings if "could not run" in (f.reason, f.reason_after)]
    text = render(
        "report.html",
        title=title,
        audit=audit,
        treatment=prose.treatment_name(audit.treatment),
        outcome=rule_for(audit.findings).outcome,
        grounds=prose.opening(audit),
        other_grounds=prose.grounds(audit.other_findings),
        unrun_others=unrun,
        panels=_panels(audit),
        evidence=prose.EVIDENCE,
        grade_after=prose.grade_after,
        remarks=prose.remarks(audit),
        pictures=pictures,
        families={name: _runs_by_test(audit, tests) for name, tests in _families(audit).items()},
        other_tests=other_tests(audit),
        first_titles=_first_titles(audit),
        records=[dict(metadata_lines(each.metadata)) for each in audit.provenance],
        signed=signed,
        p_text=p_text,
    )
    return Page(text, title, audit.verdict)


def _panels(audit: Audit) -> list[_Panel]:
    """The tests and direct bias, and also the probes if no test can speak for the vectors."""
    titles = {
        "test": "Association tests: the gap in similarity",
        "direct bias": "Direct bias: the mean cosine with the concept",
    }
    tests_say_nothing = all(f.now == "cannot tell" for f in audit.findings if f.kind == "test")
    if audit.preservation and audit.probes and tests_say_nothing:
        chance = audit.probes[0].chance
        titles["probe"] = f"Probes: the share right (chance is {chance:.2f}), or correlation"
    found = {title: [f for f in audit.findings if f.kind == kind] for kind, title in titles.items()}
    return [_Panel(title, findings) for title, findings in found.items() if findings]


def _families(audit: Audit) -> dict[str, Collection[str]]:
    """The tests of each section. The concept's own stand apart from the others, if it has any."""
    if not audit.concept_tests:
        return {"tests": other_tests(audit)}
    return {"tests": audit.concept_tests, "others": other_tests(audit)}


def _pictures(audit: Audit) -> dict[str, _Picture]:
    pictures = {}
    for name, tests in _families(audit).items():
        before, *after = (restricted(each, tests) for each in batteries_of(audit))
        # The table holds every test, and a figure longer than a page would not print.
        if 0 < len(before.results) <= _TESTS_A_FIGURE:
            pictures[name] = _picture(partial(forest, before, after=after[0] if after else None))
    poles = audit.direction.poles
    most = max(1, min(_WORDS_A_POLE, 3 * _WORDS_A_POLE // len(poles)))
    furthest = sorted(audit.words, key=lambda shift: -abs(shift.before))
    shifts = [s for pole in poles for s in [s for s in furthest if s.pole == pole][:most]]
    if shifts:
        pictures["words"] = _picture(partial(draw_shifts, shifts[:MAX_ROWS], poles))
    if audit.probes:
        pictures["probes"] = _picture(partial(probes, audit))
    return pictures


def _picture(draw: Callable[..., Axes]) -> _Picture:
    wide = figure_of(draw(ax=offscreen_axes()))
    narrow = figure_of(draw(ax=offscreen_axes((_PHONE_INCHES, 1.15 * wide.get_figheight()))))
    encoded = base64.b64encode(as_bytes(wide, "svg")).decode()
    return _Picture(encoded, wide.get_figwidth(), quote(as_bytes(narrow, "svg"), safe="/:="))


def _runs_by_test(audit: Audit, names: Collection[str]) -> list[list[dict[str, Any]]]:
    runs: dict[str, list[dict[str, Any]]] = {name: [] for name in names}
    for label, battery in zip(("before", "after"), batteries_of(audit), strict=False):
        for result in (result for result in battery.results if result.name in runs):
            p_holm = battery.p_holm[result.name]
            runs[result.name].append({"label": label, "result": result, "p_holm": p_holm})
    return list(filter(None, runs.values()))


def _first_titles(audit: Audit) -> list[str]:
    """For each word list, the title under which the same list first stands."""
    keys = [(tuple(each.words), tuple(each.missing)) for each in audit.word_lists]
    return [audit.word_lists[keys.index(key)].title for key in keys]
