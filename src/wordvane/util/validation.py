"""Checks on users' settings, and the limits that hold across wordvane."""

import math
import numbers
import re
from collections.abc import Collection
from typing import TypeVar

from wordvane.errors import WordvaneError, quoted
from wordvane.util.machine import usable_memory

MAX_DIM = 65_536
MAX_WINDOW = 10_000
MAX_WORD_BYTES = 65_536

Choice = TypeVar("Choice")


def whole_number(name: str, value: object, least: int = 1, most: int | None = None) -> int:
    """`value` as an int within the bounds, or an error that names the setting."""
    if isinstance(value, numbers.Integral) and not isinstance(value, bool):
        number = int(value)
        if least <= number and (most is None or number <= most):
            return number
    bounds = f"of at least {least:,}" if most is None else f"from {least:,} to {most:,}"
    raise WordvaneError(f"{name} must be a whole number {bounds}, not {value!r}.")


def real_number(name: str, value: object, *, zero: bool = False, most: float = math.inf) -> float:
    """`value` as a finite float above zero (or zero itself, if `zero`), and at most `most`."""
    if isinstance(value, numbers.Real) and not isinstance(value, bool):
        number = float(value)
        if math.isfinite(number) and number <= most and (number > 0 or (zero and number == 0)):
            return number
    bounds = "of at least 0" if zero else "above 0"
    bounds += f" and at most {most:g}" if math.isfinite(most) else ""
    raise WordvaneError(f"{name} must be a number {bounds}, not {value!r}.")


def check_level(level: float) -> float:
    """A confidence level, between 0 and 1."""
    if real_number("level", level) >= 1:
        raise WordvaneError(f"level must be a share below 1, such as 0.95, not {level!r}.")
    return float(level)


def one_of(name: str, value: Choice, choices: Collection[str]) -> Choice:
    """`value`, if it is among the choices."""
    if not isinstance(value, str) or value not in choices:
        raise WordvaneError(f"{name} must be one of {quoted(choices, 20)}, not {value!r}.")
    return value


def byte_size(name: str, value: int | str) -> int:
    """Bytes, from a number or a size such as `300M`, `1.5G` or `2 GiB`."""
    found = re.fullmatch(r"\s*(\d+\.?\d*|\.\d+)\s*(?:([kmgt])i?)?b?\s*", str(value).lower())
    if not found:
        raise WordvaneError(f"{name} must be a size such as 300M or 2G, not {value!r}.")
    return int(float(found[1]) * 1024 ** " kmgt".index(found[2] or " "))


def readable_size(size: float) -> str:
    """Bytes as people say them."""
    return f"{size / 2**30:,.1f} GB" if size >= 2**30 else f"{size / 2**20:,.0f} MB"


def require_memory(size: int, what: str, cure: str) -> None:
    """Refuse at once what cannot fit in memory."""
    if size > 2**26 and size > (memory := usable_memory()):
        raise WordvaneError(
            f"{what} would take {readable_size(size)} of memory, "
            f"and this machine allows {readable_size(memory)}. {cure}"
        )
