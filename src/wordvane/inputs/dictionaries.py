"""Dictionaries: lists of words and stems, each under its category's name."""

from collections.abc import Mapping
from typing import Any

from wordvane.errors import WordvaneError, quoted
from wordvane.inputs.category_tables import table_categories
from wordvane.inputs.dictionary_files import Categories
from wordvane.inputs.tables.kinds import is_table, is_table_path
from wordvane.inputs.tables.untyped import Cells
from wordvane.inputs.word_tables import listed_words, read_list
from wordvane.inputs.words import as_words, is_path
from wordvane.util.results import Result


def as_dictionary(
    source: Any,
    name: str = "dictionary",
    *,
    unnamed: str = "",
    encoding: str | None = None,
) -> Categories:
    """Each category's entries, from a mapping, a file or a table. Stems are left as they are.

    Words without a category stand under `unnamed`.
    """
    if isinstance(source, Mapping):
        found = _mapped(source, name, encoding)
    elif is_path(source) or (is_table(source) and not isinstance(source, Result)):
        found = _stored(source, encoding or "utf-8")
    else:
        found = {"": as_words(source, name)}
    categories = {
        category or unnamed: list(dict.fromkeys(filter(None, map(str.strip, words))))
        for category, words in found.items()
    }
    if empty := [category for category, words in categories.items() if not words]:
        where = f" for {quoted(empty)}" if any(empty) else ""
        raise WordvaneError(f"{name} has no words{where}. Give it at least one.")
    if not categories:
        raise WordvaneError(f"{name} has no words. Give it at least one.")
    return categories


def _mapped(source: Mapping[Any, Any], name: str, encoding: str | None) -> Categories:
    """A mapping's lists. The name of a list within a list is joined to that of the outer one."""
    categories: Categories = {}
    for key, value in source.items():
        if isinstance(value, int | float):
            raise WordvaneError(
                f"{name} must map each name to its words, but has the number {value} for {key!r}. "
                f"Write {{{key!r}: [...]}}, or give list(mapping) if its keys are the words."
            )
        inner = as_dictionary(value, f"{name}[{key!r}]", encoding=encoding)
        is_one = len(inner) == 1 and not isinstance(value, Mapping)
        for category, words in inner.items():
            categories[str(key) if is_one or not category else f"{key}.{category}"] = words
    return categories


def _stored(source: Any, encoding: str) -> Categories:
    found = read_list(source, encoding)
    if not isinstance(found, Cells):
        return found
    is_sheet = not is_path(source) or is_table_path(source)
    return table_categories(found, is_sheet) or {"": listed_words(found)}
