"""The command `embed`."""

from collections.abc import Iterable
from pathlib import Path
from typing import IO, Annotated, Any

import numpy as np
import typer

from wordvane.cli import options
from wordvane.cli.options import in_section, option
from wordvane.cli.options.source import PartOfFile, loads_vectors_for_corpus
from wordvane.cli.options.texts import Texts, TextsPath, reads_texts
from wordvane.cli.printing import note
from wordvane.errors import WordvaneError
from wordvane.io.files import atomic_path, check_writable
from wordvane.util.arrays import Floats
from wordvane.util.progress import progress_bar
from wordvane.vectors.core import stored_data_of

app = typer.Typer()


@app.command()
@reads_texts
@loads_vectors_for_corpus
@in_section("Output", "out", "keep_columns", "quiet")
def embed(
    path: options.VectorsPath,
    texts_path: TextsPath,
    *,
    weighting: Annotated[
        str, option("With frequency, common words count less.", metavar="mean|frequency")
    ] = "mean",
    case: options.Case = "auto",
    reading: Texts,
    source: PartOfFile,
    out: Annotated[str, option("A .parquet or .npy file.", "--output", "-o", metavar="OUT")],
    keep_columns: Annotated[
        list[str] | None,
        option(
            "The table's columns to keep: id,year.  [default: all, in Parquet]", metavar="NAMES"
        ),
    ] = None,
    quiet: options.Quiet = False,
) -> None:
    """Write a vector for each text, in the texts' order.

    Parquet gets the kept columns and a column "vector". A text with no known word gets zeros.
    """
    from wordvane.inputs import is_table_path
    from wordvane.vectors.text_vectors import embedded_blocks

    kind = Path(out).suffix.lower()
    if kind not in (".parquet", ".npy"):
        raise WordvaneError(f"embed writes .parquet or .npy, and not {out}.")
    if keep_columns and kind == ".npy":
        raise WordvaneError("A .npy file has no place for --keep-columns. Write .parquet.")
    check_writable(out)
    if kind == ".parquet" and (reading.column or is_table_path(texts_path)):
        keep_columns = keep_columns or ["all"]
    texts, kept = reading.read(texts_path, keep_columns)
    vectors = source.load(path)

    def blocks() -> Iterable[Floats]:
        with progress_bar("Embedding", len(texts), False if quiet else None) as report:
            done = 0
            for block in embedded_blocks(texts, stored_data_of(vectors), weighting, case):
                yield block
                report(done := done + len(block))

    with atomic_path(out) as temporary, temporary.open("wb") as file:
        if kind == ".npy":
            header = {"descr": "<f4", "fortran_order": False, "shape": (len(texts), vectors.dim)}
            np.lib.format.write_array_header_1_0(file, header)
            file.writelines(block.data for block in blocks())
        else:
            _write_parquet(file, kept or {"text": texts}, blocks(), vectors.dim)
    note(f"Saved {len(texts):,} vectors of {vectors.dim} dimensions to {out}.")


def _write_parquet(
    file: IO[bytes], kept: dict[str, Any], blocks: Iterable[Floats], dim: int
) -> None:
    import pyarrow as pa
    import pyarrow.parquet as pq

    from wordvane.inputs.tables.columns import unused_name

    table, done = pa.table(kept), 0
    field = pa.field(unused_name("vector", kept), pa.list_(pa.float32(), dim))
    with pq.ParquetWriter(file, table.schema.append(field), use_dictionary=list(kept)) as writer:
        for block in blocks:
            lists = pa.FixedSizeListArray.from_arrays(block.ravel(), dim)
            writer.write_table(table.slice(done, len(block)).append_column(field, lists))
            done += len(block)
