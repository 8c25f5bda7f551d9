"""Following measures through many periods or groups (Garg et al. 2018)."""

import dataclasses
import warnings
from collections.abc import Mapping
from functools import partial
from typing import Any

from wordvane.axes.axis import Axis
from wordvane.axes.measurement import Reading
from wordvane.corpus import Corpus, corpus_data
from wordvane.errors import UnknownWordError, WordvaneError, WordvaneWarning, quoted
from wordvane.inputs import as_words
from wordvane.io.files import PathLike
from wordvane.studies.bootstrapping import LEAST_RUNS, Bootstrap, intervals_of
from wordvane.studies.document_draws import placeholder_vectors
from wordvane.studies.intervals import Interval
from wordvane.studies.measures import Measures, readings
from wordvane.studies.parts import bootstrap_each, equal_sized, part_units
from wordvane.studies.runner import MAX_RUNS, Runner
from wordvane.studies.shared_vocabulary import SharedVocabulary
from wordvane.studies.track_result import Point, Track
from wordvane.studies.units import Unit, outside_count
from wordvane.training.models import Model
from wordvane.training.settings import flag
from wordvane.util.validation import check_level, whole_number
from wordvane.vectors.core import Vectors, data_of, require_vectors
from wordvane.vectors.lookup import Words, recording_missing
from wordvane.vectors.methods_text import vector_sentences
from wordvane.vectors.vocabulary import Case

DEFAULT_RUNS = 20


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
        raise WordvaneError(
            'Give the models with their labels, as in {"1900s": old, "2000s": new}.'
        )
    labelled: dict[str, Any] = {str(label): each for label, each in models.items()}
    if len(labelled) < len(models):
        raise WordvaneError(f"Two labels read alike: {quoted(models)}. Rename one.")
    if isinstance(measure, Axis) != (words is not None):
        raise WordvaneError(
            "Give an axis and words together, as in track(models, axis, words=jobs)."
        )
    measures: Any = measure if words is None else (measure, as_words(words))
    check_level(level)
    kinds = [[isinstance(each, kind) for each in models.values()] for kind in (Corpus, Bootstrap)]
    if any(any(found) and not all(found) for found in kinds):
        raise WordvaneError(
            "Give vectors for every label, a bootstrap result for every label, or a corpus for "
            "every label."
        )
    facts: dict[str, Any] = {"_allows_unequal": not flag("equalize", equalize)}
    if all(kinds[0]):
        runs = whole_number("runs", DEFAULT_RUNS if runs is None else runs, LEAST_RUNS, MAX_RUNS)
        runner = Runner(model, seed or 0, threads, cluster, progress)
        whole = {label: corpus_data(each).require_vocabulary() for label, each in labelled.items()}
        check_measures(whole, _without_functions(measures), shared, case)
        drawn = equal_sized(whole, runner.seed) if equalize else {}
        parts = whole | {label: whole[label].selection(own, []) for label, own in drawn.items()}
        try:
            check_measures(parts, _without_functions(measures), shared, case)
        except WordvaneError as error:
            hint = "Corpora are cut to one size, unless you say equalize=False (--unequal-sizes)."
            raise WordvaneError(f"{error} {hint}") from error
        units = part_units(whole, drawn, unit, checkpoint)
        studies = bootstrap_each(parts, units, runner, runs, checkpoint)
        labelled = {label: each if each.runs else each.vectors for label, each in studies.items()}
        cuts = {label: (len(own), whole[label].document_count) for label, own in drawn.items()}
        facts |= {"equalized": cuts or None, "outside": outside_count([*whole.values()])}
        facts["unit_reason"] = next(iter(studies.values())).unit_reason
    elif any(option is not None for option in (model, runs, unit, seed, checkpoint, cluster)):
        raise WordvaneError(
            "model, runs, unit, seed, checkpoint and cluster are for corpora, and these models "
            "are trained already. Leave them out."
        )
    return dataclasses.replace(_measure_each(labelled, measures, shared, case, level), **facts)


def check_measures(corpora: Mapping[str, Any], measures: Any, shared: bool, case: Case) -> None:
    """Try measures on random vectors of the corpora's words, to fail before any training."""
    # With their own words, subword models may yet compose what a vocabulary lacks.
    if measures and shared:
        with warnings.catch_warnings(action="ignore", category=WordvaneWarning):
            stand_ins = {label: placeholder_vectors(each) for label, each in corpora.items()}
            _measure_each(stand_ins, measures, shared, case, 0.95)


def _without_functions(measures: Any) -> Any:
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
    vocabulary = SharedVocabulary(wholes, shared)

    def take(label: str, vectors: Vectors) -> list[Reading]:
        try:
            return readings(vocabulary.view(label, vectors), measures, case, level)
        except UnknownWordError as error:
            raise vocabulary.explained(error, case) from None
        except WordvaneError as error:
            words = f"the {vocabulary.size or 0:,} words that all models share"
            raise WordvaneError(f"On {words if shared else repr(label)}: {error}") from error

    with recording_missing() as missed:  # A function may give a bare number, and no word list.
        taken = {label: take(label, vectors) for label, vectors in wholes.items()}
    found = [one for own in taken.values() for one in own]
    intervals = {
        label: {
            each.measure: each
            for each in intervals_of(study, taken[label], partial(take, label), level)
        }
        for label, study in studies.items()
    }
    points = [
        Point(label, one.name, one.value, *_ends(one, intervals.get(label)))
        for label, own in taken.items()
        for one in own
    ]
    varied = dict.fromkeys(one.resampled for one in found if one.interval and one.resampled)
    if not studies and level != 0.95 and list(varied) != ["anchors"]:
        raise WordvaneError(
            "level is for bootstraps and axes. A WEAT's own interval is always 95%."
        )
    missing = tuple(dict.fromkeys([*(word for one in found for word in one.missing), *missed]))
    reliability = {
        label: {one.name: one.reliability for one in own if one.reliability is not None}
        for label, own in taken.items()
    }
    corpora = {label: each.metadata.get("corpus", {}) for label, each in wholes.items()}
    resampled = "units" if unit or crossed else "documents"
    return Track(
        points=tuple(points),
        shared=vocabulary.size,
        resampled=resampled if studies else " and ".join(varied) or None,
        level=level,
        missing=missing,
        substituted={word: other for one in found for word, other in one.substituted.items()},
        unit=unit,
        lacking={word: vocabulary.lacking(word, case) for word in missing},
        reliability=reliability if any(reliability.values()) else None,
        _intervals=intervals,
        _poles=found[0].poles if len({one.poles for one in found}) == 1 else None,
        _crossed=tuple(name or "document" for name in crossed),
        _tokens={label: facts.get("tokens", 0) for label, facts in corpora.items()},
        _sentences=_sentences(wholes, taken, intervals, vocabulary.size, missing),
    )


def _ends(reading: Reading, intervals: Mapping[str, Interval] | None) -> tuple[Any, Any]:
    """The ends of a bootstrap's interval, or else of any that the measure gave itself."""
    if intervals:
        return intervals[reading.name].low, intervals[reading.name].high
    return reading.interval or (None, None)


def _sentences(
    wholes: Mapping[str, Vectors],
    taken: Mapping[str, list[Reading]],
    intervals: Mapping[str, Mapping[str, Interval]],
    shared: int | None,
    missing: tuple[str, ...],
) -> tuple[str, ...]:
    """How each label was trained and measured. What holds for all of them is said once."""
    made = {}
    for label, vectors in wholes.items():
        if intervals:
            own = [s for each in intervals[label].values() for s in each.method_sentences()]
        else:
            own = vector_sentences(data_of(vectors))
            own += [sentence for one in taken[label] for sentence in one.sentences]
        made[label] = list(dict.fromkeys(own))
    common = [s for s in next(iter(made.values())) if all(s in own for own in made.values())]
    names = ", ".join(dict.fromkeys(one.name for own in taken.values() for one in own))
    words = "its own words" if shared is None else f"the {shared:,} words that all share"
    lacking = f"Left out for lack of a vector: {', '.join(missing)}."
    return (
        f"The same measures ({names}) were taken on {len(made)} sets of vectors (Garg et al. "
        f"2018), each on {words}.",
        *(
            f"For {label}: {' '.join(s for s in own if s not in common)}"
            for label, own in made.items()
            if len(own) > len(common)
        ),
        *([f"For all: {' '.join(common)}"] if common else []),
        *([lacking] if missing and lacking not in common else []),
    )
