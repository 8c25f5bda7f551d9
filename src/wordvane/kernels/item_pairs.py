"""Counting what each item of a log occurs with, and keeping its strongest partners."""

from typing import NamedTuple

import numpy as np

from wordvane.kernels.compiling import inlined, kernel
from wordvane.util.arrays import Floats, Integers

REACH = 10  # the farthest that an item is "shortly" after or before another
_NEAR_WEIGHT = 0.25  # at which a token's near counts add up to about as much as its weighted ones


class Log(NamedTuple):
    """Sequences end to end. Item i is at `places[firsts[i]:firsts[i + 1]]`, in ascending order."""

    tokens: Integers
    owners: Integers  # each token's sequence
    bounds: Integers  # of the sequences
    places: Integers
    firsts: Integers


class Scratch(NamedTuple):
    """A row for each item. `counts` is all zero between calls."""

    counts: Floats
    last_seen: Integers
    found: Integers
    keys: Floats


@kernel
def strongest_partners(
    items: Integers,
    log: Log,
    old: tuple[Integers, Integers, Floats],
    scales: Floats,
    nearest: int,
    scratch: Scratch,
    partners: Integers,
    pair_counts: Floats,
) -> None:
    """Fill a row of `partners` and `pair_counts` for each of `items`, as in `ItemTable`.

    The log's counts are added to the `old` table's. The first `nearest` partners are the best by
    shared sequences times `scales[0]`, and the rest by the other counts times `scales[1]`.
    """
    counts, found, keys = scratch.counts, scratch.found, scratch.keys
    old_starts, old_partners, old_counts = old
    for row, item in enumerate(items):
        size = 0
        for at in range(old_starts[item], old_starts[item + 1]):
            found[size] = old_partners[at]
            size += 1
            for kind in range(4):
                counts[old_partners[at], kind] = old_counts[at, kind]
        size = _add_log(item, log, scratch, size)

        for at in range(size):
            keys[at] = counts[found[at], 0] * scales[0, found[at]]
        first, kept = min(size, nearest), min(size, partners.shape[1])
        _bring_forward(found, keys, 0, first, size)
        for at in range(first, size):
            pair = counts[found[at]]
            keys[at] = (pair[1] + _NEAR_WEIGHT * (pair[2] + pair[3])) * scales[1, found[at]]
        _bring_forward(found, keys, first, kept, size)

        for at in range(size):
            for kind in range(4):
                if at < kept:
                    partners[row, at] = found[at]
                    pair_counts[row, at, kind] = counts[found[at], kind]
                counts[found[at], kind] = 0


@inlined
def _add_log(item: int, log: Log, scratch: Scratch, size: int) -> int:
    """Add an item's pairs to the counts, and its new partners to the `size` found so far."""
    counts, last_seen, tokens = scratch.counts, scratch.last_seen, log.tokens
    previous = -1
    for place in log.places[log.firsts[item] : log.firsts[item + 1]]:
        sequence = log.owners[place]
        start, stop = log.bounds[sequence], log.bounds[sequence + 1]
        if sequence != previous:
            previous, share = sequence, np.float32(1 / max(1, stop - start - 1))
            for other in tokens[start:stop]:
                if other != item and last_seen[other] != place:  # A pair counts once a sequence.
                    last_seen[other] = place
                    if counts[other, 0] == 0:
                        scratch.found[size] = other
                        size += 1
                    counts[other, 0] += 1
                    counts[other, 1] += share
        for at in range(max(start, place - REACH), min(stop, place + REACH + 1)):
            if tokens[at] != item:
                counts[tokens[at], 2 if at > place else 3] += np.float32(1 / abs(at - place))
    return size


@inlined
def _bring_forward(found: Integers, keys: Floats, start: int, stop: int, size: int) -> None:
    """Move the best of `[start, size)` to `[start, stop)`, best first, by insertion."""
    for at in range(start + 1, size):
        key, item, to = keys[at], found[at], min(at, stop - 1)
        if at >= stop and key <= keys[to]:
            continue
        keys[at], found[at] = keys[to], found[to]
        while to > start and keys[to - 1] < key:
            keys[to], found[to] = keys[to - 1], found[to - 1]
            to -= 1
        keys[to], found[to] = key, item
