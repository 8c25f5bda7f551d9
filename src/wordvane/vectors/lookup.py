"""Finding a measurement's words in the vectors, with a record of all that was not as asked."""

import dataclasses
import os
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar

import numpy as np

from wordvane.errors import WordvaneError, quoted, warn
from wordvane.inputs.words import as_words, stems_in, with_stems_replaced
from wordvane.pickles import public
from wordvane.util.validation import one_of
from wordvane.vectors.core import Vectors, composes, data_of, require_vectors
from wordvane.vectors.data import Matches
from wordvane.vectors.vocabulary import CASES, Case, Word

Words = Word | Iterable[Word] | os.PathLike[str]  # or a table, or a result

# Vectors are float32, so cosines that differ by less than this differ by rounding alone.
ROUNDING = 1e-6

_recorded: ContextVar[list[str] | None] = ContextVar("missing", default=None)


@public
class Lookup:
    """Looks up the word lists of one measurement, and gathers what its result must report."""

    def __init__(self, vectors: Vectors, case: Case = "auto", unknown: str = "missing") -> None:
        self.vectors = require_vectors(vectors)
        self.case = one_of("case", case, CASES)
        self.unknown = unknown
        composes(vectors, unknown)
        self.substituted: dict[str, str] = {}
        self.stems: dict[str, list[str]] = {}  # the words that each stood for
        self.notes: list[str] = []
        self._missing: dict[str, None] = {}

    @property
    def missing(self) -> list[str]:
        return list(self._missing)

    def fresh(self, vectors: Vectors | None = None) -> "Lookup":
        """The same rules with an empty record."""
        return Lookup(self.vectors if vectors is None else vectors, self.case, self.unknown)

    def find(self, words: Words, name: str = "The list", *, stems: bool = True) -> Matches:
        """The words that have a vector, in float64. A zero vector has no cosine, so is missing.

        `words` is whatever `as_words` takes, and `name` is for its messages.
        """
        data, compose = data_of(self.vectors), self.unknown == "compose"
        listed = cleaned(words, name, data.words)
        if stems and (meanings := stems_in(listed, data.words, self.case)):
            self.stems |= meanings
            listed = with_stems_replaced(listed, meanings)
        found = data.match(listed, self.case, compose=compose)
        if (recorded := _recorded.get()) is not None:
            recorded += found.missing
        self._missing.update(dict.fromkeys(found.missing))
        self.substituted.update(found.substituted)
        return dataclasses.replace(found, matrix=found.matrix.astype(np.float64))

    def distinct(self, words: Words, label: str) -> Matches:
        """Like `find`, for a set: a word counts once, and a loss of over a fifth is noted."""
        found = self.find(words, label)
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
        return f" They have {quoted(others, 3)}: respell the list." if others else ""


def cleaned(
    words: Words, name: str = "The list", vocabulary: Sequence[str] | None = None
) -> list[str]:
    """The words of any source, without stray spaces or blanks, and with their stems unexpanded."""
    listed = as_words(words, name, vocabulary=vocabulary, stems=False)
    return [word for word in map(str.strip, listed) if word]


@contextmanager
def recording_missing() -> Iterator[list[str]]:
    """Gather the words that any lookup in this block misses, as in a function of the user's."""
    missing: list[str] = []
    token = _recorded.set(missing)
    try:
        yield missing
    finally:
        _recorded.reset(token)


def warn_each(notes: Iterable[str]) -> None:
    for note in dict.fromkeys(notes):
        warn(note)


def warn_missing(missing: Sequence[str], company: str = "") -> None:
    if missing:
        warn(f"Left out{company}, as not in the vocabulary: {quoted(missing, 50)}.")


def missing_line(missing: Sequence[str]) -> str:
    """The line of a summary that names the missing words, if there are any."""
    return f"\nMissing: {quoted(missing, 50)}" if missing else ""
