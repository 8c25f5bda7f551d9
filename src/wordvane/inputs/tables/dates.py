"""The dates and times that a column's texts spell, all by one convention."""

import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime, time
from functools import lru_cache
from typing import Any

from wordvane.errors import WordvaneError
from wordvane.inputs.tables.cells import Doubt

_CLOCK = re.compile(
    r"(?:^|(?<=\d)T|,? (?:at )?)(\d\d?:\d\d(?::\d\d(?:[.,]\d+)?)?(?: ?[AaPp][Mm])?)"
    r"(?: ?(Z|UTC|GMT)\b)?(?: ?([-+]\d\d(?::?\d\d)?)\b)?"
)
_MONTH = r"(?i:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_DAY = r"\d\d?(?:st|nd|rd|th)?"
_NAMED = rf"(?:[A-Za-z]{{3,9}},? )?(?:{_DAY}[- ]?{_MONTH},?[- ]?|{_MONTH} +{_DAY},? )"
_YEAR_LAST = r"(\d\d?)[-/.] ?(\d\d?)[-/.] ?\d{4}"
_NO_CENTURY = rf"(\d\d?/\d\d?/|\d\d[-.]\d\d[-.]|{_NAMED})\d\d"
_COMPACT_ISO = r"\d{4}-?W\d\d.*|\d{8}T\d{4}.*"
_ANY_DAY = re.compile(
    rf"\d{{4}}[-/.]\d\d?[-/.]\d\d?|{_NAMED}\d{{4}}|{_YEAR_LAST}|{_NO_CENTURY}|{_COMPACT_ISO}"
)
_CURE = "Say how dates are written with date_format= (--date-format), such as '%d/%m/%Y'."


def checked_date_format(date_format: Any) -> str | None:
    if date_format is not None and not (isinstance(date_format, str) and "%" in date_format):
        raise WordvaneError(f"{date_format!r} has none of the codes of strptime. {_CURE}")
    return date_format


def is_date(text: str) -> bool:
    return len(text) < 60 and _ANY_DAY.fullmatch(_day_and_clock(text)[0]) is not None


def read_dates(texts: Sequence[str], date_format: str | None = None) -> list[Any] | None:
    """The texts' dates, or their times if any has a clock, or None if one is neither.

    >>> read_dates(["1/15/2019", "3/4/2020"])
    [datetime.date(2019, 1, 15), datetime.date(2020, 3, 4)]
    """
    moments, rest = {}, {}
    for text in texts:
        if moment := by_format(text, date_format):
            moments[text] = moment
        elif is_date(text):
            rest[text] = _day_and_clock(text)
        else:
            return None
    day_first = _is_day_first({day: text for text, (day, _) in rest.items()}, date_format)
    for text, (day, clock) in rest.items():
        with suppress(ValueError, OverflowError):
            moments[text] = _at_clock(_read_day(day, day_first), clock)
    impossible = [text for text in rest if text not in moments]
    if len(impossible) >= len(moments):
        return None
    if impossible:
        raise Doubt(impossible[0], "which is no real date. Mend that cell, or empty it.")
    has_clock = any(clock for _, clock in rest.values())
    has_clock = has_clock or any(each.tzinfo or each.time() != time() for each in moments.values())
    return [moments[text] if has_clock else moments[text].date() for text in texts]


def in_order_of_months(labels: Sequence[str]) -> list[str] | None:
    """Labels such as `Apr 2020` in the order of time, or None if any is something else."""
    found = {label: by_format(label, "%b %Y") or by_format(label, "%B %Y") for label in labels}
    months = {label: month for label, month in found.items() if month}
    return sorted(months, key=months.__getitem__) if len(months) == len(labels) else None


def by_format(text: str, date_format: str | None) -> datetime | None:
    """A format for the day alone also serves for a text that adds a clock."""
    if date_format:
        day, clock = (text, "") if re.search("%[HIXc]", date_format) else _day_and_clock(text)
        if date_format in ("%d/%m/%Y", "%m/%d/%Y"):  # These say the order, whatever the separator.
            day = re.sub("[-.]", "/", day)
        with suppress(ValueError, re.error):
            return _at_clock(datetime.strptime(day, date_format), clock)
    return None


def _day_and_clock(text: str) -> tuple[str, str]:
    """A column has few distinct days and clocks, so each is parsed once. The clock has its zone."""
    if not (found := _CLOCK.search(text)):
        return text, ""
    zone = found[3] or ("Z" if found[2] else "")
    return (text[: found.start()] + text[found.end() :]).strip(), found[1] + zone


def _at_clock(day: datetime, clock: str) -> datetime:
    return datetime.combine(day, _read_clock(clock)) if clock else day


@lru_cache(maxsize=1 << 17)
def _read_clock(clock: str) -> time:
    with suppress(ValueError):
        return time.fromisoformat(re.sub(r"^(?=\d:)", "0", clock))
    from dateutil import parser

    return parser.parse(clock).timetz()


@lru_cache(maxsize=1 << 16)
def _read_day(day: str, day_first: bool) -> datetime:
    from dateutil import parser

    if re.fullmatch(_COMPACT_ISO, day):
        return datetime.fromisoformat(day)
    if day[:4].isdecimal():  # dateutil would take a thirteenth month for a day.
        return datetime.strptime(re.sub("[/.]", "-", day), "%Y-%m-%d")
    return parser.parse(day, dayfirst=day_first)


def _is_day_first(texts: dict[str, str], date_format: str | None) -> bool:
    """One number above 12 settles the order in all. `texts` has an example of each day."""
    day_first = month_first = unclear = None
    for day, text in texts.items():
        if date_format and re.fullmatch(f"{_YEAR_LAST}|{_NO_CENTURY}", day):
            raise Doubt(text, f"which does not fit date_format={date_format!r}.")
        if re.fullmatch(_NO_CENTURY, day):
            raise Doubt(text, f"whose year has no century. {_CURE}")
        numbers = re.fullmatch(_YEAR_LAST, day)
        first, second = map(int, numbers.groups()) if numbers else (0, 0)
        if first > 12:
            day_first = day_first or text
        elif second > 12:
            month_first = month_first or text
        elif first != second and "." not in day:  # With points, the day comes first everywhere.
            unclear = unclear or text
    if day_first and month_first:
        raise Doubt(day_first, f"and also {month_first!r}. Write all dates in one form.")
    if unclear and not (day_first or month_first):
        raise Doubt(unclear, f"in which the day or the month may come first. {_CURE}")
    return not month_first
