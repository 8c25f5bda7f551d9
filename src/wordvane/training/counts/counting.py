"""Co-occurrence counts of a corpus, within a memory budget.

The corpus is counted in blocks. The cells of all but the last are spilled, and added in while
the last is counted. Row r belongs to stripe r mod P, and each stripe is one thread's task.
"""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import pairwise
from typing import NamedTuple, Protocol, TypeVar

import numpy as np

from wordvane.corpus import Corpus, corpus_data
from wordvane.corpus.stream import LINE_END
from wordvane.kernels import counting, randomness
from wordvane.training.chunks import Chunks, window_reach
from wordvane.training.counts.spill import Kept, SpillStore
from wordvane.training.loop import Run
from wordvane.training.seeding import random_key
from wordvane.training.settings import keep_probabilities
from wordvane.util.arrays import Floats, Integers
from wordvane.util.machine import usable_memory
from wordvane.util.progress import progress_bar
from wordvane.util.validation import require_memory

Outcome = TypeVar("Outcome")

_ONE = 720720 * 16  # a count of 1 in fixed point: 1/distance is exact up to a distance of 16
_MOST_BLOCK_TOKENS = 1 << 25
_BYTES_PER_TOKEN = 8
_PIECE_CELLS = 1 << 18
_PIECE_PAIRS = 1 << 25  # so that Ctrl-C is soon seen
_BYTES_PER_STRIPE_CELL = 18


class Windowing(Protocol):
    """The settings of a model that say which pairs count, and how much."""

    @property
    def window(self) -> int | str: ...

    @property
    def weighting(self) -> str: ...

    @property
    def sample(self) -> float | None: ...


class Piece(NamedTuple):
    """Some whole rows, each with its columns in ascending order."""

    rows: Integers
    lengths: Integers
    columns: Integers
    counts: Floats


class _Spilled(NamedTuple):
    """One block's cells for one stripe."""

    bounds: Kept
    columns: Kept
    sums: Kept


def stripe_count(words: int) -> int:
    """A power of two, at which a tile's rows stay near the cache and fit 16-bit indices."""
    stripes = max(2, 2 ** round(np.log2(np.sqrt(words) / 8)))
    while stripes * 2**16 < words:
        stripes *= 2
    return int(stripes)


def memory_budget(run: Run) -> int:
    return run.memory or usable_memory() // 4


class Counter:
    """Counts one corpus. With `partners`, the mean of the plain and the swapped counts."""

    def __init__(self, corpus: Corpus, model: Windowing, run: Run, *, symmetric: bool) -> None:
        stream, counts, partners = corpus_data(corpus).stream, corpus.counts, run.partners
        reach, memory = window_reach(stream, len(counts), model.window), memory_budget(run)
        self._words, self._stripes = len(counts), stripe_count(len(counts))
        self._symmetric, self._memory = symmetric, memory
        self._pool, self._progress = run.pool, run.progress
        size = min(_MOST_BLOCK_TOKENS, max(1, memory // 2 // _BYTES_PER_TOKEN))
        self._chunks = Chunks(stream, len(counts), size, reach, kept=self._kept)
        self._views = [None] if partners is None else [None, partners.astype(np.int32)]
        frequencies = counts if partners is None else (counts + counts[partners]) / 2
        self._keep = randomness.thresholds(keep_probabilities(frequencies, model.sample or 0))
        self._key = random_key(run.seed, "sample")
        flat = model.weighting == "flat" or model.window == "document"
        distances = np.ones(reach + 1) if flat else np.maximum(1, np.arange(reach + 1))
        self._weights = np.rint(_ONE / distances).astype(np.int64)

    @property
    def spare_memory(self) -> int:
        """What a caller may keep of the counts while they are made."""
        block = _BYTES_PER_TOKEN * min(self._chunks.size, len(self._chunks.stream))
        return max(0, self._memory * 3 // 4 - block)

    def pieces(self) -> list[Piece]:
        """All of the counts, in memory."""
        cells = 0

        def keep(_: int, pieces: Iterator[Piece]) -> list[Piece]:
            nonlocal cells
            kept = [piece._replace(columns=piece.columns.copy()) for piece in pieces]
            cells += sum(len(piece.columns) for piece in kept)
            cure = "Use a smaller window or vocabulary, or train on the corpus, which can spill."
            require_memory(24 * cells, "The counts", cure)
            return kept

        return [piece for stripe in self.count(keep) for piece in stripe]

    def count(self, finish: Callable[[int, Iterator[Piece]], Outcome]) -> list[Outcome]:
        """`finish(stripe, its pieces)` for each stripe, on the pool's threads."""
        blocks = [(at, view) for view in self._views for at in range(len(self._chunks))]
        runs: list[list[_Spilled]] = [[] for _ in range(self._stripes)]
        done: list[int] = []
        with (
            SpillStore(0) as store,
            progress_bar("Counting", len(blocks) * self._stripes, self._progress) as report,
        ):

            def count_stripe(
                block: counting.Block, last: bool, worker: int, stripe: int
            ) -> Outcome | None:
                outcome = None
                if last:
                    found = self._cells(block, stripe, runs[stripe], store)
                    scale = _ONE * len(self._views)
                    outcome = finish(stripe, (Piece(*p[:3], p[3] / scale) for p in found))
                else:
                    _, *parts = zip(*self._cells(block, stripe, [], store), strict=True)
                    lengths, columns, sums = map(np.concatenate, parts)
                    bounds = np.concatenate([[0], np.cumsum(lengths)])
                    runs[stripe].append(_Spilled(*map(store.put, (bounds, columns, sums))))
                done.append(stripe)
                if worker == 0:
                    report(min(len(done), len(blocks) * self._stripes - 1))
                return outcome

            for number, (index, partners) in enumerate(blocks, 1):
                block, last = self._block(index, partners), number == len(blocks)
                threads = self._threads_that_fit(len(block.tokens) * (number if last else 1))
                outcomes = self._pool.map(
                    partial(count_stripe, block, last), range(self._stripes), threads
                )
                del block  # before the next one is read
            report(len(done))
        return outcomes  # type: ignore[return-value]

    def _kept(self, tokens: Integers, position: int) -> int:
        return randomness.select(tokens.copy(), position, 0, 0, self._keep, self._key)[-1]

    def _threads_that_fit(self, tokens: int) -> int:
        # Text has about three cells a token at a reach of ten, and a thread holds a stripe.
        cells = min(tokens * (1 + len(self._weights) // 4), self._words**2) // self._stripes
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

    def _cells(
        self, block: counting.Block, stripe: int, runs: list[_Spilled], store: SpillStore
    ) -> Iterator[tuple[Integers, Integers, Integers, Integers]]:
        rows = np.arange(stripe, self._words, self._stripes)
        bounds = np.zeros((len(runs), len(rows) + 1), np.int64)
        for at, run in enumerate(runs):
            bounds[at] = store.get(run.bounds, 0, len(rows) + 1)
        occurrences = (block.starts[rows + 1] - block.starts[rows]).astype(np.int64)
        pairs = occurrences * 2 * len(self._weights)
        room = np.minimum(self._words, pairs)
        room += np.diff(bounds).sum(axis=0)
        cuts = (
            np.flatnonzero(np.diff(room.cumsum() // _PIECE_CELLS + pairs.cumsum() // _PIECE_PAIRS))
            + 1
        )
        tally, how = counting.new_tally(self._words), (self._weights, self._symmetric)
        for first, last in pairwise([0, *cuts, len(rows)]):
            self._pool.check()
            size, lengths = room[first:last].sum(), np.empty(last - first, np.int64)
            columns, sums = np.empty(size, np.int32), np.empty(size, np.int64)
            earlier = _earlier(runs, bounds[:, first : last + 1], store)
            some = rows[first:last]
            count = counting.count_rows(some, block, earlier, *how, tally, lengths, columns, sums)
            yield some, lengths, columns[:count], sums[:count]


def _earlier(runs: list[_Spilled], bounds: Integers, store: SpillStore) -> counting.Earlier:
    columns, sums = [np.zeros(0, np.int32)], [np.zeros(0, np.int64)]
    for run, (start, stop) in zip(runs, bounds[:, [0, -1]].tolist(), strict=True):
        columns.append(store.get(run.columns, start, stop))
        sums.append(store.get(run.sums, start, stop))
    shifts = np.cumsum([len(part) for part in columns])[:-1, None] - bounds[:, :1]
    return counting.Earlier(bounds + shifts, np.concatenate(columns), np.concatenate(sums))
