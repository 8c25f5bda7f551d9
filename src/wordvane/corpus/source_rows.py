"""Where a corpus's documents stood in its source, and the rows there that had no word."""

from typing import Any, NamedTuple

import numpy as np

from wordvane.util.arrays import Integers


class SourceRows(NamedTuple):
    """Rows, texts or files, counted from 1. They are not saved with the corpus."""

    numbers: Integers  # of each document
    wordless: Integers
    wordless_table: Any  # their kept cells, or None
    total: int  # the rows in the whole source

    def of_documents(self, chosen: Integers, wordless: Any = slice(0)) -> "SourceRows":
        """For some of the documents, and by default none of the wordless rows."""
        kept = np.arange(len(self.wordless))[wordless]
        table = self.wordless_table.take(kept) if self.wordless_table is not None else None
        return SourceRows(self.numbers[chosen], self.wordless[kept], table, self.total)


def source_rows(origins: Integers, rows: int, table: Any) -> SourceRows | None:
    """From each document's row, counted from 0. None if documents and rows go one to one."""
    is_wordless = np.ones(rows, bool)
    is_wordless[origins] = False
    if len(origins) == rows and not is_wordless.any():
        return None
    wordless = np.flatnonzero(is_wordless)
    return SourceRows(origins + 1, wordless + 1, table and table.take(wordless), rows)
