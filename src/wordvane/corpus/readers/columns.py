"""Finding a table's columns by name, and batching its rows."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from wordvane.errors import WordvaneError, quoted

Batch = Sequence[Sequence[Any]]  # one sequence of cells for each wanted column

# Few enough that long cells take little memory.
_ROWS_AT_ONCE = 512


def checked_columns(column: Any, group_by: Any, order_by: Any) -> list[Any]:
    """The names that were given, in this order."""
    if order_by is not None and group_by is None:
        raise WordvaneError("order_by (--order-by) orders a group's events. Give group_by too.")
    if group_by is not None and column is None:
        raise WordvaneError("group_by (--group-by) needs column (--column), which names the items.")
    columns = [name for name in (column, group_by, order_by) if name is not None]
    for name in columns:
        if not isinstance(name, str | int):
            raise WordvaneError(f"Name one column, not {name!r:.60}.")
    return columns


def matches(column: Any, names: Sequence[Any]) -> list[int]:
    """The places of a name: as it is, or else but for case and padding."""
    exact = [at for at, name in enumerate(names) if name == column]
    loose = str(column).strip().casefold()
    if exact or column is None:
        return exact
    return [at for at, name in enumerate(names) if str(name).strip().casefold() == loose]


def find_columns(table: str, columns: Sequence[Any], names: Sequence[Any]) -> list[int]:
    places = []
    for column in columns:
        found = matches(column, names)
        if not found:
            raise no_such_column(table, column, names)
        if len(found) > 1:
            raise WordvaneError(f"In {table}, several columns are named {column!r}. Rename one.")
        places += found
    return places


def no_such_column(table: str, column: Any, names: Sequence[Any]) -> WordvaneError:
    shown = [name[:40] if isinstance(name, str) else name for name in names]
    listing = f" Its columns are {quoted(shown, 30)}." if names else ""
    if column is None:
        return WordvaneError(
            f"Say which column of {table} holds the text, with --column (column= in Python)."
            + listing
        )
    return WordvaneError(f"There is no column {column!r} in {table}.{listing}")


def batched(rows: Iterable[Sequence[Any]]) -> Iterator[Batch]:
    batch, size = [], 0
    for row in rows:
        batch.append(row)
        size += len(row[0]) if isinstance(row[0], str | list) else 0
        if len(batch) == _ROWS_AT_ONCE or size > 1 << 20:
            yield list(zip(*batch, strict=True))
            batch, size = [], 0
    if batch:
        yield list(zip(*batch, strict=True))
