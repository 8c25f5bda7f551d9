"""The single-word association test, WEFAT (Caliskan, Bryson and Narayanan 2017)."""

import dataclasses
from typing import NamedTuple

import numpy as np

from wordvane.axes.readings import Reading
from wordvane.bias.association import methods_text, permutation
from wordvane.bias.association.effect_size import effect_sizes, largest_effect
from wordvane.bias.association.weat import Settings, without_shared
from wordvane.pickles import public
from wordvane.util.citations import Citable
from wordvane.util.results import Row, TabularResult
from wordvane.vectors.core import Vectors
from wordvane.vectors.lookup import Lookup, Words, missing_line, warn_each
from wordvane.vectors.vocabulary import Case


@public
class WordAssociation(NamedTuple):
    """One word's association with `a` against `b`."""

    word: str
    effect_size: float
    mean_difference: float
    p_value: float
    p_holm: float
    p_method: str


@dataclasses.dataclass(frozen=True, repr=False)
class WefatResult(TabularResult, Citable):
    """Each word's association with two attribute sets."""

    scores: list[WordAssociation]
    a: list[str]
    b: list[str]
    alternative: str
    ddof: int
    missing: tuple[str, ...]
    substituted: dict[str, str]
    _sentences: tuple[str, ...] = ()

    def records(self) -> list[Row]:
        """One record for each word."""
        return [score._asdict() for score in self.scores]

    def readings(self) -> list[Reading]:
        """Each word's effect size, for `bootstrap` and `track`."""
        most = largest_effect(len(self.a), len(self.b), self.ddof)
        return [
            Reading(
                score.word,
                score.effect_size,
                bounds=(-most, most),
                words=(score.word,),
                missing=self.missing,
                substituted=self.substituted,
                is_part=True,
                is_effect_size=True,
                sentences=("WEFAT effect sizes follow Caliskan et al. 2017.",),
            )
            for score in self.scores
        ]

    def method_sentences(self) -> list[str]:
        return list(self._sentences)

    def summary(self) -> str:
        return (
            f"Single-word associations with {len(self.a)} against {len(self.b)} attribute words "
            f"({self.alternative}, with Holm's correction){missing_line(self.missing)}"
        )


def wefat(
    vectors: Vectors,
    words: Words,
    a: Words,
    b: Words,
    *,
    alternative: str = "two-sided",
    ddof: int = 1,
    case: Case = "auto",
    unknown: str = "missing",
    seed: int = 0,
) -> WefatResult:
    """The single-word form of `weat` (Caliskan, Bryson and Narayanan 2017).

    A word's effect size is its mean cosine to `a` less that to `b`, over the deviation of all
    those cosines. Its p-value permutes the attribute words.
    """
    settings, lookup = Settings(alternative, ddof, seed), Lookup(vectors, case, unknown)
    targets = lookup.required(words, "The list of words")
    sides = lookup.required(a, "Set a"), lookup.required(b, "Set b")
    first, second = without_shared(*sides, "attribute sets", lookup)
    size = len(first.words)
    cosines = targets.units @ np.vstack([first.units, second.units]).T
    effects = effect_sizes(cosines, size, settings.ddof).tolist()
    differences = (cosines[:, :size].mean(axis=1) - cosines[:, size:].mean(axis=1)).tolist()
    tests = [permutation.p_value(row, size, alternative, settings.seed) for row in cosines]
    corrected = permutation.holm([p.value for p in tests])
    scores = [
        WordAssociation(word, effects[at], differences[at], p.value, corrected[at], p.method)
        for at, (word, p) in enumerate(zip(targets.words, tests, strict=True))
    ]
    warn_each(lookup.notes)
    how = (
        f"Each of {len(scores):,} words was tested by WEFAT (Caliskan et al. 2017), with {size} "
        f"against {len(second.words)} attribute words. Its effect size is the difference of its "
        f"mean cosines, over {methods_text.deviation(ddof)} of all of them. The "
        f"{methods_text.p_values(alternative, (p.method for p in tests))} permute the attribute "
        "words, and are corrected for the number of words (Holm 1979)."
    )
    reported = tuple(lookup.missing), lookup.substituted, methods_text.paragraph(lookup, how)
    return WefatResult(scores, first.words, second.words, alternative, settings.ddof, *reported)
