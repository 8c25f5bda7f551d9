"""The command `evaluate`."""

import dataclasses
from typing import Annotated, Any

import typer

import wordvane as wv
from wordvane.cli import options
from wordvane.cli.options import grouped, option
from wordvane.cli.options.printer import MeasurementPrinter, prints_measurement
from wordvane.cli.options.source import Source, loads_vectors
from wordvane.cli.printing import note_substitutions

app = typer.Typer()


def _column(what: str) -> Any:
    return option(f"The column {what}.  [default: as in training]", metavar="NAME")


@dataclasses.dataclass(frozen=True)
class WordOptions:
    max_vocab: Annotated[
        int | None, typer.Option(min=1, help="Use only so many of the commonest words.")
    ] = None
    unknown: options.Unknown = "missing"
    method: Annotated[str, option("How to solve analogies: add (3CosAdd) or mul (3CosMul).")] = (
        "add"
    )
    ratings_column: Annotated[
        str | None, option("The column of ratings, by name or position.", metavar="NAME")
    ] = None
    sections: Annotated[bool, option("Also list each section of the analogies.", "--sections")] = (
        False
    )


@dataclasses.dataclass(frozen=True)
class NextOptions:
    next_item: Annotated[
        bool, option("The file is a log or sequences. --encoding is then its own.", "--next")
    ] = False
    k: Annotated[int, option("How many items to recommend.", "-k")] = 10
    last: Annotated[str, option("How many items make a history.", metavar="N|all")] = "5"
    repeats: Annotated[bool, option("Let the history's own items be answers.", "--repeats")] = False
    column: Annotated[str | None, _column("of items")] = None
    group_by: Annotated[str | None, _column("that groups events into sequences")] = None
    order_by: Annotated[str | None, _column("that orders a group's events")] = None
    where: Annotated[
        list[str] | None,
        option("Use only such events: event=buy. Repeatable.", metavar="CONDITION"),
    ] = None
    allow_overlap: Annotated[
        bool, option("Go on even if the vectors were trained on this data.", "--allow-overlap")
    ] = False

    def arguments(self) -> dict[str, Any]:
        if self.last != "all" and not self.last.isdecimal():
            raise wv.WordvaneError(f"--last takes a whole number or all, not {self.last!r}.")
        given = {name: value for name, value in vars(self).items() if name != "next_item"}
        return given | {"last": None if self.last == "all" else int(self.last)}


@app.command()
@prints_measurement
@loads_vectors
@grouped("items", NextOptions, "Predicting the last item of each sequence")
@grouped("words", WordOptions, "Benchmarks of words")
def evaluate(
    path: options.VectorsPath,
    benchmarks: Annotated[
        list[str],
        typer.Argument(
            metavar="BENCHMARK...",
            help="Files of analogies, or of rated pairs of words or sentences.",
        ),
    ],
    *,
    case: options.Case = "auto",
    words: WordOptions,
    items: NextOptions,
    source: Source,
    printer: MeasurementPrinter,
) -> None:
    """Score vectors on analogy and word-similarity benchmarks, or on predicting the next item.

    Items with a missing word are left out, so compare scores only at like coverage. --case fold
    gives gensim's scores. --json prints an object for one benchmark, and a list for several.
    """
    from wordvane.evaluation.datasets import read_benchmark
    from wordvane.evaluation.scoring import score

    if items.next_item:
        if len(benchmarks) > 1 or words != WordOptions():
            raise wv.WordvaneError("--next takes one file or folder, and no option of benchmarks.")
        asked: dict[str, Any] = items.arguments() | {"case": case, "encoding": source.encoding}
        vectors = dataclasses.replace(source, encoding="utf-8").load(path)
        printer.emit(wv.evaluate_next(vectors, benchmarks[0], **asked))
        return
    if items != NextOptions():
        raise wv.WordvaneError(
            "-k, --last, --repeats and the columns are for --next. Add it, or leave them out."
        )
    read = [
        read_benchmark(each, words.ratings_column) for each in benchmarks
    ]  # before the slow load
    vectors, how = source.load(path), (case, words.max_vocab, words.unknown, words.method)
    results = [score(vectors, benchmark, *how) for benchmark in read]
    if printer.as_json:
        printer.emit(*results)
        return
    rows = [row for result in results for row in result.rows()[: None if words.sections else 1]]
    if printer.for_people and not words.sections:
        rows = [{name: row[name] for name in row if name != "section"} for row in rows]
    note_substitutions({k: v for result in results for k, v in result.substituted.items()})
    printer.emit_rows(rows)
    printer.cite(*results)
