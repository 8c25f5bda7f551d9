"""The command `explore`."""

import dataclasses
from pathlib import Path
from typing import Annotated

import typer

import wordvane as wv
from wordvane.cli import options
from wordvane.cli.options.source import Source, loads_vectors
from wordvane.cli.outputs import check_page
from wordvane.cli.printing import note
from wordvane.util.progress import is_watched

app = typer.Typer()


@app.command()
@loads_vectors
@options.in_section("Which words", "include", "words", "max_words", "max_size")
def explore(
    path: options.VectorsPath,
    out: Annotated[
        str, typer.Option("--output", "-o", metavar="PAGE", help="The .html file to write.")
    ],
    source: Source,
    after: Annotated[
        str | None,
        typer.Option(metavar="VECTORS", help="A second set of vectors, such as debiased ones."),
    ] = None,
    labels: Annotated[
        tuple[str, str], typer.Option(metavar="NAME NAME", help="What to call the two sets.")
    ] = ("Before", "After"),
    include: Annotated[
        str | None,
        options.option(
            "Words to hold beside the commonest: with commas, or a file.", metavar="WORDS"
        ),
    ] = None,
    words: Annotated[
        str | None,
        typer.Option(
            "--words", metavar="WORDS", help="The only words to show: with commas, or a file."
        ),
    ] = None,
    max_words: Annotated[
        int | None, typer.Option(min=1, help="Hold at most so many words.")
    ] = None,
    max_size: Annotated[
        str, typer.Option(metavar="SIZE", help="The page's greatest size, in bytes or as 25M.")
    ] = "10000000",
    method: Annotated[
        str, typer.Option(help="tsne for a t-SNE and a PCA map; pca, which is quick, for PCA only.")
    ] = "tsne",
    title: Annotated[
        str | None, typer.Option(help="The page's heading; by default the file's name.")
    ] = None,
    seed: options.Seed = 0,
    case: options.Case = "auto",
) -> None:
    """Write one offline page with a map of the words, search, neighbours, analogies and axes.

    It holds the commonest words that fit in --max-size, and says how many it left out. Their
    neighbours are those of the whole vocabulary.
    """
    check_page(out)
    listed, included = (
        None if given is None else options.word_list(given) for given in (words, include)
    )
    vectors = source.load(path)
    if method == "tsne" and is_watched():
        note("Laying out the map. --method pca is much quicker.")
    page = wv.viz.explorer(
        vectors,
        listed,
        include=included,
        after=None if after is None else dataclasses.replace(source, member=None).load(after),
        labels=labels,
        title=Path(source.member or path).name if title is None else title,
        method=method,
        max_words=max_words,
        max_size=max_size,
        seed=seed,
        case=case,
    )
    page.save(out)
    note(f"Saved {out}. {page.summary()}")
