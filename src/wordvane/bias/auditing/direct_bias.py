"""How far the words that should be neutral lean, before and after."""

import itertools
from typing import NamedTuple

import numpy as np

from wordvane.bias.association.permutation import paired_p_value
from wordvane.bias.auditing.results import DirectBias, WordShift
from wordvane.bias.concepts import GENDER, Concept
from wordvane.bias.debiasing.word_choice import listed_words, rows_of
from wordvane.bias.directions import Direction, random_concepts, subspace_cosines
from wordvane.errors import WordvaneError, quoted
from wordvane.util.arrays import Floats, Integers
from wordvane.vectors.data import Matches
from wordvane.vectors.lookup import Lookup

RANDOM_CONCEPTS = 199

_SHOWN = 15  # words for each pole


class Side(NamedTuple):
    """The neutral words in one set of vectors."""

    units: Floats
    direction: Direction
    pool: Floats  # the rows that random concepts are made of


def neutral_words(
    lookup: Lookup, concept: Concept, words: list[str] | None, ordinary: Integers
) -> tuple[Matches, str, str | None]:
    """The words to measure, what to call them, and their list's source, or None for no list."""
    if words is not None:
        found = lookup.required(words, "The list of neutral words")
        carrying = np.isin(found.rows, rows_of(lookup.fresh(), listed_words(concept)))
        if named := quoted(itertools.compress(found.words, carrying)):
            lookup.notes.append(f"Measured as neutral, though {concept.name} protects {named}.")
        return found, "given words", ""
    found = lookup.distinct(concept.neutral, f"The neutral list of {concept.name}")
    if found.words:
        name = "occupations" if {*concept.neutral} <= {*GENDER.neutral} else "neutral words"
        return found, name, concept.source
    if found.missing:
        lookup.notes.append(
            f"The vectors lack all {len(found.missing):,} words of the neutral list of "
            f"{concept.name}, so direct bias is that of the common unprotected words instead."
        )
    if not len(ordinary):
        raise WordvaneError("Every word is protected, so none is left to measure. Give words.")
    common = lookup.find([lookup.vectors.words[row] for row in ordinary], stems=False)
    return common, "common unprotected words", None


def direct_bias(before: Side, after: Side | None, description: str, seed: int) -> DirectBias:
    cosines = subspace_cosines(before.units, before.direction.basis)
    chance, p = against_random_concepts(before, seed)
    found = DirectBias(float(cosines.mean()), None, None, chance, len(cosines), description, p)
    if after is None:
        return found
    new = subspace_cosines(after.units, after.direction.basis)
    return found._replace(
        after=float(new.mean()),
        p_placebo_after=against_random_concepts(after, seed)[1],
        p_change=paired_p_value(cosines, new),
    )


def against_random_concepts(side: Side, seed: int) -> tuple[float, float]:
    """Their mean direct bias, and the share of them that reach the concept's.

    A random direction would be too easy to beat, since words' differences lie where all words
    vary most. So these are concepts of as many groups of random words.
    """
    some, found = side.units[:: max(1, len(side.units) // 2_000)], side.direction
    shape, rank = (len(found.groups), len(found.poles)), len(found.basis)
    concepts = random_concepts(side.pool, shape, found.method, RANDOM_CONCEPTS, seed)
    placebos = np.array([subspace_cosines(some, axes[:rank]).mean() for _, axes in concepts])
    reaching = int((placebos >= subspace_cosines(some, found.basis).mean()).sum())
    return float(placebos.mean()), (1 + reaching) / (1 + RANDOM_CONCEPTS)


def furthest(words: list[str], before: Side, after: Side | None) -> list[WordShift]:
    """The words that lean furthest towards each pole, pole by pole."""
    scores, poles = before.units @ before.direction.pole_vectors.T, before.direction.poles
    new = after.units @ after.direction.pole_vectors.T if after else None
    shifts = []
    for pole, name in enumerate(poles):
        side = np.flatnonzero(scores.argmax(axis=1) == pole)
        axis = 0 if len(poles) == 2 else pole
        for at in side[np.argsort(-scores[side, pole], kind="stable")[:_SHOWN]]:
            now = None if new is None else round(float(new[at, axis]), 6) + 0.0
            shifts.append(WordShift(words[at], name, float(scores[at, axis]), now))
    return shifts
