"""Words along a concept's direction, and what probes recover, before and after debiasing."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from wordvane.bias import Audit, Direction
from wordvane.bias.auditing.results import WordShift
from wordvane.errors import WordvaneError
from wordvane.vectors.core import Vectors, require_vectors
from wordvane.viz.drawing import rows, style
from wordvane.viz.drawing.lookup import Words, require_kind, warn_missing


def leanings(
    direction: Direction, words: Words, *, after: Vectors | None = None, ax: Axes | None = None
) -> Axes:
    """Plot words along a `bias.direction`, and where they lie in the vectors `after` debiasing.

    With more than two poles, each word is shown with its cosine to the pole that it leans to.
    """
    require_kind("direction", direction, Direction, "bias.direction")
    found = direction.lookup().required(words, "The list of words")
    later = None if after is None else direction.lookup(require_vectors(after)).find(found.words)
    warn_missing([*found.missing, *(later.missing if later else ())])
    before = direction.project(later.words if later and later.words else found.words)
    later_scores = (
        dict(zip(later.words, later.units @ direction.pole_vectors.T, strict=True)) if later else {}
    )
    shifts = []
    for word, scores in zip(before.words, before.scores, strict=True):
        pole = int(scores.argmax())
        column = pole if len(direction.poles) > 2 else 0
        moved = later_scores[word][column] if word in later_scores else None
        shifts.append(WordShift(word, direction.poles[pole], scores[column], moved))
    return draw_shifts(shifts, direction.poles, ax)


def draw_shifts(shifts: Sequence[WordShift], poles: Sequence[str], ax: Axes | None) -> Axes:
    is_line = len(poles) == 2
    ordered = sorted(shifts, key=lambda s: (0 if is_line else poles.index(s.pole), -s.before))
    moved = [shift.after for shift in ordered if shift.after is not None]
    after = moved if len(moved) == len(ordered) else None
    with style.plotting(ax, rows.height(len(ordered), 0.155), 5.5) as ax:
        before = [shift.before for shift in ordered]
        if entries := rows.before_and_after(ax, before, after, ("Before", "After")):
            style.add_key(ax, entries)
        rows.name(ax, [s.word if is_line else f"{s.word} ({s.pole})" for s in ordered])
        rows.mark_zero(ax)
        along = style.between(poles[1], poles[0], "cosine")
        ax.set_xlabel(along if is_line else "Cosine with the pole that the word leans to")
    return ax


def probes(audit: Audit, *, ax: Axes | None = None) -> Axes:
    """Plot how well each probe of a `bias.audit` scores, beside chance and the placebos' range."""
    require_kind("audit", audit, Audit, "bias.audit")
    if not audit.probes:
        raise WordvaneError("This audit ran no probes. Its notes say why.")
    found, heights = audit.probes, np.arange(len(audit.probes))
    moved = [probe.after for probe in found if probe.after is not None]
    with style.plotting(ax, rows.height(len(found), 0.36)) as ax:
        low, high = np.array([(probe.placebo_low, probe.placebo_high) for probe in found]).T
        bars = ax.barh(heights, high - low, 0.5, low, color=style.PALE, edgecolor=style.PALE)
        for bar in bars:
            bar.sticky_edges.x.clear()
        (chance,) = ax.plot([probe.chance for probe in found], heights, "|", color=style.INK)
        chance.set(markersize=11, markeredgewidth=1.2)
        ax.plot([probe.before for probe in found], heights, **rows.BEFORE)
        entries: list[style.Entry] = [
            (Line2D([], [], **rows.BEFORE), "Before" if moved else "Score")
        ]
        if moved:
            entries.append((ax.plot(moved, heights, **rows.AFTER)[0], "After"))
        style.add_key(ax, [*entries, (Patch(color=style.PALE), "Placebos"), (chance, "Chance")])
        letters = round(5.5 * style.figure_of(ax).get_figwidth())
        rows.name(ax, [style.wrapped(probe.title, letters) for probe in found])
        rows.include(ax, 0, 1)
        ax.set_xlabel("Accuracy or correlation")
    return ax
