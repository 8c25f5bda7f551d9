"""The units that a study resamples or shuffles, and the documents that each of its runs draws."""

import dataclasses
import hashlib
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from wordvane.corpus import CorpusData, corpus_of
from wordvane.errors import WordvaneError, quoted, warn
from wordvane.regression.grouping import DOCUMENT, Units
from wordvane.regression.unit_inference import FEWEST_UNITS, UnitChoice
from wordvane.regression.units import Unit, UnitFinder, choose_units
from wordvane.training import train
from wordvane.training.models import Model
from wordvane.training.seeding import generator, random_key
from wordvane.util.arrays import Integers
from wordvane.vectors.core import Vectors


def study_units(
    corpus: CorpusData, unit: Unit, stored: Mapping[str, Any], parts: Sequence[CorpusData] = ()
) -> UnitChoice:
    """The units of a corpus, or of a pool of some `parts` that are to be compared."""
    if unit is None and stored and stored["unit"] is None and "effective_units" not in stored:
        unit = DOCUMENT  # Release 0.1 began this study, and took every document as a unit.
    finder = UnitFinder(corpus, unit)
    for units in finder.named:
        if empty := np.count_nonzero(units.codes < 0):
            raise WordvaneError(
                f"{units.name} is missing for {empty:,} of {corpus.document_count:,} documents, so "
                "their unit is unknown. Fill in those cells, or leave them out with corpus.select."
            )
    if len(parts) < 2:
        named = tuple(sorted(finder.named, key=lambda units: units.count))
        if not named and (shared := finder.shared_columns()):
            warn(
                f"Documents are drawn one by one, though they share values of {quoted(shared)}. If "
                "one of those says who wrote them, the intervals are too narrow: name it with "
                'unit= (--unit). Otherwise give unit="document".'
            )
        return UnitChoice(named) if named else finder.documents
    first, *others = (part.origin.get("split", {}) for part in parts)
    split = first if all(each == first for each in others) else {}
    labels = np.repeat(np.arange(len(parts)), [part.document_count for part in parts])
    found, reason, testable = choose_units(corpus, unit, labels, " and ".join(split.get("by", ())))
    if not testable:
        warn(reason)
    if outside := split.get("outside"):
        reason += f" Documents in no group of the split, and so left out: {outside:,}."
    return UnitChoice(found, reason.strip(), testable)


def numbered(units: Units, corpus: CorpusData, stored: Mapping[str, Any], old: int = 0) -> Units:
    """The same units, numbered as stored studies have them: first those of the `old` documents."""

    def old_first(order: Integers) -> Units:
        order = order[np.argsort(~np.isin(order, units.codes[:old]), kind="stable")]
        return dataclasses.replace(units, codes=np.argsort(order)[units.codes])

    found = old_first(np.arange(units.count))
    if stored.get("the units' hash", _hash(found)) == _hash(found) or units.name != stored["unit"]:
        return found
    # Release 0.1 sorted as text the labels that are now numbers, months or a factor.
    return old_first(np.argsort(list(map(str, UnitFinder(corpus, None).column(units.name).cells))))


def require_enough(units: Sequence[Units], purpose: str, consequence: str) -> None:
    """Refuse a lone unit, and warn of very few."""
    for each in units:
        if each.name == DOCUMENT:
            cure = 'If they hold independent lines, say documents="lines" (--documents lines).'
        else:
            cure = 'Use larger groups, or to speak of these texts alone say unit="document".'
        if each.count < 2:
            what = str(each).removeprefix("1 ")
            raise WordvaneError(f"There are too few {what} to {purpose}: only one. {cure}")
        if each.count < FEWEST_UNITS:
            warn(f"With only {each} to {purpose}, {consequence}. {cure}")


def units_record(units: Sequence[Units], reason: str, corpus: CorpusData) -> dict[str, Any]:
    """What a study's folder keeps of its units. Any after the first are listed as `crossed`."""
    first, *crossed = (_record(each, np.diff(corpus.document_starts)) for each in units)
    return first | {"crossed": crossed, "unit_reason": reason}


def _record(units: Units, lengths: Integers) -> dict[str, Any]:
    sizes = np.bincount(units.codes, lengths)
    return {
        "unit": None if units.name == DOCUMENT else units.name,
        "units": units.count,
        "in_words": str(units),
        # Kish's number of equal units that would carry as much information.
        "effective_units": round(max(2.0, float(sizes.sum() ** 2 / (sizes @ sizes))), 2),
        "units_hash": _hash(units),
    }


def _hash(units: Units) -> str:
    return hashlib.sha256(units.codes.astype("<i8").data).hexdigest()[:16]


def in_words(record: Mapping[str, Any]) -> str:
    """A study's units, to follow "of the". Release 0.1 did not record this."""
    every = [record, *record.get("crossed", [])]
    return " and of the ".join(each.get("in_words", "") for each in every)


class Sample(NamedTuple):
    """One run's name, its training seed, and a function that draws its documents (None for all)."""

    name: str
    seed: int
    draw: Callable[[], Integers] | None
    origin: dict[str, Any] | None = None  # of the drawn documents, if it is not the corpus's

    def trained(self, corpus: CorpusData, model: Model, memory: int | None = None) -> Vectors:
        """Train on the drawn documents, with their own counts but the whole's vocabulary."""
        view = corpus if self.draw is None else corpus.with_documents(self.draw())
        view = dataclasses.replace(view, origin=self.origin or view.origin)
        quietly: dict[str, Any] = {"threads": 1, "progress": False, "keep_context": False}
        return train(corpus_of(view), model, seed=self.seed, memory=memory, **quietly)


def crossed_prefix(number: int) -> str:
    """How the names begin of the runs for each of several units that cross."""
    return f"crossed-{number}-" if number else ""


def resamples(units: Integers, runs: int, seed: int, prefix: str = "") -> list[Sample]:
    """Draws of as many units with replacement. `units` gives each document's."""
    draw = partial(_with_replacement, units, seed)
    return [_sample(f"{prefix}run-{n:03}", seed, partial(draw, n)) for n in range(1, runs + 1)]


def splits(units: Integers, old: int, shuffles: int, seed: int, prefix: str = "") -> list[Sample]:
    """In pairs: the first `old` documents and those after them, then random splits of the units."""
    draw = partial(_side, units, old, seed)
    return [
        _sample(f"{prefix}shuffle-{n:03}-{side}" if n else side, seed, partial(draw, n, side))
        for n in range(shuffles + 1)
        for side in ("old", "new")
    ]


def _sample(name: str, seed: int, draw: Callable[[], Integers]) -> Sample:
    return Sample(name, random_key(seed, name) >> 32, draw)


def _with_replacement(units: Integers, seed: int, run: int) -> Integers:
    sizes, by_unit = np.bincount(units), np.argsort(units, kind="stable")
    drawn = generator(seed, "resample", run).integers(len(sizes), size=len(sizes))
    # Each drawn unit's documents are a stretch of `by_unit`.
    shifts = sizes.cumsum()[drawn] - sizes[drawn].cumsum()
    return by_unit[np.arange(sizes[drawn].sum()) + np.repeat(shifts, sizes[drawn])]


def _side(units: Integers, old: int, seed: int, shuffle: int, side: str) -> Integers:
    """Units of one side are dealt anew, as many to each. A unit of both swaps its sides or not."""
    is_old = np.arange(len(units)) < old
    if shuffle:
        rng, every = generator(seed, "shuffle", shuffle), np.arange(units.max() + 1)
        was_old, was_new = np.isin(every, units[:old]), np.isin(every, units[old:])
        single = every[was_old != was_new]
        dealt_old = np.isin(every, rng.permutation(single)[: was_old[single].sum()])
        moves = np.where(was_old == was_new, rng.random(len(every)) < 0.5, dealt_old != was_old)
        is_old ^= moves[units]
    return np.flatnonzero(is_old == (side == "old"))
