"""Word vectors from a sentence encoder or an embedding API."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

import numpy as np

from wordvane.errors import WordvaneError, quoted
from wordvane.util.arrays import Floats
from wordvane.util.progress import progress_bar
from wordvane.util.validation import whole_number
from wordvane.vectors.core import Vectors, from_data
from wordvane.vectors.data import VectorData
from wordvane.vectors.lookup import Words, cleaned

Encode = Callable[[list[str]], Any]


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
    rows = np.vstack(list(encoded_batches(encode, texts, batch_size, progress)))
    matrix = rows.reshape(len(frames), len(listed), -1).mean(axis=0)
    record = {"encoder": {"templates": frames}}
    return from_data(VectorData(words=listed, matrix=matrix, metadata=record))


def encoded_batches(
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
