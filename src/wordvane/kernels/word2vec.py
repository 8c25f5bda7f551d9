"""The skip-gram and CBOW steps with negative sampling (Mikolov et al. 2013).

For an input x and an output u with label t (1 for the target, 0 for a negative), both step along
g = rate * (t - σ(x·u)): x gains g * u, and u gains g * x.
"""

import math
from typing import NamedTuple

import numpy as np

from wordvane.kernels.compiling import inlined, kernel
from wordvane.kernels.planning import CENTER, FIRST, KIND, LAST, MAX_INPUTS, OUTPUT, OUTPUTS
from wordvane.kernels.simd import (
    LANES,
    LINE,
    Lanes,
    block_columns,
    block_for,
    combine,
    floor_power_of_two,
    fma,
    if_above,
    load,
    magnitude,
    peek,
    prefetch,
    splat,
    store,
    store_sums,
)
from wordvane.kernels.tables import new_table, padded
from wordvane.util.arrays import Floats, Integers

_SLOTS = tuple(range(OUTPUTS))
_ZEROS = (0.0,) * OUTPUTS
_STEPS_AHEAD = 3
_WORDS_AHEAD = 8


class Scratch(NamedTuple):
    """One thread's working space."""

    signs: Floats  # for each kind of step and lane: 1 for the target, -1 for a negative, or 0
    scores: Floats  # eight for each input
    loss: Floats  # the loss is row 0 + log(2) * row 1 + log(row 2), which needs no log in a step
    hidden: Floats
    rows: Integers
    block: tuple[int, ...]  # zeros, as many as the registers that take a row at a time


def new_scratch(dim: int) -> Scratch:
    signs = new_table(2 * (2 * OUTPUTS + 1), LINE)
    for kind in range(-OUTPUTS, OUTPUTS + 1):
        one = np.where(np.arange(8) < abs(kind), -1, 0)
        one[0] = np.sign(kind)
        signs[2 * (kind + OUTPUTS)] = [*one, *[0] * 8]  # for one input
        signs[2 * (kind + OUTPUTS) + 1] = [*one, *one]  # for two
    loss = new_table(3, LINE)
    loss[2] = 1
    rows = np.zeros(4 * MAX_INPUTS, np.int64)
    return Scratch(
        signs, new_table(MAX_INPUTS, LINE), loss, new_table(1, dim), rows, block_for(padded(dim))
    )


def take_loss(scratch: Scratch) -> float:
    """The summed loss of the steps since the last call."""
    linear, exponents, rest = scratch.loss.astype(np.float64)
    scratch.loss[:2], scratch.loss[2] = 0, 1
    return sum(linear.tolist()) + math.log(2) * exponents.sum() + math.log(rest.prod())


@inlined
def decay(x: Lanes) -> Lanes:
    """exp(-x) for x ≥ 0, to within 1e-5, as exp(-x / 32) ** 32."""
    t = if_above(x, 16.0, 16.0, x) * (-1 / 32)
    e = fma(t, fma(t, fma(t, 1 / 6, 0.5), 1.0), 1.0)
    for _ in range(5):
        e = e * e
    return e


@inlined
def _scores_to_gradients(scratch: Scratch, inputs: int, kind: int, rate: float) -> None:
    linear, product = load(scratch.loss, 0, 0), load(scratch.loss, 2 * LINE, 0)
    for at in range(0, inputs * 8, LANES):
        sign = load(scratch.signs, (2 * (kind + OUTPUTS) + (at + 8 < inputs * 8)) * LINE, 0)
        margin = load(scratch.scores, at, 0) * sign
        size = magnitude(margin)
        e = decay(size) * magnitude(sign)
        # -log σ(m) = max(-m, 0) + log(1 + exp(-|m|)), written so that NaN shows in the loss
        linear = fma(size - margin, 0.5, linear)
        product = product * (e + 1.0)
        store(scratch.scores, at, 0, if_above(margin, 0.0, e, 1.0) * (sign * rate) / (e + 1.0))
    exponent, product = floor_power_of_two(product)
    store(scratch.loss, (0, 2 * LINE), 0, (linear, product))
    store(scratch.loss, LINE, 0, load(scratch.loss, LINE, 0) + exponent)


@inlined
def _skip_gram_step(
    W: Floats,
    C: Floats,
    count: int,
    outputs: Lanes,
    coming: Lanes,
    kind: int,
    rate: float,
    scratch: Scratch,
) -> None:
    """Three small matrix products, with the six output rows' lanes held in registers."""
    rows, scores = scratch.rows, scratch.scores
    for i in range(0, count, 2):
        one, other = peek(rows, i, 0), peek(rows, min(i + 1, count - 1), 0)
        a = b = splat(_ZEROS)
        for column in range(0, W.shape[1], LANES):
            u = load(C, outputs, column)
            a, b = fma(load(W, one, column), u, a), fma(load(W, other, column), u, b)
        store_sums(scores, i * 8, (a, b))
    _scores_to_gradients(scratch, count, kind, rate)
    for column in range(0, W.shape[1], LANES):
        prefetch(C, coming, column)
        u = moved = load(C, outputs, column)
        for i in range(count):
            row, g = peek(rows, i, 0), splat(peek(scores, _SLOTS, i * 8))
            x = load(W, row, column)
            moved = fma(g, x, moved)
            store(W, row, column, combine(g, u, x))
        store(C, outputs, column, moved)


@inlined
def _cbow_step(
    W: Floats,
    C: Floats,
    inputs: Integers,
    step: Integers,
    outputs: Lanes,
    coming: Lanes,
    rate: float,
    scratch: Scratch,
) -> None:
    """As word2vec does, every context row gains the whole gradient of their mean."""
    first, last, center, width = step[FIRST], step[LAST] - 1, step[CENTER], W.shape[1]
    columns, dots = block_columns(scratch.block), splat(_ZEROS)
    for column in range(0, width, len(columns) * LANES):
        hidden = splat(scratch.block)
        for at in range(first, last):
            row = peek(inputs, at, at >= center) * width
            hidden = fma(load(W, columns, row + column), 1.0 / (last - first), hidden)
        store(scratch.hidden, columns, column, hidden)
        dots = (
            combine(hidden, load(C, columns, outputs[0] + column), dots[0]),
            combine(hidden, load(C, columns, outputs[1] + column), dots[1]),
            combine(hidden, load(C, columns, outputs[2] + column), dots[2]),
            combine(hidden, load(C, columns, outputs[3] + column), dots[3]),
            combine(hidden, load(C, columns, outputs[4] + column), dots[4]),
            combine(hidden, load(C, columns, outputs[5] + column), dots[5]),
        )
    store_sums(scratch.scores, 0, (dots,))
    _scores_to_gradients(scratch, 1, step[KIND], rate)
    for column in range(0, width, len(columns) * LANES):
        change = splat(scratch.block)
        for slot in range(OUTPUTS):
            row, g = outputs[slot] + column, peek(scratch.scores, slot, 0)
            prefetch(C, columns, coming[slot] + column)
            u = load(C, columns, row)
            change = fma(g, u, change)
            store(C, columns, row, fma(g, load(scratch.hidden, columns, column), u))
        for at in range(first, last):
            row = peek(inputs, at, at >= center) * width + column
            store(W, columns, row, fma(change, 1.0, load(W, columns, row)))


@inlined
def prefetch_row(table: Floats, row: int) -> None:
    for column in range(0, table.shape[1], LINE):
        prefetch(table, row * table.shape[1], column)


@inlined
def _prefetch_blocks(table: Floats, row: int, scratch: Scratch) -> None:
    columns = block_columns(scratch.block)
    for column in range(0, table.shape[1], len(columns) * LANES):
        prefetch(table, columns, row * table.shape[1] + column)


@inlined
def _output_offsets(step: Integers, width: int) -> Lanes:
    a, b, c, d, e, f = peek(step, _SLOTS, OUTPUT)
    return a * width, b * width, c * width, d * width, e * width, f * width


@kernel
def run_steps(
    W: Floats,
    C: Floats,
    inputs: Integers,
    steps: Integers,
    start: int,
    stop: int,
    skip_gram: bool,
    rate: float,
    scratch: Scratch,
) -> None:
    """Take `steps[start:stop]`. `inputs` has the row of `W` for each position."""
    width = W.shape[1]
    for number in range(start, stop):
        step = steps[number]
        outputs = _output_offsets(step, width)
        # Fetched bit by bit during the update: all at once, they would stall the core.
        coming = _output_offsets(steps[min(number + _STEPS_AHEAD, len(steps) - 1)], width)
        _prefetch_blocks(
            W, peek(inputs, min(step[CENTER] + _WORDS_AHEAD, len(inputs) - 1), 0), scratch
        )
        if skip_gram:
            count = 0
            for at in range(step[FIRST], step[LAST]):
                scratch.rows[np.uint64(count)] = peek(inputs, at, 0) * width
                count += at != step[CENTER]
            _skip_gram_step(W, C, count, outputs, coming, step[KIND], rate, scratch)
        else:
            _cbow_step(W, C, inputs, step, outputs, coming, rate, scratch)
