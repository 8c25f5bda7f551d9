"""Registers whose lanes each hold two bfloat16 numbers, for AVX-512's dot product of pairs.

Operations broadcast as those of `simd` do. On other CPUs no kernel reaches them.
"""

from typing import Any

from llvmlite import ir
from numba.core import cgutils

from wordvane.kernels.simd import BFLOAT16, LANES, REGISTER, broadcast, intrinsic, shuffle


class _Bfloat(ir.Type):
    def _to_string(self) -> str:
        return "bfloat"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _Bfloat)

    def __hash__(self) -> int:
        return hash(_Bfloat)


_PAIRS, _HALVES = (ir.VectorType(kind, 2 * LANES) for kind in (_Bfloat(), ir.IntType(16)))


def _call(builder: Any, name: str, result: Any, *values: Any) -> Any:
    if not BFLOAT16:
        return ir.Constant(REGISTER, None)
    kind = ir.FunctionType(result, [value.type for value in values])
    function = cgutils.get_or_insert_function(builder.module, kind, f"llvm.x86.avx512bf16.{name}")
    return builder.bitcast(builder.call(function, values), REGISTER)


def _upper_halves(builder: Any, x: Any, y: Any, lanes: list[int]) -> Any:
    """A bfloat16 is the upper half of a float32. These are those of some lanes of x and y."""
    x, y = builder.bitcast(x, _HALVES), builder.bitcast(y, _HALVES)
    return builder.bitcast(shuffle(builder, x, y, [2 * lane + 1 for lane in lanes]), REGISTER)


@intrinsic
def pack_rows(_: Any, x: Any, y: Any) -> Any:
    """The numbers of x and then those of y, rounded."""
    return broadcast(lambda builder, x, y: _call(builder, "cvtne2ps2bf16.512", _PAIRS, y, x), x, y)


@intrinsic
def pair_lanes(_: Any, x: Any, y: Any) -> Any:
    """In each lane, that of x and that of y."""

    def emit(builder: Any, x: Any, y: Any) -> Any:
        whole = ir.VectorType(ir.IntType(32), LANES)
        low = builder.lshr(builder.bitcast(x, whole), whole([16] * LANES))
        high = builder.and_(builder.bitcast(y, whole), whole([-65536] * LANES))
        return builder.bitcast(builder.or_(low, high), REGISTER)

    return broadcast(emit, x, y)


@intrinsic
def pair_gradients(_: Any, g: Any) -> Any:
    """From eight numbers for each of two inputs: all in order, and then each slot's two."""
    half = LANES // 2
    lanes = [*range(LANES), *(slot + side for slot in range(half) for side in (0, half))]
    return broadcast(lambda builder, g: _upper_halves(builder, g, g, lanes), g)


@intrinsic
def pair_dot(_: Any, x: Any, y: Any, z: Any) -> Any:
    """Lane by lane, the dot product of the pairs of x and y, plus the float32 of z."""

    def emit(builder: Any, x: Any, y: Any, z: Any) -> Any:
        pairs = builder.bitcast(x, _PAIRS), builder.bitcast(y, _PAIRS)
        return _call(builder, "dpbf16ps.512", REGISTER, z, *pairs)

    return broadcast(emit, x, y, z)
