"""Texts and token lists, in memory or in a table's cells, as the bytes that `splitting` reads."""

import ast
import json
import numbers
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from itertools import islice
from typing import Any

from wordvane.corpus.lexicon import SPACE
from wordvane.errors import WordvaneError, warn
from wordvane.inputs import column_values

_PIECE = 1 << 16
# A list, set or tuple that a cell holds as text, as pandas writes it. NumPy writes no commas.
_ITEM = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|-?\d+"""
_LIST = re.compile(rf"[\[{{(]\s*(?:(?>{_ITEM})(?:\s*,\s*|\s+|(?=[\]}})])))*+[\]}})]")
_OPENING = re.compile(r"""\[|[{(]['"]""")  # (1, 2) may be one id, and (1999) a text.


class Encoder:
    """Encodes rows that are all texts or all token lists, as the first filled one is."""

    def __init__(self, errors: str) -> None:
        self.errors = errors
        self.as_tokens: bool | None = None

    def encode(self, rows: Iterable[Any], label: str, end: bytes) -> Iterator[bytes]:
        """Each row's bytes, and then `end`. `label` names a row in messages."""
        empty_tokens = 0
        for number, row in enumerate(rows, 1):
            if row is None or (isinstance(row, str) and not row):
                yield end
                continue
            if self.as_tokens is None:
                self.as_tokens = is_token_list(row)
            if isinstance(row, str) and not self.as_tokens:
                for start in range(0, len(row), _PIECE):
                    yield _encoded(row[start : start + _PIECE], self.errors, label, number)
            elif self.as_tokens and (isinstance(row, list) or is_token_list(row)):
                for tokens in _slices(row):
                    encoded = encode_tokens(tokens, self.errors, label, number)
                    empty_tokens += 0 if all(encoded) else encoded.count(b"")
                    yield SPACE.join(encoded) + SPACE
            else:
                raise wrong_item(row, f"{label} {number:,}")
            yield end
        if empty_tokens:
            warn(f"Left out {empty_tokens:,} empty tokens. A plain str.split() makes none.")


def is_token_list(item: object) -> bool:
    return isinstance(item, Iterable) and not isinstance(item, str | bytes | bytearray | Mapping)


def in_fixed_order(items: Iterable[Any]) -> Iterable[Any]:
    """A set's own order differs from one process to the next."""
    return sorted(items, key=str) if isinstance(items, Set) else items


def cell_values(cells: Any) -> Sequence[Any]:
    """A batch's cells as Python's values."""
    return cells if isinstance(cells, tuple) else column_values(cells)


def encode_tokens(tokens: Sequence[Any], errors: str, label: str, place: Any) -> list[bytes]:
    """Strings, and integer ids as their decimal strings, in UTF-8."""
    try:
        return list(map(str.encode, tokens))
    except (TypeError, UnicodeEncodeError):
        return [b"%d" % t if type(t) is int else _encoded(t, errors, label, place) for t in tokens]


def _encoded(token: Any, errors: str, label: str, place: Any) -> bytes:
    if isinstance(token, str):
        try:
            return token.encode(errors=errors)
        except UnicodeEncodeError as error:
            raise WordvaneError(
                f"{label} {place!r} holds {token[error.start]!a}, which is half a character. "
                'Decode the text with its true encoding, or read past it with errors="replace" '
                "(--errors replace)."
            ) from error
    if isinstance(token, numbers.Integral) and not isinstance(token, bool):
        return b"%d" % int(token)
    cure = "drop missing values, and convert the rest with str() or int()"
    if isinstance(token, Mapping):
        cure = "name the field that holds them with a dot, as in column='events.id'"
    elif isinstance(token, list):
        cure = "if each row's list is a sequence, leave out group_by (--group-by)"
    raise WordvaneError(
        f"{label} {place!r} has the token {token!r:.40} ({type(token).__name__}). Tokens must be "
        f"strings or integer ids: {cure}."
    )


def _slices(tokens: Any) -> Iterator[list[Any]]:
    if isinstance(tokens, list) and len(tokens) <= _PIECE:
        yield tokens
    elif getattr(tokens, "ndim", 0) == 1 and hasattr(tokens, "tolist"):
        for start in range(0, len(tokens), _PIECE):
            yield tokens[start : start + _PIECE].tolist()
    else:
        rest = iter(in_fixed_order(tokens))
        while part := list(islice(rest, _PIECE)):
            yield part


def wrong_item(item: object, where: str) -> WordvaneError:
    if isinstance(item, bytes | bytearray):
        cure = "Decode it first."
    elif isinstance(item, Mapping):
        cure = "Name the field that holds the text with column=, with a dot if it is nested."
    elif isinstance(item, numbers.Integral):
        cure = "Put ids in one list a sequence, or, for an event log, give group_by (--group-by)."
    else:
        cure = "Drop missing values, and give texts only, token lists only or Paths only."
    return WordvaneError(f"{where} is {item!r:.40} ({type(item).__name__}). {cure}")


def with_lists(batches: Iterable[Sequence[Any]], name: str) -> Iterator[Sequence[Any]]:
    """A column's cells, as lists if most of its first texts spell lists."""
    are_lists = None
    for cells in batches:
        filled = (c for c in cells[:64] if (c if isinstance(c, str) else c is not None))
        if are_lists is None and (first := list(filled)):
            spelled = [
                isinstance(c, str) and _OPENING.match(c) and _LIST.fullmatch(c) for c in first
            ]
            are_lists = 2 * sum(map(bool, spelled)) > len(first)
        yield [_items(cell, name) for cell in cells] if are_lists else cells


def _items(cell: Any, name: str) -> list[str] | None:
    if not cell or cell == "set()":
        return None
    if not isinstance(cell, str) or not _LIST.fullmatch(cell):
        raise WordvaneError(
            f"In {name}, the cells hold lists, but {cell!r:.60} is not a whole list of strings or "
            "integers. Mend it, or save the table as Parquet or JSON Lines."
        )
    try:
        return [_item(text) for text in re.findall(_ITEM, cell)]
    except (ValueError, SyntaxError) as error:
        raise WordvaneError(f"In {name}, the list {cell!r:.60} has a broken escape.") from error


def _item(text: str) -> str:
    if "\\" in text:
        return str(json.loads(text) if text[0] == '"' else ast.literal_eval(text))
    return text[1:-1] if text[0] in "'\"" else text
