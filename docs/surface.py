"""wordvane's public names and commands, read from the code."""

import dataclasses
import importlib
import inspect
from collections.abc import Iterator
from functools import cached_property
from typing import Any, NamedTuple

from typer.main import get_command

from wordvane.cli.program import build_app
from wordvane.util.citations import Citable
from wordvane.util.results import Result, TabularResult

MODULES = [
    "wordvane",
    "wordvane.bias",
    "wordvane.viz",
    "wordvane.sklearn",
    "wordvane.reference.word_embeddings",
    "wordvane.reference.word2vec_and_glove",
    "wordvane.reference.debiasing_word_embeddings",
]
# For other layers.
_INNER = (
    "method_sentences",
    "shown_records",
    "printed",
    "readings",
    "needs_context",
    "same_options",
)


class Entry(NamedTuple):
    name: str
    parameters: str
    doc: str
    members: list["Entry"]


def entries(module_name: str) -> Iterator[Entry]:
    module = importlib.import_module(module_name)
    for name in module.__all__:
        value = getattr(module, name)
        if inspect.isclass(value):
            yield _class(value)
        elif callable(value):
            yield Entry(name, _parameters(value), _doc(value), [])
        else:
            yield Entry(name, "", "", [])


def results() -> Iterator[Entry]:
    """What functions return, besides the classes that a module exports."""
    modules = [importlib.import_module(name) for name in MODULES]
    exported = [getattr(module, name) for module in modules for name in module.__all__]
    for kind in sorted(_leaves(Result), key=lambda kind: kind.__name__):
        if kind not in exported:
            yield _class(kind)


def _leaves(kind: type) -> set[type]:
    """The classes under this one that are not themselves bases."""
    return {leaf for sub in kind.__subclasses__() for leaf in _leaves(sub)} or {kind}


def _class(cls: type) -> Entry:
    members = list(_members(cls))
    if not (issubclass(cls, Result) or cls.__name__ == "Page"):
        return Entry(cls.__name__, _parameters(cls), _doc(cls), members)
    # Users read these, and never make them.
    names = [field.name for field in dataclasses.fields(cls) if not field.name.startswith("_")]
    return Entry(cls.__name__, "", _doc(cls), [Entry(n, "", "", []) for n in names] + members)


def common_members() -> list[Entry]:
    return sorted({m.name: m for base in (TabularResult, Citable) for m in _members(base)}.values())


def sections() -> dict[str, list[Entry]]:
    return {name: list(entries(name)) for name in MODULES} | {"Results": list(results())}


def commands(group: Any = None, prefix: str = "wordvane") -> Iterator[tuple[str, Any]]:
    for name, command in (group or get_command(build_app())).commands.items():
        if hasattr(command, "commands"):
            yield from commands(command, f"{prefix} {name}")
        else:
            yield f"{prefix} {name}", command


def _members(cls: type) -> Iterator[Entry]:
    own = [base for base in cls.__mro__ if base.__module__.startswith("wordvane")]
    members = {name: value for base in reversed(own) for name, value in vars(base).items()}
    for name, value in sorted(members.items()):
        if name.startswith(("_", "set_")) or name in _INNER:  # scikit-learn adds set_*_request
            continue
        if isinstance(value, property | cached_property):
            yield Entry(name, "", _doc(value), [])
        elif inspect.isfunction(value) or isinstance(value, classmethod | staticmethod):
            yield Entry(name, _parameters(getattr(cls, name)), _doc(getattr(cls, name)), [])


def _doc(value: Any) -> str:
    doc = inspect.getdoc(value) or ""
    made_up = dataclasses.is_dataclass(value) and doc.startswith(f"{value.__name__}(")
    return "" if made_up else doc


def _parameters(value: Any) -> str:
    try:
        signature = inspect.signature(value)
    except ValueError:  # an exception without its own __init__
        return ""
    bare = [
        parameter.replace(annotation=parameter.empty, default=_default(parameter))
        for name, parameter in signature.parameters.items()
        if name != "self" and not name.startswith("_")
    ]
    return str(inspect.Signature(bare))


class _Named(str):
    __repr__ = str.__str__


def _default(parameter: inspect.Parameter) -> Any:
    default = parameter.default
    return _Named(default.name.upper()) if type(default).__name__ == "Concept" else default
