"""How far the words that should be neutral lean, before and after."""

import numpy as np

from wordvane.bias.auditing.results import DirectBias, WordShift
from wordvane.bias.subspace import Direction, subspace_cosines
from wordvane.util.arrays import Floats

_SHOWN = 15  # words for each pole
_CHANCE_DRAWS = 100


def direct_bias(
    before: Floats,
    after: Floats | None,
    original: Direction,
    later: Direction | None,
    refitted: Direction | None,
    description: str,
) -> DirectBias:
    """`before` and `after` are the same words' unit vectors; `later` applies to `after`."""

    def along(units: Floats, basis: Floats) -> float:
        return float(subspace_cosines(units, basis).mean())

    rng = np.random.default_rng(0)
    bases = np.linalg.qr(rng.normal(size=(_CHANCE_DRAWS, *original.basis.T.shape)))[0]
    some = before[:: max(1, len(before) // 2_000)]
    return DirectBias(
        before=along(before, original.basis),
        after=along(after, later.basis) if later and after is not None else None,
        after_refitted=along(after, refitted.basis) if refitted and after is not None else None,
        chance=float(np.mean([along(some, basis.T) for basis in bases])),
        measured=len(before),
        description=description,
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
