"""Counting co-occurrences a row at a time, from an index of where each word occurs.

One dense row of sums stays in cache, so there is no hashing and no sorting. The sums are
integers, so the order of additions cannot matter.
"""

from typing import Any, NamedTuple

import numpy as np
from numba.cpython.unsafe import numbers

from wordvane.kernels.compiling import inlined, kernel
from wordvane.kernels.simd import peek, prefetch
from wordvane.util.arrays import Integers

U64 = np.uint64
_AHEAD = 8
trailing_zeros: Any = numbers.trailing_zeros


class Block(NamedTuple):
    """Word w occurs at `positions[starts[w]:starts[w + 1]]` of `tokens`, between end marks."""

    tokens: Integers
    starts: Integers
    positions: Integers


class Tally(NamedTuple):
    """One row's sums, with a bit for each that is in use and a bit for each 64 of those."""

    sums: Integers
    marks: Integers
    summary: Integers


class Earlier(NamedTuple):
    """Earlier blocks' cells. Block b's for the i-th row are at `bounds[b, i]:bounds[b, i + 1]`."""

    bounds: Integers
    columns: Integers
    sums: Integers


def new_tally(words: int) -> Tally:
    marks, summary = np.zeros(words // 64 + 1, U64), np.zeros(words // 4096 + 1, U64)
    return Tally(np.zeros(words, np.int64), marks, summary)


@kernel
def index_positions(block: Block, start: int, stop: int) -> None:
    """Fill `starts`, which holds zeros and has two entries more than there are words."""
    tokens, starts, positions = block
    for token in tokens[start:stop]:
        if token >= 0:
            starts[U64(token + 2)] += 1
    for word in range(2, len(starts)):
        starts[word] += starts[word - 1]
    for at in range(start, stop):
        if tokens[at] >= 0:
            cursor = U64(tokens[at] + 1)
            positions[U64(starts[cursor])] = at
            starts[cursor] += 1


@inlined
def _add(tally: Tally, column: int, amount: int) -> None:
    at = U64(column)
    tally.sums[at] += amount
    tally.marks[at >> U64(6)] |= U64(1) << (at & U64(63))
    tally.summary[at >> U64(12)] |= U64(1) << (at >> U64(6) & U64(63))


@inlined
def _add_side(tally: Tally, tokens: Integers, center: int, side: int, weights: Integers) -> None:
    for distance in range(1, len(weights)):
        token = peek(tokens, center, side * distance)
        if token < 0:
            break
        _add(tally, token, peek(weights, distance, 0))


@inlined
def _drain(tally: Tally, columns: Integers, sums: Integers, count: int) -> int:
    """Move the sums out by rising column, and leave the tally clear."""
    for group in range(len(tally.summary)):
        outer, tally.summary[group] = tally.summary[group], 0
        while outer:
            word = U64(group * 64) + trailing_zeros(outer)
            outer &= outer - U64(1)
            inner, tally.marks[word] = tally.marks[word], 0
            while inner:
                column = word * U64(64) + trailing_zeros(inner)
                inner &= inner - U64(1)
                columns[U64(count)], sums[U64(count)] = column, tally.sums[column]
                tally.sums[column] = 0
                count += 1
    return count


@kernel
def count_rows(
    rows: Integers,
    block: Block,
    earlier: Earlier,
    weights: Integers,
    symmetric: bool,
    tally: Tally,
    lengths: Integers,
    columns: Integers,
    sums: Integers,
) -> int:
    """Write the rows' cells, a pair at distance d counting `weights[d]`. Returns how many."""
    tokens, starts, positions = block
    count = 0
    for i in range(len(rows)):
        for run in range(len(earlier.bounds)):
            for at in range(earlier.bounds[run, i], earlier.bounds[run, i + 1]):
                _add(tally, earlier.columns[at], earlier.sums[at])
        last = starts[rows[i] + 1] - 1
        for at in range(starts[rows[i]], last + 1):
            coming = peek(positions, min(at + _AHEAD, last), 0)
            prefetch(tokens, coming, -8)
            prefetch(tokens, coming, 8)
            _add_side(tally, tokens, peek(positions, at, 0), -1, weights)
            if symmetric:
                _add_side(tally, tokens, peek(positions, at, 0), 1, weights)
        before, count = count, _drain(tally, columns, sums, count)
        lengths[i] = count - before
    return count
