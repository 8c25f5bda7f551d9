"""The words of a file or table: one of its columns, or every cell of a typed list."""

import os
import re
from collections.abc import Sequence
from typing import Any

from wordvane.errors import WordvaneError, quoted, warn
from wordvane.inputs.category_tables import lists_every_word_in_every_category, table_categories
from wordvane.inputs.dictionary_files import read_dictionary_file
from wordvane.inputs.tables.cells import as_number
from wordvane.inputs.tables.columns import find_column
from wordvane.inputs.tables.untyped import Cells, read_cells
from wordvane.inputs.word_columns import (
    ITEM_HEADING,
    WORD_HEADING,
    headed,
    headed_word_column,
    holds_codes,
    holds_numbers,
    usual_columns,
    word_column,
)
from wordvane.io.decoding import suffix

_LIST_MARK = re.compile(r"([-*•]|\d+[.)]) +")


def stored_words(
    source: Any,
    column: str | int | None,
    prefer: Sequence[str],
    vocabulary: Sequence[str] | None,
    phrases: bool,
    encoding: str,
) -> list[str]:
    """`as_words`, for a file or a table."""
    found = read_list(source, encoding, [*prefer, column] if isinstance(column, str) else prefer)
    name = found.name if isinstance(found, Cells) else str(source)
    if isinstance(found, Cells):
        if not lists_every_word_in_every_category(found):
            at = _known_column(found, prefer, vocabulary) if column is None else found.index(column)
            if at is None:
                return listed_words(found, prefer, phrases)
            return _distinct([row.cell(at) for row in found.rows])
        found = table_categories(found, None, is_sheet=True) or {}
    if column is None and len(found) != 1:
        raise WordvaneError(
            f"{name} has the categories {quoted(found)}, where one list of words is wanted. "
            "Give the words of one category."
        )
    at = 0 if column is None else find_column(list(found), column, name)
    return _distinct(list(found.values())[at])


def read_list(source: Any, encoding: str, named: Sequence[str]) -> Cells | dict[str, list[str]]:
    """The cells of a file or table of words, or the categories of a dictionary's own format."""
    is_file = isinstance(source, str | os.PathLike)
    if is_file and (found := read_dictionary_file(source, encoding)) is not None:
        return found
    headings = "|".join([*map(re.escape, named), WORD_HEADING])
    table = read_cells(source, headings=[headings], encoding=encoding)
    if not table.header and len(usual_columns(table.rows)) > 1:
        other = read_cells(source, headings=[ITEM_HEADING], encoding=encoding)
        table = other if other.header else table
    is_typed = suffix(table.name) == ".txt" and not table.is_certain
    if is_typed and table.header and len(table.header) == 1 and headed(table.header, WORD_HEADING):
        warn(f"{table.name}: {table.header[0]!r} was taken for a heading.")
    if not table.rows:
        raise WordvaneError(f"{table.name} lists no words. Put one word on each line.")
    return table


def listed_words(table: Cells, prefer: Sequence[str] = (), phrases: bool = False) -> list[str]:
    """The distinct entries of a table's column of words, or of all its cells if it is a list."""
    if not table.header and all(len(row.cells) == 1 for row in table.rows):
        table = _without_r_heading(table if phrases else _split_at_spaces(table))
    columns = usual_columns(table.rows)
    others = sum(holds_numbers(column) or holds_codes(column) for column in columns)
    if table.header or (
        len(table.rows) > 1 and (0 < others < len(columns) or _is_weighted(columns))
    ):
        at = word_column(table, prefer)
        words = [row.cell(at) for row in table.rows]
    else:
        words = [cell for row in table.rows for cell in row.cells]
        if len(words) > 1 and all(map(_LIST_MARK.match, words)):
            words = [_LIST_MARK.sub("", word, count=1) for word in words]
    is_from_r = table.header == ["x"]
    return _distinct([word for word in words if not (is_from_r and word == "NA")])


def _distinct(words: list[str]) -> list[str]:
    return list(dict.fromkeys(filter(None, words)))


def _known_column(
    table: Cells, prefer: Sequence[str], vocabulary: Sequence[str] | None
) -> int | None:
    """The column that the vocabulary knows, if it leaves others that it does not.

    A heading comes first, and then the columns' order, since amounts may be ids by chance.
    """
    columns = usual_columns(table.rows)
    if not vocabulary or len(columns) < 2 or (len(table.rows) < 2 and not table.header):
        return None
    cells = {form for column in columns for cell in column for form in (cell, cell.lower())}
    known = cells.intersection(vocabulary)
    counts = [sum(c in known or c.lower() in known for c in set(column)) for column in columns]
    if (at := headed_word_column(table, prefer)) is not None and counts[at : at + 1] != [0]:
        return None
    likely = [at for at, count in enumerate(counts) if 2 * count >= max(counts) > 0]
    texts = [at for at in likely if not holds_numbers(columns[at])]
    if texts and (len(texts) > 1 or not (table.header or 0 in counts)):
        return None
    return (texts or likely)[0] if likely else None


def _without_r_heading(table: Cells) -> Cells:
    """R heads a lone column with x."""
    first, *rows = table.rows or [None]
    if first and first.cells == ["x"] and rows and min(len(row.cells[0]) for row in rows) > 1:
        warn(f"{table.name}, line {first.number}: 'x' was taken for a heading.")
        return table._replace(header=["x"], rows=rows)
    return table


def _is_weighted(columns: list[list[str]]) -> bool:
    """Whether ids stand beside fractions, which cannot be ids."""
    fractions = [any((as_number(cell) or 0) % 1 for cell in column) for column in columns]
    return any(fractions) and not all(fractions)


def _split_at_spaces(table: Cells) -> Cells:
    """Lines of one cell, without remarks, and split if they are one line or words with numbers."""
    rows = [row._replace(cells=[re.sub(r"\s+# .*", "", row.cells[0])]) for row in table.rows]
    rows = [row for row in rows if not re.match(r"#\S* +[^#\s]", row.cells[0])]
    split = [row._replace(cells=row.cells[0].split()) for row in rows]
    scored = [
        len(row.cells) > 1 and all(as_number(c) is not None for c in row.cells[1:]) for row in split
    ]
    if sum(scored) > 1 and all(scored[1:]):
        return table._replace(rows=split[not scored[0] :])
    return table._replace(rows=split if len(rows) == 1 else rows)
