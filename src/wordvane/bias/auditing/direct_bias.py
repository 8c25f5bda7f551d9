"""How far the words that should be neutral lean, before and after."""

import numpy as np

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
    pool: Floats,
    seed: int,
) -> DirectBias:
    """`before` and `after` are the same words' unit vectors; `later` applies to `after`.

    The baseline is concepts of as many groups, drawn from the rows of `pool`. A random direction
    would be too easy to beat, since words' differences lie where all words vary most.
    """

    def along(units: Floats, basis: Floats) -> float:
        return float(subspace_cosines(units, basis).mean())

    some, shape = (
        before[:: max(1, len(before) // 2_000)],
        (len(original.groups), len(original.poles)),
    )
    concepts = random_concepts(pool, shape, original.method, RANDOM_CONCEPTS, seed)
    placebos = np.array([along(some, axes[: len(original.basis)]) for _, axes in concepts])
    reaching = int((placebos >= along(some, original.basis)).sum())
    return DirectBias(
        before=along(before, original.basis),
        after=along(after, later.basis) if later and after is not None else None,
        after_refitted=along(after, refitted.basis) if refitted and after is not None else None,
        chance=float(placebos.mean()),
        measured=len(before),
        description=description,
        p_placebo=(1 + reaching) / (1 + RANDOM_CONCEPTS),
    )


def furthest(
    words: list[str],
    before: Floats,
    after: Floats | None,
    original: Direction,
    later: Direction | None,
) -> list[WordShift]:
    """The words that lean furthest towards each pole, pole by pole."""
    scores = before @ original._axes.T
    new = None if after is None or later is None else after @ later._axes.T
    shifts = []
    for pole, name in enumerate(original.poles):
        side = np.flatnonzero(scores.argmax(axis=1) == pole)
        axis = 0 if len(original.poles) == 2 else pole
        for at in side[np.argsort(-scores[side, pole], kind="stable")[:_SHOWN]]:
            now = None if new is None else round(float(new[at, axis]), 6) + 0.0
            shifts.append(WordShift(words[at], name, float(scores[at, axis]), now))
    return shifts
