"""The measures that a study follows, and the numbers in their results."""

import dataclasses
import math
import numbers
import os
from collections.abc import Callable, Mapping
from typing import Any

from wordvane import bias
from wordvane.axes.axis import Axis, Positions
from wordvane.bias.association.battery import WefatResult
from wordvane.bias.association.measure_result import Measure as Scores
from wordvane.bias.directions import Leanings
from wordvane.errors import WordvaneError
from wordvane.io.files import PathLike
from wordvane.vectors.core import Vectors, data_of
from wordvane.vectors.lookup import Words
from wordvane.vectors.vocabulary import Case, Word, as_words

Measure = (
    Callable[[Vectors], Any] | tuple[Word, Word] | tuple[Axis, Words] | bias.WeatTest | PathLike
)
Measures = Measure | Mapping[str, Measure]

_UNBOUNDED = (-math.inf, math.inf)
_WEAT = "WEAT effect sizes follow Caliskan et al. 2017."


@dataclasses.dataclass(frozen=True)
class Reading:
    """A measure's value on one set of vectors, with the details that its result gave."""

    name: str
    value: float
    interval: tuple[float, float] | None = None
    resampled: str | None = None  # what that interval varies
    bounds: tuple[float, float] = _UNBOUNDED  # the lowest and highest possible value
    words: tuple[str, ...] = ()  # the words that were measured, where known
    missing: tuple[str, ...] = ()
    substituted: dict[str, str] = dataclasses.field(default_factory=dict)
    is_part: bool = False  # one of a result's words or tests, whose name it always keeps
    poles: tuple[str, str] | None = None  # the first word of each, for a position on an axis
    sentences: tuple[str, ...] = ()  # for a methods paragraph


def readings(
    vectors: Vectors, measures: Measures, case: Case, level: float = 0.95
) -> list[Reading]:
    """Take the measures. A mapping, given or returned by a function, has a reading for each key."""
    if isinstance(measures, Mapping):
        if not measures:
            raise WordvaneError("There is nothing to measure. Give at least one measure.")
        return [
            each
            for name, measure in measures.items()
            for each in _named(str(name), readings(vectors, measure, case, level))
        ]
    if isinstance(measures, str | os.PathLike | bias.WeatTest):
        return _read(bias.weat(vectors, measures, case=case), "")
    if isinstance(measures, Axis):
        raise WordvaneError("An axis needs words to place on it. Give (axis, words).")
    if isinstance(measures, tuple | list) and len(measures) == 2:
        if isinstance(measures[0], Axis):
            return _read(measures[0].of(vectors).project(measures[1], level=level), "")
        first, second = pair = as_words(measures)  # type: ignore[arg-type]
        cosine = vectors.similarity(first, second, case=case)
        found = data_of(vectors).require(pair, case)
        name, words = f"similarity of {first} and {second}", tuple(found.spellings)
        return [Reading(name, cosine, bounds=(-1, 1), words=words, substituted=found.substituted)]
    if not callable(measures):
        raise WordvaneError(
            "A measure is a function of the vectors, a pair of words, an axis with words, or a "
            f"WEAT test or its name, not {measures!r:.80}."
        )
    result = measures(vectors)
    if isinstance(result, Mapping) and result:
        named = [(str(name), value) for name, value in result.items()]
        return [each for name, value in named for each in _named(name, _read(value, name))]
    name = getattr(measures, "__name__", "")
    return _read(result, name if name.isidentifier() else "")


def reading(vectors: Vectors, measure: Measure, case: Case) -> Reading:
    """The reading of a measure that must give one number."""
    return _only(readings(vectors, measure, case))


def _only(found: list[Reading]) -> Reading:
    if len(found) > 1:
        raise WordvaneError(f"This measure must give one number, not {len(found)}.")
    return found[0]


def _named(name: str, found: list[Reading]) -> list[Reading]:
    if found[0].is_part:
        return [dataclasses.replace(each, name=f"{name}: {each.name}") for each in found]
    return [dataclasses.replace(_only(found), name=name)]


def _read(result: Any, name: str) -> list[Reading]:
    """The number in a result, or one for each of its words or tests."""
    substituted = getattr(result, "substituted", {})
    shared: dict[str, Any] = {
        "missing": tuple(getattr(result, "missing", ())),
        "substituted": substituted,
    }

    def spelt(*words: str) -> tuple[str, ...]:
        return tuple(substituted.get(word, word) for word in words)

    if isinstance(result, Positions):
        shared["missing"] += tuple(result.axis.missing)
        shared["substituted"] = substituted = result.axis.substituted | substituted
        shared |= {"bounds": (-1, 1), "is_part": True, "resampled": "anchors"}
        shared["poles"] = (result.axis.first[0], result.axis.second[0])
        shared["sentences"] = (*result.axis.definition(), "Positions are cosines with the axis.")
        return [
            Reading(
                word,
                position,
                None if low is None or high is None else (low, high),
                words=spelt(word, *result.axis.first, *result.axis.second),
                **shared,
            )
            for word, position, low, high in result.positions
        ]
    if isinstance(result, Leanings | WefatResult):
        scores = (
            result.projections.items()
            if isinstance(result, Leanings)
            else [(each.word, each.effect_size) for each in result.scores]
        )
        return [Reading(w, value, words=spelt(w), is_part=True, **shared) for w, value in scores]
    if isinstance(result, bias.Battery) and result.results:
        tests = [_read(test, "")[0] for test in result]
        return [dataclasses.replace(test, is_part=True, **shared) for test in tests]

    shared["bounds"] = getattr(result, "bounds", None) or _UNBOUNDED
    if isinstance(result, bias.WeatResult):
        name = name or f"effect size of {result.name}"
        shared["words"] = spelt(*(word for each in result.sets for word in each.words))
        shared |= {"interval": result.interval, "resampled": "target words", "sentences": (_WEAT,)}
        return [Reading(name, result.effect_size, **shared)]
    if isinstance(result, Scores):
        return [Reading(name or result.name, result.value, words=spelt(*result.scores), **shared)]
    name, value = name or "measure", getattr(result, "score", result)
    if not isinstance(value, numbers.Real) or not math.isfinite(value):
        raise WordvaneError(
            f"A measure must give a finite number, but {name!r} gave {repr(value)[:60]}."
        )
    return [Reading(name, float(value), **shared)]
