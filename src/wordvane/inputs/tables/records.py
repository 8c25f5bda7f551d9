"""Tables whose rows are mappings, from JSON or in memory."""

import re
from collections.abc import Iterable, Iterator, Mapping
from datetime import datetime
from itertools import chain
from typing import Any

from wordvane.errors import WordvaneError
from wordvane.inputs.tables.columns import (
    MAX_COLUMNS,
    ROWS_SAMPLED,
    Batch,
    Columns,
    batched,
    check_width,
    is_position,
    is_short,
    matches,
    no_such_column,
)

MAX_DEPTH = 32

_ABSENT = object()


def read_records(records: Iterable[Any], columns: Columns, name: str) -> Iterator[Batch]:
    """The fields of mappings, of which any may lack some."""
    records = iter(records)
    if (first := next(records, _ABSENT)) is _ABSENT:
        return
    keys = {column: _key(first, column) for column in [*columns.wanted, *columns.kept]}
    text, unseen, seen = keys.get(columns.text), list(keys), dict[Any, None]()

    def rows() -> Iterator[list[Any]]:
        for number, record in enumerate(chain([first], records), 1):
            if not isinstance(record, Mapping):
                raise WordvaneError(
                    f"A column was named, but in {name}, row {number:,} is {record!r:.40}, "
                    "which has no named fields."
                )
            if unseen:
                unseen[:] = [c for c in unseen if field(record, keys[c], _ABSENT) is _ABSENT]
                seen.update(dict.fromkeys(flattened(record, MAX_DEPTH)) if len(seen) < 100 else {})
                if None in unseen:
                    break
            yield [*(field(record, keys[column]) for column in columns.wanted), record]
        if unseen and seen:
            raise no_such_column(name, unseen[0], list(seen))

    short: list[Any] | None = None
    every: set[Any] = set()
    for batch in batched(rows()):
        *wanted, whole = zip(*batch, strict=True)
        taken = [text, *(keys[column] for column in columns.kept)]
        kept = {str(c): [field(record, keys[c]) for record in whole] for c in columns.kept}
        if columns.keep_all:
            flat = list(map(flattened, whole))
            names = dict.fromkeys(chain.from_iterable(flat))
            every.update(names)
            check_width(name, len(every))
            kept |= {str(n): [r.get(n) for r in flat] for n in names if n not in taken}
        elif short is None:
            short = [key for key in _short_fields(whole[:ROWS_SAMPLED]) if key not in taken]
        if columns.keep_short:
            kept |= {str(key): [field(record, key) for record in whole] for key in short or ()}
        yield Batch(wanted, kept, () if columns.keep_short else list(map(str, short or ())))


def _key(record: Any, column: Any) -> Any:
    """The field that a name in another case, or a position, stands for in the first record."""
    if not isinstance(record, Mapping) or field(record, column, _ABSENT) is not _ABSENT:
        return column
    names = list(flattened(record))
    if is_position(column) and 0 < int(column) <= len(names):
        return names[int(column) - 1]
    return next((names[at] for at in matches(column, names)), column)


def _short_fields(records: Iterable[Any]) -> list[Any]:
    flat = [flattened(record, MAX_DEPTH) for record in records]
    names = list(dict.fromkeys(chain.from_iterable(flat)))[:MAX_COLUMNS]
    return [name for name in names if is_short(record.get(name) for record in flat)]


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
        place = name.partition(".")[0]
        if place.isdecimal():
            return field({str(at): item for at, item in enumerate(record)}, name, default)
        found = [value for item in record if (value := field(item, name)) is not None]
        return found or default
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
