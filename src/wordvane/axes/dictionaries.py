"""Dictionaries: proposing further words for one, and the direction on which it scores texts."""

import dataclasses
from collections import Counter
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from wordvane.axes.axis import Axis
from wordvane.axes.measurement import Measurement, reported
from wordvane.errors import WordvaneError, quoted
from wordvane.inputs import as_dictionary, as_words, is_table_path
from wordvane.io.csv_output import save_csv
from wordvane.io.files import PathLike, check_writable
from wordvane.pickles import public
from wordvane.util.arrays import Floats, row_blocks, unit_rows
from wordvane.util.results import Row
from wordvane.util.validation import whole_number
from wordvane.vectors.core import Vectors, data_of
from wordvane.vectors.lookup import ROUNDING, Lookup, missing_line
from wordvane.vectors.vocabulary import Case

_MOST_LISTED = 30  # words of a dictionary that a methods paragraph spells out


@public
class Proposal(NamedTuple):
    """A word, its cosine with the seeds' mean, and the seed to which it is nearest."""

    word: str
    similarity: float
    nearest_seed: str


@dataclasses.dataclass(frozen=True, repr=False, kw_only=True)
class Expansion(Measurement):
    """The `proposals` for a dictionary of `seeds`, best first."""

    seeds: tuple[str, ...]
    against: tuple[str, ...]
    proposals: tuple[Proposal, ...]

    @property
    def words(self) -> list[str]:
        """The seeds, and then the proposed words."""
        return [*self.seeds, *(proposal.word for proposal in self.proposals)]

    def records(self) -> list[Row]:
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
            *vars(self).get("_vector_sentences", self._sentences),  # as version 0.1 pickled them
            f"The seed words {', '.join(self.seeds)} were extended by the {len(self.proposals):,} "
            f"words with the highest cosine to their mean unit vector{against}.",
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
        **reported(lookup),
    )


@public
class ScoringDirection(NamedTuple):
    """A unit vector, with what a methods paragraph and a figure must say of it."""

    name: str
    vector: Floats
    poles: tuple[str, str] | None  # an axis's positive and negative end
    sentences: list[str]
    note: str
    reliability: float | None = None


def scoring_directions(lookup: Lookup, measures: Any) -> list[ScoringDirection]:
    """A direction for an axis, for each category of a dictionary, or for a mapping of those.

    A category keeps its own name, unless two dictionaries share it. One that has no word with
    a vector is left out, with a note.
    """
    named = _named(measures, "")
    if not named:
        raise WordvaneError('There is nothing to score on. Give {"care": words, "class": axis}.')
    found, empty, uses = [], [], Counter(category or key for key, category, _ in named)
    for key, category, measure in named:
        name = f"{key}.{category}" if key and category and uses[category] > 1 else category or key
        if isinstance(measure, Axis):
            found.append(_of_axis(lookup, name, measure))
        elif category and not lookup.find(measure).words:
            empty.append(name)
        else:
            found.append(_of_dictionary(lookup, name, measure))
    if empty:
        fault = f"The vectors have no word of the categories {quoted(empty)}"
        if not found:
            raise WordvaneError(f"{fault}. Check the dictionary's language and letter case.")
        lookup.notes.append(f"{fault}, which are left out.")
    return found


def _named(measures: Any, key: str) -> list[tuple[str, str, Axis | list[str]]]:
    """Each measure's key, its category if its dictionary has several, and its axis or words."""
    if isinstance(measures, Axis):
        return [(key or measures.name, "", measures)]
    if isinstance(measures, Mapping) and not key:
        return [each for name, value in measures.items() for each in _named(value, str(name))]
    categories = as_dictionary(measures, f"The dictionary {key}".strip())
    if len(categories) == 1:
        return [(key or name or "score", "", words) for name, words in categories.items()]
    return [(key, name, words) for name, words in categories.items()]


def _of_axis(lookup: Lookup, name: str, given: Axis) -> ScoringDirection:
    # An axis's vector means nothing in another space, even one of the same dimension.
    axis = given.of(lookup.vectors)
    lookup.find([*axis.missing, *axis.substituted])  # so that the result reports them too
    sentences, note = axis.definition(), axis.reliability_note()
    return ScoringDirection(name, axis.vector, axis.poles, sentences, note, axis.reliability)


def _of_dictionary(lookup: Lookup, name: str, words: list[str]) -> ScoringDirection:
    found = lookup.required(words, f"The dictionary {name}")
    mean = found.matrix.mean(axis=0)
    if np.linalg.norm(mean) <= ROUNDING * np.abs(found.matrix).max():
        raise WordvaneError(f"The words of the dictionary {name} cancel out. Choose others.")
    stems = sum(word in lookup.stems for word in words)
    origin = (
        f", from {len(words):,} entries with {stems:,} stem{'s' * (stems > 1)}" if stems else ""
    )
    listed = f": {', '.join(found.words)}" if len(found.words) <= _MOST_LISTED else ""
    lacking = f" The vectors lack {quoted(found.missing, _MOST_LISTED)}." if found.missing else ""
    sentence = f"The dictionary {name} has {len(found.words):,} words{origin}{listed}.{lacking}"
    return ScoringDirection(name, mean / np.linalg.norm(mean), None, [sentence], "")
