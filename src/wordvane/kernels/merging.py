"""Replicas' private copies of rows, and the merge of their changes."""

import math
from typing import NamedTuple

import numpy as np

from wordvane.kernels.compiling import inlined, kernel
from wordvane.kernels.fixed_point import MOST_UNITS, Sums, larger, rounded, width_for
from wordvane.kernels.lane_sums import totals
from wordvane.kernels.simd import LANES, fma, load, splat, store
from wordvane.kernels.tables import prefetch_row
from wordvane.util.arrays import Floats, Integers

_ROWS_AHEAD = 8
_MOST_SHARE = 0.95
_MOST_AGREED = 3.0  # changes that all agree add up to at most so many times one of them


@inlined
def _claim(row: int, slots: Integers, rows: Integers, count: int) -> int:
    if slots[np.uint64(row)] < 0:
        slots[np.uint64(row)], rows[np.uint64(count)] = count, row
        return count + 1
    return count


@kernel
def localize(wanted: Integers, slots: Integers, rows: Integers, count: int) -> int:
    """Give each wanted row a slot, and replace it by that. Returns the slots now in use."""
    for i in range(wanted.shape[0]):
        for j in range(wanted.shape[1]):
            row = wanted[i, j]
            if row >= 0:
                count = _claim(row, slots, rows, count)
                wanted[i, j] = slots[np.uint64(row)]
    return count


@kernel
def claim_pieces(
    words: Integers, starts: Integers, pieces: Integers, slots: Integers, rows: Integers, count: int
) -> int:
    """Give slots to the rows that make up the words. A word's own row comes first."""
    for word in words:
        if word >= 0 and slots[pieces[starts[word]]] < 0:
            for piece in pieces[starts[word] : starts[word + 1]]:
                count = _claim(piece, slots, rows, count)
    return count


@kernel
def copy_rows(table: Floats, rows: Integers, start: int, stop: int, copies: Floats) -> None:
    width = table.shape[1]
    for slot in range(start, stop):
        prefetch_row(table, rows[min(slot + _ROWS_AHEAD, stop - 1)])
        for column in range(0, width, LANES):
            store(copies, slot * width, column, load(table, rows[slot] * width, column))


class Curvature(NamedTuple):
    """The directions in which a row's loss curves most, the steepest first."""

    axes: Floats  # unit vectors
    steepness: Floats  # of each axis and then of all other directions, the typical being 1
    settled: float  # the squared length of the change of a row that has reached its optimum


@kernel
def merge_rows(sums: Sums, rows: Integers, curvature: Curvature, scratch: Floats) -> None:
    """Replace some rows' summed changes by their merged change, also in whole units."""
    values, changers, squares, widths = sums
    for at in range(len(rows)):
        prefetch_row(values, rows[min(at + _ROWS_AHEAD, len(rows) - 1)])
        row, peak = rows[at], splat(0.0)
        summed = values[row]
        _add_merged(scratch, summed, changers[row], squares[row], curvature)
        for column in range(0, len(summed), LANES):
            merged = rounded(load(scratch, 0, column), MOST_UNITS)
            store(summed, 0, column, merged)
            store(scratch, 0, column, splat(0.0))
            peak = larger(peak, merged)
        widths[row] = width_for(peak)


@inlined
def _add_merged(
    row: Floats, summed: Floats, changers: int, squares: float, curvature: Curvature
) -> None:
    """Move a row as far as one replica would have, had it done the work of all in turn.

    Along a direction, each replica closes the share 1 - exp(-x) of the row's distance from its
    optimum. The size of their changes tells x for a typical direction.
    """
    axes, steepness, settled = curvature
    if changers == 1:
        _add_scaled(row, summed, 1.0)
        return
    share = min(squares / (changers * settled), _MOST_SHARE)
    x = share / (1 - share)
    most = _MOST_AGREED * squares / max(_dot(summed, summed), 1e-30)
    rest = min(most, _in_turn(changers, x * steepness[-1]))
    _add_scaled(row, summed, rest)
    for axis in range(len(axes)):
        scale = _in_turn(changers, x * steepness[axis])
        if scale >= 0.97 * rest:  # so a rare word, most of the table, needs no axis
            break
        _add_scaled(row, axes[axis], (scale - rest) * _dot(summed, axes[axis]))


@inlined
def _in_turn(replicas: int, x: float) -> float:
    """The change of replicas that train in turn, over the sum of their changes side by side."""
    if replicas * x < 0.1:
        return 1 - (replicas - 1) * x / 2
    return math.expm1(-replicas * x) / (replicas * math.expm1(-x))


@inlined
def _dot(x: Floats, y: Floats) -> float:
    total = splat(0.0)
    for column in range(0, len(x), LANES):
        total = fma(load(x, 0, column), load(y, 0, column), total)
    return totals((total,))[0]


@inlined
def _add_scaled(row: Floats, change: Floats, scale: float) -> None:
    for column in range(0, len(row), LANES):
        store(row, 0, column, fma(load(change, 0, column), scale, load(row, 0, column)))
