"""Two-dimensional coordinates for vectors, by PCA or t-SNE."""

import numpy as np

from wordvane.util.arrays import Floats, row_norms
from wordvane.vectors.pca import principal_components
from wordvane.vectors.search import nearest

METHODS = ("pca", "tsne")
# t-SNE takes minutes for a whole vocabulary, so it runs on this many words only.
LANDMARKS = 3000

_NEIGHBORS = 6  # each further word is placed among this many of its nearest placed words


def is_one_point(matrix: Floats) -> bool:
    """Whether the rows differ by rounding at most."""
    return bool(np.ptp(matrix, axis=0).max() <= 1e-6 * np.abs(matrix).max())


def pca(matrix: Floats, direction: Floats | None = None) -> tuple[Floats, Floats]:
    """Coordinates on the first two components, and the share of the variance on each.

    A `direction` takes the first component's place, and the second is the first of what is left.
    """
    if is_one_point(matrix):
        return np.zeros((len(matrix), 2)), np.zeros(2)
    if direction is None:
        coords = principal_components(matrix)[0]
    else:
        unit, centered = direction / np.linalg.norm(direction), matrix - matrix.mean(0, np.float64)
        rest = centered - np.outer(centered @ unit, unit)
        coords = np.column_stack([centered @ unit, principal_components(rest)[0][:, 0]])
    shares = coords.var(axis=0) / matrix.var(axis=0, dtype=np.float64).sum()
    # Words on one line have a second coordinate of rounding error, which would fill the plot.
    flat = shares < 1e-10
    return np.where(flat, 0, coords), np.where(flat, 0, shares)


def suits_tsne(units: Floats) -> bool:
    """Whether the rows are enough, and different enough, for t-SNE."""
    return len(units) >= 5 and units.shape[1] >= 2 and not is_one_point(units)


def tsne(units: Floats, seed: int, start: Floats | None = None) -> Floats:
    """t-SNE coordinates for rows sorted commonest first. `start` is a layout to stay close to."""
    from sklearn.manifold import TSNE
    from threadpoolctl import threadpool_limits

    random = np.random.default_rng(seed)
    order = np.arange(len(units))
    if len(units) > LANDMARKS:
        random.shuffle(order[LANDMARKS // 3 :])
    landmarks = order[:LANDMARKS]
    if start is None:
        initial = pca(units[landmarks])[0]
        initial = initial / (initial[:, 0].std() or 1) + random.normal(0, 0.01, initial.shape)
    model = TSNE(
        perplexity=min(30, max(2, len(landmarks) / 8)),
        metric="cosine",
        init=1e-4 * initial if start is None else start[landmarks],
        early_exaggeration=(12 if len(units) > 300 else 4) if start is None else 1,
        learning_rate=max(len(landmarks) / 12, 10),
        max_iter=(600 if len(units) > 1000 else 1000) if start is None else 300,
        angle=0.8 if len(units) > 1000 else 0.5,
        random_state=seed,
    )
    coords = np.zeros((len(units), 2))
    # Its threads synchronize at every step: on a busy machine, one thread is many times faster.
    with threadpool_limits(1, "openmp"):
        coords[landmarks] = model.fit_transform(units[landmarks])
    placed = len(landmarks)
    # Each round adds half as many again, so that rare words can be placed beside each other.
    while placed < len(units):
        known, new = order[:placed], order[placed : placed + placed // 2]
        coords[new] = _beside_neighbors(units[known], coords[known], units[new], random)
        placed += len(new)
    return coords


def _beside_neighbors(
    placed_words: Floats, places: Floats, new_words: Floats, random: np.random.Generator
) -> Floats:
    rows, cosines = nearest(placed_words, row_norms(placed_words), new_words, _NEIGHBORS)
    near, weights = places[rows], np.exp(10 * (cosines - cosines[:, :1]))
    # A word with two senses goes to the larger cluster, and not into the gap between the two.
    apart = np.linalg.norm(near[:, :, None] - near[:, None], axis=3)
    spacing = np.sqrt(places.var(axis=0).sum() / LANDMARKS)
    close = np.exp(-np.square(apart / (8 * spacing))) * weights[:, None]
    weights = close[np.arange(len(rows)), close.sum(axis=2).argmax(axis=1)]
    centers = np.einsum("ng,ngc->nc", weights, near) / weights.sum(axis=1, keepdims=True)
    return centers + random.normal(0, spacing, centers.shape)
