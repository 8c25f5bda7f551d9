"""The result of a measure that is one number, with a score for every word."""

import dataclasses

from wordvane.util.arrays import Floats
from wordvane.util.results import Row, TabularResult
from wordvane.vectors.lookup import Lookup, missing_line, warn_each


@dataclasses.dataclass(frozen=True, repr=False)
class Measure(TabularResult):
    """A measure's `value`, which `float()` also gives, and the words' `scores` behind it.

    `bounds` is the range that the value can take, if it has one.
    """

    name: str
    value: float
    scores: dict[str, float]
    missing: list[str]
    substituted: dict[str, str]
    bounds: tuple[float, float] | None = None

    def __float__(self) -> float:
        return self.value

    def records(self) -> list[Row]:
        """One record for each word."""
        return [{"word": word, "score": score} for word, score in self.scores.items()]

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
) -> Measure:
    warn_each(lookup.notes)
    by_word = dict(zip(words, scores.tolist(), strict=True))
    return Measure(name, float(value), by_word, lookup.missing, lookup.substituted, bounds)
