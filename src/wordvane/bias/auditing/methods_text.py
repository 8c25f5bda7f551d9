"""How an audit was made, in the sentences and citations that a paper needs."""

from collections.abc import Sequence

from wordvane.bias.association import placebo
from wordvane.bias.auditing.direct_bias import RANDOM_CONCEPTS
from wordvane.bias.auditing.results import Audit
from wordvane.bias.concepts import GENDER
from wordvane.bias.debiasing.extreme_words import EXTREME
from wordvane.bias.debiasing.metadata import METHODS, SHORT_NAMES, debiasing_steps
from wordvane.bias.debiasing.protected_words import COMMON
from wordvane.io.files import PathLike


def description(audit: Audit) -> list[str]:
    found, settings = audit.direction, audit.settings
    how = "first principal components" if found.method == "pca" else "mean differences"
    how += " (Kozlowski et al. 2019)" * (found.method == "mean")
    sentences = [
        f"The {len(found.basis)}-dimensional subspace of {found.concept} comes from the {how} of "
        f"{len(found.groups)} defining groups at unit length. Direct bias (Bolukbasi et al. "
        f"2016) is the mean absolute cosine with it, "
        f"and is compared with {RANDOM_CONCEPTS} concepts of as many random words.",
    ]
    for source in reversed(audit.provenance):
        if steps := [METHODS[step.method] for step in debiasing_steps(source.metadata)]:
            which = {"before": "first set of ", "after": "second set of "}.get(source.label, "")
            sentences.insert(0, f"The {which}vectors came from {', and then '.join(steps)}.")
    if audit.battery.results:
        apart = bool(audit.concept_tests and audit._other_tests)
        sentences.append(
            "Association tests are WEATs (Caliskan et al. 2017) with two-sided permutation "
            "p-values and Holm's correction"
            + f", for the tests of {found.concept} and for the others apart"
            * apart
            + ". Effect sizes use the sample deviation, and their 95% intervals come from the "
            "noncentral t distribution, with the attributes and the vectors held fixed."
        )
    if matching := next(filter(None, (each.placebo_matching for each in audit.battery)), None):
        sentences.append(
            f"A test's placebos are {placebo.DRAWS} sets of random attribute words, "
            f"{placebo.MATCHING[matching]}. Its evidence is called clear if the larger of its "
            "p-value and its placebo p-value is below .05 after Holm's correction."
        )
    if audit.concept_tests and audit.preservation:
        sentences.append(
            "A test is said to fall or rise if its mean difference changes by a factor of over "
            "1.25, and a permutation test of the target words' changes gives p < .05."
        )
    if audit.probes:
        excluded = settings["fitted_words_kept_out"]
        sentences += [
            "The probes (Gonen and Goldberg 2019) "
            f"use {settings['probed_words']:,} unprotected words from the {COMMON:,} "
            "commonest, labelled by their leaning in the first set of vectors"
            + (f"; {excluded:,} that an eraser was fitted on are kept out. " if excluded else ". ")
            + f"Of up to {EXTREME:,} extreme words, k-means clusters up to 500 a pole, and "
            "logistic regression and an RBF support vector machine train on as many and are tested "
            "on the rest. For up to 1,000 words, the leaning is correlated with the poles' shares "
            "of up to 100 neighbours.",
            f"Each of {settings['placebos']} placebos labels the words by the difference of random "
            f"words, {_placebo_treatment(audit)}, and runs the same probes.",
        ]
    if kept := audit.preservation:
        sentences.append(
            f"Neighbours kept are those of {kept.sampled:,} random words, among the shared words "
            f"of the {COMMON:,} commonest."
        )
    if audit.benchmarks:
        sentences.append(
            f"Benchmarks are scored by Spearman's correlation, or by 3CosAdd among the {COMMON:,} "
            "commonest words. Items with a missing word are left out."
        )
    return [*sentences, f"Computed by wordvane {settings['version']}, seed {settings['seed']}."]


def _placebo_treatment(audit: Audit) -> str:
    if not (steps := audit.settings["placebo_treatment"]):
        return "removes nothing"
    if not audit.treatment:
        return "removes that direction exactly"
    return f"takes that direction out by {' and then '.join(SHORT_NAMES[s] for s in steps)}"


def python_call(audit: Audit, has_tests: bool, has_words: bool, paths: Sequence[PathLike]) -> str:
    given = {
        "after": audit.preservation is not None,
        "concept": audit.concept != GENDER,
        "tests": has_tests,
        "words": has_words,
    }
    options = [f"{name}={name}" for name, is_given in given.items() if is_given]
    options += [f"benchmarks={list(map(str, paths))}"] if paths else []
    keys = ("direction", "placebos", "case", "unknown", "seed")
    options += [f"{key}={audit.settings[key]!r}" for key in keys]
    return f"wordvane.bias.audit(vectors, {', '.join(options)})"
