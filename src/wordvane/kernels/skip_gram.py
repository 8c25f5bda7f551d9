"""Skip-gram's steps: a window's words are scored against six outputs, and both sides are moved.

That is three small matrix products. Inputs move by the outputs as they were scored: with outputs
that earlier inputs have moved, the inputs' mean would grow, and far more so with replicas.
"""

from wordvane.kernels.compiling import inlined, kernel
from wordvane.kernels.lane_sums import store_sums
from wordvane.kernels.negative_sampling import (
    ZEROS,
    Scratch,
    gradients,
    load_loss,
    store_loss,
)
from wordvane.kernels.planning import CENTER, FIRST, LAST, NEGATIVE_FIELDS, TARGET, USED
from wordvane.kernels.randomness import U64
from wordvane.kernels.row_updates import add_products, exchange_columns
from wordvane.kernels.simd import (
    LANES,
    LINE,
    Lanes,
    load,
    opaque,
    peek,
    prefetch,
    splat,
    store,
    value_of,
)
from wordvane.util.arrays import Floats, Integers

_STEPS_AHEAD = 3
_WORDS_AHEAD = 6
_STRIDE = 8  # from one input to the next, in both `scores` and `rows`, so one index serves


@inlined
def _move_columns(
    W: Floats, C: Floats, outputs: Lanes, coming: Lanes, end: int, at: Lanes, scratch: Scratch
) -> None:
    """Move the rows in two columns of registers, or in one if both are the same."""
    # Fetched bit by bit during the update: all at once, they would stall the core.
    prefetch(W, at, coming[0])
    prefetch(C, at, coming[1])
    prefetch(C, at, coming[2])
    u = moved = load(C, outputs, at[0]), load(C, outputs, at[1])
    place = 0
    while True:  # A step has at least one input.
        row = peek(scratch.rows, place, 0)
        x, moved = exchange_columns(scratch.scores, place, load(W, at, row), u, moved)
        store(W, at, row, x)
        place = opaque(place + _STRIDE)
        if place >= end:
            break
    store(C, outputs, at[1], moved[1])
    store(C, outputs, at[0], moved[0])


@kernel
def run_skip_gram(
    W: Floats,
    C: Floats,
    inputs: Integers,
    steps: Integers,
    start: int,
    stop: int,
    rate: float,
    scratch: Scratch,
) -> None:
    """Take `steps[start:stop]`. `inputs` has the row of `W` for each position."""
    width, rows, scores = value_of(scratch.width), scratch.rows, scratch.scores
    columns = value_of(scratch.used)
    in_twos = columns - columns % (2 * LANES) if LANES == LINE else 0  # others lack the registers
    for number in range(start, stop):
        step, later = steps[U64(number)], steps[U64(min(number + _STEPS_AHEAD, stop - 1))]
        # The rows that a later step will be the first to use: an input, its target, a negative.
        word = peek(inputs, min(peek(later, CENTER, 0) + _WORDS_AHEAD, len(inputs) - 1), 0)
        a, b = peek(later, (TARGET, NEGATIVE_FIELDS[0]), 0)
        coming = word * width, a * width, b * width
        a, (b, c, d, e, f) = peek(step, TARGET, 0), peek(step, NEGATIVE_FIELDS, 0)
        outputs = a * width, b * width, c * width, d * width, e * width, f * width

        at, last, center, used = peek(step, (FIRST, LAST, CENTER, USED), 0)
        end = 0
        while at < last:
            rows[U64(end)] = peek(inputs, at, 0) * width
            end, at = end + _STRIDE * (at != center), opaque(at + 1)
        rows[U64(end)] = rows[U64(end - _STRIDE)]  # fills up the last pair

        at = 0
        while at < end:
            pair, dots = peek(rows, (0, _STRIDE), at), (splat(ZEROS), splat(ZEROS))
            for column in range(0, columns, LANES):
                dots = add_products(C, (outputs, outputs), column, load(W, pair, column), dots, 0)
            store_sums(scores, at, dots)
            at = opaque(at + 2 * _STRIDE)

        loss, at = load_loss(scratch), 0
        while at < end:
            signs = load(scratch.signs, (2 * used + (at + _STRIDE < end)) * LINE, 0)
            g, loss = gradients(load(scores, 0, at), signs, rate, loss)
            store(scores, 0, at, g)
            at = opaque(at + LANES)
        store_loss(scratch, loss)

        for left in range(0, in_twos, 2 * LANES):
            _move_columns(W, C, outputs, coming, end, (left, left + LANES), scratch)
        for left in range(in_twos, columns, LANES):
            _move_columns(W, C, outputs, coming, end, (left, left), scratch)
