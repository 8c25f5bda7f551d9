"""The command `distill`."""

from pathlib import Path
from typing import Annotated

import typer

import wordvane as wv
from wordvane.cli import options
from wordvane.cli.options import in_section, option
from wordvane.cli.options.texts import Texts, TextsPath, reads_texts
from wordvane.cli.printing import note, say

app = typer.Typer()


@app.command()
@reads_texts
@in_section("Fitting", "start", "dim", "cache", "seed", "threads")
@in_section("Output", "out", "format", "methods", "quiet")
def distill(
    teacher: Annotated[
        str,
        typer.Argument(
            metavar="TEACHER",
            help="hf://owner/name, a model's folder, or a .npy file with a vector for each text.",
        ),
    ],
    path: TextsPath,
    *,
    reading: Texts,
    start: Annotated[
        str | None,
        option(
            "Static vectors to begin from.  [default: the teacher's input table]", metavar="PATH"
        ),
    ] = None,
    dim: Annotated[int | None, option("Dimensions.  [default: the teacher's]")] = None,
    cache: Annotated[
        str | None, option("Keep the teacher's vectors here for later runs.", metavar="FOLDER")
    ] = None,
    seed: options.Seed = 0,
    threads: options.Threads = None,
    out: Annotated[
        str, option("A .safetensors file, or a model2vec folder.", "--output", "-o", metavar="OUT")
    ],
    format: Annotated[
        str | None, option("Only if OUT does not tell it.", metavar="native|model2vec")
    ] = None,
    methods: Annotated[
        bool, option("Also print a methods paragraph and its references.", "--methods")
    ] = False,
    quiet: options.Quiet = False,
) -> None:
    """Fit static vectors to a sentence encoder, on your own unlabelled texts.

    If it is interrupted, the same command goes on from the texts that the teacher has encoded.
    """
    from wordvane.formats import model2vec
    from wordvane.formats.loading import load_with_format
    from wordvane.formats.saving import check_destination
    from wordvane.vectors.core import data_of

    if Path(teacher).expanduser().is_file() and not teacher.lower().endswith(".npy"):
        raise wv.WordvaneError(
            f"{teacher} is no teacher. The order is: wordvane distill TEACHER TEXTS -o OUT"
        )
    format = check_destination(out, format or (None if Path(out).suffix else "model2vec"))
    if format not in ("native", "model2vec"):
        raise wv.WordvaneError(f"A {format} file would lose the tokenizer. Use .safetensors.")
    texts = reading.read(path)[0]
    prior = None if start is None else load_with_format(start, None, None, "utf-8")[0]
    if prior is not None and format == "model2vec":
        model2vec.check_vectors(data_of(prior))
    student = wv.distill(
        teacher,
        texts,
        start=prior,
        dim=dim,
        cache=cache,
        seed=seed,
        threads=threads,
        progress=not quiet,
    )
    wv.save(student, out, format=format)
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
    note(f"Saved {len(student):,} words of {student.dim} dimensions to {out}.")
