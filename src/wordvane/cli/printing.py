"""Results to standard output as tables, JSON, CSV or LaTeX; notes to standard error; figures."""

import dataclasses
import json
import sys
from collections.abc import Iterable, Mapping
from typing import IO, Annotated, Any

import wordvane as wv
from wordvane.cli.parameters import option
from wordvane.errors import WordvaneError
from wordvane.io.csv_output import write_csv
from wordvane.util.citations import Citable, bibtex, paragraph, references
from wordvane.util.layouts import latex_table, text_table, without_controls
from wordvane.util.results import Result, Row, TabularResult, plain

Json = Annotated[bool, "Print JSON.", option("--json")]
Methods = Annotated[bool, "Also print a methods paragraph and its references."]


@dataclasses.dataclass(frozen=True)
class Printer:
    """The form in which results are printed."""

    section = "Output"
    as_json: Json = False
    csv: Annotated[bool, "Print CSV."] = False
    latex = methods = bibtex = False

    def __post_init__(self) -> None:
        if self.as_json + self.csv + self.latex > 1:
            raise WordvaneError("Choose one form to print: --json, --csv or --latex.")

    @property
    def for_people(self) -> bool:
        return not (self.as_json or self.csv or self.latex)

    def show(
        self, *results: Any, data: Any = None, rows: Iterable[Row] = (), most: int | None = None
    ) -> None:
        """Print the results that are not None. A person is shown `most` rows of each.

        JSON is of `data` and CSV of `rows`, and by default both are of the last result.
        """
        results = tuple(result for result in results if result is not None)
        tables = [result for result in results if isinstance(result, TabularResult)]
        note_substitutions(*(getattr(result, "substituted", {}) for result in results))
        if self.for_people:
            say("\n\n".join(_printed(result, most) for result in results))
        elif self.as_json:
            print_json(data or results[-1])
        else:  # A table has no row for a caveat, or for what was left out.
            note("\n".join(result.summary() for result in results))
            if self.csv:
                print_csv(rows or (row for table in tables[-1:] for row in table.records()))
            else:
                say("\n".join(table.to_latex() for table in tables).rstrip())
        self.cite(*results)

    def show_rows(self, rows: list[Row], data: Any = None) -> None:
        """Print records that belong to no one result. JSON is of `data`, if it is given."""
        if self.as_json:
            print_json(data or rows)
        elif self.csv:
            print_csv(rows)
        else:
            say(latex_table(rows).rstrip() if self.latex else text_table(rows))

    def cite(self, *results: Result) -> None:
        """Print what `--methods` and `--bibtex` ask for. Beside data it goes to standard error."""
        if not (self.methods or self.bibtex):
            return
        said: list[str] = []
        for result in results:  # One that follows from another repeats its sentences.
            if isinstance(result, Citable):
                said += [sentence for sentence in result.method_sentences() if sentence not in said]
        parts = [paragraph(said), "\n".join(references(said))] if self.methods else []
        parts += [bibtex(said).rstrip()] if self.bibtex else []
        (say if self.for_people else note)("\n" + "\n\n".join(parts))


@dataclasses.dataclass(frozen=True)
class MeasurementPrinter(Printer):
    """With the options that a paper needs."""

    latex: Annotated[bool, "Print a LaTeX table."] = False
    methods: Methods = False
    bibtex: Annotated[bool, "Also print the references as BibTeX."] = False


def _printed(result: Result, most: int | None) -> str:
    return result.printed(most) if isinstance(result, TabularResult) else result.summary()


def say(text: str, stream: IO[str] | None = None) -> None:
    """Print prose, with escapes for what would steer a terminal or what it cannot show."""
    encoding = getattr(stream or sys.stdout, "encoding", None) or "utf-8"
    print(without_controls(text).encode(encoding, "backslashreplace").decode(encoding), file=stream)


def note(text: str) -> None:
    say(text, sys.stderr)


def note_substitutions(*substituted: Mapping[str, str]) -> None:
    """Say which words were looked up under another spelling."""
    merged = {asked: found for each in substituted for asked, found in each.items()}
    if pairs := [f"{asked!r} as {found!r}" for asked, found in merged.items()]:
        rest = f" and {len(pairs) - 5:,} more" if len(pairs) > 5 else ""
        note(f"Note: read {', '.join(pairs[:5])}{rest}.")


def print_json(value: Any) -> None:
    print(json.dumps(plain(value), ensure_ascii=False, allow_nan=False, indent=2), file=_as_utf8())


def print_csv(rows: Iterable[Row]) -> None:
    write_csv(_as_utf8(), rows)


def _as_utf8() -> IO[str]:
    if hasattr(sys.stdout, "reconfigure"):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
    return sys.stdout


def draw(path: str | None, plot: str, result: object, **settings: Any) -> None:
    """Save the figure of the function `viz.<plot>`, if a file was named for it."""
    if path is not None:
        from wordvane.viz.drawing.saving import offscreen_axes

        wv.viz.save(getattr(wv.viz, plot)(result, ax=offscreen_axes(), **settings), path)
        note(f"Saved {path}.")


def draw_facets(path: str, plot: Any, groups: object, **settings: Any) -> None:
    from matplotlib.figure import Figure

    wv.viz.save(wv.viz.facets(plot, groups, figure=Figure(layout="constrained"), **settings), path)
    note(f"Saved {path}.")
