"""Whether a measure changed between two sets of vectors, by a test of the change itself."""

import math
from typing import NamedTuple

import numpy as np

from wordvane.bias.association import permutation
from wordvane.bias.association.effect_size import effect_sizes
from wordvane.bias.association.weat import WeatResult
from wordvane.util.arrays import Floats
from wordvane.vectors.lookup import ROUNDING, Lookup

SIGNIFICANT = 0.05
UNCHANGED = 1.25  # a measure that grows or shrinks by a smaller factor has stayed

_REVERSED_EFFECT = 0.2  # an effect that ends nearer to 0 than this has fallen, whatever its sign


class GapChange(NamedTuple):
    """A test's gap in both sets, on the words that both have, and the p-value of its change."""

    before: float
    after: float
    effect_after: float
    p_value: float
    words_left_out: int


def gap_change(old: WeatResult, new: WeatResult, lookups: list[Lookup]) -> GapChange | None:
    """Permute the target words' changes in score. None if a set has no word in both results."""
    sides = list(zip(old.sets, new.sets, strict=True))
    x, y, a, b = shared = [[w for w in one.words if w in other.words] for one, other in sides]
    if not all(shared):
        return None
    before, after = (
        each.find(x + y).units @ (each.find(a).units.mean(axis=0) - each.find(b).units.mean(axis=0))
        for each in map(Lookup.fresh, lookups)
    )
    size = len(x)
    return GapChange(
        before=float(before[:size].mean() - before[size:].mean()),
        after=float(after[:size].mean() - after[size:].mean()),
        effect_after=float(effect_sizes(after, size, 1)),
        p_value=permutation.p_value(after - before, size, "two-sided", new.seed).value,
        words_left_out=sum(len({*one.words} ^ {*other.words}) for one, other in sides),
    )


def paired_p_value(before: Floats, after: Floats) -> float:
    """The sign-flip test of each word's change, by its normal approximation.

    For answers that are right or wrong, this is McNemar's test.
    """
    changes = np.asarray(after, float) - before
    spread = float(np.linalg.norm(changes))
    return 1.0 if spread <= ROUNDING else math.erfc(abs(changes.sum()) / spread / math.sqrt(2))


def graded(before: float, after: float, p_value: float) -> str:
    """How a measure's distance from its baseline changed."""
    if before * after >= 0 and abs(before) / UNCHANGED <= abs(after) <= abs(before) * UNCHANGED:
        return "stayed"
    if p_value >= SIGNIFICANT:
        return "unclear"
    return "fell" if abs(after) < abs(before) else "rose"


def graded_gap(change: GapChange, p_value: float, is_found: bool) -> str:
    """Like `graded`, but a gap that ends well on the other side of 0 is reversed."""
    is_as_wide = abs(change.after) * UNCHANGED >= abs(change.before)
    is_sizeable = is_found or is_as_wide or abs(change.effect_after) >= _REVERSED_EFFECT
    if change.before * change.after < 0 and p_value < SIGNIFICANT and is_sizeable:
        return "reversed"
    return graded(change.before, change.after, p_value)
