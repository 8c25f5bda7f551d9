"""The TOML or JSON files in which users define tests and concepts."""

import re
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from wordvane.errors import WordvaneError, quoted
from wordvane.inputs.tables.records import parse_json
from wordvane.io.files import PathLike, read_text

BUILT_IN = Path(__file__).with_name("data")


class SettingError(WordvaneError):
    """Raised with a setting's key and then the message, so that the key's line can be found."""

    def __str__(self) -> str:
        return str(self.args[1])


def unknown_setting(key: str, keys: list[str]) -> SettingError:
    return SettingError(key, f"{key!r} is not a setting. Use {quoted(keys, 20)}.")


@contextmanager
def settings_file(path: PathLike) -> Iterator[Any]:
    """Yield what a file holds. Errors in the block gain its name and, if it is known, the line."""
    text = read_text(path)
    value = parse_json(str(path), text)
    try:
        yield tomllib.loads(text) if value is None else value
    except tomllib.TOMLDecodeError as error:
        raise WordvaneError(
            f'{path} is not valid TOML: {error}. Write lists as ["one", "two"], '
            "with straight quotation marks and commas."
        ) from error
    except SettingError as error:
        key = re.compile(rf'[\s\["]*{re.escape(error.args[0])}["\s]*[=:\]]', re.IGNORECASE)
        lines = [number for number, line in enumerate(text.split("\n"), 1) if key.match(line)]
        place = f", line {lines[0]}" if len(lines) == 1 else ""
        raise WordvaneError(f"{path}{place}: {error}") from error
    except WordvaneError as error:
        raise WordvaneError(f"{path}: {error}") from error
