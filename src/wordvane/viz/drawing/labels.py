"""Labels beside points, placed so that they overlap neither each other nor the points."""

from collections.abc import Mapping
from functools import partial
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.backend_bases import RendererBase
from matplotlib.collections import LineCollection
from matplotlib.transforms import IdentityTransform

from wordvane.errors import quoted, warn
from wordvane.util.arrays import Floats
from wordvane.viz.drawing.chart import INK, MUTED, SMALL, figure_of
from wordvane.viz.drawing.lettering import shortened

MAX_LABELS = 500

# From a point to its label, in typographic points. All but the nearest get a leader line.
_DISTANCES = (4, 10, 16, 24, 34, 46, 62, 82, 106)
_POINT_RADIUS, _PADDING = 2.4, np.array([3.0, 0.8])
_CROSSING_COST, _AMBIGUITY_COST = 60, 16  # of a line through a label, and of another point near it
_ROUNDS = 3
_TURNS = np.array([0, 8, 4, 12, 2, 14, 6, 10, 1, 15, 7, 9, 3, 13, 5, 11]) / 16
_DIRECTIONS = np.column_stack([np.cos(2 * np.pi * _TURNS), np.sin(2 * np.pi * _TURNS)])


class Labels(Artist):
    """Places labels each time the figure is drawn, so they follow a change of size or limits.

    `words` maps rows of `points` to their labels, which also keep off `lines` where they can.
    `backed` gives them a white background, so that they can be read on top of many points.
    """

    def __init__(
        self,
        ax: Axes,
        points: Floats,
        words: Mapping[int, str],
        lines: Floats | None = None,
        backed: bool = False,
    ) -> None:
        super().__init__()
        self._ax, self._points = ax, points
        self._lines = np.zeros((0, 2, 2)) if lines is None else lines
        self._unplaced = list(words.values())[MAX_LABELS:]
        self._warned = False
        style: dict[str, Any] = {"ha": "center", "va": "center", "fontsize": SMALL, "color": INK}
        if backed:
            style["bbox"] = {"facecolor": "white", "alpha": 0.85, "linewidth": 0, "pad": 0.8}
        write = partial(ax.annotate, xytext=(0, 0), textcoords="offset points", **style)
        rows = list(words)[:MAX_LABELS]
        self._texts = {row: write(shortened(words[row]), tuple(points[row])) for row in rows}
        for artist in (self, *self._texts.values()):
            artist.set_in_layout(False)
        self.set_zorder(1.5)  # below the texts, so that draw() positions them before they are drawn
        ax.add_artist(self)

    def draw(self, renderer: RendererBase) -> None:
        pixels = figure_of(self._ax).dpi / 72
        points = self._ax.transData.transform(self._points) / pixels
        lines = self._ax.transData.transform(self._lines.reshape(-1, 2)).reshape(-1, 2, 2) / pixels
        frame = self._ax.bbox.get_points() / pixels
        in_view = ((points >= frame[0]) & (points <= frame[1])).all(axis=1)
        shown = [(row, text) for row, text in self._texts.items() if in_view[row]]
        for _, text in shown:
            text.set_visible(True)
        sizes = np.array([text.get_window_extent(renderer).size for _, text in shown]) / pixels
        placement = _Placement(frame, points[[row for row, _ in shown]], sizes / 2, lines)
        placement.arrange()
        hidden = list(self._unplaced)
        for (row, text), center in zip(shown, placement.centers, strict=True):
            if np.isnan(center[0]):
                text.set_visible(False)
                hidden.append(text.get_text())
            else:
                text.xyann = tuple(center - points[row])
        drawn = placement.leaders[~np.isnan(placement.leaders[:, 0, 0])]
        leaders = LineCollection(list(drawn * pixels), colors=MUTED, linewidths=0.4)
        leaders.set(transform=IdentityTransform(), figure=figure_of(self._ax))
        leaders.draw(renderer)
        if hidden and not self._warned:
            self._warned = True
            warn(
                f"There is no room to label {quoted(hidden, 5)}. "
                "Plot or label fewer words, or make the figure larger."
            )


class _Placement:
    """Greedy label placement inside the axes, in typographic points. NaN marks an unplaced one."""

    def __init__(self, frame: Floats, points: Floats, halves: Floats, lines: Floats) -> None:
        self.frame, self.points, self.halves, self.lines = frame, points, halves, lines
        self.centers = np.full(points.shape, np.nan)
        self.leaders = np.full((len(points), 2, 2), np.nan)

    def arrange(self) -> None:
        """Put each label where it costs least. Later rounds move it, given the others' places."""
        apart = np.linalg.norm(self.points[:, None] - self.points[None], axis=2)
        waiting = np.argsort(-(apart < 25).sum(axis=1), kind="stable").tolist()
        # Crowded points go first, while their leader lines still have a way out.
        for _ in range(_ROUNDS if len(waiting) <= 200 else 1):
            for at in waiting:
                self._place(at)

    def _place(self, at: int) -> None:
        point, half, least = self.points[at], self.halves[at], np.inf
        self.centers[at], self.leaders[at] = np.nan, np.nan
        taken = self.centers.copy()
        for distance in _DISTANCES:
            if least <= distance:
                return
            is_beside = distance == _DISTANCES[0]
            directions = _DIRECTIONS[: 8 if is_beside else None]
            ends = point + distance * directions
            centers = ends + np.clip(1.5 * directions, -1, 1) * half
            free = ((centers - half > self.frame[0] + 1) & (centers + half < self.frame[1])).all(1)
            free &= ~_overlap(centers, half, taken, self.halves + _PADDING).any(axis=1)
            free &= ~_overlap(centers, half, self.points, np.array(_POINT_RADIUS)).any(axis=1)
            if not free.any():
                continue
            centers = centers[free]
            leaders = np.stack(np.broadcast_arrays(point, ends[free]), axis=1)
            costs = distance + self._penalties(at, centers, None if is_beside else leaders)
            if costs[best := int(costs.argmin())] < least:
                least, self.centers[at] = costs[best], centers[best]
                self.leaders[at] = np.nan if is_beside else leaders[best]

    def _penalties(self, at: int, centers: Floats, leaders: Floats | None) -> Any:
        """The penalty of each candidate place, in the same unit as its distance from the point."""
        half, others = self.halves[at], np.arange(len(self.points)) != at
        crossings = _crossed(np.concatenate([self.lines, self.leaders]), centers, half).sum(axis=0)
        # A label that is as near to another point as to its own could be read as that point's.
        gaps = np.maximum(np.abs(centers[:, None] - self.points[None, others]) - half, 0)
        too_near = (np.linalg.norm(gaps, axis=2) < _DISTANCES[0] + 1.5).sum(axis=1)
        if leaders is None:
            return _CROSSING_COST * crossings + _AMBIGUITY_COST * too_near
        crossings += _crossed(leaders, self.centers[others], self.halves[others]).sum(axis=1)
        touched = _crossed(leaders, self.points[others], np.full(2, _POINT_RADIUS)).sum(axis=1)
        return _CROSSING_COST * crossings + _AMBIGUITY_COST / 2 * (too_near + touched)


def _overlap(centers: Floats, half: Floats, others: Floats, other_halves: Floats) -> Any:
    """Whether each box of one size touches each other box."""
    return (np.abs(centers[:, None] - others[None]) < half + other_halves).all(axis=2)


def _crossed(lines: Floats, centers: Floats, halves: Floats) -> Any:
    """Whether each line passes through each box, by the separating axis test."""
    reach = (lines[:, 1] - lines[:, 0])[:, None] / 2
    offset = lines.mean(axis=1)[:, None] - centers[None]
    sideways = np.abs(offset[..., 0] * reach[..., 1] - offset[..., 1] * reach[..., 0])
    near = (np.abs(offset) <= halves + np.abs(reach)).all(axis=2)
    return near & (sideways <= (halves * np.abs(reach[..., ::-1])).sum(axis=2))
