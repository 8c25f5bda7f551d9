"""A regression's coefficients, means, specification curve and nearest words."""

from collections.abc import Sequence
from datetime import datetime
from itertools import groupby
from typing import TYPE_CHECKING, Any

import numpy as np
from matplotlib.axes import Axes

from wordvane import results
from wordvane.errors import WordvaneError, quoted
from wordvane.util.results import Row
from wordvane.viz.drawing.chart import Chart, RowChart, figure_of, require_kind, rows_height
from wordvane.viz.drawing.lettering import between, p_text, shortened
from wordvane.viz.drawing.style import BLUE, INK, PALE, RULE, WIDTH

if TYPE_CHECKING:  # regression brings in the corpus's readers, which no other plot should wait for
    from wordvane.regression import Means, NearestWords, Regression, Specifications

_DISTANCE = "Squared distance, corrected for noise"


def coefficients(fit: "Regression", *, ax: Axes | None = None) -> Axes:
    """Plot each term of a `wordvane.regress` result with its interval, in the scale of its table.

    Slopes have other scales than levels, so each kind gets a panel. The first is returned.
    """
    require_kind("fit", fit, results.Regression, "wordvane.regress")
    kinds: dict[str, list[Row]] = {}
    for row in fit.records():
        kinds.setdefault(row["term"] if fit.targets else fit.scales[row["term"]], []).append(row)
    height = rows_height(len(fit.terms), 0.2 if fit.targets else 0.32) + 0.65 * len(kinds) - 0.3
    panels = _stacked(ax, height, [len(own) + 0.4 for own in kinds.values()])
    for panel, own in zip(panels, kinds.values(), strict=True):
        if fit.targets:
            own.sort(key=lambda row: -_estimate(row)[0])
        names = [row.get("target") or _term_name(fit, row["term"]) for row in own]
        chart = _interval_rows(panel, names, own)
        panel.axvline(0, **RULE)
        if fit.permutations:
            heading, key = ("Holm's p", "p_holm") if fit.targets else ("p", "p_value")
            chart.column(heading, [p_text(row[key]) for row in own])
        _add_sizes(chart, own, uses=bool(fit.targets))
        term = own[0]["term"]
        scale = fit.scales[term]
        measure = f"change in cosine {scale}" if scale else "difference in cosine"
        title = _title(fit, measure, f"{_DISTANCE}, {scale}".rstrip(", "))
        note = _note(fit, fit.subject, f": {fit.extent}.") if panel is panels[-1] else ""
        chart.finish(title, " ".join(_term_name(fit, term)) if fit.targets else "", note=note)
    return panels[0]


def means(found: "Means", *, ax: Axes | None = None) -> Axes:
    """Plot a regression's `means`: a row for each level, or lines along a number or date."""
    require_kind("found", found, results.Means, "a regression's means")
    records, title = found.rows(), _title(found, "mean cosine", f"{_DISTANCE}, from the mean")
    note = _note(found, found.subject, ", with other columns held as they are.")
    if found.number is None:
        rows = _interval_rows(ax, [_joined(row, ["target", "level"]) for row in records], records)
        _add_sizes(rows, records, uses=True)
        return rows.finish(title, note=note)
    others = ["target", *(name for name in found.columns if name != found.number)]
    chart = Chart(ax, 3.8, WIDTH)
    for name in dict.fromkeys(_joined(row, others) for row in records):
        own = [row for row in records if _joined(row, others) == name]
        cells = [row.get(found.number, row["level"]) for row in own]
        x = [datetime.fromisoformat(cell) if isinstance(cell, str) else cell for cell in cells]
        chart.line(x, list(map(_estimate, own)), name, band=True)
    return chart.finish(found.number, title, note=note)


def specification_curve(
    varied: "Specifications",
    term: str | None = None,
    *,
    target: str | None = None,
    ax: Axes | None = None,
) -> Axes:
    """Plot a term's estimates from a regression's `vary` in order, above the settings of each.

    By default it is the first term and target. A filled dot is significant at the intervals' level.
    """
    require_kind("varied", varied, results.Specifications, "a regression's vary")
    records = varied.rows()
    for key, wanted in ("target", target), ("term", term):
        known = list(dict.fromkeys(row.get(key) for row in records))
        if wanted is not None and wanted not in known:
            raise WordvaneError(f"The {key}s are {quoted(known)}, not {wanted!r}.")
        records = [row for row in records if row.get(key) == (wanted or known[0])]
    options = {name: list(dict.fromkeys(row[name] for row in records)) for name in varied.settings}
    marks = [(name, value) for name, values in options.items() for value in values if values[1:]]
    records.sort(key=lambda row: _estimate(row)[0])
    above, below = _stacked(ax, 2.3 + rows_height(len(marks)), [2.4, 0.1 + 0.17 * len(marks)])
    for panel in (above, below):
        panel.set(xticks=[], xlim=(-0.6, len(records) - 0.4))

    p_name, key = ("Holm's p", "p_holm") if "p_holm" in records[0] else ("p", "p_value")
    for at, row in enumerate(records):
        value, low, high = _estimate(row)
        is_clear = row[key] is not None and row[key] < 1 - varied.level
        above.vlines(at, low, high, color=BLUE, linewidth=1.2)
        above.plot(at, value, "o", color=BLUE, ms=5, mfc=BLUE if is_clear else "white")
    above.axhline(0, **RULE)
    Chart(above).finish(y=_title(varied, "estimate", _DISTANCE))

    chart = RowChart(below, [f"{name}: {value}" for name, value in marks])
    for line, (name, value) in enumerate(marks):
        places = [at for at, row in enumerate(records) if row[name] == value]
        below.plot(places, [line] * len(places), "s", color=INK, ms=3)
    rest = f", {records[0]['term']}. Filled: {p_name} < {1 - varied.level:.2g}."
    note = _note(varied, records[0].get("target", varied.subject), rest)
    chart.finish("Settings, in the order of their estimates", note=note)
    return above


def nearest_words(found: "NearestWords", *, ax: Axes | None = None) -> Axes:
    """Plot the words of a regression's `contrast` or `neighbors`, with each side's cosine."""
    require_kind("found", found, results.NearestWords, "a regression's contrast or neighbors")
    if not found.words:
        raise WordvaneError("No word leans to either side, so there is nothing to plot.")
    names: list[str] = []
    headings = []
    for side, listed in groupby(found.words, lambda each: each.side):
        headings.append(len(names))
        names += [shortened(side, 32), *(shortened(each.word, 24) for each in listed)]
    chart = RowChart(ax, names)
    rows = np.delete(chart.rows, headings)
    cosines = np.array([each.similarities for each in found.words])
    chart.ax.hlines(rows, cosines.min(axis=1), cosines.max(axis=1), **RULE)
    for side, own in zip(found.sides, cosines.T, strict=True):
        chart.points(own, rows, side, ms=4)
    for row in headings:
        chart.ax.get_yticklabels()[row].set_fontweight("bold")
        chart.ax.get_ygridlines()[row].set_color(PALE)
    return chart.finish(f"Cosine with each side's use of {shortened(found.target, 40)}")


def _stacked(ax: Axes | None, height: float, shares: Sequence[float]) -> list[Axes]:
    """`ax` and further panels under it, which share the room that it had."""
    ax = Chart(ax, height, WIDTH).ax
    if len(shares) == 1:
        return [ax]
    if (place := ax.get_subplotspec()) is None:
        raise WordvaneError("This plot has several panels, so ax must be a subplot.")
    grid = place.subgridspec(len(shares), 1, height_ratios=shares)
    ax.set_subplotspec(grid[0])
    return [ax, *(figure_of(ax).add_subplot(grid[at]) for at in range(1, len(shares)))]


def _interval_rows(ax: Axes | None, names: Sequence[Any], records: Sequence[Row]) -> RowChart:
    chart = RowChart(ax, names, 0.32, WIDTH)
    chart.intervals(list(map(_estimate, records)), ms=4)
    chart.ax.locator_params(axis="x", nbins=6)
    return chart


def _estimate(row: Row) -> Any:
    """A record's value and the ends of its interval, with NaN for those that it lacks."""
    return np.array([row.get("estimate", row.get("corrected")), row["low"], row["high"]], float)


def _add_sizes(chart: RowChart, records: Sequence[Row], *, uses: bool) -> None:
    if uses:
        chart.column("Uses", [f"{row['uses']:,}" for row in records])
    chart.column("Units", [f"{row['units']:,} ({shortened(row['unit'], 24)})" for row in records])


def _joined(row: Row, keys: Sequence[str]) -> str:
    return ", ".join(str(row[key]) for key in keys if key in row)


def _term_name(fit: "Regression", term: str) -> tuple[str, ...]:
    against = [level for name, level in fit.baseline.items() if term.startswith(f"{name}=")]
    return (term, f"against {against[0]}") if against and ":" not in term else (term,)


def _title(result: Any, measure: str, unsigned: str) -> str:
    """The title of the outcome's axis, with an axis's poles at its ends."""
    if (direction := result.direction) is None:
        return unsigned
    if direction.poles is None:
        return f"{measure[0].upper()}{measure[1:]} (dictionary {shortened(direction.name, 30)})"
    return between(direction.poles, measure)


def _note(result: Any, subject: str, rest: str) -> str:
    reliability = result.direction.note if result.direction else ""
    return f"{shortened(subject, 60)}{rest} {100 * result.level:g}% intervals. {reliability}"
