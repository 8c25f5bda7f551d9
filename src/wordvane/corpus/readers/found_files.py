"""The files of a corpus: those of the wanted kind are read, and others refused or skipped."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path

from wordvane.corpus.readers import conllu
from wordvane.corpus.readers.own_files import is_output
from wordvane.corpus.readers.request import Request
from wordvane.errors import WordvaneError, quoted, warn
from wordvane.inputs.tables import files
from wordvane.inputs.tables.columns import Columns, no_such_column
from wordvane.inputs.tables.kinds import is_workbook
from wordvane.io import archives
from wordvane.io.archives import Entry
from wordvane.io.files import PathLike, explained


def check_paths(paths: Sequence[PathLike]) -> None:
    """Refuse a missing file before the others are read."""
    for path in map(archives.local, paths):
        if path == "-" or archives.is_url(path):
            continue
        expanded = os.path.expanduser(path)
        if isinstance(path, str) and not os.path.exists(expanded) and len(path.split()) > 3:
            raise WordvaneError(
                f"Cannot read {path!r:.200}: there is no such file or folder. "
                "In Python a string is a path; put text itself in a list."
            )
        with explained("read", path):
            os.stat(expanded)


def corpus_files(
    paths: Sequence[PathLike], request: Request, of_tables: bool, left_out: PathLike | None
) -> Iterator[Entry]:
    """The files of the wanted kind. Others are an error if named, and skipped if only found."""
    skipped: list[str] = []
    outputs: list[str] = []
    refusal, has_read = None, False
    table = Path(left_out).expanduser() if left_out else None
    for entry, is_named in files.entries(paths, skipped, of_tables=of_tables):
        if entry.path and table and table.is_file() and entry.path.samefile(table):
            continue
        if not is_named and is_output(entry):
            outputs.append(entry.name)
        elif cause := _refusal(entry, is_named, request, of_tables):
            if is_named:
                raise cause
            refusal = refusal or cause
            skipped.append(entry.name)
        else:
            has_read = True
            yield entry
    if not has_read and skipped + outputs:
        raise refusal or WordvaneError(
            f"Found only hidden and binary files, or vectors: {quoted(skipped + outputs, 3)}. "
            "Save the corpus as plain text."
        )
    if skipped:
        kind = "tables" if of_tables else "plain text"
        warn(f"Skipped files that are hidden, binary or not {kind}: {quoted(skipped, 5)}.")
    if outputs:
        warn(f"Skipped files that hold vectors or other results: {quoted(outputs, 5)}.")


def _refusal(entry: Entry, is_named: bool, request: Request, of_tables: bool) -> Exception | None:
    options = request.options
    if not (of_tables or is_workbook(entry)):  # The sheet may be that of `table`.
        options = options._replace(sheet=None)
    if error := files.unreadable(entry, options):
        return error
    is_table = files.is_table_file(entry, options.decoding)
    if not of_tables:
        is_text = request.prose and not files.is_binary_table(entry)
        return _column_needed(entry, request) if is_table and not is_text else None
    # A file that has no header, or holds a log, is a table by the user's own word.
    is_said = request.is_log or options.header is not None
    is_about = entry.name.lower().endswith(
        (".md", "readme", "readme.txt", "license", "license.txt")
    )
    if (
        is_table
        or is_named
        or (is_said and not is_about)
        or conllu.is_conllu(entry, options.decoding)
    ):
        return None
    return WordvaneError(
        f"{entry.name} is not named like a table (.csv, .tsv, .jsonl, .parquet or .xlsx). "
        "Name the file itself, or leave out --column."
    )


def _column_needed(entry: Entry, request: Request) -> WordvaneError:
    """The error for a table that was given without a column, which lists its columns."""
    try:
        next(iter(files.from_file(entry, Columns([None]), request.options).batches), None)
    except WordvaneError as error:
        return error
    return no_such_column(entry.name, None, [])
