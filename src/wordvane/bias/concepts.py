"""A concept, such as gender or class, as the word lists that define it."""

import dataclasses
import os
import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from wordvane.bias.association.word_sets import WeatTest, concept_tests
from wordvane.bias.settings_file import (
    BUILT_IN,
    SettingError,
    known_keys,
    settings_table,
    text_setting,
    word_list,
)
from wordvane.errors import WordvaneError, quoted
from wordvane.inputs.pairs import as_pairs
from wordvane.inputs.tables.kinds import is_table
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

    A list of words or of pairs may also be a file or a table.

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
        tidy: dict[str, Any] = {}
        for key in ("name", "source"):
            tidy[key] = text_setting(key, getattr(self, key))
        tidy["name"] = tidy["name"] or "concept"
        for key in ("defining", "equality", "swap"):
            tidy[key] = _groups(key, getattr(self, key))
        for key in ("protected", "neutral"):
            tidy[key] = tuple(dict.fromkeys(cleaned(getattr(self, key), key)))
        tidy["tests"] = concept_tests(self.tests)
        if not tidy["defining"]:
            raise SettingError("defining", 'A concept needs defining groups: [["rich", "poor"]].')
        poles = tidy["poles"] = tuple(cleaned(self.poles)) or tidy["defining"][0]
        if len(poles) < 2 or len(set(poles)) < len(poles):
            key = "poles" if len(self.poles) else "defining"
            raise SettingError(key, f"A concept needs two or more distinct poles: {quoted(poles)}.")
        for key, size in (("defining", len(poles)), ("equality", len(poles)), ("swap", 2)):
            for group in tidy[key]:
                if len(group) != size:
                    fault = f"Each group in {key} needs {size} words, unlike [{quoted(group)}]."
                    hint = " For a list of words for each pole, use wordvane.Axis."
                    raise SettingError(
                        key, fault + hint * (key == "defining" and len(tidy[key]) == 2)
                    )
        swapped = Counter(word for pair in tidy["swap"] for word in pair)
        if twice := [word for word, count in swapped.items() if count > 1]:
            raise SettingError("swap", f"A word may occur once in swap, unlike {quoted(twice)}.")
        if not isinstance(self.widen, bool):
            raise SettingError("widen", f"widen must be true or false, not {self.widen!r}.")
        if self.dimensions is not None:
            tidy["dimensions"] = whole_number("dimensions", self.dimensions)
        if len(tidy["defining"]) == 2 and len(poles) >= 3 and not len(self.poles):
            first, second = tidy["defining"]
            raise SettingError(
                "defining",
                f"If each list in defining is one pole's words, give pairs, such as [{first[0]!r}, "
                f"{second[0]!r}], or use wordvane.Axis. If they are two groups of {len(poles)} "
                "poles, name the poles with poles.",
            )
        for key, value in tidy.items():
            object.__setattr__(self, key, value)

    @classmethod
    def load(cls, source: PathLike) -> "Concept":
        """The built-in `"gender"`, or a TOML file whose keys are this class's arguments."""
        if isinstance(source, str) and source.lower() == "gender":
            source = BUILT_IN / "gender.toml"
        if not Path(source).suffix and not os.path.exists(Path(source).expanduser()):
            raise WordvaneError(
                f"There is no concept or file called {str(source)!r}. "
                "Give a TOML file, or the built-in 'gender'."
            )
        with settings_table(source) as table:
            settings = known_keys(table, [field.name for field in dataclasses.fields(cls)])
            for key in settings.keys() - {"name", "source"}:
                settings[key] = _beside(source, settings[key])
                if key in ("poles", "protected", "neutral") and not is_path(settings[key]):
                    word_list(key, settings[key])
            tests = settings.get("tests", [])
            settings["tests"] = [
                _beside(source, test) for test in (tests if isinstance(tests, list) else [tests])
            ]
            return cls(**{"name": Path(source).stem, "defining": (), **settings})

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


def _beside(concept_file: PathLike, value: Any) -> Any:
    """A file that a concept names is looked for in the concept's own folder."""
    if isinstance(value, str) and Path(value).suffix:
        return Path(concept_file).parent / Path(value).expanduser()
    return value


def _groups(key: str, groups: object) -> tuple[tuple[str, ...], ...]:
    shape = f'{key} must be a list of groups, such as [["rich", "poor"], ["wealthy", "needy"]]'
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
