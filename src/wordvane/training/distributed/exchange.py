"""Merging among workers. Of W workers, number w owns the rows w, w + W, w + 2W and so on.

Each worker sends its summed changes to the rows' owners, who merge them and send the result to
all. So a worker sends each changed row about twice, however many workers there are.
"""

import threading
import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial
from typing import Any

import numpy as np

from wordvane.kernels.merging import Curvature
from wordvane.training.distributed.peers import Lost
from wordvane.training.word2vec.merge import Changes, Sums
from wordvane.training.word2vec.replicas import Merged
from wordvane.util.arrays import Integers
from wordvane.util.threads import ThreadPool

Topic = tuple[int, int, str]  # the attempt, the number of the merge in it, and its stage
Message = list[Changes]  # for each table


class Mailbox:
    """What peers have sent. A message may come before its attempt has begun here."""

    def __init__(self) -> None:
        self._changed = threading.Condition()
        self._messages: dict[Topic, list[Message]] = {}
        self._given_up, self._reason = -1, ""

    def put(self, topic: Topic, message: Message) -> None:
        with self._changed:
            if topic[0] > self._given_up:
                self._messages.setdefault(topic, []).append(message)
                self._changed.notify_all()

    def give_up(self, attempt: int, reason: str) -> None:
        """End the waits of this attempt and of all before it."""
        with self._changed:
            self._given_up, self._reason = max(attempt, self._given_up), reason
            self._messages = {k: v for k, v in self._messages.items() if k[0] > self._given_up}
            self._changed.notify_all()

    def wait(self, attempt: int, is_ready: Callable[[], object] = lambda: True) -> None:
        with self._changed:
            self._changed.wait_for(lambda: attempt <= self._given_up or is_ready())
            if attempt <= self._given_up:
                raise Lost(self._reason)

    def wake(self) -> None:
        with self._changed:
            self._changed.notify_all()

    def take(self, topic: Topic, count: int) -> Iterator[Message]:
        for _ in range(count):
            with self._changed:
                self.wait(topic[0], lambda: self._messages.get(topic))
                message = self._messages[topic].pop()
            yield message
        with self._changed:
            self._messages.pop(topic, None)


class Exchange:
    """The `Merger` of one worker, for one attempt at a span."""

    def __init__(
        self,
        attempt: int,
        members: Sequence[str],
        address: str,
        mailbox: Mailbox,
        post: Callable[[str, Topic, Message], "Future[Any]"],
        owned: Sequence[Sequence[Sums]],
    ) -> None:
        """`owned` has room for this worker's share of each table: for late rows, and the rest."""
        self._attempt, self._members, self._place = attempt, members, members.index(address)
        self._mailbox, self._post, self._owned = mailbox, post, owned
        self._merges, self._sending = 0, list[Future[Any]]()
        self._background = ThreadPoolExecutor(1, "wordvane")
        self.sent = Counter[str]()  # bytes to each peer
        self.sent_late = 0  # of those, during training
        self.changed_rows = 0
        self.waited = 0.0  # seconds that training stood still for merges

    def __call__(
        self,
        sums: Sequence[Sums],
        rows: Sequence[Integers],
        shapes: Sequence[Curvature],
        pool: ThreadPool,
        *,
        awaited: bool,
    ) -> Merged:
        self._merges += 1
        self.changed_rows += sum(map(len, rows))
        taken = [self._by_owner(own, ids, pool) for own, ids in zip(sums, rows, strict=True)]
        merge = partial(self._merge, self._merges, list(zip(*taken, strict=True)), shapes, awaited)
        if awaited:
            merged = self._timed(partial(merge, pool))
            return lambda: merged
        return partial(self._timed, self._background.submit(merge, ThreadPool(1)).result)

    def finish(self) -> None:
        """Wait until all has arrived, or a peer could wait for ever for a message that failed."""
        self._mailbox.wait(self._attempt, lambda: all(sent.done() for sent in self._sending))
        for sent in self._sending:
            sent.result()

    def close(self) -> None:
        self._mailbox.give_up(self._attempt, "the attempt has ended")
        self._background.shutdown()
        for sent in self._sending:
            sent.cancel()

    def _by_owner(self, sums: Sums, rows: Integers, pool: ThreadPool) -> list[Changes]:
        count = len(self._members)
        owners = (rows % count).astype(np.int16)
        cuts = np.cumsum(np.bincount(owners, minlength=count))[:-1]
        return [
            [block._replace(rows=block.rows // count) for block in sums.take(share, pool)]
            for share in np.split(rows[np.argsort(owners, kind="stable")], cuts)
        ]

    def _merge(
        self,
        number: int,
        outgoing: Sequence[Sequence[Changes]],
        shapes: Sequence[Curvature],
        awaited: bool,
        pool: ThreadPool,
    ) -> list[Changes]:
        count, owned = len(self._members), self._owned[awaited]
        for message in self._swap((self._attempt, number, "sums"), outgoing, awaited):
            for sums, changes in zip(owned, message, strict=True):
                sums.add(changes, pool)
        merged = [
            [
                block._replace(rows=block.rows * count + self._place)
                for block in sums.merge(sums.changed(), shape, pool)
            ]
            for sums, shape in zip(owned, shapes, strict=True)
        ]
        shares = self._swap((self._attempt, number, "merged"), [merged] * count, awaited)
        return [[block for share in side for block in share] for side in zip(*shares, strict=True)]

    def _swap(
        self, topic: Topic, messages: Sequence[Sequence[Changes]], awaited: bool
    ) -> Iterator[Message]:
        """Send each member its message, and yield the one that each sends here."""
        count = len(self._members)
        for offset in range(1, count):  # each begins with another, so that no link is crowded
            place = (self._place + offset) % count
            peer, message = self._members[place], list(messages[place])
            size = sum(block.nbytes for changes in message for block in changes)
            self.sent[peer] += size
            self.sent_late += 0 if awaited else size
            self._sending.append(sending := self._post(peer, topic, message))
            sending.add_done_callback(partial(self._on_sent, peer))
        yield list(messages[self._place])
        yield from self._mailbox.take(topic, count - 1)

    def _on_sent(self, peer: str, sent: "Future[Any]") -> None:
        if not sent.cancelled() and (error := sent.exception()):
            self._mailbox.give_up(self._attempt, f"a message to {peer} failed ({error})")
        self._mailbox.wake()

    def _timed(self, wait: Merged) -> list[Changes]:
        began = time.monotonic()
        merged = wait()
        self.waited += time.monotonic() - began
        return merged
