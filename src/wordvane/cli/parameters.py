"""From a command's function to its arguments and options, and back to a call.

A parameter is `Annotated` with its help, or with `option` or `argument` where it needs more. A
parameter whose type is a dataclass stands for all its fields, under the heading in its `section`.
"""

import dataclasses
import inspect
from collections.abc import Callable
from typing import Annotated, Any, get_args

import typer


def option(*flags: str, **settings: Any) -> dict[str, Any]:
    """An option's flags, unless they are its name, and Typer's settings such as `metavar`.

    With `parse`, the option may be repeated, and that function makes its value from all the texts.
    `check` is a function that refuses a value before the work begins.
    """
    return {"flags": flags} | settings if flags else settings


def argument(metavar: str, **settings: Any) -> dict[str, Any]:
    """A positional argument, with the settings of `option`."""
    return {"is_argument": True, "metavar": metavar} | settings


def for_typer(function: Callable[..., None]) -> Callable[..., None]:
    """The command with the flat signature that Typer reads."""

    def command(**values: Any) -> None:
        _call(function, values)

    parameters = _flattened(function, "Options")
    command.__signature__ = inspect.Signature(list(parameters.values()))  # type: ignore[attr-defined]
    command.__annotations__ = {name: each.annotation for name, each in parameters.items()}
    return command


def _flattened(function: Any, section: str) -> dict[str, inspect.Parameter]:
    found: dict[str, inspect.Parameter] = {}
    for name, parameter in inspect.signature(function).parameters.items():
        kind: Any = parameter.annotation
        if dataclasses.is_dataclass(parameter.annotation):
            found |= _flattened(kind, kind.section)
        else:
            kind = kind if kind is typer.Context else _typer_annotation(parameter, section)
            found[name] = parameter.replace(annotation=kind, kind=parameter.KEYWORD_ONLY)
    return found


def _typer_annotation(parameter: inspect.Parameter, section: str) -> Any:
    settings = _settings(parameter)
    kind = list[str] if settings.pop("parse", None) else get_args(parameter.annotation)[0]
    settings.pop("check", None)
    if settings.pop("is_argument", False):
        return Annotated[kind, typer.Argument(rich_help_panel="Arguments", **settings)]
    flags = settings.pop("flags", ["--" + parameter.name.replace("_", "-")])
    return Annotated[kind, typer.Option(*flags, rich_help_panel=section, **settings)]


def _settings(parameter: inspect.Parameter) -> dict[str, Any]:
    """All that the annotation says. A parameter's own help goes before that of its type."""
    notes = get_args(parameter.annotation)[1:]
    settings = {"help": " ".join(note for note in reversed(notes) if isinstance(note, str))}
    for note in notes:
        settings |= {} if isinstance(note, str) else note
    return settings


def _call(function: Any, values: dict[str, Any]) -> Any:
    """Call a command, or make a dataclass, from the flat values."""
    arguments = {}
    for name, parameter in inspect.signature(function).parameters.items():
        if dataclasses.is_dataclass(parameter.annotation):
            arguments[name] = _call(parameter.annotation, values)
        elif (value := values[name]) is not None:
            settings = _settings(parameter)
            if "check" in settings:
                settings["check"](value)
            arguments[name] = settings["parse"](value) if "parse" in settings else value
    return function(**arguments)
