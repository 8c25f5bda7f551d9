"""The corpus: a vocabulary, and a stream of tokens on disk."""

import copy
import dataclasses
import hashlib
import os
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any

import numpy as np

from wordvane.corpus import results, storage
from wordvane.corpus.columns import building, matching, selecting
from wordvane.corpus.documents import (
    concatenate,
    distinct_documents,
    document_starts,
    reranked,
    select,
)
from wordvane.corpus.lexicon import PackedWords
from wordvane.corpus.phrases.joining import join_known_phrases, join_phrases
from wordvane.corpus.phrases.settings import FoundPhrase, Phrases, PhraseTable, as_settings
from wordvane.corpus.readers.sources import Paths, Reader, current_delegate
from wordvane.corpus.readers.tables.columns import Columns, checked_columns
from wordvane.corpus.readers.tables.whole import read_table
from wordvane.corpus.readers.text_files import checked_decoding
from wordvane.corpus.stream import TemporaryStream, TokenStream, blocks, computed
from wordvane.corpus.tokens import Tokens
from wordvane.errors import WordvaneError
from wordvane.io.files import PathLike
from wordvane.pickles import public
from wordvane.text.phrases import PhraseJoiner
from wordvane.text.tokenizer import Tokenizer
from wordvane.util.arrays import Integers, read_only
from wordvane.util.threads import thread_count
from wordvane.util.validation import one_of, require_memory, whole_number
from wordvane.vectors.vocabulary import Vocabulary, Word

if TYPE_CHECKING:
    import pyarrow

DEFAULT_MIN_COUNT = 5


@public
class Corpus:
    """Text that has been read once, for any number of trainings.

    Args:
        source: A file, folder, archive, URL or saved corpus, as a `str` or `Path`; an iterable of
            texts, token lists or `Path`s; or a pandas, Polars or Arrow table or column.
        min_count: Rarer words stay out of the vocabulary. By default 5, or a saved corpus's own.
        max_vocab: Keep only so many of the commonest words.
        tokenizer: How text is split. Token lists and events are used as they are.
        encoding: The encoding of the files.
        errors: `"replace"` or `"ignore"` reads past bytes that are not of that encoding.
        documents: The unit of resampling and swapping, `"lines"` or `"files"`. By default a
            string, row, token list or one of several files, and in a lone file a line.
        column: The column of a table that holds the text, or the events' items. Dots lead into
            nested records: `"post.text"`.
        group_by: The column that groups events, such as a session. Each item is one token.
        order_by: The column of numbers or times that orders a group's events.
        keep_columns: The other columns to keep for each document, or `True` for all.
        table: A table, or its file, that describes text files, which its column `file` names.
            For texts in memory it has a row for each, in order.
        dedupe: Keep only the first of the documents that have the same words in the same order.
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
    _table: Any = None  # None until a column is kept, so that plain text needs no Arrow
    _reread: Callable[..., "Corpus"] | None = None  # reads the source with another tokenizer

    def __init__(
        self,
        source: Any,
        *,
        min_count: int | None = None,
        max_vocab: int | None = None,
        tokenizer: Tokenizer | None = None,
        encoding: str = "utf-8",
        errors: str = "strict",
        documents: str | None = None,
        column: str | None = None,
        group_by: str | None = None,
        order_by: str | None = None,
        keep_columns: bool | str | Iterable[str] | None = None,
        table: Any = None,
        dedupe: bool = False,
        phrases: bool | Phrases | Iterable[Any] | PathLike | None = None,
        threads: int | None = None,
        progress: bool | None = None,
    ) -> None:
        limits = _checked_limits(min_count, max_vocab)
        columns = checked_columns(column, group_by, order_by, keep_columns)
        settings = as_settings(phrases)
        threads = thread_count(threads)
        decoding = checked_decoding(encoding, errors)
        if documents is not None:
            one_of("documents", documents, ("lines", "files"))
        if documents == "files" and group_by is not None:
            raise WordvaneError("An event log's documents are its groups. Leave out documents.")
        if not isinstance(tokenizer, Tokenizer | None):
            raise WordvaneError(
                "tokenizer must be a wordvane.Tokenizer. To use another, pass token lists: "
                "Corpus(tokenize(text) for text in texts)."
            )
        if not isinstance(dedupe, bool):
            raise WordvaneError(f"dedupe must be True or False, not {dedupe!r}.")
        described = None if table is None else read_table(table, decoding)

        if (saved := _already_read(source)) is not None:
            same_tokenizer = tokenizer is None or tokenizer._same_options(saved.tokenizer)
            if columns.wanted or documents or not same_tokenizer:
                raise WordvaneError(
                    "This corpus has been read already, so its tokenizer, columns and documents "
                    "are fixed. Leave out those options, or read its text again."
                )
            if settings and saved.phrases:
                raise WordvaneError("This corpus has phrases already. Leave out that option.")
            self._tokens, self._tokenizer = saved._tokens, saved._tokenizer
            self._phrases, self._origin = saved._phrases, dict(saved._origin)
            self._table = _redescribed(saved, described, columns)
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
                # Phrases and duplicates are found in the whole stream, which must then be here.
                delegate=None if settings or dedupe else current_delegate.get(),
            )
            self._tokens, self._phrases, self._table = reader.read(source), None, reader.table
            self._tokenizer = tokenizer or Tokenizer(pretokenized=reader.as_tokens)
            self._origin = {"sources": reader.names, "phrases": None}
            self._origin |= {"min_count": DEFAULT_MIN_COUNT, "max_vocab": None}
            names = ("column", "group_by", "order_by")
            self._origin |= dict(zip(names, columns.wanted, strict=False))
            if again := reader.source_to_reread(source):
                options: dict[str, Any] = {
                    "encoding": encoding,
                    "errors": errors,
                    "documents": documents,
                }
                options |= {"column": column, "table": described, "dedupe": dedupe, **limits}
                options |= {"keep_columns": columns.keep_all or columns.kept, "phrases": settings}
                self._reread = partial(Corpus, *again, **options)
        if dedupe:
            distinct, before = distinct_documents(self._stream), self._document_count
            if len(distinct) < before:
                self._tokens = reranked(
                    select(self._tokens, document_starts(self._stream), distinct)
                )
                self._table = self._table and self._table.take(distinct)
            self._origin["duplicates"] = self._origin.get("duplicates", 0) + before - len(distinct)
        if isinstance(settings, PhraseJoiner):
            self._tokens, self._phrases = join_known_phrases(self._tokens, settings)
        elif settings:
            self._tokens, self._phrases = join_phrases(
                self._tokens, settings, self._tokenizer, threads
            )
            self._origin["phrases"] = settings._describe()
        self._origin |= limits
        self._choose_vocabulary()
        self._require_vocabulary()

    @classmethod
    def open(
        cls, path: PathLike, *, min_count: int | None = None, max_vocab: int | None = None
    ) -> "Corpus":
        """Open a saved corpus, with its own `min_count` and `max_vocab` unless you give others."""
        return cls(_opened(path), min_count=min_count, max_vocab=max_vocab)

    def save(self, path: PathLike) -> None:
        """Write the tokens, rare ones too, and the table to one file, which `train` also takes."""
        storage.write(path, self._tokens, self._settings(), building.to_bytes(self._table))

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

    @property
    def table(self) -> "pyarrow.Table":
        """The kept columns, with a row for each document. A text without a word has no row."""
        return (
            building.without_columns(self._document_count) if self._table is None else self._table
        )

    def select(self, where: Any) -> "Corpus":
        """The documents that meet some conditions, as a corpus that shares this one's tokens.

        Args:
            where: For each column a value, a list of values, a `range` or a function of the value;
                or `True` or `False` for each row of `table`.

        >>> rows = {"text": ["tax cuts", "tax rises"], "year": [1981, 1993]}
        >>> corpus = Corpus(rows, column="text", keep_columns=True, min_count=1)
        >>> corpus.select({"year": range(1980, 1990)}).words
        ('cuts', 'tax')
        """
        said = [f"{k} {v!r:.80}" for k, v in where.items()] if isinstance(where, dict) else ["mask"]
        said = [text.partition(" at 0x")[0] for text in said]
        return self._selection(selecting.chosen_rows(self.table, where), said)

    def split(
        self, by: str | Sequence[str], *, bins: Iterable[Any] | None = None
    ) -> dict[Any, "Corpus"]:
        """A corpus for each value of a column, in order. Several columns give tuples as labels.

        `bins` are rising edges: `[1900, 1950, 2000]` gives `"1900-1949"` and `"1950-1999"`.
        """
        labels, codes = selecting.checked_groups(self.table, by, bins)
        order = np.argsort(codes, kind="stable")
        _, *rows = np.split(order, np.searchsorted(codes[order], np.arange(len(labels))))
        return {
            label: self._selection(own, [f"{by} {label}"])
            for label, own in zip(labels, rows, strict=True)
        }

    def word_counts(
        self,
        words: Word | Iterable[Word],
        *,
        by: str | Sequence[str] | None = None,
        bins: Iterable[Any] | None = None,
    ) -> results.WordCounts:
        """How often words or phrases occur, and in how many documents, grouped as in `split`."""
        return results.word_counts(self, words, by, bins)

    def passages(
        self, words: Word | Iterable[Word], *, window: int = 6, limit: int | None = None
    ) -> results.Passages:
        """Each use of words or phrases, with `window` words on either side and the kept columns.

        A final `*` stands for any ending. `limit` lists only so many uses, evenly spread.

        >>> Corpus(["We will cut the tax on tea."], min_count=1).passages("tax", window=2).rows()
        [{'before': 'cut the', 'word': 'tax', 'after': 'on tea'}]
        """
        return results.passages(self, words, window, limit)

    def __repr__(self) -> str:
        facts = self._describe()
        return (
            f"<Corpus of {facts['tokens']:,} tokens in {facts['documents']:,} documents; "
            f"{len(self._words):,} words in the vocabulary>"
        )

    def __getstate__(self) -> dict[str, Any]:
        """Everything, as plain data: the tokens' file may not outlive this process."""
        tokens = self._tokens
        require_memory(8 * len(tokens.stream), "Pickling this corpus", "Use corpus.save().")
        return self._settings() | {
            "stream": tokens.stream.read(0, len(tokens.stream)),
            "words": tokens.words.text,
            "sizes": (tokens.counts, tokens.lines, tokens.documents),
            "vocabulary": len(self._words),
            "table": building.to_bytes(self._table),
        }

    def __setstate__(self, state: dict[str, Any]) -> None:
        stream = TemporaryStream()
        stream.append(state["stream"])
        tokens = Tokens(stream, PackedWords.from_text(np.array(state["words"])), *state["sizes"])
        self._restore(tokens, state, state["table"])
        self._words = tuple(tokens.words.strings(np.arange(state["vocabulary"])))

    def __copy__(self) -> "Corpus":
        return self._replace()

    def _settings(self) -> dict[str, Any]:
        return {
            "origin": self._origin,
            "tokenizer": self._tokenizer.to_dict(),
            "phrases": list(map(tuple, self._phrases._found)) if self._phrases else None,
        }

    def _restore(self, tokens: Tokens, settings: dict[str, Any], table: bytes) -> None:
        self._tokens, self._origin = tokens, dict(settings["origin"])
        self._tokenizer = Tokenizer.from_dict(settings["tokenizer"])
        found = [FoundPhrase(tuple(words), *rest) for words, *rest in settings["phrases"] or []]
        self._phrases = None if settings["phrases"] is None else PhraseTable(tuple(found))
        self._table = building.from_bytes(table)

    def _choose_vocabulary(self) -> None:
        size = int(np.count_nonzero(self._tokens.counts >= self._origin["min_count"]))
        size = min(size, self._origin["max_vocab"] or size)
        self._words = tuple(self._tokens.words.strings(np.arange(size)))

    def _require_vocabulary(self) -> None:
        """A selection may have none, and still serve for counts and passages."""
        if not self._words:
            raise WordvaneError(
                f"No word reaches the minimum count of {self._origin['min_count']:,}: the "
                f"commonest has {self._tokens.counts[0]:,}. Use more text, or lower --min-count "
                "(min_count= in Python)."
            )

    def _column(self, name: str) -> "pyarrow.ChunkedArray":
        return selecting.column(self.table, name)

    def _groups(self, by: Any, bins: Any = None) -> tuple[list[Any], Integers]:
        """The labels in order, and each document's place among them, or -1 if it has none."""
        return selecting.groups(self.table, by, bins)

    @cached_property
    def _all_words(self) -> tuple[str, ...]:
        """The word of every id, rare ones too."""
        return tuple(self._tokens.words.strings(np.arange(len(self._tokens.words))))

    @cached_property
    def _vocabulary(self) -> Vocabulary:
        """Looks up the ids of `_all_words`."""
        return Vocabulary(self._all_words, self._tokenizer, self._phrase_joiner)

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
        return str(computed(_digest, self._stream, text.tobytes() + self.counts.tobytes()))

    @cached_property
    def _document_starts(self) -> Integers:
        return document_starts(self._stream)

    def _with_documents(self, indices: Sequence[int] | Integers) -> "Corpus":
        """A view of some documents, in that order, with their own counts but the same words."""
        chosen = np.asarray(indices, np.int64)
        view = self._replace(**vars(select(self._tokens, self._document_starts, chosen)))
        view._table = self._table and self._table.take(chosen)
        return view

    def _selection(self, indices: Integers, conditions: list[str]) -> "Corpus":
        """Some documents as a corpus with a vocabulary of its own. `conditions` are recorded."""
        view = self._with_documents(indices)
        view._tokens = reranked(view._tokens)
        view._origin = self._origin | {"selection": self._origin.get("selection", []) + conditions}
        view._choose_vocabulary()
        return view

    def _under_rules(self, rules: int) -> "Corpus":
        """This corpus as an older version of the tokenizer reads it, to resume what that began."""
        tokenizer = self._tokenizer
        if tokenizer.language or tokenizer.social:
            return self
        if (older := dataclasses.replace(tokenizer, rules=rules)) == tokenizer:
            return self
        if self._reread:
            return self._reread(tokenizer=older)
        same = self._replace()
        same._tokenizer = older
        return same

    def _replace(self, **changes: Any) -> "Corpus":
        """A copy with other fields of `Tokens`, such as `counts` or `stream`."""
        changed = Corpus.__new__(Corpus)
        changed._tokens = dataclasses.replace(self._tokens, **changes)
        for name in ("_tokenizer", "_phrases", "_origin", "_table", "_words"):
            setattr(changed, name, getattr(self, name))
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
    pool._table = building.stacked([corpus._table for corpus in corpora])
    pool._choose_vocabulary()
    pool._require_vocabulary()
    return pool


def _digest(stream: TokenStream, prefix: bytes) -> str:
    digest = hashlib.sha256(prefix)
    for block in blocks(stream):
        digest.update(block.data)
    return digest.hexdigest()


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
    stored = storage.read(path)
    try:
        corpus._restore(*stored)
        if corpus._table is not None:
            matching.rows_of_texts(corpus._table, corpus._document_count)
        _checked_limits(corpus._origin["min_count"] or 0, corpus._origin["max_vocab"])
    except (KeyError, TypeError, ValueError, OSError) as error:
        raise storage.damaged(path) from error
    return corpus


def _redescribed(corpus: Corpus, described: Any, columns: Columns) -> Any:
    """The table of a corpus that has been read already, with the user's new choices."""
    table = corpus._table
    if described is not None and table is not None and matching.FILE in table.column_names:
        names, files = corpus._groups(matching.FILE)
        table = matching.rows_of_files(described, names).take(files)
    elif described is not None:
        table = matching.rows_of_texts(described, corpus._document_count)
    return building.with_columns(table, columns.kept)


def _checked_limits(min_count: int | None, max_vocab: int | None) -> dict[str, int]:
    limits = {"min_count": min_count, "max_vocab": max_vocab}
    return {name: whole_number(name, value) for name, value in limits.items() if value is not None}
