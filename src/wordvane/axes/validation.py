"""Checking an axis against people's ratings of words."""

import dataclasses
from typing import NamedTuple

import numpy as np

from wordvane.axes.definition import AxisDefinition
from wordvane.errors import WordvaneError, quoted
from wordvane.inputs.ratings import Ratings
from wordvane.pickles import public
from wordvane.util.citations import Citable
from wordvane.util.results import Row, TabularResult
from wordvane.vectors.lookup import ROUNDING, Lookup, missing_line


@public
class RatedWord(NamedTuple):
    word: str
    rating: float
    position: float


@dataclasses.dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class Validation(Citable, TabularResult):
    """How well positions on an `axis` follow the ratings in `column`.

    `low` and `high` are Fisher's 95% interval for `pearson`. `coverage` is the share of the rated
    words that have a vector, and `points` are those words, but for the `anchors` among them. An
    anchor lies at an end of the axis by construction, so it is no evidence.
    """

    axis: AxisDefinition
    column: str | None
    pearson: float
    low: float | None
    high: float | None
    spearman: float
    coverage: float
    points: tuple[RatedWord, ...]
    missing: tuple[str, ...]
    substituted: dict[str, str]
    anchors: tuple[str, ...] = ()

    @property
    def score(self) -> float:
        """Pearson's correlation, which is what a study follows."""
        return self.pearson

    def records(self) -> list[Row]:
        """One record for each rated word that has a vector."""
        return [point._asdict() for point in self.points]

    def figures(self) -> str:
        """The correlations in a line."""
        interval = "" if self.low is None else f" (95% interval {self.low:.2f} to {self.high:.2f})"
        return (
            f"Pearson {self.pearson:.3f}{interval} and Spearman {self.spearman:.3f}, on "
            f"{len(self.points):,} of {len(self.points) + len(self.missing):,} words"
            + f", without the rated anchors {quoted(self.anchors, 12)}"
            * bool(self.anchors)
        )

    def summary(self) -> str:
        title = f"{self.axis.name} against {self.column or 'the ratings'}"
        return f"{title}: {self.figures()}. {self.axis.reliability_note()}".rstrip() + missing_line(
            self.missing
        )

    def method_sentences(self) -> list[str]:
        column = f" ({self.column})" if self.column else ""
        check = f"Words' cosines with the axis correlate with their ratings{column} at"
        return [*self.axis.method_sentences(), f"{check} {self.figures()}."]


def validate(axis: AxisDefinition, lookup: Lookup, ratings: Ratings) -> Validation:
    from scipy.stats import pearsonr, spearmanr

    rated, heading = ratings
    known = lookup.find(list(rated), stems=False)
    found = known.without(axis.substituted.get(word, word) for word in axis.first + axis.second)
    if len(found.words) < 3:
        cause = f" {lookup.loss(known, 'The list')}" if found.missing else ""
        raise WordvaneError(f"A correlation needs three rated words that are not anchors.{cause}")
    values, positions = np.array([rated[word] for word in found.words]), found.units @ axis.vector
    if not np.ptp(values) or np.ptp(positions) <= ROUNDING:
        same = "position" if np.ptp(values) else "rating"
        raise WordvaneError(f"Every word has the same {same}, so there is no correlation.")
    pearson, kept = pearsonr(values, positions), set(found.words)
    low, high = map(float, pearson.confidence_interval()) if len(values) > 3 else (None, None)
    return Validation(
        axis=axis,
        column=heading,
        pearson=float(pearson.statistic),
        low=low,
        high=high,
        spearman=float(spearmanr(values, positions).statistic),
        coverage=len(known.words) / len(rated),
        points=tuple(map(RatedWord, found.words, values.tolist(), positions.tolist())),
        missing=tuple(lookup.missing),
        substituted=lookup.substituted,
        anchors=tuple(word for word in known.words if word not in kept),
    )
