"""Writing records as CSV that a spreadsheet opens safely."""

import csv
from collections.abc import Iterable
from typing import IO, Any

from wordvane.io.files import PathLike, atomic_path
from wordvane.util.results import Row

FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def write_csv(file: IO[str], rows: Iterable[Row]) -> None:
    """Stream records. Text that a spreadsheet would run as a formula gains a `'`."""
    writer = csv.writer(file, lineterminator="\n")
    for number, row in enumerate(rows):
        if number == 0:
            writer.writerow(map(_inert, row))
        writer.writerow(map(_inert, row.values()))


def save_csv(path: PathLike, rows: Iterable[Row], encoding: str = "utf-8") -> None:
    with atomic_path(path) as temporary, temporary.open("w", encoding=encoding, newline="") as file:
        write_csv(file, rows)


def _inert(value: Any) -> Any:
    if isinstance(value, list | tuple):
        value = " ".join(map(str, value))
    is_formula = isinstance(value, str) and value.startswith(FORMULA_STARTS)
    return f"'{value}" if is_formula else value
