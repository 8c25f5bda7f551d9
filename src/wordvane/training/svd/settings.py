"""The settings of the SVD model."""

import dataclasses
from functools import partial
from typing import Literal, Self

from wordvane.pickles import public
from wordvane.training.settings import Model
from wordvane.util.arrays import Integers
from wordvane.util.validation import one_of, real_number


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
