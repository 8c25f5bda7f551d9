"""GloVe's cells and its AdaGrad step (Pennington, Socher and Manning 2014).

The loss of a cell with count x is f(x) * (w·c + b + b̃ - log x)², with
f(x) = min(1, (x / x_max) ** alpha). As in Stanford's tool, steps follow half its gradient.
A step that would pass its cell's optimum is cut short.
"""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from wordvane.kernels.compiling import kernel
from wordvane.kernels.randomness import below, random_bits
from wordvane.kernels.simd import LANES, fma, load, peek, splat, store, totals
from wordvane.kernels.word2vec import prefetch_row
from wordvane.util.arrays import Floats, Integers

# Rows and columns count from the start of their tile.
CELL = np.dtype([("row", np.uint16), ("column", np.uint16), ("log_count", np.float32)])
Cells = NDArray[Any]
# What each row has beside its vector. MOVES is 1, or 0 for a frozen word.
BIAS, BIAS_SQUARES, SQUARES, MOVES = range(4)

F32 = np.float32
_AHEAD = 6
_MOST_CUT = F32(32)  # past that the rate is at fault, and the run should diverge and say so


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


@kernel
def fit_cells(
    cells: Cells,
    W: Floats,
    C: Floats,
    word_extras: Floats,
    context_extras: Floats,
    dim: int,
    log_x_max: float,
    alpha: float,
    rate: float,
    weights: Floats,
) -> float:
    """One step for each cell, and their summed loss. `weights` is room for a run of cells."""
    width, loss, per_lane = W.shape[1], 0.0, F32(rate * rate / dim)
    for start in range(0, len(cells), len(weights)):
        count = min(len(weights), len(cells) - start)
        for i in range(count):
            power = F32(alpha) * (cells[start + i].log_count - F32(log_x_max))
            weights[i] = min(F32(0), max(F32(-32), power))
        for i in range(0, count, LANES):  # exp(x) = exp(x / 32) ** 32
            t = load(weights, i, 0) * (1 / 32)
            e = fma(t, fma(t, fma(t, fma(t, fma(t, 1 / 120, 1 / 24), 1 / 6), 0.5), 1.0), 1.0)
            for _ in range(5):
                e = e * e
            store(weights, i, 0, e)
        for i in range(count):
            coming = cells[np.uint64(min(start + i + _AHEAD, len(cells) - 1))]
            prefetch_row(W, coming.row)
            prefetch_row(C, coming.column)
            cell = cells[np.uint64(start + i)]
            row, other = np.int64(cell.row) * width, np.int64(cell.column) * width
            dot = ww = cc = splat(0.0)
            for column in range(0, width, LANES):
                w, c = load(W, row, column), load(C, other, column)
                dot, ww, cc = fma(w, c, dot), fma(w, w, ww), fma(c, c, cc)
            product, w_squared, c_squared = totals((dot, ww, cc))
            word, context = word_extras[cell.row], context_extras[cell.column]
            error = product + (word[BIAS] + context[BIAS] - cell.log_count)
            g = peek(weights, i, 0) * error
            loss += g * error
            w_rate = F32(rate) * word[MOVES] / np.sqrt(word[SQUARES])
            c_rate = F32(rate) * context[MOVES] / np.sqrt(context[SQUARES])
            # Large counts make long rows, whose steps would overshoot further each time.
            share_closed = peek(weights, i, 0) * (w_rate * c_squared + c_rate * w_squared)
            if share_closed > 1:
                g /= min(share_closed, _MOST_CUT)
            w_step, c_step = splat(-g * w_rate), splat(-g * c_rate)
            for column in range(0, width, LANES):
                w, c = load(W, row, column), load(C, other, column)
                store(W, row, column, fma(w_step, c, w))
                store(C, other, column, fma(c_step, w, c))
            # One accumulator a row, where Stanford's tool has one a number: half the traffic.
            word[SQUARES] += g * g * per_lane * c_squared
            context[SQUARES] += g * g * per_lane * w_squared
            word[BIAS] -= g / np.sqrt(word[BIAS_SQUARES])
            context[BIAS] -= g / np.sqrt(context[BIAS_SQUARES])
            word[BIAS_SQUARES] += g * g
            context[BIAS_SQUARES] += g * g
    return loss
