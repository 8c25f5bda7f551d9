"""Bootstrapping the parts of a corpus alike: at one size, and on one kind of unit."""

from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote

import numpy as np

from wordvane.corpus import CorpusData, corpus_of, pooled
from wordvane.errors import WordvaneError, warn
from wordvane.io.files import PathLike
from wordvane.regression.units import Units
from wordvane.studies.bootstrapping import Bootstrap, resampled
from wordvane.studies.run_folder import RunFolder, run_folder
from wordvane.studies.runner import Runner
from wordvane.studies.units import Unit, study_units
from wordvane.training.seeding import generator
from wordvane.util.arrays import Integers

_NEARLY_EQUAL = 1.05  # This ratio of sizes shifts a difference by a tenth of its error.
_DRASTIC_CUT = 5


class Part(NamedTuple):
    """A label's `whole` corpus, the `documents` of it that are used, and those as a `corpus`."""

    whole: CorpusData
    documents: Integers
    corpus: CorpusData

    @classmethod
    def uncut(cls, whole: CorpusData) -> "Part":
        return cls(whole, np.arange(whole.document_count), whole)


def equal_sized(corpora: Mapping[str, CorpusData], seed: int) -> dict[str, Part]:
    """Cut each corpus to about the tokens of the smallest, since more text alone shifts cosines."""
    sizes = {label: len(corpus.stream) for label, corpus in corpora.items()}
    smallest, largest = min(sizes, key=sizes.__getitem__), max(sizes, key=sizes.__getitem__)
    if (ratio := sizes[largest] / sizes[smallest]) > _DRASTIC_CUT:
        warn(
            f"Every corpus is cut to the size of {smallest!r}, which leaves {1 / ratio:.0%} of "
            f"{largest!r}. For more precise figures, leave out or merge the small ones."
        )
    parts = {label: Part.uncut(corpus) for label, corpus in corpora.items()}
    for label, corpus in corpora.items():
        if sizes[label] > _NEARLY_EQUAL * sizes[smallest]:
            order = generator(seed, "equal sizes", label).permutation(corpus.document_count)
            totals = np.diff(corpus.document_starts)[order].cumsum()
            drawn = np.sort(order[: max(2, 1 + np.abs(totals - sizes[smallest]).argmin())])
            parts[label] = Part(corpus, drawn, corpus.selection(drawn, []))
    return parts


def bootstrap_each(
    parts: Mapping[str, Part], runner: Runner, runs: int, unit: Unit, checkpoint: PathLike | None
) -> dict[str, Bootstrap]:
    """A bootstrap of each part. If the parts cannot be tested, those have no runs."""
    folders = {
        label: checkpoint and Path(checkpoint, quote(label, safe=" ").replace(".", "%2E") or "%")
        for label in parts
    }
    stored = (RunFolder(folder).begun() for folder in folders.values() if folder)
    wholes = [part.whole for part in parts.values()]
    sizes, begun = [whole.document_count for whole in wholes], next(filter(None, stored), None)
    units, reason, testable = study_units(pooled(wholes), unit, begun, wholes)
    if not testable:
        warn(reason)
    starts, studies = dict(zip(parts, np.cumsum([0, *sizes]), strict=False)), {}
    # The part with the fewest documents goes first, as it is the likeliest to be refused.
    for label, part in sorted(parts.items(), key=lambda item: len(item[1].documents)):
        rows = starts[label] + part.documents
        own = [Units(u.name, np.unique(u.codes[rows], return_inverse=True)[1]) for u in units]
        try:
            with run_folder(folders[label]) as folder:
                corpus = runner.read(corpus_of(part.corpus), unit, folder)
                studies[label] = resampled(runner, corpus, own, reason, runs * testable, folder)
        except WordvaneError as error:
            raise WordvaneError(f"For {label!r}: {error}{cut_hint({label: part})}") from error
    return {label: studies[label] for label in parts}


def cuts(parts: Mapping[str, Part]) -> dict[str, tuple[int, int]]:
    """For each part that was cut, how many documents are used and how many it has."""
    sizes = {label: (len(p.documents), p.whole.document_count) for label, p in parts.items()}
    return {label: (used, had) for label, (used, had) in sizes.items() if used < had}


def cut_hint(parts: Mapping[str, Part]) -> str:
    """An addition to an error that the cut may have caused."""
    hint = " Corpora are cut to one size, unless you say equalize=False (--unequal-sizes)."
    return hint if cuts(parts) else ""
