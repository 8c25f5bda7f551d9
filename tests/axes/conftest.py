import numpy as np
import pytest

import wordvane as wv


@pytest.fixture(scope="session")
def planted():
    """rich… and poor… lie apart on the first dimension, and job0 to job8 rise along it."""
    rng = np.random.default_rng(0)
    words = [f"{name}{at}" for name in ("rich", "poor", "job") for at in range(9)]
    matrix = rng.normal(0, 0.15, (27, 12)) + np.eye(12)[1]
    matrix[:, 0] += np.r_[[1] * 9, [-1] * 9, np.linspace(-1, 1, 9)]
    return wv.Vectors(words, matrix * rng.uniform(0.8, 1.2, (27, 1)))


@pytest.fixture(scope="session")
def axis(planted):
    return wv.Axis.from_pairs(
        planted, [(f"rich{at}", f"poor{at}") for at in range(9)], name="class"
    )
