"""A saved corpus: one safetensors file of counts, tokens, words and the kept columns."""

import dataclasses
import json
import os
from io import FileIO
from typing import Any

import numpy as np

from wordvane.corpus.lexicon import SPACE, PackedWords
from wordvane.corpus.stream import DOCUMENT_END, SavedStream, TokenStream, blocks
from wordvane.corpus.tokens import Tokens
from wordvane.errors import WordvaneError
from wordvane.io import safetensors_io
from wordvane.io.files import PathLike, atomic_path, explained
from wordvane.util.arrays import Integers

FORMAT_VERSION = 2  # Format 1 has no table, and its tokenizer names no rules.

_KEY = "wordvane_corpus"
_OPENING = b'{"__metadata__":{"%b"' % _KEY.encode()


def is_saved_corpus(path: PathLike) -> bool:
    path = os.path.expanduser(path)
    if not os.path.isfile(path):  # Looking into a pipe would use up its start.
        return False
    with explained("read", path), open(path, "rb") as file:
        return file.read(8 + len(_OPENING))[8:] == _OPENING


@dataclasses.dataclass(frozen=True)
class _StreamTensor:
    stream: TokenStream
    shape: tuple[int]
    dtype = np.dtype(np.int32)

    def __getitem__(self, rows: slice) -> Integers:
        return self.stream.read(rows.start, rows.stop)


def write(path: PathLike, tokens: Tokens, settings: dict[str, Any], table: bytes) -> None:
    arrays: dict[str, safetensors_io.Tensor] = {
        "counts": tokens.counts,
        "tokens": _StreamTensor(tokens.stream, (len(tokens.stream),)),
        "words": tokens.words.text,
        "settings": np.frombuffer(json.dumps(settings, sort_keys=True).encode(), np.uint8),
        "table": np.frombuffer(table, np.uint8),
    }
    with atomic_path(path) as temporary, temporary.open("wb") as file:
        safetensors_io.write_tensors(file, arrays, {_KEY: str(FORMAT_VERSION)}, checksum=True)


def read(path: PathLike) -> tuple[Tokens, dict[str, Any], bytes]:
    """The tokens, which stay in the file, the settings, and the table's bytes."""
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


def _read(file: FileIO, path: PathLike) -> tuple[Tokens, dict[str, Any], bytes]:
    if not safetensors_io.checksum_holds(file):
        raise damaged(path)
    file.seek(0)
    header, start, _ = safetensors_io.read_header(file, str(path))
    if (version := int(header["__metadata__"][_KEY])) > FORMAT_VERSION:
        raise WordvaneError(
            f"{path} is a corpus of format {version}, and this wordvane reads up to "
            f"{FORMAT_VERSION}. Upgrade wordvane."
        )

    def locate(name: str) -> tuple[int, int]:
        """Seek to a tensor, and give its offset and length."""
        return file.seek(start + header[name]["data_offsets"][0]), int(header[name]["shape"][0])

    counts = np.fromfile(file, np.int64, locate("counts")[1])
    text = np.fromfile(file, np.uint8, locate("words")[1])
    settings = json.loads(file.read(locate("settings")[1]))
    table = np.fromfile(file, np.uint8, locate("table")[1]).tobytes() if version > 1 else b""
    stream = SavedStream(file, *locate("tokens"))
    lines = documents = 0
    for block in blocks(stream):
        if block.min() < DOCUMENT_END or block.max() >= len(counts):
            raise damaged(path)
        lines += int(np.count_nonzero(block < 0))
        documents += int(np.count_nonzero(block == DOCUMENT_END))
    words = PackedWords.from_text(text)
    text.tobytes().replace(SPACE, b" ").decode()
    if not (
        documents and block[-1] == DOCUMENT_END and len(words) == len(counts) and counts.min() > 0
    ):
        raise damaged(path)
    return Tokens(stream, words, counts, lines, documents), settings, table
