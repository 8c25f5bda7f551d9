"""The tokenizer's rules for how characters are set, for some languages, and for posts."""

import html
import re
import unicodedata
from collections.abc import Iterator
from html.entities import html5

from wordvane.errors import WordvaneError

# A soft hyphen at a line's end marks a word that goes on in the next line.
BROKEN_WORD = r"\xad[ \t]*(?:\r\n?|\n)[ \t]*"

_BROKEN_WORD = re.compile(BROKEN_WORD + r"(?=\S)", re.ASCII)
_INVISIBLE = re.compile(
    "[\xad\u034f\u2060\ufeff\ufe00-\ufe0f\U000e0100-\U000e01ef"  # hints on breaks and glyphs
    "\u061c\u200e\u200f\u202a-\u202e\u2066-\u2069"  # writing direction
    "\u0640\u07fa]"  # the strokes that stretch Arabic and N'Ko words
)
_SETTINGS = ("<initial>", "<medial>", "<final>", "<isolated>", "<wide>", "<narrow>", "<font>")
# NFKC would go too far: it also rewrites m², Thai vowels and Korean letters.
_LIGATURES = re.compile(
    "[\u0132\u0133\u013f\u0140\u017f\u01c4-\u01cc\u01f1-\u01f3\ufb00-\ufb17\ufb4f"
    "\u2f00-\u2fd5]"  # radicals, which PDFs put for the Chinese characters that look the same
)


class _PlainForms(dict[int, str]):
    """A table for `str.translate`, filled as characters are met."""

    def __missing__(self, code: int) -> str:
        plain = chr(code)
        kind, *parts = unicodedata.decomposition(plain).split() or [""]
        if _INVISIBLE.match(plain):
            plain = ""
        elif kind in _SETTINGS or (parts and _LIGATURES.match(plain)):
            plain = "".join(self[int(part, 16)] for part in parts)
        self[code] = plain
        return plain


_PLAIN_FORMS = _PlainForms()


def plain_forms(text: str) -> str:
    """`text` with ligatures, wide and positional forms as plain letters, and broken words mended.

    >>> plain_forms("ﬁne ｗｉｄｅ m²")
    'fine wide m²'
    """
    return text if text.isascii() else _BROKEN_WORD.sub("", text).translate(_PLAIN_FORMS)


# Without its semicolon, "?a=1&copy=2" would hold one. Scraped text often escapes one twice.
ENTITY = r"&(?:amp;)*(#[0-9]{1,7}|#[xX][0-9a-fA-F]{1,6}|[A-Za-z][A-Za-z0-9]{1,30});"


def decoded_entity(name: str) -> str:
    """The text of an HTML entity. Only a space stands for a line break, so lines stay whole.

    >>> decoded_entity("gt"), decoded_entity("#233"), decoded_entity("#10"), decoded_entity("notx")
    ('>', 'é', ' ', '&notx;')
    """
    text = html.unescape(f"&{name};") if name[0] == "#" else html5.get(f"{name};", f"&{name};")
    return " " if text.isspace() else text


DOTLESS_I = ("az", "crh", "gag", "tr")  # In these, the lower case of I is ı.

# The words that lose a vowel and lean on the next word with an apostrophe.
_ELIDED = {
    "ca": "d l m n s t",
    "fr": "c ç d j l m n s t qu jusqu lorsqu puisqu quoiqu",
    "ga": "b d m",
    "gd": "b d dh m",
    "it": "c ch d gl l m n s t v un agl all coll dagl dall degl dell negl nell sugl sull alcun "
    "anch bell buon ciascun com cos dov mezz nessun qualch qualcos qualcun quand quant quell "
    "quest sant senz tutt",
    "lb": "d",
    "oc": "d l m n qu s t",
    "rm": "ch d l s",
    "wa": "d dj k l m n s t",
}
ELISIONS = {
    language: re.compile(f"(?:{words.replace(' ', '|')})'", re.IGNORECASE)
    for language, words in _ELIDED.items()
}
_SHORT_CODES = {"aze": "az", "cat": "ca", "fra": "fr", "fre": "fr", "gla": "gd", "gle": "ga"}
_SHORT_CODES |= {"ita": "it", "ltz": "lb", "oci": "oc", "roh": "rm", "tur": "tr", "wln": "wa"}


def language_code(language: object) -> str:
    """The ISO 639 code in a tag such as `fr`, `fra`, `fr-CA` or `fr_FR`."""
    found = isinstance(language, str) and re.fullmatch(r"([a-zA-Z]{2,3})([-_].+)?", language)
    if not found:
        raise WordvaneError(
            f"language must be a code such as 'fr', 'it' or 'tr', not {language!r:.40}."
        )
    return _SHORT_CODES.get(found[1].lower(), found[1].lower())


def split_elisions(word: str, language: str) -> list[str]:
    """
    >>> split_elisions("qu'aujourd'hui", "fr")
    ["qu'", "aujourd'hui"]
    """
    parts = []
    while elided := ELISIONS[language].match(word):
        parts.append(elided[0])
        word = word[elided.end() :]
    return [*parts, word]


LINK = re.compile(
    r"(?<![a-z0-9-])(?:https?://|www\.|[a-z0-9-]{1,63}(?:\.[a-z0-9-]{1,63}){0,4}\.[a-z]{2,6}/)\S*"
    r"|&(?:amp|gt|lt|quot|#\d+);",  # Exports of posts leave these escaped.
    re.IGNORECASE | re.ASCII,
)
_PICTURE = (
    "[\u203c\u2049\u231a\u231b\u2328\u23cf\u23e9-\u23fa\u25b6\u25c0\u2600-\u2767\u2795-\u27bf"
    "\u2b05-\u2b07\u2b1b\u2b1c\u2b50\u2b55\U0001f000-\U0001f0ff\U0001f170-\U0001faff]"
)
_SKIN_TONE = "[\U0001f3fb-\U0001f3ff]"
_PART = f"{_PICTURE}{_SKIN_TONE}?[\U000e0020-\U000e007f]*"
_SPECIAL = re.compile(
    f"[\U0001f1e6-\U0001f1ff]{{2}}|[0-9#*]\u20e3|{_PART}(?:\u200d(?:{_PART}|[\u2194\u2195]))*|[#@]"
)
_NAME = re.compile("[^ '-]+")
_UNTONED = re.compile(
    f"(?![\U0001f1e6-\U0001f1ff])(?:{_PICTURE}|[0-9#*\u2194\u2195])(?!{_SKIN_TONE})"
)


def special_tokens(text: str, blanked: str) -> Iterator[tuple[int, int, str]]:
    """The start, stop and text of each hashtag, mention and emoji.

    `blanked` is `text` with a space for each character that no word can hold.
    """
    done = 0
    for found in _SPECIAL.finditer(text):
        start, stop = found.span()
        if start < done:
            continue
        if found[0] not in ("#", "@"):
            done = stop
            yield start, stop, _UNTONED.sub(_qualified, found[0])
        # Inside a word, as in an e-mail address, the sign begins nothing.
        elif start == done or blanked[start - 1] in " '-":
            name = _NAME.match(blanked, stop)
            if name and any(map(str.isalpha, name[0])):
                done = name.end()
                yield start, done, found[0] + name[0]


def _qualified(found: re.Match[str]) -> str:
    """One spelling for each emoji: those that default to text, which are not wide, get U+FE0F."""
    is_known = unicodedata.category(found[0]) != "Cn"
    is_text = is_known and unicodedata.east_asian_width(found[0]) != "W"
    return found[0] + "\ufe0f" if is_text else found[0]
