"""Reading the texts to be scored, and streaming them past some directions."""

import os
from collections.abc import Callable, Iterable, Sequence
from itertools import pairwise, tee
from typing import Any

import numpy as np

from wordvane.corpus import Corpus, CorpusData, corpus_data
from wordvane.corpus.concordance import Passages
from wordvane.corpus.phrases.joining import join_known_phrases
from wordvane.corpus.storage import is_saved_corpus
from wordvane.corpus.stream import DOCUMENT_END, document_hashes, document_starts
from wordvane.corpus.tokens import Tokens
from wordvane.errors import WordvaneError, warn
from wordvane.inputs import as_table
from wordvane.inputs.texts import Text, as_texts
from wordvane.kernels.documents import sum_documents
from wordvane.text.phrases import JOINER
from wordvane.text.tokenizer import Tokenizer
from wordvane.util.arrays import Floats, Integers, row_blocks, row_norms, unit_rows
from wordvane.util.results import Result
from wordvane.util.threads import ThreadPool, one_blas_thread
from wordvane.vectors.core import Vectors, data_of
from wordvane.vectors.lookup import Lookup

_BLOCK_TOKENS = 1 << 15  # few enough that float32 sums stay accurate, and stay in the cache
_TASK_TOKENS = 1 << 20
_LOW_COVERAGE = 0.5
_MOST_LOST_PHRASES = 0.002  # of the tokens
_SHORTEST_COPY = 3  # words; shorter texts often coincide by chance


def read_documents(source: Any, vectors: Vectors, threads: int) -> CorpusData:
    """Read a source as the vectors' own text was read. A `Corpus` is taken as it is."""
    if not isinstance(source, Corpus):
        paths = source if isinstance(source, list | tuple) else [source]
        is_path = isinstance(source, str) or (
            paths and all(isinstance(p, os.PathLike) for p in paths)
        )
        is_saved = is_path and len(paths) == 1 and is_saved_corpus(paths[0])
        options: dict[str, Any] = {} if is_saved else {"tokenizer": tokenizer_of(vectors)}
        if isinstance(source, Result):
            source, options["table"] = _passages(source)
        elif not is_path:
            source = _of_one_kind(as_texts(source))
        source = Corpus(source, min_count=1, max_vocab=1, threads=threads, **options)
    if data_of(vectors).is_of_tokens and not source.tokenizer.pretokenized:
        raise WordvaneError(
            "These vectors were trained on token lists, so wordvane cannot split raw text as "
            "theirs was. Give token lists too or, if white space parts the tokens, a corpus read "
            "with Tokenizer(pretokenized=True) (--pretokenized)."
        )
    return corpus_data(source)


def tokenizer_of(vectors: Vectors) -> Tokenizer | None:
    """The vectors' own tokenizer, or else the default one in their case. Token lists have none."""
    data = data_of(vectors)
    if data.is_of_tokens:
        return None
    return data.vocabulary.tokenizer or Tokenizer(keep_case=data.vocabulary.has_capitals)


def _of_one_kind(texts: Iterable[Text]) -> Iterable[Text]:
    """Among token lists, a missing cell is an empty list and not an empty string."""
    ahead, texts = tee(texts)
    if isinstance(next((text for text in ahead if text != ""), ""), str):
        return texts
    return (text or [] for text in texts)


def _passages(result: Result) -> tuple[list[list[str]], Any]:
    """The tokens of a result's passages, and all their columns."""
    if isinstance(result, Passages) and not len(result):
        raise WordvaneError(f"There are no passages to score. {result.summary()}")
    tokens, table = [str(text).split() for text in as_texts(result)], as_table(result)
    if isinstance(result, Passages):  # The uses in one document are not independent.
        table = table.append_column("source_document", [result.document_numbers])
    return tokens, table


def document_scores(
    corpus: CorpusData, lookup: Lookup, directions: Floats, method: str, threads: int
) -> tuple[Floats, Integers]:
    """Each document's scores, NaN if it has no vector, and its counts of all and known tokens."""
    tokens, phrases = corpus.tokens, data_of(lookup.vectors).vocabulary.known_phrases
    if phrases and not corpus.phrases:
        tokens, _ = join_known_phrases(tokens, phrases)
    words = tokens.words.strings(np.arange(len(tokens.words)))
    rows, table = word_rows(words, lookup)
    if corpus.phrases and corpus.phrase_joiner != data_of(lookup.vectors).phrases:
        lost = [at for at in np.flatnonzero(rows < 0).tolist() if JOINER in words[at]]
        if tokens.counts[lost].sum() > _MOST_LOST_PHRASES * tokens.counts.sum():
            warn(
                f"The vectors lack the corpus's phrases, such as {words[lost[0]]!r}, so their "
                "words are not scored. Read the text without phrases."
            )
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


def coverage_caveat(counts: Integers) -> str:
    """A sentence if few of the tokens that `document_scores` counted have a vector."""
    tokens, known = counts.sum(axis=0).tolist()
    if known >= _LOW_COVERAGE * tokens:
        return ""
    return (
        f"Only {known / tokens:.0%} of the tokens have a vector, so the text and the vectors may "
        "differ in language, letter case or tokenizer."
    )


def originals(corpus: CorpusData) -> Integers:
    """For each document, the first of which it is an exact copy, or else itself."""
    hashes, lengths = document_hashes(corpus.stream), np.diff(corpus.document_starts) - 1
    _, firsts, same = np.unique(hashes, return_index=True, return_inverse=True)
    return np.where(lengths >= _SHORTEST_COPY, firsts[same], np.arange(len(hashes)))


def word_rows(words: Sequence[str], lookup: Lookup) -> tuple[Integers, Floats]:
    """Each word's row or -1, and a table of the vectors of those words that have one."""
    found = data_of(lookup.vectors).match(words, lookup.case, compose=lookup.unknown == "compose")
    missing = set(found.missing)
    known = np.array([word not in missing for word in words], bool)
    return np.where(known, known.cumsum() - 1, -1), np.asarray(found.matrix, np.float32)
