"""Streaming a corpus's documents past some directions, without keeping their vectors."""

from collections.abc import Callable
from itertools import pairwise

import numpy as np

from wordvane.corpus import Corpus, CorpusData, corpus_data
from wordvane.corpus.phrases.joining import join_known_phrases
from wordvane.corpus.stream import DOCUMENT_END, document_starts
from wordvane.corpus.tokens import Tokens
from wordvane.kernels.documents import sum_documents
from wordvane.util.arrays import Floats, Integers, row_blocks, row_norms, unit_rows
from wordvane.util.threads import ThreadPool, one_blas_thread
from wordvane.vectors.core import data_of
from wordvane.vectors.lookup import Lookup

_BLOCK_TOKENS = 1 << 15  # few enough that float32 sums stay accurate, and stay in the cache
_TASK_TOKENS = 1 << 20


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
        cosines = np.empty((len(table), len(directions)))
        for block in row_blocks(*table.shape):
            cosines[block] = unit_rows(table[block].astype(np.float64)) @ directions.T
        scores, counts = _sums(tokens, rows, cosines, np.copy, threads)
        scores /= np.where(counts[:, 1:] > 0, counts[:, 1:], np.nan)
    else:
        units = directions.T.astype(np.float32)

        def cosines_of(sums: Floats) -> Floats:
            with np.errstate(invalid="ignore"):
                return sums @ units / row_norms(sums)[:, None]

        scores, counts = _sums(tokens, rows, table, cosines_of, threads)
    return scores.clip(-1, 1), counts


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


def _rows_and_table(tokens: Tokens, lookup: Lookup) -> tuple[Integers, Floats]:
    """The vectors of the corpus's words, and each word's row among them, or -1."""
    data, composes = data_of(lookup.vectors), lookup.unknown == "compose"
    # Most of a corpus's words are rare and plain. No other spelling can find those a vector.
    tries_all, known = composes or lookup.case == "fold", data.vocabulary.rows
    ids = {
        word: at
        for at, word in enumerate(tokens.words.strings(np.arange(len(tokens.words))))
        if tries_all or word in known or not (word.isascii() and word.isalnum() and word.islower())
    }
    found, rows = (
        data.match(list(ids), lookup.case, compose=composes),
        np.full(len(tokens.words), -1),
    )
    rows[[ids[word] for word in found.words]] = np.arange(len(found.words))
    return rows, np.asarray(found.matrix)
