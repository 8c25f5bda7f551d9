"""What `Axis` and `bias.Direction` share: finding and checking anchors, and placing words."""

import dataclasses
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np

from wordvane.axes.measurement import Measurement, Reading, origin, reported
from wordvane.errors import WordvaneError, quoted
from wordvane.pickles import public
from wordvane.util.arrays import Floats, row_norms, unit_rows
from wordvane.vectors.core import Vectors, data_of
from wordvane.vectors.data import Matches
from wordvane.vectors.lookup import ROUNDING, Lookup, warn_each

RESAMPLES = 2000
SPLITS = 500

_SAMPLED_WORDS = 100
_SAME_SPACE = 0.4  # a mean cosine, which debiasing stays well above
_REVERSED = -0.1  # an agreement below this suggests words in the wrong order


@public
class Anchors(NamedTuple):
    """The samples whose means add up to an axis, each with a row for each anchor.

    Pairs are one sample, of their differences. Two lists are two samples, the second negated.
    """

    samples: tuple[Floats, ...]

    @property
    def difference(self) -> Floats:
        """The first pole's mean unit vector less the second's."""
        return np.sum([sample.mean(axis=0) for sample in self.samples], axis=0)

    def agreements(self) -> list[float | None]:
        """Each anchor's cosine with the axis of the others, or None where there are no others.

        A word of a list is seen from the midpoint of the two poles, as a pair's words are.
        """
        found: list[float | None] = []
        difference = self.difference
        for sample in self.samples:
            if len(sample) == 1:
                found.append(None)
                continue
            rest_of_sample = (sample.sum(axis=0) - sample) / (len(sample) - 1)
            rest = difference - sample.mean(axis=0) + rest_of_sample
            own = sample if len(self.samples) == 1 else sample - rest_of_sample + rest / 2
            found += np.einsum("ij,ij->i", unit_rows(own), unit_rows(rest)).clip(-1, 1).tolist()
        return found

    def reliability(self) -> float | None:
        """The mean cosine between the axes of two random halves, if every sample can be halved."""
        if min(map(len, self.samples)) < 2:
            return None
        random, halves = np.random.default_rng(0), np.zeros((2, SPLITS, len(self.difference)))
        for sample in self.samples:
            is_first = np.arange(len(sample)) < len(sample) // 2
            chosen = random.permuted(np.tile(is_first, (SPLITS, 1)), axis=1)
            for half, members in zip(halves, (chosen, ~chosen), strict=True):
                half += members @ sample / members.sum(axis=1, keepdims=True)
        return float(np.einsum("ij,ij->i", *map(unit_rows, halves)).clip(-1, 1).mean())

    def margins(self, units: Floats, level: float, seed: int) -> Floats | None:
        """Half the width of each unit row's interval, or None if no sample can vary."""
        from scipy.special import stdtrit

        sizes = np.array([len(sample) for sample in self.samples if len(sample) > 1])
        if not len(sizes):
            return None
        random, drawn = np.random.default_rng(seed), np.zeros((RESAMPLES, units.shape[1]))
        for sample in self.samples:
            # Drawing n - 1 of n gives the mean its unbiased variance, even for few anchors.
            draws, chances = max(1, len(sample) - 1), np.full(len(sample), 1 / len(sample))
            drawn += random.multinomial(draws, chances, RESAMPLES) @ sample / draws
        # A resample is noisier, and so longer, which would shrink its cosines and their spread.
        axes = unit_rows(drawn) * row_norms(drawn).mean() / np.linalg.norm(self.difference)
        covariance = np.atleast_2d(np.cov(axes, rowvar=False))
        errors = np.sqrt(np.einsum("ij,ij->i", units @ covariance, units).clip(0))
        freedom = (1 / sizes).sum() ** 2 / (1 / sizes**2 / (sizes - 1)).sum()  # Welch's
        return stdtrit(freedom, (1 + level) / 2) * errors


@public
class SkippedGroup(NamedTuple):
    """A group of words, one for each pole, that could not be used, and why."""

    words: list[str]
    reason: str


def whole_groups(
    lookup: Lookup, groups: Iterable[Sequence[str]]
) -> tuple[list[Matches], list[SkippedGroup]]:
    """The groups that have all their words, with vectors that differ; and the others."""
    usable, skipped = dict[tuple[str, ...], Matches](), []
    for group in groups:
        found = lookup.find(group, stems=False)
        if found.missing:
            skipped.append(SkippedGroup(list(group), f"no vector for {quoted(found.missing)}"))
        elif np.ptp(found.units, axis=0).max() <= ROUNDING:
            skipped.append(SkippedGroup(list(group), "the words' vectors do not differ"))
        else:  # Young/Old and young/old may be one group in these vectors.
            usable.setdefault(tuple(found.spellings), found)
    return list(usable.values()), skipped


def anchor_groups(
    lookup: Lookup, groups: Sequence[Sequence[str]], label: str, spare: int = 0
) -> tuple[list[Matches], list[SkippedGroup], Anchors]:
    """Like `whole_groups`, but one must remain. Notes reversed ones, and a loss beyond `spare`."""
    usable, skipped = whole_groups(lookup, groups)
    if len(skipped) > spare:
        report = f"{listed(skipped)}.{lookup.other_cases(lookup.missing)}"
        if not usable:
            raise WordvaneError(f"None of the {label} can be used: {report}")
        lookup.notes.append(f"Left out {len(skipped):,} of {len(groups):,} {label}: {report}")
    units = np.array([group.units for group in usable])
    if units.shape[1] == 2:
        anchors = Anchors((units[:, 0] - units[:, 1],))
    else:
        anchors = Anchors(((units - units.mean(axis=1, keepdims=True)).reshape(len(units), -1),))
    cosines = zip(usable, anchors.agreements(), strict=True)
    if opposed := ["/".join(group.words) for group, cosine in cosines if (cosine or 0) < _REVERSED]:
        lookup.notes.append(
            f"Pointing against the other {label}: {quoted(opposed)}. Check their words' order."
        )
    return usable, skipped, anchors


def anchor_list(lookup: Lookup, words: list[str], label: str) -> Matches:
    """One pole's words. Every anchor moves the axis, so even a small loss is noted."""
    if len(words) == 1 and not lookup.find(words).words and words[0] not in lookup.vectors:
        raise data_of(lookup.vectors).vocabulary.unknown(words[0])
    found = lookup.required(words, label)
    if found.missing:
        lookup.notes.append(lookup.loss(found, label))
    return found


def listed(skipped: list[SkippedGroup], most: int = 10) -> str:
    rest = f"; and {len(skipped) - most} more" if len(skipped) > most else ""
    return "; ".join(f"{'/'.join(words)} ({reason})" for words, reason in skipped[:most]) + rest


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
        if _lie_apart(self._lookup.vectors, lookup.vectors):
            raise WordvaneError(
                "These vectors lie in another space than the axis's, as those of another training "
                "do. Make the axis from the same vectors as them, or align the two first."
            )
        return lookup


def _lie_apart(own: Vectors, other: Vectors) -> bool:
    """Whether the same words point in unrelated directions.

    Only trained rows are sure to be named by their words. `induce` records a row of its source.
    """
    origin_row = other.metadata.get("induced", {}).get("first_row")
    if origin_row and "alignment" not in other.metadata:
        word, start = origin_row
        pairs = [(own[word][: len(start)], start)] if word in own else []
    else:
        is_trained = other is not own and "model" in other.metadata
        shared = [word for word in other.words[:_SAMPLED_WORDS] if is_trained and word in own]
        pairs = [(own[word], other[word]) for word in shared]
    units = (unit_rows(np.array(pair)) for pair in pairs if np.any(pair, axis=1).all())
    cosines = [first @ second for first, second in units]
    return bool(cosines) and np.mean(cosines) < _SAME_SPACE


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
