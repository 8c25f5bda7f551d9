"""Vectors as a table with a row for each word: CSV, and the columns of Parquet.

A vector is one column of lists, or a column for each dimension. Arrow reads both kinds of file.
"""

import dataclasses
import re
import statistics
from codecs import BOM_UTF8
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import IO, Any, NamedTuple

import numpy as np

from wordvane.errors import WordvaneError, quoted, warn
from wordvane.formats import rows, text_rows
from wordvane.io.archives import HEAD_BYTES, Entry
from wordvane.io.csv_output import FORMULA_STARTS
from wordvane.util.arrays import Floats, Integers
from wordvane.vectors.data import VectorData

_KEY_NAME = r"(?i)(.*[_ .])?(word|key|token|term|item|node|label|name|sku|id)s?|.*(?-i:Id)"
_WORD_NAME = r"(?i)(word|key|token|term|item)s?"
_COUNT_NAME = r"(?i)counts?|freq(uency)?"
_VECTOR_NAME = r"(?i).*(vec|emb|factor|feature).*"
_ROW_NUMBERS_NAME = r"|index|Unnamed: \d+|__index_level_\d+__|X|\.\.\.1"
_NUMBERED_NAME = r"\D*\d+"
_NUMBER = r"\s*[-+]?(\d+[.,]?\d*|[.,]\d+)([eE][-+]?\d+)?\s*"
_LIST = r"\s*[\[{(][-+\d\s.,eE]+[\]})]\s*"


def csv_layout(head: bytes, encoding: str = "latin-1") -> Any:
    """The table's `Layout`, if these bytes begin a CSV file of vectors, or else None."""
    from wordvane.inputs.tables.cells import counts_up  # A native file needs none of this.
    from wordvane.inputs.tables.delimited import find_layout

    lines = re.split("\r\n?|\n", head.removeprefix(BOM_UTF8).decode(encoding, "replace"))[:51]
    if len(head) == HEAD_BYTES and len(lines) > 2:  # The last row may have been cut.
        lines.pop()
    spaces = _names_other_columns(lines[0].split(" "))
    layout = find_layout(lines, spaces=spaces)
    if not layout.header and layout.titles and len(layout.titles[-1]) == layout.width - 1:
        layout = layout._replace(header=["", *layout.titles[-1]])  # R leaves row names unheaded.
    if not layout.header and len(layout.rows) > 1:
        numbers = [cell for cell in layout.rows[0] if re.fullmatch(_NUMBER, cell)]
        if not _holds_vector(layout.rows[0]) or (len(numbers) > 1 and counts_up(numbers)):
            layout = find_layout(lines, spaces=spaces, header=True)
    vectors = sum(map(_holds_vector, layout.rows))
    # Tabs and spaces are otherwise GloVe's, whose reader takes every number for a dimension.
    separators = ";|,\t " if _names_other_columns(layout.header or []) else ";|,"
    return layout if layout.separator in separators and 2 * vectors > len(layout.rows) else None


def _names_other_columns(header: list[str]) -> bool:
    """Whether a header has counts, or other facts about a word beside names such as V1 and V2."""
    return _count(_COUNT_NAME, header) > 0 or 1 < _count(r"\D+\d+", header) < len(header) - 1


def _holds_vector(row: list[str]) -> bool:
    # Words with decimal commas after them, in a file that is not CSV, would give "1 0".
    if _count(r"\d+\s+-?\d+", row[1:]):
        return False
    return _count(_NUMBER, row) >= max(2, len(row) - 3) or _count(_LIST, row) > 0


def _count(pattern: str, cells: list[str]) -> int:
    return len(list(filter(re.compile(pattern).fullmatch, cells)))


def read_csv(entry: Entry, limit: int | None, encoding: str) -> VectorData:
    import pyarrow.compute as pc
    from pyarrow import csv

    layout = csv_layout(entry.head, encoding) or csv_layout(entry.head)  # as it was sniffed
    header = layout.header or []
    width = max(len(header), statistics.mode(map(len, layout.rows)))
    names, numbers = [""] * (width - len(header)) + header, list(map(str, range(width)))
    reading = csv.ReadOptions(column_names=numbers, skip_rows=layout.skip, encoding=encoding)
    reading.block_size, reading.use_threads = text_rows.MAX_LINE_BYTES, False
    parsing = csv.ParseOptions(delimiter=layout.separator, newlines_in_values=True)
    parsing.invalid_row_handler = lambda row: "error" if row.text.strip() else "skip"
    if layout.separator == " " and not entry.head.lstrip(BOM_UTF8).startswith(b'"'):
        parsing.quote_char = False  # As in GloVe's files, a quotation mark may be a word.
    # All as text, so that words such as NA and 007 stay as they are.
    typing = csv.ConvertOptions(column_types=dict.fromkeys(numbers, "string"))

    def batches() -> Iterator[Any]:
        for batch in csv.open_csv(entry.stream, reading, parsing, typing):
            # Spreadsheets save rows of nothing but separators.
            is_filled = pc.or_(pc.not_equal(batch[0], ""), pc.not_equal(batch[1], ""))
            filled = batch.filter(is_filled) if is_filled.false_count else batch
            yield filled.rename_columns(names)

    data = _without_total(entry.name, from_batches(entry.name, batches(), limit))
    # In a file that `write_csv` guarded, no word is left that begins as a formula does.
    if names[:2] == ["word", "d0"] and not any(w.startswith(FORMULA_STARTS) for w in data.words):
        words = [word[1:] if _needs_guard(word) else word for word in data.words]
        return dataclasses.replace(data, words=words)
    return data


def _without_total(name: str, data: VectorData) -> VectorData:
    """Leave out a spreadsheet's last row, if both its label and its values say that it sums up."""
    from wordvane.inputs.tables.header import TOTAL

    label, above = data.words[-1], data.matrix[:-1]
    if label.islower() or not TOTAL.fullmatch(label) or not len(above):
        return data
    sums = above.sum(axis=0, dtype=float)
    totals = (sums, sums / len(above))
    if all(np.linalg.norm(data.matrix[-1] - t) > 0.05 * np.linalg.norm(t) for t in totals):
        return data
    warn(f"In {name}, the last row, {label!r}, was left out as a total.")
    counts = None if data.counts is None else data.counts[:-1]
    return VectorData(words=data.words[:-1], matrix=above, counts=counts)


def write_csv(data: VectorData, file: IO[bytes]) -> None:
    if data.matrix.shape[1] < 2:
        raise WordvaneError("A CSV file of one dimension would not be told from a list of scores.")
    file.write(",".join(["word", *map("d{}".format, range(data.matrix.shape[1]))]).encode() + b"\n")
    for word, values in zip(data.words, text_rows.format_rows(data.matrix, ","), strict=True):
        cell = "'" * _needs_guard(word) + word.replace('"', '""')
        file.write(b'"%b",%b\n' % (cell.encode(), values))


def _needs_guard(word: str) -> bool:
    """Whether a spreadsheet would run the word as a formula, or it looks like a guarded one."""
    return word.lstrip("'").startswith(FORMULA_STARTS)


def from_batches(name: str, batches: Iterable[Any], limit: int | None) -> VectorData:
    """The vectors in Arrow's batches of rows, with any counts and output table."""
    import pyarrow as pa

    words: list[str] = []
    counts: list[Any] = []
    tables: dict[str, rows.Table] = {}
    try:
        for batch in filter(len, batches):
            if not words:
                columns = _choose_columns(name, batch)
            batch = batch.slice(0, limit and limit - len(words))
            if batch[columns.key].null_count:
                raise WordvaneError(f"In {name}, some rows have no word. Fill or delete them.")
            keys = batch[columns.key].cast("string").to_pylist()
            for field, places in columns.tables.items():
                block = np.hstack([_floats(name, batch[at], keys) for at in places])
                if not words:
                    tables[field] = rows.Table(name, block.shape[1])
                if block.shape[1] != tables["matrix"].dim:
                    raise _uneven(name, keys[0])
                tables[field].add(block)
            for at in columns.counts[:1]:
                counts += batch[at].to_pylist()
            words += keys
            if len(words) == limit:
                break
    except (pa.ArrowException, OSError, UnicodeError) as error:
        cause = str(error).partition("\n")[0][:120].rstrip(". ")
        cure = "Mend it, or copy it again."
        if isinstance(error, UnicodeError) or "UTF8" in cause:
            cure = 'Name its encoding, as in encoding="latin-1" (--encoding latin-1).'
        raise WordvaneError(f"{name} is not a sound table of vectors ({cause}). {cure}") from error
    found: dict[str, Any] = {"matrix": None} | {field: t.finish() for field, t in tables.items()}
    return rows.assemble(name, words, counts=_whole_numbers(name, counts), **found)


def _whole_numbers(name: str, cells: list[Any]) -> Integers | None:
    with suppress(TypeError, ValueError):
        counts = np.array(cells, float)
        if ((counts >= 0) & (counts < 2**63) & (counts == np.rint(counts))).all():
            return counts.astype(np.int64) if cells else None
    warn(f"In {name}, some counts are no whole numbers, so that column was not read.")
    return None


class _Columns(NamedTuple):
    key: int
    tables: dict[str, list[int]]  # for the matrix and any context: a column of lists, or several
    counts: list[int]  # of which the first is read


def _choose_columns(name: str, batch: Any) -> _Columns:
    names = batch.schema.names
    kinds = [_kind(column.slice(0, 200), names[at]) for at, column in enumerate(batch.columns)]

    def having(*wanted: str) -> list[int]:
        return [at for at, kind in enumerate(kinds) if kind in wanted]

    def named(places: list[int], pattern: str) -> list[int]:
        return [at for at in places if re.fullmatch(pattern, names[at])]

    texts, integers, lists = having("text"), having("integer"), having("list")
    row_numbers, ids = named(integers, _ROW_NUMBERS_NAME), named(integers, _KEY_NAME)
    distinct = [at for at in texts if len(batch[at].unique()) == len(batch)]
    bare_id = named(ids, "(?i)id") if len(texts) == 1 else []
    keys = (  # from the surest sign of a column of words to the weakest
        named(having("text", "integer", "decimal"), _WORD_NAME)
        or named(distinct, _KEY_NAME)
        or [at for at in distinct if bare_id and _numbers_words(batch[bare_id[0]], batch[at])]
        or ids
        or named(texts, _KEY_NAME)
        or texts
        or row_numbers[:1]
        or [at for at in integers if at == 0 and not named([0], _NUMBERED_NAME)]
    )
    counts = named(having("integer", "decimal", "text"), _COUNT_NAME)
    context = named(lists, "context") if len(lists) > 1 else []
    lists = named(lists, _VECTOR_NAME) or [at for at in lists if at not in context]
    if not any(names):  # Only a first column can then be row numbers.
        row_numbers = [0] if texts and kinds[0] == "integer" and "decimal" in kinds else []
    numbers = [at for at in having("integer", "decimal") if at not in keys + counts + row_numbers]
    numbers = [at for at in numbers if at not in ids]
    if len(keys) != 1 or len(lists) > 1 or not (lists or numbers):
        found = f" Its columns are {quoted(names)}." if any(names) else ""
        raise WordvaneError(
            f"{name} must have one column of words or ids, and the vectors either as one column "
            f"of lists or as a column for each dimension.{found} Name the first 'word', or read "
            "the table yourself and call wordvane.Vectors(words, matrix)."
        )
    # Beside columns such as V1 and V2, others are facts about a word, such as its length.
    if not lists and 1 < len(numbered := named(numbers, _NUMBERED_NAME)) < len(numbers):
        unread = quoted(names[at] for at in numbers if at not in numbered)
        warn(f"In {name}, the columns {unread} were not read as part of the vectors.")
        numbers = numbered
    tables = {"matrix": lists or numbers} | ({"context": context} if context else {})
    return _Columns(keys[0], tables, counts)


def _numbers_words(ids: Any, texts: Any) -> bool:
    """Whether ids only number the rows, beside words and not the titles of items."""
    from wordvane.inputs.tables.cells import counts_up

    numbers, cells = (list(map(str, column[:200].to_pylist())) for column in (ids, texts))
    return counts_up(numbers) and 10 * _count(r".* .*", cells) < len(cells)


def _kind(column: Any, name: str) -> str:
    cells = [cell for cell in column.to_pylist() if cell not in (None, "")] or [None]
    if isinstance(cells[0], list | dict):
        values = cells[0].get("values") if isinstance(cells[0], dict) else cells[0]
        return "list" if values and isinstance(values[0], int | float) else "other"
    if not isinstance(cells[0], str):
        return {int: "integer", float: "decimal", bytes: "text"}.get(type(cells[0]), "other")
    if (integers := _count(r"\s*-?\d+\s*", cells)) == len(cells):
        return "integer"
    # A stray bad cell, or (0.5) for -0.5, leaves a column one of numbers, so an error names it.
    if _count(rf"\s*[(−]?{_NUMBER}[)-]?\s*", cells) > max(len(cells) / 2, integers):
        return "decimal"
    lists = _count(r"(?s)\s*[\[{(](?![^\W\d]\w*.$).*\d.*", cells)  # BERT's [unused7] is a word.
    return "list" if 2 * lists > len(cells) and name != "word" else "text"


def _floats(name: str, column: Any, keys: list[str]) -> Floats:
    """One column as a matrix with a row for each key."""
    import pyarrow as pa
    import pyarrow.compute as pc

    if pa.types.is_struct(column.type):  # Spark ML's dense vector
        column = pc.struct_field(column, "values")
    elif isinstance(first := column[0].as_py(), str) and re.match(r"\s*([\[{]|\(.*[\s,])", first):
        column = pc.split_pattern_regex(pc.utf8_trim(column, "[]{}() \r\n"), r"[\s,]+")
    width = 1
    if pa.types.is_nested(column.type):
        lengths = pc.list_value_length(column).fill_null(0).to_numpy()
        if (lengths != (width := int(np.bincount(lengths).argmax()))).any():
            raise _uneven(name, keys[(lengths != width).argmax()])
        column = column.flatten()
    try:
        values = column.cast("float32", safe=False)
    except pa.ArrowInvalid:  # Spaces and decimal commas are rare, and slow to look for.
        cells = pc.replace_substring(pc.utf8_trim_whitespace(column), ",", ".")
        is_number = pc.match_substring_regex(cells, f"^{_NUMBER}$")
        if (at := pc.index(is_number, False).as_py()) >= 0:
            raise WordvaneError(
                f"In {name}, the row of {keys[at // width]!r} holds {column[at].as_py()!r:.40}, "
                "which is not a number. Mend or delete that row."
            ) from None
        values = cells.cast("float32")
    return values.to_numpy(zero_copy_only=False).reshape(len(keys), width)


def _uneven(name: str, word: str) -> WordvaneError:
    return WordvaneError(f"In {name}, the vector of {word!r} is not as long as the others.")
