"""Changes to rows as whole numbers of a small unit, whose sum is the same in any order.

The numbers are held in float32, which adds whole numbers exactly up to 2²⁴, and travel in the
narrowest of `TYPES` that holds their row.
"""

from typing import NamedTuple

import numpy as np

from wordvane.kernels.compiling import inlined, kernel
from wordvane.kernels.lane_sums import totals
from wordvane.kernels.simd import LANES, Lanes, fma, if_above, load, magnitude, splat, store
from wordvane.kernels.tables import prefetch_row
from wordvane.util.arrays import Floats, Integers

TYPES = (np.int8, np.int16, np.int32)
MOST_SUM = 2**24
MOST_UNITS = 2.0**22  # in one change, for `rounded`

_NO_FRACTION = 1.5 * 2**23  # a float32 of this size has no bits for a fraction
_MOST_SQUARE = 2.0**50  # so that 4,096 of them fit in an int64
_ROWS_AHEAD = 8


class Sums(NamedTuple):
    """The summed changes of a round to one table."""

    values: Floats
    changers: Integers  # for each row, how many replicas have changed it
    squares: Integers  # the sum of their changes' squared lengths
    widths: Integers  # which of TYPES holds the row


@inlined
def rounded(x: Lanes, limit: float) -> Lanes:
    """The nearest whole numbers within ±limit. NaN becomes -limit."""
    x = if_above(x, -limit, x, -limit)
    return (if_above(x, limit, limit, x) + _NO_FRACTION) - _NO_FRACTION


@inlined
def larger(peak: Lanes, x: Lanes) -> Lanes:
    return if_above(magnitude(x), peak, magnitude(x), peak)


@inlined
def width_for(peak: Lanes) -> int:
    over = totals((if_above(peak, 127.0, 1.0, 0.0), if_above(peak, 32767.0, 1.0, 0.0)))
    return int(over[0] > 0) + int(over[1] > 0)


@kernel
def add_copies(
    sums: Sums,
    table: Floats,
    copies: Floats,
    slots: Integers,
    start: int,
    stop: int,
    unit: float,
    limit: float,
) -> None:
    """Round and add the changes of some replicas, whose copies are `copies[r, slots[r, row]]`."""
    values, changers, squares, widths = sums
    width, height, scale = table.shape[1], copies.shape[1], np.float32(1 / unit)
    for row in range(start, stop):
        coming = min(row + _ROWS_AHEAD, stop - 1)
        for replica in range(len(slots)):
            if slots[replica, coming] >= 0:
                prefetch_row(copies[replica], slots[replica, coming])
                prefetch_row(table, coming)
                prefetch_row(values, coming)
            slot, slots[replica, row] = slots[replica, row], -1
            if slot < 0:
                continue
            square = peak = splat(0.0)
            for column in range(0, width, LANES):
                change = load(copies, (replica * height + slot) * width, column)
                change = rounded((change - load(table, row * width, column)) * scale, limit)
                total = load(values, row * width, column) + change
                store(values, row * width, column, total)
                square, peak = fma(change, change, square), larger(peak, total)
            length = totals((square,))[0]
            changers[row] += length > 0
            squares[row] += np.int64(min(length, _MOST_SQUARE))
            widths[row] = width_for(peak)


@kernel
def take_rows(values: Floats, rows: Integers, packed: Integers) -> None:
    """Move rows into an array of integers, and leave zeros."""
    for at in range(len(rows)):
        prefetch_row(values, rows[min(at + _ROWS_AHEAD, len(rows) - 1)])
        row, out = values[rows[at]], packed[at]
        for column in range(len(out)):
            out[column] = np.int32(row[column])
        for column in range(0, len(row), LANES):
            store(row, 0, column, splat(0.0))


@kernel
def add_rows(values: Floats, rows: Integers, packed: Integers, unit: float) -> None:
    """`values[rows] += unit * packed`. The unit is a power of two, so the product is exact."""
    for at in range(len(rows)):
        prefetch_row(values, rows[min(at + _ROWS_AHEAD, len(rows) - 1)])
        row, change = values[rows[at]], packed[at]
        for column in range(len(change)):
            row[column] += np.float32(change[column]) * np.float32(unit)
