"""A file's bytes as text."""

import codecs
import io
import re
from collections.abc import Iterator
from pathlib import PurePath
from typing import NamedTuple

import numpy as np

from wordvane.errors import WordvaneError
from wordvane.io.archives import Entry, without_query
from wordvane.util.validation import one_of

MAX_ROW_CHARACTERS = 1 << 27

_PIECE_BYTES = 1 << 18
_CONTROLS = bytes([*range(8), *range(14, 26), *range(28, 32)])
_UTF16_MARKS = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
_COMPRESSED = re.compile(r"\.(gz|bz2|xz|zst|lz4)$")
_UTF16_CURE = 'It begins as UTF-16 does, so give --encoding utf-16 (encoding="utf-16").'
_CURES = {
    True: "Name the file's encoding with --encoding (encoding= in Python), such as cp1252 or "
    "utf-16, or save it as UTF-8. If only a few bytes are bad, read past them with "
    '--errors replace (errors="replace").',
    False: 'Save it as UTF-8, which Excel calls "CSV UTF-8".',
}


class Decoding(NamedTuple):
    encoding: str = "utf-8"
    errors: str = "strict"
    has_options: bool = True  # for the user to set these two, which a word list lacks


def checked_decoding(encoding: str, errors: str | None = None) -> Decoding:
    try:
        "".encode(encoding)
        codecs.getincrementaldecoder(encoding)
    except (LookupError, TypeError) as error:
        raise WordvaneError(
            f"There is no encoding {encoding!r}. Common ones are utf-8, cp1252 and utf-16."
        ) from error
    if errors is None:
        return Decoding(encoding, has_options=False)
    return Decoding(encoding, one_of("errors", errors, ("strict", "replace", "ignore")))


def suffix(name: str) -> str:
    """A file's suffix, whatever compresses it."""
    return PurePath(_COMPRESSED.sub("", without_query(name).lower())).suffix


def is_binary(entry: Entry, encoding: str) -> bool:
    """Whether control characters are too many to be strays in a text."""
    head = entry.head[:8192]
    if head.startswith(_UTF16_MARKS):
        return False  # Decoding it will succeed, or name the cure.
    head = head.decode(encoding, "replace").encode(errors="replace")
    controls = len(head) - len(head.translate(None, _CONTROLS))
    return head.startswith(b"%PDF-") or controls > 1 + len(head) / 100


def opening(entry: Entry, decoding: Decoding) -> str:
    """The first few thousand characters, by which a format is told."""
    return entry.head[:8192].decode(decoding.encoding, "replace").lstrip("\ufeff \t\r\n")


def utf8_pieces(entry: Entry, decoding: Decoding) -> Iterator[bytes]:
    """A file's text in valid UTF-8, without a byte-order mark."""
    encoding, errors, has_options = decoding
    if errors != "strict" and entry.head.startswith(_UTF16_MARKS) and "16" not in encoding:
        errors = "strict"  # Replacing would make single letters of the whole file.
    is_utf8 = codecs.lookup(encoding).name in ("utf-8", "utf-8-sig")
    decoder = codecs.getincrementaldecoder("utf-8" if is_utf8 else encoding)(errors)
    lines, is_first = 1, True
    while True:
        raw = entry.stream.read(_PIECE_BYTES)
        if is_utf8 and raw.isascii() and not decoder.getstate()[0]:
            piece = raw
        else:
            try:
                piece = decoder.decode(raw, final=not raw).encode()
            except UnicodeError as error:
                if isinstance(error, UnicodeDecodeError):
                    before = error.object[: error.start].decode(encoding, "replace")
                    lines += _line_ends(before.encode())
                fault = f"{entry.name}, line {lines}, is not {encoding.upper()} text."
                is_utf16 = has_options and entry.head.startswith(_UTF16_MARKS)
                cure = _UTF16_CURE if is_utf16 and "16" not in encoding else _CURES[has_options]
                raise WordvaneError(f"{fault} {cure}") from error
        lines += _line_ends(piece)
        yield piece.removeprefix(codecs.BOM_UTF8) if is_first else piece
        is_first = False
        if not raw:
            return


def _line_ends(piece: bytes) -> int:
    return int(np.count_nonzero(np.frombuffer(piece, np.uint8) == 10)) or piece.count(b"\r", 0, -1)


def text_lines(entry: Entry, decoding: Decoding) -> Iterator[str]:
    """A file's lines, each ending in `\\n` whatever its system wrote."""
    newlines = io.IncrementalNewlineDecoder(None, translate=True)
    unfinished: list[str] = []
    for piece in utf8_pieces(entry, decoding):
        *lines, rest = newlines.decode(piece.decode()).split("\n")
        if lines:
            lines[0], unfinished = "".join([*unfinished, lines[0]]), []
            yield from [line + "\n" for line in lines]
        unfinished.append(rest)
        if sum(map(len, unfinished)) > MAX_ROW_CHARACTERS:
            raise WordvaneError(
                f"{entry.name} has a line past a table's limit of {MAX_ROW_CHARACTERS:,} "
                "characters. Save one row or JSON object a line, or plain text."
            )
    if last := "".join(unfinished):
        yield last + "\n"
