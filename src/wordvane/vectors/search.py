"""Exact nearest neighbours by cosine, through blocked matrix products."""

from typing import NamedTuple

import numpy as np

from wordvane.pickles import public
from wordvane.util.arrays import Floats, Integers, inverse, unit_rows
from wordvane.util.results import Row

METHODS = {"add": "3CosAdd", "mul": "3CosMul"}

_QUERIES_A_BLOCK = 1024
_SCORES_A_BLOCK = 1 << 21  # 8 MB, so that the scores are filtered while still in cache
_MUL_EPSILON = 1e-3  # the paper's; gensim has 1e-6


@public
class Neighbor(NamedTuple):
    """A word and its similarity to the query."""

    word: str
    similarity: float

    def to_dict(self) -> Row:
        """The pair as plain data."""
        return self._asdict()


def analogy_queries(units: Floats, method: str) -> Floats:
    """What `nearest` takes for analogies, from (n, 3, d) unit vectors a, b, c."""
    return unit_rows(units[:, 1] - units[:, 0] + units[:, 2]) if method == "add" else units


def nearest(
    matrix: Floats,
    norms: Floats,
    queries: Floats,
    k: int,
    *,
    exclude: Integers | None = None,
    among: Integers | None = None,
) -> tuple[Integers, Floats]:
    """The `k` best rows for each query and their scores, best first, ties to the lower row.

    `queries` is (n, d) unit vectors, scored by cosine, or (n, 3, d) unit vectors a, b, c, scored
    by 3CosMul. `exclude` is (n, any) rows, with -1 for none; `among` is ascending rows. Where fewer
    than `k` candidates are left, the remaining scores are -inf.
    """
    candidates = len(matrix) if among is None else len(among)
    k = min(k, candidates)
    indices, scores = np.zeros((len(queries), k), np.int64), np.zeros((len(queries), k), np.float32)
    if exclude is None:
        exclude = np.zeros((len(queries), 0), np.int64)
    if k == 0:
        return indices, scores
    if among is not None:
        places = np.minimum(np.searchsorted(among, exclude), candidates - 1)
        exclude = np.where(among[places] == exclude, places, -1)
    scale = inverse(norms)
    together = max(1, min(_QUERIES_A_BLOCK, _SCORES_A_BLOCK // k))
    for start in range(0, len(queries), together):
        block = slice(start, start + together)
        asked = np.ascontiguousarray(queries[block], np.float32)
        best = _Best(len(asked), k)
        step = max(k, _SCORES_A_BLOCK // max(len(asked), 1 if among is None else matrix.shape[1]))
        for first in range(0, candidates, step):
            rows = slice(first, first + step) if among is None else among[first : first + step]
            found = _scores(asked, matrix[rows], scale[rows])
            query, slot = np.nonzero((exclude[block] >= first) & (exclude[block] < first + step))
            found[query, exclude[block][query, slot] - first] = -np.inf
            best.update(found, first)
        indices[block], scores[block] = best.indices, best.scores
    if queries.ndim == 2:
        np.clip(scores, -1, 1, out=scores, where=np.isfinite(scores))
    return indices if among is None else among[indices], scores


def _scores(queries: Floats, rows: Floats, scale: Floats) -> Floats:
    if queries.ndim == 3:
        # Levy and Goldberg 2014, equation 4, with their shift of cosines to [0, 1] and epsilon.
        a, b, c = ((_scores(queries[:, term], rows, scale) + 1) / 2 for term in range(3))
        return b * c / (a + np.float32(_MUL_EPSILON))
    if len(queries) > rows.shape[1]:  # scale whichever is smaller
        return queries @ (rows * scale[:, None]).T
    cosines = queries @ rows.T
    cosines *= scale
    return cosines


class _Best:
    """The best `k` scores so far for each query."""

    def __init__(self, queries: int, k: int) -> None:
        self.indices = np.zeros((queries, k), np.int64)
        self.scores = np.full((queries, k), -np.inf, np.float32)

    def update(self, scores: Floats, first: int) -> None:
        k = self.scores.shape[1]
        if first == 0:
            passing = scores >= np.partition(scores, -k, axis=1)[:, -k, None]
        else:  # few scores beat the k-th so far, so only those are sorted
            passing = scores > self.scores[:, -1:]
        query, column = np.divmod(np.flatnonzero(passing), scores.shape[1])
        changed, added = np.unique(query, return_counts=True)
        owners = np.concatenate([np.repeat(changed, k), query])
        indices = np.concatenate([self.indices[changed].ravel(), column + first])
        values = np.concatenate([self.scores[changed].ravel(), scores[query, column]])
        order = np.lexsort((-values, owners))  # stable, so earlier rows win ties
        kept = order[(np.cumsum(added + k) - added - k)[:, None] + np.arange(k)]
        self.indices[changed], self.scores[changed] = indices[kept], values[kept]
