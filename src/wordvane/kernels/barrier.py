"""A meeting point for threads that arrive at nearly the same time."""

import threading
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils

from wordvane.kernels.compiling import kernel
from wordvane.kernels.simd import FEATURES, address, intrinsic
from wordvane.util.arrays import Integers
from wordvane.util.threads import Cancelled

_LOOKS = 100_000  # a millisecond or two


@intrinsic
def _look(_: Any, counter: Any) -> Any:
    def generate(context: Any, builder: Any, _: Any, values: Any) -> Any:
        if "+sse4.2" in FEATURES:  # leaves the core to its other thread for a moment
            kind = ir.FunctionType(ir.VoidType(), [])
            builder.call(
                cgutils.get_or_insert_function(builder.module, kind, "llvm.x86.sse2.pause"), []
            )
        return builder.load_atomic(address(context, builder, counter, values[0]), "acquire", 8)

    return types.int64(counter), generate


@kernel
def _watch(counter: Integers, goal: int, looks: int) -> None:
    while looks and _look(counter) < goal:
        looks -= 1


class Barrier:
    """A thread watches for the others for a moment, and only then sleeps.

    One that sleeps at once gives up its core, and may wait far longer to get one back.
    """

    def __init__(self, threads: int) -> None:
        self._threads, self._arrivals = threads, np.zeros(1, np.int64)
        self._changed, self._is_broken = threading.Condition(), False

    def arrive(self) -> int:
        """Returns a ticket for `wait`. The thread may do other work in between."""
        with self._changed:
            arrivals = int(self._arrivals[0]) + 1
            self._changed.notify_all()
            self._arrivals[0] = arrivals
        return arrivals + -arrivals % self._threads

    def wait(self, ticket: int) -> None:
        """Until all threads have arrived."""
        if self._arrivals[0] < ticket:
            _watch(self._arrivals, ticket, _LOOKS)
        if self._arrivals[0] < ticket:
            with self._changed:
                self._changed.wait_for(lambda: self._is_broken or self._arrivals[0] >= ticket)
        if self._is_broken:
            raise Cancelled

    def abort(self) -> None:
        """End all waits, now and later, with `Cancelled`."""
        with self._changed:
            self._is_broken = True
            self._changed.notify_all()
