"""The command `train`."""

import dataclasses
import time
from functools import partial
from pathlib import Path
from typing import Annotated

import wordvane as wv
from wordvane.cli import options
from wordvane.cli.options import OUTPUT, Folder, OtherVectors, Text, Words, given
from wordvane.cli.options.corpus import CorpusPaths, Reading
from wordvane.cli.options.model import Cluster, Training
from wordvane.cli.parameters import option
from wordvane.cli.printing import Json, note, print_json, say
from wordvane.errors import WordvaneError


@dataclasses.dataclass(frozen=True)
class Start:
    section = "Starting from vectors"
    init: Annotated[OtherVectors, "Start from these vectors."] = None
    freeze: Annotated[Words, "Words of --init to hold still, or all."] = None
    update: Annotated[OtherVectors, "Fold the corpus into these, with their settings."] = None
    allow_overlap: options.AllowOverlap = False


@dataclasses.dataclass(frozen=True)
class Resources:
    section = "Running"
    memory: Annotated[
        Text, "glove, svd: memory for counts, such as 2G.  [default: a quarter of all]"
    ] = None
    replicas: Annotated[int | None, "Merge so many copies: repeatable on any threads."] = None
    cluster: Annotated[Cluster, "Run the replicas on a Dask cluster."] = None
    checkpoint: Annotated[Folder, "Keep checkpoints here; the same command resumes."] = None
    checkpoint_every: Annotated[float, "Seconds between checkpoints, besides each epoch's."] = 600


def train(
    corpus: CorpusPaths,
    output: Annotated[str, "A .safetensors (native), .parquet, .bin, .vec or .txt file.", OUTPUT],
    training: Training,
    reading: Reading,
    resources: Resources,
    start: Start,
    format: Annotated[Text, "A format that the suffix does not say, such as fasttext."] = None,
    seed: options.Seed = 0,
    keep_context: Annotated[
        bool | None,
        "Also save the output table, for recommend and --update.  [default: for events]",
        option("--keep-context/--no-keep-context"),
    ] = None,
    swap: Annotated[
        Text, "Swap a concept's pairs in half of the documents: gender, or a file."
    ] = None,
    as_json: Json = False,
) -> None:
    """Train word vectors on text, a table or an event log."""
    from wordvane.formats.saving import check_destination
    from wordvane.training.reading import Unread

    began, model = time.monotonic(), training.settings()
    format = check_destination(output, format)
    may_have_ngrams = getattr(model, "subwords", False) or start.init or start.update
    if format == "fasttext" and not may_have_ngrams:
        raise WordvaneError("--format fasttext holds n-grams, so it needs --subwords.")
    if keep_context and format not in ("native", "parquet", "fasttext"):
        raise WordvaneError(f"{format} files hold no output table. Use .safetensors or .parquet.")
    if start.update:
        others = (start.init, start.freeze, keep_context, swap, *given(resources))
        if given(training).keys() - {"epochs", "learning_rate"} or any(
            o is not None for o in others
        ):
            raise WordvaneError(
                "--update goes on with the vectors' own settings. Of the options for training, it "
                "takes only --epochs, --learning-rate, --min-count, --seed and --threads."
            )
        vectors = wv.update(
            start.update,
            Unread(partial(reading.for_counting().corpus_like, corpus)),
            min_count=reading.min_count,
            allow_overlap=start.allow_overlap,
            seed=seed,
            **given(training),
            **reading.running.arguments,
        )
    elif start.allow_overlap:
        raise WordvaneError("--allow-overlap is for --update. Add it, or leave this out.")
    else:
        pairs = None if swap is None else wv.bias.Concept.load(swap).swap
        if swap and not pairs:
            raise WordvaneError(f"The concept {swap} has no swap list. Add its pairs to the file.")
        init = wv.load(start.init) if start.init else None
        if init is not None and training.dim is None:
            model = dataclasses.replace(model, dim=init.dim)
        vectors = wv.train(
            Unread(partial(reading.corpus_like, corpus)),
            model,
            seed=seed,
            keep_context=keep_context,
            init=init,
            freeze=start.freeze == ["all"] or start.freeze,
            swap=pairs,
            **vars(resources),
            **reading.running.arguments,
        )
    _save(vectors, output, format)
    facts, seconds = vectors.metadata, time.monotonic() - began
    if as_json:
        sizes = {"words": len(vectors), "dim": vectors.dim}
        print_json({"output": output, **sizes, "seconds": seconds, "metadata": facts})
    elif start.update:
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


def _save(vectors: "wv.Vectors", output: str, format: str) -> None:
    """A word that the format cannot hold must not cost the run."""
    try:
        wv.save(vectors, output, format=format)
    except WordvaneError as error:
        rescue = Path(f"{output}.safetensors").expanduser()
        if format == "native" or rescue.exists() or isinstance(error.__cause__, OSError):
            raise
        wv.save(vectors, rescue)
        note(f"Note: the trained vectors are safe in {rescue}.")
        raise
