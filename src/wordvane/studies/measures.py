"""The measures that a study follows, and the numbers in their results."""

import dataclasses
import math
import numbers
import os
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from wordvane import bias
from wordvane.axes.axis import Axis
from wordvane.axes.measurement import Reading
from wordvane.corpus import Corpus, CorpusData, corpus_data
from wordvane.errors import WordvaneError
from wordvane.inputs import as_tokens, as_words
from wordvane.io.files import PathLike
from wordvane.vectors.core import Vectors, data_of, with_fields
from wordvane.vectors.lookup import Words
from wordvane.vectors.vocabulary import Case, Word

Measure = (
    Callable[[Vectors], Any] | tuple[Word, Word] | tuple[Axis, Words] | bias.WeatTest | PathLike
)
Measures = Measure | Mapping[Any, Measure]


def readings(
    vectors: Vectors, measures: Measures, case: Case, level: float = 0.95
) -> list[Reading]:
    """Take the measures. A mapping, given or returned by a function, has a reading for each key."""
    if isinstance(measures, Mapping):
        if not measures:
            raise WordvaneError("There is nothing to measure. Give at least one measure.")
        return [
            each
            for name, measure in measures.items()
            for each in _named(str(name), readings(vectors, measure, case, level))
        ]
    if isinstance(measures, str | os.PathLike | bias.WeatTest):
        return _read(bias.weat(vectors, measures, case=case), "")
    if isinstance(measures, Axis):
        raise WordvaneError("An axis needs words to place on it. Give (axis, words).")
    if isinstance(measures, tuple | list) and len(measures) == 2:
        if isinstance(measures[0], Axis):
            return _read(measures[0].of(vectors).project(as_words(measures[1]), level=level), "")
        first, second = pair = as_tokens(measures)
        cosine = vectors.similarity(first, second, case=case)
        found = data_of(vectors).require(pair, case)
        name, forms = f"similarity of {first} and {second}", found.substituted
        return [Reading(name, cosine, bounds=(-1, 1), words=tuple(pair), substituted=forms)]
    if not callable(measures):
        raise WordvaneError(
            "A measure is a function of the vectors, a pair of words, an axis with words, or a "
            f"WEAT test or its name, not {measures!r:.80}."
        )
    result = measures(vectors)
    if isinstance(result, Mapping) and result:
        named = [(str(name), value) for name, value in result.items()]
        return [each for name, value in named for each in _named(name, _read(value, name))]
    name = getattr(measures, "__name__", "")
    return _read(result, name if name.isidentifier() else "")


def placeholder_vectors(corpus: Corpus | CorpusData) -> Vectors:
    """Random vectors for a corpus's words, so that a misspelt word fails before any training."""
    corpus = corpus_data(corpus) if isinstance(corpus, Corpus) else corpus
    matrix = np.random.default_rng(0).standard_normal((len(corpus.words), 8), np.float32)
    vectors = Vectors(corpus.words, matrix, counts=corpus.counts)
    metadata = {"tokenizer": corpus.tokenizer.to_dict()}
    return with_fields(vectors, phrases=corpus.phrase_joiner, metadata=metadata)


def _named(name: str, found: list[Reading]) -> list[Reading]:
    if found[0].is_part:
        return [dataclasses.replace(each, name=f"{name}: {each.name}") for each in found]
    if len(found) > 1:
        raise WordvaneError(f"This measure must give one number, not {len(found)}.")
    return [dataclasses.replace(found[0], name=name)]


def _read(result: Any, name: str) -> list[Reading]:
    """The number in a result, or one for each of its words or tests."""
    if found := result.readings() if hasattr(result, "readings") else []:
        return _named(name, found) if name and not found[0].is_part else found
    name, value = name or "measure", getattr(result, "score", result)
    if not isinstance(value, numbers.Real) or not math.isfinite(value):
        raise WordvaneError(
            f"A measure must give a finite number, but {name!r} gave {repr(value)[:60]}."
        )
    missing, substituted = getattr(result, "missing", ()), getattr(result, "substituted", {})
    return [Reading(name, float(value), missing=tuple(missing), substituted=substituted)]
