"""How far chance moves each word, from shuffled documents (Dubossarsky et al. 2017)."""

import numpy as np

from wordvane.util.arrays import Floats, Integers

_BANDS = 12
_WORDS_A_BAND = 10


def matched_in_frequency(shuffled: Floats, counts: Integers, real_counts: Integers) -> Floats:
    """The shuffles' values, (shuffles, words), as if each word had its real two counts.

    A shuffle evens out the counts of a word that is rare on one side, so it moves less by chance.
    Each value is therefore shifted along the curve of value against frequency in the shuffles.
    """
    simulated, real = _log_frequency(counts[:, 0], counts[:, 1]), _log_frequency(*real_counts)
    bands = max(1, min(_BANDS, shuffled.shape[1] // _WORDS_A_BAND))
    members = np.array_split(np.argsort(simulated, axis=None), bands)
    x, y = ([np.median(table.flat[band]) for band in members] for table in (simulated, shuffled))
    return shuffled + np.interp(real, x, y) - np.interp(simulated, x, y)


def _log_frequency(old: Integers, new: Integers) -> Floats:
    """The logarithm of the counts' harmonic mean: the two sides' variances add."""
    return -np.log(1 / (old + 1) + 1 / (new + 1))


def beyond_chance(observed: Floats, shuffled: Floats) -> tuple[Floats, Floats]:
    """How far each word falls below its mean on the shuffles, and that excess's q-value.

    Each shuffle, held against the others, shows what excesses arise with no change at all. Their
    number above a threshold, over the number observed there, estimates its false discovery rate.
    """
    count = len(shuffled)
    excess = shuffled.mean(axis=0) - observed
    # Rescaled to the variance of one value against the mean of `count` others.
    null = (shuffled.mean(axis=0) - shuffled) * np.sqrt((count + 1) / (count - 1))
    ascending = np.sort(excess)
    # Adding 1 keeps a q-value above 0, as in a permutation test.
    false = (1 + null.size - np.searchsorted(np.sort(null, axis=None), ascending - 1e-9)) / count
    found = len(ascending) - np.searchsorted(ascending, ascending)
    q_values = np.minimum.accumulate(np.minimum(1, false / found))
    return excess, q_values[np.searchsorted(ascending, excess)]
