"""The statistics on the units' sums, against textbook formulas on the uses."""

import itertools

import numpy as np
import pytest

from benchmarks.regression_inference import CASES, Simulated, trials
from wordvane.regression.least_squares import Fit, sign_flip_test, unit_sums


def sample(count, varying, seed=0):
    rng = np.random.default_rng(seed)
    units = rng.permutation(np.repeat(np.arange(count), rng.integers(1, 6, count)))
    x = np.c_[np.ones(len(units)), units % 2, rng.normal(size=count)[units]]
    x = np.c_[x, rng.normal(size=(len(units), varying))]
    return x, rng.normal(size=(len(units), 7)) + 0.3 * x[:, 1:2], units


def fitted(x, y, units):
    sums, count = unit_sums(x, units), units.max() + 1
    return Fit(*((sums @ table).reshape(count, -1, table.shape[1]) for table in (x, y)))


class Textbook:
    """Weighted least squares and CR2, with the whole hat matrix."""

    def __init__(self, x, y, units):
        root = np.bincount(units)[units, None] ** -0.5
        self.x, self.y, self.members = x * root, y * root, np.unique(units)[:, None] == units
        self.weights = np.linalg.pinv(self.x)
        self.rest = np.eye(len(x)) - self.x @ self.weights
        values, vectors = np.linalg.eigh(self.rest * (units[:, None] == units))
        self.adjustment = vectors / np.sqrt(values) @ vectors.T

    def form(self, contrast):
        return (self.members * contrast) @ self.adjustment @ self.rest

    def parts(self, contrast):
        return ((contrast @ self.y) ** 2).sum(), ((self.form(contrast) @ self.y) ** 2).sum()

    def corrected(self):
        return [np.subtract(*self.parts(row)) for row in self.weights]


@pytest.mark.parametrize("varying", [0, 1, 2])
def test_sums_give_the_fit_on_the_uses(varying):
    data = sample(12, varying)
    fit, slow = fitted(*data), Textbook(*data)
    assert fit.estimates == pytest.approx(slow.weights @ slow.y)
    assert fit.corrected == pytest.approx(slow.corrected())
    roots = [np.linalg.svd(slow.form(row), compute_uv=False) ** 2 for row in slow.weights]
    assert fit.degrees_of_freedom == pytest.approx([r.sum() ** 2 / (r @ r) for r in roots])


@pytest.mark.parametrize(
    ("count", "varying", "within"), [(10, 0, 1e-9), (10, 1, 1e-9), (150, 1, 0.01)]
)
def test_the_jackknife_matches_refitting(count, varying, within):
    x, y, units = sample(count, varying)
    others = (units != unit for unit in range(count))
    refits = [fitted(x[o], y[o], np.unique(units[o], return_inverse=True)[1]) for o in others]
    expected = np.std([refit.corrected for refit in refits], axis=0)
    assert fitted(x, y, units).left_out().std(axis=0) == pytest.approx(expected, rel=within)


@pytest.mark.parametrize("varying", [0, 1])
def test_few_units_try_every_flip(varying):
    data = sample(8, varying)
    fit, slow = fitted(*data), Textbook(*data)
    for term in range(1, 3 + varying):
        others = np.delete(slow.x, term, axis=1)
        ratios = []
        for signs in itertools.product([1, -1], repeat=8):
            flipped = signs @ slow.members * slow.weights[term]
            ratios.append(
                np.divide(*slow.parts(flipped - flipped @ others @ np.linalg.pinv(others)))
            )
        p_value = np.mean(np.array(ratios) >= ratios[0] * (1 - 1e-9))
        assert sign_flip_test(fit, [term], 999, 0) == (p_value, 1 / 128, True)
        drawn = sign_flip_test(fit, [term], 99, 0)
        assert drawn == (pytest.approx(p_value, abs=0.12), 0.01, False)


@pytest.mark.parametrize(
    ("name", "least"),
    [
        ("20 units", 0.03),
        ("20, beside a column with an effect", 0.03),
        ("20, a number that varies within units", 0.03),
        ("8 of very unequal size", 0),
        ("2 against 6", 0),
    ],
)
def test_with_no_effect_the_level_holds_and_corrected_averages_zero(name, least):
    rejects, errors, _ = trials(Simulated(), CASES[name], 0, 800, intervals=False)
    assert least <= rejects.mean() <= 0.07
    assert abs(errors.mean()) < 3 * errors.std() / len(errors) ** 0.5


def test_independent_uses_find_effects_that_do_not_exist():
    how = {"intervals": False, "independent_uses": True}
    assert trials(Simulated(), CASES["20 units"], 0, 100, **how)[0].mean() > 0.4


@pytest.mark.parametrize(("name", "power"), [("20 units", 0.8), ("8 of very unequal size", 0.4)])
def test_a_planted_effect_is_found_and_covered(name, power):
    rejects, errors, covers = trials(Simulated(), CASES[name], 0.2, 250)
    assert rejects.mean() > power
    assert covers.mean() >= 0.93
    assert abs(errors.mean()) < 3 * errors.std() / len(errors) ** 0.5


@pytest.mark.parametrize("name", ["20 units", "8 of very unequal size"])
def test_a_signed_effect_holds_its_level_and_is_covered(name):
    rejects, _, _ = trials(Simulated(), CASES[name], 0, 500, signed=True)
    found, _, covers = trials(Simulated(), CASES[name], 1, 200, signed=True)
    assert 0.03 <= rejects.mean() <= 0.07
    assert covers.mean() >= 0.93
    assert found.mean() > 0.3
