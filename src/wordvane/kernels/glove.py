"""GloVe's cells and its AdaGrad step (Pennington, Socher and Manning 2014).

The loss of a cell with count x is f(x) * (w·c + b + b̃ - log x)², with
f(x) = min(1, (x / x_max) ** alpha). As in Stanford's tool, steps follow half its gradient.
A step that would pass its cell's optimum is cut short.

One cell's step waits on a chain of sums, roots and divisions. So a batch of cells is scored
together, with a cell in each lane, and then their rows are moved.
"""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from wordvane.kernels.compiling import inlined, kernel
from wordvane.kernels.lane_sums import store_sums, totals
from wordvane.kernels.randomness import below, random_bits
from wordvane.kernels.row_updates import add_numbers
from wordvane.kernels.simd import (
    LANES,
    LINE,
    constant,
    fma,
    if_above,
    load,
    opaque,
    peek,
    prefetch,
    root,
    splat,
    store,
    value_of,
)
from wordvane.kernels.tables import new_table, padded
from wordvane.util.arrays import Floats, Integers

# Rows and columns count from the start of their tile.
CELL = np.dtype([("row", np.uint16), ("column", np.uint16), ("log_count", np.float32)])
Cells = NDArray[Any]
# What each row has beside its vector. MOVES is 1, or 0 for a frozen word.
BIAS, BIAS_SQUARES, SQUARES, MOVES = range(4)

BATCH = 16

_U64 = np.uint64
# A step that needs a larger cut means that the learning rate is too high, so the run may diverge.
_MOST_CUT = 32.0
# Offsets in `Scratch.lanes` of a batch's numbers. The two rows' extras come first, in their order.
_WORD, _CONTEXT, _LOG_COUNT, _NUMBER, _PRODUCT, _W_SQUARED, _C_SQUARED, _W_STEP, _C_STEP = (
    BATCH * row for row in (0, 4, 8, 9, 10, 11, 12, 13, 14)
)
_EXTRAS = tuple(BATCH * extra for extra in range(4))
_EIGHT = tuple(3 * BATCH * cell for cell in range(8))


class Scratch(NamedTuple):
    """One thread's working space."""

    lanes: Floats
    sums: Floats  # for each cell, the unsummed lanes of w·c, w·w and c·c
    dim: int
    width: Any  # of a row, as a `constant`
    used: Any  # the columns that hold numbers, in whole registers


def new_scratch(dim: int) -> Scratch:
    lanes, sums = new_table(16, BATCH).reshape(-1), new_table(3 * BATCH, BATCH)
    return Scratch(lanes, sums, dim, constant(padded(dim)), constant(-(-dim // LANES) * LANES))


@kernel
def pack_cells(
    rows: Integers,
    lengths: Integers,
    columns: Integers,
    counts: Floats,
    shift: int,
    cells: Cells,
    tiles: Integers,
    sizes: Integers,
) -> None:
    """Write each cell with its tile, of which there are 2**shift a side, and add up their sizes."""
    at = 0
    for i in range(len(rows)):
        for _ in range(lengths[i]):
            cell, tile = cells[at], columns[at] & ((1 << shift) - 1)
            cell.row, cell.column = rows[i] >> shift, columns[at] >> shift
            cell.log_count = math.log(counts[at])
            tiles[at] = tile
            sizes[tile] += 1
            at += 1


@kernel
def deal(
    cells: Integers, tiles: Integers, starts: Integers, filled: Integers, key: int, dealt: Integers
) -> None:
    """Put cells, as 64-bit integers, into their tiles by an inside-out Fisher-Yates shuffle."""
    for at in range(len(cells)):
        tile = tiles[at]
        end = starts[tile] + filled[tile]
        filled[tile] += 1
        place = starts[tile] + below(random_bits(key, end), filled[tile])
        dealt[end] = dealt[place]
        dealt[place] = cells[at]


@inlined
def _place(cells: Cells, at: int) -> Any:
    return np.int64(cells[_U64(at)].row), np.int64(cells[_U64(at)].column)


@inlined
def _score(
    cells: Cells,
    W: Floats,
    C: Floats,
    word_extras: Floats,
    context_extras: Floats,
    scratch: Scratch,
) -> None:
    lanes, width, i = scratch.lanes, value_of(scratch.width), 0
    while i < len(cells):
        row, other = _place(cells, i)
        for extra in range(4):
            lanes[_U64(_WORD + extra * BATCH + i)] = peek(word_extras, row * 4, extra)
            lanes[_U64(_CONTEXT + extra * BATCH + i)] = peek(context_extras, other * 4, extra)
        lanes[_U64(_LOG_COUNT + i)] = cells[_U64(i)].log_count
        dot = ww = cc = splat(0.0)
        for column in range(0, value_of(scratch.used), LANES):
            w, c = load(W, row * width, column), load(C, other * width, column)
            dot, ww, cc = fma(w, c, dot), fma(w, w, ww), fma(c, c, cc)
        store(scratch.sums, (0, BATCH, 2 * BATCH), i * 3 * BATCH, (dot, ww, cc))
        i = opaque(i + 1)
    for at in range(0, 3 * BATCH, BATCH):
        halves = load(scratch.sums, _EIGHT, at), load(scratch.sums, _EIGHT, at + 24 * BATCH)
        store_sums(lanes, _PRODUCT + at, halves)


@inlined
def _choose_steps(
    count: int, log_x_max: float, alpha: float, rate: float, scratch: Scratch
) -> float:
    """Find the rows' steps, and replace their extras by what those gain. Returns the loss."""
    lanes, losses = scratch.lanes, splat(0.0)
    for at in range(0, count, LANES):
        w_bias, w_bias_squares, w_squares, w_moves = load(lanes, _EXTRAS, _WORD + at)
        c_bias, c_bias_squares, c_squares, c_moves = load(lanes, _EXTRAS, _CONTEXT + at)
        log_count, number = load(lanes, (_LOG_COUNT, _NUMBER), at)
        product, w_squared, c_squared = load(lanes, (_PRODUCT, _W_SQUARED, _C_SQUARED), at)
        t = (log_count - log_x_max) * (alpha / 32)  # exp(x) = exp(x / 32) ** 32
        t = if_above(t, 0.0, 0.0, if_above(t, -1.0, t, -1.0))
        weight = fma(t, fma(t, fma(t, fma(t, fma(t, 1 / 120, 1 / 24), 1 / 6), 0.5), 1.0), 1.0)
        for _ in range(5):
            weight = weight * weight
        error = product + (w_bias + c_bias - log_count)
        g = weight * error
        losses = losses + if_above(count, number, g * error, 0.0)
        w_rate, c_rate = w_moves * rate / root(w_squares), c_moves * rate / root(c_squares)
        # Large counts make long rows, whose steps would overshoot further each time.
        closed = weight * (w_rate * c_squared + c_rate * w_squared)
        g = g / if_above(closed, _MOST_CUT, _MOST_CUT, if_above(closed, 1.0, closed, 1.0))
        square, down = g * g, g * -1.0
        # One accumulator a row, where Stanford's tool has one a number: half the traffic.
        per_number = square * (rate * rate / scratch.dim)
        gains = down / root(w_bias_squares), square, per_number * c_squared
        store(lanes, _EXTRAS[:3], _WORD + at, gains)
        gains = down / root(c_bias_squares), square, per_number * w_squared
        store(lanes, _EXTRAS[:3], _CONTEXT + at, gains)
        store(lanes, (_W_STEP, _C_STEP), at, (down * w_rate, down * c_rate))
    return totals((losses,))[0]


@kernel
def fit_cells(
    cells: Cells,
    W: Floats,
    C: Floats,
    word_extras: Floats,
    context_extras: Floats,
    log_x_max: float,
    alpha: float,
    rate: float,
    batch: int,
    scratch: Scratch,
) -> float:
    """One step for each cell, in batches of up to `BATCH`, and their summed loss."""
    lanes, width, loss = scratch.lanes, value_of(scratch.width), 0.0
    for i in range(BATCH):
        lanes[_NUMBER + i] = i
    for start in range(0, len(cells), batch):
        count, i = min(batch, len(cells) - start), 0
        _score(cells[start : start + count], W, C, word_extras, context_extras, scratch)
        loss += _choose_steps(count, log_x_max, alpha, rate, scratch)
        while i < count:
            row, other = _place(cells, start + i)
            coming = _place(cells, min(start + i + batch, len(cells) - 1))
            w_step, c_step = splat(peek(lanes, (_W_STEP, _C_STEP), i))
            for column in range(0, value_of(scratch.used), LANES):
                if column % LINE == 0:
                    prefetch(W, coming[0] * width, column)
                    prefetch(C, coming[1] * width, column)
                w, c = load(W, row * width, column), load(C, other * width, column)
                store(W, row * width, column, fma(w_step, c, w))
                store(C, other * width, column, fma(c_step, w, c))
            add_numbers(word_extras, row * 4, peek(lanes, _EXTRAS[:3], _WORD + i))
            add_numbers(context_extras, other * 4, peek(lanes, _EXTRAS[:3], _CONTEXT + i))
            i = opaque(i + 1)
    return loss
