"""What all measurements on lists of words share: their record, their methods and their readings."""

import dataclasses
import math
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from wordvane.errors import quoted
from wordvane.util.citations import Citable
from wordvane.util.results import TabularResult
from wordvane.vectors.core import data_of
from wordvane.vectors.lookup import Lookup, warn_each
from wordvane.vectors.methods_text import vector_sentences


@dataclasses.dataclass(frozen=True)
class Reading:
    """One number of a result, which a study follows through many models."""

    name: str
    value: float
    interval: tuple[float, float] | None = None
    resampled: str | None = None  # what that interval varies
    bounds: tuple[float, float] = (-math.inf, math.inf)  # the lowest and highest possible value
    words: tuple[str, ...] = ()  # the words that were measured, as they were asked for
    missing: tuple[str, ...] = ()
    substituted: dict[str, str] = dataclasses.field(default_factory=dict)
    is_part: bool = False  # one of a result's words or tests, whose name it always keeps
    is_effect_size: bool = False  # a difference divided by a standard deviation
    poles: tuple[str, str] | None = None  # the first word of each, for a position on an axis
    reliability: float | None = None  # of that axis
    sentences: tuple[str, ...] = ()  # for a methods paragraph


@dataclasses.dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class Measurement(Citable, TabularResult):
    """A result with the words that were `missing`, and those `substituted` by another spelling."""

    missing: tuple[str, ...]
    substituted: dict[str, str]
    _sentences: Sequence[str] = ()

    def method_sentences(self) -> list[str]:
        return list(self._sentences)

    def _reading(self, name: str, value: float, **details: Any) -> Reading:
        return Reading(name, value, missing=self.missing, substituted=self.substituted, **details)


def record(lookup: Lookup, sentences: Iterable[str] = ()) -> dict[str, Any]:
    """The fields of a `Measurement` whose words all went through one lookup."""
    return {
        "missing": tuple(lookup.missing),
        "substituted": lookup.substituted,
        "_sentences": tuple(sentences),
    }


def reported(lookup: Lookup, *procedure: str) -> dict[str, Any]:
    """Warn of a lookup's notes, and give its `record` with a whole methods paragraph."""
    warn_each(lookup.notes)
    words = word_sentences(lookup.missing, lookup.substituted)
    return record(lookup, dict.fromkeys([*origin(lookup), *procedure, *words, *lookup.notes]))


def origin(lookup: Lookup) -> list[str]:
    """Where the vectors came from, and the words that a lookup added to those listed."""
    sentences = vector_sentences(data_of(lookup.vectors))
    if lookup.unknown == "compose":
        sentences.append("Words outside the vocabulary were composed from subwords.")
    if lookup.stems:
        sentences.append(f"A stem stood for all words that begin so: {quoted(lookup.stems, 20)}.")
    return sentences


def word_sentences(missing: Sequence[str], substituted: Mapping[str, str]) -> list[str]:
    """The words that were not used as they were listed."""
    sentences = [f"Left out for lack of a vector: {quoted(missing, 50)}."] if missing else []
    if pairs := [f"{asked!r} as {found!r}" for asked, found in substituted.items()]:
        rest = f", and {len(pairs) - 5:,} more" if len(pairs) > 5 else ""
        sentences.append(f"Found under another spelling: {', '.join(pairs[:5])}{rest}.")
    return sentences
