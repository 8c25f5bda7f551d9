"""Noticing sequences that vectors were trained on, so that none is scored or counted again.

The vectors keep a sample of the hashes of their runs of up to four items. New data shares common
runs with them by chance, but few of those that training saw exactly once: Good-Turing's estimate is
twice the runs seen twice, over all runs. Data that was trained on shares far more.
"""

import dataclasses
import zlib
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from wordvane.util.arrays import Integers
from wordvane.vectors.data import VectorData
from wordvane.vectors.item_table import ItemArrays

Hashes = NDArray[np.uint64]

_RUN = 4
_MOST_KEPT = 1 << 15
_FEWEST_MATCHES = 12
_LEAST_SHARE_SEEN = 0.15  # beyond twice what chance explains


@dataclasses.dataclass(frozen=True)
class RunSample:
    """The lowest hashes in ascending order, and how often each was seen."""

    run_hashes: Hashes
    run_counts: Integers

    @classmethod
    def stored_in(cls, arrays: ItemArrays) -> "RunSample":
        nothing = np.zeros(0, np.int64)
        hashes = arrays.get("run_hashes", nothing).view(np.uint64)
        return cls(hashes, arrays.get("run_counts", nothing))

    def to_arrays(self) -> ItemArrays:
        return {"run_hashes": self.run_hashes.view(np.int64), "run_counts": self.run_counts}

    def plus(self, hashes: Hashes) -> "RunSample":
        new, new_counts = np.unique(self._sampled(hashes), return_counts=True)
        every, places = np.unique(np.append(self.run_hashes, new[:_MOST_KEPT]), return_inverse=True)
        counts = np.bincount(places, np.append(self.run_counts, new_counts[:_MOST_KEPT]))
        return RunSample(every[:_MOST_KEPT], counts[:_MOST_KEPT].astype(np.int32))

    def share_seen(self, hashes: Hashes) -> float:
        """About what share of some runs was trained on, or 0 if chance may explain it."""
        asked, counts = self._sampled(hashes), self.run_counts
        matches = len(np.intersect1d(asked, self.run_hashes[counts == 1]))
        if matches < _FEWEST_MATCHES:
            return 0
        if_new, if_seen = 2 * (counts == 2).sum() / counts.sum(), (counts == 1).sum() / counts.sum()
        if matches / len(asked) < 2 * if_new + _LEAST_SHARE_SEEN:
            return 0
        return float(min(1, (matches / len(asked) - if_new) / max(if_seen - if_new, 1e-9)))

    def _sampled(self, hashes: Hashes) -> Hashes:
        is_full = len(self.run_hashes) == _MOST_KEPT
        return hashes[hashes <= self.run_hashes[-1]] if is_full else hashes


def run_hashes(words: Sequence[str], tokens: Integers, lengths: Integers) -> Hashes:
    """A hash of each run of four words, and of each whole sequence of two or three."""
    codes = [zlib.crc32(word.encode(errors="surrogatepass")) + 1 for word in words]
    values, hashes = np.array(codes, np.uint64)[tokens], np.zeros(len(tokens), np.uint64)
    places = np.arange(len(tokens)) - np.repeat(np.cumsum(lengths) - lengths, lengths)
    for back in range(_RUN):
        hashes += np.where(places >= back, np.roll(values, back), np.uint64(0))
        hashes *= np.uint64(0x9E3779B97F4A7C15)
        hashes ^= hashes >> np.uint64(29)
    return hashes[places >= np.repeat(np.clip(lengths, 2, _RUN) - 1, lengths)]


def share_seen(
    data: VectorData, rows: Integers, lengths: Integers, *, ends_only: bool = False
) -> float:
    """About what share of some sequences, or of their last items, the vectors were trained on.

    `rows` has -1 for an unknown item. Training's runs pass over those too.
    """
    known, ends = rows >= 0, np.cumsum(lengths[lengths > 0])
    sizes = np.diff(np.cumsum(known)[ends - 1], prepend=0)
    used, tokens = np.unique(rows[known], return_inverse=True)
    hashes = run_hashes([data.words[row] for row in used.tolist()], tokens, sizes)
    if ends_only:
        last_runs = np.cumsum(np.maximum(sizes - _RUN + 1, sizes > 1)) - 1
        hashes = hashes[last_runs[(sizes > 1) & known[ends - 1]]]
    return RunSample.stored_in(data.item_arrays).share_seen(hashes)


def is_training_corpus(data: VectorData, rows: Integers, counts: Integers) -> bool:
    """Whether words with these rows and counts are training's. It serves vectors without runs."""
    if data.counts is None or data.metadata.get("corpus", {}).get("tokens") != counts.sum():
        return False
    totals = np.bincount(rows[rows >= 0], counts[rows >= 0], len(data.counts))
    return np.array_equal(totals, data.counts)
