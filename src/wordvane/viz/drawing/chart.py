"""What all plots are drawn on: axes in one style, which gather their series into a legend."""

import itertools
from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
from matplotlib import pyplot
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.text import Text
from matplotlib.ticker import ScalarFormatter

from wordvane.errors import WordvaneError
from wordvane.viz.drawing.lettering import keep_as_written, shortened, width_of, wrapped
from wordvane.viz.drawing.style import (
    AFTER,
    BEFORE,
    COLORS,
    FAINT,
    INK,
    KEY,
    MARKERS,
    MUTED,
    NORMAL,
    RULE,
    SMALL,
)

MAX_ROWS = 200
_COLUMN_SIZE, _COLUMN_GAP = 7.5, 10.0

UNSIZED = "wordvane-unsized"  # the id of axes whose figure the plot may resize
NOTE = "wordvane-note"  # the id of a remark under a plot

# For each point its value, and the two ends of its interval or else None twice.
Estimates = Sequence[Sequence[float | None]]


class Chart:
    """The user's axes, or new ones of this size. A plot draws its series, and then `finish`es."""

    def __init__(self, ax: Axes | None, height: float = 3, width: float = 5.5) -> None:
        if ax is None:
            ax = pyplot.figure(figsize=(width, height), layout="constrained").add_subplot()
        elif not isinstance(ax, Axes):
            raise WordvaneError(f"ax must be one matplotlib Axes, not {type(ax).__name__}.")
        elif ax.get_gid() == UNSIZED:
            figure_of(ax).set_size_inches(width, height)
            ax.set_gid("")
        self.ax = ax
        self.key: list[tuple[Artist, str]] = []
        self._styles = zip(itertools.cycle(COLORS), itertools.cycle(MARKERS))
        self._users_texts = {text: text.get_text() for text in self._texts()}
        ax.spines[["top", "right"]].set_visible(False)
        ax.spines[:].set(color=MUTED, linewidth=0.6)
        ax.tick_params(color=MUTED, labelcolor=INK, labelsize=SMALL, length=3, width=0.6)
        ax.set_axisbelow(True)

    def points(self, x: Any, y: Any, name: str = "", **look: Any) -> Line2D:
        """A series in the next colour and shape. With a name, it enters the legend."""
        color, marker = next(self._styles)
        (series,) = self.ax.plot(x, y, color=color, marker=marker, ms=4.5, ls="")
        series.set(**look)
        if name:
            self.key.append((series, name))
        return series

    def line(self, x: Any, estimates: Estimates, name: str = "", *, band: bool = False) -> Line2D:
        """Points that are joined, with their intervals as strokes or as a band."""
        values, low, high = np.array(estimates, float).T
        line = self.points(x, values, name, ls="-", linewidth=1.2, ms=4)
        if band:
            self.ax.fill_between(x, low, high, color=line.get_color(), alpha=0.15, linewidth=0)
        elif np.isfinite(low).any():
            self.ax.vlines(x, low, high, color=line.get_color(), linewidth=1)
        self.ax.grid(axis="y", color=FAINT, linewidth=0.5)
        return line

    def finish(self, x: str = "", y: str = "", *, note: str = "") -> Axes:
        """Add the axes' titles, a note under them and the legend, and set the new texts' fonts."""
        ax = self.ax
        for side, (title, text) in enumerate([(ax.xaxis.label, x), (ax.yaxis.label, y)]):
            if text:
                title.set(text=text, fontsize=NORMAL, color=INK)
                self._wrap_to_fit(title, side)
        if note := shortened(note.strip(), 400):
            remark = ax.annotate(note, (0.5, 0), (0, -4), ax.xaxis.label, "offset points", gid=NOTE)
            remark.set(ha="center", va="top", fontsize=SMALL, color=MUTED, annotation_clip=False)
            self._wrap_to_fit(remark, 0)
        if self.key:
            self._add_legend()
        keep_as_written([t for t in self._texts() if t.get_text() != self._users_texts.get(t, "")])
        return ax

    def _add_legend(self) -> None:
        """Above the plot, or beside it if it is long, so that it never hides data."""
        names = [shortened(name, 70) for _, name in self.key]
        width = self.ax.get_position().width * figure_of(self.ax).get_figwidth()
        widths = [0.45 + 0.062 * len(name) for name in names]
        columns = len(names) if sum(widths) <= width else max(1, int(width / max(widths)))
        above = len(names) <= 3 * columns
        self.ax.legend(
            [handle for handle, _ in self.key],
            names,
            loc="lower left" if above else "upper left",
            bbox_to_anchor=(0, 1.005) if above else (1.01, 1),
            ncols=columns if above else 1 + len(names) // 30,
            borderaxespad=0,
            handlelength=1.4,
            handletextpad=0.4,
            columnspacing=1.4,
            **KEY,
        )

    def _wrap_to_fit(self, text: Text, side: int) -> None:
        """Wrap a text, each time that it is drawn, to the width (side 0) or height of the axes."""
        if text.get_text().count("$") < 2:  # matplotlib's wrapping would measure those as mathtext
            text.set_wrap(True)
            # matplotlib wraps at the figure's edge, which lets a title run into the next panel.
            vars(text)["_get_wrap_line_width"] = partial(_room_for_title, self.ax, side)

    def _texts(self) -> list[Text]:
        ax = self.ax
        texts = [ax.xaxis.label, ax.yaxis.label, *ax.texts]
        for axis in (ax.xaxis, ax.yaxis):
            # Numbers are left alone, since the user's style may set them as mathematics.
            has_numbers = isinstance(axis.get_major_formatter(), ScalarFormatter)
            if not has_numbers and axis.get_scale() == "linear":
                texts += axis.get_ticklabels()
        return texts + (legend.get_texts() if (legend := ax.get_legend()) else [])


class RowChart(Chart):
    """A row for each name, from the top, `pitch` inches apart. A tuple is a name of several lines.

    With `ranked_by`, the names with the largest values come first. `rows` says where each lies.
    """

    def __init__(
        self,
        ax: Axes | None,
        names: Sequence[str | tuple[str, ...]],
        pitch: float = 0.17,
        width: float = 5.5,
        *,
        ranked_by: Any = None,
    ) -> None:
        super().__init__(ax, rows_height(len(names), pitch), width)
        self.rows = np.arange(len(names))
        if ranked_by is not None:
            self.rows = np.argsort(np.argsort(-np.array(ranked_by, float), kind="stable"))
        self._next_column = _COLUMN_GAP
        self.name_rows(names)
        self.ax.set_ylim(len(names) - 0.4, -0.6)
        self.ax.tick_params(axis="y", length=0)
        self.ax.spines["left"].set_visible(False)
        self.ax.grid(axis="y", color="#eceef1", linewidth=0.5)

    def name_rows(self, names: Sequence[str | tuple[str, ...]]) -> None:
        lines = [(name,) if isinstance(name, str) else name for name in names]
        labels = ["\n".join(shortened(line, 56) for line in each) for each in lines]
        self.ax.set_yticks(range(len(names)), [labels[at] for at in np.argsort(self.rows)])

    def intervals(
        self, estimates: Estimates, rows: Any = None, name: str = "", **look: Any
    ) -> None:
        """A point with its interval on each row, or on some `rows`."""
        values, low, high = np.array(estimates, float).reshape(-1, 3).T
        rows = self.rows if rows is None else rows
        color = self.points(values, rows, name, **look).get_color()
        if np.isfinite(low).any():
            self.ax.hlines(rows, low, high, color=color, linewidth=1.1)

    def before_and_after(self, before: Any, after: Any, names: tuple[str, str]) -> None:
        """Each row's two values joined by a line, or with no `after` its one value on a stem."""
        self.ax.hlines(self.rows, 0 if after is None else after, before, **RULE)
        self.points(before, self.rows, "" if after is None else names[0], **BEFORE)
        if after is not None:
            self.points(after, self.rows, names[1], **AFTER)

    def span(self, low: float, high: float) -> None:
        """Make the horizontal axis span at least this much, so that small values look small."""
        self.ax.update_datalim([(low, 0), (high, 0)], updatey=False)
        self.ax.autoscale(axis="x")

    def mark_zero(self) -> None:
        self.ax.axvline(0, **RULE)
        self.span(-0.001, 0.001)  # else values that are only rounding error would fill the plot

    def column(
        self, heading: str, cells: Sequence[str], rows: Any = None, *, align: str = "right"
    ) -> None:
        """The next column of text to the right of the plot."""
        width = max(width_of(text, _COLUMN_SIZE) for text in [heading, *cells])
        x = self._next_column + (width if align == "right" else 0)
        self._next_column += width + _COLUMN_GAP
        write = partial(self.ax.annotate, textcoords="offset points", annotation_clip=False)
        write = partial(write, ha=align, fontsize=_COLUMN_SIZE)
        write(heading, (1, 1), (x, 4), "axes fraction", color=MUTED)
        for cell, y in zip(cells, self.rows if rows is None else rows, strict=True):
            place = self.ax.get_yaxis_transform()
            write(cell, (1, y), (x, 0), place, va="center_baseline", color=INK)


def rows_height(count: int, pitch: float = 0.17) -> float:
    """The height in inches of a plot with so many rows."""
    if count > MAX_ROWS:
        raise WordvaneError(f"A plot takes at most {MAX_ROWS} rows, not {count:,}. Choose fewer.")
    return 1.2 + max(pitch * count, 0.5)


def figure_of(artist: Artist) -> Figure:
    figure = artist.get_figure(root=True)
    assert isinstance(figure, Figure)
    return figure


def add_heading(ax: Axes, text: str) -> None:
    """A title above the figure, and so above any legend."""
    heading = figure_of(ax).suptitle("\n".join(wrapped(text, 70)), fontsize=NORMAL + 2, color=INK)
    keep_as_written([heading])


def require_kind(name: str, value: object, kind: type, source: str) -> None:
    """Refuse to draw an argument of the wrong type, and say where the right one comes from."""
    if not isinstance(value, kind):
        raise WordvaneError(f"{name} must come from {source}, but it is {type(value).__name__}.")


def _room_for_title(ax: Axes, side: int) -> float:
    return max(ax.bbox.size[side], 1.2 * figure_of(ax).dpi)
