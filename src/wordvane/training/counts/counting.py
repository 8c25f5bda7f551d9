"""Co-occurrence counts of a corpus, within a memory budget.

The corpus is counted in blocks. The cells of all but the last are spilled, and added in while
the last is counted. Row r belongs to stripe r mod P, and each stripe is one thread's task.
"""

from collections.abc import Callable, Iterable, Iterator
from itertools import count, pairwise
from typing import Any, NamedTuple, TypeVar

import numpy as np

from wordvane.corpus import corpus_data
from wordvane.corpus.stream import LINE_END
from wordvane.kernels import counting, randomness
from wordvane.training.chunks import Chunks, window_reach
from wordvane.training.counts.spill import Kept, SpillStore
from wordvane.training.run import Run
from wordvane.training.seeding import random_key
from wordvane.training.settings import keep_probabilities
from wordvane.util.arrays import Integers
from wordvane.util.machine import usable_memory
from wordvane.util.progress import progress_bar

Outcome = TypeVar("Outcome")

_ONE = 720720 * 16  # a count of 1 in fixed point: 1/distance is exact up to a distance of 16
_MOST_BLOCK_TOKENS = 1 << 25
_BYTES_PER_TOKEN = 8
_PIECE_CELLS = 1 << 18
_PIECE_PAIRS = 1 << 25  # so that Ctrl-C is soon seen
_BYTES_PER_STRIPE_CELL = 18


class Piece(NamedTuple):
    """Some whole rows, each with its columns in ascending order."""

    rows: Integers
    lengths: Integers
    columns: Integers
    counts: Any

    @staticmethod
    def joined(pieces: Iterable["Piece"]) -> "Piece":
        return Piece(*map(np.concatenate, zip(*pieces, strict=True)))


class Stripe(NamedTuple):
    """A stripe's rows in SciPy's CSR layout, perhaps on disk."""

    values: Kept
    columns: Kept
    bounds: Kept


def stripe_count(words: int) -> int:
    """A power of two, at which a tile's rows stay near the cache and fit 16-bit indices."""
    stripes = max(2, 2 ** round(np.log2(np.sqrt(words) / 8)))
    while stripes * 2**16 < words:
        stripes *= 2
    return int(stripes)


class Counts:
    """A run's counts, given or made. With swapped words, the mean of the plain and the swapped."""

    def __init__(self, run: Run) -> None:
        self._run, self._words = run, len(run.warm_start.words)
        self._memory = run.memory or usable_memory() // 4
        self.stripes = stripe_count(self._words)
        self.spare_memory = self._memory  # what a caller may keep of the counts while they come
        if not run.has_corpus:
            return
        model, stream, counts = run.model, corpus_data(run.source).stream, run.source.counts
        reach = window_reach(stream, self._words, model.window)
        size = min(_MOST_BLOCK_TOKENS, max(1, self._memory // 2 // _BYTES_PER_TOKEN))
        self.spare_memory = self._memory * 3 // 4 - _BYTES_PER_TOKEN * min(size, len(stream))
        self._chunks = Chunks(stream, self._words, size, reach, kept=self._kept)
        frequencies = counts if run.partners is None else (counts + counts[run.partners]) / 2
        self._keep = randomness.thresholds(keep_probabilities(frequencies, model.sample))
        self._key = random_key(run.seed, "sample")
        flat = model.weighting == "flat" or model.window == "document"
        distances = np.ones(reach + 1) if flat else np.maximum(1, np.arange(reach + 1))
        self._weights = np.rint(_ONE / distances).astype(np.int64)

    def map(self, finish: Callable[[int, Iterable[Piece]], Outcome]) -> list[Outcome]:
        """`finish(stripe, its pieces)` for each stripe, on the pool's threads."""
        run, stripes = self._run, range(self.stripes)
        if not run.has_corpus:
            return run.pool.map(lambda _, stripe: finish(stripe, [self._given(stripe)]), stripes)
        views = [None] if run.partners is None else [None, run.partners]
        blocks = [(index, view) for view in views for index in range(len(self._chunks))]
        earlier: list[list[Stripe]] = [[] for _ in stripes]
        store, total, done = SpillStore(0), len(blocks) * self.stripes, count(1)

        def spill(stripe: int, block: counting.Block) -> None:
            _, lengths, columns, sums = Piece.joined(self._cells(block, stripe, []))
            bounds = np.append(0, np.cumsum(lengths))
            earlier[stripe].append(Stripe(*map(store.put, (sums, columns, bounds))))

        def add_up(stripe: int, block: counting.Block) -> Outcome:
            found, one = self._cells(block, stripe, earlier[stripe]), _ONE * len(views)
            return finish(stripe, (each._replace(counts=each.counts / one) for each in found))

        def each_stripe(task: Callable[..., Any], block: counting.Block, summed: int) -> list[Any]:
            def work(worker: int, stripe: int) -> Any:
                outcome, number = task(stripe, block), next(done)
                if worker == 0:
                    report(min(number, total - 1))
                return outcome

            return run.pool.map(work, stripes, self._threads_that_fit(summed * len(block.tokens)))

        with progress_bar("Counting", total, run.progress) as report:
            for index, view in blocks[:-1]:
                each_stripe(spill, self._block(index, view), 1)
            outcomes = each_stripe(add_up, self._block(*blocks[-1]), len(blocks))
            report(total)
        return outcomes

    def _given(self, stripe: int) -> Piece:
        rows = np.arange(stripe, self._words, self.stripes)
        part = self._run.source[rows]
        lengths = np.diff(part.indptr).astype(np.int64)
        return Piece(rows, lengths, part.indices.astype(np.int32), part.data)

    def _kept(self, tokens: Integers, position: int) -> int:
        return randomness.select(tokens.copy(), position, 0, 0, self._keep, self._key)[-1]

    def _threads_that_fit(self, tokens: int) -> int:
        # Text has about three cells a token at a reach of ten, and a thread holds a stripe.
        cells = min(tokens * (1 + len(self._weights) // 4), self._words**2) // self.stripes
        return max(1, self._memory // 4 // (_BYTES_PER_STRIPE_CELL * max(1, cells)))

    def _block(self, index: int, partners: Integers | None) -> counting.Block:
        tokens, start, stop, position, _ = self._chunks.read(index)
        start, stop, end = randomness.select(tokens, position, start, stop, self._keep, self._key)
        tokens = np.pad(tokens[:end], 1, constant_values=LINE_END)
        if partners is not None:
            for at in range(0, len(tokens), _PIECE_CELLS):
                part = tokens[at : at + _PIECE_CELLS]
                np.copyto(part, partners.take(part, mode="clip"), where=part >= 0)
        starts, positions = np.zeros(self._words + 2, np.int32), np.empty(stop - start, np.int32)
        block = counting.Block(tokens, starts, positions)
        counting.index_positions(block, start + 1, stop + 1)
        return block

    def _cells(self, block: counting.Block, stripe: int, earlier: list[Stripe]) -> Iterator[Piece]:
        """A stripe's cells in this block and in `earlier` ones, with counts in fixed point."""
        rows = np.arange(stripe, self._words, self.stripes)
        bounds = np.array([each.bounds[:] for each in earlier], np.int64).reshape(-1, len(rows) + 1)
        occurrences = (block.starts[rows + 1] - block.starts[rows]).astype(np.int64)
        pairs = occurrences * 2 * len(self._weights)
        room = np.minimum(self._words, pairs) + np.diff(bounds).sum(axis=0)
        pieces = room.cumsum() // _PIECE_CELLS + pairs.cumsum() // _PIECE_PAIRS
        how = self._weights, self._run.model.symmetric, counting.new_tally(self._words)
        for first, last in pairwise([0, *np.flatnonzero(np.diff(pieces)) + 1, len(rows)]):
            self._run.pool.check()
            size, lengths = room[first:last].sum(), np.empty(last - first, np.int64)
            columns, sums = np.empty(size, np.int32), np.empty(size, np.int64)
            some, before = rows[first:last], _read_back(earlier, bounds[:, first : last + 1])
            cells = counting.count_rows(some, block, before, *how, lengths, columns, sums)
            yield Piece(some, lengths, columns[:cells], sums[:cells])


def _read_back(earlier: list[Stripe], bounds: Integers) -> counting.Earlier:
    columns, sums = [np.zeros(0, np.int32)], [np.zeros(0, np.int64)]
    for stripe, (start, stop) in zip(earlier, bounds[:, [0, -1]].tolist(), strict=True):
        columns.append(stripe.columns[start:stop])
        sums.append(stripe.values[start:stop])
    shifts = np.cumsum([len(part) for part in columns])[:-1, None] - bounds[:, :1]
    return counting.Earlier(bounds + shifts, np.concatenate(columns), np.concatenate(sums))
