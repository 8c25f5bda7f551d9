"""What one cell's text spells: a gap, a number, or another figure."""

import math
import re
import unicodedata
from collections.abc import Sequence

# As R, pandas, Python, Excel, Stata, SAS and databases write a gap.
MISSING = frozenset(
    ["NA", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan", "NaT", "None", "NULL", "null", "\\N", "."]
)
SPREADSHEET_ERRORS = frozenset(
    ["#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#NULL!", "#SPILL!", "#CALC!", "#ERROR!"]
)
TOTAL = re.compile(
    r"\s*((grand |sub-?)?total[es]?|totaal|sum|summe|somme|mean|average|avg|count|insgesamt"
    r"|gesamt(ergebnis)?|итого|всего|合計|合计|总计|總計|합계|المجموع)\s*:?\s*",
    re.I,
)
PADDING = " \t\n\xa0\u3000\u200b\u200e\u200f\ufeff\x1a"

_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?")
_NUMBER_SIGNS = str.maketrans(",\u066b\u2212", "..-")
_FIGURE = re.compile(r"[-+(\u2212$€£]*[.,]?\d[-+\d\s.,:/%)$€£\u066beETZ]*(?i: ?[ap]m| UTC)?")


class TextCells(tuple[str, ...]):
    """Cells of a file without types, such as CSV, in which a gap may be spelled `NA`."""


class SemicolonCells(TextCells):
    """Cells of a file with semicolons, as is saved where `1.200` may be twelve hundred."""


def as_number(cell: str) -> float | None:
    """The finite number in a cell, in any script, with a decimal point or comma, or None."""
    text = unicodedata.normalize("NFKC", cell).translate(_NUMBER_SIGNS)
    return float(text) if _NUMBER.fullmatch(text) and math.isfinite(float(text)) else None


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
    return bool(_FIGURE.fullmatch(cell)) or (not cell.isascii() and as_number(cell) is not None)


def counts_up(cells: Sequence[str]) -> bool:
    """Whether the cells are 0, 1, 2, … or 1, 2, 3, …"""
    return any(list(cells) == [str(n + first) for n in range(len(cells))] for first in (0, 1))
