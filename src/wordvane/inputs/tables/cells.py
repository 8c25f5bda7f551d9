"""What the text of cells spells: gaps, numbers and labels."""

import math
import re
import unicodedata
from collections.abc import Sequence
from typing import Any

# As R, pandas, Python, Excel, Stata, SAS and databases write a gap.
MISSING = frozenset(
    ["NA", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan", "NaT", "None", "NULL", "null", "\\N", "."]
)
NO_TEXT = MISSING - {"None"}  # "None" may be a real answer or label.
SPREADSHEET_ERRORS = frozenset(
    ["#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#NULL!", "#SPILL!", "#CALC!", "#ERROR!"]
)
PADDING = " \t\n\xa0\u3000\u200b\u200e\u200f\ufeff\x1a"

_SIGNS = str.maketrans("\u066b\u2212\u2019", ".-'")
_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?")
_FIGURE = re.compile(r"[-+($€£]*[.,]?\d[-+\d\s.,:/%)$€£eETZ]*(?i: ?[ap]m| UTC)?")
_WHOLE = re.compile(r"([-+]?\d{1,19})(\.0*)?")
_ID = re.compile(r"\S*\d\S*")
_SHAPE = r"[-+]?(?:(?:\d+|[1-9]\d?\d?(?:[ '{1}]\d{{3}})+)(?:[{0}]\d*)?|[{0}]\d+)(?:[eE][-+]?\d+)?"
# With a decimal point, and with a decimal comma: the shape of numbers, and how to make Python's.
_CONVENTIONS = [
    (re.compile(_SHAPE.format(mark, other)), str.maketrans(mark, ".", f" '{other}"))
    for mark, other in (".,", ",.")
]


class TextCells(tuple[str, ...]):
    """Cells of a file without types, such as CSV, in which a gap may be spelled `NA`."""


class SemicolonCells(TextCells):
    """Cells of a file with semicolons, as is saved where `1.200` may be twelve hundred."""


class Doubt(Exception):
    """Texts have two readings, or one of them is broken. The message goes on from the text."""

    def __init__(self, text: str, message: str) -> None:
        super().__init__(message)
        self.text = text


def cell_text(cell: object) -> str:
    """A workbook holds years and ids as floats, and so does pandas beside a missing one."""
    if cell is None or (isinstance(cell, float) and math.isnan(cell)):
        return ""
    is_whole = isinstance(cell, float) and cell.is_integer() and abs(cell) < 2**63
    return (f"{cell:.0f}" if is_whole else str(cell)).strip(PADDING)


def is_gap(cell: str) -> bool:
    return not cell or cell in MISSING


def is_figure(cell: str) -> bool:
    """Whether a cell looks like a number, an amount, a date or a time, and so like no heading."""
    return bool(_FIGURE.fullmatch(_plain(cell)))


def is_word(cell: str) -> bool:
    return not (is_gap(cell) or is_figure(cell))


def counts_up(cells: Sequence[str]) -> bool:
    """Whether the cells are 0, 1, 2, … or 1, 2, 3, …"""
    return any(list(cells) == [str(n + first) for n in range(len(cells))] for first in (0, 1))


def as_number(cell: str) -> float | None:
    """The finite number in a cell, in any script, with a decimal point or comma, or None."""
    text = _plain(cell).replace(",", ".")
    return float(text) if _NUMBER.fullmatch(text) and math.isfinite(float(text)) else None


def is_number(text: str) -> bool:
    """Whether a text is a number by some convention, with or without marks for thousands."""
    return any(shape.fullmatch(_plain(text)) for shape, _ in _CONVENTIONS)


def read_numbers(texts: Sequence[str], points_are_decimal: bool = True) -> list[Any] | None:
    """The texts' numbers, all by one convention, or None. They are integers if all are whole.

    >>> read_numbers(["950", "1.200,5"]), read_numbers(["12.0", "1,200,000"])
    ([950.0, 1200.5], [12, 1200000])
    """
    readings = [
        [_plain(text).translate(table) for text in texts]
        for shape, table in _CONVENTIONS
        if all(map(shape.fullmatch, map(_plain, texts)))
    ]
    if not readings:
        return None
    for text, first, second in zip(texts, readings[0], readings[-1], strict=True):
        if first != second and ("," in text or not points_are_decimal):
            raise Doubt(
                text,
                f"whose {'comma' if ',' in text else 'point'} may mark thousands or decimals. "
                "Leave out marks for thousands, or write one with another number of decimals.",
            )
    wholes = [int(whole[1]) for whole in map(_WHOLE.fullmatch, readings[0]) if whole]
    if len(wholes) == len(texts) and all(abs(whole) < 2**63 for whole in wholes):
        return wholes
    numbers = list(map(float, readings[0]))
    return numbers if all(map(math.isfinite, numbers)) else None


def are_codes(texts: Sequence[str], numbers: Sequence[float]) -> bool:
    """Whether texts would lose something as numbers: `007`, 19 digits, or `1.1` beside `1.10`."""
    if any(re.fullmatch(r"0\d+|\d{19,}", text) for text in texts):
        return True
    spellings = {re.sub(r"^[-+](?=0([.,]0*)?$)|^\+|[.,]0{0,2}$", "", _plain(t)) for t in texts}
    spellings = {re.sub("[ ',]", "", text) if "." in text else text for text in spellings}
    return len(set(numbers)) < len(spellings)


def _plain(text: str) -> str:
    return text if text.isascii() else unicodedata.normalize("NFKC", text).translate(_SIGNS)


def label_key(text: str) -> str:
    """What the spellings of one label share. An id, which has a digit, keeps its case.

    >>> label_key("Democrat ") == label_key("democrat"), label_key("aB3") == label_key("Ab3")
    (True, False)
    """
    text = " ".join(unicodedata.normalize("NFKC", text).split())
    return text if _ID.fullmatch(text) else text.casefold().removesuffix(".")


def commonest_spellings(texts: list[str], counts: list[int]) -> list[str]:
    """Each text as the commonest spelling of its label, or of those that tie the plainest."""
    keys = list(map(label_key, texts))
    if len(set(keys)) == len(keys) and all(map(str.isascii, texts)):
        return texts
    ranks = [
        (-count, not unicodedata.is_normalized("NFKC", text), len(text), not text.istitle())
        for text, count in zip(texts, counts, strict=True)
    ]
    best: dict[str, str] = {}
    for at in sorted(range(len(texts)), key=ranks.__getitem__):
        best.setdefault(keys[at], unicodedata.normalize("NFC", texts[at]))
    return [best[key] for key in keys]
