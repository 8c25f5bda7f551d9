"""Dictionaries: lists of words and stems, each under its category's name."""

import itertools
from collections import Counter
from collections.abc import Mapping
from typing import Any

from wordvane.errors import WordvaneError, quoted, warn
from wordvane.inputs import word_tables
from wordvane.inputs.dictionary_files import Categories, gathered
from wordvane.inputs.tables.cells import as_number
from wordvane.inputs.tables.kinds import is_table, is_table_path
from wordvane.inputs.tables.reading import Cells, Line
from wordvane.inputs.word_tables import (
    REMARK_HEADING,
    as_flag,
    headed,
    holds_codes,
    holds_numbers,
    repeats,
)
from wordvane.inputs.words import as_words, is_path
from wordvane.util.results import Result

_CATEGORY_HEADING = (
    r"categor(y|ies)|sentiment|polarity|emotion|group|class|label|set|topic|theme|foundation"
)
# `nearest_seed` is in the file that `Expansion.save` writes.
_NO_CATEGORY = rf"{REMARK_HEADING}|pos|part.of.speech|lemma|stem|nearest_seed"
_NO_FLAG = r".*(count|freq).*|n|id|year|length|syllables|similarity"


def as_dictionary(source: Any, name: str = "dictionary", *, unnamed: str = "") -> Categories:
    """Each category's entries, from a mapping, a file or a table. Stems are left as they are.

    Words without a category stand under `unnamed`.
    """
    if isinstance(source, Mapping):
        found = _mapped(source, name)
    elif is_path(source) or (is_table(source) and not isinstance(source, Result)):
        found = _stored(source)
    else:
        found = {"": as_words(source, name)}
    categories = {
        category or unnamed: list(dict.fromkeys(filter(None, map(str.strip, words))))
        for category, words in found.items()
    }
    empty = [category for category, words in categories.items() if not words]
    if empty or not categories:
        where = f" for {quoted(empty)}" if any(empty) else ""
        raise WordvaneError(f"{name} has no words{where}. Give it at least one.")
    return categories


def _mapped(source: Mapping[Any, Any], name: str) -> Categories:
    """A mapping's lists. The name of a list within a list is joined to that of the outer one."""
    categories: Categories = {}
    for key, value in source.items():
        if isinstance(value, int | float):
            raise WordvaneError(
                f"{name} must map each name to its words, but has the number {value} for {key!r}. "
                f"Write {{{key!r}: [...]}}, or give list(mapping) if its keys are the words."
            )
        inner = as_dictionary(value, f"{name}[{key!r}]")
        is_one = len(inner) == 1 and not isinstance(value, Mapping)
        for category, words in inner.items():
            categories[str(key) if is_one or not category else f"{key}.{category}"] = words
    return categories


def _stored(source: Any) -> Categories:
    table = word_tables.read_list(source, "utf-8")
    if not isinstance(table, Cells):
        return table
    _refuse_labels_after_spaces(table)
    words = word_tables.headed_word_column(table)
    if words is None and _has_lists_side_by_side(table):
        found = _by_columns(table, is_sheet=not is_path(source) or is_table_path(source))
    else:
        chosen, _ = word_tables.word_columns(word_tables.usual_columns(table.rows), 1)
        found = _by_rows(_with_header(table), next(iter(chosen), 0) if words is None else words)
    return found or {"": word_tables.listed_words(table)}


def _refuse_labels_after_spaces(table: Cells) -> None:
    lines = [" ".join(row.cells).split() for row in table.rows]
    if len(table.columns) == 1 and set(map(len, lines)) == {2}:
        labels = sorted({label for _, label in lines})
        if 1 < len(labels) <= len(lines) // 3 and not holds_numbers(labels):
            raise WordvaneError(
                f"The lines of {table.name} all end in {quoted(labels)}. If those are "
                "categories, put a comma before them. If these are phrases, give them as a list."
            )


def _has_lists_side_by_side(table: Cells) -> bool:
    top = next((row.cells for row in table.rows if len(row.cells) > 1), None)
    remarks = headed(table.header or top, REMARK_HEADING)
    filled = [list(filter(None, c)) for at, c in enumerate(table.columns) if at not in remarks]
    wordy = [cells for cells in filled if not (holds_numbers(cells) or holds_codes(cells))]
    return len(wordy) > 1 and not any(repeats(cells, len(table.rows)) for cells in wordy)


def _by_columns(table: Cells, is_sheet: bool) -> Categories | None:
    """A column of words under each name. Unless it `is_sheet`, it may be one typed list."""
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


def _by_rows(table: Cells, words: int) -> Categories | None:
    """A column of `words`, beside one of labels or some of flags. None if there are neither."""
    names = table.header or [str(at + 1) for at in range(len(table.columns))]
    cells = dict(enumerate(table.columns[: len(names)]))
    listed = cells.pop(words)
    marking = sorted(cells.keys() - headed(names, _NO_FLAG))
    flags = {at: found for at in marking if (found := _flags(cells[at], names[at]))}
    if all(map(all, flags.values())):
        flags = {}
    texts = [at for at in cells if at not in flags and not holds_numbers(cells[at])]
    texts = [at for at in texts if at not in headed(names, _NO_CATEGORY)]
    named = [at for at in headed(names, _CATEGORY_HEADING) if at != words]
    labels = [at for at in named if at not in flags] or [
        at for at in texts if repeats(cells[at], len(listed)) and not holds_codes(cells[at])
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
        return {names[at]: list(itertools.compress(listed, flags[at])) for at in flags}
    for at in marking:
        weights = [as_number(cell) or 0 for cell in cells[at]]
        if min(weights) < 0 < max(weights):
            raise WordvaneError(
                f"{table.name} has words with positive and with negative weights, which would be "
                "scored as one list. Replace the weights with a column headed 'category'."
            )
    return {"": list(itertools.compress(listed, *flags.values()))} if len(flags) == 1 else None


def _flags(cells: list[str], heading: str) -> list[bool] | None:
    """Which rows a column of flags marks, or None for any other column."""
    meanings = {cell: as_flag(cell, heading) for cell in set(cells)}
    flags = [meanings[cell] for cell in cells]
    if None in flags and False in flags and flags.count(True) > 2 * flags.count(None):
        stray = cells[flags.index(None)]
        raise WordvaneError(f"The flags of {heading!r} hold {stray!r}. Write 1 or 0 there.")
    return list(map(bool, flags)) if any(flags) and None not in flags else None


def _with_header(table: Cells) -> Cells:
    """The table, with its first row for a header if that alone breaks a column's pattern."""
    if table.header or len(table.rows) < 3:
        return table
    first, *rows = table.rows
    for at, cell in enumerate(first.cells):
        below = [row.cell(at) for row in rows]
        is_patterned = _flags(below, cell) or min(Counter(below).values()) > 1
        if is_patterned and cell not in below and as_flag(cell) is None:
            if not (_flags(below, cell) or headed(first.cells, _CATEGORY_HEADING)):
                warn(f"{table.name}: {quoted(first.cells)} was taken for a header.")
            return table.under_first_row()
    return table
