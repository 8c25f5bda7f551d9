"""Replicas' copies of the rows that they train, and the merge of those into the table."""

from typing import NamedTuple

import numpy as np

from wordvane.kernels import merging
from wordvane.kernels.subwords import Composition
from wordvane.kernels.tables import new_table
from wordvane.util.arrays import Floats, Integers
from wordvane.util.threads import ThreadPool

_ROWS_A_TASK = 4096


class Patch(NamedTuple):
    """New values for some rows of a table, without their padding."""

    rows: Integers
    values: Floats

    @property
    def nbytes(self) -> int:
        return self.rows.nbytes + self.values.nbytes


class PrivateRows:
    """One replica's view of a table. A row is copied when first met, which bounds memory."""

    def __init__(self, merged: Floats, room: Floats, slots: Integers) -> None:
        self.table, self.slots = room, slots
        self._merged, self._count = merged, 0
        self._rows = np.empty(len(merged), np.int32)

    def localize(self, rows: Integers) -> None:
        self._copy_up_to(merging.localize(rows, self.slots, self._rows, self._count))

    def borrow_pieces(self, words: Integers, composition: Composition) -> None:
        pieces = (composition.starts, composition.rows)
        self._copy_up_to(merging.claim_pieces(words, *pieces, self.slots, self._rows, self._count))

    def _copy_up_to(self, count: int) -> None:
        merging.copy_rows(self._merged, self._rows, self._count, count, self.table)
        self._count = count

    def export(self, dim: int) -> Patch:
        """Return the trained rows, to be merged on another machine, and drop the copies."""
        patch = Patch(self._rows[: self._count].copy(), self.table[: self._count, :dim].copy())
        self.slots[patch.rows] = -1
        self._count = 0
        return patch

    def load(self, patch: Patch) -> None:
        self.table[: len(patch.rows), : patch.values.shape[1]] = patch.values
        self.slots[patch.rows] = np.arange(len(patch.rows))


class Merger:
    """Merges into one table, a wave (a replica for each thread) at a time. Any size is alike."""

    def __init__(self, table: Floats, wave: int) -> None:
        rows, width = table.shape
        self._table = table
        self._merge = merging.Merge(
            copies=new_table(wave * rows, width).reshape(wave, rows, width),
            slots=np.full((wave, rows), -1, np.int32),
            sums=new_table(rows, width),
            changers=np.zeros(rows, np.int32),
            squares=np.zeros(rows, np.float32),
        )
        self.copies = [PrivateRows(table, *own) for own in zip(*self._merge[:2], strict=True)]

    def merge(self, pool: ThreadPool, curvature: merging.Curvature, *, last: bool) -> None:
        rows, width = self._table.shape
        totals = [new_table(1, width) for _ in range(pool.threads)]

        def merge_some(worker: int, start: int) -> None:
            span = (start, min(rows, start + _ROWS_A_TASK))
            merging.merge_rows(self._table, self._merge, *span, last, curvature, totals[worker])

        pool.map(merge_some, range(0, rows, _ROWS_A_TASK))
        for copy in self.copies:
            copy._count = 0
