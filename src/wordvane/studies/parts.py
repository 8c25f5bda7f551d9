"""Bootstrapping the parts of a corpus alike: at one size, and on one kind of unit."""

from collections.abc import Mapping
from pathlib import Path
from urllib.parse import quote

import numpy as np

from wordvane.corpus import CorpusData, corpus_of, pooled
from wordvane.errors import WordvaneError, warn
from wordvane.io.files import PathLike
from wordvane.regression.clustering import renumbered
from wordvane.regression.units import UnitChoice
from wordvane.studies.bootstrapping import Bootstrap, resampled
from wordvane.studies.run_folder import RunFolder, run_folder
from wordvane.studies.runner import Runner
from wordvane.studies.units import Unit, study_units
from wordvane.training.seeding import generator
from wordvane.util.arrays import Integers

_NEARLY_EQUAL = 1.05  # This ratio of sizes shifts a difference by a tenth of its error.
_DRASTIC_CUT = 5


def equal_sized(corpora: Mapping[str, CorpusData], seed: int) -> dict[str, Integers]:
    """For each corpus with more tokens than the smallest, random documents with about as many."""
    sizes = {label: len(corpus.stream) for label, corpus in corpora.items()}
    smallest, largest = min(sizes, key=sizes.__getitem__), max(sizes, key=sizes.__getitem__)
    if (ratio := sizes[largest] / sizes[smallest]) > _DRASTIC_CUT:
        warn(
            f"Every corpus is cut to the size of {smallest!r}, which leaves {1 / ratio:.0%} of "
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


def part_units(
    corpora: Mapping[str, CorpusData],
    drawn: Mapping[str, Integers],
    unit: Unit,
    checkpoint: PathLike | None,
) -> dict[str, UnitChoice]:
    """The units of each corpus's `drawn` documents. They are inferred from all the documents."""
    stored = (RunFolder(_folder(checkpoint, label)).begun() for label in corpora if checkpoint)
    parts, start, choices = [*corpora.values()], 0, {}
    choice = study_units(pooled(parts), unit, next(filter(None, stored), None), parts)
    for label, corpus in corpora.items():
        rows = start + drawn.get(label, np.arange(corpus.document_count))
        own = (each._replace(codes=renumbered(each.codes[rows])) for each in choice.units)
        choices[label], start = choice._replace(units=tuple(own)), start + corpus.document_count
    return choices


def bootstrap_each(
    corpora: Mapping[str, CorpusData],
    units: Mapping[str, UnitChoice],
    runner: Runner,
    runs: int,
    checkpoint: PathLike | None,
) -> dict[str, Bootstrap]:
    studies = {}
    # The corpus with the fewest units goes first, as it is the likeliest to be refused.
    for label in sorted(corpora, key=lambda label: min(each.count for each in units[label].units)):
        try:
            with run_folder(checkpoint and _folder(checkpoint, label)) as folder:
                corpus = runner.read(corpus_of(corpora[label]), None, folder)
                studies[label] = resampled(runner, corpus, units[label], runs, folder)
        except WordvaneError as error:
            raise WordvaneError(f"For {label!r}: {error}") from error
    return {label: studies[label] for label in corpora}


def _folder(checkpoint: PathLike, label: str) -> Path:
    return Path(checkpoint, quote(label, safe=" ").replace(".", "%2E") or "%")
