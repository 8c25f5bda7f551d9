"""WEAT's interval and placebo, on data whose truth is known."""

import numpy as np
import pytest

import wordvane as wv
from wordvane import bias
from wordvane.bias.association.effect_size import interval
from wordvane.util.arrays import unit_rows

WORDS = [f"w{n}" for n in np.random.default_rng(0).permutation(1200)]


@pytest.mark.parametrize("delta", [0, 1, 3])
@pytest.mark.parametrize("sizes", [(3, 3), (5, 5), (8, 8), (25, 25), (4, 16)])
def test_the_interval_covers_the_true_effect(sizes, delta):
    scores = np.random.default_rng([*sizes, delta]).normal(size=(1500, sum(sizes)))
    scores[:, : sizes[0]] += delta
    shares = np.prod(sizes) / sum(sizes) ** 2
    truth = delta / np.sqrt(1 + shares * delta**2)
    low, high = np.array([interval(row, sizes[0], 1) for row in scores]).T
    # The allowance for heavy tails makes it cautious for a large effect on normal scores.
    assert 0.93 <= np.mean((low <= truth) & (truth <= high)) <= (0.998 if delta else 0.97)
    assert max(-low.min(), high.max()) <= shares**-0.5


@pytest.mark.parametrize("size", [8, 25])
def test_the_interval_covers_a_large_effect_on_real_scores(gnews13k, size):
    test = bias.WeatTest.load("weat7")
    a, b = (unit_rows(gnews13k[words]).mean(axis=0) for words in (test.a, test.b))
    population = (unit_rows(gnews13k.matrix) @ (a - b)).astype(float)
    scores = np.random.default_rng(size).choice(population, (1500, 2 * size))
    scores[:, :size] += 2 * population.std()
    low, high = np.array([interval(row, size, 1) for row in scores]).T
    assert 0.93 <= np.mean((low <= 2**0.5) & (high >= 2**0.5)) <= 0.98


@pytest.fixture(scope="module")
def clusters():
    """Random words, of which the first 16 are two clusters that lie apart along axis 0."""
    matrix = np.random.default_rng(1).normal(size=(len(WORDS), 12))
    matrix[:16, 0] += np.repeat([6, -6], 8)
    return matrix


def run(vectors, attributes):
    test = bias.WeatTest(WORDS[:8], WORDS[8:16], attributes[:8], attributes[8:])
    return bias.weat(vectors, test, alternative="two-sided")


def test_the_placebo_holds_its_level_where_the_p_value_does_not(clusters):
    vectors, rng = wv.Vectors(WORDS, clusters), np.random.default_rng(2)
    results = [run(vectors, rng.choice(WORDS[16:], 16, replace=False)) for _ in range(200)]
    assert np.mean([result.p_value < 0.05 for result in results]) > 0.4
    placebos = np.array([result.p_placebo for result in results])
    assert 0.02 <= np.mean(placebos < 0.05) <= 0.08
    assert placebos.mean() == pytest.approx(0.5, abs=0.05)


def test_planted_attributes_beat_the_placebo_either_way(clusters):
    matrix = clusters.copy()
    matrix[600:616, 0] += np.repeat([6, -6], 8)
    vectors = wv.Vectors(WORDS, matrix)
    assert run(vectors, WORDS[600:616]).p_placebo < 0.02
    assert run(vectors, WORDS[615:599:-1]).p_placebo < 0.02


def test_placebos_are_as_frequent_as_the_attributes(clusters):
    """Axis 0 sets the 200 commonest words apart, so common against rare is no finding."""
    matrix = clusters.copy()
    matrix[16:216, 0] += 9
    matrix[-200:, 0] -= 9
    order, lists = (
        np.argsort(WORDS),
        [WORDS[at : at + 8] + WORDS[-at - 8 : -at] for at in range(70, 150, 8)],
    )
    kinds = {
        "rank": wv.Vectors(WORDS, matrix),
        "count": wv.Vectors(sorted(WORDS), matrix[order], counts=2000 - order),
        "none": wv.Vectors(sorted(WORDS), matrix[order]),
    }
    for matching, vectors in kinds.items():
        results = [run(vectors, attributes) for attributes in lists]
        assert results[0].placebo_matching == matching
        typical = np.median([result.p_placebo for result in results])
        assert typical < 0.05 if matching == "none" else 0.25 < typical < 0.75


def test_a_small_vocabulary_has_no_placebo(clusters):
    result = run(wv.Vectors(WORDS[:60], clusters[:60]), WORDS[16:32])
    assert (result.p_placebo, result.placebo_matching) == (None, None)
    assert "too small to draw" in result.notes[0]
