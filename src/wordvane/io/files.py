"""Reading small text files, and writing files so that a failure harms nothing."""

import errno
import os
import shutil
import stat
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from wordvane.errors import WordvaneError

PathLike = str | os.PathLike[str]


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


def same_file(first: PathLike, second: PathLike) -> bool:
    paths = [os.path.expanduser(path) for path in (first, second)]
    return all(map(os.path.exists, paths)) and os.path.samefile(*paths)


def check_writable(path: PathLike) -> None:
    """Fail now, before any long work, if `atomic_path(path)` would fail later."""
    with explained("write", path):
        _new_sibling(_destination(path)).unlink()


@contextmanager
def atomic_path(path: PathLike) -> Iterator[Path]:
    """Yield a new file beside `path`, which replaces `path` only if the block succeeds."""
    with explained("write", path):
        destination = _destination(path)
        temporary = _new_sibling(destination)
        try:
            yield temporary
            with temporary.open("rb+") as written:
                os.fsync(written.fileno())
            if destination.exists():
                shutil.copymode(destination, temporary)
            temporary.replace(destination)
        finally:
            temporary.unlink(missing_ok=True)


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


def _new_sibling(destination: Path) -> Path:
    # tempfile would make a file that only its owner can read.
    sibling = destination.with_name(f".{destination.name[:40]}.{os.urandom(4).hex()}.part")
    sibling.touch(exist_ok=False)
    return sibling
