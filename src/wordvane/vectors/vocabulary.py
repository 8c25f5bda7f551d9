"""Finding a word in a vocabulary: exactly, by a case policy, or as a suggestion."""

import dataclasses
import unicodedata
from collections.abc import Sequence
from functools import cached_property, partial
from itertools import pairwise, repeat
from typing import Literal

import numpy as np

from wordvane.errors import UnknownWordError, warn
from wordvane.text.phrases import PhraseJoiner
from wordvane.text.tokenizer import Tokenizer
from wordvane.util.arrays import Integers
from wordvane.util.validation import one_of

Word = str | int
CASES = ("auto", "exact", "fold")
Case = Literal["auto", "exact", "fold"] | str

_SCANS_BEFORE_INDEXING = 3
_WORDS_SEARCHED_FOR_TYPOS = 200_000
_CLOSE_SPELLING = 0.75
_QUOTES = " \t\r\n\"'()[]«»‘’“”„¡¿"
_SENTENCE_MARKS = ".,;:!?…。、"
# What stands before and after a piece: for SentencePiece, GPT-2, BPE, BERT and subword-nmt.
_PIECE_MARKS = (("▁", ""), ("Ġ", ""), ("", "</w>"), ("##", ""), ("", "@@"))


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
        return any(word != word.lower() and not is_marker(word) for word in self.words)

    @cached_property
    def known_phrases(self) -> PhraseJoiner | None:
        """Those that have a row. Joining any other would only hide its words."""
        return self.phrases and self.phrases.among(self.words)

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
        """The row of `word` under a case policy, or None. Other tools write new_york."""
        row = self._find(word, case)
        may_join = row is None and " " in word and case != "exact" and not self.tokenizer
        return self._find("_".join(word.split()), case) if may_join else row

    def _find(self, word: str, case: Case) -> int | None:
        if one_of("case", case, CASES) == "fold":
            return self.folded_rows.get(word.upper())
        if (row := self.exact(word)) is not None or case == "exact":
            return row
        form = self.tokenized(word)
        row = None if form == word else self.exact(form)
        if row is None and form != form.lower() and not self.has_capitals:
            return self.exact(self.usual_form(word))
        return row

    def find_all(self, words: list[str], case: Case) -> Integers:
        """The row of each word, or -1."""
        rows = np.full(len(words), -1, np.int64)
        if one_of("case", case, CASES) != "fold" and len(words) > _SCANS_BEFORE_INDEXING:
            rows = np.fromiter(map(self.rows.get, words, repeat(-1)), np.int64, len(words))
        for at in np.flatnonzero(rows < 0).tolist():
            if (row := self.find(words[at], case)) is not None:
                rows[at] = row
        return rows

    def split(self, text: str) -> list[str]:
        return (self.tokenizer or Tokenizer(keep_case=True))(text)

    def tokens(self, text: str) -> list[str]:
        """`text` as training would have read it."""
        tokens = self.split(text)
        return self.phrases.join(tokens) if self.phrases else tokens

    def tokenized(self, word: str) -> str:
        """The one token that training would have made of `word`, or else `word` in NFC.

        Quotes and a sentence's punctuation may be dropped, but not the symbols of C++ or $5.
        """
        is_plain = word.isascii() and word.isalnum() and word == word.lower()
        if is_plain and not (self.tokenizer and self.tokenizer.lemmas):  # as most missing words are
            return word
        tokens = self.tokens(word) if self.tokenizer or self.phrases else []
        if len(tokens) == 1:
            bare = "".join(
                x.lstrip(_QUOTES).rstrip(_QUOTES + _SENTENCE_MARKS) for x in word.split()
            )
            if bare.isalnum() or _count_symbols(bare) <= _count_symbols(tokens[0]):
                return tokens[0]
        return unicodedata.normalize("NFC", word)

    def usual_form(self, word: str) -> str:
        """The tokenized word, in lower case if the whole vocabulary is."""
        form = self.tokenized(word)
        return form if form == form.lower() or self.has_capitals else self.tokenized(word.lower())

    def unknown(self, word: str) -> UnknownWordError:
        return UnknownWordError(word, partial(self.suggestions, word))

    def suggestions(self, word: str) -> list[str]:
        """Other cases and joinings of the word, likely typing errors, and the word with a tag."""
        import difflib

        wanted = unicodedata.normalize("NFC", word).strip().lower()
        forms = {wanted, *(wanted.replace(" ", joiner) for joiner in ("_", "-", ""))}
        if len(tokens := Tokenizer()(wanted)) == 1:
            forms.add(tokens[0])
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
        # Keys may have tags, as in `/c/en/cat` or `cat_NOUN`. The shortest are then the word's own.
        joined = wanted.replace(" ", "_")
        holding = [other for other in self.words if joined and joined in other.lower()]
        found += sorted(holding, key=len)[:2]
        return list(dict.fromkeys(found))[:5]


def _count_symbols(word: str) -> int:
    """Symbols and punctuation, but for the underscore, which joins phrases."""
    return sum(unicodedata.category(c)[0] in "SP" and c != "_" for c in word)


def is_marker(word: str) -> bool:
    """Whether a row is one such as [CLS] or <UNK>, which no text spells."""
    return word[:1] + word[-1:] in ("[]", "<>")


def is_alphabetical(words: Sequence[str]) -> bool:
    """Whether a file's words are sorted, so that its first are not its commonest."""
    sample = [word for word in words[:2000] if not is_marker(word) and len(word) > 1]
    rising = sum(a.lower() <= b.lower() for a, b in pairwise(sample))
    return len(sample) >= 20 and rising > 0.9 * len(sample)


def warn_if_alphabetical(first_words: Sequence[str]) -> None:
    """Warn when a file's first words are taken for its commonest, but the file is sorted."""
    if is_alphabetical(first_words):
        warn(
            f"The words are in alphabetical order, so the first {len(first_words):,} "
            "are not the commonest."
        )


def warn_if_pieces(name: str, words: Sequence[str]) -> None:
    """Warn when a file's rows are a tokenizer's pieces, which look like words and are not."""
    sample = words[:: 1 + len(words) // 1000]
    for start, end in _PIECE_MARKS:
        marked = [w for w in sample if w.startswith(start) and w.endswith(end) and w != start + end]
        if len(marked) > max(1, len(sample) // 10):
            bare = [word.removeprefix(start).removesuffix(end) for word in marked]
            word = next((word for word in bare if word in sample), bare[len(bare) // 2])
            whole = word if start + end in ("##", "@@") else start + word + end
            warn(
                f"The rows of {name} are pieces of words, so {word!r} is not "
                f"{start + word + end!r}: the word itself is {whole!r}, and most words have no "
                "row. To get words, load the model's folder, with its tokenizer.json."
            )
            return
