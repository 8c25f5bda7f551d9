"""`Corpus`: a vocabulary, and a stream of tokens on disk."""

from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from wordvane.corpus import columns, matching, storage
from wordvane.corpus.concordance import Passages, WordCounts, passages, word_counts
from wordvane.corpus.data import CorpusData
from wordvane.corpus.phrases.settings import Phrases, PhraseTable
from wordvane.corpus.readers.request import Request
from wordvane.corpus.reading import read_corpus
from wordvane.errors import WordvaneError
from wordvane.inputs import as_table
from wordvane.inputs.tables.columns import as_names
from wordvane.inputs.tables.conditions import Condition, as_conditions
from wordvane.io.files import PathLike
from wordvane.pickles import public
from wordvane.text.tokenizer import Tokenizer
from wordvane.util.arrays import Integers
from wordvane.vectors.vocabulary import Word

if TYPE_CHECKING:
    import pyarrow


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
        column: The column of a table that holds the text, or the events' items, by name or
            by position from 1. Dots lead into nested records: `"post.text"`.
        group_by: The column that groups events, such as a session. Each item is one token.
        order_by: The column of numbers or times that orders a group's events.
        keep_columns: The other columns to keep for each document, or `True` for all.
        header: Whether a table's file has a header, or its row from 1. By default it is found.
            With `False` and no `column`, each row's cells are one list of tokens.
        sheet: A workbook's sheet, by name or position.
        date_format: How dates are written, in the codes of `strptime`: `"%d/%m/%Y"`.
        where: Conditions as in `select`, on the rows or on a log's events.
        prose: Read a file as text although it looks like a table, a log or subtitles.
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

    _data: CorpusData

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
        column: str | int | None = None,
        group_by: str | int | None = None,
        order_by: str | int | None = None,
        keep_columns: bool | str | Iterable[str | int] | None = None,
        header: bool | int | None = None,
        sheet: str | int | None = None,
        date_format: str | None = None,
        where: Any = None,
        prose: bool = False,
        table: Any = None,
        dedupe: bool = False,
        phrases: bool | Phrases | Iterable[Any] | PathLike | None = None,
        threads: int | None = None,
        progress: bool | None = None,
    ) -> None:
        options = dict(locals())  # the arguments, which are the fields of `Request`
        del options["self"], options["source"]
        source = corpus_data(source) if isinstance(source, Corpus) else source
        self._data = read_corpus(source, Request(**options))

    @classmethod
    def open(
        cls, path: PathLike, *, min_count: int | None = None, max_vocab: int | None = None
    ) -> "Corpus":
        """Open a saved corpus, with its own `min_count` and `max_vocab` unless you give others."""
        return cls(storage.open_saved(path), min_count=min_count, max_vocab=max_vocab)

    def save(self, path: PathLike) -> None:
        """Write the tokens, rare ones too, and the table to one file, which `train` also takes."""
        storage.save(self._data, path)

    @property
    def words(self) -> tuple[str, ...]:
        """The vocabulary by falling count, ties by word."""
        return self._data.words

    @property
    def counts(self) -> Integers:
        """How often each of `words` occurs."""
        return self._data.counts

    @property
    def tokenizer(self) -> Tokenizer:
        """How the text was split, and so how queries will be."""
        return self._data.tokenizer

    @property
    def phrases(self) -> PhraseTable | None:
        """A table of the phrases that were joined, if any were asked for."""
        return self._data.phrases

    @property
    def table(self) -> "pyarrow.Table":
        """The kept columns, with a row for each document. A text without a word has no row."""
        return self._data.table

    def select(self, where: Any) -> "Corpus":
        """The documents that meet some conditions, as a corpus that shares this one's tokens.

        Args:
            where: For each column a value, a list of values, a `range` or a function of the value;
                conditions as text, such as `["year>=1950", "party=R,D"]`; or `True` or `False`
                for each row of `table`.

        >>> rows = {"text": ["tax cuts", "tax rises"], "year": [1981, 1993]}
        >>> corpus = Corpus(rows, column="text", keep_columns=True, min_count=1)
        >>> corpus.select({"year": range(1980, 1990)}).words
        ('cuts', 'tax')
        """
        is_written = isinstance(where, list | tuple) and where and isinstance(where[0], str)
        if is_written or isinstance(where, Mapping | str):
            return corpus_of(self._data.meeting(as_conditions(where)))
        rows = columns.marked_rows(where, self._data.document_count)
        return corpus_of(self._data.selection(rows, [Condition(None, "passes", ["mask"])]))

    def split(
        self, by: str | Sequence[str], *, bins: str | Iterable[Any] | None = None
    ) -> dict[Any, "Corpus"]:
        """A corpus for each value of a column, in order. Several columns give tuples as labels.

        `bins` are rising edges: `[1900, 1950, 2000]` gives `"1900-1949"` and `"1950-1999"`.
        For dates they may also be `"year"`, `"month"` or `"day"`: `"2020"`, `"2020-01"`.
        """
        labels, codes = columns.checked_groups(self.table, by, bins)
        order = np.argsort(codes, kind="stable")
        outside, *rows = np.split(order, np.searchsorted(codes[order], np.arange(len(labels))))
        names = as_names(by)
        split = {"by": names, "outside": len(outside)}
        parts = {}
        for label, own in zip(labels, rows, strict=True):
            values = label if len(names) > 1 else [label]
            conditions = [Condition(n, "=", [v]) for n, v in zip(names, values, strict=True)]
            parts[label] = corpus_of(self._data.selection(own, conditions).with_origin(split=split))
        return parts

    def with_columns(self, table: Any) -> "Corpus":
        """This corpus with more columns, which replace any of the same names.

        `table` is a mapping of columns, or any table or its file, with a row for each row of
        `corpus.table` or of the source. A pandas index that is out of order is refused.
        """
        matching.refuse_reordered(table)
        return corpus_of(matching.with_columns(self._data, as_table(table)))

    def word_counts(
        self,
        words: Word | Iterable[Word],
        *,
        by: str | Sequence[str] | None = None,
        bins: Iterable[Any] | None = None,
    ) -> WordCounts:
        """How often words or phrases occur, and in how many documents, grouped as in `split`."""
        return word_counts(self._data, words, by, bins)

    def passages(
        self, words: Word | Iterable[Word], *, window: int = 6, limit: int | None = None
    ) -> Passages:
        """Each use of words or phrases, with `window` words on either side and the kept columns.

        A final `*` stands for any ending. `limit` lists only so many uses, evenly spread.

        >>> Corpus(["We will cut the tax on tea."], min_count=1).passages("tax", window=2).rows()
        [{'before': 'cut the', 'word': 'tax', 'after': 'on tea'}]
        """
        return passages(self._data, words, window, limit)

    def __repr__(self) -> str:
        facts = self._data.describe()
        return (
            f"<Corpus of {facts['tokens']:,} tokens in {facts['documents']:,} documents; "
            f"{len(self.words):,} words in the vocabulary>"
        )

    def __copy__(self) -> "Corpus":
        return corpus_of(self._data)

    def __getstate__(self) -> dict[str, Any]:
        return self._data.__getstate__()

    def __setstate__(self, state: dict[str, Any]) -> None:
        self._data = CorpusData.__new__(CorpusData)
        self._data.__setstate__(state)


def corpus_data(corpus: Corpus) -> CorpusData:
    """The one way in which the inner layers reach into a corpus."""
    if not isinstance(corpus, Corpus):
        raise WordvaneError(
            f"Expected a Corpus, not {type(corpus).__name__}. Make one with wordvane.Corpus."
        )
    return corpus._data


def corpus_of(data: CorpusData) -> Corpus:
    """The public face of some data."""
    corpus = Corpus.__new__(Corpus)
    corpus._data = data
    return corpus
