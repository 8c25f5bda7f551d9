"""The safetensors container: a JSON header, then raw arrays.

The safetensors package cannot map a file into NumPy, and it needs a contiguous copy of each
array to write one, so both directions are done here.
"""

import ctypes
import dataclasses
import json
import math
import mmap
import os
import sys
import weakref
from collections.abc import Mapping
from contextlib import closing
from pathlib import Path
from typing import IO, Any, Protocol

import numpy as np
from numpy.typing import NDArray
from zlib_ng.zlib_ng import crc32  # zlib's would be most of the time of a first query

from wordvane.errors import WordvaneError, damaged, truncated
from wordvane.io.archives import Entry, walk
from wordvane.io.files import explained
from wordvane.util.arrays import row_blocks
from wordvane.util.validation import require_memory

MAX_HEADER_BYTES = 100_000_000  # the format's own limit

_DTYPES = {
    "F64": "<f8",
    "F32": "<f4",
    "F16": "<f2",
    "BF16": "<u2",
    "I64": "<i8",
    "I32": "<i4",
    "I16": "<i2",
    "I8": "|i1",
    "U64": "<u8",
    "U32": "<u4",
    "U8": "|u1",
}
CHECKSUM = "crc32"  # an optional last tensor: the CRC-32 of every byte before it
_CRC_RESIDUE = 0x2144DF1C  # the CRC-32 of any bytes followed by their own CRC-32
_ALIGNMENT = 64
# A map locks the file on Windows, and puts off its checksum. A small file is not worth that.
_SMALLEST_MAPPED = 1 << 23
# Without it, Linux refuses a writable map that is larger than memory.
_NO_RESERVE = getattr(mmap, "MAP_NORESERVE", 0x4000 if sys.platform == "linux" else 0)


class Tensor(Protocol):
    """An array, or anything else that gives its rows a slice at a time."""

    @property
    def dtype(self) -> np.dtype[Any]: ...

    @property
    def shape(self) -> tuple[int, ...]: ...

    def __getitem__(self, rows: slice, /) -> NDArray[Any]: ...


@dataclasses.dataclass(frozen=True)
class TensorFile:
    """An open safetensors file."""

    name: str
    header: dict[str, Any]
    data: memoryview
    opening_crc: int  # of all that precedes `data`
    is_mapped: bool = False

    def checksum_holds(self) -> bool:
        return crc32(self.data, self.opening_crc) == _CRC_RESIDUE

    def __contains__(self, key: str) -> bool:
        return key in self.header

    def __getitem__(self, key: str) -> NDArray[Any]:
        try:
            spec = self.header[key]
            start, stop = spec["data_offsets"]
            array = np.frombuffer(self.data[start:stop], _DTYPES[spec["dtype"]])
            array = array.reshape(spec["shape"])
        except (KeyError, TypeError, ValueError, OverflowError) as error:
            raise damaged(self.name, f"its tensor {key!r} is missing or unreadable") from error
        if spec["dtype"] == "BF16":  # the upper half of a float32
            return np.left_shift(array, 16, dtype=np.uint32).view(np.float32)
        return np.require(array, requirements="A")


def read_header(file: IO[bytes], name: str) -> tuple[dict[str, Any], bytes, int]:
    """The header, all the bytes that precede the data, and the data's size."""
    length = int.from_bytes(prefix := file.read(8), "little")
    if length > MAX_HEADER_BYTES:
        raise damaged(name, f"it claims a header of {length:,} bytes")
    text = _read_exactly(file, name, length)
    try:
        header = json.loads(text)
        ends = [spec["data_offsets"][1] for key, spec in header.items() if key != "__metadata__"]
        return header, prefix + text, int(max([0, *ends]))
    except (AttributeError, LookupError, TypeError, ValueError, OverflowError, RecursionError) as e:
        raise damaged(name, "its header is unreadable") from e


def read_tensors(entry: Entry) -> TensorFile:
    """Open a safetensors file, mapping it into memory if it is a large, plain file."""
    header, opening, size = read_header(entry.stream, entry.name)
    end = len(opening) + size
    if entry.size is not None and end > entry.size:
        raise truncated(entry.name, f"it has {entry.size:,} of its {end:,} bytes")
    is_mapped = entry.path is not None and size >= _SMALLEST_MAPPED
    if entry.path and is_mapped:
        with explained("read", entry.name), entry.path.open("rb") as file:
            data = _mapped(file)[len(opening) : end]
    else:
        require_memory(size, entry.name, "Unpack it, so that it can be mapped from disk.")
        data = memoryview(_read_exactly(entry.stream, entry.name, size))
    return TensorFile(entry.name, header, data, crc32(opening), is_mapped)


def _mapped(file: IO[bytes]) -> memoryview:
    """The file's bytes, read from disk as they are used.

    The map is copy-on-write, so that a library that writes through a read-only array neither
    crashes nor changes the file. Python's own `mmap` would hold a descriptor for each map, and a
    process may have only about a thousand.
    """
    if os.name != "posix":
        return memoryview(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_COPY)).toreadonly()
    libc, integer = ctypes.CDLL(None, use_errno=True), ctypes.c_int
    libc.mmap.argtypes = ctypes.c_void_p, ctypes.c_size_t, integer, integer, integer, ctypes.c_long
    libc.mmap.restype = ctypes.c_ssize_t
    libc.munmap.argtypes = ctypes.c_void_p, ctypes.c_size_t
    size = os.fstat(file.fileno()).st_size
    access, flags = mmap.PROT_READ | mmap.PROT_WRITE, mmap.MAP_PRIVATE | _NO_RESERVE
    address = libc.mmap(None, size, access, flags, file.fileno(), 0)
    if address == -1:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    mapped = (ctypes.c_ubyte * size).from_address(address)
    weakref.finalize(mapped, libc.munmap, address, size).atexit = False
    return memoryview(mapped).cast("B").toreadonly()


def read_file(path: Path) -> TensorFile:
    """Read a whole file into memory, which leaves it free to be deleted."""
    with closing(walk(path)) as entries:
        return read_tensors(dataclasses.replace(next(entries), path=None))


def checksum_holds(file: IO[bytes]) -> bool:
    """Whether a file that was written with a checksum is unchanged. Reads it a block at a time."""
    file.seek(0)
    checksum = 0
    while block := file.read(1 << 20):
        checksum = crc32(block, checksum)
    return checksum == _CRC_RESIDUE


def _read_exactly(file: IO[bytes], name: str, size: int) -> bytearray:
    # Grown as the bytes arrive, since a damaged header may promise any size.
    data = bytearray()
    while len(data) < size:
        piece = file.read(min(size - len(data), 1 << 22))
        if not piece:
            raise truncated(name, "it ends before its header says that it should")
        data += piece
    return data


def write_tensors(
    file: IO[bytes], arrays: Mapping[str, Tensor], metadata: dict[str, str], checksum: bool = False
) -> None:
    """Write arrays a block at a time, so that a strided view costs no copy of itself."""
    names = {np.dtype(code): name for name, code in _DTYPES.items()}
    # The widest types come first, which leaves every array aligned.
    ordered = sorted(arrays.items(), key=lambda item: -item[1].dtype.itemsize)
    header: dict[str, Any] = {"__metadata__": metadata}
    end = 0
    for key, array in ordered + [(CHECKSUM, np.zeros(4, np.uint8))] * checksum:
        start, end = end, end + array.dtype.itemsize * math.prod(array.shape)
        kind = names[array.dtype.newbyteorder("<")]
        header[key] = {"dtype": kind, "shape": array.shape, "data_offsets": [start, end]}
    text = json.dumps(header, separators=(",", ":")).encode()
    text += b" " * (-(8 + len(text)) % _ALIGNMENT)
    if len(text) > MAX_HEADER_BYTES:
        raise WordvaneError("The metadata is larger than the 100 MB that a native file can hold.")
    file.write(opening := len(text).to_bytes(8, "little") + text)
    crc = crc32(opening)
    for _, array in ordered:
        for block in row_blocks(array.shape[0], math.prod(array.shape[1:])):
            data = np.ascontiguousarray(array[block], array.dtype.newbyteorder("<")).data
            file.write(data)
            crc = crc32(data, crc) if checksum else 0
    file.write(crc.to_bytes(4, "little") * checksum)
