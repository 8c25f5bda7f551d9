"""Lines of decimal numbers, to and from matrices, a block at a time.

Lines are bytes, and only ASCII spaces and tabs separate their fields, since real words hold every
other kind of space. The last `dim` fields are the vector, and whatever precedes them is the word.
"""

import dataclasses
import re
from collections import Counter, deque
from collections.abc import Iterator
from typing import Any

import numpy as np

from wordvane.errors import WordvaneError
from wordvane.io.archives import Entry
from wordvane.util.arrays import Floats, Integers
from wordvane.util.machine import usable_cores

BYTE_ORDER_MARK = b"\xef\xbb\xbf"
MAX_LINE_BYTES = 1 << 22

_BLOCK_BYTES = 1 << 19
_MOST_THREADS = 4
_FIELD = re.compile(rb"[^ \t\r\n]+")
_NUMBER = re.compile(
    rb"[-+]?((\d++[.,]?\d*+|\.\d++)(e[-+]?\d++)?|nan(\(\w*+\))?|inf(inity)?)", re.IGNORECASE
)
# Unlike the ends of `pier 9` and `windows 3.1`, these are surely a vector's values.
_SURPLUS = re.compile(rb"[ \t](-?\d*+\.\d{3}|-\d*+\.\d|-?\d++\.\d++[ \t]++-?\d++\.\d)")


def fields(line: bytes) -> list[bytes]:
    return _FIELD.findall(line)


def count_numbers(row: list[bytes]) -> int:
    """How many of a row's last fields are numbers."""
    numeric = (n for n, field in enumerate(reversed(row)) if not _NUMBER.fullmatch(field))
    return next(numeric, len(row))


def first_rows(head: bytes, most: int = 50) -> list[list[bytes]]:
    """The fields of the first lines that are not blank."""
    lines = head.removeprefix(BYTE_ORDER_MARK).split(_line_end(head))
    if len(lines) > 2 or (len(lines) == 2 and len(head) >= 1 << 16):
        lines.pop()  # it may have been cut
    return [fields(line) for line in [line for line in lines if line.strip()][:most]]


def usual_width(rows: list[list[bytes]], labelled: bool) -> int:
    """The commonest number of values in a row. One row cannot tell, as its word may be `pier 9`."""
    widths = Counter(min(count_numbers(row), len(row) - labelled) for row in rows)
    return min(widths, key=lambda width: (width == 0, -widths[width], width), default=0)


def _line_end(head: bytes) -> bytes:
    return b"\r" if b"\r" in head and b"\n" not in head else b"\n"


@dataclasses.dataclass(frozen=True)
class Lines:
    """Whole lines of a file, each with its line feed."""

    data: bytes
    first_number: int
    unfinished: bool = False  # the file ended with no line feed


def read_lines(entry: Entry, limit: int | None) -> Iterator[Lines]:
    """Blocks of lines, stopping after `limit` lines that are not blank."""
    line_end, number, rest = _line_end(entry.head), 1, b""
    if entry.head.startswith(BYTE_ORDER_MARK):
        entry.stream.read(len(BYTE_ORDER_MARK))
    while limit != 0 and (fresh := entry.stream.read(_BLOCK_BYTES)):
        if line_end != b"\n":
            fresh = fresh.replace(line_end, b"\n")
        end = fresh.rfind(b"\n") + 1
        data, rest = (rest + memoryview(fresh)[:end], fresh[end:]) if end else (b"", rest + fresh)
        if len(rest) > MAX_LINE_BYTES:
            raise WordvaneError(
                f"{entry.name}, line {number:,}, is longer than 4 MB, so it is not one vector."
            )
        if not data:
            continue
        if limit is not None:
            lines = data.split(b"\n")
            filled = [place for place, line in enumerate(lines) if line.strip()][:limit]
            limit -= len(filled)
            data = data if limit else b"\n".join([*lines[: filled[-1] + 1], b""])
        yield Lines(data, number)
        number += int(np.count_nonzero(np.frombuffer(data, np.uint8) == 10))  # beats bytes.count
    if limit != 0 and rest.strip():
        yield Lines(rest + b"\n", number, unfinished=True)


@dataclasses.dataclass(frozen=True)
class Block:
    """The rows of some lines."""

    words: list[bytes]
    values: Floats
    line_numbers: Integers
    unfinished: bool

    def place(self, row: int) -> str:
        return f"line {self.line_numbers[row]}"


@dataclasses.dataclass(frozen=True)
class RowParser:
    name: str
    dim: int
    labelled: bool = True

    def parse_all(self, blocks: Iterator[Lines]) -> Iterator[Block]:
        """Parse on threads, in order, reading only a little ahead."""
        from concurrent.futures import Future, ThreadPoolExecutor

        threads = min(usable_cores(), _MOST_THREADS)
        pending: deque[Future[Block]] = deque()
        with ThreadPoolExecutor(threads) as pool:
            for lines in blocks:
                pending.append(pool.submit(self.parse, lines))
                if len(pending) > 2 * threads:
                    yield pending.popleft().result()
            yield from (future.result() for future in pending)

    def parse(self, lines: Lines) -> Block:
        data = lines.data
        codes = np.frombuffer(data, np.uint8)
        is_feed = codes == 10
        is_gap = (codes == 32) | (codes == 9) | (codes == 13) | is_feed
        # Fields and the gaps between them alternate: field k spans edges[2k] to edges[2k + 1].
        edges = np.flatnonzero(np.diff(is_gap, prepend=True)).astype(np.int32)
        line_ends = np.flatnonzero(is_feed).astype(np.int32)
        stops = np.searchsorted(edges, line_ends, side="right") // 2
        counts = np.diff(stops, prepend=0)
        filled = np.flatnonzero(counts)
        starts = np.concatenate([[0], line_ends[:-1] + 1])[filled]
        counts, firsts = counts[filled], stops[filled] - self.dim
        if (counts < self.dim).any():
            raise self._fault(lines)
        spans = zip(starts.tolist(), edges[2 * firsts].tolist(), strict=True)
        labels = [data[start:stop] for start, stop in spans]
        odd = np.flatnonzero(counts != self.dim + self.labelled)
        if not all(self._is_label(labels[row]) for row in odd):
            raise self._fault(lines)

        is_value = np.zeros(len(edges), bool)
        is_value[::2] = True
        extras = counts - self.dim
        is_value[2 * (np.repeat(firsts - np.cumsum(extras), extras) + np.arange(extras.sum()))] = 0
        values = _parse_floats(data, edges, is_value)
        if values is None:
            values = _parse_floats(data.replace(b",", b"."), edges, is_value)
        if values is None:
            raise self._fault(lines)
        words = [label.strip(b" \t") or label[:-1] for label in labels]
        numbers = filled + lines.first_number
        return Block(words, values.reshape(-1, self.dim), numbers, lines.unfinished)

    def _is_label(self, label: bytes) -> bool:
        """Whether what precedes a row's values can be a word, blank or with spaces in it."""
        if not self.labelled:
            return not label.strip()
        return bool(label) and not _SURPLUS.search(label)

    def _fault(self, lines: Lines) -> WordvaneError:
        """Find the first bad line, slowly, and say what is wrong with it."""
        for number, line in enumerate(lines.data.split(b"\n"), lines.first_number):
            row = fields(line)
            if not row:
                continue
            where, found = f"{self.name}, line {number}", count_numbers(row)
            starts = [field.start() for field in _FIELD.finditer(line)]
            if found >= self.dim and self._is_label(line[: starts[-self.dim]]):
                continue
            if lines.unfinished and found < self.dim:
                return cut_off(self.name, number)
            if found < self.dim < len(row):
                text = row[-1 - found][:30].decode(errors="replace")
                return WordvaneError(
                    f"{where}: {text!r} is not a number. Each line must be a word and its "
                    f"{self.dim:,} values. Mend or delete that line."
                )
            found = min(found, len(row) - self.labelled)
            return WordvaneError(
                f"{where}, has {found:,} values where {self.dim:,} are expected. Mend or delete "
                "that line, or download the file again."
            )
        return WordvaneError(f"{self.name} has an unreadable number after line {number}.")


def cut_off(name: str, line_number: int) -> WordvaneError:
    return WordvaneError(
        f"{name} is truncated: it ends in the middle of line {line_number}. "
        "Download or copy it again."
    )


def _parse_floats(data: bytes, edges: Integers, is_value: Any) -> Floats | None:
    """Arrow reads the numbers where they lie, with the words and gaps marked as nulls."""
    import pyarrow as pa

    if not len(edges):
        return np.zeros(0, np.float32)
    buffers = [np.packbits(is_value, bitorder="little"), edges, data]
    strings = pa.Array.from_buffers(pa.binary(), len(edges) - 1, list(map(pa.py_buffer, buffers)))
    try:
        floats = strings.cast(pa.float32())
    except (pa.ArrowInvalid, UnicodeError):
        return None
    return np.frombuffer(floats.buffers()[1], np.float32, len(floats))[::2][is_value[::2]]


def format_rows(matrix: Floats, separator: str) -> Iterator[bytes]:
    """Each row as the shortest decimals that read back as the same float32 values."""
    import pyarrow as pa
    import pyarrow.compute as pc

    dim = matrix.shape[1]
    step = max(1, (1 << 18) // dim)
    for start in range(0, len(matrix), step):
        block = np.ascontiguousarray(matrix[start : start + step], np.float32)
        floats = pa.Array.from_buffers(pa.float32(), block.size, [None, pa.py_buffer(block)])
        texts = floats.cast(pa.string())
        if (block == np.rint(block)).any():  # a bare `3` could pass for a header or an id
            texts = pc.replace_substring_regex(texts, r"^(-?\d+)$", r"\1.0")
        rows = pa.FixedSizeListArray.from_arrays(texts, dim).cast(pa.list_(pa.string()))
        yield from pc.binary_join(rows, separator).cast(pa.binary()).to_pylist()
