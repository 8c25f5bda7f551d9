"""Characters that differ from others only in how they are set, as in PDFs and on the web."""

import html
import re
import unicodedata
from html.entities import html5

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
