"""The word sets of association tests: the ten published ones, and users' own."""

import dataclasses
import functools
import os
import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from wordvane.bias.word_files import BUILT_IN, ROLES, file_tests, nested_tests, table_tests
from wordvane.errors import WordvaneError
from wordvane.inputs import is_table
from wordvane.inputs.words import as_list
from wordvane.io.files import PathLike
from wordvane.pickles import public
from wordvane.vectors.lookup import cleaned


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
    if isinstance(source, dict) and (found := nested_tests(source, {"name": "custom"})):
        return [WeatTest(**arguments) for arguments in found]
    if is_table(source):
        return [WeatTest(**arguments) for arguments in table_tests(source, "custom")]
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
    return [WeatTest(**arguments) for arguments in file_tests(path)]
