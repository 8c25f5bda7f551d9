"""Where a run starts: random rows, or existing vectors with some words frozen."""

import dataclasses
import hashlib
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np

from wordvane.errors import WordvaneError, quoted, warn
from wordvane.inputs.words import as_words, is_path
from wordvane.training.models import MODELS, Model
from wordvane.util.arrays import Floats, Integers, row_blocks
from wordvane.vectors.core import Vectors, data_of
from wordvane.vectors.data import VectorData
from wordvane.vectors.vocabulary import Word


def randomize(table: Floats, dim: int, bound: float, rng: np.random.Generator) -> None:
    """Fill a table's first `dim` columns uniformly in ±bound."""
    for block in row_blocks(len(table), 16 * dim):
        values = rng.random((block.stop - block.start, dim), np.float32)
        table[block, :dim] = (values - np.float32(0.5)) * np.float32(2 * bound)


@dataclasses.dataclass(frozen=True)
class WarmStart:
    """The words to train, and what existing vectors know of them."""

    words: Sequence[str]
    init: Vectors | None
    init_rows: Integers  # -1 for a new word
    frozen: Integers  # places in `words`
    has_context: bool = False  # whether `init` has an output table that this model can use
    context_share: float = 0

    def known_rows(self) -> Iterator[tuple[Integers, Floats, Floats | None]]:
        """In blocks: places in `words`, their vectors, and their output rows if stored."""
        if self.init is None:
            return
        known, context = np.flatnonzero(self.init_rows >= 0), self.init.context
        for block in row_blocks(len(known), self.init.dim):
            rows = self.init_rows[known[block]]
            stored = context[rows] if context is not None and self.has_context else None
            yield known[block], self.init.matrix[rows], stored

    def fingerprint(self) -> str | None:
        if self.init is None:
            return None
        digest = hashlib.sha256(self.init_rows.tobytes())
        for _, vectors, context in self.known_rows():
            digest.update(vectors.tobytes() + (b"" if context is None else context.tobytes()))
        return digest.hexdigest()[:16]

    def describe(self) -> dict[str, Any]:
        assert self.init is not None
        return {
            "words": len(self.init),
            "new_words": int((self.init_rows < 0).sum()),
            "frozen_words": len(self.frozen),
            "used_context": self.has_context,
            "metadata": self.init.metadata,
        }

    def completed(self, data: VectorData) -> VectorData:
        """The trained words, then the existing words that the corpus lacks, unchanged."""
        if self.init is None:
            return data
        old, known = self.init, self.init_rows >= 0
        data.matrix[self.frozen] = old.matrix[self.init_rows[self.frozen]]  # without any rounding
        carried = np.setdiff1d(np.arange(len(old)), self.init_rows)
        counts = None
        if data.counts is not None and old.counts is not None:
            added = np.where(known, old.counts[self.init_rows], 0)
            counts = np.concatenate([data.counts + added, old.counts[carried]])
        elif data.counts is not None:
            counts = np.pad(data.counts, (0, len(carried)))
        context = data.context
        if context is not None:
            stored = old.context if self.has_context else None
            rest = old.matrix[carried] * self.context_share if stored is None else stored[carried]
            context = np.concatenate([context, rest])
        return dataclasses.replace(
            data,
            words=[*data.words, *(old.words[row] for row in carried.tolist())],
            matrix=np.concatenate([data.matrix, old.matrix[carried]]),
            counts=counts,
            context=context,
        )


def check_init(init: Vectors | None, freeze: object, model: Model) -> None:
    if init is None:
        if freeze is not None and freeze is not False:
            raise WordvaneError("freeze holds existing vectors still, so it needs init.")
    elif not model.starts_warm:
        raise WordvaneError(f"{type(model).__name__} has no starting point. Leave out init.")
    elif isinstance(freeze, str) and "," not in freeze and not is_path(freeze):  # such as "all"
        raise WordvaneError(f"freeze takes a list, such as [{freeze!r}], or True for all words.")
    elif not isinstance(init, Vectors):
        raise WordvaneError(f"init must be Vectors or their file, not {type(init).__name__}.")
    elif init.dim != model.dim:
        raise WordvaneError(
            f"The init vectors have {init.dim} dimensions and the model has {model.dim}. "
            f"Set dim to {init.dim}."
        )


def plan_warm_start(
    words: Sequence[str], model: Model, init: Vectors | None, freeze: Iterable[Word] | bool | None
) -> WarmStart:
    nothing = np.zeros(0, np.int64)
    if init is None:
        return WarmStart(words, None, nothing, nothing)
    rows = np.array([data_of(init).vocabulary.rows.get(word, -1) for word in words])
    if (rows < 0).all():
        raise WordvaneError(
            f"The init vectors have none of the corpus's words, such as {quoted(words[:3])}. "
            "Check that both have the same case and tokenizer."
        )
    if freeze is None or isinstance(freeze, bool):
        frozen = np.flatnonzero(rows >= 0) if freeze else nothing
    else:
        listed = as_words(freeze, "freeze", vocabulary=init.words)
        found = data_of(init).match(listed, "auto", zero=True)
        if found.missing:
            warn(f"Words to freeze that the init vectors lack: {quoted(found.missing)}.")
        frozen = np.flatnonzero(np.isin(rows, found.rows))
    trained_by = MODELS.get(str(data_of(init).metadata.get("model")), MODELS["skipgram"])
    has_context = init.context is not None and trained_by.family == model.family
    return WarmStart(words, init, rows, frozen, has_context, model.context_share)
