"""Choosing how a log's co-occurrences are weighed, by how well they predict held-out sequences.

Whether order matters, how fast a history ages, and how far to trust a rare partner differ from log
to log. They are fitted by the likelihood of held-out items among each query's best candidates.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np

from wordvane.training.items.pairs import count_pairs
from wordvane.util.arrays import Floats, Integers
from wordvane.util.threads import ThreadPool
from wordvane.vectors.item_ranking import (
    bonus_of,
    default_noise_exponent,
    split_runs,
    without_noise,
)
from wordvane.vectors.item_table import KINDS, Histories, ItemTable

# A row for each decay and a column for each kind. The fit starts here, and a small log stays here.
_USUAL_WEIGHTS = np.array([[0.01, 1, 0.1, 0.1], [0.002, 0.2, 0.05, 0.02], [0.001, 0.1, 0.03, 0.01]])
_USUAL_DAMPING = 0.25
_USUAL: dict[str, Any] = {
    "weights": _USUAL_WEIGHTS.tolist(),
    "damping": _USUAL_DAMPING,
    "popularity": 0,
    "decay_shares": [0.6, 0.25, 0.15],
    "queries": 0,
}
_HELD_OUT_SHARE = 0.1
_TOKENS_A_QUERY = 30  # so that the fit takes a small part of the time of training
_MOST_QUERIES = 6000
_FEWEST_ANSWERED = 100
_LONGEST_HISTORY = 50
_CANDIDATES = 70
_POPULAR = 15  # of the candidates, whatever their evidence
_SMOOTHING = 0.03  # of a query's mean evidence, so that no candidate has a chance of 0
_PRIOR_SPREAD = 1.5  # of a weight's logarithm
_AGELESS_SHARE_OF_BASKETS = 0.25  # of the evidence for a next item; a stream of clicks has less
_POPULARITIES = (0, 0.5, 1, 2, 4, 8, 16, 32, 64)

Query = tuple[Integers, int]


def fit_blend(tokens: Integers, lengths: Integers, items: int, pool: ThreadPool) -> dict[str, Any]:
    """The `weights` for each decay and kind of count, and the `damping` of `ItemTable.scores`.

    `decay_shares` say how much of the evidence each decay gave, and weigh the history's vectors.
    `popularity` is an extra weight of log counts, for a log whose co-occurrences are mostly chance.
    """
    count, rng = min(_MOST_QUERIES, len(tokens) // _TOKENS_A_QUERY), np.random.default_rng(0)
    usable, ends = np.flatnonzero(lengths > 1), np.cumsum(lengths)
    held = rng.choice(usable, min(count, int(_HELD_OUT_SHARE * len(usable))), replace=False)
    if count < _FEWEST_ANSWERED or not len(held):
        return _USUAL
    sequences = [tokens[ends[at] - lengths[at] : ends[at]] for at in held]
    histories, targets = zip(*_queries(sequences, count, rng), strict=True)
    is_kept = ~np.isin(np.arange(len(lengths)), held)
    rest = tokens[np.repeat(is_kept, lengths)], lengths[is_kept]
    table = count_pairs(
        *rest, ItemTable.empty(items), pool, only=np.unique(np.concatenate(sequences))
    )
    rows, sizes = np.concatenate(histories), np.array(list(map(len, histories)))
    known = Histories(rows, sizes, np.ones(len(rows))).where(table.sequences[rows] > 0)
    each = (split_runs(values, known.lengths) for values in (known.rows, known.shares))
    popular = np.argsort(-table.sequences, kind="stable")[:_POPULAR]
    found = [_candidates(table, popular, *query) for query in zip(*each, targets, strict=True)]
    answered = [number for number, each in enumerate(found) if each]
    if len(answered) < _FEWEST_ANSWERED:
        return _USUAL
    evidence, log_counts = map(np.array, zip(*filter(None, found), strict=True))
    is_next = np.array(answered) % 2 == 1
    # Gaps matter as far as the sequences are baskets, in which old items count as the last ones do.
    ahead = evidence[is_next], log_counts[is_next]
    ageless = _decay_shares(ahead[0], _likeliest(*ahead, np.ones(is_next.sum()))[0])[0]
    importance = np.where(is_next, 1, min(1, ageless / _AGELESS_SHARE_OF_BASKETS) ** 2)
    weights, damping = _likeliest(evidence, log_counts, importance)
    # Rounding keeps the last bits of a sum from changing the stored bytes.
    return {
        "weights": [[float(f"{weight:.2g}") for weight in row] for row in weights / weights.max()],
        "damping": round(damping, 2),
        "popularity": _best_popularity(evidence, log_counts, weights, damping),
        "decay_shares": _decay_shares(evidence, weights).round(2).tolist(),
        "queries": count,
    }


def _decay_shares(evidence: Floats, weights: Floats) -> Floats:
    parts = (evidence[:, 0].reshape(-1, *weights.shape) * weights).sum(axis=2)
    parts = np.vstack([parts[parts.any(axis=1)], _USUAL["decay_shares"]])  # There may be no other.
    return (parts / parts.sum(axis=1, keepdims=True)).mean(axis=0)


def _best_popularity(
    evidence: Floats, log_counts: Floats, weights: Floats, damping: float
) -> float:
    """The least extra weight of log counts that ranks within a standard error of the best."""
    sums = np.einsum("qcf,f->qc", evidence, weights.ravel())
    log_noise = default_noise_exponent(has_subwords=False) * log_counts
    sums = without_noise(sums * np.exp(-damping * log_counts), log_noise)
    bonus = np.where(log_counts < 0, -np.inf, bonus_of(sums, sums.max(axis=1, keepdims=True)))
    gains = []
    for extra in _POPULARITIES:
        scores = log_noise + bonus + extra * log_counts
        gains.append(1 / np.log2(1 + (scores >= scores[:, :1]).sum(axis=1)))
    losses = gains[np.argmax(np.mean(gains, axis=1))] - np.array(gains)
    is_good = losses.mean(axis=1) <= losses.std(axis=1) / np.sqrt(len(sums))
    return _POPULARITIES[np.argmax(is_good)]


def _queries(sequences: list[Integers], count: int, rng: np.random.Generator) -> Iterator[Query]:
    """By turns: an item from those before it, and an item from those on both sides of it."""
    for number in range(count):
        sequence = sequences[number // 2 % len(sequences)]
        if number % 2:
            at = rng.integers(1, len(sequence))
            yield sequence[max(0, at - _LONGEST_HISTORY) : at], sequence[at]
        else:
            start = rng.integers(max(1, len(sequence) - _LONGEST_HISTORY))
            part = sequence[start : start + _LONGEST_HISTORY + 1]
            at = rng.integers(len(part))
            yield np.delete(part, at), part[at]


def _candidates(
    table: ItemTable, popular: Integers, history: Integers, shares: Floats, target: int
) -> tuple[Floats, Floats] | None:
    """The evidence for the best candidates, and their log counts, if the target is one of them.

    The target comes first. A place without a candidate has a log count of -1.
    """
    owners, partners, counts = table.evidence(history)
    if target in history or (target not in partners and target not in popular):
        return None
    rows, places = np.unique(np.r_[partners, popular, history], return_inverse=True)
    places, always, own = np.split(places, np.cumsum([len(partners), len(popular)]))
    usual = np.bincount(places, (counts * (shares @ _USUAL_WEIGHTS)[owners]).sum(1), len(rows))
    usual = usual * np.maximum(table.sequences[rows], 1) ** -_USUAL_DAMPING
    usual[always], usual[own] = np.inf, 0
    best = np.argsort(-usual, kind="stable")[: min(_CANDIDATES, np.count_nonzero(usual))]
    if target not in rows[best]:
        return None
    best = best[np.argsort(rows[best] != target, kind="stable")]
    ranks, log_counts = np.full(len(rows), _CANDIDATES), np.full(_CANDIDATES, -1.0)
    ranks[best] = range(len(best))
    log_counts[: len(best)] = np.log(table.sequences[rows[best]].clip(1))
    by_item = np.zeros((len(history), _CANDIDATES + 1, len(KINDS)), np.float32)
    by_item[owners, ranks[places]] = counts
    evidence = np.tensordot(by_item[:, :-1], shares, (0, 0)).swapaxes(1, 2).reshape(_CANDIDATES, -1)
    return evidence, log_counts


def _likeliest(evidence: Floats, log_counts: Floats, importance: Floats) -> tuple[Floats, float]:
    """A candidate's chance is proportional to (evidence · weights / count ** damping) ** power."""
    from scipy.optimize import minimize
    from scipy.special import log_softmax

    has_any = evidence[:, 0].any(axis=1)
    evidence, log_counts, importance = evidence[has_any], log_counts[has_any], importance[has_any]
    log_counts = np.where(evidence.any(axis=2), log_counts, -1)
    evidence = evidence + _SMOOTHING * evidence.mean(axis=1, keepdims=True)
    start, padding = np.log(_USUAL_WEIGHTS).ravel(), np.where(log_counts < 0, -np.inf, 0)

    def loss(values: Floats) -> tuple[float, Floats]:
        weights, (damping, power) = np.exp(values[:-2]), values[-2:]
        sums = np.einsum("qcf,f->qc", evidence, weights)
        scores = np.log(sums) - damping * log_counts
        log_chances = log_softmax(power * scores + padding, axis=1)
        errors = np.exp(log_chances)
        errors[:, 0] -= 1
        errors *= importance[:, None]
        moves = (values[:-2] - start) / _PRIOR_SPREAD
        slopes = power * weights * np.einsum("qcf,qc->f", evidence, errors / sums)
        others = -power * (errors * log_counts).sum(), (errors * scores).sum()
        total = moves @ moves / 2 - (importance * log_chances[:, 0]).sum()
        return total, np.append(slopes + moves / _PRIOR_SPREAD, others)

    bounds = [(-20, 20)] * len(start) + [(-0.5, 1), (0.05, 20)]
    first = np.append(start, [_USUAL_DAMPING, 1])
    best = minimize(loss, first, jac=True, bounds=bounds, options={"ftol": 1e-6}).x
    return np.exp(best[:-2]).reshape(_USUAL_WEIGHTS.shape), float(best[-2])
