"""The ways in which a table puts words in categories: by labels, by flags, by columns or rows."""

import itertools
import re
from collections import Counter
from collections.abc import Iterable

from wordvane.errors import WordvaneError, quoted
from wordvane.inputs.dictionary_files import Categories
from wordvane.inputs.tables.cells import as_number, is_gap
from wordvane.inputs.tables.untyped import Cells, Line
from wordvane.inputs.word_columns import (
    REMARK_HEADING,
    headed,
    headed_word_column,
    holds_codes,
    holds_numbers,
    usual_columns,
    word_columns,
)

_CATEGORY_HEADING = (
    r"categor(y|ies)|sentiment|polarity|emotion|group|class|label|set|topic|theme|foundation"
)
# `nearest_seed` is in the file that `Expansion.save` writes.
_NO_CATEGORY = rf"{REMARK_HEADING}|pos|part.of.speech|lemma|stem|nearest_seed"
_NO_FLAG = r".*(count|freq).*|n|id|year|length|syllables|similarity"
_OFF = re.compile(r"0(\.0)?|false|f|no|n|-(19|20)\d\d", re.I)
# Loughran and McDonald flag a word with the year that added it, or minus the year that removed it.
_ON = re.compile(r"1(\.0)?|true|t|yes|y|x|✓|(19|20)\d\d", re.I)


def table_categories(table: Cells, column: str | int | None, is_sheet: bool) -> Categories | None:
    """The categories of a table, or None if it only lists words. `column` holds the labels.

    Unless the table `is_sheet`, it may be a typed list with several words on each line.
    """
    columns, words = usual_columns(table.rows), headed_word_column(table)
    if words is None:
        chosen, others = word_columns(columns, 1)
        is_plain = not any(holds_numbers(each) or holds_codes(each) for each in columns)
        if column is None and (others or is_plain) and not _holds_labels(columns):
            return _side_by_side(table, is_sheet)
        words = chosen[0] if chosen else 0
    table = _with_header(table)
    names = table.header or [str(at + 1) for at in range(max(len(r.cells) for r in table.rows))]
    cells = {at: [row.cell(at) for row in table.rows] for at in range(len(names))}
    listed = cells.pop(words)
    flags = {
        at: flagged
        for at in cells.keys() - headed(names, _NO_FLAG)
        if (flagged := _flags(cells[at], names[at]))
    }
    if all(map(all, flags.values())):
        flags = {}
    if column is not None:
        labels = [table.index(column)]
    else:
        texts = [at for at in cells if at not in flags and not holds_numbers(cells[at])]
        texts = [at for at in texts if at not in headed(names, _NO_CATEGORY)]
        labels = [at for at in headed(names, _CATEGORY_HEADING) if at not in flags] or [
            at for at in texts if _repeats(cells[at]) and not holds_codes(cells[at])
        ]
    if labels == [words]:
        return None
    if len(labels) > 1:
        raise WordvaneError(
            f"In {table.name}, any of the columns {quoted(names[at] for at in labels)} may hold "
            "the categories. Keep one of them, and head it 'category'."
        )
    if labels and len(flags) <= 1:
        kept = next(iter(flags.values()), itertools.repeat(True))
        return _gathered(itertools.compress(zip(cells[labels[0]], listed, strict=True), kept))
    if flags and table.header:
        return {names[at]: list(itertools.compress(listed, flags[at])) for at in sorted(flags)}
    for at in cells.keys() - headed(names, _NO_FLAG):
        weights = [as_number(cell) or 0 for cell in cells[at]]
        if min(weights) < 0 < max(weights):
            raise WordvaneError(
                f"{table.name} has words with positive and with negative weights, which would be "
                "scored as one list. Replace the weights with a column headed 'category'."
            )
    return {"": list(itertools.compress(listed, *flags.values()))} if len(flags) == 1 else None


def lists_every_word_in_every_category(table: Cells) -> bool:
    """Whether rows are a word, a category and a flag, so that most of the words are not meant."""
    columns = usual_columns(table.rows)
    return (
        len(columns) == 3
        and all(_repeats(each) and not holds_numbers(each) for each in columns[:2])
        and set(_flags(columns[2], "") or ()) == {True, False}
    )


def _flags(cells: list[str], heading: str) -> list[bool] | None:
    """Which rows a column of flags marks, or None for any other column."""
    off = {cell for cell in set(cells) if is_gap(cell) or _OFF.fullmatch(cell)}
    on = set(cells) - off
    is_flags = all(_ON.fullmatch(cell) or cell.lower() == heading.lower() for cell in on)
    return [cell in on for cell in cells] if is_flags and on else None


def _repeats(cells: list[str]) -> bool:
    """Whether most cells have a value that another has too, as labels do."""
    counts = Counter(filter(None, cells))
    return 2 * sum(count for count in counts.values() if count > 1) > len(cells)


def _holds_labels(columns: list[list[str]]) -> bool:
    return len(columns) > 1 and any(map(_repeats, columns))


def _with_header(table: Cells) -> Cells:
    """The table, with its first row for a header if that alone breaks a column's pattern."""
    if table.header or len(table.rows) < 3:
        return table
    first, *rows = table.rows
    for at, cell in enumerate(first.cells):
        below = [row.cell(at) for row in rows]
        is_patterned = _flags(below, cell) or min(Counter(below).values()) > 1
        if is_patterned and cell not in below and not _flags([cell], "") and not is_gap(cell):
            return table._replace(header=first.cells, rows=rows)
    return table


def _side_by_side(table: Cells, is_sheet: bool) -> Categories | None:
    """A column of words under each name, or a row of them after each name."""
    rows = [Line(0, table.header)] * bool(table.header) + table.rows
    widths = [len(row.cells) for row in rows]
    if len(rows) < 2 or max(widths) < 2:
        return None
    has_gaps = not all(cell for row in rows for cell in row.cells)
    narrows = widths[0] == max(widths) and (has_gaps or widths == sorted(widths, reverse=True))
    if table.header or (narrows and (is_sheet or len(rows) > widths[0])):
        names = rows[0].cells
        kept = [at for at in range(len(names)) if at not in headed(names, REMARK_HEADING)]
        columns = {names[at]: [row.cell(at) for row in rows[1:]] for at in kept}
        for words in columns.values():
            while words and words[-1] in ("", "NA"):  # R fills up the shorter columns with NA.
                words.pop()
        return {name: words for name, words in columns.items() if not holds_numbers(words)}
    if is_sheet and min(widths) > 1:
        return _gathered((row.cells[0], word) for row in rows for word in row.cells[1:])
    return None


def _gathered(pairs: Iterable[tuple[str, str]]) -> Categories:
    """The words under each label. Labels that differ only in case are one."""
    spellings: dict[str, str] = {}
    categories: Categories = {}
    for label, word in pairs:
        categories.setdefault(spellings.setdefault(label.casefold(), label), []).append(word)
    return categories
