"""A pool of threads for short tasks, and the one way to cancel work."""

import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from typing import Any, Self, TypeVar

from wordvane.util.machine import usable_cores
from wordvane.util.validation import whole_number

Item = TypeVar("Item")
Outcome = TypeVar("Outcome")

MAX_THREADS = 1024

# A pool that is made inside another's task shares its event, so one cancellation reaches both.
_enclosing: ContextVar[threading.Event | None] = ContextVar("enclosing", default=None)
_limits: list[Any] = []
_limiting = threading.Lock()


class Cancelled(Exception):
    """Work was given up at a point where nothing is half done."""


def thread_count(threads: int | None) -> int:
    """The user's choice, or all the cores that this process may use."""
    if threads is not None:
        return whole_number("threads", threads, 1, MAX_THREADS)
    return usable_cores()


@cache
def _blas_libraries(has_scipy: bool) -> Any:
    """The search takes milliseconds, so it is repeated only once SciPy has loaded its own BLAS."""
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController().select(user_api="blas")


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """BLAS on one thread, for as long as any thread is in such a block.

    Its rounding then does not depend on the cores, and it leaves them to a `ThreadPool`.
    """
    with _limiting:
        _limits.append(_blas_libraries("scipy.linalg" in sys.modules).limit(limits=1))
    try:
        yield
    finally:
        with _limiting:  # in reverse order, whichever thread leaves first
            _limits.pop().restore_original_limits()


class ThreadPool:
    """The calling thread and `threads - 1` others.

    A failed task or Ctrl-C sets `cancelled`. Long work calls `check` wherever it can be given up.
    """

    def __init__(self, threads: int) -> None:
        self.threads = threads
        self.cancelled = _enclosing.get() or threading.Event()
        self._executor = ThreadPoolExecutor(max(1, threads - 1), "wordvane")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._executor.shutdown()

    def check(self) -> None:
        if self.cancelled.is_set():
            raise Cancelled

    def map(
        self, task: Callable[[int, Item], Outcome], items: Sequence[Item], most: int = MAX_THREADS
    ) -> list[Outcome]:
        """`task(worker, item)` for each item, in the items' order, on at most `most` threads."""
        pending, outcomes, errors = iter(range(len(items))), {}, list[BaseException]()

        def fail(error: BaseException) -> None:
            errors.append(error)
            self.cancelled.set()

        def work(worker: int) -> None:
            token = _enclosing.set(self.cancelled)
            try:
                for at in pending:
                    if not errors:
                        outcomes[at] = task(worker, items[at])
            except BaseException as error:
                fail(error)
            finally:
                _enclosing.reset(token)

        try:
            workers = range(1, min(self.threads, most, len(items)))
            others = [self._executor.submit(work, worker) for worker in workers]
            work(0)
            wait(others)
        except BaseException as error:  # Ctrl-C while waiting
            fail(error)
        if errors:  # the cause, and not the cancellations that it led to
            raise min(errors, key=lambda error: isinstance(error, Cancelled))
        return [outcomes[at] for at in range(len(items))]
