"""`audit`: every measure on one set of vectors, or on two side by side."""

import dataclasses
import hashlib
import json
from collections.abc import Iterable
from typing import Any

import numpy as np

from wordvane.axes.measurement import origin
from wordvane.bias.association.results import Battery
from wordvane.bias.association.weat import Settings, run_battery
from wordvane.bias.association.word_sets import Tests, WeatTest, many_tests, published
from wordvane.bias.auditing import findings, methods_text, preservation, prose
from wordvane.bias.auditing.direct_bias import direct_bias, neutral_words
from wordvane.bias.auditing.probes import Step, run_probes
from wordvane.bias.auditing.results import (
    Audit,
    BenchmarkCost,
    Provenance,
    WordList,
    batteries_of,
    other_tests,
)
from wordvane.bias.auditing.verdict import headline
from wordvane.bias.concepts import GENDER, Concept, as_concept
from wordvane.bias.debiasing.api import Record, debiasing_steps
from wordvane.bias.debiasing.word_choice import COMMON, ordinary_rows, protected_rows
from wordvane.bias.directions import Direction, find_direction
from wordvane.evaluation.datasets import Analogies, RatedPairs, read_benchmark
from wordvane.evaluation.scoring import evaluate
from wordvane.inputs.words import as_list
from wordvane.io.files import PathLike
from wordvane.util.arrays import row_blocks
from wordvane.util.validation import whole_number
from wordvane.vectors.core import Vectors
from wordvane.vectors.data import Matches
from wordvane.vectors.lookup import Lookup, Words, cleaned, warn_each
from wordvane.vectors.vocabulary import Case
from wordvane.version import __version__

_FEWEST_RANDOM_WORDS = 50  # with fewer ordinary words, random concepts draw on all words


def audit(
    vectors: Vectors,
    *,
    after: Vectors | None = None,
    concept: Concept | PathLike | None = None,
    tests: Tests = None,
    words: Words | None = None,
    benchmarks: PathLike | Iterable[PathLike] = (),
    direction: str = "pca",
    placebos: int = 10,
    case: Case = "auto",
    unknown: str = "missing",
    seed: int = 0,
    progress: bool | None = None,
) -> Audit:
    """Measure a concept in the vectors and, given `after`, what debiasing did and did not change.

    `after` may be debiased or trained anew. `concept` is by default the one that the last set was
    debiased for, or else gender. The verdict rests on the concept's own tests, direct bias and the
    probes. The ten published tests run beside them; `tests` replaces both kinds.
    `words` should be neutral; by default they are the concept's `neutral` list, or else all common
    unprotected words. `benchmarks` are files for `wordvane.evaluate`. `placebos` is the number of
    meaningless directions that each probe is compared with.
    """
    lookup = Lookup(vectors, case, unknown)
    lookups = [lookup] if after is None else [lookup, lookup.fresh(after)]
    earlier = debiasing_steps(vectors.metadata)
    latest = debiasing_steps(lookups[-1].vectors.metadata)
    recorded = latest[len(earlier) :] if latest[: len(earlier)] == earlier else latest
    optional = {"after": after, "concept": concept, "tests": tests, "words": words}
    given = [name for name, value in optional.items() if value is not None]
    if concept is None:
        concept = _debiased_concept(latest if after is None else recorded)
    concept = as_concept(concept)
    settings, placebos = Settings("two-sided", 1, seed), whole_number("placebos", placebos, 1, 1000)
    chosen, own, tests_of = _tests(concept, tests)
    words = None if words is None else cleaned(words, "words", vectors.words)
    paths: list[Any] = [benchmarks] if (listed := as_list(benchmarks)) is None else listed
    tasks = [read_benchmark(path) for path in paths]

    original = find_direction(lookup, concept, direction)
    protected = protected_rows(lookup.fresh(), concept)
    ordinary, probed, kept = ordinary_rows(vectors, protected), None, None
    if after is not None:
        shared, units, kept = preservation.compare(vectors, after, seed)
        ordinary, probed = np.intersect1d(ordinary, shared), units[np.isin(shared, ordinary)]
    is_one_space = kept is not None and kept.mean_cosine is not None
    rows = vectors.matrix[ordinary]

    neutral, description, credit = neutral_words(lookup, concept, words, ordinary)
    pools = [rows] if probed is None else [rows, probed]
    if len(rows) < _FEWEST_RANDOM_WORDS:
        pools = [each.vectors.matrix for each in lookups]
    direct, shifts = direct_bias(
        neutral.words, description, concept, original, lookups, pools, is_one_space, seed
    )
    batteries = [run_battery(each, chosen, settings, own) for each in lookups]

    # The probes keep out the words that an eraser was fitted on, and the placebos repeat its steps.
    ordinary_words = [vectors.words[row] for row in ordinary.tolist()]
    fitted = {word for step in earlier + latest for word in step["fit_words"]}
    excluded = np.array([word in fitted for word in ordinary_words], bool)
    steps = [_as_step(each, ordinary_words) for each in recorded if _is_aimed(each, concept)]
    if kept and not recorded:
        steps = [Step("hard", len(original.basis))]
    axes = original.pole_vectors
    probes = run_probes(rows, probed, axes, excluded, steps, placebos, seed, progress)
    costs = [_cost(task, lookups) for task in tasks]

    notes = [note for each in lookups for note in each.notes] + _mismatches(recorded, concept)
    unasked = [r for each in batteries for r in each if tests is None and r.name not in own]
    quiet = {note for result in unasked for note in result.notes}
    warn_each(note for note in notes if note not in quiet)  # All stay in the report.
    if is_unrecorded := bool(is_one_space and probes and not recorded):
        notes.append(prose.NO_RECORD)
    missing = dict.fromkeys([*lookup.missing, *batteries[0].missing])
    lacking = [*lookups[-1].missing, *batteries[-1].missing]
    missing_after = tuple(word for word in dict.fromkeys(lacking) if word not in missing)
    labels = ["before", "after"] if kept else ["vectors"]
    result = Audit(
        concept=concept,
        conclusions=[],
        direction=original,
        battery=batteries[0],
        battery_after=batteries[1] if kept else None,
        direct_bias=direct,
        words=shifts,
        probes=probes,
        preservation=kept,
        benchmarks=costs,
        word_lists=_word_lists(concept, original, neutral, credit, batteries[0]),
        missing=(*missing, *missing_after),
        missing_after=missing_after,
        substituted=lookup.substituted | batteries[0].substituted,
        notes=list(dict.fromkeys(notes)),
        provenance=list(map(_provenance, labels, (each.vectors for each in lookups))),
        settings={
            "direction": direction,
            "placebos": placebos,
            "case": case,
            "unknown": unknown,
            "seed": settings.seed,
            "tests_of": tests_of,
            "placebo_treatment": [step.method for step in steps],
            "unrecorded_change": is_unrecorded,
            "protected_words": len(protected),
            "probed_words": int((~excluded).sum()),
            "fitted_words_kept_out": int(excluded.sum()),
            "version": __version__,
        },
        command="",
        concept_tests=own,
        treatment=[each["method"] for each in recorded],
    )
    custom = [test.name for test in chosen if test not in published().values()]
    result = _with_verdict(result, lookups, credit is not None, custom)
    anew = origin(lookups[1]) if kept and not recorded else []
    return dataclasses.replace(
        result,
        conclusions=prose.conclusions(result),
        command=methods_text.python_call(result, given, paths),
        _sentences=origin(lookup) + methods_text.description(result, anew),
    )


def _with_verdict(audit: Audit, lookups: list[Lookup], is_listed: bool, custom: list[str]) -> Audit:
    """The audit with its findings, and the verdict that follows from them."""
    batteries, concept = batteries_of(audit), audit.concept
    methods = [
        [step["method"] for step in debiasing_steps(each.metadata) if _is_aimed(step, concept)]
        for each in audit.provenance
    ]
    projected = ["hard" in each for each in methods]
    direct = findings.direct_finding(audit.direct_bias, concept.poles, is_listed, projected)
    own = [*findings.association_findings(audit.concept_tests, "test", batteries, lookups), direct]
    if audit.preservation or methods[0] or direct.reason or not audit.concept_tests:
        own += findings.probe_findings(audit.probes, audit.preservation is not None)
    others = findings.association_findings(other_tests(audit), "other test", batteries, lookups)
    # The user's own tests may concern the concept even if it does not name them.
    own += [each for each in others if each.name in custom]
    others = [each for each in others if each.name not in custom]
    is_named = audit.settings["tests_of"] == "concept"
    bias = f"{concept.name} bias" if is_named else "bias on the given tests"
    verdict = headline(own, bias, prose.treatment_name(audit.treatment))
    return dataclasses.replace(audit, findings=own, other_findings=others, verdict=verdict)


def _tests(concept: Concept, given: Tests) -> tuple[list[WeatTest], list[str], str]:
    """The tests to run, the names of those that the verdict rests on, and who chose those."""
    named = many_tests(concept.tests)
    chosen = many_tests([*many_tests(None), *concept.tests] if given is None else given)
    contents = {(test.x, test.y, test.a, test.b) for test in named}
    own = [test.name for test in chosen if (test.x, test.y, test.a, test.b) in contents]
    if own or given is None:
        return chosen, own, "concept"
    return chosen, [test.name for test in chosen], "user"


def _is_aimed(record: Record, concept: Concept) -> bool:
    """Whether the step's concept shares a defining word with this one."""
    theirs = {word.lower() for group in record["concept"]["defining"] for word in group}
    return any(word.lower() in theirs for group in concept.defining for word in group)


def _debiased_concept(recorded: list[Record]) -> Concept:
    if not recorded or any(each["concept"]["name"] == GENDER.name for each in recorded):
        return GENDER
    return Concept(**recorded[-1]["concept"])


def _mismatches(recorded: list[Record], concept: Concept) -> list[str]:
    """Notes on steps that took out something else than is measured."""
    notes = []
    for each in recorded:
        name, groups = each["concept"]["name"], set(map(tuple, each["concept"]["defining"]))
        if not _is_aimed(each, concept):
            notes.append(f"The second set was debiased for another concept: {name!r}.")
        elif groups != set(concept.defining):
            notes.append(
                f"The second set was debiased with other defining groups of {name} than those "
                "measured here, so some of what is left was never aimed at."
            )
    return notes


def _as_step(record: Record, probed: list[str]) -> Step:
    changed = None if record["words"] is None else np.isin(probed, record["words"])
    return Step(record["method"], record["dimensions_removed"], len(record["fit_words"]), changed)


def _cost(task: Analogies | RatedPairs, lookups: list[Lookup]) -> BenchmarkCost:
    most = COMMON if isinstance(task, Analogies) and len(lookups[0].vectors) > COMMON else None
    options: dict[str, Any] = {"case": lookups[0].case, "unknown": lookups[0].unknown}
    old, *new = (evaluate(each.vectors, task, max_vocab=most, **options) for each in lookups)
    if new and new[0].answered != old.answered:
        lookups[0].notes.append(
            f"The scores on {old.benchmark} rest on different items: {old.answered:,} before "
            f"and {new[0].answered:,} after."
        )
    return BenchmarkCost(old.benchmark, old.score, new[0].score if new else None, old.coverage)


def _provenance(label: str, vectors: Vectors) -> Provenance:
    digest = hashlib.sha256(json.dumps(vectors.words).encode())
    for block in row_blocks(len(vectors), vectors.dim):
        digest.update(np.ascontiguousarray(vectors.matrix[block], "<f4").data)
    return Provenance(label, len(vectors), vectors.dim, digest.hexdigest(), vectors.metadata)


def _word_lists(
    concept: Concept, found: Direction, neutral: Matches, credit: str | None, battery: Battery
) -> list[WordList]:
    groups = [" / ".join(group.words) for group in found.groups]
    skipped = [" / ".join(group.words) for group in found.skipped]
    lists = [WordList(f"Defining groups of {concept.name}", groups, skipped, concept.source)]
    if credit is not None:
        lists.append(WordList("Direct bias: neutral words", neutral.words, neutral.missing, credit))
    elif concept.neutral:
        lists.append(WordList("Neutral words, not used", [], [*concept.neutral], concept.source))
    for result in battery.results:
        for each in result.sets:
            title = f"{result.name}, {each.role}: {each.label}"
            lists.append(WordList(title, each.words, each.missing, result.source))
    return lists
