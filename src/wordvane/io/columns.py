"""Telling from a table's cells which columns hold numbers, words, or codes and tags."""

import itertools
import math
import re
import unicodedata

Cells = list[list[str]]

MISSING = ("NA", "NaN", "nan", "<NA>", "#N/A", "NULL")  # as R, pandas and Excel write a gap

_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?")
_NUMBER_SIGNS = str.maketrans(",\u066b\u2212", "..-")
# One letter, an id such as q17, or a part of speech.
_CODE = re.compile(
    r"[a-zA-Z]|[a-zA-Z]{0,6}[-_#]?\d[-_.\d]*|(?i:noun|verb|adj|adv|propn|adjective|adverb)"
    r"|NN[PS]*|VB[DGNPZ]?|JJ[RS]?|RB"
)
_ROWS_SAMPLED = 500


def as_number(cell: str) -> float | None:
    """The finite number in a cell, in any script, with a decimal point or comma, or None."""
    text = unicodedata.normalize("NFKC", cell).translate(_NUMBER_SIGNS)
    return float(text) if _NUMBER.fullmatch(text) and math.isfinite(float(text)) else None


def usual_columns(rows: Cells) -> Cells:
    """The cells of each column that most rows have."""
    width = sorted(map(len, rows))[len(rows) // 2] if rows else 0
    full = [row[:width] for row in rows if len(row) >= width]
    return [
        list(cells) for cells in zip(*full[:: -(len(full) // -_ROWS_SAMPLED) or 1], strict=True)
    ]


def holds_numbers(column: list[str]) -> bool:
    """Whether a column holds numbers more often than words."""
    filled = [cell for cell in column if cell and cell not in MISSING]
    return bool(filled) and 2 * sum(as_number(cell) is not None for cell in filled) >= len(filled)


def holds_codes(column: list[str]) -> bool:
    """Whether a column holds ids, tags, sentences or nothing, and so not the table's words."""
    codes = [not cell or bool(_CODE.fullmatch(cell)) or cell.count(" ") > 3 for cell in column]
    return 5 * sum(codes) >= 4 * len(column)


def counts_up(column: list[str]) -> bool:
    """Whether the cells are 0, 1, 2, … or 1, 2, 3, …"""
    return any(column == [str(n + first) for n in range(len(column))] for first in (0, 1))


def holds_row_numbers(column: list[str]) -> bool:
    """Whether the cells, past any heading, are whole numbers that rise in equal steps."""
    cells = column if column[0].isdecimal() else column[1:]
    if not all(map(str.isdecimal, cells)):
        return False
    steps = {int(second) - int(first) for first, second in itertools.pairwise(cells)}
    return len(steps) <= 1 and min(steps, default=1) > 0


def word_columns(columns: Cells, wanted: int) -> tuple[list[int], list[int]]:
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
