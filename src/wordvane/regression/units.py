"""The units of a test: those that the user names, or those that the table shows."""

import contextlib
import dataclasses
from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
from scipy.special import stdtrit

from wordvane.axes.documents import originals
from wordvane.corpus import CorpusData
from wordvane.corpus.columns import column as column_named
from wordvane.errors import WordvaneError, quoted
from wordvane.inputs import levels
from wordvane.inputs.tables.columns import as_names, matches
from wordvane.regression.formula import Product, columns_of
from wordvane.regression.grouping import DOCUMENT, Units, renumbered
from wordvane.regression.unit_inference import FEWEST_UNITS, KeptColumn, UnitChoice, infer
from wordvane.util.arrays import Floats, Integers

Unit = str | Sequence[str] | None  # a column, several, "document", or None to infer it

_MOST_COPIED = 0.1


def choose_units(source: Any, unit: Unit, values: Integers, by: str = "") -> UnitChoice:
    """The units for comparing groups of documents, fewest first.

    `values` has each document's group, or -1, and `by` says what the groups were made from.
    """
    term = KeptColumn(by or "The group", range(values.max() + 1), values)
    choice, rows, found = UnitFinder(source, unit).of(term), np.flatnonzero(values >= 0), []
    for units in (each.among(rows) for each in choice.units):
        codes = np.full(len(values), -1)
        codes[rows] = units.codes
        found.append(dataclasses.replace(units, codes=codes))
    return choice._replace(units=tuple(sorted(found, key=lambda each: each.count)))


class UnitFinder:
    """Finds the units of any number of terms in a corpus, or in an Arrow table of its columns."""

    def __init__(self, source: Any, unit: Unit) -> None:
        self.corpus = source if isinstance(source, CorpusData) else None
        self.table = source if self.corpus is None else source.table
        self.named = () if unit is None else tuple(map(self._named, column_names("unit", unit)))

    def column(self, name: str) -> KeptColumn:
        return KeptColumn(name, *levels(column_named(self.table, name), name))

    def of(self, term: KeptColumn, formula: Sequence[Product] = ()) -> UnitChoice:
        """The named units, or else those in which a column of the formula clusters."""
        if self.named:
            return UnitChoice(self.named)
        if self.corpus and (unkept := self.corpus.origin.get("unkept_columns")):
            raise WordvaneError(
                f"The unit of the test cannot be inferred, since the columns {quoted(unkept)} were "
                "not kept, and one of them may say who wrote each document, or when. Read the "
                'corpus with keep_columns=True, or give unit= a column or "document".'
            )
        # A formula may spell a column in another letter case.
        spelt = {
            self.table.column_names[at]: name
            for name in columns_of(formula)
            for at in matches(name, self.table.column_names)
        }
        candidates = [c._replace(name=spelt.get(c.name, c.name)) for c in self._candidates]
        # Where the effect is estimated for each paper, papers cannot be its units.
        partners = set(columns_of([each for each in formula if term.name in each])) - {term.name}
        columns = [
            column
            for column in candidates
            if column.name not in partners or not isinstance(column.cells[0], str)
        ]
        units, reason, testable = infer(term, columns, columns_of(formula))
        # Copies matter beside other units only if many of them cross those, as wire stories do.
        if all(self._crosses_copies(each, np.flatnonzero(term.codes >= 0)) for each in units):
            units, reason = units + self.documents.units, f"{reason} {self.documents.reason}"
        return UnitChoice(units, reason.strip(), testable)

    @cached_property
    def documents(self) -> UnitChoice:
        """The documents as units, where exact copies are one."""
        codes = renumbered(originals(self.corpus)) if self.corpus else np.arange(len(self.table))
        copies = len(codes) - codes.max() - 1
        reason = f"Exact copies ({copies:,}) share a unit with their originals." if copies else ""
        return UnitChoice((Units(DOCUMENT, codes),), reason)

    def shared_columns(self) -> list[str]:
        """The columns that could be units: they have enough values, which documents share."""
        most = len(self.table) / 2
        return [each.name for each in self._candidates if FEWEST_UNITS <= len(each.cells) <= most]

    def complete_rows(
        self, documents: Integers, columns: Sequence[KeptColumn]
    ) -> tuple[Integers, list[str]]:
        """The places of the documents that have a unit and every cell, and a caveat on the rest."""
        required: list[Units | KeptColumn] = [*columns, *self.named]
        empty = {each.name: each.codes[documents] < 0 for each in required}
        names = quoted(name for name, cells in empty.items() if cells.any())
        lost = sum(empty.values(), np.zeros(len(documents))) > 0
        if lost.all():
            raise WordvaneError(f"Every document with the word has a missing cell in {names}.")
        count = len(np.unique(documents[lost]))
        caveat = f"{count:,} of the documents have a missing cell in {names}, and are left out."
        return np.flatnonzero(~lost), [caveat] if count else []

    def _named(self, name: str) -> Units:
        if name == DOCUMENT and name not in self.table.column_names:
            return Units(name, np.arange(len(self.table)))
        return Units(name, self.column(name).codes)

    @cached_property
    def _candidates(self) -> list[KeptColumn]:
        columns = []
        for name, cells in zip(self.table.column_names, self.table.columns, strict=True):
            with contextlib.suppress(WordvaneError):  # Lists and records group nothing.
                columns.append(KeptColumn(name, *levels(cells, name)))
        return [column for column in columns if column.cells]

    def _crosses_copies(self, units: Units, rows: Integers) -> bool:
        own, texts = units.among(rows).codes, self.documents.units[0].codes[rows]
        _, firsts, copies = np.unique(texts, return_index=True, return_inverse=True)
        return bool((own != own[firsts][copies]).mean() >= _MOST_COPIED)


def unit_mean(values: Floats, units: Integers, level: float) -> tuple[float, float]:
    """The mean of the units' means, and half the width of its interval, or NaN for one unit."""
    means = np.bincount(renumbered(units), values) / np.bincount(renumbered(units))
    error = means.std(ddof=1) / len(means) ** 0.5 if len(means) > 1 else np.nan
    return means.mean(), error * stdtrit(len(means) - 1, (1 + level) / 2)


def column_names(option: str, names: str | Sequence[str]) -> list[str]:
    listed = as_names(names)
    if not listed or not all(isinstance(name, str) for name in listed):
        raise WordvaneError(f"{option} must be a column's name or a list of them, not {names!r}.")
    return list(dict.fromkeys(map(str, listed)))
