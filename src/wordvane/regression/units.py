"""The units of a test: those that the user names, or those that the table shows."""

import contextlib
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from scipy.special import stdtrit

from wordvane.corpus import Corpus, CorpusData, corpus_data
from wordvane.corpus.columns import column, groups
from wordvane.corpus.stream import document_hashes
from wordvane.errors import WordvaneError, quoted
from wordvane.inputs import levels
from wordvane.regression.clustering import renumbered
from wordvane.regression.formula import Product, columns_of
from wordvane.regression.unit_inference import Grouping, Inference, KeptColumn, infer
from wordvane.util.arrays import Floats, Integers

DOCUMENT = "document"

_SHORTEST_COPY = 3  # words; shorter texts often coincide by chance
_MOST_COPIED = 0.1


class Units(NamedTuple):
    """Each document's unit, numbered from 0, or -1 if it takes no part."""

    name: str
    codes: Integers
    is_time: bool = False  # They are blocks of time.

    @property
    def count(self) -> int:  # type: ignore[override]
        return int(self.codes.max()) + 1

    def __str__(self) -> str:
        return counted(self.count, self.name, self.is_time)


class UnitChoice(NamedTuple):
    """The `units` to test on, fewest first, and a sentence on why.

    There are several where they cross. If it is not `testable`, no p-value may be given.
    """

    units: tuple[Units, ...]
    reason: str
    testable: bool


def choose_units(
    source: Any,
    unit: str | Sequence[str] | None = None,
    *,
    by: str | Sequence[str] = (),
    values: Integers | None = None,
) -> UnitChoice:
    """The units for comparing groups of documents, or with no groups for resampling them.

    Args:
        source: A `Corpus` or its data, or an Arrow table with a row for each document.
        unit: A column, several, `"document"`, or None to infer it.
        by: The columns that the groups were made from.
        values: Each document's group, or -1. By default, the groups are the values of `by`.
    """
    finder, by = UnitFinder(source, unit), [by] if isinstance(by, str) else list(by)
    if values is None and not by:
        rows, found = np.arange(len(finder.table)), finder.without_term()
    else:
        codes = groups(finder.table, by)[1] if values is None else np.asarray(values)
        term = KeptColumn(" and ".join(by) or "The group", range(codes.max() + 1), codes)
        rows, found = np.flatnonzero(codes >= 0), finder.of(term, None)
    units = []
    for grouping in found.groupings:
        units.append(Units(grouping.name, np.full(len(finder.table), -1), grouping.is_time))
        units[-1].codes[rows] = grouping.among(rows)
    return UnitChoice(tuple(sorted(units, key=lambda each: each.count)), *found[1:])


class UnitFinder:
    """Finds the units of any number of terms in one table."""

    def __init__(self, source: Any, unit: str | Sequence[str] | None) -> None:
        source = corpus_data(source) if isinstance(source, Corpus) else source
        self.corpus = source if isinstance(source, CorpusData) else None
        self.table = source if self.corpus is None else source.table
        self.named = () if unit is None else tuple(column_names("unit", unit))

    def column(self, name: str) -> KeptColumn:
        return KeptColumn(name, *levels(column(self.table, name), name))

    @property
    def named_columns(self) -> list[str]:
        """The columns that the user named as units. One may be called "document"."""
        return [name for name in self.named if name != DOCUMENT or name in self.table.column_names]

    def of(
        self, term: KeptColumn, numbers: Floats | None, formula: Sequence[Product] = ()
    ) -> Inference:
        """The units of a category, or of a number if `numbers` has one for each of its cells."""
        if self.named:
            return self.without_term()
        self._require_all_columns()
        # Where the effect is estimated for each paper, papers cannot be its units.
        partners = set(columns_of([each for each in formula if term.name in each])) - {term.name}
        columns = [
            column
            for column in self._candidates
            if column.name not in partners or not isinstance(column.cells[0], str)
        ]
        found = infer(term, numbers, columns, columns_of(formula))
        # Copies matter beside other units only if many of them cross those, as wire stories do.
        rows = np.flatnonzero(term.codes >= 0)
        if all(self._crosses_copies(each, rows) for each in found.groupings):
            groupings = (*found.groupings, self._documents)
            return Inference(groupings, f"{found.reason} {self._on_copies}".strip(), found.testable)
        return found

    def without_term(self) -> Inference:
        """The named units, or else the documents with their copies."""
        if not self.named:
            return Inference((self._documents,), self._on_copies)
        groupings = (
            Grouping(name, self.column(name).codes)
            if name in self.named_columns
            else Grouping(DOCUMENT, np.arange(len(self.table)))
            for name in self.named
        )
        return Inference(tuple(groupings), "")

    @cached_property
    def _candidates(self) -> list[KeptColumn]:
        columns = []
        for name, cells in zip(self.table.column_names, self.table.columns, strict=True):
            with contextlib.suppress(WordvaneError):  # Lists and records group nothing.
                columns.append(KeptColumn(name, *levels(cells, name)))
        return [column for column in columns if column.cells]

    @cached_property
    def _documents(self) -> Grouping:
        """Each document's code is the number of the first that has the same words."""
        codes = np.arange(len(self.table))
        if self.corpus is not None:
            hashes = document_hashes(self.corpus.stream)
            _, firsts, same = np.unique(hashes, return_index=True, return_inverse=True)
            lengths = np.diff(self.corpus.document_starts) - 1
            codes = np.where(lengths >= _SHORTEST_COPY, firsts[same], codes)
        return Grouping(DOCUMENT, codes)

    @property
    def _on_copies(self) -> str:
        copies = np.count_nonzero(self._documents.codes != np.arange(len(self.table)))
        if copies == 1:
            return "One exact copy shares a unit with its original."
        return f"{copies:,} exact copies share a unit with their originals." if copies else ""

    def _crosses_copies(self, grouping: Grouping, rows: Integers) -> bool:
        units = grouping.among(rows)
        _, firsts, copies = np.unique(
            self._documents.codes[rows], return_index=True, return_inverse=True
        )
        return bool((units != units[firsts][copies]).mean() >= _MOST_COPIED)

    def _require_all_columns(self) -> None:
        if self.corpus and (unkept := self.corpus.origin.get("unkept_columns")):
            raise WordvaneError(
                f"The unit of the test cannot be inferred, since the columns {quoted(unkept)} were "
                "not kept, and one of them may say who wrote each document, or when. Read the "
                'corpus with keep_columns=True, or give unit= a column or "document".'
            )


def unit_mean(
    values: Floats, units: Integers, level: float
) -> tuple[float, float | None, float | None]:
    """The mean of the units' means and its interval, as a regression on a constant gives them."""
    units = renumbered(units)
    means = np.bincount(units, values) / np.bincount(units)
    mean, count = float(means.mean()), len(means)
    if count < 2:
        return mean, None, None
    margin = float(stdtrit(count - 1, (1 + level) / 2) * means.std(ddof=1) / count**0.5)
    return mean, mean - margin, mean + margin


def counted(units: int, name: str, is_time: bool = False) -> str:
    """A number of units in words, as in "22 units of president"."""
    if name == DOCUMENT:
        return f"{units:,} documents"
    return f"{units:,} {name}" if is_time else f"{units:,} units of {name}"


def column_names(option: str, names: str | Sequence[str]) -> list[str]:
    listed = list(names) if isinstance(names, Iterable) and not isinstance(names, str) else [names]
    if not listed or not all(isinstance(name, str) for name in listed):
        raise WordvaneError(f"{option} must be a column's name or a list of them, not {names!r}.")
    return list(dict.fromkeys(map(str, listed)))
