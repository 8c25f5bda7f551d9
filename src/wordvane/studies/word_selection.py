"""Selects the words that a comparison aligns on, and those that it lists."""

import dataclasses
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from wordvane.errors import WordvaneError, quoted, warn
from wordvane.inputs import expand_stems
from wordvane.studies.alignment import shared_words
from wordvane.util.arrays import Integers
from wordvane.vectors.core import Vectors, data_of
from wordvane.vectors.vocabulary import Case, warn_if_alphabetical

_USUAL_OCCURRENCES = 50
_LEAST_WORDS = 500


class Selection(NamedTuple):
    """The `words` to align and find neighbours among, and the indices of those `asked` about."""

    words: list[str]
    asked: Integers
    shared: int
    min_occurrences: int | None
    substituted: dict[str, str]
    missing: tuple[str, ...]


@dataclasses.dataclass(frozen=True)
class ComparisonOptions:
    """The checked options of `compare`."""

    words: list[str] | None = None
    by: str = "cosine"
    k: int = 25
    min_occurrences: int | None = None
    max_words: int | None = 20_000
    labels: Sequence[str] = ("old", "new")
    case: Case = "auto"

    def select(self, old: Vectors, new: Vectors) -> Selection:
        shared, rows = shared_words([old, new])
        known = [v.counts[r] for v, r in zip((old, new), rows, strict=True) if v.counts is not None]
        least = self.min_occurrences if len(known) == 2 else None
        if len(known) == 2:
            counts = np.minimum(*known)
            order = np.argsort(-counts, kind="stable")
            least = least or min(_USUAL_OCCURRENCES, int(counts[order[:_LEAST_WORDS][-1]]))
            order = order[counts[order] >= least][: self.max_words]
        elif self.min_occurrences is None:
            order = np.argsort(np.maximum(*rows), kind="stable")[: self.max_words]
            if len(order) < len(shared):
                warn_if_alphabetical([shared[at] for at in order])
        else:
            raise WordvaneError(
                "These vectors hold no counts. In place of min_occurrences, give max_words."
            )
        places = {shared[at]: place for place, at in enumerate(order.tolist())}
        words = expand_stems(self.words or [], shared, self.case)
        listed, substituted = (
            (list(places), {}) if self.words is None else self._listed(words, old, new)
        )
        missing = [word for word in words if substituted.get(word, word) not in listed]
        asked = np.array([places.setdefault(word, len(places)) for word in listed], np.int64)
        if len(places) < 2:
            raise WordvaneError(
                f"A comparison takes at least two words, and has {len(places)} of {len(shared):,} "
                f"shared.{' Lower min_occurrences.' if len(shared) > 1 else ''}"
            )
        return Selection(list(places), asked, len(shared), least, substituted, tuple(missing))

    def _listed(
        self, words: list[str], old: Vectors, new: Vectors
    ) -> tuple[list[str], dict[str, str]]:
        """The words asked for that both sides have, as they spell them."""
        found = data_of(old).match(words, self.case)
        spelt = {word: found.substituted.get(word, word) for word in found.words}
        lacking = [found.missing, [word for word, form in spelt.items() if form not in new]]
        faults = [
            f"{label} lacks {quoted(lost)}"
            for label, lost in zip(self.labels, lacking, strict=True)
            if lost
        ]
        listed = list(dict.fromkeys(form for form in spelt.values() if form in new))
        if not listed:
            raise WordvaneError(f"No word to compare: {'; '.join(faults) or 'the list is empty'}.")
        if faults:
            warn(f"Some words cannot be compared: {'; '.join(faults)}.")
        return listed, found.substituted
