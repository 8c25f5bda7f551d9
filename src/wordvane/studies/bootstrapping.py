"""Retraining on resampled documents, for intervals (Antoniak and Mimno 2018)."""

import dataclasses
from collections.abc import Iterable
from typing import Any

import numpy as np

from wordvane import bias
from wordvane.corpus import corpus_data
from wordvane.corpus.diagnostics import warn_if_duplicated
from wordvane.errors import WordvaneError, quoted, warn
from wordvane.io.files import PathLike
from wordvane.studies.document_draws import resamples
from wordvane.studies.intervals import (
    Interval,
    Intervals,
    NeighborRanks,
    interval,
    neighbor_ranks,
)
from wordvane.studies.measures import Measure, Measures, Reading, readings
from wordvane.studies.run_folder import run_folder
from wordvane.studies.runner import MAX_RUNS, Runner
from wordvane.studies.units import AMPLE_UNITS, counted, units_of
from wordvane.training.models import Model
from wordvane.util.citations import Citable
from wordvane.util.validation import check_level, whole_number
from wordvane.vectors.core import Vectors, data_of
from wordvane.vectors.methods_text import vector_sentences
from wordvane.vectors.vocabulary import Case, Word, as_word

LEAST_RUNS = 2


@dataclasses.dataclass(frozen=True, repr=False, eq=False)
class Bootstrap(Citable):
    """`vectors` trained on a whole corpus, and `runs` trained on resamples of its `documents`.

    With a `unit`, the documents that share its value were drawn together. An interval is the value
    on `vectors`, plus and minus Student's t times the runs' deviation.
    """

    vectors: Vectors
    runs: tuple[Vectors, ...]
    documents: int
    seed: int
    unit: str | None = None
    _units: int | None = None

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
        taken = self._aligned([readings(fit, measures, case) for fit in self._fits])
        found = (interval(each, level, self.units, self.method_sentences()) for each in taken)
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
        self._warn_if_unseen(found.substituted.get(each, each) for each in found.words)
        rows, study = data_of(self.vectors).candidates(among, case), self._run_sentences()
        return neighbor_ranks(self._fits, found, k, rows, level, case, self.units, study)

    def to_dict(self) -> dict[str, Any]:
        """How the runs were made, as plain data."""
        return {
            "runs": len(self.runs),
            "documents": self.documents,
            "unit": self.unit,
            "units": self.units,
            "words": len(self.vectors),
            "seed": self.seed,
            "metadata": self.vectors.metadata,
            "methods": self.methods,
            "citations": self.citations,
        }

    @property
    def _fits(self) -> list[Vectors]:
        return [self.vectors, *self.runs]

    def _aligned(self, taken: list[list[Reading]]) -> list[tuple[Reading, ...]]:
        """Regroup the readings of each fit into the readings of each measure."""
        if len({tuple(reading.name for reading in each) for each in taken}) > 1:
            raise WordvaneError("A function must give the same keys for every set of vectors.")
        self._warn_if_unseen(word for reading in taken[0] for word in reading.words)
        return list(zip(*taken, strict=True))

    def _warn_if_unseen(self, words: Iterable[str]) -> None:
        found = data_of(self.vectors).match(list(dict.fromkeys(words)), "exact")
        seen = [run.counts[found.rows] > 0 for run in self.runs if run.counts is not None]
        if unseen := [found.words[at] for at in np.flatnonzero(~np.all(seen, axis=0))]:
            warn(
                f"Some runs drew no document with {quoted(unseen)}, and left such a word's vector "
                "untrained. It is in too few documents to be measured well."
            )

    def summary(self) -> str:
        return (
            f"{len(self.runs)} runs on resamples of {counted(self.units, self.unit)}, "
            f"with {len(self.vectors):,} words"
        )

    def _run_sentences(self) -> list[str]:
        return [
            *vector_sentences(data_of(self.vectors)),
            f"The training was repeated on {len(self.runs):,} resamples of the "
            f"{counted(self.units, self.unit)}, drawn whole and with replacement (Antoniak and "
            "Mimno 2018).",
        ]

    def method_sentences(self) -> list[str]:
        few = ", with a correction for few units" if self.units < AMPLE_UNITS else ""
        return [
            *self._run_sentences(),
            "An interval is the value on the whole corpus, plus and minus Student's t times the "
            f"resamples' standard deviation{few}.",
        ]


def bootstrap(
    corpus: Any,
    model: Model | None = None,
    *,
    runs: int = 20,
    unit: str | None = None,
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
        unit: A kept column, such as the speaker, whose documents are drawn together.
        threads: How many runs train at once. By default, one for each usable core.
        checkpoint: A folder that keeps each finished run. The same call then trains only those
            that are missing, and can raise `runs`.
        cluster: A Dask scheduler's address, a client, or `"local"`, to train the runs there.
        progress: Show progress. By default, only in a terminal or notebook.
    """
    runs = whole_number("runs", runs, LEAST_RUNS, MAX_RUNS)
    runner = Runner(model, seed, threads, cluster, progress)
    with run_folder(checkpoint) as folder:
        corpus = runner.read(corpus, unit, folder)
        units, documents = units_of([corpus], unit), corpus_data(corpus).document_count
        units.require_enough("resample", "the intervals are wide and rough")
        if unit is None:
            warn_if_duplicated(corpus_data(corpus).tokens)
        samples = resamples(units.codes, runs, runner.seed)
        study = {"study": "bootstrap", "documents": documents, **units.record()}
        whole, *others = runner.train(corpus, samples, folder, study, settings_for=corpus)
    return Bootstrap(whole, tuple(others), documents, runner.seed, unit, units.size)
