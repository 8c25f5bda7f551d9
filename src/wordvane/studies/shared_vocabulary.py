"""Models cut to the words that all have, with a record of the words that a measure then misses."""

import dataclasses
from collections.abc import Mapping, Sequence

import numpy as np

from wordvane.errors import UnknownWordError, quoted
from wordvane.studies.alignment import shared_words
from wordvane.vectors.core import Vectors, data_of, take_rows, with_fields
from wordvane.vectors.vocabulary import Case, Vocabulary


class SharedVocabulary:
    """Gives each labelled model as a measure should see it: unless `shared`, with its own words."""

    def __init__(self, models: Mapping[str, Vectors], shared: bool) -> None:
        self.models = models
        words, rows = shared_words([*models.values()]) if shared else ([], [])
        self.size = len(words) if shared else None
        self._rows = dict(zip(models, map(np.sort, rows), strict=False))
        self._misses: list[tuple[str, bool]] = []

    def view(self, label: str, vectors: Vectors) -> Vectors:
        """A label's model, or another with the same words, such as one of its bootstrap's runs."""
        if self.size is not None and self.size < len(vectors):
            vectors = take_rows(vectors, self._rows[label])
        # Words that were left out could otherwise still be composed from subwords.
        view = with_fields(vectors, **({} if self.size is None else {"subwords": None}))
        own = data_of(view).vocabulary
        watched = _WatchedVocabulary(
            **{f.name: getattr(own, f.name) for f in dataclasses.fields(own)}
        )
        watched.misses = self._misses if data_of(view).subwords is None else []
        vars(data_of(view))["vocabulary"] = watched
        return view

    def missed(self) -> list[str]:
        """The words that were looked for in the views and not found, even inside a function."""
        looked_up = {word.lower() for word, is_lookup in self._misses if is_lookup}
        # After a failed lookup, other letter cases are tried only to word a hint.
        kept = (w for w, is_lookup in self._misses if is_lookup or w.lower() not in looked_up)
        return list(dict.fromkeys(kept))

    def lacking(self, word: str, case: Case) -> tuple[str, ...]:
        """The labels of the models that have no vector for a word."""
        return tuple(
            label
            for label, model in self.models.items()
            if data_of(model).match(word, case, zero=False).missing
        )

    def explained(self, error: UnknownWordError, case: Case) -> UnknownWordError:
        """The same error, naming the models that lack the word."""
        labels = self.lacking(error.word, case)
        is_unshared = 0 < len(labels) < len(self.models)
        return _UnsharedWordError(error.word, labels) if is_unshared else error


class _WatchedVocabulary(Vocabulary):
    misses: list[tuple[str, bool]]  # each word, and whether `find` and not `in` missed it

    def exact(self, word: str) -> int | None:
        if (row := super().exact(word)) is None:
            self.misses.append((word, False))
        return row

    def find(self, word: str, case: Case) -> int | None:
        count, row = len(self.misses), super().find(word, case)
        self.misses[count:] = [(word, True)] if row is None else []
        return row


class _UnsharedWordError(UnknownWordError):
    def __init__(self, word: str, labels: Sequence[str]) -> None:
        super().__init__(word)
        self.args, self.labels = (word, labels), labels

    def __str__(self) -> str:
        return (
            f"{self.word!r} is not in the vocabulary of {quoted(self.labels)}. "
            "Choose another word, or leave out those vectors."
        )
