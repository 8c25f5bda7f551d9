"""WEAT's effect size d: its value, its possible range and its confidence interval."""

import math

import numpy as np

from wordvane.util.arrays import Floats
from wordvane.vectors.lookup import ROUNDING

INTERVAL_METHOD = (
    "95% interval from the noncentral t distribution, widened for heavy tails, for the "
    "populations that the target words stand for; the attribute words and the vectors are held "
    "fixed"
)

# A short list seldom shows the rare, far words that real vocabularies have. This much excess
# kurtosis, about that of GoogleNews's words along gender, is allowed for beyond what it shows.
_UNSEEN_KURTOSIS = 3
_LONG_LIST = 200  # words, at which the allowance has halved
_LARGEST_T = 1_000  # SciPy's inversion slows beyond it, where its result is proportional to t


def effect_sizes(scores: Floats, size: int, ddof: int) -> Floats:
    """Along the last axis: the first `size` scores' mean less the rest's, in deviations of all."""
    difference = scores[..., :size].mean(axis=-1) - scores[..., size:].mean(axis=-1)
    flat = np.ptp(scores, axis=-1) <= ROUNDING
    return np.where(flat, 0, difference / np.where(flat, 1, scores.std(axis=-1, ddof=ddof)))


def effect_bounds(first: int, second: int, ddof: int) -> tuple[float, float]:
    """The effect sizes of two sets of these sizes, if the scores within each are all equal."""
    most = math.sqrt((first + second) * (first + second - ddof) / (first * second))
    return -most, most


def interval(scores: Floats, size: int, ddof: int) -> tuple[float, float]:
    """A 95% interval for the population's d.

    Student's t has a noncentral t distribution, and inverting that bounds Cohen's δ, which
    divides by the deviation within the sets. WEAT divides by the deviation of both together, so
    d = δ / √(1 + p q δ²), where p and q are the sets' shares of the words.
    """
    from scipy.special import nctdtrinc

    if np.ptp(scores) <= ROUNDING:
        return 0.0, 0.0
    x, y, count = scores[:size], scores[size:], len(scores)
    shares = len(x) * len(y) / count**2
    within = math.sqrt((len(x) * x.var() + len(y) * y.var()) / (count - 2))
    t = (x.mean() - y.mean()) / max(within, ROUNDING**2) * math.sqrt(count * shares)
    scale = max(1.0, abs(t) / _LARGEST_T)
    ends = scale * nctdtrinc(count - 2, [0.975, 0.025], t / scale)
    ends = ends.mean() + (ends - ends.mean()) * _widening(np.r_[x - x.mean(), y - y.mean()], ends)
    delta = ends / math.sqrt(count * shares)
    low, high = (delta / np.sqrt(1 + shares * delta**2)).tolist()
    # The sample deviation keeps an extreme estimate just short of the population's d.
    estimate = float(effect_sizes(scores, size, ddof))
    return min(low, estimate), max(high, estimate)


def _widening(residuals: Floats, ends: Floats) -> Floats:
    """How much wider t scatters at each end than for normal scores, as real ones have heavy tails.

    At the noncentrality λ its variance is about 1 + λ² / (2 df), and an excess kurtosis k adds
    λ² k / (4 n). So an end near 0 hardly moves, and the interval still agrees with the test.
    """
    count, variance = len(residuals), float(np.mean(residuals**2))
    if variance <= ROUNDING**2:
        return np.ones(2)
    normal = 3 * (count - 2) / (count + 2) * (1 + 1 / count)  # about what normal residuals show
    seen = (np.mean(residuals**4) / variance**2 / normal - 1) * 3 * (count + 2) / (count - 2)
    excess = max(0.0, seen) + _UNSEEN_KURTOSIS * _LONG_LIST / (_LONG_LIST + count)
    return np.sqrt(1 + ends**2 * excess / (4 * count) / (1 + ends**2 / (2 * (count - 2))))
