"""Retraining on resampled documents, for intervals (Antoniak and Mimno 2018)."""

import dataclasses
from collections.abc import Callable, Iterable, Mapping
from functools import partial
from typing import Any

import numpy as np

from wordvane import bias
from wordvane.axes.measurement import Reading
from wordvane.corpus import CorpusData
from wordvane.errors import WordvaneError, quoted, warn
from wordvane.inputs.words import as_word
from wordvane.io.files import PathLike
from wordvane.regression.grouping import counted
from wordvane.regression.unit_inference import UnitChoice
from wordvane.regression.units import Unit
from wordvane.studies import document_draws as draws
from wordvane.studies import intervals
from wordvane.studies.intervals import AMPLE_UNITS, Interval, Intervals, NeighborRanks
from wordvane.studies.measures import Measure, Measures, readings
from wordvane.studies.runner import MAX_RUNS, RunFolder, Runner, run_folder
from wordvane.training.models import Model
from wordvane.util.arrays import Integers, inverse
from wordvane.util.citations import Citable
from wordvane.util.validation import check_level, whole_number
from wordvane.vectors.core import Vectors, data_of
from wordvane.vectors.methods_text import vector_sentences
from wordvane.vectors.queries import ranked_neighbors
from wordvane.vectors.vocabulary import Case, Word

LEAST_RUNS = 2


@dataclasses.dataclass(frozen=True, repr=False, eq=False)
class Bootstrap(Citable):
    """`vectors` trained on a whole corpus, and `runs` trained on resamples of its `documents`.

    With a `unit`, the documents that share its value were drawn together. An interval is the value
    on `vectors`, plus and minus Student's t times the runs' deviation. If several units cross, the
    runs for the others are in `crossed`, and an interval is the widest of all.
    """

    vectors: Vectors
    runs: tuple[Vectors, ...]
    documents: int
    seed: int
    unit: str | None = None
    _units: int | None = None
    effective_units: float | None = None  # fewer than `units`, if those differ in size
    unit_reason: str = ""
    crossed: tuple["Bootstrap", ...] = ()
    _drawn_units: str = ""  # all of them, in words

    @property
    def units(self) -> int:
        """How many units each resample drew."""
        return self._units or self.documents

    def similarity(
        self, first: Word, second: Word, *, level: float = 0.95, case: Case = "auto"
    ) -> Interval:
        """An interval for the cosine of two words."""
        return self.interval((first, second), level=level, case=case)

    def weat(
        self, test: bias.WeatTest | PathLike, *, level: float = 0.95, case: Case = "auto"
    ) -> Interval:
        """An interval for a WEAT's effect size. The documents vary, and the word lists do not."""
        return self.interval(test, level=level, case=case)

    def interval(self, measure: Measure, *, level: float = 0.95, case: Case = "auto") -> Interval:
        """An interval for any function that takes vectors and gives a number."""
        first, *rest = self.intervals(measure, level=level, case=case).intervals
        if rest:
            raise WordvaneError(f"This gives {1 + len(rest)} numbers, so call intervals instead.")
        return first

    def intervals(
        self, measures: Measures, *, level: float = 0.95, case: Case = "auto"
    ) -> Intervals:
        """A table of intervals, for a dict of measures by name or a function that gives a dict."""
        check_level(level)
        take = partial(readings, measures=measures, case=case)
        found = intervals_of(self, take(self.vectors), take, level)
        return Intervals(tuple(found), level, len(self.runs))

    def neighbors(
        self,
        word: Word,
        k: int = 10,
        *,
        among: Iterable[Word] | None = None,
        level: float = 0.95,
        case: Case = "auto",
    ) -> NeighborRanks:
        """A word's `k` nearest neighbours on the whole corpus, with an interval for each rank.

        `among` ranks only some words, such as the commoner ones, whose ranks are steadier.
        """
        check_level(level)
        found = data_of(self.vectors).require(as_word(word), case)
        _warn_if_unseen(self, found.spellings)
        word, pool = found.words[0], data_of(self.vectors).candidates(among, case)
        nearest = ranked_neighbors(data_of(self.vectors), found.units, k, found.rows, pool)
        others = np.setdiff1d(pool.open_rows(), found.rows)
        listed, tables = [self.vectors.index(each.word) for each in nearest], []
        for study in self, *self.crossed:
            ranks = np.array([_ranks(run, word, listed, others, case) for run in study.runs])
            tables.append(intervals.ranked(nearest, ranks, len(others), level, _size(study)))
        return NeighborRanks(
            word=word,
            level=level,
            runs=len(self.runs),
            neighbors=max(tables, key=lambda table: sum(each.high - each.low for each in table)),
            substituted=found.substituted,
            _study=tuple(self._run_sentences()),
        )

    def to_dict(self) -> dict[str, Any]:
        """How the runs were made, as plain data."""
        return {
            "runs": len(self.runs),
            "documents": self.documents,
            "unit": self.unit,
            "units": self.units,
            "unit_reason": self.unit_reason,
            "words": len(self.vectors),
            "seed": self.seed,
            "metadata": self.vectors.metadata,
            "methods": self.methods,
            "citations": self.citations,
        }

    def summary(self) -> str:
        words = f"with {len(self.vectors):,} words. {self.unit_reason}".removesuffix(". ")
        return f"{len(self.runs)} runs on resamples of {self._drawn()}, {words}"

    def _drawn(self) -> str:
        return self._drawn_units or counted(self.units, self.unit)

    def _run_sentences(self) -> list[str]:
        return [
            *vector_sentences(data_of(self.vectors)),
            f"The training was repeated on {len(self.runs):,} resamples of the {self._drawn()}, "
            "drawn whole and with replacement [@Antoniak and Mimno 2018].",
            *filter(None, [self.unit_reason]),
            *["Of the intervals for these units, the widest is given."] * bool(self.crossed),
        ]

    def method_sentences(self) -> list[str]:
        is_few = min(map(_size, (self, *self.crossed))) < AMPLE_UNITS
        return [
            *self._run_sentences(),
            "An interval is the value on the whole corpus, plus and minus Student's t times the "
            f"resamples' standard deviation{', with a correction for few units' * is_few}.",
        ]


def intervals_of(
    study: Bootstrap, whole: list[Reading], take: Callable[[Vectors], list[Reading]], level: float
) -> list[Interval]:
    """An interval for each of the readings that `take` gave on the `whole` corpus."""
    found = []
    _warn_if_unseen(study, [each.substituted.get(w, w) for each in whole for w in each.words])
    is_svd, sentences = study.vectors.metadata.get("model") == "svd", study.method_sentences()
    for each in (study, *study.crossed):
        taken = [whole, *map(take, each.runs)]
        if len({tuple(reading.name for reading in one) for one in taken}) > 1:
            raise WordvaneError("A function must give the same keys for every set of vectors.")
        series, units = zip(*taken, strict=True), _size(each)
        found.append([intervals.interval(one, level, units, is_svd, sentences) for one in series])
    return [max(one, key=lambda at: at.high - at.low) for one in zip(*found, strict=True)]


def _ranks(run: Vectors, word: str, listed: list[int], others: Integers, case: Case) -> Integers:
    """The ranks of the `listed` rows among the `others`, by their cosine with a word."""
    scores = run.matrix @ data_of(run).require(word, case).matrix[0] * inverse(data_of(run).norms)
    return 1 + len(others) - np.searchsorted(np.sort(scores[others]), scores[listed], side="right")


def _size(study: Bootstrap) -> float:
    return study.effective_units or study.units


def _warn_if_unseen(study: Bootstrap, words: Iterable[str]) -> None:
    found = data_of(study.vectors).match(list(dict.fromkeys(words)), "exact")
    runs = (run for each in (study, *study.crossed) for run in each.runs)
    seen = [run.counts[found.rows] > 0 for run in runs if run.counts is not None]
    if unseen := [found.words[at] for at in np.flatnonzero(~np.all(seen, axis=0))]:
        warn(
            f"Some runs drew no document with {quoted(unseen)}, and left such a word's vector "
            "untrained. It is in too few documents to be measured well."
        )


def bootstrap(
    corpus: Any,
    model: Model | None = None,
    *,
    runs: int = 20,
    unit: Unit = None,
    seed: int = 0,
    threads: int | None = None,
    checkpoint: PathLike | None = None,
    cluster: Any = None,
    progress: bool | None = None,
) -> Bootstrap:
    """Train on a corpus, and again on `runs` resamples of its documents, drawn with replacement.

    Every run keeps the whole corpus's vocabulary and settings, and trains on one thread, so the
    result depends on `seed` and not on `threads` or `cluster`.

    Args:
        corpus: A `Corpus`, or anything that makes one.
        model: The settings of every run. By default skip-gram.
        unit: A kept column, such as the speaker, whose documents are drawn together. By default
            a document and its exact copies are a unit, and with `"document"` each is its own.
        threads: How many runs train at once. By default, one for each usable core.
        checkpoint: A folder that keeps each finished run. The same call then trains only those
            that are missing, and can raise `runs`.
        cluster: A Dask scheduler's address, a client, or `"local"`, to train the runs there.
        progress: Show progress. By default, only in a terminal or notebook.
    """
    runs = whole_number("runs", runs, LEAST_RUNS, MAX_RUNS)
    runner = Runner(model, seed, threads, cluster, progress)
    with run_folder(checkpoint) as folder:
        data = runner.read(corpus, unit, folder)
        return resampled(runner, data, draws.study_units(data, unit, folder.record()), runs, folder)


def resampled(
    runner: Runner, corpus: CorpusData, choice: UnitChoice, runs: int, folder: RunFolder
) -> Bootstrap:
    """Train on the corpus and, if it can be tested, on `runs` resamples of each kind of unit."""
    units, reason, testable = choice
    units = tuple(draws.numbered(each, corpus, folder.record()) for each in units)
    samples = [draws.Sample("whole", runner.seed, None)]
    if testable:
        draws.require_enough(units, "resample", "the intervals are wide and rough")
        for number, each in enumerate(units):
            samples += draws.resamples(each.codes, runs, runner.seed, draws.crossed_prefix(number))
    record = {"study": "bootstrap", "documents": corpus.document_count, "seed": runner.seed}
    record |= draws.units_record(units, reason, corpus)
    return from_runs(record, runner.train(corpus, samples, folder, record, corpus))


def from_runs(record: Mapping[str, Any], fits: Mapping[str, Vectors]) -> Bootstrap:
    """The study that a record describes, from its runs by name."""
    studies = []
    for number, units in enumerate([record, *record.get("crossed", [])]):
        names = [name for name in fits if name.startswith(f"{draws.crossed_prefix(number)}run-")]
        runs = tuple(fits[name] for name in sorted(names, key=lambda name: (len(name), name)))
        study = Bootstrap(
            vectors=fits["whole"],
            runs=runs,
            documents=record["documents"],
            seed=record["seed"],
            unit=units["unit"],
            _units=units.get("units"),
            effective_units=units.get("effective_units"),
            unit_reason=units.get("unit_reason", ""),
            _drawn_units=draws.in_words(units),
        )
        studies.append(study)
    return dataclasses.replace(studies[0], crossed=tuple(studies[1:]))
