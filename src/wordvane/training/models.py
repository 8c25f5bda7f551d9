"""The models that are fitted to counts, and the list of all. word2vec's are in its folder."""

import dataclasses
from functools import partial
from typing import Literal, Self

import numpy as np

from wordvane.errors import WordvaneError
from wordvane.pickles import public
from wordvane.training.settings import Model as Model
from wordvane.training.settings import default_epochs, default_sample, flag
from wordvane.training.word2vec.settings import CBOW, SkipGram
from wordvane.util.arrays import Integers
from wordvane.util.validation import one_of, real_number


@public
@dataclasses.dataclass(frozen=True, kw_only=True)
class GloVe(Model):
    """GloVe: dot products are fitted to the logarithms of co-occurrence counts.

    A count x weighs min(1, (x / `x_max`) ** `alpha`) in the loss. A pair counts 1 / its distance,
    or 1 if `weighting` is `"flat"`, on both sides or, unless `symmetric`, on the left only.
    `sample` thins out common words before counting, as in word2vec; Stanford's tool has 0.
    A setting left at None follows the corpus.
    """

    name = family = "glove"
    fits_counts = True
    context_share = 0.5
    checks = Model.checks | {
        "x_max": real_number,
        "alpha": partial(real_number, zero=True, most=10),
        "weighting": partial(one_of, choices=("distance", "flat")),
        "symmetric": flag,
    }

    window: int | Literal["document"] = 10
    epochs: int | None = None
    learning_rate: float | None = None
    x_max: float | None = None
    alpha: float = 0.75
    sample: float | None = None
    weighting: str = "distance"
    symmetric: bool = True

    def resolved(self, counts: Integers) -> Self:
        tokens = int(counts.sum())
        return self.filled(
            epochs=default_epochs(tokens, at_16_million=25, least=15, most=50),
            learning_rate=float(np.clip(round(0.15 * (16e6 / tokens) ** 0.25, 2), 0.05, 0.15)),
            x_max=float(np.clip(round(16 * (tokens / 16e6) ** 0.5), 10, 100)),
            sample=default_sample(counts, for_text=1e-4),
        )


@public
@dataclasses.dataclass(frozen=True, kw_only=True)
class SVD(Model):
    """A truncated SVD of positive PMI (Levy, Goldberg and Dagan 2015), which suits small corpora.

    A cell is max(0, log(P(w, c) / (P(w) P(c) `shift`))), where P(c) follows the counts raised to
    `smoothing`. The vectors are U Σ ** `power`. Pairs are counted as for `GloVe`.
    """

    name = family = "svd"
    fits_counts = True
    starts_warm = False
    symmetric = True
    checks = Model.checks | {
        "smoothing": partial(real_number, zero=True, most=1),
        "shift": real_number,
        "power": partial(real_number, zero=True, most=1),
        "weighting": partial(one_of, choices=("distance", "flat")),
    }

    window: int | Literal["document"] = 10
    smoothing: float = 0.75
    shift: float = 1
    power: float = 0.5
    sample: float = 0
    weighting: str = "distance"

    def resolved(self, counts: Integers) -> Self:
        return self


MODELS: dict[str, type[Model]] = {model.name: model for model in (SkipGram, CBOW, GloVe, SVD)}


def checked_model(model: object) -> Model:
    """The user's model, or the default."""
    if not isinstance(model, Model | None):
        *others, last = (f"{kind.__name__}()" for kind in MODELS.values())
        raise WordvaneError(f"model must be {', '.join(others)} or {last}, not {model!r:.60}.")
    return model or SkipGram()
