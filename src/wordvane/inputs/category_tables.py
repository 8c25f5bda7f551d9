"""The ways in which a table puts words in categories: by labels, by flags, or by columns."""

import itertools
from collections import Counter

from wordvane.errors import WordvaneError, quoted, warn
from wordvane.inputs.dictionary_files import Categories, gathered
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


def table_categories(table: Cells, is_sheet: bool) -> Categories | None:
    """The categories of a table, or None if it only lists words.

    Unless the table `is_sheet`, it may be a typed list with several words on each line.
    """
    table = _split_if_labelled(table)
    if (words := headed_word_column(table)) is None:
        top = next((row.cells for row in table.rows if len(row.cells) > 1), None)
        remarks = headed(table.header or top, REMARK_HEADING)
        filled = [list(filter(None, c)) for at, c in enumerate(table.columns) if at not in remarks]
        wordy = [cells for cells in filled if not (holds_numbers(cells) or holds_codes(cells))]
        if len(wordy) > 1 and not any(_repeats(cells, len(table.rows)) for cells in wordy):
            return _side_by_side(table, is_sheet)
        words = next(iter(word_columns(usual_columns(table.rows), 1)[0]), 0)
    table = _with_header(table)
    names = table.header or [str(at + 1) for at in range(len(table.columns))]
    cells = dict(enumerate(table.columns[: len(names)]))
    listed = cells.pop(words)
    flags = {
        at: flagged
        for at in cells.keys() - headed(names, _NO_FLAG)
        if (flagged := _flags(cells[at], names[at]))
    }
    if all(map(all, flags.values())):
        flags = {}
    texts = [at for at in cells if at not in flags and not holds_numbers(cells[at])]
    texts = [at for at in texts if at not in headed(names, _NO_CATEGORY)]
    named = [at for at in headed(names, _CATEGORY_HEADING) if at != words]
    labels = [at for at in named if at not in flags] or [
        at for at in texts if _repeats(cells[at], len(listed)) and not holds_codes(cells[at])
    ]
    if not labels and named == list(flags):  # Labels that are 0 and 1 are no flags.
        labels, flags = named, {}
    if len(labels) > 1:
        raise WordvaneError(
            f"In {table.name}, any of the columns {quoted(names[at] for at in labels)} may hold "
            "the categories. Keep one of them, and head it 'category'."
        )
    if labels and len(flags) <= 1:
        kept = next(iter(flags.values()), itertools.repeat(True))
        return gathered(itertools.compress(zip(cells[labels[0]], listed, strict=True), kept))
    if len(flags) > 1 and not table.header:
        raise WordvaneError(
            f"{table.name} has several columns of flags. Name their categories in a first row."
        )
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
        and all(_repeats(each, len(each)) and not holds_numbers(each) for each in columns[:2])
        and set(_flags(columns[2], "") or ()) == {True, False}
    )


def _split_if_labelled(table: Cells) -> Cells:
    """The table, or its lines' fields if spaces part a word from its category and its flag."""
    if any(len(row.cells) != 1 for row in table.rows):
        return table
    split = table._replace(rows=[row._replace(cells=row.cells[0].split()) for row in table.rows])
    if lists_every_word_in_every_category(split):
        return split
    if {len(row.cells) for row in split.rows} == {2}:
        labels = set(split.columns[1])
        if 1 < len(labels) <= len(split.rows) // 3 and not holds_numbers(split.columns[1]):
            raise WordvaneError(
                f"The lines of {table.name} all end in {quoted(sorted(labels))}. If those are "
                "categories, put a comma before them. If these are phrases, give them as a list."
            )
    return table


def _flag(cell: str, heading: str) -> bool | None:
    """Whether a cell marks its row, or None if it is no flag."""
    if (number := as_number(cell)) is not None:
        # Loughran and McDonald give the year that added a word, or minus the year that removed it.
        return number > 0 if number in (0, 1) or abs(number) in range(1990, 2100) else None
    if is_gap(cell) or cell.lower() in ("false", "f", "no", "n"):
        return False
    return cell.lower() in ("true", "t", "yes", "y", "x", "✓", heading.lower()) or None


def _flags(cells: list[str], heading: str) -> list[bool] | None:
    """Which rows a column of flags marks, or None for any other column."""
    meanings = {cell: _flag(cell, heading) for cell in set(cells)}
    flags = [meanings[cell] for cell in cells]
    if None in flags and False in flags and flags.count(True) > 2 * flags.count(None):
        stray = cells[flags.index(None)]
        raise WordvaneError(f"The flags of {heading!r} hold {stray!r}. Write 1 or 0 there.")
    return list(map(bool, flags)) if any(flags) and None not in flags else None


def _repeats(cells: list[str], rows: int) -> bool:
    """Whether most rows have a value that another has too, as labels do."""
    counts = Counter(cell.casefold() for cell in cells if cell)
    return 2 * sum(count for count in counts.values() if count > 1) > rows


def _with_header(table: Cells) -> Cells:
    """The table, with its first row for a header if that alone breaks a column's pattern."""
    if table.header or len(table.rows) < 3:
        return table
    first, *rows = table.rows
    for at, cell in enumerate(first.cells):
        below = [row.cell(at) for row in rows]
        is_patterned = _flags(below, cell) or min(Counter(below).values()) > 1
        if is_patterned and cell not in below and _flag(cell, "") is None:
            if not (_flags(below, cell) or headed(first.cells, _CATEGORY_HEADING)):
                warn(f"{table.name}: {quoted(first.cells)} was taken for a header.")
            return table.under_first_row()
    return table


def _side_by_side(table: Cells, is_sheet: bool) -> Categories | None:
    """A column of words under each name."""
    rows = [Line(0, table.header), *table.rows] if table.header else table.rows
    rows = list(itertools.dropwhile(lambda row: is_sheet and len(row.cells) == 1, rows))  # titles
    names, widths = rows[0].cells, [len(row.cells) for row in rows]
    has_gaps = not all(cell for row in rows for cell in row.cells)
    narrows = len(names) == max(widths) and (has_gaps or widths == sorted(widths, reverse=True))
    if len(rows) > 1 and (table.header or (narrows and (is_sheet or len(rows) > len(names)))):
        kept = [at for at, name in enumerate(names) if name and not headed([name], REMARK_HEADING)]
        # R fills up the shorter columns with NA.
        pairs = ((names[at], row.cell(at)) for at in kept for row in rows[1:])
        found = gathered(pair for pair in pairs if pair[1] not in ("", "NA"))
        return {name: words for name, words in found.items() if not holds_numbers(words)}
    if is_sheet and len(rows) > 1:
        raise WordvaneError(
            f"{table.name} has rows of several words, and it is not clear which are the names of "
            "categories. Give each category a column, or list one word in each row."
        )
    return None
