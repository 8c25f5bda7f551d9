"""How well vectors predict the last item of each sequence, beside item-kNN and popularity."""

import dataclasses
from collections.abc import Iterator
from typing import Any

import numpy as np

from wordvane.errors import WordvaneError, quoted
from wordvane.util.arrays import Floats, Integers
from wordvane.util.citations import Citable
from wordvane.util.results import Row, TabularResult
from wordvane.util.validation import whole_number
from wordvane.vectors.core import Vectors, stored_data_of
from wordvane.vectors.item_ranking import ItemKnnRanker, Ranker, best_ranker, split_runs
from wordvane.vectors.item_table import NEAREST, Histories, ItemTable
from wordvane.vectors.methods_text import vector_sentences
from wordvane.vectors.recommending import not_as_asked
from wordvane.vectors.vocabulary import Case

_PREFIXES = {"vectors": "", "item-kNN": "knn_", "popularity": "popularity_"}  # of the fields


@dataclasses.dataclass(frozen=True, repr=False, kw_only=True)
class NextEvaluation(Citable, TabularResult):
    """Scores at `k`, as means over the `sequences` of two items or more. `skipped` were shorter.

    `coverage` is the share of sequences whose last item the vectors have; the others count as
    misses. So do the `repeats`, whose last item came earlier too, unless `repeats_allowed`.
    `catalog_coverage` is the share of all items that were recommended at least once. The intervals
    are Wilson's, at 95%. Item-kNN's scores are None for vectors that keep no co-occurrences.
    """

    hit_rate: float
    interval: tuple[float, float]
    ndcg: float
    mrr: float
    catalog_coverage: float
    knn_hit_rate: float | None = None
    knn_interval: tuple[float, float] | None = None
    knn_ndcg: float | None = None
    knn_mrr: float | None = None
    knn_catalog_coverage: float | None = None
    popularity_hit_rate: float
    popularity_interval: tuple[float, float]
    popularity_ndcg: float
    popularity_mrr: float
    popularity_catalog_coverage: float
    coverage: float
    k: int
    last: int | None
    method: str
    sequences: int
    skipped: int
    repeats: int
    repeats_allowed: bool = False
    missing: tuple[str, ...]
    substituted: dict[str, str]
    _provenance: tuple[str, ...] = ()

    def records(self) -> Iterator[Row]:
        """A record for the vectors, and one for each baseline."""
        for ranking, prefix in _PREFIXES.items():
            if (interval := getattr(self, f"{prefix}interval")) is None:
                continue
            row = {"ranking": ranking, "hit_rate": getattr(self, f"{prefix}hit_rate")}
            row |= {"low": interval[0], "high": interval[1]}
            row |= {key: getattr(self, prefix + key) for key in ("ndcg", "mrr", "catalog_coverage")}
            yield row | {"coverage": self.coverage}

    def summary(self) -> str:
        knn = "" if self.knn_hit_rate is None else f"among item-kNN's in {self.knn_hit_rate:.1%}, "
        lines = [
            f"The last item of {self.sequences:,} sequences, from {self._history} before it: among "
            f"the top {self.k} in {self.hit_rate:.1%}, {knn}and among the most "
            f"popular in {self.popularity_hit_rate:.1%}."
        ]
        if self.coverage < 1:
            lines.append(f"In {1 - self.coverage:.1%} the vectors lack the last item: a miss.")
        if self.repeats_allowed:
            lines.append("Each ranking put a history's own items first.")
        elif self.repeats:
            lines.append(
                f"In {self.repeats:,} it came earlier too, and so was left out: a miss. "
                "repeats=True (--repeats) allows it."
            )
        if self.skipped:
            lines.append(f"Skipped {self.skipped:,} sequences of fewer than two items.")
        return "\n".join(lines + [f"Missing: {quoted(self.missing)}"] * bool(self.missing))

    def method_sentences(self) -> list[str]:
        own = "came first, by their count in it," if self.repeats_allowed else "were left out"
        baselines = "the most popular items of training"
        if self.knn_hit_rate is not None:
            baselines += (
                " and item-kNN (the cosine between items' sets of training sequences, cut to each "
                f"item's {NEAREST} nearest and summed over the history)"
            )
        return [
            *self._provenance,
            f"The last item of each of {self.sequences:,} sequences was predicted from "
            f"{self._history} before it, and scored by the hit rate (with Wilson's 95% interval), "
            f"NDCG and MRR of the top {self.k}, beside {baselines}.",
            f"A history's own items {own} in every ranking, and the {1 - self.coverage:.1%} of "
            "last items that the vectors lack counted as misses.",
        ]

    @property
    def _history(self) -> str:
        return "all" if self.last is None else f"the {self.last}"


def evaluate_next(
    vectors: Vectors,
    sequences: Any,
    k: int = 10,
    *,
    last: int | None = 5,
    repeats: bool = False,
    column: str | int | None = None,
    group_by: str | int | None = None,
    order_by: str | int | None = None,
    where: Any = None,
    date_format: str | None = None,
    encoding: str = "utf-8",
    allow_overlap: bool = False,
    case: Case = "auto",
) -> NextEvaluation:
    """Score `recommend` on the last item of each sequence, beside item-kNN and popularity.

    Args:
        sequences: Token lists, a `Corpus`, or an event log as a table or its file.
        last: How many items before the last make the history, or None for all.
        repeats: As for `recommend`. Otherwise all earlier items are left out of the answers.
        column: The log's column of items. Each of the three is by default that of training.
        group_by: The column that groups events into sequences.
        order_by: The column that orders a sequence's events.
        where: Which events to use, as for `Corpus`. By default those of training's kind.
        date_format: How its dates are written, as for `Corpus`. By default as in training.
        encoding: That of the log's file.
        allow_overlap: Score even sequences that training has seen, which are otherwise refused.
    """
    from wordvane.corpus import corpus_data
    from wordvane.training.items.overlap import share_seen
    from wordvane.training.items.pairs import read_sequences
    from wordvane.training.reading import read_like

    data, k = stored_data_of(vectors), whole_number("k", k)
    last = None if last is None else whole_number("last", last)
    columns = {"column": column, "group_by": group_by, "order_by": order_by, "where": where}
    columns |= {"date_format": date_format, "encoding": encoding}
    corpus = corpus_data(read_like(sequences, data, min_count=1, **columns))
    words = list(corpus.all_words)
    ids, lengths = read_sequences(corpus.stream, len(words))
    if not (lengths > 1).any():
        raise WordvaneError(
            "No sequence has two items, so there is nothing to predict. For an event log, name "
            "its columns: column=, group_by= and order_by= (--column, --group-by, --order-by)."
        )
    word_rows = data.vocabulary.find_all(words, case)
    if (word_rows < 0).all():
        raise WordvaneError(f"The vectors lack every item of the sequences: {quoted(words, 5)}.")
    if not allow_overlap and (share := share_seen(data, corpus, word_rows, ends_only=True)):
        raise WordvaneError(
            f"The vectors were trained on {'all' if share > 0.95 else f'about {share:.0%}'} of "
            "these sequences' last items, so their scores would be too high. Evaluate on later "
            "events than those of training. If the same sequences truly came again, pass "
            "allow_overlap=True (--allow-overlap)."
        )
    skipped, ids = int((lengths < 2).sum()), ids[np.repeat(lengths > 1, lengths)]
    lengths = lengths[lengths > 1]

    rows, ends = word_rows[ids], np.cumsum(lengths)
    to_end = np.repeat(ends, lengths) - np.arange(len(rows)) - 1
    targets, is_history = rows[ends - 1], (to_end > 0) & (to_end <= (last or len(rows)))
    histories = Histories(rows, lengths, np.ones(len(rows))).where(is_history)
    excluded = split_runs(rows[to_end > 0], np.zeros_like(lengths) if repeats else lengths - 1)
    rankers = {"vectors": best_ranker(data), "popularity": Ranker(data)}
    scores: dict[str, Any] = {}
    if table := ItemTable.stored_in(data.item_arrays):
        rankers["item-kNN"] = ItemKnnRanker(data, table)
    for name, ranker in rankers.items():
        ranked = ranker.rank(histories, k, excluded, repeats=repeats)[0]
        found = _scores(ranked, targets, len(data.words))
        scores |= {_PREFIXES[name] + key: value for key, value in found.items()}
    is_repeat = (ids == np.repeat(ids[ends - 1], lengths)) & (to_end > 0)
    missing, substituted = not_as_asked(data, words, word_rows)
    return NextEvaluation(
        **scores,
        coverage=float(np.mean(targets >= 0)),
        k=k,
        last=last,
        method=rankers["vectors"].method,
        sequences=len(lengths),
        skipped=skipped,
        repeats=int(np.logical_or.reduceat(is_repeat, ends - lengths).sum()),
        repeats_allowed=repeats,
        missing=missing,
        substituted=substituted,
        _provenance=(*vector_sentences(data), rankers["vectors"].description),
    )


def _scores(ranked: Integers, targets: Integers, items: int) -> dict[str, Any]:
    from scipy.stats import binomtest

    ranks: Floats = 1.0 + np.nonzero((ranked == targets[:, None]) & (ranked >= 0))[1]
    interval = binomtest(len(ranks), len(targets)).proportion_ci(method="wilson")
    return {
        "hit_rate": len(ranks) / len(targets),
        "interval": (float(interval.low), float(interval.high)),
        "ndcg": float((1 / np.log2(ranks + 1)).sum() / len(targets)),
        "mrr": float((1 / ranks).sum() / len(targets)),
        "catalog_coverage": len(np.unique(ranked[ranked >= 0])) / items,
    }
