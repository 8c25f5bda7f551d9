"""A tracked measure's points, and the test of a difference between two of its labels."""

import dataclasses
import math
from typing import Any, NamedTuple

from wordvane.bias.association.permutation import holm
from wordvane.errors import WordvaneError, quoted, warn
from wordvane.studies.intervals import Interval
from wordvane.util.citations import Citable
from wordvane.util.results import Row, TabularResult
from wordvane.util.validation import check_level
from wordvane.vectors.lookup import missing_line

_UNEQUAL_SIZES = 1.5  # the ratio of two corpora's tokens above which their difference warns


class Point(NamedTuple):
    """A measure's value on the vectors called `label`, with its interval if it has one."""

    label: str
    measure: str
    value: float
    low: float | None
    high: float | None


class Difference(NamedTuple):
    """A measure's `second` value less its `first`. `p_holm` allows for the number of measures."""

    measure: str
    first: float
    second: float
    difference: float
    low: float
    high: float
    p_value: float
    p_holm: float


@dataclasses.dataclass(frozen=True, repr=False, kw_only=True)
class Differences(Citable, TabularResult):
    """The `differences` of each measure, from the first of two `labels` to the second."""

    labels: tuple[str, str]
    differences: tuple[Difference, ...]
    level: float
    missing: tuple[str, ...]
    substituted: dict[str, str]
    _sentences: tuple[str, ...]

    def records(self) -> list[Row]:
        """One record for each measure."""
        return [each._asdict() for each in self.differences]

    def summary(self) -> str:
        first, second = self.labels
        return (
            f"{second} (second) less {first} (first), with {100 * self.level:g}% intervals and "
            f"two-sided p-values{missing_line([*self.missing])}"
        )

    def method_sentences(self) -> list[str]:
        return [
            *self._sentences,
            f"The difference between {' and '.join(self.labels)} was tested by Welch's t on the "
            "two bootstraps' standard errors, two-sided, with Holm's correction over the measures.",
        ]


@dataclasses.dataclass(frozen=True, repr=False, kw_only=True)
class Track(Citable, TabularResult):
    """The `points` of a measure, taken on `shared` words, or with None on each model's own.

    `resampled` says what the intervals vary: `"documents"`, the `"units"` of the column `unit`, a
    WEAT's `"target words"` or an axis's `"anchors"`. `missing` lists the words that the measure
    asked for and did not get, and `lacking` gives the labels that lack each of them.
    """

    points: tuple[Point, ...]
    shared: int | None
    resampled: str | None
    level: float
    missing: tuple[str, ...]
    substituted: dict[str, str]
    unit: str | None = None
    lacking: dict[str, tuple[str, ...]] | None = None
    _intervals: dict[str, dict[str, Interval]] | None = None  # by label, then by measure
    _tokens: dict[str, int] | None = None
    _sentences: tuple[str, ...] = ()
    _poles: tuple[str, str] | None = None  # if all the measures are positions on one axis

    def records(self) -> list[Row]:
        """One record for each label and measure."""
        fields = Point._fields if self.resampled else Point._fields[:3]
        return [dict(zip(fields, point, strict=False)) for point in self.points]

    def difference(self, first: Any, second: Any, *, level: float | None = None) -> Differences:
        """Test each measure's change from the label `first` to `second`, by Welch's t.

        Two intervals can overlap although their values differ, so overlap is no test. This needs
        bootstraps, and takes the two labels' documents or units to be independent.
        """
        from scipy.special import stdtr, stdtrit

        labels, level = (str(first), str(second)), check_level(level or self.level)
        check_labels(labels, list(dict.fromkeys(point.label for point in self.points)))
        if not self._intervals:
            raise WordvaneError(
                "A difference is tested on bootstraps. Give track corpora, or bootstrap results."
            )
        old, new = (self._intervals[label] for label in labels)
        if not (both := [measure for measure in old if measure in new]):
            raise WordvaneError(f"{quoted(labels)} have no measure in common.")
        if alone := [measure for measure in old | new if measure not in both]:
            warn(f"Not tested, as only one of {quoted(labels)} has them: {quoted(alone)}.")
        self._warn_if_unequal(labels)
        tests = []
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
                Difference(measure, *test, p)
                for measure, test, p in zip(both, tests, corrected, strict=True)
            ),
            level=level,
            missing=self.missing,
            substituted=self.substituted,
            _sentences=self._sentences,
        )

    def _warn_if_unequal(self, labels: tuple[str, str]) -> None:
        small, large = sorted((self._tokens or {}).get(label, 0) for label in labels)
        if small and large > _UNEQUAL_SIZES * small:
            warn(
                f"One of {quoted(labels)} has {large / small:.1f} times the other's tokens. Size "
                "alone shifts cosines, and the test cannot tell that from a change of use. Track "
                "a measure that should not move beside yours, or select equal amounts of text."
            )

    def _varied(self) -> str:
        """What the intervals resample, as the end of a sentence."""
        return f"whole units of {self.unit}" if self.unit else f"the {self.resampled}"

    def summary(self) -> str:
        count = len({point.label for point in self.points})
        words = f"their {self.shared:,} shared words" if self.shared else "each one's own words"
        summary = f"{count} sets of vectors, on {words}"
        if self.resampled:
            summary += f"; the {100 * self.level:g}% intervals resample {self._varied()}"
        lacking = self.lacking or {}
        partly = [word for word in self.missing if 0 < len(lacking.get(word, ())) < count]
        lines = [f"\n  {word!r} is not in {quoted(lacking[word], 4)}" for word in partly[:10]]
        return summary + missing_line([*self.missing]) + "".join(lines)

    def method_sentences(self) -> list[str]:
        return list(self._sentences)


def check_labels(pair: tuple[str, str], labels: list[str]) -> None:
    """Refuse to compare anything but two different labels."""
    for label in pair:
        if label not in labels:
            raise WordvaneError(
                f"There is no label {label!r}. The labels are {quoted(labels, 20)}."
            )
    if pair[0] == pair[1]:
        raise WordvaneError(f"Give two different labels, not {pair[0]!r} twice.")
