"""A word and its decimal values on each line: word2vec's and fastText's text, or GloVe's.

The first two begin with a line `count dim`, and GloVe's does not.
"""

import dataclasses
import itertools
from collections.abc import Iterator
from typing import IO

from wordvane.errors import WordvaneError, quoted, warn
from wordvane.formats import rows, sniffing, text_rows
from wordvane.formats.text_rows import Lines, RowParser
from wordvane.io.archives import Entry
from wordvane.vectors.data import VectorData


def read(entry: Entry, limit: int | None, encoding: str) -> VectorData:
    first_rows = text_rows.first_rows(entry.head, 2)
    header = sniffing.header(first_rows[0])
    skipped = header is not None or sniffing.names_the_columns(first_rows)
    blocks = text_rows.read_lines(entry, limit and limit + skipped)
    if skipped:
        blocks = _without_first_row(blocks)
    opening = list(itertools.islice(blocks, 1))
    sample = text_rows.first_rows(b"".join(lines.data for lines in opening))
    width = text_rows.usual_width(sample, labelled=True)
    count, dim = header or (0, width)
    rows.check_dim(entry.name, dim)
    begins_with_decimal = any(b"." in row[-width] for row in sample if len(row) > width)
    if width in (2 * dim, 2 * dim + 2) and begins_with_decimal:
        raise WordvaneError(
            f"The header of {entry.name} says {dim:,} dimensions, but its rows have {width:,} "
            "values, as when GloVe saves word and context vectors side by side. Save with "
            "GloVe's -model 2, or delete the first line to load every column."
        )
    wanted, least_row_bytes = min(count, limit or count), 2 * dim + 1
    rows.check_promise(entry.name, wanted, least_row_bytes, entry.size)
    # One row to spare, for the <unk> that GloVe's header leaves out.
    table = rows.Table(entry.name, dim, wanted + 1, trusted=bool(header and entry.path))
    words, last = rows.Words(entry.name, encoding), None
    for last in RowParser(entry.name, dim).parse_all(itertools.chain(opening, blocks)):
        words.add(last.words, last.place)
        table.add(last.values)
    if last and last.unfinished and table.count < wanted:
        raise text_rows.cut_off(entry.name, last.line_numbers[-1])
    rows.check_promise(entry.name, wanted, least_row_bytes, entry.size or entry.stream.tell())
    found = words.finish()
    if skipped and all(name.startswith(b'"') for name in first_rows[0]):  # R's write.table
        found = [word.removeprefix('"').removesuffix('"').replace('\\"', '"') for word in found]
    if header and found:
        _compare_with_header(entry.name, found, count, limit)
    spaced = [word for word in found if " " in word or "\t" in word or not word]
    if spaced:
        warn(
            f"In {entry.name}, the words {quoted(spaced, 3)} are blank or hold spaces. "
            f"The last {dim:,} numbers of each line were taken as its vector."
        )
    return rows.assemble(entry.name, found, table.finish())


def _without_first_row(blocks: Iterator[Lines]) -> Iterator[Lines]:
    for lines in blocks:
        if lines.data.strip():
            rest = lines.data.lstrip().partition(b"\n")[2]
            number = lines.first_number + lines.data.count(b"\n", 0, len(lines.data) - len(rest))
            if rest:
                yield dataclasses.replace(lines, data=rest, first_number=number)
            break
    yield from blocks


def _compare_with_header(name: str, words: list[str], count: int, limit: int | None) -> None:
    is_gloves_extra = len(words) == count + 1 and words[-1] == "<unk>"
    if len(words) not in (count, limit) and not is_gloves_extra:
        doubt = " The file may be truncated." if len(words) < count else ""
        warn(
            f"The header of {name} promises {count:,} words, but it has {len(words):,}, "
            f"all of which were read.{doubt}"
        )


def write(data: VectorData, file: IO[bytes]) -> None:
    rows.check_words(data.words, "word2vec")
    file.write(b"%d %d\n" % data.matrix.shape)
    _write_rows(data, file)


def write_glove(data: VectorData, file: IO[bytes]) -> None:
    rows.check_words(data.words, "GloVe")
    if sniffing.are_values([word.encode() for word in data.words[:50]], tabs=False):
        raise WordvaneError(
            f"With no header, words such as {data.words[0]!r} would read back as values. "
            "Save as .vec or .safetensors."
        )
    _write_rows(data, file)


def _write_rows(data: VectorData, file: IO[bytes]) -> None:
    for word, values in zip(data.words, text_rows.format_rows(data.matrix, " "), strict=True):
        file.write(b"%b %b\n" % (word.encode(), values))
