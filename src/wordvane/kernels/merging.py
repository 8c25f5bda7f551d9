"""Replicas' private copies of rows, and the merge of their changes."""

import math
from typing import NamedTuple

import numpy as np

from wordvane.kernels.compiling import inlined, kernel
from wordvane.kernels.simd import LANES, fma, load, splat, store, totals
from wordvane.kernels.word2vec import prefetch_row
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


class Merge(NamedTuple):
    """A round's changes to one table. Replica r's copy of a row is `copies[r, slots[r, row]]`."""

    copies: Floats
    slots: Integers
    sums: Floats  # the summed changes of earlier waves of replicas
    changers: Integers  # for each row, how many replicas have changed it
    squares: Floats  # and the sum of their changes' squared lengths


class Curvature(NamedTuple):
    """The directions in which a row's loss curves most, the steepest first."""

    axes: Floats  # unit vectors
    steepness: Floats  # of each axis and then of all other directions, the typical being 1
    settled: float  # the squared length of the change of a row that has reached its optimum


@kernel
def merge_rows(
    table: Floats,
    merge: Merge,
    start: int,
    stop: int,
    last: bool,
    curvature: Curvature,
    total: Floats,
) -> None:
    """Add up a wave's changes in the replicas' order and, after the `last` wave, apply them."""
    copies, slots, sums, changers, squares = merge
    width, height = table.shape[1], copies.shape[1]
    for row in range(start, stop):
        coming, earlier = min(row + _ROWS_AHEAD, stop - 1), changers[row]
        for replica in range(len(slots)):
            if slots[replica, coming] >= 0:
                prefetch_row(copies[replica], slots[replica, coming])
            slot, slots[replica, row] = slots[replica, row], -1
            if slot < 0:
                continue
            square = splat(0.0)
            for column in range(0, width, LANES):
                change = load(copies, (replica * height + slot) * width, column)
                change = change - load(table, row * width, column)
                square = fma(change, change, square)
                if changers[row] > earlier:
                    change = change + load(total, 0, column)
                elif earlier:
                    change = change + load(sums, row * width, column)
                store(total, 0, column, change)
            changers[row] += 1
            squares[row] += totals((square,))[0]
        if last and changers[row]:
            summed = total[0] if changers[row] > earlier else sums[row]
            most = _MOST_AGREED * squares[row] / max(_dot(summed, summed), 1e-30)
            _apply(table[row], summed, changers[row], squares[row], most, curvature)
            changers[row] = squares[row] = 0
        elif changers[row] > earlier:
            for column in range(0, width, LANES):
                store(sums, row * width, column, load(total, 0, column))


@inlined
def _apply(
    row: Floats, summed: Floats, changers: int, squares: float, most: float, curvature: Curvature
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
