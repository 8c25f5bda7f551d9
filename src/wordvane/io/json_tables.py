"""Small tables that were saved as JSON or JSON Lines, or pasted as a Python list."""

import ast
import json
import re
from itertools import zip_longest
from pathlib import Path
from typing import Any

from wordvane.errors import WordvaneError
from wordvane.io.columns import Cells
from wordvane.io.files import PathLike

SUFFIXES = (".json", ".jsonl", ".ndjson")


def parse_json(path: PathLike, text: str) -> Any:
    """The value in a file's text, or a list of its lines' values. None for other kinds of text."""
    text = re.sub(r"(?m)^ *(```|//|#).*", "", text)  # Markdown fences and comments
    is_named = Path(path).suffix.lower() in SUFFIXES
    if not is_named and not text.lstrip().startswith(("[", "{")):
        return None
    try:
        return json.loads(text)
    except (ValueError, RecursionError) as error:
        fault = error
    for parse in (_json_lines, ast.literal_eval):
        try:
            return parse(text.strip())
        except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            continue
    if is_named:
        raise WordvaneError(f"{path} is not valid JSON: {fault}.")
    return None


def json_table(path: PathLike, value: Any) -> tuple[list[str] | None, Cells]:
    """The header, if there is one, and the rows of a list, of records, or of named columns."""
    header = None
    if isinstance(value, dict) and "data" in value and {"columns", "schema"} & set(value):
        header, value = value.get("columns"), value["data"]  # pandas' "split" and "table"
    if isinstance(value, dict):
        if any(isinstance(each, dict) for each in value.values()) and "0" in value:
            value = list(value.values())  # pandas' "index"
        elif nested := {k: v for k, v in value.items() if isinstance(v, list | dict)}:
            columns = (v.values() if isinstance(v, dict) else v for v in nested.values())
            header, value = list(nested), list(zip_longest(*columns))
        else:
            value = list(value.items())
    if not isinstance(value, list | tuple):
        value = sorted(value, key=str) if isinstance(value, set) else [value]
    if value and all(isinstance(each, dict) for each in value):
        header = list(dict.fromkeys(key for each in value for key in each))
        value = [[each.get(key) for key in header] for each in value]
    rows = [each if isinstance(each, list | tuple) else [each] for each in value]
    if nested_cells := [c for row in rows for c in row if isinstance(c, list | tuple | dict)]:
        raise WordvaneError(
            f"{path} is nested too deeply for a list or table: {nested_cells[0]!r:.60}. "
            'Save one list, such as ["cat", "dog"].'
        )
    cells = [["" if cell is None else str(cell) for cell in row] for row in rows]
    return header and list(map(str, header)), cells


def _json_lines(text: str) -> list[Any]:
    return [json.loads(line) for line in text.split("\n") if line.strip()]
