"""`load`: from a path to vectors, whatever the file's format and wrapping."""

import codecs
import dataclasses
import functools
import math
import os
from collections.abc import Iterable, Iterator
from contextlib import closing
from pathlib import Path, PurePosixPath

from wordvane.errors import WordvaneError, quoted, warn
from wordvane.formats import native, parquet, projector, sniffing, vector_tables
from wordvane.formats.model_folder import Folder, Repository, holds_model, open_folder, read_model
from wordvane.formats.registry import FORMATS
from wordvane.io.archives import Entry, walk, wrap
from wordvane.io.decoding import checked_decoding
from wordvane.io.files import PathLike
from wordvane.util.validation import whole_number
from wordvane.vectors.core import Vectors, from_data
from wordvane.vectors.data import VectorData
from wordvane.vectors.vocabulary import warn_if_alphabetical, warn_if_pieces

_ARCHIVE_SUFFIXES = (".zip", ".tar", ".tgz", ".gz", ".xz")
_VECTOR_SUFFIXES = (".safetensors", ".bin", ".vec", ".txt", *_ARCHIVE_SUFFIXES)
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
    return Loader(member, limit, encoding, check_now=False).load(path)


class Loader:
    """The options of `load`. `check_now` is for a caller that will read all of a native file."""

    def __init__(
        self,
        member: str | None = None,
        limit: int | None = None,
        encoding: str = "utf-8",
        check_now: bool = True,
    ) -> None:
        self._member, self._check_now = member and str(member).removeprefix("./"), check_now
        self._limit = None if limit is None else whole_number("limit", limit)
        self._encoding = codecs.lookup(checked_decoding(encoding).encoding).name
        self._encoding = self._encoding.removesuffix("-sig")  # Readers skip a byte-order mark.
        # In UTF-16 and the like, even digits and spaces are not ASCII. Readers get those as UTF-8.
        self._is_wide = b"0 1\n".decode(encoding, "replace") != "0 1\n"

    def load(self, path: PathLike) -> Vectors:
        vectors, format = self.read(path)
        if format == "transformer":
            warn(
                f"{path} is a transformer, and these vectors are only its input table, which is "
                "not what the model computes for a word. To study that, use wordvane.from_encoder."
            )
        return vectors

    def read(self, path: PathLike) -> tuple[Vectors, str]:
        """The vectors, and the name of their format."""
        if not isinstance(path, str | os.PathLike):
            raise WordvaneError(f"load takes a path or URL, not a {type(path).__name__}.")
        folder = open_folder(path)
        data, format = self._folder(folder) if folder else self._file(path, self._member)
        data = dataclasses.replace(data, limited=len(data.words) == self._limit)
        if data.limited and data.counts is None:
            warn_if_alphabetical(data.words)
        if format != "native" and data.subwords is None:
            warn_if_pieces(str(path), data.words)
        return from_data(data), format

    def _folder(self, folder: Folder) -> Found:
        if isinstance(folder, Repository) and folder.named_file:
            return self._file(folder.fetch(folder.named_file), self._member)
        if isinstance(folder, Repository) and self._member and self._member not in folder.files:
            archives = [file for file in folder.files if file.endswith(_ARCHIVE_SUFFIXES)]
            if len(archives) == 1:
                return self._file(folder.fetch(archives[0]), self._member)
        if self._member:
            return self._file(folder.fetch(self._member), None)
        if holds_model(folder.files):
            return _sourced(folder.name, *read_model(folder, self._limit))
        if parts := [f for f in folder.files if f.startswith("part") and f.endswith(".parquet")]:
            batches = parquet.batches(*map(folder.fetch, parts))
            data = vector_tables.from_batches(folder.name, batches, self._limit)
            return _sourced(folder.name, data, "parquet")
        if isinstance(folder, Repository):
            likely = [file for file in folder.files if file.endswith(_VECTOR_SUFFIXES)]
            likely = likely or [f for f in folder.files if f.endswith((".parquet", ".csv"))]
        else:
            likely = [file for file in folder.files if file.endswith(".tsv")]
            likely = [file for file in likely if projector.find_labels(folder.fetch(file))]
        if len(likely) != 1:
            raise WordvaneError(
                f"{folder.name} is a folder with no model (model.safetensors and tokenizer.json). "
                "Name one file of vectors in it, or make them from text with `wordvane train`. "
                f"It has {quoted(likely or folder.files) or 'no files'}."
            )
        return self._file(folder.fetch(likely[0]), None)

    def _file(self, path: PathLike, member: str | None) -> Found:
        with closing(walk(path)) as packed:
            entries, refusals = self._recoded(packed), {}
            for entry in entries:
                if member and entry.member is None:
                    raise WordvaneError(f"{path} is not an archive. Leave out member= (--member).")
                if _is_named(entry, member, path):
                    return self._entry(entry)
                if not member and sniffing.identify(entry):
                    return self._only_member(path, entry, entries)
                refusals[str(entry.member)] = sniffing.refusal(entry)
        if len(refusals) == 1 and not member:
            raise refusals.popitem()[1]
        if any(name.endswith("data.pkl") for name in refusals):
            raise WordvaneError(f"{path} is PyTorch's pickle. {sniffing.NO_PICKLES}")
        lacking = f"member {member!r}" if member else "vector file"
        raise WordvaneError(f"{path} has no {lacking}. It has {quoted(refusals, 20) or 'none'}.")

    def _only_member(self, path: PathLike, entry: Entry, later: Iterator[Entry]) -> Found:
        """A zip can be looked through first. A tar shows its next file only after this one."""
        if entry.listing:
            _refuse_several(path, _vector_files(self._recoded(entry.listing())))
        found = self._entry(entry)
        unread = math.inf if entry.size is None else entry.size - entry.stream.tell()
        if self._limit and not entry.listing and unread > _QUICKLY_SKIPPED_BYTES:
            warn(
                f"Read {entry.member} from {path} without looking for other vector files after it. "
                "To be sure of the file, give member= (--member)."
            )
        else:
            _refuse_several(path, [entry.member, *_vector_files(later)])
        return found

    def _entry(self, entry: Entry) -> Found:
        format = sniffing.identify(entry)
        if format is None:
            raise sniffing.refusal(entry)
        read = FORMATS[format].read
        if format == "native":
            read = functools.partial(native.read, check_now=self._check_now)
        data = read(entry, self._limit, "utf-8" if self._is_wide else self._encoding)
        if self._limit is None and entry.path is None:
            entry.stream.read(1)  # A compressed stream's checksum is tested at its end.
        if format == "native" or (format == "parquet" and data.metadata):
            return data, format
        # The name alone: folders and a URL's query may be private, and reports show this.
        return _sourced(Path(entry.member or entry.name.partition("?")[0]).name, data, format)

    def _recoded(self, entries: Iterable[Entry]) -> Iterator[Entry]:
        for entry in entries:
            if self._is_wide and not entry.hidden:
                stream = codecs.EncodedFile(entry.stream, "utf-8", self._encoding)
                yield wrap(stream, entry.name, member=entry.member, listing=entry.listing)
            elif not entry.hidden:
                yield entry


def _is_named(entry: Entry, member: str | None, path: PathLike) -> bool:
    """Whether `member` is an entry's whole name, or its bare one. A zip may have that twice."""
    if entry.member == member or PurePosixPath(entry.member or "").name != member:
        return entry.member == member
    names = [other.member for other in entry.listing()] if entry.listing else []
    if member not in names:
        _refuse_several(path, [name for name in names if str(name).endswith(f"/{member}")])
    return member not in names


def _sourced(name: str, data: VectorData, format: str) -> Found:
    metadata = {**data.metadata, "source": {"file": name, "format": format}}
    return dataclasses.replace(data, metadata=metadata), format


def _vector_files(entries: Iterable[Entry]) -> list[str | None]:
    return [entry.member for entry in entries if sniffing.identify(entry)]


def _refuse_several(path: PathLike, names: list[str | None]) -> None:
    if len(names) > 1:
        raise WordvaneError(
            f"{path} holds several vector files: {quoted(names, 20)}. "
            "Choose one with member= (--member)."
        )
