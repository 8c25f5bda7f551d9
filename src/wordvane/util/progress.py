"""Progress on standard error: a bar in a terminal or notebook, and a few plain lines in a log."""

import logging
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from time import monotonic

_LOG_SECONDS = 5
_log = logging.getLogger("wordvane")


def is_watched() -> bool:
    """Whether standard error is a terminal or a notebook."""
    return sys.stderr.isatty() or "ipykernel" in sys.modules


def hint(message: str, shown: bool | None) -> None:
    """Advice that is no warning. It goes where progress goes."""
    if shown is not False and _log.isEnabledFor(logging.INFO):
        _log.info("%s", message)
    elif is_watched() if shown is None else shown:
        print(f"Note: {message}", file=sys.stderr)


@contextmanager
def progress_bar(
    label: str, total: float | None, shown: bool | None, *, unit: str = "", done: float = 0
) -> Iterator[Callable[..., None]]:
    """Yield `report(done, status="")`, to call with the amount done. A `unit` adds the rate.

    `shown=None` shows progress only where a person is watching. With no `total`, the amount done
    shows in place of a percentage. Until the work ends, nothing shows in the first second.
    Where the logger `wordvane` takes INFO, progress goes there instead, unless `shown` is False.
    """
    if shown is not False and _log.isEnabledFor(logging.INFO):
        yield _logged(label, total, unit)
        return
    watched = is_watched()
    if not (watched if shown is None else shown):
        yield lambda done, status="": None
        return
    from rich import progress
    from rich.console import Console

    # Rich's own display needs ipywidgets in a notebook, so there a line is overwritten.
    console = Console(stderr=True, force_jupyter=False, width=None if sys.stderr.isatty() else 120)
    share = [progress.BarColumn(10)] * console.is_terminal + [progress.TaskProgressColumn()]
    clock = progress.TimeRemainingColumn(elapsed_when_finished=True)
    status_column = progress.TextColumn("{task.fields[status]}", markup=False)
    columns = [*share, status_column, clock] if total else [status_column]
    bar = progress.Progress(label, *columns, console=console, auto_refresh=False)
    task, began, due = bar.add_task(label, True, total, int(done), status=""), monotonic(), 1.0

    def report(amount: float, status: str = "") -> None:
        nonlocal due
        seconds = monotonic() - began
        if seconds < due and (total is None or amount < total):
            return
        due = seconds + (0.2 if watched else _LOG_SECONDS)
        count = (amount - done) / max(seconds, 1e-9) if total else amount
        text = f"{count / 1e6:,.1f}M" if count >= 1e6 else f"{count:,.0f}"
        rate = unit and f"{text} {unit}{'/s' if total else ''}"
        bar.update(task, completed=amount, status=f"{status}  {rate}".strip(), refresh=True)
        if console.is_terminal:
            bar.start()
        else:
            line = "".join(part.text for part in console.render(bar)).rstrip()
            print(f"\r{line:78}" if watched else f"{line}\n", end="", file=sys.stderr, flush=True)

    try:
        yield report
    finally:
        if bar.live.is_started or (watched and due > 1):
            bar.stop()


def _logged(label: str, total: float | None, unit: str) -> Callable[..., None]:
    due = 0.0

    def report(amount: float, status: str = "") -> None:
        nonlocal due
        if monotonic() >= due or (total and amount >= total):
            due = monotonic() + _LOG_SECONDS
            share = f"{amount / total:.0%}" if total else f"{amount:,.0f} {unit}"
            facts = {"stage": label, "done": amount, "total": total}
            _log.info("%s: %s", label.rstrip(": "), f"{share}  {status}".strip(), extra=facts)

    return report
