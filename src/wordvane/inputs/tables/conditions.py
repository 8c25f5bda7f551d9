"""Choosing a table's rows by conditions, which compare in each column's own type."""

import calendar
import csv
import operator
import re
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from datetime import date, datetime
from typing import Any, NamedTuple

import numpy as np

from wordvane.errors import WordvaneError, quoted, warn
from wordvane.inputs.tables.arrays import column_values, is_factor, levels
from wordvane.inputs.tables.cells import Doubt, as_number, label_key, read_numbers
from wordvane.inputs.tables.column_types import DOUBT, stray_cell
from wordvane.inputs.tables.columns import as_names, find_column
from wordvane.inputs.tables.dates import is_date, read_dates
from wordvane.inputs.tables.kinds import is_column

_SIGNS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
_WORDS = {"=": "", "!=": "not ", "<": "below ", "<=": "at most ", ">": "above ", ">=": "at least "}
_WRITTEN = re.compile(r"\s*(.+?)\s*(<=|>=|!=|==|=|<|>)\s*(.*?)\s*")
_MONTH = re.compile(r"\d{4}-(0[1-9]|1[0-2])")


class Condition(NamedTuple):
    """`=` or `!=` with any values, `<` and the like with one, or `passes` with a function."""

    column: Any
    sign: str
    values: Sequence[Any]

    def record(self) -> dict[str, Any]:
        """As plain data, which `as_conditions` takes back unless it held a function."""
        named = [getattr(v, "__name__", "function") if callable(v) else v for v in self.values]
        return {"column": self.column, "sign": self.sign, "values": list(map(plain_value, named))}


def as_conditions(where: Any) -> list[Condition]:
    """From a mapping as `Corpus.select` takes it, or texts such as `"year>=1950"`.

    >>> [each.record() for each in as_conditions("party=R,D")]
    [{'column': 'party', 'sign': '=', 'values': ['R', 'D']}]
    """
    if isinstance(where, Mapping):
        return [each for name, wanted in where.items() for each in _from_value(name, wanted)]
    conditions = []
    for given in [] if where is None else as_names(where):
        if isinstance(given, str):
            conditions += _from_text(given)
        elif isinstance(given, Mapping) and set(given) == set(Condition._fields):
            conditions.append(Condition(**given))
        else:
            raise WordvaneError(
                f"Give conditions such as {{'party': 'R'}} or 'year>=1950', not {where!r:.60}."
            )
    return conditions


def conditions_text(records: Iterable[Mapping[str, Any]]) -> str:
    """Conditions' records in words.

    >>> conditions_text(each.record() for each in as_conditions(["party=R,D", "year>=1950"]))
    'party is R or D and year is at least 1950'
    """
    said = []
    for column, sign, values in (Condition(**record) for record in records):
        shown = ["empty" if value is None else str(value) for value in values]
        listed = " or ".join(shown) if len(shown) <= 12 else f"one of {len(shown):,} values"
        if sign in _WORDS:
            said.append(f"{column} is {_WORDS[sign]}{listed}")
        else:
            said.append(f"{column} passes a given test" if column else "a given mask is true")
    return " and ".join(said)


def listed(text: str) -> list[str]:
    """Items with commas between. One that holds a comma is put in double quotes."""
    cells = next(csv.reader([text], skipinitialspace=True), [])
    return [item for cell in cells if (item := cell.strip())]


def _from_text(text: str) -> list[Condition]:
    if not (found := _WRITTEN.fullmatch(text)) or not (found[3] or found[2] in ("=", "==", "!=")):
        raise WordvaneError(
            "--where takes conditions such as party=R, year=1950..1979 or 'year>=1950', not "
            f"{text!r}. In a shell, put quotation marks around one with < or >."
        )
    name, sign, value = found[1], found[2].replace("==", "="), found[3]
    if sign == "=" and (ends := re.fullmatch(r"(-?\d[^,]*?)\.\.(-?\d[^,]*)", value)):
        return [Condition(name, ">=", [ends[1]]), Condition(name, "<=", [ends[2]])]
    values: list[Any] = listed(value) if sign in ("=", "!=") else [value]
    return [Condition(name, sign, values or [None])]


def _from_value(name: Any, wanted: Any) -> list[Condition]:
    if callable(wanted):
        return [Condition(name, "passes", [wanted])]
    if isinstance(wanted, range) and wanted.step == 1:
        return [Condition(name, ">=", [wanted.start]), Condition(name, "<", [wanted.stop])]
    values = column_values(wanted) if is_column(wanted) else as_names(wanted)
    values = sorted(values, key=str) if isinstance(wanted, set | frozenset) else values
    return [Condition(name, "=", [None if v is None or v != v else v for v in values])]


def plain_value(value: Any) -> Any:
    """A value in a type that JSON has, with a date as text."""
    value = value.item() if isinstance(value, np.number | np.bool_) else value
    return value if isinstance(value, str | int | float | None) else str(value)


def column_of(table: Any, name: Any, described: str = "the table") -> Any:
    """A column by name or position, which must have one type."""
    place = find_column(table.column_names, name, described)
    if doubt := (table.schema.field(place).metadata or {}).get(DOUBT):
        raise WordvaneError(doubt.decode())
    return table.column(place)


def rows_meeting(
    table: Any, conditions: Sequence[Condition], noun: str = "row", described: str = "the table"
) -> Any:
    """Whether each row meets all the conditions. That none does is an error."""
    is_chosen = np.ones(len(table), bool)
    for condition in conditions:
        column = column_of(table, condition.column, described)
        values, codes = levels(column, condition.column)
        passes = _passes(values, condition, is_factor(column), noun)[codes]
        if not passes.any():
            raise WordvaneError(
                f"There is no {noun} whose {conditions_text([condition.record()])}. "
                + listing(values, condition.column)
            )
        is_chosen &= passes
    if not is_chosen.any():
        said = conditions_text(condition.record() for condition in conditions)
        raise WordvaneError(f"No {noun} meets all of these: {said}.")
    return is_chosen


def _passes(values: list[Any], condition: Condition, is_scale: bool, noun: str) -> Any:
    """Whether each value meets the condition, and last whether a missing cell does."""
    name, sign, wanted = condition
    if sign == "passes":
        return np.array([*map(bool, map(wanted[0], values)), False])
    if sign in _SIGNS:
        is_word = values and isinstance(values[0], str) and not re.search(r"\d", str(wanted[0]))
        if is_word and not is_scale:
            raise WordvaneError(
                f"The labels of {name!r} have no order but the alphabet's. Name those that you "
                f"mean, as in {name}=A,B. {listing(values, name)}"
            )
        keys, [bound] = comparable(values, wanted, name, ordered=True, is_scale=is_scale)
        return np.array([*(_SIGNS[sign](key, bound) for key in keys), False])
    passes = np.array([*[False] * len(values), None in wanted])
    given = [value for value in wanted if value is not None]
    for whole in (comma.join(map(str, given)) for comma in (",", ", ") if len(given) > 1):
        if whole in values and not set(given) <= set(values):
            raise WordvaneError(f'A label with a comma needs quotation marks: {name}="{whole}".')
    # Each date among the given has a precision of its own: a year, a month or a day.
    groups = [[each] for each in given] if values and isinstance(values[0], date) else [given]
    absent = []
    for group in filter(None, groups):
        keys, sought = comparable(values, group, name)
        passes[:-1] |= np.array(list(map(set(sought).__contains__, keys)), bool)
        present = set(keys)
        absent += [each for each, key in zip(group, sought, strict=True) if key not in present]
    if absent and isinstance(values[0] if values else 0, str) and (passes.any() or sign == "!="):
        warn(f"No {noun} has {name} {quoted(absent)}. {listing(values, name)}")
    return passes if sign == "=" else np.r_[~passes[:-1], False]


def comparable(
    values: list[Any],
    given: Sequence[Any],
    name: str,
    ordered: bool = False,
    is_scale: bool = False,
) -> tuple[list[Any], list[Any]]:
    """A column's distinct values and the user's, in one type. A scale has an order of its own."""
    texts = list(map(str, given))
    if not values:
        return values, list(given)
    try:
        if isinstance(values[0], str):
            keys, sought = list(map(label_key, values)), list(map(label_key, texts))
            if is_scale and ordered and set(sought) <= set(keys):
                return list(range(len(values))), list(map(keys.index, sought))
            values = _as_measures(values, texts, ordered, is_scale)
        if isinstance(values[0], date):
            return _comparable_dates(values, texts)
        if isinstance(values[0], bool):
            spellings = {"true": True, "1": True, "false": False, "0": False}
            return values, [spellings[text.lower()] for text in texts]
        if isinstance(values[0], int | float):
            return _comparable_numbers(values, texts)
        spelled = list(map(str, values))
        if not ordered and set(texts) <= set(spelled):
            return spelled, texts
        return list(map(label_key, spelled)), list(map(label_key, texts))
    except Doubt as doubt:
        raise WordvaneError(f"Column {name!r} is compared with {doubt.text!r}, {doubt}") from None
    except (KeyError, ValueError) as error:
        stray = stray_cell(values)
        cause = f"It has the cell {stray!r:.60}. Mend or empty that." if stray else ""
        raise WordvaneError(
            f"Column {name!r} cannot be compared with {quoted(map(plain_value, given))}. "
            + (cause or listing(values, name))
        ) from error


def _as_measures(texts: list[str], given: list[str], ordered: bool, is_scale: bool) -> list[Any]:
    """Texts as numbers or dates, where they are compared as such: codes, or months."""
    if all(map(_MONTH.fullmatch, texts)):
        return [date.fromisoformat(f"{text}-01") for text in texts]
    is_measure = any(as_number(each) is not None or is_date(each) for each in given)
    # As text, 9:30 would come after 10:15. But 2020Q1 and 2021Q2 have one shape, and sort well.
    has_digits = any(re.search(r"\d", each) for each in given)
    shapes = {re.sub(r"\d", "0", each) for each in [*texts, *given] if has_digits}
    if not ordered or not (is_measure or is_scale or len(shapes) > 1):
        return texts
    with suppress(Doubt):
        if measures := read_dates(texts) or read_numbers(texts):
            return measures
    raise ValueError


def _comparable_numbers(values: list[Any], texts: list[str]) -> tuple[list[Any], list[Any]]:
    bounds = [int(text) if text.lstrip("-").isdecimal() else float(text) for text in texts]
    years = [int(bound) for bound in bounds if bound in range(1900, 2100)]
    # Times that are held as numbers are all above any year, so every row would pass.
    if years and min((value for value in values if value > 0), default=0) >= 10**7:
        raise Doubt(
            str(years[0]),
            f"but holds plain numbers such as {values[-1]}. If they are times, give the year's "
            f"start in their form, such as {calendar.timegm((years[0], 1, 1, 0, 0, 0))} in seconds "
            f"since 1970, or {years[0]}0101.",
        )
    return values, bounds


def _comparable_dates(values: list[date], texts: list[str]) -> tuple[list[Any], list[Any]]:
    """A year, month or day stands for the whole of it, by each time's own clock."""
    if all(re.fullmatch(r"\d{1,4}(\.0)?", text) for text in texts):
        return [value.year for value in values], [int(float(text)) for text in texts]
    try:
        bounds = read_dates([f"{text}-01" if _MONTH.fullmatch(text) else text for text in texts])
    except Doubt as doubt:
        raise Doubt(doubt.text, "which is unclear. Write it as in 2024-01-31.") from None
    if not bounds:
        raise ValueError
    if all(getattr(each, "tzinfo", None) for each in [*values, *bounds]):
        return values, bounds
    size = 2 if all(map(_MONTH.fullmatch, texts)) else 7 if isinstance(bounds[0], datetime) else 3
    return [_fields(each)[:size] for each in values], [_fields(each)[:size] for each in bounds]


def _fields(moment: date) -> tuple[int, ...]:
    """From the year to the microsecond."""
    return *moment.timetuple()[:6], getattr(moment, "microsecond", 0)


def listing(values: list[Any], name: str) -> str:
    if len(values) > 12 and not isinstance(values[0], str):
        return f"Column {name!r} runs from {values[0]} to {values[-1]}."
    return f"Column {name!r} has {quoted(map(plain_value, values), 12) or 'no values'}."
