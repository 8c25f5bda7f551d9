"""What a vector file holds, as `wordvane info` prints it."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from wordvane.errors import quoted
from wordvane.vectors.core import Vectors, stored_data_of
from wordvane.vectors.subwords import CharacterNgrams
from wordvane.vectors.vocabulary import is_alphabetical

_WORDS_SHOWN = 10


def describe(vectors: Vectors, format: str) -> dict[str, Any]:
    data = stored_data_of(vectors)
    least, median, greatest = np.quantile(data.norms, [0, 0.5, 1]).tolist()
    counts, subwords = None, None
    if (uses := data.counts) is not None:
        counts = {"total": int(uses.sum()), "least": int(uses.min()), "greatest": int(uses.max())}
    if isinstance(pieces := data.subwords, CharacterNgrams):
        subwords = {"min_n": pieces.min_n, "max_n": pieces.max_n, "buckets": pieces.buckets}
    elif pieces:
        subwords = {"pieces": len(pieces.table)}
    return {
        "format": format,
        "words": len(vectors),
        "dim": vectors.dim,
        "dtype": data.matrix.dtype.name,
        "first_words": vectors.words[:_WORDS_SHOWN],
        "alphabetical": is_alphabetical(vectors.words[:: 1 + len(vectors) // 1000]),
        "capitals": data.vocabulary.has_capitals,
        "lengths": {"least": least, "median": median, "greatest": greatest},
        "zero_vectors": int((data.norms == 0).sum()),
        "counts": counts,
        "context": data.context is not None,
        "subwords": subwords,
        "phrases": sum(map(len, data.phrases.passes)) if data.phrases else 0,
        "metadata": vectors.metadata,
    }


def description_text(facts: Mapping[str, Any]) -> str:
    """What `describe` found, for a person, without the parts that the vectors lack."""
    capitals = "with capitals" if facts["capitals"] else "no capitals"
    order = ", in alphabetical order" if facts["alphabetical"] else ""
    shown = {
        "format": facts["format"],
        "words": f"{facts['words']:,}, {capitals}{order}",
        "dimensions": facts["dim"],
        "stored as": None if facts["dtype"] == "float32" else facts["dtype"],
        "first words": quoted(facts["first_words"], _WORDS_SHOWN),
        "lengths": facts["lengths"],
        "counts": facts["counts"] or "none",
    }
    shown |= {key: facts[key] or None for key in ("zero_vectors", "context", "subwords", "phrases")}
    lines = [*metadata_lines(shown), *metadata_lines(facts["metadata"])]
    width = max(len(name) for name, _ in lines)
    return "\n".join(f"{name:{width}}  {text}" for name, text in lines)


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
