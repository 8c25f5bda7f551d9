"""Telling what kind of source a corpus has, and reading it into tokens."""

import dataclasses
import os
from collections.abc import Iterable, Iterator, Mapping
from itertools import chain
from pathlib import PurePath
from typing import Any

from wordvane.corpus.lexicon import DOCUMENT
from wordvane.corpus.ranking import Tokens, rank
from wordvane.corpus.readers import events, tables, text_files
from wordvane.corpus.readers.in_memory import encode_items, is_token_list, wrong_item
from wordvane.corpus.splitting import split
from wordvane.corpus.stream import blocks
from wordvane.corpus.tally import tally
from wordvane.errors import WordvaneError, quoted, warn
from wordvane.io.archives import Entry
from wordvane.io.files import PathLike
from wordvane.text.tokenizer import Tokenizer

_NAMES_KEPT = 100


@dataclasses.dataclass(kw_only=True)
class Reader:
    """One reading of one source."""

    tokenizer: Tokenizer
    encoding: str
    documents: str | None
    columns: list[Any]  # the text or item, then any group and order
    threads: int
    progress: bool | None

    names: list[str] = dataclasses.field(default_factory=list)
    as_tokens: bool = False  # whether the source came as tokens and not as text
    _files_read: int = 0
    _skipped: list[str] = dataclasses.field(default_factory=list)

    def read(self, source: Any) -> Tokens:
        if tables.is_table(source) or (self.columns and isinstance(source, Mapping)):
            self.names = ["a table"]
            return self._read_tables([tables.from_memory(source, self.columns)])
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
        paths = list(source)
        for number, path in enumerate(paths, 1):
            if not isinstance(path, str | os.PathLike):
                raise wrong_item(path, f"Item {number:,}")
        text_files.check_paths(paths)
        self.names = [_short_name(path) for path in paths[:_NAMES_KEPT]]
        if self.columns:
            return self._read_tables(
                tables.from_file(entry, self.columns, self.encoding) for entry in self._files(paths)
            )
        return self._rank(self._text_of(paths), lone_file_by_lines=True)

    def _read_items(self, first: Any, items: Iterable[Any]) -> Tokens:
        if self.columns:
            self.names = ["records"]
            return self._read_tables([tables.from_records(items, self.columns)])
        self.as_tokens = is_token_list(first)
        self.names = ["token lists" if self.as_tokens else "texts"]
        return self._rank(encode_items(_checked(items), as_tokens=self.as_tokens, label="Item"))

    def _read_tables(self, found: Iterable[tables.Table]) -> Tokens:
        if len(self.columns) > 1:
            self.as_tokens = True
            with tally("events", self.progress) as advance:
                return events.read_events(found, self.columns, advance)
        pieces = self._cells_of(found)
        first = next(pieces, b"")  # Only the first cell tells whether these are token lists.
        return self._rank(chain([first], pieces))

    def _cells_of(self, found: Iterable[tables.Table]) -> Iterator[bytes]:
        is_first = True

        def cells(table: tables.Table) -> Iterator[Any]:
            for batch in table.batches:
                yield from batch[0]

        for table in found:
            rows, empty = cells(table), 0
            for cell in rows:
                if cell is not None:
                    break
                empty += 1
            else:
                continue
            if is_first:
                self.as_tokens, is_first = is_token_list(cell), False
            yield from encode_items(
                chain((None for _ in range(empty)), [cell], rows),
                as_tokens=self.as_tokens,
                label=f"In {table.name}, row",
                one_document=self.documents == "files",
            )
            yield DOCUMENT

    def _text_of(self, paths: list[PathLike]) -> Iterator[bytes]:
        for entry in self._files(paths):
            yield from text_files.utf8_pieces(entry, self.encoding)
            yield DOCUMENT

    def _files(self, paths: list[PathLike]) -> Iterator[Entry]:
        """The files of the wanted kind. Others are an error if named, and skipped if only found."""
        refusal = None
        for entry, is_named in text_files.entries(paths, self._skipped):
            if error := self._refusal(entry, is_named):
                if is_named:
                    raise error
                refusal = refusal or error
                self._skipped.append(entry.name)
            else:
                self._files_read += 1
                yield entry
        if not self._files_read and self._skipped:
            raise refusal or WordvaneError(
                f"Found only hidden and binary files: {quoted(self._skipped, 3)}. "
                "Save the corpus as plain text."
            )
        if self._skipped:
            kind = "tables" if self.columns else "plain text"
            warn(
                f"Skipped files that are hidden, binary or not {kind}: {quoted(self._skipped, 5)}."
            )

    def _refusal(self, entry: Entry, is_named: bool) -> WordvaneError | None:
        if not tables.is_parquet(entry) and text_files.is_binary(entry, self.encoding):
            return WordvaneError(
                f"{entry.name} is a binary file, not text. If it is text in UTF-16, say so with "
                "--encoding utf-16-le. A saved corpus must be given alone and uncompressed."
            )
        is_table = tables.is_table_file(entry)
        if is_table and not self.columns:
            return tables.column_needed(entry, self.encoding)
        if self.columns and not (is_table or is_named):
            return WordvaneError(
                f"{entry.name} is not named like a table (.csv, .tsv, .jsonl or .parquet). "
                "Name the file itself, or leave out --column."
            )
        return None

    def _rank(self, pieces: Iterable[bytes], lone_file_by_lines: bool = False) -> Tokens:
        tokenizer = None if self.as_tokens else self.tokenizer
        with tally("bytes", self.progress) as advance:
            stream, lexicon, rewrites = split(pieces, tokenizer, self.threads, advance)
        words, counts = lexicon.words, lexicon.counts
        del lexicon
        is_lone = lone_file_by_lines and self._files_read == 1
        by_lines = self.documents == "lines" or (is_lone and not self.documents)
        return rank(blocks(stream), words, counts, rewrites=rewrites, lines_are_documents=by_lines)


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
