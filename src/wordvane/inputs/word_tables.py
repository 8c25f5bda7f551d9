"""The words of a file or table: one of its columns, or every cell of a typed list."""

import os
import re
from collections.abc import Sequence
from typing import Any

from wordvane.errors import WordvaneError, quoted, warn
from wordvane.inputs.category_tables import lists_every_word_in_every_category, table_categories
from wordvane.inputs.dictionary_files import read_dictionary_file
from wordvane.inputs.tables.cells import as_number
from wordvane.inputs.tables.untyped import Cells, read_cells
from wordvane.inputs.word_columns import (
    ITEM_HEADING,
    WORD_HEADING,
    headed,
    headed_word_column,
    holds_codes,
    holds_numbers,
    usual_columns,
    word_columns,
)
from wordvane.io.decoding import suffix

_LIST_MARK = re.compile(r"([-*•]|\d+[.)]) +")


def stored_words(
    source: Any, prefer: Sequence[str], vocabulary: Sequence[str], phrases: bool, encoding: str
) -> list[str]:
    """`as_words`, for a file or a table."""
    found = read_list(source, encoding, prefer)
    if isinstance(found, Cells):
        if not lists_every_word_in_every_category(found):
            return listed_words(found, prefer, vocabulary, phrases)
        found = table_categories(found, is_sheet=True) or {}
    if len(found) != 1:
        name = source if isinstance(source, str | os.PathLike) else "The table"
        raise WordvaneError(
            f"{name} has the categories {quoted(found)}, where one list of words is wanted. "
            "Give the words of one category."
        )
    return list(dict.fromkeys(filter(None, *found.values())))


def read_list(
    source: Any, encoding: str, named: Sequence[str] = ()
) -> Cells | dict[str, list[str]]:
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


def listed_words(
    table: Cells, prefer: Sequence[str] = (), vocabulary: Sequence[str] = (), phrases: bool = False
) -> list[str]:
    """The distinct entries of a table's column of words, or of all its cells if it is a list."""
    if not table.header and all(len(row.cells) == 1 for row in table.rows):
        table = _without_r_heading(table if phrases else _split_at_spaces(table))
    if (at := _word_column(table, prefer, vocabulary)) is not None:
        words = [row.cell(at) for row in table.rows]
    else:
        words = [cell for row in table.rows for cell in row.cells]
        if len(words) > 1 and all(map(_LIST_MARK.match, words)):
            words = [_LIST_MARK.sub("", word, count=1) for word in words]
    gaps = ("", "NA") if table.header == ["x"] else ("",)  # as R writes one
    return list(dict.fromkeys(word for word in words if word not in gaps))


def _word_column(table: Cells, prefer: Sequence[str], vocabulary: Sequence[str]) -> int | None:
    """The column of words, or None if they are a list with several on a line.

    Columns of which the vocabulary knows nothing are out. Of the rest, a heading decides, and then
    the content. Ids that are integers stand before the numbers that describe them.
    """
    columns = usual_columns(table.rows)
    if not table.header and (len(table.rows) < 2 or len(columns) < 2):
        return None
    known = {cell.lower() for column in columns for cell in column}
    known.intersection_update(map(str.lower, vocabulary if len(columns) > 1 else ()))
    places = [at for at, cells in enumerate(columns) if known & set(map(str.lower, cells))]
    places = places or list(range(len(columns)))
    if (at := headed_word_column(table, prefer)) is not None and (at in places or not known):
        return at
    chosen, others = word_columns([columns[at] for at in places], 1)
    is_even = not any(holds_numbers(cells) or holds_codes(cells) for cells in columns)
    are_ids = not chosen and all(cell.isdecimal() for cells in columns for cell in cells)
    if not table.header and len(places) == len(columns) and (is_even or (are_ids and not known)):
        return None
    if others:
        firsts = table.header or table.rows[0].cells
        raise WordvaneError(
            f"{table.name} has the columns {quoted(firsts, 12)}, and it is not clear which holds "
            "the words. Head that one 'word' or 'item', or give it alone."
        )
    return places[chosen[0] if chosen else 0]


def _without_r_heading(table: Cells) -> Cells:
    """R heads a lone column with x."""
    first, *words = [row.cells[0] for row in table.rows] or [""]
    if first == "x" and min(map(len, words), default=0) > 1:
        warn(f"{table.name}: 'x' was taken for a heading.")
        return table._replace(header=["x"], rows=table.rows[1:])
    return table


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
