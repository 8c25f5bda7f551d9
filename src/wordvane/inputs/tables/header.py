"""Finding the header among a table's first rows, below any titles."""

import re
from collections import Counter
from collections.abc import Sequence
from statistics import median_low
from typing import Any, NamedTuple

from wordvane.errors import WordvaneError
from wordvane.inputs.tables.cells import TOTAL, counts_up, is_figure, is_gap
from wordvane.inputs.tables.columns import Heading, matches

MOST_TITLE_ROWS = 50

Rows = Sequence[list[str]]

_UNITS = re.compile(r"[(\[].{1,20}[)\]]|[-%$€£]")


class Sought(NamedTuple):
    """What is known of a header beforehand."""

    header: bool | int | None = None  # whether there is one, or its row from 1, if the user says
    names: Sequence[Any] = ()  # columns that it must have
    headings: Sequence[str] = ()  # or regular expressions that its cells may match


class Header(NamedTuple):
    names: list[str] | None  # None if nothing shows that there is a header
    start: int  # the rows above this one are titles
    stop: int  # the data begin here
    is_named: bool = False  # whether it has the names that were sought
    has_figures: bool = False  # whether a column holds numbers or dates, by which a header shows
    is_guess: bool = False  # whether its last row may be data after all


def checked_header(header: Any) -> bool | int | None:
    if header is None or header is False or (isinstance(header, int) and header > 0):
        return header
    raise WordvaneError(f"header must be True, False or a row's number from 1, not {header!r}.")


def extent(row: Sequence[str]) -> int:
    """The number of cells up to the last that is filled."""
    return next((at for at in range(len(row), 0, -1) if row[at - 1]), 0)


def usual_extent(rows: Rows) -> int:
    return median_low([extent(row) for row in rows if any(row)] or [0])


def find_header(rows: Rows, sought: Sought) -> Header:
    """The first row that can be the header and has the sought names, or else stands over figures.

    `rows` are the first rows, blank ones too, with their cells stripped.
    """
    filled = [at for at, row in enumerate(rows) if any(row)]
    figures = _columns_of_figures([rows[at] for at in filled[len(filled) // 2 :]])
    if sought.header is False or not filled:
        return Header(None, 0, 0, has_figures=bool(figures))
    if not isinstance(sought.header, bool | None):
        return _header_at(rows, min(sought.header, len(rows)) - 1, figures, sought)
    width = usual_extent([rows[at] for at in filled[len(filled) // 2 :]])
    possible = [
        _header_at(rows, at, figures, sought)
        for at in filled[:MOST_TITLE_ROWS]
        if _is_below_titles(rows, at, figures)
    ]
    spanning = [each for each in possible if extent(each.names or []) >= width]
    if named := next((each for each in [*spanning, *possible] if each.is_named), None):
        return named
    evident = [each for each in spanning if _is_evident(rows, each, figures)]
    if evident:
        set_apart = [each for each in evident if each.start and not any(rows[each.start - 1])]
        return set_apart[-1] if set_apart else evident[0]
    first = next(iter(spanning), possible[0])
    if sought.header:
        return first
    start = next(at for at in filled if not figures or _has_figure(rows[at], figures))
    start = min(start, first.start)
    return Header(None, start, start, has_figures=bool(figures))


def _cell(row: list[str], at: int) -> str:
    return row[at] if at < len(row) else ""


def _columns_of_figures(rows: Rows) -> list[int]:
    votes: Counter[int] = Counter()
    for row in [row for row in rows[:MOST_TITLE_ROWS] if not TOTAL.fullmatch(row[0])] or rows[:1]:
        votes.update({at: 1 if is_figure(c) else -1 for at, c in enumerate(row) if not is_gap(c)})
    return [at for at, vote in votes.items() if vote >= 0]


def _has_figure(row: list[str], figures: list[int]) -> bool:
    return any(is_figure(_cell(row, at)) for at in figures)


def _count_words(row: list[str], figures: list[int]) -> int:
    """How many of the columns of figures have words in this row."""
    return sum(not (is_gap(cell := _cell(row, at)) or is_figure(cell)) for at in figures)


def _is_below_titles(rows: Rows, at: int, figures: list[int]) -> bool:
    """Whether the rows above are narrower, or set apart by a blank row, or free of figures."""
    above = [row for row in rows[:at] if any(row)]
    if extent(rows[at]) == 1:
        return all(extent(row) == 1 and " " in row[0] for row in above)
    if not above or not any(rows[at - 1]) or extent(rows[at]) > max(map(extent, above)):
        return True
    return bool(_count_words(rows[at], figures)) and not any(_has_figure(r, figures) for r in above)


def _header_at(rows: Rows, at: int, figures: list[int], sought: Sought) -> Header:
    names, stop = rows[at], at + 1
    below = [*rows[stop : stop + 2], [], []]
    is_stated, is_guess = not isinstance(sought.header, bool | None), False
    if _lacks_a_cell(names, [row for row in rows[stop : stop + 20] if any(row)]):
        names = ["", *names]
    elif any(marks := [_cell(row, 0).startswith('{"ImportId"') for row in below]):
        stop += marks.index(True) + 1  # Qualtrics adds the questions, and their ids.
    elif not is_stated and _names_groups(names, below[0], figures):
        names, stop = _joined(names, below[0]), stop + 1
    elif figures and any(below[0]) and all(map(_UNITS.fullmatch, filter(None, below[0]))):
        stop += 1
    elif not is_stated and _holds_questions(names, rows[stop : stop + 20], figures):
        stop, is_guess = stop + 1, True
    if sought.names:
        is_named = all(matches(name, names) for name in sought.names)
    else:  # "word,5" is a word with its count.
        is_data = _has_figure(names, figures) and not _count_words(names, figures)
        is_named = bool(sought.headings) and not (is_data and not _is_numbered(names))
        is_named &= all(any(re.fullmatch(h, n, re.I) for n in names) for h in sought.headings)
    return Header(names, at, stop, is_named, bool(figures), is_guess)


def _lacks_a_cell(names: list[str], below: Rows) -> bool:
    """Whether the rows below are numbered, and one cell wider, as R's write.table writes them."""
    is_wider = bool(below) and all(len(row) == len(names) + 1 for row in below)
    is_title = len(names) == 1 and " " in names[0]
    return is_wider and not is_title and counts_up([row[0] for row in below])


def _holds_questions(names: list[str], below: Rows, figures: list[int]) -> bool:
    """Whether the first row below a header describes the columns, as a survey's questions do.

    One odd cell may be an answer, so it takes two: words over figures, a name spelled out, as in
    `Start Date` under `StartDate`, or the only question under a code such as `Q1`.
    """
    if not below or _has_figure(row := below[0], figures):
        return False
    words = _count_words(row, figures)
    if len(figures) > 1 and (words == len(figures) or (words and not row[0])):
        return True
    signs = int(words > 0)
    for at, (name, cell) in enumerate(zip(names, row, strict=False)):
        is_spelled_out = (
            cell != name and " " in cell and cell.replace(" ", "").lower() == name.lower()
        )
        is_only_question = "?" in cell and not any("?" in _cell(each, at) for each in below[1:])
        is_code = at in figures or re.fullmatch(r"[A-Za-z]{1,3}\d[\w.]*", name)
        signs += is_spelled_out or bool(is_only_question and is_code and below[1:])
    return signs > 1


def _names_groups(upper: list[str], lower: list[str], figures: list[int]) -> bool:
    """Whether the upper row names groups of columns, and the lower one the columns in them."""
    first = next(at for at, cell in enumerate([*upper, "end"]) if cell)
    gaps = [at for at in figures if at > first and _cell(upper, at) in ("", _cell(upper, at - 1))]
    has_groups = len(set(filter(None, upper))) > 1
    return has_groups and _count_words(lower, gaps) > 0 and not _has_figure(lower, figures)


def _joined(upper: list[str], lower: list[str]) -> list[str]:
    """Each column's own name, with its group's before it where others have the same."""
    names: list[str] = []
    group = ""
    for at in range(max(len(upper), len(lower))):
        own, above = _cell(lower, at), _cell(upper, at)
        is_first = above not in ("", group)
        group = above or group
        both = f"{group} {own}".strip() if own not in ("", group) else own or above
        name = Heading(own if own and lower.count(own) == 1 else both)
        name.aliases = (both, group) if is_first else (both,)
        names.append(name)
    return names


def _is_numbered(names: list[str]) -> bool:
    """Whether the names that are numbers count up, as those of raters or dimensions do."""
    numbers = [name for name in names if is_figure(name)]
    return len(numbers) > 1 and counts_up(numbers)


def _is_evident(rows: Rows, header: Header, figures: list[int]) -> bool:
    """Whether a row has words over figures, or the names that programs give unnamed columns."""
    row, below = header.names or [], [row for row in rows[header.stop :] if any(row)]
    if not below or _count_words(row, figures) or header.stop > header.start + 1:
        return bool(below)
    if not row[0] and all(other[0].isdecimal() for other in below):  # pandas' index
        return True
    numbers = [re.sub(r"^([VX]|Var|column_)(?=\d)", "", cell) for cell in row if cell]
    if numbers[0] not in row:
        return counts_up(numbers)
    has_other_cells = not all(cell.isdecimal() for cell in below[0] if cell)
    return numbers[0] == "0" and counts_up(numbers) and has_other_cells
