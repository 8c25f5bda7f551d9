"""Draws the documents of each run of a study, and trains on them without copying the text."""

import dataclasses
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from wordvane.corpus import Corpus, CorpusData, corpus_data, corpus_of
from wordvane.training import train
from wordvane.training.models import Model
from wordvane.training.seeding import generator, random_key
from wordvane.util.arrays import Integers
from wordvane.vectors.core import Vectors, from_data
from wordvane.vectors.data import VectorData


class Sample(NamedTuple):
    """One run's name, its training seed, and a function that draws its documents (None for all)."""

    name: str
    seed: int
    draw: Callable[[], Integers] | None
    origin: dict[str, Any] | None = None  # of the drawn documents, if it is not the corpus's

    def trained(self, corpus: CorpusData, model: Model, memory: int | None = None) -> Vectors:
        """Train on the drawn documents, with their own counts but the whole's vocabulary."""
        view = corpus if self.draw is None else corpus.with_documents(self.draw())
        return train(
            corpus_of(dataclasses.replace(view, origin=self.origin or view.origin)),
            model,
            seed=self.seed,
            threads=1,
            memory=memory,
            progress=False,
            keep_context=False,
        )


def crossed_prefix(number: int) -> str:
    """How the names begin of the runs for each of several units that cross."""
    return f"crossed-{number}-" if number else ""


def resamples(units: Integers, runs: int, seed: int, prefix: str = "") -> list[Sample]:
    """Draws of as many units with replacement. `units` gives each document's."""
    return [
        _sample(f"{prefix}run-{run:03}", seed, partial(_with_replacement, units, seed, run))
        for run in range(1, runs + 1)
    ]


def splits(units: Integers, old: int, shuffles: int, seed: int, prefix: str = "") -> list[Sample]:
    """In pairs: the first `old` documents and those after them, then random splits of the units."""
    return [
        _sample(
            f"{prefix}shuffle-{shuffle:03}-{side}" if shuffle else side,
            seed,
            partial(_side, units, old, side, seed, shuffle),
        )
        for shuffle in range(shuffles + 1)
        for side in ("old", "new")
    ]


def placeholder_vectors(corpus: Corpus | CorpusData) -> Vectors:
    """Random vectors for a corpus's words, so that a misspelt word fails before any training."""
    corpus = corpus_data(corpus) if isinstance(corpus, Corpus) else corpus
    data = VectorData(
        words=corpus.words,
        matrix=np.random.default_rng(0).standard_normal((len(corpus.words), 8), np.float32),
        counts=corpus.counts,
        phrases=corpus.phrase_joiner,
        metadata={"tokenizer": corpus.tokenizer.to_dict()},
    )
    return from_data(data)


def _sample(name: str, seed: int, draw: Callable[[], Integers]) -> Sample:
    return Sample(name, random_key(seed, name) >> 32, draw)


def _with_replacement(units: Integers, seed: int, run: int) -> Integers:
    sizes, by_unit = np.bincount(units), np.argsort(units, kind="stable")
    drawn = generator(seed, "resample", run).integers(len(sizes), size=len(sizes))
    # Each drawn unit's documents are a stretch of `by_unit`.
    shifts = sizes.cumsum()[drawn] - sizes[drawn].cumsum()
    return by_unit[np.arange(sizes[drawn].sum()) + np.repeat(shifts, sizes[drawn])]


def _side(units: Integers, old: int, side: str, seed: int, shuffle: int) -> Integers:
    """Units of one side are dealt anew, as many to each. A unit of both swaps its sides or not."""
    is_old = np.arange(len(units)) < old
    if shuffle:
        rng, count = generator(seed, "shuffle", shuffle), units.max() + 1
        was_old, was_new = (
            np.bincount(each, minlength=count) > 0 for each in np.split(units, [old])
        )
        single = np.flatnonzero(was_old != was_new)
        dealt_old = np.zeros(count, bool)
        dealt_old[rng.permutation(single)[: was_old[single].sum()]] = True
        moves = np.where(was_old == was_new, rng.random(count) < 0.5, dealt_old != was_old)
        is_old ^= moves[units]
    return np.flatnonzero(is_old == (side == "old"))
