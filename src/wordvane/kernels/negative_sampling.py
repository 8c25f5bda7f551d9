"""What the skip-gram and CBOW steps share: their buffers, their rows, and the sigmoid.

For an input x and an output u with label t (1 for the target, 0 for a negative), both step along
g = rate * (t - σ(x·u)): x gains g * u, and u gains g * x (Mikolov et al. 2013).
"""

import math
from typing import Any, NamedTuple

import numpy as np

from wordvane.kernels.compiling import inlined
from wordvane.kernels.planning import CENTER, MAX_INPUTS, OUTPUT, OUTPUTS
from wordvane.kernels.randomness import U64
from wordvane.kernels.simd import (
    LANES,
    LINE,
    Lanes,
    block_for,
    constant,
    floor_power_of_two,
    fma,
    if_above,
    load,
    magnitude,
    opaque,
    peek,
    store,
    value_of,
)
from wordvane.kernels.tables import new_table, padded
from wordvane.util.arrays import Floats, Integers

SLOTS = tuple(range(OUTPUTS))
ZEROS = (0.0,) * OUTPUTS
_STEPS_AHEAD = 3
_WORDS_AHEAD = 6


class Scratch(NamedTuple):
    """One thread's working space."""

    signs: Floats  # for each kind of step and lane: 1 for the target, -1 for a negative, or 0
    loss: Floats  # the loss is row 0 + log(2) * row 1 + log(row 2), which needs no log in a step
    scores: Floats  # eight for each input, which become its gradients
    hidden: Floats  # CBOW's two means, or skip-gram's outputs in bfloat16
    rows: Integers  # the offsets of skip-gram's inputs
    bits: Any  # of the factors in skip-gram's products, as a `constant`
    width: Any  # of a row, as a `constant`
    used: Any  # the columns that hold numbers, in whole blocks
    block: tuple[int, ...]  # zeros, as many as the registers that take a row at a time


def new_scratch(dim: int, *, bfloat16: bool = False) -> Scratch:
    signs = new_table(2 * (2 * OUTPUTS + 1), LINE)
    for kind in range(-OUTPUTS, OUTPUTS + 1):
        one = np.where(np.arange(8) < abs(kind), -1, 0)
        one[0] = np.sign(kind)
        signs[2 * (kind + OUTPUTS)] = [*one, *[0] * 8]  # for one input
        signs[2 * (kind + OUTPUTS) + 1] = [*one, *one]  # for two
    loss = new_table(3, LINE)
    loss[2] = 1
    used = -(-dim // LANES) * LANES
    if 2 * len(block_for(used)) < len(block_for(padded(dim))):
        used = padded(dim)
    shape = constant(padded(dim)), constant(used), block_for(used)
    buffers = new_table(MAX_INPUTS, LINE), new_table(OUTPUTS, dim), np.zeros(2 * MAX_INPUTS, int)
    return Scratch(signs, loss, *buffers, constant(16 if bfloat16 else 32), *shape)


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
def scores_to_gradients(first: int, inputs: int, kind: int, rate: float, scratch: Scratch) -> None:
    """Turn some inputs' scores into g, in place from `first` on, and add up their loss."""
    linear, exponents, product = load(scratch.loss, (0, LINE, 2 * LINE), 0)
    at = 0
    while at < inputs * 8:
        sign = load(scratch.signs, (2 * (kind + OUTPUTS) + (at + 8 < inputs * 8)) * LINE, 0)
        margin = load(scratch.scores, first, at) * sign
        size = magnitude(margin)
        e = decay(size) * magnitude(sign)
        # -log σ(m) = max(-m, 0) + log(1 + exp(-|m|)), written so that NaN shows in the loss
        linear = fma(size - margin, 0.5, linear)
        product = product * (e + 1.0)
        store(scratch.scores, first, at, if_above(margin, 0.0, e, 1.0) * (sign * rate) / (e + 1.0))
        at = opaque(at + LANES) if inputs > 1 else LANES
    exponent, product = floor_power_of_two(product)
    store(scratch.loss, (0, LINE, 2 * LINE), 0, (linear, exponents + exponent, product))


@inlined
def output_offsets(step: Integers, scratch: Scratch) -> Lanes:
    width, (a, b, c, d, e, f) = value_of(scratch.width), peek(step, SLOTS, OUTPUT)
    return a * width, b * width, c * width, d * width, e * width, f * width


@inlined
def coming_rows(inputs: Integers, steps: Integers, number: int, scratch: Scratch) -> Lanes:
    """The rows that a later step will be the first to use: an input, the target and a negative."""
    step, width = steps[U64(min(number + _STEPS_AHEAD, len(steps) - 1))], value_of(scratch.width)
    word = peek(inputs, min(step[CENTER] + _WORDS_AHEAD, len(inputs) - 1), 0)
    return word * width, step[OUTPUT] * width, step[OUTPUT + 1] * width
