"""Several models at once: their losses, the words that moved, and a measure through them all."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from wordvane import results
from wordvane.errors import WordvaneError
from wordvane.inputs import as_number
from wordvane.util.validation import whole_number
from wordvane.vectors.core import Vectors, require_vectors
from wordvane.viz.drawing.chart import Chart, RowChart, require_kind
from wordvane.viz.drawing.lettering import between, fitting, p_text, shortened
from wordvane.viz.drawing.style import RULE

if TYPE_CHECKING:  # studies bring in the trainers, which no other plot should wait for
    from wordvane.studies import Comparison, Track

_NEIGHBOR_LETTERS = 32
_MOST_TICKS = 24


def loss(vectors: Vectors | Mapping[str, Vectors], *, ax: Axes | None = None) -> Axes:
    """Plot each epoch's training loss, for vectors or a mapping from names to vectors."""
    runs = vectors if isinstance(vectors, Mapping) and vectors else {"": vectors}
    losses = {name: require_vectors(run).metadata.get("loss", []) for name, run in runs.items()}
    for name, values in losses.items():
        if not values:
            raise WordvaneError(
                f"{f'The vectors {name!r}' if name else 'These vectors'} hold no record of "
                "training. Only those that wordvane trained and saved as .safetensors have one."
            )
    chart = Chart(ax, 3.0, 5.0)
    for name, values in losses.items():
        estimates = [(value, None, None) for value in np.ravel(values)]
        line = chart.line(range(1, len(estimates) + 1), estimates, str(name))
        line.set_markevery(1 + len(estimates) // 40)
    chart.ax.xaxis.set_major_locator(MaxNLocator(integer=True, steps=[1, 2, 5, 10], min_n_ticks=1))
    return chart.finish("Epoch", "Mean training loss")


def changes(comparison: "Comparison", *, top: int = 15, ax: Axes | None = None) -> Axes:
    """Plot the `top` words of a `wordvane.compare` result, with their neighbours on each side.

    If the comparison has a control, each word also shows its value by chance and its q-value.
    """
    require_kind("comparison", comparison, results.Comparison, "wordvane.compare")
    moved = comparison.changes[: whole_number("top", top)]
    if not moved:
        raise WordvaneError("This comparison holds no words.")
    measure = "cosine" if comparison.by == "cosine" else "overlap"
    chart = RowChart(ax, [shortened(change.word, 24) for change in moved], 0.19, 7.5)
    chance = None
    if comparison.controls:
        chance = [getattr(change, f"chance_{measure}") for change in moved]
        chart.column("q", [p_text(change.q_value) for change in moved], align="left")
    chart.before_and_after([getattr(c, measure) for c in moved], chance, ("Observed", "By chance"))
    for label, side in zip(comparison.labels, ("old_neighbors", "new_neighbors"), strict=True):
        lists = (fitting(getattr(change, side), _NEIGHBOR_LETTERS) for change in moved)
        cells = [shortened(", ".join(words), _NEIGHBOR_LETTERS) for words in lists]
        chart.column(f"Neighbours in {shortened(label, 20)}", cells, align="left")
    chart.span(0, 1)
    shared = f"Share of {comparison.k} neighbours kept"
    return chart.finish("Cosine with itself, aligned" if measure == "cosine" else shared)


def trend(track: "Track", *, ax: Axes | None = None) -> Axes:
    """Plot each measure of a `wordvane.track` result through its labels, with any intervals.

    Labels that are all numbers, such as years, are spaced by their values.
    """
    require_kind("track", track, results.Track, "wordvane.track")
    labels = list(dict.fromkeys(point.label for point in track.points))
    measures = list(dict.fromkeys(point.measure for point in track.points))
    numbers = [number for label in labels if (number := as_number(label)) is not None]
    xs = numbers if len(set(numbers)) == len(labels) else range(len(labels))
    places = dict(zip(labels, xs, strict=True))
    # Measures are shifted sideways, so that one's interval does not hide another's.
    dodge = min(0.012, 0.3 / len(labels) / len(measures)) if track.resampled else 0
    chart = Chart(ax, 3.4)
    for number, measure in enumerate(measures):
        own = sorted((places[p.label], p[2:]) for p in track.points if p.measure == measure)
        shift = (np.ptp(xs) or 1) * dodge * (number - (len(measures) - 1) / 2)
        name = measure if len(measures) > 1 or track.poles else ""
        chart.line([x + shift for x, _ in own], [estimate for _, estimate in own], name)
    ax, ticks = chart.ax, labels[:: 1 + (len(labels) - 1) // _MOST_TICKS]
    ax.set_xticks([places[label] for label in ticks], [shortened(label, 24) for label in ticks])
    if len(ticks) * (2 + max(map(len, ticks))) > 70:
        for text in ax.get_xticklabels():
            text.set(rotation=45, ha="right", rotation_mode="anchor")
    if min(ax.get_ylim()) < 0 < max(ax.get_ylim()):
        ax.axhline(0, **RULE)
    return chart.finish(y=track_title(track), note=track.note())


def track_title(track: "Track") -> str:
    """What a track's values are: positions on its one axis, its one measure, or just values."""
    if track.poles:
        return between(track.poles, "cosine")
    name, *others = dict.fromkeys(point.measure for point in track.points)
    return "Value" if others else name[:1].upper() + name[1:]
