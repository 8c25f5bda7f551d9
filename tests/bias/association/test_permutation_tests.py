import itertools
import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from wordvane.bias.association import permutation

# Whole numbers, so that ties are common and enumeration is exact.
SIDES = st.lists(st.integers(-4, 4), min_size=1, max_size=6)


def enumerated(x, y):
    sums = np.array([sum(split) for split in itertools.combinations(x + y, len(x))])
    greater, less = (sums >= sum(x)).mean(), (sums <= sum(x)).mean()
    return {"greater": greater, "less": less, "two-sided": min(1, 2 * min(greater, less))}


@given(SIDES, SIDES, st.sampled_from(permutation.ALTERNATIVES))
def test_exact_p_equals_enumeration(x, y, alternative):
    p = permutation.p_value(np.array(x + y) * 0.013, len(x), alternative, 0)
    assert p.method == "exact"
    assert p.value == pytest.approx(enumerated(x, y)[alternative], abs=1e-12)


@pytest.mark.parametrize(("count", "size", "digits"), [(20, 10, 9), (24, 5, 9), (22, 11, 1)])
def test_brackets_hold_the_exact_p(count, size, digits):
    scores = np.random.default_rng(count).normal(size=count).round(digits)
    tails = permutation.bracketed_tails(scores, size), permutation.exact_tails(scores, size)
    for bracket, exact in zip(*tails, strict=True):
        assert bracket.bounds[0] - 1e-12 <= exact.value <= bracket.bounds[1] + 1e-12
        assert bracket.value == bracket.bounds[1] < exact.value + 0.02


def test_large_tests_are_bracketed_and_never_zero():
    p = permutation.p_value(np.linspace(1, 0, 60), 30, "greater", 0)
    assert p.method == "bracketed"
    assert p.value == pytest.approx(1 / math.comb(60, 30), rel=1e-6, abs=0)


def test_huge_tests_are_sampled_and_never_zero(monkeypatch):
    monkeypatch.setattr(permutation, "SAMPLES", 999)
    assert permutation.p_value(np.linspace(1, 0, 400), 200, "greater", 0)[:2] == (0.001, "sampled")
    noise = np.random.default_rng(0).normal(size=400)
    first, again, other = (permutation.p_value(noise, 200, "less", seed) for seed in (1, 1, 2))
    assert first == again != other


def test_holm_never_falls_as_p_rises():
    assert permutation.holm([0.5, 0.01, 0.012, 0.9]) == pytest.approx([1, 0.04, 0.04, 1])
