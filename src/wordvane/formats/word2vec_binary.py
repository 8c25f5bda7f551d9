"""word2vec's binary format: a line `count dim`, then each word, a space and its raw floats."""

import re
from typing import IO

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from wordvane.errors import WordvaneError, damaged, truncated, warn
from wordvane.formats import rows, sniffing
from wordvane.io.archives import Entry
from wordvane.util.arrays import Floats, Integers, row_blocks
from wordvane.util.validation import MAX_WORD_BYTES
from wordvane.vectors.data import VectorData

_BLOCK_BYTES = 1 << 20  # more than the longest row


def read(entry: Entry, limit: int | None, encoding: str) -> VectorData:
    header = sniffing.header(entry.stream.readline(100).split())
    if header is None:
        raise damaged(entry.name, "its first line is not a count and a number of dimensions")
    count, dim = header
    rows.check_dim(entry.name, dim)
    wanted = min(count, limit or count)
    rows.check_promise(entry.name, wanted, 4 * dim + 1, entry.size)
    table = rows.Table(entry.name, dim, wanted, trusted=entry.path is not None)
    words = rows.Words(entry.name, encoding)
    beyond = _read_rows(entry, wanted, dim, words, table)
    if table.count < wanted:
        raise truncated(entry.name, f"it holds {table.count:,} of its {count:,} words")
    if wanted == count and limit != count and (beyond + entry.stream.read(_BLOCK_BYTES)).strip():
        warn(
            f"{entry.name} goes on after the {count:,} words that its header promises, and the "
            "rest was not read. The header may be wrong, or the values may not be float32."
        )
    return rows.assemble(entry.name, words.finish(), table.finish())


def _read_rows(entry: Entry, wanted: int, dim: int, words: rows.Words, table: rows.Table) -> bytes:
    """Read up to `wanted` rows, and return the bytes that were read past them.

    A thread copies one buffer's values while the other buffer is filled and searched.
    """
    from concurrent.futures import ThreadPoolExecutor

    def copy(block: bytearray, offsets: Integers, into: Floats) -> None:
        into[:] = sliding_window_view(np.frombuffer(block, np.uint8), width)[offsets].view("<f4")

    width, rest = 4 * dim, b""
    # The second branch takes a block's unfinished last row, so that the search never slides.
    row = re.compile(rb"([^ ]*+ ).{%d}|.+" % width, re.DOTALL)
    # Two threads should not fill one huge page. A stream is not read far past a limit.
    block, other = (bytearray(_BLOCK_BYTES * (4 if entry.path else 1)) for _ in range(2))
    with ThreadPoolExecutor(1) as pool:
        copying = None
        while (done := len(words.found)) < wanted:
            block[: len(rest)] = rest
            size = len(rest) + entry.stream.readinto(memoryview(block)[len(rest) :])
            starts = list(filter(None, row.findall(block, 0, size)))[: wanted - done]
            if not starts:
                if size > MAX_WORD_BYTES + width + 2:
                    raise rows.long_word(entry.name, f"word {done + 1:,}")
                break
            ends = np.cumsum(np.fromiter(map(len, starts), np.int64, len(starts)) + width)
            rest = bytes(block[ends[-1] : size])
            if copying and entry.path and not copying.done():  # fresh memory can be slow to fill
                copy(block, ends - width, table.next_rows(len(ends)))
            else:
                if copying:
                    copying.result()
                copying = pool.submit(copy, block, ends - width, table.next_rows(len(ends)))
                block, other = other, block
            if b"\x00" in b"".join(starts):
                raise _misaligned(entry.name, dim)
            # The C tool ends each row with a line feed, and gensim does not.
            found = [start[:-1].lstrip(b"\r\n") for start in starts]
            words.add(found, lambda i: f"word {len(words.found) + i + 1:,}")
        if copying:
            copying.result()
    return rest


def _misaligned(name: str, dim: int) -> WordvaneError:
    return WordvaneError(
        f"{name} begins like word2vec's binary format, but its rows are not {dim:,} float32 "
        "values each. It is damaged, or was saved with another type of number. Save it again."
    )


def write(parts: VectorData, file: IO[bytes]) -> None:
    rows.check_words(parts.words, "word2vec")
    count, dim = parts.matrix.shape
    file.write(b"%d %d\n" % (count, dim))
    for block in row_blocks(count, dim):
        pairs = zip(parts.words[block], parts.matrix[block].astype("<f4"), strict=True)
        file.write(b"".join(b"%b %b\n" % (word.encode(), row.tobytes()) for word, row in pairs))
