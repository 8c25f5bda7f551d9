"""Telling a vector file's format from its first bytes, or saying what it is instead."""

import re
import struct

from wordvane.errors import WordvaneError
from wordvane.formats.text_rows import Row, count_numbers, first_rows, usual_width
from wordvane.formats.vector_tables import csv_layout
from wordvane.io.archives import Entry

FASTTEXT_SIGNATURE = struct.pack("<i", 793712314)
NO_PICKLES = (
    "wordvane never opens pickles, since they can run any code. If you trust it, load it yourself. "
    "Then call wordvane.Vectors(words, matrix) or, for gensim's, save_word2vec_format or "
    "wordvane.from_gensim."
)

# The number of rows, dimensions, n-gram lengths and hashes, the seed, and the marks around a word.
_FLORET = rb"(\xef\xbb\xbf)?(\d+ ){6}[^\s\d]+ [^\s\d]+ ?\r?\n"
# Protocols from 2 on have a mark. Older ones begin with a list, dict, tuple or class.
_PICKLE = rb"\x80[\x02-\x05]|\(*([\]}]q[\x00\x01]|(\([ld]|[VS].*\n|c.+\n.+\n)(p[01]\r?\n|q\x00))"
_PAGE = r"(?si:(\xef\xbb\xbf)?\s*(<!--.*?-->\s*)?<(!doctype|html|head|body|meta|script|\?xml))"
_SERVER_ERROR = r"(?i:([45]0\d|entry|repository|access)?\W*(not found|forbidden|denied|unauth))"
_JSON = r'\s*(\{\s*"|\[\s*[\[{"])'
_LOOKALIKES = {
    rb"\s*\Z": "is empty. Download or save it again.",
    _PICKLE: f"is a Python pickle. {NO_PICKLES}",
    rb"version https://git-lfs": (
        "is a Git LFS pointer, not the file itself. Run `git lfs pull` in its repository."
    ),
    f"{_PAGE}|{_SERVER_ERROR}|{_JSON}".encode(): (
        "is HTML, JSON or a server's error, probably saved in place of the download. Look at it, "
        "and download the file again. If it is part of a model, name the model's folder."
    ),
    rb"\xff\xfe|\xfe\xff": 'is UTF-16 text. Pass encoding="utf-16" (--encoding utf-16).',
    rb"\x93NUMPY|ARROW1|\x89HDF|SQLite format|%PDF": (
        "is a NumPy array, or another library's table or document. Load it with that library, "
        "and call wordvane.Vectors(words, matrix)."
    ),
    _FLORET: (
        "is a floret table, whose rows are hashes and not words. Load the .vec or .bin file that "
        "floret saved beside it, or use it in spaCy."
    ),
}


def identify(entry: Entry) -> str | None:
    """The name of the file's format, or None if it holds no vectors."""
    head = entry.head
    if head.startswith(FASTTEXT_SIGNATURE) or _is_unsigned_fasttext(head):
        return "fasttext"
    if head[4:9] == b"\x00\x00\x00\x00{":
        return "native"
    if head.startswith(b"PAR1\x15"):
        return "parquet"
    spaced = _identify_rows(head)
    if spaced in (None, "glove") and b"\x00" not in head[:64] and csv_layout(head):
        return "csv"
    return spaced


def _identify_rows(head: bytes) -> str | None:
    rows = first_rows(head)
    if not rows or _is_integer_list(rows) or re.match(_FLORET, head):
        return None
    if promised := header(rows[0]):
        return "word2vec-text" if _are_text(rows[1:], promised[1], head) else "word2vec-binary"
    rows = rows[1:] if names_the_columns(rows) else rows
    width = usual_width(rows, labelled=True)
    fitting = [row for row in rows if count_numbers(row) >= width and len(row) > width]
    # Sentences, and scored pairs of words, may end in a number too.
    is_prose = width < 3 and 2 * sum(len(row) > width + 1 for row in fitting) > len(fitting)
    if width == 0 or 2 * len(fitting) < len(rows) or is_prose:
        return None
    is_bare = all(count_numbers(row) == len(row) for row in rows[:5])
    if is_bare and are_values([row[0] for row in rows], tabs=b"\t" in head):
        return "projector"
    return "glove"


def refusal(entry: Entry) -> WordvaneError:
    """What a file that `identify` does not know is, with the remedy."""
    for pattern, verdict in _LOOKALIKES.items():
        if re.match(pattern, entry.head):
            return WordvaneError(f"{entry.name} {verdict}")
    if _is_integer_list(first_rows(entry.head)):
        verdict = "lists words with counts or classes, not vectors. Name the vector file."
    elif re.search(rb"[\x00-\x08]", entry.head):
        verdict = (
            "is binary, but not in word2vec's, fastText's or wordvane's format. If GloVe wrote "
            "it, it has no words: load GloVe's text output instead."
        )
    else:
        start = entry.head.lstrip().partition(b"\n")[0][:40].decode(errors="replace")
        verdict = (
            f"is text, but its lines are not a word followed by plain numbers: it begins "
            f"{start!r}. If it is a corpus, make vectors from it with `wordvane train`."
        )
    return WordvaneError(f"{entry.name} {verdict}")


def header(row: Row) -> tuple[int, int] | None:
    """The count and dimensions in word2vec's first line."""
    if len(row) == 2 and all(field.isdigit() and len(field) < 30 for field in row):
        return int(row[0]), int(row[1])
    return None


def names_the_columns(rows: list[Row]) -> bool:
    """Whether the first row heads a table: pandas's `0 1 2`, R's `"V1" "V2"`, or `word x y`.

    Two names may also stand over a key and its whole vector.
    """
    first = rows[0]
    if len(rows) < 2 or len(rows[1]) < 3 or len(first) not in (2, len(rows[1]) - 1, len(rows[1])):
        return False
    counting = [b"%d" % number for number in range(len(first))]
    is_counting = len(first) > 2 and (first == counting or first[1:] == counting[:-1])
    return is_counting or not any(count_numbers([field]) for field in first[1:])


def are_values(first_column: list[bytes], *, tabs: bool) -> bool:
    """Whether a column holds a matrix's values, and not words or codes such as `250.01`."""
    if count_numbers(first_column) < len(first_column):
        return False
    decimals = [field for field in first_column if re.search(rb"[.,]|e-", field)]
    telling = tabs or any(re.match(rb"-|\d[.,]\d{4}", field) for field in decimals)
    return telling and 2 * len(decimals) > len(first_column)


def _are_text(rows: list[Row], dim: int, head: bytes) -> bool:
    # Raw floats can spell one number and a line feed by chance, but hardly two.
    if any(len(row) > 2 and count_numbers(row[:-1]) and count_numbers(row) for row in rows[:5]):
        return True
    if dim == 1:
        return bool(rows) and all(len(row) > 1 and count_numbers(row) for row in rows)
    return head.isascii() and not re.search(rb"[\x00-\x08]", head)


def _is_integer_list(rows: list[Row]) -> bool:
    """word2vec's and GloVe's vocabulary files are `word count` lines."""
    pairs = [row for row in rows if len(row) == 2 and row[1].isdigit()]
    return len(pairs) == len(rows) > 0 and not (
        header(rows[0]) and (len(rows) == 1 or rows[0][1] == b"1")
    )


def _is_unsigned_fasttext(head: bytes) -> bool:
    """The oldest models begin with their settings."""
    if len(head) < 68:
        return False
    dim, *_, loss, model, _, _, _, _ = struct.unpack_from("<12i", head)
    size, words, labels = struct.unpack_from("<3i", head, 56)
    return dim > 0 and 1 <= loss <= 4 and 1 <= model <= 3 and 0 < size == words + labels
