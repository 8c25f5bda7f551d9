"""Lists that a CSV file or a spreadsheet holds as text: `['a', 'b']`, as pandas writes them."""

import ast
import json
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from wordvane.errors import WordvaneError

_ITEM = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|-?\d+"""
_LIST = re.compile(rf"\[\s*(?:(?>{_ITEM})(?:\s*,\s*|\s+|(?=\])))*+\]")  # NumPy writes no commas.


def with_lists(batches: Iterable[Sequence[Any]], name: str) -> Iterator[Sequence[Any]]:
    """A column's cells, as lists if most of its first texts spell lists."""
    are_lists = None
    for cells in batches:
        if are_lists is None and (first := [cell for cell in cells[:64] if cell not in (None, "")]):
            spelled = [isinstance(c, str) and c[0] == "[" and _LIST.fullmatch(c) for c in first]
            are_lists = 2 * sum(map(bool, spelled)) > len(first)
        yield [_items(cell, name) for cell in cells] if are_lists else cells


def _items(cell: Any, name: str) -> list[str] | None:
    if not cell:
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
