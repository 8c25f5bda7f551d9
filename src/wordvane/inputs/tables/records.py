"""Tables whose rows are mappings: in memory, as JSON Lines, or in the shapes of one JSON value."""

import ast
import json
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from datetime import datetime
from itertools import chain, islice, zip_longest
from operator import length_hint
from typing import Any

from wordvane.errors import WordvaneError
from wordvane.inputs.tables.columns import (
    ROWS_SAMPLED,
    Batch,
    Columns,
    batched,
    is_position,
    matches,
    no_such_column,
)
from wordvane.inputs.tables.kinds import JSON_SUFFIXES
from wordvane.io.decoding import suffix
from wordvane.util.validation import require_memory

MAX_DEPTH = 32

_ABSENT = object()
_DECODER = json.JSONDecoder(strict=False)
_FILLED = re.compile("[^\ufeff\x1a \t\n]")
_PEAK_BYTES_A_CHARACTER = 8


def read_records(records: Iterable[Any], columns: Columns, name: str) -> Iterator[Batch]:
    """The fields of mappings, of which any may lack some."""
    records = _mappings(records, name)
    if not (sample := list(islice(records, ROWS_SAMPLED))):
        return
    first = [flattened(record, MAX_DEPTH) for record in sample]
    seen = list(dict.fromkeys(chain.from_iterable(first)))
    # A field that the first records lack may come later, or lie within a list.
    asked = [each for each in [*columns.wanted, *columns.kept] if each is not None]
    unseen = [each for each in asked if not (matches(each, seen) or is_position(each))]
    names = list(dict.fromkeys([*seen, *unseen]))
    places = columns.locate(name, names, lambda at: [each.get(names[at]) for each in first])
    text = names[places.wanted[0]] if places.wanted else ""

    def cells(at: int) -> list[Any]:
        if columns.keep_all and names[at] not in asked:
            return [record.get(names[at]) for record in flat]
        return [field(record, names[at]) for record in batch]

    for batch in batched(chain(sample, records), lambda record: length_hint(field(record, text))):
        unseen = [c for c in unseen if all(field(r, c, _ABSENT) is _ABSENT for r in batch)]
        if columns.keep_all:
            flat = list(map(flattened, batch))
            names = list(dict.fromkeys(chain(names, *flat)))
            places = columns.locate(name, names, cells)
        yield places.filled(cells)
    if unseen:
        raise no_such_column(name, unseen[0], seen)


def _mappings(records: Iterable[Any], name: str) -> Iterator[Mapping[Any, Any]]:
    for number, record in enumerate(records, 1):
        if not isinstance(record, Mapping):
            is_source = number == 1 and not isinstance(record, list | tuple)
            cure = " Give several files as Paths, and join several data frames first." * is_source
            raise WordvaneError(
                f"In {name}, row {number:,} has no named fields: {record!r:.40}.{cure}"
            )
        yield record


def field(record: Any, name: Any, default: Any = None) -> Any:
    """A record's value, where dots lead into nested ones, and into each of a list. NaN is None.

    >>> field({"post": {"tags": ["a", "b"]}}, "post.tags.1")
    'b'
    >>> field({"events": [{"id": 7}, {"id": 8}]}, "events.id")
    [7, 8]
    """
    if isinstance(record, Mapping):
        if name in record:
            value = record[name]
            return None if isinstance(value, float | datetime) and value != value else value
        for dot in re.finditer(r"\.", str(name)):
            if name[: dot.start()] in record:
                return field(record[name[: dot.start()]], name[dot.end() :], default)
    elif is_list(record):
        if name.partition(".")[0].isdecimal():
            return field({str(at): item for at, item in enumerate(record)}, name, default)
        return [value for item in record if (value := field(item, name)) is not None] or default
    return default


def is_list(value: Any) -> bool:
    """pandas holds the lists that it reads from Parquet as arrays."""
    return isinstance(value, list) or getattr(value, "ndim", 0) == 1


def flattened(
    record: Mapping[Any, Any], levels: int | None = None, depth: int = 0
) -> dict[Any, Any]:
    """A record with its nested fields under dotted names, or only those of so many levels."""
    if depth > MAX_DEPTH:
        raise WordvaneError(f"A record is nested more than {MAX_DEPTH} deep, which is the limit.")
    flat: dict[Any, Any] = {}
    for name, value in record.items():
        if isinstance(value, Mapping) and depth != levels:
            inner = flattened(value, levels, depth + 1)
            flat |= {f"{name}.{key}": item for key, item in inner.items()}
        else:
            flat[name] = value
    return flat


def json_records(lines: Iterator[str], name: str, column: Any) -> Iterator[Any]:
    """The records of JSON Lines, which are streamed, or of any other JSON, which is read whole."""
    values = _json_values(lines, name)
    if len(first := list(islice(values, 2))) == 1:  # A file's only value may hold all its records.
        first = [unwrapped(first[0], column)]
    for value in chain(first, values):
        for item in value if isinstance(value, list) else [value]:
            yield {"text": item} if isinstance(item, str) else item


def parse_json(name: str, text: str) -> Any:
    """The value in a small file, a list of its lines' values, or None for other kinds of text.

    It may have been pasted from Python, or with comments and Markdown's fences.
    """
    text = re.sub(r"(?m)^ *(```|//|#).*", "", text)
    is_named = suffix(name) in JSON_SUFFIXES
    if not is_named and not text.lstrip().startswith(("[", "{")):
        return None
    try:
        values = list(_json_values(iter(re.findall(".*\n", f"{text}\n")), name))
        return values[0] if len(values) == 1 else values
    except WordvaneError:
        with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            return ast.literal_eval(text.strip())
        if is_named:
            raise
        return None


def unwrapped(value: Any, column: Any = None) -> Any:
    """The records in `{"data": [...]}`, in named columns, or in what pandas' `to_json` writes."""
    if not isinstance(value, dict) or not value:
        return value
    if isinstance(value.get("columns"), list) and isinstance(value.get("data"), list):
        rows = (row if isinstance(row, list) else [row] for row in value["data"])
        return [dict(zip(map(str, value["columns"]), row, strict=False)) for row in rows]
    found = field(value, column)
    if all(isinstance(cells, dict) for cells in value.values()):
        first = next(iter(value.values()))
        if column in value or (all(map(is_position, first)) and "0" not in value):
            return [{name: cells.get(row) for name, cells in value.items()} for row in first]
        return value if found else list(value.values())  # records under their ids
    lists = {name: cells for name, cells in value.items() if isinstance(cells, list) and cells}
    tables = {name: cells for name, cells in lists.items() if isinstance(cells[0], dict)}
    # Under its full name, a field that is a list in every record still has a row for each.
    if (outer := str(column).partition(".")[0]) in tables and found and is_list(found[0]):
        return [{outer: record} for record in tables[outer]]
    if tables and found is None:
        fitting = [rows for rows in tables.values() if field(rows[0], column) is not None]
        return max(fitting or tables.values(), key=len)
    if lists and not tables and (column is None or len(lists) == len(value) > 1):
        return [dict(zip(lists, row, strict=True)) for row in zip_longest(*lists.values())]
    return value


def _json_values(lines: Iterator[str], name: str) -> Iterator[Any]:
    """A value for each line. If the first line has no whole one, values may span lines."""
    is_first = True
    for number, line in enumerate(lines, 1):
        if not (text := line.strip("\ufeff\x1a \t\n")) or text.startswith("```"):
            continue
        try:
            yield _DECODER.decode(text)
        except (ValueError, RecursionError) as error:
            if not is_first:
                raise WordvaneError(
                    f"{name}, line {number}, is not a whole JSON object, as the lines above it "
                    "are. Mend or delete that line."
                ) from error
            yield from _spread_values(chain(["\n" * (number - 1), line], lines), name)
        is_first = False


def _spread_values(lines: Iterable[str], name: str) -> Iterator[Any]:
    parts, size, cure = [], 0, "Make JSON Lines of it, which are streamed: jq -c '.[]'."
    for batch in batched(lines, len):
        parts.append("".join(batch))
        size += len(parts[-1])
        require_memory(size * _PEAK_BYTES_A_CHARACTER, f"Reading {name} whole", cure)
    text, end = "".join(parts), 0
    del parts
    while start := _FILLED.search(text, end):
        try:
            value, end = _DECODER.raw_decode(text, start.start())
        except (ValueError, RecursionError) as error:
            number, cause = getattr(error, "lineno", 1), getattr(error, "msg", "too large")
            raise WordvaneError(
                f"{name}, line {number}, is not valid JSON ({cause}). Mend or save it again."
            ) from error
        yield value
