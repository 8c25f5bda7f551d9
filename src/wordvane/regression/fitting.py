"""Fitting each of a question's targets, and correcting their tests for being many."""

import dataclasses
import math
from collections.abc import Callable, Sequence

import numpy as np

from wordvane.axes.dictionaries import ScoringDirection, scoring_directions
from wordvane.axes.documents import coverage_caveat, document_scores
from wordvane.bias.association.permutation import holm
from wordvane.errors import WordvaneError, quoted
from wordvane.regression.contexts import ContextFinder
from wordvane.regression.design import Design, column_at, with_numbers
from wordvane.regression.formula import columns_of
from wordvane.regression.model import Model, Question, Term
from wordvane.regression.unit_inference import FEWEST_UNITS, KeptColumn, UnitChoice
from wordvane.regression.units import UnitFinder
from wordvane.util.arrays import Floats
from wordvane.util.threads import thread_count

POOLED = ""  # the name of the one target of a regression that has no others
TESTS_A_DRAW = 10  # Holm's correction of so many tests leaves the smallest p at 1% with 999 flips.

_SMALL_P = 0.01


class Fitted:
    """A question's `models` by target, all their `terms`, and the `caveats` beside them.

    Of many targets, one that cannot be fitted is left out, with a caveat.
    """

    def __init__(self, question: Question) -> None:
        self.question, self._lookup = question, question.lookup()
        self.direction = None if question.along is None else self._direction()
        self.missing, self.substituted = self._lookup.missing, dict(self._lookup.substituted)
        self._units = UnitFinder(question.corpus, question.unit)
        self._columns = [self._column(name) for name in columns_of(question.products)]
        self.choices = {column.name: self._choice(column) for column in self._columns}
        if words := [word for listed in question.targets.values() for word in listed]:
            self._contexts = ContextFinder(
                question.corpus, self._lookup, words, question.window, lambda: question.matrix
            )
            self.missing[:0] = self._contexts.uses.missing
            self.substituted |= self._contexts.uses.substituted

        self.models: dict[str, Model] = {}
        self.caveats, self.dropped, self.incomplete = [*self._lookup.notes], 0, 0
        failures = []
        for target in question.targets or [POOLED]:
            try:
                self._fit(target)
            except WordvaneError as error:
                failures.append(error)
                self.caveats.append(f"The target {target!r} is left out. {error}")
        if not self.models:
            raise failures[0]
        self.uses = sum(len(model.documents) for model in self.models.values())
        self.terms = self.corrected(lambda model: [each.term for each in model.estimates.values()])
        floors = [term.smallest_p for term in self.terms if term.p_holm and term.smallest_p]
        if floors and min(floors) <= 0.05 < min(floors) * len(floors):
            self.caveats.append("The units or flips are too few for any p_holm to fall below 0.05.")
        self.caveats = list(dict.fromkeys(self.caveats))

    @property
    def subject(self) -> str:
        if POOLED not in self.models:
            return f"{len(self.models):,} target{'s' * (len(self.models) > 1)}"
        return quoted(self.words(POOLED)) or "Documents' scores"

    def words(self, target: str) -> list[str]:
        """Those of a target's words that occur."""
        return [word for word in self.question.targets.get(target, ()) if word not in self.missing]

    def corrected(self, terms_of: Callable[[Model], Sequence[Term]]) -> list[Term]:
        """Every model's terms. If there are named targets, all the p-values are one family."""
        found = {target: terms_of(model) for target, model in self.models.items()}
        if POOLED in found:
            return list(found[POOLED])
        # The correction multiplies the smallest p by the number of tests, so it must be that exact.
        draws = math.ceil(sum(map(len, found.values())) / TESTS_A_DRAW)
        more = (self.question.permutations + 1) * draws - 1
        question = dataclasses.replace(self.question, permutations=more)
        for target, model in self.models.items():
            drawn = [term for term in found[target] if term.smallest_p and not term.enumerated]
            if draws > 1 and any((term.p_value or 1) <= _SMALL_P for term in drawn):
                found[target] = terms_of(dataclasses.replace(model, question=question))
        terms = [term._replace(target=target) for target, own in found.items() for term in own]
        p_holm = iter(holm([term.p_value for term in terms if term.p_value is not None]))
        return [t if t.p_value is None else t._replace(p_holm=next(p_holm)) for t in terms]

    def _direction(self) -> ScoringDirection:
        first, *others = scoring_directions(self._lookup, self.question.along)
        if others:
            names = quoted(each.name for each in (first, *others))
            raise WordvaneError(
                f"along (--dictionary) takes one axis or list of words, and this has {names}. "
                "Give one of them alone: its words, or a file with only those."
            )
        return first

    def _column(self, name: str) -> KeptColumn:
        column = self._units.column(name)
        if not column.cells:
            raise WordvaneError(f"{name} is missing in every document. Leave that column out.")
        return column if name in self.question.baseline else with_numbers(column)

    def _choice(self, column: KeptColumn) -> UnitChoice:
        if self.question.independent_uses:
            return UnitChoice(())
        return self._units.of(column, self.question.products)

    def _fit(self, target: str) -> None:
        """Add a target's model, with the counts of what it left out and its caveats."""
        question, contexts, scores = self.question, None, None
        if question.targets:
            contexts = self._contexts.contexts(question.targets[target])
            documents, dropped = contexts.uses.documents, contexts.dropped
        else:
            scores = self._document_scores()
            documents, dropped = np.flatnonzero(~np.isnan(scores)), int(np.isnan(scores).sum())
        kept, caveats = self._units.complete_rows(documents, self._columns)
        incomplete, documents = len(documents) - len(kept), documents[kept]
        if contexts:
            contexts, caveats = contexts.take(kept), contexts.caveats + caveats
            scores = contexts.cosines(self.direction.vector) if self.direction else None
        elif scores is not None:
            scores = scores[documents]
        centered = columns_of([each for each in question.products if each[1:] and question.center])
        columns = tuple(
            column_at(each, documents, question.baseline.get(each.name), each.name in centered)
            for each in self._columns
        )
        design = Design(columns, question.products)
        model = Model(question, design, self.choices, documents, contexts, scores)
        prefix = "" if target == POOLED else f"For {target!r}: "
        self.caveats += [prefix + caveat for caveat in caveats + _on_tests(model)]
        self.models[target] = model
        self.dropped += dropped
        self.incomplete += incomplete

    def _document_scores(self) -> Floats:
        assert self.direction
        corpus, threads = self.question.corpus, thread_count(None)
        directions = self.direction.vector[None]
        scores, counts = document_scores(corpus, self._lookup, directions, "mean", threads)
        if caveat := coverage_caveat(counts):
            self.caveats.append(caveat)
        if np.isnan(scores).all():
            raise WordvaneError(caveat)
        return scores[:, 0]


def _on_tests(model: Model) -> list[str]:
    """Why some terms have no p-value, or one that could not have been small."""
    untestable = {name: each.reason for name, each in model.choices.items() if not each.testable}
    blind, untested = [], dict[str, list[str]]()
    for name, (term, _, units) in model.estimates.items():
        # With named units, only their own fixed effects lack an interval, as was to be expected.
        is_explained = model.question.unit or untestable.keys() & model.design.terms[name]
        if term.enumerated and (term.smallest_p or 0) > 0.05:
            blind.append(name)
        elif term.low is None and not is_explained:
            few = "are too few" if units.count < FEWEST_UNITS else "leave one side with only one"
            untested.setdefault(f"the {units} {few}", []).append(name)
    caveats = [*untestable.values()]
    for cause, names in untested.items():
        caveats.append(f"There is no interval or p-value for {quoted(names)}: {cause}.")
    too_few = f"The units are too few for {quoted(blind)} to reach p < 0.05, whatever the effect."
    return [*caveats, too_few] if blind else caveats
