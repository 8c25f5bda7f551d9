"""The commands `embed` and `distill`, which take texts as they were written and not as a corpus."""

import dataclasses
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import IO, Annotated, Any

import numpy as np

import wordvane as wv
from wordvane.cli import options
from wordvane.cli.options import OUTPUT, Folder, Names, OtherVectors, Text
from wordvane.cli.options.corpus import Column, Errors, Header, Sheet, Where
from wordvane.cli.parameters import argument
from wordvane.cli.printing import Methods, note, say
from wordvane.errors import WordvaneError
from wordvane.io.files import atomic_path, check_writable
from wordvane.util.arrays import Floats
from wordvane.util.progress import progress_bar
from wordvane.vectors.core import data_of, stored_data_of

TextsPath = Annotated[
    str, "A table, a file with a text a line, or a folder with a text a file.", argument("TEXTS")
]


@dataclasses.dataclass(frozen=True)
class Texts:
    section = "Reading the texts"
    column: Column = None
    header: Header = None
    sheet: Sheet = None
    where: Where = None
    encoding: options.Encoding = "utf-8"
    errors: Errors = "strict"

    def read(self, path: str, keep: Sequence[str] = ()) -> tuple[list[Any], dict[str, Any]]:
        from wordvane.inputs.texts import read_texts

        return read_texts(path, keep=keep, **vars(self))


def embed(
    vectors_path: options.VectorsPath,
    texts_path: TextsPath,
    output: Annotated[str, "A .parquet or .npy file.", OUTPUT],
    reading: Texts,
    source: options.PartOfFile,
    keep_columns: Annotated[Names, "The columns to keep: id,year.  [default: all]"] = None,
    weighting: Annotated[str, "mean, or frequency to have common words count less."] = "mean",
    case: options.Case = "auto",
    quiet: options.Quiet = False,
) -> None:
    """Write a vector for each text, in the texts' order.

    Parquet gets the kept columns and a column "vector". A text with no known word gets zeros.
    """
    from wordvane.inputs import is_table_path
    from wordvane.vectors.text_vectors import embedded_blocks

    kind = Path(output).suffix.lower()
    if kind not in (".parquet", ".npy"):
        raise WordvaneError(f"embed writes .parquet or .npy, and not {output}.")
    if keep_columns and kind == ".npy":
        raise WordvaneError("A .npy file has no place for --keep-columns. Write .parquet.")
    check_writable(output)
    if kind == ".parquet" and (reading.column or is_table_path(texts_path)):
        keep_columns = keep_columns or ["all"]
    texts, kept = reading.read(texts_path, keep_columns or ())
    vectors = source.load(vectors_path)

    def blocks() -> Iterable[Floats]:
        with progress_bar("Embedding", len(texts), False if quiet else None) as report:
            done = 0
            for block in embedded_blocks(texts, stored_data_of(vectors), weighting, case):
                yield block
                report(done := done + len(block))

    with atomic_path(output) as temporary, temporary.open("wb") as file:
        if kind == ".npy":
            header = {"descr": "<f4", "fortran_order": False, "shape": (len(texts), vectors.dim)}
            np.lib.format.write_array_header_1_0(file, header)
            file.writelines(block.data for block in blocks())
        else:
            _write_parquet(file, kept or {"text": texts}, blocks(), vectors.dim)
    note(f"Saved {len(texts):,} vectors of {vectors.dim} dimensions to {output}.")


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


def distill(
    teacher: Annotated[
        str,
        "hf://owner/name, a model's folder, or a .npy file with a vector for each text.",
        argument("TEACHER"),
    ],
    texts_path: TextsPath,
    output: Annotated[str, "A .safetensors file, or a model2vec folder.", OUTPUT],
    reading: Texts,
    running: options.Running,
    format: Annotated[Text, "native or model2vec, if OUT does not tell it."] = None,
    start: Annotated[
        OtherVectors, "Static vectors to begin from.  [default: the teacher's input table]"
    ] = None,
    dim: Annotated[int | None, "Dimensions.  [default: the teacher's]"] = None,
    cache: Annotated[Folder, "Keep the teacher's vectors here for later runs."] = None,
    seed: options.Seed = 0,
    methods: Methods = False,
) -> None:
    """Fit static vectors to a sentence encoder, on your own unlabelled texts.

    If it is interrupted, the same command goes on from the texts that the teacher has encoded.
    """
    from wordvane.formats import model2vec
    from wordvane.formats.loading import Loader
    from wordvane.formats.saving import check_destination

    if Path(teacher).expanduser().is_file() and not teacher.lower().endswith(".npy"):
        raise WordvaneError(
            f"{teacher} is no teacher. The order is: wordvane distill TEACHER TEXTS -o OUT"
        )
    format = check_destination(output, format or (None if Path(output).suffix else "model2vec"))
    if format not in ("native", "model2vec"):
        raise WordvaneError(f"A {format} file would lose the tokenizer. Use .safetensors.")
    texts = reading.read(texts_path)[0]
    prior = None if start is None else Loader().read(start)[0]
    if prior is not None and format == "model2vec":
        model2vec.check_vectors(data_of(prior))
    student = wv.distill(
        teacher, texts, start=prior, dim=dim, cache=cache, seed=seed, **running.arguments
    )
    wv.save(student, output, format=format)
    record = student.metadata["distillation"]
    held = record["held_out"]
    if record["centered"]:
        say("The teacher's vectors share a large part, which was removed from them.")
    say(
        f"On {held['texts']:,} held-out texts, the mean cosine with the teacher's vectors is "
        f"{held['cosine']:.3f}.\nCosines between those texts correlate {held['correlation']:.3f} "
        f"with the teacher's; the start had {held['start_correlation']:.3f}."
    )
    if methods:
        say("\n".join(["", student.methods, *student.citations]))
    note(f"Saved {len(student):,} words of {student.dim} dimensions to {output}.")
