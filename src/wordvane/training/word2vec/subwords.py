"""Which input rows make up each word, when subwords are trained."""

import dataclasses
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from wordvane.errors import WordvaneError
from wordvane.training.settings import Model
from wordvane.training.word2vec.settings import Word2Vec
from wordvane.util.arrays import Integers
from wordvane.util.validation import require_memory
from wordvane.vectors.core import Vectors, data_of
from wordvane.vectors.subwords import CharacterNgrams, Subwords, hash_ngrams


class NgramRows(NamedTuple):
    """The input table holds the words' own rows, then a row for each `used` bucket."""

    starts: Integers
    rows: Integers  # word w has rows[starts[w]:starts[w + 1]], its own row first
    used: Integers


def with_ngrams_of(init: Vectors | None, model: Model, stored: Mapping[str, Any]) -> Model:
    """A model that leaves its subwords open takes `init`'s, unless the stored run had none."""
    ngrams = None if init is None else data_of(init).subwords
    is_open = isinstance(model, Word2Vec) and model.subwords is None
    is_open = is_open and bool(stored.get("subwords", True))
    if not (is_open and isinstance(ngrams, CharacterNgrams) and ngrams.encoding == "utf-8"):
        return model
    theirs: Any = {"subwords": (ngrams.min_n, ngrams.max_n), "buckets": ngrams.buckets}
    return dataclasses.replace(model, **theirs)


def inherited_ngrams(model: Word2Vec, subwords: Subwords | None) -> CharacterNgrams | None:
    """The n-gram table of a warm start, if the run can go on from it."""
    if not (model.subwords and isinstance(subwords, CharacterNgrams)):
        return None
    theirs = ((subwords.min_n, subwords.max_n), subwords.buckets, subwords.encoding)
    if theirs != (model.subwords, model.buckets, "utf-8"):
        raise WordvaneError(
            f"The init vectors have {theirs[2]} n-grams of lengths {theirs[0]} in "
            f"{theirs[1]:,} buckets. Train with the same subwords and buckets, or with "
            "subwords=False (--no-subwords)."
        )
    return subwords


def ngram_rows(
    words: Sequence[str], model: Word2Vec, frozen: Integers, inherited: CharacterNgrams | None
) -> NgramRows:
    """Only buckets that some word uses get a row: on text, a fraction of fastText's table."""
    assert isinstance(model.subwords, tuple)
    min_n, max_n = model.subwords
    encoded = [word.encode(errors="surrogatepass") for word in words]
    for word in frozen.tolist():  # It gets no n-grams, since its own row holds the whole vector.
        encoded[word] = b"</s>"
    room = (sum(map(len, encoded)) + 2 * len(words)) * (max_n - min_n + 1)
    require_memory(16 * room, "The words' n-grams", "Use a narrower range or fewer words.")
    blocks = (encoded[start : start + 2048] for start in range(0, len(words), 2048))
    hashed = [hash_ngrams(block, min_n, max_n, model.buckets) for block in blocks]
    found, counts = map(np.concatenate, zip(*hashed, strict=True))
    used, starts = np.unique(found).astype(np.int64), np.concatenate([[0], np.cumsum(counts)])
    if inherited:
        used = (
            np.arange(model.buckets) if inherited.used is None else np.union1d(used, inherited.used)
        )
    places = (np.searchsorted(used, found) + len(words)).astype(np.int32)
    rows = np.insert(places, starts[:-1], np.arange(len(words)))
    return NgramRows(starts + np.arange(len(starts)), rows, used)
