"""Fused steps on rows, in an order of instructions that fits the CPU's registers."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils

from wordvane.kernels.simd import (
    FEATURES,
    I32,
    REGISTER,
    address,
    as_register,
    call,
    intrinsic,
    registers_at,
)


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


@intrinsic
def add_products(_: Any, C: Any, rows: Any, column: Any, xs: Any, sums: Any) -> Any:
    """`sums[i][j] + xs[i] * u[j]`, where u is `load(C, rows, column)`."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        grid = [
            cgutils.unpack_tuple(builder, row) for row in cgutils.unpack_tuple(builder, values[4])
        ]
        for j, place in enumerate(registers_at(context, builder, signature, values)):
            u = builder.load(place, align=4)
            for row, x in zip(grid, cgutils.unpack_tuple(builder, values[3]), strict=True):
                row[j] = _now(builder, call(builder, "fmuladd", x, u, row[j]))
        return context.make_tuple(
            builder, sums, [context.make_tuple(builder, sums.dtype, r) for r in grid]
        )

    return sums(C, rows, types.int64, xs, sums), generate


@intrinsic
def exchange_columns(_: Any, G: Any, offset: Any, xs: Any, us: Any, vs: Any) -> Any:
    """With weights g at `offset` of G: each x + Σ g[j] * u[j], and each v[j] + g[j] * x."""
    result = types.Tuple([xs, vs])

    def generate(context: Any, builder: Any, _: Any, values: Any) -> Any:
        old = cgutils.unpack_tuple(builder, values[2])
        new = list(old)
        u, v = (
            [
                cgutils.unpack_tuple(builder, column)
                for column in cgutils.unpack_tuple(builder, part)
            ]
            for part in values[3:]
        )
        for j in range(len(us.dtype)):
            g = builder.load(address(context, builder, G, values[0], values[1], I32(j)))
            g = as_register(context, builder, G.dtype, g)
            for k, x in enumerate(old):
                v[k][j] = call(builder, "fmuladd", g, x, v[k][j])
                new[k] = call(builder, "fmuladd", g, u[k][j], new[k])
            v[0][j], new[0] = _now(builder, v[0][j]), _now(builder, new[0])
        moved = context.make_tuple(
            builder, vs, [context.make_tuple(builder, vs.dtype, c) for c in v]
        )
        return context.make_tuple(builder, result, [context.make_tuple(builder, xs, new), moved])

    return result(G, types.int64, xs, us, vs), generate


@intrinsic
def exchange(_: Any, C: Any, row: Any, g: Any, X: Any, offset: Any, block: Any) -> Any:
    """For u at `row` of C and x at `offset` of X: add g * x to u, and return block + g * u.

    It goes one register at a time, since whole blocks of u and x would not fit beside `block`.
    """

    def generate(context: Any, builder: Any, _: Any, values: Any) -> Any:
        weight, sums = as_register(context, builder, g, values[2]), []
        us = _block_at(context, builder, C, values[0], values[1], len(block))
        xs = _block_at(context, builder, X, values[3], values[4], len(block))
        for at, x, total in zip(us, xs, cgutils.unpack_tuple(builder, values[5]), strict=True):
            u = builder.load(at, align=4)
            sums.append(_now(builder, call(builder, "fmuladd", weight, u, total)))
            builder.store(
                call(builder, "fmuladd", weight, builder.load(x, align=4), u), at, align=4
            )
        return context.make_tuple(builder, block, sums)

    return block(C, types.int64, g, X, types.int64, block), generate
