"""A concept's direction or subspace, and how far words lean along it (Bolukbasi et al. 2016)."""

import dataclasses
import math
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from wordvane.axes.anchors import Placement, SkippedGroup, Subspace, anchor_groups, listed
from wordvane.axes.measurement import record
from wordvane.bias.association.measures import Measure, measure
from wordvane.bias.concepts import GENDER, Concept, as_concept
from wordvane.errors import WordvaneError
from wordvane.inputs.words import as_word
from wordvane.io.files import PathLike
from wordvane.pickles import public
from wordvane.util.arrays import Floats, read_only, unit_rows
from wordvane.util.results import Row
from wordvane.util.validation import one_of, real_number
from wordvane.vectors.core import Vectors, data_of
from wordvane.vectors.lookup import ROUNDING, Lookup, Words, missing_line, warn_each
from wordvane.vectors.vocabulary import Case, Word

_CHANCE_DRAWS = 50


@public
class GroupAgreement(NamedTuple):
    """The cosine of a group's difference with the other groups' mean difference."""

    words: list[str]
    agreement: float | None


@dataclasses.dataclass(frozen=True, repr=False, eq=False)
class Leanings(Placement):
    """Words' cosines: `coordinates` along each axis of a subspace, and `scores` for each pole."""

    words: list[str]
    poles: list[str]
    coordinates: Floats
    scores: Floats

    @property
    def projections(self) -> dict[str, float]:
        return dict(zip(self.words, self.coordinates[:, 0].tolist(), strict=True))

    def records(self) -> list[Row]:
        """Each word's projection or, with more than two poles, its score for each."""
        if len(self.poles) == 2:
            return [{"word": word, "projection": p} for word, p in self.projections.items()]
        names = [f"score_{pole}" for pole in self.poles]
        return [
            {"word": word, **dict(zip(names, scores, strict=True))}
            for word, scores in zip(self.words, self.scores.tolist(), strict=True)
        ]

    def method_sentences(self) -> list[str]:
        return [*self._sentences, "A word's leaning is its cosine with that direction."]

    def summary(self) -> str:
        signs = f"{self.poles[0]} (+) to {self.poles[1]} (-)"
        along = signs if len(self.poles) == 2 else " / ".join(self.poles)
        return f"{len(self.words):,} words along {along}{missing_line(self.missing)}"


@dataclasses.dataclass(frozen=True, repr=False, eq=False)
class Direction(Subspace):
    """A concept's subspace in one set of vectors. Its rows are the defining groups.

    `basis` has orthonormal rows. `explained` is each one's share of the variance within the
    groups, `spectrum` every principal component's share, and `explained_by_chance` the sum of
    `explained` for as many groups of random words. The methods measure the vectors in which the
    direction was found or, given `vectors=`, others in the same space, such as debiased ones.
    """

    concept: str
    poles: list[str]
    method: str
    basis: Floats
    explained: list[float]
    spectrum: list[float]
    explained_by_chance: float
    groups: list[GroupAgreement]
    skipped: list[SkippedGroup]
    _axes: Floats  # (poles, d): the unit vector of each pole, within the subspace

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__({"_lookup": state.pop("_rules", None), **state})  # its name in 0.1

    @property
    def vector(self) -> Floats:
        """The first axis, a unit vector that points to the first pole."""
        return self.basis[0]

    @property
    def pole_vectors(self) -> Floats:
        """The unit vector of each pole, within the subspace."""
        return self._axes

    def project(self, words: Any, *, vectors: Vectors | None = None) -> Leanings:
        """The cosines of words, or of a `Vectors`' rows, with the direction and with each pole."""
        found, fields = self._place(words, vectors)
        along, scores = found.units @ self.basis.T, found.units @ self._axes.T
        return Leanings(found.words, self.poles, along, scores, **fields)

    def direct_bias(
        self, words: Words, *, strictness: float = 1.0, vectors: Vectors | None = None
    ) -> Measure:
        """The mean of |cos(w, subspace)| ** `strictness` over words that should be neutral."""
        lookup = self.lookup(vectors)
        found = lookup.required(words, "The list of words")
        cosines = subspace_cosines(found.units, self.basis)
        power = real_number("strictness", strictness, zero=True)
        scores = np.where(cosines > 0, cosines**power, 0)
        how = (
            "Direct bias [@Bolukbasi et al. 2016] is the words' mean absolute cosine with that "
            f"subspace, each to the power {power:g}."
        )
        said = [*self.definition(), how]
        return measure("Direct bias", scores.mean(), found, scores, lookup, (0, 1), *said)

    def indirect_bias(self, first: Word, second: Word, *, vectors: Vectors | None = None) -> float:
        """The share of two words' similarity that goes when the subspace is taken out of both."""
        lookup = self.lookup(vectors)
        found = lookup.find([as_word(first), as_word(second)], stems=False)
        if len(found.words) < 2:
            raise data_of(lookup.vectors).vocabulary.unknown([*found.missing, ""][0])
        (w, v), (w_rest, v_rest) = found.units, neutralized(found.units, self.basis)
        if abs(w @ v) <= ROUNDING:
            raise WordvaneError(f"{first!r} and {second!r} have no similarity to take a share of.")
        return float((w @ v - w_rest @ v_rest) / (w @ v))

    def records(self) -> list[Row]:
        return [{"group": " / ".join(words), "agreement": cosine} for words, cosine in self.groups]

    def summary(self) -> str:
        shares = " + ".join(f"{share:.0%}" for share in self.explained)
        first = (
            f"{self.concept} ({' / '.join(self.poles)}), by {self.method} of {len(self.groups)} "
            f"groups: {shares} of their variance (random words: {self.explained_by_chance:.0%})"
        )
        return "\n".join([first, *([f"Skipped: {listed(self.skipped)}"] if self.skipped else [])])

    def definition(self) -> list[str]:
        components = "component" if len(self.basis) == 1 else f"{len(self.basis)} components"
        how = {
            "pca": f"the first principal {components} [@Bolukbasi et al. 2016]",
            "mean": "the mean [@Kozlowski et al. 2019]",
        }[self.method]
        groups = ", ".join("/".join(group.words) for group in self.groups)
        return [
            f"The subspace of {self.concept} is {how} of the differences within "
            f"{len(self.groups):,} groups of unit vectors: {groups}.",
            *[f"Left out: {listed(self.skipped)}."] * bool(self.skipped),
        ]


def direction(
    vectors: Vectors,
    concept: Concept | PathLike = GENDER,
    *,
    method: str = "pca",
    case: Case = "auto",
    unknown: str = "missing",
) -> Direction:
    """Find a concept in the vectors, from its defining groups at unit length.

    `"pca"` takes the first components of the words' deviations from their groups' means
    (Bolukbasi et al. 2016); `"mean"` takes the mean difference (Kozlowski, Taddy and Evans 2019),
    which for two poles is `wordvane.Axis.from_pairs`. A group with a missing word is skipped.

    >>> vectors = Vectors(["rich", "poor", "yacht"], [[1, 1], [-1, 1], [3, 4]])
    >>> wealth = direction(vectors, Concept(defining=[("rich", "poor")]))
    >>> round(wealth.project("yacht").projections["yacht"], 3)
    0.6
    """
    lookup = Lookup(vectors, case, unknown)
    found = find_direction(lookup, as_concept(concept), method)
    warn_each(lookup.notes)
    return found


def find_direction(lookup: Lookup, concept: Concept, method: str = "pca") -> Direction:
    one_of("method", method, ("pca", "mean"))
    own = lookup.fresh()
    label = f"defining groups of {concept.name}"
    # Few vocabularies have all the built-in pairs, and the result names those that it lacks.
    spare = len(GENDER.defining) // 2 if concept.defining == GENDER.defining else 0
    groups, skipped, anchors = anchor_groups(own, concept.defining, label, spare)
    lookup.notes += own.notes
    deviations = _deviations(np.array([group.units for group in groups]))
    flat, pole_means = np.vstack(list(deviations)), deviations.mean(axis=0)
    basis = _basis(flat if method == "pca" else pole_means, concept, lookup)
    # The mean decides the sign; where it cancels out, the first group does.
    lean = basis @ pole_means[0]
    lean = np.where(np.abs(lean) > ROUNDING, lean, basis @ deviations[0, 0])
    basis *= np.where(lean < 0, -1, 1)[:, None]
    variances = np.linalg.svd(flat, compute_uv=False) ** 2
    two_poles = len(concept.poles) == 2
    axes = np.array([basis[0], -basis[0]]) if two_poles else pole_means @ basis.T @ basis
    return Direction(
        concept=concept.name,
        poles=list(concept.poles),
        method=method,
        basis=read_only(basis),
        explained=(np.square(flat @ basis.T).sum(axis=0) / variances.sum()).tolist(),
        spectrum=[share for share in (variances / variances.sum()).tolist() if share > ROUNDING**2],
        explained_by_chance=_share_by_chance(lookup.vectors, deviations.shape, method, len(basis)),
        groups=list(map(GroupAgreement, (group.words for group in groups), anchors.agreements())),
        skipped=skipped,
        _axes=unit_rows(axes),
        _lookup=lookup.fresh(),
        **record(own),
    )


def subspace_cosines(units: Floats, basis: Floats) -> Floats:
    """Each unit row's cosine with its own projection on the subspace."""
    cosines = np.linalg.norm(units @ basis.T, axis=1)
    return np.where(cosines > ROUNDING, cosines, 0)


def neutralized(units: Floats, basis: Floats) -> Floats:
    """Unit rows less their part in the subspace, at unit length; zero if nothing is left."""
    basis = basis.astype(units.dtype)
    rest = units - np.dot(units @ basis.T, basis)  # matmul is slow at rank 1
    lengths = np.sqrt(np.einsum("ij,ij->i", rest, rest))
    rest *= np.divide(1, lengths, out=np.zeros_like(lengths), where=lengths > ROUNDING)[:, None]
    return rest


def _deviations(groups: Floats) -> Floats:
    return groups - groups.mean(axis=1, keepdims=True)


def _basis(rows: Floats, concept: Concept, lookup: Lookup) -> Floats:
    _, singular_values, components = np.linalg.svd(rows, full_matrices=False)
    rank, wanted = int((singular_values > ROUNDING).sum()), concept.dimensions
    wanted = wanted or len(concept.poles) - 1
    if rank == 0:
        raise WordvaneError(
            f"The defining groups of {concept.name} cancel out. Put each one's words in the order "
            f"{' / '.join(concept.poles)}."
        )
    if rank < wanted:
        lookup.notes.append(
            f"The subspace of {concept.name} has {rank} of the {wanted} dimensions asked for, "
            "which is all that its defining groups span by this method."
        )
    return components[: min(rank, wanted)].copy()


def random_concepts(
    matrix: Floats, shape: tuple[int, ...], method: str, draws: int, seed: int
) -> Iterator[tuple[Floats, Floats]]:
    """Concepts of (groups, poles) random rows: each one's deviations, and its components."""
    rng = np.random.default_rng(seed)
    for _ in range(draws):
        rows = rng.choice(len(matrix), math.prod(shape), replace=len(matrix) < math.prod(shape))
        deviations = _deviations(unit_rows(matrix[rows].astype(np.float64)).reshape(*shape, -1))
        flat = deviations.reshape(len(rows), -1)
        yield flat, np.linalg.svd(flat if method == "pca" else deviations.mean(0), False)[2]


def _share_by_chance(vectors: Vectors, shape: tuple[int, ...], method: str, rank: int) -> float:
    concepts = random_concepts(vectors.matrix, shape[:2], method, _CHANCE_DRAWS, 0)
    shares = [
        np.square(flat @ components[:rank].T).sum() / max(np.square(flat).sum(), ROUNDING**2)
        for flat, components in concepts
    ]
    return float(np.mean(shares))
