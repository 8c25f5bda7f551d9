"""Independent random streams from one seed, named by their purpose."""

import hashlib
import math

import numpy as np


def random_key(seed: int, *purpose: object) -> int:
    """63 bits that depend on the seed and the purpose alone."""
    text = " ".join(map(str, (seed, *purpose)))
    return int.from_bytes(hashlib.blake2b(text.encode(), digest_size=8).digest()) >> 1


def generator(seed: int, *purpose: object) -> np.random.Generator:
    return np.random.default_rng(random_key(seed, *purpose))


def scattered(at: int, count: int, seed: int, *purpose: object) -> int:
    """Item `at` of an order of `range(count)` in which any stretch samples the whole evenly.

    Otherwise the last topic of a sorted corpus would dominate. The stride is the golden ratio.
    """
    stride = round(count * 0.618034)
    while math.gcd(stride, count) > 1:
        stride += 1
    return (random_key(seed, "order", *purpose) + at * stride) % count
