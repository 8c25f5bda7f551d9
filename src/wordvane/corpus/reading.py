"""From a source and its options to a corpus's data."""

import dataclasses
import os
import re
from typing import Any

import numpy as np

from wordvane.corpus.columns import groups
from wordvane.corpus.data import CorpusData
from wordvane.corpus.matching import FILE, rows_of_files, with_columns
from wordvane.corpus.phrases.joining import join_known_phrases, join_phrases
from wordvane.corpus.phrases.settings import Phrases
from wordvane.corpus.readers.request import Request
from wordvane.corpus.readers.sources import Paths, no_kept_column, read_source
from wordvane.corpus.storage import is_saved_corpus, open_saved
from wordvane.corpus.stream import document_hashes
from wordvane.errors import WordvaneError, warn
from wordvane.inputs.tables.column_types import DOUBT
from wordvane.inputs.tables.columns import ROWS_SAMPLED, find_column, is_short
from wordvane.io.archives import local
from wordvane.text.phrases import PhraseJoiner
from wordvane.text.tokenizer import came_as_tokens

DEFAULT_MIN_COUNT = 5

_SAMPLED_WORDS = 1000
_STOP_WORD_SHARE = 0.05  # of the tokens, which "the" reaches and hardly any product
_LEAST_SPARSE_ITEMS = 1000
_LEAST_SPARSE_SHARE = 0.02  # of the events


def read_corpus(source: Any, request: Request) -> CorpusData:
    """Read a source, or take a corpus that has been read.

    Conditions come first, then duplicates go, and phrases are found in what is left.
    """
    lone = source
    if isinstance(source, list | tuple) and len(source) == 1:
        lone = source[0] if isinstance(source, Paths) or not isinstance(source[0], str) else None
    if isinstance(lone, str | os.PathLike) and is_saved_corpus(local(lone)):
        source = open_saved(local(lone))
    data = _again(source, request) if isinstance(source, CorpusData) else _anew(source, request)
    if request.conditions and not request.is_log:
        data = data.meeting(request.conditions)
    if request.dedupe:
        data = _deduplicated(data)
    if request.phrases:
        data = _with_phrases(data, request.phrases, request.thread_count)
    return data.with_origin(**request.limits).with_vocabulary().require_vocabulary()


def _anew(source: Any, request: Request) -> CorpusData:
    data = read_source(source, request)
    data = data.with_origin(phrases=None, min_count=DEFAULT_MIN_COUNT, max_vocab=None)
    data = data.with_origin(**request.record())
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
        data = data.with_cells(rows_of_files(request.described, names).take(files))
    elif request.described is not None:
        data = with_columns(data.with_cells(None), request.described)
    return _with_named_columns(data, request)


def _with_named_columns(data: CorpusData, request: Request) -> CorpusData:
    """A corpus or a table that brings its own columns keeps all of them, unless some are named."""
    names, cells = request.columns.kept, data.cells
    if not names:
        return data
    if cells is None:
        raise no_kept_column(names[0])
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


def holds_ids(corpus: CorpusData) -> bool:
    """Whether a corpus is an event log, or most of its words look like the ids or names of items.

    In token lists such a word has a digit or a space. In text it must begin with a digit.
    """
    if corpus.origin.get("group_by") is not None:
        return True
    words = corpus.tokens.words.strings(np.arange(min(len(corpus.tokens.counts), _SAMPLED_WORDS)))
    mark = re.compile(r"[\d ]" if came_as_tokens(corpus.origin, corpus.tokenizer) else r"^\d")
    return 2 * sum(bool(mark.search(word)) for word in words) > len(words)


def _is_sparse_log(corpus: CorpusData) -> bool:
    """Whether the default minimum count would leave many of a log's events without a vector."""
    counts = corpus.tokens.counts
    if len(counts) < _LEAST_SPARSE_ITEMS or not holds_ids(corpus):
        return False
    if corpus.origin.get("group_by") is None and counts[0] > _STOP_WORD_SHARE * counts.sum():
        return False  # text whose words were numbered
    return bool(counts[counts < DEFAULT_MIN_COUNT].sum() > _LEAST_SPARSE_SHARE * counts.sum())
