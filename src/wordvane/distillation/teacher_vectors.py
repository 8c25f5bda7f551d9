"""Running a teacher over texts, into a file from which an interrupted run goes on."""

import hashlib
import itertools
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import filelock
import numpy as np

from wordvane.formats.encoder import checked_vectors
from wordvane.io.files import explained
from wordvane.util.arrays import Floats, row_norms
from wordvane.util.progress import hint, progress_bar

Encode = Callable[[list[str]], Any]

_SAME_VECTOR = 0.01  # of its length. A service or a GPU does not repeat the last digits.


def write_teacher_vectors(
    encode: Encode, texts: Sequence[str], folder: Path, batch_size: int, progress: bool | None
) -> Path:
    """A file with a float32 row for each text, which grows batch by batch.

    A function has no name that could be trusted. So a file is named after the texts, and is taken
    for this teacher's if the teacher gives the same vectors again for a few of them.
    """

    def vectors(batch: Sequence[str], dim: int | None) -> Floats:
        return checked_vectors(encode(list(batch)), batch, dim, "The teacher")

    def is_same(path: Path, done: int) -> bool:
        # The longest text shows whether the teacher now cuts texts at another length.
        longest = max(range(done), key=lambda row: len(texts[row]))
        again = np.vstack([first, vectors([texts[longest]], dim)])
        stored = np.memmap(path, np.float32, "r", shape=(done, dim))[[*range(len(first)), longest]]
        return bool((row_norms(stored - again) <= _SAME_VECTOR * row_norms(again)).all())

    digest = hashlib.sha256()
    for text in texts:
        digest.update(text.encode(errors="surrogatepass") + b"\xff")
    first = vectors(texts[: min(batch_size, 8)], None)
    name, dim = digest.hexdigest()[:24], first.shape[1]
    with explained("write", folder):
        folder.mkdir(0o700, parents=True, exist_ok=True)
    with filelock.FileLock(folder / f"{name}.lock"):
        for number in itertools.count(1):
            path = folder / f"{name}-{dim}-{number}.float32"
            done = path.stat().st_size // (4 * dim) if path.exists() else 0
            if done < len(first) or is_same(path, done):
                break
        if done < len(first):
            done = _append(path, 0, first)
        else:
            hint(f"{path} has the teacher's vectors of {done:,} texts.", progress)
        with progress_bar("Encoding", len(texts), progress, unit="texts", done=done) as report:
            while done < len(texts):
                done = _append(path, done, vectors(texts[done : done + batch_size], dim))
                report(done)
    return path


def _append(path: Path, done: int, rows: Floats) -> int:
    with explained("write", path), path.open("ab") as file:
        file.truncate(done * rows[0].nbytes)  # A kill may leave part of a row.
        file.write(rows.tobytes())
    return done + len(rows)
