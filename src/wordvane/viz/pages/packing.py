"""Vectors as small integers in text, and what that rounding does to their cosines."""

import base64

import numpy as np

from wordvane.util.arrays import Floats, Integers, inverse, row_blocks, row_norms, unit_rows

_WORDS_SAMPLED = 200


def rounded(units: Floats, bits: int) -> Integers:
    """Each row stretched to fill the integers' range. Cosines do not need the scale."""
    scale = (2 ** (bits - 1) - 1) * inverse(np.abs(units).max(axis=1))
    return np.rint(units * scale[:, None]).astype(np.int16)


def packed(integers: np.ndarray, bits: int) -> str:
    """Signed whole numbers of `bits` each, highest bit first, as base64."""
    flat, parts = integers.ravel(), []
    for block in row_blocks(len(flat), 32):  # Each block is a whole number of bytes.
        digits = np.unpackbits(flat[block].astype(">i4").view(np.uint8)).reshape(-1, 32)
        parts.append(np.packbits(digits[:, -bits:]).tobytes())
    return base64.b64encode(b"".join(parts)).decode("ascii")


def rounding_errors(units: Floats, integers: Integers) -> list[float]:
    """A bound on any cosine's error, and the largest errors of sampled cosines and positions."""
    stored = unit_rows(integers.astype(np.float32))
    # |u'v' - uv| <= |u' - u| + |v' - v| for unit vectors.
    bound = 2 * row_norms(stored - units).max()
    sample = np.unique(np.linspace(0, len(units) - 1, _WORDS_SAMPLED).astype(int))
    cosines = units[sample] @ units.T
    largest = np.abs(stored[sample] @ stored.T - cosines).max()
    # Poles such as he and she are close, which makes their axis the more sensitive to rounding.
    poles = np.where(cosines < 0.8, cosines, -1).argmax(axis=1)
    rough, exact = (unit_rows(each[sample] - each[poles]) @ each.T for each in (stored, units))
    return [bound, largest, np.abs(rough - exact).max()]
