"""Telling what kind of source a corpus has, and reading it into tokens."""

import dataclasses
import os
from collections.abc import Iterable, Iterator, Mapping
from itertools import chain, count
from pathlib import Path, PurePath
from typing import Any

import numpy as np

from wordvane.corpus import diagnostics
from wordvane.corpus.columns.building import TableBuilder, one_row_each, with_columns
from wordvane.corpus.columns.matching import FILE, rows_of_files, rows_of_texts, short_names
from wordvane.corpus.lexicon import DOCUMENT
from wordvane.corpus.readers import conllu, events, text_files
from wordvane.corpus.readers.in_memory import encode_items, is_token_list, wrong_item
from wordvane.corpus.readers.own_files import is_output
from wordvane.corpus.readers.tables import files, frames, json_records
from wordvane.corpus.readers.tables.columns import Columns, Table
from wordvane.corpus.readers.tally import tally
from wordvane.corpus.splitting import split
from wordvane.corpus.stream import blocks
from wordvane.corpus.tokens import Tokens, rank
from wordvane.errors import WordvaneError, quoted, warn
from wordvane.io.archives import Entry
from wordvane.io.files import PathLike
from wordvane.text.tokenizer import Tokenizer
from wordvane.util.arrays import Integers

_NAMES_KEPT = 100


@dataclasses.dataclass(kw_only=True)
class Reader:
    """One reading of one source."""

    tokenizer: Tokenizer
    decoding: text_files.Decoding
    documents: str | None
    columns: Columns
    described: Any  # the user's Arrow table of the files or texts, or None
    described_in: PathLike | None  # its file, which is no text
    threads: int
    progress: bool | None

    names: list[str] = dataclasses.field(default_factory=list)
    table: Any = None  # a row for each document, if any column is kept
    as_tokens: bool = False  # whether the source came as tokens and not as text
    paths: "Paths | None" = None
    _files_read: list[str] = dataclasses.field(default_factory=list)
    _skipped: list[str] = dataclasses.field(default_factory=list)
    _outputs: list[str] = dataclasses.field(default_factory=list)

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
        elif len(self.columns.wanted) < 2:
            diagnostics.warn_if_sentences(tokens)
        return tokens

    def _read(self, source: Any) -> Tokens:
        if frames.is_frame(source) or (self.columns.wanted and isinstance(source, Mapping)):
            self.names = ["a table"]
            columns = self.columns if self.described is None else Columns(self.columns.wanted)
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
        self.paths = paths = Paths(source)
        for number, path in enumerate(paths, 1):
            if not isinstance(path, str | os.PathLike):
                raise wrong_item(path, f"Item {number:,}")
        text_files.check_paths(paths)
        self.names = [_short_name(path) for path in paths[:_NAMES_KEPT]]
        if not self.columns.wanted:
            return self._read_text_files(paths)
        return self._read_tables(
            files.from_file(entry, self.columns, self.decoding) for entry in self._files(paths)
        )

    def _read_text_files(self, paths: "Paths") -> Tokens:
        if self.described is None:
            with_columns(None, [name for name in self.columns.kept if name != FILE])
        tokens, origins = self._rank(self._text_of(paths), are_files=True)
        if self.described is not None:
            self.table = with_columns(
                rows_of_files(self.described, self._files_read), self.columns.kept, also=FILE
            ).take(origins)
        elif origins is not None:
            import pyarrow as pa

            self.table = pa.table({FILE: short_names(self._files_read)}).take(origins)
        return tokens

    def _read_items(self, first: Any, items: Iterable[Any]) -> Tokens:
        if self.columns.wanted:
            self.names = ["records"]
            batches = json_records.read_records(items, self.columns, "the records")
            return self._read_tables([Table("the records", batches)])
        self.as_tokens = is_token_list(first)
        self.names = ["token lists" if self.as_tokens else "texts"]
        if self.described is None:
            with_columns(None, self.columns.kept)
        counter = count()
        counted = (item for item, _ in zip(_checked(items), counter, strict=False))
        pieces = encode_items(
            counted, as_tokens=self.as_tokens, label="Item", errors=self.decoding.errors
        )
        tokens, origins = self._rank(pieces)
        if self.described is not None:
            self._describe_texts(next(counter), origins)
        return tokens

    def _describe_texts(self, texts: int, origins: Integers | None) -> None:
        rows = rows_of_texts(self.described, texts)
        self.table = with_columns(rows, self.columns.kept).take(origins)

    def _read_tables(self, found: Iterable[Table]) -> Tokens:
        if self.described is not None and self.columns.wanted:
            raise WordvaneError(
                "table (--table) describes text files or a list of texts. A table's own columns "
                "are kept with keep_columns (--keep-columns)."
            )
        kept, strict = TableBuilder(), not self.columns.keep_all
        if len(self.columns.wanted) > 1:
            self.as_tokens = True
            with tally("events", self.progress) as advance:
                tokens, groups = events.read_events(
                    found, self.columns.wanted, kept, self.decoding.errors, advance
                )
            if not len(tokens.counts):
                raise EmptyCorpus
            if (table := kept.finish()) is not None:
                self.table = one_row_each(table, groups, np.unique(groups), "a group", strict)
            return tokens
        ends: list[int] = []
        pieces = self._cells_of(found, kept, ends)
        first = next(pieces, b"")  # Only the first cell tells whether these are token lists.
        tokens, origins = self._rank(chain([first], pieces))
        if self.described is not None:
            self._describe_texts(kept.rows, origins)
        elif origins is not None and (table := kept.finish()) is not None:
            if self.documents == "files":
                groups = np.searchsorted(ends, np.arange(kept.rows), side="right")
                self.table = one_row_each(table, groups, origins, "a file", strict)
            else:
                self.table = table.take(origins)
        return tokens

    def _cells_of(
        self, found: Iterable[Table], kept: TableBuilder, ends: list[int]
    ) -> Iterator[bytes]:
        """Each row, or each table, ends a document, even an empty one. `ends` gains each's rows."""
        by_files, has_begun, empty = self.documents == "files", False, 0

        def cells(table: Table) -> Iterator[Any]:
            for batch in table.batches:
                kept.add(batch.kept, len(batch.wanted[0]))
                yield from batch.wanted[0]
            ends.append(kept.rows)

        for table in found:
            rows = enumerate(cells(table), 1)
            number, cell = next((row for row in rows if row[1] is not None), (0, None))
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
                errors=self.decoding.errors,
                one_document=by_files,
                first_number=number,
            )
            yield DOCUMENT * by_files
            empty = 0

    def _text_of(self, paths: "Paths") -> Iterator[bytes]:
        for entry in self._files(paths):
            if conllu.is_conllu(entry, self.decoding):
                lines = text_files.text_lines(entry, self.decoding)
                for sentence in conllu.sentences(lines, entry.name, "form"):
                    yield f"{sentence['form']}\n".encode()
            else:
                yield from text_files.utf8_pieces(entry, self.decoding)
            yield DOCUMENT

    def _files(self, paths: "Paths") -> Iterator[Entry]:
        """The files of the wanted kind. Others are an error if named, and skipped if only found."""
        refusal, outputs = None, self._outputs
        table = Path(self.described_in).expanduser() if self.described_in else None
        for entry, is_named in text_files.entries(paths, self._skipped):
            if entry.path and table and table.is_file() and entry.path.samefile(table):
                continue
            if not is_named and is_output(entry):
                outputs.append(entry.name)
            elif cause := self._refusal(entry, is_named):
                if is_named:
                    raise cause
                refusal = refusal or cause
                self._skipped.append(entry.name)
            else:
                self._files_read.append(entry.name)
                yield entry
        if not self._files_read and self._skipped + outputs:
            raise refusal or WordvaneError(
                "Found only hidden and binary files, or vectors: "
                f"{quoted(self._skipped + outputs, 3)}. Save the corpus as plain text."
            )
        if self._skipped:
            kind = "tables" if self.columns.wanted else "plain text"
            warn(
                f"Skipped files that are hidden, binary or not {kind}: {quoted(self._skipped, 5)}."
            )
        if outputs:
            warn(f"Skipped files that hold vectors or other results: {quoted(outputs, 5)}.")

    def _refusal(self, entry: Entry, is_named: bool) -> WordvaneError | None:
        if not files.is_binary_table(entry) and text_files.is_binary(entry, self.decoding.encoding):
            return WordvaneError(
                f"{entry.name} is a binary file, not text. If it is text in UTF-16, say so with "
                "--encoding utf-16-le. A saved corpus must be given alone and uncompressed."
            )
        is_table = files.is_table_file(entry, self.decoding)
        if not self.columns.wanted:
            return files.column_needed(entry, self.decoding) if is_table else None
        if is_table or is_named or conllu.is_conllu(entry, self.decoding):
            return None
        return WordvaneError(
            f"{entry.name} is not named like a table (.csv, .tsv, .jsonl, .parquet or .xlsx). "
            "Name the file itself, or leave out --column."
        )

    def _rank(
        self, pieces: Iterable[bytes], are_files: bool = False
    ) -> tuple[Tokens, Integers | None]:
        """The tokens and, if a table is to be kept, the file, row or item of each document."""
        tokenizer = None if self.as_tokens else self.tokenizer
        pieces = diagnostics.warning_of_markup(pieces)
        with tally("bytes", self.progress) as advance:
            stream, lexicon, rewrites = split(pieces, tokenizer, self.threads, advance)
        words, counts = lexicon.words, lexicon.counts
        del lexicon
        is_lone = are_files and len(self._files_read) == 1
        by_lines = self.documents == "lines" or (is_lone and not self.documents)
        is_asked = self.described is not None or self.columns.kept or self.columns.keep_all
        traced = is_asked or (are_files and not is_lone and not by_lines)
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
