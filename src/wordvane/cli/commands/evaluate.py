"""The command `evaluate`."""

from typing import Annotated

import typer

import wordvane as wv
from wordvane.cli import options
from wordvane.cli.printing import (
    check_one_form,
    note_substitutions,
    print_csv,
    print_json,
    print_table,
)

app = typer.Typer()


@app.command()
def evaluate(
    path: options.VectorsPath,
    benchmarks: Annotated[
        list[str],
        typer.Argument(metavar="BENCHMARK...", help="Files of analogies, or of rated word pairs."),
    ],
    case: options.Case = "auto",
    max_vocab: Annotated[
        int | None, typer.Option(min=1, help="Use only so many of the commonest words.")
    ] = None,
    unknown: options.Unknown = "missing",
    method: Annotated[
        str, typer.Option(help="How to solve analogies: add (3CosAdd) or mul (3CosMul).")
    ] = "add",
    sections: Annotated[
        bool, typer.Option("--sections", help="Also list each section of the analogies.")
    ] = False,
    member: options.Member = None,
    limit: options.Limit = None,
    encoding: options.Encoding = "utf-8",
    as_json: options.Json = False,
    as_csv: options.Csv = False,
) -> None:
    """Score vectors on analogy and word-similarity benchmarks.

    Items with a missing word are left out, so compare scores only at like coverage. --case fold
    gives gensim's scores. --json prints an object for one benchmark, and a list for several.
    """
    from wordvane.evaluation.datasets import read_benchmark
    from wordvane.evaluation.scoring import score

    check_one_form(as_json, as_csv)
    read = [read_benchmark(benchmark) for benchmark in benchmarks]  # before the slow load
    vectors = wv.load(path, member=member, limit=limit, encoding=encoding)
    results = [score(vectors, benchmark, case, max_vocab, unknown, method) for benchmark in read]
    note_substitutions({k: v for result in results for k, v in result.substituted.items()})
    rows = [row for result in results for row in result.rows()[: None if sections else 1]]
    if as_json:
        print_json(results[0] if len(results) == 1 else results)
    elif as_csv:
        print_csv(rows)
    else:
        print_table([{k: v for k, v in row.items() if sections or k != "section"} for row in rows])
