"""Fitting each of a question's targets, and correcting their tests for being many."""

import dataclasses
import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from wordvane.axes.dictionaries import ScoringDirection
from wordvane.bias.association.permutation import holm
from wordvane.errors import WordvaneError, quoted
from wordvane.regression.model import Model, Term
from wordvane.regression.question import POOLED, Question, Sampler
from wordvane.regression.unit_inference import FEWEST_UNITS
from wordvane.util.results import Row

TESTS_A_DRAW = 10  # Holm's correction of so many tests leaves the smallest p at 1% with 999 flips.

_SMALL_P = 0.01


class Fitted(NamedTuple):
    """Each target's model, all their terms, and what a reader must be told beside them."""

    question: Question
    models: dict[str, Model]
    terms: list[Term]
    direction: ScoringDirection | None
    caveats: list[str]
    missing: list[str]
    substituted: dict[str, str]

    @property
    def subject(self) -> str:
        if POOLED not in self.models:
            return f"{len(self.models):,} target{'s' * (len(self.models) > 1)}"
        words = [w for w in self.question.targets.get(POOLED, ()) if w not in self.missing]
        return quoted(words) or "Documents' scores"


def fit_targets(question: Question) -> Fitted:
    """Of many targets, one that cannot be fitted is left out, with a caveat."""
    sampler, models, failures = Sampler(question), {}, {}
    for target in question.targets or [POOLED]:
        try:
            model = Model(question, sampler.sample(target))
            if model.estimates:
                models[target] = model
        except WordvaneError as error:
            failures[target] = error
    if not models:
        raise next(iter(failures.values()))
    terms = corrected_terms(models, lambda model: [each.term for each in model.estimates])
    caveats = [*sampler.lookup.notes]
    caveats += [f"The target {target!r} is left out. {error}" for target, error in failures.items()]
    for target, model in models.items():
        prefix = "" if target == POOLED else f"For {target!r}: "
        caveats += [prefix + caveat for caveat in (*model.sample.caveats, *_on_tests(model))]
    floors = [term.smallest_p for term in terms if term.p_holm and term.smallest_p]
    if floors and min(floors) <= 0.05 < min(floors) * len(floors):
        caveats += ["The units or flips are too few for any p_holm to fall below 0.05."]
    question = dataclasses.replace(question, matrix=sampler.transform)
    lookups = (sampler.missing, sampler.substituted)
    return Fitted(
        question, models, terms, sampler.direction, list(dict.fromkeys(caveats)), *lookups
    )


def term_rows(terms: Iterable[Term]) -> Iterator[Row]:
    """A record for each term, with the keys that its kind of regression has."""
    for term in terms:
        size = ("squared_norm", "corrected") if term.estimate is None else ("estimate", "std_error")
        keys = ["term", *size, "low", "high", "p_value"]
        keys = ["target", *keys, "p_holm"] if term.target else keys
        yield {key: getattr(term, key) for key in (*keys, "unit", "units", "uses")}


def corrected_terms(
    models: Mapping[str, Model], terms_of: Callable[[Model], Sequence[Term]]
) -> list[Term]:
    """Every model's terms. If there are named targets, all the p-values are one family."""
    found = {target: terms_of(model) for target, model in models.items()}
    if POOLED in found:
        return list(found[POOLED])
    # The correction multiplies the smallest p by the number of tests, so it must be that exact.
    draws = math.ceil(sum(map(len, found.values())) / TESTS_A_DRAW)
    for target, model in models.items():
        drawn = [term for term in found[target] if term.smallest_p and not term.enumerated]
        if draws > 1 and any((term.p_value or 1) <= _SMALL_P for term in drawn):
            more = (model.question.permutations + 1) * draws - 1
            question = dataclasses.replace(model.question, permutations=more)
            found[target] = terms_of(Model(question, model.sample))
    terms = [term._replace(target=target) for target, own in found.items() for term in own]
    corrected = iter(holm([term.p_value for term in terms if term.p_value is not None]))
    return [
        term if term.p_value is None else term._replace(p_holm=next(corrected)) for term in terms
    ]


def _on_tests(model: Model) -> list[str]:
    """Why some terms have no p-value, or one that could not have been small."""
    inferences, design = model.sample.inferences, model.sample.design
    caveats = [each.reason for each in inferences.values() if not each.testable]
    causes: dict[str, list[str]] = {}
    for (term, _, units), product in zip(model.estimates, design.term_products, strict=True):
        # With named units, only their own fixed effects lack an interval, as was to be expected.
        is_explained = model.question.unit or not all(inferences[name].testable for name in product)
        cause = ""
        if term.enumerated and (term.smallest_p or 0) > 0.05:
            cause = "The units are too few for {} to reach p < 0.05, whatever the effect."
        elif term.low is None and not is_explained:
            few = "are too few" if units.count < FEWEST_UNITS else "leave one side with only one"
            cause = f"There is no interval or p-value for {{}}: the {units} {few}."
        if cause:
            causes.setdefault(cause, []).append(term.term)
    return caveats + [cause.replace("{}", quoted(terms), 1) for cause, terms in causes.items()]
