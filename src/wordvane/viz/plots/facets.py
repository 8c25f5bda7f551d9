"""One plot for each of several groups, side by side on shared scales."""

import math
from collections.abc import Callable, Mapping
from typing import Any

from matplotlib import pyplot
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.legend import Legend
from matplotlib.ticker import AutoLocator

from wordvane import results
from wordvane.errors import WordvaneError
from wordvane.util.validation import whole_number
from wordvane.viz.drawing.chart import NOTE, UNSIZED
from wordvane.viz.drawing.lettering import keep_as_written, wrapped
from wordvane.viz.drawing.style import INK, KEY, MUTED, NORMAL, SMALL

MAX_PANELS = 48


def facets(
    plot: Callable[..., Any],
    groups: Any,
    *arguments: Any,
    columns: int | None = None,
    same_scale: bool = True,
    figure: Figure | None = None,
    **options: Any,
) -> Figure:
    """Draw `plot(value, *arguments, ax=panel, **options)` for each label and value of `groups`.

    With `same_scale`, numeric axes get the same limits in every panel. `facets(trend, track)` gives
    a panel to each measure. It returns a new figure, or the empty `figure` that it was given.
    """
    if not isinstance(groups, Mapping) and isinstance(groups, results.Track):
        groups = groups.by_measure()
    if not callable(plot) or not isinstance(groups, Mapping) or not groups:
        raise WordvaneError(
            'Give a plot and its data by label, as in facets(viz.positions, {"old": a, "new": b}).'
        )
    if len(groups) > MAX_PANELS:
        raise WordvaneError(f"A figure takes at most {MAX_PANELS} panels, not {len(groups):,}.")
    count = len(groups)
    default = count if count <= 3 else math.ceil(math.sqrt(count))
    columns = min(count, whole_number("columns", default if columns is None else columns))
    lines = math.ceil(count / columns)
    figure = pyplot.figure(layout="constrained") if figure is None else figure
    panels, width, height = [], 0.0, 0.0
    for place, (label, value) in enumerate(groups.items(), 1):
        panels.append(panel := figure.add_subplot(lines, columns, place, gid=UNSIZED))
        plot(value, *arguments, ax=panel, **options)  # sets the figure to the size of one plot
        width, height = max(width, figure.get_figwidth()), max(height, figure.get_figheight())
        key = panel.get_legend()
        if key and _names(key) == (str(label),):  # The panel's title will say it.
            key.remove()
    # A panel is smaller than a plot of its own, but its rows of words still need their height.
    scale = max(0.6, 1 / columns**0.3)
    height *= scale if _is_numeric(panels[0], "y") else 1
    figure.set_size_inches(width * scale * columns, (height + 0.15) * lines + 0.3)
    for axis in "xy" if same_scale else "":
        _share_scale(panels, axis, columns)
    _merge_keys_and_notes(figure, panels)
    for label, panel in zip(groups, panels, strict=True):
        if panel.get_ylabel().lower() == str(label).lower():
            panel.set_ylabel("")
        pad = 24 if panel.get_legend() else 4
        title = panel.set_title("\n".join(wrapped(str(label), 40)), pad=pad)
        title.set(fontsize=NORMAL, color=INK, fontweight="bold")
        keep_as_written([title])
    return figure


def _names(key: Legend) -> tuple[str, ...]:
    return tuple(text.get_text() for text in key.texts)


def _is_numeric(panel: Axes, axis: str) -> bool:
    return isinstance(getattr(panel, f"{axis}axis").get_major_locator(), AutoLocator)


def _share_scale(panels: list[Axes], axis: str, columns: int) -> None:
    if not all(_is_numeric(panel, axis) for panel in panels):
        return  # Each panel's rows of words keep their own order.
    limits = [limit for panel in panels for limit in getattr(panel, f"get_{axis}lim")()]
    same_titles = len({panel.get_ylabel() for panel in panels}) == 1
    for place, panel in enumerate(panels):
        panel.set_aspect("auto")
        panel.set(**{f"{axis}lim": (min(limits), max(limits))})
        if axis == "y" and place % columns and same_titles:
            panel.set_ylabel("")


def _merge_keys_and_notes(figure: Figure, panels: list[Axes]) -> None:
    """Show a legend or note once, if every panel has the same."""
    keys = [key for panel in panels if (key := panel.get_legend())]
    if len(keys) == len(panels) and len(set(map(_names, keys))) == 1:
        handles: list[Any] = keys[0].legend_handles
        merged = figure.legend(handles, _names(keys[0]), loc="outside upper center", ncols=6, **KEY)
        keep_as_written(merged.texts)
        for key in keys:
            key.remove()
    notes = [text for panel in panels for text in panel.texts if text.get_gid() == NOTE]
    if len(notes) == len(panels) and len({note.get_text() for note in notes}) == 1:
        text = notes[0].get_text()
        keep_as_written([figure.supxlabel(text, fontsize=SMALL, color=MUTED, wrap=True)])
        for note in notes:
            note.remove()
