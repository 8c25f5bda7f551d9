"""The word sets of association tests: the ten published ones, and users' own from files."""

import dataclasses
import functools
import itertools
import os
import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from wordvane.bias.settings_files import BUILT_IN, SettingError, settings_file, unknown_setting
from wordvane.errors import WordvaneError, quoted, warn
from wordvane.inputs import is_table
from wordvane.inputs.tables.cells import MISSING
from wordvane.inputs.tables.reading import Cells
from wordvane.inputs.tables.records import parse_json
from wordvane.inputs.word_tables import headed, read_spaced
from wordvane.inputs.words import as_list
from wordvane.io.files import PathLike, read_text
from wordvane.pickles import public
from wordvane.vectors.lookup import cleaned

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
_KEYS = ("name", "labels", "source", "lists", "sets")
_SET, _WORD = "set|role|group", "words?|terms?"
_LAYOUTS = "Head four columns x, y, a and b, or two columns set and word."

Sets = dict[str, list[str]]  # the words under each heading


@public
@dataclasses.dataclass(frozen=True, repr=False)
class WeatTest:
    """Two target sets, `x` and `y`, and two attribute sets, `a` and `b`.

    The effect is positive if `x` goes with `a` and `y` with `b`. `labels` names the four sets, and
    `source` credits them.

    >>> WeatTest(x=["rose"], y=["wasp"], a=["joy", "love"], b=["pain"], name="garden")
    <WeatTest garden: X (1) and Y (1) against A (2) and B (1)>
    """

    x: Sequence[str]
    y: Sequence[str]
    a: Sequence[str]
    b: Sequence[str]
    _: dataclasses.KW_ONLY
    name: str = "custom"
    labels: Sequence[str] = ("X", "Y", "A", "B")
    source: str = ""

    def __post_init__(self) -> None:
        tidy = vars(self)  # The class is frozen, so its fields cannot be assigned.
        tidy.update(name=str(self.name).strip(), source=str(self.source).strip())
        for key in (*ROLES, "labels"):
            tidy[key] = tuple(cleaned(tidy[key], key))
        if empty := [role for role in ROLES if not tidy[role]]:
            raise WordvaneError(f"Set {empty[0]} of {self.name} is empty. Give it some words.")
        if len(self.labels) != len(ROLES):
            raise WordvaneError("labels must be four names, for x, y, a and b.")

    @classmethod
    def load(cls, source: PathLike) -> "WeatTest":
        """A published test, `"weat1"` to `"weat10"`, a variant such as `"weat4b"`, or the one
        test in a TOML or JSON file or in a table."""
        return one_test(source)

    def __repr__(self) -> str:
        sizes = (len(getattr(self, role)) for role in ROLES)
        x, y, a, b = (f"{label} ({n})" for label, n in zip(self.labels, sizes, strict=True))
        return f"<WeatTest {self.name}: {x} and {y} against {a} and {b}>"


Tests = WeatTest | PathLike | Iterable[WeatTest | PathLike] | None


def one_test(source: WeatTest | PathLike) -> WeatTest:
    first, *others = _tests_in(source)
    if others:
        raise WordvaneError(f"{source} holds {len(others) + 1} tests. Run them as a battery.")
    return first


def many_tests(sources: Tests) -> list[WeatTest]:
    """Tests from names, files and objects, each once and under a name of its own."""
    if sources is None:
        return [published()[f"weat{number}"] for number in range(1, 11)]
    listed = as_list(sources)
    tests = (test for each in ([sources] if listed is None else listed) for test in _tests_in(each))
    named: dict[str, WeatTest] = {}
    for test in dict.fromkeys(tests):
        name, number = test.name, 1
        while name in named:
            number += 1
            name = f"{test.name} {number}"
        named[name] = dataclasses.replace(test, name=name)
    return list(named.values())


@functools.cache
def published() -> dict[str, WeatTest]:
    return {test.name: test for test in _tests_in(BUILT_IN / "caliskan.toml")}


def _tests_in(source: Any) -> list[WeatTest]:
    if isinstance(source, WeatTest):
        return [source]
    if isinstance(source, dict) and (found := _nested_tests(source, {"name": "custom"})):
        return found
    if is_table(source):
        return _table_tests(source, "custom")
    if not isinstance(source, str | os.PathLike):
        raise WordvaneError(
            f"A test is a WeatTest, a name such as 'weat7', a file or a table, not {source!r:.60}."
        )
    if isinstance(source, str) and (test := published().get(re.sub("[ _-]", "", source.lower()))):
        return [test]
    path = Path(source)
    if not path.suffix and not os.path.exists(path.expanduser()):
        raise WordvaneError(
            f"There is no test or file called {str(source)!r}. The published tests are 'weat1' to "
            "'weat10', with the variants 'weat4b', 'weat5b', 'weat9b' and 'weat10b'."
        )
    is_toml = path.suffix.lower() == ".toml"
    may_be_json = path.suffix.lower() in (".json", ".jsonl", ".txt", "")
    if is_toml or (may_be_json and parse_json(str(path), read_text(path)) is not None):
        with settings_file(path) as value:
            if found := _nested_tests(value, {"name": path.stem}, is_strict=is_toml):
                return found
            if is_toml:
                raise WordvaneError('A test needs the lists x, y, a and b, as in x = ["one"].')
    return _table_tests(path, path.stem)


def _nested_tests(value: Any, outer: dict[str, Any], is_strict: bool = True) -> list[WeatTest]:
    """A test for each object with sets, at any depth of TOML or JSON.

    An object inherits the settings of those around it, and is named by its key. A key that has no
    use may be a misspelt set, so it is an error, except in the JSON of other tools.
    """
    if isinstance(value, list):
        return [test for each in value for test in _nested_tests(each, outer, is_strict)]
    if not isinstance(value, dict):
        return []
    value = {str(key): each for key, each in value.items()}
    settings, sets, inner, unused = dict(outer), [], [], []
    for key, each in value.items():
        if role := _role_of(key):
            settings[role] = each
            sets.append(each)
        elif key.lower() in _KEYS:
            settings[key.lower()] = each
        else:
            unused.append(key)
    for key in list(unused):
        name = settings["name"] if key.lower() in ("test", "tests") else key
        if found := _nested_tests(value[key], settings | {"name": name}, is_strict):
            inner += found
            unused.remove(key)
        if key.lower() == "test" and isinstance(value[key], list) and len(found) < len(value[key]):
            raise WordvaneError("Each [[test]] needs its own lists, named x, y, a or b.")
    has_lists = "lists" in settings or "sets" in settings
    is_test = any(has_lists or isinstance(each, list | tuple | dict) for each in sets)  # or a row
    if unused and is_strict and (inner or is_test):
        raise unknown_setting(unused[0], [*ROLES, *_KEYS[:4], "test"])
    if inner or not is_test:
        return inner
    if unused:
        warn(f"The test {settings['name']} has no use for {quoted(unused)}.")
    return [_from_settings(settings)]


def _from_settings(settings: dict[str, Any]) -> WeatTest:
    """A set is a list, the name of one under `lists`, or an object with a label, as in SEAT."""
    if absent := [role for role in ROLES if role not in settings]:
        raise WordvaneError(f"The test {settings['name']} lacks the sets {quoted(absent)}.")
    lists, sets, labels = settings.get("lists") or settings.get("sets") or {}, {}, []
    for role in ROLES:
        label, words = role.upper(), settings[role]
        if isinstance(words, str) and isinstance(lists, dict) and words in lists:
            label, words = words, lists[words]
        elif isinstance(words, dict):
            label = next((words[k] for k in ("category", "label", "name") if words.get(k)), label)
            words = next((v for v in words.values() if isinstance(v, list)), [*words.values()])
        if not isinstance(words, list | tuple):
            raise SettingError(
                role,
                f'{role} must be a list of words, such as ["one", "two"], or the name of one under '
                f"[lists], not {words!r}.",
            )
        sets[role] = [word for word in words if word is not None]
        labels.append(label)
    labels, source = settings.get("labels", labels), settings.get("source", "")
    return WeatTest(*sets.values(), name=settings["name"], labels=labels, source=source)


def _role_of(heading: str) -> str | None:
    """The role that a heading or key names, if any."""
    return next((role for role in ROLES if re.fullmatch(_HEADINGS[role], heading, re.I)), None)


def _table_tests(source: Any, name: str) -> list[WeatTest]:
    """The tests in a table. One that has no name gets `name`."""
    table, _ = read_spaced(source, None, headings=[_SET, _WORD])
    if headed(table.header, _SET) and headed(table.header, _WORD):
        tests = _by_records(table, name)
    else:
        table, _ = read_spaced(source, None, headings=list(_HEADINGS.values()), width=len(ROLES))
        tests = {name: _side_by_side(table)}
    return [_in_roles(table, each, sets) for each, sets in tests.items()]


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
        if not rows or _role_of(rows[0].cells[0]):
            for row in rows:
                if not _role_of(row.cells[0]):
                    raise WordvaneError(f"{table.name} does not name all four sets. {_LAYOUTS}")
                sets.setdefault(row.cells[0], []).extend(row.cells[1:])
            return sets
        table = table._replace(rows=rows).under_first_row()
    header = table.header or []
    if wide := [row for row in table.rows if len(row.cells) > len(header)]:
        raise table.malformed(wide[0], "one word under each heading")
    # Beside x, y, a and b, other columns are notes or row numbers.
    has_roles = len([*filter(_role_of, header)]) == len(ROLES)
    for heading, words in zip(header, table.columns, strict=True):
        while words and words[-1] in ("", *MISSING):  # R fills up the shorter columns with NA
            words.pop()
        if _role_of(heading) if has_roles else heading:
            sets[heading] = words
    return sets


def _in_roles(table: Cells, name: str, sets: Sets) -> WeatTest:
    if not sets or not all(map(_role_of, sets)):
        if len(sets) != len(ROLES) or sum(_role_of(key) is None for key in sets) == 1:
            raise WordvaneError(f"{table.name} has the sets [{quoted(sets)}]. {_LAYOUTS}")
        warn(f"{table.name}: {quoted(sets)} were taken for x, y, a and b, in that order.")
        sets = {f"{role}: {key}": sets[key] for role, key in zip(ROLES, sets, strict=True)}
    words: Sets = {role: [] for role in ROLES}
    labels = {role: role.upper() for role in ROLES}
    for heading, listed in sets.items():
        role = _role_of(heading) or ""
        words[role] += listed
        if label := re.search(_LABEL, heading):
            labels[role] = label[1] or label[2] or labels[role]
    return WeatTest(*words.values(), name=name, labels=list(labels.values()))
