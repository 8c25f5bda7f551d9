"""Models cut to the words that all have, so that a measure uses the same words in each."""

from collections.abc import Mapping, Sequence

import numpy as np

from wordvane.errors import UnknownWordError, quoted
from wordvane.studies.alignment import shared_words
from wordvane.vectors.core import Vectors, data_of, take_rows, with_fields
from wordvane.vectors.vocabulary import Case


class SharedVocabulary:
    """Gives each labelled model as a measure should see it: unless `shared`, with its own words."""

    def __init__(self, models: Mapping[str, Vectors], shared: bool) -> None:
        self.models = models
        words, rows = shared_words([*models.values()]) if shared else ([], [])
        self.size = len(words) if shared else None
        self._rows = dict(zip(models, map(np.sort, rows), strict=False))

    def view(self, label: str, vectors: Vectors) -> Vectors:
        """A label's model, or another with the same words, such as one of its bootstrap's runs."""
        if self.size is None:
            return vectors
        if self.size < len(vectors):
            vectors = take_rows(vectors, self._rows[label])
        # Words that were left out could otherwise still be composed from subwords.
        return with_fields(vectors, subwords=None)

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


class _UnsharedWordError(UnknownWordError):
    def __init__(self, word: str, labels: Sequence[str]) -> None:
        super().__init__(word)
        self.args, self.labels = (word, labels), labels

    def __str__(self) -> str:
        return (
            f"{self.word!r} is not in the vocabulary of {quoted(self.labels)}. "
            "Choose another word, or leave out those vectors."
        )
