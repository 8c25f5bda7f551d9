"""What a table, a word list or a pair is. Every feature and command takes them through here."""

import importlib
from typing import TYPE_CHECKING, Any

from wordvane.inputs.tables.arrays import column_values as column_values
from wordvane.inputs.tables.arrays import levels as levels
from wordvane.inputs.tables.cells import as_number as as_number
from wordvane.inputs.tables.columns import find_column as find_column
from wordvane.inputs.tables.kinds import is_column as is_column
from wordvane.inputs.tables.kinds import is_table as is_table
from wordvane.inputs.tables.kinds import is_table_path as is_table_path
from wordvane.inputs.words import as_tokens as as_tokens
from wordvane.inputs.words import as_words as as_words
from wordvane.inputs.words import expand_stems as expand_stems

if TYPE_CHECKING:
    from wordvane.inputs.dictionaries import as_dictionary as as_dictionary
    from wordvane.inputs.pairs import as_pairs as as_pairs
    from wordvane.inputs.ratings import as_ratings as as_ratings
    from wordvane.inputs.tables.reading import as_table as as_table
    from wordvane.inputs.tables.reading import read_cells as read_cells

# Imported on first use, so that a plain word list waits for none of the readers.
_READERS = {
    "as_dictionary": "dictionaries",
    "as_pairs": "pairs",
    "as_ratings": "ratings",
    "as_table": "tables.reading",
    "read_cells": "tables.reading",
}


def __getattr__(name: str) -> Any:
    if name not in _READERS:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(f"{__name__}.{_READERS[name]}"), name)
