"""How far the words that should be neutral lean, before and after."""

import itertools

import numpy as np

from wordvane.bias.association.permutation import paired_p_value
from wordvane.bias.auditing.results import DirectBias, WordShift
from wordvane.bias.concepts import GENDER, Concept
from wordvane.bias.debiasing.word_choice import carrying_words, rows_of
from wordvane.bias.directions import Direction, find_direction, random_concepts, subspace_cosines
from wordvane.errors import WordvaneError, quoted
from wordvane.util.arrays import Floats, Integers, unit_rows
from wordvane.vectors.core import data_of
from wordvane.vectors.data import Matches
from wordvane.vectors.lookup import Lookup

RANDOM_CONCEPTS = 199

_SHOWN = 15  # words for each pole


def neutral_words(
    lookup: Lookup, concept: Concept, words: list[str] | None, ordinary: Integers
) -> tuple[Matches, str, str | None]:
    """The words to measure, what to call them, and their list's source, or None for no list."""
    if words is not None:
        found = lookup.required(words, "The list of neutral words")
        carrying = np.isin(found.rows, rows_of(lookup.fresh(), carrying_words(concept)))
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


def direct_bias(
    words: list[str],
    description: str,
    concept: Concept,
    original: Direction,
    lookups: list[Lookup],
    pools: list[Floats],
    is_one_space: bool,
    seed: int,
) -> tuple[DirectBias, list[WordShift]]:
    """The direct bias of the words that every set has, and those that lean furthest.

    `pools` has each set's rows that random concepts are made of.
    """
    after = later = refitted = None
    if len(lookups) > 1:
        refitted = _refitted(lookups[1], concept, original.method)
        later = original if is_one_space else refitted
        words, after = _in_second(words, lookups[1])
    before = lookups[0].find(words, stems=False).units
    cosines = subspace_cosines(before, original.basis)
    chance, p = against_random_concepts(before, original, pools[0], seed)
    found = DirectBias(float(cosines.mean()), None, None, chance, len(words), description, p)
    scores, new_scores = before @ original.pole_vectors.T, None
    if after is not None and later:
        new, new_scores = subspace_cosines(after, later.basis), after @ later.pole_vectors.T
        afresh = float(subspace_cosines(after, refitted.basis).mean()) if refitted else None
        found = found._replace(
            after=float(new.mean()),
            after_refitted=afresh,
            p_placebo_after=against_random_concepts(after, later, pools[1], seed)[1],
            p_change=paired_p_value(cosines, new),
        )
    return found, word_shifts(words, original.poles, scores, new_scores, _SHOWN)


def against_random_concepts(
    units: Floats, found: Direction, pool: Floats, seed: int
) -> tuple[float, float]:
    """Their mean direct bias, and the share of them that reach the concept's.

    A random direction would be too easy to beat, since words' differences lie where all words
    vary most. So these are concepts of as many groups of random words.
    """
    some, rank = units[:: max(1, len(units) // 2_000)], len(found.basis)
    shape = len(found.groups), len(found.poles)
    concepts = random_concepts(pool, shape, found.method, RANDOM_CONCEPTS, seed)
    placebos = np.array([subspace_cosines(some, axes[:rank]).mean() for _, axes in concepts])
    reaching = int((placebos >= subspace_cosines(some, found.basis).mean()).sum())
    return float(placebos.mean()), (1 + reaching) / (1 + RANDOM_CONCEPTS)


def _refitted(second: Lookup, concept: Concept, method: str) -> Direction | None:
    try:
        return find_direction(second, concept, method)
    except WordvaneError as error:
        second.notes.append(f"The second set of vectors has no direction of its own. {error}")
        return None


def _in_second(words: list[str], second: Lookup) -> tuple[list[str], Floats]:
    """The words that the second set has. One that debiasing emptied stays, with a cosine of 0."""
    composes = second.unknown == "compose"
    found = data_of(second.vectors).match(words, second.case, compose=composes, zero=True)
    if not found.words:
        raise WordvaneError(f"The second set of vectors lacks {quoted(found.missing)}.")
    if found.missing:
        second.find(found.missing, stems=False)  # which records them
        second.notes.append(f"Not measured, as the second set lacks them: {quoted(found.missing)}.")
    return found.words, unit_rows(found.matrix.astype(float))


def word_shifts(
    words: list[str], poles: list[str], before: Floats, after: Floats | None, most: int | None
) -> list[WordShift]:
    """The `most` words with the highest cosines with each pole, pole by pole."""
    shifts = []
    for pole, name in enumerate(poles):
        side = np.flatnonzero(before.argmax(axis=1) == pole)
        axis = 0 if len(poles) == 2 else pole
        for at in side[np.argsort(-before[side, pole], kind="stable")[:most]]:
            now = None if after is None else round(float(after[at, axis]), 6) + 0.0
            shifts.append(WordShift(words[at], name, float(before[at, axis]), now))
    return shifts
