"""The numbers that a column's texts spell, all by one convention."""

import math
import re
import unicodedata
from collections.abc import Sequence


class Doubt(Exception):
    """Texts have two readings, or one of them is broken. The message goes on from the text."""

    def __init__(self, text: str, message: str) -> None:
        super().__init__(message)
        self.text = text


_SIGNS = str.maketrans("\u066b\u2212\u2019", ".-'")
_WHOLE = re.compile(r"([-+]?\d+)(\.0*)?")
_CODE = re.compile(r"0\d+|\d{19,}")  # A number would lose its zeros or its last digits.
_SHAPE = r"[-+]?(?:(?:\d+|[1-9]\d?\d?(?:[ '{1}]\d{{3}})+)(?:[{0}]\d*)?|[{0}]\d+)(?:[eE][-+]?\d+)?"
# Each convention's decimal mark, the shape of its numbers, and how to make Python's of them.
_CONVENTIONS = [
    (re.compile(_SHAPE.format(mark, other)), str.maketrans(mark, ".", f" '{other}"))
    for mark, other in (".,", ",.")
]


def is_number(text: str) -> bool:
    return any(shape.fullmatch(_plain(text)) for shape, _ in _CONVENTIONS)


def read_numbers(texts: Sequence[str], points_are_decimal: bool = True) -> list[int | float] | None:
    """The texts' numbers, which are integers if all are whole, or None if one is no number.

    >>> read_numbers(["950", "1.200,5"]), read_numbers(["12.0", "1,200,000"])
    ([950.0, 1200.5], [12, 1200000])
    """
    if not texts or not is_number(texts[0]):
        return None
    plain = list(map(_plain, texts))
    readings = [
        [text.translate(table) for text in plain]
        for shape, table in _CONVENTIONS
        if all(map(shape.fullmatch, plain))
    ]
    if not readings:
        return None
    for text, first, second in zip(texts, readings[0], readings[-1], strict=True):
        if first != second and ("," in text or not points_are_decimal):
            mark = "comma" if "," in text else "point"
            raise Doubt(
                text,
                f"whose {mark} may mark thousands or decimals. Write numbers without marks for "
                "thousands, or one of them with another number of decimals.",
            )
    wholes = list(map(_WHOLE.fullmatch, readings[0]))
    if all(whole and len(whole[1]) < 20 and abs(int(whole[1])) < 2**63 for whole in wholes):
        return [int(whole[1]) for whole in wholes if whole]
    numbers: list[int | float] = list(map(float, readings[0]))
    return numbers if all(map(math.isfinite, numbers)) else None


def are_codes(texts: Sequence[str], numbers: Sequence[int | float]) -> bool:
    """Whether texts would lose something as numbers: `007`, or `1.1` beside `1.10`."""
    if any(map(_CODE.fullmatch, texts)):
        return True
    spellings = {re.sub(r"^[-+](?=0([.,]0*)?$)|^\+|[.,]0{0,2}$", "", _plain(t)) for t in texts}
    spellings = {re.sub("[ ',]", "", text) if "." in text else text for text in spellings}
    return len(set(numbers)) < len(spellings)


def _plain(text: str) -> str:
    return text if text.isascii() else unicodedata.normalize("NFKC", text).translate(_SIGNS)
