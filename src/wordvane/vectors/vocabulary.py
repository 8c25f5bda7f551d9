"""Finding a word in a vocabulary: exactly, by a case policy, or as a suggestion."""

import dataclasses
import numbers
import unicodedata
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import pairwise
from typing import Literal

from wordvane.errors import UnknownWordError, WordvaneError, warn
from wordvane.text.phrases import PhraseJoiner
from wordvane.text.tokenizer import Tokenizer
from wordvane.util.validation import one_of

Word = str | int
CASES = ("auto", "exact", "fold")
Case = Literal["auto", "exact", "fold"] | str

_SCANS_BEFORE_INDEXING = 3
_WORDS_SEARCHED_FOR_TYPOS = 200_000
_CLOSE_SPELLING = 0.75


def as_word(word: object) -> str:
    """A word, or an integer id as its decimal string."""
    if isinstance(word, str):
        return str(word)
    if isinstance(word, numbers.Integral) and not isinstance(word, bool):
        return str(int(word))
    raise WordvaneError(f"A word must be a string or an integer id, not {word!r}.")


def as_words(words: Word | Iterable[Word]) -> list[str]:
    """A list of words, where a lone word stands for a list of one."""
    if isinstance(words, str | bytes) or not isinstance(words, Iterable):
        return [as_word(words)]
    return [as_word(word) for word in words]


@dataclasses.dataclass(eq=False)
class Vocabulary:
    """A vocabulary, with the rules by which its text was tokenized."""

    words: tuple[str, ...]
    tokenizer: Tokenizer | None = None
    phrases: PhraseJoiner | None = None
    _scans: int = 0

    @cached_property
    def rows(self) -> dict[str, int]:
        return dict(zip(self.words, range(len(self.words)), strict=True))

    @cached_property
    def folded_rows(self) -> dict[str, int]:
        """The earliest row for each word in upper case, which is how gensim folds."""
        rows = range(len(self.words) - 1, -1, -1)
        return dict(zip(map(str.upper, reversed(self.words)), rows, strict=True))

    @cached_property
    def has_capitals(self) -> bool:
        # Markers such as [CLS] and <UNK> occur in vocabularies that are otherwise lower-cased.
        return any(
            word != word.lower() and word[0] + word[-1] not in ("[]", "<>") for word in self.words
        )

    def exact(self, word: str) -> int | None:
        if self._scans >= _SCANS_BEFORE_INDEXING:
            return self.rows.get(word)
        # Hashing millions of words would be most of the time of a single query.
        self._scans += 1
        try:
            return self.words.index(word)
        except ValueError:
            return None

    def find(self, word: str, case: Case) -> int | None:
        """The row of `word` under a case policy, or None."""
        if one_of("case", case, CASES) == "fold":
            return self.folded_rows.get(word.upper())
        row = self.exact(word)
        if row is None and case == "auto":
            form = self.tokenized(word)
            row = None if form == word else self.exact(form)
            if row is None and (usual := self.usual_form(word)) != form:
                row = self.exact(usual)
        return row

    def tokens(self, text: str) -> list[str]:
        """`text` as training would have read it."""
        tokens = (self.tokenizer or Tokenizer(keep_case=True))(text)
        return self.phrases.join(tokens) if self.phrases else tokens

    def tokenized(self, word: str) -> str:
        """The one token that training would have made of `word`, or else `word` in NFC."""
        tokens = self.tokens(word) if self.tokenizer or self.phrases else []
        return tokens[0] if len(tokens) == 1 else unicodedata.normalize("NFC", word)

    def usual_form(self, word: str) -> str:
        """The tokenized word, in lower case if the whole vocabulary is."""
        form = self.tokenized(word)
        return form if form == form.lower() or self.has_capitals else self.tokenized(word.lower())

    def unknown(self, word: str) -> UnknownWordError:
        return UnknownWordError(word, self.suggestions(word))

    def suggestions(self, word: str, most: int = 5) -> list[str]:
        """Other cases and joinings of the word, then likely typing errors."""
        import difflib

        wanted = unicodedata.normalize("NFC", word).strip().lower()
        forms = {wanted, *(wanted.replace(" ", joiner) for joiner in ("_", "-", ""))}
        found = [other for other in self.words if other.lower() in forms]
        letters, matcher, closeness = set(wanted), difflib.SequenceMatcher(b=wanted), {}
        for other in self.words[:_WORDS_SEARCHED_FOR_TYPOS]:
            if abs(len(other) - len(wanted)) <= 2 and len(letters ^ set(other.lower())) <= 3:
                matcher.set_seq1(other.lower())
                # The quick ratio ignores order, so the mean forgives two letters swapped.
                if (unordered := matcher.quick_ratio()) >= _CLOSE_SPELLING:
                    closeness[other] = (unordered + matcher.ratio()) / 2
        close = [other for other, value in closeness.items() if value >= _CLOSE_SPELLING]
        # Ties go to a word of the same case, and then to the commoner.
        found += sorted(close, key=lambda w: (-closeness[w], w.islower() != word.islower()))
        return list(dict.fromkeys(found))[:most]


def is_alphabetical(words: Sequence[str]) -> bool:
    """Whether a file's words are sorted, so that its first are not its commonest."""
    sample = words[:2000]
    rising = sum(a.lower() <= b.lower() for a, b in pairwise(sample))
    return len(sample) >= 20 and rising > 0.9 * len(sample)


def warn_if_alphabetical(first_words: Sequence[str]) -> None:
    """Warn when a file's first words are taken for its commonest, but the file is sorted."""
    if is_alphabetical(first_words):
        warn(
            f"The words are in alphabetical order, so the first {len(first_words):,} "
            "are not the commonest."
        )
