"""The int32 token stream that training reads."""

import os
import tempfile
import threading
import weakref
from collections.abc import Iterator
from contextlib import AbstractContextManager, suppress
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
        """Many short ranges, several times as fast as a `read` of each."""
        tokens = np.empty((stops - starts).sum(), np.int32)
        stretches = (self._offset + 4 * starts, stops - starts)
        if hasattr(os, "pread") and read_stretches(self._file.fileno(), *stretches, tokens):
            return tokens
        return _read_each(self, starts, stops)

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
        return _reopen, (self.path, self._offset, self._length, self._sample())

    def _sample(self) -> bytes:
        return self.read(0, 32).tobytes() + self.read(max(0, len(self) - 32), len(self)).tobytes()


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


def _reopen(path: str, offset: int, length: int, sample: bytes) -> FileStream:
    try:
        stream = FileStream(FileIO(path), offset, length)
    except OSError as error:
        raise WordvaneError(
            f"The corpus's tokens were in {path}, which this process cannot open. Keep them with "
            "corpus.save(), where every process can see the file, and use Corpus.open()."
        ) from error
    if stream._sample() != sample:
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
        first, last = np.searchsorted(self._bounds, [start, stop - 1], side="right") - 1
        bounds, shifts = self._bounds[first : last + 2], self._shifts[first : last + 1]
        bounds = bounds.clip(start, stop)
        starts, stops = bounds[:-1] + shifts, bounds[1:] + shifts
        if isinstance(self._whole, FileStream):
            return self._whole.gather(starts, stops)
        return _read_each(self._whole, starts, stops)


def _read_each(stream: TokenStream, starts: Integers, stops: Integers) -> Integers:
    return np.concatenate(list(map(stream.read, starts.tolist(), stops.tolist())))
