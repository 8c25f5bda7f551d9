"""How well vectors predict the last item of each sequence, beside the most popular items."""

import dataclasses
import os
from typing import Any

import numpy as np

from wordvane.corpus import corpus_data
from wordvane.errors import WordvaneError, quoted
from wordvane.util.arrays import Floats, Integers
from wordvane.util.results import Row, TabularResult
from wordvane.util.validation import whole_number
from wordvane.vectors.core import Vectors, stored_data_of
from wordvane.vectors.data import VectorData
from wordvane.vectors.recommending import Recommender, split_runs
from wordvane.vectors.vocabulary import Case

_Z = 1.959964  # for 95%


@dataclasses.dataclass(frozen=True, repr=False)
class NextEvaluation(TabularResult):
    """Scores at `k`, as means over the `sequences` of two items or more. `skipped` were shorter.

    `coverage` is the share of sequences whose last item the vectors have; the others count as
    misses, as do the `repeats`, whose last item came earlier too. `catalog_coverage` is the share
    of all items that were recommended at least once. The intervals are Wilson's, at 95%.
    """

    hit_rate: float
    interval: tuple[float, float]
    ndcg: float
    mrr: float
    catalog_coverage: float
    popularity_hit_rate: float
    popularity_interval: tuple[float, float]
    popularity_ndcg: float
    popularity_mrr: float
    popularity_catalog_coverage: float
    coverage: float
    k: int
    last: int
    method: str
    sequences: int
    skipped: int
    repeats: int
    missing: list[str]
    substituted: dict[str, str]

    def records(self) -> list[Row]:
        """A record for the vectors, and one for the most popular items."""
        rows = []
        for ranking, prefix in (("vectors", ""), ("popularity", "popularity_")):
            low, high = getattr(self, f"{prefix}interval")
            row = {"ranking": ranking, "hit_rate": getattr(self, f"{prefix}hit_rate")}
            row |= {"low": low, "high": high}
            row |= {key: getattr(self, prefix + key) for key in ("ndcg", "mrr", "catalog_coverage")}
            rows.append(row | {"coverage": self.coverage})
        return rows

    def summary(self) -> str:
        lines = [
            f"The last item of {self.sequences:,} sequences, from the {self.last} before it: among "
            f"the top {self.k} in {self.hit_rate:.1%}, and among the most popular in "
            f"{self.popularity_hit_rate:.1%}."
        ]
        if self.coverage < 1:
            lines.append(f"In {1 - self.coverage:.1%} the vectors lack the last item: a miss.")
        if self.repeats:
            lines.append(f"In {self.repeats:,} it came earlier too, and so was left out: a miss.")
        if self.skipped:
            lines.append(f"Skipped {self.skipped:,} sequences of fewer than two items.")
        return "\n".join(lines + [f"Missing: {quoted(self.missing)}"] * bool(self.missing))


def evaluate_next(
    vectors: Vectors,
    sequences: Any,
    k: int = 10,
    *,
    last: int = 5,
    column: str | None = None,
    group_by: str | None = None,
    order_by: str | None = None,
    case: Case = "auto",
) -> NextEvaluation:
    """Score `recommend` on the last item of each sequence, which training must not have seen.

    The history is the `last` items before it, and all earlier items are left out of the answers.

    Args:
        sequences: Token lists, a `Corpus`, or an event log as a table or its file.
        column: The log's column of items. By default, all three columns are those of training.
        group_by: The column that groups events into sequences.
        order_by: The column that orders a sequence's events.
    """
    data, k, last = stored_data_of(vectors), whole_number("k", k), whole_number("last", last)
    recommender = Recommender(data)
    columns = {"column": column, "group_by": group_by, "order_by": order_by}
    if any(columns.values()) or not _is_lists(sequences):
        words, ids, lengths = _read_corpus(sequences, data, columns)
    else:
        listed, _, lengths = recommender.look_up(sequences, "exact", "sequences")
        places: dict[str, int] = {}
        ids = np.array([places.setdefault(word, len(places)) for word in listed], np.int64)
        words = list(places)
    word_rows = data.vocabulary.find_all(words, case)
    skipped, ids, lengths = (
        (lengths < 2).sum(),
        ids[np.repeat(lengths > 1, lengths)],
        lengths[lengths > 1],
    )
    if not len(lengths):
        raise WordvaneError(
            "No sequence has two items, so there is nothing to predict. For an event log, name "
            "its columns: column=, group_by= and order_by= (--column, --group-by, --order-by)."
        )
    if (word_rows < 0).all():
        raise WordvaneError(f"The vectors lack every item of the sequences: {quoted(words, 5)}.")

    rows, ends = word_rows[ids], np.cumsum(lengths)
    to_end = np.repeat(ends, lengths) - np.arange(len(rows)) - 1
    targets, earlier = rows[ends - 1], split_runs(rows[to_end > 0], lengths - 1)
    histories = rows[(to_end > 0) & (to_end <= last)], np.minimum(lengths - 1, last)
    ranked = recommender.rank(*histories, k, earlier)[0]
    popular = recommender.rank(rows[:0], np.zeros_like(lengths), k, earlier)[0]
    is_repeat = (ids == np.repeat(ids[ends - 1], lengths)) & (to_end > 0)
    return NextEvaluation(
        *_scores(ranked, targets, len(data.words)),
        *_scores(popular, targets, len(data.words)),
        float(np.mean(targets >= 0)),
        k,
        last,
        recommender.method,
        len(lengths),
        int(skipped),
        int(np.logical_or.reduceat(is_repeat, ends - lengths).sum()),
        *recommender.not_as_asked(words, word_rows),
    )


def _is_lists(source: Any) -> bool:
    """Whether this needs no reader: token lists in a list, an array or a column."""
    if isinstance(source, str | os.PathLike | dict) or hasattr(source, "columns"):
        return False
    if isinstance(source, list | tuple):
        return not (source and isinstance(source[0], str | os.PathLike | dict))
    return hasattr(source, "__array__")


def _read_corpus(
    source: Any, data: VectorData, columns: dict[str, Any]
) -> tuple[list[str], Integers, Integers]:
    """The distinct items, the sequences as places among them, and the sequences' lengths."""
    from wordvane.training.reading import read_like

    tokens = corpus_data(read_like(source, data, min_count=1, **columns)).tokens
    stream = tokens.stream.read(0, len(tokens.stream))
    lengths = np.diff(np.flatnonzero(stream < 0), prepend=-1) - 1
    return tokens.words.strings(np.arange(len(tokens.words))), stream[stream >= 0], lengths


def _scores(
    ranked: Integers, targets: Integers, items: int
) -> tuple[float, tuple[float, float], float, float, float]:
    """The hit rate with its interval, NDCG, MRR and the share of items recommended."""
    ranks: Floats = 1.0 + np.nonzero((ranked == targets[:, None]) & (ranked >= 0))[1]
    count, rate = len(targets), len(ranks) / len(targets)
    middle = (rate + _Z**2 / (2 * count)) / (1 + _Z**2 / count)
    half = _Z * (rate * (1 - rate) / count + (_Z / count) ** 2 / 4) ** 0.5 / (1 + _Z**2 / count)
    ndcg, mrr = (float(gains.sum() / count) for gains in (1 / np.log2(ranks + 1), 1 / ranks))
    interval = max(0, min(rate, middle - half)), min(1, max(rate, middle + half))
    return rate, interval, ndcg, mrr, len(np.unique(ranked[ranked >= 0])) / items
