"""Event logs: one row an event, one cell a token, one group a line."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np

from wordvane.corpus.columns.building import one_row_each
from wordvane.corpus.lexicon import SPACE, Lexicon, PackedWords
from wordvane.corpus.readers.in_memory import broken_text, cell_values, encode_tokens
from wordvane.corpus.readers.ordering import order_keys
from wordvane.corpus.readers.request import Request
from wordvane.corpus.readers.tally import Advance
from wordvane.corpus.readers.written_lists import with_lists
from wordvane.corpus.splitting import check_lengths
from wordvane.corpus.stream import BLOCK_TOKENS, DOCUMENT_END
from wordvane.corpus.tokens import NO_REWRITES, Rewrites, Tokens, rank
from wordvane.errors import warn
from wordvane.inputs.tables.cells import MISSING
from wordvane.inputs.tables.column_types import TableBuilder
from wordvane.inputs.tables.columns import Table, matches
from wordvane.inputs.tables.conditions import rows_meeting
from wordvane.util.arrays import Integers
from wordvane.util.validation import require_memory

_PEAK_BYTES_AN_EVENT = 80
_ROWS_BETWEEN_CHECKS = 1 << 22
_WHOLE_NUMBERS = re.compile(rb"(?:-?\d+(?:\.0)?%b)*+" % SPACE)


def read_events(tables: Iterable[Table], request: Request, advance: Advance) -> tuple[Tokens, Any]:
    """The tokens of the events that meet the conditions, and each group's kept columns.

    Groups come in order of first appearance. Events that tie keep the order of their rows.
    """
    names, errors = request.columns.wanted, request.options.decoding.errors
    items, groups = Lexicon(), Lexicon()
    kept, times = TableBuilder(request.date_format), TableBuilder(request.date_format)
    parts: list[list[Any]] = [[np.zeros(0, np.int32)] for _ in range(2)]
    for table in tables:
        for batch in table.batches:
            item_cells, group_cells, *order = batch.wanted
            places = [f"In {table.name}, column {name!r}" for name in names]
            [item_cells] = with_lists([cell_values(item_cells)], table.name)  # to refuse them
            parts[0].append(_number(items, item_cells, places[0], errors))
            parts[1].append(
                _number(groups, cell_values(group_cells), places[1], errors, any_value=True)
            )
            times.add({"order": order[0]} if order else {}, len(item_cells))
            kept.add(batch.kept, len(item_cells))
            advance(len(item_cells))
            if kept.rows % _ROWS_BETWEEN_CHECKS < len(item_cells):
                cure = "Group them in a database, and pass token lists, which need no sorting."
                size = kept.rows * _PEAK_BYTES_AN_EVENT
                require_memory(size, f"Sorting {kept.rows:,} events", cure)
    check_lengths(items)
    item_ids, group_ids = (np.concatenate(parts.pop(0)) for _ in range(2))
    columns = kept.finish(as_text=[name for name in kept.names if matches(names[0], [name])])
    is_used = item_ids >= 0
    if request.conditions and kept.rows:
        is_used &= rows_meeting(columns, request.conditions, "event")
    is_used = _with_ids(is_used, item_ids, items, names[0])
    is_used = _with_ids(is_used, group_ids, groups, names[1])
    keys = []
    if len(names) > 2 and kept.rows:
        key, has_key = order_keys(times.column("order"), names[2], times.spelling("order"))
        is_used, keys = _complete(is_used, has_key, names[2]), [key]
    del times
    if not is_used.all():
        item_ids, group_ids, *keys = (each[is_used] for each in (item_ids, group_ids, *keys))
        columns = columns and columns.filter(is_used)
    _warn_of_giant_group(group_ids, groups, names[1])
    same = _whole_ids(groups, np.flatnonzero(np.bincount(group_ids)))
    del groups
    if len(same.ids):
        group_ids = same.targets[np.searchsorted(same.ids, group_ids)]
    if len(same.ids) or not is_used.all():  # Number the groups by their first events again.
        _, firsts, inverse = np.unique(group_ids, return_index=True, return_inverse=True)
        group_ids = firsts[inverse]
    counts = np.bincount(item_ids, minlength=items.size)
    rewrites = _whole_ids(items, np.flatnonzero(counts))
    counts = np.pad(counts, (0, items.size - len(counts)))
    lines = _lines(item_ids, group_ids, np.lexsort([*keys, group_ids]))
    tokens = rank(lines, items.words, counts, rewrites=rewrites)
    if columns is not None and len(group_ids):
        wanted = np.unique(group_ids)
        columns = one_row_each(columns, group_ids, wanted, "a group", request.columns.kept)
    return tokens, columns


def _with_ids(is_used: Any, ids: Integers, lexicon: Lexicon, name: Any) -> Any:
    """Without the events whose id is a gap. All users called NA would be one long session."""
    others = lexicon.words.strings(np.arange(min(lexicon.size, 100)))
    are_numbers = all(each.isdecimal() or each in MISSING for each in others)
    marks = lexicon.number(sorted(MISSING if are_numbers else MISSING - {"."}))
    is_mark = np.isin(ids, marks)
    seen = lexicon.words.strings(np.unique(ids[is_mark & is_used]))
    return _complete(is_used, (ids >= 0) & ~is_mark, name, seen)


def _complete(is_used: Any, is_present: Any, name: Any, marks: Sequence[str] = ()) -> Any:
    if dropped := np.count_nonzero(is_used & ~is_present):
        spelled = f", or only {' or '.join(map(repr, marks))}" if marks else ""
        total = np.count_nonzero(is_used)
        warn(f"Left out the events that have no {name!r}{spelled} ({dropped:,} of {total:,}).")
    return is_used & is_present


def _warn_of_giant_group(ids: Integers, lexicon: Lexicon, name: Any) -> None:
    """Programs also fill a missing id with 0, -1 or "guest"."""
    sizes = np.sort(counts := np.bincount(ids, minlength=2))
    if np.count_nonzero(sizes) >= 20 and sizes[-1] > max(10 * sizes[-2], len(ids) / 20):
        [giant] = lexicon.words.strings(np.array([counts.argmax()]))
        warn(
            f"{sizes[-1] / len(ids):.0%} of the events have the {name!r} {giant!r}, and make one "
            f"sequence. If that stands for a missing id, give where='{name}!={giant}' (--where)."
        )


def _lines(tokens: Integers, groups: Integers, order: Integers) -> Iterator[Integers]:
    last = -1
    for start in range(0, len(order), BLOCK_TOKENS):
        rows = order[start : start + BLOCK_TOKENS]
        firsts = np.flatnonzero(np.diff(groups[rows], prepend=last))
        last = groups[rows[-1]]
        yield np.insert(tokens[rows], firsts, DOCUMENT_END)


def _is_missing(cell: Any) -> bool:
    return cell is None or cell == "" or (isinstance(cell, float) and cell != cell)


def _number(
    lexicon: Lexicon, cells: Sequence[Any], where: str, errors: str, any_value: bool = False
) -> Integers:
    """Each cell's id, or -1 if it is empty."""
    ids = np.full(len(cells), -1, np.int32)
    present: Any = slice(None)
    if not all(cells) or float in set(map(type, cells)):
        present = [at for at, cell in enumerate(cells) if not _is_missing(cell)]
        cells = [cells[at] for at in present]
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
    ids[present] = lexicon.add(lexicon.split(text))
    return ids


def _whole_ids(lexicon: Lexicon, ids: Integers) -> Rewrites:
    """Make `12` of `12.0` if all ids are whole numbers, which pandas may have saved as floats."""
    text = lexicon.words.take(ids).text.tobytes()
    if b"." not in text or not _WHOLE_NUMBERS.fullmatch(text):
        return NO_REWRITES
    plain = PackedWords.from_text(np.frombuffer(text.replace(b".0", b""), np.uint8))
    return Rewrites(ids, np.ones_like(ids), lexicon.number(plain))
