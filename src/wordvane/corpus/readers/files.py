"""The files of a corpus: those of the wanted kind are read, and others refused or skipped."""

import os
import re
from collections.abc import Iterator, Sequence
from itertools import chain
from pathlib import Path, PurePath
from typing import Any

from wordvane.corpus.readers.cells import wrong_item
from wordvane.corpus.readers.diagnostics import refuse_records
from wordvane.corpus.readers.request import Request
from wordvane.errors import WordvaneError, quoted, warn
from wordvane.inputs.tables import files
from wordvane.inputs.tables.columns import Columns, Table, find_column, no_such_column
from wordvane.inputs.tables.kinds import is_workbook
from wordvane.inputs.tables.records import read_records
from wordvane.io import archives
from wordvane.io.archives import Entry
from wordvane.io.decoding import Decoding, opening, suffix, text_lines, utf8_pieces
from wordvane.io.files import PathLike, explained

_ABOUT = (".md", "readme", "readme.txt", "license", "license.txt")

# How wordvane's own results look.
_HEADER = re.compile(rb"\d+ \d+ ?\r?\n")
_NUMBER = rb"-?\d+(?:\.\d+)?(?:e[-+]?\d+)?"
_VECTOR_ROW = re.compile(rb"[^ \t]+(?:[ \t]%b)+\s*" % _NUMBER)
_SIGNATURES = re.compile(
    rb'(?s).{4}\0{4}\{"'  # safetensors: vectors, checkpoints and saved corpora
    rb'|.{0,600}<meta name="generator" content="wordvane'
    rb"|<\?xml.{0,400}<svg "
)

# A treebank in CoNLL-U has a line for each word, and a blank line after each sentence.
_FIELDS = ("id", "form", "lemma", "upos", "xpos", "feats", "head", "deprel", "deps", "misc")
_CONLLU = re.compile(r"(#.*\n)*1(-\d+)?(\t[^\t\n]+){5}\t(\d+|_)(\t[^\t\n]+){3}\n")
_COMMENT = re.compile(r"#\s*([^=]+?)\s*=\s*(.*?)\s*")


def check_paths(paths: Sequence[PathLike]) -> None:
    """Refuse a missing file before the others are read."""
    for number, given in enumerate(paths, 1):
        if not isinstance(given, str | os.PathLike):
            raise wrong_item(given, f"Item {number:,}")
        if (path := archives.local(given)) == "-" or archives.is_url(path):
            continue
        expanded = os.path.expanduser(path)
        if isinstance(path, str) and not os.path.exists(expanded) and len(path.split()) > 3:
            raise WordvaneError(
                f"Cannot read {path!r:.200}: there is no such file or folder. "
                "In Python a string is a path; put text itself in a list."
            )
        with explained("read", path):
            os.stat(expanded)


def corpus_files(paths: Sequence[PathLike], request: Request, of_tables: bool) -> Iterator[Entry]:
    """The files of the wanted kind. Others are an error if named, and skipped if only found."""
    skipped: list[str] = []
    outputs: list[str] = []
    refusal, has_read = None, False
    has_table = isinstance(request.table, str | os.PathLike)  # which may lie among the texts
    table = Path(request.table).expanduser() if has_table else None
    for entry, is_named in files.entries(paths, skipped, of_tables=of_tables):
        if entry.path and table and table.is_file() and entry.path.samefile(table):
            continue
        if not is_named and _is_output(entry):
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


def text_in(entry: Entry, request: Request) -> Iterator[bytes]:
    """A file's text, with the last line ended too."""
    if _is_conllu(entry, request.decoding):
        for sentence in _sentences(entry, request.decoding, "form"):
            yield f"{sentence['form']}\n".encode()
        return
    if not request.prose:
        refuse_records(entry, request.decoding, request.tokenizer)
    last = b"\n"
    for piece in filter(None, utf8_pieces(entry, request.decoding)):
        yield (last := piece)
    yield b"" if last.endswith(b"\n") else b"\n"


def table_in(entry: Entry, request: Request) -> Table:
    columns = request.columns
    if not _is_conllu(entry, request.decoding):
        return files.from_file(entry, columns if columns.wanted else Columns([]), request.options)
    records = _sentences(entry, request.decoding, request.column)
    return Table(entry.name, read_records(records, columns, entry.name))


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
    is_said = is_said and not entry.name.lower().endswith(_ABOUT)
    if is_table or is_named or is_said or _is_conllu(entry, options.decoding):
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


def _is_output(entry: Entry) -> bool:
    """Whether a file holds vectors, a checkpoint, a study, a saved corpus, a page or a plot."""
    name, head = PurePath(entry.name).name, entry.head
    return bool(
        _SIGNATURES.match(head)
        or _is_vector_text(head)
        or (suffix(name) == ".bin" and _HEADER.match(head))
        or (name == "lock" and len(head) < 100)
        or (name == "study.json" and b"hash" in head)
        or (name.endswith("_metadata.tsv") and b"\t" not in head.replace(b"word\t", b"", 1)[:20])
    )


def _is_vector_text(head: bytes) -> bool:
    lines = head.split(b"\n", 6)[:-1]
    rows = lines[1:] if _HEADER.match(head) else lines
    has_fractions = sum(row.count(b".") for row in rows) > len(rows) * (len(rows) == len(lines))
    is_even = len({len(row.split()) for row in rows}) == 1
    return has_fractions and is_even and all(map(_VECTOR_ROW.fullmatch, rows))


def _is_conllu(entry: Entry, decoding: Decoding) -> bool:
    return suffix(entry.name) == ".conllu" or bool(_CONLLU.match(opening(entry, decoding)))


def _sentences(entry: Entry, decoding: Decoding, column: Any) -> Iterator[dict[str, str]]:
    """A record for each sentence: the words' `column` as one text, and the comments' fields."""
    place = find_column(_FIELDS, "form" if column == "text" else column, entry.name)
    words: list[str] = []
    comments: dict[str, str] = {}
    for number, line in enumerate(chain(text_lines(entry, decoding), [""]), 1):
        cells = line.rstrip("\n").split("\t")
        if line.startswith("#"):
            if (comment := _COMMENT.fullmatch(line)) and comment[1] != "text":
                comments[comment[1]] = comment[2]
        elif not line.strip():
            if words:
                yield comments | {column: " ".join(words)}
                # What is said of a document or paragraph holds until the next one.
                words, comments = [], {k: v for k, v in comments.items() if k.startswith("new")}
        elif len(cells) != len(_FIELDS):
            raise WordvaneError(
                f"{entry.name}, line {number}, has {len(cells)} fields, and CoNLL-U has 10 with "
                "tabs between them. Mend that line."
            )
        elif cells[0].isdecimal() and cells[place] != "_":  # 1-2 and 1.1 are no words of their own.
            words.append(cells[place])
