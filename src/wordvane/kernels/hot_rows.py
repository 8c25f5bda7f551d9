"""A thread's copies of the commonest rows: using them, and merging them back."""

from wordvane.kernels.compiling import kernel
from wordvane.kernels.randomness import U64
from wordvane.kernels.simd import LANES, fma, load, opaque, store
from wordvane.kernels.tables import prefetch_row
from wordvane.util.arrays import Floats, Integers

_ROWS_AHEAD = 4


@kernel
def redirect(rows: Integers, hot: int, first_copy: int) -> None:
    """Replace each of the first `hot` rows' numbers by that of its copy."""
    for i in range(rows.shape[0]):
        j = 0
        while j < rows.shape[1]:
            rows[i, U64(j)] += first_copy * (U64(rows[i, U64(j)]) < U64(hot))
            j = opaque(j + 1)


@kernel
def pull(table: Floats, rows: Integers, first_copy: int, before: Floats) -> None:
    width = table.shape[1]
    for slot in range(len(rows)):
        for column in range(0, width, LANES):
            lanes = load(table, rows[slot] * width, column)
            store(table, (first_copy + slot) * width, column, lanes)
            store(before, slot * width, column, lanes)


@kernel
def push(table: Floats, rows: Integers, first_copy: int, before: Floats) -> None:
    """Make each row its copy, plus half of what other threads have changed since `pull`.

    Had this thread seen that change, its training would have undone some share s of it, from 0
    to 1 by direction. Taking s for 0 adds up all changes, and overshoots more with each thread.
    Taking it for 1/2 is stable for any s, however many threads there are.
    """
    width = table.shape[1]
    for slot in range(len(rows)):
        prefetch_row(table, rows[min(slot + _ROWS_AHEAD, len(rows) - 1)])
        for column in range(0, width, LANES):
            others = load(table, rows[slot] * width, column) - load(before, slot * width, column)
            own = load(table, (first_copy + slot) * width, column)
            store(table, rows[slot] * width, column, fma(others, 0.5, own))
