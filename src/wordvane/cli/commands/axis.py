"""The command `axis`."""

from typing import Annotated, Any

import typer

import wordvane as wv
from wordvane.cli import options
from wordvane.cli.options import option
from wordvane.cli.options.printer import MeasurementPrinter, prints_measurement
from wordvane.cli.options.source import Source, loads_vectors
from wordvane.cli.options.study import Level
from wordvane.cli.outputs import Plot, check_plot, draw
from wordvane.cli.printing import note, note_substitutions, print_json, print_table, say
from wordvane.errors import WordvaneError

app = typer.Typer()


@app.command()
@loads_vectors
@prints_measurement
def axis(
    path: options.VectorsPath,
    words: Annotated[
        list[str] | None, typer.Argument(metavar="[WORD...]", help="Words to place on the axis.")
    ] = None,
    *,
    poles: Annotated[
        tuple[str, str] | None,
        option(
            "The positive and the negative pole, each words with commas or a file.",
            metavar="WORDS WORDS",
        ),
    ] = None,
    pairs: Annotated[
        str | None, option("Anchors as pairs, one a line, in place of --poles.", metavar="FILE")
    ] = None,
    name: Annotated[str | None, option("What to call the axis.")] = None,
    listed: Annotated[
        str | None,
        option("More words to place: with commas, or a file.", "--words", metavar="WORDS"),
    ] = None,
    ratings: Annotated[
        str | None, option("People's ratings of words, to check the axis against.", metavar="FILE")
    ] = None,
    ratings_column: Annotated[
        str | None, option("Which column of --ratings, by heading or position.", metavar="NAME")
    ] = None,
    level: Level = 0.95,
    seed: options.Seed = 0,
    plot: Plot = None,
    case: options.Case = "auto",
    unknown: options.Unknown = "missing",
    source: Source,
    printer: MeasurementPrinter,
) -> None:
    """Build an axis such as rich to poor, check it, and place words on it.

    It shows the anchors' agreement, then any check against ratings, then any words' positions.
    --csv and --plot give the last of these.
    """
    check_plot(plot)
    words = [*(words or []), *(options.word_list(listed) if listed else [])]
    if (poles is None) == (pairs is None):
        raise WordvaneError("Give the anchors as --poles rich,affluent poor,needy or --pairs FILE.")
    if ratings_column and not ratings:
        raise WordvaneError("--ratings-column is for --ratings, so give that file too.")
    if plot and not (words or ratings):
        raise WordvaneError("There is nothing to plot. Give words to place, or --ratings.")
    ends = [options.word_list(pole) for pole in poles or ()]
    vectors = source.load(path)
    rules: dict[str, Any] = {"name": name, "case": case, "unknown": unknown}
    built = (
        wv.Axis.from_pairs(vectors, pairs, encoding=source.encoding, **rules)
        if pairs
        else wv.Axis(vectors, *ends, **rules)
    )
    check = built.validate(ratings, ratings_column, encoding=source.encoding) if ratings else None
    placed = built.project(words, level=level, seed=seed) if words else None
    results: list[Any] = [result for result in (built, check, placed) if result is not None]

    def layout() -> None:
        for result in results:
            say("\n" * (result is not built) + result.summary())
            # The rated words are for --csv and --plot, and may be thousands.
            print_table([] if result is check else result.rows())

    for result in results[:-1]:
        note_substitutions(result.substituted)
    if printer.as_json and check and placed:
        print_json(placed.to_dict() | {"validation": check})
        printer.cite(placed)
    else:
        for result in [] if printer.for_people or printer.as_json else results:
            note(result.summary())
        printer.emit(results[-1], layout=layout)
    if check and placed:
        printer.cite(check)
    draw("positions" if placed else "validation", results[-1], plot)
