"""Running a teacher over texts, into a file from which an interrupted run goes on."""

import hashlib
import itertools
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import filelock
import numpy as np
import platformdirs

from wordvane.formats.encoder import Encode, encoded_batches
from wordvane.io.files import PathLike, explained
from wordvane.util.arrays import Floats, row_norms
from wordvane.util.progress import hint

_SAME_VECTOR = 0.01  # of its length. A service or a GPU does not repeat the last digits.


@contextmanager
def teacher_vectors(
    encode: Encode, texts: list[str], cache: PathLike | None, batch_size: int, progress: bool | None
) -> Iterator[Floats]:
    """A row for each text. With no `cache`, their file is removed once the block has ended well.

    A function has no name that could be trusted. So a file is named after the texts, and begins
    with the vectors of a few, by which a teacher knows it. The longest shows where it cuts texts.
    """
    probes = [*texts[:3], max(texts, key=len)]
    head = np.vstack(list(encoded_batches(encode, probes, batch_size, False)))
    name = hashlib.sha256(ascii(texts).encode()).hexdigest()[:24]
    usual = platformdirs.user_cache_path("wordvane", appauthor=False) / "teachers"
    folder, dim = Path(cache or usual).expanduser(), head.shape[1]
    with explained("write", folder):
        folder.mkdir(0o700, parents=True, exist_ok=True)
    with filelock.FileLock(folder / f"{name}.lock"):
        paths = (folder / f"{name}-{dim}-{number}.float32" for number in itertools.count(1))
        path = next(path for path in paths if _begins_with(path, head))
        if done := path.stat().st_size // (4 * dim) - len(head):
            hint(f"{path} has the teacher's vectors of {done:,} texts.", progress)
        os.truncate(path, (len(head) + done) * 4 * dim)  # A kill may leave part of a row.
        for rows in encoded_batches(encode, texts, batch_size, progress, done, dim):
            with explained("write", path), path.open("ab") as file:
                file.write(rows.tobytes())
        vectors = np.fromfile(path, np.float32, offset=head.nbytes).reshape(len(texts), dim)
    yield vectors
    if not cache:
        path.unlink(missing_ok=True)


def _begins_with(path: Path, head: Floats) -> bool:
    """Whether the file opens with about these rows. A new file is given them."""
    with explained("write", path):
        if not path.exists() or path.stat().st_size < head.nbytes:
            head.tofile(path)
    stored = np.fromfile(path, np.float32, head.size).reshape(head.shape)
    return bool((row_norms(stored - head) <= _SAME_VECTOR * row_norms(head)).all())
