"""The command `recommend`."""

from typing import Annotated

import typer

import wordvane as wv
from wordvane.cli import options
from wordvane.cli.options import option
from wordvane.cli.printing import check_one_form, note_substitutions, show
from wordvane.errors import WordvaneError

app = typer.Typer()


@app.command()
def recommend(
    path: options.VectorsPath,
    history: Annotated[
        list[str] | None, typer.Argument(metavar="[ITEM]...", help="The history, oldest first.")
    ] = None,
    k: Annotated[int, typer.Option("-k", min=1, help="How many items to give.")] = 10,
    exclude: Annotated[
        str | None, option("More items to leave out: with commas, or a file.", metavar="ITEMS")
    ] = None,
    among: Annotated[
        str | None, option("The only items to choose from, likewise.", metavar="ITEMS")
    ] = None,
    weights: Annotated[
        str | None, option("A weight for each item of the history: 1,1,2.", metavar="NUMBERS")
    ] = None,
    case: options.Case = "auto",
    member: options.Member = None,
    encoding: options.Encoding = "utf-8",
    as_json: options.Json = False,
    as_csv: options.Csv = False,
) -> None:
    """List the items likeliest to come next. With no known item, list the most popular."""
    check_one_form(as_json, as_csv)
    try:
        shares = None if weights is None else [float(part) for part in weights.split(",")]
    except ValueError:
        raise WordvaneError(f"--weights takes numbers with commas, not {weights!r}.") from None
    excluded, allowed = (None if w is None else options.word_list(w) for w in (exclude, among))
    vectors = wv.load(path, member=member, encoding=encoding)
    result = vectors.recommend(
        history or [], k, exclude=excluded, among=allowed, weights=shares, case=case
    )
    note_substitutions(result.substituted)
    show(result, as_json=as_json, as_csv=as_csv)
