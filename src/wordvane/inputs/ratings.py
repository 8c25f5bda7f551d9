"""People's ratings of words, or of pairs of words."""

import math
import re
from collections.abc import Mapping
from typing import Any, NamedTuple

from wordvane.errors import WordvaneError, quoted, warn
from wordvane.inputs.pairs import read_spaced
from wordvane.inputs.tables.cells import as_number, is_gap
from wordvane.inputs.tables.kinds import is_column, is_table
from wordvane.inputs.tables.untyped import Cells, Line
from wordvane.inputs.word_columns import (
    ITEM_HEADING,
    WORD_HEADING,
    Columns,
    headed,
    headed_word_column,
    holds_numbers,
    holds_row_numbers,
    malformed,
    usual_columns,
    word_columns,
)
from wordvane.inputs.words import as_word, is_path, refusal

NUMBERED_HEADING = (
    r"#?(word|term|item|w)[ _.-]?([1-4a-d]|one|two|three|four)|[a-d]|target|expected|answer"
)

_ORDINALS = (("1", "a", "one"), ("2", "b", "two"), ("3", "c", "three"))
_LIKENESS_HEADING = "(?s).*(sim|score|human|rating|related).*"
_MEAN_HEADING = "(?s).*(mean|average|avg|gold).*"
_RATER_HEADING = r"(r|rater|rating|score|annotator|judge|subject)?[ _.#-]?\d{1,3}"
_NO_RATING = r"(?s)(.*[\W_])?(sd|std|stdev|dev|deviation|var|variance)([\W_].*)?|id|no\.?|#|index|n"


class Ratings(NamedTuple):
    """Each word's rating, and the heading of the ratings' column if it has one."""

    values: dict[str, float]
    column: str | None


class RatedPairs(NamedTuple):
    """Pairs of words, and how alike people found each."""

    name: str
    items: list[list[str]]
    ratings: list[float]


def as_ratings(
    source: Any,
    name: str = "ratings",
    *,
    column: str | int | None = None,
    encoding: str | None = None,
) -> Ratings:
    """Ratings of words, from a mapping, a pandas series, a file or a table."""
    if isinstance(source, Mapping) or (is_column(source) and hasattr(source, "items")):
        cells = ([as_word(word), "" if n is None else str(n)] for word, n in source.items())
        header = ["word", str(getattr(source, "name", None) or "")]
        table = Cells(name=name, header=header, rows=list(map(Line._make, enumerate(cells, 1))))
    elif isinstance(source, str) or is_path(source) or is_table(source):
        heading = f"{WORD_HEADING}|{ITEM_HEADING}"
        table, _ = read_spaced(source, encoding, headings=[heading])
        first, *years = table.rows[0].cells if table.rows and not table.header else [""]
        if headed([first], heading) and all(re.fullmatch(r"\d{4}", year) for year in years):
            table = table._replace(header=[first, *years], rows=table.rows[1:])
    else:
        raise refusal(source, name, "words with their ratings")
    words = headed_word_column(table)
    places = columns_by_content(table, 1) if words is None else [words]
    items, numbers, heading = _rated(table, places, column)
    ratings: dict[str, list[float]] = {}
    for (word,), number in zip(items, numbers, strict=True):
        ratings.setdefault(word, []).append(number)
    if repeated := [word for word, values in ratings.items() if len(values) > 1]:
        warn(f"Rated more than once, so the mean is used: {quoted(repeated)}.")
    return Ratings({word: math.fsum(each) / len(each) for word, each in ratings.items()}, heading)


def as_rated_pairs(
    source: Any,
    name: str = "benchmark",
    *,
    column: str | int | None = None,
    encoding: str | None = None,
) -> RatedPairs:
    """Ratings of pairs, from a file or a table. Single raters' columns are averaged."""
    table = source if isinstance(source, Cells) else read_numbered(source, name, encoding)
    places = numbered_columns(table.header)
    places = places if len(places) == 2 else columns_by_content(table, 2)
    items, ratings, _ = _rated(table, places, column)
    if all(re.fullmatch(r".+-[nvj]", word) for pair in items for word in pair):  # MEN's lemmas
        items = [[word[:-2] for word in pair] for pair in items]
    return RatedPairs(table.name, items, ratings)


def read_numbered(source: Any, name: str, encoding: str | None) -> Cells:
    """A table with several words in each row, whose header may be word1, word2 and so on."""
    if not (isinstance(source, str | list) or is_path(source) or is_table(source)):
        raise refusal(source, name, "rated pairs or analogies")
    table, _ = read_spaced(source, encoding, width=3)
    top = table.rows[0].cells if table.rows and not table.header else []
    is_rated = any(as_number(cell) is not None for cell in top) and min(map(len, top[:2])) == 1
    if len(numbered_columns(top)) in (2, 4) and not is_rated:
        return table._replace(header=top, rows=[row for row in table.rows if row.cells != top])
    return table


def numbered_columns(header: list[str] | None) -> list[int]:
    """The columns headed as a row's first word, its second and so on, in that order."""

    def place(column: int) -> int:
        found = re.fullmatch(NUMBERED_HEADING, (header or [])[column].lower())
        ordinal = found and (found[2] or found[0])
        return next((at for at, names in enumerate(_ORDINALS) if ordinal in names), len(_ORDINALS))

    return sorted(headed(header, NUMBERED_HEADING), key=place)


def columns_by_content(table: Cells, wanted: int) -> list[int]:
    """The `wanted` columns of words in a table whose header does not say."""
    columns = usual_columns(table.rows)
    chosen, others = word_columns(columns, wanted)
    if len(chosen) < wanted:  # integer ids
        first = len(columns) > wanted + 1 and holds_row_numbers(columns[0])
        return list(range(first, first + wanted))
    if others := [at for at in others if not columns[at][0].startswith("[")]:  # lists of ratings
        taken = ", ".join(str(at + 1) for at in chosen)
        cure = "the column 'word'" if wanted == 1 else "the columns word1, word2 and so on"
        warn(
            f"{table.name}: the words were read from column{'s' * (wanted > 1)} {taken}, and not "
            f"from {others[0] + 1}. To choose, head {cure}."
        )
    return chosen


def _rated(
    table: Cells, places: list[int], column: str | int | None
) -> tuple[list[list[str]], list[float], str | None]:
    """The words and the rating of each row that has one, and the ratings' heading."""
    raters = _rating_columns(table, places, column)
    _refuse_split_decimals(table, raters[0])
    items, ratings, unrated = [], [], []
    # A first row whose rating is blank looks like a title.
    blank = [row for row in table.titles[-1:] if len(row.cells) == max(places) + 1 > 1]
    for row in ([] if table.header else blank) + table.rows:
        words = list(map(row.cell, places))
        given = [as_number(cell) for cell in map(row.cell, raters) if not is_gap(cell)]
        numbers = [number for number in given if number is not None]
        if numbers != given or (numbers and not all(words)):
            raise malformed(table, row, f"{'two words' if places[1:] else 'a word'} and a rating")
        if numbers:
            items.append(words)
            ratings.append(math.fsum(numbers) / len(numbers))
        elif any(words):
            unrated.append("/".join(words))
    if unrated:
        warn(f"{table.name}: left out, as they have no rating: {quoted(unrated)}.")
    heading = Line(0, table.header or []).cell(raters[0]) if len(raters) == 1 else None
    return items, ratings, heading or None


def _rating_columns(table: Cells, words: list[int], column: str | int | None) -> list[int]:
    """The column of the ratings, by its heading or else its content; or those of single raters."""
    width = max((len(row.cells) for row in table.rows), default=0)
    columns = [[row.cell(at) for row in table.rows] for at in range(width)]
    names = Line(0, table.header or [])
    numeric = [at for at in range(width) if at not in words and holds_numbers(columns[at])]
    if not numeric:
        raise WordvaneError(f"{table.name} has no ratings. Put a number in each row.")
    if column is not None:
        return [table.index(column)]
    numeric = [at for at in numeric if at not in headed(table.header, _NO_RATING)] or numeric
    numeric = [at for at in numeric if not holds_row_numbers(columns[at])] or numeric
    raters, means, likenesses = (
        [at for at in numeric if at in headed(table.header, heading)]
        for heading in (_RATER_HEADING, _MEAN_HEADING, _LIKENESS_HEADING)
    )
    others = [at for at in numeric if at not in raters]
    if len(words) > 1:  # Words are rated on many qualities, but pairs only on their likeness.
        others = means or [at for at in likenesses if at in others] or others
    if len(numeric) > 2 and not table.header:
        others = [at for at in numeric if _is_mean(columns, at, numeric)] or others
    choices = [at for at in others if at > max(words)] or others
    if table.header and len(choices) > 1:
        if len(words) == 1:
            raise WordvaneError(
                f"{table.name} has several columns of numbers. Choose among "
                f"{quoted(map(names.cell, choices), 20)} with column= or --ratings-column."
            )
        taken = names.cell(choices[0])
        warn(f"{table.name} has several columns of ratings. The first, {taken!r}, was used.")
    return choices[:1] or raters


def _is_mean(columns: Columns, column: int, numeric: list[int]) -> bool:
    """Whether a column holds the rounded mean of the other numeric ones."""
    for cells in zip(
        columns[column], *(columns[at] for at in numeric if at != column), strict=True
    ):
        own, *others = map(as_number, cells)
        numbers = [number for number in others if number is not None]
        if own is None or not numbers or abs(own - sum(numbers) / len(numbers)) > 0.051:
            return False
    return True


def _refuse_split_decimals(table: Cells, column: int) -> None:
    """Refuse `cat,7,5`, where a decimal comma may have been taken for a separator."""
    tails = [row.cells[column:] for row in table.rows]
    is_headed = len(table.header or ()) > column + 1
    is_whole = all(cell.lstrip("-").isdigit() for tail in tails for cell in tail)
    if max(map(len, tails)) == 2 and is_whole and not is_headed:
        row = next(row for row in table.rows if len(row.cells) == column + 2)
        raise WordvaneError(
            f"{table.name}, line {row.number}: {','.join(row.cells[-2:])} may be one rating or two "
            "columns. Use decimal points, or give every column a heading."
        )
