"""Summing the lanes of several registers at once, which ends their dot products."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils

from wordvane.kernels.simd import (
    I32,
    LANES,
    REGISTER,
    address,
    intrinsic,
    shuffle,
)


def _halves(span: int) -> tuple[list[int], list[int]]:
    """Shuffles of two registers whose sum halves their partial sums, each one cheap instruction."""
    if span < 4:  # within each four lanes
        four = (0, LANES, 1, LANES + 1) if span == 1 else (0, 1, LANES, LANES + 1)
        first = [base + lane for base in range(0, LANES, 4) for lane in four]
        return first, [lane + 2 for lane in first]
    first = [base + lane for base in range(0, 2 * LANES, 8) for lane in range(4)]
    return first, [lane + 4 for lane in first]


def _lane_sums(builder: Any, registers: list[Any]) -> Any:
    """A register whose lane i is the sum of register i. None stands for zeros."""
    zero, span = ir.Constant(REGISTER, None), 1
    registers = registers + [None] * (LANES - len(registers))
    while len(registers) > 1:  # a transposition that adds as it goes
        own, other = _halves(span)
        registers = [
            (x or y)
            and builder.fadd(
                shuffle(builder, x or zero, y or zero, own),
                shuffle(builder, x or zero, y or zero, other),
            )
            for x, y in zip(registers[::2], registers[1::2], strict=True)
        ]
        span *= 2
    return registers[0] or zero


@intrinsic
def store_sums(_: Any, array: Any, offset: Any, groups: Any) -> Any:
    """For each tuple of up to eight registers, store eight floats: their sums, then zeros.

    Whole registers are written, so up to eight more zeros may follow.
    """

    def generate(context: Any, builder: Any, _: Any, values: Any) -> None:
        registers: list[Any] = []
        for group in cgutils.unpack_tuple(builder, values[2]):
            registers += (cgutils.unpack_tuple(builder, group) + [None] * 8)[:8]
        for at in range(0, len(registers), LANES):
            place = address(context, builder, array, values[0], values[1], I32(at))
            sums = _lane_sums(builder, registers[at : at + LANES])
            builder.store(sums, builder.bitcast(place, REGISTER.as_pointer()), align=4)

    return types.void(array, types.int64, groups), generate


@intrinsic
def totals(_: Any, registers: Any) -> Any:
    """The sum of the lanes of each of a few registers."""
    result = types.UniTuple(types.float32, len(registers))

    def generate(context: Any, builder: Any, _: Any, values: Any) -> Any:
        sums = _lane_sums(builder, cgutils.unpack_tuple(builder, values[0]))
        items = [builder.extract_element(sums, I32(i)) for i in range(len(registers))]
        return context.make_tuple(builder, result, items)

    return result(registers), generate
