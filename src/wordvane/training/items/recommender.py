"""What vectors keep of their corpus: pairs for `recommend`, and rare words for `update`."""

import dataclasses
import itertools
import json
from collections import Counter

import numpy as np

from wordvane.corpus import CorpusData
from wordvane.corpus.reading import holds_ids
from wordvane.text.tokenizer import came_as_tokens
from wordvane.training.items.blend import fit_blend
from wordvane.training.items.overlap import sampled_runs
from wordvane.training.items.pairs import count_pairs, read_sequences
from wordvane.training.word2vec.repetition import has_stop_words
from wordvane.util.arrays import Integers
from wordvane.util.threads import ThreadPool
from wordvane.vectors.data import VectorData
from wordvane.vectors.item_table import ItemTable

_MOST_RARE_WORDS = 200_000
_LEAST_WORDS_OF_PROSE = 2000
_MOST_TOKENS = 30_000_000  # Counting holds them in memory, at about 50 bytes each.


def holds_items(corpus: CorpusData) -> bool:
    """Whether a corpus came as events, token lists or lines of ids, and not as text."""
    return came_as_tokens(corpus.origin, corpus.tokenizer) or holds_ids(corpus)


def with_recommender(
    data: VectorData, corpus: CorpusData, old: VectorData | None, pool: ThreadPool
) -> VectorData:
    """With the co-occurrences of a log whose words are `data`'s first, added to those of `old`.

    Prose gets none, even as token lists, since counting would only slow its training.
    """
    table = old and ItemTable.stored_in(old.item_arrays)
    counts = corpus.tokens.counts
    is_prose = len(counts) >= _LEAST_WORDS_OF_PROSE and has_stop_words(counts)
    is_log = table or holds_ids(corpus) or (holds_items(corpus) and not is_prose)
    if data.context is None or not is_log:
        return data
    start = max(0, len(corpus.stream) - _MOST_TOKENS)
    tokens, lengths = read_sequences(corpus.stream, len(corpus.words), start)
    if old and table:
        rows = np.array([old.vocabulary.rows.get(word, -1) for word in data.words])
        table, blend = table.take(rows), old.metadata["recommender"]
    else:
        table = ItemTable.empty(len(data.words))
        blend = fit_blend(tokens, lengths, len(data.words), pool) | {"of_ids": holds_ids(corpus)}
    arrays = count_pairs(tokens, lengths, table, pool).to_arrays()
    arrays |= sampled_runs(old.item_arrays if old else {}, corpus.words, tokens, lengths)
    metadata = {**data.metadata, "recommender": blend}
    return dataclasses.replace(data, item_arrays=arrays, metadata=metadata)


def rare_counts(corpus: CorpusData, init: VectorData | None) -> Integers | None:
    """The words that stay outside the vocabulary, packed for `VectorData.rare_counts`."""
    tokens, first = corpus.tokens, len(corpus.words)
    ids = np.arange(first, min(len(tokens.counts), first + _MOST_RARE_WORDS))
    counts = Counter(dict(zip(tokens.words.strings(ids), tokens.counts[ids].tolist(), strict=True)))
    if init is not None:
        counts.update(unpack_counts(init))
        for word in itertools.chain(corpus.words, init.words):
            counts.pop(word, None)
    return pack_counts(counts)


def pack_counts(counts: Counter[str]) -> Integers | None:
    """The commonest, and among equals the first."""
    kept = dict((+counts).most_common()[:_MOST_RARE_WORDS])
    text = json.dumps(kept, separators=(",", ":"))
    return np.frombuffer(text.encode(), np.uint8) if kept else None


def unpack_counts(data: VectorData) -> Counter[str]:
    return Counter({} if data.rare_counts is None else json.loads(data.rare_counts.tobytes()))
