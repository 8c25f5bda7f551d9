"""The numbers and times that order events."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import datetime, timedelta
from typing import Any

import numpy as np

from wordvane.errors import WordvaneError
from wordvane.io.small_tables import as_number

_THOUSANDS_OR_DECIMALS = re.compile(r"[-+]?[1-9]\d?\d?,\d{3}")
_TO_ISO = {
    r"^(\d\d?:)": r"1970-01-01 \1",  # a time of day
    r"^(\d{4})[-/.](\d\d?)[-/.]": r"\1-\2-",
    " ?UTC$": "",
    "[ T]+": " ",
    r"([- ])(\d)\b": r"\10\2",  # a leading zero
    r"(:\d\d)[.,](\d{1,6})\d*": r"\1.\2",
    r"(\d) ([-+]\d\d:?\d\d)$": r"\1\2",
}


class OrderReader:
    """Reads the values that order events, which must all be numbers or all be times."""

    def __init__(self) -> None:
        self._examples: dict[str, str] = {}
        self._ambiguous: str | None = None
        self._has_decimal_commas = False

    def check_commas(self) -> None:
        """Refuse `1,500`, unless another value shows that the comma is a decimal one."""
        if self._ambiguous and not self._has_decimal_commas:
            raise WordvaneError(
                f"{self._ambiguous}, whose comma may mark thousands or decimals. "
                "Write numbers without commas."
            )

    def read(self, cells: Sequence[Any], where: str) -> Any:
        if not (parsed := self._parse(cells, where)):
            if half := len(cells) // 2:  # Halving finds the value that differs from the rest.
                return np.r_[self.read(cells[:half], where), self.read(cells[half:], where)]
            raise WordvaneError(
                f"{where} has the value {cells[0]!r:.40}, whose place in time is unclear. "
                "Write plain numbers, or dates with the year first, such as 2024-01-31 14:05:00."
            )
        self._examples.setdefault(parsed[0], str(cells[0]))
        if len(self._examples) > 1:
            first, second = self._examples.values()
            raise WordvaneError(
                f"{where} has both {first!r} and {second!r}, which cannot be put in order. "
                "Write all its values in one form."
            )
        return parsed[1]

    def _parse(self, cells: Sequence[Any], where: str) -> tuple[str, Any] | None:
        """The kind and the values of cells that are all of one kind."""
        import pyarrow as pa

        if all(isinstance(cell, timedelta) for cell in cells):
            return "duration", pa.array(cells, pa.duration("us")).cast("int64").to_numpy()
        texts = list(map(str, cells))
        with suppress(ValueError, OverflowError):
            return "number", np.array(list(map(int, texts)), np.int64)
        if as_number(texts[0]) is not None and None not in (values := list(map(as_number, texts))):
            for text in (text for text in texts if "," in text):
                if _THOUSANDS_OR_DECIMALS.fullmatch(text):
                    self._ambiguous = self._ambiguous or f"{where} has the value {text!r}"
                else:
                    self._has_decimal_commas = True
            return "number", np.array(values)
        has_no_date = {":" in text[:3] for text in texts}
        for spelling in _iso_spellings(pa.array(texts)) if len(has_no_date) == 1 else ():
            for kind, zone in ("time", None), ("zoned time", "UTC"):
                with suppress(pa.ArrowInvalid):
                    times = spelling.cast(pa.timestamp("us", zone)).cast("int64").to_numpy()
                    return "time of day" if True in has_no_date else kind, times
        return None


def _iso_spellings(texts: Any) -> Iterator[Any]:
    """The texts as they are, then rewritten in the one form of ISO 8601 that Arrow parses."""
    import pyarrow as pa
    import pyarrow.compute as pc

    yield texts
    for pattern, replacement in _TO_ISO.items():
        texts = pc.replace_substring_regex(texts, pattern, replacement)
    yield texts
    with suppress(ValueError):  # week dates, and times without separators
        yield pa.array([str(datetime.fromisoformat(text)) for text in texts.to_pylist()])
