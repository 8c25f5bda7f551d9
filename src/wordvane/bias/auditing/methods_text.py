"""How an audit was made, in the sentences and citations that a paper needs."""

from collections.abc import Sequence

from wordvane.bias.association.methods_text import list_sentences, procedure_sentences
from wordvane.bias.auditing.direct_bias import RANDOM_CONCEPTS
from wordvane.bias.auditing.findings import UNCHANGED
from wordvane.bias.auditing.prose import treatment_name
from wordvane.bias.auditing.results import Audit, batteries_of, other_tests
from wordvane.bias.debiasing.api import debiasing_steps
from wordvane.bias.debiasing.word_choice import COMMON, EXTREME
from wordvane.inputs.words import is_path
from wordvane.io.files import PathLike
from wordvane.vectors.methods_text import cited_name


def description(audit: Audit, anew: list[str]) -> list[str]:
    """The sentences that follow those on the first set. `anew` is how the second was made."""
    settings, sentences = audit.settings, []
    for second in audit.provenance[1:]:
        steps = [cited_name(step["method"]) for step in debiasing_steps(second.metadata)]
        made = f", which came from {', and then '.join(steps)}" if steps else ""
        sentences.append(
            f"They were compared with a second set of {second.words:,} words in {second.dim} "
            f"dimensions{made}."
        )
        sentences += [f"Of the second set: {' '.join(anew)}"] * bool(anew)
    sentences += audit.direction.definition()
    sentences.append(
        "Direct bias [@Bolukbasi et al. 2016] is the mean absolute cosine with that subspace of "
        f"{audit.direct_bias.measured:,} {audit.direct_bias.description}, and is compared with "
        f"{RANDOM_CONCEPTS} concepts of as many random words."
    )
    sentences += _tests(audit)
    if audit.preservation:
        sentences.append(
            f"A measure is said to change only if it moves by a factor of over {UNCHANGED} and the "
            "words' own changes give p < .05, on the words that both sets have: by a permutation "
            "test for a test's gap, and by a sign-flip test for direct bias and the probes, with "
            "Holm's correction among the tests and among the probes."
        )
    if audit.probes:
        excluded = settings["fitted_words_kept_out"]
        sentences += [
            "The probes [@Gonen and Goldberg 2019] "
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
    seed = f"The seed of all random choices was {settings['seed']}."
    return list(dict.fromkeys([*sentences, *audit.notes, seed]))


def _tests(audit: Audit) -> list[str]:
    results = [result for battery in batteries_of(audit) for result in battery]
    own = [result for result in results if result.name in audit.concept_tests]
    sentences = []
    if results:
        apart = f", among the tests of {audit.concept.name} and among the others"
        sentences += procedure_sentences(results) + list_sentences(own or results, {})
        sentences.append(
            "The p-values were corrected for the number of tests [@Holm 1979]"
            f"{apart * bool(audit.concept_tests and other_tests(audit))}. A test's evidence is "
            "called clear if the larger of its p-value and its placebo p-value is then below .05."
        )
    for reason in ("could not run", "zero by construction"):
        if names := [f.name for f in audit.findings if reason in (f.reason, f.reason_after)]:
            sentences.append(f"Counted as no evidence ({reason}): {', '.join(names)}.")
    return sentences


def _placebo_treatment(audit: Audit) -> str:
    if not (steps := audit.settings["placebo_treatment"]):
        return "removes nothing"
    if not audit.treatment:
        return "removes that direction exactly"
    return f"takes that direction out by {treatment_name(steps)}"


def python_call(audit: Audit, given: Sequence[str], paths: Sequence[PathLike]) -> str:
    options = [f"{name}={name}" for name in given]
    files = list(map(str, paths)) if all(map(is_path, paths)) else "benchmarks"
    options += [f"benchmarks={files}"] if paths else []
    keys = ("direction", "placebos", "case", "unknown", "seed")
    options += [f"{key}={audit.settings[key]!r}" for key in keys]
    return f"wordvane.bias.audit(vectors, {', '.join(options)})"
