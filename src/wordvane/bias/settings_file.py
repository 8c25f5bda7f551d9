"""The TOML or JSON files in which users define tests and concepts."""

import re
import tomllib
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from wordvane.errors import WordvaneError, quoted
from wordvane.inputs.tables.records import parse_json
from wordvane.io.files import PathLike, read_text

BUILT_IN = Path(__file__).with_name("data")


class SettingError(WordvaneError):
    """A bad value. `key` names its setting, so that the error can give the line in the file."""

    def __init__(self, key: str, message: str) -> None:
        super().__init__(key, message)
        self.key, self.message = key, message

    def __str__(self) -> str:
        return self.message


@contextmanager
def settings_table(path: PathLike) -> Iterator[dict[str, Any]]:
    """Yield a file's table. Errors in the block gain the file's name and, if known, the line."""
    text = read_text(path)
    table = parse_json(str(path), text)
    try:
        table = table if isinstance(table, dict) else tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        raise WordvaneError(
            f'{path} is not valid TOML: {error}. Write lists as ["one", "two"], '
            "with straight quotation marks and commas."
        ) from error
    try:
        yield table
    except SettingError as error:
        key = re.compile(rf'[\s\["]*{re.escape(error.key)}["\s]*[=\]]', re.IGNORECASE)
        lines = [number for number, line in enumerate(text.split("\n"), 1) if key.match(line)]
        place = f", line {lines[0]}" if len(lines) == 1 else ""
        raise WordvaneError(f"{path}{place}: {error}") from error
    except WordvaneError as error:
        raise WordvaneError(f"{path}: {error}") from error


def known_keys(table: dict[str, Any], keys: Collection[str]) -> dict[str, Any]:
    """The table with its keys in lower case. A misspelt key is an error."""
    settings: dict[str, Any] = {}
    for key, value in table.items():
        if key.lower() not in keys:
            raise SettingError(key, f"{key!r} is not a setting. Use {quoted(keys, 20)}.")
        if key.lower() in settings:
            raise SettingError(key, f"{key!r} is given twice.")
        settings[key.lower()] = value
    return settings


def word_list(key: str, value: object) -> list[Any]:
    """`value`, if it is a list of words."""
    if not isinstance(value, list) or any(type(word) not in (str, int) for word in value):
        raise SettingError(key, f'{key} must be a list of words, such as {key} = ["one", "two"].')
    return value


def text_setting(key: str, value: object) -> str:
    if not isinstance(value, str):
        raise SettingError(key, f"{key} must be text, not {value!r}.")
    return value.strip()
