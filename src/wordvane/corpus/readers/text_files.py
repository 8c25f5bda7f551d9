"""The files that a corpus's paths lead to, and their text."""

import codecs
import io
import os
import re
from collections.abc import Generator, Iterable, Iterator
from pathlib import Path, PurePath
from typing import NamedTuple

import numpy as np

from wordvane.errors import WordvaneError
from wordvane.io import archives
from wordvane.io.archives import Entry
from wordvane.io.files import PathLike, explained
from wordvane.io.output_guard import note_corpus_folder
from wordvane.util.validation import one_of

MAX_ROW_CHARACTERS = 1 << 27

_PIECE_BYTES = 1 << 18
_CONTROLS = bytes([*range(8), *range(14, 26), *range(28, 32)])
_UTF16_MARKS = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
_COMPRESSED = re.compile(r"\.(gz|bz2|xz|zst|lz4)$")
# What Spark and Dask write beside a table's parts.
_BOOKKEEPING = re.compile(r"_SUCCESS|_(common_)?metadata|_(started|committed)_\d+|\..*\.crc")
# Several of these are zip archives, whose XML would pass for text.
_DOCUMENTS = (".doc", ".docx", ".epub", ".odp", ".odt", ".pdf", ".pptx", ".rtf")
WORKBOOKS = (".ods", ".xls", ".xlsb", ".xlsm", ".xlsx")


class Decoding(NamedTuple):
    encoding: str = "utf-8"
    errors: str = "strict"


def checked_decoding(encoding: str, errors: str) -> Decoding:
    try:
        "".encode(encoding)
        codecs.getincrementaldecoder(encoding)
    except (LookupError, TypeError) as error:
        raise WordvaneError(
            f"There is no encoding {encoding!r}. Common ones are utf-8, cp1252 and utf-16."
        ) from error
    return Decoding(encoding, one_of("errors", errors, ("strict", "replace", "ignore")))


def suffix(name: str) -> str:
    """A file's suffix, whatever compresses it."""
    return PurePath(_COMPRESSED.sub("", name.lower())).suffix


def check_paths(paths: Iterable[PathLike]) -> None:
    """Refuse a missing file before the others are read."""
    for path in paths:
        if path == "-" or archives.is_url(path):
            continue
        expanded = os.path.expanduser(path)
        if isinstance(path, str) and not os.path.exists(expanded) and len(path.split()) > 3:
            raise WordvaneError(
                f"Cannot read {path!r:.200}: there is no such file or folder. "
                "In Python a string is a path; put text itself in a list."
            )
        with explained("read", path):
            os.stat(expanded)


def entries(
    paths: Iterable[PathLike], skipped: list[str]
) -> Generator[tuple[Entry, bool], None, None]:
    """Each file, and whether the user named it. Hidden files and the like go to `skipped`."""
    for path in paths:
        is_folder = path != "-" and os.path.isdir(os.path.expanduser(path))
        is_named = not is_folder
        for file in files_in(Path(path).expanduser(), skipped, set()) if is_folder else [path]:
            kind = suffix(str(file).partition("?")[0] if archives.is_url(file) else str(file))
            if kind in _DOCUMENTS:
                if is_named:
                    raise WordvaneError(f"{file} is a binary file. Save it as plain text or CSV.")
                skipped.append(str(file))
                continue
            for entry in archives.walk(file, unpack=kind not in WORKBOOKS):
                holders = PurePath(entry.member or "").parts
                if entry.hidden or any(suffix(name) in _DOCUMENTS + WORKBOOKS for name in holders):
                    skipped.append(entry.name)
                else:
                    yield entry, is_named and entry.member is None


def files_in(folder: Path, skipped: list[str], above: set[Path]) -> Iterator[Path]:
    """In order of name, so that the corpus is the same on every system."""
    above = above | {folder.resolve()}
    note_corpus_folder(folder)
    with explained("read", folder):
        names = sorted(os.listdir(folder))
    for name in names:
        path = folder / name
        if _BOOKKEEPING.fullmatch(name):
            continue
        if name.startswith((".", "~$")) or name in ("__MACOSX", "desktop.ini"):
            skipped.append(str(path))
        elif path.is_file():
            yield path
        elif path.is_dir() and path.resolve() not in above:
            yield from files_in(path, skipped, above)
        else:
            skipped.append(str(path))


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
    encoding, errors = decoding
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
                raise _undecodable(entry, encoding, lines) from error
        lines += _line_ends(piece)
        yield piece.removeprefix(codecs.BOM_UTF8) if is_first else piece
        is_first = False
        if not raw:
            return


def _line_ends(piece: bytes) -> int:
    return int(np.count_nonzero(np.frombuffer(piece, np.uint8) == 10)) or piece.count(b"\r", 0, -1)


def _undecodable(entry: Entry, encoding: str, line: int) -> WordvaneError:
    return WordvaneError(
        f"{entry.name}, line {line}, is not {encoding.upper()} text. Name the file's encoding with "
        "--encoding (encoding= in Python), such as cp1252 or utf-16, or save it as UTF-8. "
        'If only a few bytes are bad, read past them with --errors replace (errors="replace").'
    )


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
