"""The command `axis`."""

from typing import Annotated, Any

import typer

import wordvane as wv
from wordvane.cli import options
from wordvane.cli.options import option
from wordvane.cli.options.axes import Methods, print_methods
from wordvane.cli.options.study import Level
from wordvane.cli.outputs import Plot, check_plot, draw
from wordvane.cli.printing import check_one_form, note, note_substitutions, print_json, say, show
from wordvane.errors import WordvaneError

app = typer.Typer()


@app.command()
def axis(
    path: options.VectorsPath,
    words: Annotated[
        list[str] | None, typer.Argument(metavar="[WORD...]", help="Words to place on the axis.")
    ] = None,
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
    column: Annotated[str | None, option("Which column of --ratings.", metavar="NAME")] = None,
    level: Level = 0.95,
    seed: options.Seed = 0,
    plot: Plot = None,
    methods: Methods = False,
    case: options.Case = "auto",
    unknown: options.Unknown = "missing",
    member: options.Member = None,
    limit: options.Limit = None,
    encoding: options.Encoding = "utf-8",
    as_json: options.Json = False,
    as_csv: options.Csv = False,
) -> None:
    """Build an axis such as rich to poor, check it, and place words on it.

    It shows the anchors' agreement, then any check against ratings, then any words' positions.
    --csv and --plot give the last of these.
    """
    check_one_form(as_json, as_csv)
    check_plot(plot)
    words = [*(words or []), *(options.word_list(listed) if listed else [])]
    if (poles is None) == (pairs is None):
        raise WordvaneError("Give the anchors as --poles rich,affluent poor,needy or --pairs FILE.")
    if column and not ratings:
        raise WordvaneError("--column chooses a column of --ratings, so give that file too.")
    if plot and not (words or ratings):
        raise WordvaneError("There is nothing to plot. Give words to place, or --ratings.")
    ends = [options.word_list(pole) for pole in poles or ()]
    vectors = wv.load(path, member=member, limit=limit, encoding=encoding)
    rules: dict[str, Any] = {"name": name, "case": case, "unknown": unknown}
    built = (
        wv.Axis.from_pairs(vectors, pairs, **rules) if pairs else wv.Axis(vectors, *ends, **rules)
    )
    check = built.validate(ratings, column) if ratings else None
    placed = built.project(words, level=level, seed=seed) if words else None
    results: list[Any] = [result for result in (built, check, placed) if result is not None]
    note_substitutions({word: form for each in results for word, form in each.substituted.items()})
    if as_json:
        both = {"validation": check} if check and placed else {}
        print_json(results[-1].to_dict() | both)
    elif as_csv:
        for result in results:
            note(result.summary())
        show(results[-1], as_csv=True)
    else:
        for result in results:
            if result is not built:
                say()
            # The rated words are for --csv and --plot, and may be thousands.
            if check and result is check:
                say(result.summary())
            else:
                show(result)
    if methods:
        print_methods(results[-1], as_json or as_csv)
    draw("positions" if placed else "validation", results[-1], plot)
