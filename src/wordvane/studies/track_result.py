"""A tracked measure's points, and the test of a difference between two of its labels."""

import dataclasses
import math
from collections.abc import Iterable
from typing import Any, NamedTuple

from scipy.special import stdtr, stdtrit

from wordvane.axes.measurement import Measurement
from wordvane.bias.association.permutation import holm
from wordvane.errors import WordvaneError, quoted, warn
from wordvane.pickles import public
from wordvane.studies.intervals import Interval
from wordvane.util.results import Row
from wordvane.util.validation import check_level
from wordvane.vectors.lookup import missing_line

_UNEQUAL_SIZES = 1.2  # Above this ratio of tokens, size alone is often taken for a change.


@public
class Point(NamedTuple):
    """A measure's value on the vectors called `label`, with its interval if it has one."""

    label: str
    measure: str
    value: float
    low: float | None
    high: float | None


@public
class Difference(NamedTuple):
    """A measure's `second` value less its `first`. `p_holm` allows for the number of measures.

    For a position on an axis, `reliability` is the lower of the axis's two.
    """

    measure: str
    first: float
    second: float
    difference: float
    low: float
    high: float
    p_value: float
    p_holm: float
    reliability: float | None = None


@dataclasses.dataclass(frozen=True, repr=False, kw_only=True)
class Differences(Measurement):
    """The `differences` of each measure, from the first of two `labels` to the second."""

    labels: tuple[str, str]
    differences: tuple[Difference, ...]
    level: float

    def records(self) -> list[Row]:
        """One record for each measure."""
        has_axis = any(each.reliability is not None for each in self.differences)
        fields = Difference._fields if has_axis else Difference._fields[:-1]
        return [dict(zip(fields, each, strict=False)) for each in self.differences]

    def summary(self) -> str:
        first, second = self.labels
        return (
            f"{second} (second) less {first} (first), with {100 * self.level:g}% intervals and "
            f"two-sided p-values{missing_line(self.missing)}"
        )

    def method_sentences(self) -> list[str]:
        return [
            *self._sentences,
            f"The difference between {' and '.join(self.labels)} was tested by Welch's t on the "
            "two bootstraps' standard errors, two-sided, with Holm's correction over the "
            "measures [@Holm 1979].",
        ]


@dataclasses.dataclass(frozen=True, repr=False, kw_only=True)
class Track(Measurement):
    """The `points` of a measure, taken on `shared` words, or with None on each model's own.

    `resampled` says what the intervals vary: `"documents"`, the `"units"` of the column `unit`, a
    WEAT's `"target words"` or an axis's `"anchors"`. `missing` lists the words that the measure
    asked for and did not get, and `lacking` gives the labels that lack each of them.
    `reliability` is that of each position's axis, by label and then by measure. `equalized` gives
    the documents used and present for each corpus that was cut to the size of the smallest.
    """

    points: tuple[Point, ...]
    shared: int | None
    resampled: str | None
    level: float
    unit: str | None = None
    lacking: dict[str, tuple[str, ...]] | None = None
    unit_reason: str = ""
    reliability: dict[str, dict[str, float]] | None = None
    equalized: dict[str, tuple[int, int]] | None = None
    _intervals: dict[str, dict[str, Interval]] | None = None  # by label, then by measure
    _tokens: dict[str, int] | None = None
    _poles: tuple[str, str] | None = None
    _crossed: tuple[str, ...] = ()  # further units that were resampled
    _allows_unequal: bool = True

    @property
    def poles(self) -> tuple[str, str] | None:
        """The first word of each pole, if all the measures are positions on one axis."""
        return self._poles

    def records(self) -> list[Row]:
        """One record for each label and measure."""
        fields = Point._fields if self.resampled else Point._fields[:3]
        rows: list[Row] = [dict(zip(fields, point, strict=False)) for point in self.points]
        for row in rows if self.reliability else ():
            row["reliability"] = self._reliability(row["measure"], [row["label"]])
        return rows

    def by_measure(self) -> dict[str, "Track"]:
        """The points of each measure alone."""
        found: dict[str, list[Point]] = {}
        for point in self.points:
            found.setdefault(point.measure, []).append(point)
        return {name: dataclasses.replace(self, points=tuple(own)) for name, own in found.items()}

    def difference(self, first: Any, second: Any, *, level: float | None = None) -> Differences:
        """Test each measure's change from the label `first` to `second`, by Welch's t.

        Two intervals can overlap although their values differ, so overlap is no test. This needs
        bootstraps, and takes the two labels' documents or units to be independent.
        """
        labels, level = (str(first), str(second)), check_level(level or self.level)
        check_labels(labels, list(dict.fromkeys(point.label for point in self.points)))
        if not self._intervals:
            cure = self.unit_reason or "Give track corpora, or bootstrap results."
            raise WordvaneError(f"A difference is tested on bootstraps. {cure}")
        old, new = (self._intervals[label] for label in labels)
        if not (both := [measure for measure in old if measure in new]):
            raise WordvaneError(f"{quoted(labels)} have no measure in common.")
        if alone := [measure for measure in old | new if measure not in both]:
            warn(f"Not tested, as only one of {quoted(labels)} has them: {quoted(alone)}.")
        caveats, tests = self._check_sizes(labels), []
        for a, b in ((old[measure], new[measure]) for measure in both):
            change, error = b.estimate - a.estimate, math.hypot(a.standard_error, b.standard_error)
            half, p_value = 0.0, float(change == 0)  # for a measure that no run changes
            if error:
                freedom = 1 / sum(
                    (each.standard_error / error) ** 4 / each.degrees_of_freedom for each in (a, b)
                )
                half = float(stdtrit(freedom, (1 + level) / 2)) * error
                p_value = float(2 * stdtr(freedom, -abs(change) / error))
            tests.append((a.estimate, b.estimate, change, change - half, change + half, p_value))
        corrected = holm([test[-1] for test in tests])
        return Differences(
            labels=labels,
            differences=tuple(
                Difference(measure, *test, p, self._reliability(measure, labels))
                for measure, test, p in zip(both, tests, corrected, strict=True)
            ),
            level=level,
            missing=self.missing,
            substituted=self.substituted,
            _sentences=(*self.method_sentences(), *caveats),
        )

    def _reliability(self, measure: str, labels: Iterable[str]) -> float | None:
        found = [(self.reliability or {}).get(label, {}).get(measure) for label in labels]
        return min((each for each in found if each is not None), default=None)

    def _check_sizes(self, labels: tuple[str, str]) -> list[str]:
        """Refuse corpora of unequal size. If the user allowed those, warn and return a caveat."""
        small, large = sorted((self._tokens or {}).get(label, 0) for label in labels)
        if not small or large <= _UNEQUAL_SIZES * small:
            return []
        fault = (
            f"One of {quoted(labels)} has {large / small:.1f} times the other's tokens. Size alone "
            "shifts cosines, and the test cannot tell that from a change of use."
        )
        if not self._allows_unequal:
            raise WordvaneError(
                f"{fault} Give track the corpora, which it cuts to one size by whole documents. "
                "To test these as they are, say equalize=False (--unequal-sizes)."
            )
        warn(fault)
        return [fault]

    def note(self) -> str:
        """What a figure must say of the words, the intervals and any axis's reliability."""
        words = f"the {self.shared:,} shared words" if self.shared else "each set's own words"
        equal = ", in equal amounts of text" if self.equalized else ""
        parts = [f"Measured on {words}{equal}.", *self._on_intervals()]
        found = [self._reliability(point.measure, [point.label]) for point in self.points]
        if known := sorted(each for each in found if each is not None):
            ends = dict.fromkeys(f"{each:.2f}" for each in (known[0], known[-1]))
            parts.append(f"Axis reliability {' to '.join(ends)}.")
        return " ".join(parts)

    def _on_intervals(self) -> list[str]:
        names = [name for name in (self.unit, *self._crossed) if name]
        varied = f"by {' and by '.join(names)}" if names else f"the {self.resampled}"
        return [f"The {100 * self.level:g}% intervals resample {varied}."] if self.resampled else []

    def _on_cuts(self) -> list[str]:
        cuts = [f"{n:,} of {of:,} in {label}" for label, (n, of) in (self.equalized or {}).items()]
        cut = f"For equal amounts of text, documents were drawn at random: {'; '.join(cuts)}."
        return [cut] if cuts else []

    def summary(self) -> str:
        count, lacking = len({point.label for point in self.points}), self.lacking or {}
        lines = [f"{count} sets of vectors. {self.note()}", self.unit_reason, *self._on_cuts()]
        partly = [word for word in self.missing if 0 < len(lacking.get(word, ())) < count]
        where = [f"\n  {word!r} is not in {quoted(lacking[word], 4)}" for word in partly[:10]]
        return "\n".join(filter(None, lines)) + missing_line(self.missing) + "".join(where)

    def method_sentences(self) -> list[str]:
        # A bootstrap's own sentences give the reason for its unit.
        reason = [self.unit_reason] if self.unit_reason and not self._intervals else []
        return [*self._sentences, *reason, *self._on_cuts(), *self._on_intervals()]


def check_labels(pair: tuple[str, str], labels: list[str]) -> None:
    """Refuse to compare anything but two different labels."""
    if pair[0] == pair[1] or not set(pair) <= set(labels):
        raise WordvaneError(f"Give two of the labels {quoted(labels, 20)}, not {quoted(pair)}.")
