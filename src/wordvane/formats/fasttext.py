"""fastText's binary model: settings, a dictionary, then the input and output tables.

The input table has a row for each word and then one for each n-gram bucket. A word's vector is
the mean of its own row and its n-grams' rows.
"""

import math
import struct
from collections.abc import Iterator
from typing import IO, Any, NamedTuple

import numpy as np

from wordvane.errors import WordvaneError, damaged, truncated
from wordvane.formats import rows
from wordvane.formats.sniffing import FASTTEXT_SIGNATURE
from wordvane.io.archives import Entry
from wordvane.util.arrays import Floats, Integers, row_blocks
from wordvane.vectors.data import VectorData
from wordvane.vectors.subwords import CharacterNgrams, hash_ngrams

_VERSION = 12
_SETTINGS = "<12id"
_RECORDED = ("window", "epochs", "min_count", "negatives", "sample")
_MODELS = {1: "cbow", 2: "skipgram", 3: "supervised"}
_LONGEST_NGRAM = 100
_BLOCK_BYTES = 1 << 20


class _Settings(NamedTuple):
    dim: int
    window: int = 5
    epochs: int = 5
    min_count: int = 1
    negatives: int = 5
    word_ngrams: int = 1
    loss: int = 2  # negative sampling
    model: int = 2
    buckets: int = 0
    min_n: int = 0
    max_n: int = 0
    update_rate: int = 100
    sample: float = 1e-4


class _Reader(NamedTuple):
    """The file's fields, in order."""

    entry: Entry

    def take(self, size: int) -> bytes:
        data = self.entry.stream.read(size)
        if len(data) < size:
            raise truncated(self.entry.name, "it ends in the middle of the model")
        return data

    def unpack(self, layout: str) -> tuple[Any, ...]:
        return struct.unpack(layout, self.take(struct.calcsize(layout)))

    def require(self, size: int) -> None:
        """Refuse at once if fewer than `size` bytes are left."""
        has, needs = self.entry.size, self.entry.stream.tell() + size
        if has is not None and needs > has:
            raise truncated(self.entry.name, f"it has {has:,} bytes of at least {needs:,}")

    def skip(self, size: int) -> None:
        for start in range(0, size, _BLOCK_BYTES):
            self.take(min(_BLOCK_BYTES, size - start))

    def matrix(self, count: int, dim: int) -> Floats:
        table = rows.Table(self.entry.name, dim)
        table.reserve(count, trusted=self.entry.path is not None)
        for block in row_blocks(count, dim):
            data = self.take(4 * dim * (block.stop - block.start))
            table.add(np.frombuffer(data, "<f4").reshape(-1, dim))
        return table.finish()


def read(entry: Entry, limit: int | None, encoding: str) -> VectorData:
    name, reader = entry.name, _Reader(entry)
    signed = entry.head.startswith(FASTTEXT_SIGNATURE)  # The oldest files are not.
    version = reader.unpack("<2i")[1] if signed else 0
    if version > _VERSION:
        raise WordvaneError(f"{name} has fastText's format {version}. Load its .vec file instead.")
    settings = _Settings(*reader.unpack(_SETTINGS))
    size, count, _, _ = reader.unpack("<3iq")
    pruned = reader.unpack("<q")[0] if signed else -1
    dim, buckets, kind = settings.dim, settings.buckets, _MODELS.get(settings.model)
    is_sound = buckets >= 0 and settings.max_n <= _LONGEST_NGRAM and math.isfinite(settings.sample)
    if not (kind and 0 < count <= size and is_sound):
        raise damaged(name, "its fastText settings are impossible")
    reader.require(10 * size)
    vocabulary, counts = [], []
    for some, windows, offsets in rows.records(entry, size, b"\x00", 9):  # a count, and a type
        vocabulary += some
        counts += windows[offsets, :8].view("<i8").ravel().tolist()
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
    words = rows.Words(name, encoding)
    words.add(vocabulary := vocabulary[:wanted])
    matrix, ngrams = reader.matrix(wanted, dim), None
    # Classifiers of version 11 record n-gram lengths that they never used.
    if buckets and settings.max_n > 0 and not (kind == "supervised" and version < _VERSION):
        reader.skip(4 * dim * (count - wanted))
        table, lengths = reader.matrix(buckets, dim), (settings.min_n, settings.max_n)
        if not all(np.isfinite(table[block]).all() for block in row_blocks(buckets, dim)):
            raise damaged(name, "its n-grams' vectors hold NaN or infinity")
        ngrams = CharacterNgrams(
            table=table, min_n=lengths[0], max_n=lengths[1], buckets=buckets, encoding=encoding
        )
        for block, sums, sizes in _ngram_sums(vocabulary, ngrams, of_line_end=not signed):
            with np.errstate(over="ignore", invalid="ignore"):  # `assemble` reports such rows.
                matrix[block] = (matrix[block] + sums) / (sizes + 1)
    elif limit is None:
        reader.skip(4 * dim * buckets)
    if limit is None:  # The output table is not kept, but only a broken download lacks it.
        size = 4 * math.prod(reader.unpack("<x2q" if signed else "<2q"))
        (reader.skip if entry.path is None else reader.require)(size)
    record = {"model": kind, "settings": {k: getattr(settings, k) for k in ("dim", *_RECORDED)}}
    known = None if rows.are_ranks(np.array(counts[:count])) else np.array(counts[:wanted])
    return rows.assemble(
        name, words.finish(), matrix, counts=known, subwords=ngrams, metadata=record
    )


def write(data: VectorData, file: IO[bytes]) -> None:
    ngrams = data.subwords if isinstance(data.subwords, CharacterNgrams) else None
    vocabulary = rows.encoded_words(data.words, "fastText", ngrams.encoding if ngrams else "utf-8")
    count, dim = data.matrix.shape
    counts, settings = np.maximum(rows.counts_or_ranks(data), 1), _settings(data, ngrams)
    file.write(FASTTEXT_SIGNATURE + struct.pack("<i", _VERSION) + struct.pack(_SETTINGS, *settings))
    file.write(struct.pack("<3i2q", count, count, 0, counts.sum(), -1))
    entries = zip(vocabulary, counts.tolist(), strict=True)
    file.writelines(word + struct.pack("<xqx", times) for word, times in entries)

    def write_rows(block: Floats) -> None:
        file.write(np.ascontiguousarray(block, "<f4").data)

    file.write(struct.pack("<x2q", count + settings.buckets, dim))
    for block in row_blocks(count, dim):
        own = data.matrix[block]
        write_rows(own_rows(own, vocabulary[block], ngrams, of_line_end=False) if ngrams else own)
    if ngrams:
        for block in row_blocks(ngrams.buckets, dim):
            write_rows(ngrams.table[ngrams.bucket_rows(np.arange(block.start, block.stop))])
    file.write(struct.pack("<x2q", count, dim))
    for block in row_blocks(count, dim):
        context = data.context
        write_rows(np.zeros_like(data.matrix[block]) if context is None else context[block])


def _settings(data: VectorData, ngrams: CharacterNgrams | None) -> _Settings:
    """fastText uses only the dimensions and n-grams. The rest is for the record."""
    recorded, usual = data.metadata.get("settings") or {}, _Settings._field_defaults
    typed = [key for key in _RECORDED if isinstance(recorded.get(key), type(usual[key]))]
    known = {key: recorded[key] for key in typed if 0 < recorded[key] < 2**31}
    if ngrams:
        known |= {"buckets": ngrams.buckets, "min_n": ngrams.min_n, "max_n": ngrams.max_n}
    is_cbow = str(data.metadata.get("model")).lower() == "cbow"
    return _Settings(data.matrix.shape[1], model=1 if is_cbow else 2, **known)


def own_rows(
    matrix: Floats, words: list[bytes], ngrams: CharacterNgrams, *, of_line_end: bool
) -> Floats:
    """The rows whose means with their n-grams' rows are `matrix`."""
    own = np.empty(matrix.shape, np.float32)
    for block, sums, sizes in _ngram_sums(words, ngrams, of_line_end=of_line_end):
        own[block] = matrix[block] * (sizes + 1) - sums
    return own


def _ngram_sums(
    words: list[bytes], ngrams: CharacterNgrams, *, of_line_end: bool
) -> Iterator[tuple[slice, Floats, Integers]]:
    """For blocks of words, the sum of each one's n-gram rows, and their number as a column.

    `of_line_end` gives `</s>` n-grams too, as gensim and the oldest fastText do.
    """
    from scipy.sparse import csr_array

    table = np.ascontiguousarray(ngrams.table)
    skipped = None if of_line_end else b"</s>"
    for block in row_blocks(len(words), 4 * max(table.shape[1], 128)):
        some = words[block]
        buckets, sizes = hash_ngrams(some, ngrams.min_n, ngrams.max_n, ngrams.buckets, skipped)
        entries = np.ones(len(buckets), np.float32), ngrams.bucket_rows(buckets)
        chosen = csr_array((*entries, np.append(0, np.cumsum(sizes))), (len(some), len(table)))
        yield block, chosen @ table, sizes[:, None]
