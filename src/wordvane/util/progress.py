"""Progress on standard error: a bar in a terminal or notebook, and a few plain lines in a log."""

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Protocol

_SECONDS_BETWEEN_LINES = 5


class Report(Protocol):
    def __call__(self, done: float, status: str = "") -> None: ...


def is_watched() -> bool:
    return sys.stderr.isatty() or "ipykernel" in sys.modules


@contextmanager
def progress_bar(
    label: str, total: float, shown: bool | None, *, unit: str = "", done: float = 0
) -> Iterator[Report]:
    """Yield a function to call with the amount done. With a `unit`, the rate shows too.

    `shown=None` shows progress only where a person is watching.
    """
    watched = is_watched()
    if not (watched if shown is None else shown):
        yield lambda done, status="": None
        return
    began, already = time.monotonic(), done
    printed = began - _SECONDS_BETWEEN_LINES + 1
    width = 0

    def report(done: float, status: str = "") -> None:
        nonlocal printed, width
        now = time.monotonic()
        if done < total and now - printed < (0.2 if watched else _SECONDS_BETWEEN_LINES):
            return
        printed, rate = now, (done - already) / max(now - began, 1e-9)
        parts = [f"{done / max(total, 1e-9):4.0%}", status, unit and f"{_amount(rate)} {unit}/s"]
        if done >= total:
            parts.append(f"took {_duration(now - began)}")
        elif rate > 0:
            parts.append(f"{_duration((total - done) / rate)} left")
        bar = ("#" * int(10 * done / max(total, 1e-9))).ljust(10, ".")
        line = "  ".join(filter(None, [label, bar if watched else "", *parts]))
        width = max(width, len(line))
        sys.stderr.write(f"\r{line:{width}}" if watched else f"{line}\n")
        sys.stderr.flush()

    try:
        yield report
    finally:
        if watched and width:
            sys.stderr.write("\n")


def _amount(count: float) -> str:
    return f"{count / 1e6:.1f}M" if count >= 1e6 else f"{count:,.0f}"


def _duration(seconds: float) -> str:
    if seconds < 100:
        return f"{seconds:.1f} s"
    return f"{seconds / 60:.0f} min" if seconds < 6000 else f"{seconds / 3600:.1f} h"
