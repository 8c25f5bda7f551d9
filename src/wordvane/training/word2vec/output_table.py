"""What becomes of word2vec's output table: it is dropped, kept, or added to the input table."""

import dataclasses
import itertools
import json
from collections import Counter
from collections.abc import Mapping

import numpy as np

from wordvane.corpus import Corpus, corpus_data
from wordvane.errors import WordvaneError, warn
from wordvane.training.settings import Model
from wordvane.training.warm_start import WarmStart
from wordvane.util.arrays import Integers
from wordvane.vectors.core import data_of
from wordvane.vectors.data import VectorData

MAX_RARE_WORDS = 200_000


def holds_items(corpus: Corpus) -> bool:
    """Whether a corpus came as events or token lists, and not as text."""
    origin = corpus_data(corpus).describe()
    came_as_lists = origin["sources"] == ["token lists"] or origin.get("column") is not None
    return origin.get("group_by") is not None or (came_as_lists and corpus.tokenizer.pretokenized)


def checked_combine(model: Model, keep_context: bool | None, freeze: object) -> bool:
    combine = getattr(model, "combine", False)
    if combine and freeze is not None and freeze is not False:
        raise WordvaneError("combine changes every vector, so none can be frozen. Leave one out.")
    if combine and keep_context:
        warn("combine adds the output table to the vectors, so it is not kept apart from them.")
    return combine


def combined(data: VectorData) -> VectorData:
    """Input plus output, centred. A word composed from subwords has only the centred input."""
    assert data.context is not None
    pieces, matrix = data.subwords, data.matrix + data.context
    matrix -= matrix.mean(axis=0, dtype=np.float64).astype(np.float32)
    if pieces:
        mean = data.matrix.mean(axis=0, dtype=np.float64).astype(np.float32)
        pieces = dataclasses.replace(pieces, table=pieces.table - mean)
    return dataclasses.replace(data, matrix=matrix, context=None, subwords=pieces)


def rare_counts(corpus: Corpus, warm_start: WarmStart) -> Integers | None:
    """The words that stay outside the vocabulary, packed for `VectorData.rare_counts`."""
    tokens, first = corpus_data(corpus).tokens, len(corpus.words)
    ids = np.arange(first, min(len(tokens.counts), first + MAX_RARE_WORDS))
    counts = Counter(dict(zip(tokens.words.strings(ids), tokens.counts[ids].tolist(), strict=True)))
    if warm_start.init is not None:
        counts.update(unpack_counts(data_of(warm_start.init)))
        for word in itertools.chain(corpus.words, warm_start.init.words):
            counts.pop(word, None)
    return pack_counts(counts)


def pack_counts(counts: Mapping[str, int]) -> Integers | None:
    """The commonest `MAX_RARE_WORDS`, and among equals the first."""
    kept = dict((+Counter(counts)).most_common()[:MAX_RARE_WORDS])
    text = json.dumps(kept, separators=(",", ":"))
    return np.frombuffer(text.encode(), np.uint8) if kept else None


def unpack_counts(data: VectorData) -> dict[str, int]:
    return {} if data.rare_counts is None else json.loads(data.rare_counts.tobytes())
