"""Proposing further words for a dictionary."""

import dataclasses
from typing import Any, NamedTuple

import numpy as np

from wordvane.errors import WordvaneError, quoted
from wordvane.inputs import as_words, is_table_path
from wordvane.io.csv_output import save_csv
from wordvane.io.files import PathLike, check_writable
from wordvane.pickles import public
from wordvane.util.arrays import row_blocks, unit_rows
from wordvane.util.citations import Citable
from wordvane.util.results import Row, TabularResult
from wordvane.util.validation import whole_number
from wordvane.vectors.core import Vectors, data_of
from wordvane.vectors.lookup import ROUNDING, Lookup, missing_line, warn_each
from wordvane.vectors.methods_text import vector_sentences
from wordvane.vectors.vocabulary import Case


@public
class Proposal(NamedTuple):
    """A word, its cosine with the seeds' mean, and the seed to which it is nearest."""

    word: str
    similarity: float
    nearest_seed: str


@dataclasses.dataclass(frozen=True, repr=False, kw_only=True)
class Expansion(Citable, TabularResult):
    """The `proposals` for a dictionary of `seeds`, best first."""

    seeds: tuple[str, ...]
    against: tuple[str, ...]
    proposals: tuple[Proposal, ...]
    missing: tuple[str, ...]
    substituted: dict[str, str]
    _vector_sentences: list[str]

    @property
    def words(self) -> list[str]:
        """The seeds, and then the proposed words."""
        return [*self.seeds, *(proposal.word for proposal in self.proposals)]

    def records(self) -> list[Row]:
        """One record for each proposed word."""
        return [proposal._asdict() for proposal in self.proposals]

    def save(self, path: PathLike) -> None:
        """Write the seeds and proposals as CSV. Delete the rows to strike out; the rest loads."""
        check_csv_path(path)
        seeds = [dict.fromkeys(Proposal._fields) | {"word": seed} for seed in self.seeds]
        save_csv(path, [*seeds, *self.rows()], "utf-8-sig")  # Excel needs the mark to read UTF-8

    def summary(self) -> str:
        against = f", against {quoted(self.against, 3)}" if self.against else ""
        return (
            f"{len(self.proposals):,} words proposed for {quoted(self.seeds, 5)}{against}"
            f"{missing_line(self.missing)}"
        )

    def method_sentences(self) -> list[str]:
        against = f", leaving out those nearer to {', '.join(self.against)}" if self.against else ""
        return [
            *self._vector_sentences,
            f"The seed words {', '.join(self.seeds)} were extended by the {len(self.proposals):,} "
            f"words with the highest cosine to their mean unit vector{against}.",
            *[f"The vectors lack {', '.join(self.missing)}."] * bool(self.missing),
        ]


def check_csv_path(path: PathLike) -> None:
    """Refuse a name that promises another kind of table than the CSV that will be written."""
    if is_table_path(path) and not str(path).lower().endswith(".csv"):
        raise WordvaneError(f"Cannot write {path}: this table is CSV, so end its name in .csv.")
    check_writable(path)


def expand_dictionary(
    vectors: Vectors,
    seeds: Any,
    k: int = 50,
    *,
    against: Any = (),
    case: Case = "auto",
    unknown: str = "missing",
) -> Expansion:
    """Propose the `k` words nearest to the seeds' mean unit vector, for a person to check.

    Opposites are near each other, so name them in `against`. A word is then left out if it is
    nearer to those than to the seeds, either on average or by the nearest word of each list.

    >>> vectors = Vectors(["kind", "gentle", "cruel", "harsh"], [[4, 1], [3, 1], [1, 4], [1, 3]])
    >>> expand_dictionary(vectors, ["kind"], against=["cruel"]).words
    ['kind', 'gentle']
    """
    k, lookup = whole_number("k", k), Lookup(vectors, case, unknown)
    wanted = lookup.required(seeds, "The list of seeds")
    opposed = as_words(against, "against", vocabulary=vectors.words, case=case)
    unwanted = (lookup.required if opposed else lookup.distinct)(opposed, "The list against")
    warn_each(lookup.notes)
    if both := [word for word in wanted.spellings if word in unwanted.spellings]:
        raise WordvaneError(f"The seeds and against both have {quoted(both)}. Keep each in one.")
    mean = wanted.units.mean(axis=0)
    if np.linalg.norm(mean) <= ROUNDING:
        raise WordvaneError(f"The seeds {quoted(wanted.words)} cancel out. Choose others.")
    data, listed = data_of(vectors), np.vstack([wanted.units, unwanted.units]).astype(np.float32)
    similarities, nearest = np.empty(len(vectors), np.float32), np.empty(len(vectors), np.int64)
    for block in row_blocks(len(vectors), vectors.dim + len(listed)):
        to_seeds, to_others = np.hsplit(
            unit_rows(data.matrix[block]) @ listed.T, [len(wanted.words)]
        )
        scores = to_seeds.mean(axis=1) / np.linalg.norm(mean)
        if unwanted.words:
            for summary in (np.mean, np.max):
                scores[summary(to_others, axis=1) >= summary(to_seeds, axis=1)] = -np.inf
        similarities[block], nearest[block] = scores, to_seeds.argmax(axis=1)
    given = np.r_[wanted.rows, unwanted.rows]
    similarities[given[given >= 0]] = similarities[data.norms == 0] = -np.inf
    best = np.argsort(-similarities, kind="stable")[:k]
    return Expansion(
        seeds=tuple(wanted.words),
        against=tuple(unwanted.words),
        proposals=tuple(
            Proposal(data.words[row], min(1, float(similarities[row])), wanted.words[nearest[row]])
            for row in best[np.isfinite(similarities[best])]
        ),
        missing=tuple(lookup.missing),
        substituted=lookup.substituted,
        _vector_sentences=vector_sentences(data),
    )
