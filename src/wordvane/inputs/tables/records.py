"""Tables whose rows are mappings, from JSON or in memory."""

import re
from collections.abc import Iterable, Iterator, Mapping
from datetime import datetime
from itertools import chain, islice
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
    records = _mappings(records, name)
    if not (sample := list(islice(records, ROWS_SAMPLED))):
        return
    first = [flattened(record, MAX_DEPTH) for record in sample]
    names = list(dict.fromkeys(chain.from_iterable(first)))[:MAX_COLUMNS]
    if None in columns.wanted:
        raise no_such_column(name, None, names)
    keys = {column: _key(sample[0], column) for column in [*columns.wanted, *columns.kept]}
    taken = [keys[column] for column in [*columns.wanted[:1], *columns.kept]]
    others = [] if columns.keep_all else [key for key in names if key not in taken]
    short = {str(key): key for key in others if is_short(record.get(key) for record in first)}
    chosen = {str(c): keys[c] for c in columns.kept} | (short if columns.keep_short else {})
    unseen, every = list(keys), set[Any]()
    rows = ([*(field(r, keys[c]) for c in columns.wanted), r] for r in chain(sample, records))
    for batch in batched(rows):
        *wanted, whole = zip(*batch, strict=True)
        unseen = [c for c in unseen if all(field(r, keys[c], _ABSENT) is _ABSENT for r in whole)]
        kept = {heading: [field(r, key) for r in whole] for heading, key in chosen.items()}
        if columns.keep_all:
            flat = list(map(flattened, whole))
            every.update(present := dict.fromkeys(chain.from_iterable(flat)))
            check_width(name, len(every))
            kept |= {str(n): [r.get(n) for r in flat] for n in present if n not in taken}
        yield Batch(wanted, kept, () if columns.keep_short else list(short))
    if unseen and names:
        raise no_such_column(name, unseen[0], names)


def _mappings(records: Iterable[Any], name: str) -> Iterator[Mapping[Any, Any]]:
    for number, record in enumerate(records, 1):
        if not isinstance(record, Mapping):
            raise WordvaneError(
                f"A column was named, but in {name}, row {number:,} is {record!r:.40}, "
                "which has no named fields."
            )
        yield record


def _key(record: Any, column: Any) -> Any:
    """The field that a name in another case, or a position, stands for in the first record."""
    if field(record, column, _ABSENT) is not _ABSENT:
        return column
    names = list(flattened(record))
    if is_position(column) and 0 < int(column) <= len(names):
        return names[int(column) - 1]
    return next((names[at] for at in matches(column, names)), column)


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
