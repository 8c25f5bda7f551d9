"""Lines of decimal numbers, to and from matrices, a block at a time.

Lines are bytes, and only ASCII spaces and tabs separate their fields, since real words hold every
other kind of space. The last `dim` fields are the vector, and whatever precedes them is the word.
"""

import io
import re
from codecs import BOM_UTF8
from collections import Counter, deque
from collections.abc import Iterator
from functools import partial
from itertools import chain, islice

import numpy as np

from wordvane.errors import WordvaneError, truncated
from wordvane.io.archives import HEAD_BYTES, Entry
from wordvane.util.arrays import Floats, Integers, row_blocks
from wordvane.util.machine import usable_cores

MAX_LINE_BYTES = 1 << 22

_VALUES_AT_ONCE = 1 << 17
_MOST_THREADS = 4
_ROWS_SAMPLED = 50
_FIELD = rb"[^ \t\r\n]+"
_NUMBER = re.compile(rb"(?i)[-+]?((\d++[.,]?\d*+|\.\d++)(e[-+]?\d++)?|nan(\(\w*+\))?|inf(inity)?)")
# Unlike the ends of `pier 9` and `windows 3.1`, these are surely a vector's values.
_SURPLUS = rb"[ \t](-?\d*+\.\d{3}|-\d*+\.\d|-?\d++\.\d++[ \t]++-?\d++\.\d)"

Row = list[bytes]  # a line's fields
Line = tuple[int, bytes]  # its number, and its text with any line feed
Block = tuple[list[bytes], Floats, list[int]]  # some lines' words, values and numbers


def count_numbers(row: Row) -> int:
    """How many of a row's last fields are numbers."""
    numeric = (n for n, field in enumerate(reversed(row)) if not _NUMBER.fullmatch(field))
    return next(numeric, len(row))


def first_rows(head: bytes) -> list[Row]:
    """The first lines that are not blank."""
    lines = head.removeprefix(BOM_UTF8).split(b"\n" if b"\n" in head else b"\r")
    if len(lines) > 2 or (len(lines) == 2 and len(head) == HEAD_BYTES):
        lines.pop()  # It may have been cut.
    return [re.findall(_FIELD, line) for line in islice(filter(bytes.strip, lines), _ROWS_SAMPLED)]


def usual_width(rows: list[Row], labelled: bool) -> int:
    """The commonest number of values in a row. One row cannot tell, as its word may be `pier 9`."""
    widths = Counter(min(count_numbers(row), len(row) - labelled) for row in rows)
    return min(widths, key=lambda width: (width == 0, -widths[width], width), default=0)


def _filled_lines(entry: Entry) -> Iterator[Line]:
    stream: io.BufferedIOBase = entry.stream
    if entry.head.startswith(BOM_UTF8):
        stream.read(len(BOM_UTF8))
    if b"\r" in entry.head and b"\n" not in entry.head:  # as old Macintosh programs wrote
        stream = io.BytesIO(stream.read().replace(b"\r", b"\n"))
    for number, text in enumerate(iter(partial(stream.readline, MAX_LINE_BYTES), b""), 1):
        if len(text) == MAX_LINE_BYTES:
            raise WordvaneError(f"{entry.name}, line {number}, is over 4 MB, and so no vector.")
        if not text.isspace():
            yield number, text


class RowReader:
    """Reads the first `limit` lines that are not blank, after a header's if there is one."""

    def __init__(self, entry: Entry, limit: int | None, *, header: bool, labelled: bool) -> None:
        self._name, self._labelled = entry.name, labelled
        lines = islice(_filled_lines(entry), header, limit and limit + header)
        opening = list(islice(lines, _ROWS_SAMPLED))
        whole = [line for line in opening if line[1].endswith(b"\n")]  # The last may be cut.
        self.width = usual_width([text.split() for _, text in whole or opening], labelled)
        self.last: Line = (0, b"\n")
        self._lines = chain(opening, lines)

    def blocks(self, dim: int) -> Iterator[Block]:
        """Parse on threads, in order, reading only a little ahead."""
        from concurrent.futures import Future, ThreadPoolExecutor

        threads = min(usable_cores(), _MOST_THREADS)
        pending: deque[Future[Block]] = deque()
        with ThreadPoolExecutor(threads) as pool:
            while lines := list(islice(self._lines, 1 + _VALUES_AT_ONCE // dim)):
                self.last = lines[-1]
                pending.append(pool.submit(self._parse, lines, dim))
                if len(pending) > 2 * threads:
                    yield pending.popleft().result()
            yield from (future.result() for future in pending)

    def check_end(self, line: Line) -> None:
        if not line[1].endswith(b"\n"):
            raise truncated(self._name, f"it ends in the middle of line {line[0]}")

    def _parse(self, lines: list[Line], dim: int) -> Block:
        numbers, texts = [number for number, _ in lines], [text for _, text in lines]
        data = b"".join(texts)
        codes = np.frombuffer(data, np.uint8)
        is_gap = codes == ord("\n")
        for gap in (gap for gap in b" \t\r" if gap in data):  # Looking is quicker than comparing.
            is_gap |= codes == gap
        # Fields and the gaps between them alternate: field k spans edges[2k] to edges[2k + 1].
        edges = np.flatnonzero(np.diff(is_gap, prepend=True, append=True)).astype(np.int32)
        bounds = np.cumsum([0, *map(len, texts)], dtype=np.int32)
        fields_before = np.searchsorted(edges[::2], bounds)
        counts, first_values = np.diff(fields_before), fields_before[1:] - dim
        if (counts < dim).any():
            raise self._fault(lines, dim)
        spans = zip(bounds[:-1].tolist(), edges[2 * first_values].tolist(), strict=True)
        labels = [data[start:stop] for start, stop in spans]
        odd = np.flatnonzero(counts != dim + self._labelled)
        values = _parse_floats(data, edges, 2 * first_values[:, None] + np.arange(0, 2 * dim, 2))
        if values is None or not all(self._is_label(labels[row]) for row in odd):
            raise self._fault(lines, dim)
        return [label.strip(b" \t") or label[:-1] for label in labels], values, numbers

    def _is_label(self, label: bytes) -> bool:
        """Whether what precedes a row's values can be a word, blank or with spaces in it."""
        if not self._labelled:
            return not label.strip()
        return bool(label) and not re.search(_SURPLUS, label)

    def _fault(self, lines: list[Line], dim: int) -> WordvaneError:
        """Find the first bad line, slowly, and say what is wrong with it."""
        for number, text in lines:
            row = re.findall(_FIELD, text)
            starts = [field.start() for field in re.finditer(_FIELD, text)]
            if (found := count_numbers(row)) < dim:
                self.check_end((number, text))
            elif self._is_label(text[: starts[-dim]]):
                continue
            values = min(found, len(row) - self._labelled)
            fault = f"line {number}, has {values:,} values where {dim:,} are expected"
            if found < dim < len(row):
                field = row[-1 - found][:30].decode(errors="replace")
                fault = f"line {number}: {field!r} is not a number"
            return WordvaneError(
                f"{self._name}, {fault}. Mend or delete that line, or download the file again."
            )
        return WordvaneError(f"{self._name} has an unreadable number after line {lines[0][0]}.")


def _parse_floats(data: bytes, edges: Integers, places: Integers) -> Floats | None:
    """Arrow reads the stretches at `places` where they lie, with all others marked as nulls."""
    import pyarrow as pa

    is_value = np.zeros(len(edges), bool)
    is_value[places] = True
    parts = [np.packbits(is_value, bitorder="little"), edges, data.replace(b",", b".")]
    strings = pa.Array.from_buffers(pa.binary(), len(edges) - 1, list(map(pa.py_buffer, parts)))
    try:
        floats = strings.cast(pa.float32())
    except (pa.ArrowInvalid, UnicodeError):
        return None
    return np.frombuffer(floats.buffers()[1], np.float32).take(places)


def format_rows(matrix: Floats, separator: str) -> Iterator[bytes]:
    """Each row as the shortest decimals that read back as the same float32 values."""
    import pyarrow as pa
    import pyarrow.compute as pc

    count, dim = matrix.shape
    for rows in row_blocks(count, 16 * dim):  # As text, a value takes many more bytes.
        block = np.ascontiguousarray(matrix[rows], np.float32)
        floats = pa.Array.from_buffers(pa.float32(), block.size, [None, pa.py_buffer(block)])
        texts = floats.cast(pa.string())
        if (block == np.rint(block)).any():  # A bare `3` could pass for a header or an id.
            texts = pc.replace_substring_regex(texts, r"^(-?\d+)$", r"\1.0")
        lists = pa.FixedSizeListArray.from_arrays(texts, dim).cast(pa.list_(pa.string()))
        yield from pc.binary_join(lists, separator).cast(pa.binary()).to_pylist()
