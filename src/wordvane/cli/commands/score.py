"""The command `score`."""

import dataclasses
import os
from itertools import islice
from pathlib import Path
from typing import Annotated, Any

import typer

import wordvane as wv
from wordvane.cli import options
from wordvane.cli.options import option
from wordvane.cli.options.axes import Axes, axis_makers, named
from wordvane.cli.options.corpus import CorpusPaths, Reading, Split, parse_split, reads_corpus
from wordvane.cli.options.printer import MeasurementPrinter, prints_measurement
from wordvane.cli.options.source import PartOfFile, loads_vectors_for_corpus
from wordvane.cli.options.study import Level, Unit, unit_columns, unit_names
from wordvane.cli.outputs import Plot, check_plot, draw, draw_facets
from wordvane.cli.printing import note, print_table, say
from wordvane.errors import WordvaneError, quoted
from wordvane.io.csv_output import save_csv
from wordvane.vectors.core import data_of

app = typer.Typer()

_ROWS_SHOWN = 20


@app.command()
@reads_corpus
@loads_vectors_for_corpus
@prints_measurement
@options.in_section("The figure", "plot", "split", "unit", "level")
def score(
    path: options.VectorsPath,
    corpus: CorpusPaths,
    *,
    dictionary: Annotated[
        list[str] | None,
        option(
            "Words and stems with commas, or a file, which may have categories. Repeat for more.",
            metavar="[NAME=]WORDS",
        ),
    ] = None,
    axis: Axes = None,
    method: Annotated[
        str, option("The mean of the cosines, or the cosine of the mean.", metavar="mean|ddr")
    ] = "mean",
    out: Annotated[
        str | None, option("Write every document's row as CSV.", "--output", "-o", metavar="FILE")
    ] = None,
    plot: Plot = None,
    split: Split = None,
    unit: Unit = None,
    level: Level = 0.95,
    reading: Reading,
    case: options.Case = "auto",
    unknown: options.Unknown = "missing",
    source: PartOfFile,
    threads: options.Threads = None,
    printer: MeasurementPrinter,
    quiet: options.Quiet = False,
) -> None:
    """Score each document on dictionaries and axes, beside the columns of --keep-columns.

    Unless an option says otherwise, the text is split into words as the vectors' own text was.
    """
    from wordvane.axes.dictionaries import check_csv_path
    from wordvane.axes.scored_texts import numbered_by_line, tokenizer_of
    from wordvane.io.decoding import Decoding

    check_plot(plot)
    if out:
        check_csv_path(out)
    if (split or unit) and not plot:
        raise WordvaneError("--split and --unit are for --plot, so name a picture too.")
    by, bins = parse_split(split) if split else ([], None)
    lists, makers = named(dictionary, "--dictionary"), axis_makers(axis, case)
    if not (lists or makers):
        raise WordvaneError("There is nothing to score on. Give --dictionary or --axis.")
    if twice := lists.keys() & makers.keys():
        raise WordvaneError(f"A dictionary and an axis share the name {quoted(twice)}. Rename one.")
    vectors = source.load(path)
    measures: dict[str, Any] = {k: Path(v) if os.path.isfile(v) else v for k, v in lists.items()}
    measures |= {name: make(vectors, unknown=unknown) for name, make in makers.items()}
    like = dataclasses.replace(data_of(vectors).vocabulary, tokenizer=tokenizer_of(vectors))
    keep: dict[str, Any] = {"keep": [*by, *unit_columns(unit)], "keep_short": bool(split)}
    text = reading.for_counting().corpus(
        corpus, like=like, threads=threads, progress=not quiet, **keep
    )
    text = numbered_by_line(text, corpus, Decoding(reading.encoding, reading.errors))
    result = wv.score_documents(
        vectors, text, measures, method=method, case=case, unknown=unknown, threads=threads
    )

    def layout() -> None:
        say(result.summary())
        print_table(list(islice(result.records(), _ROWS_SHOWN)))
        if (rest := result.documents - _ROWS_SHOWN) > 0:
            say(f"… and {rest:,} more rows{'' if out else '; -o or --csv gives all'}.")

    printer.emit(result, layout=layout)
    if out:
        save_csv(out, result.records())
        note(f"Saved {out}.")
    how: dict[str, Any] = {"by": by or None, "bins": bins, "unit": unit_names(unit), "level": level}
    if plot and len(result.measures) > 1:
        panels = {name: name for name in result.measures}
        draw_facets(
            lambda name, ax: wv.viz.scores(result, name, ax=ax, **how),
            panels,
            plot,
            same_scale=False,
        )
    else:
        draw("scores", result, plot, **how)
