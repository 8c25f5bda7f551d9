"""Does embedding regression's test hold its level, and do its intervals cover?

Each trial draws units, deals them labels at random, and may add a known effect to their uses.
With --signed the outcome is one number a use, as it is along an axis.
"""

import argparse
from functools import partial
from typing import NamedTuple

import numpy as np

import wordvane as wv
from wordvane.corpus import corpus_data
from wordvane.regression.contexts import ContextFinder
from wordvane.regression.least_squares import Fit, sign_flip_test, unit_sums
from wordvane.util.arrays import unit_rows
from wordvane.vectors.lookup import Lookup


class Case(NamedTuple):
    units: int
    labelled: int
    unequal: bool = False  # from 1 to 200 uses a unit
    beside: bool = False  # a second column, correlated with the label, has a strong effect
    varying: bool = False  # the tested column is a number that varies within units


CASES = {
    "100 units": Case(100, 50),
    "20 units": Case(20, 10),
    "20, beside a column with an effect": Case(20, 10, beside=True),
    "20, a number that varies within units": Case(20, 10, varying=True),
    "8 against 32": Case(40, 8),
    "8 units": Case(8, 4),
    "8 of very unequal size": Case(8, 4, unequal=True),
    "2 against 6": Case(8, 2),
}


class Simulated:
    """Uses with a variance of 1, of which a fifth is their unit's own."""

    def __init__(self, dim=50):
        spectrum = 1 / (5 + np.arange(dim))
        self.scales = np.sqrt(spectrum / spectrum.sum())

    def noise(self, sizes, rng):
        own, each = (rng.normal(size=(n, len(self.scales))) for n in (len(sizes), sizes.sum()))
        return (0.2**0.5 * np.repeat(own, sizes, axis=0) + 0.8**0.5 * each) * self.scales

    def draw(self, case, rng):
        sizes = np.geomspace(1, 200, case.units) if case.unequal else rng.geometric(0.3, case.units)
        uses = sizes.astype(int)
        return self.noise(uses, rng), np.repeat(np.arange(case.units), uses)


class Real:
    """The uses of a word in real documents, centred and scaled to a variance of 1."""

    def __init__(self, folder, word="immigration"):
        corpus = wv.Corpus(f"{folder}/speeches.csv", column="text")
        vectors = wv.load(f"{folder}/glove.bin")
        transform = partial(np.load, f"{folder}/transform.npy")
        finder = ContextFinder(corpus_data(corpus), Lookup(vectors, "auto"), [word], 6, transform)
        found = finder.contexts([word])
        uses = found.shares @ found.matrix
        uses /= np.sqrt(uses.var(axis=0).sum())
        self.documents = np.split(uses, 1 + np.flatnonzero(np.diff(found.uses.documents)))

    def draw(self, case, rng):
        # An unequal unit joins from 1 to 60 documents.
        sizes = np.geomspace(1, 60 if case.unequal else 1, case.units).astype(int)
        drawn = [self.documents[at] for at in rng.permutation(len(self.documents))[: sizes.sum()]]
        return np.vstack(drawn), np.repeat(np.arange(case.units).repeat(sizes), [*map(len, drawn)])


def trial(source, case, effect, rng, *, intervals=True, independent_uses=False, signed=False):
    """Whether p ≤ .05, the estimate's error, and whether the 95% interval covers."""
    uses, units = source.draw(case, rng)
    if signed:  # Each use's cosine with a random direction
        uses = (unit_rows(uses) @ rng.normal(size=uses.shape[1]))[:, None]
    tested = 1.0 * (rng.permutation(case.units) < case.labelled)[units]
    if case.varying:
        tested = 0.7 * tested + 0.35 * rng.normal(size=len(units))
    # An effect lies along the difference of two other uses, and so where the noise is large.
    first, second = (np.subtract(*source.draw(case, rng)[0][[0, -1]]) for _ in range(2))
    if signed:
        first = second = np.ones(1)
    x = np.c_[np.ones(len(units)), tested]
    uses = uses + np.outer(tested, first * effect**0.5 / np.linalg.norm(first))
    if case.beside:
        x = np.c_[x, 0.7 * tested + rng.normal(size=case.units)[units]]
        uses += np.outer(x[:, 2], second)
    units = np.arange(len(units)) if independent_uses else units
    sums = unit_sums(x, units)
    tables = ((sums @ table).reshape(units.max() + 1, -1, table.shape[1]) for table in (x, uses))
    fit = Fit(*tables, hc1=independent_uses)
    if signed:
        error, margin = fit.estimates[1, 0] - effect**0.5, fit.quantile(1, 0.95) * fit.errors[1]
        return fit.t_test(1) <= 0.05, error, abs(error) <= margin
    error = fit.corrected[1] - effect
    covers = abs(error) <= fit.quantile(1, 0.95) * fit.jackknife_errors[1] if intervals else np.nan
    return sign_flip_test(fit, [1], 199, int(rng.integers(2**32))).p_value <= 0.05, error, covers


def trials(source, case, effect, count, seed=0, **options):
    rng = np.random.default_rng(seed)
    return np.array([trial(source, case, effect, rng, **options) for _ in range(count)]).T


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=2000)
    parser.add_argument("--congress", help="draw real speeches from this folder of conText's data")
    parser.add_argument("--signed", action="store_true")
    given = parser.parse_args()
    source, effects = Real(given.congress) if given.congress else Simulated(), (0, 0.1, 1)
    print("| Units | Rejects at 0 | Mean estimate at 0 | Power at .1, 1 | Covers at 0, .1, 1 |")
    print("|---|--:|--:|--:|--:|")
    for name, case in CASES.items():
        found = [
            trials(source, case, each, given.trials, at, signed=given.signed)
            for at, each in enumerate(effects)
        ]
        (level, *power), _, covers = np.mean(found, axis=2).T
        errors = found[0][1]
        bias = f"{errors.mean():z.4f} ± {errors.std() / len(errors) ** 0.5:.4f}"
        power, covers = ", ".join(f"{p:.0%}" for p in power), ", ".join(f"{c:.1%}" for c in covers)
        print(f"| {name} | {level:.1%} | {bias} | {power} | {covers} |", flush=True)
    how = {"intervals": False, "independent_uses": True, "signed": given.signed}
    rejects = trials(source, CASES["100 units"], 0, 500, **how)[0]
    print(f"\nWith independent uses, 100 units: rejects {rejects.mean():.0%}")
