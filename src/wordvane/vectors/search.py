"""Exact search for the rows that score best, through blocked matrix products."""

import dataclasses
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from wordvane.errors import WordvaneError
from wordvane.pickles import public
from wordvane.util.arrays import Floats, Integers, inverse, unit_rows
from wordvane.util.results import Row

METHODS = {"add": "3CosAdd", "mul": "3CosMul"}

_QUERIES_A_BLOCK = 1024
_SCORES_A_BLOCK = 1 << 21  # 8 MB, so that the scores are filtered while still in cache
_MOST_CELLS_GATHERED = 1 << 28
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


class Bonus(NamedTuple):
    """Amounts to add to the scores of some rows for some queries. A pair may occur only once."""

    queries: Integers
    rows: Integers
    amounts: Floats


NO_BONUS = Bonus(np.zeros(0, np.int64), np.zeros(0, np.int64), np.zeros(0))


@dataclasses.dataclass(frozen=True, eq=False)
class Candidates:
    """Rows to search. A row scores its product with the query, times `scale`, plus `offset`."""

    table: Floats
    scale: Floats | None = None
    offset: Floats | None = None  # -inf rules a row out
    rows: Integers | None = None  # the ascending row numbers that `table` was gathered from

    def open_rows(self) -> Integers:
        """The rows that can be answers."""
        rows = np.arange(len(self.table)) if self.rows is None else self.rows
        return rows if self.offset is None else rows[np.isfinite(self.offset)]

    def among(self, rows: Integers) -> "Candidates":
        """Only these ascending rows: a copy of them or, if they are very many, a mask."""
        size, dim = self.table.shape
        if 4 * len(rows) > 3 * size or len(rows) * dim > _MOST_CELLS_GATHERED:
            mask = np.full(size, -np.inf, np.float32)
            mask[rows] = 0 if self.offset is None else self.offset[rows]
            return Candidates(self.table, self.scale, mask)
        scale, offset = (None if term is None else term[rows] for term in (self.scale, self.offset))
        return Candidates(self.table.take(rows, axis=0), scale, offset, rows)

    def best(
        self,
        queries: Floats,
        k: int,
        exclude: Integers | Sequence[Integers] = (),
        bonus: Bonus = NO_BONUS,
    ) -> tuple[Integers, Floats]:
        """The `k` best rows for each query and their scores, best first, ties to the lower row.

        `queries` is (n, d), or (n, 3, d) unit vectors a, b, c to be scored by 3CosMul. `exclude`
        has some rows for each query, where -1 is none. If fewer than `k` candidates are left,
        the remaining scores are -inf.
        """
        k, queries = min(k, len(self.table)), np.ascontiguousarray(queries, np.float32)
        indices, scores = (np.zeros((len(queries), k), kind) for kind in (np.int64, np.float32))
        if k == 0:
            return indices, scores
        # To exclude a row is to give it a bonus of -inf, which comes last and so replaces another.
        excluded = np.arange(len(exclude)).repeat(list(map(len, exclude)))
        owners = np.concatenate([bonus.queries, excluded])
        places = np.concatenate([bonus.rows, *exclude])
        amounts = np.concatenate([bonus.amounts, np.full(len(excluded), -np.inf)])
        if self.rows is not None:
            found = np.minimum(np.searchsorted(self.rows, places), len(self.rows) - 1)
            places = np.where(self.rows[found] == places, found, -1)
        search = self._search_one if queries.shape[:-1] == (1,) else self._search_many
        together = max(1, min(_QUERIES_A_BLOCK, _SCORES_A_BLOCK // k))
        for start in range(0, len(queries), together):
            block = slice(start, start + together)
            here = (owners >= start) & (owners < block.stop) & (places >= 0)
            added = Bonus(owners[here] - start, places[here], amounts[here])
            indices[block], scores[block] = search(queries[block], k, added)
        return indices if self.rows is None else self.rows[indices], scores

    def _search_one(self, queries: Floats, k: int, bonus: Bonus) -> tuple[Integers, Floats]:
        scores = self.table @ queries[0]
        if self.scale is not None:
            scores *= self.scale
        if self.offset is not None:
            scores += self.offset
        scores[bonus.rows] += bonus.amounts
        # The k-th best of a sample is a floor that few scores reach, so only those are sorted.
        sample = scores[:: max(1, min(16, len(scores) // (16 * k)))]
        passing = np.flatnonzero(~(scores < np.partition(sample, -k)[-k]))
        if np.isnan(scores[passing]).any():
            raise WordvaneError("The vectors hold NaN, so their file is damaged. Copy it again.")
        best = passing[np.argsort(-scores[passing], kind="stable")[:k]]
        return best, scores[best]

    def _search_many(self, queries: Floats, k: int, bonus: Bonus) -> tuple[Integers, Floats]:
        indices = np.zeros((len(queries), k), np.int64)
        best = np.full(indices.shape, -np.inf, np.float32)
        step = max(k, _SCORES_A_BLOCK // max(len(queries), self.table.shape[1]))
        for first in range(0, len(self.table), step):
            scores = self._scores(queries, slice(first, first + step))
            due = np.flatnonzero((bonus.rows >= first) & (bonus.rows < first + step))
            scores[bonus.queries[due], bonus.rows[due] - first] += bonus.amounts[due]
            _keep_best(indices, best, scores, first)
        return indices, best

    def _scores(self, queries: Floats, rows: slice) -> Floats:
        table, scale = self.table[rows], None if self.scale is None else self.scale[rows]
        if scale is not None and (queries.ndim == 3 or len(queries) > table.shape[1]):
            table, scale = table * scale[:, None], None  # The rows are smaller than the scores.
        if queries.ndim == 2:
            scores = queries @ table.T
        else:  # Levy and Goldberg 2014, equation 4, with their shift of cosines to [0, 1]
            a, b, c = ((queries[:, term] @ table.T + 1) / 2 for term in range(3))
            scores = b * c / (a + np.float32(_MUL_EPSILON))
        if scale is not None:
            scores *= scale
        if self.offset is not None:
            scores += self.offset[rows]
        return scores


def nearest(
    matrix: Floats,
    norms: Floats,
    queries: Floats,
    k: int,
    *,
    exclude: Integers | Sequence[Integers] = (),
    among: Integers | None = None,
) -> tuple[Integers, Floats]:
    """`Candidates.best` by cosine, for unit queries. `among` is ascending rows."""
    candidates = Candidates(matrix, inverse(norms))
    if among is not None:
        candidates, k = candidates.among(among), min(k, len(among))
    indices, scores = candidates.best(queries, k, exclude)
    return indices, as_cosines(scores) if queries.ndim == 2 else scores


def as_cosines(scores: Floats) -> Floats:
    """Undo the rounding that takes a cosine past ±1, in place."""
    return np.clip(scores, -1, 1, out=scores, where=np.isfinite(scores))


def _keep_best(indices: Integers, best: Floats, scores: Floats, first: int) -> None:
    """Merge the `scores` of the rows from `first` on into each query's `best` and `indices`."""
    k = best.shape[1]
    if first == 0:
        passing = scores >= np.partition(scores, -k, axis=1)[:, -k, None]
    else:  # Few scores beat the k-th so far, so only those are sorted.
        passing = scores > best[:, -1:]
    query, column = np.divmod(np.flatnonzero(passing), scores.shape[1])
    changed, added = np.unique(query, return_counts=True)
    owners = np.concatenate([np.repeat(changed, k), query])
    rows = np.concatenate([indices[changed].ravel(), column + first])
    values = np.concatenate([best[changed].ravel(), scores[query, column]])
    order = np.lexsort((-values, owners))  # stable, so earlier rows win ties
    kept = order[(np.cumsum(added + k) - added - k)[:, None] + np.arange(k)]
    indices[changed], best[changed] = rows[kept], values[kept]
