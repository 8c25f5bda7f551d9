"""The progress of a reading, whose end is not known beforehand."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from time import monotonic

from wordvane.util.progress import is_watched

Advance = Callable[[int], None]


@contextmanager
def tally(unit: str, shown: bool | None) -> Iterator[Advance]:
    """Yield a function to call with each amount read. Nothing shows in the first second."""
    watched = is_watched()
    total, due, has_shown = 0, monotonic() + 1, False

    def advance(amount: int) -> None:
        nonlocal total, due, has_shown
        total += amount
        if (watched if shown is None else shown) and monotonic() > due:
            line = f"Reading the corpus: {total / 1e6:,.1f}M {unit}"
            print(f"\r{line}" if watched else f"{line}\n", end="", file=sys.stderr, flush=True)
            due, has_shown = monotonic() + (0.2 if watched else 5), True

    try:
        yield advance
    finally:
        if watched and has_shown:
            print(file=sys.stderr)
