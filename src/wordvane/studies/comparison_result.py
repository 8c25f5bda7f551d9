"""How far words moved between two sets of vectors, and how far chance moves them."""

import dataclasses
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from wordvane.pickles import public
from wordvane.regression.grouping import counted
from wordvane.studies.alignment import procrustes
from wordvane.util.arrays import Floats, Integers, row_blocks, unit_rows
from wordvane.util.citations import Citable
from wordvane.util.results import Row, TabularResult
from wordvane.vectors.core import Vectors, data_of
from wordvane.vectors.lookup import missing_line
from wordvane.vectors.search import nearest

MEASURES = ("cosine", "overlap")

_BANDS, _WORDS_A_BAND = 12, 10

Movement = dict[str, Any]  # an array for each of some fields of `Change`


@public
class Change(NamedTuple):
    """One word's aligned `cosine` with itself, and the `overlap` of its two sets of neighbours.

    With controls, `chance_cosine` and `chance_overlap` are their means on shuffled documents,
    `excess` is how far the ranking measure falls below chance, and `q_value` estimates the share
    of false discoveries among the words ranked this high or higher.
    """

    word: str
    cosine: float
    overlap: float
    chance_cosine: float | None = None
    chance_overlap: float | None = None
    excess: float | None = None
    q_value: float | None = None
    old_count: int | None = None
    new_count: int | None = None
    old_neighbors: tuple[str, ...] = ()
    new_neighbors: tuple[str, ...] = ()


@dataclasses.dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class Comparison(Citable, TabularResult):
    """The `changes` of words between two sets of vectors, most moved first.

    Of the `shared` words, `compared` were used for the rotation and as neighbours. If corpora
    were compared, the `controls` shuffled their `units`: documents, or the values of `unit`, and
    `unit_reason` says why.
    """

    labels: tuple[str, str]
    by: str
    k: int
    shared: int
    compared: int
    min_occurrences: int | None
    controls: int
    substituted: dict[str, str]
    changes: tuple[Change, ...]
    unit: str | None = None
    units: int | None = None
    seed: int | None = None
    unit_reason: str = ""
    missing: tuple[str, ...] = ()
    _sides: tuple[str, ...] = ()  # how each side's vectors were made
    _shuffled_units: str = ""  # all of them, in words
    _caveats: tuple[str, ...] = ()

    def records(self) -> Iterator[Row]:
        """One record for each word, without the columns that this comparison lacks."""
        for change in self.changes:
            yield {name: value for name, value in change._asdict().items() if value is not None}

    def shown_records(self) -> Iterator[Row]:
        hidden = ("excess", "chance_overlap" if self.by == "cosine" else "chance_cosine")
        for row in self.records():
            row |= {name: row[name][:3] for name in ("old_neighbors", "new_neighbors")}
            yield {name: value for name, value in row.items() if name not in hidden}

    @property
    def _shuffled(self) -> str:
        first = counted(self.units, self.unit) if self.units else "documents"
        return self._shuffled_units or first

    @property
    def _words(self) -> str:
        often = (self.min_occurrences or 0) > 1
        which = f", seen at least {self.min_occurrences:,} times on each side" if often else ""
        return f"the {self.compared:,} commonest of {self.shared:,} shared words{which}"

    @property
    def _measure(self) -> str:
        return "aligned cosine" if self.by == "cosine" else f"overlap of {self.k} neighbours"

    def method_sentences(self) -> list[str]:
        sentences = [f"{k}: {text}" for k, text in zip(self.labels, self._sides, strict=False)]
        sentences += ["Both had the vocabulary of their pooled documents."] * bool(self.units)
        sentences.append(
            f"The two sides were aligned by orthogonal Procrustes [@Hamilton et al. 2016] on "
            f"{self._words}, and a word's change was measured as its {self._measure}."
        )
        if self.controls:
            sentences.append(
                f"As a control, both sides were trained again on {self.controls} random splits of "
                f"the {self._shuffled} [@Dubossarsky et al. 2017], with seed {self.seed}. Words "
                "were ranked by their change beyond that of the splits at the same frequency, from "
                "which false discovery rates were also estimated."
            )
        else:
            sentences.append("There was no control for the change that chance alone gives.")
        if self.missing:
            sentences.append(f"Left out, as one side lacks them: {', '.join(self.missing)}.")
        return [*sentences, *filter(None, [self.unit_reason]), *self._caveats]

    def summary(self) -> str:
        control = f"against {self.controls} shuffles of the {self._shuffled}."
        if not self.controls:
            cure = "" if self.units else " Compare the corpora to get one."
            control = f"with no control: rare words move by chance.{cure}"
        heading = f"{' to '.join(self.labels)}: {self._words}."
        lines = [heading, f"Ranked by {self._measure}, {control}", self.unit_reason]
        return "\n".join(filter(None, lines)) + missing_line(self.missing)


def movement(first: Vectors, second: Vectors, asked: Integers, k: int) -> Movement:
    """Align two sets of the same words, and measure how the rows `asked` moved."""
    old, new, rows = first.matrix, second.matrix, np.arange(len(first))
    rotation = procrustes(old, new, rows, rows)
    cosine = np.einsum("ij,ij->i", unit_rows(old[asked]) @ rotation, unit_rows(new[asked]))
    overlap, closest = np.empty(len(asked)), np.empty((2, len(asked), min(k, 5)), np.int64)
    for block in row_blocks(len(asked), max(old.shape[1], 2 * k)):
        own = asked[block]
        before, after = (
            nearest(table, data_of(side).norms, unit_rows(table[own]), k, exclude=own[:, None])[0]
            for table, side in ((old, first), (new, second))
        )
        both = np.sort(np.hstack([before, after]), axis=1)
        overlap[block] = (both[:, 1:] == both[:, :-1]).sum(axis=1) / k
        closest[:, block] = before[:, :5], after[:, :5]
    found = {"cosine": cosine.clip(-1, 1).astype(float), "overlap": overlap}
    found["old_neighbors"], found["new_neighbors"] = np.array(first.words, object)[closest]
    if first.counts is not None and second.counts is not None:
        found["old_count"], found["new_count"] = first.counts[asked], second.counts[asked]
    return found


def against_chance(moved: Movement, shuffles: Sequence[Sequence[Movement]], by: str) -> Movement:
    """The control (Dubossarsky et al. 2017). Of several units, the least favourable counts."""
    found = {}
    for name in MEASURES:
        by_chance = [matched_in_frequency(own, moved, name) for own in shuffles]
        found[f"chance_{name}"] = np.mean(by_chance, axis=1).min(axis=0)
        if name == by:
            tests = np.array([beyond_chance(moved[name], each) for each in by_chance])
            found["excess"], found["q_value"] = tests[:, 0].min(axis=0), tests[:, 1].max(axis=0)
    return found


def matched_in_frequency(shuffles: Sequence[Movement], moved: Movement, measure: str) -> Floats:
    """The shuffles' values, (shuffles, words), as if each word had its real two counts.

    A shuffle evens out the counts of a word that is rare on one side, so it moves less by chance.
    Each value is therefore shifted along the curve of value against frequency in the shuffles.
    """
    shuffled = np.array([each[measure] for each in shuffles])
    simulated, real = np.array([*map(_log_frequency, shuffles)]), _log_frequency(moved)
    bands = max(1, min(_BANDS, shuffled.shape[1] // _WORDS_A_BAND))
    members = np.array_split(np.argsort(simulated, axis=None), bands)
    x, y = ([np.median(table.flat[band]) for band in members] for table in (simulated, shuffled))
    return shuffled + np.interp(real, x, y) - np.interp(simulated, x, y)


def _log_frequency(moved: Movement) -> Floats:
    """The logarithm of the counts' harmonic mean: the two sides' variances add."""
    return -np.log(1 / (moved["old_count"] + 1) + 1 / (moved["new_count"] + 1))


def beyond_chance(observed: Floats, shuffled: Floats) -> tuple[Floats, Floats]:
    """How far each word falls below its mean on the shuffles, and that excess's q-value.

    Each shuffle, held against the others, shows what excesses arise with no change at all. Their
    number above a threshold, over the number observed there, estimates its false discovery rate.
    """
    count = len(shuffled)
    excess = shuffled.mean(axis=0) - observed
    # Rescaled to the variance of one value against the mean of `count` others.
    null = (shuffled.mean(axis=0) - shuffled) * np.sqrt((count + 1) / (count - 1))
    ascending = np.sort(excess)
    # Adding 1 keeps a q-value above 0, as in a permutation test.
    false = (1 + null.size - np.searchsorted(np.sort(null, axis=None), ascending - 1e-9)) / count
    found = len(ascending) - np.searchsorted(ascending, ascending)
    q_values = np.minimum.accumulate(np.minimum(1, false / found))
    return excess, q_values[np.searchsorted(ascending, excess)]
