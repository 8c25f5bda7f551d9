"""The counts of words below `min_count`, which vectors keep so that updates can add to them."""

import itertools
import json
from collections import Counter
from collections.abc import Mapping

import numpy as np

from wordvane.corpus import CorpusData
from wordvane.util.arrays import Integers
from wordvane.vectors.data import VectorData

MAX_RARE_WORDS = 200_000


def rare_counts(corpus: CorpusData, init: VectorData | None) -> Integers | None:
    """The words that stay outside the vocabulary, packed for `VectorData.rare_counts`."""
    tokens, first = corpus.tokens, len(corpus.words)
    ids = np.arange(first, min(len(tokens.counts), first + MAX_RARE_WORDS))
    counts = Counter(dict(zip(tokens.words.strings(ids), tokens.counts[ids].tolist(), strict=True)))
    if init is not None:
        counts.update(unpack_counts(init))
        for word in itertools.chain(corpus.words, init.words):
            counts.pop(word, None)
    return pack_counts(counts)


def pack_counts(counts: Mapping[str, int]) -> Integers | None:
    """The commonest `MAX_RARE_WORDS`, and among equals the first."""
    kept = dict((+Counter(counts)).most_common()[:MAX_RARE_WORDS])
    text = json.dumps(kept, separators=(",", ":"))
    return np.frombuffer(text.encode(), np.uint8) if kept else None


def unpack_counts(data: VectorData) -> dict[str, int]:
    return {} if data.rare_counts is None else json.loads(data.rare_counts.tobytes())
