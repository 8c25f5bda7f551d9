"""Options that say what to measure: axes, dictionaries and association tests."""

import os
import re
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Annotated, Any

import wordvane as wv
from wordvane.cli.options import word_list
from wordvane.cli.parameters import option
from wordvane.errors import WordvaneError

AxisMakers = dict[str, Callable[..., "wv.Axis"]]


def split_name(text: str) -> tuple[str, str]:
    """The parts of `NAME=VALUE`. The name may be left out, and a path may hold an equals sign."""
    name, _, value = text.partition("=")
    return (name.strip(), value) if value and not os.path.exists(text) else ("", text)


def file_labels(paths: list[str]) -> list[str]:
    """The files' short names, if those tell them apart."""
    stems = [Path(path).stem for path in paths]
    return stems if len(set(stems)) == len(paths) else paths


def named(texts: list[str]) -> dict[str, str]:
    """What follows each NAME=. The default name is a file's stem, or the first of some words."""
    found: dict[str, str] = {}
    for name, value in map(split_name, texts):
        default = Path(value).stem if os.path.isfile(value) else re.split("[:,]", value)[0]
        if (name := name or default.strip()) in found:
            raise WordvaneError(f"Two measures are called {name!r}. Name each, as in NAME={value}.")
        found[name] = value
    return found


def _axis_makers(texts: list[str]) -> AxisMakers:
    """For each --axis, a function that makes it from vectors."""
    from wordvane.inputs import as_pairs

    makers: AxisMakers = {}
    for name, text in named(texts).items():
        poles = re.split(r":(?![\\/])", text)  # but not at the colon of a drive on Windows
        if os.path.isfile(text) or (len(poles) == 1 and Path(text).suffix):
            makers[name] = partial(wv.Axis.from_pairs, pairs=as_pairs(text), name=name)
        elif len(poles) == 2:
            first, second = (word_list([pole]) for pole in poles)
            makers[name] = partial(wv.Axis, first=first, second=second, name=name)
        else:
            raise WordvaneError(
                f"--axis takes two poles, as class=rich,affluent:poor,needy, or a file of pairs, "
                f"not {text!r}."
            )
    return makers


def _tests(texts: list[str]) -> list["wv.bias.WeatTest"]:
    from wordvane.bias.association.word_sets import many_tests

    return many_tests(texts)


Axes = Annotated[
    AxisMakers | None,
    "Two poles, as class=rich,affluent:poor,needy, or a file of pairs.",
    option(metavar="[NAME=]POLES", parse=_axis_makers),
]
Dictionaries = Annotated[
    dict[str, str] | None,
    "Words and stems with commas, or a file, which may have categories.",
    option(metavar="[NAME=]WORDS", parse=named),
]
Tests = Annotated[
    list[Any] | None,
    "weat1 to weat10, or a TOML, CSV or JSON file. Repeat for more.",
    option(metavar="TEST", parse=_tests),
]
