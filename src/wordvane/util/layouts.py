"""Records laid out as a table: for a terminal, a notebook or a paper."""

import html
import re
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

Rows = Sequence[Mapping[str, Any]]

_CONTROLS = re.compile("[\0-\t\v-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")
_LATEX = str.maketrans(
    {character: f"\\{character}" for character in "&%$#_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "[": "{[}", "*": "{*}"}
    | {"\n": " ", "×": r"$\times$", "−": "$-$", "≥": r"$\geq$", "≤": r"$\leq$"}
)


def columns_of(rows: Rows) -> dict[str, list[Any]]:
    """Each key's values, with None where a record lacks the key."""
    names = dict.fromkeys(name for row in rows for name in row)
    return {name: [row.get(name) for row in rows] for name in names}


def text_table(rows: Rows) -> str:
    """Aligned columns, without the empty ones. No cell is ever cut or read as markup."""
    from rich.cells import cell_len

    columns = []
    for name, values in columns_of(rows).items():
        texts = [name.replace("_", " "), *map(cell_text, values)]
        if any(texts[1:]):
            texts = [without_controls(text.replace("\n", "\\n")) for text in texts]
            width, is_text = max(map(cell_len, texts)), _is_text(values)
            texts.insert(1, "-" * width)
            padded = [(text, " " * (width - cell_len(text))) for text in texts]
            columns.append([text + pad if is_text else pad + text for text, pad in padded])
    return "\n".join("  ".join(line).rstrip() for line in zip(*columns, strict=True))


def without_controls(text: str) -> str:
    """Escape what would steer a terminal, or is not allowed in an SVG file."""
    return _CONTROLS.sub(lambda found: ascii(found[0])[1:-1], text)


def html_table(rows: Rows) -> str:
    names = columns_of(rows)
    lines = [[f"<th>{html.escape(name)}</th>" for name in names]]
    lines += [[f"<td>{html.escape(cell_text(row.get(n)))}</td>" for n in names] for row in rows]
    return "<table>" + "".join(f"<tr>{''.join(line)}</tr>" for line in lines) + "</table>"


def latex_table(rows: Rows) -> str:
    """A `tabular` with text to the left and numbers to the right."""
    columns = columns_of(rows)
    header = [name.replace("_", " ").translate(_LATEX) for name in columns]
    body = [[_latex_cell(row.get(name)) for name in columns] for row in rows]
    first, *rest = (" & ".join(cells) + r" \\" for cells in [header, *body])
    alignment = "".join("l" if _is_text(values) else "r" for values in columns.values()) or "l"
    opening = [rf"\begin{{tabular}}{{{alignment}}}", r"\toprule", first, r"\midrule"]
    return "\n".join([*opening, *rest, r"\bottomrule", r"\end{tabular}"]) + "\n"


def _latex_cell(value: Any) -> str:
    text = cell_text(value)
    if isinstance(value, bool) or not isinstance(value, int | float | np.number):
        return text.translate(_LATEX)
    digits, _, power = text.replace(",", "{,}").partition("e")
    return rf"${digits} \times 10^{{{int(power)}}}$" if power else f"${digits}$"


def _is_text(values: list[Any]) -> bool:
    return any(isinstance(value, str | list | tuple) for value in values)


def cell_text(value: Any) -> str:
    """A value as a table shows it to a person."""
    if value is None:
        return ""
    if isinstance(value, bool | np.bool_):
        return "yes" if value else "no"
    if isinstance(value, float | np.floating):
        if (size := abs(float(value))) >= 1000:
            return f"{value:.1f}"
        return format(value, ".1e" if 0 < size < 1e-4 else "#.2g" if 0 < size < 0.01 else ".3f")
    if isinstance(value, int | np.integer):
        return f"{value:,}" if abs(int(value)) > 9999 else str(value)  # It may be a year.
    if isinstance(value, list | tuple):
        return ", ".join(map(cell_text, value))
    return str(value)
