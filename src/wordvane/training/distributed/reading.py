"""Reading a corpus on the workers. The driver sees the words and their counts, but no tokens."""

import logging
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import partial
from typing import Any

import numpy as np

from wordvane.corpus.readers.segments import Numbering, Segment, Summary, Whole, plan_segments
from wordvane.corpus.readers.sources import Paths, Reader, current_delegate
from wordvane.corpus.tokens import Tokens
from wordvane.errors import WordvaneError, quoted, warn
from wordvane.training.distributed.jobs import Job
from wordvane.training.distributed.peers import Lost
from wordvane.training.distributed.segments import Layout, ReadingState
from wordvane.util.arrays import Integers
from wordvane.util.progress import progress_bar

_SEGMENTS_PER_WORKER = 4
_log = logging.getLogger("wordvane.cluster")


class _Unseen(WordvaneError):
    """A worker cannot see the files."""


@contextmanager
def reading_on(client: Any, stack: ExitStack) -> Iterator[None]:
    """Within the block, the workers read any corpus whose files they can see."""
    token = current_delegate.set(partial(_read_on_workers, client, stack))
    try:
        yield
    finally:
        current_delegate.reset(token)


def _read_on_workers(client: Any, stack: ExitStack, reader: Reader, paths: Paths) -> Tokens | None:
    """The tokens, which last until `stack` closes, or None if the driver must read the files."""
    with ExitStack() as opened:
        job = opened.enter_context(Job(client, ReadingState))
        count = _SEGMENTS_PER_WORKER * len(job.retrying(job.workers))
        segments, hidden = plan_segments(reader, paths, count)
        if not segments:
            return None
        stream, whole, done = ClusterStream(job, reader, segments), Whole(reader), 0
        total = sum(segment.size for segment in segments)
        try:
            with progress_bar("Reading", total, reader.progress if total else False) as report:
                for number, summary in stream.tokenize(range(len(segments))):
                    whole.add(summary)
                    report(done := done + segments[number].size)
        except _Unseen as error:
            _log.info("%s The driver reads the corpus.", error)
            return None
        kinds = {summary.as_tokens for summary in whole.summaries if summary.length}
        if len(kinds) != 1:  # no words, or both texts and token lists: a plain reading says so
            return None
        tokens, stream.numberings = whole.finish(segments, stream)
        stream.bounds = np.cumsum([0, *(summary.length for summary in whole.summaries)])
        stack.push(opened.pop_all())
    reader.as_tokens = kinds.pop()
    if hidden:
        warn(f"Skipped files that are hidden: {quoted(hidden, 5)}.")
    for message in dict.fromkeys(text for found in whole.summaries for text in found.warnings):
        warn(message)
    return tokens


class ClusterStream:
    """A stream whose segments lie on workers. Those of a lost worker are tokenized again."""

    bounds: Integers
    numberings: list[Numbering]

    def __init__(self, job: Job, reader: Reader, segments: list[Segment]) -> None:
        self._job, self._reader, self._segments = job, reader, segments

    def __len__(self) -> int:
        return int(self.bounds[-1])

    def read(self, start: int, stop: int) -> Integers:
        tokens: Integers = self.compute(_read, start, stop)
        return tokens

    def compute(self, function: Callable[..., Any], *arguments: Any) -> Any:
        """`function(stream, *arguments)`, on a worker."""

        def attempt() -> Any:
            layout = self.layout()
            worker = max(layout.holders)
            return self._job.call(worker, ReadingState.compute, layout, function, *arguments)

        return self._job.retrying(attempt)

    def layout(self) -> Layout:
        job, lengths = self._job, np.diff(self.bounds)
        job.drop_lost()
        held = set[Any]().union(*job.given.values())
        lost = [number for number in np.flatnonzero(lengths).tolist() if number not in held]
        for number, summary in self.tokenize(lost):
            if summary.length != lengths[number]:
                raise WordvaneError(f"{self._segments[number].sizes[0][0]} changed during the run.")
        holders, news = [""] * len(lengths), {}
        for worker, given in job.given.items():
            numbers = [number for number in given if isinstance(number, int)]
            if new := [number for number in numbers if ("numbered", number) not in given]:
                news[worker] = ({number: self.numberings[number] for number in new},)
            for number in numbers:
                holders[number] = worker
        for worker in job.each(ReadingState.renumber, news):
            job.given[worker] |= {("numbered", number) for number in news[worker][0]}
        if not all(holders[number] for number in np.flatnonzero(lengths)):
            raise Lost("a worker left while the corpus was read")
        return Layout(job.name, holders, self.bounds)

    def tokenize(self, numbers: Sequence[int]) -> Iterator[tuple[int, Summary]]:
        while numbers:
            done = self._job.retrying(partial(self._tokenize_first, numbers))
            numbers = numbers[len(done) :]
            yield from done

    def _tokenize_first(self, numbers: Sequence[int]) -> list[tuple[int, Summary]]:
        """As many segments as there are workers."""
        threads = self._job.workers()
        chosen = dict(zip(threads, numbers, strict=False))
        orders = {w: (n, self._segments[n], self._reader, threads[w]) for w, n in chosen.items()}
        summaries = self._job.each(ReadingState.tokenize, orders)
        for worker, number in chosen.items():
            if summaries[worker] is None:
                path = self._segments[number].sizes[0][0]
                raise _Unseen(f"The Dask worker at {worker} cannot see {path} as it was listed.")
            self._job.given[worker].add(number)
        return [(number, summaries[worker]) for worker, number in chosen.items()]


def _read(stream: Any, start: int, stop: int) -> Any:
    return stream.read(start, stop)
