"""A register of float32 lanes as a Numba value. LLVM lowers it to AVX-512, AVX, NEON or SSE.

Operations broadcast as NumPy's do: a number stands for itself in every lane, and a tuple of
registers gives a tuple of results. That unrolls a kernel's loops over a few rows.
"""

import operator
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from llvmlite import ir
from numba import extending, types
from numba.core import cgutils, codegen, config
from numba.extending import models, overload, register_model

_CHOSEN_FEATURES = vars(config)["CPU_FEATURES"]
FEATURES = codegen.get_host_cpu_features() if _CHOSEN_FEATURES is None else _CHOSEN_FEATURES
LANES = 16 if "+avx512f" in FEATURES else 8
_MOST_REGISTERS = 20 if LANES == 16 else 14
LINE = 16  # floats in a cache line

Lanes = Any  # inside kernels: one register, or a tuple of them

intrinsic: Callable[..., Any] = extending.intrinsic  # callers leave out the first argument
I32, _I64 = ir.IntType(32), ir.IntType(64)
REGISTER = ir.VectorType(ir.FloatType(), LANES)


class _LanesType(types.Type):
    def __init__(self) -> None:
        super().__init__(f"float32x{LANES}")


_lanes = _LanesType()


@register_model(_LanesType)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: Any) -> None:
        super().__init__(manager, kind, REGISTER)


def shuffle(builder: Any, x: Any, y: Any, picks: Sequence[int]) -> Any:
    return builder.shuffle_vector(x, y, ir.Constant(ir.VectorType(I32, len(picks)), list(picks)))


def call(builder: Any, name: str, *values: Any) -> Any:
    kind = ir.FunctionType(REGISTER, [REGISTER] * len(values))
    function = cgutils.get_or_insert_function(builder.module, kind, f"llvm.{name}.v{LANES}f32")
    return builder.call(function, values)


def as_register(context: Any, builder: Any, kind: Any, value: Any) -> Any:
    if kind == _lanes:
        return value
    number = context.cast(builder, value, kind, types.float32)
    one = builder.insert_element(ir.Constant(REGISTER, None), number, I32(0))
    return shuffle(builder, one, one, [0] * LANES)


def _items(builder: Any, kind: Any, value: Any, count: int) -> list[tuple[Any, Any]]:
    if isinstance(kind, types.UniTuple):
        return [(kind.dtype, item) for item in cgutils.unpack_tuple(builder, value)]
    return [(kind, value)] * count


def broadcast(emit: Callable[..., Any], *kinds: Any) -> Any:
    count = max((len(kind) for kind in kinds if isinstance(kind, types.UniTuple)), default=0)
    result = types.UniTuple(_lanes, count) if count else _lanes

    def generate(context: Any, builder: Any, _: Any, values: Any) -> Any:
        columns = [_items(builder, k, v, count or 1) for k, v in zip(kinds, values, strict=True)]
        results = [
            emit(builder, *(as_register(context, builder, *item) for item in items))
            for items in zip(*columns, strict=True)
        ]
        return context.make_tuple(builder, result, results) if count else results[0]

    return result(*kinds), generate


def address(context: Any, builder: Any, kind: Any, array: Any, *offsets: Any) -> Any:
    pointer = context.make_array(kind)(context, builder, array).data
    for offset in offsets:
        pointer = builder.gep(pointer, [offset])
    return pointer


def registers_at(context: Any, builder: Any, signature: Any, values: Any) -> list[Any]:
    array_kind, rows_kind = signature.args[:2]
    return [
        builder.bitcast(
            address(context, builder, array_kind, values[0], row, values[2]),
            REGISTER.as_pointer(),
        )
        for _, row in _items(builder, rows_kind, values[1], 1)
    ]


def _like(rows: Any, item: Any) -> Any:
    return types.UniTuple(item, len(rows)) if isinstance(rows, types.UniTuple) else item


def block_for(width: int) -> tuple[int, ...]:
    """The most registers that divide a row and still fit the CPU, as a tuple of that length."""
    registers = width // LANES
    return (0,) * max(n for n in range(1, _MOST_REGISTERS + 1) if registers % n == 0)


def constant(number: int) -> Any:
    """A positive number that is part of its type, so that a kernel is compiled for its value.

    It is the size of a record, since Numba tells records' types apart without running Python.
    """
    return np.empty(0, [("bytes", np.uint8, number)])


@intrinsic
def value_of(_: Any, number: Any) -> Any:
    """The value of a `constant`."""
    return types.int64(number), lambda *_: _I64(number.dtype.size)


@intrinsic
def opaque(_: Any, number: Any) -> Any:
    """`number`, hidden from LLVM. Its unrolling of a short loop only adds mispredicted branches."""

    def generate(context: Any, builder: Any, _: Any, values: Any) -> Any:
        return builder.asm(ir.FunctionType(_I64, [_I64]), "", "=r,0", values, side_effect=False)

    return types.int64(types.int64), generate


@intrinsic
def block_columns(_: Any, block: Any) -> Any:
    """The offsets of a block's registers. A tuple's length is part of its type, so loops unroll."""

    def generate(context: Any, builder: Any, *_: Any) -> Any:
        offsets = [_I64(at * LANES) for at in range(len(block))]
        return context.make_tuple(builder, block, offsets)

    return block(block), generate


@intrinsic
def load(_: Any, array: Any, rows: Any, column: Any) -> Any:
    """The lanes at flat offset `rows + column` of a contiguous array."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        found = [
            builder.load(p, align=4) for p in registers_at(context, builder, signature, values)
        ]
        kind = signature.return_type
        return found[0] if kind == _lanes else context.make_tuple(builder, kind, found)

    return _like(rows, _lanes)(array, _like(rows, types.int64), types.int64), generate


@intrinsic
def store(_: Any, array: Any, rows: Any, column: Any, lanes: Any) -> Any:
    """The reverse of `load`. Where a tuple repeats a row, its first value wins."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        places = registers_at(context, builder, signature, values)
        items = _items(builder, lanes, values[3], 1)
        for place, (_, value) in reversed(list(zip(places, items, strict=True))):
            builder.store(value, place, align=4)

    return types.void(array, _like(rows, types.int64), types.int64, lanes), generate


@intrinsic
def peek(_: Any, array: Any, offsets: Any, shift: Any) -> Any:
    """The numbers at `offsets + shift`, without the test for a negative index."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        found = [
            builder.load(address(context, builder, array, values[0], offset, values[2]))
            for _, offset in _items(builder, signature.args[1], values[1], 1)
        ]
        kind = signature.return_type
        return found[0] if kind == array.dtype else context.make_tuple(builder, kind, found)

    return _like(offsets, array.dtype)(array, _like(offsets, types.int64), types.int64), generate


@intrinsic
def prefetch(_: Any, array: Any, offsets: Any, shift: Any) -> Any:
    """Start to fetch the cache lines at `offsets + shift`, which will be written."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        byte_pointer = ir.IntType(8).as_pointer()
        kind = ir.FunctionType(ir.VoidType(), [byte_pointer, I32, I32, I32])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        for place in registers_at(context, builder, signature, values)[:: LINE // LANES]:
            place = builder.bitcast(place, byte_pointer)
            builder.call(function, [place, I32(1), I32(3), I32(1)])

    return types.void(array, _like(offsets, types.int64), types.int64), generate


@intrinsic
def put(_: Any, array: Any, offset: Any, numbers: Any) -> Any:
    """Write a tuple of numbers from a flat offset on."""

    def generate(context: Any, builder: Any, _: Any, values: Any) -> None:
        for at, number in enumerate(cgutils.unpack_tuple(builder, values[2])):
            place = address(context, builder, array, values[0], values[1], I32(at))
            builder.store(context.cast(builder, number, numbers[at], array.dtype), place)

    return types.void(array, types.int64, numbers), generate


@intrinsic
def first_occurrences(_: Any, numbers: Any) -> Any:
    """A bit for each of up to eight 32-bit numbers that differs from all before it."""

    def generate(context: Any, builder: Any, _: Any, values: Any) -> Any:
        items, eight = cgutils.unpack_tuple(builder, values[0]), ir.VectorType(I32, 8)
        items = [
            context.cast(builder, item, kind, types.int32)
            for item, kind in zip(items, numbers, strict=True)
        ]
        lanes, repeats = ir.Constant(eight, [0] * 8), ir.IntType(8)(0)
        for at, item in enumerate(items):
            lanes = builder.insert_element(lanes, item, I32(at))
        for at in range(len(items) - 1):
            equal = builder.icmp_signed("==", lanes, shuffle(builder, lanes, lanes, [at] * 8))
            later = builder.and_(builder.bitcast(equal, repeats.type), repeats.type(-2 << at))
            repeats = builder.or_(repeats, later)
        return builder.zext(builder.not_(repeats), _I64)

    return types.int64(numbers), generate


@intrinsic
def splat(_: Any, x: Any) -> Any:
    return broadcast(lambda _, value: value, x)


@intrinsic
def zeros(_: Any, like: Any) -> Any:
    """A register of zeros for each item of a tuple."""
    return broadcast(lambda *_: ir.Constant(REGISTER, None), like)


@intrinsic
def fma(_: Any, x: Any, y: Any, z: Any) -> Any:
    """x * y + z."""
    return broadcast(lambda builder, *values: call(builder, "fmuladd", *values), x, y, z)


@intrinsic
def magnitude(_: Any, x: Any) -> Any:
    return broadcast(lambda builder, value: call(builder, "fabs", value), x)


@intrinsic
def root(_: Any, x: Any) -> Any:
    return broadcast(lambda builder, value: call(builder, "sqrt", value), x)


@intrinsic
def if_above(_: Any, x: Any, bound: Any, then: Any, otherwise: Any) -> Any:
    """Lane by lane, `then if x > bound else otherwise`."""

    def emit(builder: Any, x: Any, bound: Any, then: Any, otherwise: Any) -> Any:
        return builder.select(builder.fcmp_ordered(">", x, bound), then, otherwise)

    return broadcast(emit, x, bound, then, otherwise)


@intrinsic
def floor_power_of_two(_: Any, x: Any) -> Any:
    """For positive x, its binary exponent and what is left, in [1, 2)."""
    result = types.UniTuple(_lanes, 2)

    def generate(context: Any, builder: Any, _: Any, values: Any) -> Any:
        whole = ir.VectorType(I32, LANES)
        bits = builder.bitcast(values[0], whole)
        shift, bias, fraction, one = (whole([n] * LANES) for n in (23, 127, 0x7FFFFF, 0x3F800000))
        exponent = builder.sitofp(builder.sub(builder.lshr(bits, shift), bias), REGISTER)
        rest = builder.bitcast(builder.or_(builder.and_(bits, fraction), one), REGISTER)
        return context.make_tuple(builder, result, [exponent, rest])

    return result(_lanes), generate


@intrinsic
def combine(_: Any, weights: Any, rows: Any, start: Any) -> Any:
    """start + the sum of weights[i] * rows[i]."""

    def generate(context: Any, builder: Any, _: Any, values: Any) -> Any:
        total = as_register(context, builder, start, values[2])
        terms = zip(*(cgutils.unpack_tuple(builder, value) for value in values[:2]), strict=True)
        for weight, row in terms:
            weight = as_register(context, builder, weights.dtype, weight)
            total = call(builder, "fmuladd", weight, row, total)
        return total

    return _lanes(weights, rows, start), generate


def _define(operation: Callable[..., Any], instruction: str) -> None:
    @intrinsic
    def apply(_: Any, x: Any, y: Any) -> Any:
        return broadcast(lambda builder, *values: getattr(builder, instruction)(*values), x, y)

    overload(operation)(lambda x, y: (lambda x, y: apply(x, y)) if _lanes in (x, y) else None)


_define(operator.add, "fadd")
_define(operator.sub, "fsub")
_define(operator.mul, "fmul")
_define(operator.truediv, "fdiv")
