"""What a user says about how a corpus is to be read."""

import dataclasses
from typing import Any

from wordvane.corpus.matching import FILE_HEADINGS
from wordvane.corpus.phrases.settings import as_settings
from wordvane.errors import WordvaneError
from wordvane.inputs import as_table
from wordvane.inputs.tables.columns import Columns, as_names
from wordvane.inputs.tables.conditions import as_conditions
from wordvane.inputs.tables.dates import checked_date_format
from wordvane.inputs.tables.files import Options
from wordvane.inputs.tables.header import checked_header
from wordvane.io.decoding import checked_decoding
from wordvane.text.tokenizer import Tokenizer
from wordvane.util.threads import thread_count
from wordvane.util.validation import one_of, whole_number

# The arguments of `Corpus` that its origin records, so that the next file can be read alike.
RECORDED_OPTIONS = ("column", "group_by", "order_by", "header", "sheet", "date_format", "where")


@dataclasses.dataclass(kw_only=True)
class Request:
    """The options of `Corpus`, checked before anything long is read."""

    min_count: int | None = None
    max_vocab: int | None = None
    tokenizer: Tokenizer | None = None
    encoding: str = "utf-8"
    errors: str = "strict"
    documents: str | None = None
    column: Any = None
    group_by: Any = None
    order_by: Any = None
    keep_columns: Any = None
    keep_short: bool = False  # also keep all labels, numbers and dates, as commands do
    header: bool | int | None = None
    sheet: str | int | None = None
    date_format: str | None = None
    where: Any = None
    prose: bool = False
    table: Any = None
    dedupe: bool = False
    phrases: Any = None
    threads: int | None = None
    progress: bool | None = None

    def __post_init__(self) -> None:
        self._check()
        self.is_log = self.group_by is not None
        self.decoding = checked_decoding(self.encoding, self.errors)
        self.options = Options(self.decoding, checked_header(self.header), self.sheet)
        self.conditions = as_conditions(self.where)
        self.phrases = as_settings(self.phrases)
        self.thread_count = thread_count(self.threads)
        limits = {"min_count": self.min_count, "max_vocab": self.max_vocab}
        self.limits = {name: whole_number(name, n) for name, n in limits.items() if n is not None}

        keep = self.keep_columns
        self.named = [] if isinstance(keep, bool | None) else as_names(keep)
        wanted = [name for name in (self.column, self.group_by, self.order_by) if name is not None]
        for name in wanted + self.named:
            if not isinstance(name, str | int):
                raise WordvaneError(f"Name one column, not {name!r:.60}.")
        kept = dict.fromkeys([*self.named, *(condition.column for condition in self.conditions)])
        self.columns = Columns(wanted, list(kept), keep is True, self.keep_short)

        self.described = None
        if self.table is not None:
            names = ("header", "sheet", "date_format", "encoding", "errors")
            options = {name: getattr(self, name) for name in names}
            self.described = as_table(self.table, text=FILE_HEADINGS, **options)

    def _check(self) -> None:
        if self.order_by is not None and self.group_by is None:
            raise WordvaneError("order_by (--order-by) orders a group's events. Give group_by too.")
        if self.group_by is not None and self.column is None:
            raise WordvaneError("group_by (--group-by) needs column (--column), for the items.")
        if self.documents is not None:
            one_of("documents", self.documents, ("lines", "files"))
        if self.documents == "files" and self.group_by is not None:
            raise WordvaneError("An event log's documents are its groups. Leave out documents.")
        if self.table is not None and self.column is not None:
            raise WordvaneError(
                "table (--table) describes text files or a list of texts. A table's own columns "
                "are kept with keep_columns (--keep-columns)."
            )
        if not isinstance(self.tokenizer, Tokenizer | None):
            raise WordvaneError(
                "tokenizer must be a wordvane.Tokenizer. To use another, pass token lists: "
                "Corpus(tokenize(text) for text in texts)."
            )
        if not isinstance(self.dedupe, bool):
            raise WordvaneError(f"dedupe must be True or False, not {self.dedupe!r}.")
        checked_date_format(self.date_format)

    def record(self) -> dict[str, Any]:
        """Those of `RECORDED_OPTIONS` that were given, as plain data."""
        where = [condition.record() for condition in self.conditions]
        given = {name: getattr(self, name) for name in RECORDED_OPTIONS}
        given["where"] = where or None
        return {name: value for name, value in given.items() if value is not None}
