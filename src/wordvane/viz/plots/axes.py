"""Words on an axis, and the axis against people's ratings."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np
from matplotlib.axes import Axes

from wordvane import results
from wordvane.axes.anchors import Placement
from wordvane.axes.axis import Axis
from wordvane.axes.positions import Positions, Validation
from wordvane.errors import WordvaneError
from wordvane.viz.drawing.chart import Chart, RowChart, require_kind
from wordvane.viz.drawing.labels import Labels
from wordvane.viz.drawing.lettering import between, fitting, shortened
from wordvane.viz.drawing.style import PALE, WIDTH
from wordvane.viz.plots.studies import track_title

if TYPE_CHECKING:
    from wordvane.studies import Track

_MOST_LABELLED = 120


def positions(
    result: "Positions | Mapping[Any, Positions] | Track", *, ax: Axes | None = None
) -> Axes:
    """Plot words in the order of their positions on an axis, each as a dot with its interval.

    `result` comes from `axis.project`. A mapping of those by label, or a `wordvane.track` result,
    gives each row a dot for each label, and the rows are ranked by their mean.
    """
    points, title, note = _labelled_points(result)
    labels, words = (list(dict.fromkeys(point[at] for point in points)) for at in (0, 1))
    means = [np.mean([point[2] for point in points if point[1] == word]) for word in words]
    chart = RowChart(ax, words, 0.12 + 0.07 * len(labels), ranked_by=means)
    for number, label in enumerate(labels):
        own = [point for point in points if point[0] == label]
        rows = chart.rows[[words.index(point[1]) for point in own]]
        shift = 0.6 * ((number + 0.5) / len(labels) - 0.5)
        chart.intervals([point[2:] for point in own], rows + shift, label)
    chart.mark_zero()
    return chart.finish(title, note=note)


def validation(result: Validation, *, ax: Axes | None = None) -> Axes:
    """Plot words' positions on an axis against their ratings, from `axis.validate`."""
    require_kind("result", result, Validation, "axis.validate")
    points = np.array([(point.position, point.rating) for point in result.points])
    (x, y), is_cloud = points.T, len(points) > _MOST_LABELLED
    line = np.polynomial.Polynomial.fit(x, y, 1)
    chart = Chart(ax, 5.2, WIDTH)
    chart.points(x, y, mew=0, ms=2 if is_cloud else 4, alpha=0.4 if is_cloud else 1)
    chart.ax.plot(*line.linspace(2), color=PALE, linewidth=1, zorder=1)
    chart.ax.margins(0.1)
    # Of many words, those furthest from the line say most about where the axis fails.
    labelled = np.argsort(-np.abs(y - line(x)))[: 25 if is_cloud else None].tolist()
    Labels(chart.ax, points, {at: result.points[at].word for at in labelled}, backed=is_cloud)
    rating = f"Rating ({result.column})" if result.column else "Rating"
    note = f"{result.figures()}. {result.axis.reliability_note()}"
    return chart.finish(axis_title(result.axis), rating, note=note)


def axis_title(axis: Axis) -> str:
    """The title of an axis, with as many whole words of each pole as fit."""
    poles = []
    for words in (list(dict.fromkeys(pole)) for pole in (axis.first, axis.second)):
        shown = fitting(words, 24)
        rest = f" +{len(words) - len(shown)}" if shown != words else ""
        poles.append(shortened(", ".join(shown), 34) + rest)
    return between(poles, "cosine")


def _labelled_points(result: Any) -> tuple[list[Any], str, str]:
    """Each point's label, word, value and two ends; their scale's title; a note on intervals."""
    if not isinstance(result, Positions | Mapping):
        if isinstance(result, Placement):
            raise WordvaneError("These are a direction's leanings, which viz.leanings draws.")
        require_kind("result", result, results.Track, "axis.project or wordvane.track")
        return list(result.points), track_title(result), result.note()
    by_label: Any = result if isinstance(result, Mapping) and result else {"": result}
    for each in by_label.values():
        require_kind("result", each, Positions, "axis.project or wordvane.track")
    first = next(iter(by_label.values()))
    weakest = min((each.axis for each in by_label.values()), key=lambda axis: axis.reliability or 0)
    note = weakest.reliability_note()
    if first.positions[0].low is not None:
        note = f"{100 * first.level:g}% intervals, resampling the anchors. {note}"
    points = [(str(label), *point) for label, each in by_label.items() for point in each.positions]
    return points, axis_title(first.axis), note
