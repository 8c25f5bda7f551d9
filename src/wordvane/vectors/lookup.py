"""Finding a measurement's words in the vectors, with a record of all that was not as asked."""

import dataclasses
from collections import Counter
from collections.abc import Iterable

import numpy as np

from wordvane.errors import WordvaneError, quoted, warn
from wordvane.util.validation import one_of
from wordvane.vectors.core import Vectors, composes, data_of, require_vectors
from wordvane.vectors.data import Matches
from wordvane.vectors.vocabulary import CASES, Case, Word, as_words

Words = Word | Iterable[Word]

# Vectors are float32, so cosines that differ by less than this differ by rounding alone.
ROUNDING = 1e-6


class Lookup:
    """Looks up the word lists of one measurement, and gathers what its result must report."""

    def __init__(self, vectors: Vectors, case: Case = "auto", unknown: str = "missing") -> None:
        self.vectors = require_vectors(vectors)
        self.case = one_of("case", case, CASES)
        self.unknown = unknown
        composes(vectors, unknown)
        self.substituted: dict[str, str] = {}
        self.notes: list[str] = []
        self._missing: dict[str, None] = {}

    @property
    def missing(self) -> list[str]:
        return list(self._missing)

    def fresh(self, vectors: Vectors | None = None) -> "Lookup":
        """The same rules with an empty record."""
        return Lookup(self.vectors if vectors is None else vectors, self.case, self.unknown)

    def find(self, words: Words) -> Matches:
        """The words that have a vector, in float64. A zero vector has no cosine, so is missing."""
        compose = self.unknown == "compose"
        found = data_of(self.vectors).match(cleaned(words), self.case, compose=compose)
        self._missing.update(dict.fromkeys(found.missing))
        self.substituted.update(found.substituted)
        return dataclasses.replace(found, matrix=found.matrix.astype(np.float64))

    def distinct(self, words: Words, label: str) -> Matches:
        """Like `find`, for a set: a word counts once, and a loss of over a fifth is noted."""
        found = self.find(words)
        if repeated := [word for word, count in Counter(found.spellings).items() if count > 1]:
            self.notes.append(f"{label} repeats {quoted(repeated)}; each word counts once.")
            found = found.distinct()
        if found.words and 4 * len(found.missing) > len(found.words):
            self.notes.append(self.loss(found, label))
        return found

    def required(self, words: Words, label: str) -> Matches:
        """Like `distinct`, but a set without words is an error."""
        found = self.distinct(words, label)
        if not found.words:
            empty = f"{label} is empty. Give it at least one word."
            raise WordvaneError(self.loss(found, label) if found.missing else empty)
        return found

    def loss(self, found: Matches, label: str) -> str:
        """A sentence on the words that a set lost."""
        lost, total = len(found.missing), len(found.missing) + len(found.words)
        share = f"{lost:,} of its {total:,} words" if found.words else "every word"
        return (
            f"{label} loses {share}: the vectors lack {quoted(found.missing)}."
            f"{self.other_cases(found.missing)}"
        )

    def other_cases(self, missing: Iterable[str]) -> str:
        """A hint, if the vectors have some of the missing words in another case."""
        others = [
            form
            for word in missing
            for form in dict.fromkeys((word.lower(), word.capitalize(), word.upper()))
            if form != word and form in self.vectors
        ]
        cure = 'respell the list, or match with case "fold"'
        return f" They have {quoted(others, 3)}: {cure}." if others else ""


def cleaned(words: Words) -> list[str]:
    """Words without stray spaces or blanks. A set is sorted, so that seeded results repeat."""
    listed = [word for word in map(str.strip, as_words(words)) if word]
    return sorted(listed) if isinstance(words, set | frozenset) else listed


def warn_each(notes: Iterable[str]) -> None:
    for note in dict.fromkeys(notes):
        warn(note)


def missing_line(missing: list[str]) -> str:
    """The line of a summary that names the missing words, if there are any."""
    return f"\nMissing: {quoted(missing, 50)}" if missing else ""
