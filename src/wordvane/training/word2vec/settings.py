"""The settings of skip-gram and CBOW, and their defaults."""

import dataclasses
import numbers
from functools import partial
from typing import TYPE_CHECKING, Literal, Self

import numpy as np

from wordvane.corpus import corpus_data
from wordvane.errors import WordvaneError
from wordvane.pickles import public
from wordvane.training.settings import Model, default_epochs, default_sample, flag
from wordvane.util.arrays import Integers
from wordvane.util.validation import whole_number
from wordvane.vectors.item_ranking import default_noise_exponent

if TYPE_CHECKING:
    from wordvane.corpus import Corpus

MAX_NEGATIVES = 1_000
MAX_NGRAM = 32


def _ngram_range(name: str, value: object) -> tuple[int, int] | bool:
    if isinstance(value, bool):
        return (3, 6) if value else False
    if not isinstance(value, tuple | list) or len(value) != 2:
        raise WordvaneError(f"{name} must be True, False or a range such as (3, 6), not {value!r}.")
    shortest = whole_number("The shortest n-gram", value[0], 1, MAX_NGRAM)
    return shortest, whole_number("The longest n-gram", value[1], shortest, MAX_NGRAM)


def _exponent(name: str, value: object) -> float:
    if isinstance(value, bool) or not (isinstance(value, numbers.Real) and abs(float(value)) <= 2):
        raise WordvaneError(f"{name} must be a number from -2 to 2, not {value!r}.")
    return float(value)


@dataclasses.dataclass(frozen=True, kw_only=True)
class Word2Vec(Model):
    family = "word2vec"
    averages_window = False  # into one input, as CBOW does
    checks = Model.checks | {
        "negatives": partial(whole_number, most=MAX_NEGATIVES),
        "subwords": _ngram_range,
        "buckets": partial(whole_number, most=2**30),
        "noise_exponent": _exponent,
        "combine": flag,
    }

    window: int | Literal["document"] = 5
    epochs: int | None = None
    learning_rate: float | None = None
    negatives: int = 5
    sample: float | None = None
    subwords: bool | tuple[int, int] | None = None
    buckets: int = 2_000_000
    noise_exponent: float | None = None
    combine: bool = False

    def resolved(self, counts: Integers) -> Self:
        return self.filled(
            epochs=default_epochs(counts.sum(), at_16_million=10, least=5, most=40),
            learning_rate=0.05 if self.averages_window or self.subwords else 0.035,
            sample=default_sample(counts, for_text=3e-4),
            subwords=False,
            noise_exponent=default_noise_exponent(bool(self.subwords)),
        )

    def resolved_for(self, corpus: "Corpus") -> Self:
        from wordvane.training.word2vec import repetition

        model, counts = self, corpus.counts
        if repetition.is_repetitive(counts):
            if not repetition.has_stop_words(counts):
                model = model.filled(sample=0)
            if self.epochs is None and self.window != "document":  # A basket has no transitions.
                # CBOW learns half as much from a pass.
                most = repetition.most_epochs(corpus_data(corpus).stream, counts) * (
                    1 + self.averages_window
                )
                usual = self.resolved(counts).epochs or 1
                model = model.filled(epochs=int(np.clip(round(most), 1, usual)))
        return model.resolved(counts)

    def table_bytes(self, words: int) -> int:
        return super().table_bytes(words) + (self.buckets * self.dim * 4 if self.subwords else 0)


@public
class SkipGram(Word2Vec):
    """Skip-gram with negative sampling: each word predicts the words near it.

    `window` is the farthest reach on each side, or `"document"` for every other token of the line
    or token list. `sample` is the frequency above which words are thinned out; 0 keeps all.
    `subwords` is True for fastText's n-grams of 3 to 6 characters, or another range, hashed into
    `buckets` rows. By default there are none, or those of `train`'s `init`. Negatives are drawn by
    count ** `noise_exponent`: by default 0.75, or 0.5 with subwords. `combine` gives the sum of
    the input and output tables, centred, which helps on small corpora. A setting left at None
    follows the corpus.
    """

    name = "skipgram"


@public
class CBOW(Word2Vec):
    """Continuous bag of words: the mean of a window predicts its centre. Settings as `SkipGram`."""

    name = "cbow"
    averages_window = True
