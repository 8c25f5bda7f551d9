"""Words as means of several rows: subwords, and words that are held still."""

from typing import NamedTuple

from wordvane.kernels.compiling import inlined, kernel
from wordvane.kernels.planning import FIRST, LAST
from wordvane.kernels.simd import LANES, load, splat, store
from wordvane.kernels.word2vec import Scratch, prefetch_row, run_steps
from wordvane.util.arrays import Floats, Integers

BATCH = 48  # steps that share one summing of their words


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


@inlined
def _local(row: int, local_rows: Integers) -> int:
    return local_rows[row] if len(local_rows) else row


@inlined
def _gather(W: Floats, rows: Integers, local_rows: Integers, means: Floats, slot: int) -> None:
    width = W.shape[1]
    for row in rows:
        prefetch_row(W, _local(row, local_rows))
    for column in range(0, width, LANES):
        total = splat(0.0)
        for row in rows:
            total = total + load(W, _local(row, local_rows) * width, column)
        store(means, slot * width, column, total / len(rows))


@kernel
def compose_words(W: Floats, composition: Composition, words: Integers, means: Floats) -> None:
    """Fill `means` with the vectors of the words."""
    starts, rows, _ = composition
    for slot in range(len(means)):
        word = words[slot]
        _gather(W, rows[starts[word] : starts[word + 1]], rows[:0], means, slot)


@kernel
def run_composed_steps(
    W: Floats,
    C: Floats,
    tokens: Integers,
    inputs: Integers,
    steps: Integers,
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
    starts, rows, frozen = composition
    width, start = W.shape[1], len(steps[:0])  # a literal 0 would compile `run_steps` twice
    while start < len(steps):
        first, last, stop = steps[start, FIRST], steps[start, LAST], start + 1
        while stop < min(start + BATCH, len(steps)):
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
                _gather(W, rows[starts[word] : starts[word + 1]], local_rows, batch.before, count)
                for column in range(0, width, LANES):
                    store(
                        batch.now, count * width, column, load(batch.before, count * width, column)
                    )
                count += 1
            inputs[at] = batch.slots[word]
        run_steps(batch.now, C, inputs, steps, start, stop, skip_gram, rate, scratch)
        for slot in range(count):
            word = batch.words[slot]
            batch.slots[word] = -1
            if frozen[word]:
                continue
            for column in range(0, width, LANES):
                change = load(batch.now, slot * width, column) - load(
                    batch.before, slot * width, column
                )
                for row in rows[starts[word] : starts[word + 1]]:
                    place = _local(row, local_rows) * width
                    store(W, place, column, load(W, place, column) + change)
        start = stop
