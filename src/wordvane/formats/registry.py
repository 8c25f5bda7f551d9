"""The formats that are read from and written to one stream, by their names."""

from collections.abc import Callable
from typing import IO, NamedTuple

from wordvane.formats import fasttext, native, parquet, projector, vector_tables, word2vec
from wordvane.io.archives import Entry
from wordvane.vectors.data import VectorData


class Format(NamedTuple):
    read: Callable[[Entry, int | None, str], VectorData]  # with a limit and an encoding
    write: Callable[[VectorData, IO[bytes]], None]
    suffix: str | None  # which chooses it when saving


FORMATS = {
    "native": Format(native.read, native.write, ".safetensors"),
    "word2vec-binary": Format(word2vec.read_binary, word2vec.write_binary, ".bin"),
    "word2vec-text": Format(word2vec.read_text, word2vec.write_text, ".vec"),
    "glove": Format(word2vec.read_text, word2vec.write_glove, ".txt"),
    "fasttext": Format(fasttext.read, fasttext.write, None),
    "projector": Format(projector.read, projector.write, ".tsv"),
    "parquet": Format(parquet.read, parquet.write, ".parquet"),
    "csv": Format(vector_tables.read_csv, vector_tables.write_csv, ".csv"),
}
