"""Pairs of words, from a list, a mapping, a file or two columns of a table."""

import os
import re
from collections.abc import Mapping
from typing import Any

from wordvane.errors import WordvaneError, quoted, warn
from wordvane.inputs.tables.kinds import is_table
from wordvane.inputs.tables.reading import Cells, Line
from wordvane.inputs.word_tables import (
    REMARK_HEADING,
    headed,
    holds_row_numbers,
    read_rows,
    usual_columns,
    word_columns,
)
from wordvane.inputs.words import as_list, as_tokens, refusal, result_rows
from wordvane.util.results import Result

Pair = tuple[str, str]

# Files of pairs often have no header, so only what cannot be a pair of words is taken for one.
_HEADING = (
    r"(word|term|pole|anchor|item|end|side|col(umn)?|var|v|x)s?[ _.-]?[012ab]|[01abxyz]"
    r"|\w+[ _.-](word|term|pole|anchor)s?|(word|term|pole|anchor)s?[ _.-]\w+"
)
_HEADERS = (["first", "second"], ["add", "subtract"], ["pos", "neg"], ["source", "target"])
_PAIRS_OR_HEADERS = (["positive", "negative"], ["left", "right"], ["word", "antonym"])


def as_pairs(source: Any, name: str = "pairs", *, encoding: str | None = None) -> list[Pair]:
    """Pairs of words, in their order. A table's other columns are passed over."""
    if isinstance(source, Result):
        source = result_rows(source, name, ["first", "second"], ["word", "neighbor"])
    is_stored = isinstance(source, str | os.PathLike) or is_table(source)
    pairs = _stored(read_rows(source, name, encoding)) if is_stored else _listed(source, name)
    if stems := [word for pair in pairs for word in pair if re.fullmatch(r"\w+\*", word)]:
        raise WordvaneError(
            f"{name} has stems, which cannot be paired: {quoted(stems)}. Write out each pair."
        )
    return pairs


def _listed(source: Any, name: str) -> list[Pair]:
    given = list(source.items()) if isinstance(source, Mapping) else as_list(source)
    if given is None:
        raise refusal(source, name, "pairs of words")
    pairs = []
    for pair in given or [()]:
        # A set has no order, so it cannot say which word comes first.
        listed = [] if isinstance(pair, set | frozenset) else as_list(pair) or []
        is_flat = not any(map(as_list, listed))
        words = [word.strip() for word in as_tokens(listed, name)] if is_flat else []
        if len(words) != 2 or not all(words):
            raise WordvaneError(
                f"{name} must be pairs of words, such as [('rich', 'poor')], unlike {pair!r:.60}."
            )
        pairs.append((words[0], words[1]))
    return sorted(pairs) if isinstance(source, set | frozenset) else pairs


def _stored(table: Cells) -> list[Pair]:
    top = [] if table.header else [cell.lower() for cell in table.rows[0].cells]
    if headed(top[2:], REMARK_HEADING) or _heads_pairs(top):
        table = table.under_first_row()
    elif top and _has_rare_capitals(table.rows):
        warn(f"{table.name}: {quoted(table.rows[0].cells[:2])} was taken for a header.")
        table = table.under_first_row()
    elif top[:2] in _PAIRS_OR_HEADERS:
        warn(f"{table.name}: {quoted(top[:2])} was read as a pair. A header is first,second.")
    first, second = _pair_columns(table)
    labels = {row.cell(second) for row in table.rows}
    are_labels = labels == {"first", "second"} or len(labels) == 2 < len(table.rows) / 2
    if are_labels and not _heads_pairs(table.header or []):
        raise WordvaneError(
            f"{table.name} has words beside the labels {quoted(sorted(labels))}, and not pairs. "
            "Give the words of each label as a list: for an axis, as its two poles. If they are "
            "pairs, head the columns first,second."
        )
    for row in table.rows:
        if not (row.cell(first) and row.cell(second)):
            raise table.malformed(row, "a pair of words (poles of unequal length are two lists)")
    return [(row.cell(first), row.cell(second)) for row in table.rows]


def _heads_pairs(names: list[str]) -> bool:
    return len(headed(names, _HEADING)) > 1 or [name.lower() for name in names[:2]] in _HEADERS


def _has_rare_capitals(rows: list[Line]) -> bool:
    """Whether the first row has capitals as headings do, above pairs that have few."""
    first, *others = ([cell[:1].isupper() for cell in row.cells[:2]] for row in rows)
    return first == [True, True] and len(others) > max(1, 2 * sum(map(sum, others)))


def _pair_columns(table: Cells) -> list[int]:
    """The two columns of words, beside any numbers, labels and remarks."""
    if len(named := headed(table.header, _HEADING)) == 2:
        ends = {at: (table.header or [])[at][-1].lower() for at in named}  # word2 may stand first
        return sorted(named, key=ends.__getitem__) if set(ends.values()) <= set("012ab") else named
    columns = usual_columns(table.rows)
    if len(columns) <= 2:
        return [0, 1]
    remarks = [at for at in headed(table.header, REMARK_HEADING) if at > 1]
    chosen, others = word_columns(columns[: min(remarks, default=None)], 2)
    if len(chosen) < 2:  # integer ids
        return [1, 2] if holds_row_numbers(columns[0]) else [0, 1]
    # Remarks have gaps or spaces, and a third word in a row has neither.
    if any(all(cell and " " not in cell for cell in columns[at]) for at in others):
        raise WordvaneError(
            f"{table.name} has more than two columns of words, as in {quoted(table.rows[0].cells)}."
            " Head the pair's columns word1 and word2."
        )
    return chosen
