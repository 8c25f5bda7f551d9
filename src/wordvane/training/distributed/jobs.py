"""The driver's side of a job that keeps state on the workers, any of which may be lost."""

import asyncio
import time
import uuid
from collections.abc import Callable, Collection, Mapping
from concurrent.futures import FIRST_EXCEPTION, CancelledError, Future, wait
from contextlib import suppress
from typing import Any, Self, TypeVar

from wordvane.errors import WordvaneError
from wordvane.training.distributed.client import Check, check_versions, live_workers
from wordvane.training.distributed.peers import (
    Call,
    JobState,
    Lost,
    from_driver,
    hold_worker,
    open_job,
)

Outcome = TypeVar("Outcome")

_MOST_FAILURES = 10  # in a row
_RESTART_SECONDS = 30
_POLL_SECONDS = 0.5
_CLOSING_SECONDS = 5


class Job:
    """Keeps a state of some kind on each worker, and calls its methods.

    `given[worker]` is for the caller's notes on what that state holds, and goes when it goes.
    A `check` is called during a wait, and may raise to end it.
    """

    def __init__(self, client: Any, kind: type[JobState]) -> None:
        self.name = uuid.uuid4().hex
        self.given: dict[str, set[Any]] = {}
        self._client, self._kind, self._failures = client, kind, 0
        self._holds: dict[str, Any] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.tell_all(self._kind.close)
        self._holds.clear()

    def drop_lost(self, here: Collection[str] | None = None) -> None:
        here = self._client.nthreads() if here is None else here
        for worker, hold in list(self._holds.items()):
            if worker not in here or hold.done():
                del self._holds[worker], self.given[worker]

    def workers(self, check: Check = None) -> dict[str, int]:
        """The address and threads of each worker that is there now. Newcomers get a state."""
        # Workers that die again and again are not awaited as a batch queue's first one is.
        patience = {"seconds": _RESTART_SECONDS} if self._failures > 1 else {}
        threads = live_workers(self._client, check, **patience)
        self.drop_lost(threads)
        if joined := [worker for worker in threads if worker not in self._holds]:
            check_versions(self._client, joined)
            self._wait({w: self._start(w, open_job, self.name, self._kind) for w in joined})
            for worker in joined:
                hold = self._client.submit(hold_worker, self.name, workers=[worker], pure=False)
                self._holds[worker], self.given[worker] = hold, set()
        return threads

    def each(
        self,
        method: Callable[..., Any],
        arguments: Mapping[str, tuple[Any, ...]],
        check: Check = None,
    ) -> Any:
        """Call a method on several workers at once, for a dict of the results."""
        calls = {worker: Call(self.name, method, own) for worker, own in arguments.items()}
        return self._wait(
            {w: self._start(w, from_driver, call, False) for w, call in calls.items()}, check
        )

    def call(self, worker: str, method: Callable[..., Any], *arguments: Any) -> Any:
        return self.each(method, {worker: arguments})[worker]

    def tell_all(self, method: Callable[..., Any], *arguments: Any) -> None:
        """Call a quick method on all who can be reached, even while they are busy."""
        if self._client.status == "running":
            with suppress(OSError):
                call, here = Call(self.name, method, arguments), self._client.nthreads()
                told = [self._start(w, from_driver, call, True) for w in self._holds if w in here]
                wait(told, _CLOSING_SECONDS)

    def retrying(self, attempt: Callable[[], Outcome]) -> Outcome:
        for failures in range(_MOST_FAILURES):
            self._failures = failures
            try:
                return attempt()
            except (OSError, CancelledError) as error:
                failure = error
                time.sleep(0.1)  # for the scheduler to notice who has left
        raise WordvaneError(
            f"The cluster failed {_MOST_FAILURES} times in a row, last with: {failure}. Check the "
            "workers' logs and memory, and that they can reach each other. With a checkpoint "
            "folder the run can resume."
        )

    def _start(self, worker: str, function: Callable[..., Any], *arguments: Any) -> "Future[Any]":
        async def run() -> Any:
            replies = await self._client.run(function, *arguments, workers=[worker])
            if worker not in replies:
                raise Lost(f"the worker at {worker} has left")
            return replies[worker] and replies[worker].opened()

        return asyncio.run_coroutine_threadsafe(run(), self._client.loop.asyncio_loop)

    def _wait(self, futures: Mapping[str, "Future[Any]"], check: Check = None) -> dict[str, Any]:
        try:
            while True:
                done, running = wait(futures.values(), _POLL_SECONDS, FIRST_EXCEPTION)
                for future in done:
                    future.result()
                if not running:
                    return {worker: future.result() for worker, future in futures.items()}
                if check:
                    check()
                if gone := {*futures, *self._holds} - self._client.nthreads().keys():
                    self.tell_all(JobState.note_departed, gone)
                    raise Lost(f"the worker at {min(gone)} has left")
        finally:
            for future in futures.values():
                future.cancel()
