"""Arguments and options that several commands share."""

import functools
import inspect
import os
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

import typer

from wordvane.inputs.words import as_words

Command = Callable[..., None]

VectorsPath = Annotated[
    str, typer.Argument(metavar="VECTORS", help="A vector file of any format, or hf://owner/name.")
]
Member = Annotated[str | None, typer.Option(help="Which file of an archive holds the vectors.")]
Limit = Annotated[int | None, typer.Option(help="Read only the file's first so many words.")]
Encoding = Annotated[str, typer.Option(help="The encoding of the input's text.")]
Case = Annotated[str, typer.Option(help="How words are matched: auto, exact or fold.")]
Unknown = Annotated[
    str, typer.Option(help="Words that only subwords can give: missing or compose.")
]
Seed = Annotated[int, typer.Option(help="The seed of all random choices.")]
Json = Annotated[bool, typer.Option("--json", help="Print JSON.")]
Csv = Annotated[bool, typer.Option("--csv", help="Print CSV.")]
Quiet = Annotated[bool, typer.Option("--quiet", "-q", help="Show no progress.")]
Threads = Annotated[int | None, typer.Option(help="Threads.  [default: all usable cores]")]


def word_list(given: str) -> list[str]:
    """What an option of WORDS names: words with commas between, or a file of them."""
    return as_words(Path(given) if os.path.isfile(given) else given)


def option(text: str, *names: str, metavar: str | None = None) -> Any:
    return typer.Option(*names, help=text, metavar=metavar)


def grouped(name: str, group: type, section: str | None = None) -> Callable[[Command], Command]:
    """A decorator that shows Typer a dataclass's fields in place of the parameter `name`.

    `--help` lists them under the heading `section`.
    """
    options = inspect.signature(group).parameters

    def decorate(command: Command) -> Command:
        parameters = [
            shown.replace(kind=inspect.Parameter.KEYWORD_ONLY)
            for own in inspect.signature(command).parameters.values()
            for shown in (options.values() if own.name == name else [own])
        ]

        @functools.wraps(command)
        def gather(**arguments: Any) -> None:
            gathered = group(**{field: arguments.pop(field) for field in options})
            command(**{name: gathered}, **arguments)

        gather.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
        gather.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
        return in_section(section, *options)(gather) if section else gather

    return decorate


def in_section(section: str, *names: str) -> Callable[[Command], Command]:
    """A decorator that has `--help` list some parameters under a heading."""

    def decorate(command: Command) -> Command:
        sections = vars(command).get("sections", {}) | dict.fromkeys(names, section)
        vars(command)["sections"] = sections
        return command

    return decorate
