"""The command `evaluate`."""

import dataclasses
from pathlib import Path
from typing import Annotated, Any

import wordvane as wv
from wordvane.cli import options
from wordvane.cli.options import Count, Name, given
from wordvane.cli.options.corpus import Column, DateFormat, GroupBy, OrderBy, Where
from wordvane.cli.parameters import argument, option
from wordvane.cli.printing import MeasurementPrinter, note_substitutions


@dataclasses.dataclass(frozen=True)
class WordOptions:
    section = "Benchmarks of words"
    max_vocab: Annotated[int | None, "Use only so many of the commonest words."] = None
    unknown: options.Unknown = "missing"
    method: Annotated[str, "How to solve analogies: add (3CosAdd) or mul (3CosMul)."] = "add"
    ratings_column: Annotated[Name, "The column of ratings, by name or position."] = None
    sections: Annotated[bool, "Also list each section of the analogies."] = False


@dataclasses.dataclass(frozen=True)
class NextOptions:
    section = "With --next, where the columns are by default as in training"
    k: Annotated[Count, "How many items to recommend."] = 10
    last: Annotated[str, "How many items make a history.", option(metavar="N|all")] = "5"
    repeats: options.Repeats = False
    column: Column = None
    group_by: GroupBy = None
    order_by: OrderBy = None
    where: Where = None
    date_format: DateFormat = None
    allow_overlap: options.AllowOverlap = False


def evaluate(
    vectors_path: options.VectorsPath,
    benchmarks: Annotated[
        list[str],
        "Files of analogies, or of rated pairs of words or sentences.",
        argument("BENCHMARK..."),
    ],
    words: WordOptions,
    items: NextOptions,
    source: options.Source,
    printer: MeasurementPrinter,
    next_item: Annotated[
        bool, "The files are a log or sequences. --encoding is then theirs.", option("--next")
    ] = False,
    case: options.Case = "auto",
) -> None:
    """Score vectors on analogy and word-similarity benchmarks, or on predicting the next item.

    Items with a missing word are left out, so compare scores only at like coverage. --case fold
    gives gensim's scores. --json prints an object for one benchmark, and a list for several.
    """
    from wordvane.evaluation.datasets import read_benchmark

    if next_item:
        if given(words):
            raise wv.WordvaneError("--next takes no option of benchmarks of words.")
        log = list(map(Path, benchmarks)) if len(benchmarks) > 1 else benchmarks[0]
        if items.last != "all" and not items.last.isdecimal():
            raise wv.WordvaneError(f"--last takes a whole number or all, not {items.last!r}.")
        asked = dict(vars(items))
        asked["last"] = None if items.last == "all" else int(items.last)
        vectors = source.load(vectors_path, encoding="utf-8")
        printer.show(wv.evaluate_next(vectors, log, case=case, encoding=source.encoding, **asked))
        return
    if given(items):
        raise wv.WordvaneError(
            "-k, --last, --repeats and the columns are for --next. Add it, or leave them out."
        )
    # A faulty benchmark should not wait for the slow load.
    read = [read_benchmark(each, words.ratings_column) for each in benchmarks]
    vectors = source.load(vectors_path)
    how: Any = {"max_vocab": words.max_vocab, "unknown": words.unknown, "method": words.method}
    results = [wv.evaluate(vectors, benchmark, case=case, **how) for benchmark in read]
    rows = [row for result in results for row in result.rows()[: None if words.sections else 1]]
    if printer.for_people and not words.sections:
        rows = [row | {"section": None} for row in rows]
    note_substitutions(*(result.substituted for result in results))
    printer.show_rows(rows, data=results if len(results) > 1 else results[0])
    printer.cite(*results)
