"""`save`: choosing a format, and writing it so that a failure harms nothing."""

import gzip
import importlib
import os
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from wordvane.errors import WordvaneError, warn
from wordvane.formats import model2vec, projector
from wordvane.formats.registry import FORMATS
from wordvane.io.archives import is_url
from wordvane.io.files import PathLike, atomic_path, check_writable
from wordvane.util.validation import one_of
from wordvane.vectors.core import Vectors, data_of, stored_data_of
from wordvane.vectors.data import VectorData
from wordvane.vectors.subwords import CharacterNgrams

_COMPRESSIONS = {".gz": "gzip", ".bz2": "bz2", ".xz": "lzma"}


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
            labels.write_bytes(projector.labels(data))
        temporary = stack.enter_context(atomic_path(path))
        file: Any = stack.enter_context(temporary.open("wb", buffering=1 << 20))
        codec = _COMPRESSIONS.get(Path(path).suffix.lower())
        if codec == "gzip":  # with no name or time in it, so that saves are repeatable
            file = stack.enter_context(gzip.GzipFile("", "wb", 6, file, mtime=0))
        elif codec:  # which some builds of Python lack
            file = stack.enter_context(importlib.import_module(codec).open(file, "wb"))
        try:
            FORMATS[format].write(data, file)
        except UnicodeEncodeError as error:
            raise WordvaneError(
                f"The {format} format cannot hold {error.object[:40]!r}, which is not "
                f"{error.encoding} text. Save as .safetensors, which holds any word."
            ) from error
    if data.metadata.get("recommender", {}).get("of_ids") and format not in ("native", "parquet"):
        warn(
            f"{path} holds the items' vectors, which find similar items, but not all that "
            "recommending needs. To keep that, save as .safetensors or .parquet."
        )
    if format not in ("native", "parquet"):
        warn_of_lost_rules(data, str(path))
    has_ngrams = isinstance(data.subwords, CharacterNgrams)
    if data.subwords and format != "native" and not (has_ngrams and format == "fasttext"):
        other = ' or with format="fasttext" (--format fasttext)' if has_ngrams else ""
        warn(
            f"{path} holds the words' vectors but not the subwords, which give unknown words "
            f"theirs. To keep those, save as .safetensors{other}."
        )


def warn_of_lost_rules(data: VectorData, holder: str) -> None:
    """Without its phrases, stop words and lemmas, a text no longer finds the words it had."""
    rules = data.vocabulary.tokenizer
    if data.phrases or (rules and rules.prepares):
        lost = "join phrases" if data.phrases else "drop or lemmatize words"
        warn(
            f"{holder} holds the words' vectors but not the rules that {lost}, so it embeds texts "
            "differently. To keep those, save as .safetensors or .parquet."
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
    if suffix in (".zip", ".tar", ".tgz", ".7z", ".zst", ".lz4"):
        raise WordvaneError(f"wordvane does not write {suffix}. To compress, add .gz, .bz2 or .xz.")
    by_suffix = {each.suffix: name for name, each in FORMATS.items() if each.suffix}
    if not format and suffix not in by_suffix:
        choices = ", ".join(f"{end} ({name})" for end, name in by_suffix.items())
        raise WordvaneError(
            f"The suffix of {path} names no format. Use one of {choices}, or give format= "
            "(--format)."
        )
    format = one_of("format", format or by_suffix[suffix], [*FORMATS, "model2vec"])
    if format == "projector":
        check_writable(projector.labels_path(Path(path)))
    return format
