"""Lists of words, from whatever holds them, and the stems in them."""

import numbers
import os
import re
from collections.abc import Iterator, Mapping, Sequence, Set, ValuesView
from typing import Any

from wordvane.errors import WordvaneError
from wordvane.inputs.tables.arrays import column_values
from wordvane.inputs.tables.kinds import is_column, is_table, is_table_path
from wordvane.util.results import Result, TabularResult

_LIST_SUFFIX = re.compile(r".\.(txt|dicx?|cat|ya?ml|lst)(\.(gz|bz2|xz|zst))?$", re.I)


def as_words(
    source: Any,
    name: str = "words",
    *,
    prefer: Sequence[str] = (),
    vocabulary: Sequence[str] | None = None,
    case: str = "auto",
    stems: bool = True,
    phrases: bool = False,
    repeats: bool = False,
    encoding: str | None = None,
) -> list[str]:
    """The words of a list, of `"a,b"`, of a file, or of one column of a table or result.

    `name` is the caller's argument, for messages.
    `prefer` has headings to try before the usual ones. A `vocabulary` expands `stems`, and settles
    which column is meant. A list keeps its repeats, and a file or table does with `repeats`.
    With `phrases`, a file's lone line is not split at its spaces.
    """
    if isinstance(source, Result):
        rows = result_rows(source, name, ["neighbor"], ["item"], ["word"], ["phrase"])
        # A proposed dictionary also has its seeds, which are no rows.
        source = list(dict.fromkeys([*getattr(source, "seeds", ()), *(word for (word,) in rows)]))
    elif isinstance(source, str) and ("," in source or is_path(source)):
        if source in (vocabulary or ()):
            source = [source]
        elif not is_path(source):
            source = [word for part in source.split(",") if (word := part.strip())] or [source]
    if is_path(source) or is_table(source):
        from wordvane.inputs.word_tables import stored_words  # A plain list waits for no reader.

        words = stored_words(source, prefer, vocabulary or (), phrases, encoding or "utf-8")
        words = words if repeats else list(dict.fromkeys(words))
    else:
        words = as_tokens(source, name)
    return expand_stems(words, vocabulary, case) if vocabulary and stems else words


def as_tokens(source: Any, name: str = "words") -> list[str]:
    """The words of a list, exactly as they are. A string is one word, whatever is in it."""
    if isinstance(source, str | numbers.Integral):
        return [as_word(source)]
    listed = as_list(source)
    if listed is None:
        raise refusal(source, name, "words")
    kinds = set(map(type, listed))
    if kinds == {int}:
        listed = list(map(str, listed))
    elif kinds != {str}:  # A list of neighbours stands for their words.
        listed = [as_word(getattr(each, "word", each)) for each in listed]
    return sorted(listed) if isinstance(source, set | frozenset) else listed


def as_word(word: object) -> str:
    """A word, or an integer id as its decimal string."""
    if isinstance(word, str):
        return str(word)
    if isinstance(word, numbers.Integral) and not isinstance(word, bool):
        return str(int(word))
    raise WordvaneError(f"A word must be a string or an integer id, not {word!r:.80}.")


def as_list(source: Any) -> list[Any] | None:
    """The items of a list, set, generator, array or column. None for all that merely iterates."""
    if isinstance(source, list | tuple | Iterator | Set | ValuesView):
        return list(source)
    if is_column(source):
        values = [value for value in column_values(source) if value is not None]
        # pandas turns a column of ids into floats if it has a gap.
        return [int(v) if isinstance(v, float) and v.is_integer() else v for v in values]
    if isinstance(source, str | bytes | Result) or is_table(source):
        return None
    if getattr(source, "ndim", 0) and hasattr(source, "tolist"):
        return list(source.tolist())
    return list(source) if isinstance(source, Sequence) else None


def is_path(source: Any) -> bool:
    """Whether this names a file. A bare word does not, even if a file has that name."""
    if not isinstance(source, str):
        return isinstance(source, os.PathLike)
    if re.search(r"[./\\]", source) and os.path.isfile(os.path.expanduser(source)):
        return True
    return "," not in source and bool(_LIST_SUFFIX.search(source) or is_table_path(source))


def refusal(source: Any, name: str, wanted: str) -> WordvaneError:
    """The error for a source that does not hold the `wanted` kind of thing."""
    kind, cure = type(source).__name__, "Give a list, a file or a table"
    if isinstance(source, Mapping):
        kind, cure = "a mapping", "Give one of its values, or list(mapping) for its keys"
    elif hasattr(source, "words") and not isinstance(source, Result) and wanted == "words":
        cure = "To mean all of its words, give its .words"
    return WordvaneError(f"{name} must be {wanted}, not {kind}. {cure}.")


def expand_stems(words: list[str], vocabulary: Sequence[str], case: str = "auto") -> list[str]:
    """The words, with each stem such as `kind*` replaced by the vocabulary's words that begin so.

    A stem that matches nothing stays, and so is reported as missing.
    """
    stems = stems_in(words, vocabulary, case)
    return with_stems_replaced(words, stems) if stems else words


def with_stems_replaced(words: list[str], stems: dict[str, list[str]]) -> list[str]:
    """The words, with what `stems_in` found. A stem adds no word that the list has already."""
    seen, expanded = set(words), []
    for word in words:
        expanded += [each for each in stems[word] if each not in seen] if word in stems else [word]
        seen.update(stems.get(word, ()))
    return expanded


def stems_in(
    words: list[str], vocabulary: Sequence[str], case: str = "auto"
) -> dict[str, list[str]]:
    """The vocabulary's words for each stem that has any. A key that ends in * is no stem."""
    if "*" not in "".join(words):
        return {}
    stems = {word for word in words if word[-1:] == "*" and word.strip("*")}.difference(vocabulary)
    beginnings: dict[str, list[str]] = {}
    for stem in stems:
        beginnings.setdefault(stem[:-1].lower(), []).append(stem)
    lengths = sorted(set(map(len, beginnings)))
    found: dict[str, list[str]] = {word: [] for word in words if word in stems}
    for word in vocabulary:
        lowered = word.lower()
        for length in lengths:
            for stem in beginnings.get(lowered[:length], ()) if length <= len(lowered) else ():
                found[stem].append(word)
    if case != "fold":
        for stem, matches in found.items():
            found[stem] = [word for word in matches if word.startswith(stem[:-1])]
            if case == "auto" and not found[stem]:
                found[stem] = [word for word in matches if word.startswith(stem[:-1].lower())]
    return {stem: matches for stem, matches in found.items() if matches}


def result_rows(result: Result, name: str, *choices: list[str]) -> list[list[str]]:
    """A result's cells under the first of some sets of headings that it has.

    Its other columns hold labels, such as terms and levels, which must not be taken for words.
    Nor do passages stand for their keyword, or differences for the two labels that they compare.
    """
    rows = result.rows() if isinstance(result, TabularResult) else []
    columns = set(rows[0]) if rows and not {"before", "difference"} & set(rows[0]) else set()
    if not (headings := next(filter(columns.issuperset, choices), None)):
        raise refusal(result, name, "words" if len(choices[0]) == 1 else "pairs of words")
    return [[row[heading] for heading in headings] for row in rows]
