"""Summing each document's word vectors."""

from wordvane.kernels.compiling import kernel
from wordvane.kernels.tokenizing import DOCUMENT_END
from wordvane.util.arrays import Floats, Integers


@kernel
def sum_documents(
    tokens: Integers, rows: Integers, table: Floats, sums: Floats, counts: Integers
) -> int:
    """Add to a row of `sums` for each document, and return how many documents ended.

    `rows` gives each word's row of `table`, or -1. `counts` gets each document's tokens, and how
    many of them have a row. The last document may be unfinished.
    """
    document = 0
    for token in tokens:
        if token == DOCUMENT_END:
            document += 1
        elif token >= 0:
            counts[document, 0] += 1
            if rows[token] >= 0:
                counts[document, 1] += 1
                total, vector = sums[document], table[rows[token]]
                for column in range(len(total)):
                    total[column] += vector[column]
    return document
