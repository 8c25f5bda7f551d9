"""What a Dask worker does for a reading: tokenize some segments of the files, and serve them."""

import dataclasses
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from wordvane.corpus.readers.segments import Numbering, Segment, Summary, read_segment
from wordvane.corpus.readers.sources import Reader
from wordvane.corpus.stream import TokenStream
from wordvane.training.distributed.peers import JobState, Peers
from wordvane.util.arrays import Integers


@dataclasses.dataclass(frozen=True)
class Layout:
    """Where a stream's segments are. Segment i is `[bounds[i], bounds[i + 1])` of the whole."""

    job: str
    holders: list[str]
    bounds: Integers

    def parts(self, start: int, stop: int) -> Iterator[tuple[int, int, int]]:
        """Each segment that a stretch meets, with the stretch's start and stop in it."""
        stop = min(stop, int(self.bounds[-1]))
        while start < stop:
            segment = int(np.searchsorted(self.bounds, start, side="right")) - 1
            first, last = int(self.bounds[segment]), min(stop, int(self.bounds[segment + 1]))
            yield segment, start - first, last - first
            start = last


@dataclasses.dataclass(frozen=True)
class PeerStream:
    """The whole stream, as a worker reads it from its peers."""

    layout: Layout
    state: JobState

    def __len__(self) -> int:
        return int(self.layout.bounds[-1])

    def read(self, start: int, stop: int) -> Integers:
        holders, job = self.layout.holders, self.layout.job
        parts = [
            self.state.ask(holders[part[0]], ReadingState.read, *part, job=job)
            for part in self.layout.parts(start, stop)
        ]
        return np.concatenate([np.empty(0, np.int32), *parts])


class ReadingState(JobState):
    """This worker's segments. Their tokens stay in temporary files, under their own numbers."""

    def __init__(self, job: str, peers: Peers) -> None:
        super().__init__(job, peers)
        self._streams: dict[int, TokenStream] = {}
        self._numberings: dict[int, Numbering] = {}

    def tokenize(
        self, number: int, segment: Segment, reader: Reader, threads: int
    ) -> Summary | None:
        """Returns None if this worker cannot see the files."""
        if not segment.is_visible():
            return None
        tokens, summary = read_segment(reader, segment, threads)
        if tokens:
            self._streams[number] = tokens.stream
        return summary

    def renumber(self, numberings: dict[int, Numbering]) -> None:
        self._numberings |= numberings

    def read(self, number: int, start: int, stop: int) -> Integers:
        return self._numberings[number].read(self._streams[number], start, stop)

    def compute(self, layout: Layout, function: Callable[..., Any], *arguments: Any) -> Any:
        return function(PeerStream(layout, self), *arguments)
