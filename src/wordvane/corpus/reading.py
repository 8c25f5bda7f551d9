"""From a source and its options to a corpus's data."""

import dataclasses
import os
import re
from collections.abc import Iterable, Iterator, Mapping
from itertools import chain
from typing import Any

import numpy as np

from wordvane.corpus.columns import groups, rows_at
from wordvane.corpus.data import CorpusData
from wordvane.corpus.matching import FILE, rows_of_files, with_columns
from wordvane.corpus.phrases.joining import join_known_phrases, join_phrases
from wordvane.corpus.phrases.settings import Phrases
from wordvane.corpus.readers import diagnostics, texts
from wordvane.corpus.readers.cells import in_fixed_order, is_token_list, wrong_item
from wordvane.corpus.readers.events import read_events
from wordvane.corpus.readers.files import check_paths, corpus_files, table_in
from wordvane.corpus.readers.request import Request
from wordvane.corpus.storage import is_saved_corpus, open_saved
from wordvane.corpus.stream import BLOCK_TOKENS, document_hashes
from wordvane.errors import WordvaneError, quoted, warn
from wordvane.inputs.tables import frames
from wordvane.inputs.tables.column_types import DOUBT
from wordvane.inputs.tables.columns import (
    ROWS_SAMPLED,
    Batch,
    Columns,
    Table,
    find_column,
    is_short,
)
from wordvane.inputs.tables.kinds import is_column, is_frame
from wordvane.inputs.tables.records import read_records
from wordvane.io.archives import local, without_query
from wordvane.io.files import PathLike
from wordvane.text.phrases import PhraseJoiner
from wordvane.text.tokenizer import came_as_tokens
from wordvane.util.results import TabularResult
from wordvane.vectors.core import Vectors

DEFAULT_MIN_COUNT = 5

_NAMES_KEPT = 100
_SAMPLED_WORDS = 1000
_STOP_WORD_SHARE = 0.05  # of the tokens, which "the" reaches and hardly any product
_LEAST_SPARSE_ITEMS = 1000
_LEAST_SPARSE_SHARE = 0.02  # of the events
_MOST_REPEATS = 0.001  # of the tokens of baskets


class Paths(tuple[PathLike, ...]):
    """Sources that are all paths, URLs or `-`, though they may be strings."""


def read_corpus(source: Any, request: Request) -> CorpusData:
    """Read a source, or take a corpus that has been read.

    Conditions come first, then duplicates go, and phrases are found in what is left.
    """
    if isinstance(source, str | os.PathLike):
        source = Paths([source])
    elif isinstance(source, list | tuple) and source and isinstance(source[0], os.PathLike):
        source = Paths(source)
    if isinstance(source, Paths) and len(source) == 1 and is_saved_corpus(local(source[0])):
        source = open_saved(local(source[0]))
    data = _again(source, request) if isinstance(source, CorpusData) else _anew(source, request)
    if request.conditions and not request.is_log:
        data = data.meeting(request.conditions)
    if request.dedupe:
        data = _deduplicated(data)
    if request.phrases:
        data = _with_phrases(data, request.phrases, request.thread_count)
    return data.with_origin(**request.limits).with_vocabulary().require_vocabulary()


def _anew(source: Any, request: Request) -> CorpusData:
    names, data = _by_kind(source, request)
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
        diagnostics.check_token_lists(data.tokens)
    data = data.with_origin(sources=names, phrases=None, **request.record())
    data = data.with_origin(min_count=DEFAULT_MIN_COUNT, max_vocab=None)
    if request.min_count is None and _is_sparse_log(data):
        data = data.with_origin(min_count=1, is_sparse_log=True)
    if request.described is not None:
        data = _with_named_columns(data, request)
    # A column that is only kept in case it is a unit, or that a condition will refuse, is no news.
    for field in data.cells.schema if data.cells and not request.keep_short else ():
        is_condition = any(field.name == condition.column for condition in request.conditions)
        if (doubt := (field.metadata or {}).get(DOUBT)) and not is_condition:
            warn(f"{doubt.decode()} Until then it is text, and cannot be compared or grouped by.")
    return data


def _by_kind(source: Any, request: Request) -> tuple[list[str], CorpusData]:
    """The names by which a source is recorded, and what the reader of its kind gives."""
    columns = request.columns
    source = source.table if isinstance(source, TabularResult) else source
    if is_frame(source) or is_column(source) or (columns.wanted and isinstance(source, Mapping)):
        is_described = request.described is not None  # The kept columns are then the table's.
        table = frames.from_memory(source, Columns([]) if is_described else columns)
        return ["a table"], _read_tables([table], request)
    if isinstance(source, Paths):
        return _read_paths(source, request)
    if not is_token_list(source) or isinstance(source, Vectors):
        raise WordvaneError(
            "A corpus comes from a path, a table, or an iterable of texts, token lists or "
            f"Paths, not from {type(source).__name__}."
        )
    rest = iter(in_fixed_order(source))
    items = chain([first := next(rest, "")], rest)
    if isinstance(first, os.PathLike):
        return _read_paths(Paths(items), request)
    if columns.wanted:
        table = Table("the records", read_records(items, columns, "the records"))
        return ["records"], _read_tables([table], request)
    if columns.kept and request.described is None:
        raise _no_kept_column(columns.kept[0])
    data = texts.read_items(_checked(items), request)
    return ["token lists" if data.origin["as_tokens"] else "texts"], data


def _read_paths(paths: Paths, request: Request) -> tuple[list[str], CorpusData]:
    check_paths(paths)
    names, columns = list(map(_short_name, paths[:_NAMES_KEPT])), request.columns
    are_baskets = request.header is False and request.described is None
    lacking = [name for name in columns.kept if are_baskets or name != FILE]
    if lacking and not columns.wanted and request.described is None:
        raise _no_kept_column(lacking[0])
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
    name = os.path.abspath(without_query(os.fspath(path)))
    return "standard input" if path == "-" else os.path.basename(name)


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


def _again(data: CorpusData, request: Request) -> CorpusData:
    same_tokenizer = request.tokenizer is None or request.tokenizer.same_options(data.tokenizer)
    if request.columns.wanted or request.documents or not same_tokenizer:
        raise WordvaneError(
            "This corpus has been read already, so its tokenizer, columns and documents "
            "are fixed. Leave out those options, or read its text again."
        )
    if request.phrases and data.phrases:
        raise WordvaneError("This corpus has phrases already. Leave out that option.")
    if request.described is not None and data.cells and FILE in data.cells.column_names:
        names, files = groups(data.cells, FILE)
        data = data.with_cells(rows_at(rows_of_files(request.described, names), files))
    elif request.described is not None:
        data = with_columns(data.with_cells(None), request.described)
    return _with_named_columns(data, request)


def _with_named_columns(data: CorpusData, request: Request) -> CorpusData:
    """A corpus or a table that brings its own columns keeps all of them, unless some are named."""
    names, cells = request.columns.kept, data.cells
    if not names:
        return data
    if cells is None:
        raise _no_kept_column(names[0])
    places = {str(name): find_column(cells.column_names, name) for name in names}
    if not request.named or request.keep_short:
        return data
    if request.described is not None and cells.column_names[0] == FILE:
        places = {FILE: 0} | places
    first = cells.slice(0, ROWS_SAMPLED).to_pydict()
    short = [n for at, n in enumerate(first) if at not in places.values() and is_short(first[n])]
    return data.with_cells(cells.select(list(places.values())).rename_columns(list(places)), short)


def _deduplicated(data: CorpusData) -> CorpusData:
    distinct = np.sort(np.unique(document_hashes(data.stream), return_index=True)[1])
    if dropped := data.document_count - len(distinct):
        wordless = np.arange(data.document_count, len(data.row_numbers))
        data = data.selection(np.r_[distinct, wordless])
    return data.with_origin(duplicates=data.origin.get("duplicates", 0) + dropped)


def _with_phrases(data: CorpusData, phrases: Phrases | PhraseJoiner, threads: int) -> CorpusData:
    if isinstance(phrases, PhraseJoiner):
        tokens, found = join_known_phrases(data.tokens, phrases)
    else:
        tokens, found = join_phrases(data.tokens, phrases, data.tokenizer, threads)
        settings = dataclasses.asdict(phrases) | {"connectors": list(phrases.connectors)}
        data = data.with_origin(phrases=settings | {"include": len(settings["include"])})
    return dataclasses.replace(data, tokens=tokens, phrases=found)


def _no_kept_column(name: Any) -> WordvaneError:
    return WordvaneError(
        f"The corpus has no column {name!r}. Name a table's text with column= (--column) "
        "to keep its other columns, or describe the files or texts with table= (--table)."
    )


def holds_ids(corpus: CorpusData) -> bool:
    """Whether a corpus is an event log or baskets, or most of its words look like items' ids.

    In token lists such a word has a digit or a space. In text it must begin with a digit.
    """
    if _holds_events(corpus):
        return True
    words = corpus.tokens.words.strings(np.arange(min(len(corpus.tokens.counts), _SAMPLED_WORDS)))
    mark = re.compile(r"[\d ]" if came_as_tokens(corpus.origin, corpus.tokenizer) else r"^\d")
    return 2 * sum(bool(mark.search(word)) for word in words) > len(words)


def _holds_events(corpus: CorpusData) -> bool:
    """Whether it is a log, or token lists that unlike sentences never hold a word twice."""
    if corpus.origin.get("group_by") is not None:
        return True
    words = len(corpus.tokens.counts)
    if words < _LEAST_SPARSE_ITEMS or not came_as_tokens(corpus.origin, corpus.tokenizer):
        return False
    tokens = corpus.stream.read(0, BLOCK_TOKENS)
    keys = (np.cumsum(tokens < 0) * words + tokens)[tokens >= 0]  # a word in a line
    return len(np.unique(keys)) > (1 - _MOST_REPEATS) * len(keys)


def _is_sparse_log(corpus: CorpusData) -> bool:
    """Whether the default minimum count would leave many of a log's events without a vector."""
    counts = corpus.tokens.counts
    if len(counts) < _LEAST_SPARSE_ITEMS or not holds_ids(corpus):
        return False
    if counts[0] > _STOP_WORD_SHARE * counts.sum() and not _holds_events(corpus):
        return False  # text whose words were numbered
    return bool(counts[counts < DEFAULT_MIN_COUNT].sum() > _LEAST_SPARSE_SHARE * counts.sum())
