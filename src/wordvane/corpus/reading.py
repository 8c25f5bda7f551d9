"""From a source and its options to a corpus's data."""

import dataclasses
import os
from typing import Any

from wordvane.corpus import storage
from wordvane.corpus.columns import building, matching
from wordvane.corpus.data import CorpusData
from wordvane.corpus.documents import distinct_documents, reranked
from wordvane.corpus.phrases.joining import join_known_phrases, join_phrases
from wordvane.corpus.phrases.settings import Phrases, describe_settings
from wordvane.corpus.readers.sources import Paths, Reader
from wordvane.corpus.readers.tables.columns import Columns
from wordvane.corpus.readers.tables.whole import read_table
from wordvane.corpus.readers.text_files import Decoding
from wordvane.errors import WordvaneError
from wordvane.io.files import PathLike
from wordvane.text.phrases import PhraseJoiner
from wordvane.text.tokenizer import Tokenizer
from wordvane.util.validation import one_of, whole_number

DEFAULT_MIN_COUNT = 5


def read_corpus(
    source: Any,
    *,
    limits: dict[str, int],
    tokenizer: Tokenizer | None,
    decoding: Decoding,
    documents: str | None,
    columns: Columns,
    table: Any,
    dedupe: bool,
    phrases: Phrases | PhraseJoiner | None,
    threads: int,
    progress: bool | None,
) -> CorpusData:
    """Read a source, or take a corpus that has been read. The options are those of `Corpus`."""
    if documents is not None:
        one_of("documents", documents, ("lines", "files"))
    if documents == "files" and len(columns.wanted) > 1:
        raise WordvaneError("An event log's documents are its groups. Leave out documents.")
    if not isinstance(tokenizer, Tokenizer | None):
        raise WordvaneError(
            "tokenizer must be a wordvane.Tokenizer. To use another, pass token lists: "
            "Corpus(tokenize(text) for text in texts)."
        )
    if not isinstance(dedupe, bool):
        raise WordvaneError(f"dedupe must be True or False, not {dedupe!r}.")
    described = None if table is None else read_table(table, decoding)

    if (data := _already_read(source)) is not None:
        same_tokenizer = tokenizer is None or tokenizer.same_options(data.tokenizer)
        if columns.wanted or documents or not same_tokenizer:
            raise WordvaneError(
                "This corpus has been read already, so its tokenizer, columns and documents "
                "are fixed. Leave out those options, or read its text again."
            )
        if phrases and data.phrases:
            raise WordvaneError("This corpus has phrases already. Leave out that option.")
        data = dataclasses.replace(data, kept=_redescribed(data, described, columns))
    else:
        reader = Reader(
            tokenizer=tokenizer or Tokenizer(),
            decoding=decoding,
            documents=documents,
            columns=columns,
            described=described,
            described_in=table if isinstance(table, str | os.PathLike) else None,
            threads=threads,
            progress=progress,
        )
        tokens = reader.read(source)
        origin: dict[str, Any] = {"sources": reader.names, "phrases": None}
        origin |= {"min_count": DEFAULT_MIN_COUNT, "max_vocab": None}
        origin |= dict(zip(("column", "group_by", "order_by"), columns.wanted, strict=False))
        tokenizer = tokenizer or Tokenizer(pretokenized=reader.as_tokens)
        data = CorpusData(tokens, tokenizer, None, origin, reader.table)
    if dedupe:
        data = _deduplicated(data)
    if phrases:
        data = _with_phrases(data, phrases, threads)
    data = dataclasses.replace(data, origin=data.origin | limits)
    return data.with_vocabulary().require_vocabulary()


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
    if isinstance(source, str | os.PathLike) and storage.is_saved_corpus(source):
        return open_saved(source)
    return source if isinstance(source, CorpusData) else None


def _redescribed(data: CorpusData, described: Any, columns: Columns) -> Any:
    """The table of a corpus that has been read already, with the user's new choices."""
    table = data.kept
    if described is not None and table is not None and matching.FILE in table.column_names:
        names, files = data.groups(matching.FILE)
        table = matching.rows_of_files(described, names).take(files)
    elif described is not None:
        table = matching.rows_of_texts(described, data.document_count)
    return building.with_columns(table, columns.kept)


def _deduplicated(data: CorpusData) -> CorpusData:
    distinct = distinct_documents(data.stream)
    dropped = data.document_count - len(distinct)
    if dropped:
        data = data.with_documents(distinct)
        data = dataclasses.replace(data, tokens=reranked(data.tokens))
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
