"""Merging among workers. Of W workers, number w owns the rows w, w + W, w + 2W and so on.

Each worker sends its summed changes to the rows' owners, who merge them and send the result to
all. So a worker sends each changed row about twice, however many workers there are.
"""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np

from wordvane.kernels.merging import Curvature
from wordvane.training.word2vec.merge import Changes, Sums
from wordvane.training.word2vec.replicas import Merged
from wordvane.util.arrays import Integers
from wordvane.util.threads import ThreadPool

Topic = tuple[int, str]  # the number of a merge, and its stage
Message = Sequence[Changes]  # for each table
Swap = Callable[[Topic, Sequence[Message]], Iterator[Message]]  # one to each worker, one from each


class Exchange:
    """The part of the worker at `place` among `count`, for tables of these `heights`."""

    def __init__(self, place: int, count: int, heights: list[int], dim: int) -> None:
        self._place, self._count, self._merges = place, count, 0
        self._background = ThreadPoolExecutor(1, "wordvane")
        # A merge of late rows may overlap an awaited one, so each kind has its own sums.
        self._owned = {
            awaited: [Sums(-(-height // count), dim) for height in heights]
            for awaited in (False, True)
        }

    def merge(
        self,
        swap: Swap,
        sums: Sequence[Sums],
        rows: Sequence[Integers],
        shapes: Sequence[Curvature],
        pool: ThreadPool,
        *,
        awaited: bool,
    ) -> Merged:
        """Given `swap`, this is a `Merger`."""
        self._merges += 1
        taken = [self._by_owner(own, ids, pool) for own, ids in zip(sums, rows, strict=True)]
        outgoing = list(zip(*taken, strict=True))
        merge = partial(self._merge, swap, self._merges, outgoing, self._owned[awaited], shapes)
        if not awaited:
            return self._background.submit(merge, ThreadPool(1)).result
        merged = merge(pool)
        return lambda: merged

    def _by_owner(self, sums: Sums, rows: Integers, pool: ThreadPool) -> list[Changes]:
        owners = (rows % self._count).astype(np.int16)
        cuts = np.cumsum(np.bincount(owners, minlength=self._count))[:-1]
        return [
            [block._replace(rows=block.rows // self._count) for block in sums.take(share, pool)]
            for share in np.split(rows[np.argsort(owners, kind="stable")], cuts)
        ]

    def _merge(
        self,
        swap: Swap,
        number: int,
        outgoing: Sequence[Message],
        owned: Sequence[Sums],
        shapes: Sequence[Curvature],
        pool: ThreadPool,
    ) -> list[Changes]:
        for message in swap((number, "sums"), outgoing):
            for sums, changes in zip(owned, message, strict=True):
                sums.add(changes, pool)
        merged = [
            [
                block._replace(rows=block.rows * self._count + self._place)
                for block in sums.merge(sums.changed(), shape, pool)
            ]
            for sums, shape in zip(owned, shapes, strict=True)
        ]
        shares = swap((number, "merged"), [merged] * self._count)
        return [[block for share in side for block in share] for side in zip(*shares, strict=True)]
