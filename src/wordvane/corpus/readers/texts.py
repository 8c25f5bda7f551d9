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
from wordvane.corpus.splitting import split
from wordvane.corpus.stream import DOCUMENT_END, LINE_END, blocks
from wordvane.corpus.tokens import SourceRows, rank
from wordvane.errors import WordvaneError
from wordvane.inputs.tables.column_types import TableBuilder
from wordvane.inputs.tables.columns import Table
from wordvane.io.archives import Entry
from wordvane.text.tokenizer import Tokenizer
from wordvane.util.progress import progress_bar


def read_text_files(entries: Iterable[Entry], request: Request) -> CorpusData:
    """Each file is a row. If no column describes the files, a lone one's lines are."""
    names: list[str] = []

    def pieces() -> Iterator[bytes]:
        for entry in entries:
            names.append(entry.name)
            yield from text_in(entry, request)
            yield DOCUMENT

    text = _Text(pieces(), request)
    by_lines = request.documents == "lines" or (len(names) == 1 and not request.documents)
    if request.described is not None:
        return _with_table(text.ranked(by_lines), rows_of_files(request.described, names))
    if request.columns.kept or request.columns.keep_all or (len(names) > 1 and not by_lines):
        import pyarrow as pa

        return _with_table(text.ranked(by_lines), pa.table({FILE: short_names(names)}))
    if len(names) == 1 and by_lines:
        return text.ranked(by_lines, row_end=LINE_END)
    return dataclasses.replace(text.ranked(by_lines), numbering=None, source_size=0)


def read_items(items: Iterable[Any], request: Request) -> CorpusData:
    """Each text or token list is a row."""
    encoder = Encoder(request.errors)
    return _read_rows(encoder.encode(items, "Item", DOCUMENT), encoder, request)


def read_tables(tables: Iterable[Table], request: Request) -> CorpusData:
    """Each row is a document, or with `documents="files"` each table is."""
    encoder, kept = Encoder(request.errors), TableBuilder(request.date_format)
    by_files, ends = request.documents == "files", []

    def cells(table: Table) -> Iterator[Any]:
        for batch in table.batches:
            kept.add(batch.kept, len(batch.wanted[0]))
            yield cell_values(batch.wanted[0])

    def pieces() -> Iterator[bytes]:
        for table in tables:
            rows = chain.from_iterable(with_lists(cells(table), table.name))
            yield from encoder.encode(rows, f"In {table.name}, row", LINE if by_files else DOCUMENT)
            yield DOCUMENT if by_files else b""
            ends.append(kept.rows)

    data = _read_rows(pieces(), encoder, request)
    if (table := kept.finish()) is None:
        return data
    if not by_files:
        return _with_table(data, table)
    files = np.searchsorted(ends, np.arange(kept.rows), side="right")
    table = one_row_each(table, files, np.arange(len(ends)), "a file", request.columns.kept)
    return _with_table(data, table)


def _read_rows(pieces: Iterator[bytes], encoder: Encoder, request: Request) -> CorpusData:
    opening = []  # Only the first filled row tells whether these are token lists.
    for piece in pieces:
        opening.append(piece)
        if encoder.as_tokens is not None:
            break
    text = _Text(chain(opening, pieces), request, bool(encoder.as_tokens))
    data = text.ranked(by_lines=request.documents == "lines")
    if request.described is not None and len(request.described) != data.source_size:
        raise WordvaneError(
            f"The table has {len(request.described):,} rows for {data.source_size:,} texts. "
            "Give it one row for each."
        )
    return _with_table(data, request.described)


def _with_table(data: CorpusData, table: Any) -> CorpusData:
    """With the cells of a table that has a row for each row of the source."""
    return data.with_cells(table and table.take(data.row_numbers))


class _Text:
    """Text that is split into words. What a document is may be settled only afterwards."""

    def __init__(self, pieces: Iterable[bytes], request: Request, as_tokens: bool = False) -> None:
        self._origin = {"as_tokens": as_tokens}
        self._tokenizer = request.tokenizer or Tokenizer(pretokenized=as_tokens)
        tokenizer = None if as_tokens else self._tokenizer
        with progress_bar("Reading the corpus", None, request.progress, unit="bytes") as report:
            self._stream, lexicon, self._rewrites = split(
                warning_of_markup(pieces), tokenizer, request.thread_count, report
            )
        self._words, self._counts = lexicon.words, lexicon.counts

    def ranked(self, by_lines: bool, row_end: int = DOCUMENT_END) -> CorpusData:
        rows = SourceRows(row_end)
        tokens = rank(
            blocks(self._stream),
            self._words,
            self._counts,
            rewrites=self._rewrites,
            line_end=DOCUMENT_END if by_lines else LINE_END,
            rows=rows,
        )
        return CorpusData(
            tokens, self._tokenizer, self._origin, numbering=rows.numbers, source_size=rows.count
        )
