"""Checking an axis against people's ratings of words."""

import dataclasses
import math
import os
from collections import defaultdict
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from wordvane.errors import WordvaneError, quoted, warn
from wordvane.io.files import PathLike
from wordvane.io.small_tables import MOST_TITLE_ROWS, Line, Table, as_number, read_rows
from wordvane.util.citations import Citable
from wordvane.util.results import Row, TabularResult
from wordvane.vectors.lookup import ROUNDING, missing_line

if TYPE_CHECKING:
    from wordvane.axes.axis import Axis

_UNRATED = ("", "na", "n/a", "#n/a", "<na>", "nan", "none", "null", "-", ".")
_WORD_HEADING = r"(word|item|term|token|concept)s?|stimul(us|i)"
_ROW_NUMBER_HEADING = r"|id|no\.?|#|index|unnamed: 0"
_SUMMARY_ROW = r"(grand )?totals?:?|sum|mean|average"


class RatedWord(NamedTuple):
    word: str
    rating: float
    position: float


@dataclasses.dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class Validation(Citable, TabularResult):
    """How well positions on an `axis` follow the ratings in `column`.

    `low` and `high` are Fisher's 95% interval for `pearson`. `coverage` is the share of the rated
    words that have a vector, and `points` are those words.
    """

    axis: "Axis"
    column: str | None
    pearson: float
    low: float | None
    high: float | None
    spearman: float
    coverage: float
    points: tuple[RatedWord, ...]
    missing: list[str]
    substituted: dict[str, str]

    @property
    def score(self) -> float:
        """Pearson's correlation, which is what a study follows."""
        return self.pearson

    def records(self) -> list[Row]:
        """One record for each rated word that has a vector."""
        return [point._asdict() for point in self.points]

    def _figures(self) -> str:
        interval = "" if self.low is None else f" (95% interval {self.low:.2f} to {self.high:.2f})"
        return (
            f"Pearson {self.pearson:.3f}{interval} and Spearman {self.spearman:.3f}, on "
            f"{len(self.points):,} of {len(self.points) + len(self.missing):,} words"
        )

    def summary(self) -> str:
        title = f"{self.axis.name} against {self.column or 'the ratings'}"
        return f"{title}: {self._figures()}{missing_line(self.missing)}"

    def method_sentences(self) -> list[str]:
        column = f" ({self.column})" if self.column else ""
        check = f"Words' cosines with the axis correlate with their ratings{column} at"
        return [*self.axis.method_sentences(), f"{check} {self._figures()}."]


def validate(axis: "Axis", ratings: Any, column: str | None) -> Validation:
    from scipy.stats import spearmanr

    rated, column = read_ratings(ratings, column)
    lookup = axis._lookup.fresh()
    found = lookup.find(list(rated), stems=False)
    if len(found.words) < 3:
        cause = f" {lookup.loss(found, 'The list')}" if found.missing else ""
        raise WordvaneError(f"A correlation needs three or more rated words.{cause}")
    values, positions = np.array([rated[word] for word in found.words]), found.units @ axis.vector
    if not np.ptp(values) or np.ptp(positions) <= ROUNDING:
        same = "position" if np.ptp(values) else "rating"
        raise WordvaneError(f"Every word has the same {same}, so there is no correlation.")
    if anchors := [word for word in found.words if word in axis.first + axis.second]:
        warn(f"Rated words that are also anchors flatter the correlation: {quoted(anchors)}.")
    pearson = float(np.corrcoef(values, positions)[0, 1])
    low = high = None
    if len(values) > 3:
        z, half = math.atanh(pearson * (1 - 1e-15)), 1.959964 / math.sqrt(len(values) - 3)
        low, high = math.tanh(z - half), math.tanh(z + half)
    return Validation(
        axis=axis,
        column=column,
        pearson=pearson,
        low=low,
        high=high,
        spearman=float(spearmanr(values, positions).statistic),
        coverage=len(values) / len(rated),
        points=tuple(map(RatedWord, found.words, values.tolist(), positions.tolist())),
        missing=lookup.missing,
        substituted=lookup.substituted,
    )


def read_ratings(source: Any, column: str | None) -> tuple[dict[str, float], str | None]:
    """Each word's rating, and the heading of the ratings' column if it has one."""
    is_file = isinstance(source, str | os.PathLike)
    table = _table_in_file(source) if is_file else _table_in_memory(source)
    name = os.fspath(source) if is_file else "The table of ratings"
    words, numbers = _choose_columns(table, column, name)
    ratings, unrated = defaultdict[str, list[float]](list), []
    for row in table.rows:
        word, cell = row.cell(words), row.cell(numbers)
        if cell.lower() in _UNRATED:
            unrated.append(word)
        elif word and (number := as_number(cell)) is not None:
            ratings[word].append(number)
        else:
            raise WordvaneError(
                f"{name}, {'line' if is_file else 'row'} {row.number}, must hold a word and a "
                f"number, not {word!r} and {cell!r}."
            )
    if is_file and words in (last := table.rows[-1]).columns(_SUMMARY_ROW):
        others = [as_number(row.cell(numbers)) or 0 for row in table.rows[:-1]]
        value = as_number(last.cell(numbers)) or 0
        if others and np.isclose(value, [sum(others), np.mean(others)], rtol=0.005).any():
            warn(f"{name}, line {last.number}: {last.cell(words)!r} is a total, so is skipped.")
            ratings.pop(last.cell(words), None)
        else:
            warn(f"{name}, line {last.number}: {last.cell(words)!r} was read as a rated word.")
    if unrated := [word for word in unrated if word and word not in ratings]:
        warn(f"Left out, as they have no rating: {quoted(unrated)}.")
    if repeated := [word for word, values in ratings.items() if len(values) > 1]:
        warn(f"Rated more than once, so the mean is used: {quoted(repeated)}.")
    means = {word: math.fsum(values) / len(values) for word, values in ratings.items()}
    return means, table.header.cell(numbers) or None


def _table_in_file(path: PathLike) -> Table:
    rows = read_rows(path)
    if all(len(row.cells) == 1 for row in rows):
        rows = read_rows(path, spaces=True)

    # The header is the last row of names above the first row of data.
    start = next((at for at, row in enumerate(rows[: MOST_TITLE_ROWS + 2]) if _is_data(row)), None)
    if start is None:
        raise WordvaneError(f"{path} has no ratings. Put a word and a number on each line.")
    named = [at for at in range(start) if {c.lower() for c in rows[at].cells[1:]} - {*_UNRATED}]
    top = max(named, default=None)
    if top is None:
        return Table([], Line(0, []), rows[start:])
    header, body = rows[top], [row for row in rows[top + 1 :] if row.cells != rows[top].cells]
    if all(len(row.cells) == len(header.cells) + 1 for row in body):  # R leaves row names unheaded
        header = Line(header.number, ["", *header.cells])
    return Table(rows[:top], header, body)


def _is_data(row: Line) -> bool:
    """Whether a row has a word and a number, and is not a header such as `word,1950,2000`."""
    if 0 in row.columns(_WORD_HEADING) and all(map(str.isdigit, row.cells[1:])):
        return False
    return {_is_number(cell) for cell in row.cells if cell} == {True, False}


def _table_in_memory(source: Any) -> Table:
    """A mapping, a pandas series, or a pandas, Polars or Arrow table, as cells of text."""
    if hasattr(source, "columns"):
        source = source.reset_index() if hasattr(source, "reset_index") else source
        names = list(getattr(source, "column_names", source.columns))
        records = zip(*(np.asarray(source[name]).tolist() for name in names), strict=True)
    elif hasattr(source, "items"):
        names, records = ["word", getattr(source, "name", None) or ""], source.items()
    else:
        raise WordvaneError(
            "ratings must be a mapping from words to numbers, a table or its file, "
            f"not {type(source).__name__}."
        )
    rows = [Line(at, [str(cell).strip() for cell in row]) for at, row in enumerate(records, 1)]
    return Table([], Line(0, list(map(str, names))), rows)


def _choose_columns(table: Table, column: str | None, name: str) -> tuple[int, int]:
    """The column of the words, and that of the ratings."""
    header, width = table.header, max((len(row.cells) for row in table.rows), default=0)

    def holds_numbers(at: int) -> bool:
        cells = [row.cell(at) for row in table.rows if row.cell(at).lower() not in _UNRATED]
        return 2 * sum(map(_is_number, cells)) >= max(1, len(cells))

    numeric = list(filter(holds_numbers, range(width)))
    texts = header.columns(_WORD_HEADING) + [at for at in range(width) if at not in numeric]
    if not texts or not (numeric := [at for at in numeric if at != texts[0]]):
        raise WordvaneError(f"{name} must have a column of words and a column of numbers.")
    numeric = [at for at in numeric if at not in header.columns(_ROW_NUMBER_HEADING)] or numeric
    headings = [header.cell(at) for at in numeric]
    if column is not None:
        numeric = [at for at in numeric if header.cell(at) == str(column)] or [
            at for at in numeric if header.cell(at).lower() == str(column).lower()
        ]
    if len(numeric) == 1:
        return texts[0], numeric[0]
    fault = "several columns of numbers" if numeric else f"no column of numbers called {column!r}"
    if not any(headings):
        raise WordvaneError(f"{name} has {fault}, and no header. Give it one.")
    raise WordvaneError(
        f"{name} has {fault}. Choose among {quoted(headings, 20)} with column= or --column."
    )


def _is_number(cell: str) -> bool:
    return as_number(cell) is not None
