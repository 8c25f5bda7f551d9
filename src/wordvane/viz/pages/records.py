"""Vectors' metadata as the lines of a table that a person can read."""

from collections.abc import Iterator, Mapping
from typing import Any

_ITEMS_LISTED = 12


def lines(record: Mapping[str, Any], within: str = "") -> Iterator[tuple[str, str]]:
    """Each fact's name and text. A record of plain values takes one line."""
    for key, value in record.items():
        name = f"{within}{_spaced(key)}"
        if within and isinstance(value, Mapping) and "name" in value:
            value = value["name"]  # such as a concept, whose lists would fill a page
        if isinstance(value, Mapping) and any(isinstance(v, Mapping) for v in value.values()):
            yield from lines(value, f"{name}: ")
        elif text := _text(value):
            yield name, text


def _text(value: Any) -> str:
    if isinstance(value, Mapping):
        named = ((_spaced(key), _text(item)) for key, item in value.items())
        return "; ".join(f"{name}: {text}" for name, text in named if text)
    if isinstance(value, list | tuple):
        items = list(map(_item, value))
        if len(items) > _ITEMS_LISTED:
            return f"{', '.join(items[:5])}, …, {items[-1]} ({len(items):,} in all)"
        return ", ".join(items)
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, float):
        return f"{value:.6g}"
    return "" if value is None else str(value)


def _item(value: Any) -> str:
    """One of a list's items, such as a pair of words."""
    if isinstance(value, Mapping):
        value = value.get("words", value)
    return " / ".join(map(_text, value)) if isinstance(value, list | tuple) else _text(value)


def _spaced(key: object) -> str:
    return str(key).replace("_", " ")
