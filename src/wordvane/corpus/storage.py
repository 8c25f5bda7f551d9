"""A saved corpus: one safetensors file of counts, tokens and words.

It is written and read a block at a time, which the safetensors package cannot do.
"""

import json
import os
import zlib
from collections.abc import Iterator
from io import FileIO
from typing import Any

import numpy as np

from wordvane.corpus.lexicon import SPACE, PackedWords
from wordvane.corpus.ranking import Tokens
from wordvane.corpus.stream import DOCUMENT_END, FileStream, blocks
from wordvane.errors import WordvaneError
from wordvane.io.files import PathLike, atomic_path, explained

FORMAT_VERSION = 1

_KEY = "wordvane_corpus"
_OPENING = b'{"__metadata__":{"%b"' % _KEY.encode()
_TYPES = {"counts": "I64", "tokens": "I32", "words": "U8", "settings": "U8", "crc32": "U8"}
_ITEM_BYTES = {"I64": 8, "I32": 4, "U8": 1}
_MAX_HEADER_BYTES = 1 << 16


def is_saved_corpus(path: PathLike) -> bool:
    path = os.path.expanduser(path)
    if not os.path.isfile(path):  # Looking into a pipe would use up its start.
        return False
    with explained("read", path), open(path, "rb") as file:
        return file.read(8 + len(_OPENING))[8:] == _OPENING


def write(path: PathLike, tokens: Tokens, settings: dict[str, Any]) -> None:
    described = json.dumps(settings, sort_keys=True).encode()
    lengths = [len(tokens.counts), len(tokens.stream), len(tokens.words.text), len(described), 4]
    header: dict[str, Any] = {"__metadata__": {_KEY: str(FORMAT_VERSION)}}
    end = 0
    for (name, kind), length in zip(_TYPES.items(), lengths, strict=True):
        start, end = end, end + length * _ITEM_BYTES[kind]
        header[name] = {"dtype": kind, "shape": [length], "data_offsets": [start, end]}
    text = json.dumps(header, separators=(",", ":")).encode()
    text += b" " * (-len(text) % 8)

    def parts() -> Iterator[Any]:
        yield len(text).to_bytes(8, "little") + text
        yield tokens.counts
        yield from blocks(tokens.stream)
        yield tokens.words.text
        yield described

    with atomic_path(path) as temporary, temporary.open("wb") as file:
        checksum = 0
        for part in parts():
            file.write(part)
            checksum = zlib.crc32(part, checksum)
        file.write(checksum.to_bytes(4, "little"))


def read(path: PathLike) -> tuple[Tokens, dict[str, Any]]:
    """The tokens, which stay in the file, and the settings."""
    with explained("read", path):
        file = FileIO(os.path.expanduser(path))
        try:
            if not is_saved_corpus(path):
                raise WordvaneError(f"{path} is not a saved corpus. Read text with Corpus(path).")
            return _read(file, path)
        except BaseException as error:
            file.close()
            if isinstance(error, ValueError | KeyError | TypeError | IndexError | RecursionError):
                raise damaged(path) from error
            raise


def damaged(path: PathLike) -> WordvaneError:
    return WordvaneError(f"{path} is a truncated or damaged corpus. Save it again from its text.")


def _read(file: FileIO, path: PathLike) -> tuple[Tokens, dict[str, Any]]:
    opening = file.read(8)
    opening += file.read(min(int.from_bytes(opening, "little"), _MAX_HEADER_BYTES))
    header = json.loads(opening[8:])
    if (version := int(header["__metadata__"][_KEY])) != FORMAT_VERSION:
        raise WordvaneError(
            f"{path} is a corpus of format {version}, and this wordvane reads format "
            f"{FORMAT_VERSION}. Upgrade wordvane."
        )
    lengths = {name: int(header[name]["shape"][0]) for name in _TYPES}
    sizes = {name: lengths[name] * _ITEM_BYTES[kind] for name, kind in _TYPES.items()}
    size = len(opening) + sum(sizes.values())
    if min(sizes.values()) < 1 or size != os.fstat(file.fileno()).st_size:
        raise damaged(path)

    counts = np.fromfile(file, np.int64, lengths["counts"])
    stream = FileStream(file, len(opening) + sizes["counts"], lengths["tokens"])
    checksum = zlib.crc32(counts.data, zlib.crc32(opening))
    lines = documents = 0
    for block in blocks(stream):
        if block.min() < DOCUMENT_END or block.max() >= len(counts):
            raise damaged(path)
        checksum = zlib.crc32(block.data, checksum)
        lines += int(np.count_nonzero(block < 0))
        documents += int(np.count_nonzero(block == DOCUMENT_END))
    file.seek(len(opening) + sizes["counts"] + sizes["tokens"])
    text = np.fromfile(file, np.uint8, sizes["words"])
    described = file.read(sizes["settings"])
    checksum = zlib.crc32(described, zlib.crc32(text.data, checksum))
    words = PackedWords.from_text(text)
    text.tobytes().replace(SPACE, b" ").decode()
    is_whole = len(words) == len(counts) and block[-1] == DOCUMENT_END and counts.min() > 0
    if not is_whole or file.read(4) != checksum.to_bytes(4, "little"):
        raise damaged(path)
    return Tokens(stream, words, counts, lines, documents), json.loads(described)
