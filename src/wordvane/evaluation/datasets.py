"""Reading benchmark files: analogy questions, or word pairs with people's ratings."""

import dataclasses
import itertools
import re
from pathlib import Path

from wordvane.errors import WordvaneError, warn
from wordvane.io.columns import (
    MISSING,
    Cells,
    as_number,
    counts_up,
    holds_numbers,
    holds_row_numbers,
    usual_columns,
    word_columns,
)
from wordvane.io.files import PathLike
from wordvane.io.small_tables import (
    MOST_TITLE_ROWS,
    Header,
    Line,
    find_table,
    is_default_header,
    read_rows,
)

_WORD_HEADING = (
    r"#?(word|term|item|w)[ _.-]?([1-4a-d]|one|two|three|four)|[a-d]|target|expected|answer"
)
_ORDINALS = (("1", "a", "one"), ("2", "b", "two"), ("3", "c", "three"))
_RATING_HEADING = "(?s).*(sim|score|mean|human|gold|rating|related|average).*"
_MEAN_HEADING = "(?s).*(mean|average|avg|gold).*"
_SPREAD_HEADING = r"(?s)(.*[\W_])?(sd|std|stdev|dev|deviation|var|variance)([\W_].*)?"
_RATER_HEADING = r"(r|rater|rating|score|annotator|judge|subject)?[ _.#-]?\d+"
_SECTION_HEADING = "section|category|type|relation"
_PART_OF_SPEECH = re.compile(r".+-[nvj]")  # the lemma form of MEN
_TABLE_SUFFIXES = (".txt", ".tsv", ".csv", "")
_MOST_RELATIONS = 1_000  # lines of a BATS file, which make a million questions


@dataclasses.dataclass(frozen=True)
class Analogies:
    """Questions `a b c d`, where a is to b as c is to d, and the section of each.

    `alternatives` has every accepted spelling of a `b` or `d` such as `buses/busses`.
    """

    path: PathLike
    items: list[list[str]]
    sections: list[str]
    alternatives: dict[str, list[str]] = dataclasses.field(default_factory=dict)


@dataclasses.dataclass(frozen=True)
class RatedPairs:
    """Pairs of words, and how alike people found each."""

    path: PathLike
    items: list[list[str]]
    ratings: list[float]


def read_benchmark(path: PathLike) -> Analogies | RatedPairs:
    """Either kind of benchmark, told apart by its content, or a folder of analogies."""
    if Path(path).expanduser().is_dir():
        return _folder(path)
    rows = read_rows(path, columns=3, spaces=True)
    if any(map(_is_section, rows[: MOST_TITLE_ROWS + 1])):
        return _analogies(path, rows)
    if rows and is_default_header(rows[0]):
        rows = rows[1:]
    columns = _columns(rows)
    numeric = [at for at, column in enumerate(columns) if holds_numbers(column)]
    is_numbered = all(
        holds_row_numbers(columns[at]) or (at == 0 and all(map(str.isdecimal, columns[0][1:])))
        for at in numeric
    )
    if len(columns) - len(numeric) >= 4 and is_numbered:
        return _analogies(path, rows)
    if len(columns) >= 3 and numeric:
        return _rated_pairs(path, rows)
    if len(columns) == 2 and not numeric and len(rows) > 1:
        return _word_relations(path)
    raise WordvaneError(
        f"{path} is not a benchmark. Each line must hold two words and a rating, the four words "
        "of an analogy, or a word and its answers as in BATS."
    )


def _folder(path: PathLike) -> Analogies:
    """The analogies of every file in a folder and below, with a section for each file."""
    folder, whole = Path(path).expanduser(), Analogies(path, [], [])
    for file in sorted(folder.rglob("*")):
        parts = file.relative_to(folder).parts
        is_aside = any(re.match(r"[._]|readme|licen[cs]e|metadata", p, re.I) for p in parts)
        if is_aside or not file.is_file() or file.suffix.lower() not in _TABLE_SUFFIXES:
            continue
        found = read_benchmark(file)
        if not isinstance(found, Analogies):
            raise WordvaneError(f"{file} holds rated pairs. A folder may hold only analogies.")
        whole.items.extend(found.items)
        whole.sections.extend([file.stem] * len(found.items))
        whole.alternatives.update(found.alternatives)
    if not whole.items:
        raise WordvaneError(f"{path} holds no .txt, .tsv or .csv file of analogies.")
    return whole


def _word_relations(path: PathLike) -> Analogies:
    """BATS: a word and its answers on each line. Each ordered choice of two lines is a question."""
    rows = read_rows(path)
    if len(_columns(rows)) == 1:
        rows = read_rows(path, spaces=True)
    rows = list(itertools.dropwhile(lambda row: _is_title(row) or is_default_header(row), rows))
    rows = rows[1:] if rows and len(_word_columns(rows[0])) == 2 else rows
    for row in rows:
        if len(row.cells) != 2 or not all(cell.strip("/") for cell in row.cells):
            raise _malformed(path, row, "a word and its answers, with slashes between those")
    pairs = list(dict.fromkeys(tuple(row.cells) for row in rows))
    if not 2 <= len(pairs) <= _MOST_RELATIONS:
        raise WordvaneError(
            f"{path} has {len(pairs):,} pairs of words and no ratings. As analogies in the form of "
            f"BATS, a file holds 2 to {_MOST_RELATIONS:,} pairs of one relation."
        )
    items = [[*first, *second] for first, second in itertools.permutations(pairs, 2)]
    answers = {cell: re.findall(r"[^/\s][^/]*(?<!\s)", cell) for _, cell in pairs if "/" in cell}
    return Analogies(path, items, [""] * len(items), answers)


def _analogies(path: PathLike, rows: list[Line]) -> Analogies:
    table = find_table(rows, is_header=lambda row: _is_section(row) or len(_word_columns(row)) == 4)
    if table and not _is_section(table.header):
        columns, width, rows = _word_columns(table.header), len(table.header.cells), table.rows
        labels = table.header.columns(_SECTION_HEADING)
    else:
        above = table.titles if table else list(itertools.takewhile(_is_title, rows))
        _note_skipped(path, [row for row in above if not isinstance(row, Header)], 4)
        rows = rows[len(above) :]
        cells = _columns([row for row in rows if not _is_section(row)])
        columns, width, labels = [0, 1, 2, 3], 4, []
        if len(cells) > 4:
            columns, width = _words_by_content(path, cells, 4), len(cells)
            rest = [at for at in range(width) if at not in columns and not holds_numbers(cells[at])]
            labels = [at for at in rest if len(set(cells[at])) < len(cells[at])]
    section, items, sections = "", [], []
    for row in rows:
        if _is_section(row):
            section = " ".join(row.cells).lstrip(": ")
            continue
        words = list(map(row.cell, columns))
        if len(row.cells) > width or not all(words):
            raise _malformed(path, row, "the four words of an analogy, or ': section'")
        items.append(words)
        sections.append(row.cell(labels[0]) if labels else section)
    if not items:
        raise WordvaneError(f"{path} holds no analogy questions.")
    return Analogies(path, items, sections)


def _rated_pairs(path: PathLike, rows: list[Line]) -> RatedPairs:
    numeric = [at for at, column in enumerate(_columns(rows)) if holds_numbers(column)]

    def is_header(row: Line) -> bool:
        names = [row.cell(at) for at in numeric]
        is_named = len(_word_columns(row)) == 2 or row.columns(_RATING_HEADING)
        has_text = any(cell and cell not in MISSING and as_number(cell) is None for cell in names)
        numbers_raters = len(names) > 1 and names[0] == "1" and counts_up(names)
        is_raters = has_text and [c for c in names if c.isdigit()][:2] == ["1", "2"]
        return (
            isinstance(row, Header) or is_raters or bool(is_named and (has_text or numbers_raters))
        )

    rated = (row for row in rows if len(row.cells) >= 3)
    start = rows.index(next(row for row in rated if as_number(row.cell(numeric[-1])) is not None))
    # Below a header, a row without a rating is a fault and not another title.
    if table := find_table(
        rows[: start + 1], is_header=lambda r: len(r.cells) > 2 and is_header(r)
    ):
        start = len(table.titles) + 1
    above, rows = rows[:start], rows[start:]
    if not rows:
        raise WordvaneError(f"{path} holds no rated pairs.")
    widest = max(len(row.cells) for row in rows)
    heading = above[-1] if above and (table or 3 <= len(above[-1].cells) <= widest) else None
    if heading and (table or heading.columns(_RATING_HEADING)):
        above = above[:-1]
    _note_skipped(path, above, len(_columns(rows)))
    rows = [row for row in rows if not heading or row.cells != heading.cells]  # of joined files
    columns, heading = _columns(rows), heading or Line(0, [])
    places = _word_columns(heading)
    places = places if len(places) == 2 else _words_by_content(path, columns, 2)
    raters = _rating_columns(path, columns, places, heading)
    if len(heading.cells) < widest:
        _refuse_split_decimals(path, rows, raters[0])
    items, ratings = [], []
    for row in rows:
        given = [as_number(cell) for cell in map(row.cell, raters) if cell not in ("", *MISSING)]
        numbers = [number for number in given if number is not None]
        if not (numbers and numbers == given and all(map(row.cell, places))):
            raise _malformed(path, row, "two words and a rating")
        items.append(list(map(row.cell, places)))
        ratings.append(sum(numbers) / len(numbers))
    if all(_PART_OF_SPEECH.fullmatch(word) for pair in items for word in pair):
        items = [[word[:-2] for word in pair] for pair in items]
    return RatedPairs(path, items, ratings)


def _words_by_content(path: PathLike, columns: Cells, wanted: int) -> list[int]:
    chosen, others = word_columns(columns, wanted)
    if len(chosen) < wanted:  # integer ids
        first = len(columns) > max(3, wanted) and holds_row_numbers(columns[0])
        return list(range(first, first + wanted))
    if others:
        taken = ", ".join(str(at + 1) for at in chosen)
        warn(
            f"{path}: the words were read from columns {taken}, and not from {others[0] + 1}. "
            "To choose, head the columns word1, word2 and so on."
        )
    return chosen


def _rating_columns(path: PathLike, columns: Cells, words: list[int], heading: Line) -> list[int]:
    """The column of the ratings, by its heading or else its content; or those of single raters."""
    numeric = [at for at, column in enumerate(columns) if holds_numbers(column) and at not in words]
    numeric = [at for at in numeric if at not in heading.columns(_SPREAD_HEADING)]
    numeric = [at for at in numeric if not holds_row_numbers(columns[at])] or numeric
    if not numeric:
        raise WordvaneError(f"{path} has no column of ratings beside its two columns of words.")
    means, raters, named = (
        [at for at in numeric if at in heading.columns(pattern)]
        for pattern in (_MEAN_HEADING, _RATER_HEADING, _RATING_HEADING)
    )
    named = means or [at for at in named if at not in raters]
    if not named and len(numeric) > 2:
        named = [at for at in numeric if _is_mean(columns, at, numeric)][:1]
    if not named and raters == numeric:
        return raters
    others = [at for at in numeric if at not in raters]
    choices = named or [at for at in others if at > max(words)] or others
    if heading.cells and len(choices) > 1:
        taken = heading.cell(choices[0])
        warn(f"{path} has several columns of ratings. The first, {taken!r}, was used.")
    return choices[:1]


def _is_mean(columns: Cells, column: int, numeric: list[int]) -> bool:
    """Whether a column holds the rounded mean of the other numeric ones."""
    for cells in zip(
        columns[column], *(columns[at] for at in numeric if at != column), strict=True
    ):
        own, *others = map(as_number, cells)
        numbers = [number for number in others if number is not None]
        if own is None or not numbers or abs(own - sum(numbers) / len(numbers)) > 0.051:
            return False
    return True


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


def _columns(rows: list[Line]) -> Cells:
    return usual_columns([row.cells for row in rows])


def _is_title(row: Line) -> bool:
    return isinstance(row, Header) or (len(row.cells) == 1 and " " in row.cells[0])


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
