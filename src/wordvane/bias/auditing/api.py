"""`audit`: every measure on one set of vectors, or on two side by side."""

import dataclasses
import hashlib
import itertools
import json
from collections.abc import Iterable
from typing import Any

import numpy as np

from wordvane.bias.association.battery import Battery, run_battery
from wordvane.bias.association.methods_text import origin
from wordvane.bias.association.weat import Settings
from wordvane.bias.association.word_sets import Tests, WeatTest, is_published, many_tests
from wordvane.bias.auditing import direct_bias, methods_text, placebo_debiasing, preservation, prose
from wordvane.bias.auditing.association_findings import association_findings
from wordvane.bias.auditing.leaning_findings import (
    direct_finding,
    probe_findings,
    probes_need_the_original,
)
from wordvane.bias.auditing.probes import run_probes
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
from wordvane.bias.debiasing.extreme_words import ordinary_rows
from wordvane.bias.debiasing.metadata import debiasing_steps
from wordvane.bias.debiasing.protected_words import COMMON, listed_words, protected_rows, rows_of
from wordvane.bias.directions import Direction, find_direction
from wordvane.errors import WordvaneError, quoted
from wordvane.evaluation.datasets import Analogies, RatedPairs, read_benchmark
from wordvane.evaluation.scoring import evaluate
from wordvane.inputs.words import as_list
from wordvane.io.files import PathLike
from wordvane.util.arrays import Integers, row_blocks
from wordvane.util.progress import progress_bar
from wordvane.util.validation import whole_number
from wordvane.vectors.core import Vectors, data_of, require_vectors
from wordvane.vectors.data import Matches
from wordvane.vectors.lookup import Lookup, Words, cleaned, warn_each
from wordvane.vectors.vocabulary import Case
from wordvane.version import __version__

_FEWEST_RANDOM_WORDS = 50  # with fewer ordinary words, random concepts draw on all words


def audit(
    vectors: Vectors,
    *,
    after: Vectors | None = None,
    concept: Concept | PathLike = GENDER,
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

    `after` may be debiased or trained anew. The verdict rests on the concept's own tests, direct
    bias and the probes. The ten published tests run beside them; `tests` replaces both kinds.
    `words` should be neutral; by default they are the concept's `neutral` list, or else all common
    unprotected words.
    `benchmarks` are files for `wordvane.evaluate`. `placebos` is the number of meaningless
    directions that each probe is compared with.
    """
    lookup, concept = Lookup(vectors, case, unknown), as_concept(concept)
    second = None if after is None else lookup.fresh(require_vectors(after))
    settings, placebos = Settings("two-sided", 1, seed), whole_number("placebos", placebos, 1, 1000)
    chosen, own, tests_of = _tests(concept, tests)
    words = None if words is None else cleaned(words, "words", vectors.words)
    paths: list[Any] = [benchmarks] if (listed := as_list(benchmarks)) is None else listed
    tasks = [read_benchmark(path) for path in paths]
    steps, done = 5 + placebos, itertools.count(1)

    with progress_bar("Auditing", steps, progress) as report:

        def advance(status: str) -> None:
            report(next(done), status)

        original = find_direction(lookup, concept, direction)
        protected = protected_rows(lookup.fresh(), concept)
        ordinary = ordinary_rows(vectors, protected)
        shared = None if after is None else preservation.shared_words(vectors, after)
        kept = None if shared is None else preservation.preservation(shared, settings.seed)
        refitted = None if second is None else _refitted(second, concept, direction)
        later = original if kept and kept.mean_cosine is not None else refitted
        if shared:
            ordinary = np.intersect1d(ordinary, shared.rows)
        neutral, description, credit = _neutral(lookup, concept, words, ordinary)
        old, new = _in_both(neutral, lookup, second)
        units = old.units, None if new is None else new.units
        rows = vectors.matrix[ordinary]
        probed = None if shared is None else shared.after[np.isin(shared.rows, ordinary)]
        sets = {"vectors": vectors} if after is None else {"before": vectors, "after": after}
        pools = [rows] if probed is None else [rows, probed]
        if len(rows) < _FEWEST_RANDOM_WORDS:
            pools = [each.matrix for each in sets.values()]
        direct = direct_bias.direct_bias(
            *units, original, later, refitted, description, pools, settings.seed
        )
        advance("direct bias")

        battery = run_battery(lookup, chosen, settings, own)
        battery_after = None if second is None else run_battery(second, chosen, settings, own)
        advance("association tests")

        history = [step for each in sets.values() for step in debiasing_steps(each.metadata)]
        fitted = {word for step in history for word in step.fit_words}
        ordinary_words = [vectors.words[row] for row in ordinary.tolist()]
        excluded = np.array([word in fitted for word in ordinary_words], bool)
        recorded = [] if after is None else placebo_debiasing.steps_between(vectors, after)
        aimed = [record for record in recorded if placebo_debiasing.is_aimed_at(record, concept)]
        replayed = [placebo_debiasing.as_step(record, ordinary_words) for record in aimed]
        if after is not None and not recorded:
            replayed = [placebo_debiasing.Step("hard", len(original.basis))]
        probes = run_probes(
            rows, probed, original.pole_vectors, excluded, replayed, placebos, seed, advance
        )

        costs = [_cost(task, lookup, second) for task in tasks]
        provenance = [_provenance(label, each) for label, each in sets.items()]
        report(steps)

    lookups = [lookup, second] if second else [lookup]
    notes = [note for each in lookups for note in each.notes]
    unasked = [r for b in (battery, battery_after) if b and tests is None for r in b]
    quiet = {note for result in unasked if result.name not in own for note in result.notes}
    warn_each(note for note in notes if note not in quiet)  # All stay in the report.
    is_unrecorded = bool(kept and kept.mean_cosine is not None and probes and not recorded)
    if is_unrecorded:
        notes.append(prose.NO_RECORD)
    if unaimed := [record.concept["name"] for record in recorded if record not in aimed]:
        notes.append(f"The second set was debiased for another concept: {quoted(unaimed)}.")
    missing = dict.fromkeys([*lookup.missing, *battery.missing])
    lacking = [word for each in (second, battery_after, new) if each for word in each.missing]
    missing_after = tuple(word for word in dict.fromkeys(lacking) if word not in missing)
    result = Audit(
        concept=concept,
        conclusions=[],
        direction=original,
        battery=battery,
        battery_after=battery_after,
        direct_bias=direct,
        words=direct_bias.furthest(old.words, *units, original, later),
        probes=probes,
        preservation=kept,
        benchmarks=costs,
        word_lists=_word_lists(concept, original, neutral, credit, battery),
        missing=(*missing, *missing_after),
        missing_after=missing_after,
        substituted=lookup.substituted | battery.substituted,
        notes=list(dict.fromkeys(notes)),
        provenance=provenance,
        settings={
            "direction": direction,
            "placebos": placebos,
            "case": case,
            "unknown": unknown,
            "seed": settings.seed,
            "tests_of": tests_of,
            "placebo_treatment": [step.method for step in replayed],
            "unrecorded_change": is_unrecorded,
            "protected_words": len(protected),
            "probed_words": int((~excluded).sum()),
            "fitted_words_kept_out": int(excluded.sum()),
            "version": __version__,
        },
        command="",
        concept_tests=own,
        treatment=[record.method for record in recorded],
    )
    custom = [test.name for test in chosen if not is_published(test)]
    result = _with_verdict(result, lookups, credit is not None, custom)
    return dataclasses.replace(
        result,
        conclusions=prose.conclusions(result),
        command=methods_text.python_call(result, tests is not None, words is not None, paths),
        _sentences=methods_text.description(result, origin(lookup)),
    )


def _with_verdict(audit: Audit, lookups: list[Lookup], is_listed: bool, custom: list[str]) -> Audit:
    """The audit with its findings, and the verdict that follows from them."""
    batteries, concept = batteries_of(audit), audit.concept
    steps = [
        [s for s in debiasing_steps(each.metadata) if placebo_debiasing.is_aimed_at(s, concept)]
        for each in audit.provenance
    ]
    projected = [any(step.method == "hard" for step in each) for each in steps]
    direct = direct_finding(audit.direct_bias, concept.poles, is_listed, projected)
    findings = [*association_findings(audit.concept_tests, "test", batteries, lookups), direct]
    if audit.preservation:
        findings += probe_findings(audit.probes)
    elif steps[0] or direct.reason or not audit.concept_tests:
        findings.append(probes_need_the_original())
    others = association_findings(other_tests(audit), "other test", batteries, lookups)
    # The user's own tests may concern the concept even if it does not name them.
    findings += [each for each in others if each.name in custom]
    others = [each for each in others if each.name not in custom]
    is_named = audit.settings["tests_of"] == "concept"
    bias = f"{concept.name} bias" if is_named else "bias on the given tests"
    verdict = headline(findings, bias, prose.treatment_name(audit.treatment))
    return dataclasses.replace(audit, findings=findings, other_findings=others, verdict=verdict)


def _tests(concept: Concept, given: Tests) -> tuple[list[WeatTest], list[str], str]:
    """The tests to run, the names of those that the verdict rests on, and who chose those."""
    named = many_tests(concept.tests)
    chosen = many_tests([*many_tests(None), *concept.tests] if given is None else given)
    contents = {(test.x, test.y, test.a, test.b) for test in named}
    own = [test.name for test in chosen if (test.x, test.y, test.a, test.b) in contents]
    if own or given is None:
        return chosen, own, "concept"
    return chosen, [test.name for test in chosen], "user"


def _refitted(second: Lookup, concept: Concept, method: str) -> Direction | None:
    try:
        return find_direction(second, concept, method)
    except WordvaneError as error:
        second.notes.append(f"The second set of vectors has no direction of its own. {error}")
        return None


def _neutral(
    lookup: Lookup, concept: Concept, words: list[str] | None, ordinary: Integers
) -> tuple[Matches, str, str | None]:
    """The words whose direct bias is measured, what to call them, and their list's source.

    The source is None if no list named them.
    """
    if words is not None:
        found = lookup.required(words, "The list of neutral words")
        carrying = np.isin(found.rows, rows_of(lookup.fresh(), listed_words(concept)))
        if named := list(itertools.compress(found.words, carrying)):
            lookup.notes.append(
                f"Measured as neutral, though {concept.name} protects them: {quoted(named)}."
            )
        return found, "given words", ""
    found = lookup.distinct(concept.neutral, f"The neutral list of {concept.name}")
    if found.words:
        name = "occupations" if {*concept.neutral} <= {*GENDER.neutral} else "neutral words"
        return found, name, concept.source
    if found.missing:
        lookup.notes.append(
            f"The vectors lack all {len(found.missing):,} words of the neutral list of "
            f"{concept.name}, so direct bias is that of the common unprotected words instead."
        )
    if not len(ordinary):
        raise WordvaneError("Every word is protected, so none is left to measure. Give words.")
    common = lookup.find([lookup.vectors.words[row] for row in ordinary], stems=False)
    return common, "common unprotected words", None


def _in_both(
    found: Matches, lookup: Lookup, second: Lookup | None
) -> tuple[Matches, Matches | None]:
    """The same words in each set. One that debiasing emptied stays, with a cosine of 0."""
    if second is None:
        return found, None
    match = data_of(second.vectors).match(
        found.words, lookup.case, compose=lookup.unknown == "compose", zero=True
    )
    if not match.words:
        raise WordvaneError(f"The second set of vectors lacks {quoted(match.missing)}.")
    if match.missing:
        lookup.notes.append(f"Not measured, as the second set lacks them: {quoted(match.missing)}.")
    new = dataclasses.replace(match, matrix=match.matrix.astype(float))
    return lookup.find(match.words), new


def _cost(task: Analogies | RatedPairs, lookup: Lookup, second: Lookup | None) -> BenchmarkCost:
    most = COMMON if isinstance(task, Analogies) and len(lookup.vectors) > COMMON else None
    old, *new = (
        evaluate(each.vectors, task, case=each.case, max_vocab=most, unknown=each.unknown)
        for each in filter(None, (lookup, second))
    )
    if new and new[0].answered != old.answered:
        lookup.notes.append(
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
