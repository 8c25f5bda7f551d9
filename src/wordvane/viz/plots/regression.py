"""An embedding regression's coefficients, and the words nearest to each group."""

from itertools import groupby
from typing import TYPE_CHECKING, Any

from matplotlib.axes import Axes

from wordvane.errors import WordvaneError, quoted
from wordvane.viz.drawing import rows, style
from wordvane.viz.drawing.lettering import shortened
from wordvane.viz.drawing.lookup import require_kind

if TYPE_CHECKING:  # regression brings in the corpus's readers, which no other plot should wait for
    from wordvane.regression import NearestWords, Regression


def coefficients(fit: "Regression", *, ax: Axes | None = None) -> Axes:
    """Plot each term of a `wordvane.regress` result: its corrected squared norm and interval.

    A number's slope is shown for one standard deviation, so that it can share the levels' axis.
    """
    from wordvane.regression import Regression

    require_kind("fit", fit, Regression, "wordvane.regress")
    design, names = fit._evidence.design, []
    with style.plotting(ax, 0.4 + rows.height(len(fit.terms), 0.3), 6.0) as ax:
        for row, (term, step) in enumerate(zip(fit.terms, design.deviations, strict=True)):
            column = design.column(term.term)
            scale = 1 if column.levels else step**2
            ax.hlines(row, scale * term.low, scale * term.high, color=style.BLUE, linewidth=1.2)
            ax.plot(scale * term.corrected, row, **rows.BEFORE)
            against = f"against {column.levels[0]}" if column.levels else f"per {step:.3g} (1 SD)"
            names.append((term.term, against))
        rows.name(ax, names)
        ax.axvline(0, color=style.MUTED, linewidth=0.6, zorder=1)
        if fit.permutations:
            p_values = [style.p_text(term.p_value or 0) for term in fit.terms]
            rows.add_columns(ax, [("p", p_values)], range(len(names)), "right")
        ax.set_xlabel("Squared distance, corrected for noise")
        note = f"{shortened(quoted(fit.words), 60)}: {fit.uses:,} uses, {fit._units}."
        style.add_note(ax, f"{note} {100 * fit.level:g}% intervals.")
    return ax


def nearest_words(found: "NearestWords", *, ax: Axes | None = None) -> Axes:
    """Plot the words of a regression's `contrast` or `neighbors`, with each side's cosine."""
    from wordvane.regression import NearestWords

    require_kind("found", found, NearestWords, "a regression's contrast or neighbors")
    if not found.words:
        raise WordvaneError("No word leans to either side, so there is nothing to plot.")
    names: list[str] = []
    heights, headings = [], []
    for side, listed in groupby(found.words, lambda each: each.side):
        headings.append(len(names))
        names.append(shortened(side, 32))
        for each in listed:
            heights.append(len(names))
            names.append(shortened(each.word, 24))
    cosines = [each.similarities for each in found.words]
    with style.plotting(ax, 0.3 + rows.height(len(names)), 5.5) as ax:
        rows.stems(ax, [*map(min, cosines)], [*map(max, cosines)], heights)
        entries = []
        for at, side in enumerate(found.sides):
            look: dict[str, Any] = style.group_style(at) | {"ms": 4, "ls": ""}
            entries.append((ax.plot([each[at] for each in cosines], heights, **look)[0], side))
        style.add_key(ax, entries)
        rows.name(ax, names)
        for row in headings:
            ax.get_yticklabels()[row].set_fontweight("bold")
            ax.get_ygridlines()[row].set_color(style.PALE)
        ax.set_xlabel(f"Cosine with each side's use of {shortened(found.target, 40)}")
    return ax
