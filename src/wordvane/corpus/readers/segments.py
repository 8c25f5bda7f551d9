"""Reading files in segments, in several processes, with the result of one reading of them all."""

import codecs
import dataclasses
import os
import re
from collections.abc import Sequence
from contextlib import closing
from itertools import pairwise
from pathlib import Path
from typing import IO, Any, NamedTuple

import numpy as np

from wordvane.corpus.lexicon import Lexicon, PackedWords
from wordvane.corpus.readers import conllu, text_files
from wordvane.corpus.readers.own_files import is_output
from wordvane.corpus.readers.sources import EmptyCorpus, Paths, Reader
from wordvane.corpus.stream import DOCUMENT_END, LINE_END, TokenStream
from wordvane.corpus.tokens import Tokens
from wordvane.errors import WordvaneError, collecting_warnings, quoted, warn
from wordvane.io import archives
from wordvane.io.files import explained
from wordvane.util.arrays import Integers

LEAST_BYTES, _MOST_BYTES = 1 << 16, 1 << 30  # in a segment, if the files can be cut so
_SEARCHED_BYTES = 1 << 16
# Not after a soft hyphen, which joins two lines, nor before what would pass for a byte-order mark.
_CUT = re.compile(rb"[^\xad\s][ \t\r]*\n(?=[^\xef]|\xef[^\xbb])")


class Segment(NamedTuple):
    """Some whole files, or a stretch of one plain text."""

    sizes: list[tuple[str, int]]  # each file's path and bytes
    stretch: tuple[int, int] | None = None

    @property
    def size(self) -> int:
        start, stop = self.stretch or (0, sum(size for _, size in self.sizes))
        return stop - start

    @property
    def begins_a_file(self) -> bool:
        return self.stretch is None or self.stretch[0] == 0

    def is_visible(self) -> bool:
        return all(os.path.isfile(p) and os.path.getsize(p) == size for p, size in self.sizes)


class Summary(NamedTuple):
    """All that was found in a segment, but its tokens."""

    words: PackedWords | None  # None if there is none
    counts: Integers
    length: int
    lines: int
    documents: int
    files: int
    as_tokens: bool
    warnings: list[str]


class Numbering(NamedTuple):
    """What turns a segment's tokens into those of the whole stream."""

    ranks: Integers  # of its words, and then its two end marks
    is_continued: bool  # its last document goes on in a later segment

    def read(self, stream: TokenStream, start: int, stop: int) -> Integers:
        tokens = stream.read(start, stop)
        if self.is_continued and stop == len(stream):
            tokens[-1] = LINE_END
        return self.ranks[tokens]


def plan_segments(reader: Reader, paths: Paths, count: int) -> tuple[list[Segment], list[str]]:
    """About `count` segments and the hidden files, or no segment if one process must read all."""
    columns, hidden = reader.columns, list[str]()
    if len(columns.wanted) > 1 or columns.kept or columns.keep_all or reader.described is not None:
        return [], []
    files: list[str] = []
    for path in paths:
        full = os.path.abspath(os.path.expanduser(path))
        if (
            path == "-"
            or archives.is_url(path)
            or not (os.path.isdir(full) or os.path.isfile(full))
        ):
            return [], []
        found = text_files.files_in(Path(full), hidden, set()) if os.path.isdir(full) else None
        files += [full] if found is None else map(text_files.FoundFile, found)
    sizes = [(file, os.path.getsize(file)) for file in files]
    target = min(max(sum(size for _, size in sizes) // count, LEAST_BYTES), _MOST_BYTES)
    segments, room = list[Segment](), 0
    for file, size in sizes:
        if size > 1.5 * target and _is_plain_text(reader, file):
            cuts = _cuts(file, size, round(size / target))
            segments += [Segment([(file, size)], stretch) for stretch in pairwise(cuts)]
            room = 0
            continue
        if room <= size / 2:
            segments.append(Segment([]))
            room = target
        segments[-1].sizes.append((file, size))
        room -= size
    return segments, hidden


def _is_plain_text(reader: Reader, file: str) -> bool:
    if reader.columns.wanted or not codecs.lookup(reader.decoding.encoding).name.startswith(
        "utf-8"
    ):
        return False
    with closing(text_files.entries([file], [])) as found:
        entry, is_named = next(found, (None, False))
        return not (
            entry is None
            or entry.path is None
            or reader._refusal(entry, is_named)
            or (not is_named and is_output(entry))
            or conllu.is_conllu(entry, reader.decoding)
        )


def _cuts(path: str, size: int, count: int) -> list[int]:
    cuts = {0, size}
    with explained("read", path), open(path, "rb") as file:
        for start in (size * number // count for number in range(1, count)):
            file.seek(start)
            if found := _CUT.search(file.read(_SEARCHED_BYTES)):
                cuts.add(start + found.end())
    return sorted(cuts)


def read_segment(settings: Reader, segment: Segment, threads: int) -> tuple[Tokens | None, Summary]:
    # Only the whole tells if this is a lone file, whose lines are documents.
    documents = settings.documents or (None if settings.columns.wanted else "files")
    reader = dataclasses.replace(settings, documents=documents, threads=threads, progress=False)
    reader._files_read, reader._skipped, reader._outputs = [], [], []
    with collecting_warnings() as warnings:
        try:
            tokens = (
                _read_stretch(reader, segment) if segment.stretch else _read_files(reader, segment)
            )
        except EmptyCorpus:
            tokens = None
    files = int(segment.begins_a_file) if segment.stretch else len(reader._files_read)
    if tokens is None:
        return None, Summary(None, np.zeros(0, np.int64), 0, 0, 0, files, False, warnings)
    sizes = (len(tokens.stream), tokens.lines, tokens.documents, files)
    return tokens, Summary(tokens.words, tokens.counts, *sizes, reader.as_tokens, warnings)


def _read_files(reader: Reader, segment: Segment) -> Tokens:
    paths = Paths(path for path, _ in segment.sizes)
    try:
        return reader._read(paths)
    except WordvaneError:
        if reader._files_read or len(reader._skipped + reader._outputs) < len(paths):
            raise
    warn(f"Skipped files that are no part of the corpus: {quoted(map(str, paths), 5)}.")
    raise EmptyCorpus


def _read_stretch(reader: Reader, segment: Segment) -> Tokens:
    assert segment.stretch
    path = segment.sizes[0][0]
    with explained("read", path), open(path, "rb") as file:
        file.seek(segment.stretch[0])
        entry = archives.wrap(_Limited(file, segment.size), path, size=segment.size)
        try:
            return reader._rank(text_files.utf8_pieces(entry, reader.decoding))[0]
        except WordvaneError as error:
            if isinstance(error.__cause__, UnicodeError):  # Only the whole file has line numbers.
                file.seek(0)
                for _ in text_files.utf8_pieces(archives.wrap(file, path), reader.decoding):
                    pass
            raise


@dataclasses.dataclass
class _Limited:
    file: IO[bytes]
    left: int

    def read(self, size: int) -> bytes:
        piece = self.file.read(min(size, self.left))
        self.left -= len(piece)
        return piece


class Whole:
    """The sum of the segments' summaries, which are added in their order."""

    def __init__(self, reader: Reader) -> None:
        self._reader, self._lexicon = reader, Lexicon()
        self._ids: list[Integers] = []
        self.summaries: list[Summary] = []

    def add(self, summary: Summary) -> None:
        ids = (
            np.zeros(0, np.int32) if summary.words is None else self._lexicon.number(summary.words)
        )
        self._lexicon.counts[ids] += summary.counts
        self._ids.append(ids)
        self.summaries.append(summary._replace(words=None, counts=summary.counts[:0].copy()))

    def finish(self, segments: Sequence[Segment], stream: Any) -> tuple[Tokens, list[Numbering]]:
        """The vocabulary, with `stream` for the tokens, and the numbering of each segment."""
        reader, words, counts = self._reader, self._lexicon.words, self._lexicon.counts
        order = words.commonest_first(counts)
        ranks = np.empty(len(counts), np.int32)
        ranks[order] = np.arange(len(order))
        is_lone = not reader.columns.wanted and sum(found.files for found in self.summaries) == 1
        by_lines = reader.documents == "lines" or (is_lone and not reader.documents)
        marks = np.zeros(2, np.int32)
        marks[[LINE_END, DOCUMENT_END]] = DOCUMENT_END if by_lines else LINE_END, DOCUMENT_END
        numberings, has_more, documents = list[Numbering](), False, 0
        for segment, found, ids in list(zip(segments, self.summaries, self._ids, strict=True))[
            ::-1
        ]:
            numberings.append(Numbering(np.r_[ranks[ids], marks], has_more))
            documents += found.documents - (has_more and found.length > 0)
            has_more = (has_more or found.length > 0) and not segment.begins_a_file
        lines = sum(found.lines for found in self.summaries)
        sizes = (lines, lines if by_lines else documents)
        return Tokens(stream, words.take(order), counts[order], *sizes), numberings[::-1]
