"""The result of a measure that is one number, with a score for every word."""

import dataclasses
import math

from wordvane.axes.readings import Reading
from wordvane.bias.association import methods_text
from wordvane.util.arrays import Floats
from wordvane.util.citations import Citable
from wordvane.util.results import Row, TabularResult
from wordvane.vectors.lookup import Lookup, missing_line, warn_each


@dataclasses.dataclass(frozen=True, repr=False)
class Measure(TabularResult, Citable):
    """A measure's `value`, which `float()` also gives, and the words' `scores` behind it.

    `bounds` is the range that the value can take, if it has one.
    """

    name: str
    value: float
    scores: dict[str, float]
    missing: tuple[str, ...]
    substituted: dict[str, str]
    bounds: tuple[float, float] | None = None
    _definition: tuple[str, ...] = ()
    _sentences: tuple[str, ...] = ()

    def __float__(self) -> float:
        return self.value

    def records(self) -> list[Row]:
        """One record for each word."""
        return [{"word": word, "score": score} for word, score in self.scores.items()]

    def readings(self) -> list[Reading]:
        """The value, for `bootstrap` and `track`."""
        reading = Reading(
            self.name,
            self.value,
            bounds=self.bounds or (-math.inf, math.inf),
            words=tuple(self.scores),
            missing=self.missing,
            substituted=self.substituted,
            sentences=self._definition,
        )
        return [reading]

    def method_sentences(self) -> list[str]:
        return list(self._sentences)

    def summary(self) -> str:
        first = f"{self.name} of {len(self.scores):,} words: {self.value:.4g}"
        return first + missing_line(self.missing)


def reported(
    name: str,
    value: float,
    words: list[str],
    scores: Floats,
    lookup: Lookup,
    bounds: tuple[float, float] | None,
    *definition: str,
) -> Measure:
    """Warn of the lookup's notes, and make the result. `definition` is for its methods."""
    warn_each(lookup.notes)
    by_word, missing = dict(zip(words, scores.tolist(), strict=True)), tuple(lookup.missing)
    made = methods_text.paragraph(lookup, *definition, f"{name} is over {len(words):,} words.")
    return Measure(
        name, float(value), by_word, missing, lookup.substituted, bounds, definition, made
    )
