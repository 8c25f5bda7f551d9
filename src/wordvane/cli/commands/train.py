"""The command `train`."""

import dataclasses
import time
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from wordvane.cli.options import Json, Quiet, Seed, Threads, in_section, option, word_list
from wordvane.cli.options.corpus import CorpusPaths, Reading, reads_corpus
from wordvane.cli.options.model import Training, trains_model
from wordvane.cli.printing import note, print_json, say
from wordvane.errors import WordvaneError

if TYPE_CHECKING:
    from wordvane.vectors.core import Vectors

app = typer.Typer()


@app.command()
@in_section("Starting from vectors", "init", "freeze", "update", "allow_overlap")
@in_section("Running", "threads", "memory", "replicas", "cluster", "checkpoint", "checkpoint_every")
@trains_model
@reads_corpus
def train(
    corpus: CorpusPaths,
    output: Annotated[
        str,
        option(
            "Where to save: .safetensors (native), .parquet, .bin, .vec or .txt.",
            "--output",
            "-o",
            metavar="OUT",
        ),
    ],
    training: Training,
    reading: Reading,
    format: Annotated[
        str | None,
        option("A format that the suffix does not say, such as fasttext.", metavar="NAME"),
    ] = None,
    threads: Threads = None,
    seed: Seed = 0,
    memory: Annotated[
        str | None,
        option(
            "glove, svd: memory for counts, such as 2G.  [default: a quarter of all]",
            metavar="SIZE",
        ),
    ] = None,
    keep_context: Annotated[
        bool | None,
        option(
            "Also save the output table, for recommend and --update.  [default: for events]",
            "--keep-context/--no-keep-context",
        ),
    ] = None,
    replicas: Annotated[
        int | None, option("Train N copies and merge them: repeatable on any threads.", metavar="N")
    ] = None,
    cluster: Annotated[
        str | None, option("Run the replicas on a Dask cluster.", metavar="ADDRESS|local")
    ] = None,
    checkpoint: Annotated[
        str | None, option("Keep checkpoints here; the same command resumes.", metavar="DIR")
    ] = None,
    checkpoint_every: Annotated[
        float, option("Time between checkpoints, besides each epoch's.", metavar="SECONDS")
    ] = 600,
    init: Annotated[str | None, option("Start from these vectors.", metavar="VECTORS")] = None,
    update: Annotated[
        str | None,
        option("Fold the corpus into these vectors, with their settings.", metavar="VECTORS"),
    ] = None,
    allow_overlap: Annotated[
        bool, option("Go on even if the vectors were trained on this data.", "--allow-overlap")
    ] = False,
    freeze: Annotated[
        str | None,
        option("Words of --init to hold still: with commas, a file, or all.", metavar="WORDS"),
    ] = None,
    swap: Annotated[
        str | None,
        option(
            "Swap a concept's pairs in half of the documents: gender, or a file.", metavar="CONCEPT"
        ),
    ] = None,
    as_json: Json = False,
    quiet: Quiet = False,
) -> None:
    """Train word vectors on text, a table or an event log."""
    from wordvane.formats.loading import load
    from wordvane.formats.saving import check_destination
    from wordvane.training import api, updating
    from wordvane.training.reading import Unread

    began, model = time.monotonic(), training.settings()
    format = check_destination(output, format)
    _check_output(format, getattr(model, "subwords", False), keep_context)
    how: dict[str, Any] = {"threads": threads, "progress": not quiet}
    if update:
        others = (memory, keep_context, replicas, cluster, checkpoint, init, freeze, swap)
        own = Training(epochs=training.epochs, learning_rate=training.learning_rate)
        if training != own or any(given is not None for given in others):
            raise WordvaneError(
                "--update goes on with the vectors' own settings. Of the options for training, it "
                "takes only --epochs, --learning-rate, --min-count, --seed and --threads."
            )
        vectors = updating.update(
            update,
            Unread(lambda like: reading.for_counting().corpus_like(corpus, like, **how)),
            epochs=training.epochs,
            learning_rate=training.learning_rate,
            min_count=reading.min_count,
            allow_overlap=allow_overlap,
            seed=seed,
            **how,
        )
    elif allow_overlap:
        raise WordvaneError("--allow-overlap is for --update. Add it, or leave this out.")
    else:
        start = load(init) if init else None
        if start is not None and training.dim is None:
            model = dataclasses.replace(model, dim=start.dim)
        vectors = api.train(
            Unread(lambda like, **more: reading.corpus_like(corpus, like, **how, **more)),
            model,
            seed=seed,
            memory=memory,
            keep_context=keep_context,
            replicas=replicas,
            checkpoint=checkpoint,
            checkpoint_every=checkpoint_every,
            init=start,
            freeze=None if freeze is None else freeze == "all" or word_list(freeze),
            cluster=cluster,
            swap=_pairs(swap),
            **how,
        )
    _save(vectors, output, format)
    facts, seconds = vectors.metadata, time.monotonic() - began
    if as_json:
        sizes = {"words": len(vectors), "dim": vectors.dim}
        print_json({"output": output, **sizes, "seconds": seconds, "metadata": facts})
    elif update:
        last = facts["updates"]["last"]
        done = f"Updated {len(vectors):,} words, {last['new_words']:,} of them new, with"
        if not last["loss"]:
            done = "No vector moved, since no line has two of their words. Only counted"
        elif vectors.counts is None:
            done = f"The old words have no counts, so none moved. Added {last['new_words']:,}, with"
        say(f"{done} {last['tokens']:,} tokens in {seconds:.1f} s.\nSaved {output}.")
    else:
        epochs = f"{len(facts['loss'])} epochs, last " if len(facts["loss"]) > 1 else ""
        say(
            f"Trained {len(vectors):,} words of {vectors.dim} dimensions on "
            f"{facts['corpus']['tokens']:,} tokens in {seconds:.1f} s ({facts['model']}, "
            f"{epochs}loss {facts['loss'][-1]:.4f}).\nSaved {output}."
        )


def _check_output(format: str, subwords: object, keep_context: bool | None) -> None:
    if format == "fasttext" and not subwords:
        raise WordvaneError("--format fasttext holds n-grams, so it needs --subwords.")
    if keep_context and format not in ("native", "parquet", "fasttext"):
        raise WordvaneError(f"{format} files hold no output table. Use .safetensors or .parquet.")


def _pairs(concept: str | None) -> Any:
    if concept is None:
        return None
    from wordvane.bias import Concept

    if not (pairs := Concept.load(concept).swap):
        raise WordvaneError(f"The concept {concept} has no swap list. Add its pairs to the file.")
    return pairs


def _save(vectors: "Vectors", output: str, format: str) -> None:
    """A word that the format cannot hold must not cost the run."""
    from wordvane.formats.saving import save

    try:
        save(vectors, output, format=format)
    except WordvaneError as error:
        rescue = Path(f"{output}.safetensors").expanduser()
        if format == "native" or rescue.exists() or isinstance(error.__cause__, OSError):
            raise
        save(vectors, rescue)
        note(f"Note: the trained vectors are safe in {rescue}.")
        raise
