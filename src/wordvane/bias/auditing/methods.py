"""How an audit was made, in the sentences and citations that a paper needs."""

from collections.abc import Sequence

from wordvane.bias.auditing.results import Audit
from wordvane.bias.concepts import GENDER
from wordvane.bias.debiasing.extremes import EXTREME
from wordvane.bias.debiasing.protected_words import COMMON
from wordvane.bias.debiasing.record import METHODS, debiasing_steps
from wordvane.io.files import PathLike

_PAPERS = {
    "weat": "Caliskan, Bryson and Narayanan 2017. Semantics derived automatically from language "
    "corpora contain human-like biases. Science 356: 183-186.",
    "hard": "Bolukbasi, Chang, Zou, Saligrama and Kalai 2016. Man is to computer programmer as "
    "woman is to homemaker? Debiasing word embeddings. NeurIPS.",
    "probes": "Gonen and Goldberg 2019. Lipstick on a pig: debiasing methods cover up systematic "
    "gender biases in word embeddings but do not remove them. NAACL.",
    "mean direction": "Kozlowski, Taddy and Evans 2019. The geometry of culture. American "
    "Sociological Review 84: 905-949.",
    "inlp": "Ravfogel, Elazar, Gonen, Twiton and Goldberg 2020. Null it out: guarding protected "
    "attributes by iterative nullspace projection. ACL.",
    "leace": "Belrose, Schneider-Joseph, Ravfogel, Cotterell, Raff and Biderman 2023. LEACE: "
    "perfect linear concept erasure in closed form. NeurIPS.",
}


def debiasing_method(audit: Audit) -> str | None:
    """How the last set of vectors was debiased, if its metadata says."""
    steps = debiasing_steps(audit.provenance[-1].metadata)
    return steps[-1].method if steps else None


def description(audit: Audit) -> list[str]:
    found, settings = audit.direction, audit.settings
    how = "first principal components" if found.method == "pca" else "mean differences"
    sentences = [
        f"The {len(found.basis)}-dimensional subspace of {found.concept} comes from the {how} of "
        f"{len(found.groups)} defining groups at unit length. Direct bias is the mean absolute "
        "cosine with it.",
        "Association tests are WEATs with two-sided permutation p-values and Holm's correction. "
        "Effect sizes use the sample deviation, and their 95% intervals come from "
        "the noncentral t distribution, with the vectors held fixed.",
    ]
    if method := METHODS.get(debiasing_method(audit) or ""):
        sentences.insert(0, f"The vectors were changed by {method}.")
    if audit.probes:
        excluded = settings["fitted_words_kept_out"]
        sentences += [
            f"The probes use {settings['probed_words']:,} unprotected words from the {COMMON:,} "
            "commonest, labelled by their leaning in the first set of vectors"
            + (f"; {excluded:,} that an eraser was fitted on are kept out. " if excluded else ". ")
            + f"Of up to {EXTREME:,} extreme words, k-means clusters up to 500 a pole, and "
            "logistic regression and an RBF support vector machine train on as many and are tested "
            "on the rest. For up to 1,000 words, the leaning is correlated with the poles' shares "
            "of up to 100 neighbours.",
            f"Each of {settings['placebos']} placebos labels the words by the difference of random "
            "words, removes that direction exactly, and runs the same probes.",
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


def citations(audit: Audit) -> list[str]:
    used = {"hard", debiasing_method(audit), f"{audit.direction.method} direction"}
    used |= {"weat" * bool(audit.battery.results), "probes" * bool(audit.probes)}
    return [paper for key, paper in _PAPERS.items() if key in used]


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
