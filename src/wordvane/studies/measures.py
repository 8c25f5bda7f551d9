"""The measures that a study follows: a function of the vectors, a pair of words or a WEAT."""

import dataclasses
import math
import numbers
import os
from collections.abc import Callable, Mapping
from typing import Any

from wordvane import bias
from wordvane.errors import WordvaneError
from wordvane.io.files import PathLike
from wordvane.vectors.core import Vectors, data_of
from wordvane.vectors.vocabulary import Case, Word, as_words

Measure = Callable[[Vectors], Any] | tuple[Word, Word] | bias.WeatTest | PathLike
Measures = Measure | Mapping[str, Measure]


@dataclasses.dataclass(frozen=True)
class Reading:
    """A measure's value on one set of vectors, with the details that its result gave."""

    name: str
    value: float
    interval: tuple[float, float] | None = None
    bounds: tuple[float, float] = (-math.inf, math.inf)  # the lowest and highest possible value
    words: tuple[str, ...] = ()  # the words that were measured, where known
    missing: tuple[str, ...] = ()
    substituted: dict[str, str] = dataclasses.field(default_factory=dict)


def readings(vectors: Vectors, measures: Measures, case: Case) -> list[Reading]:
    """Take the measures. A mapping, given or returned by a function, has a reading for each key."""
    if isinstance(measures, Mapping):
        if not measures:
            raise WordvaneError("There is nothing to measure. Give at least one measure.")
        return [
            dataclasses.replace(reading(vectors, measure, case), name=str(name))
            for name, measure in measures.items()
        ]
    if isinstance(measures, str | os.PathLike | bias.WeatTest):
        return [_reading("", bias.weat(vectors, measures, case=case))]
    if isinstance(measures, tuple | list) and len(measures) == 2:
        first, second = pair = as_words(measures)
        cosine = vectors.similarity(first, second, case=case)
        substituted = data_of(vectors).require(pair, case).substituted
        words = tuple(substituted.get(word, word) for word in pair)
        name = f"similarity of {first} and {second}"
        return [Reading(name, cosine, bounds=(-1, 1), words=words, substituted=substituted)]
    if not callable(measures):
        raise WordvaneError(
            "A measure is a function of the vectors, a pair of words, or a WEAT test or its name, "
            f"not {measures!r}."
        )
    result = measures(vectors)
    if isinstance(result, Mapping) and result:
        return [_reading(str(name), value) for name, value in result.items()]
    name = getattr(measures, "__name__", "")
    return [_reading(name if name.isidentifier() else "", result)]


def reading(vectors: Vectors, measure: Measure, case: Case) -> Reading:
    """The reading of a measure that must give one number."""
    first, *rest = readings(vectors, measure, case)
    if rest:
        raise WordvaneError(f"This measure must give one number, not {1 + len(rest)}.")
    return first


def _reading(name: str, result: Any) -> Reading:
    """A number, a WEAT's effect size, or a benchmark's score."""
    if isinstance(result, bias.WeatResult):
        used = [result.substituted.get(word, word) for each in result.sets for word in each.words]
        return Reading(
            name or f"effect size of {result.name}",
            result.effect_size,
            interval=result.interval,
            words=tuple(used),
            missing=tuple(result.missing),
            substituted=result.substituted,
        )
    name, value = name or "measure", getattr(result, "score", result)
    if not isinstance(value, numbers.Real) or not math.isfinite(value):
        raise WordvaneError(
            f"A measure must give a finite number, but {name!r} gave {repr(value)[:60]}."
        )
    missing, substituted = getattr(result, "missing", ()), getattr(result, "substituted", {})
    return Reading(name, float(value), missing=tuple(missing), substituted=substituted)
