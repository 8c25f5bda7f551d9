"""`save`: choosing a format, and writing it so that a failure harms nothing."""

import importlib
import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO

from wordvane.errors import WordvaneError, warn
from wordvane.formats import (
    fasttext,
    model2vec,
    native,
    parquet,
    projector,
    vector_tables,
    word2vec_binary,
    word2vec_text,
)
from wordvane.io.archives import is_url
from wordvane.io.files import PathLike, atomic_path, check_writable
from wordvane.util.validation import one_of
from wordvane.vectors.core import Vectors, data_of, stored_data_of
from wordvane.vectors.subwords import CharacterNgrams

_WRITERS = {
    "native": native.write,
    "word2vec-binary": word2vec_binary.write,
    "word2vec-text": word2vec_text.write,
    "glove": word2vec_text.write_glove,
    "fasttext": fasttext.write,
    "projector": projector.write,
    "parquet": parquet.write,
    "csv": vector_tables.write_csv,
}
_FORMATS_BY_SUFFIX = {
    ".safetensors": "native",
    ".bin": "word2vec-binary",
    ".vec": "word2vec-text",
    ".txt": "glove",
    ".tsv": "projector",
    ".parquet": "parquet",
    ".csv": "csv",
}
_COMPRESSIONS = {".gz": "gzip", ".bz2": "bz2", ".xz": "lzma"}
_UNWRITTEN_WRAPPERS = (".zip", ".tar", ".tgz", ".7z", ".zst", ".lz4")


def save(vectors: Vectors, path: PathLike, *, format: str | None = None) -> None:
    """Write vectors to a file. An existing file is replaced only once the new one is whole.

    The suffix picks the format: `.safetensors` is `"native"`, which alone keeps everything, `.bin`
    is `"word2vec-binary"`, `.vec` `"word2vec-text"`, `.txt` `"glove"`, `.tsv` `"projector"`,
    `.parquet` `"parquet"` and `.csv` `"csv"`. `format` overrides the suffix, and can also be
    `"fasttext"` or, for a folder, `"model2vec"`. A further `.gz`, `.bz2` or `.xz` compresses
    the file.
    """
    if not isinstance(vectors, Vectors):
        raise WordvaneError(
            f"save takes Vectors and then a path, but was given a {type(vectors).__name__} first."
        )
    format = check_destination(path, format)
    if format == "model2vec":
        model2vec.write(stored_data_of(vectors), path)
        return
    data = (stored_data_of if format == "native" else data_of)(vectors)
    with ExitStack() as stack:
        # Both of the projector's files are whole before either replaces anything.
        if format == "projector":
            labels = stack.enter_context(atomic_path(projector.labels_path(Path(path))))
            with labels.open("wb") as file:
                projector.write_labels(data, file)
        with atomic_path(path) as temporary, _compressing(temporary, Path(path).suffix) as output:
            _WRITERS[format](data, output)
    if data.metadata.get("recommender", {}).get("of_ids") and format not in ("native", "parquet"):
        warn(
            f"{path} holds the items' vectors, which find similar items, but not all that "
            "recommending needs. To keep that, save as .safetensors or .parquet."
        )
    has_ngrams = isinstance(data.subwords, CharacterNgrams)
    if data.subwords and format != "native" and not (has_ngrams and format == "fasttext"):
        other = ' or with format="fasttext" (--format fasttext)' if has_ngrams else ""
        warn(
            f"{path} holds the words' vectors but not the subwords, which give unknown words "
            f"theirs. To keep those, save as .safetensors{other}."
        )


def check_destination(path: PathLike, format: str | None = None) -> str:
    """Fail now, before any long work, if `save` could not write there. Returns the format."""
    if not isinstance(path, str | os.PathLike) or is_url(path):
        raise WordvaneError(f"Vectors are saved to a file's path, not to {path!r}.")
    if format == "model2vec":
        model2vec.check_folder(path)
        return format
    check_writable(path)
    name = Path(Path(path).name.lower())
    suffix = Path(name.stem).suffix if name.suffix in _COMPRESSIONS else name.suffix
    if suffix in _UNWRITTEN_WRAPPERS:
        raise WordvaneError(f"wordvane does not write {suffix}. To compress, add .gz, .bz2 or .xz.")
    if not format and suffix not in _FORMATS_BY_SUFFIX:
        choices = ", ".join(f"{end} ({name})" for end, name in _FORMATS_BY_SUFFIX.items())
        raise WordvaneError(
            f"The suffix of {path} names no format. Use one of {choices}, or give format= "
            "(--format)."
        )
    format = one_of("format", format or _FORMATS_BY_SUFFIX[suffix], [*_WRITERS, "model2vec"])
    if format == "projector":
        check_writable(projector.labels_path(Path(path)))
    return format


@contextmanager
def _compressing(path: Path, suffix: str) -> Iterator[IO[bytes]]:
    with path.open("wb", buffering=1 << 20) as file:
        if suffix.lower() not in _COMPRESSIONS:
            yield file
            return
        codec = importlib.import_module(_COMPRESSIONS[suffix.lower()])
        if suffix.lower() == ".gz":  # with no name or time in it, so that saves are repeatable
            packed = codec.GzipFile("", "wb", 6, file, mtime=0)
        else:
            packed = codec.open(file, "wb")
        with packed:
            yield packed
