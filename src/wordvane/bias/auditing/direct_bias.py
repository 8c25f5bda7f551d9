"""How far the words that should be neutral lean, before and after."""

import numpy as np

from wordvane.bias.auditing.changes import paired_p_value
from wordvane.bias.auditing.results import DirectBias, WordShift
from wordvane.bias.directions import Direction, random_concepts, subspace_cosines
from wordvane.util.arrays import Floats

_SHOWN = 15  # words for each pole
RANDOM_CONCEPTS = 199


def direct_bias(
    before: Floats,
    after: Floats | None,
    original: Direction,
    later: Direction | None,
    refitted: Direction | None,
    description: str,
    pools: list[Floats],
    seed: int,
) -> DirectBias:
    """`before` and `after` are the same words' unit vectors; `later` applies to `after`.

    The baseline is concepts of as many groups, drawn from each set's rows in `pools`. A random
    direction would be too easy to beat, since words' differences lie where all words vary most.
    """
    cosines = subspace_cosines(before, original.basis)
    chance, p_placebo = _against_random_concepts(before, original, pools[0], seed)
    found = DirectBias(
        float(cosines.mean()), None, None, chance, len(before), description, p_placebo
    )
    if after is None or later is None:
        return found
    new = subspace_cosines(after, later.basis)
    return found._replace(
        after=float(new.mean()),
        after_refitted=float(subspace_cosines(after, refitted.basis).mean()) if refitted else None,
        p_placebo_after=_against_random_concepts(after, later, pools[1], seed)[1],
        p_change=paired_p_value(cosines, new),
    )


def _against_random_concepts(
    units: Floats, found: Direction, pool: Floats, seed: int
) -> tuple[float, float]:
    """Their mean direct bias, and the share of them that reach the concept's."""
    some, shape = units[:: max(1, len(units) // 2_000)], (len(found.groups), len(found.poles))
    concepts = random_concepts(pool, shape, found.method, RANDOM_CONCEPTS, seed)
    placebos = np.array(
        [subspace_cosines(some, axes[: len(found.basis)]).mean() for _, axes in concepts]
    )
    reaching = int((placebos >= subspace_cosines(some, found.basis).mean()).sum())
    return float(placebos.mean()), (1 + reaching) / (1 + RANDOM_CONCEPTS)


def furthest(
    words: list[str],
    before: Floats,
    after: Floats | None,
    original: Direction,
    later: Direction | None,
) -> list[WordShift]:
    """The words that lean furthest towards each pole, pole by pole."""
    scores = before @ original.pole_vectors.T
    new = None if after is None or later is None else after @ later.pole_vectors.T
    shifts = []
    for pole, name in enumerate(original.poles):
        side = np.flatnonzero(scores.argmax(axis=1) == pole)
        axis = 0 if len(original.poles) == 2 else pole
        for at in side[np.argsort(-scores[side, pole], kind="stable")[:_SHOWN]]:
            now = None if new is None else round(float(new[at, axis]), 6) + 0.0
            shifts.append(WordShift(words[at], name, float(scores[at, axis]), now))
    return shifts
