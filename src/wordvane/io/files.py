"""Reading small text files, and writing files so that a failure harms nothing."""

import errno
import os
import re
import shutil
import stat
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from wordvane.errors import WordvaneError
from wordvane.io.output_guard import note_output

PathLike = str | os.PathLike[str]

_LEFTOVER = re.compile(r"(?s)(?P<part>\.(?P<name>.+)\.[0-9a-f]{8}\.part)(\.lock)?")
_STALE_SECONDS = 3600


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


def check_writable(path: PathLike) -> None:
    """Fail now, before any long work, if `atomic_path(path)` would fail later."""
    with explained("write", path):
        destination = _destination(path)
        note_output(destination, is_announced=True)
        with _part_file(destination):
            pass


@contextmanager
def atomic_path(path: PathLike) -> Iterator[Path]:
    """Yield a new file beside `path`, which replaces `path` only if the block succeeds."""
    with explained("write", path), _part_file(destination := _destination(path)) as temporary:
        note_output(destination, is_announced=False)
        yield temporary
        with temporary.open("rb+") as written:
            os.fsync(written.fileno())
        if destination.exists():
            shutil.copymode(destination, temporary)
        try:
            temporary.replace(destination)
        except PermissionError as error:
            if sys.platform != "win32":
                raise
            raise WordvaneError(
                f"Cannot write {path}: it is in use, and Windows replaces no file that is. Vectors "
                "or a corpus that were loaded from it keep it open, and so does a spreadsheet. "
                "Close those, or save under another name."
            ) from error


def write_text(path: PathLike, text: str) -> None:
    """Write UTF-8 text atomically."""
    with atomic_path(path) as temporary:
        temporary.write_text(text, encoding="utf-8", newline="")


def _destination(path: PathLike) -> Path:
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
    """A hidden file beside the destination, with a lock by which others can tell it is in use."""
    name = destination.name[:40]
    _clear_stale_parts(destination.parent, name)
    part = destination.with_name(f".{name}.{os.urandom(4).hex()}.part")
    with _locked(part, wait=True):
        try:
            part.touch(exist_ok=False)  # tempfile would make a file that only its owner can read.
            yield part
        finally:
            part.unlink(missing_ok=True)


def _clear_stale_parts(folder: Path, name: str) -> None:
    """Remove what killed writes left: at once for this name, and after an hour for others."""
    for path in folder.glob(".*.part*"):  # A write that is killed at either end leaves only a lock.
        if (found := _LEFTOVER.fullmatch(path.name)) and path.is_file():
            with suppress(OSError):
                if found["name"] == name or time.time() - path.stat().st_mtime > _STALE_SECONDS:
                    with _locked(part := folder / found["part"], wait=False):
                        part.unlink()


@contextmanager
def _locked(part: Path, wait: bool) -> Iterator[None]:
    """Hold a part's lock. Without `wait`, raises `TimeoutError` if a write in progress holds it."""
    import filelock  # slow to import, and most commands write nothing

    lock = filelock.FileLock(
        f"{part}.lock", blocking=wait, thread_local=False, fallback_to_soft=False
    )
    try:
        lock.acquire()
    except OSError as error:  # Some network drives have no locks.
        if error.errno not in (errno.ENOSYS, errno.ENOLCK, errno.EOPNOTSUPP):
            raise
    try:
        yield
    finally:
        lock.release()
        with suppress(OSError):
            os.unlink(lock.lock_file)
