"""The words that moved between two sets of vectors, and a measure followed through many."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
from matplotlib.axes import Axes

from wordvane.errors import WordvaneError
from wordvane.inputs import as_number
from wordvane.util.validation import whole_number
from wordvane.viz.drawing import rows, style
from wordvane.viz.drawing.lettering import shortened
from wordvane.viz.drawing.lookup import require_kind
from wordvane.viz.plots.axes import value_title

if TYPE_CHECKING:  # studies bring in the trainers, which no other plot should wait for
    from wordvane.studies import Comparison, Track

_NEIGHBOR_LETTERS = 32
_MOST_TICKS = 24


def changes(comparison: "Comparison", *, top: int = 15, ax: Axes | None = None) -> Axes:
    """Plot the `top` words of a `wordvane.compare` result, with their neighbours on each side.

    If the comparison has a control, each word also shows its value by chance and its q-value.
    """
    from wordvane.studies import Comparison

    require_kind("comparison", comparison, Comparison, "wordvane.compare")
    moved = comparison.changes[: whole_number("top", top)]
    if not moved:
        raise WordvaneError("This comparison holds no words.")
    measure = "cosine" if comparison.by == "cosine" else "overlap"
    observed = [getattr(change, measure) for change in moved]
    chance = [getattr(change, f"chance_{measure}") for change in moved]
    old, new = (shortened(label, 20) for label in comparison.labels)
    with style.plotting(ax, rows.height(len(moved), 0.19), 7.5) as ax:
        control = chance if comparison.controls else None
        if entries := rows.before_and_after(ax, observed, control, ("Observed", "By chance")):
            style.add_key(ax, entries)
        columns = [
            (f"Neighbours in {old}", [_listed(change.old_neighbors) for change in moved]),
            (f"Neighbours in {new}", [_listed(change.new_neighbors) for change in moved]),
        ]
        if comparison.controls:
            columns.insert(0, ("q", [style.p_text(change.q_value or 0) for change in moved]))
        rows.add_columns(ax, columns, range(len(moved)), "left")
        rows.name(ax, [shortened(change.word, 24) for change in moved])
        rows.include(ax, 0, 1)
        shared = f"Share of {comparison.k} neighbours kept"
        ax.set_xlabel("Cosine with itself, aligned" if measure == "cosine" else shared)
    return ax


def trend(track: "Track", *, ax: Axes | None = None) -> Axes:
    """Plot each measure of a `wordvane.track` result through its labels, with any intervals.

    Labels that are all numbers, such as years, are spaced by their values.
    """
    from wordvane.studies import Track

    require_kind("track", track, Track, "wordvane.track")
    labels = list(dict.fromkeys(point.label for point in track.points))
    measures = list(dict.fromkeys(point.measure for point in track.points))
    places = dict(zip(labels, _x_positions(labels), strict=True))
    # Measures are shifted sideways, so that one's interval does not hide another's.
    step = np.ptp([*places.values()]) or 1
    dodge = min(0.012 * step, 0.3 * step / len(labels) / len(measures)) if track.resampled else 0
    with style.plotting(ax, 3.4, 5.5) as ax:
        entries = []
        for number, measure in enumerate(measures):
            own = sorted((places[p.label], p) for p in track.points if p.measure == measure)
            shift, look = dodge * (number - (len(measures) - 1) / 2), style.group_style(number)
            (line,) = ax.plot([x + shift for x, _ in own], [p.value for _, p in own], **look)
            line.set(linewidth=1.2, markersize=4.5)
            for x, point in own:
                if point.low is not None and point.high is not None:
                    ax.vlines(x + shift, point.low, point.high, color=look["color"], linewidth=0.8)
            entries.append((line, measure))
        if len(measures) > 1 or track.poles:
            style.add_key(ax, entries)
        ax.set_ylabel(value_title(track))
        ticks = labels[:: 1 + (len(labels) - 1) // _MOST_TICKS]
        ax.set_xticks([places[label] for label in ticks], [shortened(t, 24) for t in ticks])
        if len(ticks) * (2 + max(map(len, ticks))) > 70:
            for text in ax.get_xticklabels():
                text.set(rotation=45, ha="right", rotation_mode="anchor")
        ax.grid(axis="y", color=style.FAINT, linewidth=0.5)
        if min(ax.get_ylim()) < 0 < max(ax.get_ylim()):
            ax.axhline(0, color=style.MUTED, linewidth=0.6, zorder=1)
        style.add_note(ax, track.note())
    return ax


def _x_positions(labels: list[str]) -> Sequence[float]:
    numbers = [number for label in labels if (number := as_number(label)) is not None]
    return numbers if len(set(numbers)) == len(labels) else range(len(labels))


def _listed(words: Sequence[str]) -> str:
    """As many whole words as fit in a column, and at least one."""
    count = (np.cumsum([len(word) + 2 for word in words]) - 2 <= _NEIGHBOR_LETTERS).sum()
    return shortened(", ".join(words[: max(1, count)]), _NEIGHBOR_LETTERS)
