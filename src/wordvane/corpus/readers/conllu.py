"""Treebanks in CoNLL-U: a line for each word, and a blank line after each sentence."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any

from wordvane.errors import WordvaneError
from wordvane.inputs.tables.columns import find_column
from wordvane.io.archives import Entry
from wordvane.io.decoding import Decoding, opening, suffix

_FIELDS = ("id", "form", "lemma", "upos", "xpos", "feats", "head", "deprel", "deps", "misc")
_OPENING = re.compile(r"(#.*\n)*1(-\d+)?(\t[^\t\n]+){5}\t(\d+|_)(\t[^\t\n]+){3}\n")
_COMMENT = re.compile(r"#\s*([^=]+?)\s*=\s*(.*?)\s*")


def is_conllu(entry: Entry, decoding: Decoding) -> bool:
    return suffix(entry.name) == ".conllu" or bool(_OPENING.match(opening(entry, decoding)))


def sentences(lines: Iterable[str], name: str, column: Any) -> Iterator[dict[str, str]]:
    """A record for each sentence: the words' `column` as one text, and the comments' fields."""
    place = find_column(_FIELDS, "form" if column == "text" else column, name)
    words: list[str] = []
    comments: dict[str, str] = {}
    for number, line in enumerate(chain(lines, [""]), 1):
        cells = line.rstrip("\n").split("\t")
        if line.startswith("#"):
            if (comment := _COMMENT.fullmatch(line)) and comment[1] != "text":
                comments[comment[1]] = comment[2]
        elif not line.strip():
            if words:
                yield comments | {column: " ".join(words)}
                # What is said of a document or paragraph holds until the next one.
                words, comments = [], {k: v for k, v in comments.items() if k.startswith("new")}
        elif len(cells) != len(_FIELDS):
            raise WordvaneError(
                f"{name}, line {number}, has {len(cells)} fields, and CoNLL-U has 10 with tabs "
                "between them. Mend that line."
            )
        elif cells[0].isdecimal() and cells[place] != "_":  # 1-2 and 1.1 are no words of their own.
            words.append(cells[place])
