"""fastText's binary model: settings, a dictionary, then the input and output tables.

The input table has a row for each word and then one for each n-gram bucket. A word's vector is
the mean of its own row and its n-grams' rows.
"""

import math
import struct
from typing import IO, Any, NamedTuple

import numpy as np

from wordvane.errors import WordvaneError, damaged, truncated
from wordvane.formats import ngram_rows, rows
from wordvane.formats.sniffing import FASTTEXT_SIGNATURE
from wordvane.io.archives import Entry
from wordvane.util.arrays import Floats, Integers, row_blocks
from wordvane.util.validation import MAX_WORD_BYTES
from wordvane.vectors.data import VectorData
from wordvane.vectors.subwords import CharacterNgrams

_VERSION = 12
_SETTINGS = "<12id"
_MODELS = {1: "cbow", 2: "skipgram", 3: "supervised"}
_NEGATIVE_SAMPLING = 2
_LONGEST_NGRAM = 100
_BLOCK_BYTES = 1 << 20


class _Settings(NamedTuple):
    dim: int
    window: int = 5
    epochs: int = 5
    min_count: int = 1
    negatives: int = 5
    word_ngrams: int = 1
    loss: int = _NEGATIVE_SAMPLING
    model: int = 2
    buckets: int = 0
    min_n: int = 0
    max_n: int = 0
    update_rate: int = 100
    sample: float = 1e-4


class _Reader:
    """The file's fields, in order."""

    def __init__(self, entry: Entry) -> None:
        self._entry = entry

    def take(self, size: int) -> bytes:
        data = self._entry.stream.read(size)
        if len(data) < size:
            raise truncated(self._entry.name, "it ends in the middle of the model")
        return data

    def unpack(self, layout: str) -> tuple[Any, ...]:
        return struct.unpack(layout, self.take(struct.calcsize(layout)))

    def require(self, size: int) -> None:
        """Refuse at once if fewer than `size` bytes are left."""
        has, needs = self._entry.size, self._entry.stream.tell() + size
        if has is not None and needs > has:
            raise truncated(self._entry.name, f"it has {has:,} bytes of at least {needs:,}")

    def skip(self, size: int) -> None:
        self.require(size)
        for start in range(0, size, _BLOCK_BYTES):
            self.take(min(_BLOCK_BYTES, size - start))

    def dictionary(self, size: int) -> tuple[list[bytes], Integers]:
        """Each entry is a word, a NUL, an int64 count and a byte for its type."""
        self.require(10 * size)
        words: list[bytes] = []
        counts, rest = bytearray(), b""
        while len(words) < size:
            # No entry is under ten bytes, so this never reads past the dictionary.
            least = 10 * (size - len(words))
            block, start = rest + self.take(min(max(least - len(rest), 1), _BLOCK_BYTES)), 0
            while (end := block.find(0, start, max(len(block) - 9, 0))) >= 0:
                words.append(block[start:end])
                counts += block[end + 1 : end + 9]
                start = end + 10
            rest = block[start:]
            if len(rest) > MAX_WORD_BYTES + 10:
                raise rows.long_word(self._entry.name, f"word {len(words) + 1:,}")
        return words, np.frombuffer(counts, "<i8").astype(np.int64)

    def matrix(self, count: int, dim: int) -> Floats:
        table = rows.Table(self._entry.name, dim, count, trusted=self._entry.path is not None)
        for block in row_blocks(count, dim):
            data = self.take(4 * dim * (block.stop - block.start))
            table.add(np.frombuffer(data, "<f4").reshape(-1, dim))
        return table.finish()


def read(entry: Entry, limit: int | None, encoding: str) -> VectorData:
    name, reader = entry.name, _Reader(entry)
    signed = entry.head.startswith(FASTTEXT_SIGNATURE)  # the oldest files are not
    version = reader.unpack("<2i")[1] if signed else 0
    if version > _VERSION:
        raise WordvaneError(f"{name} has fastText's format {version}. Load its .vec file instead.")
    settings = _Settings(*reader.unpack(_SETTINGS))
    size, count, _, _ = reader.unpack("<3iq")
    pruned = reader.unpack("<q")[0] if signed else -1
    dim, buckets, kind = settings.dim, settings.buckets, _MODELS.get(settings.model)
    rows.check_dim(name, dim)
    is_sound = buckets >= 0 and settings.max_n <= _LONGEST_NGRAM and math.isfinite(settings.sample)
    if not (kind and 0 < count <= size and is_sound):
        raise damaged(name, "its fastText settings are impossible")
    vocabulary, counts = reader.dictionary(size)
    reader.skip(8 * max(pruned, 0))
    if signed and reader.unpack("?")[0]:
        raise WordvaneError(
            f"{name} is a quantized fastText classifier (.ftz), whose vectors are compressed. "
            "Load the .bin or .vec that it was made from."
        )
    if reader.unpack("<2q") != (count + buckets, dim):
        raise damaged(name, "its table does not match its dictionary")
    reader.require(4 * dim * (count + buckets))

    wanted = min(count, limit or count)
    vocabulary = vocabulary[:wanted]
    words = rows.Words(name, encoding)
    words.add(vocabulary, lambda row: f"word {row + 1:,}")
    matrix, ngrams = reader.matrix(wanted, dim), None
    # Classifiers of version 11 record n-gram lengths that they never used.
    if buckets and settings.max_n > 0 and not (kind == "supervised" and version < _VERSION):
        reader.skip(4 * dim * (count - wanted))
        ngrams = CharacterNgrams(
            table=reader.matrix(buckets, dim),
            min_n=settings.min_n,
            max_n=settings.max_n,
            buckets=buckets,
            encoding=encoding,
        )
        if not all(np.isfinite(ngrams.table[block]).all() for block in row_blocks(buckets, dim)):
            raise damaged(name, "its n-grams' vectors hold NaN or infinity")
        ngram_rows.finish_vectors(matrix, vocabulary, ngrams, line_end_has_ngrams=not signed)
    elif limit is None:
        reader.skip(4 * dim * buckets)
    if limit is None:  # The output table is not kept, but only a broken download lacks it.
        size = 4 * math.prod(reader.unpack("<x2q" if signed else "<2q"))
        (reader.skip if entry.path is None else reader.require)(size)
    recorded = ("dim", "window", "epochs", "min_count", "negatives", "sample")
    metadata = {"model": kind, "settings": {key: getattr(settings, key) for key in recorded}}
    known = None if rows.real_counts(counts[:count]) is None else counts[:wanted]
    return rows.assemble(
        name, words.finish(), matrix, counts=known, subwords=ngrams, metadata=metadata
    )


def write(parts: VectorData, file: IO[bytes]) -> None:
    ngrams = parts.subwords if isinstance(parts.subwords, CharacterNgrams) else None
    encoding = ngrams.encoding if ngrams else "utf-8"
    rows.check_words(parts.words, "fastText", encoding)
    vocabulary = [word.encode(encoding) for word in parts.words]
    count, dim = parts.matrix.shape
    counts = rows.counts_by_rank(count) if parts.counts is None else np.maximum(parts.counts, 1)
    settings = _settings(parts, ngrams)
    file.write(FASTTEXT_SIGNATURE + struct.pack("<i", _VERSION) + struct.pack(_SETTINGS, *settings))
    file.write(struct.pack("<3i2q", count, count, 0, counts.sum(), -1))
    entries = zip(vocabulary, counts.tolist(), strict=True)
    file.writelines(word + struct.pack("<xqx", times) for word, times in entries)

    file.write(struct.pack("<x2q", count + settings.buckets, dim))
    for block in row_blocks(count, dim):
        own = parts.matrix[block]
        _write_rows(file, ngram_rows.own_rows(own, vocabulary[block], ngrams) if ngrams else own)
    for block in row_blocks(settings.buckets, dim):
        assert ngrams is not None
        _write_rows(file, ngram_rows.bucket_rows(ngrams, block))

    file.write(struct.pack("<x2q", count, dim))
    for block in row_blocks(count, dim):
        context = parts.context
        _write_rows(file, np.zeros_like(parts.matrix[block]) if context is None else context[block])


def _settings(parts: VectorData, ngrams: CharacterNgrams | None) -> _Settings:
    """fastText uses only the dimensions and n-grams. The rest is for the record."""
    recorded = parts.metadata.get("settings") or {}
    known: dict[str, Any] = {
        key: recorded[key]
        for key, default in _Settings._field_defaults.items()
        if key in ("window", "epochs", "min_count", "negatives", "sample")
        and isinstance(recorded.get(key), type(default))
        and 0 < recorded[key] < 2**31
    }
    if ngrams:
        known |= {"buckets": ngrams.buckets, "min_n": ngrams.min_n, "max_n": ngrams.max_n}
    is_cbow = str(parts.metadata.get("model")).lower() == "cbow"
    return _Settings(parts.matrix.shape[1], model=1 if is_cbow else 2, **known)


def _write_rows(file: IO[bytes], block: Floats) -> None:
    file.write(np.ascontiguousarray(block, "<f4").data)
