"""The arithmetic of an axis's anchors: their direction, agreement and sampling error."""

from typing import NamedTuple

import numpy as np

from wordvane.pickles import public
from wordvane.util.arrays import Floats, row_norms, unit_rows

RESAMPLES = 2000
SPLITS = 500


@public
class Anchors(NamedTuple):
    """The samples whose means add up to an axis, each with a row for each anchor.

    Pairs are one sample, of their differences. Two lists are two samples, the second negated.
    """

    samples: tuple[Floats, ...]

    @property
    def difference(self) -> Floats:
        """The first pole's mean unit vector less the second's."""
        return np.sum([sample.mean(axis=0) for sample in self.samples], axis=0)

    def agreements(self) -> list[float | None]:
        """Each anchor's cosine with the axis of the others, or None where there are no others.

        A word of a list is seen from the midpoint of the two poles, as a pair's words are.
        """
        found: list[float | None] = []
        difference = self.difference
        for sample in self.samples:
            if len(sample) == 1:
                found.append(None)
                continue
            rest_of_sample = (sample.sum(axis=0) - sample) / (len(sample) - 1)
            rest = difference - sample.mean(axis=0) + rest_of_sample
            own = sample if len(self.samples) == 1 else sample - rest_of_sample + rest / 2
            found += np.einsum("ij,ij->i", unit_rows(own), unit_rows(rest)).clip(-1, 1).tolist()
        return found

    def reliability(self) -> float | None:
        """The mean cosine between the axes of two random halves, if every sample can be halved."""
        if min(map(len, self.samples)) < 2:
            return None
        random, halves = np.random.default_rng(0), np.zeros((2, SPLITS, len(self.difference)))
        for sample in self.samples:
            is_first = np.arange(len(sample)) < len(sample) // 2
            chosen = random.permuted(np.tile(is_first, (SPLITS, 1)), axis=1)
            for half, members in zip(halves, (chosen, ~chosen), strict=True):
                half += members @ sample / members.sum(axis=1, keepdims=True)
        return float(np.einsum("ij,ij->i", *map(unit_rows, halves)).clip(-1, 1).mean())

    def margins(self, units: Floats, level: float, seed: int) -> Floats | None:
        """Half the width of each unit row's interval, or None if no sample can vary."""
        from scipy.special import stdtrit

        sizes = np.array([len(sample) for sample in self.samples if len(sample) > 1])
        if not len(sizes):
            return None
        random, drawn = np.random.default_rng(seed), np.zeros((RESAMPLES, units.shape[1]))
        for sample in self.samples:
            # Drawing n - 1 of n gives the mean its unbiased variance, even for few anchors.
            draws, chances = max(1, len(sample) - 1), np.full(len(sample), 1 / len(sample))
            drawn += random.multinomial(draws, chances, RESAMPLES) @ sample / draws
        # A resample is noisier, and so longer, which would shrink its cosines and their spread.
        axes = unit_rows(drawn) * row_norms(drawn).mean() / np.linalg.norm(self.difference)
        covariance = np.atleast_2d(np.cov(axes, rowvar=False))
        errors = np.sqrt(np.einsum("ij,ij->i", units @ covariance, units).clip(0))
        freedom = (1 / sizes).sum() ** 2 / (1 / sizes**2 / (sizes - 1)).sum()  # Welch's
        return stdtrit(freedom, (1 + level) / 2) * errors
