"""A heat map of similarities, and the loss of training."""

from collections.abc import Mapping

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from wordvane.errors import WordvaneError
from wordvane.util.arrays import unit_rows
from wordvane.vectors.core import Vectors, require_vectors
from wordvane.vectors.vocabulary import Case
from wordvane.viz.drawing import rows, style
from wordvane.viz.drawing.lettering import shortened
from wordvane.viz.drawing.lookup import GroupedWords, known_in_groups

_WORDS_WITH_NUMBERS = 16


def heatmap(
    vectors: Vectors,
    words: GroupedWords,
    *,
    columns: GroupedWords | None = None,
    case: Case = "auto",
    ax: Axes | None = None,
) -> Axes:
    """Plot the cosine of each word with each of `columns`, by default the same words.

    Words keep their order. Given a mapping from groups' names to words, lines divide the groups.
    """
    down, row_groups = known_in_groups(vectors, words, case)
    across, column_groups = (
        (down, row_groups) if columns is None else known_in_groups(vectors, columns, case)
    )
    most = max(len(down.words), len(across.words))
    rows.height(most)
    cosines = np.clip(unit_rows(down.matrix) @ unit_rows(across.matrix).T, -1, 1)
    cell = 0.34 if most <= _WORDS_WITH_NUMBERS else 0.15
    row_names, column_names = ([shortened(word) for word in each.words] for each in (down, across))
    height = 0.4 + cell * max(len(row_names), 4) + 0.06 * max(map(len, column_names))
    width = 1.2 + cell * max(len(column_names), 4) + 0.07 * max(map(len, row_names))
    with style.plotting(ax, height, width) as ax:
        # A fixed scale with white at zero, so that two maps can be compared.
        mesh = ax.pcolormesh(cosines, cmap="RdBu", vmin=-1, vmax=1, edgecolors="w", linewidth=0.4)
        ax.set(aspect="equal", ylim=(len(row_names), 0))
        ax.set_yticks(np.arange(len(row_names)) + 0.5, row_names)
        slant = {"rotation": 45, "ha": "right", "rotation_mode": "anchor"}
        rotation = slant if cell > 0.2 else {"rotation": 90}
        ax.set_xticks(np.arange(len(column_names)) + 0.5, column_names, **rotation)
        ax.tick_params(length=0)
        ax.spines[:].set_visible(False)
        for groups, rule in ((row_groups, ax.axhline), (column_groups, ax.axvline)):
            for at in range(1, len(groups or ())):
                if groups and groups[at] != groups[at - 1]:
                    rule(at, color=style.INK, linewidth=0.7)
        if most <= _WORDS_WITH_NUMBERS:
            for (row, column), cosine in np.ndenumerate(cosines):
                number = ax.text(column + 0.5, row + 0.5, style.signed(cosine), fontsize=7)
                number.set(ha="center", va="center", color="w" if abs(cosine) > 0.62 else style.INK)
        bar_width = 0.14 / (cell * max(len(column_names), 4))
        bar = ax.figure.colorbar(mesh, ax.inset_axes((1 + bar_width, 0, bar_width, 1)))
        bar.set_ticks([-1, -0.5, 0, 0.5, 1] if len(row_names) > 1 else [-1, 0, 1])
        bar.set_label("Cosine", fontsize=style.NORMAL, color=style.INK)
        bar.ax.spines[:].set_visible(False)
        bar.ax.tick_params(labelsize=style.SMALL, length=2, color=style.MUTED)
    return ax


def loss(vectors: Vectors | Mapping[str, Vectors], *, ax: Axes | None = None) -> Axes:
    """Plot each epoch's training loss, for vectors or a mapping from names to vectors."""
    runs = vectors if isinstance(vectors, Mapping) else {"": vectors}
    losses = {name: require_vectors(run).metadata.get("loss", []) for name, run in runs.items()}
    if not losses:
        raise WordvaneError("Give at least one set of vectors.")
    for name, values in losses.items():
        if not values:
            raise WordvaneError(
                f"{f'The vectors {name!r}' if name else 'These vectors'} hold no record of "
                "training. Only those that wordvane trained and saved as .safetensors have one."
            )
    with style.plotting(ax, 3.0, 5.0) as ax:
        entries = []
        for number, (name, values) in enumerate(losses.items()):
            (line,) = ax.plot(np.arange(np.size(values)) + 1, values, **style.group_style(number))
            line.set(linewidth=1.2, markersize=3.5, markevery=1 + np.size(values) // 40)
            entries.append((line, str(name)))
        if isinstance(vectors, Mapping):
            style.add_key(ax, entries)
        ax.xaxis.set_major_locator(MaxNLocator(integer=True, steps=[1, 2, 5, 10], min_n_ticks=1))
        ax.grid(axis="y", color=style.FAINT, linewidth=0.5)
        ax.set(xlabel="Epoch", ylabel="Mean training loss")
    return ax
