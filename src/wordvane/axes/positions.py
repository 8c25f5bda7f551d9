"""Where words lie on an axis, and how well that follows people's ratings of them."""

import dataclasses
from typing import TYPE_CHECKING, NamedTuple

from wordvane.axes.anchors import RESAMPLES, Placement
from wordvane.axes.measurement import Measurement, Reading
from wordvane.errors import quoted
from wordvane.pickles import public
from wordvane.util.results import Row
from wordvane.vectors.lookup import missing_line

if TYPE_CHECKING:
    # By its module: from Python 3.15, `dataclass` would seek a bare "Axis" in all of `results`.
    from wordvane import axes

_COSINES = "Positions are cosines with the axis."


@public
class Position(NamedTuple):
    """A word's cosine with an axis. One word a pole gives no interval."""

    word: str
    position: float
    low: float | None
    high: float | None


@dataclasses.dataclass(frozen=True, repr=False, eq=False)
class Positions(Placement):
    """Words' `positions` on an `axis`, in the order given. `result[word]` is one position."""

    axis: "axes.Axis"
    positions: tuple[Position, ...]
    level: float
    seed: int
    _are_rows: bool = False  # of other vectors, and not words

    @property
    def projections(self) -> dict[str, float]:
        return {each.word: each.position for each in self.positions}

    def records(self) -> list[Row]:
        return [each._asdict() for each in self.positions]

    def readings(self) -> list[Reading]:
        axis, plain = self.axis, super().readings()
        return [
            dataclasses.replace(
                reading,
                interval=None if low is None or high is None else (low, high),
                resampled="anchors",
                words=(word, *axis.first, *axis.second),
                missing=(*self.missing, *axis.missing),
                substituted=axis.substituted | self.substituted,
                poles=axis.poles,
                reliability=axis.reliability,
                sentences=(*axis.definition(), _COSINES),
            )
            for reading, (word, _, low, high) in zip(plain, self.positions, strict=True)
        ]

    def summary(self) -> str:
        axis, count = self.axis, len(self.positions)
        intervals = f"{100 * self.level:g}% intervals resample the anchors"
        if self.positions[0].low is None:
            intervals = "too few anchors for intervals"
        elif self._are_rows:
            intervals += " and not the text, so test a difference with regress(along=axis)"
        return (
            f"{count:,} {'row' if self._are_rows else 'word'}{'s' * (count > 1)} on {axis.name}, "
            f"from {axis.first[0]} (+) to {axis.second[0]} (-); {intervals}. "
            f"{axis.reliability_note()}"
        ).rstrip() + missing_line(self.missing)

    def method_sentences(self) -> list[str]:
        # Positions that version 0.1 pickled have no sentences of their own.
        sentences = [*(self._sentences or self.axis.method_sentences()), _COSINES]
        if self.positions[0].low is not None:
            sentences.append(
                f"Their {100 * self.level:g}% intervals are Student's t times the deviation over "
                f"{RESAMPLES:,} resamples of the anchor {'pairs' if self.axis.paired else 'words'} "
                f"(seed {self.seed}), with the vectors held fixed."
            )
        return sentences


@public
class RatedWord(NamedTuple):
    word: str
    rating: float
    position: float


@dataclasses.dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class Validation(Measurement):
    """How well positions on an `axis` follow the ratings in `column`.

    `low` and `high` are Fisher's 95% interval for `pearson`. `coverage` is the share of the rated
    words that have a vector, and `points` are those words, but for the `anchors` among them. An
    anchor lies at an end of the axis by construction, so it is no evidence.
    """

    axis: "axes.Axis"
    column: str | None
    pearson: float
    low: float | None
    high: float | None
    spearman: float
    coverage: float
    points: tuple[RatedWord, ...]
    anchors: tuple[str, ...] = ()

    @property
    def score(self) -> float:
        """Pearson's correlation, which is what a study follows."""
        return self.pearson

    def records(self) -> list[Row]:
        return [point._asdict() for point in self.points]

    def shown_records(self) -> list[Row]:
        return []  # There may be thousands, and the summary has the finding.

    def figures(self) -> str:
        """The correlations in a line."""
        interval = "" if self.low is None else f" (95% interval {self.low:.2f} to {self.high:.2f})"
        without = f", without the rated anchors {quoted(self.anchors, 12)}" if self.anchors else ""
        return (
            f"Pearson {self.pearson:.3f}{interval} and Spearman {self.spearman:.3f}, on "
            f"{len(self.points):,} of {len(self.points) + len(self.missing):,} words{without}"
        )

    def summary(self) -> str:
        line = f"{self.axis.name} against {self.column or 'the ratings'}: {self.figures()}."
        return f"{line} {self.axis.reliability_note()}".rstrip() + missing_line(self.missing)

    def method_sentences(self) -> list[str]:
        column = f" ({self.column})" if self.column else ""
        check = f"Words' cosines with the axis correlate with their ratings{column} at"
        return [*self.axis.method_sentences(), f"{check} {self.figures()}."]
