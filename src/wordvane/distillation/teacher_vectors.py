"""Running a teacher over texts, into a file from which an interrupted run goes on."""

import hashlib
import itertools
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import filelock
import numpy as np
import platformdirs

from wordvane.formats.encoder import checked_vectors
from wordvane.io.files import PathLike, explained
from wordvane.util.arrays import Floats, row_norms
from wordvane.util.progress import hint, progress_bar
from wordvane.util.validation import whole_number

Encode = Callable[[list[str]], Any]

_SAME_VECTOR = 0.01  # of its length. A service or a GPU does not repeat the last digits.


class TeacherVectors:
    """The teacher's vectors of some texts, in a file of float32 rows that grows batch by batch.

    A function has no name that could be trusted. So a file is named after the texts, and is taken
    for this teacher's if the teacher gives the same vectors again for a few of them.
    """

    def __init__(self, texts: Sequence[str], cache: PathLike | None) -> None:
        self._texts, self._is_kept = texts, cache is not None
        usual = platformdirs.user_cache_path("wordvane", appauthor=False) / "teachers"
        self._folder = usual if cache is None else Path(cache).expanduser()
        digest = hashlib.sha256()
        for text in texts:
            digest.update(text.encode(errors="surrogatepass") + b"\xff")
        self._name = digest.hexdigest()[:24]
        self._lock = self._folder / f"{self._name}.lock"

    def compute(
        self, encode: Encode, batch_size: int, least_dim: int | None, progress: bool | None
    ) -> Floats:
        """The file's rows, mapped. A teacher with too few dimensions is refused at once."""

        def vectors(batch: Sequence[str], dim: int | None) -> Floats:
            return checked_vectors(encode(list(batch)), batch, dim, "The teacher")

        texts = self._texts
        with explained("write", self._folder):
            self._folder.mkdir(0o700, parents=True, exist_ok=True)
        with filelock.FileLock(self._lock):
            first = vectors(texts[: min(batch_size, 8)], None)
            dim = first.shape[1]
            whole_number("dim", least_dim or dim, 1, dim)
            for number in itertools.count(1):
                self._path = self._folder / f"{self._name}-{dim}-{number}.float32"
                done = self._path.stat().st_size // (4 * dim) if self._path.exists() else 0
                if done < len(first) or self._is_same(done, first, vectors):
                    break
            if done < len(first):
                done = self._write(first, 0)
            else:
                hint(f"{self._path} has the teacher's vectors of {done:,} texts.", progress)
            with progress_bar("Encoding", len(texts), progress, unit="texts", done=done) as report:
                while done < len(texts):
                    done = self._write(vectors(texts[done : done + batch_size], dim), done)
                    report(done)
        return np.memmap(self._path, np.float32, "r", shape=(len(texts), dim))

    def finish(self) -> None:
        """Remove the file, unless the user named its folder."""
        with suppress(OSError):
            if not self._is_kept:
                self._path.unlink()
                self._lock.unlink()

    def _is_same(self, done: int, first: Floats, vectors: Callable[..., Floats]) -> bool:
        # The longest text shows whether the teacher now cuts texts at another length.
        longest = max(range(done), key=lambda row: len(self._texts[row]))
        again = np.vstack([first, vectors([self._texts[longest]], first.shape[1])])
        stored = np.memmap(self._path, np.float32, "r", shape=(done, first.shape[1]))
        differences = row_norms(stored[[*range(len(first)), longest]] - again)
        return bool((differences <= _SAME_VECTOR * row_norms(again)).all())

    def _write(self, rows: Floats, done: int) -> int:
        with explained("write", self._path), self._path.open("ab") as file:
            file.truncate(done * rows[0].nbytes)  # A kill may leave part of a row.
            file.write(rows.tobytes())
        return done + len(rows)
