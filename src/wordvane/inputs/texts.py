"""Texts as they were written: from a list, a column, a table, a file or a folder."""

import os
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from wordvane import inputs
from wordvane.errors import WordvaneError, quoted, warn
from wordvane.inputs.tables.cells import NO_TEXT
from wordvane.inputs.words import as_tokens
from wordvane.io.decoding import Decoding, checked_decoding, is_binary, text_lines
from wordvane.io.files import PathLike
from wordvane.util.results import Result

Text = str | Sequence[str]  # a string, or its tokens

PASSAGE_KEYS = ("before", "word", "after")


def as_texts(source: Any, *, column: str | int | None = None) -> Iterable[Text]:
    """The strings or token lists of a list, an array, a column or a table in memory.

    A missing cell is `""`. What can be iterated only once is not read ahead.
    """
    if isinstance(source, list) and column is None and set(map(type, source)) <= {str}:
        return source
    if inputs.is_table(source) or (isinstance(source, Mapping) and column is not None):
        table = inputs.as_table(source, columns=None if column is None else [column], text=True)
        source = _texts_in(table, isinstance(source, Result))
    elif column is not None:
        raise WordvaneError("column is for a table. These are texts already, so leave it out.")
    elif inputs.is_column(source):
        source = inputs.column_values(source)
    elif isinstance(source, np.ndarray) and source.ndim == 2 and source.dtype.kind in "OUT":
        source = _rows_of(np.asarray(source))
    # These can be iterated too, and give letters, keys or a vocabulary.
    is_other = isinstance(source, str | bytes | Mapping | Result) or hasattr(source, "words")
    if is_other or not isinstance(source, Iterable):
        raise WordvaneError(
            "Give a list of texts or of token lists, or one column of a table, not "
            f"{type(source).__name__}."
        )
    return map(_as_text, source)


def read_texts(
    path: PathLike, *, column: str | int | None = None, keep: Sequence[str] = (), **options: Any
) -> tuple[list[Text], dict[str, Any]]:
    """A text for each row of a table, line of a file or file of a folder, and columns beside them.

    `keep` names a table's columns, or is `["all"]`. `options` are those of `as_table`.
    """
    if column is None and not inputs.is_table_path(path):
        decoding = checked_decoding(
            options.pop("encoding", "utf-8"), options.pop("errors", "strict")
        )
        if keep or any(option is not None for option in options.values()):
            raise WordvaneError(f"{path} is read as plain text. For a table, give --column too.")
        return _read_plain(path, decoding)
    is_whole = column is None or "all" in keep
    named = None if is_whole else list(dict.fromkeys([column, *keep]))
    table = inputs.as_table(path, columns=named, text=[column or 1], as_written=True, **options)
    names = table.column_names
    at = 0 if named or (column is None and len(names) == 1) else inputs.find_column(names, column)
    kept = names if "all" in keep or column in keep else names[1:]
    texts = ["" if isinstance(x, str) and x in NO_TEXT else x for x in as_texts(table.column(at))]
    return texts, {name: table[name] for name in kept}


def _read_plain(path: PathLike, decoding: Decoding) -> tuple[list[Text], dict[str, Any]]:
    from wordvane.inputs.tables.files import entries, is_table_file

    texts, names, skipped = list[Text](), [], list[str]()
    for entry, is_named in entries([path], skipped, of_tables=False):
        if is_table_file(entry, decoding):
            raise WordvaneError(f"{entry.name} is a table. Name its text with --column (column=).")
        if is_binary(entry, decoding.encoding):
            skipped.append(entry.name)
        elif is_named:
            texts += "".join(text_lines(entry, decoding)).rstrip().split("\n")
        else:
            texts.append("".join(text_lines(entry, decoding)))
            names.append(entry.member or os.path.relpath(entry.name, os.path.expanduser(path)))
    if not any(texts):
        raise WordvaneError(f"{path} holds no text.")
    if skipped := [name for name in skipped if not os.path.basename(name).startswith(".")]:
        warn(f"Left out, as they are not plain text: {quoted(skipped, 5)}.")
    return texts, {"file": [name.replace(os.sep, "/") for name in names]} if names else {}


def _texts_in(table: Any, is_result: bool) -> list[Any]:
    if is_result and set(PASSAGE_KEYS) <= set(table.column_names):
        parts = zip(*(table[name].to_pylist() for name in PASSAGE_KEYS), strict=True)
        return [" ".join(part).strip() for part in parts]
    if table.num_columns != 1:
        raise WordvaneError(
            'Give one column of the table, such as table["text"]. '
            f"It has {quoted(table.column_names)}."
        )
    return inputs.column_values(table.column(0))


def _rows_of(array: Any) -> Any:
    """A lone column, as a ColumnTransformer passes it, or rows that are lists of tokens."""
    if array.shape[1] == 1:
        return array[:, 0]
    if any(2 * sum(" " in str(cell) for cell in cells) > len(cells) for cells in array[:100].T):
        raise WordvaneError(f"This array has {array.shape[1]} columns of texts. Give one of them.")
    return array


def _as_text(value: Any) -> Text:
    if isinstance(value, str):
        return value
    if isinstance(value, Iterable) and not isinstance(value, bytes):
        return as_tokens(value, "A text")
    if str(value) in ("None", "nan", "<NA>"):
        return ""
    raise WordvaneError(
        f"Each text must be a string or a list of tokens, not {value!r:.40}. "
        "For one list of tokens, write [tokens]."
    )
