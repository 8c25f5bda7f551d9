"""Vectors as small integers in text, and what that rounding does to their cosines."""

import base64
from typing import NamedTuple

import numpy as np

from wordvane.util.arrays import Floats, Integers, inverse, row_blocks, row_norms, unit_rows

_WORDS_SAMPLED = 200


class Fidelity(NamedTuple):
    """How far rounded vectors are from the originals."""

    bound: float  # no cosine of two words can be further off
    largest_seen: float  # among the sampled words' cosines with all others
    largest_on_axes: float  # among all words' positions on axes from sampled words to close ones
    sampled: int


def rounded(units: Floats, bits: int) -> Integers:
    """Each row stretched to fill the integers' range. Cosines do not need the scale."""
    scale = (2 ** (bits - 1) - 1) * inverse(np.abs(units).max(axis=1))
    return np.rint(units * scale[:, None]).astype(np.int16)


def rounded_places(coords: Floats, extent: float) -> Integers:
    """Coordinates within ±`extent` as 16-bit integers."""
    return np.rint(coords * (32767 / (extent or 1))).astype(np.int16)


def packed(integers: Integers, bits: int) -> str:
    """Signed integers of `bits` each, highest bit first, as base64."""
    flat, parts = integers.ravel(), []
    for block in row_blocks(len(flat), 32):  # Each block is a whole number of bytes.
        digits = np.unpackbits(flat[block].astype(">i4").view(np.uint8)).reshape(-1, 32)
        parts.append(np.packbits(digits[:, -bits:]).tobytes())
    return base64.b64encode(b"".join(parts)).decode("ascii")


def fidelity(units: Floats, integers: Integers) -> Fidelity:
    """Compare rounded rows with the unit rows from which they were made."""
    stored = unit_rows(integers.astype(np.float32))
    # |u'v' - uv| <= |u' - u| + |v' - v| for unit vectors.
    bound = 2 * float(row_norms(stored - units).max())
    sample = np.unique(np.linspace(0, len(units) - 1, _WORDS_SAMPLED).astype(int))
    cosines = units[sample] @ units.T
    largest = np.abs(stored[sample] @ stored.T - cosines).max()
    # Poles such as he and she are close, which makes their axis the more sensitive to rounding.
    poles = np.where(cosines < 0.8, cosines, -1).argmax(axis=1)
    rough, exact = (unit_rows(each[sample] - each[poles]) @ each.T for each in (stored, units))
    on_axes = np.abs(rough - exact).max(initial=0)
    return Fidelity(bound, float(largest), float(on_axes), len(sample))
