"""word2vec's two tables: how they start, and how they become vectors."""

from collections.abc import Callable
from typing import Any

import numpy as np

from wordvane.kernels.subwords import Composition, compose_words
from wordvane.kernels.tables import new_table, padded
from wordvane.training.run import Run
from wordvane.training.seeding import generator
from wordvane.training.warm_start import WarmStart, randomize
from wordvane.training.word2vec.subwords import inherited_ngrams, ngram_rows
from wordvane.util.arrays import Floats, row_blocks
from wordvane.util.machine import release_free_memory
from wordvane.util.validation import require_memory
from wordvane.vectors.core import data_of
from wordvane.vectors.subwords import CharacterNgrams


class Word2VecTables:
    """From scratch, `input` starts uniform in ±1/dim and `output` at zero."""

    def __init__(self, run: Run, copies: int, spare: Callable[[int], int]) -> None:
        """`spare` gives the spare rows for a table of so many. Memory must hold `copies` of all."""
        model, warm_start = run.model, run.warm_start
        self._model, self._words = model, len(warm_start.words)
        init, words, dim = warm_start.init, self._words, model.dim
        inherited = inherited_ngrams(model, None if init is None else data_of(init).subwords)
        frozen = np.zeros(words, bool)
        frozen[warm_start.frozen] = True
        self.composition: Composition | None = None
        rows = words
        if model.subwords:
            starts, pieces, self._used = ngram_rows(
                warm_start.words, model, warm_start.frozen, inherited
            )
            self.composition = Composition(starts, pieces, frozen)
            rows += len(self._used) + 1
        elif frozen.any():
            self.composition = Composition(
                np.arange(words + 1), np.arange(words, dtype=np.int32), frozen
            )
        require_memory(
            (copies * (rows + words) + spare(rows) + spare(words)) * padded(dim) * 4,
            f"Tables of {rows:,} rows and {dim:,} dimensions",
            "Use fewer dimensions, a higher minimum count or a maximum vocabulary.",
        )
        release_free_memory()  # that of reading the corpus, so that it does not add to the peak
        self.with_spare_rows = (
            new_table(rows + spare(rows), dim),
            new_table(words + spare(words), dim),
        )
        self.input, self.output = self.with_spare_rows[0][:rows], self.with_spare_rows[1][:words]
        # With subwords, the last row stands for the unused buckets, and stays zero.
        drawn = self.input[: rows - bool(model.subwords)]
        randomize(drawn, dim, 1 / dim, generator(run.seed, "input"))
        if inherited:
            buckets = np.arange(inherited.buckets) if inherited.used is None else inherited.used
            for block in row_blocks(len(buckets), dim):
                places = words + np.searchsorted(self._used, buckets[block])
                self.input[places, :dim] = inherited.table[block]
        self._start_from(warm_start)

    def _start_from(self, warm_start: WarmStart) -> None:
        dim = self._model.dim
        means = self._means() if self.composition and warm_start.init is not None else None
        for words, vectors, context in warm_start.known_rows():
            if means is None or self.composition is None:
                self.input[words, :dim] = vectors
            else:  # the word's own row makes up the difference
                pieces = np.diff(self.composition.starts)[words, None]
                self.input[words, :dim] += pieces * (vectors - means[words, :dim])
            if context is not None:
                self.output[words, :dim] = context

    def _means(self) -> Floats:
        means = new_table(self._words, self._model.dim)
        compose_words(self.input, self.composition, np.arange(self._words), means)
        return means

    def trained(self, *, context: bool, final: bool) -> dict[str, Any]:
        """Fields of `VectorData`. If `final`, they take over the tables' memory."""
        model, unpadded = self._model, _squeezed if final else _copied
        fields: dict[str, Any] = {"context": unpadded(self.output, model.dim) if context else None}
        if not isinstance(model.subwords, tuple):
            return fields | {"matrix": unpadded(self.input, model.dim)}
        matrix = _squeezed(self._means(), model.dim)
        ngrams = CharacterNgrams(
            table=unpadded(self.input[self._words :], model.dim),
            min_n=model.subwords[0],
            max_n=model.subwords[1],
            buckets=model.buckets,
            used=self._used,
        )
        return fields | {"matrix": matrix, "subwords": ngrams}


def _copied(table: Floats, dim: int) -> Floats:
    return table[:, :dim].copy()


def _squeezed(table: Floats, dim: int) -> Floats:
    """The table without its padding, in its own memory."""
    squeezed = table.reshape(-1)[: len(table) * dim].reshape(-1, dim)
    for block in row_blocks(len(table), 16 * dim):
        squeezed[block] = table[block, :dim].copy()
    return squeezed
