"""Intervals from bootstrap runs, for any number and for neighbours' ranks."""

import dataclasses
import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from wordvane.errors import WordvaneError
from wordvane.studies.measures import Reading
from wordvane.util.arrays import Floats, Integers, inverse, unit_rows
from wordvane.util.results import Row, TabularResult
from wordvane.util.validation import real_number
from wordvane.vectors.core import Vectors, data_of
from wordvane.vectors.data import Matches
from wordvane.vectors.lookup import missing_line
from wordvane.vectors.queries import ranked_neighbors
from wordvane.vectors.vocabulary import Case


@dataclasses.dataclass(frozen=True, repr=False, kw_only=True)
class Interval(TabularResult):
    """A measure's `estimate` on the whole corpus, and its interval from `low` to `high`.

    `values` holds the measure on each resampled run, `standard_error` is their spread, and
    `bias` is their mean less the estimate.
    """

    measure: str
    estimate: float
    low: float
    high: float
    level: float
    standard_error: float
    bias: float
    values: tuple[float, ...]
    missing: tuple[str, ...]
    substituted: dict[str, str]

    def rows(self) -> list[Row]:
        """One record."""
        names = ("measure", "estimate", "low", "high", "standard_error", "bias")
        return [{name: getattr(self, name) for name in names}]

    def _preview(self) -> tuple[list[Row], int]:
        return [], 0

    def _summary(self) -> str:
        return (
            f"{self.measure}: {self.estimate:.3f} ({100 * self.level:g}% interval "
            f"{self.low:.3f} to {self.high:.3f}, from {len(self.values)} runs)"
        ) + missing_line([*self.missing])


@dataclasses.dataclass(frozen=True, repr=False)
class Intervals(TabularResult):
    """The `intervals` of several measures."""

    intervals: tuple[Interval, ...]
    level: float
    runs: int

    def rows(self) -> list[Row]:
        """One record for each measure."""
        return [row for each in self.intervals for row in each.rows()]

    def _summary(self) -> str:
        missing = dict.fromkeys(word for each in self.intervals for word in each.missing)
        return f"{100 * self.level:g}% intervals from {self.runs} runs{missing_line([*missing])}"


class RankedNeighbor(NamedTuple):
    """A neighbour's rank on the whole corpus, its interval, and its `share` of the runs' top k."""

    neighbor: str
    similarity: float
    rank: int
    low: int
    high: int
    share: float


@dataclasses.dataclass(frozen=True, repr=False, kw_only=True)
class NeighborRanks(TabularResult):
    """A word's nearest neighbours on the whole corpus, with an interval for each one's rank."""

    word: str
    level: float
    runs: int
    neighbors: tuple[RankedNeighbor, ...]
    substituted: dict[str, str]

    def rows(self) -> list[Row]:
        """One record for each neighbour."""
        return [{"word": self.word, **neighbor._asdict()} for neighbor in self.neighbors]

    def _summary(self) -> str:
        return (
            f"Neighbours of {self.word!r}, with {100 * self.level:g}% intervals for their ranks "
            f"and the share of {self.runs} runs that have them in the top {len(self.neighbors)}"
        )


def check_level(level: float) -> float:
    if real_number("level", level) >= 1:
        raise WordvaneError(f"level must be a share below 1, such as 0.95, not {level!r}.")
    return float(level)


def margin(values: Floats, level: float) -> Floats:
    """Half the width of an interval, from the runs along the first axis.

    Only the runs' spread is used. A resample holds 63% of the documents, some many times over,
    which shifts most measures, so the runs' own percentiles would be centred on the wrong value.
    """
    from scipy.special import stdtrit

    return stdtrit(len(values) - 1, (1 + check_level(level)) / 2) * values.std(axis=0, ddof=1)


def interval(readings: Sequence[Reading], level: float) -> Interval:
    """The interval from a measure on the whole corpus, followed by the same on each run."""
    whole, runs = readings[0], np.array([reading.value for reading in readings[1:]])
    half = float(margin(runs, level))
    return Interval(
        measure=whole.name,
        estimate=whole.value,
        low=float(max(whole.value - half, whole.bounds[0])),
        high=float(min(whole.value + half, whole.bounds[1])),
        level=level,
        standard_error=float(runs.std(ddof=1)),
        bias=float(runs.mean()) - whole.value,
        values=tuple(runs.tolist()),
        missing=whole.missing,
        substituted=whole.substituted,
    )


def neighbor_ranks(
    fits: Sequence[Vectors],
    found: Matches,
    k: int,
    among: Integers | None,
    level: float,
    case: Case,
) -> NeighborRanks:
    """The ranks of a word's neighbours on the whole corpus, `fits[0]`, and on the runs after it."""
    word, (whole, *runs) = found.words[0], fits
    nearest = ranked_neighbors(
        data_of(whole), unit_rows(found.matrix), k, found.rows.tolist(), among
    )
    candidates = np.setdiff1d(np.arange(len(whole)) if among is None else among, found.rows)
    rows = [whole.index(neighbor.word) for neighbor in nearest]
    ranks = np.empty((len(runs), len(rows)), np.int64)
    for at, run in enumerate(runs):
        scores = (
            run.matrix @ data_of(run).require(word, case).matrix[0] * inverse(data_of(run).norms)
        )
        others = np.sort(scores[candidates])
        ranks[at] = 1 + len(others) - np.searchsorted(others, scores[rows], side="right")
    # Ranks are skewed and stop at 1, so their own quantiles serve better than their deviation.
    low, high = np.quantile(ranks, [(1 - level) / 2, (1 + level) / 2], axis=0, method="weibull")
    ranked = (
        RankedNeighbor(
            neighbor=neighbor.word,
            similarity=neighbor.similarity,
            rank=at + 1,
            low=min(at + 1, math.floor(low[at])),
            high=max(at + 1, math.ceil(high[at])),
            share=float(np.mean(ranks[:, at] <= len(rows))),
        )
        for at, neighbor in enumerate(nearest)
    )
    return NeighborRanks(
        word=word, level=level, runs=len(runs), neighbors=(*ranked,), substituted=found.substituted
    )
