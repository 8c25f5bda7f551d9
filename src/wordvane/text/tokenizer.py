"""The tokenizer: text in, words out."""

import dataclasses
import re
import unicodedata
from collections.abc import Mapping
from functools import cached_property
from typing import Any

from wordvane.errors import WordvaneError, import_extra, quoted
from wordvane.pickles import public
from wordvane.text import rules

RULES = 3  # Raise it with any change in how text is split, and keep the older rules working.

ASCII_SPACES = " \t\n\r\v\f"

_ASCII_JOINERS = "'-_"
# Hebrew, Armenian and Mongolian also write punctuation inside their words.
_JOINERS = _ASCII_JOINERS + "\u05f3\u05f4\u055a\u055b\u055c\u055e\u180e"
_WORD = re.compile(r"[^\W_][^ {0}]*(?:[{0}][^ {0}]+)*".format(re.escape(_JOINERS)))
_UNSPACED = re.compile(f"[^{ASCII_SPACES}]+")
_LATIN = "[A-Za-z\xc0-\xd6\xd8-\xf6\xf8-\u024f]"
_INNER_DOT = re.compile(f"(?<={_LATIN})·(?={_LATIN})")  # as in Catalan's col·lecció
_DOTTED_I = re.compile("i\u0307+")  # what str.lower() makes of İ


class _WordCharacters(dict[int, str]):
    """A table for `str.translate` that makes a space of whatever cannot be in a word."""

    def __missing__(self, code: int) -> str:
        character = chr(code)
        kept = unicodedata.category(character)[0] in "LMN" or character in _JOINERS + "\u200c\u200d"
        self[code] = character if kept else " "
        return self[code]


_WORD_CHARACTERS = _WordCharacters({0x2019: "'", 0x2010: "-", 0x2011: "-"})


@public
@dataclasses.dataclass(frozen=True, kw_only=True)
class Tokenizer:
    """Splits text into words. Its settings travel with the vectors.

    Text is put in NFC and lower-cased, HTML entities are decoded, and ligatures and wide or
    positional forms become plain letters. A word is a run of letters, digits, marks and zero-width
    joiners that begins with a letter or digit, with inner apostrophes, hyphens and underscores.

    Args:
        keep_case: Do not lower-case.
        pretokenized: Only split on ASCII white space, and change nothing.
        language: A code such as `"fr"` or `"tr"`, to split elided words or lower-case `I` as `ı`.
        social: Keep hashtags, mentions and emoji as words, and drop links.
        stop_words: Words to drop: a language's code such as `"en"`, or your own list or its file.
        numbers: `False` drops the words that have no letter.
        lemmas: A language's code, to put each word in its dictionary form. It needs the extra
            `lemmas`.
        rules: The version of the rules. What was stored with an earlier one goes on using it.
        sources: The packages that gave the stop words and lemmas. It is filled in for you.

    >>> Tokenizer()("Don’t e-mail O'Brien--call!")
    ["don't", 'e-mail', "o'brien", 'call']
    >>> Tokenizer(pretokenized=True)("C++ , U.S.")
    ['C++', ',', 'U.S.']
    >>> Tokenizer(language="fr", social=True)("L’été #Paris https://example.org")
    ["l'", 'été', '#paris']
    >>> Tokenizer(stop_words="en", numbers=False)("The tax of 1990")
    ['tax']
    """

    keep_case: bool = False
    pretokenized: bool = False
    language: str | None = None
    social: bool = False
    stop_words: Any = ()  # becomes the words themselves, so that a later list cannot change them
    numbers: bool = True
    lemmas: str | None = None
    rules: int = RULES
    sources: tuple[str, ...] = dataclasses.field(default=(), compare=False)

    def __post_init__(self) -> None:
        for name in ("keep_case", "pretokenized", "social", "numbers"):
            if not isinstance(value := getattr(self, name), bool):
                raise WordvaneError(f"{name} must be True or False, not {value!r}.")
        if type(self.rules) is not int or not 1 <= self.rules <= RULES:
            raise WordvaneError(
                f"This wordvane has the tokenizer's rules 1 to {RULES}, not {self.rules!r}. "
                "If a later one made the file, upgrade."
            )
        if self.language is not None:
            object.__setattr__(self, "language", rules.language_code(self.language))
        if (self.language or self.social) and (self.pretokenized or self.rules == 1):
            other = "pretokenized, which changes nothing" if self.pretokenized else "rules=1"
            raise WordvaneError(f"language and social do not go with {other}. Leave one out.")
        if self.pretokenized:  # It is the same under all rules, and should compare as equal.
            object.__setattr__(self, "rules", RULES)
        stop_words, source = self.stop_words, None
        if not isinstance(stop_words, tuple | None):
            stop_words, source = _listed_stop_words(stop_words)
        lemmas = None if self.lemmas is None else rules.language_code(self.lemmas)
        # Stored settings bring their sources, and load without the package of lemmas.
        sources = self.sources or (source, lemmas and _lemma_source(lemmas))
        words = tuple(sorted({word for given in stop_words or () for word in self.split(given)}))
        vars(self).update(stop_words=words, lemmas=lemmas, sources=tuple(filter(None, sources)))

    def __call__(self, text: str) -> list[str]:
        words = self.split(text)
        return [*filter(None, map(self._prepared, words))] if self.prepares else words

    def __repr__(self) -> str:
        shown = {name: repr(value) for name, value in self.to_dict().items() if name != "sources"}
        shown |= {"stop_words": f"<{len(self.stop_words):,} words>"} if self.stop_words else {}
        return f"Tokenizer({', '.join(map('='.join, shown.items()))})"

    @property
    def prepares(self) -> bool:
        """Whether words are dropped or changed once the text is split."""
        return bool(self.stop_words or self.lemmas or not self.numbers)

    def split(self, text: str) -> list[str]:
        """The words of a text, with its stop words and numbers, and not as lemmas."""
        if not isinstance(text, str):
            raise WordvaneError(f"A tokenizer takes a string, not {type(text).__name__}.")
        if self.pretokenized:
            return _UNSPACED.findall(text)
        if self.rules > 2 and "&" in text:
            text = re.sub(rules.ENTITY, lambda found: rules.decoded_entity(found[1]), text)
        text = text.replace("\xad", "") if self.rules == 1 else rules.plain_forms(text)
        text = unicodedata.normalize("NFC", text)
        words = [text] if text.isalnum() else self._split(text)
        if self.keep_case:
            return words
        if self.language in rules.DOTLESS_I:
            words = [word.replace("I", "ı") for word in words]
        # Word by word, so that a Greek sigma's form cannot depend on the next word.
        return [word.lower() if word.isascii() else self._lower(word) for word in words]

    def to_dict(self) -> dict[str, Any]:
        """The settings, which `Tokenizer(**settings)` and `from_dict` take."""
        settings = dataclasses.asdict(self)
        lists = {"stop_words": list(self.stop_words), "sources": list(self.sources)}
        if self.prepares:
            return settings | lists
        return {k: v for k, v in settings.items() if k not in (*lists, "numbers", "lemmas")}

    @classmethod
    def from_dict(cls, settings: Mapping[str, Any]) -> "Tokenizer":
        """The tokenizer of stored settings. Those that name no rules are of version 1."""
        stop_words = tuple(settings.get("stop_words", ()))
        return cls(**{"rules": 1, **settings, "stop_words": stop_words})

    def __getstate__(self) -> dict[str, Any]:
        return self.to_dict()

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(vars(self.from_dict(state)))

    def same_options(self, other: "Tokenizer") -> bool:
        """Whether two tokenizers differ at most in the version of their rules."""
        ignored = {"rules": None, "sources": None}
        return self.to_dict() | ignored == other.to_dict() | ignored

    def needs_context(self, character: str) -> bool:
        """Whether what becomes of an ASCII character depends on its neighbours, or is not ASCII."""
        if character.isalnum():
            return character == "I" and self.language in rules.DOTLESS_I
        return character not in ASCII_SPACES if self.social else character in _ASCII_JOINERS

    @cached_property
    def _stop_set(self) -> frozenset[str]:
        return frozenset(word.lower() for word in self.stop_words)

    def _prepared(self, word: str) -> str | None:
        is_number = not any(map(str.isalpha, word)) and any(map(str.isnumeric, word))
        if word.lower() in self._stop_set or (is_number and not self.numbers):
            return None
        if not self.lemmas:
            return word
        lemma = _lemma(word, self.lemmas)
        lemma = lemma if self.keep_case or self.pretokenized else self._lower(lemma)
        return None if lemma.lower() in self._stop_set else lemma

    def _split(self, text: str) -> list[str]:
        if self.social:
            text = rules.LINK.sub(" ", text)
        if self.rules > 1 and "·" in text:
            blanked = "·".join(map(blank_separators, _INNER_DOT.split(text)))
        else:
            blanked = blank_separators(text)
        words, done = [], 0
        for start, stop, token in rules.special_tokens(text, blanked) if self.social else ():
            words += [*self._words(blanked[done:start]), token]
            done = stop
        return words + self._words(blanked[done:])

    def _words(self, blanked: str) -> list[str]:
        words = _WORD.findall(blanked)
        if self.language in rules.ELISIONS and "'" in blanked:
            return [part for w in words for part in rules.split_elisions(w, self.language)]
        return words

    def _lower(self, word: str) -> str:
        word = unicodedata.normalize("NFC", word.lower())
        if self.rules > 1 and "\u0307" in word:
            return unicodedata.normalize("NFC", _DOTTED_I.sub("i", word))
        return word


def came_as_tokens(origin: Mapping[str, Any], tokenizer: Tokenizer | None) -> bool:
    """Whether a corpus with this record was events or token lists, which no rule had to split."""
    if "as_tokens" in origin:
        return bool(origin["as_tokens"])
    # Version 0.1 recorded it only in these ways.
    as_lists = origin.get("sources") == ["token lists"] or origin.get("column") is not None
    is_split = as_lists and tokenizer is not None and tokenizer.pretokenized
    return is_split or origin.get("group_by") is not None


def blank_separators(text: str) -> str:
    """`text` with a space for each character that no word of the default tokenizer can hold."""
    return text.translate(_WORD_CHARACTERS)


def _listed_stop_words(given: Any) -> tuple[list[str], str | None]:
    """A language's stop words with their source, or the user's own with none."""
    from importlib.metadata import version

    import stopwords

    from wordvane.inputs.words import as_words

    if not (isinstance(given, str) and re.fullmatch(r"[a-zA-Z]+([-_][A-Z]{2})?", given)):
        words = as_words(given, "stop_words")
        if stems := [word for word in words if word.endswith("*")]:
            raise WordvaneError(f"Stop words must be whole words, not stems: {quoted(stems)}.")
        return words, None
    language = re.split("[-_]", given)[0].lower()
    if not (words := stopwords.safe_get_stopwords(language)):
        raise WordvaneError(
            f"There are no stop words for the language {given!r}. Give a list of your own, or one "
            f"of these codes: {', '.join(sorted(stopwords.LANGUAGE_MAPPING))}."
        )
    return words, f"stop words ({language}) from stopwords {version('stopwords')}"


def _lemma_source(language: str) -> str:
    """Where a language's lemmas come from. It is an error if there are none."""
    from importlib.metadata import version

    try:
        _lemma("a", language)
    except ValueError:
        raise WordvaneError(f"simplemma has no lemmas for the language {language!r}.") from None
    return f"lemmas ({language}) from simplemma {version('simplemma')}"


def _lemma(word: str, language: str) -> str:
    """A word's dictionary form. simplemma would spell out "1990s", so words with digits stay."""
    if any(map(str.isdigit, word)):
        return word
    found: str = import_extra("simplemma", "lemmas").lemmatize(word, language)
    return found if len(found.split()) == 1 else word
