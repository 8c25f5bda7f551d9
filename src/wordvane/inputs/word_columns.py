"""A table of words: which columns hold those, and which hold numbers, codes or remarks."""

import itertools
import os
import re
from collections.abc import Sequence
from typing import Any

from wordvane.errors import WordvaneError
from wordvane.inputs.tables.cells import as_number, is_figure, is_gap
from wordvane.inputs.tables.kinds import is_table
from wordvane.inputs.tables.untyped import Cells, Line, read_cells
from wordvane.inputs.words import refusal, result_rows
from wordvane.util.results import Result

Columns = list[list[str]]

WORD_HEADING = r"(word|(dic_?)?term|token|phrase)s?"
# Only in a table with several columns is one of these a heading, and not a word of the list.
ITEM_HEADING = r"items?|(item|product)[ _.-]?id|stimul(us|i)"
REMARK_HEADING = r"(note|remark|comment|source|description|definition|example|gloss)s?"

# One letter, an id such as q17, or a part of speech.
_CODE = re.compile(
    r"[a-zA-Z]|[a-zA-Z]{0,6}[-_#]?\d[-_.\d]*|(?i:noun|verb|adj|adv|propn|adjective|adverb)"
    r"|NN[PS]*|VB[DGNPZ]?|JJ[RS]?|RB"
)
_ROWS_SAMPLED = 500


def read_spaced(source: Any, encoding: str | None, **options: Any) -> tuple[Cells, bool]:
    """A table of several columns, and whether nothing but spaces separate them."""
    table = read_cells(source, encoding=encoding, **options)
    if isinstance(source, str | os.PathLike) and all(len(r.cells) == 1 for r in table.rows[-3:]):
        return read_cells(source, encoding=encoding, spaces=True, **options), True
    return table, False


def read_rows(source: Any, name: str, encoding: str | None, **options: Any) -> Cells:
    """A table of several columns and at least one row, without its titles."""
    if not (isinstance(source, str | os.PathLike | list) or is_table(source)):
        raise refusal(source, name, "a table")
    if isinstance(source, Result):
        result_rows(source, name, ["word"])  # which refuses one that has none
    table, is_spaced = read_spaced(source, encoding, **options)
    for row in table.rows if is_spaced and len(usual_columns(table.rows)) == 2 else ():
        if not all(map(is_figure, row.cells[2:])):  # a remark, or the end of a phrase
            raise table.malformed(row, "two cells between its spaces")
    is_title = [len(row.cells) == 1 and re.match("[^:]+ ", row.cells[0]) for row in table.rows]
    if all(is_title):
        raise WordvaneError(f"{table.name} has no rows for {name}.")
    start = 0 if table.header else next(at for at, title in enumerate(is_title) if not title)
    return table._replace(rows=table.rows[start:])


def headed(names: list[str] | None, heading: str) -> list[int]:
    """The columns whose whole heading matches the regular expression, in any letter case."""
    return [at for at, name in enumerate(names or ()) if re.fullmatch(heading, name, re.I)]


def usual_columns(rows: list[Line]) -> Columns:
    """A sample of the cells of each column that half of the rows reach."""
    width = sorted(len(row.cells) for row in rows)[len(rows) // 2] if rows else 0
    full = [row.cells[:width] for row in rows if len(row.cells) >= width]
    step = -(len(full) // -_ROWS_SAMPLED) or 1
    return [list(cells) for cells in zip(*full[::step], strict=True)]


def holds_numbers(column: list[str]) -> bool:
    """Whether a column holds numbers more often than words."""
    filled = [cell for cell in column if not is_gap(cell)]
    return bool(filled) and 2 * sum(as_number(cell) is not None for cell in filled) >= len(filled)


def holds_codes(column: list[str]) -> bool:
    """Whether a column holds ids, tags, sentences or nothing, and so not the table's words."""
    codes = [not cell or bool(_CODE.fullmatch(cell)) or cell.count(" ") > 3 for cell in column]
    return 5 * sum(codes) >= 4 * len(column)


def holds_row_numbers(column: list[str]) -> bool:
    """Whether the cells are whole numbers that rise in equal steps."""
    if not all(map(str.isdecimal, column)):
        return False
    steps = {int(second) - int(first) for first, second in itertools.pairwise(column)}
    return len(steps) <= 1 and min(steps, default=1) > 0


def word_columns(columns: Columns, wanted: int) -> tuple[list[int], list[int]]:
    """The `wanted` columns that are most like words, in order; and others that may be words too.

    Labels such as a category repeat, whereas words vary, and recur in the other columns of words.
    """
    texts = [at for at, column in enumerate(columns) if not holds_numbers(column)]
    plain = [at for at in texts if not holds_codes(columns[at])]
    texts = plain if len(plain) >= wanted else texts
    values = {at: set(columns[at]) for at in texts}
    variety = {
        at: len(own) + len(own & set().union(*(values[to] for to in texts if to != at)))
        for at, own in values.items()
    }
    # The first columns are the usual place for words, so a later one must be far more varied.
    chosen = texts[:wanted]
    for at in texts[wanted:]:
        if 2 * variety[at] > 3 * variety[least := min(chosen, key=variety.__getitem__)]:
            chosen = [*(each for each in chosen if each != least), at]
    floor = min((variety[at] for at in chosen), default=0)
    return chosen, [at for at in texts if at not in chosen and 3 * variety[at] > 2 * floor]


def headed_word_column(table: Cells, prefer: Sequence[str] = ()) -> int | None:
    """The column whose heading says that it holds the words, or else None."""
    for heading in (*map(re.escape, prefer), WORD_HEADING, ITEM_HEADING):
        if found := headed(table.header, heading):
            return found[0]
    return None
