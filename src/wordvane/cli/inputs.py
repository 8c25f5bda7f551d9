"""The one check that keeps a command's outputs from replacing its inputs.

Commands declare nothing. A parameter is an output if it is `--output` or `--plot`, or if its
metavar is `OUT`, and any other that names an existing file is an input. Files are compared by
identity, so links and other spellings of a path make no difference.
"""

import os
import re
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from typer.core import TyperCommand

from wordvane.errors import WordvaneError, warn
from wordvane.io.files import PathLike, before_writing

# A word or a method may be called like a folder, so only these metavars stand for folders.
_MAY_BE_FOLDER = re.compile("CORPUS|VECTORS|BENCHMARK|FOLDER|DIR|PATH|FILE")
_PICTURES = (".png", ".pdf")
_UNREAD_IN_A_CORPUS = (*_PICTURES, ".safetensors", ".bin", ".corpus")
_UNREAD_ELSEWHERE = (*_PICTURES, ".svg", ".html", ".htm")


class GuardedCommand(TyperCommand):
    """A command that refuses to write over any of its inputs."""

    def invoke(self, context: Any) -> Any:
        inputs, outputs = _Inputs(), []
        for parameter in self.params:
            value = context.params.get(parameter.name)
            values = value if isinstance(value, list | tuple) else [value]
            texts = [str(item) for item in values if isinstance(item, str | os.PathLike)]
            metavar = parameter.metavar or ""
            if metavar == "OUT" or {"--output", "--plot"} & set(parameter.opts):
                outputs += texts
            elif "--checkpoint" not in parameter.opts:  # the command's own, to read and to write
                for text in texts:
                    inputs.add(text, metavar)
        for output in outputs:
            inputs.refuse(output)
            inputs.warn_if_in_corpus(output)
        with before_writing(inputs.refuse):  # for files that no parameter names
            return super().invoke(context)


class _Inputs:
    def __init__(self) -> None:
        self._files: list[os.stat_result] = []
        self._folders: dict[str, bool] = {}  # whether each is read as a corpus

    def add(self, text: str, metavar: str) -> None:
        if text == "-":
            with suppress(OSError):
                self._files.append(os.fstat(sys.stdin.fileno()))
        # Also the path in LABEL=PATH, in A,B and in a file URL.
        for part in {text, text.partition("=")[2], *text.split(","), text.removeprefix("file://")}:
            if status := _status(part):
                self._files.append(status)
                if os.path.isdir(os.path.expanduser(part)) and _MAY_BE_FOLDER.search(metavar):
                    self._folders[part] = "CORPUS" in metavar

    def refuse(self, output: PathLike) -> None:
        path, status = Path(os.path.expanduser(output)), _status(output)
        if not (status and status.st_size and path.is_file()):
            return
        if any(os.path.samestat(status, file) for file in self._files):
            raise WordvaneError(
                f"{output} is the input itself, and would be lost. Name another file."
            )
        for folder, is_corpus in self._folders.items():
            if not _is_unread(path, is_corpus) and any(
                os.path.samestat(status, file) for file in _files_in(folder, set())
            ):
                raise WordvaneError(
                    f"{output} is the input itself, as a file of the folder {folder}, and would "
                    "be lost. Name a file outside that folder, and move any earlier output away."
                )

    def warn_if_in_corpus(self, output: str) -> None:
        path = Path(os.path.realpath(os.path.expanduser(output)))
        for folder, is_corpus in self._folders.items():
            is_inside = path.is_relative_to(os.path.realpath(os.path.expanduser(folder)))
            if is_corpus and is_inside and path.suffix.lower() not in _UNREAD_IN_A_CORPUS:
                warn(
                    f"{output} is inside the corpus {folder}, so a later run on that folder would "
                    "read it as text. Keep it elsewhere."
                )


def _is_unread(path: Path, is_corpus: bool) -> bool:
    """Whether the reader of a folder passes over this file, as it does over earlier results."""
    if not is_corpus:
        return path.suffix.lower() in _UNREAD_ELSEWHERE
    with suppress(OSError), path.open("rb") as file:
        head = file.read(8192)
        return path.suffix.lower() in _UNREAD_IN_A_CORPUS and (b"\0" in head or b"%PDF" in head)
    return False


def _files_in(folder: str, seen: set[str]) -> Iterator[os.stat_result]:
    """The files that are not hidden, at any depth and through links."""
    folder = os.path.realpath(os.path.expanduser(folder))
    if folder in seen:
        return
    seen.add(folder)
    with suppress(OSError), os.scandir(folder) as entries:
        for entry in entries:
            if entry.name.startswith("."):
                continue
            if entry.is_dir():
                yield from _files_in(entry.path, seen)
            elif status := _status(entry.path):
                yield status


def _status(path: PathLike) -> os.stat_result | None:
    try:
        return os.stat(os.path.expanduser(path))
    except (OSError, ValueError):
        return None
