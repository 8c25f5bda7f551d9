"""The units that a study resamples or shuffles: documents, or all those of one speaker."""

import hashlib
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from wordvane.corpus import Corpus, corpus_data
from wordvane.errors import WordvaneError, warn
from wordvane.util.arrays import Integers

AMPLE_UNITS = 30


class Units(NamedTuple):
    """The `column` that names the units, if any, and each document's unit, numbered from 0."""

    column: str | None
    codes: Integers

    @property
    def size(self) -> int:
        return int(self.codes.max()) + 1

    def record(self) -> dict[str, Any]:
        """What a study's folder keeps of them."""
        if self.column is None:
            return {"unit": None}
        digest = hashlib.sha256(self.codes.astype("<i8").data).hexdigest()[:16]
        return {"unit": self.column, "units": self.size, "the units' hash": digest}

    def require_enough(self, purpose: str, consequence: str) -> None:
        """Refuse a lone unit, and warn of few."""
        finer = (
            ""
            if self.column
            else ' If they hold independent lines, say documents="lines" (--documents lines).'
        )
        if self.size < 2:
            what = f"units of {self.column}" if self.column else "documents"
            raise WordvaneError(f"There are too few {what} to {purpose}: only one.{finer}")
        if self.size < AMPLE_UNITS:
            warn(f"With only {counted(self.size, self.column)} to {purpose}, {consequence}.{finer}")


def units_of(corpora: Sequence[Corpus], column: str | None) -> Units:
    """The units of these corpora's documents, in order. Equal cells are one unit in all of them."""
    if column is None:
        return Units(None, np.arange(sum(corpus_data(corpus).document_count for corpus in corpora)))
    if not isinstance(column, str):
        raise WordvaneError(f"unit must be the name of a column, not {column!r}.")
    numbers: dict[Any, int] = {}
    codes = []
    for corpus in corpora:
        labels, own = corpus_data(corpus).groups(column)
        if empty := np.count_nonzero(own < 0):
            raise WordvaneError(
                f"{column} is missing for {empty:,} of {len(own):,} documents, so their unit is "
                "unknown. Fill in those cells, or leave the documents out with corpus.select."
            )
        codes.append(np.array([numbers.setdefault(label, len(numbers)) for label in labels])[own])
    return Units(column, np.concatenate(codes))


def counted(units: int, column: str | None) -> str:
    return f"{units:,} units of {column}" if column else f"{units:,} documents"
