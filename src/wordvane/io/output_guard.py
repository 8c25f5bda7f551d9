"""Keeping a command's outputs from replacing its inputs, or each other.

An input is any file that the process opens for reading, as Python's audit events report. An output
is any file that is checked or opened for writing through `io.files`. Whichever comes second is
refused. Files are compared by identity, so links and other spellings of a path do not matter.
"""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Any

from wordvane.errors import WordvaneError

# The reader of a corpus's folder passes over these, so they may lie there and be replaced.
_NEVER_TEXT = (".png", ".pdf", ".safetensors", ".bin", ".corpus")

Identity = tuple[int, ...]


class _Guard:
    def __init__(self, arguments: list[str]) -> None:
        self.arguments = [_resolved(text) for text in arguments if "\0" not in text]
        self.inputs: set[Identity] = set()
        self.outputs: dict[Path, Identity | None] = {}  # with the file that each would replace
        self.corpus_folders: list[Path] = []
        self.is_looking = False  # at a file itself, which does not make that an input

    def opened(self, path: Any) -> None:
        if self.is_looking or not (identity := _identity(path)):
            return
        if isinstance(path, int) or not self.is_passed_over(os.fsdecode(path)):
            self.inputs.add(identity)
            for output in self.outputs:
                self.check(output)

    def is_passed_over(self, path: str) -> bool:
        """Whether a corpus's folder holds this result of an earlier run, which is only sniffed."""
        if not (path.lower().endswith(_NEVER_TEXT) and self.folder_of(_resolved(path))):
            return False
        head = peek(path)
        return b"\0" in head or head.startswith(b"%PDF")

    def folder_of(self, path: Path) -> Path | None:
        return next(filter(path.is_relative_to, self.corpus_folders), None)

    def check(self, output: Path) -> None:
        replaced, shown = self.outputs[output], _shown(output)
        is_repeated = self.arguments.count(output) > 1
        if replaced and (replaced in self.inputs or is_repeated):
            also = " or another output" * (replaced not in self.inputs)
            raise WordvaneError(
                f"{shown} is the input itself{also}, and would be lost. Name another file."
            )
        if is_repeated:
            raise WordvaneError(f"{shown} is named twice. Give each output a name of its own.")
        if (folder := self.folder_of(output)) and output.suffix.lower() not in _NEVER_TEXT:
            fault = "is the input itself, as a file of" if replaced else "would be read as text in"
            raise WordvaneError(
                f"{shown} {fault} the corpus's folder {_shown(folder)}. Name a file outside that "
                "folder, and move any earlier output away."
            )


_guards: list[_Guard] = []  # not a context variable, since threads read and write too


@contextmanager
def guarding_outputs(arguments: list[str]) -> Iterator[None]:
    """Run a command under the guard. An output may stand only once among its `arguments`."""
    _listen()
    _guards.append(_Guard(arguments))
    try:
        if "-" in arguments:
            with suppress(OSError):
                _guards[-1].opened(sys.stdin.fileno())
        yield
    finally:
        _guards.pop()


def peek(path: str | os.PathLike[str]) -> bytes:
    """A file's first bytes. Unlike other reading, this does not make it an input."""
    for guard in _guards:
        guard.is_looking = True
    try:
        with open(path, "rb") as file:
            return file.read(8192)
    finally:
        for guard in _guards:
            guard.is_looking = False


def note_corpus_folder(folder: str | os.PathLike[str]) -> None:
    """Record that every text in a folder is read, as an output there would be the next time."""
    for guard in _guards:
        if not guard.folder_of(resolved := _resolved(folder)):
            guard.corpus_folders.append(resolved)
            for output in guard.outputs:
                guard.check(output)


def note_output(path: str | os.PathLike[str], *, is_announced: bool) -> None:
    """Record an output, or refuse it.

    A file that no argument names and that was not announced before the work is the program's own,
    such as a study's record, which it may read and then write.
    """
    for guard in _guards:
        if (output := _resolved(path)) in guard.arguments or is_announced:
            guard.outputs[output] = _identity(str(output))
            guard.check(output)


@cache
def _listen() -> None:
    def on_event(event: str, details: tuple[Any, ...]) -> None:
        if event == "open" and _guards and not details[2] & (os.O_WRONLY | os.O_RDWR):
            with suppress(OSError, ValueError):
                _guards[-1].opened(details[0])

    sys.addaudithook(on_event)


def _identity(path: str | int) -> Identity | None:
    """None if there is nothing to lose. The time tells a file from a later one in its place."""
    try:
        status = os.stat(path)
    except OSError:
        return None
    return (status.st_dev, status.st_ino, status.st_mtime_ns) if status.st_size else None


def _resolved(path: str | os.PathLike[str]) -> Path:
    return Path(os.path.realpath(os.path.expanduser(path)))


def _shown(path: Path) -> Path:
    return path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path
