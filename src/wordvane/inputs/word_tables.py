"""Which of a table's columns hold words, and the list of words in a file or table."""

import itertools
import os
import re
from collections import Counter
from collections.abc import Sequence
from typing import Any

from wordvane.errors import WordvaneError, quoted, warn
from wordvane.inputs.dictionary_files import Categories, gathered, read_dictionary_file
from wordvane.inputs.tables.cells import as_number, is_figure, is_gap
from wordvane.inputs.tables.kinds import is_table
from wordvane.inputs.tables.reading import Cells, Line, read_cells
from wordvane.inputs.words import refusal, result_rows
from wordvane.util.results import Result

WORD_HEADING = r"(word|(dic_?)?term|token|phrase)s?"
# Only in a table with several columns is one of these a heading, and not a word of the list.
ITEM_HEADING = r"items?|(item|product)[ _.-]?id|sku|stimul(us|i)"
REMARK_HEADING = r"(note|remark|comment|source|description|definition|example|gloss)s?"

# One letter, an id such as q17, or a part of speech.
_CODE = re.compile(
    r"[a-zA-Z]|[a-zA-Z]{0,6}[-_#]?\d[-_.\d]*|(?i:noun|verb|adj|adv|propn|adjective|adverb)"
    r"|NN[PS]*|VB[DGNPZ]?|JJ[RS]?|RB"
)
_AMOUNT_HEADING = r".*(price|stock|qty|quantity|count|freq|rating|score|rank|weight).*"
_ID_HEADING = r"(?!user|customer|session)((.*[ _.-])?(id|code)|.*(?-i:Id|ID|Code))"
_WHOLE_NUMBER = re.compile(r"-?\d+(\.0)?")
_LIST_MARK = re.compile(r"([-*•]|\d+[.)]) +")
_LIST_TITLE = re.compile(r".*\w:|(Occupation|Profession|Attribute|Trait|Adjective|Keyword)s?|Jobs")
_LIST_NAME = re.compile(r"(\w[\w ]*):(?: +(.+))?")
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


def usual_columns(rows: list[Line]) -> list[list[str]]:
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


def word_columns(columns: list[list[str]], wanted: int) -> tuple[list[int], list[int]]:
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


def headed_word_column(table: Cells) -> int | None:
    """The column whose heading says that it holds the words, or else None."""
    return next(iter(_headed_word_columns(table, ())), None)


def _headed_word_columns(table: Cells, prefer: Sequence[str]) -> list[int]:
    headings = (*map(re.escape, prefer), WORD_HEADING, ITEM_HEADING)
    return [at for heading in headings for at in headed(table.header, heading)]


def repeats(cells: list[str], rows: int) -> bool:
    """Whether most rows have a value that another has too, as labels do."""
    counts = Counter(cell.casefold() for cell in cells if cell)
    return 2 * sum(count for count in counts.values() if count > 1) > rows


def read_list(
    source: Any, encoding: str, named: Sequence[str] = (), phrases: bool = False
) -> Cells | Categories:
    """The cells of a file or table of words, or the categories of a dictionary's own format."""
    is_file = isinstance(source, str | os.PathLike)
    if is_file and (found := read_dictionary_file(source, encoding)) is not None:
        return found
    headings = "|".join([*map(re.escape, named), WORD_HEADING])
    table = read_cells(source, headings=[headings], encoding=encoding)
    if not table.header and (found := _named_lists(table.rows)):
        return found
    if not table.header and len(usual_columns(table.rows)) > 1:
        other = read_cells(source, headings=[ITEM_HEADING], encoding=encoding)
        table = other if other.header else table
    if not (table.header or phrases) and all(len(row.cells) == 1 for row in table.rows):
        table = _split_at_spaces(table)
    if not table.rows:
        raise WordvaneError(f"{table.name} lists no words. Put one word on each line.")
    return table


def _named_lists(rows: list[Line]) -> Categories | None:
    """Lists that are typed as `name: a, b` on every line, or a word a line under each `name:`."""
    names = [_LIST_NAME.fullmatch(row.cells[0]) for row in rows]
    if any(len(row.cells) > 1 for row in rows):
        are_named = len(rows) > 1 and all(names) and not holds_numbers([r.cell(1) for r in rows])
    else:
        names = [name if name and not name[2] else None for name in names]
        are_named = any(names[2:]) and names[0] is not None
    if not are_named:
        return None
    category, entries = "", []
    for name, row in zip(names, rows, strict=True):
        category, first = name.groups("") if name else (category, row.cells[0])
        entries += [(category, word) for word in (first, *row.cells[1:]) if word]
    return gathered(entries)


def _split_at_spaces(table: Cells) -> Cells:
    """Lines of one cell, without remarks, and split if they are one line or words with numbers."""
    rows = [row._replace(cells=[re.sub(r"\s+# .*", "", row.cells[0])]) for row in table.rows]
    rows = [row for row in rows if not re.match(r"#\S* +[^#\s]", row.cells[0])]
    split = [row._replace(cells=row.cells[0].split()) for row in rows]
    scored = [len(row.cells) > 1 and None not in map(as_number, row.cells[1:]) for row in split]
    if sum(scored) > 1 and all(scored[1:]):
        return table._replace(rows=split[not scored[0] :])
    return table._replace(rows=split if len(rows) == 1 or _flagged_categories(split) else rows)


def stored_words(
    source: Any, prefer: Sequence[str], vocabulary: Sequence[str], phrases: bool, encoding: str
) -> list[str]:
    """`as_words`, for a file or a table."""
    found = read_list(source, encoding, prefer, phrases)
    categories = _flagged_categories(found.rows) if isinstance(found, Cells) else list(found)
    if len(categories) > 1:
        name = source if isinstance(source, str | os.PathLike) else "The table"
        raise WordvaneError(
            f"{name} has the categories {quoted(categories)}, where one list of words is wanted. "
            "Give the words of one category."
        )
    if isinstance(found, Cells):
        return listed_words(found, prefer, vocabulary)
    return [word for words in found.values() for word in words if word]


def _flagged_categories(rows: list[Line]) -> list[str]:
    """The categories, if rows are a word, a category and a flag, so that most are not meant."""
    columns = usual_columns(rows)
    if len(columns) != 3 or {as_flag(cell) for cell in columns[2]} != {True, False}:
        return []
    are_labels = all(repeats(each, len(each)) and not holds_numbers(each) for each in columns[:2])
    return list(dict.fromkeys(columns[1])) if are_labels else []


def as_flag(cell: str, heading: str = "") -> bool | None:
    """Whether a cell marks its row, or None if it is no flag."""
    if (number := as_number(cell)) is not None:
        # Loughran and McDonald give the year that added a word, or minus the year that removed it.
        return number > 0 if number in (0, 1) or abs(number) in range(1990, 2100) else None
    if is_gap(cell) or cell.lower() in ("false", "f", "no", "n"):
        return False
    return cell.lower() in ("true", "t", "yes", "y", "x", "✓", heading.lower()) or None


def listed_words(
    table: Cells, prefer: Sequence[str] = (), vocabulary: Sequence[str] = ()
) -> list[str]:
    """The entries of a table's column of words, or of all its cells if it is a list."""
    table = _with_known_lines_whole(table, vocabulary)
    if not table.header and len(table.rows) > 1 and len(table.rows[0].cells) == 1:
        table = _without_title(table, vocabulary)
    if (at := _word_column(table, prefer, vocabulary)) is not None:
        words = [row.cell(at) for row in table.rows]
    else:
        words = [cell for row in table.rows for cell in row.cells]
    if len(words) > 1 and all(map(_LIST_MARK.match, words)):
        words = [_LIST_MARK.sub("", word, count=1) for word in words]
    gaps = ("", "NA") if table.header == ["x"] else ("",)  # as R writes one
    if not (words := [word for word in words if word not in gaps]):
        raise WordvaneError(f"{table.name} lists no words: their column is empty.")
    if all(map(_WHOLE_NUMBER.fullmatch, words)):  # pandas writes 12.0 in a column with a gap.
        floats = {word for word in words if word.endswith(".0")}
        if floats and floats.isdisjoint(vocabulary):
            return [word.removesuffix(".0") for word in words]
    return words


def _with_known_lines_whole(table: Cells, vocabulary: Sequence[str]) -> Cells:
    """In a list, a line such as `Tea, Earl Grey` may be one item."""
    lines = [", ".join(row.cells) for row in table.rows]
    known = {line for line in lines if ", " in line}
    known.intersection_update(vocabulary if known and not table.header else ())
    rows = zip(table.rows, lines, strict=True)
    return table._replace(rows=[Line(row.number, [x]) if x in known else row for row, x in rows])


def _without_title(table: Cells, vocabulary: Sequence[str]) -> Cells:
    """A list without a first line that is a title, or the x with which R heads a lone column."""
    top, *rows = table.rows
    first, words = top.cells[0], [row.cells[0] for row in rows]
    if _LIST_TITLE.fullmatch(first) or (first == "x" and min(map(len, words)) > 1):
        warn(f"{table.name}: {first!r} was taken for a heading.")
        return table._replace(header=["x"] if first == "x" else None, rows=rows)
    # Any other line may be a real entry, such as God or New York, and so it stays.
    is_set_apart = rows[0].number > top.number + 1 and rows[-1].number - rows[0].number < len(rows)
    has_rare_capital = first[:1].isupper() and 4 * sum(w[:1].isupper() for w in words) < len(words)
    is_longest = first.count(" ") > 1 + max(word.count(" ") for word in words)
    stands_out = len(first) > 1 and (has_rare_capital or is_longest) and first not in vocabulary
    if len(words) > 1 and (is_set_apart or stands_out):
        warn(f"{table.name}: {first!r} was read as a word. If it is a title, end it with a colon.")
    return table


def _word_column(table: Cells, prefer: Sequence[str], vocabulary: Sequence[str]) -> int | None:
    """The column of words, or None if they are a list with several on a line.

    Columns of which the vocabulary knows nothing are out. Of the rest, a heading decides, and then
    the content. Among columns of numbers, that of the ids comes first.
    """
    columns = usual_columns(table.rows)
    if not table.header and (len(table.rows) < 2 or len(columns) < 2):
        return None
    keys = [{cell.lower().removesuffix(".0") for cell in column} for column in columns]
    known = set().union(*keys).intersection(map(str.lower, vocabulary if columns[1:] else ()))
    named = _headed_word_columns(table, prefer)
    places = _without_amounts(table, columns, named)
    places = [at for at in places if known & keys[at]] or named or places
    if likeliest := [at for at in named if at in places]:
        return likeliest[0]
    chosen, others = word_columns([columns[at] for at in places], 1)
    is_even = not any(holds_numbers(cells) or holds_codes(cells) for cells in columns)
    are_ids = not chosen and all(cell.isdecimal() for cells in columns for cell in cells)
    if not table.header and len(places) == len(columns) and (is_even or (are_ids and not known)):
        return None
    if table.header and known and not chosen and len(places) > 1:
        places = [at for at in places if at in headed(table.header, _ID_HEADING)] or places
        others = places[1:]
    if others:
        firsts = table.header or table.rows[0].cells
        raise WordvaneError(
            f"{table.name} has the columns {quoted(firsts, 12)}, and it is not clear which holds "
            "the words. Head that one 'word' or 'item', or give it alone."
        )
    return places[chosen[0] if chosen else 0]


def _without_amounts(table: Cells, columns: list[list[str]], named: list[int]) -> list[int]:
    """The columns but for numbers such as prices, which may equal some integer ids by chance."""
    numeric = {at for at, cells in enumerate(columns) if holds_numbers(cells)}
    amounts = numeric if named else numeric.intersection(headed(table.header, _AMOUNT_HEADING))
    ids = [] if numeric.intersection(named) else headed(table.header, _ID_HEADING)
    ids = [at for at in ids if at in numeric and not repeats(columns[at], len(columns[at]))]
    every = list(range(len(columns)))
    return [at for at in every if at not in amounts or at in (*named, *ids)] or every
