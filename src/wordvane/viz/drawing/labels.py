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
from wordvane.viz.drawing.chart import figure_of
from wordvane.viz.drawing.lettering import shortened
from wordvane.viz.drawing.style import INK, MUTED, SMALL

MAX_LABELS = 500

_POINT_RADIUS, _PADDING = np.full(2, 2.4), np.array([3.0, 0.8])
_CROSSING_COST, _AMBIGUITY_COST = 60, 16  # of a line through a label, and of another point near it
_ROUNDS = 3
_PLACES_WEIGHED = 32  # of those that are free, nearest first

# Where a label may begin, in typographic points from its point. The first eight places are beside
# it, and the rest need a leader line.
_BESIDE = 4
_TURNS = np.array([0, 8, 4, 12, 2, 14, 6, 10, 1, 15, 7, 9, 3, 13, 5, 11]) / 16
_DISTANCES = np.repeat([_BESIDE, 10, 16, 24, 34, 46, 62, 82, 106], [8] + [16] * 8)
_ANGLES = 2 * np.pi * np.append(_TURNS[:8], np.tile(_TURNS, 8))
_DIRECTIONS = np.column_stack([np.cos(_ANGLES), np.sin(_ANGLES)])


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
        write: Any = partial(ax.annotate, xytext=(0, 0), textcoords="offset points", **style)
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
        centers, leaders = _arranged(frame, points[[row for row, _ in shown]], sizes / 2, lines)
        hidden = list(self._unplaced)
        for (row, text), center in zip(shown, centers, strict=True):
            if np.isnan(center[0]):
                text.set_visible(False)
                hidden.append(text.get_text())
            else:
                text.xyann = tuple(center - points[row])
        drawn = LineCollection(list(leaders * pixels), colors=MUTED, linewidths=0.4)
        drawn.set(transform=IdentityTransform(), figure=figure_of(self._ax))
        drawn.draw(renderer)
        if hidden and not self._warned:
            self._warned = True
            warn(
                f"There is no room to label {quoted(hidden, 5)}. "
                "Plot or label fewer words, or make the figure larger."
            )


def _arranged(
    frame: Floats, points: Floats, halves: Floats, lines: Floats
) -> tuple[Floats, Floats]:
    """Each label's centre, or NaN if it has no room, and the leader lines, in typographic points.

    Each label in turn goes where it costs least. Later rounds move it, given the others' places.
    """
    centers, leaders = np.full(points.shape, np.nan), np.full((len(points), 2, 2), np.nan)
    # Crowded points go first, while their leader lines still have a way out.
    crowding = (np.linalg.norm(points[:, None] - points[None], axis=2) < 25).sum(axis=1)
    order = np.argsort(-crowding, kind="stable").tolist()
    for at in order * (_ROUNDS if len(points) <= 200 else 1):
        centers[at], leaders[at], half = np.nan, np.nan, halves[at]
        ends = points[at] + _DISTANCES[:, None] * _DIRECTIONS
        places = ends + np.clip(1.5 * _DIRECTIONS, -1, 1) * half
        is_free = ((places - half > frame[0] + 1) & (places + half < frame[1])).all(axis=1)
        is_free &= ~_overlap(places, half, centers, halves + _PADDING).any(axis=1)
        is_free &= ~_overlap(places, half, points, _POINT_RADIUS).any(axis=1)
        if not len(free := np.flatnonzero(is_free)[:_PLACES_WEIGHED]):
            continue
        places, is_far = places[free], _DISTANCES[free] > _BESIDE
        own = np.stack(np.broadcast_arrays(points[at], ends[free]), axis=1)
        own[~is_far], others = np.nan, np.delete(points, at, axis=0)
        crossings = _crossed(np.concatenate([lines, leaders]), places, half).sum(axis=0)
        crossings += _crossed(own, centers, halves).sum(axis=1)
        # A label that is as near to another point as to its own could be read as that point's.
        gaps = np.maximum(np.abs(places[:, None] - others[None]) - half, 0)
        too_near = (np.linalg.norm(gaps, axis=2) < _BESIDE + 1.5).sum(axis=1)
        too_near += _crossed(own, others, _POINT_RADIUS).sum(axis=1)
        ambiguity = np.where(is_far, _AMBIGUITY_COST / 2, _AMBIGUITY_COST) * too_near
        best = np.argmin(_DISTANCES[free] + _CROSSING_COST * crossings + ambiguity)
        centers[at], leaders[at] = places[best], own[best]
    return centers, leaders[~np.isnan(leaders[:, 0, 0])]


def _overlap(centers: Floats, half: Floats, others: Floats, other_halves: Floats) -> Any:
    """Whether each box of one size touches each other box."""
    reach = half + other_halves
    across, up = (np.abs(centers[:, at, None] - others[:, at]) < reach[..., at] for at in (0, 1))
    return across & up


def _crossed(lines: Floats, centers: Floats, halves: Floats) -> Any:
    """Whether each line passes through each box, by the separating axis test."""
    reach = (lines[:, 1] - lines[:, 0])[:, None] / 2
    offset = lines.mean(axis=1)[:, None] - centers[None]
    sideways = np.abs(offset[..., 0] * reach[..., 1] - offset[..., 1] * reach[..., 0])
    near = (np.abs(offset) <= halves + np.abs(reach)).all(axis=2)
    return near & (sideways <= (halves * np.abs(reach[..., ::-1])).sum(axis=2))
