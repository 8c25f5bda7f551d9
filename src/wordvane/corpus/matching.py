"""Matching the rows of a user's table to a corpus's files, texts or documents."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from itertools import takewhile
from typing import Any

import numpy as np

from wordvane.corpus.columns import column
from wordvane.corpus.data import CorpusData
from wordvane.errors import WordvaneError, quoted, warn
from wordvane.inputs.tables.arrays import levels
from wordvane.inputs.tables.cells import label_key
from wordvane.inputs.tables.columns import find_column, matches
from wordvane.util.arrays import Integers

FILE = "file"
# The headings under which a table names the files that it describes.
FILE_HEADINGS = (FILE, "filename", "file_name", "file name", "path", "doc_id")


def with_columns(data: CorpusData, added: Any, on: Any = None) -> CorpusData:
    """See `Corpus.with_columns`."""
    import pyarrow as pa

    numbers = data.row_numbers
    if on is not None:
        places = _places_by_key(data, added, on)
        added = added.remove_column(find_column(added.column_names, on))
    elif len(added) == data.document_count:
        _refuse_other_order(data.table, added)
        places = np.r_[np.arange(len(added)), np.full(len(numbers) - len(added), -1)]
    elif len(added) == data.source_size:
        places = numbers
    elif len(added) == len(numbers):  # as scores have
        places = np.argsort(np.argsort(numbers, kind="stable"))
    else:
        raise WordvaneError(
            f"The table has {len(added):,} rows for {data.document_count:,} documents. Give it a "
            "row for each row of corpus.table, or match them with corpus.with_columns(table, on=)."
        )
    added = added.take(pa.array(places, mask=places < 0))
    cells = data.cells or added
    for field, values in zip(added.schema, added.columns, strict=True):
        if (at := cells.schema.get_field_index(field.name)) >= 0:
            cells = cells.set_column(at, field, values)
        else:
            cells = cells.append_column(field, values)
    return data.with_cells(cells)


def _places_by_key(data: CorpusData, added: Any, on: Any) -> Integers:
    """For each of the corpus's rows, that of `added` with the same key, or -1."""
    given = added.column(find_column(added.column_names, on)).to_pylist()
    rows: dict[str, int] = {}
    for at, key in enumerate(given):
        if key is not None and rows.setdefault(label_key(str(key)), at) != at:
            raise WordvaneError(f"The table has several rows whose {on!r} is {key!r}. Keep one.")
    values, codes = levels(column(data.cells or data.table, on), on)
    places = np.array([*(rows.get(label_key(str(value)), -1) for value in values), -1])
    if (places < 0).all():
        raise WordvaneError(
            f"The table's column {on!r} has {quoted(given, 3)}, and the corpus's "
            f"{quoted(values, 3)}. No value is in both."
        )
    used = np.unique(codes[: data.document_count])
    if absent := [values[at] for at in used if at >= 0 and places[at] < 0]:
        warn(f"The table has no row for the {on!r} {quoted(absent)}, so those cells are empty.")
    return places[codes]


def _refuse_other_order(table: Any, added: Any) -> None:
    """Ids that both tables have show whether their rows are in the same order."""
    for name in set(table.column_names) & set(added.column_names) if added.num_columns > 1 else ():
        (ours, first), (theirs, second) = (levels(each[name], name) for each in (table, added))
        if ours == theirs and len(ours) == len(table) and not np.array_equal(first, second):
            raise WordvaneError(
                f"The table has the corpus's {name!r} in another order. Give on={name!r}."
            )


def short_names(names: Sequence[str]) -> list[str]:
    """Files' paths from the folder that holds them all, without a URL's secrets."""
    paths = [_parts(name.partition("?")[0] if "://" in name else name) for name in names]
    folders = zip(*(path[:-1] for path in paths), strict=False)
    shared = len(list(takewhile(lambda names: len(set(names)) == 1, folders)))
    return ["/".join(path[shared:]) for path in paths]


def rows_of_files(table: Any, names: Sequence[str]) -> Any:
    """A row of `table` for each file, whose cells are missing if the table lacks it."""
    import pyarrow as pa

    headings = table.column_names
    found = [headings[at] for heading in FILE_HEADINGS for at in matches(heading, headings)]
    if not (heading := next(iter(found), None)):
        raise WordvaneError(
            f"The table needs a column {FILE!r} with each file's name. "
            f"Its columns are {quoted(headings, 30)}."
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


def _parts(name: str) -> tuple[str, ...]:
    """macOS gives names in NFD, and Windows writes backslashes."""
    parts = re.split(r"[\\/]", unicodedata.normalize("NFC", name))
    return tuple(part for part in parts if part not in ("", "."))
