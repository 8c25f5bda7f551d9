"""How far chance moves each word, from shuffled documents (Dubossarsky et al. 2017)."""

import numpy as np

from wordvane.util.arrays import Floats, Integers

_BANDS = 12
_WORDS_A_BAND = 10


def matched_in_frequency(shuffled: Floats, counts: Integers, real_counts: Integers) -> Floats:
    """The shuffles' values, (shuffles, words), as if each word had its real two counts.

    A shuffle evens out a word that is rare on one side and common on the other, which steadies
    it. So each value is shifted along the shuffles' own curve of steadiness against frequency.
    """
    theirs, real = _evidence(counts[:, 0], counts[:, 1]), _evidence(*real_counts)
    bands = max(1, min(_BANDS, shuffled.shape[1] // _WORDS_A_BAND))
    members = np.array_split(np.argsort(theirs, axis=None), bands)
    x, y = ([np.median(table.flat[band]) for band in members] for table in (theirs, shuffled))
    return shuffled + np.interp(real, x, y) - np.interp(theirs, x, y)


def _evidence(old: Integers, new: Integers) -> Floats:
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
    rising = np.sort(excess)
    # Adding 1 keeps a few shuffles from claiming that chance never reaches this far.
    false = (1 + null.size - np.searchsorted(np.sort(null, axis=None), rising - 1e-9)) / count
    found = len(rising) - np.searchsorted(rising, rising)
    q_values = np.minimum.accumulate(np.minimum(1, false / found))
    return excess, q_values[np.searchsorted(rising, excess)]
