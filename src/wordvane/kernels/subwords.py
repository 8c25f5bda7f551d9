"""Words as means of several rows: subwords, and words that are held still."""

from typing import NamedTuple

import numpy as np

from wordvane.kernels.cbow import run_cbow
from wordvane.kernels.compiling import inlined, kernel
from wordvane.kernels.negative_sampling import Scratch
from wordvane.kernels.planning import FIRST, LAST
from wordvane.kernels.randomness import U64
from wordvane.kernels.row_updates import add_to
from wordvane.kernels.simd import (
    LANES,
    block_columns,
    fma,
    load,
    opaque,
    peek,
    prefetch,
    splat,
    store,
    value_of,
    zeros,
)
from wordvane.kernels.skip_gram import run_skip_gram
from wordvane.kernels.tables import new_table, prefetch_row
from wordvane.util.arrays import Floats, Integers

BATCH = 48  # skip-gram's centres that share one summing of their words
_ROWS_AHEAD = 6


class Composition(NamedTuple):
    """Word w is the mean of the input rows `rows[starts[w]:starts[w + 1]]`."""

    starts: Integers
    rows: Integers
    frozen: Integers


class Batch(NamedTuple):
    """One thread's copies of the words in a batch of steps."""

    slots: Integers  # for each word, its row of `now`, or -1
    words: Integers
    now: Floats
    before: Floats
    rows: Integers  # the offsets of their rows, which for slot s lie from bounds[s] to the next
    bounds: Integers


def new_batch(composition: Composition, span: int, dim: int) -> Batch:
    """Room for the words of `span` positions."""
    sizes = np.diff(composition.starts)
    slots, words = np.full(len(sizes), -1, np.int32), np.empty(span, np.int32)
    rows = np.empty(np.sort(sizes)[-span:].sum() + _ROWS_AHEAD, np.int64)
    tables = new_table(span, dim), new_table(span, dim)
    return Batch(slots, words, *tables, rows, np.zeros(span + 1, np.int64))


@kernel
def compose_words(W: Floats, composition: Composition, words: Integers, means: Floats) -> None:
    """Fill `means` with the vectors of the words."""
    starts, rows, _ = composition
    width = W.shape[1]
    for slot in range(len(means)):
        own = rows[starts[words[slot]] : starts[words[slot] + 1]]
        for row in own:
            prefetch_row(W, row)
        for column in range(0, width, LANES):
            total = splat(0.0)
            for row in own:
                total = total + load(W, row * width, column)
            store(means, slot * width, column, total / len(own))


@inlined
def _list_rows(
    count: int, composition: Composition, local_rows: Integers, batch: Batch, width: int
) -> None:
    """Put the offsets of the batch's words' rows into `batch.rows`, word after word."""
    starts, rows, _ = composition
    end = 0
    for slot in range(count):
        prefetch(rows, peek(starts, batch.words[min(slot + _ROWS_AHEAD, count - 1)], 0), 0)
        first, last = peek(starts, (0, 1), batch.words[slot])
        while first < last:
            row = peek(rows, first, 0)
            batch.rows[U64(end)] = (peek(local_rows, row, 0) if len(local_rows) else row) * width
            first, end = opaque(first + 1), end + 1
        batch.bounds[slot + 1] = end
    batch.rows[end : end + _ROWS_AHEAD] = 0


@inlined
def _gather(W: Floats, count: int, batch: Batch, scratch: Scratch) -> None:
    width, columns = value_of(scratch.width), block_columns(scratch.block)
    for slot in range(count):
        first, last = peek(batch.bounds, (0, 1), slot)
        for column in range(0, value_of(scratch.used), len(columns) * LANES):
            total, at = zeros(columns), first
            while at < last:
                prefetch(W, columns, peek(batch.rows, at, _ROWS_AHEAD) + column)
                total = fma(load(W, columns, peek(batch.rows, at, 0) + column), 1.0, total)
                at = opaque(at + 1)
            mean = fma(total, 1 / (last - first), 0.0)
            store(batch.before, columns, slot * width + column, mean)
            store(batch.now, columns, slot * width + column, mean)


@inlined
def _scatter(W: Floats, slot: int, batch: Batch, scratch: Scratch) -> None:
    width, columns = value_of(scratch.width), block_columns(scratch.block)
    for column in range(0, value_of(scratch.used), len(columns) * LANES):
        place, (at, last) = slot * width + column, peek(batch.bounds, (0, 1), slot)
        change = fma(load(batch.before, columns, place), -1.0, load(batch.now, columns, place))
        while at < last:
            add_to(W, peek(batch.rows, at, 0) + column, change)
            at = opaque(at + 1)


@kernel
def run_composed_steps(
    W: Floats,
    C: Floats,
    tokens: Integers,
    inputs: Integers,
    steps: Integers,
    step_count: int,
    skip_gram: bool,
    rate: float,
    scratch: Scratch,
    composition: Composition,
    local_rows: Integers,
    batch: Batch,
) -> None:
    """Sum each word's rows once for a batch of steps, train the sums, and hand back the changes.

    fastText adds the whole gradient to each of a word's rows, so their mean moves exactly as a
    plain row would, and the plain kernel serves. `local_rows`, unless empty, maps rows into `W`.
    """
    start = len(steps[:0])  # a literal 0 would compile the steps twice
    while start < step_count:
        first, last, stop = steps[start, FIRST], steps[start, LAST], start + 1
        while stop < step_count:
            low, high = min(first, steps[stop, FIRST]), max(last, steps[stop, LAST])
            if high - low > len(batch.words):
                break
            first, last, stop = low, high, stop + 1
        count = 0
        for at in range(first, last):
            word = tokens[at]
            if word < 0:
                continue
            if batch.slots[word] < 0:
                batch.slots[word], batch.words[count] = count, word
                count += 1
            inputs[at] = batch.slots[word]
        _list_rows(count, composition, local_rows, batch, value_of(scratch.width))
        _gather(W, count, batch, scratch)
        if skip_gram:
            run_skip_gram(batch.now, C, inputs, steps, start, stop, rate, scratch)
        else:
            run_cbow(batch.now, C, inputs, steps, start, stop, rate, scratch)
        for slot in range(count):
            word = batch.words[slot]
            batch.slots[word] = -1
            if not composition.frozen[word]:
                _scatter(W, slot, batch, scratch)
        start = stop
