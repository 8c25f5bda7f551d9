"""Skip-gram's steps: a window's words meet the six outputs, in three small matrix products.

Where the CPU gains by it, the products' factors are rounded to bfloat16. The tables and all sums
stay float32, so only a step's gradient is rounded, by under 1%.
"""

from wordvane.kernels.bfloat16 import pack_rows, pair_dot, pair_gradients, pair_lanes
from wordvane.kernels.compiling import inlined
from wordvane.kernels.lane_sums import store_sums
from wordvane.kernels.negative_sampling import (
    SLOTS,
    ZEROS,
    Scratch,
    coming_rows,
    output_offsets,
    scores_to_gradients,
)
from wordvane.kernels.planning import CENTER, FIRST, KIND, LAST
from wordvane.kernels.randomness import U64
from wordvane.kernels.row_updates import add_products, exchange_columns
from wordvane.kernels.simd import (
    LANES,
    LINE,
    Lanes,
    load,
    opaque,
    peek,
    prefetch,
    splat,
    store,
    value_of,
)
from wordvane.util.arrays import Floats, Integers


@inlined
def _list_inputs(inputs: Integers, step: Integers, scratch: Scratch) -> int:
    """Put the inputs' offsets into `scratch.rows`, the last one twice. Returns how many."""
    at, last, center = peek(step, (FIRST, LAST, CENTER), 0)
    count = 0
    while at < last:
        scratch.rows[U64(count)] = peek(inputs, at, 0) * value_of(scratch.width)
        count, at = count + (at != center), opaque(at + 1)
    scratch.rows[U64(count)] = scratch.rows[U64(count - 1)]
    return count


@inlined
def _score(W: Floats, C: Floats, outputs: Lanes, count: int, scratch: Scratch) -> None:
    """Each input's dot product with each output, two inputs at a time."""
    used, half = value_of(scratch.used), value_of(scratch.width) // 2
    rounded = used - used % (2 * LANES) if value_of(scratch.bits) == 16 else 0
    places = (0, half, 2 * half, 3 * half, 4 * half, 5 * half)
    for column in range(0, rounded, 2 * LANES):
        u = pack_rows(load(C, outputs, column), load(C, outputs, column + LANES))
        store(scratch.hidden, places, column // 2, u)
    i = 0
    while i < count:
        rows = peek(scratch.rows, (0, 1), i)
        a = b = splat(ZEROS)
        for column in range(rounded, used, LANES):
            a, b = add_products(C, outputs, column, load(W, rows, column), (a, b))
        for column in range(0, rounded, 2 * LANES):
            u = load(scratch.hidden, places, column // 2)
            x = pack_rows(load(W, rows, column), load(W, rows, column + LANES))
            a, b = pair_dot(x[0], u, a), pair_dot(x[1], u, b)
        store_sums(scratch.scores, i * 8, (a, b))
        i = opaque(i + 2)


@inlined
def _update(
    W: Floats, C: Floats, outputs: Lanes, count: int, columns: Lanes, scratch: Scratch
) -> None:
    """Move the rows in two columns of registers, or in one if both are the same."""
    left, right = columns
    u = moved = load(C, outputs, left), load(C, outputs, right)
    i = 0
    while i < count:
        row = peek(scratch.rows, i, 0)
        x, moved = exchange_columns(scratch.scores, i * 8, load(W, columns, row), u, moved)
        store(W, columns, row, x)
        i = opaque(i + 1)
    store(C, outputs, right, moved[1])
    store(C, outputs, left, moved[0])


@inlined
def _in_pairs(u: Lanes) -> Lanes:
    return pair_lanes((u[0], u[2], u[4]), (u[1], u[3], u[5]))


@inlined
def _pair_combine(g: Lanes, u: Lanes, start: Lanes) -> Lanes:
    return pair_dot(g[2], u[2], pair_dot(g[1], u[1], pair_dot(g[0], u[0], start)))


@inlined
def _update_in_bfloat16(
    W: Floats, C: Floats, outputs: Lanes, count: int, columns: Lanes, scratch: Scratch
) -> None:
    """As `_update`, two inputs at a time, with the gradients laid out by `pair_gradients`."""
    left, right = columns
    new_u, new_v = load(C, outputs, left), load(C, outputs, right)
    u, v, i = _in_pairs(new_u), _in_pairs(new_v), 0
    while i < count:
        one, other = peek(scratch.rows, (0, 1), i)
        x, y = load(W, columns, one), load(W, columns, other)
        both, g = pair_lanes(x, y), peek(scratch.scores, SLOTS, i * 8 + 8)
        new_u, new_v = pair_dot(g, both[0], new_u), pair_dot(g, both[1], new_v)
        g = peek(scratch.scores, (0, 1, 2), i * 8)
        store(W, columns, one, (_pair_combine(g, u, x[0]), _pair_combine(g, v, x[1])))
        y, g = load(W, columns, other), peek(scratch.scores, (4, 5, 6), i * 8)  # it may be `one`
        store(W, columns, other, (_pair_combine(g, u, y[0]), _pair_combine(g, v, y[1])))
        i = opaque(i + 2)
    store(C, outputs, right, new_v)
    store(C, outputs, left, new_u)


@inlined
def _update_columns(
    W: Floats,
    C: Floats,
    outputs: Lanes,
    coming: Lanes,
    count: int,
    columns: Lanes,
    scratch: Scratch,
) -> None:
    # Fetched bit by bit during the update: all at once, they would stall the core.
    prefetch(W, columns, coming[0])
    prefetch(C, columns, coming[1])
    prefetch(C, columns, coming[2])
    if value_of(scratch.bits) == 16:
        _update_in_bfloat16(W, C, outputs, count, columns, scratch)
    else:
        _update(W, C, outputs, count, columns, scratch)


@inlined
def run_skip_gram(
    W: Floats,
    C: Floats,
    inputs: Integers,
    steps: Integers,
    start: int,
    stop: int,
    rate: float,
    scratch: Scratch,
) -> None:
    used = value_of(scratch.used)
    in_twos = used - used % (2 * LANES) if LANES == LINE else 0  # narrower CPUs lack the registers
    for number in range(start, stop):
        step, coming = steps[U64(number)], coming_rows(inputs, steps, number, scratch)
        outputs, count = output_offsets(step, scratch), _list_inputs(inputs, step, scratch)
        _score(W, C, outputs, count, scratch)
        scores_to_gradients(0, count, step[KIND], rate, scratch)
        if value_of(scratch.bits) == 16:
            i = 0
            while i < count:
                store(scratch.scores, i * 8, 0, pair_gradients(load(scratch.scores, i * 8, 0)))
                i = opaque(i + 2)
        for left in range(0, in_twos, 2 * LANES):
            _update_columns(W, C, outputs, coming, count, (left, left + LANES), scratch)
        for left in range(in_twos, used, LANES):
            _update_columns(W, C, outputs, coming, count, (left, left), scratch)
