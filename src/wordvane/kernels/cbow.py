"""CBOW: the mean of a window's vectors is scored against its centre and some negatives.

A step trains four windows that share their negatives, so each negative's row is fetched once for
all four, and their sigmoids overlap in time. The four lie well apart: windows of the same words
would push those and the negatives the same way at once, and overshoot.
"""

import numpy as np

from wordvane.kernels.compiling import inlined, kernel
from wordvane.kernels.lane_sums import store_sums
from wordvane.kernels.negative_sampling import (
    SLOTS,
    ZEROS,
    Scratch,
    gradients,
    load_loss,
    store_loss,
)
from wordvane.kernels.planning import NEGATIVES, line_around, used_outputs
from wordvane.kernels.randomness import U64, Noise, below, draw, random_bits
from wordvane.kernels.row_updates import add_products, add_to, exchange
from wordvane.kernels.simd import (
    LANES,
    LINE,
    Lanes,
    block_columns,
    fma,
    load,
    opaque,
    peek,
    prefetch,
    put,
    splat,
    store,
    value_of,
    zeros,
)
from wordvane.util.arrays import Floats, Integers

WINDOWS = 4
# A step begins with a FIRST and a LAST that enclose its windows. Then each window has the fields
# of a skip-gram step, up to USED.
_WINDOW, _WINDOW_FIELDS = 2, 4
OUTPUT = _WINDOW + WINDOWS * _WINDOW_FIELDS  # the four targets, and then the negatives
_NEGATIVE = OUTPUT + WINDOWS
FIELDS = _NEGATIVE + NEGATIVES
_WORDS_AHEAD = 10


def centres_apart(window: int, *, composed: bool) -> int:
    """The distance between the centres of a step: more than a run of one item in a click stream.

    Composed words are summed once for all the steps between, and must not grow too stale.
    """
    return min(max(64 if composed else 256, 4 * window), 1024)


@kernel
def plan_cbow(
    tokens: Integers,
    apart: int,
    start: int,
    stop: int,
    window: int,
    whole_window: bool,
    negatives: int,
    noise: Noise,
    key: int,
    steps: Integers,
) -> tuple[int, int, int]:
    """As `plan_skip_gram`. A line's end, or a word alone on its line, leaves a window unused."""
    count = predictions = 0
    line_start = line_stop = start
    parts = -(-negatives // NEGATIVES)
    while start < stop and count + apart * parts <= len(steps):
        stride = min(apart, -((start - stop) // WINDOWS))
        after = min(stop, start + WINDOWS * stride)
        low, high = start, after
        for number in range(stride * parts):
            for slot in range(NEGATIVES):
                word = draw(noise, random_bits(key, (start * parts + number) * NEGATIVES + slot))
                put(steps, (count + number) * FIELDS + _NEGATIVE + slot, (word,))
        for slot in range(WINDOWS):
            for number in range(stride):
                center = start + slot * stride + number
                target = peek(tokens, center, 0) if center < stop else np.int32(-1)
                first, last = center, center + 1
                if target >= 0:
                    if center >= line_stop:
                        line_start, line_stop = line_around(tokens, center)
                    reach = window if whole_window else 1 + below(random_bits(key, ~center), window)
                    first, last = max(line_start, first - reach), min(line_stop, last + reach)
                low, high = min(low, first), max(high, last if target >= 0 else 0)
                predictions += last - first > 1
                at, wanted = (count + number * parts) * FIELDS, negatives
                while wanted > 0:
                    a, b, c, d, e = peek(steps, (0, 1, 2, 3, 4), at + _NEGATIVE)
                    used = used_outputs((target, a, b, c, d, e), wanted, wanted == negatives)
                    fields = first, last, center, used * (last - first > 1)
                    put(steps, at + _WINDOW + slot * _WINDOW_FIELDS, fields)
                    put(steps, at + OUTPUT + slot, (target if target >= 0 else a,))
                    at, wanted = at + FIELDS, opaque(wanted - NEGATIVES)
        for number in range(stride * parts):
            put(steps, (count + number) * FIELDS, (low, high))
        start, count = after, count + stride * parts
    return start, count, predictions


@inlined
def _window(step: Integers, slot: int) -> tuple[int, int, int, int]:
    return peek(step, (0, 1, 2, 3), _WINDOW + slot * _WINDOW_FIELDS)


@inlined
def _outputs(step: Integers, slot: int, width: int) -> Lanes:
    """The offsets of the outputs of two windows, from `slot` on."""
    a, b, c, d, e = peek(step, (0, 1, 2, 3, 4), _NEGATIVE)
    negatives = a * width, b * width, c * width, d * width, e * width
    a, b = peek(step, (0, 1), OUTPUT + slot)
    return (a * width, *negatives), (b * width, *negatives)


@kernel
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
    """As `run_skip_gram`. As in word2vec, every context row gains the whole gradient of the mean.

    The next step's rows are fetched bit by bit: all at once, they would stall the core.
    """
    width, used = value_of(scratch.width), value_of(scratch.used)
    hidden, scores, columns = scratch.hidden, scratch.scores, block_columns(scratch.block)
    for number in range(start, stop):
        step, later = steps[U64(number)], steps[U64(min(number + 1, len(steps) - 1))]
        slot = 0
        while slot < WINDOWS:
            first, last, center, _ = _window(step, slot)
            share = np.float32(1) / np.float32(max(1, last - first - 1))
            for column in range(0, used, len(columns) * LANES):
                prefetch(C, columns, peek(later, OUTPUT, slot) * width + column)
                mean, at = zeros(columns), np.int64(first)
                while at < last - 1:
                    row = peek(inputs, at, at >= center) * width + column
                    mean, at = fma(load(W, columns, row), share, mean), opaque(at + 1)
                store(hidden, columns, slot * width + column, mean)
            slot = opaque(slot + 1)

        slot = 0
        while slot < WINDOWS:
            outputs, dots = _outputs(step, slot, width), (splat(ZEROS), splat(ZEROS))
            coming = peek(later, _NEGATIVE, slot // 2) * width
            for column in range(0, used, LANES):
                prefetch(C, coming, column)
                means = load(hidden, (0, width), slot * width + column)
                dots = add_products(C, outputs, column, means, dots, 1)
            store_sums(scores, slot * LINE, dots[:1])
            store_sums(scores, slot * LINE + LINE, dots[1:])
            slot = opaque(slot + 2)

        for column in range(0, width, LINE):
            prefetch(C, peek(later, _NEGATIVE, NEGATIVES - 1) * width, column)
        loss, slot = load_loss(scratch), 0
        while slot < WINDOWS:
            signs = load(scratch.signs, 2 * _window(step, slot)[3] * LINE, 0)
            g, loss = gradients(load(scores, slot * LINE, 0), signs, rate, loss)
            store(scores, slot * LINE, 0, g)
            slot = opaque(slot + 1)
        store_loss(scratch, loss)

        slot = 0
        while slot < WINDOWS:
            outputs, first, column = _outputs(step, slot, width), slot * LINE, 0
            both = splat(peek(scores, SLOTS, first)), splat(peek(scores, SLOTS, first + LINE))
            coming = peek(later, _NEGATIVE + 2, slot // 2) * width
            while column < used:
                prefetch(C, coming, column)
                means = load(hidden, (0, width), slot * width + column)
                changes = exchange(C, outputs, column, means, both)
                store(hidden, (0, width), slot * width + column, changes)
                column = opaque(column + LANES)
            slot = opaque(slot + 2)

        slot = 0
        while slot < WINDOWS:
            first, last, center, _ = _window(step, slot)
            word = peek(inputs, min(center + _WORDS_AHEAD, len(inputs) - 1), 0)
            for column in range(0, used, len(columns) * LANES):
                prefetch(W, columns, word * width + column)
                change, at = load(hidden, columns, slot * width + column), np.int64(first)
                while at < last - 1:
                    add_to(W, peek(inputs, at, at >= center) * width + column, change)
                    at = opaque(at + 1)
            slot = opaque(slot + 1)
