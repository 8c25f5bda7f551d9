"""Documents' scores: their means with intervals, by group and over time."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from wordvane.axes.scoring import DocumentScores
from wordvane.errors import WordvaneError, quoted
from wordvane.util.arrays import Floats, Integers
from wordvane.util.validation import check_level
from wordvane.viz.drawing.chart import Chart, RowChart, require_kind
from wordvane.viz.drawing.lettering import between
from wordvane.viz.drawing.style import BLUE, INK

_FEW_VALUES = 12  # A column of numbers or dates with more is cut into stretches.
_STRETCHES = 6
_MOST_LINES = 7


def scores(
    result: DocumentScores,
    measure: str | None = None,
    *,
    by: str | Sequence[str] | None = None,
    bins: Iterable[Any] | None = None,
    unit: str | Sequence[str] | None = None,
    level: float = 0.95,
    ax: Axes | None = None,
) -> Axes:
    """Plot one `measure` of `score_documents`, by default the first, as means with intervals.

    Args:
        by: A kept column, or several. Groups get a row each. Numbers and dates run across the
            page, with a line for each group of any other column. Without `by`, a histogram.
        bins: The stretches of those numbers or dates, as in `Corpus.split`. By default six, or
            fewer for several lines, with equal shares of the documents. Up to twelve values are
            not cut.
        unit: What was sampled. By default it is inferred from the kept columns, as in `regress`.
    """
    from wordvane.corpus.columns import groups
    from wordvane.inputs.tables.columns import find_column
    from wordvane.regression.units import column_names

    require_kind("result", result, DocumentScores, "wordvane.score_documents")
    measure = result.measures[0] if measure is None else measure
    if measure not in result.measures:
        raise WordvaneError(
            f"There is no {measure!r} to plot. Choose among {quoted(result.measures, 20)}."
        )
    table, names = result.table, [] if by is None else column_names("by", by)
    names = [table.field(find_column(table.column_names, n, "the scores")).name for n in names]
    values = table[measure].to_numpy()
    if np.isnan(values).all():
        raise WordvaneError("No document has a score to plot.")
    kind = "mean cosine" if result.method == "mean" else "cosine"
    poles, reliability = (result.poles or {}).get(measure), (result.reliability or {}).get(measure)
    title = between(poles, kind) if poles else f"{measure} ({kind})"
    check = "" if reliability is None else f" Axis reliability {reliability:.2f}."
    if not names:
        chart, scored = Chart(ax, 3, 5), values[~np.isnan(values)]
        chart.ax.hist(scored, bins=min(60, 1 + int(len(scored) ** 0.5)), color=BLUE)
        return chart.finish(title, "Documents", note=check)

    # Of several columns of numbers, the one with most values runs across the page.
    sizes = {name: len(groups(table, name)[0]) for name in names}
    ordered = [name for name in names if _is_ordered(table[name]) and sizes[name] > 2]
    across = max(ordered, key=sizes.__getitem__, default=None)
    if across is None and bins is not None:
        raise WordvaneError("bins divide numbers or dates. Name such a column in by=.")
    others = [name for name in names if name != across]
    levels, lines = groups(table, others) if others else ([""], np.zeros(len(table), np.int64))
    steps = np.zeros_like(lines) if across is None else groups(table, across, bins)[1]
    is_cut = across is not None and (bins is not None or sizes[across] > _FEW_VALUES)
    used = (lines >= 0) & (steps >= 0) & ~np.isnan(values)
    if not used.any():
        raise WordvaneError(f"No document has both a score and {' and '.join(names)}.")
    if is_cut and bins is None:
        count = max(2, _STRETCHES // len(levels))  # so that each group keeps enough units
        steps = np.searchsorted(np.quantile(steps[used], np.arange(1, count) / count), steps)
    keys, places = np.unique(np.c_[lines, steps][used], axis=0, return_inverse=True)
    codes = np.full(len(table), -1)
    codes[used] = places.ravel()
    # Where each time is a group of its own, it cannot also be a unit within that group.
    fixed = others if is_cut else names
    means, note = _means(result, values, codes, fixed, unit, check_level(level))
    if outside := np.count_nonzero(~used & ~np.isnan(values)):
        note += f" {outside:,} in no group {'is' if outside == 1 else 'are'} left out."

    values, codes, labels = values[used], codes[used], [_label(levels[at]) for at in keys[:, 0]]
    # The documents' range with a margin. An interval from two or three units may run past it.
    margin = 0.1 * np.ptp(values) or 0.01
    limits = (values.min() - margin, values.max() + margin)
    if across is None:
        named = zip(labels, np.bincount(codes), strict=True)
        rows = RowChart(ax, [f"{label} ({size:,})" for label, size in named], 0.4)
        jitter = np.random.default_rng(0).uniform(-0.25, 0.25, len(values))
        rows.ax.plot(values, codes + jitter, color=BLUE, **_faint(len(values)))
        rows.intervals(means.tolist(), color=INK, ms=5)
        rows.ax.set_xlim(limits)
        return rows.finish(title, note=note + check)
    if len(set(labels)) > _MOST_LINES:
        raise WordvaneError(f"A plot takes at most {_MOST_LINES} lines. Select fewer groups first.")
    chart, xs = Chart(ax, 3.7), np.asarray(table[across].filter(used))
    for number, label in enumerate(dict.fromkeys(labels)):
        own = np.flatnonzero(np.array(labels) == label)
        # A group lies at its documents' mean, a little aside so that no interval hides another.
        start = xs.min() + np.ptp(xs) * 0.01 * (number - (len(set(labels)) - 1) / 2)
        centres = [start + (xs[codes == at] - xs.min()).mean() for at in own]
        line, dots = chart.line(centres, means[own].tolist(), label), np.isin(codes, own)
        chart.ax.plot(xs[dots], values[dots], color=line.get_color(), **_faint(len(values)))
    chart.ax.set_ylim(limits)
    return chart.finish(across, title, note=note + check)


def _is_ordered(column: Any) -> bool:
    from pyarrow import types

    return any(is_(column.type) for is_ in (types.is_integer, types.is_floating, types.is_temporal))


def _label(level: object) -> str:
    return ", ".join(map(str, level)) if isinstance(level, tuple) else str(level)


def _means(
    result: DocumentScores,
    values: Floats,
    codes: Integers,
    fixed: Sequence[str],
    unit: str | Sequence[str] | None,
    level: float,
) -> tuple[Floats, str]:
    """Each group's mean over the most numerous units, an interval that spans all, and a note."""
    from wordvane.regression.grouping import DOCUMENT
    from wordvane.regression.units import choose_units, unit_mean

    own = ["document", "tokens", "coverage", *result.measures, *(fixed if unit is None else ())]
    kept = result.table.select([name for name in result.table.column_names if name not in own])
    units, reason, testable = choose_units(kept, unit, values=codes)
    if unit is None and result.unkept:
        reason, testable = f"The columns {quoted(result.unkept, 3)} were not kept.", False
    copies = result.copies() if unit is None else np.arange(len(codes))
    members = [copies if each.name == DOCUMENT else each.codes for each in units]
    means = []
    for group in (codes == at for at in range(codes.max() + 1)):
        found = np.array([unit_mean(values[group], each[group], level) for each in members])
        centres, margins = found[:, 0], found[:, 1] if testable else np.nan
        means.append((centres[-1], (centres - margins).min(), (centres + margins).max()))
    if not testable:
        return np.array(means), f"Faint dots are documents. Means have no intervals. {reason}"
    over = " and by ".join(each.name for each in reversed(units))
    note = f"Faint dots are documents. Means with {100 * level:g}% intervals, by {over}."
    return np.array(means), note + " A lone unit gives no interval." * bool(np.isnan(means).any())


def _faint(count: int) -> dict[str, Any]:
    look = {"ms": 3, "alpha": 0.25} if count <= 1000 else {"ms": 1.5, "alpha": 0.1}
    return look | {"ls": "", "marker": "o", "mew": 0, "rasterized": count > 5000, "zorder": 1}
