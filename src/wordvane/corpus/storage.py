"""A saved corpus: one safetensors file of counts, tokens, words and the kept columns."""

import dataclasses
import json
import os
from typing import BinaryIO

import numpy as np

from wordvane.corpus import columns
from wordvane.corpus.data import CorpusData
from wordvane.corpus.lexicon import PackedWords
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


def save(data: CorpusData, path: PathLike) -> None:
    arrays: dict[str, safetensors_io.Tensor] = {
        "counts": data.tokens.counts,
        "tokens": _StreamTensor(data.stream, (len(data.stream),)),
        "words": data.tokens.words.text,
        "settings": np.frombuffer(json.dumps(data.settings(), sort_keys=True).encode(), np.uint8),
        "table": np.frombuffer(columns.to_bytes(data.kept), np.uint8),
    }
    with atomic_path(path) as temporary, temporary.open("wb") as file:
        safetensors_io.write_tensors(file, arrays, {_KEY: str(FORMAT_VERSION)}, checksum=True)


def open_saved(path: PathLike) -> CorpusData:
    """A saved corpus, whose tokens stay in the file. No vocabulary is chosen yet."""
    with explained("read", path), open(os.path.expanduser(path), "rb") as file:
        if not is_saved_corpus(path):
            raise WordvaneError(f"{path} is not a saved corpus. Read text with Corpus(path).")
        try:
            return _read(file)
        except (ValueError, LookupError, TypeError) as error:
            raise WordvaneError(
                f"{path} is a truncated or damaged corpus. Save it again from its text."
            ) from error


def _read(file: BinaryIO) -> CorpusData:
    if not safetensors_io.checksum_holds(file):
        raise ValueError("The checksum fails.")
    file.seek(0)
    header, opening, _ = safetensors_io.read_header(file, file.name)
    if (version := int(header["__metadata__"][_KEY])) > FORMAT_VERSION:
        raise WordvaneError(
            f"{file.name} is a corpus of format {version}, and this wordvane reads up to "
            f"{FORMAT_VERSION}. Upgrade wordvane."
        )

    def locate(name: str) -> tuple[int, int]:
        """Seek to a tensor, and give its offset and length."""
        start = len(opening) + header[name]["data_offsets"][0]
        return file.seek(start), int(header[name]["shape"][0])

    counts = np.fromfile(file, np.int64, locate("counts")[1])
    words = PackedWords.from_text(np.fromfile(file, np.uint8, locate("words")[1]))
    settings = json.loads(file.read(locate("settings")[1]))
    table = file.read(locate("table")[1]) if version > 1 else b""
    stream = SavedStream(file.name, *locate("tokens"))
    lines = documents = 0
    for block in blocks(stream):
        if block.min() < DOCUMENT_END or block.max() >= len(words):  # Kernels check no index.
            raise ValueError("A token has no word.")
        lines += int(np.count_nonzero(block < 0))
        documents += int(np.count_nonzero(block == DOCUMENT_END))
    if not documents or block[-1] != DOCUMENT_END or len(words) != len(counts):
        raise ValueError("The tensors do not agree.")
    return CorpusData.restored(Tokens(stream, words, counts, lines, documents), settings, table)
