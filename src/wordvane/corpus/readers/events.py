"""Event logs: one row an event, one cell a token, one group a line."""

import re
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from wordvane.corpus.columns import one_row_each
from wordvane.corpus.data import CorpusData
from wordvane.corpus.lexicon import LINE, SPACE, Lexicon, PackedWords
from wordvane.corpus.readers.cells import cell_values, encode_tokens, with_lists
from wordvane.corpus.readers.request import Request
from wordvane.corpus.splitting import check_lengths
from wordvane.corpus.stream import BLOCK_TOKENS, DOCUMENT_END
from wordvane.corpus.tokens import rank
from wordvane.errors import WordvaneError, warn
from wordvane.inputs.tables.cells import MISSING, Doubt, is_number
from wordvane.inputs.tables.column_types import Spelling, TableBuilder, explained_doubt, typed
from wordvane.inputs.tables.columns import Table, matches
from wordvane.inputs.tables.conditions import rows_meeting
from wordvane.inputs.tables.dates import is_date
from wordvane.text.tokenizer import Tokenizer
from wordvane.util.arrays import Integers
from wordvane.util.progress import progress_bar
from wordvane.util.validation import require_memory

_PEAK_BYTES_AN_EVENT = 80
_ROWS_BETWEEN_CHECKS = 1 << 22
_WHOLE_NUMBERS = re.compile(rb"(?:-?\d+(?:\.0)?%b)*+" % SPACE)
_ROUNDED = re.compile(r"\d([.,]\d+)?[eE]\+1[1-9]")  # R writes 100000 as 1e+05, which loses nothing.
_FEWEST_TWINS = 20
_YEAR_1985 = 473_385_600  # in seconds since 1970
_SETTLING_DATES = {
    r"^(1[3-9]|[23]\d)[-/]\d\d?[-/]\d{4}": "%d/%m/%Y",
    r"^\d\d?[-/](1[3-9]|[23]\d)[-/]\d{4}": "%m/%d/%Y",
}


def read_events(tables: Iterable[Table], request: Request) -> CorpusData:
    """The events that meet the conditions, and each group's kept columns.

    Groups come in order of first appearance. Events that tie keep the order of their rows.
    """
    items, groups = _Ids(request.column, request.errors), _Ids(request.group_by, request.errors)
    kept, times = TableBuilder(request.date_format), TableBuilder(request.date_format)
    batches = ((table.name, batch) for table in tables for batch in table.batches)
    with progress_bar("Reading the corpus", None, request.progress, unit="events") as report:
        for name, batch in batches:
            item_cells, group_cells, *time = batch.wanted
            [item_cells] = with_lists([cell_values(item_cells)], name)  # to refuse them
            items.add(item_cells, name)
            groups.add(cell_values(group_cells), name, any_value=True)
            times.add({"order": time[0]} if time else {}, len(item_cells))
            kept.add(batch.kept, len(item_cells))
            report(kept.rows)
            if kept.rows % _ROWS_BETWEEN_CHECKS < len(item_cells):
                cure = "Group them in a database, and pass token lists, which need no sorting."
                size = kept.rows * _PEAK_BYTES_AN_EVENT
                require_memory(size, f"Sorting {kept.rows:,} events", cure)
    check_lengths(items.lexicon)

    cells = kept.finish(as_text=[name for name in kept.names if matches(request.column, [name])])
    is_used = items.joined() >= 0
    if request.conditions and kept.rows:
        is_used &= rows_meeting(cells, request.conditions, "event")
    is_used, keys = groups.without_gaps(items.without_gaps(is_used)), []
    origin: dict[str, Any] = {"as_tokens": True}
    if request.order_by is not None and kept.rows:
        order = times.column("order")
        key, has_key, are_numbers = _order_keys(order, request.order_by, times.spelling("order"))
        if are_numbers:
            _refuse_mixed_units(key[is_used], request.order_by)
        origin |= _settled_date_format(order)
        del order
        is_used = _complete(is_used, has_key, request.order_by)
        keys = [key[is_used]]
    del times

    item_ids, group_ids = items.chosen(is_used), groups.chosen(is_used)
    _warn_of_giant_group(group_ids, groups.lexicon, request.group_by)
    firsts = np.full(groups.lexicon.size, len(group_ids))
    del groups
    np.minimum.at(firsts, group_ids, np.arange(len(group_ids)))
    group_ids = np.unique(firsts, return_inverse=True)[1][group_ids]  # by their first events
    sizes = np.bincount(group_ids)
    stream = np.insert(item_ids[np.lexsort([*keys, group_ids])], sizes.cumsum(), DOCUMENT_END)
    parts = np.array_split(stream, len(stream) // BLOCK_TOKENS + 1)
    tokens = rank(parts, items.lexicon.words, np.bincount(item_ids, minlength=items.lexicon.size))
    if cells:
        cells = one_row_each(cells.filter(is_used), group_ids, len(sizes), "a group", request.named)
    if request.conditions:
        origin["conditions"] = [condition.record() for condition in request.conditions]
    tokenizer = request.tokenizer or Tokenizer(pretokenized=True)
    return CorpusData(tokens, tokenizer, origin, cells=cells)


class _Ids:
    """A column of items or groups, with a number for each cell, or -1 if it is empty."""

    def __init__(self, name: Any, errors: str) -> None:
        self.name, self._errors, self.lexicon = name, errors, Lexicon()
        self._parts: list[Integers] = [np.zeros(0, np.int32)]

    def add(self, cells: Sequence[Any], table: str, any_value: bool = False) -> None:
        if not set(map(type, cells)) <= {str, int}:
            cells = list(map(_plain_id, cells))
            cells = list(map(str, cells)) if any_value else cells
        encoded = encode_tokens(cells, self._errors, f"In {table}, column", self.name)
        text = SPACE.join([each or LINE for each in encoded]) + SPACE  # A line's end is -1.
        self._parts.append(self.lexicon.add(self.lexicon.split(text)).copy())

    def joined(self) -> Integers:
        self._parts = [np.concatenate(self._parts)]
        return self._parts[0]

    def without_gaps(self, is_used: Any) -> Any:
        """Without the events whose id is a gap. All users called NA would be one long session."""
        ids, lexicon = self.joined(), self.lexicon
        others = lexicon.words.strings(np.arange(min(lexicon.size, 100)))
        are_numbers = all(each.isdecimal() or each in MISSING for each in others)
        is_mark = np.isin(ids, lexicon.number(sorted(MISSING if are_numbers else MISSING - {"."})))
        seen = lexicon.words.strings(np.unique(ids[is_mark & is_used]))
        return _complete(is_used, (ids >= 0) & ~is_mark, self.name, seen)

    def chosen(self, is_used: Any) -> Integers:
        """Some events' ids. If all are whole numbers, the `12.0` that pandas may write is `12`."""
        ids = self._parts.pop()[is_used]
        distinct = np.flatnonzero(np.bincount(ids))
        text = self.lexicon.words.take(distinct).text.tobytes()
        if b"+" in text or SPACE + b"0" in SPACE + text:
            _refuse_damaged(self.lexicon.words.strings(distinct), self.name)
        if b"." not in text or not _WHOLE_NUMBERS.fullmatch(text):
            return ids
        plain = PackedWords.from_text(np.frombuffer(text.replace(b".0", b""), np.uint8))
        return self.lexicon.number(plain)[np.searchsorted(distinct, ids)]


def _refuse_damaged(ids: list[str], name: Any) -> None:
    """Ids that a program took for numbers, so that it rounded them or dropped their zeros."""
    rounded = [each for each in ids if _ROUNDED.fullmatch(each)]
    if 100 * len(rounded) > len(ids):
        raise WordvaneError(
            f"Column {name!r} has ids such as {rounded[0]}, whose last digits were lost when they "
            "were made floats. Export them again as text."
        )
    padded = [each for each in ids if each[0] == "0" and each.isdecimal()]
    bare = {each.removesuffix(".0") for each in ids}
    twins = sorted(bare.intersection(each.lstrip("0") for each in padded))
    if len(twins) >= _FEWEST_TWINS and 4 * len(twins) > len(padded):
        raise WordvaneError(
            f"Column {name!r} has {len(twins):,} ids both with and without leading zeros, such as "
            f"{twins[0]}. Write each id in one way or, if those differ, put a letter before them."
        )


def _plain_id(cell: Any) -> Any:
    """pandas makes floats of the ids in a column with a missing value."""
    if isinstance(cell, float) and cell.is_integer() and abs(cell) < 2**53:
        return int(cell)
    return "" if cell is None or (isinstance(cell, float) and np.isnan(cell)) else cell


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


def _order_keys(column: Any, name: str, spelling: Spelling) -> tuple[Any, Any, bool]:
    """A number that sorts each row, whether the row has one, and whether the cells were numbers."""
    import pyarrow as pa
    import pyarrow.compute as pc

    if pa.types.is_dictionary(column.type):
        column = column.combine_chunks().indices
    elif column.type == pa.large_string():
        if pc.all(pc.match_substring_regex(column, r"^\d\d?:\d\d|^\D*$")).as_py():
            column = pc.replace_substring_regex(column, r"^(\d)", r"2000-01-01 \1")  # times of day
        try:
            column = typed(column, spelling._replace(is_order=True))
            if column.type == pa.large_string() and column.null_count < len(column):
                raise _unclear(column.unique().drop_null().to_pylist())
        except Doubt as doubt:
            raise WordvaneError(explained_doubt(doubt, column, name)) from None
    are_numbers = column.type in (pa.int64(), pa.float64())
    if not pa.types.is_floating(column.type):
        narrow = pa.date32().id, pa.time32("s").id
        column = column.cast("int32" if column.type.id in narrow else "int64")
    is_present = column.is_valid().to_numpy(zero_copy_only=False)
    return column.fill_null(0).to_numpy(zero_copy_only=False), is_present, are_numbers


def _refuse_mixed_units(times: Any, name: Any) -> None:
    """Exports may count seconds since 1970 in one file, and milliseconds in the next."""
    if (times := times[times >= _YEAR_1985]).size and times.max() / 100 > times.min():
        in_seconds = times / 1000 ** np.floor(np.log10(times / _YEAR_1985) / 3)
        if in_seconds.max() < 10 * _YEAR_1985:
            raise WordvaneError(
                f"Column {name!r} mixes times in different units, such as seconds and "
                f"milliseconds: {times.min():.0f} and {times.max():.0f}. Convert them to one."
            )


def _settled_date_format(column: Any) -> dict[str, str]:
    """Whether days or months come first, which a later file of a single day may not show."""
    import pyarrow as pa
    import pyarrow.compute as pc

    for pattern, form in _SETTLING_DATES.items() if column.type == pa.large_string() else ():
        if pc.any(pc.match_substring_regex(column, pattern)).as_py():
            return {"date_format": form}
    return {}


def _unclear(texts: list[str]) -> Doubt:
    kind = is_number(texts[0]), is_date(texts[0])
    other = next((text for text in texts if (is_number(text), is_date(text)) != kind), texts[-1])
    return Doubt(
        other,
        f"which cannot be put in order with {texts[0]!r}. Write all as plain numbers, or as dates "
        "such as 2024-01-31 14:05:00, or give their form with date_format= (--date-format).",
    )
