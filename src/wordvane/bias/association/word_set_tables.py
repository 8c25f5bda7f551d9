"""Association tests from spreadsheets: a set in each column, or a set's name on each row."""

import re
from pathlib import Path
from typing import Any

from wordvane.errors import WordvaneError, quoted, warn
from wordvane.io.columns import MISSING
from wordvane.io.small_tables import Line, Table, find_table, read_rows

ROLES = ("x", "y", "a", "b")

# Each role's names here, in sent-bias, in sweater and in PsychWordVec.
_NAMES = {
    "x": r"x|s|t1|targ(et)?s?[ _.-]?[1x]",
    "y": r"y|t|t2|targ(et)?s?[ _.-]?[2y]",
    "a": r"a|a1|attr(ib|ibute)?s?[ _.-]?[1a]",
    "b": r"b|a2|attr(ib|ibute)?s?[ _.-]?[2b]",
}
# `x`, `X: flowers` or `x (flowers)`
_HEADING = re.compile(r"#?(.*?)(?:_words)?(?:\s*[:=]\s*(.*)|\s*\((.*)\))?", re.DOTALL)
_COLUMNS = {
    "set": "set",
    "role": "set",
    "group": "set",
    "word": "word",
    "words": "word",
    "term": "word",
    "terms": "word",
}
_LAYOUTS = "Head four columns x, y, a and b, or two columns set and word."

Sets = dict[str, list[str]]  # the words under each heading


def read_table(path: Path) -> list[dict[str, Any]]:
    """The arguments of a `WeatTest` for each test in the file."""
    rows = read_rows(path)
    while rows and sum(map(bool, rows[0].cells)) == 1:  # a title
        rows.pop(0)
    if not rows:
        raise WordvaneError(f"{path} holds no table of words. {_LAYOUTS}")
    if table := find_table(rows, "set|role|group", "words?|terms?"):
        return [_settings(path, name, sets) for name, sets in _by_records(path, table).items()]
    table = find_table(rows, is_header=lambda row: _roles(row) == sorted(ROLES))
    if not table and role_of(rows[0].cells[0]):
        return [_settings(path, path.stem, _by_rows(path, rows))]
    if not table and len(set(rows[0].cells) - {""}) == len(ROLES):
        table = find_table(rows)
    if table:
        return [_settings(path, path.stem, _by_columns(path, table.header, table.rows))]
    raise WordvaneError(f"{path}, line {rows[0].number}, does not name the four sets. {_LAYOUTS}")


def role_of(heading: str) -> str | None:
    """The role that a heading or key names, if any."""
    name = _parts(heading)[0]
    return next((role for role in ROLES if re.fullmatch(_NAMES[role], name, re.I)), None)


def _parts(heading: str) -> tuple[str, str]:
    """A heading's name and label."""
    found = _HEADING.fullmatch(heading)
    assert found
    return found[1], found[2] or found[3] or ""


def _roles(row: Line) -> list[str]:
    return sorted(filter(None, map(role_of, row.cells)))


def _check_width(path: Path, row: Line, width: int) -> None:
    if len(row.cells) > width:
        raise WordvaneError(
            f"{path}, line {row.number}: {row.cells[-1]!r} stands under no heading. "
            "Put one word in each cell."
        )


def _by_columns(path: Path, header: Line, rows: list[Line]) -> Sets:
    # Beside x, y, a and b, other columns are notes or row numbers.
    by_role = len(_roles(header)) == len(ROLES)
    places = {
        cell: at for at, cell in enumerate(header.cells) if (role_of(cell) if by_role else cell)
    }
    for row in rows:
        _check_width(path, row, len(header.cells))
    sets = {heading: [row.cell(at) for row in rows] for heading, at in places.items()}
    for words in sets.values():
        while words and words[-1] in ("", *MISSING):  # R fills up the shorter columns with NA
            words.pop()
    return {heading: list(filter(None, words)) for heading, words in sets.items()}


def _by_rows(path: Path, rows: list[Line]) -> Sets:
    sets: Sets = {}
    for number, (heading, *words) in rows:
        if not role_of(heading):
            raise WordvaneError(
                f"{path}, line {number}, begins with {heading!r}, not x, y, a or b. {_LAYOUTS}"
            )
        sets.setdefault(heading, []).extend(filter(None, words))
    return sets


def _by_records(path: Path, table: Table) -> dict[str, Sets]:
    names = [_COLUMNS.get(cell.lower(), cell.lower()) for cell in table.header.cells]
    tests: dict[str, Sets] = {}
    for row in table.rows:
        _check_width(path, row, len(names))
        record = dict(zip(names, row.cells, strict=False))
        heading, word = record.get("set", ""), record.get("word", "")
        for column in {"set", "word", "test"}.intersection(names):
            if not record.get(column):
                raise WordvaneError(f"{path}, line {row.number}, names no {column}.")
        sets = tests.setdefault(record.get("test", path.stem), {})
        if sets and all(map(role_of, sets)) and not role_of(heading):
            raise WordvaneError(
                f"{path}, line {row.number}: the set is {heading!r}, not x, y, a or b."
            )
        heading = next((seen for seen in sets if seen.lower() == heading.lower()), heading)
        sets.setdefault(heading, []).append(word)
    return tests or {path.stem: {}}


def _settings(path: Path, name: str, sets: Sets) -> dict[str, Any]:
    if not all(map(role_of, sets)):
        if len(sets) != len(ROLES):
            raise WordvaneError(f"{path} has the sets {quoted(sets)}, not four. {_LAYOUTS}")
        warn(f"{path}: {quoted(sets)} were taken for the names of x, y, a and b, in that order.")
        sets = {f"{role}: {key}": sets[key] for role, key in zip(ROLES, sets, strict=True)}
    words: Sets = {role: [] for role in ROLES}
    labels = {role: role.upper() for role in ROLES}
    for heading, listed in sets.items():
        role = role_of(heading) or ""
        words[role] += listed
        labels[role] = _parts(heading)[1] or labels[role]
    if empty := [role for role in ROLES if not words[role]]:
        raise WordvaneError(f"{path}: set {empty[0]} of {name} is empty. Give it some words.")
    return {**words, "name": name, "labels": list(labels.values())}
