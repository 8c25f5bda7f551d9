"""Finding a table's columns by name, and batching its rows."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from wordvane.errors import WordvaneError, quoted

# Few enough that long cells take little memory.
_ROWS_AT_ONCE = 512


# The headings under which a table names the files that it describes.
FILE_HEADINGS = ("file", "filename", "file_name", "file name", "path", "doc_id")


class Batch(NamedTuple):
    """Some rows: a sequence of cells for each wanted column, and for each kept one by name."""

    wanted: Sequence[Sequence[Any]]
    kept: dict[str, Any]


class Table(NamedTuple):
    name: str
    batches: Iterable[Batch]


class Columns(NamedTuple):
    """The columns to read from a table."""

    wanted: list[Any]  # the text or item, then any group and order
    kept: Sequence[Any] = ()
    keep_all: bool = False

    @property
    def text(self) -> Any:
        """The column of text or items. A table that only describes a corpus has none."""
        return self.wanted[0] if self.wanted else None

    def locate(self, table: str, names: Sequence[Any]) -> tuple[list[int], dict[str, int]]:
        """The places of the wanted columns among `names`, and those of the kept ones by name."""
        wanted = find_columns(table, self.wanted, names)
        kept = dict(zip(map(str, self.kept), find_columns(table, self.kept, names), strict=True))
        for at, heading in enumerate(names if self.keep_all else ()):
            # R and pandas write their row numbers under an empty heading.
            if at not in wanted[:1] and (name := str(heading).strip()):
                kept[unused_name(name, kept)] = at
        return wanted, kept


def unused_name(name: str, taken: Iterable[str]) -> str:
    return unused_name(f"{name}_", taken) if name in taken else name


def checked_columns(column: Any, group_by: Any, order_by: Any, keep: Any) -> Columns:
    if order_by is not None and group_by is None:
        raise WordvaneError("order_by (--order-by) orders a group's events. Give group_by too.")
    if group_by is not None and column is None:
        raise WordvaneError("group_by (--group-by) needs column (--column), which names the items.")
    wanted = [name for name in (column, group_by, order_by) if name is not None]
    kept = [] if keep is None or isinstance(keep, bool) else as_names(keep)
    for name in wanted + kept:
        if not isinstance(name, str | int):
            raise WordvaneError(f"Name one column, not {name!r:.60}.")
    return Columns(wanted, list(dict.fromkeys(kept)), keep is True)


def as_names(names: Any) -> list[Any]:
    """A list of columns' names, where a lone name stands for a list of one."""
    return list(names) if isinstance(names, Iterable) and not isinstance(names, str) else [names]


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


def batched(rows: Iterable[Any]) -> Iterator[list[Any]]:
    """Lists of rows, each of which has its text in its first cell."""
    batch, size = [], 0
    for row in rows:
        batch.append(row)
        size += len(row[0]) if isinstance(row[0], str | list) else 0
        if len(batch) == _ROWS_AT_ONCE or size > 1 << 20:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch
