"""`load`: from a path to vectors, whatever the file's format and wrapping."""

import dataclasses
import os
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path, PurePosixPath

from wordvane.errors import WordvaneError, quoted, warn
from wordvane.formats import (
    fasttext,
    hub,
    model_folder,
    native,
    parquet,
    projector,
    rows,
    sniffing,
    vector_tables,
    word2vec_binary,
    word2vec_text,
)
from wordvane.io.archives import Entry, walk
from wordvane.io.files import PathLike, explained
from wordvane.util.validation import whole_number
from wordvane.vectors.core import Vectors, from_data
from wordvane.vectors.data import VectorData
from wordvane.vectors.vocabulary import warn_if_alphabetical, warn_if_pieces

_READERS = {
    "native": native.read,
    "word2vec-binary": word2vec_binary.read,
    "word2vec-text": word2vec_text.read,
    "glove": word2vec_text.read,
    "fasttext": fasttext.read,
    "projector": projector.read,
    "parquet": parquet.read,
    "csv": vector_tables.read_csv,
}
_VECTOR_SUFFIXES = {".safetensors", ".bin", ".vec", ".txt", ".zip", ".tar", ".tgz", ".gz", ".xz"}
_TABLE_SUFFIXES = {".parquet", ".csv"}
_QUICKLY_SKIPPED_BYTES = 1 << 24

Found = tuple[VectorData, str]  # with the name of the format


def load(
    path: PathLike, *, member: str | None = None, limit: int | None = None, encoding: str = "utf-8"
) -> Vectors:
    """Read vectors from a file, a URL, a model's folder or `hf://owner/name`.

    The format is told by content: wordvane's own, word2vec's binary or text, GloVe's text,
    fastText's `.vec` or `.bin`, the TensorBoard projector's, Parquet, CSV, model2vec's, or a
    transformer's token embeddings. A file may be compressed, or in a zip or tar archive.

    Args:
        member: Which file of an archive, folder or repository to read, if it has several.
        limit: Read only the first so many words.
        encoding: The encoding of the file's words.
    """
    vectors, format = load_with_format(path, member, limit, encoding)
    if format == "transformer":
        warn(
            f"{path} is a transformer, and these vectors are only its input table, which is not "
            "what the model computes for a word. To study that, use wordvane.from_encoder."
        )
    return vectors


def load_with_format(
    path: PathLike, member: str | None, limit: int | None, encoding: str
) -> tuple[Vectors, str]:
    if not isinstance(path, str | os.PathLike):
        raise WordvaneError(f"load takes a path or URL, not a {type(path).__name__}.")
    limit = None if limit is None else whole_number("limit", limit)
    rows.byte_encoding(encoding)
    if hub.is_address(str(path)):
        data, format = _read_repository(str(path), member, limit, encoding)
    elif str(path) and os.path.isdir(os.path.expanduser(path)):
        data, format = _read_folder(Path(path).expanduser(), member, limit, encoding)
    else:
        data, format = _read_file(path, member, limit, encoding)
    data = dataclasses.replace(data, limited=len(data.words) == limit)
    if data.limited and data.counts is None:
        warn_if_alphabetical(data.words)
    if format != "native" and data.subwords is None:
        warn_if_pieces(str(path), data.words)
    return from_data(data), format


def _read_repository(address: str, member: str | None, limit: int | None, encoding: str) -> Found:
    repository = hub.Repository(address)
    if file := repository.named_file():
        return _read_file(repository.fetch(file), member, limit, encoding)
    files = repository.files()
    likely = [file for file in files if PurePosixPath(file).suffix in _VECTOR_SUFFIXES]
    likely = likely or [file for file in files if PurePosixPath(file).suffix in _TABLE_SUFFIXES]
    if member in files:
        return _read_file(repository.fetch(member), None, limit, encoding)
    if member is None and model_folder.holds_model(files):
        return _sourced(address, *model_folder.read(address, files, repository.fetch, limit))
    if len(likely) != 1:
        raise WordvaneError(
            f"Name one file of the repository, as in {address.rstrip('/')}/FILE. "
            f"It has {quoted(likely or files, 20)}."
        )
    return _read_file(repository.fetch(likely[0]), member, limit, encoding)


def _read_folder(folder: Path, member: str | None, limit: int | None, encoding: str) -> Found:
    if member is not None:
        return _read_file(folder / member, None, limit, encoding)
    with explained("read", folder):
        files = hub.files_in(folder)
    if model_folder.holds_model(files):
        found = model_folder.read(str(folder), files, folder.joinpath, limit)
        return _sourced(folder.resolve().name, *found)
    if parts := [folder / f for f in files if f.endswith(".parquet") and f.startswith("part")]:
        data = parquet.read_files(str(folder), parts, limit)
        return _sourced(folder.resolve().name, data, "parquet")
    found_files = []
    for file in (file for file in files if file.endswith(".tsv")):
        with closing(walk(folder / file)) as entries:
            found_files += [file for entry in entries if sniffing.identify(entry) == "projector"]
    if len(found_files) > 1:
        raise _several(folder, found_files)
    if not found_files:
        raise WordvaneError(
            f"{folder} is a folder with no model (model.safetensors and tokenizer.json) and no "
            "projector files. Name a vector file, or make one from text with `wordvane train`."
        )
    return _read_file(folder / found_files[0], None, limit, encoding)


def _read_file(path: PathLike, member: str | None, limit: int | None, encoding: str) -> Found:
    with closing(walk(path)) as packed:
        entries = (rows.as_utf8(entry, encoding) for entry in packed if not entry.hidden)
        if member is not None:
            return _read(rows.as_utf8(_named(packed, str(member), path), encoding), limit, encoding)
        refusals = {}
        for entry in entries:
            if entry.member is None:
                return _read(entry, limit, encoding)
            if sniffing.identify(entry):
                return _read_only_member(path, entry, entries, limit, encoding)
            refusals[entry.member] = sniffing.refusal(entry)
    if len(refusals) == 1:
        raise refusals.popitem()[1]
    if any(name.endswith("data.pkl") for name in refusals):
        raise WordvaneError(
            f"{path} is a PyTorch pickle. wordvane never opens pickles, since they can run any "
            "code. Use the model's safetensors files."
        )
    raise WordvaneError(f"{path} holds no vector file. It has {quoted(refusals) or 'no files'}.")


def _read_only_member(
    path: PathLike, entry: Entry, later: Iterator[Entry], limit: int | None, encoding: str
) -> Found:
    """A zip can be looked through first. A tar shows its next file only after this one."""
    listed = (
        (rows.as_utf8(e, encoding) for e in entry.listing() if not e.hidden)
        if entry.listing
        else ()
    )
    if len(names := [str(each.member) for each in listed if sniffing.identify(each)]) > 1:
        raise _several(path, names)
    found = _read(entry, limit, encoding)
    is_long = entry.size is None or entry.size - entry.stream.tell() > _QUICKLY_SKIPPED_BYTES
    if limit and is_long and not entry.listing:
        warn(
            f"Read {entry.member} from {path} without looking for other vector files after it. "
            "To be sure of the file, give member= (--member)."
        )
    elif others := [str(other.member) for other in later if sniffing.identify(other)]:
        raise _several(path, [str(entry.member), *others])
    return found


def _read(entry: Entry, limit: int | None, encoding: str) -> Found:
    format = sniffing.identify(entry)
    if format is None:
        raise sniffing.refusal(entry)
    data = _READERS[format](entry, limit, rows.byte_encoding(encoding))
    if limit is None and entry.path is None:
        entry.stream.read(1)  # A compressed stream's checksum is tested at its end.
    if format == "native" or (format == "parquet" and data.metadata):
        return data, format
    # The name alone: folders and a URL's query may be private, and reports show this.
    return _sourced(Path(entry.member or entry.name.partition("?")[0]).name, data, format)


def _sourced(name: str, data: VectorData, format: str) -> Found:
    metadata = {**data.metadata, "source": {"file": name, "format": format}}
    return dataclasses.replace(data, metadata=metadata), format


def _named(entries: Iterator[Entry], member: str, path: PathLike) -> Entry:
    names, member = [], member.removeprefix("./")
    for entry in entries:
        if entry.member is None:
            raise WordvaneError(f"{path} is not an archive. Leave out member= (--member).")
        if not entry.hidden:
            if member == entry.member or _is_meant(entry, member, path):
                return entry
            names.append(entry.member)
    raise WordvaneError(f"{path} has no member {member!r}. It has {quoted(names, 20) or 'none'}.")


def _is_meant(entry: Entry, bare_name: str, path: PathLike) -> bool:
    """Whether a name with no folder stands for this entry. It may fit several in a zip."""
    if PurePosixPath(str(entry.member)).name != bare_name:
        return False
    names = [str(other.member) for other in entry.listing()] if entry.listing else []
    alike = [name for name in names if PurePosixPath(name).name == bare_name]
    if len(alike) > 1 and bare_name not in alike:
        raise _several(path, alike)
    return bare_name not in alike


def _several(path: PathLike, names: list[str]) -> WordvaneError:
    return WordvaneError(
        f"{path} holds several vector files: {quoted(names, 20)}. "
        "Choose one with member= (--member)."
    )
