"""Settings that follow the corpus. docs/performance.md has what they achieve."""

import dataclasses
from typing import TYPE_CHECKING, TypeVar

import numpy as np

from wordvane.training.models import CBOW, GloVe, Model, Word2Vec
from wordvane.util.arrays import Floats, Integers

if TYPE_CHECKING:
    from wordvane.corpus import Corpus

Settings = TypeVar("Settings", Word2Vec, GloVe)

_LEAST_SHARE_KEPT = 0.4


def keep_probabilities(counts: Integers | Floats, sample: float) -> Floats:
    """word2vec's chance of keeping each word: sqrt(t / f) + t / f, at most 1."""
    if sample == 0:
        return np.ones(len(counts))
    ratio = sample * counts.sum() / np.maximum(counts, 0.5)
    return np.minimum(1, np.sqrt(ratio) + ratio)


def resolved(model: Model, corpus: "Corpus") -> Model:
    """The model with every setting chosen."""
    if isinstance(model, GloVe):
        return for_glove(model, corpus.counts)
    return for_word2vec(model, corpus.counts)


def for_word2vec(model: Word2Vec, counts: Integers) -> Word2Vec:
    return _filled(
        model,
        epochs=_epochs(counts.sum(), at_16_million=10, least=5, most=40),
        learning_rate=0.05 if isinstance(model, CBOW) or model.subwords else 0.035,
        sample=_sample(counts, for_text=3e-4),
    )


def for_glove(model: GloVe, counts: Integers) -> GloVe:
    tokens = int(counts.sum())
    return _filled(
        model,
        epochs=_epochs(tokens, at_16_million=25, least=15, most=50),
        learning_rate=float(np.clip(round(0.15 * (16e6 / tokens) ** 0.25, 2), 0.05, 0.15)),
        x_max=float(np.clip(round(16 * (tokens / 16e6) ** 0.5), 10, 100)),
        sample=_sample(counts, for_text=1e-4),
    )


def _epochs(tokens: int, *, at_16_million: int, least: int, most: int) -> int:
    """Small corpora need many passes, but past `most` they overfit."""
    return int(np.clip(round(at_16_million * (16e6 / tokens) ** 0.4), least, most))


def _sample(counts: Integers, *, for_text: float) -> float:
    """What suits text, unless the vocabulary is so small that it would drop most tokens."""
    for sample in (for_text, 1e-3, 1e-2):
        if (keep_probabilities(counts, sample) * counts).sum() >= _LEAST_SHARE_KEPT * counts.sum():
            return sample
    return 0.0


def _filled(model: Settings, **defaults: float) -> Settings:
    unset = {name: value for name, value in defaults.items() if getattr(model, name) is None}
    return dataclasses.replace(model, **unset)  # type: ignore[arg-type]


def for_counts(model: GloVe, counts: Floats) -> GloVe:
    # A token of text adds about 5 to the counts at the default window.
    return for_glove(dataclasses.replace(model, sample=0), np.array([counts.sum() / 5 + 1]))
