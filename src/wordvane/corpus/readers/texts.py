"""Reading text files, texts or token lists, and a table's column of either."""

import dataclasses
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any

import numpy as np

from wordvane.corpus.columns import one_row_each
from wordvane.corpus.data import CorpusData
from wordvane.corpus.lexicon import DOCUMENT, LINE
from wordvane.corpus.matching import FILE, rows_of_files, short_names
from wordvane.corpus.readers.cells import Encoder, cell_values, with_lists
from wordvane.corpus.readers.diagnostics import warning_of_markup
from wordvane.corpus.readers.files import text_in
from wordvane.corpus.readers.request import Request
from wordvane.corpus.splitting import SplitText
from wordvane.corpus.stream import DOCUMENT_END, LINE_END
from wordvane.corpus.tokens import SourceRows
from wordvane.errors import WordvaneError
from wordvane.inputs.tables.column_types import TableBuilder
from wordvane.inputs.tables.columns import Table, no_such_column
from wordvane.io.archives import Entry
from wordvane.text.tokenizer import Tokenizer


def read_text_files(entries: Iterable[Entry], request: Request) -> CorpusData:
    """Each file is a row. If no column describes the files, a lone one's lines are."""
    names: list[str] = []

    def pieces() -> Iterator[bytes]:
        for entry in entries:
            names.append(entry.name)
            yield from text_in(entry, request)
            yield DOCUMENT

    tokenizer = request.tokenizer or Tokenizer()
    text = SplitText(warning_of_markup(pieces()), tokenizer, request.thread_count, request.progress)
    by_lines = request.documents == "lines" or (len(names) == 1 and not request.documents)
    table = None
    if request.described is not None:
        table = rows_of_files(request.described, names)
    elif request.columns.kept or request.columns.keep_all or (len(names) > 1 and not by_lines):
        import pyarrow as pa

        table = pa.table({FILE: short_names(names)})
    rows = SourceRows(LINE_END if by_lines and table is None else DOCUMENT_END)
    data = CorpusData(text.ranked(by_lines, rows), tokenizer, {"as_tokens": False})
    return _with_rows(data, rows, table) if table or len(names) == 1 else data


def read_items(items: Iterable[Any], request: Request) -> CorpusData:
    """Each text or token list is a row."""
    encoder = Encoder(request.errors)
    data, rows = _read_rows(encoder.encode(items, "Item", DOCUMENT), encoder, request)
    return _with_rows(data, rows, request.described)


def read_tables(tables: Iterable[Table], request: Request) -> CorpusData:
    """Each row is a document, or with `documents="files"` each table is."""
    encoder, kept = Encoder(request.errors), TableBuilder(request.date_format)
    by_files, ends = request.documents == "files", []

    def cells(table: Table) -> Iterator[Any]:
        for batch in table.batches:
            if not batch.wanted:  # Only the rows of a CSV file or a sheet can be baskets.
                raise no_such_column(table.name, None, batch.unkept)
            kept.add(batch.kept, len(batch.wanted[0]), batch.blank_rows)
            yield cell_values(batch.wanted[0])

    def pieces() -> Iterator[bytes]:
        for table in tables:
            rows = chain.from_iterable(with_lists(cells(table), table.name))
            yield from encoder.encode(rows, f"In {table.name}, row", LINE if by_files else DOCUMENT)
            yield DOCUMENT if by_files else b""
            ends.append(kept.rows)

    data, rows = _read_rows(pieces(), encoder, request)
    if (table := kept.finish()) and by_files:
        files = np.searchsorted(ends, np.arange(kept.rows), side="right")
        table = one_row_each(table, files, len(ends), "a file", request.columns.kept)
    return _with_rows(data, rows, table or request.described)


def _read_rows(
    pieces: Iterator[bytes], encoder: Encoder, request: Request
) -> tuple[CorpusData, SourceRows]:
    opening = []  # Only the first filled row tells whether these are token lists.
    while encoder.as_tokens is None and (piece := next(pieces, None)) is not None:
        opening.append(piece)
    as_tokens, rows = bool(encoder.as_tokens), SourceRows(DOCUMENT_END)
    tokenizer = request.tokenizer or Tokenizer(pretokenized=as_tokens)
    pieces = warning_of_markup(chain(opening, pieces))
    text = SplitText(
        pieces, None if as_tokens else tokenizer, request.thread_count, request.progress
    )
    tokens = text.ranked(request.documents == "lines", rows)
    return CorpusData(tokens, tokenizer, {"as_tokens": as_tokens}), rows


def _with_rows(data: CorpusData, rows: SourceRows, table: Any) -> CorpusData:
    """With the source's rows, and the cells of any table that has a row for each."""
    if table is not None and len(table) != rows.count:
        raise WordvaneError(
            f"The table has {len(table):,} rows for {rows.count:,} texts. Give it one row for each."
        )
    cells = table and table.take(rows.numbers())
    return dataclasses.replace(data, cells=cells, numbering=rows.numbers, source_size=rows.count)
