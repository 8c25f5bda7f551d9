"""Telling which kind of table a file holds, and the columns that its folders' names add."""

import re
from collections.abc import Iterator
from pathlib import PurePath
from typing import NamedTuple
from urllib.parse import unquote

from wordvane.errors import WordvaneError
from wordvane.inputs import folders
from wordvane.inputs.tables import frames, json_files
from wordvane.inputs.tables.cells import TextCells
from wordvane.inputs.tables.columns import Batch, Columns, Table, is_position, matches
from wordvane.inputs.tables.delimited import read_csv
from wordvane.inputs.tables.header import Sought
from wordvane.inputs.tables.kinds import JSON_SUFFIXES, is_table_path, is_workbook
from wordvane.inputs.tables.records import read_records
from wordvane.inputs.tables.rows import batches
from wordvane.inputs.tables.workbooks import read_sheet
from wordvane.io.archives import Entry
from wordvane.io.decoding import Decoding, is_binary, opening, suffix, text_lines
from wordvane.io.files import PathLike

_PARTITION = re.compile(r"([^=]+)=(.*)")
# How the files of statistics packages begin, and what writes each as CSV.
_FOREIGN = {
    rb"<stata_dta>|[\x66-\x73][\x01\x02]\x01\x00": ("Stata", "export delimited"),
    rb"\$FL[23]": ("SPSS", "File > Save As"),
    rb"(RD[ABX][23]\n)?[BX]\n\0\0\0[\x02\x03]": ("R (RDS or RData)", "write.csv"),
    rb"ARROW1|FEA1": ("Feather (Arrow)", "pandas.read_feather(path).to_csv"),
    rb"\0{12}\xc2\xea\x81\x60|HEADER RECORD\*{7}": ("SAS", "PROC EXPORT"),
    rb"SQLite format 3\0": ("SQLite", "sqlite3 -csv -header"),
}


class Options(NamedTuple):
    """What a user may say about how a table's file is written."""

    decoding: Decoding = Decoding()
    header: bool | int | None = None
    sheet: str | int | None = None


def is_binary_table(entry: Entry) -> bool:
    return frames.is_parquet(entry) or is_workbook(entry)


def is_table_file(entry: Entry, decoding: Decoding) -> bool:
    is_json = json_files.OPENING.match(opening(entry, decoding)) is not None
    return is_json or frames.is_parquet(entry) or is_table_path(entry.name)


def unreadable(entry: Entry, options: Options) -> WordvaneError | None:
    """The error for a file that is neither text nor a kind of table that can be read."""
    if options.sheet is not None and not is_workbook(entry):
        return WordvaneError(f"{entry.name} is no workbook. Leave out sheet= (--sheet).")
    for magic, (program, cure) in _FOREIGN.items():
        if re.match(magic, entry.head):
            return WordvaneError(
                f"{entry.name} is a file of {program}, which wordvane does not read. Save it as "
                f"CSV ({cure}), or in Python pass a data frame."
            )
    if not is_binary_table(entry) and is_binary(entry, options.decoding.encoding):
        return WordvaneError(
            f"{entry.name} is a binary file, not UTF-8 text. If it is text in UTF-16, say so with "
            "--encoding utf-16-le. A saved corpus must be given alone and uncompressed."
        )
    return None


def entries(path: PathLike, options: Options) -> Iterator[Entry]:
    """The file at a path, or the tables in its folder or archive."""
    for entry, is_named in folders.entries([path], [], of_tables=True):
        if is_named or entry.member or is_table_file(entry, options.decoding):
            if error := unreadable(entry, options):
                raise error
            yield entry


def from_file(entry: Entry, columns: Columns, options: Options) -> Table:
    if columns.wanted and (partitions := _partitions(entry.name)):
        return Table(entry.name, _with_partitions(entry, columns, options, partitions))
    return Table(entry.name, _batches(entry, columns, options))


def _batches(entry: Entry, columns: Columns, options: Options) -> Iterator[Batch]:
    if frames.is_parquet(entry):
        return frames.read_parquet(entry, columns)
    # A table that is read whole has a header, unless the user says otherwise.
    is_whole = columns.keep_all and not (columns.wanted or columns.kept)
    sought = Sought(True if options.header is None and is_whole else options.header, columns.named)
    if is_workbook(entry):
        return batches(read_sheet(entry, options.sheet, sought), columns, sought)
    lines, start = text_lines(entry, options.decoding), opening(entry, options.decoding)
    if re.match(r"(\[\s*)?\{", start) or suffix(entry.name) in JSON_SUFFIXES:
        records = json_files.json_records(lines, entry.name, columns.text)
        return read_records(records, columns, entry.name)
    has_several = len(columns.wanted) > 1 or (is_position(columns.text) and int(columns.text) > 1)
    return batches(read_csv(lines, entry.name, sought, has_several), columns, sought)


def _partitions(name: str) -> dict[str, str]:
    """The Hive partitions above a file: `year=2020/part-0.parquet` has the year 2020."""
    found: dict[str, str] = {}
    for folder in reversed(PurePath(name).parts[:-1]):
        if not (named := _PARTITION.fullmatch(folder)):
            break
        value = "" if named[2] == "__HIVE_DEFAULT_PARTITION__" else unquote(named[2])
        found = {unquote(named[1]): value} | found
    return found


def _with_partitions(
    entry: Entry, columns: Columns, options: Options, partitions: dict[str, str]
) -> Iterator[Batch]:
    names, values = list(partitions), list(partitions.values())
    keeps_all = columns.keep_all or columns.keep_short
    asked = [*columns.wanted[1:], *columns.kept]
    given = {column: values[at] for column in asked for at in matches(column, names)}
    others = [name for name in names if not matches(name, columns.kept)]
    given |= {name: partitions[name] for name in others if keeps_all}
    inside = columns._replace(
        wanted=[column for column in columns.wanted if column not in given],
        kept=[column for column in columns.kept if column not in given],
    )
    for wanted, kept, unkept in _batches(entry, inside, options):
        added = {column: TextCells([value] * len(wanted[0])) for column, value in given.items()}
        cells = dict(zip(inside.wanted, wanted, strict=True)) | added
        order = [*map(str, columns.kept), *kept, *(others if keeps_all else ())]
        yield Batch(
            [cells[column] for column in columns.wanted],
            {name: (kept | added)[name] for name in order},
            [*unkept, *(() if keeps_all else others)],
        )
