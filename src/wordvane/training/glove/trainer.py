"""Fitting GloVe to tiles of cells.

The cells are cut into P × P tiles by (row mod P, column mod P). The tiles of one diagonal share
no row of either table, so threads need no locks and their number cannot change the result.
"""

import math
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from wordvane.kernels import glove
from wordvane.kernels.tables import new_table
from wordvane.training.glove.counting import Piece
from wordvane.training.glove.spill import Kept, SpillStore
from wordvane.training.loop import no_pairs_left
from wordvane.training.models import GloVe
from wordvane.training.seeding import generator, random_key
from wordvane.training.warm_start import WarmStart, randomize
from wordvane.training.word2vec.worker import Loss
from wordvane.util.arrays import Floats, Integers
from wordvane.util.threads import ThreadPool

_NUMBERS_A_TASK = 1 << 24  # cells times dimensions: a few milliseconds
_WEIGHTS_AT_ONCE = 256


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
    dealt, filled = np.empty(bounds[-1], np.uint64), np.zeros(stripes, np.int64)
    for part in packed:
        glove.deal(*part, bounds, filled, random_key(seed, "deal", stripe), dealt)
    return Stripe(store.put(dealt.view(glove.CELL)), bounds)


class GloVeTrainer:
    """A step is one diagonal of tiles or, if they are large, a slice of each of them."""

    unit = "cells"

    def __init__(
        self,
        model: GloVe,
        warm_start: WarmStart,
        stripes: list[Stripe],
        *,
        seed: int,
        store: SpillStore,
        pool: ThreadPool,
    ) -> None:
        self._model, self._stripes, self._seed = model, stripes, seed
        self._store, self._pool = store, pool
        self.work = sum(int(stripe.bounds[-1]) for stripe in stripes)
        if not self.work:
            raise no_pairs_left(model)
        self._slices = -(-self.work * model.dim // (len(stripes) ** 2 * _NUMBERS_A_TASK))
        self.steps = len(stripes) * self._slices
        self.diverged_above = 1e4  # an error of 100 in a logarithm
        # Each stripe's rows lie together, so that two threads never share a cache line.
        words = np.arange(len(warm_start.words))
        self._height = -(-len(words) // len(stripes))
        self._rows = words % len(stripes) * self._height + words // len(stripes)
        self.tables = self._first_tables(warm_start)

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
        settings = (model.dim, math.log(model.x_max), model.alpha, model.learning_rate)

        def fit(_: int, row: int) -> Loss:
            column, stripe = (row + diagonal) % count, self._stripes[row]
            first, last = stripe.bounds[column : column + 2].tolist()
            start, stop = (first + (last - first) * n // self._slices for n in (part, part + 1))
            cells = self._store.get(stripe.cells, start, stop)
            tables = (W[row], C[column], word_extras[row], context_extras[column])
            weights = np.zeros(_WEIGHTS_AT_ONCE, np.float32)
            return Loss(glove.fit_cells(cells, *tables, *settings, weights), len(cells))

        return step + 1, Loss.of(self._pool.map(fit, range(count)))

    def parts(self, *, context: bool, final: bool) -> dict[str, Any]:
        dim = self._model.dim
        second = self.tables["output"][self._rows, :dim]
        if final:
            del self.tables["output"]
        matrix = self.tables["input"][self._rows, :dim]
        matrix += second
        return {"matrix": matrix, "context": second if context else None}
