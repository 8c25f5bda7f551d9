"""Texts as counts of the start's tokens, and long ones cut into passages."""

from typing import Any

import numpy as np
from scipy.sparse import csr_array, vstack

from wordvane.inputs.texts import Text
from wordvane.util.arrays import Integers
from wordvane.vectors import text_vectors
from wordvane.vectors.data import VectorData


def distinct_passages(
    texts: list[Text], data: VectorData, max_tokens: int | None
) -> tuple[list[Text], Integers]:
    """The passages that have a known token, and the number of the text that each comes from.

    A teacher reads only the beginning of a long text. Fitted to that, the words of the rest would
    be made to stand for what they do not say. A copy among held-out texts would flatter the fit.
    """
    found, origins = dict[Text, int](), list(range(len(texts)))
    while texts:
        pending = zip(texts, origins, token_counts(texts, data).sum(axis=1).tolist(), strict=True)
        texts, origins = [], []
        for text, origin, size in pending:
            # A text of a few characters is not cut, so that the cutting ends.
            if max_tokens and size > max_tokens and len(text) > 8:
                # With a margin, since tokens are not spread evenly over a text.
                texts += (parts := _parts(text, 1 + int(1.2 * size / max_tokens)))
                origins += [origin] * len(parts)
            elif size:
                found.setdefault(text if isinstance(text, str) else tuple(text), origin)
    return list(found), np.array(list(found.values()))


def _parts(text: Any, count: int) -> list[Text]:
    """About equal parts. Each ends after a sentence, or else a word, if one ends near there."""
    ends, reach = [0], len(text) // count // 4
    for end in (len(text) * number // count for number in range(1, count)):
        marks = ("\n", ". ", "。", " ") if isinstance(text, str) else ()
        found = (text.rfind(mark, end - reach, end) for mark in marks)
        ends.append(next((at + 1 for at in found if at >= 0), end))
    return [text[start:end] for start, end in zip(ends, [*ends[1:], None], strict=True)]


def token_counts(texts: list[Text], data: VectorData) -> csr_array:
    """How often each text uses each row of the table that `embed` takes the mean of."""
    pieces = text_vectors.own_pieces(data)
    width = len(pieces.table if pieces else data.matrix)
    blocks = []
    for some in text_vectors.text_blocks(texts):
        if pieces:
            rows, counts = pieces.text_rows(text_vectors.as_strings(some))
        else:  # A word that is composed from n-grams has no row to correct.
            found, (places, counts) = text_vectors.found_words(some, data, "auto")
            rows, counts = text_vectors.without_negatives(found.rows[places], counts)
        layout = rows.astype(np.int32), np.append(0, np.cumsum(counts)).astype(np.int32)
        blocks.append(csr_array((np.ones(len(rows), np.float32), *layout), (len(some), width)))
        blocks[-1].sum_duplicates()
    return vstack(blocks, "csr")
