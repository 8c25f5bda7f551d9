"""A concept, such as gender or class, as the word lists that define it."""

import dataclasses
import os
import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from wordvane.bias.association.word_sets import WeatTest, many_tests, published
from wordvane.bias.settings_files import BUILT_IN, SettingError, settings_file, unknown_setting
from wordvane.errors import WordvaneError, quoted
from wordvane.inputs import as_pairs, is_table
from wordvane.inputs.word_tables import read_rows
from wordvane.inputs.words import as_list, is_path
from wordvane.io.files import PathLike
from wordvane.pickles import public
from wordvane.util.results import plain
from wordvane.util.validation import whole_number
from wordvane.vectors.lookup import cleaned

Groups = Sequence[Sequence[str]]


@public
@dataclasses.dataclass(frozen=True, repr=False, kw_only=True)
class Concept:
    """The word lists of a concept with two or more poles.

    - `defining`: groups of one word for each pole, which give the direction. The first pole is
      the positive one.
    - `poles`: the poles' names; by default the first group's words.
    - `dimensions`: the size of the subspace; by default one fewer than the poles.
    - `equality`: groups that hard debiasing makes differ in the concept alone.
    - `protected`: further words that carry the concept by definition, and are not debiased.
    - `widen`: also protect their capitalised forms, and the words that a linear classifier
      finds to be like them.
    - `swap`: pairs to exchange in counterfactual training. A word may be in only one.
    - `neutral`: words that should not lean, which an audit measures by default.
    - `tests`: the association tests that concern this concept, as `WeatTest`s, names or files. An
      audit draws its verdict from them.

    A list may also be a file or a table. For groups of more than two, name the `poles`.

    >>> Concept(name="class", defining=[("rich", "poor"), ("wealthy", "needy")])
    <Concept class: rich / poor, 2 defining groups>
    """

    defining: Groups
    name: str = "concept"
    poles: Sequence[str] = ()
    dimensions: int | None = None
    equality: Groups = ()
    protected: Sequence[str] = ()
    widen: bool = False
    swap: Groups = ()
    neutral: Sequence[str] = ()
    source: str = ""
    tests: Sequence[WeatTest | PathLike] = ()

    def __post_init__(self) -> None:
        named = tuple(cleaned(self.poles))
        tidy = vars(self)  # The class is frozen, so its fields cannot be assigned.
        tidy.update(name=str(self.name).strip() or "concept", source=str(self.source).strip())
        for key in ("defining", "equality", "swap"):
            tidy[key] = _groups(key, tidy[key], 2 if key == "swap" else len(named))
        for key in ("protected", "neutral"):
            tidy[key] = tuple(dict.fromkeys(cleaned(tidy[key], key)))
        if not self.defining:
            raise WordvaneError('A concept needs defining groups: [["rich", "poor"]].')
        tidy["poles"] = named or self.defining[0]
        tests = many_tests(() if self.tests is None else self.tests)
        tidy["tests"] = tuple(test.name if test in published().values() else test for test in tests)
        if self.dimensions is not None:
            tidy["dimensions"] = whole_number("dimensions", self.dimensions)
        if len(self.defining) == 2 and max(map(len, self.defining)) > 2 and not named:
            raise WordvaneError(
                "If each list in defining is one pole's words, give pairs, or use wordvane.Axis. "
                f"If they are two groups of {len(self.poles)} poles, name the poles with poles."
            )
        self._check()

    def _check(self) -> None:
        poles = len(self.poles)
        if poles < 2 or len(set(self.poles)) < poles:
            raise SettingError(
                "poles", f"Give two or more distinct poles, not {quoted(self.poles)}."
            )
        for key, size in (("defining", poles), ("equality", poles), ("swap", 2)):
            if odd := [quoted(group) for group in getattr(self, key) if len(group) != size]:
                raise SettingError(key, f"A group in {key} needs {size} words, unlike [{odd[0]}].")
        swapped = Counter(word for pair in self.swap for word in pair)
        if twice := [word for word, count in swapped.items() if count > 1]:
            raise SettingError("swap", f"A word may occur once in swap, unlike {quoted(twice)}.")
        if not isinstance(self.widen, bool):
            raise SettingError("widen", f"widen must be true or false, not {self.widen!r}.")

    @classmethod
    def load(cls, source: PathLike) -> "Concept":
        """The built-in `"gender"`, or a TOML file whose keys are this class's arguments."""
        path = BUILT_IN / "gender.toml" if str(source).lower() == "gender" else Path(source)
        if not path.suffix and not os.path.exists(path.expanduser()):
            raise WordvaneError(
                f"There is no concept or file called {str(source)!r}. "
                "Give a TOML file, or the built-in 'gender'."
            )
        keys = [field.name for field in dataclasses.fields(cls)]
        with settings_file(path) as table:
            if not isinstance(table, dict):
                raise WordvaneError('Put the groups under a key, as in {"defining": [...]}.')
            settings = {key.lower(): value for key, value in table.items()}
            if unknown := [key for key in settings if key not in keys]:
                raise unknown_setting(unknown[0], keys)
            for key in settings.keys() - {"name", "source"}:
                settings[key] = _beside(path, settings[key])
                if key in ("protected", "neutral") and isinstance(settings[key], str):
                    raise SettingError(key, f'{key} must be a list, such as ["one"], or its file.')
            if isinstance(settings.get("tests"), list):
                settings["tests"] = [_beside(path, test) for test in settings["tests"]]
            return cls(**{"name": path.stem, "defining": (), **settings})

    def to_dict(self) -> dict[str, Any]:
        """The concept as plain data, which `Concept(**data)` takes."""
        return plain(dataclasses.asdict(self))

    def __repr__(self) -> str:
        poles = " / ".join(self.poles)
        return f"<Concept {self.name}: {poles}, {len(self.defining)} defining groups>"


def as_concept(concept: Concept | PathLike) -> Concept:
    if isinstance(concept, Concept):
        return concept
    if not isinstance(concept, str | os.PathLike):
        raise WordvaneError(
            f"Expected a Concept, 'gender' or a TOML file, not {type(concept).__name__}. "
            "For pairs of words, use Concept(defining=pairs)."
        )
    return Concept.load(concept)


def _beside(concept_file: Path, value: Any) -> Any:
    """A file that a concept names is looked for in the concept's own folder."""
    if isinstance(value, str) and Path(value).suffix:
        return concept_file.parent / Path(value).expanduser()
    return value


def _groups(key: str, groups: object, poles: int) -> tuple[tuple[str, ...], ...]:
    shape = f'{key} must be a list of groups, such as [["rich", "poor"], ["wealthy", "needy"]]'
    if poles > 2 and (is_path(groups) or is_table(groups)):
        groups = [row.cells for row in read_rows(groups, key, None, width=poles).rows]
    are_pairs = is_path(groups) or is_table(groups) or isinstance(groups, dict)
    listed = as_pairs(groups, key) if are_pairs else as_list(groups)
    if listed is None:
        raise SettingError(key, f"{shape}.")
    found = []
    for group in listed:
        # A set has no order, so it cannot say which word belongs to which pole.
        if isinstance(group, set | frozenset) or (words := as_list(group)) is None:
            raise SettingError(key, f"{shape}; {group!r} is not a group.")
        found.append(tuple(cleaned(words, key)))
    if stems := [word for group in found for word in group if re.fullmatch(r"\w+\*", word)]:
        raise SettingError(key, f"{key} has stems, which cannot be paired: {quoted(stems)}.")
    return tuple(dict.fromkeys(filter(None, found)))


GENDER = Concept.load("gender")
