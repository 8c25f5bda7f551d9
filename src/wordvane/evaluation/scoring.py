"""Scoring vectors on a benchmark, with the coverage and settings that the score depends on."""

import dataclasses
import os
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from wordvane.errors import WordvaneError, quoted
from wordvane.evaluation.datasets import Analogies, RatedPairs, read_benchmark
from wordvane.evaluation.sentence_pairs import holds_sentences, sentence_cosines
from wordvane.pickles import public
from wordvane.util.arrays import Floats, Integers, row_blocks, unit_rows
from wordvane.util.citations import Citable
from wordvane.util.results import Row, TabularResult
from wordvane.util.validation import one_of, whole_number
from wordvane.vectors.core import Vectors, composes, data_of, require_vectors
from wordvane.vectors.methods_text import vector_sentences
from wordvane.vectors.search import METHODS, analogy_queries, nearest
from wordvane.vectors.vocabulary import Case

# gensim looks no further for an answer that is not another case of one of the question's words.
_FOLDED_ANSWERS = 5


@public
class Section(NamedTuple):
    """The accuracy on one section of analogies; None if no question could be asked."""

    name: str
    score: float | None
    answered: int
    total: int


@dataclasses.dataclass(frozen=True, repr=False, kw_only=True)
class Evaluation(Citable, TabularResult):
    """A benchmark's `score`, on the `answered` items of its `total`, whose share is `coverage`.

    `metric` is `"accuracy"` for analogies, which have a `method` and may have `sections`, and
    `"spearman"` for rated pairs, which also have `pearson`.
    """

    benchmark: str
    metric: str
    score: float
    coverage: float
    answered: int
    total: int
    case: str
    max_vocab: int | None
    unknown: str
    method: str | None = None
    pearson: float | None = None
    sections: tuple[Section, ...] = ()
    missing: tuple[str, ...]
    substituted: dict[str, str]
    of_sentences: bool = False
    _vector_sentences: tuple[str, ...] = ()

    def method_sentences(self) -> list[str]:
        if self.method:
            how = f"by the share of analogies that {METHODS[self.method]} answered rightly"
            how += ", with the question's own words left out of the answers"
        else:
            things = "sentences' mean vectors" if self.of_sentences else "words' vectors"
            how = f"by Spearman's correlation of people's ratings with the cosines of {things}"
        rules = [f"Words were matched with the case policy {self.case!r}"]
        rules += [f"among the {self.max_vocab:,} commonest"] if self.max_vocab else []
        rules += ["and unknown ones composed from subwords"] * (self.unknown == "compose")
        return [
            *self._vector_sentences,
            f"They were scored on {self.benchmark} {how}.",
            f"{', '.join(rules)}.",
            f"Items without a vector were left out, and {self.answered:,} of {self.total:,} "
            f"remained, with a score of {self.score:.3f}.",
        ]

    def records(self) -> list[Row]:
        """A record for the whole benchmark, then one for each section."""
        whole = Section("all", self.score, self.answered, self.total)
        return [
            {
                "benchmark": self.benchmark,
                "section": part.name,
                "metric": self.metric,
                "score": part.score,
                "coverage": part.answered / part.total,
                "answered": part.answered,
                "total": part.total,
                "case": self.case,
            }
            for part in (whole, *self.sections)
        ]

    def shown_records(self) -> list[Row]:
        shown = ("section", "score", "answered", "total")
        return [{key: row[key] for key in shown} for row in self.rows()[1:]]

    def summary(self) -> str:
        metric = f"accuracy by {METHODS[self.method]}" if self.method else "Spearman correlation"
        among = f", among the {self.max_vocab:,} commonest words" if self.max_vocab else ""
        return (
            f"{self.benchmark}: {metric} {self.score:.3f} on {self.answered:,} of {self.total:,} "
            f"items ({self.coverage:.1%}), case {self.case}{among}"
        )


def evaluate(
    vectors: Vectors,
    path: Any,
    *,
    column: str | int | None = None,
    encoding: str | None = None,
    case: Case = "auto",
    max_vocab: int | None = None,
    unknown: str = "missing",
    method: str = "add",
) -> Evaluation:
    """Score vectors on a file or table of analogies (accuracy) or of rated pairs (Spearman).

    A folder of analogies, such as BATS, has a section for each file. Pairs of sentences are scored
    by the cosine of their `embed` vectors. `column` chooses among several columns of ratings.
    Items with a missing word are left out, so compare scores only at like `coverage`.
    `case="fold"` gives gensim's scores. `max_vocab` keeps only that many of the commonest words,
    as questions and as answers. `unknown="compose"` lets subwords stand in for missing words,
    but for an analogy's answer. `method` is `"add"` (3CosAdd) or `"mul"` (3CosMul).
    """
    vectors, benchmark = require_vectors(vectors), read_benchmark(path, column, encoding)
    return score(vectors, benchmark, case, max_vocab, unknown, method)


def score(
    vectors: Vectors,
    benchmark: Analogies | RatedPairs,
    case: Case,
    max_vocab: int | None,
    unknown: str,
    method: str,
) -> Evaluation:
    """`evaluate`, on a benchmark that has been read."""
    one_of("method", method, METHODS)
    compose = composes(vectors, unknown)
    if max_vocab is not None:
        max_vocab = whole_number("max_vocab", max_vocab)
    path, data = benchmark.name, data_of(vectors)

    def evaluation(asked: NDArray[np.bool_], **fields: Any) -> Evaluation:
        return Evaluation(
            benchmark=os.path.basename(os.path.abspath(path)),
            coverage=float(asked.mean()),
            answered=int(asked.sum()),
            total=len(asked),
            case=case,
            max_vocab=max_vocab,
            _vector_sentences=tuple(vector_sentences(data)),
            **fields,
        )

    if isinstance(benchmark, RatedPairs) and holds_sentences(benchmark.items, data):
        cosines, asked = sentence_cosines(benchmark.items, data, case, max_vocab)
        fields = _correlation(path, np.array(benchmark.ratings)[asked], cosines)
        unknown = "compose" if data.subwords else "missing"
        return evaluation(
            asked, unknown=unknown, missing=(), substituted={}, of_sentences=True, **fields
        )

    cells = dict.fromkeys(cell for item in benchmark.items for cell in item)
    alternatives = benchmark.alternatives if isinstance(benchmark, Analogies) else {}
    spellings = {cell: alternatives.get(cell, [cell]) for cell in cells}
    words = list(dict.fromkeys(word for each in spellings.values() for word in each))
    found = data.match(words, case, compose=compose, zero=False)
    among = None if max_vocab is None else np.sort(data.commonest(max_vocab))
    is_candidate = found.rows >= 0 if among is None else np.isin(found.rows, among)
    places = {
        word: at for at, word in enumerate(found.words) if is_candidate[at] or found.rows[at] < 0
    }
    known = {cell: [places[w] for w in each if w in places] for cell, each in spellings.items()}
    # Of a cell's alternatives, the first that has a row of its own stands for it.
    first = {c: max(each, key=is_candidate.__getitem__, default=-1) for c, each in known.items()}
    items = np.array([[first[cell] for cell in item] for item in benchmark.items])
    asked = items.min(axis=1) >= 0
    if isinstance(benchmark, Analogies):
        asked[asked] = is_candidate[items[asked, 3]]
    missing = tuple(word for word in words if word not in places)
    if asked.sum() < (1 if isinstance(benchmark, Analogies) else 3):
        lacking = f" The vectors lack {quoted(missing, 5)}." if missing else ""
        hint = "" if case == "fold" or not missing else " If only their case differs, use fold."
        raise WordvaneError(
            f"Only {asked.sum()} of the {len(items):,} items of {path} can be scored, "
            f"which is too few.{lacking}{hint}"
        )

    units = unit_rows(found.matrix)
    if isinstance(benchmark, Analogies):
        answers = np.full(len(items), -1)
        answers[asked] = _answers(vectors, units, found.rows, items[asked], among, method, case)
        accepted = {cell: set(found.rows[each].tolist()) - {-1} for cell, each in known.items()}
        given = zip(answers.tolist(), benchmark.items, strict=True)
        correct = np.array([row in accepted[item[3]] for row, item in given])
        scores: Row = _accuracy(correct, asked, benchmark.sections) | {"method": method}
    else:
        cosines = np.einsum("ij,ij->i", units[items[asked, 0]], units[items[asked, 1]])
        scores = _correlation(path, np.array(benchmark.ratings)[asked], cosines)
    substituted = {word: other for word, other in found.substituted.items() if word in places}
    return evaluation(asked, unknown=unknown, missing=missing, substituted=substituted, **scores)


def _answers(
    vectors: Vectors,
    units: Floats,
    rows: Integers,
    questions: Integers,
    among: Integers | None,
    method: str,
    case: Case,
) -> Integers:
    """The row of each question's best answer, or -1. Questions index `units` and `rows`."""
    k = _FOLDED_ANSWERS if case == "fold" else 1
    best = np.empty(len(questions), np.int64)
    for block in row_blocks(len(questions), vectors.dim):
        given = rows[questions[block, :3]]
        queries = analogy_queries(units[questions[block, :3]], method)
        answers, scores = nearest(
            vectors.matrix, data_of(vectors).norms, queries, k, exclude=given, among=among
        )
        if case == "fold":
            words = [vectors.words[row] for row in answers.ravel().tolist()]
            folded = [data_of(vectors).vocabulary.find(word, case) for word in words]
            answers = np.array(folded).reshape(answers.shape)
        allowed = np.isfinite(scores) & (answers[:, :, None] != given[:, None, :]).all(axis=2)
        first = answers[np.arange(len(answers)), allowed.argmax(axis=1)]
        best[block] = np.where(allowed.any(axis=1), first, -1)
    return best


def _accuracy(correct: NDArray[np.bool_], asked: NDArray[np.bool_], names: list[str]) -> Row:
    sections, labels = [], np.array(names)
    for name in dict.fromkeys(names) if any(names) else ():
        within = labels == name
        answered = int(asked[within].sum())
        share = int(correct[within].sum()) / answered if answered else None
        sections.append(Section(name, share, answered, int(within.sum())))
    accuracy = float(correct[asked].mean())
    return {"metric": "accuracy", "score": accuracy, "sections": tuple(sections)}


def _correlation(path: str, ratings: Floats, cosines: Floats) -> Row:
    from scipy.stats import spearmanr

    for values, name in ((ratings, "rating"), (cosines, "cosine")):
        if np.ptp(values) <= 1e-6 * np.abs(values).max():
            raise WordvaneError(
                f"Every pair scored in {path} has the same {name}, so there is no correlation."
            )
    return {
        "metric": "spearman",
        "score": float(spearmanr(ratings, cosines).statistic),
        "pearson": float(np.corrcoef(ratings, cosines)[0, 1]),
    }
