"""What the commands `score` and `track` share."""

import os
import re
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Annotated

import wordvane as wv
from wordvane.cli.options import option, word_list
from wordvane.errors import WordvaneError

Axes = Annotated[
    list[str] | None,
    option(
        "An axis: two poles, as class=rich,affluent:poor,needy, or a file of pairs. "
        "Repeat for more.",
        "--axis",
        metavar="[NAME=]POLES",
    ),
]


def named(texts: list[str] | None, flag: str) -> dict[str, str]:
    """What follows each NAME=. The default name is a file's stem, or the first of some words."""
    found: dict[str, str] = {}
    for text in texts or []:
        name, _, value = ("", "", text) if os.path.exists(text) else text.partition("=")
        name, value = (name, value) if value else ("", name)
        default = Path(value).stem if os.path.isfile(value) else value.split(":")[0].split(",")[0]
        if (name := name.strip() or default.strip()) in found:
            raise WordvaneError(f"{flag} names {name!r} twice. Name each, as in {flag} NAME=...")
        found[name] = value
    return found


def axis_makers(texts: list[str] | None, case: str) -> "dict[str, Callable[..., wv.Axis]]":
    """For each --axis, a function that makes it from vectors."""
    from wordvane.inputs import as_pairs

    makers: dict[str, Callable[..., wv.Axis]] = {}
    for name, text in named(texts, "--axis").items():
        poles = re.split(r":(?![\\/])", text)  # but not at the colon of a drive on Windows
        if os.path.isfile(text) or (len(poles) == 1 and Path(text).suffix):
            makers[name] = partial(wv.Axis.from_pairs, pairs=as_pairs(text), name=name, case=case)
        elif len(poles) == 2:
            first, second = map(word_list, poles)
            makers[name] = partial(wv.Axis, first=first, second=second, name=name, case=case)
        else:
            raise WordvaneError(
                f"--axis takes two poles, as class=rich,affluent:poor,needy, or a file of pairs, "
                f"not {text!r}."
            )
    return makers
