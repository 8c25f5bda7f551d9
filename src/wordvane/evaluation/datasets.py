"""Reading benchmark files: analogy questions, or word pairs with people's ratings."""

import dataclasses
import re

from wordvane.errors import WordvaneError, warn
from wordvane.io.files import PathLike
from wordvane.io.small_tables import MOST_TITLE_ROWS, Line, as_number, find_table, read_rows

_WORD_HEADING = (
    r"(word|term|item|w)[ _-]?([1-4a-d]|one|two|three|four)|[a-d]|target|expected|answer"
)
_ORDINALS = (("1", "a", "one"), ("2", "b", "two"), ("3", "c", "three"))
_RATING_HEADING = "(?s).*(sim|score|mean|human|gold|rating|related|average).*"
_SECTION_HEADING = "section|category|type|relation"
_PART_OF_SPEECH = re.compile(r".+-[nvj]")  # the lemma form of MEN


@dataclasses.dataclass(frozen=True)
class Analogies:
    """Questions `a b c d`, where a is to b as c is to d, and the section of each."""

    path: PathLike
    items: list[list[str]]
    sections: list[str]


@dataclasses.dataclass(frozen=True)
class RatedPairs:
    """Pairs of words, and how alike people found each."""

    path: PathLike
    items: list[list[str]]
    ratings: list[float]


def read_benchmark(path: PathLike) -> Analogies | RatedPairs:
    """Either kind of benchmark, told apart by its content."""
    rows = read_rows(path, columns=3, spaces=True)
    if any(map(_is_section, rows[: MOST_TITLE_ROWS + 1])):
        return _analogies(path, rows)
    numeric = [column for column, is_numeric in enumerate(_numeric_columns(rows)) if is_numeric]
    if numeric in ([], [0]) and _usual_width(rows) - len(numeric) >= 4:
        return _analogies(path, rows)
    if _usual_width(rows) >= 3 and numeric:
        return _rated_pairs(path, rows)
    raise WordvaneError(
        f"{path} is not a benchmark. Each line must hold two words and a rating, "
        "or the four words of an analogy."
    )


def _analogies(path: PathLike, rows: list[Line]) -> Analogies:
    columns, section_column, width = [0, 1, 2, 3], None, 4
    table = find_table(rows, is_header=lambda row: _is_section(row) or len(_word_columns(row)) == 4)
    if table and _is_section(table.header):
        _note_skipped(path, table.titles, width)
        rows = rows[len(table.titles) :]
    elif table:
        columns, width, rows = _word_columns(table.header), len(table.header.cells), table.rows
        section_column = next(iter(table.header.columns(_SECTION_HEADING)), None)
    section, items, sections = "", [], []
    for row in rows:
        if _is_section(row):
            section = " ".join(row.cells).lstrip(": ")
            continue
        words = list(map(row.cell, columns))
        if len(row.cells) > width or not all(words):
            raise _malformed(path, row, "the four words of an analogy, or ': section'")
        items.append(words)
        sections.append(section if section_column is None else row.cell(section_column))
    if not items:
        raise WordvaneError(f"{path} holds no analogy questions.")
    return Analogies(path, items, sections)


def _rated_pairs(path: PathLike, rows: list[Line]) -> RatedPairs:
    is_numeric = _numeric_columns(rows)
    numeric = [column for column, flag in enumerate(is_numeric) if flag]
    rated = (row for row in rows if len(row.cells) >= 3)
    start = rows.index(next(row for row in rated if as_number(row.cell(numeric[-1])) is not None))
    # Below a header, a row without a rating is a fault and not another title.
    if table := find_table(rows[:start], is_header=lambda row: len(_word_columns(row)) == 2):
        start = len(table.titles) + 1
    above, rows = rows[:start], rows[start:]
    widest = max(len(row.cells) for row in rows)
    heading = above[-1] if above and 3 <= len(above[-1].cells) <= widest else None
    word_columns, rating_column = _pair_columns(path, is_numeric, heading)
    if heading and heading.columns(_RATING_HEADING):
        above = above[:-1]
    _note_skipped(path, above, len(is_numeric))
    if heading is None or len(heading.cells) < widest:
        _refuse_split_decimals(path, rows, rating_column)
    items, ratings = [], []
    for row in rows:
        *words, cell = map(row.cell, [*word_columns, rating_column])
        rating = as_number(cell)
        if rating is not None and all(words):
            items.append(words)
            ratings.append(rating)
        elif heading is None or row.cells != heading.cells:  # joined files repeat it
            raise _malformed(path, row, "two words and a rating")
    if all(_PART_OF_SPEECH.fullmatch(word) for pair in items for word in pair):
        items = [[word[:-2] for word in pair] for pair in items]
    return RatedPairs(path, items, ratings)


def _pair_columns(
    path: PathLike, is_numeric: list[bool], heading: Line | None
) -> tuple[list[int], int]:
    """The columns of the two words and of the rating: by their headings, else by their content."""
    words = _word_columns(heading) if heading else []
    if len(words) != 2:
        words = [column for column, flag in enumerate(is_numeric) if not flag][:2]
    if len(words) != 2:  # integer ids
        words = [0, 1]
    numeric = [column for column, flag in enumerate(is_numeric) if flag and column not in words]
    named = [at for at in numeric if heading and at in heading.columns(_RATING_HEADING)]
    following = [column for column in numeric if column > max(words)]
    choices = named or following or numeric
    if not choices:
        raise WordvaneError(f"{path} has no column of ratings beside its two columns of words.")
    if heading and len(choices) > 1:
        taken = heading.cell(choices[0])
        warn(f"{path} has several columns of ratings. The first, {taken!r}, was used.")
    return words, choices[0]


def _refuse_split_decimals(path: PathLike, rows: list[Line], rating_column: int) -> None:
    tails = [row.cells[rating_column:] for row in rows]
    if max(map(len, tails)) == 2 and all(cell.isdigit() for tail in tails for cell in tail):
        row = next(row for row in rows if len(row.cells) == rating_column + 2)
        raise WordvaneError(
            f"{path}, line {row.number}: {','.join(row.cells[-2:])} may be one rating or two "
            "columns. Use decimal points, or give every column a heading."
        )


def _note_skipped(path: PathLike, above: list[Line], width: int) -> None:
    """Warn of a skipped line that has the shape of the data, and so may not be a title."""
    if len(above) > MOST_TITLE_ROWS:
        raise _malformed(path, above[-1], "two words and a rating")
    for row in above:
        if len(row.cells) > 1 and len(row.cells) in (width - 1, width):
            warn(f"{path}, line {row.number}, was taken for a heading: {' '.join(row.cells)!r}.")


def _usual_width(rows: list[Line]) -> int:
    return sorted(len(row.cells) for row in rows)[len(rows) // 2] if rows else 0


def _numeric_columns(rows: list[Line]) -> list[bool]:
    """For each column that most rows have, whether it holds numbers more often than words."""
    width = _usual_width(rows)
    full = [row.cells[:width] for row in rows if len(row.cells) >= width][-500:]
    return [
        2 * sum(as_number(cell) is not None for cell in column) >= len(full)
        for column in zip(*full, strict=True)
    ]


def _is_section(row: Line) -> bool:
    return row.cells[0] == ":" or (row.cells[0].startswith(":") and len(row.cells) == 1)


def _word_columns(header: Line) -> list[int]:
    """The columns headed as words, in the order that their headings give."""

    def place(column: int) -> int:
        found = re.fullmatch(_WORD_HEADING, header.cells[column].lower())
        ordinal = found and (found[2] or found[0])
        return next((at for at, names in enumerate(_ORDINALS) if ordinal in names), len(_ORDINALS))

    return sorted(header.columns(_WORD_HEADING), key=place)


def _malformed(path: PathLike, row: Line, wanted: str) -> WordvaneError:
    return WordvaneError(
        f"{path}, line {row.number}, must hold {wanted}, not {' | '.join(row.cells)[:80]!r}. "
        "Correct the line, or begin it with '# '."
    )
