"""Finding the pairs of words that occur together far more often than by chance."""

import dataclasses
from typing import Any

import numpy as np

from wordvane.corpus.phrases.settings import MAX_PHRASE_TOKENS, Phrases
from wordvane.corpus.stream import BLOCK_TOKENS, TemporaryStream
from wordvane.corpus.tokens import Tokens
from wordvane.kernels import phrases as kernels
from wordvane.util.arrays import Integers
from wordvane.util.threads import ThreadPool

_TOKENS_PER_PARTITION = 1 << 20  # what a thread counts at once
_MAX_PARTITIONS = 1 << 12
_BLOCKS_PER_RUN = 4


def find_collocations(
    tokens: Tokens, settings: Phrases, connectors: Integers, pool: ThreadPool
) -> dict[tuple[int, ...], float]:
    """The word ids and the score of each candidate that passes the threshold."""
    is_connector = np.zeros(len(tokens.words), bool)
    is_connector[connectors] = True
    hashes = np.empty((len(tokens.words), 2), np.uint64)
    kernels.hash_words(tokens.words.text, tokens.words.offsets, hashes)
    candidates = _Candidates(tokens, is_connector, hashes)
    table, distinct = _count(candidates, settings.min_count, pool)
    word_counts = np.maximum(tokens.counts, _look_up(table, hashes[:, 0].copy())).astype(float)
    total = float(tokens.counts.sum())

    def score(pair: Any, first: Any, last: Any) -> Any:
        """In gensim's order of operations, so that scores at the threshold fall the same way."""
        if settings.scoring == "mikolov":
            return (pair - settings.min_count) / (first * last) * distinct
        with np.errstate(divide="ignore", invalid="ignore"):
            return np.log(pair / total / (first / total * (last / total))) / -np.log(pair / total)

    found: dict[tuple[int, ...], float] = {}
    # Marks of the phrases already in `found`. A collision only stores a phrase a second time.
    recorded = np.zeros(min(len(table), 1 << 22) - 1, np.uint64)

    def search(_: int, start: int) -> None:
        block, keys, spans = candidates.of_block(start)
        counts = _look_up(table, keys)
        kept = np.flatnonzero(counts)
        first, last = block.take(spans.take(kept, axis=0).T)
        scores = score(counts.take(kept), word_counts.take(first), word_counts.take(last))
        passed = np.flatnonzero(scores > settings.threshold)
        kept, scores = kept[passed], scores[passed]
        # `a_b c` and `a b_c` share a key, so a candidate's mark takes in its ends too.
        ends = first[passed].astype(np.uint64) << np.uint64(32) | last[passed].astype(np.uint64)
        marks = keys[kept] ^ ends
        slots = marks % np.uint64(len(recorded))
        fresh = np.flatnonzero(recorded[slots] != marks)
        fresh = fresh[np.unique(marks[fresh], return_index=True)[1]]
        recorded[slots[fresh]] = marks[fresh]
        for (begin, end), value in zip(
            spans[kept[fresh]].tolist(), scores[fresh].tolist(), strict=True
        ):
            found[tuple(block[begin : end + 1].tolist())] = value

    pool.map(search, range(0, len(tokens.stream), BLOCK_TOKENS))
    return dict(sorted(found.items()))


def hash_table(keys: Integers, values: Integers) -> Integers:
    table = np.zeros((1 << (2 * len(keys) + 1).bit_length(), 2), np.uint64)
    kernels.fill_table(keys, values, table)
    return table


def _look_up(table: Integers, keys: Integers) -> Integers:
    values = np.empty(len(keys), np.int64)
    kernels.read_table(keys, table, values)
    return values


def _partitioned(keys: Integers, partitions: int) -> tuple[Integers, Integers]:
    grouped, bounds = np.empty_like(keys), np.zeros(partitions + 2, np.int64)
    kernels.deal_keys(keys, grouped, bounds)
    return grouped, bounds[:-1]


@dataclasses.dataclass
class _Candidates:
    tokens: Tokens
    is_connector: Any
    hashes: Integers

    def of_block(self, start: int) -> tuple[Integers, Integers, Integers]:
        """Some tokens, and the keys and spans of the candidates that begin in their block."""
        block = self.tokens.stream.read(start, start + BLOCK_TOKENS + MAX_PHRASE_TOKENS)
        keys, spans = np.empty(len(block), np.uint64), np.empty((len(block), 2), np.int32)
        size = kernels.list_candidates(
            block, BLOCK_TOKENS, MAX_PHRASE_TOKENS, self.is_connector, self.hashes, keys, spans
        )
        return block, keys[:size], spans[:size]


def _count(candidates: _Candidates, min_count: int, pool: ThreadPool) -> tuple[Integers, int]:
    """A table of the keys that reach `min_count`, and the number of distinct words and pairs.

    The distinct pairs grow almost as fast as the corpus. So their keys go to disk in runs, split
    by range into partitions, and are counted one partition at a time.
    """
    tokens, spill = candidates.tokens, TemporaryStream()
    partitions = min(len(tokens.stream) // _TOKENS_PER_PARTITION + 1, _MAX_PARTITIONS)
    run_tokens = _BLOCKS_PER_RUN * BLOCK_TOKENS

    def write_run(_: int, start: int) -> Integers:
        starts = range(start, start + run_tokens, BLOCK_TOKENS)
        keys = np.concatenate([candidates.of_block(at)[1] for at in starts])
        keys, bounds = _partitioned(keys, partitions)
        return spill.append(keys) + 2 * bounds

    runs = pool.map(write_run, range(0, len(tokens.stream), run_tokens))
    words = np.flatnonzero(~candidates.is_connector)
    words = words[np.argsort(candidates.hashes[words, 0])]
    word_keys, word_bounds = _partitioned(candidates.hashes[words, 0], partitions)  # still sorted

    def count_partition(_: int, at: int) -> tuple[Integers, Integers, int]:
        own = slice(word_bounds[at], word_bounds[at + 1])
        parts = [spill.read(run[at], run[at + 1]).view(np.uint64) for run in runs]
        keys = np.concatenate([*parts, word_keys[own]])
        del parts
        keys.sort()
        firsts = np.flatnonzero(np.r_[len(keys) > 0, keys[1:] != keys[:-1]])
        keys, counts = keys[firsts], np.diff(firsts, append=len(keys))
        counts[np.searchsorted(keys, word_keys[own])] += tokens.counts[words[own]] - 1
        common = np.flatnonzero(counts >= min_count)
        return keys[common], counts[common], len(keys)

    keys, counts, sizes = zip(*pool.map(count_partition, range(partitions)), strict=True)
    return hash_table(np.concatenate(keys), np.concatenate(counts)), sum(sizes)
