"""Telling what kind of source a corpus has, and reading it into tokens."""

import dataclasses
import os
from collections.abc import Iterable, Iterator, Mapping
from itertools import chain, count
from pathlib import PurePath
from typing import Any

import numpy as np

from wordvane.corpus import diagnostics
from wordvane.corpus.columns.building import one_row_each, only_columns, short_columns
from wordvane.corpus.columns.matching import FILE, rows_of_files, rows_of_texts, short_names
from wordvane.corpus.lexicon import DOCUMENT
from wordvane.corpus.readers import conllu, events
from wordvane.corpus.readers.found_files import check_paths, corpus_files
from wordvane.corpus.readers.in_memory import cell_values, encode_items, is_token_list, wrong_item
from wordvane.corpus.readers.not_prose import refuse_records
from wordvane.corpus.readers.request import Request
from wordvane.corpus.readers.tally import tally
from wordvane.corpus.readers.written_lists import with_lists
from wordvane.corpus.source_rows import SourceRows, source_rows
from wordvane.corpus.splitting import split
from wordvane.corpus.stream import blocks
from wordvane.corpus.tokens import Tokens, rank
from wordvane.errors import WordvaneError, quoted
from wordvane.inputs.tables import files, frames
from wordvane.inputs.tables.column_types import TableBuilder
from wordvane.inputs.tables.columns import Batch, Columns, Table
from wordvane.inputs.tables.kinds import is_column, is_frame
from wordvane.inputs.tables.records import read_records
from wordvane.io.archives import Entry
from wordvane.io.decoding import text_lines, utf8_pieces
from wordvane.io.files import PathLike
from wordvane.text.tokenizer import Tokenizer
from wordvane.util.arrays import Integers
from wordvane.util.results import TabularResult

_NAMES_KEPT = 100


@dataclasses.dataclass(kw_only=True)
class Reader:
    """One reading of one source. The fields from `names` on are what it finds."""

    request: Request
    tokenizer: Tokenizer
    described: Any  # the user's Arrow table of the files or texts, or None
    described_in: PathLike | None  # its file, which is no text
    threads: int
    progress: bool | None

    names: list[str] = dataclasses.field(default_factory=list)
    table: Any = None  # a row for each document, if any column is kept
    rows: SourceRows | None = None
    unkept: dict[str, None] = dataclasses.field(default_factory=dict)  # short columns, in order
    as_tokens: bool = False  # whether the source came as tokens and not as text
    _files_read: list[str] = dataclasses.field(default_factory=list)

    def read(self, source: Any) -> Tokens:
        try:
            tokens = self._read(source)
        except EmptyCorpus:
            hint = " An iterator can be read only once." if isinstance(source, Iterator) else ""
            raise WordvaneError(
                f"The corpus is empty: there are no words in {quoted(self.names, 3)}.{hint}"
            ) from None
        if not self.as_tokens:
            diagnostics.warn_if_unspaced(tokens)
        elif self.tokenizer.prepares:
            raise WordvaneError(
                "Token lists and events are used as they are, so stop_words, numbers and lemmas "
                "do not apply. Give the texts, or leave those out."
            )
        elif not self.request.is_log:
            diagnostics.warn_if_sentences(tokens)
        return tokens

    def _read(self, source: Any) -> Tokens:
        columns = self.request.needed
        source = source.table if isinstance(source, TabularResult) else source
        if (
            is_frame(source)
            or is_column(source)
            or (columns.wanted and isinstance(source, Mapping))
        ):
            self.names = ["a table"]
            is_plain = self.described is not None or not (columns.wanted or is_column(source))
            columns = Columns(columns.wanted) if is_plain else columns
            return self._read_tables([frames.from_memory(source, columns)])
        if isinstance(source, str | os.PathLike):
            source = [source]
        elif not is_token_list(source):
            raise WordvaneError(
                "A corpus comes from a path, a table, or an iterable of texts, token lists or "
                f"Paths, not from {type(source).__name__}."
            )
        elif not isinstance(source, Paths):
            items = iter(source)
            first = next(items, "")
            source = chain([first], items)
            if not isinstance(first, os.PathLike):
                return self._read_items(first, source)
        paths = Paths(source)
        for number, path in enumerate(paths, 1):
            if not isinstance(path, str | os.PathLike):
                raise wrong_item(path, f"Item {number:,}")
        check_paths(paths)
        self.names = [_short_name(path) for path in paths[:_NAMES_KEPT]]
        are_baskets = self.request.options.header is False and self.described is None
        if not (columns.wanted or are_baskets):
            return self._read_text_files(paths)
        if not columns.wanted:
            only_columns(None, columns.kept)
        found = corpus_files(paths, self.request, True, self.described_in)
        return self._read_tables(map(self._table_in, found))

    def _table_in(self, entry: Entry) -> Table:
        columns, options = self.request.needed, self.request.options
        if not conllu.is_conllu(entry, options.decoding):
            return files.from_file(entry, columns if columns.wanted else Columns([]), options)
        records = conllu.sentences(text_lines(entry, options.decoding), entry.name, columns.text)
        return Table(entry.name, read_records(records, columns, entry.name))

    def _read_text_files(self, paths: "Paths") -> Tokens:
        columns = self.request.needed
        if self.described is None:
            only_columns(None, [name for name in columns.kept if name != FILE])
        is_asked = self.described is not None or bool(columns.kept) or columns.keep_all
        tokens, origins = self._rank(self._text_of(paths), is_asked, are_files=True)
        if self.described is not None:
            table = self._chosen(rows_of_files(self.described, self._files_read), also=FILE)
        elif origins is not None:
            import pyarrow as pa

            table = pa.table({FILE: short_names(self._files_read)})
        else:
            return tokens
        self._keep(table, origins, len(table))
        return tokens

    def _read_items(self, first: Any, items: Iterable[Any]) -> Tokens:
        columns = self.request.needed
        if columns.wanted:
            self.names = ["records"]
            return self._read_tables(
                [Table("the records", read_records(items, columns, "the records"))]
            )
        self.as_tokens = is_token_list(first)
        self.names = ["token lists" if self.as_tokens else "texts"]
        if self.described is None:
            only_columns(None, columns.kept)
        counter = count()
        counted = (item for item, _ in zip(_checked(items), counter, strict=False))
        errors = self.request.options.decoding.errors
        pieces = encode_items(counted, as_tokens=self.as_tokens, label="Item", errors=errors)
        tokens, origins = self._rank(pieces, True)
        self._keep_described(origins, next(counter))
        return tokens

    def _keep_described(self, origins: Any, texts: int) -> None:
        table = self.described and self._chosen(rows_of_texts(self.described, texts))
        self._keep(table, origins, texts)

    def _keep(self, table: Any, origins: Any, rows: int) -> None:
        """Keep each document's row of a table that has one for each row of the source."""
        self.table, self.rows = table and table.take(origins), source_rows(origins, rows, table)

    def _chosen(self, described: Any, also: str | None = None) -> Any:
        table = chosen_columns(described, self.request, also)
        self.unkept = dict.fromkeys(
            n for n in short_columns(described) if n not in table.schema.names
        )
        return table

    def _read_tables(self, found: Iterable[Table]) -> Tokens:
        request = self.request
        if self.described is not None and request.columns.wanted:
            raise WordvaneError(
                "table (--table) describes text files or a list of texts. A table's own columns "
                "are kept with keep_columns (--keep-columns)."
            )
        found = (Table(table.name, self._noting_unkept(table.batches)) for table in found)
        if request.is_log:
            self.as_tokens = True
            with tally("events", self.progress) as advance:
                tokens, self.table = events.read_events(found, request, advance)
            if not len(tokens.counts):
                raise EmptyCorpus
            return tokens
        kept, ends = TableBuilder(request.date_format), list[int]()
        pieces = self._cells_of(found, kept, ends)
        first = next(pieces, b"")  # Only the first cell tells whether these are token lists.
        tokens, origins = self._rank(chain([first], pieces), True)
        if self.described is not None:
            self._keep_described(origins, kept.rows)
        elif request.documents != "files":
            self._keep(kept.finish(), origins, kept.rows)
        elif (table := kept.finish()) is not None and origins is not None:
            groups = np.searchsorted(ends, np.arange(kept.rows), side="right")
            self.table = one_row_each(table, groups, origins, "a file", request.needed.kept)
        return tokens

    def _noting_unkept(self, batches: Iterable[Batch]) -> Iterator[Batch]:
        wanted = list(map(str, self.request.columns.wanted))
        for batch in batches:
            self.unkept.update({name: None for name in batch.unkept if name not in wanted})
            yield batch

    def _cells_of(
        self, found: Iterable[Table], kept: TableBuilder, ends: list[int]
    ) -> Iterator[bytes]:
        """Each row, or each table, ends a document, even an empty one. `ends` gains each's rows."""
        by_files, has_begun, empty = self.request.documents == "files", False, 0

        def texts(table: Table) -> Iterator[Any]:
            for batch in table.batches:
                kept.add(batch.kept, len(batch.wanted[0]))
                yield cell_values(batch.wanted[0])
            ends.append(kept.rows)

        for table in found:
            rows = enumerate(chain.from_iterable(with_lists(texts(table), table.name)), 1)
            number, cell = next((row for row in rows if row[1] not in (None, "")), (0, None))
            if cell is None:
                empty += 1 if by_files else ends[-1] - [0, *ends][-2]
                continue
            if not has_begun:
                self.as_tokens, has_begun = is_token_list(cell), True
            yield DOCUMENT * (empty if by_files else empty + number - 1)
            yield from encode_items(
                chain([cell], (later for _, later in rows)),
                as_tokens=self.as_tokens,
                label=f"In {table.name}, row",
                errors=self.request.options.decoding.errors,
                one_document=by_files,
                first_number=number,
            )
            yield DOCUMENT * by_files
            empty = 0

    def _text_of(self, paths: "Paths") -> Iterator[bytes]:
        decoding = self.request.options.decoding
        for entry in corpus_files(paths, self.request, False, self.described_in):
            self._files_read.append(entry.name)
            if conllu.is_conllu(entry, decoding):
                for sentence in conllu.sentences(text_lines(entry, decoding), entry.name, "form"):
                    yield f"{sentence['form']}\n".encode()
            else:
                if not self.request.prose:
                    refuse_records(entry, decoding, self.tokenizer.pretokenized)
                yield from utf8_pieces(entry, decoding)
            yield DOCUMENT

    def _rank(
        self, pieces: Iterable[bytes], traced: bool, are_files: bool = False
    ) -> tuple[Tokens, Integers | None]:
        """The tokens and, if `traced` or if files are documents, the file or row of each."""
        tokenizer = None if self.as_tokens else self.tokenizer
        pieces = diagnostics.warning_of_markup(pieces)
        with tally("bytes", self.progress) as advance:
            stream, lexicon, rewrites = split(pieces, tokenizer, self.threads, advance)
        words, counts = lexicon.words, lexicon.counts
        del lexicon
        is_lone, documents = are_files and len(self._files_read) == 1, self.request.documents
        by_lines = documents == "lines" or (is_lone and not documents)
        traced = traced or not (is_lone or by_lines)
        origins: list[Integers] | None = [np.zeros(0, np.int64)] if traced else None
        tokens = rank(
            blocks(stream),
            words,
            counts,
            rewrites=rewrites,
            lines_are_documents=by_lines,
            origins=origins,
        )
        if not len(tokens.counts):
            raise EmptyCorpus
        return tokens, np.concatenate(origins) if origins else None


class EmptyCorpus(Exception):
    """The source holds no word."""


class Paths(tuple[PathLike, ...]):
    """Sources that are all paths, URLs or `-`, though they may be strings."""


def chosen_columns(table: Any, request: Request, also: str | None = None) -> Any:
    """A table that brings its own columns keeps all of them, unless some are named."""
    columns = request.needed
    only_columns(table, columns.kept)
    if not request.columns.kept or columns.keep_short:
        return table
    return only_columns(table, columns.kept, also)


def _short_name(path: PathLike) -> str:
    """A name for the provenance, without the user's folders or a URL's secrets."""
    if path == "-":
        return "standard input"
    name = str(os.fspath(path))
    return PurePath(name.partition("?")[0] if "://" in name else os.path.abspath(name)).name


def _checked(items: Iterable[Any]) -> Iterator[Any]:
    all_are_files = True
    for number, item in enumerate(items, 1):
        if item is None:
            raise wrong_item(item, f"Item {number:,}")
        all_are_files = all_are_files and isinstance(item, str) and _names_file(item)
        yield item
    if all_are_files:
        raise WordvaneError(
            "Every text in the list is the name of a file, but strings in a list are read as the "
            "text itself. To read the files, pass Paths: [pathlib.Path(name) for name in names]."
        )


def _names_file(text: str) -> bool:
    path = os.path.expanduser(text) if len(text) < 4096 and "\0" not in text else ""
    return os.path.isfile(path) or (os.sep in path and os.path.isdir(path))
