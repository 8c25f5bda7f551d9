"""The command `plot`."""

import dataclasses
from typing import Annotated, Any

import typer

from wordvane.cli import options
from wordvane.cli.options.source import Source, loads_vectors
from wordvane.cli.printing import note
from wordvane.errors import WordvaneError

app = typer.Typer()

Ends = tuple[str, str] | None


@app.command()
@loads_vectors
@options.in_section("The words", "listed", "group", "x", "y", "pair", "case")
@options.in_section("Bias", "test", "concept", "after")
@options.in_section("The picture", "title", "size", "dpi")
def plot(
    path: options.VectorsPath,
    out: Annotated[
        str,
        typer.Option("--output", "-o", metavar="PICTURE", help="A .png, .svg or .pdf to write."),
    ],
    source: Source,
    words: Annotated[
        list[str] | None, typer.Argument(metavar="[WORD...]", help="The words to plot.")
    ] = None,
    kind: Annotated[
        str | None,
        typer.Option(
            help="scatter, axes, arrows, heatmap, loss, weat, permutations, forest or leanings. "
            "By default, the first that fits the other options."
        ),
    ] = None,
    listed: Annotated[
        str | None,
        typer.Option(
            "--words", metavar="WORDS", help="Words with commas, or a file, which may group them."
        ),
    ] = None,
    group: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME=WORD,...", help="Words of one colour. Repeat for more."),
    ] = None,
    method: Annotated[
        str | None,
        typer.Option(help="scatter: pca or tsne. arrows: offset or pca. leanings: pca or mean."),
    ] = None,
    x: Annotated[
        Ends,
        typer.Option(
            "--x", metavar="RIGHT LEFT", help="The ends of an axis, as he she or he,man she,woman."
        ),
    ] = None,
    y: Annotated[
        Ends, typer.Option("--y", metavar="TOP BOTTOM", help="The ends of the upright axis.")
    ] = None,
    pair: Annotated[
        list[str] | None,
        typer.Option(metavar="FROM,TO", help="An arrow, or a file of pairs. Repeat for more."),
    ] = None,
    test: Annotated[
        list[str] | None,
        typer.Option(help="An association test: weat1 to weat10, or a file. Repeat for a forest."),
    ] = None,
    concept: Annotated[
        str | None, typer.Option(help="The direction of leanings: gender, or a TOML file.")
    ] = None,
    after: Annotated[
        str | None,
        typer.Option(metavar="VECTORS", help="Debiased vectors, for leanings or a forest."),
    ] = None,
    title: Annotated[str | None, typer.Option(help="A heading above the plot.")] = None,
    size: Annotated[
        tuple[float, float] | None,
        typer.Option(metavar="WIDTH HEIGHT", help="In inches. By default it suits the plot."),
    ] = None,
    dpi: Annotated[int, typer.Option(min=10, max=2400, help="A PNG's dots per inch.")] = 300,
    seed: options.Seed = 0,
    case: options.Case = "auto",
) -> None:
    """Draw words, analogies, training loss or bias tests as a figure for a paper.

    With no words and no other option, it plots the 50 commonest words by PCA. Unknown words are
    listed, and the rest are plotted.
    """
    from wordvane.cli import plot_kinds
    from wordvane.viz.drawing import chart, saving

    saving.check_picture_path(out)
    if size and not all(1 <= inches <= 100 for inches in size):
        raise WordvaneError("--size takes a width and a height of 1 to 100 inches.")
    given: dict[str, Any] = {
        "words": plot_kinds.gathered_words(words or [], listed, group or []),
        "method": method,
        "x": x,
        "y": y,
        "pair": pair,
        "test": test,
        "concept": concept,
        "after": after,
    }
    given = {name: value for name, value in given.items() if value}
    draw = plot_kinds.chosen(kind, given)
    vectors = source.load(path)
    if words:
        given["words"] = plot_kinds.split_arguments(given["words"], words, vectors)
    if after:
        given["after"] = dataclasses.replace(source, member=None).load(after)
    ax = saving.offscreen_axes(size)
    draw(plot_kinds.Context(vectors, ax, case, seed), **given)
    if title:
        chart.add_heading(ax, title)
    saving.save(ax, out, dpi=dpi)
    note(f"Saved {out}.")
