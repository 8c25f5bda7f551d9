"""Reading text or events as some vectors' own corpus was read, or a stored run's."""

import itertools
import os
import re
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from wordvane.corpus import Corpus, corpus_data
from wordvane.corpus.readers.request import RECORDED_OPTIONS
from wordvane.corpus.reading import DEFAULT_MIN_COUNT
from wordvane.corpus.storage import is_saved_corpus
from wordvane.errors import WordvaneError, warn
from wordvane.inputs import is_table, is_table_path
from wordvane.inputs.tables.conditions import Condition
from wordvane.inputs.tables.dates import is_date
from wordvane.io.decoding import suffix
from wordvane.text.tokenizer import Tokenizer
from wordvane.training.resuming import RULES, under_stored_rules
from wordvane.vectors.core import Vectors, data_of
from wordvane.vectors.data import VectorData

_LINES_SAMPLED = 50
_TIME_NAME = re.compile(
    r"(^|_)(date|datetime|timestamp|ts|day|week|month|year|epoch)(_|$)|^time(_idx|_id)?$|_at$"
)
# As in 20240131, or seconds, milliseconds and so on since 1970.
_NUMBERED_MOMENT = re.compile(r"(19|20)\d\d[01]\d[0-3]\d|1\d{9}(\d{3})*(\.\d+)?")


class Unread(NamedTuple):
    """A corpus to be read only once every option has been found sound."""

    read: Callable[..., Corpus]  # given any vectors to read it like, and perhaps a tokenizer


def read_to_train(
    source: Any, init: Vectors | None, stored: Mapping[str, Any], **options: Any
) -> Corpus:
    """A run's corpus. `stored` is the identity of the checkpoint that it resumes, or empty."""

    def read(**more: Any) -> Corpus:
        if isinstance(source, Unread):
            return source.read(None, **more)
        return source if isinstance(source, Corpus) else Corpus(source, **options, **more)

    like = None if init is None else data_of(init)
    # Version 0.1 ignored the case of another tool's vectors, and at first all of init's reading.
    is_older = like and stored and "repeatable" not in stored
    if like is None or (is_older and not (RULES in stored and like.vocabulary.tokenizer)):
        corpus = read()
    else:
        corpus = read_like(source, like, **options)
    if stored:
        corpus = under_stored_rules(corpus, stored, source, read)
        if corpus_data(corpus).origin.get("is_sparse_log") and stored["words"] != len(corpus.words):
            corpus = Corpus(corpus, min_count=DEFAULT_MIN_COUNT)  # as before version 0.2
    corpus_data(corpus).require_vocabulary()
    return corpus


def read_like(source: Any, data: VectorData, **options: Any) -> Corpus:
    """A source under the vectors' tokenizer and phrases. A table has their corpus's columns."""
    source = source.read(data) if isinstance(source, Unread) else source
    if isinstance(source, str | os.PathLike) and is_saved_corpus(source):
        source = Corpus.open(source)
    if isinstance(source, Corpus):
        _warn_if_read_otherwise(source, data)
        return source
    options |= stored_columns(data, source, options)
    phrases: Any = data.vocabulary.phrases
    return Corpus(source, tokenizer=tokenizer_of(data), phrases=phrases, **options)


def tokenizer_of(data: VectorData) -> Tokenizer | None:
    """The vectors' own, or for those of another tool one that keeps the case if they do."""
    like = data.vocabulary
    return like.tokenizer or (Tokenizer(keep_case=True) if like.has_capitals else None)


def stored_columns(data: VectorData, source: Any, given: Mapping[str, Any]) -> dict[str, Any]:
    """How the vectors' table was read, where the source is one too and `given` does not say."""
    if isinstance(source, list | tuple) and source and isinstance(source[0], os.PathLike):
        source = source[0]
    stored = dict(data.metadata.get("corpus", {}))
    is_log = stored.get("group_by") is not None
    is_named = any(given.get(name) is not None for name in RECORDED_OPTIONS[:3])
    if not (is_named or _is_table(source, of_events=is_log)):
        return {}
    stored["where"] = _lasting_conditions(stored) if is_log and given.get("where") is None else None
    if not isinstance(source, str | os.PathLike):
        stored["header"] = stored["sheet"] = None
    elif not suffix(os.fspath(source)).startswith(".xls"):
        stored["sheet"] = None
    unset = (name for name in RECORDED_OPTIONS if given.get(name) is None)
    return {name: stored[name] for name in unset if stored.get(name) is not None}


def _lasting_conditions(stored: Mapping[str, Any]) -> list[Any] | None:
    """The kind of event still holds for new data. A split by days or by users does not."""
    lasting = []
    for each in stored.get("where", ()):
        column, sign, values = Condition(**each)
        drops_guests = sign == "!=" or (sign == ">" and str(values[0]) == "0")
        if column == stored["group_by"] and not drops_guests:
            continue
        if sign not in ("=", "!=") and _is_time(column, str(values[0]), stored.get("order_by")):
            continue
        if sign == "passes":
            raise WordvaneError(
                f"Training chose its events by a function of {column!r}, which the vectors cannot "
                "keep. Give the condition again with where= (--where), or where=[] for all events."
            )
        lasting.append(each)
    return lasting or None


def _is_time(column: Any, bound: str, order_by: Any) -> bool:
    name = re.sub("(?<=[a-z])(?=[A-Z])|[ .]", "_", str(column)).lower()
    is_moment = is_date(bound) or _NUMBERED_MOMENT.fullmatch(bound)
    return bool(is_moment or column == order_by or _TIME_NAME.search(name))


def _is_table(source: Any, of_events: bool) -> bool:
    if not isinstance(source, str | os.PathLike):
        return is_table(source) or isinstance(source, Mapping)
    return (
        os.path.isdir(source)
        or is_table_path(source)
        or (of_events and not _has_lines_of_ids(source))
    )


def _has_lines_of_ids(path: Any) -> bool:
    """Whether a file has a sequence on each line. The rows of a log are all of one length."""
    if not os.path.isfile(path):
        return False
    with open(path, "rb") as file:
        lines = [line.strip() for line in itertools.islice(file, _LINES_SAMPLED)]
    if any(re.search(rb"[\0\t,;|]", line) for line in lines):
        return False
    return len({len(line.split()) for line in lines if line}) > 1


def _warn_if_read_otherwise(corpus: Corpus, data: VectorData) -> None:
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
