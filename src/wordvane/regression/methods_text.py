"""A regression in sentences: for a paper's methods, and above its table."""

from collections.abc import Sequence

from wordvane.axes.dictionaries import ScoringDirection
from wordvane.axes.scoring import METHOD_SENTENCES
from wordvane.errors import quoted
from wordvane.regression.model import Model
from wordvane.regression.question import POOLED
from wordvane.regression.targets import TESTS_A_DRAW, Fitted
from wordvane.regression.units import Units
from wordvane.vectors.core import data_of
from wordvane.vectors.methods_text import corpus_sentences, vector_sentences


def regression_sentences(fitted: Fitted) -> list[str]:
    models = list(fitted.models.values())
    question, facts = fitted.question, fitted.question.corpus.describe()
    formula = " + ".join(":".join(product) for product in question.products)
    outcomes = "scores" if not question.targets else "cosines" if fitted.direction else "uses"
    return [
        *corpus_sentences(facts, question.corpus.tokenizer.to_dict()),
        *vector_sentences(data_of(question.vectors), corpus=facts),
        *(fitted.direction.sentences if fitted.direction else []),
        *_outcome(fitted),
        f"The {outcomes} were regressed on {formula}"
        f"{' (Rodriguez et al. 2023)' if question.targets else ''}"
        f"{f', against {against}' if (against := baselines(models)) else ''}.",
        *scale_sentences(models),
        *unit_sentences(models),
        *_inference(fitted),
        *fitted.caveats,
    ]


def baselines(models: Sequence[Model]) -> str:
    """The levels that others are compared with. A target that lacks the first level has another."""
    columns = (column for model in models for column in model.sample.design.columns)
    return ", ".join(
        dict.fromkeys(f"{each.name}={each.levels[0]}" for each in columns if each.levels)
    )


def direction_text(direction: ScoringDirection) -> str:
    if direction.poles is None:
        return f"the dictionary {direction.name}"
    return f"{direction.name}, from {direction.poles[1]} (-) to {direction.poles[0]} (+)"


def scale_sentences(models: Sequence[Model]) -> list[str]:
    """What a date's slope is for, and where the terms that interact with a number are taken."""
    sentences = []
    for column in models[0].sample.design.columns:
        if column.is_date:
            sentences.append(f"Slopes of {column.name} are for a year.")
        if column.center:
            mean = f", {column.cell_of(column.center)}" if len(models) == 1 else " for each target"
            sentences.append(f"What interacts with {column.name} is taken at its mean{mean}.")
    return sentences


def unit_sentences(models: Sequence[Model], *, named: bool = True) -> list[str]:
    """Each column's unit, and why. Only with `named` are the user's own units described."""
    model = models[0]
    question, design = model.question, model.sample.design
    if question.independent_uses or (question.unit and not named):
        return []

    def units(columns: Sequence[str]) -> str:
        found = model.units_of(columns)
        return " and on ".join(map(str if len(models) == 1 else _uncounted, found))

    crosses = any(each.units_of(product)[1:] for each in models for product in question.products)
    crossing = [
        "With several units, a term has the estimate and weights of the one with the largest p, "
        "and an interval that spans those of all."
    ] * crosses
    if question.unit:
        return [f"All terms were tested on {units(design.products[0])}, as specified.", *crossing]
    sentences = [
        f"{name} was tested on {units([name])}: {inference.reason}"
        for name, inference in model.sample.inferences.items()
        if inference.testable
    ]
    if any(len(product) > 1 for product in design.products):
        sentences.append("An interaction takes the units of all its columns.")
    return sentences + crossing


def left_out(models: Sequence[Model]) -> str:
    empty = "with no context" if models[0].question.targets else "with no known word"
    counts = {
        empty: sum(model.sample.dropped for model in models),
        "with a missing cell": sum(model.sample.incomplete for model in models),
    }
    return ", ".join(f"{count:,} {cause}" for cause, count in counts.items() if count)


def _uncounted(units: Units) -> str:
    return str(units).partition(" ")[2]


def _outcome(fitted: Fitted) -> list[str]:
    models = list(fitted.models.values())
    question, transform = fitted.question, fitted.question.matrix
    uses, lost = sum(len(model.sample.documents) for model in models), left_out(models)
    if transform is None:
        lost = f" Left out were {lost}." if lost else ""
        return [METHOD_SENTENCES["mean"], f"{uses:,} documents were scored.{lost}"]
    words = "; ".join(
        quoted([w for w in question.targets[target] if w not in fitted.missing], 50)
        + ("" if target == POOLED else f" for {target}")
        for target in fitted.models
    )
    mapped = ""
    if question.transform_kind != "none":
        mapped = ", times an à la carte transform (Khodak et al. 2018) that was "
        if question.transform_kind == "fitted":
            mapped += "fitted on the corpus"
        elif transform.record:
            mapped += f"fitted on a corpus of {transform.record['tokens']:,} tokens"
        else:
            mapped += "given"
    sentences = [
        f"Each of {uses:,} uses ({words}) was embedded as the mean vector of the "
        f"{question.window} tokens on each side{mapped}."
    ]
    if transform.record and transform.record["too_few"]:
        sentences.append(f"Only {transform.record['words']:,} words, too few, served to fit it.")
    if lost:
        sentences.append(f"Uses were left out: {lost}.")
    if fitted.direction:
        sentences.append(f"A use's outcome is its cosine with {direction_text(fitted.direction)}.")
    return sentences


def _inference(fitted: Fitted) -> list[str]:
    question, terms = fitted.question, fitted.terms
    level = f"{100 * question.level:g}% intervals"
    sentences = [
        "Uses were taken as independent, with HC1 errors."
        if question.independent_uses
        else "Each unit weighed the same, and errors were clustered by unit with CR2 (Bell and "
        "McCaffrey 2002)."
    ]
    if fitted.direction:
        both = " and p-values" if question.permutations else ""
        sentences.append(
            f"{level}{both} use Student's t with Bell and McCaffrey's degrees of freedom."
        )
    else:
        flips = flips_text(question.permutations, question.seed)
        flips = "all sign flips" if all(term.enumerated for term in terms) else flips
        test = (
            f", and p-values from {flips} of the units' residuals" if question.permutations else ""
        )
        sentences += [
            "A coefficient's squared norm was corrected by subtracting its squared standard "
            "errors (Green et al. 2025).",
            f"{level} come from a jackknife over units{test}.",
        ]
    if tests := sum(term.p_holm is not None for term in terms):
        more = tests > TESTS_A_DRAW and not fitted.direction
        sentences.append(
            f"The {tests:,} p-values were corrected together (Holm 1979)"
            f"{', after the smallest were drawn again with more flips' if more else ''}."
        )
    return sentences


def flips_text(permutations: int, seed: int) -> str:
    return f"{permutations:,} random sign flips (seed {seed})"
