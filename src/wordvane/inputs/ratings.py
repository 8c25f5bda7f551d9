"""People's ratings of words, or of pairs of words."""

import re
from collections.abc import Mapping
from statistics import fmean
from typing import Any, NamedTuple

from wordvane.errors import WordvaneError, quoted, warn
from wordvane.inputs.tables.cells import as_number, is_gap
from wordvane.inputs.tables.kinds import is_column
from wordvane.inputs.tables.reading import Cells, Line
from wordvane.inputs.word_tables import (
    ITEM_HEADING,
    WORD_HEADING,
    headed,
    headed_word_column,
    holds_numbers,
    holds_row_numbers,
    read_rows,
    usual_columns,
    word_columns,
)
from wordvane.inputs.words import as_word

_NUMBERED_HEADING = (
    r"#?(word|term|item|w)[ _.-]?([1-4a-d]|one|two|three|four)|[a-d]|target|expected|answer"
)

_SENTENCE_HEADING = r"(sent(ence)?|text|question)[ _.-]?[12ab]"
_ORDINALS = (("1", "a", "one"), ("2", "b", "two"), ("3", "c", "three"))
_LIKENESS_HEADING = "(?s).*(sim|score|human|rating|related).*"
_MEAN_HEADING = "(?s).*(mean|average|avg|gold).*"
_RATER_HEADING = r"(r|rater|rating|score|annotator|judge|subject)?[ _.#-]?\d{1,3}"
_NO_RATING = (
    r"(?s)(.*[\W_])?(sd|std|stdev|dev|deviation|var|variance)([\W_].*)?"
    r"|id|no?\.?|nr|#|index|row|pair"
)


class Ratings(NamedTuple):
    """Each word's rating, and the heading of the ratings' column if it has one."""

    values: dict[str, float]
    column: str | None


class RatedPairs(NamedTuple):
    """Pairs of words, and how alike people found each."""

    name: str
    items: list[list[str]]
    ratings: list[float]
    are_sentences: bool = False  # as the header says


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
        table = Cells(name, header, list(map(Line._make, enumerate(cells, 1))))
    else:
        table = read_rows(source, name, encoding, headings=[f"{WORD_HEADING}|{ITEM_HEADING}"])
        first, *years = table.rows[0].cells
        if headed([first], WORD_HEADING) and all(re.fullmatch(r"\d{4}", year) for year in years):
            table = table.under_first_row()
    words = headed_word_column(table)
    places = columns_by_content(table, 1) if words is None else [words]
    choices = _numeric_columns(table, places) if column is None else [table.place(column)]
    if table.header and len(choices) > 1:
        raise WordvaneError(
            f"{table.name} has several columns of numbers. Choose among "
            f"{quoted(map(table.heading, choices), 20)} with column= or --ratings-column."
        )
    ratings: dict[str, list[float]] = {}
    for (word,), number in _rated_rows(table, places, choices[:1]):
        ratings.setdefault(word, []).append(number)
    if repeated := [word for word, values in ratings.items() if len(values) > 1]:
        warn(f"Rated more than once, so the mean is used: {quoted(repeated)}.")
    means = {word: fmean(values) for word, values in ratings.items()}
    return Ratings(means, table.heading(choices[0]) or None)


def rated_pairs(table: Cells, column: str | int | None) -> RatedPairs:
    """A table's pairs and their ratings. Single raters' columns are averaged."""
    places = numbered_columns(table.header)
    places = places if len(places) == 2 else headed(table.header, _SENTENCE_HEADING)
    places = places if len(places) == 2 else columns_by_content(table, 2)
    raters = _likeness_columns(table, places) if column is None else [table.place(column)]
    rated = _rated_rows(table, places, raters)
    items = [pair for pair, _ in rated]
    if all(re.fullmatch(r".+-[nvj]", word) for pair in items for word in pair):  # MEN's lemmas
        items = [[word[:-2] for word in pair] for pair in items]
    are_sentences = set(places) <= set(headed(table.header, _SENTENCE_HEADING))
    return RatedPairs(table.name, items, [rating for _, rating in rated], are_sentences)


def numbered_columns(header: list[str] | None) -> list[int]:
    """The columns headed as a row's first word, its second and so on, in that order."""

    def place(column: int) -> int:
        found = re.fullmatch(_NUMBERED_HEADING, (header or [])[column].lower())
        ordinal = found and (found[2] or found[0])
        return next((at for at, names in enumerate(_ORDINALS) if ordinal in names), len(_ORDINALS))

    return sorted(headed(header, _NUMBERED_HEADING), key=place)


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


def _rated_rows(
    table: Cells, places: list[int], raters: list[int]
) -> list[tuple[list[str], float]]:
    """The words and the mean rating of each row that has one."""
    # A first row whose rating is blank looks like a title.
    blank = [row for row in table.titles[-1:] if len(row.cells) == max(places) + 1 > 1]
    rated, unrated = [], []
    for row in ([] if table.header else blank) + table.rows:
        words = list(map(row.cell, places))
        given = [as_number(cell) for cell in map(row.cell, raters) if not is_gap(cell)]
        numbers = [number for number in given if number is not None]
        if numbers != given or (numbers and not all(words)):
            raise table.malformed(row, f"{'two words' if places[1:] else 'a word'} and a rating")
        if numbers:
            rated.append((words, fmean(numbers)))
        elif any(words):
            unrated.append("/".join(words))
    if unrated:
        warn(f"{table.name}: left out, as they have no rating: {quoted(unrated)}.")
    return rated


def _numeric_columns(table: Cells, words: list[int]) -> list[int]:
    """The columns that may hold ratings, the likeliest first. Row numbers and spreads do not."""
    columns = table.columns
    numeric = [at for at, cells in enumerate(columns) if at not in words and holds_numbers(cells)]
    if not numeric:
        raise WordvaneError(f"{table.name} has no ratings. Put a number in each row.")
    others = headed(table.header, _NO_RATING)
    others += [at for at in numeric if not table.heading(at) and holds_row_numbers(columns[at])]
    numeric = sorted(
        [at for at in numeric if at not in others] or numeric, key=lambda at: at < max(words)
    )
    tails = [row.cells[numeric[0] :] for row in table.rows]
    is_whole = all(cell.lstrip("-").isdigit() for tail in tails for cell in tail)
    if is_whole and max(map(len, tails)) == 2 and not table.heading(numeric[0] + 1):
        row = max(table.rows, key=lambda row: len(row.cells))
        raise WordvaneError(
            f"{table.name}, line {row.number}: {','.join(row.cells[-2:])} may be one rating or two "
            "columns. Use decimal points, or give every column a heading."
        )
    return numeric


def _likeness_columns(table: Cells, words: list[int]) -> list[int]:
    """The column of the ratings, by its heading or its content; or those of single raters."""
    numeric = _numeric_columns(table, words)
    if not table.header:
        means = [at for at in numeric if len(numeric) > 2 and _is_mean(table, at, numeric)]
        return (means or numeric)[:1]
    raters, means, likenesses = (
        [at for at in numeric if at in headed(table.header, heading)]
        for heading in (_RATER_HEADING, _MEAN_HEADING, _LIKENESS_HEADING)
    )
    others = [at for at in numeric if at not in raters]
    choices = means or [at for at in likenesses if at in others] or others
    if len(choices) > 1:
        taken = table.heading(choices[0])
        warn(f"{table.name} has several columns of ratings. The first, {taken!r}, was used.")
    return choices[:1] or raters


def _is_mean(table: Cells, column: int, numeric: list[int]) -> bool:
    """Whether a column holds the rounded mean of the other numeric ones."""
    for row in table.rows:
        numbers = {at: n for at in numeric if (n := as_number(row.cell(at))) is not None}
        own = numbers.pop(column, None)
        if own is None or not numbers or abs(own - fmean(numbers.values())) > 0.051:
            return False
    return True
