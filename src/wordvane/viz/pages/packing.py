"""Vectors as small integers in text, and what that rounding does to their neighbours."""

import base64
from typing import NamedTuple

import numpy as np

from wordvane.util.arrays import Floats, Integers, inverse, row_norms, unit_rows
from wordvane.vectors.search import nearest

_WORDS_SAMPLED = 200
_NEIGHBORS = 10


class Fidelity(NamedTuple):
    """How far rounded vectors are from the originals."""

    bound: float  # no cosine of two words can be further off
    largest_seen: float  # among the sampled words' cosines with all others
    neighbors_kept: float  # the share of the sampled words' ten neighbours
    sampled: int


def rounded(units: Floats, bits: int) -> Integers:
    """Each row stretched to fill the integers' range. Cosines do not need the scale."""
    scale = (2 ** (bits - 1) - 1) * inverse(np.abs(units).max(axis=1))
    return np.rint(units * scale[:, None]).astype(f"<i{bits // 8}")


def rounded_places(coords: Floats, extent: float) -> Integers:
    """Coordinates within ±`extent` as 16-bit integers."""
    return np.rint(coords * (32767 / (extent or 1))).astype("<i2")


def as_text(integers: Integers) -> str:
    return base64.b64encode(integers.tobytes()).decode("ascii")


def fidelity(units: Floats, integers: Integers) -> Fidelity:
    """Compare rounded rows with the unit rows from which they were made."""
    stored = unit_rows(integers.astype(np.float32))
    # |u'v' - uv| <= |u' - u| + |v' - v| for unit vectors.
    bound = 2 * float(row_norms(stored - units).max())
    sample = np.unique(np.linspace(0, len(units) - 1, _WORDS_SAMPLED).astype(int))
    largest = np.abs(stored[sample] @ stored.T - units[sample] @ units.T).max()
    k = min(_NEIGHBORS, max(1, len(units) - 1))
    exact, rough = (
        nearest(rows, row_norms(rows), rows[sample], k, exclude=sample[:, None])[0]
        for rows in (units, stored)
    )
    kept = (exact[:, :, None] == rough[:, None]).any(axis=2).mean()
    return Fidelity(bound, float(largest), float(kept), len(sample))
