"""Words as points: by PCA or t-SNE, on axes that other words define, and joined by arrows."""

from collections.abc import Iterable, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import FancyArrowPatch

from wordvane.axes.axis import Axis
from wordvane.errors import WordvaneError, quoted, warn
from wordvane.inputs.pairs import as_pairs
from wordvane.inputs.words import as_words
from wordvane.util.arrays import Floats, unit_rows
from wordvane.util.validation import one_of, whole_number
from wordvane.vectors.core import Vectors, data_of
from wordvane.vectors.data import Matches
from wordvane.vectors.lookup import cleaned
from wordvane.vectors.vocabulary import Case, Word
from wordvane.viz.drawing import layouts, rows, style
from wordvane.viz.drawing.labels import Labels
from wordvane.viz.drawing.lookup import GroupedWords, Words, known_in_groups, warn_missing
from wordvane.viz.plots.axes import axis_title

_DEFAULT_WORDS = 50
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
    found, groups = known_in_groups(vectors, words, case)
    labelled = _labelled(vectors, found, labels, case)
    if method == "pca":
        coords, shares = layouts.pca(found.matrix)
    elif layouts.suits_tsne(units := unit_rows(found.matrix)):
        coords = layouts.tsne(units, seed)
    else:
        raise WordvaneError(
            "t-SNE needs at least five words, two dimensions and vectors that differ. Use PCA."
        )
    with style.plotting(ax, *_size(len(labelled))) as ax:
        _draw_points(ax, coords, groups, labelled)
        if method == "pca":
            _name_components(ax, shares, len(coords))
        else:
            ax.set(xlabel="t-SNE 1", ylabel="t-SNE 2", xticks=[], yticks=[])
    return ax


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
    axis = _axis(vectors, "x", x, case)
    across, x_name, note = axis.vector, axis_title(axis), axis.reliability_note()
    found, groups = known_in_groups(vectors, words, case)
    units = unit_rows(found.matrix)
    if y is None:
        order = np.argsort(-(units @ across), kind="stable")
        with style.plotting(ax, rows.height(len(order)), 5.5) as ax:
            coords = np.column_stack([units @ across, np.argsort(order)])
            rows.stems(ax, 0, coords[:, 0], coords[:, 1])
            _draw_points(ax, coords, groups, {})
            rows.name(ax, [found.words[at] for at in order])
            rows.mark_zero(ax)
            ax.set_xlabel(x_name)
            if note:
                style.add_note(ax, note)
        return ax
    axis = _axis(vectors, "y", y, case)
    up, y_name = axis.vector, axis_title(axis)
    labelled = _labelled(vectors, found, labels, case)
    with style.plotting(ax, *_size(len(labelled))) as ax:
        ax.axhline(0, color=style.FAINT, linewidth=0.8, zorder=1)
        ax.axvline(0, color=style.FAINT, linewidth=0.8, zorder=1)
        _draw_points(ax, np.column_stack([units @ across, units @ up]), groups, labelled)
        ax.set(xlabel=x_name, ylabel=y_name)
        notes = {"Across": note, "Up": axis.reliability_note()}
        if any(notes.values()):
            style.add_note(ax, " ".join(f"{way}: {text}" for way, text in notes.items() if text))
    return ax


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
    asked = list(dict.fromkeys(word for pair in listed for word in pair))
    missing = data_of(vectors).match(asked, case, compose=True).missing
    whole = [pair for pair in listed if not set(pair).intersection(missing)]
    if not whole:
        raise WordvaneError(f"No pair is left without the unknown words {quoted(missing)}.")
    warn_missing(missing, " with their pairs")
    found = data_of(vectors).match(
        list(dict.fromkeys(word for pair in whole for word in pair)), case, compose=True
    )
    ends = np.array([[found.words.index(word) for word in pair] for pair in whole])
    offsets = found.matrix[ends[:, 1]] - found.matrix[ends[:, 0]]
    mean_arrow = offsets.mean(axis=0, dtype=np.float64)
    is_along = method == "offset" and np.linalg.norm(mean_arrow) > 1e-6 * np.abs(found.matrix).max()
    coords, shares = (
        layouts.along(found.matrix, mean_arrow) if is_along else layouts.pca(found.matrix)
    )
    with style.plotting(ax, *_size(len(coords), 5.2)) as ax:
        for start, end in coords[ends].tolist():
            arrow = FancyArrowPatch(start, end, arrowstyle="-|>", shrinkA=3, shrinkB=3)
            arrow.set(color=style.MUTED, linewidth=0.7, mutation_scale=9)
            ax.add_patch(arrow)
        is_start = np.isin(np.arange(len(coords)), ends[:, 0])
        for number, points in enumerate((coords[is_start], coords[~is_start])):
            ax.plot(*points.T, linestyle="", markersize=4, **style.group_style(number))
        ax.margins(0.12)
        Labels(ax, coords, dict(enumerate(found.words)), coords[ends])
        names = ("Along the mean arrow", "First component of the rest") if is_along else _COMPONENTS
        _name_components(ax, shares, len(coords), names)
        if len(ends) > 1 and shares[0]:
            cosines = unit_rows(offsets) @ unit_rows(offsets).T
            mean = style.signed(cosines[np.triu_indices(len(ends), 1)].mean())
            space = f"all {vectors.dim} dimensions" if vectors.dim > 1 else "the one dimension"
            style.add_note(ax, f"Mean cosine between the arrows in {space}: {mean}")
    return ax


def _size(labels: int, width: float = style.WIDTH) -> tuple[float, float]:
    scale = float(np.clip(np.sqrt(labels / 70), 1, 2.4))
    return 4.8 * scale, width * scale


def _labelled(vectors: Vectors, found: Matches, labels: Words | None, case: Case) -> dict[int, str]:
    """The labels of the points that get one."""
    if labels is None:
        return dict(enumerate(found.words))
    asked = as_words(labels, "labels", vocabulary=vectors.words, case=case)
    respelt = data_of(vectors).match(asked, case, compose=True).substituted
    places = {found.substituted.get(word, word): at for at, word in enumerate(found.words)}
    if absent := [word for word in asked if respelt.get(word, word) not in places]:
        warn(f"Not labelled, as not among the plotted words: {quoted(absent)}.")
    return {places[respelt.get(word, word)]: word for word in asked if word not in absent}


def _draw_points(
    ax: Axes, coords: Floats, groups: list[str] | None, labelled: dict[int, str]
) -> None:
    is_cloud = len(coords) > 500
    entries = []
    for number, name in enumerate(dict.fromkeys(groups or [""])):
        points = coords if groups is None else coords[[group == name for group in groups]]
        (line,) = ax.plot(*points.T, linestyle="", **style.group_style(number))
        line.set(markersize=2 if is_cloud else 4.5, markeredgewidth=0, alpha=0.3 if is_cloud else 1)
        line.set_rasterized(len(coords) > 5000)
        entries.append((line, name))
    if groups is not None:
        style.add_key(ax, entries)
    if is_cloud and 0 < len(labelled) < len(coords):
        ax.plot(*coords[list(labelled)].T, "o", markersize=3, color=style.INK)
    ax.margins(0.04 if is_cloud else 0.1)
    if labelled:
        Labels(ax, coords, labelled, backed=is_cloud)


def _name_components(
    ax: Axes, shares: Floats, count: int, names: tuple[str, str] = _COMPONENTS
) -> None:
    # One scale on both axes, so that distances on the page are distances on the plane.
    ax.set_aspect("equal", adjustable="datalim")
    ax.set_xlabel(f"{names[0]} ({shares[0]:.1%} of the variance)")
    ax.set_ylabel(f"{names[1]} ({shares[1]:.1%} of the variance)")
    if not shares[0]:
        ax.set(xlabel=names[0], ylabel=names[1])
        reason = "There is one word" if count == 1 else "These words have the same vector"
        style.add_note(ax, f"{reason}, so there is no variance to show.")


def _axis(vectors: Vectors, name: str, ends: Axis | Sequence[Words], case: Case) -> Axis:
    if isinstance(ends, Axis):
        return ends.of(vectors)
    if isinstance(ends, str) or not isinstance(ends, Sequence) or len(ends) != 2:
        raise WordvaneError(
            f"{name} must be an Axis or its two ends, such as ('he', 'she'), not {ends!r}."
        )
    data = data_of(vectors)
    first, second = (cleaned(end, name, data.words) for end in ends)
    # Anchors are whole words, as in Axis, unless only subwords can give an end.
    composes = data.subwords and not all(data.match(end, case).words for end in (first, second))
    return Axis(vectors, first, second, case=case, unknown="compose" if composes else "missing")
