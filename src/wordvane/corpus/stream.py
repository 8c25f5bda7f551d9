"""The int32 token stream that training reads: in a file, or as a view of another."""

import os
import tempfile
import threading
import weakref
from collections.abc import Iterator
from contextlib import AbstractContextManager, suppress
from functools import cached_property
from io import FileIO
from typing import Any

import numpy as np

from wordvane.errors import WordvaneError
from wordvane.io.files import explained
from wordvane.io.safetensors_io import checksum_holds
from wordvane.kernels.tokenizing import DOCUMENT_END as DOCUMENT_END
from wordvane.kernels.tokenizing import LINE_END as LINE_END
from wordvane.kernels.tokenizing import hash_documents, read_stretches
from wordvane.util.arrays import Integers

BLOCK_TOKENS = 1 << 18


class TokenStream:
    """Word ids by falling count, rare words included, and the two end marks.

    Ids from `len(corpus.words)` up are outside the vocabulary. The last token is a
    `DOCUMENT_END`. Threads may read at once, and a pickled stream reopens its file by path.
    """

    _length: int

    def __len__(self) -> int:
        return self._length

    def read(self, start: int, stop: int) -> Integers:
        """A new, writable int32 array of the tokens in `[start, stop)`."""
        if (stop := min(stop, len(self))) <= start:
            return np.empty(0, np.int32)
        return self.gather(np.array([start]), np.array([stop]))

    def gather(self, starts: Integers, stops: Integers) -> Integers:
        """Many ranges end to end, none of them empty, far faster than a `read` of each."""
        raise NotImplementedError


class FileStream(TokenStream):
    """Tokens in a file. They are read and not mapped, so memory does not follow the corpus."""

    def __init__(self, file: FileIO, offset: int = 0, length: int = 0) -> None:
        self._file, self._offset, self._length = file, offset, length
        self._lock = threading.Lock()
        weakref.finalize(self, file.close)

    def read(self, start: int, stop: int) -> Integers:
        tokens = np.empty(max(0, min(stop, self._length) - start), np.int32)
        unfilled, position = tokens.data.cast("B"), self._offset + 4 * int(start)
        while unfilled:
            size = self._read_at(position, unfilled)
            if not size:
                raise WordvaneError(f"{self._file.name} was cut short while it was in use.")
            unfilled, position = unfilled[size:], position + size
        return tokens

    def gather(self, starts: Integers, stops: Integers) -> Integers:
        tokens = np.empty((stops - starts).sum(), np.int32)
        stretches = (self._offset + 4 * starts, stops - starts)
        if hasattr(os, "pread") and read_stretches(self._file.fileno(), *stretches, tokens):
            return tokens
        return np.concatenate(list(map(self.read, starts.tolist(), stops.tolist())))

    def _read_at(self, position: int, buffer: memoryview) -> int | None:
        if hasattr(os, "preadv"):
            return os.preadv(self._file.fileno(), [buffer], position)
        with self._lock:
            self._file.seek(position)
            return self._file.readinto(buffer)


class SavedStream(FileStream):
    """Tokens in a named file, which another program may overwrite while they are in use."""

    def __init__(self, path: str, offset: int, length: int, ending: bytes | None = None) -> None:
        """`ending` is how the file ended when it was first opened: a saved corpus's checksum."""
        with explained("read", path):
            super().__init__(FileIO(os.path.abspath(path)), offset, length)
        self._stamp, self._ending = self._current_stamp(), self._current_ending()
        if ending not in (None, self._ending):
            raise WordvaneError(f"{path} has been replaced since it was opened. Open it again.")

    def __reduce__(self) -> tuple[Any, ...]:
        return SavedStream, (self._file.name, self._offset, self._length, self._ending)

    def read(self, start: int, stop: int) -> Integers:
        return self._checked(super().read(start, stop))

    def gather(self, starts: Integers, stops: Integers) -> Integers:
        return self._checked(super().gather(starts, stops))

    def _checked(self, tokens: Integers) -> Integers:
        """Checks after the reading, so that no overwritten token gets through."""
        with self._lock:
            if (stamp := self._current_stamp()) != self._stamp:  # It may only have been touched.
                if not checksum_holds(self._file) or self._current_ending() != self._ending:
                    raise WordvaneError(
                        f"{self._file.name} was overwritten while it was in use. Open it again. To "
                        "replace a corpus safely, use corpus.save(), or rename another file."
                    )
                self._stamp = stamp
        return tokens

    def _current_stamp(self) -> tuple[int, int, int]:
        status = os.fstat(self._file.fileno())
        return status.st_size, status.st_mtime_ns, status.st_ctime_ns

    def _current_ending(self) -> bytes:
        self._file.seek(-4, os.SEEK_END)
        return self._file.read(4)


class TemporaryStream(FileStream):
    """A stream in a file without a name, which the system removes however the process ends."""

    def __init__(self) -> None:
        with _writing():
            super().__init__(tempfile.TemporaryFile(buffering=0))  # noqa: SIM115

    def __reduce__(self) -> tuple[Any, ...]:
        return SavedStream, (self.path, 0, self._length)

    def append(self, values: Integers) -> int:
        """Add tokens, or the bytes of wider integers, from any thread. Returns their start."""
        unwritten = np.ascontiguousarray(values).view(np.uint8).data
        with _writing(), self._lock:
            self._file.seek(4 * self._length)
            while unwritten:
                unwritten = unwritten[self._file.write(unwritten) :]
            start, self._length = self._length, self._length + values.nbytes // 4
        return start

    @cached_property
    def path(self) -> str:
        """A named copy for other processes, made on first use, which lasts as long as this."""
        with _writing(), tempfile.NamedTemporaryFile(prefix="wordvane-", delete=False) as copy:
            weakref.finalize(self, _remove, copy.name, os.getpid())
            copy.writelines(block.data for block in blocks(self))
        return copy.name


def _writing() -> AbstractContextManager[None]:
    return explained("write a temporary file in", f"{tempfile.gettempdir()} (set by TMPDIR)")


def _remove(path: str, owner: int) -> None:
    if os.getpid() == owner:  # A forked child must leave its parent's file alone.
        with suppress(OSError):
            os.unlink(path)


class SplicedStream(TokenStream):
    """Ranges of another stream, read as if they were joined end to end."""

    def __init__(self, whole: TokenStream, starts: Integers, stops: Integers) -> None:
        apart = np.flatnonzero(starts[1:] != stops[:-1])
        starts, stops = starts[np.r_[0, apart + 1]], stops[np.r_[apart, -1]]
        self._bounds = np.r_[0, np.cumsum(stops - starts)]
        self._shifts = starts - self._bounds[:-1]
        self._whole, self._length = whole, int(self._bounds[-1])

    def gather(self, starts: Integers, stops: Integers) -> Integers:
        first, last = np.searchsorted(self._bounds, [starts, stops - 1], side="right") - 1
        asked, parts = spread(first, last - first + 1)
        shifts = self._shifts[parts]
        return self._whole.gather(
            np.maximum(self._bounds[parts], starts[asked]) + shifts,
            np.minimum(self._bounds[parts + 1], stops[asked]) + shifts,
        )


class RenumberedStream(TokenStream):
    """Another stream, read with the id `i` for the word that it calls `old_ids[i]`."""

    def __init__(self, whole: TokenStream, old_ids: Integers) -> None:
        self._whole, self._length, self._old_ids = whole, len(whole), old_ids

    @cached_property
    def _new_ids(self) -> Integers:
        table = np.zeros(self._old_ids.max() + 3, np.int32)
        table[self._old_ids] = np.arange(len(self._old_ids))
        table[[DOCUMENT_END, LINE_END]] = DOCUMENT_END, LINE_END
        return table

    def gather(self, starts: Integers, stops: Integers) -> Integers:
        return self._new_ids.take(self._whole.gather(starts, stops))


def blocks(stream: TokenStream) -> Iterator[Integers]:
    """The whole stream, a little at a time."""
    for start in range(0, len(stream), BLOCK_TOKENS):
        yield stream.read(start, start + BLOCK_TOKENS)


def document_starts(stream: TokenStream) -> Integers:
    """Where each document starts, and then the stream's length."""
    ends = [
        number * BLOCK_TOKENS + np.flatnonzero(block == DOCUMENT_END) + 1
        for number, block in enumerate(blocks(stream))
    ]
    return np.concatenate([[0], *ends])


def word_blocks(stream: TokenStream) -> Iterator[tuple[Integers, Integers]]:
    """The word ids without the end marks, and the document of each, a block at a time."""
    before = 0
    for block in blocks(stream):
        documents = before + np.cumsum(block == DOCUMENT_END)
        before, is_word = int(documents[-1]), block >= 0
        yield block[is_word], documents[is_word]


def document_hashes(stream: TokenStream) -> Integers:
    """A 64-bit hash of each document's words, which exact copies share."""
    running, hashes = np.zeros(1, np.uint64), []
    for block in blocks(stream):
        found = np.empty(len(block), np.uint64)
        hashes.append(found[: hash_documents(block, running, found)].copy())
    return np.concatenate(hashes)


def spread(firsts: Integers, lengths: Integers) -> tuple[Integers, Integers]:
    """Every number of some ranges, after the index of the range that each is in.

    >>> spread(np.array([5, 2]), np.array([2, 1]))
    (array([0, 0, 1]), array([5, 6, 2]))
    """
    owners = np.repeat(np.arange(len(lengths)), lengths)
    return owners, np.arange(len(owners)) + (firsts + lengths - np.cumsum(lengths))[owners]
