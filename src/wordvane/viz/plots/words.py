"""A user's words: as points on a plane or an axis, joined by arrows, or in a heat map."""

from collections.abc import Iterable, Mapping, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import FancyArrowPatch

from wordvane.axes.axis import Axis
from wordvane.errors import WordvaneError, quoted, warn
from wordvane.inputs import as_dictionary, as_pairs, as_words, is_table
from wordvane.inputs.words import is_path
from wordvane.util.arrays import Floats, unit_rows
from wordvane.util.validation import one_of, whole_number
from wordvane.vectors.core import Vectors, data_of
from wordvane.vectors.data import Matches
from wordvane.vectors.lookup import Words, cleaned, warn_missing
from wordvane.vectors.vocabulary import Case, Word
from wordvane.viz.drawing import layouts
from wordvane.viz.drawing.chart import Chart, RowChart, rows_height
from wordvane.viz.drawing.labels import Labels
from wordvane.viz.drawing.lettering import shortened, signed
from wordvane.viz.drawing.style import FAINT, INK, MUTED, NORMAL, RULE, SMALL, WIDTH
from wordvane.viz.plots.axes import axis_title

GroupedWords = Words | Mapping[str, Words]

_DEFAULT_WORDS = 50
_WORDS_WITH_NUMBERS = 16
_COMPONENTS = ("Component 1", "Component 2")


def scatter(
    vectors: Vectors,
    words: GroupedWords | None = None,
    *,
    method: str = "pca",
    labels: Words | None = None,
    seed: int = 0,
    case: Case = "auto",
    ax: Axes | None = None,
) -> Axes:
    """Plot words by `"pca"`, at the places that `wordvane.project` gives, or by `"tsne"`.

    `words` is a list, by default the 50 commonest, or a mapping from groups' names to lists,
    which are told apart by colour and shape. `labels` are the words to label, by default all.
    """
    one_of("method", method, layouts.METHODS)
    seed = whole_number("seed", seed, 0, 2**32 - 1)
    if words is None:
        words = [vectors.words[row] for row in data_of(vectors).commonest(_DEFAULT_WORDS)]
    found, groups = _known_in_groups(vectors, words, case)
    labelled = _labelled(vectors, found, labels, case)
    if method == "pca":
        coords, shares = layouts.pca(found.matrix)
        return _finish_plane(_plane(ax, coords, groups, labelled), shares, len(coords))
    if not layouts.suits_tsne(units := unit_rows(found.matrix)):
        raise WordvaneError(
            "t-SNE needs at least five words, two dimensions and vectors that differ. Use PCA."
        )
    chart = _plane(ax, layouts.tsne(units, seed), groups, labelled)
    chart.ax.set(xticks=[], yticks=[])
    return chart.finish("t-SNE 1", "t-SNE 2")


def word_axes(
    vectors: Vectors,
    words: GroupedWords,
    *,
    x: Axis | Sequence[Words],
    y: Axis | Sequence[Words] | None = None,
    labels: Words | None = None,
    case: Case = "auto",
    ax: Axes | None = None,
) -> Axes:
    """Plot words on axes that other words define, such as `x=("he", "she")`, `y=("rich", "poor")`.

    An axis is a `wordvane.Axis`, or the two poles that make one: words or lists, the positive
    first. Without `y`, each word has a row.
    """
    across = _axis(vectors, "x", x, case)
    found, groups = _known_in_groups(vectors, words, case)
    xs = found.units @ across.vector
    if y is None:
        rows = RowChart(ax, found.words, ranked_by=xs)
        rows.ax.hlines(rows.rows, 0, xs, **RULE)
        _draw_groups(rows, np.column_stack([xs, rows.rows]), groups)
        rows.mark_zero()
        return rows.finish(axis_title(across), note=across.reliability_note())
    up = _axis(vectors, "y", y, case)
    coords = np.column_stack([xs, found.units @ up.vector])
    chart = _plane(ax, coords, groups, _labelled(vectors, found, labels, case))
    chart.ax.axhline(0, color=FAINT, linewidth=0.8, zorder=1)
    chart.ax.axvline(0, color=FAINT, linewidth=0.8, zorder=1)
    notes = {"Across": across.reliability_note(), "Up": up.reliability_note()}
    note = " ".join(f"{way}: {text}" for way, text in notes.items() if text)
    return chart.finish(axis_title(across), axis_title(up), note=note)


def arrows(
    vectors: Vectors,
    pairs: Iterable[Sequence[Word]],
    *,
    method: str = "offset",
    case: Case = "auto",
    ax: Axes | None = None,
) -> Axes:
    """Plot an arrow for each pair, such as `[("man", "woman"), ("king", "queen")]`.

    With `"offset"`, the mean arrow runs across the page, and the first principal component of
    what is left runs up it. `"pca"` takes no account of the arrows. They can look parallel on a
    plane when they are not, so a note gives the mean cosine between them in the full space.
    """
    one_of("method", method, ("offset", "pca"))
    listed = list(dict.fromkeys(as_pairs(pairs)))
    found = data_of(vectors).match([word for pair in listed for word in pair], case, compose=True)
    whole = [pair for pair in listed if not set(pair).intersection(found.missing)]
    if not whole:
        raise WordvaneError(f"No pair is left without the unknown words {quoted(found.missing)}.")
    warn_missing(found.missing, " with their pairs")
    words = list(dict.fromkeys(word for pair in whole for word in pair))
    matrix = found.matrix[[found.words.index(word) for word in words]]
    ends = np.array([[words.index(word) for word in pair] for pair in whole])
    offsets = matrix[ends[:, 1]] - matrix[ends[:, 0]]
    mean_arrow = offsets.mean(axis=0, dtype=np.float64)
    is_along = method == "offset" and np.linalg.norm(mean_arrow) > 1e-6 * np.abs(matrix).max()
    coords, shares = layouts.pca(matrix, mean_arrow if is_along else None)

    chart = Chart(ax, *_size(len(words), 5.2))
    for start, end in coords[ends].tolist():
        arrow = FancyArrowPatch(start, end, arrowstyle="-|>", shrinkA=3, shrinkB=3)
        chart.ax.add_patch(arrow).set(color=MUTED, linewidth=0.7, mutation_scale=9)
    is_start = np.isin(np.arange(len(words)), ends[:, 0])
    for points in (coords[is_start], coords[~is_start]):
        chart.points(*points.T, ms=4)
    chart.ax.margins(0.12)
    Labels(chart.ax, coords, dict(enumerate(words)), coords[ends])
    names = ("Along the mean arrow", "First component of the rest") if is_along else _COMPONENTS
    note = ""
    if len(ends) > 1:
        cosines = (unit_rows(offsets) @ unit_rows(offsets).T)[np.triu_indices(len(ends), 1)]
        space = f"all {vectors.dim} dimensions" if vectors.dim > 1 else "the one dimension"
        note = f"Mean cosine between the arrows in {space}: {signed(cosines.mean())}"
    return _finish_plane(chart, shares, len(words), names, note)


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
    down, row_groups = across, column_groups = _known_in_groups(vectors, words, case)
    if columns is not None:
        across, column_groups = _known_in_groups(vectors, columns, case)
    most = max(len(down.words), len(across.words))
    rows_height(most)  # refuses too many
    has_numbers = most <= _WORDS_WITH_NUMBERS
    cell = 0.34 if has_numbers else 0.15
    row_names, column_names = ([shortened(word) for word in each.words] for each in (down, across))
    height = 0.4 + cell * max(len(row_names), 4) + 0.06 * max(map(len, column_names))
    width = cell * max(len(column_names), 4)
    chart = Chart(ax, height, 1.2 + width + 0.07 * max(map(len, row_names)))

    ax, cosines = chart.ax, np.clip(down.units @ across.units.T, -1, 1)
    # A fixed scale with white at zero, so that two maps can be compared.
    mesh = ax.pcolormesh(cosines, cmap="RdBu", vmin=-1, vmax=1, edgecolors="w", linewidth=0.4)
    ax.set(aspect="equal", ylim=(len(row_names), 0), frame_on=False)
    ax.set_yticks(np.arange(len(row_names)) + 0.5, row_names)
    slant = {"rotation": 45, "ha": "right", "rotation_mode": "anchor"}
    rotation = slant if has_numbers else {"rotation": 90}
    ax.set_xticks(np.arange(len(column_names)) + 0.5, column_names, **rotation)
    ax.tick_params(length=0)
    for groups, rule in ((row_groups, ax.axhline), (column_groups, ax.axvline)):
        for at in np.flatnonzero(groups[1:] != groups[:-1]).tolist():
            rule(at + 1, color=INK, linewidth=0.7)
    for (row, column), cosine in np.ndenumerate(cosines) if has_numbers else ():
        number = ax.text(column + 0.5, row + 0.5, signed(cosine), fontsize=7)
        number.set(ha="center", va="center", color="w" if abs(cosine) > 0.62 else INK)
    bar = ax.figure.colorbar(mesh, ax.inset_axes((1 + 0.14 / width, 0, 0.14 / width, 1)))
    bar.set_ticks([-1, -0.5, 0, 0.5, 1] if len(row_names) > 1 else [-1, 0, 1])
    bar.set_label("Cosine", fontsize=NORMAL, color=INK)
    bar.ax.spines[:].set_visible(False)
    bar.ax.tick_params(labelsize=SMALL, length=2, color=MUTED)
    return chart.finish()


def known(vectors: Vectors, words: Words, case: Case, *, compose: bool = True) -> Matches:
    """The words that the vectors have, each once, and a warning of the rest. None is an error."""
    data = data_of(vectors)
    found = data.match(as_words(words, vocabulary=data.words, case=case), case, compose=compose)
    if not found.words and len(found.missing) > 1:
        raise WordvaneError(f"None of the words is in the vocabulary: {quoted(found.missing)}.")
    if not found.words:
        data.select(found.missing, case, compose=compose)  # raises, with close spellings
    warn_missing(found.missing)
    return found.distinct()  # Two spellings of one word would be drawn on top of each other.


def _known_in_groups(
    vectors: Vectors, words: GroupedWords, case: Case
) -> tuple[Matches, np.ndarray]:
    """Like `known`, with each word's group, which is "" unless `words` has categories."""
    has_groups = isinstance(words, Mapping) or is_path(words) or is_table(words)
    groups: Mapping[str, Words] = as_dictionary(words, "words") if has_groups else {}
    group_of: dict[str, str] = {}
    repeated = []
    for name, members in (groups if any(groups) else {"": words}).items():
        for word in as_words(members, vocabulary=data_of(vectors).words, case=case):
            if group_of.setdefault(word, name) != name:
                repeated.append(word)
    if repeated:
        warn(f"Shown in the first of their groups only: {quoted(dict.fromkeys(repeated))}.")
    found = known(vectors, list(group_of), case)
    return found, np.array([group_of[word] for word in found.words], object)


def _labelled(vectors: Vectors, found: Matches, labels: Words | None, case: Case) -> dict[int, str]:
    """The labels of the points that get one."""
    if labels is None:
        return dict(enumerate(found.words))
    asked = as_words(labels, "labels", vocabulary=vectors.words, case=case)
    respelt = data_of(vectors).match(asked, case, compose=True).substituted
    places = {spelling: at for at, spelling in enumerate(found.spellings)}
    if absent := [word for word in asked if respelt.get(word, word) not in places]:
        warn(f"Not labelled, as not among the plotted words: {quoted(absent)}.")
    return {places[respelt.get(word, word)]: word for word in asked if word not in absent}


def _size(labels: int, width: float = WIDTH) -> tuple[float, float]:
    scale = float(np.clip(np.sqrt(labels / 70), 1, 2.4))
    return 4.8 * scale, width * scale


def _plane(ax: Axes | None, coords: Floats, groups: np.ndarray, labelled: dict[int, str]) -> Chart:
    chart, is_cloud = Chart(ax, *_size(len(labelled))), len(coords) > 500
    _draw_groups(chart, coords, groups, is_cloud)
    if is_cloud and 0 < len(labelled) < len(coords):
        chart.ax.plot(*coords[list(labelled)].T, "o", markersize=3, color=INK)
    chart.ax.margins(0.04 if is_cloud else 0.1)
    if labelled:
        Labels(chart.ax, coords, labelled, backed=is_cloud)
    return chart


def _draw_groups(chart: Chart, coords: Floats, groups: np.ndarray, is_cloud: bool = False) -> None:
    look = {"ms": 2, "alpha": 0.3, "rasterized": len(coords) > 5000} if is_cloud else {}
    for name in dict.fromkeys(groups):
        x, y = coords[groups == name].T
        chart.points(x, y, name, mew=0, **look)


def _finish_plane(
    chart: Chart, shares: Floats, count: int, names: Sequence[str] = _COMPONENTS, note: str = ""
) -> Axes:
    # One scale on both axes, so that distances on the page are distances on the plane.
    chart.ax.set_aspect("equal", adjustable="datalim")
    if not shares[0]:
        reason = "There is one word" if count == 1 else "These words have the same vector"
        return chart.finish(*names, note=f"{reason}, so there is no variance to show.")
    titles = [f"{names[at]} ({shares[at]:.1%} of the variance)" for at in range(2)]
    return chart.finish(*titles, note=note)


def _axis(vectors: Vectors, name: str, ends: Axis | Sequence[Words], case: Case) -> Axis:
    if isinstance(ends, Axis):
        return ends.of(vectors)
    if isinstance(ends, str) or not isinstance(ends, Sequence) or len(ends) != 2:
        raise WordvaneError(
            f"{name} must be an Axis or its two ends, such as ('he', 'she'), not {ends!r:.40}."
        )
    data = data_of(vectors)
    first, second = (cleaned(end, name, data.words) for end in ends)
    # Anchors are whole words, as in Axis, unless only subwords can give an end.
    composes = data.subwords and not all(data.match(end, case).words for end in (first, second))
    return Axis(vectors, first, second, case=case, unknown="compose" if composes else "missing")
