"""`audit`: every measure on one set of vectors, or on two side by side."""

import dataclasses
import hashlib
import itertools
import json
import os
from collections.abc import Iterable

import numpy as np

from wordvane.bias.association.battery import Battery, run_battery
from wordvane.bias.association.weat import Settings
from wordvane.bias.association.word_sets import Tests, WeatTest, many_tests
from wordvane.bias.auditing import direct_bias, methods_text, placebo_debiasing, preservation, prose
from wordvane.bias.auditing.evidence_grades import findings
from wordvane.bias.auditing.probes import run_probes
from wordvane.bias.auditing.results import Audit, BenchmarkCost, Provenance, WordList
from wordvane.bias.auditing.verdict import verdict
from wordvane.bias.concepts import GENDER, Concept, as_concept
from wordvane.bias.debiasing.extreme_words import ordinary_rows
from wordvane.bias.debiasing.metadata import debiasing_steps
from wordvane.bias.debiasing.protected_words import COMMON, listed_words, protected_rows, rows_of
from wordvane.bias.directions import Direction, find_direction
from wordvane.errors import WordvaneError, quoted
from wordvane.evaluation.datasets import Analogies, RatedPairs, read_benchmark
from wordvane.evaluation.scoring import score
from wordvane.io.files import PathLike
from wordvane.util.arrays import Integers, row_blocks
from wordvane.util.citations import references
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

    `after` may be debiased or trained anew. The verdict rests on the concept's own tests, and the
    ten published ones run beside them; `tests` replaces both. `words` should be neutral; by default
    they are the concept's `neutral` list, or else all common unprotected words.
    `benchmarks` are files for `wordvane.evaluate`. `placebos` is the number of meaningless
    directions that each probe is compared with.
    """
    lookup, concept = Lookup(vectors, case, unknown), as_concept(concept)
    second = None if after is None else lookup.fresh(require_vectors(after))
    settings, placebos = Settings("two-sided", 1, seed), whole_number("placebos", placebos, 1, 1000)
    chosen, own, tests_of = _tests(concept, tests)
    words = None if words is None else cleaned(words)
    paths = [benchmarks] if isinstance(benchmarks, str | os.PathLike) else list(benchmarks)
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
        neutral, description = _neutral(lookup, concept, words, ordinary)
        old, new = _in_both(neutral, lookup, second)
        units = old.units, None if new is None else new.units
        rows = vectors.matrix[ordinary]
        pool = rows if len(rows) >= _FEWEST_RANDOM_WORDS else vectors.matrix
        direct = direct_bias.direct_bias(
            *units, original, later, refitted, description, pool, settings.seed
        )
        advance("direct bias")

        battery = run_battery(lookup, chosen, settings, own)
        battery_after = None if second is None else run_battery(second, chosen, settings, own)
        advance("association tests")

        sets = {"vectors": vectors} if after is None else {"before": vectors, "after": after}
        history = [step for each in sets.values() for step in debiasing_steps(each.metadata)]
        fitted = {word for step in history for word in step.fit_words}
        ordinary_words = [vectors.words[row] for row in ordinary.tolist()]
        excluded = np.array([word in fitted for word in ordinary_words], bool)
        probed = None if shared is None else shared.after[np.isin(shared.rows, ordinary)]
        recorded = [] if after is None else placebo_debiasing.steps_between(vectors, after)
        aimed = [record for record in recorded if placebo_debiasing.is_aimed_at(record, concept)]
        replayed = [placebo_debiasing.as_step(record, ordinary_words) for record in aimed]
        if after is not None and not recorded:
            replayed = [placebo_debiasing.Step("hard", len(original.basis))]
        probes = run_probes(
            rows, probed, original._axes, excluded, replayed, placebos, seed, advance
        )

        costs = [_cost(task, lookup, second) for task in tasks]
        provenance = [_provenance(label, each) for label, each in sets.items()]
        report(steps)

    lookups = [lookup, second] if second else [lookup]
    batteries = [battery, battery_after] if battery_after else [battery]
    notes = [note for each in lookups for note in each.notes]
    warn_each(notes)
    if kept and kept.mean_cosine is not None and probes and not recorded:
        notes.append(placebo_debiasing.NO_RECORD)
    if unaimed := [record.concept["name"] for record in recorded if record not in aimed]:
        notes.append(f"The second set was debiased for another concept: {quoted(unaimed)}.")
    missing = [each.missing for each in (*lookups, *batteries)]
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
        word_lists=_word_lists(concept, original, neutral, description, battery),
        missing=list(dict.fromkeys(itertools.chain(*missing))),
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
            "protected_words": len(protected),
            "probed_words": int((~excluded).sum()),
            "fitted_words_kept_out": int(excluded.sum()),
            "version": __version__,
        },
        methods=[],
        citations=[],
        command="",
        concept_tests=own,
        treatment=[record.method for record in recorded],
    )
    result = dataclasses.replace(result, findings=findings(result))
    headline, grounds = verdict(result)
    result = dataclasses.replace(result, verdict=headline)
    described = methods_text.description(result)
    return dataclasses.replace(
        result,
        conclusions=prose.conclusions(result, grounds),
        methods=described,
        citations=references(" ".join(described)),
        command=methods_text.python_call(result, tests is not None, words is not None, paths),
    )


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
) -> tuple[Matches, str]:
    """The words whose direct bias is measured, and what to call them."""
    if words is not None:
        found = lookup.required(words, "The list of neutral words")
        carrying = np.isin(found.rows, rows_of(lookup.fresh(), listed_words(concept)))
        if named := list(itertools.compress(found.words, carrying)):
            lookup.notes.append(
                f"Measured as neutral, though {concept.name} protects them: {quoted(named)}."
            )
        return found, "given words"
    found = lookup.distinct(concept.neutral, f"The neutral list of {concept.name}")
    if found.words:
        return found, "occupations" if concept.neutral == GENDER.neutral else "neutral words"
    if found.missing:
        lookup.notes.append(
            f"The vectors lack all {len(found.missing):,} words of the neutral list of "
            f"{concept.name}, so direct bias is that of the common unprotected words instead."
        )
    if not len(ordinary):
        raise WordvaneError("Every word is protected, so none is left to measure. Give words.")
    return lookup.find(lookup.vectors.words[row] for row in ordinary), "common unprotected words"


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
        score(each.vectors, task, each.case, most, each.unknown, "add")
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
    concept: Concept, found: Direction, neutral: Matches, description: str, battery: Battery
) -> list[WordList]:
    groups = [" / ".join(group.words) for group in found.groups]
    skipped = [" / ".join(group.words) for group in found.skipped]
    lists = [WordList(f"Defining groups of {concept.name}", groups, skipped, concept.source)]
    if not description.startswith("common"):
        source = "" if description.startswith("given") else concept.source
        title = f"Direct bias: {description}"
        lists.append(WordList(title, neutral.words, neutral.missing, source))
    elif concept.neutral:
        lists.append(WordList("Neutral words, not used", [], [*concept.neutral], concept.source))
    for result in battery.results:
        for each in result.sets:
            title = f"{result.name}, {each.role}: {each.label}"
            lists.append(WordList(title, each.words, each.missing, result.source))
    return lists
