"""What a regression asks, and the observations that answer it."""

import dataclasses
from collections.abc import Mapping
from typing import Any

import numpy as np
from scipy import sparse

from wordvane.axes.dictionaries import ScoringDirection, scoring_directions
from wordvane.axes.documents import document_scores
from wordvane.corpus import CorpusData
from wordvane.errors import WordvaneError, quoted
from wordvane.pickles import public
from wordvane.regression.contexts import ContextFinder, Contexts, complete_rows
from wordvane.regression.design import Design, column_at, numbers_of
from wordvane.regression.formula import Product, columns_of
from wordvane.regression.transform import Transform, chosen_transform
from wordvane.regression.unit_inference import Inference
from wordvane.regression.units import UnitFinder
from wordvane.util.arrays import Floats, Integers
from wordvane.util.threads import thread_count
from wordvane.vectors.core import Vectors
from wordvane.vectors.lookup import Lookup
from wordvane.vectors.vocabulary import Case

POOLED = ""  # the name of the one target of a regression that has no others

_LOW_COVERAGE = 0.5


@public
@dataclasses.dataclass(frozen=True, eq=False, kw_only=True)
class Question:
    """The checked arguments of `regress`. With no `targets`, documents are scored whole."""

    corpus: CorpusData
    vectors: Vectors
    targets: dict[str, list[str]]
    products: tuple[Product, ...]
    unit: tuple[str, ...] | None
    baseline: Mapping[str, Any]
    center: bool = True
    along: Any = None
    window: int
    transform: Any  # as it was given
    matrix: Transform | None = None  # what that came to, once it is known
    independent_uses: bool
    permutations: int
    level: float
    seed: int
    case: Case

    @property
    def transform_kind(self) -> str:
        if self.transform is False or not self.targets:
            return "none"
        return "fitted" if self.transform is None else "given"


@dataclasses.dataclass(frozen=True, eq=False, kw_only=True)
class Sample:
    """One target's observations: its uses, or whole documents, with their columns and units."""

    documents: Integers
    design: Design
    inferences: dict[str, Inference]  # by column
    contexts: Contexts | None
    transform: Any  # a `Transform`, if there are contexts
    scores: Floats | None  # None if the outcome is the whole embedding
    dropped: int
    incomplete: int
    caveats: tuple[str, ...] = ()

    def sums(self, weights: sparse.csr_array) -> Floats:
        """Weighted sums of the outcomes, one for each row of `weights`."""
        if self.scores is not None:
            return (weights @ self.scores)[:, None]
        assert self.contexts is not None
        return self.contexts.sums(weights, self.transform)


class Sampler:
    """Does once the work that a question's targets share, and then gives each one's sample."""

    def __init__(self, question: Question) -> None:
        self.question, self.lookup = question, Lookup(question.vectors, question.case)
        self.direction = None if question.along is None else _direction(self.lookup, question.along)
        finder = UnitFinder(question.corpus, question.unit)
        self._columns = [finder.column(name) for name in columns_of(question.products)]
        self._required = [*self._columns, *map(finder.column, finder.named_columns)]
        self._numbers = [numbers_of(column, question.baseline) for column in self._columns]
        self._inferences = {
            column.name: Inference((), "")
            if question.independent_uses or not column.cells
            else finder.of(column, numbers, question.products)
            for column, numbers in zip(self._columns, self._numbers, strict=True)
        }
        self.transform = question.matrix
        self.missing, self.substituted = [*self.lookup.missing], dict(self.lookup.substituted)
        if question.targets:
            words = [word for listed in question.targets.values() for word in listed]
            how = (question.window, question.case)
            self._finder = ContextFinder(question.corpus, question.vectors, words, *how)
            self.missing[:0] = self._finder.uses.missing
            self.substituted |= self._finder.uses.substituted

    def sample(self, target: str) -> Sample:
        question, contexts, scores = self.question, None, None
        if question.targets:
            contexts = self._finder.contexts(question.targets[target])
            documents, dropped = contexts.uses.documents, contexts.dropped
            caveats = contexts.caveats
        else:
            scores, caveats = self._document_scores()
            documents = np.flatnonzero(~np.isnan(scores))
            dropped = len(scores) - len(documents)
        kept, on_cells = complete_rows(documents, self._required)
        incomplete, documents = len(documents) - len(kept), documents[kept]
        interacting = columns_of([each for each in question.products if len(each) > 1])
        columns = tuple(
            column_at(
                column,
                numbers,
                documents,
                question.baseline.get(column.name),
                question.center and column.name in interacting,
            )
            for column, numbers in zip(self._columns, self._numbers, strict=True)
        )
        if contexts is not None:
            contexts = contexts.take(kept) if incomplete else contexts
            if self.transform is None:  # It is slow to fit, so it waits until all else is in order.
                how = (question.corpus, question.vectors, question.window, question.case)
                self.transform = chosen_transform(question.transform, *how)
            if self.direction:
                scores = contexts.cosines(self.transform, self.direction.vector)
        elif scores is not None:
            scores = scores[documents]
        return Sample(
            documents=documents,
            design=Design(columns, question.products),
            inferences=self._inferences,
            contexts=contexts,
            transform=self.transform,
            scores=scores,
            dropped=dropped,
            incomplete=incomplete,
            caveats=(*caveats, *on_cells),
        )

    def _document_scores(self) -> tuple[Floats, list[str]]:
        assert self.direction
        scores, counts = document_scores(
            self.question.corpus,
            self.lookup,
            self.direction.vector[None],
            threads=thread_count(None),
        )
        tokens, known = counts.sum(axis=0).tolist()
        caveat = (
            f"Only {known / tokens:.0%} of the tokens have a vector, so the text and the vectors "
            "may differ in language, letter case or tokenizer."
        )
        if not known:
            raise WordvaneError(caveat)
        return scores[:, 0].astype(np.float64), [caveat] if known < _LOW_COVERAGE * tokens else []


def _direction(lookup: Lookup, along: Any) -> ScoringDirection:
    first, *others = scoring_directions(lookup, along)
    if others:
        names = quoted(each.name for each in (first, *others))
        raise WordvaneError(
            f"along takes one axis or list of words, but this has {names}. Choose one."
        )
    return first
