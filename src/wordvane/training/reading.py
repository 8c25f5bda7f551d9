"""Reading new text or events as some vectors' own corpus was read."""

import os
from collections.abc import Callable, Mapping
from pathlib import PurePath
from typing import Any, NamedTuple

from wordvane.corpus import Corpus, corpus_data
from wordvane.corpus.storage import is_saved_corpus
from wordvane.errors import warn
from wordvane.inputs.tables.kinds import is_frame
from wordvane.vectors.data import VectorData

COLUMNS = ("column", "group_by", "order_by")
_TABLE_SUFFIXES = {".csv", ".tsv", ".parquet", ".json", ".jsonl", ".xlsx"}


class Unread(NamedTuple):
    """A corpus to be read only once every option has been found sound."""

    read: Callable[..., Corpus]  # given any vectors to read it like, and perhaps a tokenizer


def read_like(source: Any, data: VectorData, **options: Any) -> Corpus:
    """A source under the vectors' tokenizer and phrases. A table has their corpus's columns."""
    is_path = isinstance(source, str | os.PathLike)
    if is_path and is_saved_corpus(source):
        source = Corpus.open(source)
    if isinstance(source, Corpus):
        warn_if_read_otherwise(source, data)
        return source
    if not any(options.get(name) for name in COLUMNS):
        options |= stored_columns(data, source)
    like = data.vocabulary
    return Corpus(source, tokenizer=like.tokenizer, phrases=like.phrases, **options)  # type: ignore[arg-type]


def stored_columns(data: VectorData, source: Any) -> dict[str, Any]:
    """The columns from which the vectors were trained, if the new source is a table too."""
    stored = data.metadata.get("corpus", {})
    is_table = is_frame(source) or isinstance(source, Mapping)
    if isinstance(source, str | os.PathLike):
        is_table = os.path.isdir(source) or bool(_TABLE_SUFFIXES & set(PurePath(source).suffixes))
    return {name: stored.get(name) for name in COLUMNS} if is_table else {}


def warn_if_read_otherwise(corpus: Corpus, data: VectorData) -> None:
    theirs = data.vocabulary
    if theirs.tokenizer is None:
        return
    differences = []
    # Token lists are the user's own splitting, which may well be the vectors'.
    if not (corpus.tokenizer.same_options(theirs.tokenizer) or corpus.tokenizer.pretokenized):
        differences.append("another tokenizer")
    if _phrases(corpus_data(corpus).phrase_joiner) != _phrases(theirs.phrases):
        differences.append("other phrases")
    if differences:
        warn(
            f"This corpus was read with {' and '.join(differences)} than the vectors' own, so "
            "some words will not match. Give its text instead, which is then read as theirs was."
        )


def _phrases(joiner: Any) -> set[tuple[str, ...]]:
    return {phrase for phrases in joiner.passes for phrase in phrases} if joiner else set()
