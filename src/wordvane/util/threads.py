"""Threads that share out short tasks, and stop soon after Ctrl-C."""

import os
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from typing import Self, TypeVar

from wordvane.util.validation import whole_number

Item = TypeVar("Item")
Outcome = TypeVar("Outcome")

MAX_THREADS = 1024


def thread_count(threads: int | None) -> int:
    """The user's choice, or all the cores that this process may use."""
    if threads is not None:
        return whole_number("threads", threads, 1, MAX_THREADS)
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class ThreadPool:
    """The calling thread and `threads - 1` others. A long task should watch `stopping`."""

    def __init__(self, threads: int) -> None:
        self.threads = threads
        self.stopping = threading.Event()
        self.interrupted = threading.Event()  # a polite request: give up only what can be redone
        self._executor = ThreadPoolExecutor(max(1, threads - 1), "wordvane")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.stopping.set()
        self._executor.shutdown()

    def map(
        self, task: Callable[[int, Item], Outcome], items: Sequence[Item], most: int = MAX_THREADS
    ) -> list[Outcome]:
        """`task(worker, item)` for each item, in the items' order, on at most `most` threads."""
        pending, outcomes = iter(range(len(items))), {}

        def work(worker: int) -> None:
            try:
                for at in pending:
                    if not self.stopping.is_set():
                        outcomes[at] = task(worker, items[at])
            except BaseException:
                self.stopping.set()
                raise

        workers = range(1, min(self.threads, most, len(items)))
        others = [self._executor.submit(work, worker) for worker in workers]
        try:
            work(0)
        finally:
            wait(others)
        for other in others:
            other.result()
        return [outcomes[at] for at in range(len(items))]
