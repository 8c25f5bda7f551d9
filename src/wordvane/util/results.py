"""What all results share: plain data for JSON, flat rows, and how they show themselves."""

import dataclasses
import html
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from itertools import islice
from typing import TYPE_CHECKING, Any

import numpy as np

from wordvane.pickles import public

if TYPE_CHECKING:
    import pyarrow

Row = dict[str, Any]

_ROWS_SHOWN = 20
_LATEX = str.maketrans(
    {character: f"\\{character}" for character in "&%$#_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "[": "{[}", "*": "{*}"}
    | {"\n": " ", "×": r"$\times$", "−": "$-$", "≥": r"$\geq$", "≤": r"$\leq$"}
)


class Result:
    """The base of results, each a `@dataclass(frozen=True, repr=False)`."""

    def __init_subclass__(cls) -> None:
        if cls.__module__.startswith("wordvane.") and not cls.__module__.startswith(__package__):
            public(cls)

    def __getstate__(self) -> dict[str, Any]:
        cached = {
            n for n in vars(self) if isinstance(getattr(type(self), n, None), cached_property)
        }
        return {name: value for name, value in vars(self).items() if name not in cached}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        if isinstance(state.get("missing"), list):  # as earlier releases stored it
            vars(self)["missing"] = tuple(state["missing"])

    def to_dict(self) -> dict[str, Any]:
        """The result as plain data, with the keys of the command line's `--json`."""
        names = [field.name for field in dataclasses.fields(self)]  # type: ignore[arg-type]
        return {name: plain(getattr(self, name)) for name in names if not name.startswith("_")}

    def summary(self) -> str:
        """A line or a few that a person can read."""
        raise NotImplementedError

    def __repr__(self) -> str:
        return self.summary()

    def _repr_html_(self) -> str:
        return f'<p style="white-space: pre-wrap">{html.escape(self.summary())}</p>'


class TabularResult(Result):
    """A result that is also a table. A subclass gives `records`, and all else derives from it."""

    def records(self) -> Iterable[Row]:
        """The rows, one at a time."""
        raise NotImplementedError

    def rows(self) -> list[Row]:
        """A list of the records, which `pandas.DataFrame` takes."""
        return list(self.records())

    @cached_property
    def table(self) -> "pyarrow.Table":
        """The records as an Arrow table, which has `to_pandas()`."""
        import pyarrow

        rows, columns = self.rows(), {}
        for name in dict.fromkeys(name for row in rows for name in row):
            cells = [plain(row.get(name)) for row in rows]
            try:
                columns[name] = pyarrow.array(cells)
            except (pyarrow.ArrowInvalid, pyarrow.ArrowTypeError):  # labels of mixed types
                columns[name] = pyarrow.array([c if c is None else str(c) for c in cells])
        return pyarrow.table(columns)

    def to_latex(self) -> str:
        """The records as a LaTeX table, for the package booktabs."""
        return latex_table(self.rows())

    def _row_count(self) -> int:
        """For a long result to override, so that printing it stays quick."""
        return sum(1 for _ in self.records())

    def _preview(self) -> tuple[list[Row], int]:
        """The rows that a person is shown, and how many there are in all."""
        return list(islice(self.records(), _ROWS_SHOWN)), self._row_count()

    def _preview_cells(self) -> tuple[list[list[str]], str]:
        rows, count = self._preview()
        body = [[cell_text(value) for value in row.values()] for row in rows]
        rest = f"… and {count - len(rows):,} more rows" if count > len(rows) else ""
        return [list(rows[0]), *body] if rows else [], rest

    def __repr__(self) -> str:
        cells, rest = self._preview_cells()
        widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
        lines = ["  ".join(map(str.ljust, line, widths)).rstrip() for line in cells]
        return "\n".join([self.summary(), *lines, rest]).rstrip()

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


def latex_table(rows: Sequence[Row]) -> str:
    """A `tabular` with text to the left and numbers to the right."""
    names = list(dict.fromkeys(name for row in rows for name in row))
    is_text = [any(isinstance(row.get(n), str | list | tuple) for row in rows) for n in names]
    header = [name.replace("_", " ").translate(_LATEX) for name in names]
    body = [[_latex_cell(row.get(name)) for name in names] for row in rows]
    first, *rest = (" & ".join(cells) + r" \\" for cells in [header, *body])
    alignment = "".join("l" if text else "r" for text in is_text) or "l"
    opening = [rf"\begin{{tabular}}{{{alignment}}}", r"\toprule", first, r"\midrule"]
    return "\n".join([*opening, *rest, r"\bottomrule", r"\end{tabular}"]) + "\n"


def _latex_cell(value: Any) -> str:
    text = cell_text(value)
    if isinstance(value, bool) or not isinstance(value, int | float | np.number):
        return text.translate(_LATEX)
    digits, _, power = text.replace(",", "{,}").partition("e")
    return rf"${digits} \times 10^{{{int(power)}}}$" if power else f"${digits}$"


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
        if abs(float(value)) >= 1000:
            return f"{value:.1f}"
        size = abs(float(value))
        return format(value, ".1e" if 0 < size < 1e-4 else "#.2g" if 0 < size < 0.01 else ".3f")
    if isinstance(value, int | np.integer):
        return f"{value:,}" if abs(int(value)) > 9999 else str(value)  # It may be a year.
    if isinstance(value, list | tuple):
        return ", ".join(map(cell_text, value))
    return str(value)
