"""Mapping a file into memory without keeping it open."""

import ctypes
import mmap
import os
import sys
import weakref
from functools import cache
from typing import IO, Any

# Without it, Linux refuses a writable map that is larger than memory.
_NO_RESERVE = getattr(mmap, "MAP_NORESERVE", 0x4000 if sys.platform == "linux" else 0)


def map_file(file: IO[bytes]) -> memoryview:
    """The file's bytes, read from disk as they are used.

    The map is copy-on-write, so that a library that writes through a read-only array neither
    crashes nor changes the file. Python's own `mmap` would hold a descriptor for each map, and a
    process may have only about a thousand.
    """
    if os.name != "posix":
        return memoryview(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_COPY)).toreadonly()
    size, libc = os.fstat(file.fileno()).st_size, _libc()
    access, flags = mmap.PROT_READ | mmap.PROT_WRITE, mmap.MAP_PRIVATE | _NO_RESERVE
    address = libc.mmap(None, size, access, flags, file.fileno(), 0)
    if address == -1:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    mapped = (ctypes.c_ubyte * size).from_address(address)
    weakref.finalize(mapped, libc.munmap, address, size).atexit = False
    return memoryview(mapped).cast("B").toreadonly()


@cache
def _libc() -> Any:
    libc, integer = ctypes.CDLL(None, use_errno=True), ctypes.c_int
    libc.mmap.argtypes = ctypes.c_void_p, ctypes.c_size_t, integer, integer, integer, ctypes.c_long
    libc.mmap.restype = ctypes.c_ssize_t
    libc.munmap.argtypes = ctypes.c_void_p, ctypes.c_size_t
    return libc
