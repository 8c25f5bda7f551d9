"""Running a sentence encoder or an embedding API: over words, or over a student's texts."""

import hashlib
import itertools
import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import filelock
import numpy as np
import platformdirs

from wordvane.errors import WordvaneError, quoted
from wordvane.io.files import PathLike, explained
from wordvane.util.arrays import Floats, row_norms
from wordvane.util.progress import hint, progress_bar
from wordvane.util.validation import whole_number
from wordvane.vectors.core import Vectors, from_data
from wordvane.vectors.data import VectorData
from wordvane.vectors.lookup import Words, cleaned

Encode = Callable[[list[str]], Any]

_SAME_VECTOR = 0.01  # of its length. A service or a GPU does not repeat the last digits.


def from_encoder(
    encode: Encode,
    words: Words,
    *,
    templates: str | Iterable[str] = ("{}", "This is {}."),
    batch_size: int = 256,
    progress: bool | None = None,
) -> Vectors:
    """Vectors of what a model computes for each word, as a mean over `templates`.

    `encode` maps a list of at most `batch_size` strings to an (n, d) array, as a
    sentence-transformer's `encode` does. The word takes the place of `{}` in each template. Give
    the commonest words first, since an audit takes their order for their frequency.

    >>> vectors = from_encoder(lambda texts: [[len(text), 1] for text in texts], ["a", "abc"])
    >>> vectors["abc"].tolist()
    [7.5, 1.0]
    """
    if not callable(encode):
        raise WordvaneError(
            f"encode must be a function, such as model.encode, not {type(encode).__name__}."
        )
    listed = list(dict.fromkeys(cleaned(words)))
    frames = [templates] if isinstance(templates, str) else list(templates)
    if not listed or not frames:
        raise WordvaneError("from_encoder needs at least one word and one template.")
    if unfit := [frame for frame in frames if not isinstance(frame, str) or "{}" not in frame]:
        raise WordvaneError(f"A template needs {{}} where the word goes, unlike {quoted(unfit)}.")
    texts = [frame.replace("{}", word) for frame in frames for word in listed]
    rows = np.vstack(list(_encoded(encode, texts, batch_size, progress)))
    matrix = rows.reshape(len(frames), len(listed), -1).mean(axis=0)
    record = {"encoder": {"templates": frames}}
    return from_data(VectorData(words=listed, matrix=matrix, metadata=record))


@contextmanager
def teacher_vectors(
    encode: Encode, texts: list[str], cache: PathLike | None, batch_size: int, progress: bool | None
) -> Iterator[Floats]:
    """A row for each text, through a file from which an interrupted run goes on.

    With no `cache`, the file is removed once the block has ended well. A function has no name that
    could be trusted. So a file is named after the texts, and begins with the vectors of a few, by
    which a teacher knows it. The longest shows where it cuts texts.
    """
    probes = [*texts[:3], max(texts, key=len)]
    head = np.vstack(list(_encoded(encode, probes, batch_size, False)))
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
        for rows in _encoded(encode, texts, batch_size, progress, done, dim):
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


def _encoded(
    encode: Encode,
    texts: list[str],
    batch_size: int,
    progress: bool | None,
    done: int = 0,
    dim: int | None = None,
) -> Iterator[Floats]:
    """The float32 vectors of the texts after the first `done`."""
    with progress_bar("Encoding", len(texts), progress, unit="texts", done=done) as report:
        for start in range(done, len(texts), whole_number("batch_size", batch_size)):
            batch = texts[start : start + batch_size]
            rows = checked_vectors(encode(list(batch)), batch, dim)
            dim = rows.shape[1]
            yield rows.astype(np.float32)
            report(start + len(batch))


def checked_vectors(encoded: Any, texts: Sequence[Any], dim: int | None) -> Floats:
    """A row for each text, which is finite unless the text is blank. Floats are not copied."""
    if hasattr(encoded, "detach"):  # a PyTorch tensor, perhaps on a GPU or in bfloat16
        encoded = encoded.detach().cpu().float()
    try:
        rows, count = np.asarray(encoded), len(texts)
        rows = rows if rows.dtype.kind == "f" else rows.astype(np.float64)
    except (TypeError, ValueError) as error:
        raise WordvaneError(
            f"The encoder must give an array with a row for each text, not {encoded!r:.80}."
        ) from error
    if rows.ndim != 2 or len(rows) != count or not rows.size or dim not in (None, rows.shape[1]):
        hint = " Pool the tokens' vectors, such as by their mean." if rows.ndim == 3 else ""
        raise WordvaneError(
            f"The encoder gave the shape {rows.shape} for {count:,} texts, "
            f"and not ({count}, {dim or 'dimensions'}).{hint}"
        )
    with np.errstate(over="ignore", invalid="ignore"):
        unfit = np.flatnonzero(~np.isfinite(rows.sum(axis=1, dtype=np.float32))).tolist()
    if broken := [str(texts[at])[:60] for at in unfit if "".join(texts[at]).strip()]:
        raise WordvaneError(f"The encoder gave NaN or infinity for {quoted(broken, 3)}.")
    return rows
