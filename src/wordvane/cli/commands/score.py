"""The command `score`."""

import dataclasses
from typing import Annotated, Any

import typer

import wordvane as wv
from wordvane.cli import options
from wordvane.cli.options import option
from wordvane.cli.options.axes import Axes, Methods, axis_makers, named, print_methods
from wordvane.cli.options.corpus import CorpusPaths, Reading, reads_corpus
from wordvane.cli.outputs import Plot, check_plot, draw, draw_facets
from wordvane.cli.printing import (
    check_one_form,
    note,
    note_substitutions,
    print_csv,
    print_json,
    print_table,
    say,
)
from wordvane.errors import WordvaneError, quoted
from wordvane.io.csv_output import save_csv
from wordvane.io.files import check_writable
from wordvane.vectors.core import data_of

app = typer.Typer()


@app.command()
@reads_corpus
def score(
    path: options.VectorsPath,
    corpus: CorpusPaths,
    *,
    dictionary: Annotated[
        list[str] | None,
        option(
            "A dictionary: words with commas, or a file. Repeat for more.", metavar="[NAME=]WORDS"
        ),
    ] = None,
    axis: Axes = None,
    out: Annotated[
        str | None, option("Write every document's row as CSV.", "--output", "-o", metavar="FILE")
    ] = None,
    plot: Plot = None,
    by: Annotated[str | None, option("The column to --plot the scores by.", metavar="NAME")] = None,
    methods: Methods = False,
    reading: Reading,
    case: options.Case = "auto",
    unknown: options.Unknown = "missing",
    member: options.Member = None,
    limit: options.Limit = None,
    threads: options.Threads = None,
    as_json: options.Json = False,
    as_csv: options.Csv = False,
    quiet: options.Quiet = False,
) -> None:
    """Score each document on dictionaries and axes, beside the columns of --keep-columns.

    Unless an option says otherwise, the text is split into words as the vectors' own text was.
    """
    from wordvane.axes.documents import tokenizer_of

    check_one_form(as_json, as_csv)
    check_plot(plot)
    if out:
        check_writable(out)
    if by and not plot:
        raise WordvaneError("--by is for --plot. To keep a column, use --keep-columns.")
    lists = {name: options.word_list(w) for name, w in named(dictionary, "--dictionary").items()}
    makers = axis_makers(axis, case)
    if not (lists or makers):
        raise WordvaneError("There is nothing to score on. Give --dictionary or --axis.")
    if twice := lists.keys() & makers.keys():
        raise WordvaneError(
            f"A dictionary and an axis are both called {quoted(twice)}. Rename one."
        )
    vectors = wv.load(path, member=member, limit=limit)
    measures: dict[str, Any] = lists | {
        n: make(vectors, unknown=unknown) for n, make in makers.items()
    }
    like = dataclasses.replace(data_of(vectors).vocabulary, tokenizer=tokenizer_of(vectors))
    text = reading.for_counting().corpus(
        corpus, keep=[by], like=like, threads=threads, progress=not quiet
    )
    result = wv.score_documents(
        vectors, text, measures, case=case, unknown=unknown, threads=threads
    )
    note_substitutions(result.substituted)
    if as_json:
        print_json(result)
    elif as_csv:
        print_csv(result.records())
    else:
        say(result.summary())
        rows, count = result._preview()
        print_table(rows)
        if count > len(rows):
            say(f"… and {count - len(rows):,} more rows{'' if out else '; -o or --csv gives all'}.")
    if methods:
        print_methods(result, as_json or as_csv)
    if out:
        save_csv(out, result.records())
        note(f"Saved {out}.")
    if plot and len(measures) > 1:
        panels = {name: name for name in measures}
        draw_facets(lambda name, ax: wv.viz.scores(result, name, by=by, ax=ax), panels, plot)
    else:
        draw("scores", result, plot, by=by)
