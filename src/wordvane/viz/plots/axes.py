"""Words on an axis, and the axis against people's ratings."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np
from matplotlib.axes import Axes

from wordvane.axes.definition import AxisDefinition
from wordvane.axes.positions import Position, Positions
from wordvane.axes.validation import Validation
from wordvane.viz.drawing import rows, style
from wordvane.viz.drawing.labels import Labels
from wordvane.viz.drawing.lettering import shortened
from wordvane.viz.drawing.lookup import require_kind

if TYPE_CHECKING:
    from wordvane.studies import Track

_POLE_LETTERS = 26
_MOST_LABELLED = 120


def positions(
    result: "Positions | Mapping[Any, Positions] | Track", *, ax: Axes | None = None
) -> Axes:
    """Plot words in the order of their positions on an axis, each as a dot with its interval.

    `result` comes from `axis.project`. A mapping of those by label, or a `wordvane.track` result,
    gives each row a dot for each label, and the rows are ranked by their mean.
    """
    series, title, note = _series(result)
    values: dict[str, list[float]] = {}
    for point in (point for points in series.values() for point in points):
        values.setdefault(point.word, []).append(point.position)
    ranked = sorted(values, key=lambda word: -np.mean(values[word]))
    pitch = 0.12 + 0.07 * len(series)
    with style.plotting(ax, 0.3 + rows.height(len(ranked), pitch), 5.5) as ax:
        entries = []
        for number, (label, points) in enumerate(series.items()):
            shift = 0.6 * ((number + 0.5) / len(series) - 0.5)
            heights = [ranked.index(point.word) + shift for point in points]
            look = style.group_style(number)
            (dots,) = ax.plot([p.position for p in points], heights, ls="", ms=4.5, **look)
            spans = [(y, *p[2:]) for y, p in zip(heights, points, strict=True) if p.low is not None]
            if spans:
                ax.hlines(*np.array(spans).T, color=look["color"], linewidth=0.9)
            entries.append((dots, label))
        if len(series) > 1:
            style.add_key(ax, entries)
        rows.name(ax, ranked)
        rows.mark_zero(ax)
        ax.set_xlabel(title)
        if note:
            style.add_note(ax, note)
    return ax


def validation(result: Validation, *, ax: Axes | None = None) -> Axes:
    """Plot words' positions on an axis against their ratings, from `axis.validate`."""
    require_kind("result", result, Validation, "axis.validate")
    points = np.array([(point.position, point.rating) for point in result.points])
    slope, intercept = np.polyfit(points[:, 0], points[:, 1], 1)
    # Of many words, those furthest from the line say most about where the axis fails.
    errors = np.abs(points[:, 1] - slope * points[:, 0] - intercept)
    labelled = np.argsort(-errors)[: None if len(points) <= _MOST_LABELLED else 25]
    is_cloud = len(points) > _MOST_LABELLED
    with style.plotting(ax, 5.2) as ax:
        ends = np.array([points[:, 0].min(), points[:, 0].max()])
        look = {"ms": 2, "alpha": 0.4} if is_cloud else {"ms": 4}
        ax.plot(*points.T, "o", color=style.BLUE, mew=0, **look)
        ax.plot(ends, slope * ends + intercept, color=style.PALE, linewidth=1, zorder=1)
        ax.margins(0.1)
        Labels(ax, points, {int(at): result.points[at].word for at in labelled}, backed=is_cloud)
        ax.set_xlabel(axis_title(result.axis))
        ax.set_ylabel(f"Rating ({result.column})" if result.column else "Rating")
        style.add_note(ax, f"{result.figures()}. {result.axis.reliability_note()}".strip())
    return ax


def axis_title(axis: AxisDefinition) -> str:
    """The label of an axis, with as many whole words of each pole as fit."""

    def pole(words: tuple[str, ...]) -> str:
        distinct = list(dict.fromkeys(words))
        count = max(1, (np.cumsum([len(word) + 2 for word in distinct]) <= _POLE_LETTERS).sum())
        rest = f" +{len(distinct) - count}" if count < len(distinct) else ""
        return shortened(", ".join(distinct[:count]), 34) + rest

    return style.between(pole(axis.second), pole(axis.first), "cosine")


def _series(result: Any) -> tuple[dict[str, list[Position]], str, str]:
    """Each label's points, the title of their scale, and a note on their intervals."""
    if not isinstance(result, Positions | Mapping):
        from wordvane.studies import Track  # Only now, since it brings in the trainers.

        require_kind("result", result, Track, "axis.project or wordvane.track")
        series: dict[str, list[Position]] = {}
        for label, *point in result.points:
            series.setdefault(label, []).append(Position(*point))
        return series, value_title(result), result.note()
    results: Any = result if isinstance(result, Mapping) and result else {"": result}
    for each in results.values():
        require_kind("result", each, Positions, "axis.project or wordvane.track")
    first = next(iter(results.values()))
    note = f"{100 * first.level:g}% intervals, resampling the anchors. "
    weakest = min((each.axis for each in results.values()), key=lambda axis: axis.reliability or 0)
    note = note * (first.positions[0].low is not None) + weakest.reliability_note()
    series = {str(label): list(each.positions) for label, each in results.items()}
    return series, axis_title(first.axis), note.strip()


def value_title(track: "Track") -> str:
    """What a track's values are: positions on its one axis, its one measure, or just values."""
    if track.poles:
        return style.between(track.poles[1], track.poles[0], "cosine")
    name, *others = dict.fromkeys(point.measure for point in track.points)
    return "Value" if others else name[:1].upper() + name[1:]
