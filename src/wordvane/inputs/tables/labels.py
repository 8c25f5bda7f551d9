"""A column's distinct values in order, and the spellings that make one label."""

import re
import unicodedata
from typing import Any

import numpy as np

from wordvane.errors import WordvaneError
from wordvane.util.arrays import Integers

_ID = re.compile(r"\S*\d\S*")


def levels(column: Any, name: str) -> tuple[list[Any], Integers]:
    """A column's distinct values in order, and each row's place among them, or -1 if missing.

    The order is a factor's own, and otherwise the sorted one.
    """
    import pyarrow as pa
    import pyarrow.compute as pc

    try:
        if pa.types.is_dictionary(column.type):
            factor = column.combine_chunks() if isinstance(column, pa.ChunkedArray) else column
            values = factor.dictionary.take(factor.indices.unique().drop_null().sort())
            column = factor.dictionary_decode()
        else:
            values = column.unique().drop_null().sort()
        codes = pc.index_in(column, values).fill_null(-1)
    except pa.ArrowException as error:
        raise WordvaneError(f"Column {name!r} holds {column.type}, which has no order.") from error
    return values.to_pylist(), codes.to_numpy().astype(np.int64)


def label_key(text: str) -> str:
    """What the spellings of one label share. An id, which has a digit, keeps its case.

    >>> label_key("Democrat ") == label_key("democrat"), label_key("aB3") == label_key("Ab3")
    (True, False)
    """
    text = " ".join(unicodedata.normalize("NFKC", text).split())
    return text if _ID.fullmatch(text) else text.casefold().removesuffix(".")


def commonest_spellings(texts: list[str], counts: list[int]) -> list[str]:
    """Each text as the commonest spelling of its label, or of those that tie the plainest."""
    keys = list(map(label_key, texts))
    if len(set(keys)) == len(keys) and all(map(str.isascii, texts)):
        return texts
    ranks = [
        (-count, not unicodedata.is_normalized("NFKC", text), len(text), not text.istitle())
        for text, count in zip(texts, counts, strict=True)
    ]
    best: dict[str, str] = {}
    for at in sorted(range(len(texts)), key=ranks.__getitem__):
        best.setdefault(keys[at], unicodedata.normalize("NFC", texts[at]))
    return [best[key] for key in keys]
