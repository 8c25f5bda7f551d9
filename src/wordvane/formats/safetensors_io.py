"""The safetensors container: a JSON header, then raw arrays.

The safetensors package cannot map a file into NumPy, and it needs a contiguous copy of each
array to write one, so both directions are done here.
"""

import dataclasses
import json
import math
import mmap
from collections.abc import Mapping
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray

from wordvane.errors import WordvaneError
from wordvane.formats.rows import damaged, truncated
from wordvane.io.archives import Entry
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
_ALIGNMENT = 64
# A map holds a file descriptor and, on Windows, a lock. That is not worth it for a small file.
_SMALLEST_MAPPED = 1 << 23


@dataclasses.dataclass(frozen=True)
class TensorFile:
    """An open safetensors file."""

    name: str
    header: dict[str, Any]
    data: memoryview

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


def read_tensors(entry: Entry) -> TensorFile:
    """Open a safetensors file, mapping it into memory if it is a large, plain file."""
    length = int.from_bytes(entry.stream.read(8), "little")
    if length > MAX_HEADER_BYTES:
        raise damaged(entry.name, f"it claims a header of {length:,} bytes")
    text = _read_exactly(entry, length)
    try:
        header = json.loads(text)
        ends = [spec["data_offsets"][1] for key, spec in header.items() if key != "__metadata__"]
        size = int(max([0, *ends]))
    except (AttributeError, LookupError, TypeError, ValueError, OverflowError, RecursionError) as e:
        raise damaged(entry.name, "its header is unreadable") from e
    start = 8 + length
    if entry.size is not None and start + size > entry.size:
        raise truncated(entry.name, f"it has {entry.size:,} of its {start + size:,} bytes")
    if entry.path is not None and size >= _SMALLEST_MAPPED:
        with explained("read", entry.name), entry.path.open("rb") as file:
            mapped = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
        return TensorFile(entry.name, header, memoryview(mapped)[start:])
    require_memory(size, entry.name, "Unpack it, so that it can be mapped from disk.")
    return TensorFile(entry.name, header, memoryview(_read_exactly(entry, size)))


def _read_exactly(entry: Entry, size: int) -> bytearray:
    # Grown as the bytes arrive, since a damaged header may promise any size.
    data = bytearray()
    while len(data) < size:
        piece = entry.stream.read(min(size - len(data), 1 << 22))
        if not piece:
            raise truncated(entry.name, "it ends before its header says that it should")
        data += piece
    return data


def write_tensors(
    file: IO[bytes], arrays: Mapping[str, NDArray[Any]], metadata: dict[str, str]
) -> None:
    """Write arrays a block at a time, so that a strided view costs no copy of itself."""
    names = {np.dtype(code): name for name, code in _DTYPES.items()}
    # The widest types come first, which leaves every array aligned.
    ordered = sorted(arrays.items(), key=lambda item: -item[1].itemsize)
    header: dict[str, Any] = {"__metadata__": metadata}
    offset = 0
    for key, array in ordered:
        header[key] = {
            "dtype": names[array.dtype.newbyteorder("<")],
            "shape": array.shape,
            "data_offsets": [offset, offset + array.nbytes],
        }
        offset += array.nbytes
    text = json.dumps(header, separators=(",", ":")).encode()
    text += b" " * (-(8 + len(text)) % _ALIGNMENT)
    if len(text) > MAX_HEADER_BYTES:
        raise WordvaneError("The metadata is larger than the 100 MB that a native file can hold.")
    file.write(len(text).to_bytes(8, "little") + text)
    for _, array in ordered:
        for block in row_blocks(len(array), math.prod(array.shape[1:])):
            file.write(np.ascontiguousarray(array[block], array.dtype.newbyteorder("<")).data)
