"""What the skip-gram and CBOW steps share: their buffers, their rows, and the sigmoid.

For an input x and an output u with label t (1 for the target, 0 for a negative), both step along
g = rate * (t - σ(x·u)): x gains g * u, and u gains g * x (Mikolov et al. 2013).
"""

import math
from typing import Any, NamedTuple

import numpy as np

from wordvane.kernels.compiling import inlined
from wordvane.kernels.planning import MAX_INPUTS, OUTPUTS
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
    store,
)
from wordvane.kernels.tables import new_table, padded
from wordvane.util.arrays import Floats, Integers

SLOTS = tuple(range(OUTPUTS))
ZEROS = (0.0,) * OUTPUTS


class Scratch(NamedTuple):
    """One thread's working space."""

    signs: Floats  # for each step's USED, each output's lane: 1 for a target, -1 for a negative
    loss: Floats  # the loss is row 0 + log(2) * row 1 + log(row 2), which needs no log in a step
    scores: Floats  # for each input, its outputs' scores, which become its gradients
    hidden: Floats  # CBOW's means, which become their changes
    rows: Integers  # the offsets of skip-gram's inputs
    width: Any  # of a row, as a `constant`
    used: Any  # the columns that hold numbers, in whole blocks
    block: tuple[int, ...]  # zeros, as many as the registers that take a row at a time


def new_scratch(dim: int) -> Scratch:
    masks, signs = np.arange(2**OUTPUTS), new_table(2 * 2**OUTPUTS, LINE)
    one = (masks[:, None] >> np.arange(8) & 1) * [1, *[-1] * 7]
    signs[::2, :8], signs[1::2] = one, np.tile(one, 2)  # for one input, and for two
    loss = new_table(3, LINE)
    loss[2] = 1
    used = -(-dim // LANES) * LANES
    if 2 * len(block_for(used)) < len(block_for(padded(dim))):
        used = padded(dim)
    shape = constant(padded(dim)), constant(used), block_for(used)
    scores, hidden = new_table(MAX_INPUTS, LINE), new_table(OUTPUTS, dim)
    return Scratch(signs, loss, scores, hidden, np.zeros(scores.size, int), *shape)


def take_loss(scratch: Scratch) -> float:
    """The summed loss of the steps since the last call."""
    linear, exponents, rest = scratch.loss.astype(np.float64)
    scratch.loss[:2], scratch.loss[2] = 0, 1
    return sum(linear.tolist()) + math.log(2) * exponents.sum() + math.log(rest.prod())


@inlined
def load_loss(scratch: Scratch) -> Lanes:
    return load(scratch.loss, (0, 2 * LINE), 0)


@inlined
def store_loss(scratch: Scratch, loss: Lanes) -> None:
    exponent, product = floor_power_of_two(loss[1])
    exponents = load(scratch.loss, LINE, 0) + exponent
    store(scratch.loss, (0, LINE, 2 * LINE), 0, (loss[0], exponents, product))


@inlined
def gradients(scores: Lanes, signs: Lanes, rate: float, loss: Lanes) -> Lanes:
    """Each score's g, and `loss` with theirs added."""
    margin = scores * signs
    size = magnitude(margin)
    # exp(-size) to within 1e-5, as exp(-size / 32) ** 32
    t = if_above(size, 16.0, 16.0, size) * (-1 / 32)
    e = fma(t, fma(t, fma(t, 1 / 6, 0.5), 1.0), 1.0)
    for _ in range(5):
        e = e * e
    e = e * magnitude(signs)
    # -log σ(m) = max(-m, 0) + log(1 + exp(-|m|)), written so that NaN shows in the loss
    loss = fma(size - margin, 0.5, loss[0]), loss[1] * (e + 1.0)
    return if_above(margin, 0.0, e, 1.0) * (signs * rate) / (e + 1.0), loss
