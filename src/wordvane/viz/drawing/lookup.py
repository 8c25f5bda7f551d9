"""Users' words, as every plot takes them: the unknown are listed and the rest are kept."""

from collections.abc import Iterable, Mapping

from wordvane.errors import WordvaneError, quoted, warn
from wordvane.inputs import as_dictionary, as_words, is_table
from wordvane.inputs.words import is_path
from wordvane.vectors.core import Vectors, data_of
from wordvane.vectors.data import Matches
from wordvane.vectors.lookup import Words as Words
from wordvane.vectors.vocabulary import Case

GroupedWords = Words | Mapping[str, Words]

_MISSING_LISTED = 50


def require_kind(name: str, value: object, kind: type, source: str) -> None:
    """Refuse an argument of the wrong type, and say where the right one comes from."""
    if not isinstance(value, kind):
        raise WordvaneError(f"{name} must come from {source}, but it is {type(value).__name__}.")


def warn_missing(missing: Iterable[str], company: str = "") -> None:
    if listed := list(dict.fromkeys(missing)):
        warn(f"Left out{company}, as not in the vocabulary: {quoted(listed, _MISSING_LISTED)}.")


def known(vectors: Vectors, words: Words, case: Case, *, compose: bool = True) -> Matches:
    """The words that the vectors have, each once. It is an error if there are none."""
    asked = list(dict.fromkeys(as_words(words, vocabulary=vectors.words, case=case)))
    if not asked:
        raise WordvaneError("The list of words is empty.")
    found = data_of(vectors).match(asked, case, compose=compose)
    if not found.words:
        if len(asked) == 1:
            data_of(vectors).require(asked, case, compose=compose)
        raise WordvaneError(f"None of the words is in the vocabulary: {quoted(asked)}.")
    warn_missing(found.missing)
    return found.distinct()  # Two spellings of one word would be drawn on top of each other.


def known_in_groups(
    vectors: Vectors, words: GroupedWords, case: Case
) -> tuple[Matches, list[str] | None]:
    """Like `known`, with each word's group if `words` is a dictionary with categories."""
    has_groups = isinstance(words, Mapping) or is_path(words) or is_table(words)
    groups = as_dictionary(words, "words") if has_groups else {}
    if not any(groups):
        return known(vectors, words, case), None
    group_of: dict[str, str] = {}
    repeated = []
    for name, members in groups.items():
        for word in as_words(members, vocabulary=vectors.words, case=case):
            if group_of.setdefault(word, name) != name:
                repeated.append(word)
    if repeated:
        warn(f"Shown in the first of their groups only: {quoted(dict.fromkeys(repeated))}.")
    found = known(vectors, list(group_of), case)
    return found, [group_of[word] for word in found.words]
