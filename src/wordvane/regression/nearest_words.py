"""The words nearest to each group's use of a word."""

import dataclasses
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from wordvane.errors import WordvaneError
from wordvane.util.arrays import Floats, unit_rows
from wordvane.util.results import Row, TabularResult
from wordvane.vectors.data import Matches

# A contrast is drawn from so many of each side's nearest words, or from more if `k` is large.
_CONTRAST_POOL = 50


class NearWord(NamedTuple):
    """A word listed for the group `side`, with its cosine with each of the groups."""

    side: str
    word: str
    similarities: tuple[float, ...]


@dataclasses.dataclass(frozen=True, repr=False, kw_only=True)
class NearestWords(TabularResult):
    """For each of the `sides`, the `words` nearest to its use of the `target`.

    A `contrast` ranks them by how much nearer they are to that side than to the other.
    """

    target: str
    sides: tuple[str, ...]
    contrast: bool
    words: tuple[NearWord, ...]
    missing: tuple[str, ...]
    substituted: dict[str, str]

    def records(self) -> list[Row]:
        """One record for each side and word, with a column of cosines for each side."""
        return [
            {"side": side, "word": word, **dict(zip(self.sides, cosines, strict=True))}
            for side, word, cosines in self.words
        ]

    def _preview(self) -> tuple[list[Row], int]:
        return self.rows(), len(self.words)

    def summary(self) -> str:
        which = "most typical of" if self.contrast else "nearest to"
        return f"The words {which} each side's use of {self.target}, with their cosines"


def nearest_words(
    target: str,
    sides: dict[str, Floats],
    candidates: Matches,
    missing: Iterable[str],
    k: int,
    *,
    contrast: bool,
) -> NearestWords:
    if not candidates.words:
        raise WordvaneError("None of the words to choose among has a vector.")
    cosines = unit_rows(np.array([*sides.values()])) @ candidates.units.T
    chosen = np.argsort(-cosines, axis=1, kind="stable")[:, :k].tolist()
    if contrast:
        pool = np.unique(np.argsort(-cosines, axis=1)[:, : max(_CONTRAST_POOL, 2 * k)])
        leads = cosines[:, pool] - cosines[::-1, pool]
        chosen = [pool[np.argsort(-lead)[: min(k, (lead > 0).sum())]].tolist() for lead in leads]
    words = (
        NearWord(side, candidates.words[at], tuple(cosines[:, at].tolist()))
        for side, own in zip(sides, chosen, strict=True)
        for at in own
    )
    return NearestWords(
        target=target,
        sides=tuple(sides),
        contrast=contrast,
        words=tuple(words),
        missing=tuple(missing),
        substituted={},
    )
