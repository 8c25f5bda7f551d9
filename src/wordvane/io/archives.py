"""Opening a path or URL, and the files inside it, whatever compression or archive wraps them."""

import dataclasses
import importlib
import io
import os
import re
import stat
import sys
from collections.abc import Callable, Generator, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path, PurePosixPath
from typing import IO, Any

from wordvane.errors import WordvaneError
from wordvane.io.files import PathLike, explained

HEAD_BYTES = 1 << 16

_MAX_WRAPPERS = 6
_ZSTD = "compression.zstd" if sys.version_info >= (3, 14) else "backports.zstd"
_URL_TIMEOUT_SECONDS = 60
_COMPRESSIONS = {
    "gzip": rb"\x1f\x8b\x08",
    "bz2": rb"BZh[1-9](1AY&SY|\x17rE8P\x90)",
    "lzma": rb"\xfd7zXZ\x00",
    "zstd": rb"\x28\xb5\x2f\xfd",
    "lz4": rb"\x04\x22\x4d\x18",
}


@dataclasses.dataclass(frozen=True, eq=False)
class Entry:
    """One file's plain bytes. Reading damaged or truncated data raises `WordvaneError`."""

    name: str  # for messages: the path, or `archive.zip/member.txt`
    stream: io.BufferedReader
    head: bytes  # the first HEAD_BYTES, which `stream` will still give
    size: int | None = None  # known unless the file is compressed or a pipe
    path: Path | None = None  # set for a plain file on disk, which can be mapped or reopened
    member: str | None = None  # its name inside an archive
    listing: Callable[[], Iterator["Entry"]] | None = None  # in a zip, a fresh walk of that zip

    @property
    def hidden(self) -> bool:
        """Whether this is a dot file in an archive, or the metadata that macOS adds to one."""
        parts = PurePosixPath(self.member or "").parts
        return any(part == "__MACOSX" or (part[0] == "." and part != "..") for part in parts)


Whole = Callable[[Entry], bool]


def is_url(source: PathLike) -> bool:
    return isinstance(source, str) and re.match(r"[a-zA-Z][a-zA-Z0-9+.-]+://", source) is not None


def without_query(name: str) -> str:
    """A path as it is, or a URL without its query, which may hold secrets."""
    return name.partition("?")[0] if "://" in name else name


def local(source: PathLike) -> PathLike:
    """The path that a `file://` URL stands for. Any other source stays as it is."""
    if not (isinstance(source, str) and (url := re.match(r"(?i)file://(localhost)?(/.*)", source))):
        return source
    from urllib.request import url2pathname

    return url2pathname(url[2])


def walk(source: PathLike, *, whole: Whole = lambda entry: False) -> Generator[Entry, None, None]:
    """Yield the file at a path, a URL or `"-"`, or each file in it if it is a zip or tar archive.

    Compression is told by content. A zip that is `whole`, such as a workbook, stays one file.
    An entry can be read only until the next is asked for.
    """
    source = local(source)
    with ExitStack() as stack:
        if is_url(source):
            entry = _open_url(str(source), stack)
        elif source == "-":
            entry = wrap(sys.stdin.buffer, "standard input")
        else:
            path = Path(source).expanduser()
            with explained("read", source):
                file = stack.enter_context(path.open("rb"))
            status = os.fstat(file.fileno())
            fields = {"size": status.st_size, "path": path} if stat.S_ISREG(status.st_mode) else {}
            entry = wrap(file, str(source), **fields)
        yield from _unwrap(entry, _MAX_WRAPPERS, whole)


def wrap(stream: Any, name: str, **fields: Any) -> Entry:
    """An entry for a stream whose `read(n)` gives bytes."""
    checked = _CheckedReader(stream, name, fields.get("size"))
    buffered: io.BufferedReader = io.BufferedReader(checked, HEAD_BYTES)
    return Entry(name, buffered, buffered.peek(HEAD_BYTES)[:HEAD_BYTES], **fields)


def seekable(entry: Entry, stack: ExitStack) -> IO[bytes]:
    """The file itself or a temporary copy, for a format whose index is at its end."""
    import shutil
    import tempfile

    if entry.path:
        with explained("read", entry.name):
            return stack.enter_context(entry.path.open("rb"))
    with explained("make a temporary copy of", entry.name):
        file = stack.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
        shutil.copyfileobj(entry.stream, file)
    return file


class _CheckedReader(io.RawIOBase):
    """Reads in full, so that `peek` gives all it is asked for, and explains read errors."""

    def __init__(self, source: Any, name: str, size: int | None) -> None:
        self._source, self._name, self._size = source, name, size or 0
        self._position, self._spare = 0, b""

    def readable(self) -> bool:
        return True

    def tell(self) -> int:
        return self._position

    def readinto(self, buffer: Any) -> int:
        filled, view = 0, memoryview(buffer).cast("B")
        with _damage_explained(self._name):
            # A piece at a time, so that filling a large array needs no second copy of it.
            while filled < len(view) and (size := self._fill(view[filled:][: 1 << 20])):
                filled += size
            self._position += filled
            if filled < len(view) and self._position < self._size:
                raise EOFError
        return filled

    def _fill(self, room: memoryview) -> int:
        if isinstance(self._source, io.BufferedReader):
            return self._source.readinto(room)
        piece = self._spare or self._source.read(len(room))  # A recoder may give more.
        piece, self._spare = piece[: len(room)], piece[len(room) :]
        room[: len(piece)] = piece
        return len(piece)


@contextmanager
def _damage_explained(name: str) -> Iterator[None]:
    try:
        yield
    except (WordvaneError, MemoryError):
        raise
    except UnicodeError as error:
        raise WordvaneError(f"{name} holds text in another encoding: {error}.") from error
    except NotImplementedError as error:
        raise WordvaneError(f"Python cannot unpack {name} ({error}). Unpack it first.") from error
    except Exception as error:  # The decompressors and archive readers share no narrower base.
        if isinstance(error, OSError) and error.errno:
            with explained("read", name):
                raise
        cause = "it ends too soon" if isinstance(error, EOFError) else str(error).rstrip(".")
        raise WordvaneError(
            f"{name} is truncated or damaged ({cause}). Download or copy it again."
        ) from error


def _open_url(url: str, stack: ExitStack) -> Entry:
    from urllib.request import urlopen

    if url.lower().startswith("hf://"):
        raise WordvaneError(
            f"Cannot read {url}: hf:// names only a model. Download a data set's file with "
            "`hf download --repo-type dataset`, or give its https:// address."
        )
    size = None
    try:
        if url.lower().startswith(("http://", "https://")):
            stream = stack.enter_context(urlopen(url, timeout=_URL_TIMEOUT_SECONDS))
            size = stream.length
        else:
            import smart_open

            stream = stack.enter_context(smart_open.open(url, "rb", compression="disable"))
    except Exception as error:  # Each storage service's client has errors of its own.
        raise WordvaneError(f"Cannot read {url}: {getattr(error, 'reason', error)}.") from error
    return wrap(stream, url, size=size)


def _unwrap(entry: Entry, wrappers_left: int, whole: Whole) -> Iterator[Entry]:
    if wrappers_left < 0:
        raise WordvaneError(f"{entry.name} is wrapped more than {_MAX_WRAPPERS} times. Unpack it.")
    codec = next((c for c, magic in _COMPRESSIONS.items() if re.match(magic, entry.head)), None)
    if codec:
        with _decompressor(codec, entry.stream) as stream:
            inner = wrap(stream, entry.name, member=entry.member, listing=entry.listing)
            yield from _unwrap(inner, wrappers_left - 1, whole)
    elif re.match(rb"(?s)PK(\x03\x04|\x05\x06).{5}\x00", entry.head) and not whole(entry):
        yield from _zip_members(entry, wrappers_left - 1, whole)
    elif entry.head[257:].startswith((b"ustar\x0000", b"ustar  \x00")):
        yield from _tar_members(entry, wrappers_left - 1, whole)
    elif entry.head.startswith((b"7z\xbc\xaf\x27\x1c", b"Rar!\x1a\x07")):
        raise WordvaneError(f"{entry.name} is a 7-Zip or RAR archive. Unpack it first.")
    else:
        yield entry


def _decompressor(codec: str, stream: IO[bytes]) -> Any:
    if codec == "lz4":
        import pyarrow

        return pyarrow.CompressedInputStream(stream, codec)
    if codec == "zstd":
        zstd = importlib.import_module(_ZSTD)
        # Reddit's dumps have a window of 2 GB, where the default allows 128 MB.
        return zstd.open(stream, options={zstd.DecompressionParameter.window_log_max: 31})
    return importlib.import_module(codec).open(stream)


def _member(archive: Entry, name: str, stream: Any, size: int, **fields: Any) -> Entry:
    name = name.removeprefix("./")
    member = f"{archive.member}/{name}" if archive.member else name
    return wrap(stream, f"{archive.name}/{name}", size=size, member=member, **fields)


def _zip_members(entry: Entry, wrappers_left: int, whole: Whole) -> Iterator[Entry]:
    import zipfile

    def members() -> Iterator[Entry]:
        for info in archive.infolist():
            if info.filename.endswith("/"):
                continue
            if info.flag_bits & 1:
                raise WordvaneError(f"{entry.name} needs a password. Unpack it first.")
            with _damage_explained(entry.name):
                stream = archive.open(info)
            with stream:
                found = _member(entry, info.filename, stream, info.file_size, listing=members)
                yield from _unwrap(found, wrappers_left, whole)

    with ExitStack() as stack:
        with _damage_explained(entry.name):
            archive = stack.enter_context(zipfile.ZipFile(seekable(entry, stack)))
        yield from members()


def _tar_members(entry: Entry, wrappers_left: int, whole: Whole) -> Iterator[Entry]:
    import tarfile

    class StrictHeader(tarfile.TarInfo):
        """tarfile takes a cut or damaged header for the archive's end."""

        @classmethod
        def fromtarfile(cls, archive: Any) -> Any:
            try:
                return super().fromtarfile(archive)
            except tarfile.EOFHeaderError:  # type: ignore[attr-defined]
                raise
            except tarfile.HeaderError as error:
                raise tarfile.ReadError(str(error)) from error

    with _damage_explained(entry.name):
        archive = tarfile.TarFile.open(
            fileobj=entry.stream, mode="r|", bufsize=HEAD_BYTES, tarinfo=StrictHeader
        )
    with archive:
        while True:
            with _damage_explained(entry.name):
                info = archive.next()
            if info is None:
                break
            archive.members.clear()  # type: ignore[attr-defined]
            if info.isfile():
                found = _member(entry, info.name, archive.extractfile(info), info.size)
                yield from _unwrap(found, wrappers_left, whole)
    while entry.stream.read(HEAD_BYTES):  # A compressed stream's checksum is at its end.
        pass
