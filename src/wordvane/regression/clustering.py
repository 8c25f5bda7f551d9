"""How much a column's values cluster in groups of rows, and whether chance explains that.

Values are floats for a number, or integer codes for a category, whose dummies are then pooled.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import fdtrc

from wordvane.util.arrays import Integers

Values = NDArray[Any]

_SHUFFLES, _FEWEST_SHUFFLES, _SHUFFLED_ROWS = 199, 19, 4_000_000


class Clustering(NamedTuple):
    """A one-way analysis of variance. `f` is about how much the groups inflate a variance."""

    icc: float
    f: float
    p_value: float


def clustering(values: Values, groups: Integers) -> Clustering:
    """The intraclass correlation of `values` in `groups`, which are numbered from 0."""
    sizes, rows = np.bincount(groups), len(groups)
    if not 1 < len(sizes) < rows:
        return Clustering(0, 1, 1)
    share = _explained(values, groups, sizes)
    between, within = share / (len(sizes) - 1), max(1 - share, 1e-12) / (rows - len(sizes))
    size = (rows - sizes @ sizes / rows) / (len(sizes) - 1)
    f = between / within
    p_value = fdtrc(len(sizes) - 1, rows - len(sizes), f)
    return Clustering((f - 1) / (f - 1 + size), f, float(p_value))


def beyond_chance(values: Values, groups: Integers, dealt_to: Integers, alpha: float) -> bool:
    """Whether values cluster more than if they had been dealt at random to the groups `dealt_to`.

    Unlike the F test, shuffling is not misled by rare levels or by groups of one row.
    """
    rng, sizes = np.random.default_rng(0), np.bincount(groups)
    dealt = values[np.unique(dealt_to, return_index=True)[1]]
    observed = _explained(dealt[dealt_to], groups, sizes)
    shuffles = min(_SHUFFLES, max(_FEWEST_SHUFFLES, _SHUFFLED_ROWS // len(groups)))
    allowed = max(1, round(alpha * (shuffles + 1)))
    for _ in range(shuffles):
        allowed -= _explained(rng.permutation(dealt)[dealt_to], groups, sizes) >= observed - 1e-9
        if not allowed:
            return False
    return True


def nests_in(fine: Integers, coarse: Integers) -> bool:
    """Whether rows with the same code in `fine` always have the same code in `coarse`."""
    of_fine = np.empty(fine.max() + 1, coarse.dtype)
    of_fine[fine] = coarse
    return bool((of_fine[fine] == coarse).all())


def renumbered(codes: Integers) -> Integers:
    """The same groups in the same order, numbered from 0 without gaps."""
    return np.unique(codes, return_inverse=True)[1]


def _explained(values: Values, groups: Integers, sizes: Integers) -> float:
    """The share of the values' variance that lies between the groups."""
    if values.dtype.kind == "f" or values.max() < 2:  # Two levels are one dummy.
        centred = values - values.mean()
        between, total = (np.bincount(groups, centred) ** 2 / sizes).sum(), centred @ centred
    else:
        levels = np.bincount(values)
        cells, counts = np.unique(groups * len(levels) + values, return_counts=True)
        mean = levels @ levels / len(values)
        between, total = (counts**2 / sizes[cells // len(levels)]).sum() - mean, len(values) - mean
    return float(between / total) if total else 0
