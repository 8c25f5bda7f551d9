"""Intervals from bootstrap runs, for any number and for neighbours' ranks."""

import dataclasses
import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import ndtr, ndtri, stdtrit

from wordvane.axes.measurement import Reading, word_sentences
from wordvane.pickles import public
from wordvane.util.arrays import Integers
from wordvane.util.citations import Citable
from wordvane.util.results import Row, TabularResult
from wordvane.vectors.lookup import missing_line

AMPLE_UNITS = 30

# An SVD's vectors vary less over resamples than over fresh corpora. These are the ratios of the two
# deviations in benchmarks/studies.py: for effect sizes, and for other measures with few units.
SVD_EFFECT_SIZES, SVD_FEW_UNITS = 1.35, 1.1


@dataclasses.dataclass(frozen=True, repr=False, kw_only=True)
class Interval(Citable, TabularResult):
    """A measure's `estimate` on the whole corpus, and its interval from `low` to `high`.

    `values` holds the measure on each resampled run, `standard_error` is their spread (more
    with few units, or for an SVD), and `bias` is their mean less the estimate. A position on an
    axis has that axis's `reliability`.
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
    reliability: float | None = None
    _units: float | None = None
    _study: tuple[str, ...] = ()  # the methods sentences of the bootstrap

    @property
    def degrees_of_freedom(self) -> float:
        """Those of Student's t: one less than the runs, and fewer if the units are few."""
        return _degrees_of_freedom(len(self.values), self._units)

    def records(self) -> list[Row]:
        names: tuple[str, ...] = ("measure", "estimate", "low", "high", "standard_error", "bias")
        names += ("reliability",) * (self.reliability is not None)
        return [{name: getattr(self, name) for name in names}]

    def shown_records(self) -> list[Row]:
        return []

    def summary(self) -> str:
        axis = "" if self.reliability is None else f"; axis reliability {self.reliability:.2f}"
        return (
            f"{self.measure}: {self.estimate:.3f} ({100 * self.level:g}% interval "
            f"{self.low:.3f} to {self.high:.3f}, from {len(self.values)} runs){axis}"
        ) + missing_line(self.missing)

    def method_sentences(self) -> list[str]:
        return [*self._study, *word_sentences(self.missing, {})]


@dataclasses.dataclass(frozen=True, repr=False)
class Intervals(Citable, TabularResult):
    """The `intervals` of several measures."""

    intervals: tuple[Interval, ...]
    level: float
    runs: int

    @property
    def missing(self) -> tuple[str, ...]:
        """The words that a measure asked for, and the vectors lack."""
        return tuple(dict.fromkeys(word for each in self.intervals for word in each.missing))

    @property
    def substituted(self) -> dict[str, str]:
        """The words that were found under another spelling."""
        return {word: form for each in self.intervals for word, form in each.substituted.items()}

    def records(self) -> list[Row]:
        """One record for each measure."""
        rows = [row for each in self.intervals for row in each.records()]
        names = dict.fromkeys(name for row in rows for name in row)
        return [names | row for row in rows]

    def summary(self) -> str:
        return f"{100 * self.level:g}% intervals from {self.runs} runs{missing_line(self.missing)}"

    def method_sentences(self) -> list[str]:
        return list(dict.fromkeys(s for each in self.intervals for s in each.method_sentences()))


@public
class RankedNeighbor(NamedTuple):
    """A neighbour's rank on the whole corpus, its interval, and its `share` of the runs' top k."""

    neighbor: str
    similarity: float
    rank: int
    low: int
    high: int
    share: float


@dataclasses.dataclass(frozen=True, repr=False, kw_only=True)
class NeighborRanks(Citable, TabularResult):
    """A word's nearest neighbours on the whole corpus, with an interval for each one's rank."""

    word: str
    level: float
    runs: int
    neighbors: tuple[RankedNeighbor, ...]
    substituted: dict[str, str]
    missing: tuple[str, ...] = ()
    _study: tuple[str, ...] = ()

    def records(self) -> list[Row]:
        """One record for each neighbour."""
        return [{"word": self.word, **neighbor._asdict()} for neighbor in self.neighbors]

    def summary(self) -> str:
        return (
            f"Neighbours of {self.word!r}, with {100 * self.level:g}% intervals for their ranks "
            f"and the share of {self.runs} runs that have them in the top {len(self.neighbors)}"
        ) + (f"\n{note}" if (note := _too_few_runs(self.runs, self.level)) else "")

    def method_sentences(self) -> list[str]:
        is_beyond = _too_few_runs(self.runs, self.level)
        beyond = ", extrapolated on a logarithmic scale" if is_beyond else ""
        return [*self._study, f"A rank's interval is the runs' quantiles{beyond}."]


def interval(
    readings: Sequence[Reading], level: float, units: float, is_svd: bool, study: Sequence[str]
) -> Interval:
    """The interval from a measure on the whole corpus, followed by the same on each run.

    Only the runs' spread is used. A resample holds 63% of the units, some many times over, which
    shifts most measures, so the runs' own percentiles would be centred on the wrong value.
    """
    whole, runs = readings[0], np.array([reading.value for reading in readings[1:]])
    error, sentences = float(runs.std(ddof=1)) * _widening(units), [*study, *whole.sentences]
    if is_svd and (whole.is_effect_size or units < AMPLE_UNITS):
        factor = SVD_EFFECT_SIZES if whole.is_effect_size else SVD_FEW_UNITS
        error *= factor
        sentences.append(
            f"{'For effect sizes, the' if whole.is_effect_size else 'The'} resamples' deviation "
            f"was multiplied by {factor}, as an SVD varies less over them than over fresh corpora."
        )
    half = error * stdtrit(_degrees_of_freedom(len(runs), units), (1 + level) / 2)
    return Interval(
        measure=whole.name,
        estimate=whole.value,
        low=float(max(whole.value - half, whole.bounds[0])),
        high=float(min(whole.value + half, whole.bounds[1])),
        level=level,
        standard_error=error,
        bias=float(runs.mean()) - whole.value,
        values=tuple(runs.tolist()),
        missing=whole.missing,
        substituted=whole.substituted,
        reliability=whole.reliability,
        _units=units,
        _study=tuple(sentences),
    )


def ranked(
    nearest: Sequence[tuple[str, float]], ranks: Integers, last: int, level: float, units: float
) -> tuple[RankedNeighbor, ...]:
    """The whole corpus's `nearest` words, with intervals from their `ranks` in each run.

    Ranks are skewed and stop at 1, so their own quantiles serve better than their deviation.
    A level beyond the reach of the extreme runs is made up as if log ranks were normal.
    """
    upper = (1 + level) / 2
    wanted = _widening(units) * stdtrit(units - 1, upper) if units < AMPLE_UNITS else ndtri(upper)
    ends = np.quantile(ranks, ndtr([-wanted, wanted]), axis=0, method="weibull")
    beyond = max(0, wanted - ndtri(len(ranks) / (len(ranks) + 1)))
    factor = np.exp(np.minimum(20, beyond * np.log(ranks).std(axis=0, ddof=1)))
    lows, highs = (ends * [1 / factor, factor]).clip(1, last).round(6)
    shares, found = np.mean(ranks <= len(nearest), axis=0).tolist(), []
    for at, (word, cosine) in enumerate(nearest):
        low, high = min(at + 1, math.floor(lows[at])), max(at + 1, math.ceil(highs[at]))
        found.append(RankedNeighbor(word, cosine, at + 1, low, high, shares[at]))
    return tuple(found)


def _too_few_runs(runs: int, level: float) -> str:
    """A note if the runs' lowest and highest rank hold another run's less often than `level`."""
    needed = math.ceil(round(2 / (1 - level) - 1, 6))
    if runs >= needed:
        return ""
    return (
        f"{runs} runs are too few for {100 * level:g}% intervals of ranks, so their ends are "
        f"extrapolated. Use {needed:,} runs, or a level of at most "
        f"{100 * (runs - 1) // (runs + 1) / 100}."
    )


def _widening(units: float) -> float:
    """Resamples of n units vary only (n - 1) / n as much as fresh samples do."""
    return math.sqrt(units / (units - 1)) if units < AMPLE_UNITS else 1


def _degrees_of_freedom(runs: int, units: float | None) -> float:
    """A deviation is uncertain for two reasons, few runs and few units, whose variances add."""
    if units is None or units >= AMPLE_UNITS:
        return min(runs, units or runs) - 1
    return 1 / (1 / (runs - 1) + 1 / (units - 1))
