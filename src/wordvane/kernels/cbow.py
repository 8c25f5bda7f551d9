"""CBOW's steps: the mean of a window meets the six outputs."""

import numpy as np

from wordvane.kernels.compiling import inlined
from wordvane.kernels.lane_sums import store_sums
from wordvane.kernels.negative_sampling import (
    SLOTS,
    ZEROS,
    Scratch,
    coming_rows,
    output_offsets,
    scores_to_gradients,
)
from wordvane.kernels.planning import CENTER, FIRST, KIND, LAST, OUTPUTS
from wordvane.kernels.randomness import U64
from wordvane.kernels.row_updates import add_to, exchange
from wordvane.kernels.simd import (
    LANES,
    LINE,
    block_columns,
    combine,
    fma,
    load,
    opaque,
    peek,
    prefetch,
    splat,
    store,
    value_of,
)
from wordvane.util.arrays import Floats, Integers


@inlined
def _score(
    W: Floats, C: Floats, inputs: Integers, step: Integers, side: int, rate: float, scratch: Scratch
) -> None:
    outputs, width = output_offsets(step, scratch), value_of(scratch.width)
    first, last, center = peek(step, (FIRST, LAST, CENTER), 0)
    columns, dots = block_columns(scratch.block), splat(ZEROS)
    share = np.float32(1) / np.float32(last - first - 1)
    for column in range(0, value_of(scratch.used), len(columns) * LANES):
        hidden, at = splat(scratch.block), np.int64(first)
        while at < last - 1:
            row = peek(inputs, at, at >= center) * width + column
            hidden, at = fma(load(W, columns, row), share, hidden), opaque(at + 1)
        store(scratch.hidden, columns, side * width + column, hidden)
        dots = (
            combine(hidden, load(C, columns, outputs[0] + column), dots[0]),
            combine(hidden, load(C, columns, outputs[1] + column), dots[1]),
            combine(hidden, load(C, columns, outputs[2] + column), dots[2]),
            combine(hidden, load(C, columns, outputs[3] + column), dots[3]),
            combine(hidden, load(C, columns, outputs[4] + column), dots[4]),
            combine(hidden, load(C, columns, outputs[5] + column), dots[5]),
        )
    store_sums(scratch.scores, side * LINE, (dots,))
    scores_to_gradients(side * LINE, 1, step[KIND], rate, scratch)


@inlined
def _update(
    W: Floats,
    C: Floats,
    inputs: Integers,
    steps: Integers,
    number: int,
    side: int,
    scratch: Scratch,
) -> None:
    """As word2vec does, every context row gains the whole gradient of their mean."""
    step, coming = steps[U64(number)], coming_rows(inputs, steps, number, scratch)
    outputs, width = output_offsets(step, scratch), value_of(scratch.width)
    first, last, center = peek(step, (FIRST, LAST, CENTER), 0)
    columns, gradients = block_columns(scratch.block), peek(scratch.scores, SLOTS, side * LINE)
    for column in range(0, value_of(scratch.used), len(columns) * LANES):
        prefetch(C, columns, coming[1] + column)
        change, hidden = splat(scratch.block), side * width + column
        for slot in range(OUTPUTS):
            row, g = outputs[slot] + column, gradients[slot]
            change = exchange(C, row, g, scratch.hidden, hidden, change)
        prefetch(C, columns, coming[2] + column)
        at = np.int64(first)
        while at < last - 1:
            row = peek(inputs, at, at >= center) * width + column
            add_to(W, row, change)
            at = opaque(at + 1)
        prefetch(W, columns, coming[0] + column)


@inlined
def run_cbow(
    W: Floats,
    C: Floats,
    inputs: Integers,
    steps: Integers,
    start: int,
    stop: int,
    rate: float,
    scratch: Scratch,
) -> None:
    """The two halves of the steps take turns, so that one works while the other's sigmoid waits."""
    half = (stop - start + 1) // 2
    for one in range(start, start + half):
        other = one + half
        _score(W, C, inputs, steps[U64(one)], 0, rate, scratch)
        if other < stop:
            _score(W, C, inputs, steps[U64(other)], 1, rate, scratch)
        _update(W, C, inputs, steps, one, 0, scratch)
        if other < stop:
            _update(W, C, inputs, steps, other, 1, scratch)
