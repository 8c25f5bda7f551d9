"""Documents' scores: their means with intervals, by group and over time."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes

from wordvane.axes.scoring import DocumentScores
from wordvane.errors import WordvaneError, quoted
from wordvane.util.arrays import Floats, Integers
from wordvane.util.validation import check_level
from wordvane.viz.drawing import rows, style
from wordvane.viz.drawing.lookup import require_kind

_FEW_VALUES = 12  # A column of numbers or dates with more is cut into stretches.
_STRETCHES = 6
_MOST_LINES = 7


class GroupMean(NamedTuple):
    mean: float
    low: float | None
    high: float | None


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
    from wordvane.corpus.columns.selecting import groups
    from wordvane.regression.units import column_names

    require_kind("result", result, DocumentScores, "wordvane.score_documents")
    measure = result.measures[0] if measure is None else measure
    if measure not in result.measures:
        raise WordvaneError(
            f"There is no {measure!r} to plot. Choose among {quoted(result.measures, 20)}."
        )
    table, names = result.table, [] if by is None else column_names("by", by)
    values = table[measure].to_numpy()
    if np.isnan(values).all():
        raise WordvaneError("No document has a score to plot.")
    kind = "mean cosine" if result.method == "mean" else "cosine"
    poles, reliability = (result.poles or {}).get(measure), (result.reliability or {}).get(measure)
    title = style.between(poles[1], poles[0], kind) if poles else f"{measure} ({kind})"
    check = "" if reliability is None else f" Axis reliability {reliability:.2f}."
    if not names:
        with style.plotting(ax, 3, 5) as ax:
            scored = values[~np.isnan(values)]
            ax.hist(scored, bins=min(60, 1 + int(len(scored) ** 0.5)), color=style.BLUE)
            ax.set(xlabel=title, ylabel="Documents")
            style.add_note(ax, check.strip())
        return ax

    # Of several columns of numbers, the one with most values runs across the page.
    cells = {name: groups(table, name)[0] for name in names}
    ordered = [name for name in names if _is_ordered(table[name]) and len(cells[name]) > 2]
    across = max(ordered, key=lambda name: len(cells[name]), default=None)
    others = [name for name in names if name != across]
    labels, lines = groups(table, others) if others else ([""], np.zeros(len(table), np.int64))
    labels = [
        ", ".join(map(str, each)) if isinstance(each, tuple) else str(each) for each in labels
    ]
    if across is None and bins is not None:
        raise WordvaneError("bins divide numbers or dates. Name such a column in by=.")
    steps = np.zeros_like(lines) if across is None else groups(table, across, bins)[1]
    is_cut = across is not None and (bins is not None or len(cells[across]) > _FEW_VALUES)
    used = (lines >= 0) & (steps >= 0) & ~np.isnan(values)
    if not used.any():
        raise WordvaneError(f"No document has both a score and {' and '.join(names)}.")
    if is_cut and bins is None:
        count = max(2, _STRETCHES // len(labels))  # so that each group keeps enough units
        edges = np.quantile(steps[used], np.arange(1, count) / count)
        steps = np.searchsorted(edges, steps)
    keys, places = np.unique(np.c_[lines, steps][used], axis=0, return_inverse=True)
    codes = np.full(len(table), -1)
    codes[used] = places.ravel()
    # Where each time is a group of its own, it cannot also be a unit within that group.
    fixed = others if is_cut else names
    means, note = _means(result, values, codes, fixed, unit, check_level(level))
    if outside := np.count_nonzero(~used & ~np.isnan(values)):
        note += f" {outside:,} in no group {'is' if outside == 1 else 'are'} left out."

    if across is None:
        with style.plotting(ax, 0.45 + rows.height(len(keys), 0.34), 5.5) as ax:
            _draw_rows(ax, values[used], codes[used], means, [labels[at] for at in keys[:, 0]])
            ax.set_xlabel(title)
            style.add_note(ax, note + check)
        return ax
    if len(set(keys[:, 0])) > _MOST_LINES:
        raise WordvaneError(f"A plot takes at most {_MOST_LINES} lines. Select fewer groups first.")
    with style.plotting(ax, 3.7, 5.5) as ax:
        xs = np.asarray(table[across].filter(used))
        _draw_lines(ax, xs, values[used], codes[used], means, [labels[at] for at in keys[:, 0]])
        ax.set(xlabel=across, ylabel=title)
        style.add_note(ax, note + check)
    return ax


def _is_ordered(column: Any) -> bool:
    from pyarrow import types

    return any(is_(column.type) for is_ in (types.is_integer, types.is_floating, types.is_temporal))


def _means(
    result: DocumentScores,
    values: Floats,
    codes: Integers,
    fixed: Sequence[str],
    unit: str | Sequence[str] | None,
    level: float,
) -> tuple[list[GroupMean], str]:
    """Each group's mean over its units, with the widest of their intervals, and a note on those."""
    from wordvane.regression.units import DOCUMENT, choose_units, unit_mean

    own = ["document", "tokens", "coverage", *result.measures, *(fixed if unit is None else ())]
    kept = result.table.select([name for name in result.table.column_names if name not in own])
    units, reason, testable = choose_units(kept, unit, values=codes)
    if unit is None and result.unkept:
        reason, testable = f"the columns {quoted(result.unkept, 3)} were not kept.", False
    copies = result.copies() if unit is None else np.arange(len(codes))
    members = [copies if each.name == DOCUMENT else each.codes for each in units]
    means = []
    for group in (codes == at for at in range(codes.max() + 1)):
        found = [unit_mean(values[group], each[group], level) for each in members]
        mean, margins = found[0][0], [high - at for at, _, high in found if high is not None]
        margin = max(margins) if testable and len(margins) == len(found) else None
        means.append(
            GroupMean(mean, *(None, None) if margin is None else (mean - margin, mean + margin))
        )
    if not testable:
        return means, f"Faint dots are documents. Means have no intervals, as {reason}"
    over = " and by ".join(each.name for each in units)
    note = f"Faint dots are documents. Means with {100 * level:g}% intervals, by {over}."
    return means, note + " A lone unit gives no interval." * any(m.low is None for m in means)


def _faint(count: int) -> dict[str, Any]:
    look = {"ms": 3, "alpha": 0.25} if count <= 1000 else {"ms": 1.5, "alpha": 0.1}
    return look | {"ls": "", "marker": "o", "mew": 0, "rasterized": count > 5000, "zorder": 1}


def _draw_rows(
    ax: Axes, values: Floats, codes: Integers, means: list[GroupMean], labels: list[str]
) -> None:
    jitter = np.random.default_rng(0).uniform(-0.25, 0.25, len(values))
    ax.plot(values, codes + jitter, color=style.BLUE, **_faint(len(values)))
    for row, (_, low, high) in enumerate(means):
        if low is not None and high is not None:
            ax.hlines(row, low, high, color=style.INK, linewidth=1.4)
    ax.plot([each.mean for each in means], range(len(means)), "o", color=style.INK, ms=5)
    ax.set_xlim(_limits(values))
    sizes = np.bincount(codes)
    rows.name(ax, [f"{label} ({size:,})" for label, size in zip(labels, sizes, strict=True)])


def _draw_lines(
    ax: Axes, xs: Any, values: Floats, codes: Integers, means: list[GroupMean], labels: list[str]
) -> None:
    """A line for each label, through the means of its groups, each at its documents' mean."""
    offsets = [(xs[codes == at] - xs.min()).mean() for at in range(len(means))]
    entries = []
    for number, label in enumerate(dict.fromkeys(labels)):
        own, look = np.flatnonzero(np.array(labels) == label), style.group_style(number)
        dots, centres = np.isin(codes, own), [xs.min() + offsets[at] for at in own]
        ax.plot(xs[dots], values[dots], color=look["color"], **_faint(len(values)))
        (line,) = ax.plot(centres, [means[at].mean for at in own], lw=1.3, ms=5, **look)
        for x, (_, low, high) in zip(centres, (means[at] for at in own), strict=True):
            if low is not None and high is not None:
                ax.vlines(x, low, high, color=look["color"], linewidth=1.3)
        entries.append((line, label))
    if len(entries) > 1:
        style.add_key(ax, entries)
    ax.set_ylim(_limits(values))
    ax.grid(axis="y", color=style.FAINT, linewidth=0.5)


def _limits(values: Floats) -> tuple[float, float]:
    """The documents' range with a margin. An interval from two or three units may run past it."""
    margin = 0.1 * np.ptp(values) or 0.01
    return values.min() - margin, values.max() + margin
