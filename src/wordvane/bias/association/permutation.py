"""The permutation test of a difference of means, by counting subset sums.

A split's difference of means rises with the sum of its first group, so the p-value is the share
of subsets of that size whose sum is at least the observed one.
"""

import itertools
import math
from typing import NamedTuple

import numpy as np

from wordvane.util.arrays import Floats, Integers, row_blocks
from wordvane.vectors.lookup import ROUNDING

ALTERNATIVES = ("greater", "less", "two-sided")
SAMPLES = 100_000
METHODS = {
    "exact": "exact",
    "bracketed": "an upper bound from counting every split on a grid",
    "sampled": f"from {SAMPLES:,} random splits",
}

_TIE = 1e-12  # sums closer than this differ only by the order of their additions
_EXACT_SUMS = 1 << 22  # subset sums kept for each half of the scores: enough for 22 words
_GRID_STEPS = 50_000  # limit on scores × smaller group; beyond it the grid is too coarse
_GRID_CELLS = 1 << 23


class PValue(NamedTuple):
    value: float
    method: str
    bounds: tuple[float, float]


def p_value(scores: Floats, size: int, alternative: str, seed: int) -> PValue:
    """Test the first `size` scores against the rest: exactly, else in bounds, else by sampling."""
    if np.ptp(scores) <= ROUNDING:
        return PValue(1.0, "exact", (1.0, 1.0))
    if 2 * size > len(scores):  # the same test, with fewer sums to keep
        scores, size = -scores[::-1], len(scores) - size
    half = (len(scores) + 1) // 2
    sums = itertools.accumulate(math.comb(half, k) for k in range(size + 1))
    if all(count <= _EXACT_SUMS for count in sums):
        greater, less = exact_tails(scores, size)
    elif len(scores) * size <= _GRID_STEPS:
        greater, less = bracketed_tails(scores, size)
    else:
        greater, less = sampled_tails(scores, size, seed)
    low, high = (2 * min(ends) for ends in zip(greater.bounds, less.bounds, strict=True))
    both = PValue(2 * min(greater.value, less.value), greater.method, (low, high))
    value, method, (low, high) = {"greater": greater, "less": less, "two-sided": both}[alternative]
    return PValue(min(value, 1.0), method, (min(low, 1.0), min(high, 1.0)))


def exact_tails(scores: Floats, size: int) -> tuple[PValue, PValue]:
    """Meet in the middle: pair each sum from one half with the sorted sums from the other."""
    observed, half = scores[:size].sum(), len(scores) // 2
    left, right = _subset_sums(scores[:half], size), _subset_sums(scores[half:], size)
    total = math.comb(len(scores), size)
    below = at_most = 0
    for k in range(size + 1):
        needed, offered = observed - left[k][::-1], right[size - k]
        below += int(np.searchsorted(offered, needed - _TIE).sum())
        at_most += int(np.searchsorted(offered, needed + _TIE, side="right").sum())
    greater, less = (total - below) / total, at_most / total
    return PValue(greater, "exact", (greater, greater)), PValue(less, "exact", (less, less))


def bracketed_tails(scores: Floats, size: int) -> tuple[PValue, PValue]:
    """Count the sums of scores rounded to a grid, and allow for the worst that rounding can do."""
    ordered = np.sort(scores)
    span = ordered[-size:].sum() - ordered[:size].sum()
    # The first term keeps the rounding to about a thousandth of the sums' deviation.
    step = max(scores.std() / (500 * math.sqrt(size * 2)), span * size / _GRID_CELLS)
    scaled = (scores - ordered[0]) / step
    points = np.rint(scaled).astype(np.int64)
    errors = scaled - points
    counts = _grid_counts(np.sort(points), size)
    counts /= counts.sum()
    # Where each grid sum lies relative to the observed sum, at the least and at the most.
    gaps = np.arange(len(counts)) + np.sort(points)[:size].sum() - scaled[:size].sum()
    least, most = gaps + np.sort(errors)[:size].sum(), gaps + np.sort(errors)[-size:].sum()
    slack, floor = _TIE / step, 1 / math.comb(len(scores), size)

    def tail(certain: Floats, possible: Floats) -> PValue:
        low, high = (max(floor, float(part.sum())) for part in (certain, possible))
        return PValue(high, "bracketed", (low, high))

    return (
        tail(counts[least >= -slack], counts[most >= -slack]),
        tail(counts[most <= slack], counts[least <= slack]),
    )


def sampled_tails(scores: Floats, size: int, seed: int) -> tuple[PValue, PValue]:
    """Random splits and the observed one, so never 0, with 95% Clopper-Pearson bounds."""
    from scipy.stats import binomtest

    gaps = sampled_sums(scores, size, SAMPLES, seed) - scores[:size].sum()

    def tail(hits: int) -> PValue:
        low, high = binomtest(hits + 1, SAMPLES + 1).proportion_ci()
        return PValue((hits + 1) / (SAMPLES + 1), "sampled", (float(low), float(high)))

    return tail(int((gaps >= -_TIE).sum())), tail(int((gaps <= _TIE).sum()))


def sampled_sums(scores: Floats, size: int, samples: int, seed: int) -> Floats:
    """The sums of random subsets."""
    rng, blocks = np.random.default_rng(seed), row_blocks(samples, len(scores))
    copies = (np.tile(scores, (block.stop - block.start, 1)) for block in blocks)
    return np.concatenate([rng.permuted(each, axis=1)[:, :size].sum(axis=1) for each in copies])


def split_differences(scores: Floats, size: int, samples: int, seed: int) -> Floats:
    """The difference of means of every split, or of `samples` random ones if there are more."""
    rest = len(scores) - size
    if size > rest:
        return split_differences(-scores[::-1], rest, samples, seed)
    if math.comb(len(scores), size) <= samples:
        sums = _subset_sums(scores, size)[size]
    else:
        sums = sampled_sums(scores, size, samples, seed)
    return sums / size - (scores.sum() - sums) / rest


def paired_p_value(before: Floats, after: Floats) -> float:
    """The sign-flip test of each word's change, by its normal approximation.

    For answers that are right or wrong, this is McNemar's test.
    """
    changes = np.asarray(after, float) - before
    spread = float(np.linalg.norm(changes))
    return 1.0 if spread <= ROUNDING else math.erfc(abs(changes.sum()) / spread / math.sqrt(2))


def holm(p_values: list[float]) -> list[float]:
    """Holm's step-down correction, in the order given.

    >>> holm([0.04, 0.01, 0.03])
    [0.06, 0.03, 0.06]
    """
    order = np.argsort(p_values, kind="stable")
    scaled = np.array(p_values)[order] * np.arange(len(order), 0, -1)
    corrected = np.empty(len(order))
    corrected[order] = np.minimum(np.maximum.accumulate(scaled), 1)
    return corrected.tolist()


def _subset_sums(values: Floats, most: int) -> list[Floats]:
    """For each k up to `most`, the sorted sums of all subsets of k values."""
    # Ordered by last member, so the subsets of the first n values come first in each array.
    sums: list[Floats] = [np.zeros(1)]
    for k in range(1, most + 1):
        ending = [sums[-1][: math.comb(at, k - 1)] + value for at, value in enumerate(values)]
        sums.append(np.concatenate(ending))
    return [np.sort(each) for each in sums]


def _grid_counts(points: Integers, size: int) -> Floats:
    """How many subsets of `size` of the sorted integers have each sum, least sum first."""
    prefix = [0, *np.cumsum(points).tolist()]
    spare = len(points) - size

    def width(k: int, seen: int) -> int:
        return prefix[seen] - prefix[seen - k] - prefix[k] + 1

    counts = [np.zeros(width(k, spare + k)) for k in range(size + 1)]
    counts[0][0] = 1
    for at, point in enumerate(points.tolist()):
        # Subsets too small to be filled from the remaining points are not extended.
        for k in range(min(at + 1, size), max(0, at - spare), -1):
            shift, reach = point - (prefix[k] - prefix[k - 1]), width(k - 1, at)
            counts[k][shift : shift + reach] += counts[k - 1][:reach]
    return counts[size]
