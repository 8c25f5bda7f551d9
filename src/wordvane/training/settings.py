"""What every model's settings share: their checks, and what `train` asks of a model."""

import dataclasses
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any, ClassVar, Self

import numpy as np

from wordvane.errors import WordvaneError
from wordvane.util.arrays import Floats, Integers
from wordvane.util.validation import MAX_DIM, MAX_WINDOW, real_number, whole_number

if TYPE_CHECKING:
    from wordvane.corpus import Corpus

_LEAST_SHARE_KEPT = 0.4

Check = Callable[[str, Any], Any]


def _window(name: str, value: object) -> int | str:
    if isinstance(value, str):
        if value != "document":
            raise WordvaneError(f"{name} must be a whole number or 'document', not {value!r}.")
        return value
    return whole_number(name, value, 1, MAX_WINDOW)


def flag(name: str, value: object) -> bool:
    if not isinstance(value, bool):
        raise WordvaneError(f"{name} must be True or False, not {value!r}.")
    return value


@dataclasses.dataclass(frozen=True, kw_only=True)
class Model:
    """A model's settings. One left at None follows the corpus."""

    name: ClassVar[str]
    family: ClassVar[str]  # models whose output tables mean the same
    fits_counts: ClassVar[bool] = False  # to co-occurrence counts, and not to running text
    starts_warm: ClassVar[bool] = True  # whether it can go on from existing vectors
    context_share: ClassVar[float] = 0  # of a word's vector, the part in its output row
    checks: ClassVar[dict[str, Check]] = {
        "dim": partial(whole_number, most=MAX_DIM),
        "window": _window,
        "epochs": partial(whole_number, most=1_000_000),
        "learning_rate": partial(real_number, most=1e6),
        "sample": partial(real_number, zero=True, most=1),
    }

    dim: int = 100

    def __post_init__(self) -> None:
        for field in dataclasses.fields(self):
            value = getattr(self, field.name)
            if value is not None or field.default is not None:
                object.__setattr__(self, field.name, self.checks[field.name](field.name, value))

    def to_dict(self) -> dict[str, Any]:
        """The settings as plain data."""
        settings = dataclasses.asdict(self).items()
        return {name: list(v) if isinstance(v, tuple) else v for name, v in settings}

    def resolved(self, counts: Integers) -> Self:
        """The model with every setting chosen, for a corpus with these word counts."""
        raise NotImplementedError

    def resolved_for(self, corpus: "Corpus") -> Self:
        return self.resolved(corpus.counts)

    def table_bytes(self, words: int) -> int:
        return 3 * words * self.dim * 4

    def filled(self, **defaults: Any) -> Self:
        unset = {name: value for name, value in defaults.items() if getattr(self, name) is None}
        return dataclasses.replace(self, **unset)


def keep_probabilities(counts: Integers | Floats, sample: float) -> Floats:
    """word2vec's chance of keeping each word: sqrt(t / f) + t / f, at most 1."""
    if sample == 0:
        return np.ones(len(counts))
    ratio = sample * counts.sum() / np.maximum(counts, 0.5)
    return np.minimum(1, np.sqrt(ratio) + ratio)


def default_epochs(tokens: int, *, at_16_million: int, least: int, most: int) -> int:
    """Small corpora need many passes, but past `most` they overfit."""
    return int(np.clip(round(at_16_million * (16e6 / tokens) ** 0.4), least, most))


def default_sample(counts: Integers, *, for_text: float) -> float:
    """What suits text, unless the vocabulary is so small that it would drop most tokens."""
    for sample in (for_text, 1e-3, 1e-2):
        if (keep_probabilities(counts, sample) * counts).sum() >= _LEAST_SHARE_KEPT * counts.sum():
            return sample
    return 0.0
