"""Axes and dictionaries as the unit vectors on which documents and uses are scored."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from wordvane.axes.axis import Axis
from wordvane.errors import WordvaneError
from wordvane.inputs import as_words
from wordvane.pickles import public
from wordvane.util.arrays import Floats
from wordvane.vectors.lookup import ROUNDING, Lookup

_MOST_LISTED = 30  # words of a dictionary that a methods paragraph spells out


@public
class ScoringDirection(NamedTuple):
    """A unit vector, with what a methods paragraph and a figure must say of it."""

    name: str
    vector: Floats
    poles: tuple[str, str] | None  # an axis's positive and negative end
    sentences: list[str]
    note: str


def scoring_directions(lookup: Lookup, measures: Any, name: str = "") -> list[ScoringDirection]:
    """A direction for an axis or a list of words, or for each of a mapping of those."""
    if isinstance(measures, Axis):
        return [_of_axis(lookup, name or measures.name, measures)]
    if isinstance(measures, Mapping):
        return [
            found
            for key, measure in measures.items()
            for found in scoring_directions(lookup, measure, str(key))
        ]
    return [_of_dictionary(lookup, name or "score", as_words(measures))]


def _of_axis(lookup: Lookup, name: str, given: Axis) -> ScoringDirection:
    # An axis's vector means nothing in another space, even one of the same dimension.
    axis = given.of(lookup.vectors)
    lookup.find([*axis.missing, *axis.substituted])  # so that the result reports them too
    sentences = axis.definition()
    return ScoringDirection(name, axis.vector, axis.poles, sentences, axis.reliability_note())


def _of_dictionary(lookup: Lookup, name: str, words: list[str]) -> ScoringDirection:
    found = lookup.required(words, f"The dictionary {name}")
    mean = found.matrix.mean(axis=0)
    if np.linalg.norm(mean) <= ROUNDING * np.abs(found.matrix).max():
        raise WordvaneError(f"The words of the dictionary {name} cancel out. Choose others.")
    lacking = f" The vectors lack {', '.join(found.missing)}." if found.missing else ""
    listed = f": {', '.join(found.words)}" if len(found.words) <= _MOST_LISTED else ""
    sentence = f"The dictionary {name} has {len(found.words):,} words{listed}.{lacking}"
    return ScoringDirection(name, mean / np.linalg.norm(mean), None, [sentence], "")
