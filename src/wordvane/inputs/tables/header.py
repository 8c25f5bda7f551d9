"""Finding the header among a table's first rows, below any titles."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import zip_longest
from statistics import median_low
from typing import Any, NamedTuple

from wordvane.errors import WordvaneError
from wordvane.inputs.tables.cells import counts_up, is_figure, is_gap, is_word
from wordvane.inputs.tables.columns import Heading, matches

LINES_SAMPLED = 200
TOTAL = re.compile(
    r"(?i)\s*((grand |sub-?)?total[es]?|totaal|sum|summe|somme|mean|average|avg|count|insgesamt"
    r"|gesamt(ergebnis)?|итого|всего|合計|合计|总计|總計|합계|المجموع)\s*:?\s*"
)

Rows = Sequence[list[str]]

_MOST_TITLE_ROWS = 50
_DIGIT = re.compile(r"\d")
_UNITS = re.compile(r"[(\[].{1,20}[)\]]|[-%$€£]")


class Sought(NamedTuple):
    """What is known of a header beforehand."""

    header: bool | int | None = None  # whether there is one, or its row from 1, if the user says
    names: Sequence[Any] = ()  # columns that it must have
    headings: Sequence[str] = ()  # or regular expressions that its cells may match


class Layout(NamedTuple):
    """How a table's first rows divide."""

    titles: Rows
    header: list[str] | None  # None if nothing shows that there is one
    skip: int  # the rows, or in text the lines, above the data
    rows: Rows  # the first rows of data
    is_named: bool = False  # whether the header has the names that were sought
    is_guess: bool = False  # whether its last row may be data after all
    has_figures: bool = False  # whether a column holds numbers or dates, by which a header shows
    separator: str = ""

    @property
    def width(self) -> int:
        return len(self.header) if self.header else max(map(len, self.rows), default=0)


def checked_header(header: Any) -> bool | int | None:
    if header is None or header is False or (isinstance(header, int) and header > 0):
        return header
    raise WordvaneError(f"header must be True, False or a row's number from 1, not {header!r}.")


def cell_at(row: Sequence[str], at: int) -> str:
    return row[at] if at < len(row) else ""


def extent(row: Sequence[str]) -> int:
    """The number of cells up to the last that is filled."""
    return next((at for at in range(len(row), 0, -1) if row[at - 1]), 0)


def usual_extent(rows: Rows) -> int:
    return median_low([extent(row) for row in rows if any(row)] or [0])


def find_header(rows: Rows, sought: Sought) -> Layout:
    """The first row that can be the header and has the sought names, or else stands over figures.

    `rows` are the first rows, blank ones too, with their cells stripped.
    """
    filled = [at for at, row in enumerate(rows) if any(row)]
    lower_half = [rows[at] for at in filled[len(filled) // 2 :]]
    figures, width = _columns_of_figures(lower_half), usual_extent(lower_half)
    if sought.header is False or not filled:
        return Layout([], None, 0, [rows[at] for at in filled], has_figures=bool(figures))
    if not isinstance(sought.header, bool | None):
        return _header_at(rows, min(sought.header, len(rows)) - 1, figures, sought)
    places = [at for at in filled[:_MOST_TITLE_ROWS] if _is_below_titles(rows, at, figures)]
    possible = [_header_at(rows, at, figures, sought) for at in places]
    spanning = [each for each in possible if extent(each.header or []) >= width]
    named = [each for each in [*spanning, *possible] if each.is_named]
    evident = [each for each in spanning if _is_evident(each, figures)]
    set_apart = [each for each in evident if each.titles and not any(each.titles[-1])]
    best = [*named, *reversed(set_apart), *evident, *spanning, *possible][0]
    if named or evident or sought.header:
        return best
    start = next(at for at in filled if not figures or _has_figure(rows[at], figures))
    start = min(start, len(best.titles))
    data = [rows[at] for at in filled if at >= start]
    return Layout(rows[:start], None, start, data, has_figures=bool(figures))


def _columns_of_figures(rows: Rows) -> list[int]:
    votes: Counter[int] = Counter()
    for row in [row for row in rows[:_MOST_TITLE_ROWS] if not TOTAL.fullmatch(row[0])] or rows[:1]:
        votes.update({at: 1 if is_figure(c) else -1 for at, c in enumerate(row) if not is_gap(c)})
    return [at for at, vote in votes.items() if vote >= 0]


def _has_figure(row: list[str], figures: list[int]) -> bool:
    return any(is_figure(cell_at(row, at)) for at in figures)


def _count_words(row: list[str], figures: list[int]) -> int:
    """How many of the columns of figures have words in this row."""
    return sum(is_word(cell_at(row, at)) for at in figures)


def _is_below_titles(rows: Rows, at: int, figures: list[int]) -> bool:
    """Whether the rows above are narrower, or set apart by a blank row, or free of figures."""
    above = [row for row in rows[:at] if any(row)]
    if extent(rows[at]) == 1:
        return all(extent(row) == 1 and " " in row[0] for row in above)
    if not above or not any(rows[at - 1]) or extent(rows[at]) > max(map(extent, above)):
        return True
    return bool(_count_words(rows[at], figures)) and not any(_has_figure(r, figures) for r in above)


def _header_at(rows: Rows, at: int, figures: list[int], sought: Sought) -> Layout:
    names, skip = rows[at], at + 1
    below = [*rows[skip : skip + 20], []]
    may_guess, is_guess = isinstance(sought.header, bool | None), False
    if _lacks_a_cell(names, list(filter(any, below))):
        names = ["", *names]
    elif any(marks := [cell_at(row, 0).startswith('{"ImportId"') for row in below[:2]]):
        skip += marks.index(True) + 1  # Qualtrics adds the questions, and their ids.
    elif may_guess and _names_groups(names, below[0], figures):
        names, skip = _joined(names, below[0]), skip + 1
    elif figures and any(below[0]) and all(map(_UNITS.fullmatch, filter(None, below[0]))):
        skip += 1
    elif may_guess and _holds_questions(names, below, figures):
        skip, is_guess = skip + 1, True
    data, is_named = list(filter(any, rows[skip:])), _has_names(names, figures, sought)
    return Layout(rows[:at], names, skip, data, is_named, is_guess, bool(figures))


def _has_names(row: list[str], figures: list[int], sought: Sought) -> bool:
    if not sought.headings:
        return bool(sought.names) and all(matches(name, row) for name in sought.names)
    # "word,5" is a word with its count, but "word,1,2" has the numbers of raters.
    numbers = list(filter(is_figure, row))
    if _has_figure(row, figures) and not _count_words(row, figures):
        return len(numbers) > 1 and counts_up(numbers) and _has_names(row, [], sought)
    return all(any(re.fullmatch(each, cell, re.I) for cell in row) for each in sought.headings)


def _lacks_a_cell(names: list[str], below: Rows) -> bool:
    """Whether the rows below are numbered, and one cell wider, as R's write.table writes them."""
    numbers = {row[0] for row in below if len(row) == len(names) + 1 and row[0].isdecimal()}
    is_title = len(names) == 1 and " " in names[0]
    return 0 < len(below) == len(numbers) and not (is_title or is_figure(cell_at(names, 0)))


def _holds_questions(names: list[str], below: Rows, figures: list[int]) -> bool:
    """Whether the first row below a header describes the columns, as a survey's questions do.

    One odd cell may be an answer, so it takes two: words over figures, a name spelled out, as in
    `Start Date` under `StartDate`, or the only question under a code such as `Q1`.
    """
    row, *others = below
    words = _count_words(row, figures)
    is_over_several = len(figures) > 1 and words > 0 and (words == len(figures) or not row[0])
    signs = 2 if is_over_several else min(words, 1)
    for at, (name, cell) in enumerate(zip(names, row, strict=False)):
        is_spelled_out = " " in cell and cell.replace(" ", "").lower() == name.lower()
        is_only_question = "?" in cell and not any("?" in cell_at(each, at) for each in others)
        is_code = at in figures or re.fullmatch(r"[A-Za-z]{1,3}\d[\w.]*", name)
        signs += is_spelled_out or bool(is_only_question and is_code and any(others))
    return signs > 1 and not _has_figure(row, figures)


def _names_groups(upper: list[str], lower: list[str], figures: list[int]) -> bool:
    """Whether the upper row names groups of columns, and the lower one the columns in them."""
    inner = [at for at in figures if any(upper[:at])]
    gaps = [at for at in inner if cell_at(upper, at) in ("", cell_at(upper, at - 1))]
    has_groups = len(set(filter(None, upper))) > 1
    return has_groups and _count_words(lower, gaps) > 0 and not _has_figure(lower, figures)


def _joined(upper: list[str], lower: list[str]) -> list[str]:
    """Each column's own name, with its group's before it where others have the same."""
    names: list[str] = []
    group = ""
    for above, own in zip_longest(upper, lower, fillvalue=""):
        is_first = above not in ("", group)
        group = above or group
        both = f"{group} {own}".strip() if own not in ("", group) else own or above
        name = Heading(own if own and lower.count(own) == 1 else both)
        name.aliases = (both, group) if is_first else (both,)
        names.append(name)
    return names


def _is_evident(layout: Layout, figures: list[int]) -> bool:
    """Whether a row has words over figures, or the names that programs give unnamed columns."""
    row, below = layout.header or [], layout.rows
    if figures and below and _is_like(row, below[0]):
        return False
    if not below or _count_words(row, figures) or layout.skip > len(layout.titles) + 1:
        return bool(below)
    if not row[0] and all(other[0].isdecimal() for other in below):  # pandas' index
        return True
    numbers = [re.sub(r"^([VX]|Var|column_)(?=\d)", "", cell) for cell in row if cell]
    has_other_cells = not all(cell.isdecimal() for cell in below[0] if cell)
    return counts_up(numbers) and (numbers[0] not in row or (numbers[0] == "0" and has_other_cells))


def _is_like(row: list[str], below: list[str]) -> bool:
    """Whether a row is data like the next: both are one word, or have long figures of one shape.

    So a list may end in numbers, and a log's first item may be 85123A among numbers.
    """
    if len(row) == 1:
        return is_word(below[0])
    return any(
        len(own) > len("2020") and is_figure(own) and _DIGIT.sub("0", own) == _DIGIT.sub("0", other)
        for own, other in zip(row, below, strict=False)
    )
