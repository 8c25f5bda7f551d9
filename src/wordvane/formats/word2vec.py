"""word2vec's two formats: a line `count dim`, then each word and its decimals or raw floats.

fastText's `.vec` is the same text, and GloVe's lacks only the first line.
"""

import re
from collections.abc import Iterator
from typing import IO

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from wordvane.errors import WordvaneError, damaged, quoted, truncated, warn
from wordvane.formats import rows, sniffing, text_rows
from wordvane.io.archives import Entry
from wordvane.util.arrays import Floats, Integers
from wordvane.util.validation import MAX_WORD_BYTES
from wordvane.vectors.data import VectorData

_BLOCK_BYTES = 1 << 20  # more than the longest binary row


def read_text(entry: Entry, limit: int | None, encoding: str) -> VectorData:
    name, opening = entry.name, text_rows.first_rows(entry.head)
    header = sniffing.header(opening[0])
    is_headed = header is not None or sniffing.names_the_columns(opening)
    reader = text_rows.RowReader(entry, limit, header=is_headed, labelled=True)
    count, dim = header or (0, reader.width)
    long_rows = [row for row in reader.sample if len(row) > reader.width]
    if reader.width in (2 * dim, 2 * dim + 2) and any(b"." in r[-reader.width] for r in long_rows):
        raise WordvaneError(
            f"The header of {name} says {dim:,} dimensions, but its rows have {reader.width:,} "
            "values, as when GloVe saves word and context vectors side by side. Save with "
            "GloVe's -model 2, or delete the first line to load every column."
        )
    wanted = min(count, limit or count)
    table, decoded = rows.Table(name, dim), rows.Words(name, encoding)
    _check_promise(name, wanted, 2 * dim + 1, entry.size)
    # One row to spare, for the <unk> that GloVe's header leaves out.
    table.reserve(wanted + 1, trusted=entry.path is not None)
    for labels, values in reader.blocks(dim):
        decoded.add(labels)
        table.add(values)
    if table.count < wanted:
        reader.check_end(reader.last)
        _check_promise(name, wanted, 2 * dim + 1, entry.stream.tell())
    words = decoded.finish()
    if is_headed and all(field.startswith(b'"') for field in opening[0]):  # R's write.table
        words = [word.removeprefix('"').removesuffix('"').replace('\\"', '"') for word in words]
    if header and len(words) not in (0, count, limit) and words[count:] != ["<unk>"]:
        doubt = " The file may be truncated." if len(words) < count else ""
        warn(
            f"The header of {name} promises {count:,} words, but it has {len(words):,}, "
            f"all of which were read.{doubt}"
        )
    if spaced := [word for word in words if " " in word or "\t" in word or not word]:
        warn(
            f"In {name}, the words {quoted(spaced, 3)} are blank or hold spaces. "
            f"The last {dim:,} numbers of each line were taken as its vector."
        )
    return rows.assemble(name, words, table.finish())


def read_binary(entry: Entry, limit: int | None, encoding: str) -> VectorData:
    name, header = entry.name, sniffing.header(entry.stream.readline(100).split())
    if header is None:
        raise damaged(name, "its first line is not a count and a number of dimensions")
    count, dim = header
    wanted = min(count, limit or count)
    table, words = rows.Table(name, dim), rows.Words(name, encoding)
    _check_promise(name, wanted, 4 * dim + 1, entry.size)
    table.reserve(wanted, trusted=entry.path is not None)
    beyond = _read_binary_rows(entry, wanted, words, table)
    if table.count < wanted:
        raise truncated(name, f"it holds {table.count:,} of its {count:,} words")
    if wanted != limit and (beyond + entry.stream.read(_BLOCK_BYTES)).strip():
        warn(
            f"{name} goes on after the {count:,} words that its header promises, and the "
            "rest was not read. The header may be wrong, or the values may not be float32."
        )
    return rows.assemble(name, words.finish(), table.finish())


def _read_binary_rows(entry: Entry, wanted: int, words: rows.Words, table: rows.Table) -> bytes:
    """Read up to `wanted` rows, and return the bytes that were read past them.

    A thread copies one buffer's values while the other buffer is filled and searched.
    """
    from concurrent.futures import ThreadPoolExecutor

    def copy(block: bytearray, offsets: Integers, into: Floats) -> None:
        into[:] = sliding_window_view(np.frombuffer(block, np.uint8), width)[offsets].view("<f4")

    width, rest, copying = 4 * table.dim, b"", None
    # The second branch takes a block's unfinished last row, so that the search never slides.
    row = re.compile(rb"([^ ]*+ ).{%d}|.+" % width, re.DOTALL)
    # Two threads should not fill one huge page. A stream is not read far past a limit.
    block, other = (bytearray(_BLOCK_BYTES * (4 if entry.path else 1)) for _ in range(2))
    with ThreadPoolExecutor(1) as pool:
        while table.count < wanted:
            block[: len(rest)] = rest
            size = len(rest) + entry.stream.readinto(memoryview(block)[len(rest) :])
            starts = list(filter(None, row.findall(block, 0, size)))[: wanted - table.count]
            if not starts and size > MAX_WORD_BYTES + width + 2:
                raise damaged(entry.name, rows.LONG_WORD)
            if not starts:
                break
            ends = np.cumsum(np.fromiter(map(len, starts), np.int64, len(starts)) + width)
            rest = bytes(block[ends[-1] : size])
            if copying and entry.path and not copying.done():  # Fresh memory can be slow to fill.
                copy(block, ends - width, table.next_rows(len(ends)))
            else:
                if copying:
                    copying.result()
                copying = pool.submit(copy, block, ends - width, table.next_rows(len(ends)))
                block, other = other, block
            if b"\x00" in b"".join(starts):
                raise WordvaneError(
                    f"{entry.name} begins like word2vec's binary format, but its rows are not "
                    f"{table.dim:,} float32 values each. It is damaged, or was saved with another "
                    "type of number. Save it again."
                )
            # The C tool ends each row with a line feed, and gensim does not.
            words.add([start[:-1].lstrip(b"\r\n") for start in starts])
        if copying:
            copying.result()
    return rest


def _check_promise(name: str, count: int, least_row_bytes: int, size: int | None) -> None:
    if size is not None and count * least_row_bytes > size:
        raise WordvaneError(
            f"{name} is truncated, or its header is wrong: {size:,} bytes cannot hold {count:,} "
            "words. Download it again, or read the words that it has with limit= (--limit)."
        )


def write_binary(data: VectorData, file: IO[bytes]) -> None:
    file.write(b"%d %d\n" % data.matrix.shape)
    _write_rows(data, file, (row.astype("<f4").tobytes() for row in data.matrix), "word2vec")


def write_text(data: VectorData, file: IO[bytes]) -> None:
    file.write(b"%d %d\n" % data.matrix.shape)
    _write_rows(data, file, text_rows.format_rows(data.matrix, " "), "word2vec")


def write_glove(data: VectorData, file: IO[bytes]) -> None:
    if sniffing.are_values([word.encode() for word in data.words[:50]], tabs=False):
        raise WordvaneError(
            f"With no header, words such as {data.words[0]!r} would read back as values. "
            "Save as .vec or .safetensors."
        )
    _write_rows(data, file, text_rows.format_rows(data.matrix, " "), "GloVe")


def _write_rows(data: VectorData, file: IO[bytes], values: Iterator[bytes], format: str) -> None:
    pairs = zip(rows.encoded_words(data.words, format), values, strict=True)
    file.writelines(b"%b %b\n" % pair for pair in pairs)
