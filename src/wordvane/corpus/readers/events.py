"""Event logs: one row an event, one cell a token, one group a line."""

import math
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np

from wordvane.corpus.columns.building import TableBuilder
from wordvane.corpus.lexicon import SPACE, Lexicon, PackedWords
from wordvane.corpus.readers.in_memory import broken_text, encode_tokens
from wordvane.corpus.readers.tables.columns import Table
from wordvane.corpus.readers.tally import Advance
from wordvane.corpus.readers.timestamps import OrderReader
from wordvane.corpus.splitting import check_lengths
from wordvane.corpus.stream import BLOCK_TOKENS, DOCUMENT_END
from wordvane.corpus.tokens import NO_REWRITES, Rewrites, Tokens, rank
from wordvane.errors import warn
from wordvane.util.arrays import Integers
from wordvane.util.validation import require_memory

_PEAK_BYTES_AN_EVENT = 48
_ROWS_BETWEEN_CHECKS = 1 << 22
_WHOLE_NUMBERS = re.compile(rb"(?:-?\d+(?:\.0)?%b)*+" % SPACE)
_MISSING_MARK = re.compile(rb"%b(NA|NaN|nan|NULL|null|None|#?N/A|n/a|\\N)%b" % (SPACE, SPACE))


def read_events(
    tables: Iterable[Table], columns: list[Any], kept: TableBuilder, errors: str, advance: Advance
) -> tuple[Tokens, Integers]:
    """The tokens, and the group of each event whose other columns went to `kept`.

    Groups come in order of first appearance. Events that tie keep the order of their rows.
    """
    items, groups, order_reader = Lexicon(), Lexicon(), OrderReader()
    parts: list[list[Any]] = [[np.zeros(0, np.int32)] for _ in columns]
    events = dropped = 0
    for table in tables:
        for batch, others in table.batches:
            complete = None
            if any(map(_has_missing, batch)):
                missing = np.array([list(map(_is_missing, cells)) for cells in batch])
                complete = np.flatnonzero(~missing.any(axis=0)).tolist()
                dropped += int((~missing[0]).sum()) - len(complete)
                batch = [[cells[at] for at in complete] for cells in batch]
            if not len(batch[0]):
                continue
            kept.add(others, len(batch[0]), complete)
            places = [f"In {table.name}, column {column!r}" for column in columns]
            parts[0].append(_number(items, batch[0], places[0], errors))
            parts[1].append(_number(groups, batch[1], places[1], errors, any_value=True))
            if len(columns) > 2:
                parts[2].append(order_reader.read(batch[2], places[2]))
            events += len(batch[0])
            advance(len(batch[0]))
            if events % _ROWS_BETWEEN_CHECKS < len(batch[0]):
                cure = "Group them in a database, and pass token lists, which need no sorting."
                require_memory(events * _PEAK_BYTES_AN_EVENT, f"Sorting {events:,} events", cure)
    if dropped:
        needed = " or ".join(map(repr, columns[1:]))
        warn(f"Left out the events that have no {needed} ({dropped:,} of {events + dropped:,}).")
    check_lengths(items)
    order_reader.check_commas()
    _warn_of_missing_marks(items, columns[0])
    _warn_of_missing_marks(groups, columns[1])
    rewrites = _whole_ids(items)
    del groups
    tokens, group_ids, *times = (np.concatenate(parts.pop(0)) for _ in columns)
    order = np.lexsort([*times, group_ids])
    lines = _lines(tokens, group_ids, order)
    return rank(lines, items.words, items.counts, rewrites=rewrites), group_ids


def _lines(tokens: Integers, groups: Integers, order: Integers) -> Iterator[Integers]:
    last = -1
    for start in range(0, len(order), BLOCK_TOKENS):
        rows = order[start : start + BLOCK_TOKENS]
        firsts = np.flatnonzero(np.diff(groups[rows], prepend=last))
        last = groups[rows[-1]]
        yield np.insert(tokens[rows], firsts, DOCUMENT_END)


def _is_missing(cell: Any) -> bool:
    return cell is None or cell == "" or (isinstance(cell, float) and math.isnan(cell))


def _has_missing(cells: Sequence[Any]) -> bool:
    return not all(cells) or (float in set(map(type, cells)) and any(map(_is_missing, cells)))


def _number(
    lexicon: Lexicon, cells: Sequence[Any], where: str, errors: str, any_value: bool = False
) -> Integers:
    if not set(map(type, cells)) <= {str, int}:
        # pandas makes floats of the ids in a column with a missing value.
        cells = [
            int(cell) if isinstance(cell, float) and cell % 1 == 0 and abs(cell) < 2**53 else cell
            for cell in cells
        ]
        cells = list(map(str, cells)) if any_value else cells
    try:
        text = (
            SPACE.join(
                encode_tokens(list(cells), where, "replace" if errors != "strict" else errors)
            )
            + SPACE
        )
    except UnicodeEncodeError as error:
        raise broken_text(error, where) from error
    return lexicon.add(lexicon.split(text)).copy()


def _whole_ids(lexicon: Lexicon) -> Rewrites:
    """Make `12` of `12.0` if all ids are whole numbers, which pandas may have saved as floats."""
    text = lexicon.words.text.tobytes()
    if b"." not in text or not _WHOLE_NUMBERS.fullmatch(text):
        return NO_REWRITES
    ids = np.arange(lexicon.size)
    plain = PackedWords.from_text(np.frombuffer(text.replace(b".0", b""), np.uint8))
    return Rewrites(ids, np.ones_like(ids), lexicon.number(plain))


def _warn_of_missing_marks(lexicon: Lexicon, column: Any) -> None:
    if found := _MISSING_MARK.search(SPACE + lexicon.words.text.tobytes()):
        warn(
            f"In column {column!r}, {found[1].decode()!r} was read as an id like any other. "
            "If it marks missing values, leave those cells empty."
        )
