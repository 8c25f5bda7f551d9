"""Fitting GloVe to tiles of cells.

The cells are cut into P × P tiles by (row mod P, column mod P). The tiles of one diagonal share
no row of either table, so threads need no locks and their number cannot change the result.
"""

import math
from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np

from wordvane.kernels import glove
from wordvane.kernels.tables import new_table, padded
from wordvane.training.counts.counting import Counts, Piece
from wordvane.training.counts.spill import Kept, SpillStore
from wordvane.training.loop import no_pairs_left
from wordvane.training.loss import Loss
from wordvane.training.run import Run
from wordvane.training.seeding import generator, random_key
from wordvane.training.warm_start import WarmStart, randomize
from wordvane.util.arrays import Floats, Integers
from wordvane.util.validation import require_memory

_NUMBERS_PER_TASK = 1 << 24  # cells times dimensions: a few milliseconds
_ROWS_PER_CELL = 16  # of a tile, for each cell of a batch, so that few of those share a row


class Tiles(NamedTuple):
    """A row of tiles. Tile t is `cells[bounds[t]:bounds[t + 1]]`, shuffled."""

    cells: Kept
    bounds: Integers


def _tiled(counts: Counts, seed: int) -> list[Tiles]:
    store, side = SpillStore(counts.spare_memory), counts.stripes

    def tile(stripe: int, pieces: Iterable[Piece]) -> Tiles:
        sizes, packed = np.zeros(side, np.int64), []
        for piece in pieces:
            cells = np.empty(len(piece.columns), glove.CELL)
            tiles = np.empty(len(cells), np.uint16)
            glove.pack_cells(*piece, side.bit_length() - 1, cells, tiles, sizes)
            packed.append((cells.view(np.uint64), tiles))
        bounds = np.append(0, np.cumsum(sizes))
        shuffled, filled = np.empty(bounds[-1], np.uint64), np.zeros(side, np.int64)
        for part in packed:
            glove.deal(*part, bounds, filled, random_key(seed, "deal", stripe), shuffled)
        return Tiles(store.put(shuffled.view(glove.CELL)), bounds)

    return counts.map(tile)


class GloVeTrainer:
    """A step is one diagonal of tiles or, if they are large, a slice of each of them."""

    unit = "cells"
    diverged_above = 1e4  # an error of 100 in a logarithm

    def __init__(self, run: Run) -> None:
        model, words = run.model, np.arange(len(run.warm_start.words))
        require_memory(
            3 * len(words) * padded(model.dim) * 4,
            f"Tables of {len(words):,} rows and {model.dim:,} dimensions",
            "Use fewer dimensions, a higher minimum count or a maximum vocabulary.",
        )
        self._model, self._seed, self._pool = model, run.seed, run.pool
        self._stripes = stripes = _tiled(Counts(run), run.seed)
        self.epochs, self.work = model.epochs, sum(int(stripe.bounds[-1]) for stripe in stripes)
        if not self.work:
            raise no_pairs_left(model)
        self._slices = -(-self.work * model.dim // (len(stripes) ** 2 * _NUMBERS_PER_TASK))
        self.steps = len(stripes) * self._slices
        # Each stripe's rows lie together, so that two threads never share a cache line.
        self._height = -(-len(words) // len(stripes))
        self._rows = words % len(stripes) * self._height + words // len(stripes)
        self._batch = min(glove.BATCH, -(-self._height // _ROWS_PER_CELL))
        self._scratch = [glove.new_scratch(model.dim) for _ in range(run.pool.threads)]
        self.tables = self._first_tables(run.warm_start)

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
        settings = (math.log(model.x_max), model.alpha, model.learning_rate, self._batch)

        def fit(worker: int, row: int) -> Loss:
            column, stripe = (row + diagonal) % count, self._stripes[row]
            first, last = stripe.bounds[column : column + 2].tolist()
            start, stop = (first + (last - first) * n // self._slices for n in (part, part + 1))
            cells = stripe.cells[start:stop]
            tables = (W[row], C[column], word_extras[row], context_extras[column])
            loss = glove.fit_cells(cells, *tables, *settings, self._scratch[worker])
            return Loss(loss, len(cells))

        return step + 1, Loss.of(self._pool.map(fit, range(count)))

    def trained(self, *, context: bool, final: bool) -> dict[str, Any]:
        dim = self._model.dim
        second = self.tables["output"][self._rows, :dim]
        if final:
            del self.tables["output"]
        matrix = self.tables["input"][self._rows, :dim]
        matrix += second
        return {"matrix": matrix, "context": second if context else None}
