"""The table that a user gives beside a corpus, to describe its files or texts."""

import os
from collections.abc import Iterable, Mapping
from contextlib import closing
from typing import Any

from wordvane.corpus.columns.building import TableBuilder
from wordvane.corpus.readers import text_files
from wordvane.corpus.readers.tables import files, frames, json_records
from wordvane.corpus.readers.tables.columns import Batch, Columns
from wordvane.errors import WordvaneError
from wordvane.io.archives import walk


def read_table(source: Any, decoding: text_files.Decoding) -> Any:
    """A whole table, from memory or a file, as Arrow's."""
    builder, columns = TableBuilder(), Columns([], keep_all=True)

    def add(batches: Iterable[Batch]) -> None:
        for batch in batches:
            builder.add(batch.kept, len(next(iter(batch.kept.values()), ())))

    if isinstance(source, str | os.PathLike):
        is_workbook = text_files.suffix(str(source)) in text_files.WORKBOOKS
        with closing(walk(source, unpack=not is_workbook)) as entries:
            for entry in entries:
                add(() if entry.hidden else files.from_file(entry, columns, decoding).batches)
    elif isinstance(source, Mapping) or frames.is_frame(source):
        add(frames.from_memory(source, columns, has_text=False).batches)
    elif isinstance(source, Iterable):
        add(json_records.read_records(source, columns, "the table"))
    else:
        raise WordvaneError(f"table must be a table or its file, not {source!r:.60}.")
    if (table := builder.finish()) is None:
        raise WordvaneError("The table that describes the corpus has no rows or no named columns.")
    return table
