"""The units that a study resamples or shuffles, and what its folder records of them."""

import hashlib
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from wordvane.corpus import CorpusData
from wordvane.errors import WordvaneError, warn
from wordvane.regression.unit_inference import FEWEST_UNITS
from wordvane.regression.units import DOCUMENT, UnitChoice, Units, choose_units

AMPLE_UNITS = 30

Unit = str | Sequence[str] | None


def study_units(
    corpus: CorpusData,
    unit: Unit,
    stored: Mapping[str, Any] | None,
    parts: Sequence[CorpusData] = (),
) -> UnitChoice:
    """The units of a corpus, or of a pool of some `parts` that are to be compared."""
    if unit is None and stored and stored["unit"] is None and "effective_units" not in stored:
        unit = DOCUMENT  # Release 0.1 began this study, and took every document as a unit.
    for name in [unit] if isinstance(unit, str) else unit or ():
        if name in corpus.table.column_names and (empty := corpus.table[name].null_count):
            raise WordvaneError(
                f"{name} is missing for {empty:,} of {corpus.document_count:,} documents, so their "
                "unit is unknown. Fill in those cells, or leave them out with corpus.select."
            )
    if len(parts) < 2:
        return choose_units(corpus, unit)
    labels = np.repeat(np.arange(len(parts)), [part.document_count for part in parts])
    choice = choose_units(corpus, unit, by=_split(parts).get("by", ()), values=labels)
    if not choice.testable:
        warn(choice.reason)
    return choice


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


def in_words(record: Mapping[str, Any]) -> str:
    """A study's units, to follow "of the". Release 0.1 did not record this."""
    return " and of the ".join(
        each.get("in_words", "") for each in [record, *record.get("crossed", [])]
    )


def _record(units: Units, lengths: Any) -> dict[str, Any]:
    sizes = np.bincount(units.codes, lengths)
    return {
        "unit": None if units.name == DOCUMENT else units.name,
        "units": units.count,
        "in_words": str(units),
        # Kish's number of equal units that would carry as much information.
        "effective_units": round(max(2.0, float(sizes.sum() ** 2 / (sizes @ sizes))), 2),
        "units_hash": hashlib.sha256(units.codes.astype("<i8").data).hexdigest()[:16],
    }


def outside_count(parts: Sequence[CorpusData]) -> int:
    """How many documents fell in no part, if these are parts of one split corpus."""
    return int(_split(parts).get("outside", 0))


def outside_sentences(count: int) -> list[str]:
    documents = "1 document was" if count == 1 else f"{count:,} documents were"
    return [f"{documents} in no group of the split, and left out."] if count else []


def _split(parts: Sequence[CorpusData]) -> Mapping[str, Any]:
    first, *others = (part.origin.get("split", {}) for part in parts)
    return first if all(each == first for each in others) else {}
