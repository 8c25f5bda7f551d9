"""Following measures through many periods or groups (Garg et al. 2018)."""

import dataclasses
import itertools
import json
import warnings
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from pathlib import Path
from typing import Any
from urllib.parse import quote

import numpy as np

from wordvane.axes.axis import Axis
from wordvane.axes.measurement import Reading, word_sentences
from wordvane.corpus import Corpus, CorpusData, corpus_data, corpus_of, pooled
from wordvane.errors import UnknownWordError, WordvaneError, WordvaneWarning, quoted, warn
from wordvane.inputs import as_words
from wordvane.io.files import PathLike, write_text
from wordvane.regression.units import Unit
from wordvane.studies.alignment import shared_words
from wordvane.studies.bootstrapping import LEAST_RUNS, Bootstrap, intervals_of, resampled
from wordvane.studies.document_draws import study_units
from wordvane.studies.measures import Measures, placeholder_vectors, readings
from wordvane.studies.runner import MAX_RUNS, TRACK_ORDER, RunFolder, Runner, run_folder
from wordvane.studies.track_result import Point, Track
from wordvane.training.models import Model
from wordvane.training.seeding import generator
from wordvane.training.settings import flag
from wordvane.util.arrays import Integers
from wordvane.util.validation import check_level, whole_number
from wordvane.vectors.core import Vectors, data_of, require_vectors, take_rows, with_fields
from wordvane.vectors.lookup import Words, recording_missing
from wordvane.vectors.methods_text import vector_sentences
from wordvane.vectors.vocabulary import Case

_RUNS = 20
_DRASTIC_CUT = 5
_NEARLY_EQUAL = 1.05  # This ratio of sizes shifts a difference by a tenth of its error.


def track(
    models: Mapping[Any, Vectors | Bootstrap | Corpus],
    measure: Measures | Axis,
    *,
    words: Words | None = None,
    shared: bool = True,
    case: Case = "auto",
    level: float = 0.95,
    equalize: bool = True,
    model: Model | None = None,
    runs: int | None = None,
    unit: Unit = None,
    seed: int | None = None,
    threads: int | None = None,
    checkpoint: PathLike | None = None,
    cluster: Any = None,
    progress: bool | None = None,
) -> Track:
    """Take the same measure on each of several labelled sets of vectors, in their order.

    Args:
        models: By label, vectors, `bootstrap` results, or corpora such as those of `Corpus.split`.
            Each corpus is bootstrapped, with the options from `model` on. Bootstraps give each
            point an interval at `level`, and allow a test of a `difference`.
        measure: A pair of words (their cosine), a WEAT test or its name (the effect size), an
            `(axis, words)` (each word's position, on the same anchors in each model), a function
            of the vectors that gives a number or any measure's result, or a dict of those by name.
        words: The words to place, if `measure` is an `Axis`.
        shared: The measure sees only the words that all models have, since a list that loses
            other words in each period can invent a trend.
        equalize: Cut each corpus to the size of the smallest, by drawing documents at random,
            since more text alone shifts a measure.
        runs: The resamples of each corpus: 20 by default.
        unit: A kept column whose documents are drawn together, or `"document"`. By default it is
            inferred from the kept columns, as in `regress`.
        checkpoint: A folder that keeps each corpus's runs, in a folder named for its label.

    >>> old, new = (Vectors(["a", "b"], [[1, 0], b]) for b in ([0, 1], [1, 0]))
    >>> [point.value for point in track({1900: old, 2000: new}, ("a", "b")).points]
    [0.0, 1.0]
    """
    if not isinstance(models, Mapping) or not models:
        raise WordvaneError("Give the models with their labels, as in {1900: old, 2000: new}.")
    labelled: dict[str, Any] = {str(label): each for label, each in models.items()}
    if len(labelled) < len(models):
        raise WordvaneError(f"Two labels read alike: {quoted(models)}. Rename one.")
    if isinstance(measure, Axis) != (words is not None):
        raise WordvaneError("Give an axis and words together: track(models, axis, words=jobs).")
    measures: Any = measure if words is None else (measure, as_words(words))
    check_level(level)
    if len({(isinstance(m, Corpus), isinstance(m, Bootstrap)) for m in models.values()}) > 1:
        raise WordvaneError("Give one kind for every label: vectors, bootstraps or corpora.")
    facts: dict[str, Any] = {"_allows_unequal": not flag("equalize", equalize)}
    if all(isinstance(each, Corpus) for each in models.values()):
        runs = whole_number("runs", _RUNS if runs is None else runs, LEAST_RUNS, MAX_RUNS)
        runner = Runner(model, seed or 0, threads, cluster, progress)
        whole = {label: corpus_data(each).require_vocabulary() for label, each in labelled.items()}
        check = partial(check_measures, measures=_built_in(measures), shared=shared, case=case)
        check(whole)
        drawn = _equal_sized(whole, runner.seed) if equalize else {}
        studies = _bootstrap_each(whole, drawn, check, unit, runner, runs, checkpoint)
        labelled = {label: each if each.runs else each.vectors for label, each in studies.items()}
        cuts = {label: (len(own), whole[label].document_count) for label, own in drawn.items()}
        reason = next(iter(studies.values())).unit_reason
        facts |= {"equalized": cuts or None, "unit_reason": reason}
    elif any(option is not None for option in (model, runs, unit, seed, checkpoint, cluster)):
        raise WordvaneError(
            "model, runs, unit, seed, checkpoint and cluster are for corpora, and these models "
            "are trained already. Leave them out."
        )
    return dataclasses.replace(_measure_each(labelled, measures, shared, case, level), **facts)


def _equal_sized(corpora: Mapping[str, CorpusData], seed: int) -> dict[str, Integers]:
    """For each corpus with more tokens than the smallest, random documents with about as many."""
    sizes = {label: len(corpus.stream) for label, corpus in corpora.items()}
    smallest, largest = min(sizes, key=sizes.__getitem__), max(sizes, key=sizes.__getitem__)
    if (share := sizes[smallest] / sizes[largest]) < 1 / _DRASTIC_CUT:
        warn(
            f"Every corpus is cut to the size of {smallest!r}, which leaves {share:.0%} of "
            f"{largest!r}. For more precise figures, leave out or merge the small ones."
        )
    drawn: dict[str, Integers] = {}
    for label, corpus in corpora.items():
        order = generator(seed, "equal sizes", label).permutation(corpus.document_count)
        totals = np.diff(corpus.document_starts)[order].cumsum()
        count = max(2, 1 + np.abs(totals - sizes[smallest]).argmin())
        if sizes[label] > _NEARLY_EQUAL * sizes[smallest] and count < len(order):
            drawn[label] = np.sort(order[:count])
    return drawn


def _bootstrap_each(
    whole: dict[str, CorpusData],
    drawn: Mapping[str, Integers],
    check: Callable[[Mapping[str, CorpusData]], None],
    unit: Unit,
    runner: Runner,
    runs: int,
    checkpoint: PathLike | None,
) -> dict[str, Bootstrap]:
    """Bootstrap each corpus's `drawn` documents, on units that are inferred from all of them."""
    parts = whole | {label: whole[label].selection(own) for label, own in drawn.items()}
    try:
        check(parts)
    except WordvaneError as error:
        hint = "Corpora are cut to one size, unless you say equalize=False (--unequal-sizes)."
        raise WordvaneError(f"{error} {hint}") from error
    names = {label: quote(label, safe=" ").replace(".", "%2E") or "%" for label in whole}
    paths = {label: Path(checkpoint, names[label]) for label in whole if checkpoint}
    stored = next(filter(None, (RunFolder(path).record() for path in paths.values())), {})
    corpora, start, choices, studies = [*whole.values()], 0, {}, {}
    choice = study_units(pooled(corpora), unit, stored, corpora)
    for label, corpus in whole.items():
        rows = start + drawn.get(label, np.arange(corpus.document_count))
        choices[label] = choice._replace(units=tuple(each.among(rows) for each in choice.units))
        start += corpus.document_count
    # The corpus with the fewest units goes first, as it is the likeliest to be refused.
    for label in sorted(whole, key=lambda label: min(each.count for each in choices[label].units)):
        try:
            with run_folder(paths.get(label)) as folder:
                corpus = runner.read(corpus_of(parts[label]), None, folder)
                studies[label] = resampled(runner, corpus, choices[label], runs, folder)
        except WordvaneError as error:
            raise WordvaneError(f"For {label!r}: {error}") from error
    if checkpoint:
        write_text(Path(checkpoint, TRACK_ORDER), json.dumps(list(names.values())))
    return {label: studies[label] for label in whole}


def check_measures(corpora: Mapping[str, Any], measures: Any, shared: bool, case: Case) -> None:
    """Try measures on random vectors of the corpora's words, to fail before any training."""
    # With their own words, subword models may yet compose what a vocabulary lacks.
    if measures and shared:
        with warnings.catch_warnings(action="ignore", category=WordvaneWarning):
            stand_ins = {label: placeholder_vectors(each) for label, each in corpora.items()}
            _measure_each(stand_ins, measures, shared, case, 0.95)


def _built_in(measures: Any) -> Any:
    if isinstance(measures, Mapping):
        return {name: each for name, each in measures.items() if not callable(each)}
    return None if callable(measures) else measures


def _measure_each(
    models: Mapping[str, Any], measures: Measures, shared: bool, case: Case, level: float
) -> Track:
    studies = {label: each for label, each in models.items() if isinstance(each, Bootstrap)}
    units = {tuple(each.unit for each in (study, *study.crossed)) for study in studies.values()}
    if len(units) > 1:
        names = (" and ".join(name or "document" for name in each) for each in units)
        raise WordvaneError(f"The bootstraps resample different units: {quoted(names)}. Use one.")
    unit, *crossed = next(iter(units), [None])
    wholes = {k: require_vectors(v.vectors if studies else v) for k, v in models.items()}
    words, rows = shared_words([*wholes.values()]) if shared else ([], [])
    own_rows = dict(zip(wholes, rows, strict=False))

    def lacking(word: str) -> tuple[str, ...]:
        return tuple(k for k, v in wholes.items() if data_of(v).match(word, case).missing)

    def take(label: str, vectors: Vectors) -> list[Reading]:
        if shared and len(words) < len(vectors):
            vectors = take_rows(vectors, np.sort(own_rows[label]))
        if shared:  # Words that were left out could otherwise still be composed from subwords.
            vectors = with_fields(vectors, subwords=None)
        try:
            return readings(vectors, measures, case, level)
        except UnknownWordError as error:
            if 0 < len(labels := lacking(error.word)) < len(wholes):
                raise _UnsharedWordError(error.word, labels) from None
            raise
        except WordvaneError as error:
            where = f"the {len(words):,} words that all models share" if shared else repr(label)
            raise WordvaneError(f"On {where}: {error}") from error

    with recording_missing() as missed:  # A function may give a bare number, and no word list.
        taken = {label: take(label, vectors) for label, vectors in wholes.items()}
    found = [one for own in taken.values() for one in own]
    intervals, points, made = {}, [], {}
    for label, own in taken.items():
        ends = [one.interval or (None, None) for one in own]
        said = [vector_sentences(data_of(wholes[label])), *(one.sentences for one in own)]
        if studies:
            drawn = intervals_of(studies[label], own, partial(take, label), level)
            intervals[label] = {each.measure: each for each in drawn}
            ends = [(each.low, each.high) for each in drawn]
            said = [each.method_sentences() for each in drawn]
        points += [Point(label, r.name, r.value, *end) for r, end in zip(own, ends, strict=True)]
        made[label] = list(dict.fromkeys(itertools.chain(*said)))
    varied = dict.fromkeys(one.resampled for one in found if one.interval and one.resampled)
    if not studies and level != 0.95 and list(varied) != ["anchors"]:
        raise WordvaneError("level is for bootstraps and axes. A WEAT's own interval is 95%.")
    missing = tuple(dict.fromkeys([*(word for one in found for word in one.missing), *missed]))
    reliability = {
        label: {one.name: one.reliability for one in own if one.reliability is not None}
        for label, own in taken.items()
    }
    corpora = {label: each.metadata.get("corpus", {}) for label, each in wholes.items()}
    units_drawn = "units" if unit or crossed else "documents"
    return Track(
        points=tuple(points),
        shared=len(words) or None,
        resampled=units_drawn if studies else " and ".join(varied) or None,
        level=level,
        missing=missing,
        substituted={word: other for one in found for word, other in one.substituted.items()},
        unit=unit,
        lacking={word: lacking(word) for word in missing},
        reliability=reliability if any(reliability.values()) else None,
        _intervals=intervals,
        _poles=found[0].poles if len({one.poles for one in found}) == 1 else None,
        _crossed=tuple(name or "document" for name in crossed),
        _tokens={label: facts.get("tokens", 0) for label, facts in corpora.items()},
        _sentences=tuple(_sentences(made, found, len(words), missing)),
    )


class _UnsharedWordError(UnknownWordError):
    def __init__(self, word: str, labels: tuple[str, ...]) -> None:
        super().__init__(word)
        self.labels = labels

    def __reduce__(self) -> tuple[object, ...]:
        return type(self), (self.word, self.labels)

    def __str__(self) -> str:
        return f"{self.word!r} is not in the vocabulary of {quoted(self.labels)}. Choose another."


def _sentences(
    made: Mapping[str, list[str]], found: list[Reading], shared: int, missing: tuple[str, ...]
) -> Iterator[str]:
    """How each label was `made` and measured. What holds for all of them is said once."""
    names = ", ".join(dict.fromkeys(one.name for one in found))
    words = f"the {shared:,} words that all share" if shared else "its own words"
    yield (
        f"The same measures ({names}) were taken on {len(made)} sets of vectors "
        f"[@Garg et al. 2018], each on {words}."
    )
    common = [s for s in next(iter(made.values())) if all(s in own for own in made.values())]
    for label, own in made.items():
        if len(own) > len(common):
            yield f"For {label}: {' '.join(s for s in own if s not in common)}"
    if common:
        yield f"For all: {' '.join(common)}"
    yield from (sentence for sentence in word_sentences(missing, {}) if sentence not in common)
