"""Following measures through many periods or groups (Garg et al. 2018)."""

import dataclasses
import warnings
from collections.abc import Mapping
from pathlib import Path
from typing import Any
from urllib.parse import quote

import numpy as np

from wordvane.axes.axis import Axis
from wordvane.corpus import Corpus, corpus_data
from wordvane.errors import UnknownWordError, WordvaneError, WordvaneWarning, quoted
from wordvane.inputs import as_words
from wordvane.io.files import PathLike
from wordvane.studies.bootstrapping import Bootstrap, bootstrap
from wordvane.studies.document_draws import placeholder_vectors
from wordvane.studies.intervals import Interval, interval
from wordvane.studies.measures import Measures, Reading, readings
from wordvane.studies.shared_vocabulary import SharedVocabulary
from wordvane.studies.track_result import Point, Track
from wordvane.training.models import Model
from wordvane.util.validation import check_level
from wordvane.vectors.core import Vectors, data_of, require_vectors, with_fields
from wordvane.vectors.lookup import Words
from wordvane.vectors.methods_text import vector_sentences
from wordvane.vectors.vocabulary import Case


def track(
    models: Mapping[Any, Vectors | Bootstrap | Corpus],
    measure: Measures | Axis,
    *,
    words: Words | None = None,
    shared: bool = True,
    case: Case = "auto",
    level: float = 0.95,
    model: Model | None = None,
    runs: int = 20,
    unit: str | None = None,
    seed: int = 0,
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
    kinds = {(isinstance(each, Bootstrap), isinstance(each, Corpus)) for each in models.values()}
    if len(kinds) > 1:
        raise WordvaneError(
            "Give vectors for every label, a bootstrap result for every label, or a corpus for "
            "every label."
        )
    how: dict[str, Any] = {"runs": runs, "unit": unit, "seed": seed, "cluster": cluster}
    if kinds == {(False, True)}:
        check_measures(labelled, _without_functions(measures), shared, case)
        how |= {"model": model, "threads": threads, "progress": progress}
        labelled = _bootstrap_each(labelled, checkpoint, how)
    elif (model, checkpoint, *how.values()) != (None, None, 20, None, 0, None):
        raise WordvaneError(
            "model, runs, unit, seed, checkpoint and cluster are for corpora, and these models "
            "are trained already. Leave them out."
        )
    return _measure_each(labelled, measures, shared, case, level)


def check_measures(corpora: Mapping[str, Corpus], measures: Any, shared: bool, case: Case) -> None:
    """Try measures on random vectors of the corpora's words, to fail before any training."""
    random, stand_ins = np.random.default_rng(0), {}
    for label, corpus in corpora.items():
        matrix = random.standard_normal((len(corpus.words), 8), np.float32)
        stand_ins[label] = with_fields(placeholder_vectors(corpus), matrix=matrix)
    # With their own words, subword models may yet compose what a vocabulary lacks.
    if measures and shared:
        with warnings.catch_warnings(action="ignore", category=WordvaneWarning):
            _measure_each(stand_ins, measures, shared, case, 0.95)


def _without_functions(measures: Any) -> Any:
    if isinstance(measures, Mapping):
        return {name: each for name, each in measures.items() if not callable(each)}
    return None if callable(measures) else measures


def _bootstrap_each(
    corpora: Mapping[str, Corpus], checkpoint: PathLike | None, how: dict[str, Any]
) -> dict[str, Bootstrap]:
    studies = {}
    # The corpus with the fewest documents goes first, as it is the likeliest to be refused.
    for label in sorted(corpora, key=lambda label: corpus_data(corpora[label]).document_count):
        folder = checkpoint and Path(checkpoint, quote(label, safe=" ").replace(".", "%2E") or "%")
        try:
            studies[label] = bootstrap(corpora[label], checkpoint=folder, **how)
        except WordvaneError as error:
            raise WordvaneError(f"For {label!r}: {error}") from error
    return {label: studies[label] for label in corpora}


def _measure_each(
    models: Mapping[str, Any], measures: Measures, shared: bool, case: Case, level: float
) -> Track:
    studies = {label: each for label, each in models.items() if isinstance(each, Bootstrap)}
    fits = {
        label: studies[label]._fits if studies else [require_vectors(each)]
        for label, each in models.items()
    }
    vocabulary = SharedVocabulary({label: each[0] for label, each in fits.items()}, shared)
    points, found, intervals = [], list[Reading](), dict[str, dict[str, Interval]]()
    for label, each in fits.items():
        try:
            taken = [readings(vocabulary.view(label, fit), measures, case, level) for fit in each]
        except UnknownWordError as error:
            raise vocabulary.explained(error, case) from None
        except WordvaneError as error:
            where = (
                f"the {vocabulary.size:,} words that all models share" if shared else repr(label)
            )
            raise WordvaneError(f"On {where}: {error}") from error
        found += taken[0]
        if study := studies.get(label):
            spreads = [interval(one, level, study.units) for one in study._aligned(taken)]
            intervals[label] = {spread.measure: spread for spread in spreads}
            points += [Point(label, s.measure, s.estimate, s.low, s.high) for s in spreads]
        else:
            points += [Point(label, r.name, r.value, *r.interval or (None, None)) for r in taken[0]]

    units = {study.unit for study in studies.values()}
    if len(units) > 1:
        raise WordvaneError(f"The bootstraps resample different units: {quoted(units)}. Use one.")
    unit = next(iter(units), None)
    varied = dict.fromkeys(one.resampled for one in found if one.interval and one.resampled)
    if not studies and level != 0.95 and list(varied) != ["anchors"]:
        raise WordvaneError(
            "level is for bootstraps and axes. A WEAT's own interval is always 95%."
        )
    missing = dict.fromkeys(
        [*(word for one in found for word in one.missing), *vocabulary.missed()]
    )
    corpora = {label: data_of(each[0]).metadata.get("corpus", {}) for label, each in fits.items()}
    result = Track(
        points=tuple(points),
        shared=vocabulary.size,
        resampled=("units" if unit else "documents") if studies else " and ".join(varied) or None,
        level=level,
        missing=tuple(missing),
        substituted={word: other for one in found for word, other in one.substituted.items()},
        unit=unit,
        lacking={word: vocabulary.lacking(word, case) for word in missing},
        _intervals=intervals,
        _poles=found[0].poles if len({one.poles for one in found}) == 1 else None,
        _tokens={label: facts.get("tokens", 0) for label, facts in corpora.items()},
    )
    return dataclasses.replace(result, _sentences=_sentences(result, models, found))


def _sentences(result: Track, models: Mapping[str, Any], found: list[Reading]) -> tuple[str, ...]:
    made = {
        label: each.method_sentences()
        if isinstance(each, Bootstrap)
        else vector_sentences(data_of(each))
        for label, each in models.items()
    }
    common = [s for s in next(iter(made.values())) if all(s in own for own in made.values())]
    names = ", ".join(dict.fromkeys(one.name for one in found))
    words = (
        "its own words" if result.shared is None else f"the {result.shared:,} words that all share"
    )
    sentences = [
        f"The same measures ({names}) were taken on {len(models)} sets of vectors (Garg et al. "
        f"2018), each on {words}.",
        *(
            f"For {label}: {' '.join(s for s in own if s not in common)}"
            for label, own in made.items()
            if len(own) > len(common)
        ),
        *([f"For all: {' '.join(common)}"] if common else []),
        *dict.fromkeys(sentence for one in found for sentence in one.sentences),
    ]
    if result.missing:
        sentences.append(f"Left out for lack of a vector: {', '.join(result.missing)}.")
    if result.resampled:
        sentences.append(f"The {100 * result.level:g}% intervals resample {result._varied()}.")
    return tuple(sentences)
