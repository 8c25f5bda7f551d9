"""Words, or the rows of induced vectors, placed on an axis."""

import dataclasses
from typing import Any, NamedTuple

from wordvane.axes.anchors import RESAMPLES
from wordvane.axes.definition import AxisDefinition
from wordvane.axes.readings import Reading
from wordvane.errors import WordvaneError
from wordvane.pickles import public
from wordvane.util.citations import Citable
from wordvane.util.results import Row, TabularResult
from wordvane.vectors.core import Vectors
from wordvane.vectors.data import Matches
from wordvane.vectors.lookup import Lookup, missing_line, warn_each


@public
class Position(NamedTuple):
    """A word's cosine with an axis. One word a pole gives no interval."""

    word: str
    position: float
    low: float | None
    high: float | None


@dataclasses.dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class Positions(Citable, TabularResult):
    """Words' `positions` on an `axis`, in the order given. `result[word]` is one position."""

    axis: AxisDefinition
    positions: tuple[Position, ...]
    level: float
    seed: int
    missing: tuple[str, ...]
    substituted: dict[str, str]
    _given_rows: tuple[str, ...] = ()  # how they were made, if rows were placed and not words

    def __getitem__(self, word: str) -> float:
        return {each.word: each.position for each in self.positions}[word]

    def records(self) -> list[Row]:
        """One record for each word."""
        return [each._asdict() for each in self.positions]

    def readings(self) -> list[Reading]:
        """The numbers that a study follows: one for each word."""
        axis = self.axis
        return [
            Reading(
                word,
                position,
                None if low is None or high is None else (low, high),
                resampled="anchors",
                bounds=(-1, 1),
                words=(word, *axis.first, *axis.second),
                missing=(*self.missing, *axis.missing),
                substituted=axis.substituted | self.substituted,
                is_part=True,
                poles=axis.poles,
                reliability=axis.reliability,
                sentences=(*axis.definition(), "Positions are cosines with the axis."),
            )
            for word, position, low, high in self.positions
        ]

    def summary(self) -> str:
        axis, count = self.axis, len(self.positions)
        intervals = f"{100 * self.level:g}% intervals resample the anchors"
        if self.positions[0].low is None:
            intervals = "too few anchors for intervals"
        elif self._given_rows:
            intervals += " and not the text, so test a difference with regress(along=axis)"
        return (
            f"{count:,} {'row' if self._given_rows else 'word'}{'s' * (count > 1)} on {axis.name}, "
            f"from {axis.first[0]} (+) to {axis.second[0]} (-); {intervals}. "
            f"{axis.reliability_note()}"
        ).rstrip() + missing_line(self.missing)

    def method_sentences(self) -> list[str]:
        made = self.axis.method_sentences()
        sentences = [*made, *(each for each in self._given_rows if each not in made)]
        sentences.append("Positions are cosines with the axis.")
        if self.positions[0].low is not None:
            sentences.append(
                f"Their {100 * self.level:g}% intervals are Student's t times the deviation over "
                f"{RESAMPLES:,} resamples of the anchor {'pairs' if self.axis.paired else 'words'} "
                f"(seed {self.seed}), with the vectors held fixed."
            )
        if self.missing:
            sentences.append(f"Left out for lack of a vector: {', '.join(self.missing)}.")
        return sentences


def to_place(lookup: Lookup, words: Any) -> Matches:
    """The vectors of some words. The rows of a `Vectors` stand for themselves, under its labels."""
    if isinstance(words, Vectors):
        if words.dim != lookup.vectors.dim:
            raise WordvaneError(
                f"These rows have {words.dim} dimensions and the axis has {lookup.vectors.dim}. "
                "Induce them with the vectors that the axis was made from."
            )
        lookup, words = Lookup(words, "exact"), list(words.words)
    found = lookup.required(words, "The list of words")
    warn_each(lookup.notes)
    return found


def row_sentences(words: Any) -> tuple[str, ...]:
    """How the rows of a `Vectors` were made. Words need no sentence."""
    if not isinstance(words, Vectors):
        return ()
    induced = words.metadata.get("induced", {}).get("methods")
    return tuple(induced or ["The rows of other vectors were placed as they are."])
