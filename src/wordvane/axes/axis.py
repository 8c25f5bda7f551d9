"""An axis between two poles of words (Kozlowski, Taddy and Evans 2019)."""

import dataclasses
from typing import Any

import numpy as np

from wordvane.axes.anchors import Anchors
from wordvane.axes.definition import AxisDefinition
from wordvane.axes.groups import note_reversed, required_groups
from wordvane.axes.positions import Position, Positions, row_sentences, to_place
from wordvane.axes.validation import Validation, validate
from wordvane.errors import WordvaneError, quoted
from wordvane.inputs import as_pairs, as_ratings
from wordvane.pickles import public
from wordvane.util.arrays import read_only
from wordvane.util.validation import check_level, whole_number
from wordvane.vectors.core import Vectors, data_of
from wordvane.vectors.lookup import ROUNDING, Lookup, cleaned, warn_each
from wordvane.vectors.vocabulary import Case


@public
@dataclasses.dataclass(frozen=True, repr=False, eq=False, init=False)
class Axis(AxisDefinition):
    """The direction from the words of `second` to those of `first`, which is the positive pole.

    `vector` is the mean of the first pole's unit vectors less the second's, at unit length. A pole
    is a word, a list, or a list's file. A missing word is left out, and listed in `missing`. If
    the poles are `paired`, word by word, it takes its partner with it. The rows are the anchors,
    each with its agreement with the others.

    >>> vectors = Vectors(["rich", "poor", "yacht"], [[1, 1], [-1, 1], [3, 4]])
    >>> round(Axis(vectors, "rich", "poor").project("yacht")["yacht"], 3)
    0.6
    """

    def __init__(
        self,
        vectors: Vectors,
        first: Any,
        second: Any,
        *,
        paired: bool = False,
        name: str | None = None,
        case: Case = "auto",
        unknown: str = "missing",
    ) -> None:
        lookup = Lookup(vectors, case, unknown)
        asked = (
            cleaned(first, "The first pole", vectors.words),
            cleaned(second, "The second pole", vectors.words),
        )
        high, low, anchors = (_find_pairs if paired else _find_lists)(lookup, *asked)
        length = np.linalg.norm(anchors.difference)
        if length <= ROUNDING:
            raise WordvaneError(
                f"{quoted(high)} and {quoted(low)} point the same way, so they define no axis. "
                "Choose words that differ."
            )
        warn_each(lookup.notes)
        super().__init__(
            name=f"{high[0]}–{low[0]}" if name is None else str(name),
            first=tuple(high),
            second=tuple(low),
            paired=paired,
            vector=read_only(anchors.difference / length),
            missing=tuple(lookup.missing),
            substituted=lookup.substituted,
            _asked=asked,
            _anchors=anchors,
            _lookup=lookup,
        )

    @classmethod
    def from_pairs(
        cls,
        vectors: Vectors,
        pairs: Any,
        *,
        name: str | None = None,
        case: Case = "auto",
        unknown: str = "missing",
        encoding: str | None = None,
    ) -> "Axis":
        """An axis from pairs such as `("rich", "poor")`, or a table or file with a pair a row.

        A missing word takes its partner with it, and intervals resample whole pairs.
        """
        first, second = zip(*dict.fromkeys(as_pairs(pairs, encoding=encoding)), strict=True)
        return cls(vectors, first, second, paired=True, name=name, case=case, unknown=unknown)

    def of(self, vectors: Vectors) -> "Axis":
        """The axis of the same anchors in other vectors."""
        if vectors is self._lookup.vectors:
            return self
        rules: dict[str, Any] = {"case": self._lookup.case, "unknown": self._lookup.unknown}
        return Axis(vectors, *self._asked, paired=self.paired, name=self.name, **rules)

    def project(self, words: Any, *, level: float = 0.95, seed: int = 0) -> Positions:
        """Each word's cosine with the axis, and an interval from resampling the anchors.

        Given `Vectors` in the axis's space, such as those of `induce`, it places their rows.
        """
        check_level(level)
        found = to_place(self._lookup.fresh(), words)
        positions = (found.units @ self.vector).clip(-1, 1)
        margins = self._anchors.margins(found.units, level, whole_number("seed", seed, 0))
        lows = highs = [None] * len(positions)
        if margins is not None:
            lows, highs = ((positions + each).clip(-1, 1).tolist() for each in (-margins, margins))
        return Positions(
            axis=self,
            positions=tuple(map(Position, found.words, positions.tolist(), lows, highs)),
            level=level,
            seed=seed,
            missing=tuple(found.missing),
            substituted=found.substituted,
            _given_rows=row_sentences(words),
        )

    def validate(
        self, ratings: Any, column: str | int | None = None, *, encoding: str | None = None
    ) -> Validation:
        """Correlate words' positions with people's ratings of them, leaving out the anchors.

        `ratings` is a mapping from words to numbers, a table, or its file. `column` chooses among
        several columns of numbers, by heading or by position from 1.
        """
        return validate(
            self, self._lookup.fresh(), as_ratings(ratings, column=column, encoding=encoding)
        )


def _find_lists(
    lookup: Lookup, first: list[str], second: list[str]
) -> tuple[list[str], list[str], Anchors]:
    poles = []
    for words, label in ((first, "The first pole"), (second, "The second pole")):
        if len(words) == 1 and not lookup.find(words).words and words[0] not in lookup.vectors:
            raise data_of(lookup.vectors).vocabulary.unknown(words[0])
        poles.append(found := lookup.required(words, label))
        if found.missing:  # Every anchor moves the axis, so even a small loss is noted.
            lookup.notes.append(lookup.loss(found, label))
    high, low = poles
    if both := [word for word in high.spellings if word in low.spellings]:
        lookup.notes.append(f"Both poles have {quoted(both)}. Keep each word in one.")
    return high.words, low.words, Anchors((high.units, -low.units))


def _find_pairs(
    lookup: Lookup, first: list[str], second: list[str]
) -> tuple[list[str], list[str], Anchors]:
    if len(first) != len(second) or not first:
        raise WordvaneError(
            f"Paired poles need as many words each, not {len(first)} and {len(second)}."
        )
    pairs, _ = required_groups(lookup, list(zip(first, second, strict=True)), "pairs")
    anchors = Anchors((np.array([pair.units[0] - pair.units[1] for pair in pairs]),))
    note_reversed(lookup, pairs, anchors.agreements(), "pairs")
    return [pair.words[0] for pair in pairs], [pair.words[1] for pair in pairs], anchors
