"""How far words moved between two sets of vectors."""

import dataclasses
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from wordvane.pickles import public
from wordvane.regression.units import DOCUMENT, counted
from wordvane.studies.alignment import procrustes
from wordvane.studies.units import outside_sentences
from wordvane.util.arrays import Floats, Integers, row_blocks, unit_rows
from wordvane.util.citations import Citable
from wordvane.util.results import Row, TabularResult
from wordvane.vectors.core import Vectors, data_of
from wordvane.vectors.lookup import missing_line
from wordvane.vectors.search import nearest

MEASURES = ("cosine", "overlap")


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
    `unit_reason` says why. `outside` documents of a split corpus were on neither side.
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
    outside: int = 0
    missing: tuple[str, ...] = ()
    _sides: tuple[str, ...] = ()  # how each side's vectors were made
    _shuffled_units: str = ""  # all of them, in words
    _is_crossed: bool = False  # whether several units had controls
    _caveats: tuple[str, ...] = ()

    def records(self) -> Iterator[Row]:
        """One record for each word, without the columns that this comparison lacks."""
        for change in self.changes:
            yield {name: value for name, value in change._asdict().items() if value is not None}

    def shown_records(self) -> Iterator[Row]:
        hidden = ("excess", "chance_overlap" if self.by == "cosine" else "chance_cosine")
        for row in self.records():
            yield {
                k: v[:3] if isinstance(v, tuple) else v for k, v in row.items() if k not in hidden
            }

    @property
    def _shuffled(self) -> str:
        first = counted(self.units, self.unit or DOCUMENT) if self.units else "documents"
        return self._shuffled_units or first

    @property
    def _words(self) -> str:
        often = (self.min_occurrences or 0) > 1
        which = f", seen at least {self.min_occurrences:,} times on each side" if often else ""
        return f"the {self.compared:,} commonest of {self.shared:,} shared words{which}"

    @property
    def _remarks(self) -> list[str]:
        return [*filter(None, [self.unit_reason]), *outside_sentences(self.outside)]

    def method_sentences(self) -> list[str]:
        measure = (
            "the cosine of its two vectors"
            if self.by == "cosine"
            else f"the overlap of its {self.k} nearest neighbours"
        )
        sentences = [
            f"{label}: {text}" for label, text in zip(self.labels, self._sides, strict=False)
        ]
        sentences.append(
            f"The two sides were aligned by orthogonal Procrustes (Hamilton et al. 2016) on "
            f"{self._words}, and a word's change was measured as {measure}."
        )
        if self.controls:
            sentences.append(
                f"As a control, both sides were trained again on {self.controls} random splits of "
                f"the {self._shuffled} (Dubossarsky et al. 2017; seed {self.seed}). Words were "
                "ranked by their change beyond that of the splits at the same frequency, from "
                "which false discovery rates were also estimated."
            )
            sentences += ["The largest of a word's q-values is given."] * self._is_crossed
        else:
            sentences.append("There was no control for the change that chance alone gives.")
        if self.missing:
            sentences.append(f"Left out, as one side lacks them: {', '.join(self.missing)}.")
        return [*sentences, *self._remarks, *self._caveats]

    def summary(self) -> str:
        measure = "aligned cosine" if self.by == "cosine" else f"overlap of {self.k} neighbours"
        control = f"against {self.controls} shuffles of the {self._shuffled}."
        if not self.controls:
            cure = "" if self.units else " Compare the corpora to get one."
            control = f"with no control: rare words move by chance.{cure}"
        lines = [f"{' to '.join(self.labels)}: {self._words}.", f"Ranked by {measure}, {control}"]
        return "\n".join(lines + self._remarks) + missing_line(self.missing)


class Movement(NamedTuple):
    """Each word's cosine, overlap and nearest neighbours in two sets of the same words."""

    cosine: Floats
    overlap: Floats
    old_neighbors: Integers
    new_neighbors: Integers
    counts: Integers | None  # a row for each side


def movement(first: Vectors, second: Vectors, asked: Integers, k: int) -> Movement:
    """Align two sets of the same words, and measure how the rows `asked` moved."""
    old, new, counts = first.matrix, second.matrix, None
    if first.counts is not None and second.counts is not None:
        counts = np.array([first.counts[asked], second.counts[asked]])
    rows = np.arange(len(old))
    rotation = procrustes(old, new, rows, rows)
    cosine = np.einsum("ij,ij->i", unit_rows(old[asked]) @ rotation, unit_rows(new[asked]))
    overlap, closest = np.empty(len(asked)), np.empty((2, len(asked), min(k, 5)), np.int64)
    tables = [(old, data_of(first).norms), (new, data_of(second).norms)]
    for block in row_blocks(len(asked), max(old.shape[1], 2 * k)):
        own = asked[block]
        before, after = (
            nearest(table, norms, unit_rows(table[own]), k, exclude=own[:, None])[0]
            for table, norms in tables
        )
        both = np.sort(np.hstack([before, after]), axis=1)
        overlap[block] = (both[:, 1:] == both[:, :-1]).sum(axis=1) / k
        closest[:, block] = before[:, :5], after[:, :5]
    return Movement(cosine.clip(-1, 1).astype(float), overlap, closest[0], closest[1], counts)
