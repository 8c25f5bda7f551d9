"""Streaming a corpus's documents past some directions, without keeping their vectors."""

import os
from collections.abc import Callable, Iterator
from itertools import chain, pairwise, repeat
from typing import Any, NamedTuple

import numpy as np

from wordvane.corpus import Corpus, CorpusData, corpus_data
from wordvane.corpus.documents import document_starts
from wordvane.corpus.phrases.joining import join_known_phrases
from wordvane.corpus.storage import is_saved_corpus
from wordvane.corpus.stream import DOCUMENT_END
from wordvane.corpus.tokens import Tokens
from wordvane.errors import WordvaneError
from wordvane.kernels.documents import sum_documents
from wordvane.text.tokenizer import Tokenizer
from wordvane.util.arrays import Floats, Integers, row_blocks, row_norms, unit_rows
from wordvane.util.threads import ThreadPool, one_blas_thread
from wordvane.vectors.core import Vectors, data_of
from wordvane.vectors.lookup import Lookup
from wordvane.vectors.text_vectors import listed_texts

# A corpus drops empty documents, so each of a list's texts begins with this word to keep its row.
_PLACEHOLDER = "wordvaneplaceholder"
_BLOCK_TOKENS = 1 << 15  # few enough that float32 sums stay accurate, and stay in the cache
_TASK_TOKENS = 1 << 20


class Documents(NamedTuple):
    """A corpus, and whether it came from a list."""

    corpus: CorpusData
    from_list: bool


def read_documents(source: Any, vectors: Vectors, threads: int) -> Documents:
    """Read a path or texts as the vectors' own text was read. A `Corpus` is taken as it is."""
    paths = source if isinstance(source, list | tuple) else [source]
    is_path = isinstance(source, str) or (paths and all(isinstance(p, os.PathLike) for p in paths))
    from_list = not (is_path or isinstance(source, Corpus))
    if from_list:
        source = _with_placeholders(source)
    if not isinstance(source, Corpus):
        is_saved = is_path and len(paths) == 1 and is_saved_corpus(paths[0])
        options: dict[str, Any] = {} if is_saved else {"tokenizer": tokenizer_of(vectors)}
        source = Corpus(source, min_count=1, max_vocab=1, threads=threads, **options)
    return Documents(corpus_data(source), from_list)


def tokenizer_of(vectors: Vectors) -> Tokenizer:
    """The vectors' own tokenizer, or else the default one in their letter case."""
    vocabulary = data_of(vectors).vocabulary
    return vocabulary.tokenizer or Tokenizer(keep_case=vocabulary.has_capitals)


def document_scores(
    corpus: Corpus | CorpusData,
    lookup: Lookup,
    directions: Floats,
    *,
    method: str = "mean",
    threads: int = 1,
) -> tuple[Floats, Integers]:
    """Each document's scores, NaN if it has no vector, and its counts of all and known tokens."""
    corpus = corpus_data(corpus) if isinstance(corpus, Corpus) else corpus
    tokens, phrases = corpus.tokens, data_of(lookup.vectors).phrases
    if phrases and not corpus.phrases:
        tokens, _ = join_known_phrases(tokens, phrases)
    rows, table = _rows_and_table(tokens, lookup)
    if method == "mean":
        sums, counts = _sums(tokens, *_word_cosines(rows, table, directions), np.copy, threads)
        scores = sums / np.where(counts[:, 1:] > 0, counts[:, 1:], np.nan)
    else:
        units = directions.T.astype(np.float32)

        def cosines(sums: Floats) -> Floats:
            with np.errstate(invalid="ignore"):
                return sums @ units / row_norms(sums)[:, None]

        scores, counts = _sums(tokens, rows, table, cosines, threads)
    return scores.clip(-1, 1), counts


def _word_cosines(rows: Integers, table: Floats, directions: Floats) -> tuple[Integers, Floats]:
    """A table of the cosines of the corpus's words, and each word's row in it, or -1."""
    used = rows[rows >= 0]
    cosines = np.empty((len(used), len(directions)))
    for block in row_blocks(len(used), table.shape[1]):
        cosines[block] = unit_rows(table[used[block]].astype(np.float64)) @ directions.T
    return np.where(rows >= 0, np.cumsum(rows >= 0) - 1, -1), cosines


def _sums(
    tokens: Tokens, rows: Integers, table: Floats, keep: Callable[[Floats], Floats], threads: int
) -> tuple[Floats, Integers]:
    """What `keep` makes of the sum of each document's rows, and the document's counts."""
    stream, count, width = tokens.stream, tokens.documents, table.shape[1]
    kept = np.empty((count, keep(np.ones((1, width))).shape[1]))
    counts, starts = np.empty((count, 2), np.int64), document_starts(stream)
    cuts = np.unique([*np.searchsorted(starts, range(0, len(stream), _TASK_TOKENS)), count])

    def work(_: int, task: tuple[int, int]) -> None:
        done, stop = task[0], int(starts[task[1]])
        begun_sum, begun_counts = np.zeros(width), np.zeros(2, np.int64)
        for start in range(starts[done], stop, _BLOCK_TOKENS):
            pool.check()
            block = stream.read(start, min(start + _BLOCK_TOKENS, stop))
            ended = int(np.count_nonzero(block == DOCUMENT_END))
            sums = np.zeros((ended + 1, width), table.dtype)
            seen = np.zeros((ended + 1, 2), np.int64)
            sum_documents(block, rows, table, sums, seen)
            seen[0] += begun_counts
            if ended:
                sums[0] += begun_sum
                begun_sum[:] = 0
                kept[done : done + ended] = keep(sums[:-1])
                counts[done : done + ended] = seen[:-1]
            begun_sum += sums[-1]
            done, begun_counts = done + ended, seen[-1]

    with ThreadPool(threads) as pool, one_blas_thread():
        pool.map(work, list(pairwise(cuts.tolist())))
    return kept, counts


def _with_placeholders(texts: Any) -> Iterator[Any]:
    if len(getattr(texts, "columns", ())) > 1:
        raise WordvaneError(
            'Give a table as wv.Corpus(table, column="text", keep_columns=True), or one column.'
        )
    listed = iter(listed_texts(texts))
    head = []
    for text in listed:  # The first text that is not blank says whether these are token lists.
        head.append(text)
        if text != "":
            break
    if not head:
        raise WordvaneError("There are no texts to score. An iterator can be read only once.")
    as_tokens = not isinstance(head[-1], str)
    return (
        f"{_PLACEHOLDER}\n{text}"
        if isinstance(text, str) and (text or not as_tokens)
        else [_PLACEHOLDER, *text]
        for text in chain(head, listed)
    )


def _rows_and_table(tokens: Tokens, lookup: Lookup) -> tuple[Integers, Floats]:
    """A table of vectors, and each of the corpus's words' row in it, or -1."""
    data = data_of(lookup.vectors)
    words = tokens.words.strings(np.arange(len(tokens.words)))
    exact = {} if lookup.case == "fold" else data.vocabulary.rows
    rows = np.fromiter(map(exact.get, words, repeat(-1)), np.int64, len(words))
    # Most of a corpus's words are rare and plain. No other spelling can find those a row.
    composes = lookup.unknown == "compose"
    tries_all = composes or lookup.case == "fold"
    others = {
        word: at
        for at in np.flatnonzero(rows < 0).tolist()
        if (word := words[at]) != _PLACEHOLDER
        and (tries_all or not (word.isascii() and word.isalnum() and word == word.lower()))
    }
    found = data.match(list(others), lookup.case, compose=composes, zero=False)
    places = np.array([others[word] for word in found.words], np.int64)
    rows[places] = found.rows
    rows[data.norms[rows] == 0] = -1
    if not composes:
        return rows, np.asarray(data.matrix)
    used = np.flatnonzero(rows >= 0)
    table = np.concatenate([data.matrix[rows[used]], found.matrix])
    rows[np.r_[used, places]] = np.arange(len(table))
    return rows, table
