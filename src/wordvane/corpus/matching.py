"""Matching the rows of a user's table to a corpus's files, texts or documents."""

import posixpath
import re
import unicodedata
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from wordvane.corpus.columns import rows_at
from wordvane.corpus.data import CorpusData
from wordvane.errors import WordvaneError, quoted, warn
from wordvane.inputs.tables.arrays import levels
from wordvane.inputs.tables.columns import matches
from wordvane.inputs.tables.kinds import is_pandas
from wordvane.io.archives import without_query

FILE = "file"
# The headings under which a table names the files that it describes.
FILE_HEADINGS = (FILE, "filename", "file_name", "file name", "path", "doc_id")


def with_columns(data: CorpusData, added: Any) -> CorpusData:
    """See `Corpus.with_columns`."""
    numbers = data.row_numbers
    if len(added) == data.document_count:
        places = np.r_[np.arange(len(added)), np.full(len(numbers) - len(added), -1)]
    elif len(added) == data.source_size:
        places = numbers
    elif len(added) == len(numbers):  # as scores have
        places = np.argsort(np.argsort(numbers, kind="stable"))
    else:
        raise WordvaneError(
            f"The table has {len(added):,} rows for {data.document_count:,} documents. Give it a "
            "row for each row of corpus.table, as by merging it with corpus.table.to_pandas()."
        )
    added = rows_at(added, places)
    if added.num_columns > 1:
        _refuse_other_order(data.table, added.slice(0, data.document_count))
    cells = data.cells or added
    for field, values in zip(added.schema, added.columns, strict=True):
        at = cells.schema.get_field_index(field.name)
        cells = (
            cells.append_column(field, values) if at < 0 else cells.set_column(at, field, values)
        )
    return data.with_cells(cells)


def refuse_reordered(table: Any) -> None:
    """Rows are matched by position, where users of pandas may expect their index to count."""
    for each in table.values() if isinstance(table, Mapping) else [table]:
        is_numbered = is_pandas(each) and each.index.name is None and each.index.dtype.kind == "i"
        if is_numbered and not each.index.is_monotonic_increasing:
            raise WordvaneError(
                "This table's index is out of order, and rows are matched by position. Give its "
                ".sort_index() or, if the corpus has this order too, .reset_index(drop=True)."
            )


def _refuse_other_order(table: Any, added: Any) -> None:
    """Ids that both tables have show whether their rows are in the same order."""
    for name in set(table.column_names) & set(added.column_names):
        (ours, first), (theirs, second) = (levels(each[name], name) for each in (table, added))
        if ours == theirs and len(ours) == len(table) and not np.array_equal(first, second):
            raise WordvaneError(f"The table has the corpus's {name!r} in another order. Sort it.")


def short_names(names: Sequence[str]) -> list[str]:
    """Files' paths from the folder that holds them all, without a URL's secrets."""
    paths = [_parts(without_query(name)) for name in names]
    shared = _parts(posixpath.commonpath(["/".join(path[:-1]) for path in paths] or [""]))
    return ["/".join(path[len(shared) :]) for path in paths]


def rows_of_files(table: Any, names: Sequence[str]) -> Any:
    """A row of `table` for each file, whose cells are missing if the table lacks it."""
    headings = table.column_names
    at = next((at for heading in FILE_HEADINGS for at in matches(heading, headings)), None)
    if at is None:
        raise WordvaneError(
            f"The table needs a column {FILE!r} with each file's name. "
            f"Its columns are {quoted(headings, 30)}."
        )
    listed = ["" if cell is None else str(cell) for cell in table[at].to_pylist()]
    shown = short_names(names)
    rows = _match(names, shown, listed)
    owners: dict[int, str] = {}
    for row, name in zip(rows, shown, strict=True):
        if row >= 0 and owners.setdefault(row, name) != name:
            raise WordvaneError(
                f"The table's row {listed[row]!r} fits both {owners[row]!r} and {name!r}. "
                "Give each file's folder too."
            )
    if not owners:
        raise WordvaneError(
            f"The table's column {headings[at]!r} names none of the files. It has "
            f"{quoted(listed, 3)}, and the files are {quoted(shown, 3)}."
        )
    if unlisted := [name for row, name in zip(rows, shown, strict=True) if row < 0]:
        warn(f"These files have no row in the table, so their cells are empty: {quoted(unlisted)}.")
    if unread := [name for row, name in enumerate(listed) if name and row not in owners]:
        warn(f"These rows of the table name no file that was read: {quoted(unread)}.")
    return rows_at(table, np.array(rows)).remove_column(at).add_column(0, FILE, [shown])


def _match(names: Sequence[str], shown: Sequence[str], listed: Sequence[str]) -> list[int]:
    """For each file, the row whose path ends the file's, or else whose path its short name ends.

    The files that are left are tried in any case, and then without their suffixes. -1 is no row.
    """
    found = [-1] * len(names)
    for fold, form in (str, str), (str.casefold, str.casefold), (str.casefold, _stem):
        whole, by_ending = defaultdict(list), defaultdict(list)
        for row in set(range(len(listed))).difference(found):
            whole[_parts(fold(listed[row]))].append(row)
            for ending in _endings(fold(listed[row])):
                by_ending[ending].append(row)
        for at in [at for at, row in enumerate(found) if row < 0]:
            fitting = (whole[end] for end in _endings(form(names[at])) if end in whole)
            rows = next(fitting, by_ending[_parts(form(shown[at]))])
            if len(rows) > 1:
                raise WordvaneError(f"The table has several rows for {shown[at]!r}. Keep one.")
            found[at] = rows[0] if rows else -1
    return found


def _stem(name: str) -> str:
    return re.sub(r"\.\w+(\.(gz|bz2|xz|zst|lz4))?$", "", name.casefold())


def _endings(name: str) -> list[tuple[str, ...]]:
    path = _parts(name)
    return [path[start:] for start in range(len(path))]


def _parts(name: str) -> tuple[str, ...]:
    """macOS gives names in NFD, and Windows writes backslashes."""
    parts = re.split(r"[\\/]", unicodedata.normalize("NFC", name))
    return tuple(part for part in parts if part not in ("", "."))
