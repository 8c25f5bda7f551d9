"""The dates and times that a column's texts spell, all by one convention."""

import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC, date, datetime, time
from functools import lru_cache
from typing import Any

from wordvane.errors import WordvaneError
from wordvane.inputs.tables.numbers import Doubt

_CLOCK = re.compile(
    r"(?:^|(?<=\d)T|,? (?:at )?)(\d\d?:\d\d(?::\d\d(?:[.,]\d+)?)?(?: ?[AaPp][Mm])?)"
    r"(?: ?(Z|UTC|GMT)\b)?(?: ?([-+]\d\d(?::?\d\d)?)\b)?"
)
_NUMERIC_DAY = re.compile(r"(\d{1,4})([-/.]) ?(\d\d?)\2 ?(\d{1,4})")
_MONTH = r"(?i:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_DAY = r"\d\d?(?:st|nd|rd|th)?"
_NAMED_DAY = re.compile(
    rf"(?:[A-Za-z]{{3,9}},? )?(?:{_DAY}[- ]?{_MONTH},?[- ]?|{_MONTH} +{_DAY},? )(\d{{4}}|\d\d)"
)
_OTHER_ISO = re.compile(r"\d{4}-?W\d\d.*|\d{8}T\d{4}.*")
_CURE = "Say how dates are written with date_format= (--date-format), such as '%d/%m/%Y'."


def checked_date_format(date_format: Any) -> str | None:
    if date_format is not None and not (isinstance(date_format, str) and "%" in date_format):
        raise WordvaneError(
            f"date_format takes the codes of strptime, such as '%d/%m/%Y', not {date_format!r}."
        )
    return date_format


def iso_dates(texts: Any) -> Any:
    """An Arrow array of ISO 8601 dates or times, if it has no zones, and otherwise None."""
    import pyarrow as pa

    for kind in pa.date32(), pa.timestamp("us"):
        with suppress(pa.ArrowInvalid):
            texts.slice(0, 8).cast(kind)  # Arrow finds a failure only after trying every cell.
            return texts.cast(kind)
    return None


def is_date(text: str) -> bool:
    day = _parts(text)[0]
    shapes = (_NUMERIC_DAY, _NAMED_DAY, _OTHER_ISO)
    return len(text) < 60 and any(shape.fullmatch(day) for shape in shapes)


def read_dates(texts: Sequence[str], date_format: str | None = None) -> list[date] | None:
    """The texts' dates, or their times if any has a clock, or None if one is neither.

    >>> read_dates(["1/15/2019", "3/4/2020"])
    [datetime.date(2019, 1, 15), datetime.date(2020, 3, 4)]
    """
    if not texts:
        return None
    if date_format and (stated := _by_format(texts, date_format)):
        return stated
    if not all(map(is_date, texts)):
        return None
    days, clocks = zip(*map(_parts, texts), strict=True)
    examples = dict(zip(days, texts, strict=True))
    try:
        dates = _days(examples, date_format)
        if not any(clocks):
            return _without_midnights([dates[day] for day in days])
        return [
            datetime.combine(dates[d], read_clock(c)) for d, c in zip(days, clocks, strict=True)
        ]
    except (ValueError, OverflowError):
        return None


def _by_format(texts: Sequence[str], date_format: str) -> list[date] | None:
    """A format for the day alone also serves for texts that add a clock."""

    @lru_cache(maxsize=1 << 16)
    def parsed(text: str) -> datetime:
        return datetime.strptime(text, date_format)

    def read(text: str) -> datetime:
        day, clock = (text, "") if re.search("%[HIXc]", date_format) else _parts(text)
        return datetime.combine(parsed(day), read_clock(clock)) if clock else parsed(day)

    try:
        return _without_midnights(list(map(read, texts)))
    except (ValueError, re.error):
        return None


def _without_midnights(moments: list[datetime]) -> list[date]:
    has_clock = any(moment.tzinfo or moment.time() != time() for moment in moments)
    return [moment if has_clock else moment.date() for moment in moments]


def _parts(text: str) -> tuple[str, str]:
    """The day, and the clock with its zone."""
    if not (found := _CLOCK.search(text)):
        return text, ""
    zone = found[3] or ("Z" if found[2] else "")
    return (text[: found.start()] + text[found.end() :]).strip(), f"{found[1]} {zone}".strip()


def read_time_of_day(text: str) -> time | None:
    day, clock = _parts(text)
    with suppress(ValueError):
        return read_clock(clock) if clock and not day else None
    return None


@lru_cache(maxsize=1 << 17)
def read_clock(clock: str) -> time:
    with suppress(ValueError):
        return time.fromisoformat(re.sub(r"^(?=\d:)", "0", clock or "00:00").replace(" ", ""))
    from dateutil import parser

    return parser.parse(clock, default=datetime(2000, 1, 1)).timetz()


def _days(examples: dict[str, str], date_format: str | None) -> dict[str, datetime]:
    """Each day's date. One number above 12 settles whether days or months come first in all."""
    found, unsettled = {}, {}
    for day, text in examples.items():
        if numeric := _NUMERIC_DAY.fullmatch(day):
            first, mark, second, last = numeric.groups()
            if len(first) == 4:
                found[day] = datetime(int(first), int(second), int(last))
            elif len(last) == 4:
                unsettled[day] = int(first), int(second), int(last)
            elif mark == "/" or len(day) == 8:
                raise Doubt(text, f"whose year has no century. {_CURE}")
            else:
                raise ValueError  # a version, such as 1.2.10
        elif named := _NAMED_DAY.fullmatch(day):
            from dateutil import parser

            if len(named[1]) == 2:
                raise Doubt(text, f"whose year has no century. {_CURE}")
            found[day] = parser.parse(day)
        else:
            found[day] = datetime.fromisoformat(day)
    day_first = [day for day, (first, _, _) in unsettled.items() if first > 12]
    month_first = [day for day, (_, second, _) in unsettled.items() if second > 12]
    if date_format and unsettled:
        misfits = [day for day in unsettled if not _by_format([examples[day]], date_format)]
        if misfits:
            raise Doubt(examples[misfits[0]], f"which does not fit date_format={date_format!r}.")
        return found | {d: _moment(_by_format([examples[d]], date_format)) for d in unsettled}
    if day_first and month_first:
        other = examples[month_first[0]]
        raise Doubt(examples[day_first[0]], f"and also {other!r}. Write all dates in one form.")
    # No country puts the month first in a date with points.
    open_days = [day for day, (a, b, _) in unsettled.items() if a != b and "." not in day]
    if open_days and not (day_first or month_first):
        raise Doubt(
            examples[open_days[0]], f"in which the day or the month may come first. {_CURE}"
        )
    for day, (first, second, year) in unsettled.items():
        found[day] = datetime(year, first, second) if month_first else datetime(year, second, first)
    return found


def _moment(dates: list[date] | None) -> datetime:
    assert dates
    return datetime.combine(dates[0], time())


def dates_in_arrow(dates: list[date], as_instants: bool) -> Any:
    """Times keep their zone if all have one. If zones differ, each keeps its own clock.

    So a time stays in its own day and year. `as_instants`, they are kept in their true order.
    """
    import pyarrow as pa

    times = [each for each in dates if isinstance(each, datetime)]
    offsets = {each.utcoffset() for each in times}
    if as_instants and None in offsets and len(offsets) > 1:
        naive = next(each for each in times if not each.tzinfo)
        raise Doubt(str(naive), "which cannot be put in order with the times that have a zone.")
    if len(offsets) > 1 and not as_instants:
        return pa.array([each.replace(tzinfo=None) for each in times])
    if offsets - {None}:
        zone = "UTC" if len(offsets) > 1 or not any(offsets) else times[0].isoformat()[-6:]
        return pa.array([each.astimezone(UTC) for each in times]).cast(pa.timestamp("us", zone))
    return pa.array(dates)
