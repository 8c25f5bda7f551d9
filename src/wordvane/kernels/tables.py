"""Tables in the shape that the kernels need."""

import mmap
from contextlib import suppress

import numpy as np

from wordvane.kernels.compiling import inlined
from wordvane.kernels.simd import LINE, prefetch
from wordvane.util.arrays import Floats


def padded(dim: int) -> int:
    return -(-dim // LINE) * LINE


def new_table(rows: int, dim: int) -> Floats:
    """Zeros, with each row padded to whole cache lines. Pages cost no memory until written."""
    size = max(1, rows) * padded(dim) * 4
    try:
        memory = mmap.mmap(-1, size, access=mmap.ACCESS_COPY)
    except OSError as error:
        raise MemoryError from error
    if size >= 2**22 and hasattr(mmap, "MADV_HUGEPAGE"):
        with suppress(OSError):  # random rows miss the TLB far less, where the system agrees
            memory.madvise(mmap.MADV_HUGEPAGE)
    return np.frombuffer(memory, np.float32).reshape(-1, padded(dim))[:rows]


@inlined
def prefetch_row(table: Floats, row: int) -> None:
    for column in range(0, table.shape[1], LINE):
        prefetch(table, row * table.shape[1], column)
