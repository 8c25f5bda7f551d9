"""The three models' settings. A setting left at None follows the corpus."""

import dataclasses
from collections.abc import Callable
from functools import partial
from typing import Any, ClassVar, Literal

from wordvane.errors import WordvaneError
from wordvane.util.validation import MAX_DIM, one_of, real_number, whole_number

MAX_WINDOW = 10_000
MAX_NEGATIVES = 1_000
MAX_NGRAM = 32


def _window(name: str, value: object) -> int | str:
    if isinstance(value, str):
        if value != "document":
            raise WordvaneError(f"{name} must be a whole number or 'document', not {value!r}.")
        return value
    return whole_number(name, value, 1, MAX_WINDOW)


def _flag(name: str, value: object) -> bool:
    if not isinstance(value, bool):
        raise WordvaneError(f"{name} must be True or False, not {value!r}.")
    return value


def _ngram_range(name: str, value: object) -> tuple[int, int] | bool:
    if isinstance(value, bool):
        return (3, 6) if value else False
    if not isinstance(value, tuple | list) or len(value) != 2:
        raise WordvaneError(f"{name} must be True, False or a range such as (3, 6), not {value!r}.")
    shortest = whole_number("The shortest n-gram", value[0], 1, MAX_NGRAM)
    return shortest, whole_number("The longest n-gram", value[1], shortest, MAX_NGRAM)


_CHECKS: dict[str, Callable[[str, Any], Any]] = {
    "dim": partial(whole_number, most=MAX_DIM),
    "window": _window,
    "epochs": partial(whole_number, most=1_000_000),
    "learning_rate": partial(real_number, most=1e6),
    "negatives": partial(whole_number, most=MAX_NEGATIVES),
    "sample": partial(real_number, zero=True, most=1),
    "subwords": _ngram_range,
    "buckets": partial(whole_number, most=2**30),
    "x_max": real_number,
    "alpha": partial(real_number, zero=True, most=10),
    "weighting": partial(one_of, choices=("distance", "flat")),
    "symmetric": _flag,
}


@dataclasses.dataclass(frozen=True, kw_only=True)
class _Settings:
    _name: ClassVar[str]

    def __post_init__(self) -> None:
        for field in dataclasses.fields(self):
            value = getattr(self, field.name)
            if value is not None or field.default is not None:
                object.__setattr__(self, field.name, _CHECKS[field.name](field.name, value))

    def to_dict(self) -> dict[str, Any]:
        """The settings as plain data."""
        settings = dataclasses.asdict(self).items()
        return {name: list(v) if isinstance(v, tuple) else v for name, v in settings}


@dataclasses.dataclass(frozen=True, kw_only=True)
class Word2Vec(_Settings):
    dim: int = 100
    window: int | Literal["document"] = 5
    epochs: int | None = None
    learning_rate: float | None = None
    negatives: int = 5
    sample: float | None = None
    subwords: bool | tuple[int, int] = False
    buckets: int = 2_000_000


class SkipGram(Word2Vec):
    """Skip-gram with negative sampling: each word predicts the words near it.

    `window` is the farthest reach on each side, or `"document"` for every other token of the line
    or token list. `sample` is the frequency above which words are thinned out; 0 keeps all.
    `subwords` is True for fastText's n-grams of 3 to 6 characters, or another range, hashed into
    `buckets` rows. A setting left at None follows the corpus.
    """

    _name = "skipgram"


class CBOW(Word2Vec):
    """Continuous bag of words: the mean of a window predicts its centre. Settings as `SkipGram`."""

    _name = "cbow"


@dataclasses.dataclass(frozen=True, kw_only=True)
class GloVe(_Settings):
    """GloVe: dot products are fitted to the logarithms of co-occurrence counts.

    A count x weighs min(1, (x / `x_max`) ** `alpha`) in the loss. A pair counts 1 / its distance,
    or 1 if `weighting` is `"flat"`, on both sides or, unless `symmetric`, on the left only.
    `sample` thins out common words before counting, as in word2vec; Stanford's tool has 0.
    A setting left at None follows the corpus.
    """

    _name = "glove"

    dim: int = 100
    window: int | Literal["document"] = 10
    epochs: int | None = None
    learning_rate: float | None = None
    x_max: float | None = None
    alpha: float = 0.75
    sample: float | None = None
    weighting: str = "distance"
    symmetric: bool = True


Model = Word2Vec | GloVe


def checked_model(model: object) -> Model:
    """The user's model, or the default."""
    if not isinstance(model, Word2Vec | GloVe | None):
        raise WordvaneError(f"model must be SkipGram(), CBOW() or GloVe(), not {model!r:.60}.")
    return model or SkipGram()
