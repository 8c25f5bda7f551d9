"""Anchors and dictionaries, from lists or from the files that hold them."""

import os

from wordvane.errors import WordvaneError, quoted, warn
from wordvane.io.files import PathLike
from wordvane.io.small_tables import MOST_TITLE_ROWS, Line, as_number, read_rows, read_words
from wordvane.vectors.lookup import Words, cleaned

# Files of pairs often have no header, so only what cannot be a pair of words is taken for one.
_HEADING = (
    r"(word|term|pole|anchor|item|end|side|col(umn)?|var|v|x)s?[ _.-]?[012ab]|[01abxyz]"
    r"|\w+[ _.-](word|term|pole|anchor)s?|(word|term|pole|anchor)s?[ _.-]\w+"
)
_SUFFIXES = (".txt", ".csv", ".tsv", ".json")
_HEADERS = (["first", "second"], ["add", "subtract"], ["pos", "neg"])
_PAIRS_OR_HEADERS = (["positive", "negative"], ["left", "right"], ["word", "antonym"])


def listed_words(words: Words | os.PathLike[str]) -> list[str]:
    """The words of a list, of a file, or of a result that has `words`."""
    if isinstance(words, os.PathLike) or (isinstance(words, str) and words.endswith(_SUFFIXES)):
        return read_words(words)
    return cleaned(getattr(words, "words", words))


def read_pairs(path: PathLike) -> list[tuple[str, str]]:
    """A pair of words from each row, past any title, header and column of row numbers."""
    rows = read_rows(path)
    if all(len(row.cells) == 1 for row in rows):
        rows = read_rows(path, spaces=True)
    for _ in range(MOST_TITLE_ROWS):
        if rows and len(rows[0].cells) == 1 and " " in rows[0].cells[0]:
            del rows[0]
    body = [row.cells for row in rows[1:] or rows]
    if all(len(cells) == 3 and as_number(cells[0]) is not None for cells in body):
        rows = [Line(row.number, row.cells[-2:]) for row in rows]
    if rows:
        top = rows[0]
        lowered = [cell.lower() for cell in top.cells]
        if len(top.columns(_HEADING)) == 2 or lowered in _HEADERS:
            rows = [row for row in rows if row.cells != top.cells]
        elif lowered in _PAIRS_OR_HEADERS:
            warn(
                f"{path}, line {top.number}: {quoted(top.cells)} was read as a pair. "
                "If it is a header, write first,second."
            )
    for number, cells in rows:
        if len(cells) != 2 or not all(cells):
            raise WordvaneError(
                f"{path}, line {number}, must hold a pair of words, not {quoted(cells)}. "
                "For poles of unequal length, give two lists."
            )
    if not rows:
        raise WordvaneError(f"{path} lists no pairs. Put two words on each line.")
    return [(first, second) for _, (first, second) in rows]
