"""To and from gensim's `KeyedVectors`."""

import dataclasses
from typing import Any

import numpy as np

from wordvane.errors import WordvaneError, warn
from wordvane.formats import fasttext, rows
from wordvane.formats.saving import warn_of_lost_rules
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
        keyed.vectors_ngrams = ngrams.table[ngrams.bucket_rows(np.arange(ngrams.buckets))]
        # gensim rebuilds the words' vectors from these when it loads what it saved.
        vocabulary = [word.encode(errors="replace") for word in data.words]
        keyed.vectors_vocab = fasttext.own_rows(data.matrix, vocabulary, ngrams, of_line_end=True)
    else:
        keyed = KeyedVectors(vectors.dim)
        if ngrams:
            warn("gensim cannot use these vectors' subwords, so unknown words will have no vector.")
    warn_of_lost_rules(data, "gensim's copy")
    keyed.index_to_key = list(data.words)
    keyed.key_to_index = {word: row for row, word in enumerate(data.words)}
    keyed.vectors, keyed.next_index = np.array(data.matrix), len(vectors)
    # gensim's own writers need counts, and its readers make up these when a file has none.
    keyed.expandos["count"] = np.array(rows.counts_or_ranks(data))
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
    keys, fields = keyed.index_to_key, dict[str, Any]()
    filled = [row for row, key in enumerate(keys) if key is not None]  # None marks a spare row.
    chosen = slice(len(keys)) if len(filled) == len(keys) else filled
    counts = keyed.expandos.get("count", ())
    is_counted = len(counts) >= len(keys) > 0 and not rows.are_ranks(counts[chosen])
    counts = counts[chosen] if is_counted else None
    data = VectorData.copied([keys[row] for row in filled], keyed.vectors[chosen], counts)
    if getattr(keyed, "bucket", 0) and keyed.max_n >= max(keyed.min_n, 1):
        table = np.array(keyed.vectors_ngrams, np.float32)
        fields["subwords"] = CharacterNgrams(
            table=table, min_n=int(keyed.min_n), max_n=int(keyed.max_n), buckets=len(table)
        )
    model, output = keyed_vectors, getattr(keyed_vectors, "syn1neg", None)
    # Doc2Vec can join its inputs end to end, which makes its output table wider.
    if output is not None and model.negative and output.shape == keyed.vectors.shape:
        settings = {
            "window": int(model.window),
            "negatives": int(model.negative),
            "noise_exponent": float(model.ns_exponent),
            "sample": float(model.sample),
            "epochs": int(model.epochs),
        }
        fields["context"] = np.array(output[chosen], np.float32)
        fields["metadata"] = {"model": "skipgram" if model.sg else "cbow", "settings": settings}
    return from_data(dataclasses.replace(data, **fields))
