"""Association tests from spreadsheets: a set in each column, or a set's name on each row."""

import itertools
import re
from typing import Any

from wordvane.errors import WordvaneError, quoted, warn
from wordvane.inputs.tables.cells import MISSING
from wordvane.inputs.tables.reading import Cells, Line
from wordvane.inputs.word_tables import read_spaced

ROLES = ("x", "y", "a", "b")

# Each role's names here, in sent-bias, in sweater and in PsychWordVec.
_NAMES = {
    "x": r"x|s|t1|targ(et)?s?[ _.-]?[1x]",
    "y": r"y|t|t2|targ(et)?s?[ _.-]?[2y]",
    "a": r"a|a1|attr(ib|ibute)?s?[ _.-]?[1a]",
    "b": r"b|a2|attr(ib|ibute)?s?[ _.-]?[2b]",
}
_LABEL = r"\s*(?:[:=]\s*(.*)|\((.*)\))"  # as in `X: flowers` or `x (flowers)`
_HEADINGS = {role: rf"#?(?:{names})(?:_words)?(?:{_LABEL})?" for role, names in _NAMES.items()}
_RECORDS = {"set": "set|role|group", "word": "words?|terms?"}
_LAYOUTS = "Head four columns x, y, a and b, or two columns set and word."

Sets = dict[str, list[str]]  # the words under each heading


def read_table(source: Any, name: str) -> list[dict[str, Any]]:
    """The arguments of a `WeatTest` for each test in a table. One that has no name gets `name`."""
    table, _ = read_spaced(source, None, headings=list(_RECORDS.values()))
    if set(_RECORDS) <= set(_columns(table)):
        return [_settings(table, each, sets) for each, sets in _by_records(table, name).items()]
    table, _ = read_spaced(source, None, headings=list(_HEADINGS.values()), width=len(ROLES))
    if table.header:
        return [_settings(table, name, _by_columns(table))]
    rows = list(itertools.dropwhile(lambda row: len(row.cells) == 1, table.rows))  # titles
    if not rows:
        raise WordvaneError(f"{table.name} holds no table of words. {_LAYOUTS}")
    if role_of(rows[0].cells[0]):
        return [_settings(table, name, _by_rows(table._replace(rows=rows)))]
    if len(set(rows[0].cells) - {""}) != len(ROLES):
        fault = f"{table.name}, line {rows[0].number}, does not name the four sets."
        raise WordvaneError(f"{fault} {_LAYOUTS}")
    return [
        _settings(table, name, _by_columns(table._replace(header=rows[0].cells, rows=rows[1:])))
    ]


def role_of(heading: str) -> str | None:
    """The role that a heading or key names, if any."""
    return next((role for role in ROLES if re.fullmatch(_HEADINGS[role], heading, re.I)), None)


def _columns(table: Cells) -> list[str]:
    """The headings in lower case, with "set" and "word" for their other names."""
    return [
        next((key for key, names in _RECORDS.items() if re.fullmatch(names, heading)), heading)
        for heading in map(str.lower, table.header or ())
    ]


def _within_header(table: Cells) -> list[Line]:
    for row in table.rows:
        if len(row.cells) > len(table.header or ()):
            raise WordvaneError(
                f"{table.name}, line {row.number}: {row.cells[-1]!r} stands under no heading. "
                "Put one word in each cell."
            )
    return table.rows


def _by_columns(table: Cells) -> Sets:
    header, rows = table.header or [], _within_header(table)
    # Beside x, y, a and b, other columns are notes or row numbers.
    by_role = len([*filter(role_of, header)]) == len(ROLES)
    places = {cell: at for at, cell in enumerate(header) if (role_of(cell) if by_role else cell)}
    sets = {heading: [row.cell(at) for row in rows] for heading, at in places.items()}
    for words in sets.values():
        while words and words[-1] in ("", *MISSING):  # R fills up the shorter columns with NA
            words.pop()
    return {heading: list(filter(None, words)) for heading, words in sets.items()}


def _by_rows(table: Cells) -> Sets:
    sets: Sets = {}
    for number, (heading, *words) in table.rows:
        if not role_of(heading):
            fault = f"{table.name}, line {number}, begins with {heading!r}, not x, y, a or b."
            raise WordvaneError(f"{fault} {_LAYOUTS}")
        sets.setdefault(heading, []).extend(filter(None, words))
    return sets


def _by_records(table: Cells, name: str) -> dict[str, Sets]:
    names = _columns(table)
    tests: dict[str, Sets] = {}
    for row in _within_header(table):
        record = dict(zip(names, row.cells, strict=False))
        heading, word = record.get("set", ""), record.get("word", "")
        for column in {"set", "word", "test"}.intersection(names):
            if not record.get(column):
                raise WordvaneError(f"{table.name}, line {row.number}, names no {column}.")
        sets = tests.setdefault(record.get("test", name), {})
        if sets and all(map(role_of, sets)) and not role_of(heading):
            raise WordvaneError(
                f"{table.name}, line {row.number}: the set is {heading!r}, not x, y, a or b."
            )
        heading = next((seen for seen in sets if seen.lower() == heading.lower()), heading)
        sets.setdefault(heading, []).append(word)
    return tests or {name: {}}


def _settings(table: Cells, name: str, sets: Sets) -> dict[str, Any]:
    if not all(map(role_of, sets)):
        if len(sets) != len(ROLES):
            raise WordvaneError(f"{table.name} has the sets {quoted(sets)}, not four. {_LAYOUTS}")
        warn(f"{table.name}: {quoted(sets)} were taken for x, y, a and b, in that order.")
        sets = {f"{role}: {key}": sets[key] for role, key in zip(ROLES, sets, strict=True)}
    words: Sets = {role: [] for role in ROLES}
    labels = {role: role.upper() for role in ROLES}
    for heading, listed in sets.items():
        role = role_of(heading) or ""
        words[role] += listed
        if label := re.search(_LABEL, heading):
            labels[role] = label[1] or label[2] or labels[role]
    if empty := [role for role in ROLES if not words[role]]:
        raise WordvaneError(f"{table.name}: set {empty[0]} of {name} is empty. Give it some words.")
    return {**words, "name": name, "labels": list(labels.values())}
