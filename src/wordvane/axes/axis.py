"""An axis between two poles of words (Kozlowski, Taddy and Evans 2019)."""

import dataclasses
from functools import cached_property
from typing import Any

import numpy as np

from wordvane.axes.anchors import (
    SPLITS,
    Anchors,
    Subspace,
    anchor_groups,
    anchor_list,
)
from wordvane.axes.measurement import record
from wordvane.axes.positions import Position, Positions, RatedWord, Validation
from wordvane.errors import WordvaneError, quoted
from wordvane.inputs import as_pairs, as_ratings
from wordvane.pickles import moved_from
from wordvane.util.arrays import Floats, read_only
from wordvane.util.results import Row
from wordvane.util.validation import check_level, whole_number
from wordvane.vectors.core import Vectors
from wordvane.vectors.lookup import ROUNDING, Lookup, cleaned, missing_line, warn_each
from wordvane.vectors.vocabulary import Case

__getattr__ = moved_from(__name__)


@dataclasses.dataclass(frozen=True, repr=False, eq=False, init=False)
class Axis(Subspace):
    """The direction from the words of `second` to those of `first`, which is the positive pole.

    `vector` is the mean of the first pole's unit vectors less the second's, at unit length. A pole
    is a word, a list, or a list's file. A missing word is left out, and listed in `missing`. If
    the poles are `paired`, word by word, it takes its partner with it. The rows are the anchors,
    each with its agreement with the others.

    >>> vectors = Vectors(["rich", "poor", "yacht"], [[1, 1], [-1, 1], [3, 4]])
    >>> round(Axis(vectors, "rich", "poor").project("yacht")["yacht"], 3)
    0.6
    """

    name: str
    first: tuple[str, ...]
    second: tuple[str, ...]
    paired: bool
    vector: Floats
    _asked: tuple[list[str], list[str]]
    _anchors: Anchors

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
        first = cleaned(first, "The first pole", vectors.words)
        second = cleaned(second, "The second pole", vectors.words)
        high, low, anchors = (_find_pairs if paired else _find_lists)(lookup, first, second)
        length = np.linalg.norm(anchors.difference)
        if length <= ROUNDING:
            raise WordvaneError(
                f"{quoted(high)} and {quoted(low)} point the same way, so they define no axis. "
                "Choose words that differ."
            )
        warn_each(lookup.notes)
        vars(self).update(  # The class is frozen, so its fields cannot be assigned.
            record(lookup),
            name=f"{high[0]}–{low[0]}" if name is None else str(name),
            first=tuple(high),
            second=tuple(low),
            paired=paired,
            vector=read_only(anchors.difference / length),
            _asked=(first, second),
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
        """An axis from pairs such as `("rich", "poor")`, or a table or file with a pair a row."""
        first, second = zip(*dict.fromkeys(as_pairs(pairs, encoding=encoding)), strict=True)
        return cls(vectors, first, second, paired=True, name=name, case=case, unknown=unknown)

    @property
    def poles(self) -> tuple[str, str]:
        """The first word of the positive pole, and of the negative."""
        return self.first[0], self.second[0]

    @cached_property
    def reliability(self) -> float | None:
        """The mean cosine between the axes of random halves of the anchors, or None for too few."""
        return self._anchors.reliability()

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
        level, seed = check_level(level), whole_number("seed", seed, 0)
        found, fields = self._place(words, None)
        cosines = (found.units @ self.vector).clip(-1, 1)
        margins = self._anchors.margins(found.units, level, seed)
        lows = highs = [None] * len(cosines)
        if margins is not None:
            lows, highs = ((cosines + each).clip(-1, 1).tolist() for each in (-margins, margins))
        positions = tuple(map(Position, found.words, cosines.tolist(), lows, highs))
        return Positions(self, positions, level, seed, isinstance(words, Vectors), **fields)

    def validate(
        self, ratings: Any, column: str | int | None = None, *, encoding: str | None = None
    ) -> Validation:
        """Correlate words' positions with people's ratings of them, leaving out the anchors.

        `ratings` is a mapping from words to numbers, a table, or its file. `column` chooses among
        several columns of numbers, by heading or by position from 1.
        """
        from scipy.stats import pearsonr, spearmanr

        rated, heading = as_ratings(ratings, column=column, encoding=encoding)
        lookup = self.lookup()
        known = lookup.find(list(rated), stems=False)
        found = known.without(self.substituted.get(word, word) for word in self.first + self.second)
        if len(found.words) < 3:
            loss = f" {lookup.loss(known, 'The list')}" if found.missing else ""
            raise WordvaneError(f"Validation needs three rated words that are not anchors.{loss}")
        values, cosines = np.array([rated[word] for word in found.words]), found.units @ self.vector
        if not np.ptp(values) or np.ptp(cosines) <= ROUNDING:
            same = "position" if np.ptp(values) else "rating"
            raise WordvaneError(f"Every word has the same {same}, so there is no correlation.")
        pearson, kept = pearsonr(values, cosines), set(found.words)
        low, high = map(float, pearson.confidence_interval()) if len(values) > 3 else (None, None)
        return Validation(
            axis=self,
            column=heading,
            pearson=float(pearson.statistic),
            low=low,
            high=high,
            spearman=float(spearmanr(values, cosines).statistic),
            coverage=len(known.words) / len(rated),
            points=tuple(map(RatedWord, found.words, values.tolist(), cosines.tolist())),
            anchors=tuple(word for word in known.words if word not in kept),
            **record(lookup),
        )

    def records(self) -> list[Row]:
        """One record for each pair or, for two lists, each word."""
        if self.paired:
            rows = [{"first": a, "second": b} for a, b in zip(self.first, self.second, strict=True)]
        else:
            rows = [{"word": word, "pole": "first"} for word in self.first]
            rows += [{"word": word, "pole": "second"} for word in self.second]
        agreements = self._anchors.agreements()
        return [{**row, "agreement": each} for row, each in zip(rows, agreements, strict=True)]

    def to_dict(self) -> dict[str, Any]:
        """The axis as plain data, with the keys of the command line's `--json`."""
        return super().to_dict() | {"reliability": self.reliability, "anchors": self.rows()}

    def summary(self) -> str:
        check = "too few to check" if self.reliability is None else f"{self.reliability:.2f}"
        return (
            f"Axis {self.name}: {self.first[0]} (+) to {self.second[0]} (-), "
            f"from {self._extent()}; reliability {check}{missing_line(self.missing)}"
        )

    def reliability_note(self) -> str:
        """A few words for beside a figure, or none if the anchors are too few."""
        return "" if self.reliability is None else f"Axis reliability {self.reliability:.2f}."

    def definition(self) -> list[str]:
        if self.paired:
            anchors = ", ".join(map("{}/{}".format, self.first, self.second))
        else:
            anchors = f"{', '.join(self.first)} against {', '.join(self.second)}"
        lacking = f" The vectors lack {', '.join(self.missing)}." if self.missing else ""
        check = "These anchors are too few to check the axis's reliability."
        if self.reliability is not None:
            check = (
                f"The axes from two halves of the anchors of {self.name} have a mean cosine of "
                f"{self.reliability:.2f}, over {SPLITS} random splits."
            )
        return [
            f"The axis {self.name} is the difference between the mean unit vectors of two poles "
            f"[@Kozlowski et al. 2019], from {self._extent()}: {anchors}.{lacking}",
            check,
        ]

    def _extent(self) -> str:
        if self.paired:
            return f"{len(self.first):,} pair{'s' * (len(self.first) > 1)} of words"
        return f"{len(self.first):,} and {len(self.second):,} words"


def _find_lists(
    lookup: Lookup, first: list[str], second: list[str]
) -> tuple[list[str], list[str], Anchors]:
    high = anchor_list(lookup, first, "The first pole")
    low = anchor_list(lookup, second, "The second pole")
    if both := [word for word in high.spellings if word in low.spellings]:
        lookup.notes.append(f"Both poles have {quoted(both)}. Keep each word in one.")
    return high.words, low.words, Anchors((high.units, -low.units))


def _find_pairs(
    lookup: Lookup, first: list[str], second: list[str]
) -> tuple[list[str], list[str], Anchors]:
    if len(first) != len(second) or not first:
        raise WordvaneError(f"Paired poles need as many words, not {len(first)} and {len(second)}.")
    pairs, _, anchors = anchor_groups(lookup, list(zip(first, second, strict=True)), "pairs")
    return [pair.words[0] for pair in pairs], [pair.words[1] for pair in pairs], anchors
