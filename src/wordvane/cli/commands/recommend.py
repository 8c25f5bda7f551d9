"""The command `recommend`."""

import os
from pathlib import Path
from typing import Annotated, Any

import typer

from wordvane.cli import options
from wordvane.cli.options import option
from wordvane.cli.options.printer import Printer, prints_result
from wordvane.cli.options.source import Source, loads_vectors
from wordvane.errors import WordvaneError

app = typer.Typer()


@app.command()
@prints_result
@loads_vectors
def recommend(
    path: options.VectorsPath,
    history: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[ITEM]...", help="The history, oldest first: items, with commas, or a file."
        ),
    ] = None,
    *,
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
    repeats: Annotated[
        bool, option("Let the history's own items be answers.", "--repeats")
    ] = False,
    case: options.Case = "auto",
    source: Source,
    printer: Printer,
) -> None:
    """List the items likeliest to come next. With no known item, list the most popular."""
    from wordvane.vectors.core import stored_data_of

    try:
        shares = None if weights is None else [float(part) for part in weights.split(",")]
    except ValueError:
        raise WordvaneError(f"--weights takes numbers with commas, not {weights!r}.") from None
    vectors = source.load(path)
    listed = stored_data_of(vectors).recent_lists.listed
    items: Any = [item for given in history or () for item in listed(given, case, "ITEM")]
    items = history[0] if history and len(history) == 1 else items
    asked: dict[str, Any] = {"exclude": _file_or_items(exclude), "among": _file_or_items(among)}
    printer.emit(vectors.recommend(items, k, weights=shares, repeats=repeats, case=case, **asked))


def _file_or_items(given: str | None) -> Path | str | None:
    """The vectors read it, since they know which of a table's columns holds their items."""
    return Path(given) if given and os.path.isfile(given) else given
