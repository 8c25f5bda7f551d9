"""The commands `info` and `convert`."""

from typing import Annotated

import typer

import wordvane as wv
from wordvane.cli import options
from wordvane.cli.options.printer import Printer
from wordvane.cli.options.source import Source, loads_vectors
from wordvane.cli.printing import note

app = typer.Typer()


@app.command()
@loads_vectors
def info(
    path: options.VectorsPath,
    source: Source,
    as_json: options.Json = False,
) -> None:
    """Show what a vector file holds, and how its vectors were made."""
    from wordvane.formats.description import describe
    from wordvane.formats.loading import load_with_format

    Printer(as_json).emit(describe(*load_with_format(path, **vars(source))))


@app.command()
@loads_vectors
def convert(
    path: options.VectorsPath,
    destination: Annotated[str, typer.Argument(metavar="OUT", help="The file to write.")],
    source: Source,
    format: Annotated[
        str | None,
        typer.Option(
            help="The format to write, whatever the suffix: native, word2vec-binary, "
            "word2vec-text, glove, fasttext, projector, parquet, csv or model2vec (a folder)."
        ),
    ] = None,
    dim: Annotated[
        int | None, typer.Option(help="Reduce the vectors to so many dimensions.")
    ] = None,
    dtype: Annotated[
        str | None, typer.Option(metavar="float16|int8", help="Store smaller numbers (native).")
    ] = None,
) -> None:
    """Save vectors in another format.

    The suffix of OUT picks it: .safetensors (native, which opens at once), .bin (word2vec binary),
    .vec (word2vec text), .txt (GloVe), .tsv (TensorBoard's projector), .parquet or .csv. A further
    .gz, .bz2 or .xz compresses the file.
    """
    from pathlib import Path

    from wordvane.formats import projector
    from wordvane.formats.saving import check_destination

    format = check_destination(destination, format)
    if dtype not in (None, "float32") and format not in ("native", "model2vec"):
        raise wv.WordvaneError(f"{format} files hold no {dtype}. Name a .safetensors file.")
    vectors = source.load(path)
    if dim is not None or dtype is not None:
        vectors = wv.shrink(vectors, dim=dim, dtype=dtype)
        for answers in ("neighbors", "recommendations"):
            if (share := vectors.metadata["shrink"].get(f"{answers}_kept")) is not None:
                note(f"Of the top ten {answers}, {share:.1%} are kept.")
    wv.save(vectors, destination, format=format)
    labels = f" and {projector.labels_path(Path(destination))}" if format == "projector" else ""
    note(
        f"Saved {len(vectors):,} words of {vectors.dim} dimensions to {destination}{labels} "
        f"({format})."
    )
