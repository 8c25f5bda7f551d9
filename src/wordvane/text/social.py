"""Hashtags, mentions, emoji and links in posts."""

import re
import unicodedata
from collections.abc import Iterator

_LINK = re.compile(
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


def without_links(text: str) -> str:
    return _LINK.sub(" ", text)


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
