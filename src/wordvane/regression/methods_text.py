"""A regression in sentences: for a paper's methods, and above its table."""

from wordvane.axes.dictionaries import ScoringDirection
from wordvane.axes.scoring import METHOD_SENTENCES
from wordvane.errors import quoted
from wordvane.regression.fitting import POOLED, TESTS_A_DRAW, Fitted
from wordvane.vectors.core import data_of
from wordvane.vectors.methods_text import corpus_sentences, vector_sentences


def regression_sentences(fitted: Fitted) -> list[str]:
    question, facts = fitted.question, fitted.question.corpus.describe()
    formula = " + ".join(":".join(product) for product in question.products)
    outcomes = "scores" if not question.targets else "cosines" if fitted.direction else "uses"
    source = " [@Rodriguez et al. 2023]" if question.targets else ""
    scored = [METHOD_SENTENCES["mean"], f"{fitted.uses:,} documents were scored."]
    return [
        *corpus_sentences(facts, question.corpus.tokenizer.to_dict()),
        *vector_sentences(data_of(question.vectors), corpus=facts),
        *(fitted.direction.sentences if fitted.direction else []),
        *(_embedding(fitted) if question.targets else scored),
        f"The {outcomes} were regressed on {formula}{source}{against(fitted, ', ')}.",
        *design_sentences(fitted),
        *_inference(fitted),
        *fitted.caveats,
    ]


def against(fitted: Fitted, opening: str) -> str:
    """The levels that others are compared with. A target that lacks the first level has another."""
    columns = (column for model in fitted.models.values() for column in model.design.columns)
    levels = ", ".join(dict.fromkeys(column.labels[0] for column in columns if column.levels))
    return f"{opening}against {levels}" if levels else ""


def along(direction: ScoringDirection | None) -> str:
    if direction is None:
        return ""
    if direction.poles is None:
        return f" along the dictionary {direction.name}"
    return f" along {direction.name}, from {direction.poles[1]} (-) to {direction.poles[0]} (+)"


def design_sentences(fitted: Fitted) -> list[str]:
    """What the slopes are for, each column's unit and why, and what was left out."""
    question, (model, *others), sentences = fitted.question, fitted.models.values(), []
    for column in model.design.columns:
        if column.is_date:
            sentences.append(f"Slopes of {column.name} are for a year.")
        if column.center:
            mean = " for each target" if others else f", {column.cell_of(column.center)}"
            sentences.append(f"What interacts with {column.name} is taken at its mean{mean}.")
    for name, choice in fitted.choices.items():
        found = [str(each) for each in model.units_of([name])]
        if others:  # Each target has its own number of units.
            found = [counted.partition(" ")[2] for counted in found]
        units = " and on ".join(found)
        if question.unit:
            sentences.append(f"All terms were tested on {units}, as specified.")
        elif choice.testable and not question.independent_uses:
            sentences.append(f"{name} was tested on {units}: {choice.reason}")
    if len(question.products[-1]) > 1 and not (question.unit or question.independent_uses):
        sentences.append("An interaction takes the units of all its columns.")
    if any(each.units_of(p)[1:] for each in (model, *others) for p in question.products):
        sentences.append(
            "With several units, a term has the estimate and weights of the one with the largest "
            "p, and an interval that spans those of all."
        )
    empty = "with no context" if question.targets else "with no known word"
    counts = {empty: fitted.dropped, "with a missing cell": fitted.incomplete}
    if lost := ", ".join(f"{count:,} {cause}" for cause, count in counts.items() if count):
        sentences.append(f"{'Uses' if question.targets else 'Documents'} left out: {lost}.")
    return list(dict.fromkeys(sentences))


def _embedding(fitted: Fitted) -> list[str]:
    question, record = fitted.question, fitted.question.matrix.record
    words = "; ".join(
        quoted(fitted.words(target), 50) + ("" if target == POOLED else f" for {target}")
        for target in fitted.models
    )
    mapped = ", times an à la carte transform [@Khodak et al. 2018] that was"
    given = f"fitted on a corpus of {record['tokens']:,} tokens" if record else "given"
    ends = {"none": "", "fitted": f"{mapped} fitted on the corpus", "given": f"{mapped} {given}"}
    sentences = [
        f"Each of {fitted.uses:,} uses ({words}) was embedded as the mean vector of the "
        f"{question.window} tokens on each side{ends[question.transform_kind]}."
    ]
    if record and record["too_few"]:
        sentences.append(f"Only {record['words']:,} words, too few, served to fit it.")
    if fitted.direction:
        sentences.append(f"A use's outcome is its cosine{along(fitted.direction)}.")
    return sentences


def _inference(fitted: Fitted) -> list[str]:
    question, level = fitted.question, f"{100 * fitted.question.level:g}% intervals"
    sentences = [
        "Uses were taken as independent, with HC1 errors."
        if question.independent_uses
        else "Each unit weighed the same, and errors were clustered by unit with CR2 "
        "[@Bell and McCaffrey 2002]."
    ]
    if fitted.direction:
        figures = f"{level} and p-values" if question.permutations else level
        sentences.append(f"{figures} use Student's t with Bell and McCaffrey's degrees of freedom.")
    else:
        flips = f"{question.permutations:,} random sign flips (seed {question.seed})"
        flips = "all sign flips" if all(term.enumerated for term in fitted.terms) else flips
        test = f", and p-values from {flips} of the units' residuals"
        sentences += [
            "A coefficient's squared norm was corrected by subtracting its squared standard "
            "errors [@Green et al. 2025].",
            f"{level} come from a jackknife over units{test if question.permutations else ''}.",
        ]
    if tests := sum(term.p_holm is not None for term in fitted.terms):
        more = tests > TESTS_A_DRAW and not fitted.direction
        again = ", after the smallest were drawn again with more flips" if more else ""
        sentences.append(f"The {tests:,} p-values were corrected together [@Holm 1979]{again}.")
    return sentences
