"""Scoring vectors on a benchmark, with the coverage and settings that the score depends on."""

import dataclasses
import os
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from wordvane.errors import WordvaneError, quoted
from wordvane.evaluation.datasets import Analogies, RatedPairs, read_benchmark
from wordvane.pickles import public
from wordvane.util.arrays import Floats, Integers, row_blocks, unit_rows
from wordvane.util.citations import Citable
from wordvane.util.results import Row, TabularResult
from wordvane.util.validation import one_of, whole_number
from wordvane.vectors.core import Vectors, composes, data_of
from wordvane.vectors.data import Matches, VectorData
from wordvane.vectors.methods_text import vector_sentences
from wordvane.vectors.search import METHODS, analogy_queries, nearest
from wordvane.vectors.text_vectors import embedded_blocks
from wordvane.vectors.vocabulary import Case

# gensim looks no further for an answer that is not another case of one of the question's words.
_FOLDED_ANSWERS = 5
_LONGEST_WORD = 30  # bytes, which tells sentences in scripts that have no spaces

Flags = NDArray[np.bool_]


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
    data, compose = data_of(vectors), composes(vectors, unknown)
    benchmark = read_benchmark(path, column, encoding)
    one_of("method", method, METHODS)
    max_vocab = None if max_vocab is None else whole_number("max_vocab", max_vocab)
    if isinstance(benchmark, RatedPairs) and _holds_sentences(benchmark, data):
        if max_vocab:
            raise WordvaneError("max_vocab (--max-vocab) is for words, not pairs of sentences.")
        sentences = (sentence for pair in benchmark.items for sentence in pair)
        units = unit_rows(np.concatenate(list(embedded_blocks(sentences, data, "mean", case))))
        items = np.where(units.any(axis=1), np.arange(len(units)), -1).reshape(-1, 2)
        asked = _askable(benchmark, items, (), case)
        unknown = "compose" if data.subwords else "missing"
        fields = _correlation(benchmark, units, items, asked)
        fields |= {"missing": (), "substituted": {}, "of_sentences": True}
    else:
        among = None if max_vocab is None else np.sort(data.commonest(max_vocab))
        asked, fields = _score_words(benchmark, data, among, case, compose, method)
    return Evaluation(
        benchmark=os.path.basename(os.path.abspath(benchmark.name)),
        coverage=float(asked.mean()),
        answered=int(asked.sum()),
        total=len(asked),
        case=case,
        max_vocab=max_vocab,
        unknown=unknown,
        _vector_sentences=tuple(vector_sentences(data)),
        **fields,
    )


def _holds_sentences(pairs: RatedPairs, data: VectorData) -> bool:
    """Whether most cells are sentences, and not words, short terms or the titles of known items."""
    if pairs.are_sentences:
        return True
    cells = [cell for pair in pairs.items for cell in pair]
    long = [c for c in cells if len(c.split()) > 2 or len(c.encode()) > _LONGEST_WORD]
    return 2 * sum(cell not in data.vocabulary.rows for cell in long) > len(cells)


def _score_words(
    benchmark: Analogies | RatedPairs,
    data: VectorData,
    among: Integers | None,
    case: Case,
    compose: bool,
    method: str,
) -> tuple[Flags, Row]:
    """Which items could be asked, and the fields of their `Evaluation`."""
    alternatives = benchmark.alternatives if isinstance(benchmark, Analogies) else {}
    spellings = {cell: alternatives.get(cell, [cell]) for item in benchmark.items for cell in item}
    words = list(dict.fromkeys(word for each in spellings.values() for word in each))
    found = data.match(words, case, compose=compose)
    has_row = found.rows >= 0 if among is None else np.isin(found.rows, among)
    places = {word: at for at, word in enumerate(found.words) if has_row[at] or found.rows[at] < 0}
    missing = tuple(word for word in words if word not in places)
    substituted = {word: other for word, other in found.substituted.items() if word in places}
    fields = {"missing": missing, "substituted": substituted}
    known = {cell: [places[w] for w in each if w in places] for cell, each in spellings.items()}
    # Of a cell's alternatives, the first that has a row of its own stands for it.
    first = {cell: max(each, key=has_row.__getitem__, default=-1) for cell, each in known.items()}
    items = np.array([[first[cell] for cell in item] for item in benchmark.items])
    if isinstance(benchmark, RatedPairs):
        asked = _askable(benchmark, items, missing, case)
        return asked, fields | _correlation(benchmark, found.units, items, asked)

    items[~np.isin(items[:, 3], np.flatnonzero(has_row))] = -1  # No composed word is an answer.
    asked, answers = _askable(benchmark, items, missing, case), np.full(len(items), -1)
    answers[asked] = _answers(data, found, items[asked, :3], among, method, case)
    accepted = {cell: set(found.rows[each].tolist()) - {-1} for cell, each in known.items()}
    given = zip(answers.tolist(), benchmark.items, strict=True)
    correct = np.array([row in accepted[item[3]] for row, item in given])
    return asked, fields | _accuracy(correct, asked, benchmark.sections) | {"method": method}


def _askable(
    benchmark: Analogies | RatedPairs, items: Integers, missing: tuple[str, ...], case: Case
) -> Flags:
    """The items in which no cell is -1, if they are enough for a score."""
    asked = items.min(axis=1) >= 0
    if asked.sum() < (1 if isinstance(benchmark, Analogies) else 3):
        lacking = f" The vectors lack {quoted(missing, 5)}." if missing else ""
        hint = "" if case == "fold" or not missing else " If only their case differs, use fold."
        if isinstance(benchmark, RatedPairs) and any(" " in cell for cell in missing):
            hint = " To score them as texts, head their columns sentence1 and sentence2."
        hint += " For an event log, use evaluate_next (--next)." * (not asked.any())
        raise WordvaneError(
            f"Only {asked.sum()} of the {len(items):,} items of {benchmark.name} can be scored, "
            f"which is too few.{lacking}{hint}"
        )
    return asked


def _answers(
    data: VectorData,
    found: Matches,
    questions: Integers,
    among: Integers | None,
    method: str,
    case: Case,
) -> Integers:
    """The row of each question's best answer, or -1. A question is three places in `found`."""
    k = _FOLDED_ANSWERS if case == "fold" else 1
    best = np.empty(len(questions), np.int64)
    for block in row_blocks(len(questions), data.matrix.shape[1]):
        given = found.rows[questions[block]]
        queries = analogy_queries(found.units[questions[block]], method)
        answers, scores = nearest(data.matrix, data.norms, queries, k, exclude=given, among=among)
        if case == "fold":
            words = [data.words[row] for row in answers.ravel().tolist()]
            answers = data.vocabulary.find_all(words, case).reshape(answers.shape)
        allowed = np.isfinite(scores) & (answers[:, :, None] != given[:, None, :]).all(axis=2)
        first = answers[np.arange(len(answers)), allowed.argmax(axis=1)]
        best[block] = np.where(allowed.any(axis=1), first, -1)
    return best


def _accuracy(correct: Flags, asked: Flags, names: list[str]) -> Row:
    sections, labels = [], np.array(names)
    for name in dict.fromkeys(names) if any(names) else ():
        within = labels == name
        answered = int(asked[within].sum())
        share = int(correct[within].sum()) / answered if answered else None
        sections.append(Section(name, share, answered, int(within.sum())))
    accuracy = float(correct[asked].mean())
    return {"metric": "accuracy", "score": accuracy, "sections": tuple(sections)}


def _correlation(pairs: RatedPairs, units: Floats, items: Integers, asked: Flags) -> Row:
    from scipy.stats import spearmanr

    ratings = np.array(pairs.ratings)[asked]
    cosines = np.einsum("ij,ij->i", units[items[asked, 0]], units[items[asked, 1]])
    for values, name in ((ratings, "rating"), (cosines, "cosine")):
        if np.ptp(values) <= 1e-6 * np.abs(values).max():
            raise WordvaneError(
                f"Every pair scored in {pairs.name} has the same {name}, so nothing correlates."
            )
    return {
        "metric": "spearman",
        "score": float(spearmanr(ratings, cosines).statistic),
        "pearson": float(np.corrcoef(ratings, cosines)[0, 1]),
    }
