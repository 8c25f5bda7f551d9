"""Axes and dictionaries as the unit vectors on which documents and uses are scored."""

from collections import Counter
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from wordvane.axes.axis import Axis
from wordvane.errors import WordvaneError, quoted
from wordvane.inputs import as_dictionary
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
    reliability: float | None = None


def scoring_directions(lookup: Lookup, measures: Any) -> list[ScoringDirection]:
    """A direction for an axis, for each category of a dictionary, or for a mapping of those.

    A category keeps its own name, unless two dictionaries share it. One that has no word with
    a vector is left out, with a note.
    """
    named = _named(measures, "")
    if not named:
        raise WordvaneError('There is nothing to score on. Give {"care": words, "class": axis}.')
    found, empty, uses = [], [], Counter(category or key for key, category, _ in named)
    for key, category, measure in named:
        name = f"{key}.{category}" if key and category and uses[category] > 1 else category or key
        if isinstance(measure, Axis):
            found.append(_of_axis(lookup, name, measure))
        elif category and not lookup.find(measure).words:
            empty.append(name)
        else:
            found.append(_of_dictionary(lookup, name, measure))
    if empty:
        fault = f"The vectors have no word of the categories {quoted(empty)}"
        if not found:
            raise WordvaneError(f"{fault}. Check the dictionary's language and letter case.")
        lookup.notes.append(f"{fault}, which are left out.")
    return found


def _named(measures: Any, key: str) -> list[tuple[str, str, Axis | list[str]]]:
    """Each measure's key, its category if its dictionary has several, and its axis or words."""
    if isinstance(measures, Axis):
        return [(key or measures.name, "", measures)]
    if isinstance(measures, Mapping) and not key:
        return [each for name, value in measures.items() for each in _named(value, str(name))]
    categories = as_dictionary(measures, f"The dictionary {key}".strip())
    if len(categories) == 1:
        return [(key or name or "score", "", words) for name, words in categories.items()]
    return [(key, name, words) for name, words in categories.items()]


def _of_axis(lookup: Lookup, name: str, given: Axis) -> ScoringDirection:
    # An axis's vector means nothing in another space, even one of the same dimension.
    axis = given.of(lookup.vectors)
    lookup.find([*axis.missing, *axis.substituted])  # so that the result reports them too
    checks = (axis.reliability_note(), axis.reliability)
    return ScoringDirection(name, axis.vector, axis.poles, axis.definition(), *checks)


def _of_dictionary(lookup: Lookup, name: str, words: list[str]) -> ScoringDirection:
    found = lookup.required(words, f"The dictionary {name}")
    mean = found.matrix.mean(axis=0)
    if np.linalg.norm(mean) <= ROUNDING * np.abs(found.matrix).max():
        raise WordvaneError(f"The words of the dictionary {name} cancel out. Choose others.")
    stems = sum(word in lookup.stems for word in words)
    origin = (
        f", from {len(words):,} entries with {stems:,} stem{'s' * (stems > 1)}" if stems else ""
    )
    listed = f": {', '.join(found.words)}" if len(found.words) <= _MOST_LISTED else ""
    lacking = f" The vectors lack {quoted(found.missing, _MOST_LISTED)}." if found.missing else ""
    sentence = f"The dictionary {name} has {len(found.words):,} words{origin}{listed}.{lacking}"
    return ScoringDirection(name, mean / np.linalg.norm(mean), None, [sentence], "")
