"""The command `regress`."""

from typing import Annotated, Any

import typer

import wordvane as wv
from wordvane.cli import options
from wordvane.cli.options import option
from wordvane.cli.options.corpus import Reading, reads_corpus
from wordvane.cli.options.study import Level, Unit
from wordvane.cli.outputs import Plot, check_plot, draw
from wordvane.cli.printing import check_one_form, note_substitutions, print_json, say, show
from wordvane.errors import WordvaneError

app = typer.Typer()


@app.command()
@reads_corpus
def regress(
    corpus: Annotated[
        str, typer.Argument(metavar="CORPUS", help="A table, a folder with --table, or a corpus.")
    ],
    vectors: options.VectorsPath,
    words: Annotated[
        list[str],
        typer.Argument(metavar="WORD...", help="Words or phrases, whose uses are pooled."),
    ],
    *,
    on: Annotated[list[str], option("The columns, with commas or repeated.", metavar="NAMES")],
    unit: Unit = None,
    baseline: Annotated[
        list[str] | None, option("The level that others are compared with.", metavar="NAME=LEVEL")
    ] = None,
    window: Annotated[int, option("How many tokens on each side make a context.")] = 6,
    transform: Annotated[
        str | None, option("A .npy matrix.  [default: fitted on the corpus]", metavar="FILE")
    ] = None,
    no_transform: Annotated[bool, option("Use the plain mean context.", "--no-transform")] = False,
    independent_uses: Annotated[
        bool, option("Make each use a unit, as conText does; overconfident.", "--independent-uses")
    ] = False,
    permutations: Annotated[int, option("How many sign flips the test draws.")] = 999,
    level: Level = 0.95,
    contrast: Annotated[
        str | None, option("List the words most typical of each side.", metavar="TERM")
    ] = None,
    neighbors: Annotated[
        str | None, option("List the words nearest at each level of a column.", metavar="NAME")
    ] = None,
    passages: Annotated[
        str | None, option("List the uses most typical of each side.", metavar="TERM")
    ] = None,
    k: Annotated[
        int | None, option("How many for each side.  [default: 10; uses: 5]", "-k")
    ] = None,
    plot: Plot = None,
    plot_words: Annotated[
        str | None, option("Also draw the words of --contrast or --neighbors.", metavar="OUT")
    ] = None,
    case: options.Case = "auto",
    reading: Reading,
    seed: options.Seed = 0,
    threads: options.Threads = None,
    as_json: options.Json = False,
    as_csv: options.Csv = False,
    quiet: options.Quiet = False,
) -> None:
    """Test whether groups of documents use a word differently, without any training.

    --csv prints one table: that of --contrast, --neighbors or --passages, or else the terms.
    """
    check_one_form(as_json, as_csv)
    for path in (plot, plot_words):
        check_plot(path)
    asked = {"contrast": contrast, "neighbors": neighbors, "passages": passages}
    asked = {name: term for name, term in asked.items() if term is not None}
    if as_csv and len(asked) > 1:
        raise WordvaneError("--csv prints one table. Ask for one at a time, or use --json.")
    if plot_words and not (contrast or neighbors):
        raise WordvaneError("--plot-words draws the words of --contrast or --neighbors. Give one.")
    if transform and no_transform:
        raise WordvaneError("Choose --transform or --no-transform, not both.")
    if not all("=" in each for each in baseline or []):
        raise WordvaneError("--baseline takes a column and its level, as in party=R.")
    columns = [name.strip() for each in on for name in each.split(",")]
    kept = columns if unit is None else [*columns, unit]
    fit = wv.regress(
        reading.corpus([corpus], keep=kept, threads=threads, progress=not quiet),
        wv.load(vectors),
        [word for each in words for word in each.split(",")],
        on=columns,
        unit=unit,
        baseline=dict(each.split("=", 1) for each in baseline or []),
        window=window,
        transform=False if no_transform else transform,
        independent_uses=independent_uses,
        permutations=permutations,
        level=level,
        seed=seed,
        case=case,
    )
    size: dict[str, Any] = {} if k is None else {"k": k}
    tables = {name: getattr(fit, name)(term, **size) for name, term in asked.items()}
    note_substitutions(fit.substituted)
    if as_json:
        print_json(fit.to_dict() | tables)
    elif as_csv:
        show(next(iter(tables.values()), fit), as_csv=True)
    else:
        show(fit)
        for table in tables.values():
            say()
            show(table)
    draw("coefficients", fit, plot)
    draw("nearest_words", tables.get("contrast", tables.get("neighbors")), plot_words)
