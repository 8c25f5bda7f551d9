"""The progress of a reading, whose end is not known beforehand."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from wordvane.util.progress import progress_bar

Advance = Callable[[int], None]


@contextmanager
def tally(unit: str, shown: bool | None) -> Iterator[Advance]:
    """Yield a function to call with each amount read."""
    total = 0

    def advance(amount: int) -> None:
        nonlocal total
        total += amount
        report(total)

    with progress_bar("Reading the corpus", None, shown, unit=unit) as report:
        yield advance
