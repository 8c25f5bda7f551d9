"""Telling records, logs and subtitles from prose, so that their ids and times are not words."""

import re
from collections import Counter

from wordvane.errors import WordvaneError
from wordvane.inputs.tables.cells import is_figure
from wordvane.io.archives import HEAD_BYTES, Entry
from wordvane.io.decoding import Decoding

_FEWEST_LINES = 3
_NEARLY_ALL = 0.9
# Prose puts a space after its commas and semicolons.
_SEPARATORS = {
    "tabs": r"\t",
    "'::'": "::",
    "'|'": r"\|",
    "';'": ";(?! )",
    "commas": ",(?! )",
    "spaces": " +",
}
_TIMING = re.compile(
    r"\W{0,2}((\d{1,4}[-/.]\d\d?[-/.]\d{1,4}\W{1,3}|[\d-]{10}T)\d\d?:\d\d|\d\d?:\d\d[:.,]\d\d)"
)
_AS_PROSE = "If it is prose after all, give prose=True (--prose)."


def refuse_records(entry: Entry, decoding: Decoding, pretokenized: bool) -> None:
    """Refuse a file whose lines nearly all have one shape of fields, or that is full of timings."""
    lines = entry.head.decode(decoding.encoding, "replace").splitlines()
    lines = lines[:-1] if len(entry.head) == HEAD_BYTES else lines
    lines = [line.strip("\ufeff \t") for line in lines[:200] if line.strip()]
    if len(lines) < _FEWEST_LINES:
        return
    for name, separator in _SEPARATORS.items():
        rows = [re.split(separator, line) for line in lines]
        [(width, _)] = Counter(map(len, rows)).most_common(1)
        rows = [row for row in rows if len(row) == width]
        if width == 1 or len(rows) < _NEARLY_ALL * (len(lines) - 1):
            continue
        are_words = [
            sum(" " not in cell.strip() for cell in cells) >= _NEARLY_ALL * len(rows)
            for cells in zip(*rows, strict=True)
        ]
        if name == "spaces":  # A walk or a basket has ids of one kind, and a log has not.
            lengths = [sum(map(len, cells)) / len(rows) for cells in zip(*rows, strict=True)]
            is_table = (
                all(is_figure(c) for row in rows for c in row) and max(lengths) > min(lengths) + 5
            )
        else:
            is_table = any(are_words) and not (pretokenized and name == "tabs" and all(are_words))
        if is_table:
            raise WordvaneError(
                f"{entry.name} looks like a table or a log, not prose: its lines have {width} "
                f"fields with {name} between them, as in {lines[1]!r:.80}. Give the column of text "
                "or items by name or position, as in column=2 (--column 2), with header=False "
                f"(--no-header) if it has no header, and group_by (--group-by) for a log. "
                + _AS_PROSE
            )
    timings = [line for line in lines if _TIMING.match(line)]
    if len(timings) >= max(2, len(lines) / 5):
        raise WordvaneError(
            f"{entry.name} looks like subtitles, a chat or a log, not prose: many lines begin with "
            f"timings, as in {timings[0]!r:.80}, which would become words. Remove them, or save "
            f"it as a table and name its text with column= (--column). {_AS_PROSE}"
        )
