"""Fused steps on rows, in an order of instructions that fits the CPU's registers."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils

from wordvane.kernels.simd import (
    FEATURES,
    I32,
    LANES,
    REGISTER,
    address,
    as_register,
    call,
    intrinsic,
)

_NOTHING = ir.Constant(REGISTER, [-0.0] * LANES)  # Unlike 0.0, LLVM need not add it.


@intrinsic
def add_numbers(_: Any, array: Any, offset: Any, numbers: Any) -> Any:
    """Add up to four float32 numbers to the four at `offset`, in one instruction."""

    def generate(context: Any, builder: Any, _: Any, values: Any) -> None:
        four = ir.VectorType(ir.FloatType(), 4)
        gains = four([0.0] * 4)
        for at, number in enumerate(cgutils.unpack_tuple(builder, values[2])):
            gains = builder.insert_element(gains, number, I32(at))
        place = builder.bitcast(address(context, builder, array, *values[:2]), four.as_pointer())
        builder.store(builder.fadd(builder.load(place, align=4), gains), place, align=4)

    return types.void(array, types.int64, numbers), generate


def _now(builder: Any, value: Any) -> Any:
    """`value`, computed at this point. LLVM would put it off, and run out of registers."""
    if "+avx2" not in FEATURES:
        return value
    return builder.asm(ir.FunctionType(REGISTER, [REGISTER]), "", "=v,0", [value], side_effect=True)


def _register_at(context: Any, builder: Any, kind: Any, array: Any, *offsets: Any) -> Any:
    return builder.bitcast(address(context, builder, kind, array, *offsets), REGISTER.as_pointer())


def _block_at(context: Any, builder: Any, kind: Any, array: Any, offset: Any, count: int) -> Any:
    first = builder.bitcast(address(context, builder, kind, array, offset), REGISTER.as_pointer())
    return [builder.gep(first, [I32(at)]) for at in range(count)]


@intrinsic
def add_to(_: Any, array: Any, offset: Any, block: Any) -> Any:
    """Add a block of registers to the numbers at `offset`, one register at a time."""

    def generate(context: Any, builder: Any, _: Any, values: Any) -> None:
        places = _block_at(context, builder, array, values[0], values[1], len(block))
        for place, lanes in zip(places, cgutils.unpack_tuple(builder, values[2]), strict=True):
            builder.store(builder.fadd(builder.load(place, align=4), lanes), place, align=4)

    return types.void(array, types.int64, block), generate


def _outputs(builder: Any, rows: Any, own: int) -> list[tuple[Any, int, tuple[int, ...]]]:
    """Each distinct output of two inputs: its offset, its slot, and the inputs that meet it.

    `rows[i]` has the offsets of input i's outputs. All but the first `own` are the same for both.
    """
    one, other = _grid(builder, rows)
    shared = [(one[slot], slot, (0, 1)) for slot in range(own, len(one))]
    apart = [(row[slot], slot, (i,)) for slot in range(own) for i, row in enumerate((one, other))]
    return [*shared, *apart]


def _grid(builder: Any, tuples: Any) -> list[list[Any]]:
    return [cgutils.unpack_tuple(builder, row) for row in cgutils.unpack_tuple(builder, tuples)]


@intrinsic(prefer_literal=True)
def add_products(_: Any, C: Any, rows: Any, column: Any, xs: Any, sums: Any, own: Any) -> Any:
    """For two inputs, `sums[i][j] + xs[i] * u`, where u is `load(C, rows[i][j], column)`."""

    def generate(context: Any, builder: Any, _: Any, values: Any) -> Any:
        x, grid = cgutils.unpack_tuple(builder, values[3]), _grid(builder, values[4])
        for row, slot, inputs in _outputs(builder, values[1], own.literal_value):
            u = builder.load(_register_at(context, builder, C, values[0], row, values[2]), align=4)
            for i in inputs:
                grid[i][slot] = _now(builder, call(builder, "fmuladd", x[i], u, grid[i][slot]))
        return context.make_tuple(
            builder, sums, [context.make_tuple(builder, sums.dtype, row) for row in grid]
        )

    return sums(C, rows, types.int64, xs, sums, own), generate


@intrinsic
def exchange(_: Any, C: Any, rows: Any, column: Any, xs: Any, gs: Any) -> Any:
    """Add `gs[i][j] * xs[i]` to each u of `add_products`. Returns each input's Σ g * u.

    Only the first output differs between the inputs.
    Each output is stored before the next is loaded, so one word may be several of them.
    """

    def generate(context: Any, builder: Any, _: Any, values: Any) -> Any:
        x, g = cgutils.unpack_tuple(builder, values[3]), _grid(builder, values[4])
        changes = [_NOTHING] * 2
        for row, slot, inputs in _outputs(builder, values[1], own=1):
            place = _register_at(context, builder, C, values[0], row, values[2])
            u = moved = builder.load(place, align=4)
            for i in inputs:
                changes[i] = _now(builder, call(builder, "fmuladd", g[i][slot], u, changes[i]))
            for i in inputs:
                moved = call(builder, "fmuladd", g[i][slot], x[i], moved)
            builder.store(moved, place, align=4)
        return context.make_tuple(builder, xs, changes)

    return xs(C, rows, types.int64, xs, gs), generate


@intrinsic
def exchange_columns(_: Any, G: Any, offset: Any, xs: Any, us: Any, vs: Any) -> Any:
    """With weights g at `offset` of G: each x + Σ g[j] * u[j], and each v[j] + g[j] * x."""
    result = types.Tuple([xs, vs])

    def generate(context: Any, builder: Any, _: Any, values: Any) -> Any:
        old = cgutils.unpack_tuple(builder, values[2])
        # Each sum is taken in two halves, since one chain of six would keep the CPU waiting.
        halves = list(old), [_NOTHING] * len(old)
        u, v = (_grid(builder, part) for part in values[3:])
        for j in range(len(us.dtype)):
            g = builder.load(address(context, builder, G, values[0], values[1], I32(j)))
            g, half = as_register(context, builder, G.dtype, g), halves[j % 2]
            for k, x in enumerate(old):
                v[k][j] = call(builder, "fmuladd", g, x, v[k][j])
                half[k] = call(builder, "fmuladd", g, u[k][j], half[k])
            v[0][j], half[0] = _now(builder, v[0][j]), _now(builder, half[0])
        new = [builder.fadd(*both) for both in zip(*halves, strict=True)]
        moved = context.make_tuple(
            builder, vs, [context.make_tuple(builder, vs.dtype, c) for c in v]
        )
        return context.make_tuple(builder, result, [context.make_tuple(builder, xs, new), moved])

    return result(G, types.int64, xs, us, vs), generate
