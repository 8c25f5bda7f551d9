"""Telling what kind of source a corpus has, and handing it to the reader of that kind."""

import os
from collections.abc import Iterable, Iterator, Mapping
from itertools import chain
from pathlib import PurePath
from typing import Any

from wordvane.corpus.data import CorpusData
from wordvane.corpus.matching import FILE
from wordvane.corpus.readers import diagnostics, texts
from wordvane.corpus.readers.cells import is_token_list, wrong_item
from wordvane.corpus.readers.events import read_events
from wordvane.corpus.readers.files import check_paths, corpus_files, table_in
from wordvane.corpus.readers.request import Request
from wordvane.errors import WordvaneError, quoted
from wordvane.inputs.tables import frames
from wordvane.inputs.tables.columns import Batch, Columns, Table
from wordvane.inputs.tables.kinds import is_column, is_frame
from wordvane.inputs.tables.records import read_records
from wordvane.io.files import PathLike
from wordvane.util.results import TabularResult

_NAMES_KEPT = 100


class Paths(tuple[PathLike, ...]):
    """Sources that are all paths, URLs or `-`, though they may be strings."""


def read_source(source: Any, request: Request) -> CorpusData:
    """A source's tokens and cells. No vocabulary is chosen yet."""
    names, data = _read(source, request)
    if not len(data.tokens.counts):
        hint = " An iterator can be read only once." if isinstance(source, Iterator) else ""
        raise WordvaneError(f"The corpus is empty: there are no words in {quoted(names, 3)}.{hint}")
    if not data.origin["as_tokens"]:
        diagnostics.warn_if_unspaced(data.tokens)
    elif data.tokenizer.prepares:
        raise WordvaneError(
            "Token lists and events are used as they are, so stop_words, numbers and lemmas "
            "do not apply. Give the texts, or leave those out."
        )
    elif not request.is_log:
        diagnostics.warn_if_sentences(data.tokens)
    return data.with_origin(sources=names)


def no_kept_column(name: Any) -> WordvaneError:
    return WordvaneError(
        f"The corpus has no column {name!r}. Name a table's text with column= (--column) "
        "to keep its other columns, or describe the files or texts with table= (--table)."
    )


def _read(source: Any, request: Request) -> tuple[list[str], CorpusData]:
    """The names by which the source is recorded, and its data."""
    columns = request.columns
    source = source.table if isinstance(source, TabularResult) else source
    if is_frame(source) or is_column(source) or (columns.wanted and isinstance(source, Mapping)):
        is_described = request.described is not None  # The kept columns are then the table's.
        table = frames.from_memory(source, Columns([]) if is_described else columns)
        return ["a table"], _read_tables([table], request)
    if isinstance(source, str | os.PathLike):
        source = Paths([source])
    if isinstance(source, Paths):
        return _read_paths(source, request)
    if not is_token_list(source):
        raise WordvaneError(
            "A corpus comes from a path, a table, or an iterable of texts, token lists or "
            f"Paths, not from {type(source).__name__}."
        )
    rest = iter(source)
    items = chain([first := next(rest, "")], rest)
    if isinstance(first, os.PathLike):
        return _read_paths(Paths(items), request)
    if columns.wanted:
        table = Table("the records", read_records(items, columns, "the records"))
        return ["records"], _read_tables([table], request)
    if columns.kept and request.described is None:
        raise no_kept_column(columns.kept[0])
    data = texts.read_items(_checked(items), request)
    return ["token lists" if data.origin["as_tokens"] else "texts"], data


def _read_paths(paths: Paths, request: Request) -> tuple[list[str], CorpusData]:
    check_paths(paths)
    names, columns = list(map(_short_name, paths[:_NAMES_KEPT])), request.columns
    are_baskets = request.header is False and request.described is None
    lacking = [name for name in columns.kept if are_baskets or name != FILE]
    if lacking and not columns.wanted and request.described is None:
        raise no_kept_column(lacking[0])
    if not (columns.wanted or are_baskets):
        return names, texts.read_text_files(corpus_files(paths, request, of_tables=False), request)
    tables = (table_in(entry, request) for entry in corpus_files(paths, request, of_tables=True))
    return names, _read_tables(tables, request)


def _read_tables(tables: Iterable[Table], request: Request) -> CorpusData:
    wanted = list(map(str, request.columns.wanted))
    unkept: dict[str, None] = {}

    def noting_unkept(batches: Iterable[Batch]) -> Iterator[Batch]:
        for batch in batches:
            unkept.update({name: None for name in batch.unkept if name not in wanted})
            yield batch

    tables = (Table(table.name, noting_unkept(table.batches)) for table in tables)
    data = read_events(tables, request) if request.is_log else texts.read_tables(tables, request)
    return data.with_cells(data.cells, unkept)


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
