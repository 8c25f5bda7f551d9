"""To and from gensim's `KeyedVectors`."""

import dataclasses
from typing import Any

import numpy as np

from wordvane.errors import WordvaneError, warn
from wordvane.formats import ngram_rows, rows
from wordvane.vectors.core import Vectors, data_of, from_data
from wordvane.vectors.data import VectorData
from wordvane.vectors.subwords import CharacterNgrams


def to_gensim(vectors: Vectors) -> Any:
    """A copy of the vectors and their counts as gensim's `KeyedVectors`.

    Vectors with character n-grams become `FastTextKeyedVectors`, which compose unknown words.
    """
    data = data_of(vectors)
    try:
        from gensim.models import KeyedVectors
        from gensim.models.fasttext import FastTextKeyedVectors
    except ImportError as error:
        raise WordvaneError("to_gensim needs gensim. Run: pip install gensim") from error

    ngrams = data.subwords
    if isinstance(ngrams, CharacterNgrams) and ngrams.encoding == "utf-8":
        keyed = FastTextKeyedVectors(vectors.dim, ngrams.min_n, ngrams.max_n, ngrams.buckets)
        keyed.vectors_ngrams = ngram_rows.bucket_rows(ngrams, slice(0, ngrams.buckets))
        # gensim rebuilds the words' vectors from these when it loads what it saved.
        vocabulary = [word.encode(errors="replace") for word in data.words]
        keyed.vectors_vocab = ngram_rows.own_rows(
            data.matrix, vocabulary, ngrams, line_end_has_ngrams=True
        )
    else:
        keyed = KeyedVectors(vectors.dim)
        if ngrams:
            warn("gensim cannot use these vectors' subwords, so unknown words will have no vector.")
    keyed.index_to_key = list(data.words)
    keyed.key_to_index = {word: row for row, word in enumerate(data.words)}
    keyed.vectors, keyed.next_index = np.array(data.matrix), len(vectors)
    # gensim's own writers need counts, and its readers make up these when a file has none.
    counts = rows.counts_by_rank(len(vectors)) if data.counts is None else data.counts
    keyed.expandos["count"] = np.array(counts)
    if isinstance(keyed, FastTextKeyedVectors):
        keyed.recalc_char_ngram_buckets()
    return keyed


def from_gensim(keyed_vectors: Any) -> Vectors:
    """A copy of gensim 4's `KeyedVectors`, with any counts and n-grams.

    Of a whole model it also takes the output table and the settings, for `recommend` and `update`.
    """
    keyed = getattr(keyed_vectors, "wv", keyed_vectors)
    if not hasattr(keyed, "key_to_index"):
        raise WordvaneError(
            f"from_gensim takes gensim 4's KeyedVectors or a model that has them, not a "
            f"{type(keyed).__name__}. To read a file, call wordvane.load."
        )
    keys = [key for key in keyed.index_to_key if key is not None]  # None marks a spare row
    filled = np.flatnonzero([key is not None for key in keyed.index_to_key])
    chosen = slice(len(keys)) if len(keys) == len(keyed.index_to_key) else filled
    counts = keyed.expandos.get("count")
    is_counted = counts is not None and len(counts) >= len(keyed.index_to_key)
    data = VectorData.copied(
        keys, keyed.vectors[chosen], rows.real_counts(counts[chosen]) if is_counted else None
    )
    if getattr(keyed, "bucket", 0) and keyed.max_n >= max(keyed.min_n, 1):
        table = np.array(keyed.vectors_ngrams, np.float32)
        ngrams = CharacterNgrams(
            table=table, min_n=int(keyed.min_n), max_n=int(keyed.max_n), buckets=len(table)
        )
        data = dataclasses.replace(data, subwords=ngrams)
    if getattr(keyed_vectors, "negative", 0) and hasattr(keyed_vectors, "syn1neg"):
        data = _with_output_table(data, keyed_vectors, chosen)
    return from_data(data)


def _with_output_table(data: VectorData, model: Any, chosen: Any) -> VectorData:
    context = np.array(model.syn1neg[chosen], np.float32)
    if context.shape != data.matrix.shape:  # Doc2Vec can join its inputs end to end.
        return data
    settings = {
        "window": int(model.window),
        "negatives": int(model.negative),
        "noise_exponent": float(model.ns_exponent),
        "sample": float(model.sample),
        "epochs": int(model.epochs),
    }
    metadata = {"model": "skipgram" if model.sg else "cbow", "settings": settings}
    return dataclasses.replace(data, context=context, metadata=metadata)
