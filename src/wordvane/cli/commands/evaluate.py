"""The command `evaluate`."""

from typing import Annotated, Any

import typer

import wordvane as wv
from wordvane.cli import options
from wordvane.cli.options import option
from wordvane.cli.printing import (
    check_one_form,
    note_substitutions,
    print_csv,
    print_json,
    print_table,
    show,
)

app = typer.Typer()

_Column = Annotated[
    str | None, option("--next: the log's column.  [default: as in training]", metavar="NAME")
]


@app.command()
def evaluate(
    path: options.VectorsPath,
    benchmarks: Annotated[
        list[str],
        typer.Argument(metavar="BENCHMARK...", help="Files of analogies, or of rated word pairs."),
    ],
    next_item: Annotated[
        bool,
        option("The file is a log or sequences: predict the last item of each.", "--next"),
    ] = False,
    k: Annotated[int, option("--next: how many items to recommend.", "-k")] = 10,
    last: Annotated[int, option("--next: how many items make a history.")] = 5,
    column: _Column = None,
    group_by: _Column = None,
    order_by: _Column = None,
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
    """Score vectors on analogy and word-similarity benchmarks, or on predicting the next item.

    Items with a missing word are left out, so compare scores only at like coverage. --case fold
    gives gensim's scores. --json prints an object for one benchmark, and a list for several.
    """
    from wordvane.evaluation.datasets import read_benchmark
    from wordvane.evaluation.scoring import score

    check_one_form(as_json, as_csv)
    asked: dict[str, Any] = {"column": column, "group_by": group_by, "order_by": order_by}
    if next_item:
        if len(benchmarks) > 1 or (max_vocab, unknown, method, sections) != (
            None,
            "missing",
            "add",
            False,
        ):
            raise wv.WordvaneError("--next takes one file or folder, and no option of benchmarks.")
        vectors = wv.load(path, member=member, limit=limit, encoding=encoding)
        result = wv.evaluate_next(vectors, benchmarks[0], k, last=last, case=case, **asked)
        show(result, as_json=as_json, as_csv=as_csv)
        return
    if any(asked.values()) or (k, last) != (10, 5):
        raise wv.WordvaneError(
            "-k, --last and the columns are for --next. Add it, or leave them out."
        )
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
