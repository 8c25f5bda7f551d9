"""Rated pairs of sentences, as in the STS benchmark, which are scored through `embed`."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from wordvane.errors import WordvaneError
from wordvane.util.arrays import Floats, unit_rows
from wordvane.vectors.data import VectorData
from wordvane.vectors.text_vectors import embedded_blocks
from wordvane.vectors.vocabulary import Case

_LONGEST_WORD = 30  # bytes, which tells sentences in scripts that have no spaces


def holds_sentences(pairs: Sequence[Sequence[str]], data: VectorData) -> bool:
    """Whether most cells are sentences, and not words, short terms or the titles of known items."""
    cells = [cell for pair in pairs for cell in pair]
    long = [c for c in cells if len(c.split()) > 2 or len(c.encode()) > _LONGEST_WORD]
    return 2 * sum(cell not in data.vocabulary.rows for cell in long) > len(cells)


def sentence_cosines(
    pairs: Sequence[Sequence[str]], data: VectorData, case: Case, max_vocab: int | None
) -> tuple[Floats, NDArray[np.bool_]]:
    """The cosine of each pair in which both sentences have a known word, and which those are."""
    if max_vocab is not None:
        raise WordvaneError(
            "max_vocab (--max-vocab) is for words, and these are pairs of sentences."
        )
    sentences = (sentence for pair in pairs for sentence in pair)
    units = unit_rows(np.concatenate(list(embedded_blocks(sentences, data, "mean", case))))
    asked = np.logical_and(units[::2].any(axis=1), units[1::2].any(axis=1))
    if asked.sum() < 3:
        raise WordvaneError(
            f"Only {asked.sum()} pairs of sentences have known words, which is too few."
        )
    return np.einsum("ij,ij->i", units[::2], units[1::2])[asked], asked
