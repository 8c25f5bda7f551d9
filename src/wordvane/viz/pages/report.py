"""The audit report: conclusions, then the evidence, then all that is needed to repeat it."""

import base64
import warnings
from typing import NamedTuple

import matplotlib.style
from matplotlib.axes import Axes

from wordvane.bias import Audit, WeatResult
from wordvane.errors import WordvaneWarning
from wordvane.viz.drawing import rows, style
from wordvane.viz.drawing.lookup import require_kind
from wordvane.viz.drawing.saving import as_bytes, offscreen_axes
from wordvane.viz.pages import records
from wordvane.viz.pages.page import Page, render
from wordvane.viz.plots.debiasing import draw_shifts, probes
from wordvane.viz.plots.weat import forest

_WORDS_A_POLE = 15
_TESTS_A_FIGURE = 20


class _Picture(NamedTuple):
    svg: str  # in base64, so that its ids and styles do not clash with the page's
    inches: float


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
        pictures=pictures,
        tests=_runs_by_test(audit),
        first_titles=_first_titles(audit),
        records=[dict(records.lines(each.metadata)) for each in audit.provenance],
        signed=style.signed,
        p_text=style.p_text,
    )
    return Page(text, title, audit.conclusions[0] if audit.conclusions else "")


def _pictures(audit: Audit) -> dict[str, _Picture]:
    pictures = {}
    # The table holds every test, and a figure longer than a page would not print.
    if 0 < len(audit.battery.results) <= _TESTS_A_FIGURE:
        drawn = forest(audit.battery, after=audit.battery_after, ax=offscreen_axes())
        pictures["tests"] = _picture(drawn)
    poles = audit.direction.poles
    most = max(1, min(_WORDS_A_POLE, 3 * _WORDS_A_POLE // len(poles)))
    furthest = sorted(audit.words, key=lambda shift: -abs(shift.before))
    shifts = [s for pole in poles for s in [s for s in furthest if s.pole == pole][:most]]
    if shifts:
        pictures["words"] = _picture(draw_shifts(shifts[: rows.MAX_ROWS], poles, offscreen_axes()))
    if audit.probes:
        pictures["probes"] = _picture(probes(audit, ax=offscreen_axes()))
    return pictures


def _picture(ax: Axes) -> _Picture:
    figure = style.figure_of(ax)
    return _Picture(base64.b64encode(as_bytes(figure, "svg")).decode(), figure.get_figwidth())


def _runs_by_test(audit: Audit) -> list[list[_Run]]:
    runs: dict[str, list[_Run]] = {}
    for label, battery in (("before", audit.battery), ("after", audit.battery_after)):
        for run in [_Run(label, r, battery.p_holm[r.name]) for r in battery] if battery else ():
            runs.setdefault(run.result.name, []).append(run)
    return list(runs.values())


def _first_titles(audit: Audit) -> list[str]:
    """For each word list, the title under which the same list first stands."""
    titles: dict[tuple[object, ...], str] = {}
    return [
        titles.setdefault((*each.words, None, *each.missing), each.title)
        for each in audit.word_lists
    ]
