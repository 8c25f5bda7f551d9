"""Knowing wordvane's own results, so that those left in a folder of texts are not trained on."""

import re
from pathlib import PurePath

from wordvane.io.archives import Entry
from wordvane.io.decoding import suffix

_HEADER = re.compile(rb"\d+ \d+ ?\r?\n")
_NUMBER = rb"-?\d+(?:\.\d+)?(?:e[-+]?\d+)?"
_VECTOR_ROW = re.compile(rb"[^ \t]+(?:[ \t]%b)+\s*" % _NUMBER)
_SIGNATURES = re.compile(
    rb'(?s).{4}\0{4}\{"'  # safetensors: vectors, checkpoints and saved corpora
    rb'|.{0,600}<meta name="generator" content="wordvane'
    rb"|<\?xml.{0,400}<svg "
)


def is_output(entry: Entry) -> bool:
    """Whether a file holds vectors, a checkpoint, a study, a saved corpus, a page or a plot."""
    name, head = PurePath(entry.name).name, entry.head
    return bool(
        _SIGNATURES.match(head)
        or _is_vector_text(head)
        or (suffix(name) == ".bin" and _HEADER.match(head))
        or (name == "lock" and len(head) < 100)
        or (name == "study.json" and b"the corpus's hash" in head)
        or (name.endswith("_metadata.tsv") and b"\t" not in head.replace(b"word\t", b"", 1)[:20])
    )


def _is_vector_text(head: bytes) -> bool:
    lines = head.split(b"\n", 6)[:-1]
    rows = lines[1:] if _HEADER.match(head) else lines
    has_fractions = sum(row.count(b".") for row in rows) > len(rows) * (len(rows) == len(lines))
    is_even = len({len(row.split()) for row in rows}) == 1
    return has_fractions and is_even and all(map(_VECTOR_ROW.fullmatch, rows))
