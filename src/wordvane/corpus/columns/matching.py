"""Finding the row of each file or text in a table that describes them."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from itertools import takewhile
from typing import Any

from wordvane.errors import WordvaneError, quoted, warn
from wordvane.inputs.tables.columns import matches

FILE = "file"
# The headings under which a table names the files that it describes.
FILE_HEADINGS = (FILE, "filename", "file_name", "file name", "path", "doc_id")

Parts = tuple[str, ...]


def short_names(names: Sequence[str]) -> list[str]:
    """Files' paths from the folder that holds them all, without a URL's secrets."""
    paths = [_parts(name.partition("?")[0] if "://" in name else name) for name in names]
    folders = zip(*(path[:-1] for path in paths), strict=False)
    shared = len(list(takewhile(lambda names: len(set(names)) == 1, folders)))
    return ["/".join(path[shared:]) for path in paths]


def file_column(headings: Sequence[str]) -> str | None:
    found = (headings[at] for heading in FILE_HEADINGS for at in matches(heading, headings))
    return next(found, None)


def rows_of_texts(table: Any, texts: int) -> Any:
    if len(table) != texts:
        raise WordvaneError(
            f"The table has {len(table):,} rows for {texts:,} texts. Give it one row for each."
        )
    return table


def rows_of_files(table: Any, names: Sequence[str]) -> Any:
    """A row of `table` for each file, whose cells are missing if the table lacks it."""
    import pyarrow as pa

    if not (heading := file_column(table.column_names)):
        raise WordvaneError(
            f"The table needs a column {FILE!r} with each file's name. "
            f"Its columns are {quoted(table.column_names, 30)}."
        )
    listed = ["" if cell is None else str(cell) for cell in table[heading].to_pylist()]
    shown = short_names(names)
    rows = _match(names, shown, listed, loosely=False)
    if None in rows:
        taken, loose = set(rows), _match(names, shown, listed, loosely=True)
        rows = [b if a is None and b not in taken else a for a, b in zip(rows, loose, strict=True)]
    owners: dict[int | None, str] = {}
    for row, name in zip(rows, shown, strict=True):
        if row is not None and owners.setdefault(row, name) != name:
            raise WordvaneError(
                f"The table's row {listed[row]!r} fits both {owners[row]!r} and {name!r}. "
                "Give each file's folder too."
            )
    if not owners:
        raise WordvaneError(
            f"The table's column {heading!r} names none of the files. It has {quoted(listed, 3)}, "
            f"and the files are {quoted(shown, 3)}."
        )
    if unlisted := [name for row, name in zip(rows, shown, strict=True) if row is None]:
        warn(f"These files have no row in the table, so their cells are empty: {quoted(unlisted)}.")
    if unread := [name for row, name in enumerate(listed) if name and row not in owners]:
        warn(f"These rows of the table name no file that was read: {quoted(unread)}.")
    others = table.drop_columns(heading).take(pa.array(rows, pa.int64()))
    return others.add_column(0, FILE, pa.array(shown))


def _match(
    names: Sequence[str], shown: Sequence[str], listed: Sequence[str], loosely: bool
) -> list[int | None]:
    """The row whose path ends the file's, or else the row whose path the file's short name ends.

    Matching `loosely` ignores case, and lets the table leave out the files' suffixes.
    """
    whole, by_ending = defaultdict(list), defaultdict(list)
    for row, name in enumerate(listed):
        path = _parts(name.casefold() if loosely else name)
        whole[path].append(row)
        for start in range(len(path)):
            by_ending[path[start:]].append(row)

    def find(name: str, short: str) -> int | None:
        path = _parts(name)
        endings = [path[start:] for start in range(len(path))]
        rows = next((whole[end] for end in endings if end in whole), by_ending[_parts(short)])
        if len(rows) > 1:
            raise WordvaneError(f"The table has several rows for the file {short!r}. Keep one.")
        return rows[0] if rows else None

    def find_loosely(name: str, short: str) -> int | None:
        name, short = name.casefold(), short.casefold()
        row = find(name, short)
        return find(_stem(name), _stem(short)) if row is None else row

    return list(map(find_loosely if loosely else find, names, shown))


def _stem(name: str) -> str:
    return re.sub(r"\.\w+(\.(gz|bz2|xz|zst|lz4))?$", "", name)


def _parts(name: str) -> Parts:
    """macOS gives names in NFD, and Windows writes backslashes."""
    parts = re.split(r"[\\/]", unicodedata.normalize("NFC", name))
    return tuple(part for part in parts if part not in ("", "."))
