"""Noticing sequences that vectors were trained on, so that none is scored or counted again.

The vectors keep a sample of the hashes of their runs of up to four items. New data shares common
runs with them by chance, but few of those that training saw exactly once: Good-Turing's estimate is
twice the runs seen twice, over all runs. Data that was trained on shares far more.
"""

import hashlib
import zlib
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from wordvane.corpus import CorpusData
from wordvane.training.items.pairs import read_sequences
from wordvane.util.arrays import Integers
from wordvane.vectors.data import VectorData
from wordvane.vectors.item_table import ItemArrays

Hashes = NDArray[np.uint64]

_RUN = 4
_MOST_KEPT = 1 << 15
_FEWEST_MATCHES = 12
_LEAST_SHARE_SEEN = 0.15  # beyond twice what chance explains


def sampled_runs(
    old: ItemArrays, words: Sequence[str], tokens: Integers, lengths: Integers
) -> ItemArrays:
    """The lowest hashes of the old and new runs in ascending order, and how often each was seen."""
    kept, counts = _stored(old)
    hashes = _in_sample(_run_hashes(words, tokens, lengths), kept)
    new, new_counts = np.unique(hashes, return_counts=True)
    every, places = np.unique(np.append(kept, new[:_MOST_KEPT]), return_inverse=True)
    totals = np.bincount(places, np.append(counts, new_counts[:_MOST_KEPT])).astype(np.int32)
    return {"run_hashes": every[:_MOST_KEPT].view(np.int64), "run_counts": totals[:_MOST_KEPT]}


def share_seen(
    data: VectorData, corpus: CorpusData, word_rows: Integers, *, ends_only: bool = False
) -> float:
    """About what share of a corpus, or of its lines' last items, the vectors were trained on.

    It is 0 if chance may explain it. `word_rows` has the vectors' row for each word, or -1.
    """
    updates = data.metadata.get("updates", {}).get("fingerprints", ())
    if counts_hash(corpus) in updates or _is_training_corpus(data, word_rows, corpus.tokens.counts):
        return 1
    kept, counts = _stored(data.item_arrays)
    if not len(kept):
        return 0
    ids, lengths = read_sequences(corpus.stream, len(word_rows))
    rows, ends = word_rows[ids], np.cumsum(lengths[lengths > 0])
    known = rows >= 0  # Training's runs pass over unknown items too.
    sizes = np.diff(np.cumsum(known)[ends - 1], prepend=0)
    used, tokens = np.unique(rows[known], return_inverse=True)
    hashes = _run_hashes([data.words[row] for row in used.tolist()], tokens, sizes)
    if ends_only:
        last_runs = np.cumsum(np.maximum(sizes - _RUN + 1, sizes > 1)) - 1
        hashes = hashes[last_runs[(sizes > 1) & known[ends - 1]]]
    asked = _in_sample(hashes, kept)
    matches = len(np.intersect1d(asked, kept[counts == 1]))
    if_new, if_seen = 2 * (counts == 2).sum() / counts.sum(), (counts == 1).sum() / counts.sum()
    if matches < _FEWEST_MATCHES or matches / len(asked) < 2 * if_new + _LEAST_SHARE_SEEN:
        return 0
    return float(min(1, (matches / len(asked) - if_new) / max(if_seen - if_new, 1e-9)))


def counts_hash(corpus: CorpusData) -> str:
    """A hash of the words and their counts, which no other order or file format changes."""
    tokens = corpus.tokens
    return hashlib.sha256(tokens.words.text.tobytes() + tokens.counts.tobytes()).hexdigest()[:12]


def _is_training_corpus(data: VectorData, rows: Integers, counts: Integers) -> bool:
    """Whether words with these rows and counts are training's. It serves vectors without runs."""
    if data.counts is None or data.metadata.get("corpus", {}).get("tokens") != counts.sum():
        return False
    totals = np.bincount(rows[rows >= 0], counts[rows >= 0], len(data.counts))
    return np.array_equal(totals, data.counts)


def _stored(arrays: ItemArrays) -> tuple[Hashes, Integers]:
    nothing = np.zeros(0, np.int64)
    return arrays.get("run_hashes", nothing).view(np.uint64), arrays.get("run_counts", nothing)


def _in_sample(hashes: Hashes, kept: Hashes) -> Hashes:
    return hashes[hashes <= kept[-1]] if len(kept) == _MOST_KEPT else hashes


def _run_hashes(words: Sequence[str], tokens: Integers, lengths: Integers) -> Hashes:
    """A hash of each run of four words, and of each whole sequence of two or three."""
    codes = [zlib.crc32(word.encode(errors="surrogatepass")) + 1 for word in words]
    values, hashes = np.array(codes, np.uint64)[tokens], np.zeros(len(tokens), np.uint64)
    places = np.arange(len(tokens)) - np.repeat(np.cumsum(lengths) - lengths, lengths)
    for back in range(_RUN):
        hashes += np.where(places >= back, np.roll(values, back), np.uint64(0))
        hashes *= np.uint64(0x9E3779B97F4A7C15)
        hashes ^= hashes >> np.uint64(29)
    return hashes[places >= np.repeat(np.clip(lengths, 2, _RUN) - 1, lengths)]
