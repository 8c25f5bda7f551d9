"""Texts as counts of the start's tokens, and long ones cut into passages."""

import dataclasses
from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy.sparse import csr_array, vstack

from wordvane.inputs.texts import Text
from wordvane.util.arrays import Integers
from wordvane.vectors import text_vectors
from wordvane.vectors.data import VectorData


@dataclasses.dataclass(frozen=True)
class Passages:
    texts: list[Text]
    origins: Integers  # the number of the text that each is, or is a part of
    counts: csr_array

    def take(self, chosen: Integers) -> "Passages":
        texts = [self.texts[at] for at in chosen.tolist()]
        return Passages(texts, self.origins[chosen], self.counts[chosen])


def distinct_passages(texts: list[Text], data: VectorData, max_tokens: int | None) -> Passages:
    """The passages that have a known token. A copy among held-out ones would flatter the fit."""
    passages = _cut(texts, np.arange(len(texts)), data, max_tokens)
    first: dict[Any, int] = {}
    for at in np.flatnonzero(np.diff(passages.counts.indptr)).tolist():
        text = passages.texts[at]
        first.setdefault(text if isinstance(text, str) else tuple(text), at)
    return passages.take(np.array(list(first.values()), np.int64))


def _cut(texts: list[Text], origins: Integers, data: VectorData, most: int | None) -> Passages:
    """Passages of at most `most` tokens.

    A teacher reads only the beginning of a long text. Fitted to that, the words of the rest would
    be made to stand for what they do not say.
    """
    whole = Passages(texts, origins, _token_counts(texts, data))
    sizes = whole.counts.sum(axis=1)
    # A text of a few characters is not cut, so that the cutting ends.
    is_long = (sizes > (most or np.inf)) & (np.array(list(map(len, texts))) > 8)
    if not (most and is_long.any()):
        return whole
    # With a margin, since tokens are not spread evenly over a text.
    parts = [_parts(texts[at], 1 + int(1.2 * sizes[at] / most)) for at in np.flatnonzero(is_long)]
    their_origins = np.repeat(origins[is_long], list(map(len, parts)))
    cut = _cut([part for some in parts for part in some], their_origins, data, most)
    short = whole.take(np.flatnonzero(~is_long))
    counts = vstack([short.counts, cut.counts], "csr")
    return Passages(short.texts + cut.texts, np.append(short.origins, cut.origins), counts)


def _parts(text: Any, count: int) -> list[Text]:
    """About equal parts. Each ends after a sentence, or else a word, if one ends near there."""
    ends, reach = [0], len(text) // count // 4
    for end in (len(text) * number // count for number in range(1, count)):
        marks = ("\n", ". ", "。", " ") if isinstance(text, str) else ()
        found = (text.rfind(mark, end - reach, end) for mark in marks)
        ends.append(next((at + 1 for at in found if at >= 0), end))
    return [text[start:end] for start, end in zip(ends, [*ends[1:], None], strict=True)]


def _token_counts(texts: Sequence[Text], data: VectorData) -> csr_array:
    """How often each text uses each row of the table that `embed` takes the mean of."""
    pieces = text_vectors.own_pieces(data)
    width = len(pieces.table if pieces else data.matrix)
    blocks = [csr_array((0, width), dtype=np.float32)]
    for some in text_vectors.text_blocks(texts):
        if pieces:
            rows, counts = pieces.rows(text_vectors.as_strings(some), as_texts=True)
        else:  # A word that is composed from n-grams has no row to correct.
            found, (places, counts) = text_vectors.found_words(some, data, "auto")
            rows, counts = text_vectors.without_negatives(found.rows[places], counts)
        layout = rows.astype(np.int32), np.append(0, np.cumsum(counts)).astype(np.int32)
        blocks.append(csr_array((np.ones(len(rows), np.float32), *layout), (len(some), width)))
        blocks[-1].sum_duplicates()
    return vstack(blocks, "csr")
