"""An axis between two poles of words (Kozlowski, Taddy and Evans 2019)."""

import dataclasses
import os
from collections.abc import Iterable, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from wordvane.axes.anchors import RESAMPLES, SPLITS, Anchors
from wordvane.axes.ratings import Validation, validate
from wordvane.axes.word_files import listed_words, read_pairs
from wordvane.errors import WordvaneError, quoted
from wordvane.io.files import PathLike
from wordvane.pickles import public
from wordvane.util.arrays import Floats, read_only
from wordvane.util.citations import Citable
from wordvane.util.results import Row, TabularResult
from wordvane.util.validation import check_level, whole_number
from wordvane.vectors.core import Vectors, data_of
from wordvane.vectors.lookup import ROUNDING, Lookup, Words, cleaned, missing_line, warn_each
from wordvane.vectors.methods_text import vector_sentences
from wordvane.vectors.vocabulary import Case, Word

_REVERSED = -0.1  # an agreement below this suggests a pair in the wrong order


@public
@dataclasses.dataclass(frozen=True, repr=False, eq=False, init=False)
class Axis(Citable, TabularResult):
    """The direction from the words of `second` to those of `first`, which is the positive pole.

    `vector` is the mean of the first pole's unit vectors less the second's, at unit length. A pole
    is a word, a list, or a list's file. A missing word is left out, and listed in `missing`.
    The rows are the anchors, each with its agreement with the others.

    >>> vectors = Vectors(["rich", "poor", "yacht"], [[1, 1], [-1, 1], [3, 4]])
    >>> round(Axis(vectors, "rich", "poor").project("yacht")["yacht"], 3)
    0.6
    """

    name: str
    first: tuple[str, ...]
    second: tuple[str, ...]
    paired: bool
    vector: Floats
    missing: list[str]
    substituted: dict[str, str]
    _asked: tuple[list[str], list[str]]
    _anchors: Anchors
    _lookup: Lookup

    def __init__(
        self,
        vectors: Vectors,
        first: Words | os.PathLike[str],
        second: Words | os.PathLike[str],
        *,
        name: str | None = None,
        case: Case = "auto",
        unknown: str = "missing",
    ) -> None:
        asked = (listed_words(first), listed_words(second))
        self._build(Lookup(vectors, case, unknown), asked, name, paired=False)
        warn_each(self._lookup.notes)

    @classmethod
    def from_pairs(
        cls,
        vectors: Vectors,
        pairs: Iterable[Sequence[Word]] | PathLike,
        *,
        name: str | None = None,
        case: Case = "auto",
        unknown: str = "missing",
    ) -> "Axis":
        """An axis from pairs such as `("rich", "poor")`, or a table or file with a pair a row.

        A missing word takes its partner with it, and intervals resample whole pairs.
        """
        axis = paired_axis(Lookup(vectors, case, unknown), pairs, name)
        warn_each(axis._lookup.notes)
        return axis

    def of(self, vectors: Vectors) -> "Axis":
        """The axis of the same anchors in other vectors."""
        if vectors is self._lookup.vectors:
            return self
        axis = Axis.__new__(Axis)
        axis._build(self._lookup.fresh(vectors), self._asked, self.name, self.paired)
        warn_each(axis._lookup.notes)
        return axis

    @property
    def poles(self) -> tuple[str, str]:
        """The first word of the positive pole, and of the negative."""
        return self.first[0], self.second[0]

    @cached_property
    def reliability(self) -> float | None:
        """The mean cosine between the axes of random halves of the anchors, or None for too few."""
        return self._anchors.reliability()

    def project(
        self, words: Words | os.PathLike[str], *, level: float = 0.95, seed: int = 0
    ) -> "Positions":
        """Each word's cosine with the axis, and an interval from resampling the anchors."""
        check_level(level)
        lookup = self._lookup.fresh()
        found = lookup.required(listed_words(words), "The list of words")
        warn_each(lookup.notes)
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
            missing=lookup.missing,
            substituted=lookup.substituted,
        )

    def validate(self, ratings: Any, column: str | None = None) -> Validation:
        """Correlate words' positions with people's ratings of them.

        `ratings` is a mapping from words to numbers, a table, or its file. `column` chooses among
        several columns of numbers.
        """
        return validate(self, ratings, column)

    def records(self) -> list[Row]:
        """One record for each pair or, for two lists, each word."""
        if self.paired:
            keys, anchors = ("first", "second"), list(zip(self.first, self.second, strict=True))
        else:
            keys = ("word", "pole")
            anchors = [(word, pole) for pole in ("first", "second") for word in getattr(self, pole)]
        return [
            dict(zip(keys, anchor, strict=True), agreement=agreement)
            for anchor, agreement in zip(anchors, self._anchors.agreements(), strict=True)
        ]

    def to_dict(self) -> dict[str, Any]:
        """The axis as plain data, with the keys of the command line's `--json`."""
        return super().to_dict() | {"reliability": self.reliability, "anchors": self.rows()}

    def _build(
        self, lookup: Lookup, asked: tuple[list[str], list[str]], name: str | None, paired: bool
    ) -> None:
        first, second, anchors = (_find_pairs if paired else _find_lists)(lookup, *asked)
        length = np.linalg.norm(anchors.difference)
        if length <= ROUNDING:
            raise WordvaneError(
                f"{quoted(first)} and {quoted(second)} point the same way, so they define no "
                "axis. Choose words that differ."
            )
        vars(self).update(
            name=f"{first[0]}–{second[0]}" if name is None else str(name),
            first=tuple(first),
            second=tuple(second),
            paired=paired,
            vector=read_only(anchors.difference / length),
            missing=lookup.missing,
            substituted=lookup.substituted,
            _asked=asked,
            _anchors=anchors,
            _lookup=lookup,
        )

    def _extent(self) -> str:
        if self.paired:
            return f"{len(self.first):,} pair{'s' * (len(self.first) > 1)} of words"
        return f"{len(self.first):,} and {len(self.second):,} words"

    def summary(self) -> str:
        check = "too few to check" if self.reliability is None else f"{self.reliability:.2f}"
        return (
            f"Axis {self.name}: {self.first[0]} (+) to {self.second[0]} (-), "
            f"from {self._extent()}; reliability {check}{missing_line(self.missing)}"
        )

    def definition(self) -> list[str]:
        """The sentences on the anchors, which hold in any vectors that have them."""
        if self.paired:
            anchors = ", ".join(map("{}/{}".format, self.first, self.second))
        else:
            anchors = f"{', '.join(self.first)} against {', '.join(self.second)}"
        lacking = f" The vectors lack {', '.join(self.missing)}." if self.missing else ""
        return [
            f"The axis {self.name} is the difference between the mean unit vectors of two poles "
            f"(Kozlowski et al. 2019), from {self._extent()}: {anchors}.{lacking}"
        ]

    def reliability_note(self) -> str:
        """A few words for under a figure, or none if the anchors are too few."""
        return "" if self.reliability is None else f"Axis reliability {self.reliability:.2f}."

    def reliability_sentences(self) -> list[str]:
        """The same for a methods paragraph."""
        if self.reliability is None:
            return []
        return [
            f"The axes from two halves of these anchors have a mean cosine of "
            f"{self.reliability:.2f}, over {SPLITS} random splits."
        ]

    def method_sentences(self) -> list[str]:
        made = vector_sentences(data_of(self._lookup.vectors))
        return [*made, *self.definition(), *self.reliability_sentences()]


class Position(NamedTuple):
    """A word's cosine with an axis. One word a pole gives no interval."""

    word: str
    position: float
    low: float | None
    high: float | None


@dataclasses.dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class Positions(Citable, TabularResult):
    """Words' `positions` on an `axis`, in the order given. `result[word]` is one position."""

    axis: Axis
    positions: tuple[Position, ...]
    level: float
    seed: int
    missing: list[str]
    substituted: dict[str, str]

    def __getitem__(self, word: str) -> float:
        return {each.word: each.position for each in self.positions}[word]

    def records(self) -> list[Row]:
        """One record for each word."""
        return [each._asdict() for each in self.positions]

    def summary(self) -> str:
        axis, count = self.axis, len(self.positions)
        intervals = f"{100 * self.level:g}% intervals resample the anchors"
        return (
            f"{count:,} word{'s' * (count > 1)} on {axis.name}, from {axis.first[0]} (+) to "
            f"{axis.second[0]} (-); "
            f"{'too few anchors for intervals' if self.positions[0].low is None else intervals}"
        ) + missing_line(self.missing)

    def method_sentences(self) -> list[str]:
        sentences = [*self.axis.method_sentences(), "Positions are cosines with the axis."]
        if self.positions[0].low is not None:
            sentences.append(
                f"Their {100 * self.level:g}% intervals are Student's t times the deviation over "
                f"{RESAMPLES:,} resamples of the anchor {'pairs' if self.axis.paired else 'words'} "
                f"(seed {self.seed}), with the vectors held fixed."
            )
        return sentences


def paired_axis(lookup: Lookup, pairs: Any, name: str | None = None) -> Axis:
    """Like `Axis.from_pairs`, but the warnings stay in `lookup.notes`."""
    if isinstance(pairs, str | os.PathLike):
        pairs = read_pairs(Path(pairs))
    elif hasattr(pairs, "columns"):  # Iterating over a table would not give its rows.
        columns = (pairs[each] for each in getattr(pairs, "column_names", pairs.columns))
        pairs = zip(*(np.asarray(column).tolist() for column in columns), strict=True)
    elif hasattr(pairs, "items"):
        pairs = pairs.items()
    given = list(pairs) if isinstance(pairs, Iterable) else [pairs]
    for pair in given or [()]:
        # A set has no order, so it cannot say which word belongs to which pole.
        if isinstance(pair, set | frozenset) or len(cleaned(pair)) != 2:
            raise WordvaneError(
                f"pairs must be pairs of words, such as [('rich', 'poor')], unlike {pair!r:.60}. "
                "For two lists of words, use Axis(vectors, first, second)."
            )
    listed = dict.fromkeys(tuple(cleaned(pair)) for pair in given)
    first, second = zip(*(sorted(listed) if isinstance(pairs, set) else listed), strict=True)
    axis = Axis.__new__(Axis)
    axis._build(lookup, (list(first), list(second)), name, paired=True)
    return axis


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
    kept, differences, skipped = [], [], []
    for pair in zip(first, second, strict=True):
        found = lookup.find(pair)
        if found.missing or np.ptp(found.units, axis=0).max() <= ROUNDING:
            skipped.append("/".join(pair))
        else:
            kept.append(pair)
            differences.append(found.units[0] - found.units[1])
    if skipped:
        cause = f"lack {quoted(lookup.missing)}" if lookup.missing else "do not differ"
        cause = f"the vectors {cause}.{lookup.other_cases(lookup.missing)}"
        if not kept:
            raise WordvaneError(f"No pair can be used, as {cause}")
        lookup.notes.append(f"Left out {len(skipped):,} of {len(first):,} pairs, as {cause}")
    anchors = Anchors((np.array(differences),))
    agreements = zip(kept, anchors.agreements(), strict=True)
    if opposed := ["/".join(pair) for pair, cosine in agreements if (cosine or 0) < _REVERSED]:
        lookup.notes.append(
            f"Pointing against the other pairs: {quoted(opposed)}. Check the order of their words."
        )
    return [pair[0] for pair in kept], [pair[1] for pair in kept], anchors
