"""Streaming a corpus's documents past some directions, without keeping their vectors."""

import os
from collections.abc import Iterator
from itertools import chain, pairwise, repeat
from typing import Any, NamedTuple

import numpy as np

from wordvane.corpus import Corpus, corpus_data
from wordvane.corpus.documents import document_starts
from wordvane.corpus.phrases.joining import join_known_phrases
from wordvane.corpus.storage import is_saved_corpus
from wordvane.corpus.stream import DOCUMENT_END
from wordvane.corpus.tokens import Tokens
from wordvane.errors import WordvaneError
from wordvane.kernels.documents import sum_documents
from wordvane.text.tokenizer import Tokenizer
from wordvane.util.arrays import Floats, Integers, row_norms
from wordvane.util.threads import ThreadPool, one_blas_thread
from wordvane.vectors.core import Vectors, data_of
from wordvane.vectors.lookup import Lookup
from wordvane.vectors.text_vectors import listed_texts

# A corpus drops empty documents, so each of a list's texts begins with this word to keep its row.
_PLACEHOLDER = "wordvaneplaceholder"
_BLOCK_TOKENS = 1 << 15  # few enough that float32 sums stay accurate, and stay in the cache
_TASK_TOKENS = 1 << 20


class Documents(NamedTuple):
    """A corpus, its tokens with the vectors' phrases joined, and whether it came from a list."""

    corpus: Corpus
    tokens: Tokens
    from_list: bool


def read_documents(source: Any, vectors: Vectors, threads: int) -> Documents:
    """Read a path or texts as the vectors' own text was read. A `Corpus` is taken as it is."""
    data = data_of(vectors)
    paths = source if isinstance(source, list | tuple) else [source]
    is_path = isinstance(source, str) or (paths and all(isinstance(p, os.PathLike) for p in paths))
    from_list = not (is_path or isinstance(source, Corpus))
    if from_list:
        source = _with_placeholders(source)
    if not isinstance(source, Corpus):
        is_saved = is_path and len(paths) == 1 and is_saved_corpus(paths[0])
        options: dict[str, Any] = {} if is_saved else {"tokenizer": tokenizer_of(vectors)}
        source = Corpus(source, min_count=1, max_vocab=1, threads=threads, **options)
    tokens = corpus_data(source).tokens
    if data.phrases and not source.phrases:
        tokens, _ = join_known_phrases(tokens, data.phrases)
    return Documents(source, tokens, from_list)


def tokenizer_of(vectors: Vectors) -> Tokenizer:
    """The vectors' own tokenizer, or else the default one in their letter case."""
    vocabulary = data_of(vectors).vocabulary
    return vocabulary.tokenizer or Tokenizer(keep_case=vocabulary.has_capitals)


def document_cosines(
    documents: Documents, lookup: Lookup, directions: Floats, threads: int
) -> tuple[Floats, Integers]:
    """Each document's cosines, NaN if it has no vector, and its counts of all and known tokens."""
    stream, count = documents.tokens.stream, documents.tokens.documents
    rows, table = _rows_and_table(documents, lookup)
    cosines, counts = np.empty((count, len(directions))), np.empty((count, 2), np.int64)
    starts = document_starts(stream)
    cuts = np.unique([*np.searchsorted(starts, range(0, len(stream), _TASK_TOKENS)), count])

    def work(_: int, task: tuple[int, int]) -> None:
        done, stop = task[0], int(starts[task[1]])
        begun_sum, begun_counts = np.zeros(table.shape[1]), np.zeros(2, np.int64)
        for start in range(starts[done], stop, _BLOCK_TOKENS):
            pool.check()
            block = stream.read(start, min(start + _BLOCK_TOKENS, stop))
            ended = int(np.count_nonzero(block == DOCUMENT_END))
            sums = np.zeros((ended + 1, table.shape[1]), np.float32)
            seen = np.zeros((ended + 1, 2), np.int64)
            sum_documents(block, rows, table, sums, seen)
            seen[0] += begun_counts
            if ended:
                sums[0] += begun_sum
                begun_sum[:] = 0
                with np.errstate(invalid="ignore"):
                    cosines[done : done + ended] = sums[:-1] @ units / row_norms(sums[:-1])[:, None]
                counts[done : done + ended] = seen[:-1]
            begun_sum += sums[-1]
            done, begun_counts = done + ended, seen[-1]

    units = directions.T.astype(np.float32)
    with ThreadPool(threads) as pool, one_blas_thread():
        pool.map(work, list(pairwise(cuts.tolist())))
    counts[:, 0] -= documents.from_list
    return cosines.clip(-1, 1), counts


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


def _rows_and_table(documents: Documents, lookup: Lookup) -> tuple[Integers, Floats]:
    """A table of vectors, and each of the corpus's words' row in it, or -1."""
    data = data_of(lookup.vectors)
    words = documents.tokens.words.strings(np.arange(len(documents.tokens.words)))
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
    found = data.match(others, lookup.case, compose=composes, zero=False)
    places = np.array([others[word] for word in found.words], np.int64)
    rows[places] = found.rows
    rows[data.norms[rows] == 0] = -1
    if not composes:
        return rows, np.asarray(data.matrix)
    used = np.flatnonzero(rows >= 0)
    table = np.concatenate([data.matrix[rows[used]], found.matrix])
    rows[np.r_[used, places]] = np.arange(len(table))
    return rows, table
