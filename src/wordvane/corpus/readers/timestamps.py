"""The numbers and times that order events."""

import numbers
import re
from collections.abc import Sequence
from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal
from typing import Any

import numpy as np

from wordvane.errors import WordvaneError
from wordvane.io.small_tables import as_number
from wordvane.util.arrays import Integers

_THOUSANDS_OR_DECIMALS = re.compile(r"[-+]?[1-9]\d?\d?,\d{3}")
_YEAR_FIRST = re.compile(r"(\d{4})[-/.](\d\d?)[-/.](\d\d?)(?:[ T]+(\d\d?)(:.*?))?(?: ?UTC)?")
_EPOCH, _MICROSECOND = datetime(1970, 1, 1, tzinfo=UTC), timedelta(microseconds=1)


class Clock:
    """Reads the values that order events, which must all be numbers or all be times."""

    def __init__(self) -> None:
        self._examples: dict[str, Any] = {}
        self._doubt: str | None = None
        self._has_decimal_commas = False

    def check_commas(self) -> None:
        """Refuse `1,500`, unless another value shows that the comma is a decimal one."""
        if self._doubt and not self._has_decimal_commas:
            raise WordvaneError(
                f"{self._doubt}, whose comma may mark thousands or decimals. "
                "Write numbers without commas."
            )

    def read(self, cells: Sequence[Any], where: str) -> Any:
        try:
            kind, values = _plain_values(cells)
            self._examples.setdefault(kind, cells[0])
        except (ValueError, TypeError, OverflowError):
            values = np.array([self._value(cell, where) for cell in cells])
        if len(self._examples) > 1:
            first, second, *_ = map(str, self._examples.values())
            raise WordvaneError(
                f"{where} has both {first!r} and {second!r}, which cannot be put in order. "
                "Write all its values in one form."
            )
        return values

    def _value(self, cell: Any, where: str) -> float:
        value = _parse(cell) if isinstance(cell, str) else cell
        if isinstance(value, numbers.Real | Decimal):
            self._examples.setdefault("number", cell)
            if _THOUSANDS_OR_DECIMALS.fullmatch(str(cell)):
                self._doubt = self._doubt or f"{where} has the value {cell!r}"
            elif "," in str(cell):
                self._has_decimal_commas = True
            return float(value)
        if isinstance(value, timedelta):
            self._examples.setdefault("duration", cell)
            return value // _MICROSECOND
        if isinstance(value, time):
            kind, value = "time of day", datetime.combine(_EPOCH, value)
        elif isinstance(value, date):
            value = value if isinstance(value, datetime) else datetime.combine(value, time())
            kind = "zoned time" if value.tzinfo else "time"
        else:
            raise WordvaneError(
                f"{where} has the value {cell!r:.40}, whose place in time is unclear. "
                "Write plain numbers, or dates with the year first, such as 2024-01-31 14:05:00."
            )
        self._examples.setdefault(kind, cell)
        return (value.replace(tzinfo=value.tzinfo or UTC) - _EPOCH) // _MICROSECOND


def _plain_values(cells: Sequence[Any]) -> tuple[str, Integers]:
    """The quick way for a batch of integers or of ISO times. Anything else raises."""
    if isinstance(cells[0], str) and cells[0][4:5] == "-":
        cells = list(map(datetime.fromisoformat, cells))
    if isinstance(cells[0], datetime):
        kind, epoch = ("zoned time", _EPOCH) if cells[0].tzinfo else ("time", datetime(1970, 1, 1))
        return kind, np.array([(cell - epoch) // _MICROSECOND for cell in cells], np.int64)
    if set(map(type, cells)) != {int}:
        cells = list(map(int, map(str, cells)))
    return "number", np.array(cells, np.int64)


def _parse(text: str) -> float | datetime | time | None:
    if (number := as_number(text)) is not None:
        return number
    try:
        return datetime.fromisoformat(text)
    except ValueError:
        pass
    try:
        if found := _YEAR_FIRST.fullmatch(text):
            year, month, day, hour, rest = found.groups("")
            return datetime.fromisoformat(f"{year}-{month:0>2}-{day:0>2} {hour:0>2}{rest}")
        return time.fromisoformat(f"0{text}" if text[1:2] == ":" else text)
    except ValueError:
        return None
