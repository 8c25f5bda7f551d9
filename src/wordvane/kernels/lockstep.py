"""Finding the rows that several threads use in a round, copying them, and merging the copies.

`marks[t]` has a bit for each row that thread t uses. `places[t, row]` is where thread t trains a
row: at the row itself, or at its copy among the table's spare rows.
"""

from typing import Any

from numba.cpython.unsafe import numbers

from wordvane.kernels.compiling import inlined, kernel
from wordvane.kernels.lane_sums import totals
from wordvane.kernels.randomness import U64
from wordvane.kernels.simd import (
    LANES,
    LINE,
    fma,
    load,
    opaque,
    peek,
    prefetch,
    put,
    splat,
    store,
    value_of,
)
from wordvane.util.arrays import Floats, Integers

_ROWS_AHEAD = 8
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
        at, stop = i * rows.shape[1] + first_column, (i + 1) * rows.shape[1]
        while at < stop:
            put(rows, at, (peek(places, max(peek(rows, at, 0), 0), 0),))
            at = opaque(at + 1)


@inlined
def _fetch(table: Floats, offset: int, width: int) -> None:
    for column in range(0, width, LINE):
        prefetch(table, offset, column)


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
    row_width: Any,
) -> tuple[int, int]:
    """Copy the rows that this thread and another use, in place of the last round's `before`.

    Lists them in `copied`, and in `owned` those that it is to merge. Returns the lists' lengths.
    """
    for slot in range(before):
        places[U64(copied[U64(slot)])] = copied[U64(slot)]
    threads, width = len(marks), value_of(row_width)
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
        _fetch(table, peek(copied, min(slot + _ROWS_AHEAD, count - 1), 0) * width, width)
        row = peek(copied, slot, 0)
        for column in range(0, width, LANES):
            store(table, (first_copy + slot) * width, column, load(table, row * width, column))
    return count, owned_count


@kernel
def merge_copies(
    table: Floats,
    rows: Integers,
    places: Integers,
    axis: Floats,
    steepness: Floats,
    uses: Floats,
    summed: Floats,
    row_width: Any,
) -> None:
    """Move each row as far as its users would have, had they trained in turn.

    In a direction, each closes the share x / (1 + x) of the row's distance from its optimum, with
    x = uses[row] * steepness. The first two lanes of `steepness` are for `axis` and for all other
    directions. x must not follow the changes themselves: that damps a rare large step more than
    the many small ones that balance it, and so shifts the optimum. `summed` is a row of zeros.
    """
    width = value_of(row_width)
    for at in range(len(rows)):
        row, coming = peek(rows, at, 0), peek(rows, min(at + _ROWS_AHEAD, len(rows) - 1), 0)
        users = thread = 0
        along = splat(0.0)
        _fetch(table, coming * width, width)
        while thread < len(places):
            place, ahead = peek(places, (row, coming), thread * places.shape[1])
            _fetch(table, ahead * width, width)
            thread = opaque(thread + 1)
            if place == row:
                continue
            along = splat(0.0)
            for column in range(0, width, LANES):
                change = load(table, place * width, column) - load(table, row * width, column)
                total = load(summed, 0, column) + change
                store(summed, 0, column, total)
                along = fma(total, load(axis, 0, column), along)
            users += 1
        left, scales = 1.0 / fma(load(steepness, 0, 0), peek(uses, row, 0), 1.0), splat(1.0)
        thread = 1
        while thread < users:
            scales, thread = fma(scales, left, 1.0), opaque(thread + 1)
        store(steepness, LANES, 0, scales / users)
        steep, rest = peek(steepness, (0, 1), LANES)
        cut = splat((steep - rest) * totals((along,))[0])
        for column in range(0, width, LANES):
            moved = fma(load(summed, 0, column), rest, load(table, row * width, column))
            store(table, row * width, column, fma(load(axis, 0, column), cut, moved))
            store(summed, 0, column, splat(0.0))
