"""The int32 token stream that training reads."""

import os
import tempfile
import threading
import weakref
import zlib
from collections.abc import Iterator
from contextlib import AbstractContextManager, suppress
from functools import cached_property
from io import FileIO
from typing import Any, Protocol

import numpy as np

from wordvane.errors import WordvaneError
from wordvane.io.files import explained
from wordvane.kernels.tokenizing import DOCUMENT_END as DOCUMENT_END
from wordvane.kernels.tokenizing import LINE_END as LINE_END
from wordvane.kernels.tokenizing import read_stretches
from wordvane.util.arrays import Integers

BLOCK_TOKENS = 1 << 18


class TokenStream(Protocol):
    """Word ids by falling count, rare words included, and the two end marks.

    Ids from `len(corpus.words)` up are outside the vocabulary. The last token is a
    `DOCUMENT_END`. Threads may read at once, and a pickled stream reopens its file by path.
    """

    def __len__(self) -> int: ...

    def read(self, start: int, stop: int) -> Integers:
        """A new, writable int32 array of the tokens in `[start, stop)`."""
        ...

    def gather(self, starts: Integers, stops: Integers) -> Integers:
        """Many ranges end to end, none of them empty, far faster than a `read` of each."""
        ...


def blocks(stream: TokenStream) -> Iterator[Integers]:
    """The whole stream, a little at a time."""
    for start in range(0, len(stream), BLOCK_TOKENS):
        yield stream.read(start, start + BLOCK_TOKENS)


class FileStream:
    """Tokens in a file. They are read and not mapped, so memory does not follow the corpus."""

    def __init__(self, file: FileIO, offset: int = 0, length: int = 0) -> None:
        self._file, self._offset, self._length = file, offset, length
        self._lock = threading.Lock()
        self._path = os.path.abspath(file.name) if isinstance(file.name, str) else None
        weakref.finalize(self, file.close)

    def __len__(self) -> int:
        return self._length

    def read(self, start: int, stop: int) -> Integers:
        tokens = np.empty(max(0, min(stop, self._length) - start), np.int32)
        unfilled, position = tokens.data.cast("B"), self._offset + 4 * int(start)
        while unfilled:
            size = self._read_at(position, unfilled)
            if not size:
                raise WordvaneError(f"{self._path} was cut short while it was in use.")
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

    @property
    def path(self) -> str:
        """Where another process finds the tokens."""
        assert self._path
        return self._path

    def __reduce__(self) -> tuple[Any, ...]:
        return _reopen, (self.path, self._offset, self._length, self.sample(), None)

    def sample(self) -> bytes:
        return self.read(0, 32).tobytes() + self.read(max(0, len(self) - 32), len(self)).tobytes()


class SavedStream(FileStream):
    """Tokens in a user's file, which another program may overwrite while they are in use."""

    def __init__(self, file: FileIO, offset: int, length: int, checksum: int | None = None) -> None:
        super().__init__(file, offset, length)
        self._stamp = self._current_stamp()
        self._checksum = self._current_checksum() if checksum is None else checksum

    def read(self, start: int, stop: int) -> Integers:
        return self._checked(super().read(start, stop))

    def gather(self, starts: Integers, stops: Integers) -> Integers:
        return self._checked(super().gather(starts, stops))

    def _checked(self, tokens: Integers) -> Integers:
        """Checks after the reading, so that no overwritten token gets through."""
        if (stamp := self._current_stamp()) != self._stamp:
            if self._current_checksum() != self._checksum:  # It may only have been touched.
                raise WordvaneError(
                    f"{self._path} was overwritten while it was in use. Open it again. To replace "
                    "a corpus safely, use corpus.save(), or write another file and rename it."
                )
            self._stamp = stamp
        return tokens

    def _current_stamp(self) -> tuple[int, int, int]:
        status = os.fstat(self._file.fileno())
        return status.st_size, status.st_mtime_ns, status.st_ctime_ns

    def _current_checksum(self) -> int:
        checksum = 0
        for start in range(0, len(self), BLOCK_TOKENS):
            checksum = zlib.crc32(super().read(start, start + BLOCK_TOKENS).data, checksum)
        return checksum

    def __reduce__(self) -> tuple[Any, ...]:
        return _reopen, (self.path, self._offset, self._length, self.sample(), self._checksum)


class TemporaryStream(FileStream):
    """A stream in a file without a name, which the system removes however the process ends."""

    def __init__(self) -> None:
        with _writing():
            super().__init__(tempfile.TemporaryFile(buffering=0))  # noqa: SIM115
        self._path = None
        self._naming = threading.Lock()

    def append(self, values: Integers) -> int:
        """Add tokens, or the bytes of wider integers, from any thread. Returns their start."""
        unwritten = np.ascontiguousarray(values).view(np.uint8).data
        with _writing(), self._lock:
            self._file.seek(4 * self._length)
            while unwritten:
                unwritten = unwritten[self._file.write(unwritten) :]
            start, self._length = self._length, self._length + values.nbytes // 4
        return start

    @property
    def path(self) -> str:
        """A named copy, made on first use, which lasts as long as this stream."""
        with self._naming, _writing():
            if not self._path:
                handle, path = tempfile.mkstemp(prefix="wordvane-", suffix=".tokens")
                weakref.finalize(self, _remove, path, os.getpid())
                with open(handle, "wb") as copy:
                    copy.writelines(block.data for block in blocks(self))
                self._path = path
            return self._path


def _writing() -> AbstractContextManager[None]:
    return explained("write the corpus's tokens to", f"{tempfile.gettempdir()} (set by TMPDIR)")


def _remove(path: str, owner: int) -> None:
    if os.getpid() == owner:  # A forked child must leave its parent's file alone.
        with suppress(OSError):
            os.unlink(path)


def _reopen(path: str, offset: int, length: int, sample: bytes, checksum: int | None) -> FileStream:
    try:
        place = FileIO(path), offset, length
    except OSError as error:
        raise WordvaneError(
            f"The corpus's tokens were in {path}, which this process cannot open. Keep them with "
            "corpus.save(), where every process can see the file, and use Corpus.open()."
        ) from error
    stream = FileStream(*place) if checksum is None else SavedStream(*place, checksum)
    if stream.sample() != sample:
        raise WordvaneError(f"{path} has been replaced since the corpus was opened. Open it again.")
    return stream


class SplicedStream:
    """Ranges of another stream, read as if they were joined end to end."""

    def __init__(self, whole: TokenStream, starts: Integers, stops: Integers) -> None:
        apart = np.flatnonzero(starts[1:] != stops[:-1])
        starts, stops = starts[np.r_[0, apart + 1]], stops[np.r_[apart, -1]]
        self._whole = whole
        self._bounds = np.r_[0, np.cumsum(stops - starts)]
        self._shifts = starts - self._bounds[:-1]

    def __len__(self) -> int:
        return int(self._bounds[-1])

    def read(self, start: int, stop: int) -> Integers:
        stop = min(stop, len(self))
        if stop <= start:
            return np.empty(0, np.int32)
        return self.gather(np.array([start]), np.array([stop]))

    def gather(self, starts: Integers, stops: Integers) -> Integers:
        first, last = np.searchsorted(self._bounds, [starts, stops - 1], side="right") - 1
        asked, parts = spread(first, last - first + 1)
        shifts = self._shifts[parts]
        return self._whole.gather(
            np.maximum(self._bounds[parts], starts[asked]) + shifts,
            np.minimum(self._bounds[parts + 1], stops[asked]) + shifts,
        )


class RenumberedStream:
    """Another stream, read with the id `i` for the word that it calls `old_ids[i]`."""

    def __init__(self, whole: TokenStream, old_ids: Integers) -> None:
        self._whole, self._old_ids = whole, old_ids

    @cached_property
    def _new_ids(self) -> Integers:
        table = np.zeros(self._old_ids.max() + 3, np.int32)
        table[self._old_ids] = np.arange(len(self._old_ids))
        table[[DOCUMENT_END, LINE_END]] = DOCUMENT_END, LINE_END
        return table

    def __len__(self) -> int:
        return len(self._whole)

    def read(self, start: int, stop: int) -> Integers:
        return self._new_ids.take(self._whole.read(start, stop))

    def gather(self, starts: Integers, stops: Integers) -> Integers:
        return self._new_ids.take(self._whole.gather(starts, stops))


def spread(firsts: Integers, lengths: Integers) -> tuple[Integers, Integers]:
    """Every number of some ranges, after the index of the range that each is in.

    >>> spread(np.array([5, 2]), np.array([2, 1]))
    (array([0, 0, 1]), array([5, 6, 2]))
    """
    owners = np.repeat(np.arange(len(lengths)), lengths)
    return owners, np.arange(len(owners)) + (firsts + lengths - np.cumsum(lengths))[owners]
