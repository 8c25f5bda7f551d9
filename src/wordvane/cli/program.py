"""The `wordvane` program: its commands, and how errors, warnings and signals end it."""

import atexit
import gc
import importlib
import signal
import sys
import warnings
from types import FrameType
from typing import Annotated, Any, NoReturn

import typer

from wordvane.cli.command import Command
from wordvane.cli.parameters import for_typer
from wordvane.cli.printing import note
from wordvane.cli.streams import guard_streams
from wordvane.errors import WordvaneError, WordvaneWarning
from wordvane.version import __version__

_COMMANDS_BY_MODULE = {
    "train": ["train"],
    "corpora": ["phrases", "count", "passages"],
    "files": ["info", "convert"],
    "query": ["neighbors", "analogy", "similarity", "recommend"],
    "texts": ["embed", "distill"],
    "evaluate": ["evaluate"],
    "axes": ["axis", "expand", "score"],
    "bias": ["weat", "debias", "audit"],
    "figures": ["plot", "explore"],
    "regress": ["regress"],
    "studies": ["compare", "track", "bootstrap"],
    "demo": ["demo"],
}


def _show_version(asked: bool) -> None:
    if asked:
        print(f"wordvane {__version__}")
        raise typer.Exit


def _root(
    version: Annotated[
        bool,
        typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    """Train, query, plot and audit static word embeddings."""


def build_app(command: str = "") -> typer.Typer:
    """The program. Given a known command, only its module is imported, for a quick start."""
    app = typer.Typer(
        add_completion=False,
        no_args_is_help=True,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    app.callback()(_root)
    modules = {name: module for module, names in _COMMANDS_BY_MODULE.items() for name in names}
    for name in [command] if command in modules else modules:
        function = getattr(importlib.import_module(f"wordvane.cli.commands.{modules[name]}"), name)
        app.command(name, cls=Command, help=function.__doc__)(for_typer(function))
    return app


def _terminate(number: int, _: FrameType | None) -> NoReturn:
    # An exception, so that temporary files are removed and a checkpoint is written.
    raise SystemExit(128 + number)


def run(arguments: list[str] | None = None) -> None:
    """Run one command. Like any Typer program, it ends by raising `SystemExit`.

    Left to read the arguments itself, Typer expands wildcards on Windows.
    """
    command = next(iter(sys.argv[1:] if arguments is None else arguments), "")

    def show_warning(message: Any, *_: Any, **__: Any) -> None:
        note(f"Warning: {message}")

    with warnings.catch_warnings():
        warnings.simplefilter("default", WordvaneWarning)
        warnings.showwarning = show_warning
        try:
            try:
                build_app(command)(arguments, prog_name="wordvane")
            finally:
                sys.stdout.flush()
        except BrokenPipeError:  # the reader has had enough, as `head` does
            sys.exit(1)
        except WordvaneError as error:
            note(f"Error: {error}")
            sys.exit(1)
        except MemoryError:
            note("Error: the machine ran out of memory. Use fewer words or dimensions.")
            sys.exit(1)


def main() -> None:
    for name in ("SIGTERM", "SIGHUP"):
        if hasattr(signal, name) and signal.getsignal(getattr(signal, name)) == signal.SIG_DFL:
            signal.signal(getattr(signal, name), _terminate)
    guard_streams()
    atexit.register(gc.freeze)  # Python's last collections would take a tenth of a quick command.
    run()
