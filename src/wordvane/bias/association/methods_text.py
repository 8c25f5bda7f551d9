"""How association tests were run, in the sentences of a methods paragraph."""

from collections.abc import Iterable, Mapping, Sequence

from wordvane.axes.measurement import word_sentences
from wordvane.bias.association import permutation, placebo
from wordvane.bias.association.results import SkippedTest, WeatResult, WordAssociation


def weat_sentences(results: Sequence[WeatResult], substituted: Mapping[str, str]) -> list[str]:
    """How some tests with the same settings were computed, on which words, and with what doubts."""
    first = results[0]
    p_values = _p_values(first.alternative, (each.p_method for each in results))
    sentences = [
        f"Associations were measured by WEAT [@Caliskan et al. 2017], with {p_values} and effect "
        f"sizes that divide by {_deviation(first.ddof)}."
    ]
    if any(each.interval for each in results):
        sentences.append(f"An effect size has a {first.interval_method}.")
    if matching := next(filter(None, (each.placebo_matching for each in results)), None):
        sentences.append(
            f"A test's placebo p-value compares it with {placebo.DRAWS} sets of random attribute "
            f"words, {placebo.MATCHING[matching]} (seed {first.seed})."
        )
    for result in results:
        x, y, a, b = (f"{each.label} ({len(each.words)})" for each in result.sets)
        source = f", from lists credited as: {result.source.rstrip('.')}" if result.source else ""
        sets = f"the target words {x} and {y} against {a} and {b}"
        sentences += [f"The test {result.name} set {sets}{source}.", *result.notes]
    missing = dict.fromkeys(word for each in results for word in each.missing)
    return [*dict.fromkeys(sentences), *word_sentences(list(missing), substituted)]


def battery_sentences(
    results: Sequence[WeatResult], skipped: Sequence[SkippedTest], substituted: Mapping[str, str]
) -> list[str]:
    sentences = []
    if results:
        sentences += weat_sentences(results, substituted)
        sentences.append("The p-values were corrected for the number of tests [@Holm 1979].")
    if names := ", ".join(test.name for test in skipped):
        sentences.append(f"These tests could not run, for lack of words: {names}.")
    return sentences


def wefat_procedure(
    scores: Sequence[WordAssociation], a: int, b: int, alternative: str, ddof: int
) -> str:
    return (
        f"Each of {len(scores):,} words was tested by WEFAT [@Caliskan et al. 2017], with {a} "
        f"against {b} attribute words. Its effect size is the difference of its mean cosines, over "
        f"{_deviation(ddof)} of all of them. The "
        f"{_p_values(alternative, (each.p_method for each in scores))} permute the attribute "
        "words, and are corrected for the number of words [@Holm 1979]."
    )


def _deviation(ddof: int) -> str:
    return f"the {'sample' if ddof else 'population'} standard deviation"


def _p_values(alternative: str, methods: Iterable[str]) -> str:
    """What kind of p-values, as in "two-sided permutation p-values (exact)"."""
    sides = "two-sided" if alternative == "two-sided" else f"one-sided ({alternative})"
    ways = ", or ".join(permutation.METHODS[method] for method in dict.fromkeys(methods))
    return f"{sides} permutation p-values ({ways})"
