"""Choosing a table's columns by name or position, and the batches in which their cells come."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from wordvane.errors import WordvaneError, quoted

MAX_COLUMNS = 2000
ROWS_SAMPLED = 64

_LONGEST_LABEL = 100  # characters, on average


class Heading(str):
    """A column's name in a header of two rows, with the other names that it answers to."""

    aliases: tuple[str, ...] = ()


class Batch(NamedTuple):
    """Some rows: a sequence of cells for each wanted column, and for each kept one by name.

    `Columns.locate` gives one that has each column's index in place of its cells.
    """

    wanted: list[Any]
    kept: dict[str, Any]
    unkept: Sequence[str] = ()  # the names of the short columns that are neither
    blank_rows: int = 0  # in a sheet, how many of these rows have no filled cell in any column

    def filled(self, cells: Callable[[int], Any], blank_rows: int = 0) -> "Batch":
        """With the cells of each index."""
        kept = {name: cells(at) for name, at in self.kept.items()}
        return Batch(list(map(cells, self.wanted)), kept, self.unkept, blank_rows)


class Table(NamedTuple):
    name: str
    batches: Iterable[Batch]


class Columns(NamedTuple):
    """The columns to read from a table."""

    wanted: list[Any]  # the text or item, then any group and order
    kept: Sequence[Any] = ()
    keep_all: bool = False
    keep_short: bool = False  # also keep those of labels, numbers and dates
    keep_blank_rows: bool = False  # as a table with one wanted column, of texts, always does

    @property
    def text(self) -> Any:
        """The column of text or items. A table that only describes a corpus has none."""
        return self.wanted[0] if self.wanted else None

    @property
    def are_none(self) -> bool:
        return not (self.wanted or self.kept or self.keep_all)

    def locate(self, table: str, names: Sequence[Any], sample: Callable[[int], Any]) -> Batch:
        """Find the columns among `names`. `sample` gives the first cells of a column."""
        wanted = [find_column(names, column, table) for column in self.wanted]
        kept = {str(column): find_column(names, column, table) for column in self.kept}
        if self.keep_all and len(names) > MAX_COLUMNS:
            raise WordvaneError(
                f"There are more than {MAX_COLUMNS:,} columns in {table}, which is the limit. "
                "Name the ones that you need, as with keep_columns=['party']."
            )
        unkept, taken = [], {*wanted[:1], *kept.values()}
        for at, heading in enumerate(names[:MAX_COLUMNS]):
            # R and pandas write their row numbers under an empty heading.
            if at in taken or not (name := str(heading).strip()):
                continue
            if self.keep_all or (self.keep_short and is_short(sample(at))):
                kept[unused_name(name, kept)] = at
            elif self.wanted and is_short(sample(at)):
                unkept.append(name)
        return Batch(wanted, kept, unkept)


def is_short(cells: Iterable[Any]) -> bool:
    """Whether cells hold labels, numbers or dates, and not prose or lists."""
    filled = [cell for cell in cells if cell is not None and str(cell)]
    if any(isinstance(cell, list | tuple | Mapping | bytes) for cell in filled):
        return False
    return sum(len(str(cell)) for cell in filled) <= _LONGEST_LABEL * len(filled)


def unused_name(name: str, taken: Iterable[str]) -> str:
    return unused_name(f"{name}_", taken) if name in taken else name


def as_names(names: Any) -> list[Any]:
    """A list of columns' names, where a lone name stands for a list of one."""
    return list(names) if isinstance(names, Iterable) and not isinstance(names, str) else [names]


def is_position(column: Any) -> bool:
    return str(column).isdecimal()


def matches(column: Any, names: Sequence[Any]) -> list[int]:
    """The places of a name: as it is, or else but for case and padding, or else as an alias."""
    exact = [at for at, name in enumerate(names) if name == column]
    if exact or column is None:
        return exact
    loose = [at for at, name in enumerate(names) if _loose(name) == _loose(column)]
    aliases = (map(_loose, getattr(name, "aliases", ())) for name in names)
    return loose or [at for at, others in enumerate(aliases) if _loose(column) in others]


def _loose(name: Any) -> str:
    return " ".join(str(name).casefold().split())


def find_column(names: Sequence[Any], column: Any, table: str = "the table") -> int:
    """The index of the column that has this name or, if none has, this position from 1.

    >>> find_column(["id", "Text"], "text"), find_column(["id", "Text"], 1)
    (1, 0)
    """
    found = matches(column, names)
    if len(found) > 1:
        raise WordvaneError(f"In {table}, several columns are named {column!r}. Rename one.")
    if not (found or (is_position(column) and 1 <= int(column) <= len(names))):
        raise no_such_column(table, column, names)
    return found[0] if found else int(column) - 1


def no_such_column(table: str, column: Any, names: Sequence[Any]) -> WordvaneError:
    fault = f"There is no column {column!r} in {table}."
    if column is None:
        fault = f"Say which column of {table} holds the text, with --column (column= in Python)."
    shown = [str(name)[:40] if isinstance(name, str) else name for name in names]
    listing = f" Its columns are {quoted(shown, 30)}." if names else ""
    return WordvaneError(fault + listing + " Positions count from 1." * is_position(column))


def batched(rows: Iterable[Any], length: Callable[[Any], int]) -> Iterator[list[Any]]:
    """Lists of rows, few enough that long cells take little memory."""
    batch, size = [], 0
    for row in rows:
        batch.append(row)
        size += length(row)
        if len(batch) == 512 or size > 1 << 20:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch
