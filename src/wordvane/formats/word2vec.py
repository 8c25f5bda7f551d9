"""word2vec's two formats: a line `count dim`, then each word and its decimals or raw floats.

fastText's `.vec` is the same text, and GloVe's lacks only the first line.
"""

from collections import deque
from collections.abc import Iterator
from typing import IO

from wordvane.errors import WordvaneError, damaged, quoted, truncated, warn
from wordvane.formats import rows, sniffing, text_rows
from wordvane.io.archives import HEAD_BYTES, Entry
from wordvane.vectors.data import VectorData


def read_text(entry: Entry, limit: int | None, encoding: str) -> VectorData:
    name, opening = entry.name, text_rows.first_rows(entry.head)
    header = sniffing.header(opening[0])
    is_headed = header is not None or sniffing.names_the_columns(opening)
    reader = text_rows.RowReader(entry, limit, header=is_headed, labelled=True)
    count, dim = header or (0, reader.width)
    wanted = min(count, limit or count)
    table, decoded = rows.Table(name, dim), rows.Words(name, encoding)
    _check_promise(name, wanted, 2 * dim + 1, entry.size)
    # One row to spare, for the <unk> that GloVe's header leaves out.
    table.reserve(wanted + 1, trusted=entry.path is not None)
    for labels, values, lines in reader.blocks(dim):
        decoded.add(labels, lines)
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
    from concurrent.futures import Future, ThreadPoolExecutor

    name, header = entry.name, sniffing.header(entry.stream.readline(100).split())
    if header is None:
        raise damaged(name, "its first line is not a count and a number of dimensions")
    count, dim = header
    wanted = min(count, limit or count)
    table, words = rows.Table(name, dim), rows.Words(name, encoding)
    _check_promise(name, wanted, 4 * dim + 1, entry.size)
    table.reserve(wanted, trusted=entry.path is not None)
    # Fresh memory is slow to fill, so threads do that. A table that grows must wait for them.
    filling: deque[Future[None]] = deque()
    with ThreadPoolExecutor(2) as pool:
        for some in rows.records(entry, wanted, b" ", 4 * dim):
            if len(filling) == (2 if entry.path else 1):
                filling.popleft().result()
            filling.append(pool.submit(some.copy_to, table.next_rows(len(some.words))))
            if b"\x00" in b"".join(some.words):
                raise WordvaneError(
                    f"{name} begins like word2vec's binary format, but its rows are not {dim:,} "
                    "float32 values. It is damaged, or has another type of number. Save it again."
                )
            # The C tool ends each row with a line feed, and gensim does not.
            words.add([label.lstrip(b"\r\n") for label in some.words])
    for last in filling:
        last.result()
    if table.count < wanted:
        raise truncated(name, f"it holds {table.count:,} of its {count:,} words")
    if wanted != limit and entry.stream.read(HEAD_BYTES).strip():
        warn(
            f"{name} goes on after the {count:,} words that its header promises, and the "
            "rest was not read. The header may be wrong, or the values may not be float32."
        )
    return rows.assemble(name, words.finish(), table.finish())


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
