"""Results to standard output as tables, JSON or CSV; notes to standard error."""

import json
import re
import sys
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from wordvane.io.csv_output import write_csv
from wordvane.util.layouts import cell_text
from wordvane.util.results import Row, plain

_CONTROLS = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def say(text: str = "") -> None:
    """Print prose to standard output."""
    print(_harmless(text, sys.stdout.encoding))


def note(text: str) -> None:
    """Print a remark to standard error."""
    print(_harmless(text, sys.stderr.encoding), file=sys.stderr)


def note_substitutions(substituted: Mapping[str, str]) -> None:
    """Say which words were looked up under another spelling."""
    pairs = [f"{asked!r} as {found!r}" for asked, found in substituted.items()]
    if pairs:
        rest = f" and {len(pairs) - 5:,} more" if len(pairs) > 5 else ""
        note(f"Note: read {', '.join(pairs[:5])}{rest}.")


def print_table(rows: Sequence[Row]) -> None:
    """Print records in aligned columns. No cell is ever cut or read as markup."""
    from rich.cells import cell_len

    if not rows:
        return
    columns = []
    for name in rows[0]:
        values = [row[name] for row in rows]
        texts = [name.replace("_", " "), *map(cell_text, values)]
        texts = [_harmless(text.replace("\n", "\\n"), sys.stdout.encoding) for text in texts]
        width = max(map(cell_len, texts))
        texts.insert(1, "-" * width)
        words = any(isinstance(value, str | list | tuple) for value in values)
        padded = [(text, " " * (width - cell_len(text))) for text in texts]
        columns.append([text + pad if words else pad + text for text, pad in padded])
    print("\n".join("  ".join(line).rstrip() for line in zip(*columns, strict=True)))


def print_json(value: Any) -> None:
    _write_utf8()
    print(json.dumps(plain(value), ensure_ascii=False, allow_nan=False, indent=2))


def print_csv(rows: Iterable[Row]) -> None:
    """Stream records as CSV. Text that a spreadsheet would run as a formula gains a `'`."""
    _write_utf8()
    write_csv(sys.stdout, rows)


def _write_utf8() -> None:
    if hasattr(sys.stdout, "reconfigure"):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")


def _harmless(text: str, encoding: str | None) -> str:
    """Escape what would steer a terminal, or what it cannot show."""
    text = _CONTROLS.sub(lambda found: ascii(found[0])[1:-1], text)
    return text.encode(encoding or "utf-8", "backslashreplace").decode(encoding or "utf-8")
