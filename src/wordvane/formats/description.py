"""What a vector file holds, as `wordvane info` prints it."""

import dataclasses
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from wordvane.errors import quoted
from wordvane.util.results import Result
from wordvane.vectors.core import Vectors, stored_data_of
from wordvane.vectors.subwords import CharacterNgrams, Subwords
from wordvane.vectors.vocabulary import is_alphabetical

_WORDS_SHOWN = 10


@dataclasses.dataclass(frozen=True, repr=False)
class Description(Result):
    format: str
    words: int
    dim: int
    dtype: str
    first_words: list[str]
    alphabetical: bool
    capitals: bool
    lengths: dict[str, float]  # the least, median and greatest of the vectors' lengths
    zero_vectors: int
    counts: dict[str, int] | None  # the total, least and greatest of the words' frequencies
    context: bool
    subwords: dict[str, Any] | None
    phrases: int
    metadata: dict[str, Any]

    def summary(self) -> str:
        lines = [(name, text) for name, text in self._lines() if text]
        width = max(len(name) for name, _ in lines)
        return "\n".join(f"{name:{width}}  {text}" for name, text in lines)

    def _lines(self) -> Iterator[tuple[str, str]]:
        order = ", in alphabetical order" if self.alphabetical else ""
        yield "format", self.format
        yield "words", f"{self.words:,}, {'with' if self.capitals else 'no'} capitals{order}"
        yield "dimensions", str(self.dim)
        yield "stored as", "" if self.dtype == "float32" else self.dtype
        yield "first words", quoted(self.first_words, _WORDS_SHOWN)
        yield "lengths", _text(self.lengths)
        yield "zero vectors", f"{self.zero_vectors:,}" if self.zero_vectors else ""
        yield "counts", _text(self.counts) or "none"
        yield "context", "kept" if self.context else ""
        yield "subwords", _text(self.subwords)
        yield "phrases", f"{self.phrases:,}" if self.phrases else ""
        for name, text in metadata_lines(self.metadata):
            is_own_source = name == "source" and text.endswith(f"format {self.format}")
            yield name, "" if is_own_source else text


def describe(vectors: Vectors, format: str) -> Description:
    data = stored_data_of(vectors)
    norms, counts = data.norms, None
    if data.counts is not None:
        figures = data.counts.sum(), data.counts.min(), data.counts.max()
        counts = dict(zip(("total", "least", "greatest"), map(int, figures), strict=True))
    lengths = np.quantile(norms, [0, 0.5, 1]).tolist()
    return Description(
        format=format,
        words=len(vectors),
        dim=vectors.dim,
        dtype=data.matrix.dtype.name,
        first_words=list(vectors.words[:_WORDS_SHOWN]),
        alphabetical=is_alphabetical(vectors.words[:: 1 + len(vectors) // 1000]),
        capitals=data.vocabulary.has_capitals,
        lengths=dict(zip(("least", "median", "greatest"), lengths, strict=True)),
        zero_vectors=int((norms == 0).sum()),
        counts=counts,
        context=data.context is not None,
        subwords=_describe_subwords(data.subwords) if data.subwords else None,
        phrases=sum(map(len, data.phrases.passes)) if data.phrases else 0,
        metadata=vectors.metadata,
    )


def _describe_subwords(pieces: Subwords) -> dict[str, Any]:
    if isinstance(pieces, CharacterNgrams):
        return {name: getattr(pieces, name) for name in ("min_n", "max_n", "buckets")}
    return {"pieces": len(pieces.table)}


def metadata_lines(record: Mapping[str, Any], within: str = "") -> Iterator[tuple[str, str]]:
    """Each fact's name and text, for a person to read. A record of plain values takes one line."""
    for key, value in record.items():
        name = within + str(key).replace("_", " ")
        if within and isinstance(value, Mapping) and "name" in value:
            value = value["name"]  # such as a concept, whose lists would fill a page
        if isinstance(value, Mapping) and any(isinstance(v, Mapping) for v in value.values()):
            yield from metadata_lines(value, f"{name}: ")
        elif text := _text(value):
            yield name, text


def _text(value: Any, *, inner: bool = False) -> str:
    """Any metadata on one line. `--json` has what this leaves out of long lists."""
    if isinstance(value, Mapping):
        known = ((key, _text(item, inner=True)) for key, item in value.items())
        text = ", ".join(f"{key} {item}" for key, item in known if item)
    elif isinstance(value, list | tuple):
        items = [_text(item, inner=True) for item in value]
        text = ", ".join(items)
        if len(items) > _WORDS_SHOWN:
            text = f"{', '.join(items[:3])}, …, {items[-1]} ({len(items):,} in all)"
    elif isinstance(value, bool):
        return "yes" if value else "no"
    elif isinstance(value, int | float):
        return f"{value:,}" if isinstance(value, int) else f"{value:.4g}"
    else:
        word = "" if value is None else str(value).replace("\n", "\\n")
        return f"{word[:12]}…" if len(word) > 60 and word.isalnum() else word  # a hash
    return f"({text})" if inner and text else text
