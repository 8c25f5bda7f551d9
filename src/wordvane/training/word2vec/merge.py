"""Replicas' copies of the rows that they train, and the sum and merge of their changes."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from wordvane.kernels import fixed_point, merging
from wordvane.kernels.subwords import Composition
from wordvane.kernels.tables import new_table
from wordvane.util.arrays import Floats, Integers
from wordvane.util.threads import ThreadPool

_ROWS_PER_TASK = 8192


class Block(NamedTuple):
    """Changes to some rows, in whole units of one integer type. Merged ones have no counts."""

    rows: Integers
    values: Integers
    changers: Integers | None = None
    squares: Integers | None = None

    @property
    def nbytes(self) -> int:
        return sum(array.nbytes for array in self if array is not None)


Changes = list[Block]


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

    def clear(self) -> None:
        self._count = 0

    def _copy_up_to(self, count: int) -> None:
        merging.copy_rows(self._merged, self._rows, self._count, count, self.table)
        self._count = count


class Wave:
    """The copies of one table for the replicas that train at once, one on each thread."""

    def __init__(self, table: Floats, size: int) -> None:
        rows, width = table.shape
        self._table = table
        self._rooms = new_table(size * rows, width).reshape(size, rows, width)
        self._slots = np.full((size, rows), -1, np.int32)
        self.copies = [
            PrivateRows(table, *own) for own in zip(self._rooms, self._slots, strict=True)
        ]

    def add_to(self, sums: "Sums", unit: float, replicas: int, pool: ThreadPool) -> None:
        """Add each copy's changes to the sums, and drop the copies."""
        limit = float(min(fixed_point.MOST_UNITS, fixed_point.MOST_SUM // replicas))
        arrays, rows = (sums.arrays, self._table, self._rooms, self._slots), len(self._table)

        def add(part: slice) -> None:
            fixed_point.add_copies(*arrays, part.start, part.stop, unit, limit)

        _in_parts(add, rows, pool)
        for copy in self.copies:
            copy.clear()


class Sums:
    """Changes to a table, summed exactly. Rows that are taken out start again from zero."""

    def __init__(self, rows: int, dim: int) -> None:
        counts: list[Any] = [np.zeros(rows, kind) for kind in (np.int16, np.int64, np.int8)]
        self.arrays, self._dim = fixed_point.Sums(new_table(rows, dim), *counts), dim

    def changed(self) -> Integers:
        return np.flatnonzero(self.arrays.changers).astype(np.int32)

    def add(self, changes: Changes, pool: ThreadPool) -> None:
        """Add what another `Sums` gave up."""
        apply(self.arrays.values, changes, 1.0, pool)
        for block in changes:
            assert block.changers is not None
            assert block.squares is not None
            self.arrays.changers[block.rows] += block.changers
            self.arrays.squares[block.rows] += block.squares

    def take(self, rows: Integers, pool: ThreadPool) -> Changes:
        values, changers, squares, widths = self.arrays
        widths = widths[rows]

        def block(rows: Integers, kind: type) -> Block:
            packed: Integers = np.empty((len(rows), self._dim), kind)
            _in_parts(
                lambda at: fixed_point.take_rows(values, rows[at], packed[at]), len(rows), pool
            )
            return Block(rows, packed, changers[rows], squares[rows])

        groups = [(rows[widths == at], kind) for at, kind in enumerate(fixed_point.TYPES)]
        changes = [block(group, kind) for group, kind in groups if len(group)]
        changers[rows] = squares[rows] = 0
        return changes

    def merge(self, rows: Integers, curvature: merging.Curvature, pool: ThreadPool) -> Changes:
        """Take out rows to which all replicas have been added, as the change of each row."""

        def merge_part(part: slice) -> None:
            scratch = np.zeros(self.arrays.values.shape[1], np.float32)
            merging.merge_rows(self.arrays, rows[part], curvature, scratch)

        _in_parts(merge_part, len(rows), pool)
        return [Block(block.rows, block.values) for block in self.take(rows, pool)]


def apply(table: Floats, changes: Changes, unit: float, pool: ThreadPool) -> None:
    def add(rows: Integers, values: Integers) -> None:
        _in_parts(
            lambda at: fixed_point.add_rows(table, rows[at], values[at], unit), len(rows), pool
        )

    for block in changes:
        add(block.rows, block.values)


def _in_parts(task: Callable[[slice], None], count: int, pool: ThreadPool) -> None:
    size = _ROWS_PER_TASK if pool.threads > 1 else max(1, count)
    pool.map(lambda _, at: task(slice(at, min(count, at + size))), range(0, count, size))
