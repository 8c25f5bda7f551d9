"""Finding the rows that several threads use in a round, copying them, and merging the copies.

`marks[t]` has a bit for each row that thread t uses. `places[t, row]` is where thread t trains a
row: at the row itself, or at its copy among the table's spare rows.
"""

from typing import Any

from numba.cpython.unsafe import numbers

from wordvane.kernels.compiling import kernel
from wordvane.kernels.lane_sums import totals
from wordvane.kernels.merging import Curvature, add_merged
from wordvane.kernels.randomness import U64
from wordvane.kernels.simd import LANES, fma, load, opaque, peek, splat, store
from wordvane.kernels.tables import prefetch_row
from wordvane.util.arrays import Floats, Integers

_ROWS_AHEAD = 6
_trailing_zeros: Any = numbers.trailing_zeros


@kernel
def mark(rows: Integers, first_column: int, marks: Integers) -> None:
    """Set the bit of each row that is named from `first_column` on. Negative ones are no rows."""
    for i in range(rows.shape[0]):
        at = first_column
        while at < rows.shape[1]:
            row, at = peek(rows, i * rows.shape[1], at), opaque(at + 1)
            marks[U64(max(row, 0) >> 6)] |= U64(row >= 0) << U64(row & 63)


@kernel
def mark_pieces(word_marks: Integers, starts: Integers, pieces: Integers, marks: Integers) -> None:
    """Set the bits of the rows that make up the marked words."""
    for group in range(len(word_marks)):
        bits = word_marks[group]
        while bits:
            word = U64(group * 64) + _trailing_zeros(bits)
            for row in pieces[starts[word] : starts[word + U64(1)]]:
                marks[U64(row >> 6)] |= U64(1) << U64(row & 63)
            bits &= bits - U64(1)


@kernel
def relocate(rows: Integers, first_column: int, places: Integers) -> None:
    """Replace the numbers that `mark` reads by their places."""
    for i in range(rows.shape[0]):
        at = first_column
        while at < rows.shape[1]:
            rows[U64(i), U64(at)] = peek(places, max(peek(rows, i * rows.shape[1], at), 0), 0)
            at = opaque(at + 1)


@kernel
def copy_contested(
    table: Floats,
    marks: Integers,
    thread: int,
    first_copy: int,
    places: Integers,
    copied: Integers,
    before: int,
    owned: Integers,
) -> tuple[int, int]:
    """Copy the rows that this thread and another use, in place of the last round's `before`.

    Lists them in `copied`, and in `owned` those that it is to merge. Returns the lists' lengths.
    """
    for slot in range(before):
        places[U64(copied[U64(slot)])] = copied[U64(slot)]
    threads, width = len(marks), table.shape[1]
    count = owned_count = first = 0
    for group in range(marks.shape[1]):
        # A row's first user owns it. Each group of rows counts from another thread, to be fair.
        others = earlier = U64(0)
        turn, other = 0, first
        while turn < threads:
            if other == thread:
                earlier = others
            else:
                others |= marks[U64(other), U64(group)]
            turn, other = opaque(turn + 1), other + 1 if other + 1 < threads else 0
        first = first + 1 if first + 1 < threads else 0
        bits = marks[U64(thread), U64(group)] & others
        while bits:
            bit = _trailing_zeros(bits)
            row = U64(group * 64) + bit
            places[row], copied[U64(count)], owned[U64(owned_count)] = first_copy + count, row, row
            count, owned_count = count + 1, owned_count + (earlier >> bit & U64(1) == 0)
            bits &= bits - U64(1)
    for slot in range(count):
        prefetch_row(table, peek(copied, min(slot + _ROWS_AHEAD, count - 1), 0))
        row, column = peek(copied, slot, 0), 0
        while column < width:
            store(table, (first_copy + slot) * width, column, load(table, row * width, column))
            column = opaque(column + LANES)
    return count, owned_count


@kernel
def merge_copies(
    table: Floats, rows: Integers, places: Integers, curvature: Curvature, summed: Floats
) -> None:
    """Move each row by the merged changes of its copies. `summed` is room for a row."""
    width = table.shape[1]
    for at in range(len(rows)):
        row, coming = peek(rows, at, 0), peek(rows, min(at + _ROWS_AHEAD, len(rows) - 1), 0)
        prefetch_row(table, coming)
        changers, square = 0, splat(0.0)
        for thread in range(len(places)):
            prefetch_row(table, places[U64(thread), U64(coming)])
            place, column = places[U64(thread), U64(row)], 0
            if place == row:
                continue
            while column < width:
                change = load(table, place * width, column) - load(table, row * width, column)
                total = load(summed, 0, column) + change if changers else change
                store(summed, 0, column, total)
                square, column = fma(change, change, square), opaque(column + LANES)
            changers += 1
        add_merged(table[U64(row)], summed, changers, totals((square,))[0], curvature)
