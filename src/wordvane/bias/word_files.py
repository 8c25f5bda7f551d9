"""The files and tables in which users define association tests and concepts."""

import itertools
import re
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from wordvane.errors import WordvaneError, quoted, warn
from wordvane.inputs.tables.cells import MISSING
from wordvane.inputs.tables.reading import Cells
from wordvane.inputs.tables.records import parse_json
from wordvane.inputs.word_tables import headed, read_spaced
from wordvane.io.files import PathLike, read_text

BUILT_IN = Path(__file__).with_name("data")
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
_SET, _WORD = "set|role|group", "words?|terms?"
_LAYOUTS = "Head four columns x, y, a and b, or two columns set and word."

Settings = dict[str, Any]
Sets = dict[str, list[str]]  # the words under each heading


@contextmanager
def settings_file(path: PathLike) -> Iterator[Any]:
    """Yield what a TOML or JSON file holds. Errors in the block gain the file's name."""
    text = read_text(path)
    value = parse_json(str(path), text)
    try:
        yield tomllib.loads(text) if value is None else value
    except tomllib.TOMLDecodeError as error:
        raise WordvaneError(
            f'{path} is not valid TOML: {error}. Write lists as ["one", "two"], '
            "with straight quotation marks and commas."
        ) from error
    except WordvaneError as error:
        raise WordvaneError(f"{path}: {error}") from error


def file_tests(path: Path) -> list[Settings]:
    """The arguments of a `WeatTest` for each test in a TOML or JSON file, or in a table's."""
    is_toml = path.suffix.lower() == ".toml"
    may_be_json = path.suffix.lower() in (".json", ".jsonl", ".txt", "")
    if is_toml or (may_be_json and parse_json(str(path), read_text(path)) is not None):
        with settings_file(path) as value:
            if found := nested_tests(value, {"name": path.stem}):
                return found
            if is_toml:
                raise WordvaneError('A test needs the lists x, y, a and b, as in x = ["one"].')
    return table_tests(path, path.stem)


def nested_tests(value: Any, outer: Settings) -> list[Settings]:
    """The arguments of a `WeatTest` for each object with sets, at any depth of TOML or JSON.

    An object inherits the settings of those around it, and is named by its key.
    """
    if isinstance(value, list):
        return [test for each in value for test in nested_tests(each, outer)]
    if not isinstance(value, dict):
        return []
    own = {role_of(key) or key.lower(): each for key, each in value.items()}
    known = (*ROLES, "name", "labels", "source", "lists", "sets")
    settings = outer | {key: each for key, each in own.items() if key in known}
    others = [key for key in value if not role_of(key) and key.lower() not in known]
    inner = []
    for key in others:
        name = settings["name"] if key.lower() in ("test", "tests") else key
        inner += nested_tests(value[key], settings | {"name": name})
    sets = [own[role] for role in ROLES if role in own]
    has_lists = "lists" in settings or "sets" in settings
    is_table_row = not has_lists and not any(isinstance(each, list | tuple | dict) for each in sets)
    if inner or not sets or is_table_row:
        return inner
    arguments = _arguments(settings)
    if others:
        warn(f"The test {settings['name']} has no use for {quoted(others)}.")
    return [arguments]


def _arguments(settings: Settings) -> Settings:
    """A set is a list, the name of one under `lists`, or an object with a label, as in SEAT."""
    if absent := [role for role in ROLES if role not in settings]:
        raise WordvaneError(f"The test {settings['name']} lacks the sets {quoted(absent)}.")
    lists, sets, labels = settings.get("lists") or settings.get("sets") or {}, {}, []
    for role in ROLES:
        label, words = role.upper(), settings[role]
        if isinstance(words, str) and isinstance(lists, dict) and words in lists:
            label, words = words, lists[words]
        elif isinstance(words, dict):
            label = next((words[k] for k in ("category", "label", "name") if k in words), label)
            words = next((v for v in words.values() if isinstance(v, list)), [*words.values()])
        if not isinstance(words, list | tuple):
            raise WordvaneError(
                f'{role} must be a list of words, such as ["one", "two"], or the name of one under '
                f"[lists], not {words!r}."
            )
        sets[role] = [word for word in words if word is not None]
        labels.append(label)
    given = {key: settings[key] for key in ("name", "labels", "source") if key in settings}
    return sets | {"labels": labels} | given


def role_of(heading: str) -> str | None:
    """The role that a heading or key names, if any."""
    return next((role for role in ROLES if re.fullmatch(_HEADINGS[role], heading, re.I)), None)


def table_tests(source: Any, name: str) -> list[Settings]:
    """The arguments of a `WeatTest` for each test in a table. One that has no name gets `name`."""
    table, _ = read_spaced(source, None, headings=[_SET, _WORD])
    if headed(table.header, _SET) and headed(table.header, _WORD):
        tests = _by_records(table, name)
    else:
        table, _ = read_spaced(source, None, headings=list(_HEADINGS.values()), width=len(ROLES))
        tests = {name: _side_by_side(table)}
    return [_in_roles(table, sets) | {"name": each} for each, sets in tests.items()]


def _by_records(table: Cells, name: str) -> dict[str, Sets]:
    """A row for each word, with its set and perhaps its test."""
    columns = [at for each in (_SET, _WORD, "test") for at in headed(table.header, each)[:1]]
    tests: dict[str, Sets] = {}
    for row in table.rows:
        heading, word, *test = cells = [row.cell(at) for at in columns]
        if not all(cells) or len(row.cells) > len(table.header or ()):
            raise table.malformed(row, "one word, with its set and any test")
        sets = tests.setdefault(test[0] if test else name, {})
        heading = next((seen for seen in sets if seen.lower() == heading.lower()), heading)
        sets.setdefault(heading, []).append(word)
    return tests or {name: {}}


def _side_by_side(table: Cells) -> Sets:
    """A column for each set, or else a row that begins with its role."""
    sets: Sets = {}
    if not table.header:
        rows = list(itertools.dropwhile(lambda row: len(row.cells) == 1, table.rows))  # titles
        if not rows or role_of(rows[0].cells[0]):
            for _, (heading, *words) in rows:
                sets.setdefault(heading, []).extend(words)
            return sets
        table = table._replace(rows=rows).under_first_row()
    header = table.header or []
    if wide := [row for row in table.rows if len(row.cells) > len(header)]:
        raise table.malformed(wide[0], "one word under each heading")
    # Beside x, y, a and b, other columns are notes or row numbers.
    has_roles = len([*filter(role_of, header)]) == len(ROLES)
    for heading, words in zip(header, table.columns, strict=True):
        while words and words[-1] in ("", *MISSING):  # R fills up the shorter columns with NA
            words.pop()
        if role_of(heading) if has_roles else heading:
            sets[heading] = words
    return sets


def _in_roles(table: Cells, sets: Sets) -> Settings:
    if not sets or not all(map(role_of, sets)):
        if len(sets) != len(ROLES) or sum(role_of(key) is None for key in sets) == 1:
            raise WordvaneError(f"{table.name} has the sets [{quoted(sets)}]. {_LAYOUTS}")
        warn(f"{table.name}: {quoted(sets)} were taken for x, y, a and b, in that order.")
        sets = {f"{role}: {key}": sets[key] for role, key in zip(ROLES, sets, strict=True)}
    words: Sets = {role: [] for role in ROLES}
    labels = {role: role.upper() for role in ROLES}
    for heading, listed in sets.items():
        role = role_of(heading) or ""
        words[role] += listed
        if label := re.search(_LABEL, heading):
            labels[role] = label[1] or label[2] or labels[role]
    return {**words, "labels": list(labels.values())}
