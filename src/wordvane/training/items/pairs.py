"""Counting a log's co-occurrences into an `ItemTable`."""

import numpy as np

from wordvane.corpus.stream import TokenStream
from wordvane.kernels.item_pairs import Log, Scratch, strongest_partners
from wordvane.util.arrays import Integers
from wordvane.util.threads import ThreadPool
from wordvane.vectors.item_table import KINDS, NEAREST, ItemTable

PARTNERS = 64
_LONGEST_SEQUENCE = 1000  # A sequence's pairs grow as its square, so a longer one is cut in parts.
_DAMPING = 0.3  # of common partners, when choosing which to keep
_PAIRS_A_TASK = 1 << 24
_ITEMS_A_TASK = 1 << 12


def read_sequences(stream: TokenStream, items: int, start: int = 0) -> tuple[Integers, Integers]:
    """The tokens from `start` that are among the first `items`, and how many each line has."""
    tokens = stream.read(start, len(stream))
    tokens = tokens[tokens < items]
    return tokens[tokens >= 0], np.diff(np.flatnonzero(tokens < 0), prepend=-1) - 1


def count_pairs(
    tokens: Integers,
    lengths: Integers,
    old: ItemTable,
    pool: ThreadPool,
    only: Integers | None = None,
) -> ItemTable:
    """`old` with the counts of some more sequences, for all their items or `only` some.

    A pair that `old` did not keep counts from 0 again.
    """
    size = len(old.sequences)
    log = _indexed(tokens, lengths, size)
    owners, items = log.owners[log.places], tokens[log.places]
    is_first = (np.diff(owners, prepend=-1) != 0) | (np.diff(items, prepend=-1) != 0)
    sequences = old.sequences + np.bincount(items[is_first], minlength=size)
    scales = np.float32(np.maximum(sequences, 1) ** -np.array([[0.5], [_DAMPING]]))
    pairs = np.bincount(items[is_first], np.diff(log.bounds)[owners[is_first]], size)
    del owners, items, is_first
    changed = np.flatnonzero(pairs) if only is None else only
    old_arrays = tuple(np.array(array) for array in (old.starts, old.partners, old.pair_counts))
    scratch: dict[int, Scratch] = {}

    def count(worker: int, rows: Integers) -> tuple[np.ndarray, ...]:
        if worker not in scratch:
            scratch[worker] = _scratch(size)
        partners = np.full((len(rows), PARTNERS), -1, np.int32)
        counts = np.empty((*partners.shape, len(KINDS)), np.float32)
        own = scratch[worker]
        strongest_partners(rows, log, old_arrays, scales, NEAREST, own, partners, counts)
        return (partners >= 0).sum(axis=1), partners[partners >= 0], counts[partners >= 0]

    work = np.cumsum(pairs[changed] / _PAIRS_A_TASK + 1 / _ITEMS_A_TASK).astype(np.int64)
    parts = pool.map(count, np.split(changed, np.flatnonzero(np.diff(work)) + 1))
    return _with_rows(old, sequences, changed, *map(np.concatenate, zip(*parts, strict=True)))


def _indexed(tokens: Integers, lengths: Integers, items: int) -> Log:
    bounds = np.append(0, np.cumsum(lengths))
    long = np.flatnonzero(lengths > _LONGEST_SEQUENCE)
    cuts = [np.arange(bounds[at], bounds[at + 1], _LONGEST_SEQUENCE) for at in long]
    bounds = np.unique(np.concatenate([bounds, *cuts]))
    owners = np.repeat(np.arange(len(bounds) - 1), np.diff(bounds))
    firsts = np.append(0, np.cumsum(np.bincount(tokens, minlength=items)))
    return Log(tokens.astype(np.int32), owners, bounds, np.argsort(tokens, kind="stable"), firsts)


def _scratch(items: int) -> Scratch:
    counts, keys = np.zeros((items, len(KINDS)), np.float32), np.empty(items, np.float32)
    return Scratch(counts, np.full(items, -1, np.int64), np.empty(items, np.int32), keys)


def _with_rows(old: ItemTable, sequences: Integers, rows: Integers, *new: np.ndarray) -> ItemTable:
    """`old` with other pairs for some ascending rows: their sizes, partners and counts."""
    old_sizes, is_new = np.diff(old.starts), np.zeros(len(sequences), bool)
    sizes = old_sizes.copy()
    sizes[rows], is_new[rows] = new[0], True
    stays, comes = np.repeat(~is_new, old_sizes), np.repeat(is_new, sizes)
    merged = []
    for before, after in zip((old.partners, old.pair_counts), new[1:], strict=True):
        merged.append(np.empty((len(comes), *before.shape[1:]), before.dtype))
        merged[-1][comes], merged[-1][~comes] = after, before[stays]
    return ItemTable(sequences, np.append(0, np.cumsum(sizes)), *merged)
