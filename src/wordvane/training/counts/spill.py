"""Arrays kept in memory up to a budget, and on disk past it."""

import tempfile
import threading
from contextlib import AbstractContextManager
from typing import IO, Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from wordvane.io.files import explained


class Spilled(NamedTuple):
    offset: int
    dtype: np.dtype[Any]


Kept = NDArray[Any] | Spilled


class SpillStore:
    """Safe to use from several threads. Its file has no name, so no crash leaves it behind."""

    def __init__(self, budget: int) -> None:
        self.spilled = 0
        self._room = budget
        self._file: IO[bytes] | None = None
        self._lock = threading.Lock()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._file:
            self._file.close()

    def put(self, array: NDArray[Any]) -> Kept:
        with self._lock:
            if array.nbytes <= self._room or not array.nbytes:
                self._room -= array.nbytes
                return array
            with _spilling():
                self._file = self._file or tempfile.TemporaryFile(buffering=0)  # noqa: SIM115
                self._file.seek(self.spilled)
                unwritten = array.view(np.uint8).data
                while unwritten:
                    unwritten = unwritten[self._file.write(unwritten) :]
            self.spilled += array.nbytes
            return Spilled(self.spilled - array.nbytes, array.dtype)

    def get(self, kept: Kept, start: int, stop: int) -> NDArray[Any]:
        if not isinstance(kept, Spilled):
            return kept[start:stop]
        array = np.empty(stop - start, kept.dtype)
        file: Any = self._file
        with self._lock, _spilling():
            file.seek(kept.offset + start * kept.dtype.itemsize)
            unread = array.view(np.uint8).data
            while unread:
                unread = unread[file.readinto(unread) :]
        return array


def _spilling() -> AbstractContextManager[None]:
    return explained("spill co-occurrence counts to", f"{tempfile.gettempdir()} (set by TMPDIR)")
