"""From a source and its options to a corpus's data."""

import dataclasses
import os
from typing import Any

import numpy as np

from wordvane.corpus import storage
from wordvane.corpus.columns import building, matching
from wordvane.corpus.data import CorpusData
from wordvane.corpus.documents import distinct_documents
from wordvane.corpus.item_logs import is_sparse_log
from wordvane.corpus.phrases.joining import join_known_phrases, join_phrases
from wordvane.corpus.phrases.settings import Phrases, describe_settings
from wordvane.corpus.readers.request import Request
from wordvane.corpus.readers.sources import Paths, Reader, chosen_columns
from wordvane.errors import WordvaneError, warn
from wordvane.inputs.tables.column_types import DOUBT
from wordvane.inputs.tables.reading import as_table
from wordvane.io.archives import local
from wordvane.io.files import PathLike
from wordvane.text.phrases import PhraseJoiner
from wordvane.text.tokenizer import Tokenizer
from wordvane.util.validation import whole_number

DEFAULT_MIN_COUNT = 5


def read_corpus(
    source: Any,
    request: Request,
    *,
    limits: dict[str, int],
    tokenizer: Tokenizer | None,
    table: Any,
    dedupe: bool,
    phrases: Phrases | PhraseJoiner | None,
    threads: int,
    progress: bool | None,
) -> CorpusData:
    """Read a source, or take a corpus that has been read. The options are those of `Corpus`.

    Conditions come first, then duplicates go, and phrases are found in what is left.
    """
    if not isinstance(tokenizer, Tokenizer | None):
        raise WordvaneError(
            "tokenizer must be a wordvane.Tokenizer. To use another, pass token lists: "
            "Corpus(tokenize(text) for text in texts)."
        )
    if not isinstance(dedupe, bool):
        raise WordvaneError(f"dedupe must be True or False, not {dedupe!r}.")
    described = None if table is None else _describing_table(table, request)

    if (data := _already_read(source)) is not None:
        same_tokenizer = tokenizer is None or tokenizer.same_options(data.tokenizer)
        if request.columns.wanted or request.documents or not same_tokenizer:
            raise WordvaneError(
                "This corpus has been read already, so its tokenizer, columns and documents "
                "are fixed. Leave out those options, or read its text again."
            )
        if phrases and data.phrases:
            raise WordvaneError("This corpus has phrases already. Leave out that option.")
        data = _redescribed(data, described, request)
    else:
        reader = Reader(
            request=request,
            tokenizer=tokenizer or Tokenizer(),
            described=described,
            described_in=table if isinstance(table, str | os.PathLike) else None,
            threads=threads,
            progress=progress,
        )
        data = _first_reading(reader, source, tokenizer)
        if "min_count" not in limits and is_sparse_log(data, DEFAULT_MIN_COUNT):
            limits = limits | {"min_count": 1, "is_sparse_log": True}
    if request.conditions and not request.is_log:
        data = data.meeting(request.conditions)
    if dedupe:
        data = _deduplicated(data)
    if phrases:
        data = _with_phrases(data, phrases, threads)
    data = dataclasses.replace(data, origin=data.origin | limits)
    return data.with_vocabulary().require_vocabulary()


def _first_reading(reader: Reader, source: Any, tokenizer: Tokenizer | None) -> CorpusData:
    request, tokens = reader.request, reader.read(source)
    origin: dict[str, Any] = {"sources": reader.names, "as_tokens": reader.as_tokens}
    origin |= {"phrases": None, "min_count": DEFAULT_MIN_COUNT, "max_vocab": None}
    origin |= request.record()
    if reader.unkept:
        origin["unkept_columns"] = list(reader.unkept)
    if request.is_log and request.conditions:
        origin["conditions"] = [condition.record() for condition in request.conditions]
    # A column that is only kept in case it is a unit, or that a condition will refuse, is no news.
    for field in reader.table.schema if reader.table and not request.columns.keep_short else ():
        is_condition = any(field.name == condition.column for condition in request.conditions)
        if (doubt := (field.metadata or {}).get(DOUBT)) and not is_condition:
            warn(f"{doubt.decode()} Until then it is text, and cannot be compared or grouped by.")
    tokenizer = tokenizer or Tokenizer(pretokenized=reader.as_tokens)
    return CorpusData(tokens, tokenizer, None, origin, reader.table, source_rows=reader.rows)


def _describing_table(table: Any, request: Request) -> Any:
    decoding, header, sheet = request.options
    return as_table(
        table,
        text=matching.FILE_HEADINGS,
        header=header,
        sheet=sheet,
        date_format=request.date_format,
        **decoding._asdict(),
    )


def open_saved(path: PathLike) -> CorpusData:
    """A saved corpus whose vocabulary has yet to be chosen."""
    stored = storage.read(path)
    try:
        data = CorpusData.restored(*stored)
        if data.kept is not None:
            matching.rows_of_texts(data.kept, data.document_count)
        checked_limits(data.origin["min_count"] or 0, data.origin["max_vocab"])
    except (KeyError, TypeError, ValueError, OSError) as error:
        raise storage.damaged(path) from error
    return data


def checked_limits(min_count: int | None, max_vocab: int | None) -> dict[str, int]:
    limits = {"min_count": min_count, "max_vocab": max_vocab}
    return {name: whole_number(name, value) for name, value in limits.items() if value is not None}


def _already_read(source: Any) -> CorpusData | None:
    if isinstance(source, list | tuple) and len(source) == 1:
        is_path = isinstance(source, Paths) or isinstance(source[0], os.PathLike)
        source = source[0] if is_path else None
    if isinstance(source, str | os.PathLike) and storage.is_saved_corpus(local(source)):
        return open_saved(local(source))
    return source if isinstance(source, CorpusData) else None


def _redescribed(data: CorpusData, described: Any, request: Request) -> CorpusData:
    """A corpus that has been read already, with the user's new choice of columns."""
    table = data.kept
    if described is not None and table is not None and matching.FILE in table.column_names:
        names, files = data.groups(matching.FILE)
        table = matching.rows_of_files(described, names).take(files)
    elif described is not None:
        table = matching.rows_of_texts(described, data.document_count)
    if (kept := chosen_columns(table, request)) is data.kept:
        return data
    unkept = [*data.origin.get("unkept_columns", ()), *building.short_columns(table)]
    unkept = [name for name in unkept if name not in kept.schema.names]
    return dataclasses.replace(
        data,
        kept=kept,
        origin=data.origin | {"unkept_columns": unkept},
        source_rows=data.source_rows and data.source_rows.of_documents(np.arange(len(kept))),
    )


def _deduplicated(data: CorpusData) -> CorpusData:
    distinct = distinct_documents(data.stream)
    if dropped := data.document_count - len(distinct):
        data = data.selection(distinct, wordless=slice(None))
    duplicates = data.origin.get("duplicates", 0) + dropped
    return dataclasses.replace(data, origin=data.origin | {"duplicates": duplicates})


def _with_phrases(data: CorpusData, phrases: Phrases | PhraseJoiner, threads: int) -> CorpusData:
    origin = data.origin
    if isinstance(phrases, PhraseJoiner):
        tokens, found = join_known_phrases(data.tokens, phrases)
    else:
        tokens, found = join_phrases(data.tokens, phrases, data.tokenizer, threads)
        origin = origin | {"phrases": describe_settings(phrases)}
    return dataclasses.replace(data, tokens=tokens, phrases=found, origin=origin)
