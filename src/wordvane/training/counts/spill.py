"""Arrays kept in memory up to a budget, and on disk past it. Either kind is read by slicing."""

import threading
from typing import Any

from numpy.typing import NDArray

from wordvane.corpus.stream import TemporaryStream


class Spilled:
    """An array in a stream of 32-bit integers, of which each of its items is a whole number."""

    def __init__(self, array: NDArray[Any], file: TemporaryStream) -> None:
        self._file, self._first = file, file.append(array)
        self._length, self._dtype = len(array), array.dtype

    def __getitem__(self, part: slice) -> NDArray[Any]:
        start, stop, _ = part.indices(self._length)
        size = self._dtype.itemsize // 4
        found = self._file.read(self._first + start * size, self._first + stop * size)
        return found.view(self._dtype)


Kept = NDArray[Any] | Spilled


class SpillStore:
    """Safe to use from several threads. The file lasts as long as the store or an array in it."""

    def __init__(self, budget: int) -> None:
        self._room, self._lock = budget, threading.Lock()
        self._file: TemporaryStream | None = None

    def put(self, array: NDArray[Any]) -> Kept:
        with self._lock:
            if array.nbytes <= self._room:
                self._room -= array.nbytes
                return array
            if self._file is None:
                self._file = TemporaryStream()
        return Spilled(array, self._file)
