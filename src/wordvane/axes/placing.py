"""Placing words on a direction: what `Axis` and `bias.Direction` share, and what they give."""

import dataclasses
from typing import Any

from wordvane.axes.measurement import Measurement, Reading, origin, reported
from wordvane.errors import WordvaneError
from wordvane.vectors.core import Vectors
from wordvane.vectors.data import Matches
from wordvane.vectors.lookup import Lookup, warn_each


@dataclasses.dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class Subspace(Measurement):
    """One or more directions that anchor words define in a set of vectors."""

    _lookup: Lookup

    def definition(self) -> list[str]:
        """The sentences of `methods` on the anchors, without those on the vectors."""
        raise NotImplementedError

    def method_sentences(self) -> list[str]:
        return [*origin(self.lookup()), *self.definition()]

    def lookup(self, vectors: Vectors | None = None) -> Lookup:
        """A new lookup under the same rules, in the anchors' vectors or others of their space."""
        return self._in_same_space(self._lookup.fresh(vectors))

    def _place(self, words: Any, vectors: Vectors | None) -> tuple[Matches, dict[str, Any]]:
        """The vectors of some words, and the result's record. A `Vectors` gives its own rows."""
        lookup, sentences = self.lookup(vectors), self.definition()
        if not isinstance(words, Vectors):
            return lookup.required(words, "The list of words"), reported(lookup, *sentences)
        rows = self._in_same_space(Lookup(words, "exact"))
        found = rows.required(list(words.words), "The list of words")
        made = words.metadata.get("induced", {}).get("methods")
        sentences += made or ["The rows of other vectors were placed as they are."]
        warn_each(rows.notes)
        return found, reported(lookup, *sentences) | {"missing": tuple(rows.missing)}

    def _in_same_space(self, lookup: Lookup) -> Lookup:
        if lookup.vectors.dim != self._lookup.vectors.dim:
            raise WordvaneError(
                f"These vectors have {lookup.vectors.dim} dimensions and the axis has "
                f"{self._lookup.vectors.dim}. Make the axis from the same vectors as them."
            )
        return lookup


class Placement(Measurement):
    """Words' cosines with a direction. `result[word]` is one word's."""

    @property
    def projections(self) -> dict[str, float]:
        """Each word's cosine with the direction, positive towards the first pole."""
        raise NotImplementedError

    def __getitem__(self, word: str) -> float:
        return self.projections[word]

    def readings(self) -> list[Reading]:
        """The numbers that a study follows: one for each word."""
        return [
            self._reading(word, cosine, bounds=(-1, 1), words=(word,), is_part=True)
            for word, cosine in self.projections.items()
        ]
