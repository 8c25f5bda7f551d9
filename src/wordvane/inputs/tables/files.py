"""The files that paths, folders and archives lead to, and the table in each."""

import os
import re
from collections.abc import Generator, Iterable, Iterator
from itertools import chain, islice
from pathlib import Path, PurePath
from typing import NamedTuple
from urllib.parse import unquote

from wordvane.errors import WordvaneError
from wordvane.inputs.tables.cells import TextCells
from wordvane.inputs.tables.columns import Batch, Columns, Table, is_position, matches
from wordvane.inputs.tables.delimited import find_layout, parsed_rows
from wordvane.inputs.tables.frames import read_parquet
from wordvane.inputs.tables.header import LINES_SAMPLED, Sought
from wordvane.inputs.tables.kinds import JSON_SUFFIXES, is_parquet, is_table_path, is_workbook
from wordvane.inputs.tables.records import json_records, read_records
from wordvane.inputs.tables.sheets import Sheet, sheet_batches
from wordvane.inputs.tables.workbooks import read_sheet
from wordvane.io.archives import Entry, local, walk
from wordvane.io.decoding import Decoding, is_binary, opening, suffix, text_lines
from wordvane.io.files import PathLike, explained
from wordvane.io.output_guard import note_corpus_folder

# What Spark and Dask write beside a table's parts.
_BOOKKEEPING = re.compile(
    r"_SUCCESS|_temporary|_(common_|spark_)?metadata|_(started|committed)_\d+|\..*\.crc"
)
# Their folders keep the files of rows that were since changed or deleted.
_LOGGED_TABLES = {"_delta_log": "Delta", ".hoodie": "Hudi"}
# Several of these are zip archives, whose XML would pass for text.
_DOCUMENTS = (".doc", ".docx", ".epub", ".odp", ".odt", ".pdf", ".pptx", ".rtf")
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


def entries(
    paths: Iterable[PathLike], skipped: list[str], *, of_tables: bool
) -> Generator[tuple[Entry, bool], None, None]:
    """Each file, and whether the user named it. Hidden files and the like go to `skipped`.

    Among tables, a name that begins with an underscore is hidden too, as it is for Spark and Arrow.
    """
    hidden = (".", "~$", "_" if of_tables else "__MACOSX", "desktop.ini")

    def is_passed_over(whole: str, names: Iterable[str]) -> bool:
        for name in names:
            if name in _LOGGED_TABLES:
                raise WordvaneError(
                    f"{whole} belongs to a {_LOGGED_TABLES[name]} table, whose files also hold old "
                    "and deleted rows. Export it as Parquet, or in Python pass a data frame."
                )
            if _BOOKKEEPING.fullmatch(name):
                return True
            if (name.startswith(hidden) and name != "..") or suffix(name) in _DOCUMENTS:
                skipped.append(whole)
                return True
        return False

    def files_in(folder: Path, above: frozenset[Path]) -> Iterator[Path]:
        note_corpus_folder(folder)
        above |= {folder.resolve()}
        with explained("read", folder):
            names = sorted(os.listdir(folder))  # so that the corpus is the same on every system
        for path in [folder / n for n in names if not is_passed_over(str(folder / n), [n])]:
            if path.is_file():
                yield path
            elif path.is_dir() and path.resolve() not in above:
                yield from files_in(path, above)
            else:
                skipped.append(str(path))

    for path in map(local, paths):
        is_folder = path != "-" and os.path.isdir(os.path.expanduser(path))
        if not is_folder and suffix(str(path)) in _DOCUMENTS:
            raise WordvaneError(f"{path} is a binary file. Save it as plain text or CSV.")
        for file in files_in(Path(path).expanduser(), frozenset()) if is_folder else [path]:
            for entry in walk(file, whole=is_workbook):
                if not is_passed_over(entry.name, PurePath(entry.member or "").parts):
                    yield entry, not is_folder and entry.member is None


def tables_at(path: PathLike, options: Options) -> Iterator[Entry]:
    """The file at a path, or the tables in its folder or archive."""
    for entry, is_named in entries([path], [], of_tables=True):
        if is_named or entry.member or is_table_file(entry, options.decoding):
            if error := unreadable(entry, options):
                raise error
            yield entry


def is_binary_table(entry: Entry) -> bool:
    return is_parquet(entry) or is_workbook(entry)


def is_table_file(entry: Entry, decoding: Decoding) -> bool:
    is_json = re.match(r'(\[\s*)?\{\s*"[^"\n]*"\s*:', opening(entry, decoding))
    return bool(is_json) or is_parquet(entry) or is_table_path(entry.name)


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


def from_file(entry: Entry, columns: Columns, options: Options) -> Table:
    """A file's table. Each Hive partition above it, such as `year=2020/`, adds a column."""
    partitions: dict[str, str] = {}
    for folder in reversed(PurePath(entry.name).parts[:-1]):
        if not (columns.wanted and (named := re.fullmatch(r"([^=]+)=(.*)", folder))):
            break
        value = "" if named[2] == "__HIVE_DEFAULT_PARTITION__" else unquote(named[2])
        partitions = {unquote(named[1]): value} | partitions
    if partitions:
        return Table(entry.name, _with_partitions(entry, columns, options, partitions))
    return Table(entry.name, _batches(entry, columns, options))


def _batches(entry: Entry, columns: Columns, options: Options) -> Iterator[Batch]:
    if is_parquet(entry):
        return read_parquet(entry, columns)
    asked = columns.wanted or columns.kept
    # A table that is read whole has a header, unless the user says otherwise.
    header = True if options.header is None and columns.keep_all and not asked else options.header
    sought = Sought(header, [name for name in asked if not is_position(name)])
    if is_workbook(entry):
        return sheet_batches(read_sheet(entry, options.sheet, sought), columns, sought)
    lines, start = text_lines(entry, options.decoding), opening(entry, options.decoding)
    if re.match(r"(\[\s*)?\{", start) or suffix(entry.name) in JSON_SUFFIXES:
        return read_records(json_records(lines, entry.name, columns.text), columns, entry.name)
    has_several = len(columns.wanted) > 1 or (is_position(columns.text) and int(columns.text) > 1)
    first = list(islice(lines, LINES_SAMPLED + (header or 0)))
    layout = find_layout(first, spaces=has_several, header=header, names=sought.names)
    rows = parsed_rows(chain(first, lines), layout.skip, layout.separator, layout.width, entry.name)
    return sheet_batches(Sheet(entry.name, layout, rows), columns, sought)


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
    for wanted, kept, unkept, blank_rows in _batches(entry, inside, options):
        added = {column: TextCells([value] * len(wanted[0])) for column, value in given.items()}
        cells = dict(zip(inside.wanted, wanted, strict=True)) | added
        order = [*map(str, columns.kept), *kept, *(others if keeps_all else ())]
        yield Batch(
            [cells[column] for column in columns.wanted],
            {name: (kept | added)[name] for name in order},
            [*unkept, *(() if keeps_all else others)],
            blank_rows,
        )
