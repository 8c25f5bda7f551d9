"""Replicas on a Dask cluster. The driver orders spans, and a team of workers trains them.

A span is a pure function of the tables, and every member has them all. So when a worker is lost,
or more have come, the driver takes the tables from any member and forms a new team. If no member
is left, the new team first plays again the spans since the tables were last fetched.
"""

import asyncio
import math
import pickle
import time
import uuid
from collections import ChainMap
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError, wait
from contextlib import suppress
from typing import Any

from wordvane.training.distributed import member
from wordvane.training.distributed.client import Check, Outcome, Threads, check_versions, retrying
from wordvane.training.distributed.member import Call, Member
from wordvane.training.loss import Loss
from wordvane.training.run import Run
from wordvane.training.word2vec.rounds import Span, epoch_steps, next_span
from wordvane.training.word2vec.worker import TrainingPlan
from wordvane.util.arrays import Floats
from wordvane.util.threads import Cancelled

_FETCH_SECONDS = 600  # the most work that is done again if all workers are lost at once
_NUMBERS_PER_MESSAGE = 1 << 21
_POLL_SECONDS = 0.5


class Team:
    """Some workers that share the replicas evenly. After any failure it can only be read."""

    def __init__(self, client: Any, threads: Threads, replicas: int) -> None:
        shares: dict[str, list[int]] = {worker: [] for worker in threads}
        for replica in range(replicas):
            shares[min(shares, key=lambda w: (len(shares[w]) + 1) / threads[w])].append(replica)
        self.shares = {worker: share for worker, share in shares.items() if share}
        self.threads = sum(threads.values())
        self._client, self.name = client, uuid.uuid4().hex
        self._holds = [
            client.submit(member.hold_worker, self.name, workers=[worker], pure=False)
            for worker in self.shares
        ]

    def call(
        self, method: Callable[..., Any], *arguments: Any, on: str = "", check: Check = None
    ) -> list[Any]:
        """The results of a method of `Member`, on all members or `on` one."""
        addresses = [on] if on else list(self.shares)

        async def run() -> Any:
            call = Call(self.name, addresses, method, arguments)
            return await self._client.run(member.answer, call, workers=addresses[:1])

        running = asyncio.run_coroutine_threadsafe(run(), self._client.loop.asyncio_loop)
        try:
            while not wait([running], _POLL_SECONDS).done:
                if check:
                    check()
                # Dask would go on dialling a lost worker for half a minute.
                if gone := set(addresses) - self._client.nthreads().keys():
                    raise ConnectionError(f"the worker at {min(gone)} has left")
            return list(running.result()[addresses[0]])
        finally:
            running.cancel()

    def present(self) -> list[str]:
        """The members whose workers are still there."""
        return sorted(self.shares.keys() & self._client.nthreads().keys())

    def close(self) -> None:
        if self._client.status == "running":
            with suppress(OSError):
                self._client.run(member.leave, self.name, workers=self.present(), on_error="ignore")
                self._client.cancel(self._holds)


class RemoteReplicas:
    """The same spans and merges as `Replicas`. `tables` are up to date only after `fetch`."""

    def __init__(self, plan: TrainingPlan, tables: tuple[Floats, Floats], run: Run) -> None:
        assert run.replicas
        self.steps = epoch_steps(plan, run.replicas)
        self._plan, self._tables = plan, tables
        self._replicas, self._check, self._client = run.replicas, run.pool.check, run.client
        run.stack.callback(self._close)
        self._team: Team | None = None
        self._checked: set[str] = set()
        self._spans: list[Span] = []
        self._fetched, self._fetched_at = 0, time.monotonic()  # after so many spans

    def _close(self) -> None:
        if self._team:
            self._team.close()

    def advance(self, epoch: int, step: int) -> tuple[int, Loss]:
        if time.monotonic() - self._fetched_at > _FETCH_SECONDS:
            self.fetch()
        span, version = next_span(self._plan, self._replicas, epoch, step), len(self._spans)
        found = self._with_team(lambda t: t.call(Member.train, version, span, check=self._check))
        self._spans.append(span)
        losses = ChainMap(*found)
        return span.bounds[-1], Loss.of(losses[replica] for replica in range(self._replicas))

    def fetch(self) -> None:
        """Bring the tables here. After Ctrl-C, raises `Cancelled` if no worker has them."""
        if self._fetched < len(self._spans):
            self._with_team(lambda team: self._download(team, min(team.shares)))

    def _with_team(self, work: Callable[[Team], Outcome]) -> Outcome:
        def turns(threads: int) -> int:
            return math.ceil(self._replicas / threads)

        def attempt(threads: Threads) -> Outcome:
            if self._team and turns(sum(threads.values())) < turns(self._team.threads):
                self._dissolve()
            try:
                return work(self._team or self._form_team(threads))
            except (OSError, CancelledError, Cancelled):
                self._dissolve()
                raise

        return retrying(self._client, attempt, self._check)

    def _form_team(self, threads: Threads) -> Team:
        self._check()
        team = self._team = Team(self._client, threads, self._replicas)
        newcomers = list(team.shares.keys() - self._checked)
        size = sum(table.nbytes for table in self._tables)
        check_versions(self._client, newcomers)
        self._client.run(member.require_room, size, self._replicas, workers=newcomers)
        self._checked.update(newcomers)

        self._client.run(member.join, team.name, team.shares, workers=list(team.shares))
        plan, stream = member.reading(self._plan, None), self._plan.chunks.stream
        heights = [len(table) for table in self._tables]
        setup = plan, pickle.dumps(stream), len(stream), heights
        for worker, has_stream in zip(team.shares, team.call(Member.set_up, *setup), strict=True):
            if not has_stream:
                self._send_chunks(team, worker)
        for side, rows in self._pieces():
            values = self._tables[side][rows, : self._plan.model.dim].copy()
            team.call(Member.write_rows, side, rows, values)
        for version in range(self._fetched, len(self._spans)):
            team.call(Member.train, version, self._spans[version], check=self._check)
        return team

    def _send_chunks(self, team: Team, worker: str) -> None:
        chunks = self._plan.chunks
        size = max(1, _NUMBERS_PER_MESSAGE // chunks.size)
        for replica in team.shares[worker]:
            own = range(replica, len(chunks), self._replicas)
            for first in range(0, len(own), size):
                self._check()
                some = [chunks.read(index) for index in own[first : first + size]]
                team.call(Member.write_chunks, some, on=worker)

    def _dissolve(self) -> None:
        """End the team, with the latest tables if any member still has them."""
        team, self._team = self._team, None
        if team is None:
            return
        for worker in team.present():
            if self._fetched < len(self._spans):
                with suppress(OSError, CancelledError):
                    team.call(Member.stop, on=worker)
                    self._download(team, worker)
        team.close()

    def _download(self, team: Team, worker: str) -> None:
        version, pieces = len(self._spans), list(self._pieces())
        # All before any is written, since these tables are the last resort.
        found = [team.call(Member.read_rows, version, *piece, on=worker) for piece in pieces]
        for (side, rows), [values] in zip(pieces, found, strict=True):
            self._tables[side][rows, : values.shape[1]] = values
        self._fetched, self._fetched_at = version, time.monotonic()

    def _pieces(self) -> Iterator[tuple[int, slice]]:
        """The tables in parts that are small enough to send."""
        for side, table in enumerate(self._tables):
            size = max(1, _NUMBERS_PER_MESSAGE // table.shape[1])
            yield from ((side, slice(start, start + size)) for start in range(0, len(table), size))
