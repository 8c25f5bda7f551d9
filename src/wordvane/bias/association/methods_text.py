"""The sentences of a methods paragraph on association tests."""

from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING

from wordvane.axes.measurement import word_sentences
from wordvane.bias.association import permutation, placebo

if TYPE_CHECKING:
    from wordvane.bias.association.results import WeatResult


def procedure_sentences(results: Sequence["WeatResult"]) -> list[str]:
    """How some tests with the same settings were computed."""
    first = results[0]
    p_values = p_values_phrase(first.alternative, (each.p_method for each in results))
    sentences = [
        f"Associations were measured by WEAT [@Caliskan et al. 2017], with {p_values} and effect "
        f"sizes that divide by {deviation_phrase(first.ddof)}."
    ]
    if any(each.interval for each in results):
        sentences.append(f"An effect size has a {first.interval_method}.")
    if matching := next(filter(None, (each.placebo_matching for each in results)), None):
        sentences.append(
            f"A test's placebo p-value compares it with {placebo.DRAWS} sets of random attribute "
            f"words, {placebo.MATCHING[matching]} (seed {first.seed})."
        )
    return sentences


def list_sentences(results: Sequence["WeatResult"], substituted: Mapping[str, str]) -> list[str]:
    """On which words some tests ran, and with what doubts."""
    sentences = []
    for result in results:
        x, y, a, b = (f"{each.label} ({len(each.words)})" for each in result.sets)
        source = f", from lists credited as: {result.source.rstrip('.')}" if result.source else ""
        sets = f"the target words {x} and {y} against {a} and {b}"
        sentences += [f"The test {result.name} set {sets}{source}.", *result.notes]
    missing = dict.fromkeys(word for each in results for word in each.missing)
    return [*dict.fromkeys(sentences), *word_sentences(list(missing), substituted)]


def deviation_phrase(ddof: int) -> str:
    return f"the {'sample' if ddof else 'population'} standard deviation"


def p_values_phrase(alternative: str, methods: Iterable[str]) -> str:
    """What kind of p-values, as in "two-sided permutation p-values (exact)"."""
    sides = "two-sided" if alternative == "two-sided" else f"one-sided ({alternative})"
    ways = ", or ".join(permutation.METHODS[method] for method in dict.fromkeys(methods))
    return f"{sides} permutation p-values ({ways})"
