"""What a user says about how a corpus's source is to be read."""

import dataclasses
from collections.abc import Sequence
from typing import Any

from wordvane.errors import WordvaneError
from wordvane.inputs.tables.columns import Columns, as_names
from wordvane.inputs.tables.conditions import Condition, as_conditions
from wordvane.inputs.tables.dates import checked_date_format
from wordvane.inputs.tables.files import Options
from wordvane.inputs.tables.header import checked_header
from wordvane.io.decoding import checked_decoding
from wordvane.util.validation import one_of

# The arguments of `Corpus` that its origin records, so that the next file can be read alike.
RECORDED_OPTIONS = ("column", "group_by", "order_by", "header", "sheet", "date_format", "where")


@dataclasses.dataclass(frozen=True)
class Request:
    """The checked options of one reading."""

    columns: Columns  # as the user named them
    options: Options
    conditions: Sequence[Condition]
    date_format: str | None
    documents: str | None
    prose: bool

    @property
    def is_log(self) -> bool:
        return len(self.columns.wanted) > 1

    @property
    def needed(self) -> Columns:
        """The named columns, and those that the conditions read."""
        names = [*self.columns.kept, *(condition.column for condition in self.conditions)]
        return self.columns._replace(kept=list(dict.fromkeys(names)))

    def record(self) -> dict[str, Any]:
        """Those of `RECORDED_OPTIONS` that were given, as plain data."""
        given = dict(zip(RECORDED_OPTIONS[:3], self.columns.wanted, strict=False))
        given |= {"header": self.options.header, "sheet": self.options.sheet}
        given["date_format"] = self.date_format
        if self.conditions and all(each.sign != "passes" for each in self.conditions):
            given["where"] = [condition.record() for condition in self.conditions]
        return {name: value for name, value in given.items() if value is not None}


def checked_request(
    *,
    column: Any = None,
    group_by: Any = None,
    order_by: Any = None,
    keep_columns: Any = None,
    keep_short: bool = False,
    header: bool | int | None = None,
    sheet: str | int | None = None,
    date_format: str | None = None,
    where: Any = None,
    encoding: str = "utf-8",
    errors: str = "strict",
    documents: str | None = None,
    prose: bool = False,
) -> Request:
    """From the arguments of `Corpus`. `keep_short` also keeps all labels, numbers and dates."""
    if order_by is not None and group_by is None:
        raise WordvaneError("order_by (--order-by) orders a group's events. Give group_by too.")
    if group_by is not None and column is None:
        raise WordvaneError("group_by (--group-by) needs column (--column), which names the items.")
    if documents is not None:
        one_of("documents", documents, ("lines", "files"))
    if documents == "files" and group_by is not None:
        raise WordvaneError("An event log's documents are its groups. Leave out documents.")
    wanted = [name for name in (column, group_by, order_by) if name is not None]
    kept = [] if isinstance(keep_columns, bool | None) else as_names(keep_columns)
    for name in wanted + kept:
        if not isinstance(name, str | int):
            raise WordvaneError(f"Name one column, not {name!r:.60}.")
    return Request(
        Columns(wanted, list(dict.fromkeys(kept)), keep_columns is True, keep_short),
        Options(checked_decoding(encoding, errors), checked_header(header), sheet),
        as_conditions(where),
        checked_date_format(date_format),
        documents,
        bool(prose),
    )
