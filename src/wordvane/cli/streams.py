"""Standard streams that are closed, or that lead to a full disk."""

import io
import os
import sys
from typing import Any

from wordvane.io.files import explained


def guard_streams() -> None:
    """Make a failure of standard output a plain error, and ignore one of standard error."""
    for number, name in enumerate(("stdin", "stdout", "stderr")):
        if (stream := getattr(sys, name)) is None:
            # Takes the free descriptor, which the next file opened would get. Writes to it fail.
            stream = os.fdopen(os.open(os.devnull, os.O_RDONLY), "w" if number else "r")
            setattr(sys, name, stream)
        if number and isinstance(stream, io.TextIOWrapper) and not stream.isatty():
            buffer = io.BufferedWriter(_Output(stream, needed=name == "stdout"))
            by_line = stream.line_buffering or stream.write_through
            # Windows would give a pipe its legacy code page, which lacks most scripts.
            encoding = stream.encoding if os.environ.get("PYTHONIOENCODING") else "utf-8"
            setattr(sys, name, io.TextIOWrapper(buffer, encoding, stream.errors, None, by_line))


class _Output(io.FileIO):
    """Discards everything after a failure, or Python's own flush at exit would fail again."""

    def __init__(self, stream: io.TextIOWrapper, *, needed: bool) -> None:
        super().__init__(stream.fileno(), "w", closefd=False)
        self._stream, self._needed, self._failed = stream, needed, False

    def write(self, data: Any) -> int:
        try:
            return len(data) if self._failed else super().write(data)
        except OSError:
            self._failed = True
            if self._needed:
                with explained("write to", "standard output"):
                    raise
            return len(data)
