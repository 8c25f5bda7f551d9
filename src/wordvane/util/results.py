"""What all results share: plain data for JSON, flat rows, and how they show themselves."""

import dataclasses
import html
from collections.abc import Iterable, Mapping
from functools import cached_property
from itertools import islice
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np

from wordvane.pickles import public
from wordvane.util.layouts import columns_of, html_table, latex_table, text_table

if TYPE_CHECKING:
    import pyarrow

Row = dict[str, Any]

ROWS_SHOWN = 40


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

    most_shown: ClassVar[int | None] = ROWS_SHOWN  # None prints every row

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

        columns = {}
        for name, values in columns_of(self.rows()).items():
            cells = plain(values)
            try:
                columns[name] = pyarrow.array(cells)
            except (pyarrow.ArrowInvalid, pyarrow.ArrowTypeError):  # labels of mixed types
                columns[name] = pyarrow.array([c if c is None else str(c) for c in cells])
        return pyarrow.table(columns)

    def to_latex(self) -> str:
        """The records as a LaTeX table, for the package booktabs."""
        return latex_table(self.rows())

    def shown_records(self) -> Iterable[Row]:
        """What a person is shown below the summary. A wide result gives fewer columns."""
        return self.records()

    def printed(self, most: int | None) -> str:
        """The summary above a table of `most` rows, or of all."""
        rows, rest = self._first_rows(most)
        return "\n".join([self.summary(), text_table(rows), rest]).rstrip()

    def _first_rows(self, most: int | None) -> tuple[list[Row], str]:
        records = iter(self.shown_records())
        rows = list(islice(records, most))
        return rows, f"… these are the first {most} rows." if next(records, None) else ""

    def __repr__(self) -> str:
        return self.printed(self.most_shown)

    def _repr_html_(self) -> str:
        rows, rest = self._first_rows(self.most_shown)
        # The classes stop Jupyter from reading `$` in a word as mathematics.
        return (
            '<div class="tex2jax_ignore mathjax_ignore">'
            f"{super()._repr_html_()}{html_table(rows)}<p>{rest}</p></div>"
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
