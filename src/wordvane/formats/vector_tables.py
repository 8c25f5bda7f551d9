"""Vectors as a table with a row for each word: CSV, and the columns of Parquet.

A vector is one column of lists, or a column for each dimension. Arrow reads both kinds of file.
"""

import dataclasses
import re
import statistics
from codecs import BOM_UTF8
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import IO, TYPE_CHECKING, Any, NamedTuple

import numpy as np

from wordvane.errors import WordvaneError, quoted, warn
from wordvane.formats import rows, text_rows
from wordvane.inputs.tables.cells import counts_up
from wordvane.io.archives import HEAD_BYTES, Entry
from wordvane.io.csv_output import FORMULA_STARTS
from wordvane.util.arrays import Floats, Integers
from wordvane.vectors.data import VectorData

if TYPE_CHECKING:
    from wordvane.inputs.tables.header import Layout

_KEY_NAME = re.compile(
    r"(?i)(.*[_ .])?(word|key|token|term|item|node|label|name|sku|id)s?|.*(?-i:Id)"
)
_WORD_NAME = re.compile(r"(?i)(word|key|token|term|item)s?")
_COUNT_NAME = re.compile(r"(?i)counts?|freq(uency)?")
_VECTOR_NAME = re.compile(r"(?i).*(vec|emb|factor|feature).*")
_ROW_NUMBERS_NAME = re.compile(r"|index|Unnamed: \d+|__index_level_\d+__|X|\.\.\.1")
_NUMBERED_NAME = re.compile(r"(\D*)\d+")
_NUMBER = re.compile(r"\s*[-+]?(\d+[.,]?\d*|[.,]\d+)([eE][-+]?\d+)?\s*")
_LIST = re.compile(r"\s*[\[{(][-+\d\s.,eE]+[\]})]\s*")
_REMARK = re.compile("#[ #]|//|% ")


def csv_layout(head: bytes, encoding: str = "latin-1") -> "Layout | None":
    """How the table is written, if these bytes begin a CSV file of vectors."""
    from wordvane.inputs.tables.delimited import find_layout

    lines = re.split("\r\n?|\n", head.removeprefix(BOM_UTF8).decode(encoding, "replace"))[:51]
    if len(head) == HEAD_BYTES and len(lines) > 2:  # The last row may have been cut.
        lines.pop()
    lines = ["" if _REMARK.match(line) else line for line in lines]
    layout = find_layout(lines)
    if not layout.header and len(layout.rows) > 1:
        numbers = [cell for cell in layout.rows[0] if _NUMBER.fullmatch(cell)]
        if not _holds_vector(layout.rows[0]) or (len(numbers) > 1 and counts_up(numbers)):
            layout = find_layout(lines, header=True)
    vectors = sum(map(_holds_vector, layout.rows))
    return layout if layout.separator in ";|," and 2 * vectors > len(layout.rows) else None


def _holds_vector(row: list[str]) -> bool:
    numbers = sum(bool(_NUMBER.fullmatch(cell)) for cell in row)
    # Words with decimal commas after them, in a file that is not CSV, would give "1 0".
    return not any(re.fullmatch(r"\d+\s+-?\d+", cell) for cell in row[1:]) and (
        numbers >= max(2, len(row) - 3) or any(map(_LIST.fullmatch, row))
    )


def read_csv(entry: Entry, limit: int | None, encoding: str) -> VectorData:
    import pyarrow as pa
    import pyarrow.csv

    layout = csv_layout(entry.head, encoding)
    assert layout
    width = max(len(layout.header or ()), statistics.mode(map(len, layout.rows)))
    names = [""] * (width - len(layout.header or ())) + (layout.header or [])
    with explained(entry.name):
        batches = pyarrow.csv.open_csv(
            entry.stream,
            pyarrow.csv.ReadOptions(
                column_names=list(map(str, range(width))),
                skip_rows=layout.skip,
                encoding=encoding,
                block_size=text_rows.MAX_LINE_BYTES,
                use_threads=False,
            ),
            pyarrow.csv.ParseOptions(delimiter=layout.separator, newlines_in_values=True),
            # All as text, so that words such as NA and 007 stay as they are.
            pyarrow.csv.ConvertOptions(column_types={str(at): pa.string() for at in range(width)}),
        )
        named = (_without_blank_rows(batch).rename_columns(names) for batch in batches)
        data = from_batches(entry.name, named, limit)
    # In a file that `write_csv` guarded, no word is left that begins as a formula does.
    if names[:2] == ["word", "d0"] and not any(w.startswith(FORMULA_STARTS) for w in data.words):
        return dataclasses.replace(data, words=[w[_needs_guard(w) :] for w in data.words])
    return data


def _without_blank_rows(batch: Any) -> Any:
    """Spreadsheets save rows of nothing but separators."""
    import pyarrow.compute as pc

    is_filled = pc.or_(pc.not_equal(batch[0], ""), pc.not_equal(batch[1], ""))
    return batch if pc.all(is_filled).as_py() else batch.filter(is_filled)


@contextmanager
def explained(name: str) -> Iterator[None]:
    import pyarrow as pa

    try:
        yield
    except (pa.ArrowException, OSError, UnicodeError) as error:
        cause = str(error).partition("\n")[0][:120].rstrip(". ")
        cure = "Mend it, or copy it again."
        if isinstance(error, UnicodeError) or "UTF8" in cause:
            cure = 'Name its encoding, as in encoding="latin-1" (--encoding latin-1).'
        raise WordvaneError(f"{name} is not a sound table of vectors ({cause}). {cure}") from error


class _Columns(NamedTuple):
    key: int
    vector: list[int]  # one column of lists, or one for each dimension
    counts: int | None
    context: int | None


def from_batches(name: str, batches: Iterable[Any], limit: int | None) -> VectorData:
    """The vectors in Arrow's batches of rows, with any counts and output table."""
    words: list[str] = []
    counts: list[Any] = []
    tables: list[rows.Table] = []
    for batch in (batch for batch in batches if len(batch)):
        if not tables:
            columns = _choose_columns(name, batch)
        batch = batch.slice(0, limit and limit - len(words))
        keys = _keys(name, batch[columns.key])
        blocks = [np.hstack([_floats(name, batch[at], keys) for at in columns.vector])]
        blocks += [] if columns.context is None else [_floats(name, batch[columns.context], keys)]
        if not tables:
            rows.check_dim(name, dim := blocks[0].shape[1])
            tables = [rows.Table(name, dim) for _ in blocks]
        for table, block in zip(tables, blocks, strict=True):
            if block.shape[1] != dim:
                raise _uneven(name, keys[0])
            table.add(block)
        words += keys
        counts += [] if columns.counts is None else batch[columns.counts].to_pylist()
        if len(words) == limit:
            break
    matrix, *context = [table.finish() for table in tables] or [np.zeros((0, 0))]
    found = {"counts": _counts(name, counts), "context": context[0] if context else None}
    return rows.assemble(name, words, matrix, **found)


def _choose_columns(name: str, batch: Any) -> _Columns:
    names, kinds = batch.schema.names, [_kind(column.slice(0, 200)) for column in batch.columns]

    def having(*wanted: str) -> list[int]:
        return [at for at, kind in enumerate(kinds) if kind in wanted]

    def named(places: list[int], pattern: re.Pattern[str]) -> list[int]:
        return [at for at in places if pattern.fullmatch(names[at])]

    def is_unique(at: int) -> bool:
        return len(batch[at].unique()) == len(batch)

    texts, integers = having("text"), having("integer")
    unnamed, ids = named(integers, _ROW_NUMBERS_NAME), named(integers, _KEY_NAME)
    keys = named(having("text", "integer", "decimal"), _WORD_NAME)
    keys = keys or list(filter(is_unique, named(texts, _KEY_NAME)))
    keys = keys or ids or named(texts, _KEY_NAME) or texts or unnamed[:1]
    keys = keys or [at for at in integers if at == 0 and not named([0], _NUMBERED_NAME)]
    counts = named(integers, _COUNT_NAME)[:1]
    lists = having("list")
    context = [at for at in lists if names[at] == "context" and len(lists) > 1]
    lists = named(lists, _VECTOR_NAME) or [at for at in lists if at not in context]
    numbers = [at for at in having("integer", "decimal") if at not in keys + counts]
    if has_names := any(names):
        numbered = named(numbers, _NUMBERED_NAME)
        # Beside columns such as V1 and V2, others are facts about a word, such as its length.
        others = [at for at in numbers if at not in ids + unnamed]
        numbers = numbered if len(numbered) > 1 else others
    elif texts and numbers[:1] == [0] and kinds[0] == "integer" and "decimal" in kinds:
        numbers = numbers[1:]
    if len(keys) != 1 or len(lists) > 1 or not (lists or numbers):
        found = f" Its columns are {quoted(names)}." if has_names else ""
        raise WordvaneError(
            f"{name} must have one column of words or ids, and the vectors either as one column "
            f"of lists or as a column for each dimension.{found} Name the first 'word', or read "
            "the table yourself and call wordvane.Vectors(words, matrix)."
        )
    unused = [at for at in having("integer", "decimal") if at not in keys + numbers + counts]
    if not lists and (unused := [at for at in unused if at not in ids + unnamed and has_names]):
        unread = quoted(names[at] for at in unused)
        warn(f"In {name}, the columns {unread} were not read as part of the vectors.")
    return _Columns(keys[0], lists or numbers, *(next(iter(c), None) for c in (counts, context)))


def _counts(name: str, cells: list[Any]) -> Integers | None:
    if not all(re.fullmatch(r"\s*\d{1,18}\s*", str(cell)) for cell in cells):
        raise WordvaneError(f"In {name}, some counts are no whole numbers. Mend or delete them.")
    return np.array(list(map(int, cells)), np.int64) if cells else None


def _kind(column: Any) -> str:
    cells = [cell for cell in column.to_pylist() if cell not in (None, "")]
    if not cells:
        return "empty"
    if isinstance(cells[0], str):
        kinds = {
            "integer": r"\s*-?\d+\s*",
            "decimal": _NUMBER.pattern,
            "list": r"(?s)\s*[\[{(].*\d.*",
        }
        # A stray bad cell leaves a column one of numbers, so that the error can name it.
        shares = {
            k: sum(bool(re.fullmatch(p, c)) for c in cells) / len(cells) for k, p in kinds.items()
        }
        if shares["integer"] == 1:
            return "integer"
        is_numbers = shares["decimal"] > max(0.5, shares["integer"])
        return "decimal" if is_numbers else "list" if shares["list"] > 0.5 else "text"
    if isinstance(cells[0], list | dict):
        values = cells[0].get("values") if isinstance(cells[0], dict) else cells[0]
        return "list" if values and isinstance(values[0], int | float) else "other"
    return {int: "integer", float: "decimal", bytes: "text"}.get(type(cells[0]), "other")


def _keys(name: str, column: Any) -> list[str]:
    if column.null_count:
        raise WordvaneError(f"In {name}, some rows have no word. Fill them in, or delete them.")
    return list(column.cast("string").to_pylist())


def _floats(name: str, column: Any, keys: list[str]) -> Floats:
    """One column as (rows, any) float32."""
    import pyarrow as pa
    import pyarrow.compute as pc

    if pa.types.is_struct(column.type):  # Spark ML's dense vector
        column = pc.struct_field(column, "values")
    elif isinstance(column[0].as_py(), str) and column[0].as_py().lstrip()[:1] in ("[", "{", "("):
        column = pc.split_pattern_regex(pc.utf8_trim(column, "[]{}() \r\n"), r"[\s,]+")
    width = 1
    if pa.types.is_nested(column.type):
        lengths = pc.list_value_length(column).fill_null(0).to_numpy()
        if (lengths != (width := int(np.bincount(lengths).argmax()))).any():
            raise _uneven(name, keys[(lengths != width).argmax()])
        column = column.flatten()
    try:
        values = column.cast(pa.float32(), safe=False)
    except pa.ArrowInvalid:  # Spaces and decimal commas are rare, and slow to look for.
        cells = pc.replace_substring(pc.utf8_trim_whitespace(column), ",", ".")
        is_number = pc.match_substring_regex(cells, f"^{_NUMBER.pattern}$")
        if (at := pc.index(is_number, False).as_py()) >= 0:
            raise WordvaneError(
                f"In {name}, the vector of {keys[at // width]!r} holds {column[at].as_py()!r:.40}, "
                "which is not a number. Mend or delete that row."
            ) from None
        values = cells.cast(pa.float32())
    return values.to_numpy(zero_copy_only=False).reshape(len(keys), width)


def _uneven(name: str, word: str) -> WordvaneError:
    return WordvaneError(f"In {name}, the vector of {word!r} is not as long as the others.")


def write_csv(data: VectorData, file: IO[bytes]) -> None:
    check_words(data.words, "CSV")
    if data.matrix.shape[1] < 2:
        raise WordvaneError("A CSV file of one dimension would not be told from a list of scores.")
    file.write(",".join(["word", *map("d{}".format, range(data.matrix.shape[1]))]).encode() + b"\n")
    for word, values in zip(data.words, text_rows.format_rows(data.matrix, ","), strict=True):
        cell = "'" * _needs_guard(word) + word.replace('"', '""')
        file.write(b'"%b",%b\n' % (cell.encode(), values))


def _needs_guard(word: str) -> bool:
    """Whether a spreadsheet would run the word as a formula, or it looks like a guarded one."""
    return word.lstrip("'").startswith(FORMULA_STARTS)


def check_words(words: Iterable[str], format: str) -> None:
    if refused := [word[:40] for word in words if re.search("[\ud800-\udfff]", word)]:
        raise WordvaneError(
            f"{format} holds only UTF-8 text, unlike {quoted(refused, 5)}. Save as .safetensors."
        )
