"""Fitting GloVe to tiles of cells.

The cells are cut into P × P tiles by (row mod P, column mod P). The tiles of one diagonal share
no row of either table, so threads need no locks and their number cannot change the result.
"""

import math
from collections.abc import Iterator
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from wordvane.corpus import Corpus
from wordvane.kernels import glove
from wordvane.kernels.tables import new_table, padded
from wordvane.training.counts.counting import Counter, Piece, memory_budget, stripe_count
from wordvane.training.counts.spill import Kept, SpillStore
from wordvane.training.glove.settings import GloVe
from wordvane.training.loop import Run, no_pairs_left
from wordvane.training.loss import Loss
from wordvane.training.seeding import generator, random_key
from wordvane.training.warm_start import WarmStart, randomize
from wordvane.util.arrays import Floats, Integers
from wordvane.util.validation import require_memory

_NUMBERS_PER_TASK = 1 << 24  # cells times dimensions: a few milliseconds
_ROWS_PER_CELL = 16  # of a tile, for each cell of a batch, so that few of those share a row


class Stripe(NamedTuple):
    """A row of tiles. Tile t is `cells[bounds[t]:bounds[t + 1]]`, shuffled."""

    cells: Kept
    bounds: Integers


def tile_stripe(
    stripe: int, pieces: Iterator[Piece], *, stripes: int, seed: int, store: SpillStore
) -> Stripe:
    sizes, packed = np.zeros(stripes, np.int64), []
    for piece in pieces:
        cells = np.empty(len(piece.columns), glove.CELL)
        tiles = np.empty(len(cells), np.uint16)
        glove.pack_cells(*piece, stripes.bit_length() - 1, cells, tiles, sizes)
        packed.append((cells.view(np.uint64), tiles))
    bounds = np.concatenate([[0], np.cumsum(sizes)])
    shuffled, filled = np.empty(bounds[-1], np.uint64), np.zeros(stripes, np.int64)
    for part in packed:
        glove.deal(*part, bounds, filled, random_key(seed, "deal", stripe), shuffled)
    return Stripe(store.put(shuffled.view(glove.CELL)), bounds)


class GloVeTrainer:
    """A step is one diagonal of tiles or, if they are large, a slice of each of them."""

    unit = "cells"

    def __init__(self, model: GloVe, run: Run, source: Any, warm_start: WarmStart) -> None:
        self._model, self._seed, self._pool = model, run.seed, run.pool
        self._stripes = stripes = self._tiled(run, source, len(warm_start.words))
        self.epochs = model.epochs or 0
        self.work = sum(int(stripe.bounds[-1]) for stripe in stripes)
        if not self.work:
            raise no_pairs_left(model)
        self._slices = -(-self.work * model.dim // (len(stripes) ** 2 * _NUMBERS_PER_TASK))
        self.steps = len(stripes) * self._slices
        self.diverged_above = 1e4  # an error of 100 in a logarithm
        # Each stripe's rows lie together, so that two threads never share a cache line.
        words = np.arange(len(warm_start.words))
        self._height = -(-len(words) // len(stripes))
        self._rows = words % len(stripes) * self._height + words // len(stripes)
        self._batch = min(glove.BATCH, -(-self._height // _ROWS_PER_CELL))
        self._scratch = [glove.new_scratch(model.dim) for _ in range(run.pool.threads)]
        self.tables = self._first_tables(warm_start)

    def _tiled(self, run: Run, source: Any, words: int) -> list[Stripe]:
        require_memory(
            3 * words * padded(self._model.dim) * 4,
            f"Tables of {words:,} rows and {self._model.dim:,} dimensions",
            "Use fewer dimensions, a higher minimum count or a maximum vocabulary.",
        )
        count = stripe_count(words)
        counter = None
        if isinstance(source, Corpus):
            counter = Counter(source, self._model, run, symmetric=self._model.symmetric)
        room = counter.spare_memory if counter else memory_budget(run)
        self._store = run.stack.enter_context(SpillStore(room))
        tile = partial(tile_stripe, stripes=count, seed=run.seed, store=self._store)
        if counter:
            return counter.count(tile)
        from wordvane.training.counts.sparse import stripe_pieces

        return run.pool.map(lambda _, at: tile(at, stripe_pieces(source, at, count)), range(count))

    def _first_tables(self, warm_start: WarmStart) -> dict[str, Floats]:
        size, dim, tables = self._height * len(self._stripes), self._model.dim, {}
        for name in ("input", "output"):
            tables[name] = new_table(size, dim)
            randomize(tables[name], dim, 0.5 / dim, generator(self._seed, name))
            extras = tables[f"{name}_extras"] = np.ones((size, 4), np.float32)
            extras[:, glove.BIAS] = 0
            extras[self._rows[warm_start.frozen], glove.MOVES] = 0
        for words, vectors, context in warm_start.known_rows():
            second = vectors / 2 if context is None else context
            tables["input"][self._rows[words], :dim] = vectors - second
            tables["output"][self._rows[words], :dim] = second
        return tables

    def advance(self, epoch: int, step: int) -> tuple[int, Loss]:
        count, model = len(self._stripes), self._model
        order = generator(self._seed, "order", epoch).permutation(self.steps)
        diagonal, part = divmod(int(order[step]), self._slices)
        W, C, word_extras, context_extras = (
            self.tables[name].reshape(count, self._height, -1)
            for name in ("input", "output", "input_extras", "output_extras")
        )
        assert model.x_max
        settings = (math.log(model.x_max), model.alpha, model.learning_rate, self._batch)

        def fit(worker: int, row: int) -> Loss:
            column, stripe = (row + diagonal) % count, self._stripes[row]
            first, last = stripe.bounds[column : column + 2].tolist()
            start, stop = (first + (last - first) * n // self._slices for n in (part, part + 1))
            cells = self._store.get(stripe.cells, start, stop)
            tables = (W[row], C[column], word_extras[row], context_extras[column])
            return Loss(
                glove.fit_cells(cells, *tables, *settings, self._scratch[worker]), len(cells)
            )

        return step + 1, Loss.of(self._pool.map(fit, range(count)))

    def trained(self, *, context: bool, final: bool) -> dict[str, Any]:
        dim = self._model.dim
        second = self.tables["output"][self._rows, :dim]
        if final:
            del self.tables["output"]
        matrix = self.tables["input"][self._rows, :dim]
        matrix += second
        return {"matrix": matrix, "context": second if context else None}
