"""The audit report: the verdict, then the evidence, then all that is needed to repeat it."""

import base64
import warnings
from collections.abc import Callable, Collection
from functools import partial
from typing import NamedTuple
from urllib.parse import quote

import matplotlib.style
from matplotlib.axes import Axes

from wordvane.bias import Audit, WeatResult
from wordvane.bias.association.battery import restricted
from wordvane.bias.auditing import prose
from wordvane.bias.auditing.results import batteries_of, other_tests
from wordvane.bias.auditing.verdict import rule_for
from wordvane.errors import WordvaneWarning
from wordvane.formats.description import metadata_lines
from wordvane.viz.drawing import rows, style
from wordvane.viz.drawing.lookup import require_kind
from wordvane.viz.drawing.saving import as_bytes, offscreen_axes
from wordvane.viz.pages import overview
from wordvane.viz.pages.page import Page, render
from wordvane.viz.plots.debiasing import draw_shifts, probes
from wordvane.viz.plots.weat import forest

_WORDS_A_POLE = 15
_TESTS_A_FIGURE = 20
_PHONE_INCHES = 3.7


class _Picture(NamedTuple):
    svg: str  # in base64, so that its ids and styles do not clash with the page's
    inches: float
    phone_svg: str  # the same plot, laid out for a narrow screen, and percent-encoded


class _Run(NamedTuple):
    label: str
    result: WeatResult
    p_holm: float


def report(audit: Audit, *, title: str | None = None) -> Page:
    """A `bias.audit` as one page to print or to send. It has no script and needs no network."""
    require_kind("audit", audit, Audit, "bias.audit")
    title = f"Bias audit: {audit.concept.name}" if title is None else title
    # The reader's browser draws the words, with fonts that this machine may lack.
    with warnings.catch_warnings(), matplotlib.style.context("default"):
        warnings.filterwarnings("ignore", "No installed font", WordvaneWarning)
        pictures = _pictures(audit)
    text = render(
        "report.html",
        title=title,
        audit=audit,
        compared=len(audit.provenance) > 1,
        treatment=prose.treatment_name(audit.treatment),
        outcome=rule_for(audit.findings).outcome,
        grounds=prose.opening(audit),
        other_grounds=prose.grounds(audit.other_findings),
        unrun_others=[
            f.name for f in audit.other_findings if "could not run" in (f.reason, f.reason_after)
        ],
        panels=overview.panels(audit),
        evidence=prose.EVIDENCE,
        grade_after=prose.grade_after,
        remarks=prose.remarks(audit),
        pictures=pictures,
        families={name: _runs_by_test(audit, tests) for name, tests in _families(audit).items()},
        other_tests=other_tests(audit),
        first_titles=_first_titles(audit),
        records=[dict(metadata_lines(each.metadata)) for each in audit.provenance],
        signed=style.signed,
        p_text=style.p_text,
    )
    return Page(text, title, audit.verdict)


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
        pictures["words"] = _picture(partial(draw_shifts, shifts[: rows.MAX_ROWS], poles))
    if audit.probes:
        pictures["probes"] = _picture(partial(probes, audit))
    return pictures


def _picture(draw: Callable[..., Axes]) -> _Picture:
    wide = style.figure_of(draw(ax=offscreen_axes()))
    narrow = style.figure_of(draw(ax=offscreen_axes((_PHONE_INCHES, 1.15 * wide.get_figheight()))))
    encoded = base64.b64encode(as_bytes(wide, "svg")).decode()
    return _Picture(encoded, wide.get_figwidth(), quote(as_bytes(narrow, "svg"), safe="/:="))


def _runs_by_test(audit: Audit, names: Collection[str]) -> list[list[_Run]]:
    runs: dict[str, list[_Run]] = {}
    for label, battery in (("before", audit.battery), ("after", audit.battery_after)):
        for run in [_Run(label, r, battery.p_holm[r.name]) for r in battery] if battery else ():
            runs.setdefault(run.result.name, []).append(run)
    return [runs[name] for name in names if name in runs]


def _first_titles(audit: Audit) -> list[str]:
    """For each word list, the title under which the same list first stands."""
    titles: dict[tuple[object, ...], str] = {}
    return [
        titles.setdefault((*each.words, None, *each.missing), each.title)
        for each in audit.word_lists
    ]
