"""The tokenizer: text in, words out."""

import dataclasses
import re
import unicodedata

from wordvane.errors import WordvaneError
from wordvane.pickles import public

ASCII_SPACES = " \t\n\r\v\f"
ASCII_JOINERS = "'-_"

# Hebrew, Armenian and Mongolian also write punctuation inside their words.
_JOINERS = ASCII_JOINERS + "\u05f3\u05f4\u055a\u055b\u055c\u055e\u180e"
_WORD = re.compile(r"[^\W_][^ {0}]*(?:[{0}][^ {0}]+)*".format(re.escape(_JOINERS)))
_UNSPACED = re.compile(f"[^{ASCII_SPACES}]+")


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

    Text is put in NFC and lower-cased. A word is a run of letters, digits, marks and zero-width
    joiners that begins with a letter or digit, with inner apostrophes, hyphens and underscores.

    Args:
        keep_case: Do not lower-case.
        pretokenized: Only split on ASCII white space, and change nothing.

    >>> Tokenizer()("Don’t e-mail O'Brien--call!")
    ["don't", 'e-mail', "o'brien", 'call']
    >>> Tokenizer(pretokenized=True)("C++ , U.S.")
    ['C++', ',', 'U.S.']
    """

    keep_case: bool = False
    pretokenized: bool = False

    def __post_init__(self) -> None:
        for name, value in self.to_dict().items():
            if not isinstance(value, bool):
                raise WordvaneError(f"{name} must be True or False, not {value!r}.")

    def __call__(self, text: str) -> list[str]:
        if not isinstance(text, str):
            raise WordvaneError(f"A tokenizer takes a string, not {type(text).__name__}.")
        if self.pretokenized:
            return _UNSPACED.findall(text)
        text = unicodedata.normalize("NFC", text.replace("\xad", ""))
        words = [text] if text.isalnum() else _WORD.findall(blank_separators(text))
        if self.keep_case:
            return words
        # Word by word, so that a Greek sigma's form cannot depend on the next word.
        return [unicodedata.normalize("NFC", word.lower()) for word in words]

    def to_dict(self) -> dict[str, bool]:
        """The settings, which `Tokenizer(**settings)` takes."""
        return dataclasses.asdict(self)


def blank_separators(text: str) -> str:
    """`text` with a space for each character that no word of the default tokenizer can hold."""
    return text.translate(_WORD_CHARACTERS)
