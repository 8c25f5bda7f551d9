"""What all plots share: colours, the frame, and axes to draw on."""

import textwrap
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Any

from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.text import Text
from matplotlib.ticker import ScalarFormatter

from wordvane.errors import WordvaneError
from wordvane.viz.drawing.lettering import keep_as_written, shortened

# Okabe and Ito's colours, which stay distinct under the common kinds of colour blindness,
# without their yellow, which is faint on white. Each colour also has its own marker.
COLORS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000")
MARKERS = ("o", "s", "^", "D", "v", "P", "X", "*")
BLUE, ORANGE = COLORS[:2]
INK, MUTED, PALE, FAINT = "#1c2430", "#6b7480", "#b9c6d4", "#d9dde3"

WIDTH = 6.5  # inches: the text of a one-column paper
SMALL, NORMAL = 8, 9

UNSIZED = "wordvane-unsized"  # the id of axes whose figure the plot may resize
NOTE = "wordvane-note"  # the id of a remark under a plot

Entry = tuple[Artist, str]


@contextmanager
def plotting(ax: Axes | None, height: float, width: float = WIDTH) -> Iterator[Axes]:
    """Yield the user's axes, or new ones of this size. On exit, set the fonts of the new texts."""
    if ax is None:
        from matplotlib import pyplot

        ax = pyplot.figure(figsize=(width, height), layout="constrained").add_subplot()
    elif not isinstance(ax, Axes):
        raise WordvaneError(f"ax must be one matplotlib Axes, not {type(ax).__name__}.")
    elif ax.get_gid() == UNSIZED:
        figure_of(ax).set_size_inches(width, height)
        ax.set_gid("")
    earlier = {text: text.get_text() for text in _texts(ax)}
    ax.spines[["top", "right"]].set_visible(False)
    ax.spines[:].set(color=MUTED, linewidth=0.6)
    ax.tick_params(color=MUTED, labelcolor=INK, labelsize=SMALL, length=3, width=0.6)
    ax.set_axisbelow(True)
    for axis in (ax.xaxis, ax.yaxis):
        axis.label.set(fontsize=NORMAL, color=INK)
    yield ax
    for side, title in enumerate((ax.xaxis.label, ax.yaxis.label)):
        if title.get_text() != earlier[title]:
            _wrap_to_fit(title, ax, side)
    keep_as_written([text for text in _texts(ax) if text.get_text() != earlier.get(text, "")])


def figure_of(ax: Axes) -> Figure:
    figure = ax.get_figure(root=True)
    assert figure is not None
    return figure


def group_style(number: int) -> dict[str, Any]:
    """A colour and a shape. The pair first repeats after 56 groups."""
    return {"color": COLORS[number % len(COLORS)], "marker": MARKERS[number % len(MARKERS)]}


def add_key(ax: Axes, entries: Sequence[Entry]) -> None:
    """A legend above the plot, or beside it if it is long, so that it never hides data."""
    names = [shortened(name, 70) for _, name in entries]
    width = ax.get_position().width * figure_of(ax).get_figwidth()
    widths = [0.45 + 0.062 * len(name) for name in names]
    columns = len(names) if sum(widths) <= width else max(1, int(width / max(widths)))
    above = len(names) <= 3 * columns
    ax.legend(
        [handle for handle, _ in entries],
        names,
        loc="lower left" if above else "upper left",
        bbox_to_anchor=(0, 1.005) if above else (1.01, 1),
        ncols=columns if above else 1 + len(names) // 30,
        frameon=False,
        fontsize=SMALL,
        labelcolor=INK,
        borderaxespad=0,
        borderpad=0.2,
        handlelength=1.4,
        handletextpad=0.4,
        columnspacing=1.4,
    )


def add_heading(ax: Axes, text: str) -> None:
    """A title above the figure, and so above any legend."""
    heading = figure_of(ax).suptitle("\n".join(wrapped(text, 70)), fontsize=NORMAL + 2, color=INK)
    keep_as_written([heading])


def add_note(ax: Axes, text: str) -> None:
    """A remark under the horizontal axis's label."""
    note = ax.annotate(
        shortened(text, 400),
        (0.5, 0),
        xycoords=ax.xaxis.label,
        xytext=(0, -4),
        textcoords="offset points",
        ha="center",
        va="top",
        fontsize=SMALL,
        color=MUTED,
        annotation_clip=False,
        gid=NOTE,
    )
    _wrap_to_fit(note, ax, 0)


def between(low: str, high: str, measure: str) -> str:
    """The label of an axis that runs from one pole to another."""
    space = (
        "\N{NO-BREAK SPACE}"  # An SVG would run plain spaces together, and a line breaks at one.
    )
    low, high = (shortened(pole).replace(" ", space) for pole in (low, high))
    return f"←{space}{low}{space * 4} ({measure}) {space * 4}{high}{space}→"


def signed(number: float, digits: int = 2) -> str:
    """A number with a true minus sign, which zero never has."""
    return f"{number:z.{digits}f}".replace("-", "−")


def p_text(p: float) -> str:
    """A p-value as journals print it."""
    return "< 0.001" if p < 0.001 else f"{p:.3f}"


def wrapped(text: str, letters: int) -> tuple[str, ...]:
    """A text as at most three short lines."""
    return tuple(textwrap.wrap(shortened(text, 3 * letters), letters)) or ("",)


def _wrap_to_fit(text: Text, ax: Axes, side: int) -> None:
    """Wrap a text, each time that it is drawn, to the width (side 0) or height of the axes."""
    if text.get_text().count("$") < 2:  # matplotlib's wrapping would measure those as mathtext
        text.set_wrap(True)
        # matplotlib wraps at the figure's edge, which lets a title run into the next panel.
        vars(text)["_get_wrap_line_width"] = partial(_room_for_title, ax, side)


def _room_for_title(ax: Axes, side: int) -> float:
    return max(ax.bbox.size[side], 1.2 * figure_of(ax).dpi)


def _texts(ax: Axes) -> list[Text]:
    texts = [ax.xaxis.label, ax.yaxis.label, *ax.texts]
    texts += _tick_labels(ax.xaxis) + _tick_labels(ax.yaxis)
    return texts + (legend.get_texts() if (legend := ax.get_legend()) else [])


def _tick_labels(axis: Axis) -> list[Text]:
    # Numbers are left alone, since the user's style may set them as mathematics.
    if isinstance(axis.get_major_formatter(), ScalarFormatter) or axis.get_scale() != "linear":
        return []
    return axis.get_ticklabels()
