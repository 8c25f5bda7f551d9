"""The audit report: the verdict, then the evidence, then all that is needed to repeat it."""

import warnings
from collections.abc import Callable
from functools import partial
from typing import Any
from urllib.parse import quote

import matplotlib.style
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from wordvane.bias import Audit, Battery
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

_WORDS_A_FIGURE = 45
_TESTS_A_FIGURE = 20
_PHONE_INCHES = 3.7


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
        families=_families(audit),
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


def _families(audit: Audit) -> dict[str, list[Battery]]:
    """Each section's tests, before and after. Any of the concept's own stand apart from others."""
    own, others = audit.concept_tests, other_tests(audit)
    names = {"tests": own, "others": others} if own else {"tests": others}
    return {key: [restricted(each, names[key]) for each in batteries_of(audit)] for key in names}


def _pictures(audit: Audit) -> dict[str, dict[str, Any]]:
    pictures = {}
    for name, (before, *after) in _families(audit).items():
        # The table holds every test, and a figure longer than a page would not print.
        if 0 < len(before.results) <= _TESTS_A_FIGURE:
            pictures[name] = _picture(partial(forest, before, after=after[0] if after else None))
    poles = audit.direction.poles
    most = max(1, _WORDS_A_FIGURE // len(poles))
    shifts = [s for pole in poles for s in [s for s in audit.words if s.pole == pole][:most]]
    if shifts:
        pictures["words"] = _picture(partial(draw_shifts, shifts[:MAX_ROWS], poles))
    if audit.probes:
        pictures["probes"] = _picture(partial(probes, audit))
    return pictures


def _picture(draw: Callable[..., Axes]) -> dict[str, Any]:
    """A plot for wide and narrow screens, encoded so that its ids do not clash with the page's."""
    wide = figure_of(draw(ax=offscreen_axes()))
    narrow = figure_of(draw(ax=offscreen_axes((_PHONE_INCHES, 1.15 * wide.get_figheight()))))
    svg, phone_svg = (quote(as_bytes(each, "svg"), safe="/:=") for each in (wide, narrow))
    return {"svg": svg, "phone_svg": phone_svg, "inches": wide.get_figwidth()}


def _first_titles(audit: Audit) -> list[str]:
    """For each word list, the title under which the same list first stands."""
    keys = [(tuple(each.words), tuple(each.missing)) for each in audit.word_lists]
    return [audit.word_lists[keys.index(key)].title for key in keys]
