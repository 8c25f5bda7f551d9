"""Reading benchmarks: analogy questions, or word pairs with people's ratings."""

import dataclasses
import itertools
import os
import re
from pathlib import Path
from typing import Any

from wordvane.errors import WordvaneError
from wordvane.inputs.pairs import as_pairs
from wordvane.inputs.ratings import RatedPairs as RatedPairs
from wordvane.inputs.ratings import columns_by_content, numbered_columns, rated_pairs
from wordvane.inputs.tables.cells import is_figure
from wordvane.inputs.tables.reading import Cells, Line
from wordvane.inputs.word_tables import (
    headed,
    holds_numbers,
    holds_row_numbers,
    read_rows,
    usual_columns,
)

_SECTION_HEADING = "section|category|type|relation"
_TABLE_SUFFIXES = (".txt", ".tsv", ".csv", "")
_MOST_RELATIONS = 1_000  # lines of a BATS file, which make a million questions


@dataclasses.dataclass(frozen=True)
class Analogies:
    """Questions `a b c d`, where a is to b as c is to d, and the section of each.

    `alternatives` has every accepted spelling of a `b` or `d` such as `buses/busses`.
    """

    name: str
    items: list[list[str]]
    sections: list[str]
    alternatives: dict[str, list[str]] = dataclasses.field(default_factory=dict)


def read_benchmark(
    source: Any, column: str | int | None = None, encoding: str | None = None
) -> Analogies | RatedPairs:
    """Either kind of benchmark, told apart by its content, or a folder of analogies."""
    if isinstance(source, Analogies | RatedPairs):  # A caller may read it before any slow work.
        return source
    if isinstance(source, str | os.PathLike) and Path(source).expanduser().is_dir():
        return _folder(Path(source).expanduser(), encoding)
    table = read_rows(source, "a benchmark", encoding, width=3)
    top = table.rows[0].cells  # "a b 3" is no header, though "a b c d" is.
    is_rated = len(top[0]) == 1 and any(map(is_figure, top))
    is_header = len(numbered_columns(top)) in (2, 4) and not is_rated
    is_header |= " ".join(top).lower() == "first second third answer"
    if is_header and not table.header:
        table = table.under_first_row()
    columns = usual_columns(table.rows)
    numeric = [at for at, cells in enumerate(columns) if holds_numbers(cells)]
    is_numbered = all(
        holds_row_numbers(columns[at]) or (at == 0 and all(map(str.isdecimal, columns[0])))
        for at in numeric
    )
    has_sections = any(map(_is_section, [*table.titles, *table.rows]))
    if has_sections or (len(columns) - len(numeric) >= 4 and is_numbered):
        return _analogies(table)
    if len(columns) >= 3 and numeric:
        return rated_pairs(table, column)
    if len(columns) == 2 and not numeric and len(table.rows) > 1:
        return _word_relations(table.name, as_pairs(source, encoding=encoding))
    raise WordvaneError(
        f"{table.name} is not a benchmark. Each line must hold two words and a rating, the four "
        "words of an analogy, or a word and its answers as in BATS. For an event log, use "
        "evaluate_next (--next)."
    )


def _folder(folder: Path, encoding: str | None) -> Analogies:
    """The analogies of every file in a folder and below, with a section for each file."""
    whole = Analogies(str(folder), [], [])
    for file in sorted(folder.rglob("*")):
        parts = file.relative_to(folder).parts
        is_aside = any(re.match(r"[._]|readme|licen[cs]e|metadata", p, re.I) for p in parts)
        if is_aside or not file.is_file() or file.suffix.lower() not in _TABLE_SUFFIXES:
            continue
        found = read_benchmark(file, None, encoding)
        if not isinstance(found, Analogies):
            raise WordvaneError(f"{file} holds rated pairs. A folder may hold only analogies.")
        whole.items.extend(found.items)
        whole.sections.extend([file.stem] * len(found.items))
        whole.alternatives.update(found.alternatives)
    if not whole.items:
        raise WordvaneError(f"{folder} holds no .txt, .tsv or .csv file of analogies.")
    return whole


def _word_relations(name: str, listed: list[tuple[str, str]]) -> Analogies:
    """BATS: a word and its answers on each line. Each ordered choice of two lines is a question."""
    pairs = [pair for pair in dict.fromkeys(listed) if pair[1].strip("/ ")]
    if not 2 <= len(pairs) <= _MOST_RELATIONS:
        raise WordvaneError(
            f"{name} has {len(pairs):,} pairs of words and no ratings. As analogies in the form of "
            f"BATS, a file holds 2 to {_MOST_RELATIONS:,} pairs of one relation."
        )
    items = [[*first, *second] for first, second in itertools.permutations(pairs, 2)]
    answers = {cell: re.findall(r"[^/\s][^/]*(?<!\s)", cell) for _, cell in pairs if "/" in cell}
    return Analogies(name, items, [""] * len(items), answers)


def _analogies(table: Cells) -> Analogies:
    questions = [row for row in table.rows if not _is_section(row)]
    if not questions:
        raise WordvaneError(f"{table.name} holds no analogy questions.")
    columns, places = usual_columns(questions), numbered_columns(table.header)
    width, labels = max(4, len(table.header or columns)), headed(table.header, _SECTION_HEADING)
    if len(places) != 4:
        unheaded = table._replace(rows=questions)
        places = columns_by_content(unheaded, 4) if width > 4 else [0, 1, 2, 3]
        labels = labels or [
            at
            for at, cells in enumerate(columns)
            if at not in places and not holds_numbers(cells) and len(set(cells)) < len(cells)
        ]
    section, items, sections = "", [], []
    for row in [*filter(_is_section, table.titles), *table.rows]:
        if _is_section(row):
            section = " ".join(row.cells).lstrip(": ")
            continue
        words = list(map(row.cell, places))
        if len(row.cells) > width or not all(words):
            raise table.malformed(row, "the four words of an analogy, or ': section'")
        items.append(words)
        sections.append(row.cell(labels[0]) if labels else section)
    return Analogies(table.name, items, sections)


def _is_section(row: Line) -> bool:
    return row.cells[0] == ":" or (row.cells[0].startswith(":") and len(row.cells) == 1)
