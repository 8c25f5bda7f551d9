"""Plots with a row for each word or test, and columns of text beside the rows."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.font_manager import FontProperties
from matplotlib.lines import Line2D
from matplotlib.textpath import text_to_path

from wordvane.errors import WordvaneError
from wordvane.viz.drawing.lettering import shortened
from wordvane.viz.drawing.style import BLUE, INK, MUTED, ORANGE

MAX_ROWS = 200

# The dot fits inside the hollow square, so both are visible where they coincide, even in grey.
BEFORE: dict[str, Any] = {"color": BLUE, "marker": "o", "ms": 4, "ls": "", "zorder": 3}
AFTER: dict[str, Any] = {"color": ORANGE, "marker": "s", "ms": 5, "ls": "", "mfc": "white"}

_COLUMN_SIZE, _COLUMN_GAP = 7.5, 10


def height(count: int, pitch: float = 0.17) -> float:
    """The height in inches of a plot with so many rows."""
    if count > MAX_ROWS:
        raise WordvaneError(
            f"This plot takes at most {MAX_ROWS} rows, not {count:,}. Choose fewer."
        )
    return 0.9 + max(pitch * count, 0.5)


def name(ax: Axes, names: Sequence[str | tuple[str, ...]]) -> None:
    """Label rows 0, 1, … from the top, with a faint line along each. A tuple is several lines."""
    lines = [(each,) if isinstance(each, str) else each for each in names]
    ax.set_yticks(range(len(names)), ["\n".join(shortened(s, 56) for s in each) for each in lines])
    ax.set_ylim(len(names) - 0.4, -0.6)
    ax.tick_params(axis="y", length=0)
    ax.spines["left"].set_visible(False)
    ax.grid(axis="y", color="#eceef1", linewidth=0.5)


def mark_zero(ax: Axes) -> None:
    ax.axvline(0, color=MUTED, linewidth=0.6, zorder=1)
    include(ax, -0.001, 0.001)  # else values that are only rounding error would fill the plot


def include(ax: Axes, low: float, high: float) -> None:
    """Make the horizontal axis span at least this much, so that small values look small."""
    ax.update_datalim([(low, 0), (high, 0)], updatey=False)
    ax.autoscale(axis="x")


def stems(ax: Axes, starts: Any, ends: Any, heights: Any = None) -> None:
    """A thin line along each row."""
    heights = np.arange(len(ends)) if heights is None else heights
    ax.hlines(heights, starts, ends, color=MUTED, linewidth=0.6, zorder=1)


def before_and_after(
    ax: Axes, before: Sequence[float], after: Sequence[float] | None, names: Sequence[str]
) -> list[tuple[Line2D, str]]:
    """Draw each row's value, or its two values joined by a line, and return legend entries."""
    stems(ax, 0 if after is None else after, before)
    (first,) = ax.plot(before, range(len(before)), **BEFORE)
    if after is None:
        return []
    (second,) = ax.plot(after, range(len(after)), **AFTER)
    return [(first, names[0]), (second, names[1])]


def add_columns(
    ax: Axes, columns: Sequence[tuple[str, Sequence[str]]], heights: Sequence[float], align: str
) -> None:
    """Headed columns of text to the right of the plot, aligned `"left"` or `"right"`."""
    left = float(_COLUMN_GAP)
    for heading, cells in columns:
        width = max(map(_width, [heading, *cells]))
        common: dict[str, Any] = {
            "textcoords": "offset points",
            "ha": align,
            "fontsize": _COLUMN_SIZE,
            "annotation_clip": False,
        }
        x = left + (width if align == "right" else 0)
        ax.annotate(heading, (1, 1), (x, 4), "axes fraction", color=MUTED, **common)
        for cell, y in zip(cells, heights, strict=True):
            place = ax.get_yaxis_transform()
            ax.annotate(cell, (1, y), (x, 0), place, va="center_baseline", color=INK, **common)
        left += width + _COLUMN_GAP


def _width(text: str) -> float:
    """In points. The font may lack other scripts' letters, so each is measured as a square."""
    latin = "".join(letter if ord(letter) < 0x530 or letter in "−…" else "W" for letter in text)
    font = FontProperties(size=_COLUMN_SIZE)
    return float(text_to_path.get_text_width_height_descent(latin, font, ismath=False)[0])
