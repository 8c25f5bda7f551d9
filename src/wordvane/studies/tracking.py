"""Following one measure through many periods or groups (Garg et al. 2018)."""

import dataclasses
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from wordvane.errors import UnknownWordError, WordvaneError, quoted
from wordvane.studies.alignment import shared_words
from wordvane.studies.intervals import interval
from wordvane.studies.measures import Measures, Reading, readings
from wordvane.studies.resampling import Bootstrap
from wordvane.util.arrays import Integers
from wordvane.util.results import Row, TabularResult
from wordvane.util.validation import check_level
from wordvane.vectors.core import Vectors, data_of, require_vectors, take_rows, with_fields
from wordvane.vectors.lookup import missing_line
from wordvane.vectors.vocabulary import Case


class Point(NamedTuple):
    """A measure's value on the vectors called `label`, with its interval if it has one."""

    label: str
    measure: str
    value: float
    low: float | None
    high: float | None


@dataclasses.dataclass(frozen=True, repr=False, kw_only=True)
class Track(TabularResult):
    """The `points` of a measure, taken on `shared` words, or with None on each model's own.

    `resampled` says what the intervals vary: `"documents"` or a WEAT's `"target words"`.
    """

    points: tuple[Point, ...]
    shared: int | None
    resampled: str | None
    level: float
    missing: tuple[str, ...]
    substituted: dict[str, str]

    def rows(self) -> list[Row]:
        """One record for each label and measure."""
        fields = Point._fields if self.resampled else Point._fields[:3]
        return [dict(zip(fields, point, strict=False)) for point in self.points]

    def _summary(self) -> str:
        count = len({point.label for point in self.points})
        words = f"their {self.shared:,} shared words" if self.shared else "each one's own words"
        intervals = f"; the {100 * self.level:g}% intervals resample the {self.resampled}"
        intervals, missing = intervals if self.resampled else "", missing_line([*self.missing])
        return f"{count} sets of vectors, on {words}{intervals}{missing}"


def track(
    models: Mapping[Any, Vectors | Bootstrap],
    measure: Measures,
    *,
    shared: bool = True,
    case: Case = "auto",
    level: float = 0.95,
) -> Track:
    """Take the same measure on each of several labelled sets of vectors, in their order.

    `measure` is a pair of words (their cosine), a WEAT test or its name (the effect size), a
    function of the vectors, or a dict of those by name. It sees only the words that all models
    have, since a list that loses other words in each period can invent a trend; `shared=False`
    lifts that. With `bootstrap` results as the models, each point has an interval at `level`.

    >>> old, new = (Vectors(["a", "b"], [[1, 0], b]) for b in ([0, 1], [1, 0]))
    >>> [point.value for point in track({1900: old, 2000: new}, ("a", "b")).points]
    [0.0, 1.0]
    """
    if not isinstance(models, Mapping) or not models:
        raise WordvaneError(
            'Give the models with their labels, as in {"1900s": old, "2000s": new}.'
        )
    check_level(level)
    resampled = [isinstance(model, Bootstrap) for model in models.values()]
    if any(resampled) != all(resampled):
        raise WordvaneError("Give a bootstrap result for every label, or vectors for every label.")
    if level != 0.95 and not any(resampled):
        raise WordvaneError("level is for bootstrap results. A WEAT's own interval is always 95%.")
    fits = {
        str(label): model._fits if isinstance(model, Bootstrap) else [require_vectors(model)]
        for label, model in models.items()
    }
    whole = {label: each[0] for label, each in fits.items()}
    words, rows = shared_words([*whole.values()]) if shared else ([], [])
    points, found = [], list[Reading]()
    for place, ((label, each), model) in enumerate(zip(fits.items(), models.values(), strict=True)):
        try:
            taken = [
                readings(_restricted(v, rows[place]) if shared else v, measure, case) for v in each
            ]
        except UnknownWordError as error:
            raise _lacking(error, whole, case) from None
        except WordvaneError as error:
            where = f"the {len(words):,} words that all models share" if shared else repr(label)
            raise WordvaneError(f"On {where}: {error}") from error
        by_measure = (
            model._aligned(taken) if isinstance(model, Bootstrap) else zip(*taken, strict=True)
        )
        for first, *others in by_measure:
            low, high = first.interval or (None, None)
            if others:
                spread = interval([first, *others], level)
                low, high = spread.low, spread.high
            points.append(Point(label, first.name, first.value, low, high))
            found.append(first)
    by_words = "target words" if any(point.low is not None for point in points) else None
    return Track(
        points=tuple(points),
        shared=len(words) if shared else None,
        resampled="documents" if all(resampled) else by_words,
        level=level,
        missing=tuple(dict.fromkeys(word for one in found for word in one.missing)),
        substituted={word: other for one in found for word, other in one.substituted.items()},
    )


def _restricted(vectors: Vectors, rows: Integers) -> Vectors:
    kept = vectors if len(rows) == len(vectors) else take_rows(vectors, np.sort(rows))
    # Without this, the words that were left out could still be composed from subwords.
    return with_fields(kept, subwords=None) if data_of(kept).subwords else kept


def _lacking(error: UnknownWordError, models: dict[str, Vectors], case: Case) -> UnknownWordError:
    """The same error, naming the models that lack the word."""
    labels = [
        label for label, model in models.items() if data_of(model).match(error.word, case).missing
    ]
    if len(labels) in (0, len(models)):
        return error
    return _UnsharedWordError(error.word, labels)


class _UnsharedWordError(UnknownWordError):
    def __init__(self, word: str, labels: list[str]) -> None:
        super().__init__(word)
        self.args, self.labels = (word, labels), labels

    def __str__(self) -> str:
        return (
            f"{self.word!r} is not in the vocabulary of {quoted(self.labels)}. "
            "Choose another word, or leave out those vectors."
        )
