"""Draws the documents of each run of a study, and trains on them without copying the text."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from wordvane.corpus import Corpus
from wordvane.errors import WordvaneError, warn
from wordvane.training import train
from wordvane.training.models import Model
from wordvane.training.seeding import generator, random_key
from wordvane.util.arrays import Integers
from wordvane.vectors.core import Vectors, from_data
from wordvane.vectors.data import VectorData

LEAST_DOCUMENTS = 10
_AMPLE_DOCUMENTS = 30


class Sample(NamedTuple):
    """One run's name, its training seed, and a function that draws its documents (None for all)."""

    name: str
    seed: int
    draw: Callable[[], Integers] | None

    def trained(self, corpus: Corpus, model: Model, memory: int | None = None) -> Vectors:
        view = self.of(corpus)
        return train(
            view,
            model,
            seed=self.seed,
            threads=1,
            memory=memory,
            progress=False,
            keep_context=False,
        )

    def of(self, corpus: Corpus) -> Corpus:
        """The drawn documents, with their own counts but the whole corpus's vocabulary."""
        return corpus if self.draw is None else corpus._with_documents(self.draw())


def resamples(documents: int, runs: int, seed: int) -> list[Sample]:
    """The whole corpus, then draws of as many documents with replacement."""
    drawn = [
        _sample(f"run-{run:03}", seed, partial(_with_replacement, documents, seed, run))
        for run in range(1, runs + 1)
    ]
    return [Sample("whole", seed, None), *drawn]


def splits(old: int, new: int, shuffles: int, seed: int) -> list[Sample]:
    """In pairs: the first `old` documents and the `new` after them, then random such splits."""
    return [
        _sample(
            f"shuffle-{shuffle:03}-{side}" if shuffle else side,
            seed,
            partial(_side, old + new, places, seed, shuffle),
        )
        for shuffle in range(shuffles + 1)
        for side, places in (("old", slice(old)), ("new", slice(old, None)))
    ]


def require_documents(corpus: Corpus, purpose: str) -> None:
    """Refuse a corpus with too few documents to resample or shuffle, and warn of few."""
    count = corpus._document_count
    finer = (
        'Split the text into more, or make each line one with documents="lines" '
        "(--documents lines)."
    )
    if count < LEAST_DOCUMENTS:
        raise WordvaneError(
            f"There are too few documents to {purpose}: {count}, where it takes at least "
            f"{LEAST_DOCUMENTS}. {finer}"
        )
    if count < _AMPLE_DOCUMENTS:
        warn(f"With only {count} documents to {purpose}, the estimate of chance is rough. {finer}")


def placeholder_vectors(corpus: Corpus) -> Vectors:
    """Dummy vectors for a corpus's words, so that a misspelt word fails before any training."""
    data = VectorData(
        words=corpus.words,
        matrix=np.ones((len(corpus.words), 1), np.float32),
        counts=corpus.counts,
        phrases=corpus._phrase_joiner,
        metadata={"tokenizer": corpus.tokenizer.to_dict()},
    )
    return from_data(data)


def _sample(name: str, seed: int, draw: Callable[[], Integers]) -> Sample:
    return Sample(name, random_key(seed, name) >> 32, draw)


def _with_replacement(documents: int, seed: int, run: int) -> Integers:
    return generator(seed, "resample", run).integers(documents, size=documents)


def _side(documents: int, places: slice, seed: int, shuffle: int) -> Integers:
    if not shuffle:
        return np.arange(documents)[places]
    return np.sort(generator(seed, "shuffle", shuffle).permutation(documents)[places])
