"""JSON Lines, and the shapes in which one JSON value may hold a table."""

import ast
import json
import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice, zip_longest
from typing import Any

from wordvane.errors import WordvaneError
from wordvane.inputs.tables.kinds import JSON_SUFFIXES
from wordvane.inputs.tables.records import field
from wordvane.io.decoding import suffix
from wordvane.io.files import PathLike
from wordvane.util.validation import require_memory

OPENING = re.compile(r'(\[\s*)?\{\s*"[^"\n]*"\s*:')

_DECODER = json.JSONDecoder(strict=False)
_PADDING = "\ufeff\x1a \t\n"
_GAP = re.compile(f"[{_PADDING}]*")
_PEAK_BYTES_A_CHARACTER = 8


def json_records(lines: Iterator[str], name: str, column: Any) -> Iterator[Any]:
    """The records of JSON Lines, which are streamed, or of any other JSON, which is read whole."""
    values = _values(lines, name)
    if len(first := list(islice(values, 2))) == 1:  # A file's only value may hold all its records.
        first = [unwrapped(first[0], column)]
    for value in chain(first, values):
        for item in value if isinstance(value, list) else [value]:
            yield {"text": item} if isinstance(item, str) else item


def parse_json(path: PathLike, text: str) -> Any:
    """The value in a small file, a list of its lines' values, or None for other kinds of text.

    It may have been pasted from Python, or with comments and Markdown's fences.
    """
    text = re.sub(r"(?m)^ *(```|//|#).*", "", text)
    is_named = suffix(str(path)) in JSON_SUFFIXES
    if not is_named and not text.lstrip().startswith(("[", "{")):
        return None
    try:
        values = list(_values(iter(re.findall(".*\n", f"{text}\n")), str(path)))
        return values[0] if len(values) == 1 else values
    except WordvaneError:
        try:
            return ast.literal_eval(text.strip())
        except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            if not is_named:
                return None
        raise


def unwrapped(value: Any, column: Any = None) -> Any:
    """The records in `{"data": [...]}`, in named columns, or in what pandas' `to_json` writes."""
    if not isinstance(value, dict) or not value:
        return value
    if isinstance(value.get("columns"), list) and isinstance(value.get("data"), list):
        rows = (row if isinstance(row, list) else [row] for row in value["data"])
        return [dict(zip(map(str, value["columns"]), row, strict=False)) for row in rows]
    if all(isinstance(cells, dict) for cells in value.values()):
        first = next(iter(value.values()))
        if column in value or (all(map(str.isdecimal, map(str, first))) and "0" not in value):
            return [{name: cells.get(row) for name, cells in value.items()} for row in first]
        return value if field(value, column) else list(value.values())  # records under their ids
    lists = {name: cells for name, cells in value.items() if isinstance(cells, list) and cells}
    tables = [cells for cells in lists.values() if isinstance(cells[0], dict)]
    # Under its full name, a field that is a list in every record still has a row for each.
    outer, found = str(column).partition(".")[0], field(value, column)
    if (
        outer in lists
        and found
        and isinstance(found, list)
        and isinstance(found[0], list)
        and tables
    ):
        return [{outer: record} for record in lists[outer]]
    if tables and found is None:
        return max([t for t in tables if field(t[0], column) is not None] or tables, key=len)
    if lists and not tables and (column is None or len(lists) == len(value) > 1):
        return [dict(zip(lists, row, strict=True)) for row in zip_longest(*lists.values())]
    return value


def _values(lines: Iterator[str], name: str) -> Iterator[Any]:
    is_first = True
    for number, line in enumerate(lines, 1):
        if not (text := line.strip(_PADDING)) or text.startswith("```"):
            continue
        try:
            value = _DECODER.decode(text)
        except (ValueError, RecursionError) as error:
            if not is_first:
                raise WordvaneError(
                    f"{name}, line {number}, is not a whole JSON object, as the lines above it "
                    "are. Mend or delete that line."
                ) from error
            yield from _spread_values(chain(["\n" * (number - 1), line], lines), name)
            return
        is_first = False
        yield value


def _spread_values(lines: Iterable[str], name: str) -> Iterator[Any]:
    parts, size = [], 0
    for line in lines:
        parts.append(line)
        size += len(line)
        if size % (1 << 24) < len(line):
            cure = "Make JSON Lines of it, which are streamed: jq -c '.[]'."
            require_memory(size * _PEAK_BYTES_A_CHARACTER, f"Reading {name} whole", cure)
    text, end = "".join(parts), 0
    del parts
    while (start := _GAP.match(text, end).end()) < len(text):  # type: ignore[union-attr]
        try:
            value, end = _DECODER.raw_decode(text, start)
        except (ValueError, RecursionError) as error:
            line_number, cause = getattr(error, "lineno", 1), getattr(error, "msg", "too large")
            raise WordvaneError(
                f"{name}, line {line_number}, is not valid JSON ({cause}). Mend or save it again."
            ) from error
        yield value
