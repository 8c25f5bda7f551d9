"""The options of every command that prints a result."""

import dataclasses
from collections.abc import Callable, Sequence
from typing import Annotated, ClassVar

from wordvane.cli import printing
from wordvane.cli.options import Csv, Json, grouped, option
from wordvane.errors import WordvaneError
from wordvane.util.citations import Citable, bibtex, paragraph, references
from wordvane.util.layouts import latex_table
from wordvane.util.results import Result, Row, TabularResult

_SECTION = "Output"


@dataclasses.dataclass(frozen=True)
class Printer:
    """The form in which results are printed."""

    as_json: Json = False
    as_csv: Csv = False
    as_latex: ClassVar[bool] = False

    def __post_init__(self) -> None:
        forms = {"--json": self.as_json, "--csv": self.as_csv, "--latex": self.as_latex}
        if len(chosen := [flag for flag, given in forms.items() if given]) > 1:
            raise WordvaneError(f"Choose {chosen[0]} or {chosen[1]}, not both.")

    @property
    def for_people(self) -> bool:
        return not (self.as_json or self.as_csv or self.as_latex)

    def emit(self, *results: Result, layout: Callable[[], None] | None = None) -> None:
        """Print results, and note respelled words. `layout` replaces the summaries and tables."""
        for result in results:
            printing.note_substitutions(getattr(result, "substituted", {}))
        tables = [result for result in results if isinstance(result, TabularResult)]
        if self.as_json:
            printing.print_json(results[0] if len(results) == 1 else results)
        elif self.as_csv:
            printing.print_csv(row for table in tables for row in table.records())
        elif self.as_latex:
            printing.say("\n".join(table.to_latex() for table in tables).rstrip())
        elif layout:
            layout()
        else:
            for number, result in enumerate(results):
                printing.say("\n" * (number > 0) + result.summary())
                printing.print_table(result.rows() if isinstance(result, TabularResult) else [])

    def emit_rows(self, rows: Sequence[Row]) -> None:
        """Print records that belong to no result."""
        if self.as_json:
            printing.print_json(rows)
        elif self.as_latex:
            printing.say(latex_table(rows).rstrip())
        else:
            (printing.print_csv if self.as_csv else printing.print_table)(rows)


@dataclasses.dataclass(frozen=True)
class MeasurementPrinter(Printer):
    """The form in which measurements are printed, and what a paper needs beside them."""

    as_latex: Annotated[bool, option("Print a LaTeX table.", "--latex")] = False  # type: ignore[misc]
    methods: Annotated[
        bool, option("Also print a methods paragraph and its references.", "--methods")
    ] = False
    bibtex: Annotated[bool, option("Also print the references as BibTeX.", "--bibtex")] = False

    def emit(self, *results: Result, layout: Callable[[], None] | None = None) -> None:
        super().emit(*results, layout=layout)
        self.cite(*results)

    def cite(self, *results: object) -> None:
        """Print what `--methods` and `--bibtex` ask for. Beside data it goes to standard error."""
        if not (self.methods or self.bibtex):
            return
        said: list[str] = []
        for result in results:  # One that follows from another repeats its sentences.
            if isinstance(result, Citable):
                said += [sentence for sentence in result.method_sentences() if sentence not in said]
        text = paragraph(said)
        parts = [text, "\n".join(references(text))] if self.methods else []
        parts += [bibtex(text).rstrip()] if self.bibtex else []
        (printing.say if self.for_people else printing.note)("\n\n".join(["", *parts])[1:])


prints_result = grouped("printer", Printer, _SECTION)
prints_measurement = grouped("printer", MeasurementPrinter, _SECTION)
