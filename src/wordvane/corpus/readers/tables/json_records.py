"""JSON Lines, JSON arrays, and dicts in memory."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping
from datetime import datetime
from itertools import chain
from typing import Any

from wordvane.corpus.readers.tables.columns import Batch, Columns, batched, no_such_column
from wordvane.errors import WordvaneError
from wordvane.util.validation import require_memory

SUFFIXES = (".jsonl", ".ndjson", ".json")
OPENING = re.compile(r'(\[\s*)?\{\s*"[^"\n]*"\s*:')

_ABSENT = object()
_DECODER = json.JSONDecoder(strict=False)
_PADDING = "\ufeff\x1a \t\n"
_GAP = re.compile(f"[{_PADDING}]*")
_PEAK_BYTES_A_CHARACTER = 8


def read_records(records: Iterable[Any], columns: Columns, name: str) -> Iterator[Batch]:
    """The fields of mappings, of which any may lack some."""
    unseen, fields = [*columns.wanted, *columns.kept], dict[Any, None]()

    def rows() -> Iterator[list[Any]]:
        for number, record in enumerate(records, 1):
            if not isinstance(record, Mapping):
                raise WordvaneError(
                    f"A column was named, but in {name}, row {number:,} is {record!r:.40}, "
                    "which has no named fields."
                )
            if unseen:
                unseen[:] = [c for c in unseen if field(record, c, _ABSENT) is _ABSENT]
                fields.update(dict.fromkeys(flattened(record)) if len(fields) < 100 else {})
                if None in unseen:
                    break
            yield [*(field(record, column) for column in columns.wanted), record]
        if unseen and fields:
            raise no_such_column(name, unseen[0], list(fields))

    for batch in batched(rows()):
        *wanted, whole = zip(*batch, strict=True)
        kept = {str(c): [field(record, c) for record in whole] for c in columns.kept}
        if columns.keep_all:
            flat = list(map(flattened, whole))
            names = dict.fromkeys(chain.from_iterable(flat))
            kept = {str(n): [r.get(n) for r in flat] for n in names if n != columns.text}
        yield Batch(wanted, kept)


def field(record: Any, name: Any, default: Any = None) -> Any:
    """A record's value, where dots lead into nested ones. NaN and NaT are None.

    >>> field({"post": {"tags": ["a", "b"]}}, "post.tags.1")
    'b'
    """
    if isinstance(record, Mapping) and name in record:
        value = record[name]
    elif isinstance(record, list) and str(name).isdecimal() and int(name) < len(record):
        value = record[int(name)]
    else:
        for dot in re.finditer(r"\.", str(name)):
            if isinstance(inner := field(record, name[: dot.start()]), Mapping | list):
                return field(inner, name[dot.end() :], default)
        return default
    return None if isinstance(value, float | datetime) and value != value else value


def flattened(record: Mapping[Any, Any]) -> dict[Any, Any]:
    """A record with its nested fields under dotted names."""
    flat: dict[Any, Any] = {}
    for name, value in record.items():
        if isinstance(value, Mapping):
            flat |= {f"{name}.{inner}": item for inner, item in flattened(value).items()}
        else:
            flat[name] = value
    return flat


def json_records(lines: Iterator[str], name: str, column: Any) -> Iterator[Any]:
    """The records of JSON Lines, which are streamed, or of any other JSON, which is read whole."""
    first, count = None, 0
    for count, value in enumerate(_values(lines, name), 1):
        if count == 1:  # A file's only value may hold all its records.
            first = value
            continue
        if count == 2:
            yield from _listed(first)
        yield from _listed(value)
    if count == 1:
        yield from _listed(_unwrapped(first, column))


def _listed(value: Any) -> list[Any]:
    items = value if isinstance(value, list) else [value]
    return [{"text": item} if isinstance(item, str) else item for item in items]


def _unwrapped(value: Any, column: Any) -> Any:
    """The records in `{"data": [...]}`, or in what pandas's `to_json` writes by default."""
    if not isinstance(value, dict) or not value:
        return value
    if all(isinstance(cells, dict) for cells in value.values()):
        first = next(iter(value.values()))
        if column in value or all(map(str.isdecimal, first)):
            return [{name: cells.get(row) for name, cells in value.items()} for row in first]
        return value if field(value, column) else list(value.values())  # records under their ids
    lists = [v for v in value.values() if isinstance(v, list) and v and isinstance(v[0], dict)]
    fitting = [records for records in lists if field(records[0], column) is not None] or lists
    return max(fitting, key=len) if fitting and field(value, column) is None else value


def _values(lines: Iterator[str], name: str) -> Iterator[Any]:
    is_first = True
    for number, line in enumerate(lines, 1):
        if not (text := line.strip(_PADDING)):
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
