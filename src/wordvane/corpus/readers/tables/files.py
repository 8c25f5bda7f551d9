"""Telling which kind of table a file holds, and the columns that its folders' names add."""

import re
from collections.abc import Iterator
from pathlib import PurePath
from urllib.parse import unquote

from wordvane.corpus.columns.typing import TextCells
from wordvane.corpus.readers import conllu
from wordvane.corpus.readers.tables import frames, json_records
from wordvane.corpus.readers.tables.columns import Batch, Columns, Table, matches, no_such_column
from wordvane.corpus.readers.tables.csv_reader import read_csv
from wordvane.corpus.readers.tables.excel import read_workbook
from wordvane.corpus.readers.text_files import WORKBOOKS, Decoding, opening, suffix, text_lines
from wordvane.errors import WordvaneError
from wordvane.io.archives import Entry

_PARTITION = re.compile(r"([\w .-]+)=(.*)")


def is_binary_table(entry: Entry) -> bool:
    return frames.is_parquet(entry) or suffix(entry.name) in WORKBOOKS


def is_table_file(entry: Entry, decoding: Decoding) -> bool:
    return (
        is_binary_table(entry)
        or suffix(entry.name) in (".csv", ".tsv", *json_records.SUFFIXES)
        or json_records.OPENING.match(opening(entry, decoding)) is not None
    )


def from_file(entry: Entry, columns: Columns, decoding: Decoding) -> Table:
    if columns.wanted and (partitions := _partitions(entry.name)):
        return Table(entry.name, _with_partitions(entry, columns, decoding, partitions))
    return Table(entry.name, _batches(entry, columns, decoding))


def column_needed(entry: Entry, decoding: Decoding) -> WordvaneError:
    """The error for a table that was given without a column, which lists its columns."""
    try:
        next(_batches(entry, Columns([None]), decoding), None)
    except WordvaneError as error:
        return error
    return no_such_column(entry.name, None, [])


def _batches(entry: Entry, columns: Columns, decoding: Decoding) -> Iterator[Batch]:
    if frames.is_parquet(entry):
        return frames.read_parquet(entry, columns)
    if suffix(entry.name) in WORKBOOKS:
        return read_workbook(entry, columns)
    lines, start = text_lines(entry, decoding), opening(entry, decoding)
    if conllu.is_conllu(entry, decoding):
        records = conllu.sentences(lines, entry.name, columns.text)
    elif re.match(r"(\[\s*)?\{", start) or suffix(entry.name) in json_records.SUFFIXES:
        records = json_records.json_records(lines, entry.name, columns.text)
    else:
        return read_csv(lines, columns, entry.name)
    return json_records.read_records(records, columns, entry.name)


def _partitions(name: str) -> dict[str, str]:
    """The Hive partitions above a file: `year=2020/part-0.parquet` has the year 2020."""
    found: dict[str, str] = {}
    for folder in reversed(PurePath(name).parts[:-1]):
        if not (named := _PARTITION.fullmatch(folder)):
            break
        value = "" if named[2] == "__HIVE_DEFAULT_PARTITION__" else unquote(named[2])
        found = {named[1]: value} | found
    return found


def _with_partitions(
    entry: Entry, columns: Columns, decoding: Decoding, partitions: dict[str, str]
) -> Iterator[Batch]:
    names, values = list(partitions), list(partitions.values())
    asked = [*columns.wanted[1:], *columns.kept, *(names if columns.keep_all else ())]
    given = {column: values[at] for column in asked for at in matches(column, names)}
    inside = [column for column in columns.wanted if column not in given]
    kept_inside = [column for column in columns.kept if column not in given]
    for wanted, kept in _batches(entry, Columns(inside, kept_inside, columns.keep_all), decoding):
        added = {column: TextCells([value] * len(wanted[0])) for column, value in given.items()}
        cells = dict(zip(inside, wanted, strict=True)) | added
        order = [*kept, *names] if columns.keep_all else map(str, columns.kept)
        kept = {name: (kept | added)[name] for name in order}
        yield Batch([cells[column] for column in columns.wanted], kept)
