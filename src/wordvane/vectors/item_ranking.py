"""Ranking the items that may come next after histories, given as rows of the vectors.

Negative sampling teaches the two tables' product the log odds of an item against the noise, which
draws items by count ** noise_exponent. Adding the noise's log back gives the item's own log chance,
up to a constant for each history (Levy and Goldberg 2014). Items that were seen with the history's
then gain a bonus.
"""

import itertools
from collections.abc import Sequence

import numpy as np

from wordvane.errors import warn
from wordvane.util.arrays import Floats, Integers, unit_rows
from wordvane.vectors.data import VectorData
from wordvane.vectors.item_table import KINDS, Histories, ItemTable
from wordvane.vectors.search import NO_BONUS, Bonus, Candidates, as_cosines
from wordvane.vectors.subwords import mean_rows
from wordvane.vectors.word_lists import WordList

# Held-out sequences cannot choose these two, since the vectors were trained on them too.
_COUNTS_WEIGHT = 3  # of the log of the counts' evidence, against 1 for the vectors' log odds
_FAINTEST_EVIDENCE = 0.01  # as a share of the strongest; much less earns hardly any bonus
_PAST_ANY_SCORE = 1000  # more than two items' scores differ, their bonus aside
_ITEMS_A_BLOCK = 1 << 13  # of the histories that are ranked together


class Ranker:
    """Ranks by log count, whatever the history. Without counts, by Zipf's law of the rows."""

    method = "popular"
    description = ""  # for a methods paragraph

    def __init__(self, data: VectorData) -> None:
        self.data = data
        if data.counts is None:
            self._log_counts = -np.log(np.arange(1, len(data.words) + 1, dtype=np.float32))
        else:
            self._log_counts = np.log(np.maximum(data.counts, 1)).astype(np.float32)
        self._candidates = self._by_count = Candidates(self._log_counts[:, None])

    def rank(
        self,
        histories: Histories,
        k: int,
        excluded: Sequence[Integers],
        *,
        among: WordList | None = None,
        repeats: bool = False,
    ) -> tuple[Integers, Floats, np.ndarray]:
        """The best rows and their scores, padded with -1, and which histories had no known item.

        With `repeats` a history's own items come first, by how often they occur in it.
        """
        histories = histories.where(self._is_usable(histories.rows) & (histories.weights > 0))
        is_empty = histories.lengths == 0
        k = min(k, len(among.rows if among else self.data.words))
        rows = np.empty((len(is_empty), k), np.int64)
        scores = np.empty(rows.shape, np.float32)

        def fill(numbers: Integers, candidates: Candidates, queries: Floats, bonus: Bonus) -> None:
            candidates = candidates if among is None else among.narrow(candidates)
            left_out = [excluded[at] for at in numbers.tolist()]
            rows[numbers], scores[numbers] = candidates.best(queries, k, left_out, bonus)

        if len(unknown := np.flatnonzero(is_empty)):
            fill(unknown, self._by_count, np.ones((len(unknown), 1)), NO_BONUS)
        known = np.flatnonzero(~is_empty)
        blocks = np.cumsum(histories.lengths[known]) // _ITEMS_A_BLOCK
        for numbers in filter(len, np.split(known, np.flatnonzero(np.diff(blocks)) + 1)):
            part = histories.take(numbers)
            queries, bonus = self._terms(part)
            bonus = _with_own_first(part, bonus, len(self.data.words)) if repeats else bonus
            fill(numbers, self._candidates, queries, bonus)
        if self.method == "cosine" and not repeats:
            scores[known] = as_cosines(scores[known])
        rows[scores == -np.inf] = -1
        return rows, scores, is_empty

    def _is_usable(self, rows: Integers) -> np.ndarray:
        return rows >= 0

    def _terms(self, histories: Histories) -> tuple[Floats, Bonus]:
        """For each history, the vector by which `_candidates` are scored, and what is added."""
        return np.ones((len(histories.lengths), 1), np.float32), NO_BONUS


class CosineRanker(Ranker):
    """For vectors that have nothing better."""

    method = "cosine"
    description = "Items were ranked by their cosine with the mean of the history's vectors."

    def __init__(self, data: VectorData) -> None:
        super().__init__(data)
        self._candidates = data.by_cosine

    def _is_usable(self, rows: Integers) -> np.ndarray:
        if len(rows):
            warn(
                "These vectors lack word2vec's output table or its counts, so items are ranked by "
                "cosine, which finds similar items and not next ones. Train skip-gram or CBOW "
                "with keep_context=True, and save as .safetensors or .parquet."
            )
        return (rows >= 0) & (self.data.norms[rows] > 0)

    def _terms(self, histories: Histories) -> tuple[Floats, Bonus]:
        means = mean_rows(self.data.matrix, histories.rows, histories.lengths, histories.weights)
        return unit_rows(means), NO_BONUS


class NextRanker(Ranker):
    """By the vectors' log chance, and the bonus of co-occurrences if training kept them."""

    method = "next"

    def __init__(self, data: VectorData) -> None:
        super().__init__(data)
        assert data.context is not None
        exponent = (data.metadata.get("settings") or {}).get("noise_exponent")
        if exponent is None:  # The first release did not record it.
            exponent = default_noise_exponent(data.subwords is not None)
        self._log_noise = np.float32(exponent) * self._log_counts
        self._blend = data.metadata.get("recommender", {})
        self._table = ItemTable.stored_in(data.item_arrays) if self._blend else None
        extra = self._blend["popularity"] * self._log_counts if self._table else 0
        self._candidates = Candidates(data.context, None, self._log_noise + extra)
        self.description = "Items were ranked by the vectors' log chance given the history's mean"
        if self._table:
            fitted = self._blend["queries"]
            how = f"fitted on {fitted:,} held-out queries" if fitted else "at their defaults"
            self.description += f", plus a bonus for co-occurrence, with weights {how}"
        self.description += "."

    def _terms(self, histories: Histories) -> tuple[Floats, Bonus]:
        shares = (
            histories.shares @ self._blend["decay_shares"] if self._table else histories.weights
        )
        means = mean_rows(self.data.matrix, histories.rows, histories.lengths, shares)
        if self._table is None:
            return means, NO_BONUS
        by_kind, size = histories.shares @ self._blend["weights"], len(self.data.words)
        numbers, rows, evidence = self._table.scores(histories, by_kind, self._blend["damping"])
        evidence = without_noise(evidence, self._log_noise[rows])
        is_other = ~np.isin(numbers * size + rows, histories.owners * size + histories.rows)
        strongest = np.zeros(len(histories.lengths))
        np.maximum.at(strongest, numbers, evidence * np.where(is_other, 1, _FAINTEST_EVIDENCE))
        return means, Bonus(numbers, rows, bonus_of(evidence, strongest[numbers]))


class ItemKnnRanker(Ranker):
    """The baseline: cosines between items' sequences, summed over the history. Then by count."""

    def __init__(self, data: VectorData, table: ItemTable) -> None:
        super().__init__(data)
        self._table = table

    def _terms(self, histories: Histories) -> tuple[Floats, Bonus]:
        keys = histories.owners * len(self.data.words) + histories.rows
        only_shared = np.zeros((len(keys), len(KINDS)))
        only_shared[np.unique(keys, return_index=True)[1], KINDS.index("shared")] = 1
        numbers, rows, sums = self._table.scores(histories, only_shared, damping=0.5)
        bonus = Bonus(numbers, rows, 1e6 * sums)  # so that the log counts only break ties
        return super()._terms(histories)[0], bonus


def without_noise(evidence: Floats, log_noise: Floats) -> Floats:
    """The damping has weighed popularity already, so this cancels the vectors' term for it."""
    return evidence * np.exp(-log_noise / _COUNTS_WEIGHT)


def bonus_of(evidence: Floats, strongest: Floats) -> Floats:
    """What an item's evidence adds to its score, given the strongest for the same history."""
    return _COUNTS_WEIGHT * np.log1p(evidence / np.maximum(_FAINTEST_EVIDENCE * strongest, 1e-300))


def best_ranker(data: VectorData) -> Ranker:
    has_formula = data.context is not None and data.counts is not None
    is_next = has_formula and data.metadata.get("model") != "glove"
    return NextRanker(data) if is_next else CosineRanker(data)


def default_noise_exponent(has_subwords: bool) -> float:
    return 0.5 if has_subwords else 0.75  # as in fastText and word2vec


def split_runs(values: np.ndarray, lengths: Integers) -> list[np.ndarray]:
    bounds = itertools.pairwise([0, *np.cumsum(lengths).tolist()])
    return [values[start:stop] for start, stop in bounds]


def _with_own_first(histories: Histories, bonus: Bonus, size: int) -> Bonus:
    """Each time that an item occurs in a history outweighs all else, which only breaks ties."""
    most = np.zeros(len(histories.lengths))
    np.maximum.at(most, bonus.queries, bonus.amounts)
    means = np.bincount(histories.owners, histories.weights) / histories.lengths
    steps = (_PAST_ANY_SCORE + most)[histories.owners]
    own, keys = histories.owners * size + histories.rows, bonus.queries * size + bonus.rows
    keys, places = np.unique(np.append(keys, own), return_inverse=True)
    amounts = np.append(bonus.amounts, steps * histories.weights / means[histories.owners])
    return Bonus(keys // size, keys % size, np.bincount(places, amounts).astype(float))
