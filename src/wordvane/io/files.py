"""Reading small text files, and writing files so that a failure harms nothing."""

import errno
import os
import re
import shutil
import stat
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path

from wordvane.errors import WordvaneError

PathLike = str | os.PathLike[str]

_PART = re.compile(r"(?s)\.(.+)\.[0-9a-f]{8}\.part")
_STALE_SECONDS = 3600
_write_check: ContextVar[Callable[[PathLike], None] | None] = ContextVar("check", default=None)


@contextmanager
def explained(action: str, path: PathLike) -> Iterator[None]:
    """Turn the system's errors into `Cannot {action} {path}: {cause}.`"""
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as error:
        cause = {
            errno.ENOSPC: "the disk is full. Free some space, or choose another disk",
            errno.ENOENT: "there is no such file or folder",
            errno.EISDIR: "it is a folder, not a file",
        }.get(error.errno or 0, (error.strerror or str(error)).lower())
        raise WordvaneError(f"Cannot {action} {path}: {cause}.") from error


def read_text(path: PathLike) -> str:
    """The text of a small UTF-8 file, such as a word list, with `\\n` for every line end."""
    try:
        with explained("read", path):
            return Path(path).expanduser().read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise WordvaneError(
            f"{path}, line {line}, is not UTF-8 text. Save the file as UTF-8 text."
        ) from error


@contextmanager
def before_writing(check: Callable[[PathLike], None]) -> Iterator[None]:
    """Within the block, `check(path)` may refuse any file that is about to be written."""
    token = _write_check.set(check)
    try:
        yield
    finally:
        _write_check.reset(token)


def check_writable(path: PathLike) -> None:
    """Fail now, before any long work, if `atomic_path(path)` would fail later."""
    with explained("write", path), _part_file(_destination(path)):
        pass


@contextmanager
def atomic_path(path: PathLike) -> Iterator[Path]:
    """Yield a new file beside `path`, which replaces `path` only if the block succeeds."""
    with explained("write", path), _part_file(destination := _destination(path)) as temporary:
        yield temporary
        with temporary.open("rb+") as written:
            os.fsync(written.fileno())
        if destination.exists():
            shutil.copymode(destination, temporary)
        temporary.replace(destination)


def write_text(path: PathLike, text: str) -> None:
    """Write UTF-8 text atomically."""
    with atomic_path(path) as temporary:
        temporary.write_text(text, encoding="utf-8", newline="")


def _destination(path: PathLike) -> Path:
    if check := _write_check.get():
        check(path)
    # A link is written through, so that it still points where its owner meant.
    destination = Path(os.path.realpath(Path(path).expanduser()))
    if not destination.parent.is_dir():
        raise WordvaneError(f"Cannot write {path}: there is no folder {destination.parent}.")
    if destination.exists():
        if not stat.S_ISREG(destination.stat().st_mode):
            kind = "a folder" if destination.is_dir() else "a device or pipe"
            raise WordvaneError(f"Cannot write {path}: it is {kind}. Name a file.")
        if not os.access(destination, os.W_OK):
            raise WordvaneError(f"Cannot write {path}: the file is read-only.")
    return destination


@contextmanager
def _part_file(destination: Path) -> Iterator[Path]:
    """A hidden file beside the destination, locked so that others can tell it is in use."""
    name = destination.name[:40]
    _clear_stale_parts(destination.parent, name)
    part = destination.with_name(f".{name}.{os.urandom(4).hex()}.part")
    try:
        # tempfile would make a file that only its owner can read.
        with part.open("xb") as file:
            with suppress(OSError):
                _lock(file.fileno())
            if sys.platform == "win32":  # which renames no open file
                file.close()
            yield part
    finally:
        part.unlink(missing_ok=True)


def _clear_stale_parts(folder: Path, name: str) -> None:
    """Remove what killed writes left: at once for this name, and after an hour for others."""
    for part in folder.glob(".*.part"):
        if (found := _PART.fullmatch(part.name)) and part.is_file():
            with suppress(OSError):
                is_old = time.time() - part.stat().st_mtime > _STALE_SECONDS
                with part.open("rb+") as file:
                    is_locked_by_us = _lock(file.fileno())
                if is_old or (found[1] == name and is_locked_by_us):
                    part.unlink()


def _lock(descriptor: int) -> bool:
    """Lock an open file, if the system can. Raises `BlockingIOError` if another holds it."""
    try:
        import fcntl

        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        raise
    except (ImportError, OSError):
        return False
    return True
