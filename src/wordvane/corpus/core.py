"""The corpus: a vocabulary, and a stream of tokens on disk."""

import copy
import dataclasses
import hashlib
import os
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from wordvane.corpus import storage
from wordvane.corpus.diagnostics import warn_if_unspaced
from wordvane.corpus.documents import concatenate, document_starts, select
from wordvane.corpus.phrases.joining import join_phrases
from wordvane.corpus.phrases.settings import FoundPhrase, Phrases, PhraseTable, as_settings
from wordvane.corpus.ranking import Tokens
from wordvane.corpus.readers.columns import checked_columns
from wordvane.corpus.readers.sources import Paths, Reader
from wordvane.corpus.readers.text_files import check_encoding
from wordvane.corpus.stream import TokenStream, blocks
from wordvane.errors import WordvaneError, quoted
from wordvane.io.files import PathLike
from wordvane.text.phrases import PhraseJoiner
from wordvane.text.tokenizer import Tokenizer
from wordvane.util.arrays import Integers, read_only
from wordvane.util.threads import thread_count
from wordvane.util.validation import one_of, whole_number

DEFAULT_MIN_COUNT = 5


class Corpus:
    """Text that has been read once, for any number of trainings.

    Args:
        source: A file, folder, archive, URL or saved corpus, as a `str` or `Path`; an iterable of
            texts, token lists or `Path`s; or a pandas or Arrow table or column.
        min_count: Rarer words stay out of the vocabulary. By default 5, or a saved corpus's own.
        max_vocab: Keep only so many of the commonest words.
        tokenizer: How text is split. Token lists and events are used as they are.
        encoding: The encoding of the files.
        documents: The unit of resampling and swapping, `"lines"` or `"files"`. By default a
            string, row, token list or one of several files, and in a lone file a line.
        column: The column of a table that holds the text, or the events' items.
        group_by: The column that groups events, such as a session. Each item is one token.
        order_by: The column of numbers or times that orders a group's events.
        phrases: `True`, a `Phrases`, or your own list of phrases or its path.
        threads: By default all usable cores. The result does not depend on it.
        progress: Show a long reading's progress. By default, only in a terminal or notebook.

    >>> corpus = Corpus(["The cat sat.", "The dog sat, too."], min_count=2)
    >>> corpus.words, corpus.counts.tolist()
    (('sat', 'the'), [2, 2])
    """

    _tokens: Tokens
    _tokenizer: Tokenizer
    _phrases: PhraseTable | None
    _origin: dict[str, Any]

    def __init__(
        self,
        source: Any,
        *,
        min_count: int | None = None,
        max_vocab: int | None = None,
        tokenizer: Tokenizer | None = None,
        encoding: str = "utf-8",
        documents: str | None = None,
        column: str | None = None,
        group_by: str | None = None,
        order_by: str | None = None,
        phrases: bool | Phrases | Iterable[Any] | PathLike | None = None,
        threads: int | None = None,
        progress: bool | None = None,
    ) -> None:
        limits = _checked_limits(min_count, max_vocab)
        columns = checked_columns(column, group_by, order_by)
        settings = as_settings(phrases)
        threads = thread_count(threads)
        check_encoding(encoding)
        if documents is not None:
            one_of("documents", documents, ("lines", "files"))
        if documents == "files" and group_by is not None:
            raise WordvaneError("An event log's documents are its groups. Leave out documents.")
        if not isinstance(tokenizer, Tokenizer | None):
            raise WordvaneError(
                "tokenizer must be a wordvane.Tokenizer. To use another, pass token lists: "
                "Corpus(tokenize(text) for text in texts)."
            )

        if (saved := _already_read(source)) is not None:
            if columns or documents or tokenizer not in (None, saved.tokenizer):
                raise WordvaneError(
                    "This corpus has been read already, so its tokenizer, columns and documents "
                    "are fixed. Leave out those options, or read its text again."
                )
            if settings and saved.phrases:
                raise WordvaneError("This corpus has phrases already. Leave out that option.")
            self._tokens, self._tokenizer = saved._tokens, saved._tokenizer
            self._phrases, self._origin = saved._phrases, dict(saved._origin)
        else:
            reader = Reader(
                tokenizer=tokenizer or Tokenizer(),
                encoding=encoding,
                documents=documents,
                columns=columns,
                threads=threads,
                progress=progress,
            )
            self._tokens, self._phrases = reader.read(source), None
            self._tokenizer = tokenizer or Tokenizer(pretokenized=reader.as_tokens)
            self._origin = {"sources": reader.names, "phrases": None}
            self._origin |= {"min_count": DEFAULT_MIN_COUNT, "max_vocab": None}
            self._origin |= dict(zip(("column", "group_by", "order_by"), columns, strict=False))
            if not len(self._tokens.counts):
                hint = " An iterator can be read only once." if isinstance(source, Iterator) else ""
                raise WordvaneError(
                    f"The corpus is empty: there are no words in {quoted(reader.names, 3)}.{hint}"
                )
            if not reader.as_tokens:
                warn_if_unspaced(self._tokens)
        if settings:
            self._tokens, self._phrases = join_phrases(
                self._tokens, settings, self._tokenizer, threads
            )
            self._origin["phrases"] = settings._describe()
        self._origin |= limits
        self._choose_vocabulary()

    @classmethod
    def open(
        cls, path: PathLike, *, min_count: int | None = None, max_vocab: int | None = None
    ) -> "Corpus":
        """Open a saved corpus, with its own `min_count` and `max_vocab` unless you give others."""
        return cls(_opened(path), min_count=min_count, max_vocab=max_vocab)

    def save(self, path: PathLike) -> None:
        """Write every token, rare ones too, to one file that `open` and `train` take."""
        settings = {
            "origin": self._origin,
            "tokenizer": self._tokenizer.to_dict(),
            "phrases": self._phrases._found if self._phrases else None,
        }
        storage.write(path, self._tokens, settings)

    @property
    def words(self) -> tuple[str, ...]:
        """The vocabulary by falling count, ties by word."""
        return self._words

    @property
    def counts(self) -> Integers:
        """How often each of `words` occurs."""
        return read_only(self._tokens.counts[: len(self._words)])

    @property
    def tokenizer(self) -> Tokenizer:
        """How the text was split, and so how queries will be."""
        return self._tokenizer

    @property
    def phrases(self) -> PhraseTable | None:
        """A table of the phrases that were joined, if any were asked for."""
        return self._phrases

    def __repr__(self) -> str:
        facts = self._describe()
        return (
            f"<Corpus of {facts['tokens']:,} tokens in {facts['documents']:,} documents; "
            f"{len(self._words):,} words in the vocabulary>"
        )

    def _choose_vocabulary(self) -> None:
        counts, min_count = self._tokens.counts, self._origin["min_count"]
        if int(counts[0]) < min_count:
            raise WordvaneError(
                f"No word reaches the minimum count of {min_count:,}: the commonest has "
                f"{counts[0]:,}. Use more text, or lower --min-count (min_count= in Python)."
            )
        size = int(np.count_nonzero(counts >= min_count))
        size = min(size, self._origin["max_vocab"] or size)
        self._words = tuple(self._tokens.words.strings(np.arange(size)))

    @property
    def _stream(self) -> TokenStream:
        return self._tokens.stream

    @property
    def _document_count(self) -> int:
        return self._tokens.documents

    @cached_property
    def _phrase_joiner(self) -> PhraseJoiner | None:
        return self._phrases._phrase_joiner() if self._phrases else None

    def _describe(self) -> dict[str, Any]:
        """Provenance, as plain data."""
        tokens = self._tokens
        return copy.deepcopy(self._origin) | {
            "tokens": len(tokens.stream) - tokens.lines,
            "lines": tokens.lines,
            "documents": tokens.documents,
        }

    def _fingerprint(self) -> str:
        """A hash of the vocabulary and the stream."""
        text = self._tokens.words.text[: self._tokens.words.offsets[len(self._words)]]
        digest = hashlib.sha256(text.data)
        digest.update(self.counts.data)
        for block in blocks(self._stream):
            digest.update(block.data)
        return digest.hexdigest()

    @cached_property
    def _document_starts(self) -> Integers:
        return document_starts(self._stream)

    def _with_documents(self, indices: Sequence[int] | Integers) -> "Corpus":
        """A view of some documents, in that order, with their own counts but the same words."""
        tokens = select(self._tokens, self._document_starts, np.asarray(indices, np.int64))
        return self._replace(**vars(tokens))

    def _replace(self, **changes: Any) -> "Corpus":
        """A copy with other fields of `Tokens`, such as `counts` or `stream`."""
        changed = copy.copy(self)
        changed._tokens = dataclasses.replace(self._tokens, **changes)
        vars(changed).pop("_document_starts", None)
        return changed


def pooled(corpora: Sequence[Corpus]) -> Corpus:
    """All the documents of several corpora in order, under the loosest of their limits."""
    origins = [corpus._origin for corpus in corpora]
    sizes = [origin["max_vocab"] for origin in origins]
    pool = Corpus.__new__(Corpus)
    pool._tokens = concatenate([corpus._tokens for corpus in corpora])
    pool._tokenizer, pool._phrases = corpora[0]._tokenizer, corpora[0]._phrases
    pool._origin = origins[0] | {
        "sources": [name for origin in origins for name in origin["sources"]],
        "min_count": min(origin["min_count"] for origin in origins),
        "max_vocab": None if None in sizes else sum(sizes),
    }
    pool._choose_vocabulary()
    return pool


def _already_read(source: Any) -> Corpus | None:
    if isinstance(source, list | tuple) and len(source) == 1:
        is_path = isinstance(source, Paths) or isinstance(source[0], os.PathLike)
        source = source[0] if is_path else None
    if isinstance(source, str | os.PathLike) and storage.is_saved_corpus(source):
        return _opened(source)
    return source if isinstance(source, Corpus) else None


def _opened(path: PathLike) -> Corpus:
    """A saved corpus whose vocabulary has yet to be chosen."""
    corpus = Corpus.__new__(Corpus)
    tokens, settings = storage.read(path)
    try:
        corpus._tokens, corpus._origin = tokens, dict(settings["origin"])
        corpus._tokenizer = Tokenizer(**settings["tokenizer"])
        found = [FoundPhrase(tuple(words), *rest) for words, *rest in settings["phrases"] or []]
        corpus._phrases = None if settings["phrases"] is None else PhraseTable(tuple(found))
        _checked_limits(corpus._origin["min_count"] or 0, corpus._origin["max_vocab"])
    except (KeyError, TypeError, ValueError) as error:
        raise storage.damaged(path) from error
    return corpus


def _checked_limits(min_count: int | None, max_vocab: int | None) -> dict[str, int]:
    limits = {"min_count": min_count, "max_vocab": max_vocab}
    return {name: whole_number(name, value) for name, value in limits.items() if value is not None}
