"""What all results share: plain data for JSON, flat rows, and how they show themselves."""

import dataclasses
import html
from collections.abc import Mapping
from typing import Any

import numpy as np

Row = dict[str, Any]

_ROWS_SHOWN = 20


class Result:
    """The base of results, each a `@dataclass(frozen=True, repr=False)`."""

    def to_dict(self) -> dict[str, Any]:
        """The result as plain data, with the keys of the command line's `--json`."""
        names = [field.name for field in dataclasses.fields(self)]  # type: ignore[arg-type]
        return {name: plain(getattr(self, name)) for name in names if not name.startswith("_")}

    def _summary(self) -> str:
        """A line or a few that a person can read."""
        raise NotImplementedError

    def __repr__(self) -> str:
        return self._summary()

    def _repr_html_(self) -> str:
        return f'<p style="white-space: pre-wrap">{html.escape(self._summary())}</p>'


class TabularResult(Result):
    """A result that is also a table."""

    def rows(self) -> list[Row]:
        """Flat records, which `pandas.DataFrame` takes."""
        raise NotImplementedError

    def _preview(self) -> tuple[list[Row], int]:
        """The first rows, and how many there are in all."""
        rows = self.rows()
        return rows[:_ROWS_SHOWN], len(rows)

    def _preview_cells(self) -> tuple[list[list[str]], str]:
        rows, count = self._preview()
        body = [[cell_text(value) for value in row.values()] for row in rows]
        rest = f"… and {count - len(rows):,} more rows" if count > len(rows) else ""
        return [list(rows[0]), *body] if rows else [], rest

    def __repr__(self) -> str:
        cells, rest = self._preview_cells()
        widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
        lines = ["  ".join(map(str.ljust, line, widths)).rstrip() for line in cells]
        return "\n".join([self._summary(), *lines, rest]).rstrip()

    def _repr_html_(self) -> str:
        cells, rest = self._preview_cells()
        table = ""
        for number, line in enumerate(cells):
            tag = "td" if number else "th"
            table += f"<tr>{''.join(f'<{tag}>{html.escape(c)}</{tag}>' for c in line)}</tr>"
        # The classes stop Jupyter from reading `$` in a word as mathematics.
        return (
            '<div class="tex2jax_ignore mathjax_ignore">'
            f"{super()._repr_html_()}<table>{table}</table><p>{rest}</p></div>"
        )


def plain(value: Any) -> Any:
    """`value` in the types that JSON has."""
    if hasattr(value, "to_dict"):
        return value.to_dict()
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    if hasattr(value, "_asdict"):
        return plain(value._asdict())
    if isinstance(value, Mapping):
        return {str(key): plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    return value


def cell_text(value: Any) -> str:
    """A value as a table shows it to a person."""
    if value is None:
        return ""
    if isinstance(value, bool | np.bool_):
        return "yes" if value else "no"
    if isinstance(value, float | np.floating):
        return f"{value:.1e}" if 0 < abs(float(value)) < 0.001 else f"{value:.3f}"
    if isinstance(value, int | np.integer):
        return f"{value:,}" if abs(int(value)) > 9999 else str(value)  # It may be a year.
    if isinstance(value, list | tuple):
        return ", ".join(map(cell_text, value))
    return str(value)
