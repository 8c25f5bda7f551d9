"""The word sets of association tests: the ten published ones, and users' own from files."""

import dataclasses
import functools
import os
import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from wordvane.bias.association.word_set_tables import ROLES, read_table, role_of
from wordvane.bias.settings_file import (
    BUILT_IN,
    SettingError,
    known_keys,
    settings_table,
    text_setting,
    word_list,
)
from wordvane.errors import WordvaneError, quoted
from wordvane.inputs.tables.kinds import is_table
from wordvane.inputs.tables.records import parse_json
from wordvane.inputs.words import as_list
from wordvane.io.files import PathLike, read_text
from wordvane.pickles import public
from wordvane.vectors.lookup import cleaned

_KEYS = (*ROLES, "name", "labels", "source")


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
        for role in ROLES:
            object.__setattr__(self, role, tuple(cleaned(getattr(self, role), role)))
            if not getattr(self, role):
                raise SettingError(role, f"Set {role} of {self.name} is empty. Give it some words.")
        object.__setattr__(self, "labels", tuple(cleaned(self.labels)))
        if len(self.labels) != len(ROLES):
            raise SettingError("labels", "labels must be four names, for x, y, a and b.")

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
    first, *others = _resolved(source)
    if others:
        raise WordvaneError(f"{source} holds {len(others) + 1} tests. Run them as a battery.")
    return first


def many_tests(sources: Tests) -> list[WeatTest]:
    """Tests from names, files and objects, each once and under a name of its own."""
    if sources is None:
        return [_published()[f"weat{number}"] for number in range(1, 11)]
    named: dict[str, WeatTest] = {}
    for test in dict.fromkeys(test for source in _listed(sources) for test in _resolved(source)):
        name, number = test.name, 1
        while name in named:
            number += 1
            name = f"{test.name} {number}"
        named[name] = dataclasses.replace(test, name=name)
    return list(named.values())


def concept_tests(sources: Any) -> tuple[WeatTest | str, ...]:
    """A concept's tests: the published ones by name, and the others read from files or dicts."""
    tests: list[WeatTest | str] = []
    for source in _listed(sources):
        if isinstance(source, dict):
            settings = known_keys(source, _KEYS)
            lists = {key: list(v) for key, v in settings.items() if isinstance(v, tuple)}
            tests.append(_from_settings({"name": "custom"} | settings | lists, {}))
        else:
            tests += [test.name] if (test := _named(source)) else _resolved(source)
    return tuple(dict.fromkeys(tests))


def is_published(test: WeatTest) -> bool:
    return test in _published().values()


def _listed(sources: Any) -> list[Any]:
    listed = as_list(sources)
    return [sources] if listed is None else listed


def _named(source: object) -> WeatTest | None:
    return (
        _published().get(re.sub("[ _-]", "", source.lower())) if isinstance(source, str) else None
    )


def _resolved(source: WeatTest | PathLike) -> list[WeatTest]:
    if isinstance(source, WeatTest):
        return [source]
    if is_table(source):
        return [WeatTest(**settings) for settings in read_table(source, "custom")]
    if not isinstance(source, str | os.PathLike):
        raise WordvaneError(
            f"A test is a WeatTest, a name such as 'weat7', a file or a table, not {source!r:.60}."
        )
    if test := _named(source):
        return [test]
    path = Path(source)
    if not path.suffix and not os.path.exists(path.expanduser()):
        raise WordvaneError(
            f"There is no test or file called {str(source)!r}. "
            "The published tests are 'weat1' to 'weat10', with the variants 'weat4b', 'weat5b', "
            "'weat9b' and 'weat10b'."
        )
    if path.suffix.lower() == ".toml":
        return _read_toml(path)
    may_be_json = path.suffix.lower() in (".json", ".jsonl", ".txt", "")
    if may_be_json and (tests := _from_json(path, parse_json(str(path), read_text(path)))):
        return tests
    return [WeatTest(**settings) for settings in read_table(path, path.stem)]


@functools.cache
def _published() -> dict[str, WeatTest]:
    return {test.name: test for test in _read_toml(BUILT_IN / "caliskan.toml")}


def _read_toml(path: Path) -> list[WeatTest]:
    with settings_table(path) as table:
        top = known_keys(table, (*_KEYS, "lists", "test"))
        lists, entries = top.pop("lists", {}), top.pop("test", [{}])
        entries = [entries] if isinstance(entries, dict) else entries
        if not isinstance(lists, dict):
            raise SettingError("lists", "Put named lists under the heading [lists].")
        if not (isinstance(entries, list) and entries and all(type(e) is dict for e in entries)):
            raise SettingError("test", "Begin each test with the heading [[test]].")
        return [
            _from_settings({"name": path.stem, **top, **known_keys(entry, _KEYS)}, lists)
            for entry in entries
        ]


def _from_json(path: Path, value: Any, name: str = "", lists: Any = None) -> list[WeatTest]:
    """Every object, at any depth, that has the four sets. A set may name a list under `sets`."""
    if isinstance(value, list):
        return [test for each in value for test in _from_json(path, each, name, lists)]
    if not isinstance(value, dict):
        return []
    sets = {role: each for key, each in value.items() if (role := role_of(str(key)))}
    lists = value.get("sets", value.get("lists", lists))
    if not sets:
        return [test for key in value for test in _from_json(path, value[key], str(key), lists)]
    if not lists and not any(isinstance(each, list | dict) for each in sets.values()):
        return []  # a row of a table
    settings = {"name": name or path.stem} | {k: value[k] for k in _KEYS[4:] if k in value}
    labels = []
    for role in ROLES:
        label, words = sets.get(role), sets.get(role)
        if isinstance(words, dict):
            label = next((words[k] for k in ("category", "label", "name") if k in words), None)
            words = next((v for v in words.values() if isinstance(v, list)), [*words.values()])
        if words is not None:
            settings[role] = [w for w in words if w is not None] if type(words) is list else words
        labels.append(label if isinstance(label, str) else role.upper())
    try:
        return [_from_settings({"labels": labels} | settings, lists if type(lists) is dict else {})]
    except WordvaneError as error:
        raise WordvaneError(f"{path}: {error}") from error


def _from_settings(settings: dict[str, Any], lists: dict[str, Any]) -> WeatTest:
    name = text_setting("name", settings["name"])
    if absent := [role for role in ROLES if role not in settings]:
        raise WordvaneError(f"The test {name!r} lacks {quoted(absent)}. It needs x, y, a and b.")
    sets, labels = [], []
    for role in ROLES:
        value = settings[role]
        named = isinstance(value, str) and bool(lists)
        if named and value not in lists:
            raise SettingError(role, f"There is no list {value!r}, only {quoted(lists)}.")
        sets.append(word_list(value, lists[value]) if named else word_list(role, value))
        labels.append(value if named else role.upper())
    return WeatTest(
        *sets,
        name=name,
        labels=word_list("labels", settings.get("labels", labels)),
        source=text_setting("source", settings.get("source", "")),
    )
