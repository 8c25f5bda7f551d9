"""Word vectors from a sentence encoder or an embedding API."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np

from wordvane.errors import WordvaneError, quoted
from wordvane.util.arrays import Floats
from wordvane.util.progress import progress_bar
from wordvane.util.validation import whole_number
from wordvane.vectors.core import Vectors, from_data
from wordvane.vectors.data import VectorData
from wordvane.vectors.lookup import Words, cleaned


def from_encoder(
    encode: Callable[[list[str]], Any],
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
    listed, size = list(dict.fromkeys(cleaned(words))), whole_number("batch_size", batch_size)
    frames = [templates] if isinstance(templates, str) else list(templates)
    if not listed or not frames:
        raise WordvaneError("from_encoder needs at least one word and one template.")
    if unfit := [frame for frame in frames if not isinstance(frame, str) or "{}" not in frame]:
        raise WordvaneError(f"A template needs {{}} where the word goes, unlike {quoted(unfit)}.")
    texts = [frame.replace("{}", word) for frame in frames for word in listed]
    matrix = None
    with progress_bar("Encoding", len(texts), progress) as report:
        for start in range(0, len(texts), size):
            batch = texts[start : start + size]
            dim = None if matrix is None else matrix.shape[1]
            rows = checked_vectors(encode(list(batch)), batch, dim, "encode")
            if matrix is None:
                matrix = np.zeros((len(listed), rows.shape[1]), np.float32)
            np.add.at(matrix, (start + np.arange(len(batch))) % len(listed), rows / len(frames))
            report(start + len(batch))
    assert matrix is not None
    record = {"encoder": {"templates": frames}}
    return from_data(VectorData(words=listed, matrix=matrix, metadata=record))


def checked_vectors(encoded: Any, texts: Sequence[Any], dim: int | None, name: str) -> Floats:
    """What the encoder `name` gave, as a finite float32 row for each text."""
    rows = shaped_vectors(encoded, len(texts), dim, name)
    with np.errstate(over="ignore"):
        rows = rows.astype(np.float32, copy=False)
    if broken := [texts[at] for at in np.flatnonzero(~np.isfinite(rows).all(axis=1))]:
        shown = quoted((str(text)[:60] for text in broken), 3)
        raise WordvaneError(f"{name} gave NaN or infinity for {shown}.")
    return rows


def shaped_vectors(encoded: Any, count: int, dim: int | None, name: str) -> Floats:
    """`count` rows of numbers. An array of floats is not copied."""
    if hasattr(encoded, "detach"):  # a PyTorch tensor, perhaps on a GPU or in bfloat16
        encoded = encoded.detach().cpu().float()
    try:
        rows = np.asarray(encoded)
        rows = rows if rows.dtype.kind == "f" else rows.astype(np.float64)
    except (TypeError, ValueError) as error:
        raise WordvaneError(
            f"{name} must give an array with a row for each text, not {encoded!r:.80}."
        ) from error
    if rows.ndim != 2 or len(rows) != count or not rows.size or dim not in (None, rows.shape[1]):
        hint = " Pool the tokens' vectors, such as by their mean." if rows.ndim == 3 else ""
        raise WordvaneError(
            f"{name} gave the shape {rows.shape} for {count:,} texts, "
            f"and not ({count}, {dim or 'dimensions'}).{hint}"
        )
    return rows
