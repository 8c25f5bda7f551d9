"""The commands `info` and `convert`."""

from pathlib import Path
from typing import Annotated

import wordvane as wv
from wordvane.cli.options import Source, Text, VectorsPath
from wordvane.cli.parameters import argument
from wordvane.cli.printing import Json, note, print_json, say


def info(vectors_path: VectorsPath, source: Source, as_json: Json = False) -> None:
    """Show what a vector file holds, and how its vectors were made."""
    from wordvane.formats.description import describe, description_text
    from wordvane.formats.loading import Loader

    facts = describe(*Loader(**vars(source)).read(vectors_path))
    if as_json:
        print_json(facts)
    else:
        say(description_text(facts))


def convert(
    vectors_path: VectorsPath,
    output: Annotated[str, "The file to write.", argument("OUT")],
    source: Source,
    format: Annotated[
        Text,
        "The format to write, whatever the suffix: native, word2vec-binary, word2vec-text, glove, "
        "fasttext, projector, parquet, csv or model2vec (a folder).",
    ] = None,
    dim: Annotated[int | None, "Reduce the vectors to so many dimensions."] = None,
    dtype: Annotated[Text, "Store smaller numbers (native): float16 or int8."] = None,
) -> None:
    """Save vectors in another format.

    The suffix of OUT picks it: .safetensors (native, which opens at once), .bin (word2vec binary),
    .vec (word2vec text), .txt (GloVe), .tsv (TensorBoard's projector), .parquet or .csv. A further
    .gz, .bz2 or .xz compresses the file.
    """
    from wordvane.formats import projector
    from wordvane.formats.saving import check_destination

    format = check_destination(output, format)
    if dtype not in (None, "float32") and format not in ("native", "model2vec"):
        raise wv.WordvaneError(f"{format} files hold no {dtype}. Name a .safetensors file.")
    vectors = source.load(vectors_path)
    if dim is not None or dtype is not None:
        vectors = wv.shrink(vectors, dim=dim, dtype=dtype)
        for answers in ("neighbors", "recommendations"):
            if (share := vectors.metadata["shrink"].get(f"{answers}_kept")) is not None:
                note(f"Of the top ten {answers}, {share:.1%} are kept.")
    wv.save(vectors, output, format=format)
    output += f" and {projector.labels_path(Path(output))}" if format == "projector" else ""
    note(f"Saved {len(vectors):,} words of {vectors.dim} dimensions to {output} ({format}).")
