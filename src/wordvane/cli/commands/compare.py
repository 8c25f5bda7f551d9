"""The command `compare`."""

import dataclasses
import os
from typing import Annotated, Any

import typer

import wordvane as wv
from wordvane.cli import options
from wordvane.cli.options import option
from wordvane.cli.options.corpus import Reading, Split, reads_corpus
from wordvane.cli.options.model import Training, trains_model
from wordvane.cli.options.printer import MeasurementPrinter, prints_measurement
from wordvane.cli.options.study import Running, file_labels, runs_study
from wordvane.cli.outputs import Plot, check_plot, draw
from wordvane.cli.printing import say
from wordvane.errors import WordvaneError, quoted

app = typer.Typer()

_WORDS_SHOWN = 25
_MOST_PLOTTED = 60


@app.command()
@trains_model
@reads_corpus
@prints_measurement
@runs_study
def compare(
    old: Annotated[str, typer.Argument(metavar="OLD", help="Vectors, or with --corpora a corpus.")],
    new: Annotated[
        str | None, typer.Argument(metavar="[NEW]", help="The same for the other side.")
    ] = None,
    *,
    corpora: Annotated[
        bool, option("Train on both sides, and on shuffled documents as a control.", "--corpora")
    ] = False,
    split: Split = None,
    words: Annotated[
        str | None, option("List only these: with commas, or a file.", "--words", metavar="WORDS")
    ] = None,
    top: Annotated[
        int | None,
        typer.Option(min=1, help="Words to list (a plot has 60).  [default: 25; JSON, CSV: all]"),
    ] = None,
    by: Annotated[str, option("What to rank by.", metavar="cosine|overlap")] = "cosine",
    k: Annotated[int, option("How many neighbours the overlap counts.", "-k")] = 25,
    min_occurrences: Annotated[
        int | None, option("Compare only words this common on both sides.  [default: up to 50]")
    ] = None,
    max_words: Annotated[int, option("Compare only so many of the commonest words.")] = 20_000,
    case: options.Case = "auto",
    plot: Plot = None,
    controls: Annotated[int | None, option("Shuffles of the documents.  [default: 5]")] = None,
    training: Training,
    reading: Reading,
    running: Running,
    printer: MeasurementPrinter,
) -> None:
    """List the words that moved most between two sets of vectors, or two corpora.

    With --split, OLD is one corpus, and the two sides are its two groups. The options for the
    runs, the model and the corpus, but for --encoding, are for --corpora and --split.
    """
    check_plot(plot)
    listed = None if words is None else options.word_list(words)
    if (new is None) != bool(split):
        raise WordvaneError("Give two sides, OLD and NEW, or one corpus and --split COLUMN.")
    model = training.settings() if corpora or split else None
    paths = [old] if new is None else [old, new]
    labels = file_labels(paths)
    sides: list[Any]
    if split:
        groups = running.parts(reading, {old: old}, split)
        if len(groups) != 2:
            raise WordvaneError(
                f"--split must give two groups, not {quoted(groups)}. Choose two with --where."
            )
        labels, sides = [*groups], [*groups.values()]
    elif corpora:
        sides = [*running.parts(reading, dict(zip("ab", paths, strict=True)), None).values()]
    else:
        running.require_no_text_options(training, reading, controls)
        sides = [_vectors(side, reading.encoding) for side in paths]
    how: dict[str, Any] = running.for_study() | {"words": listed, "labels": labels}
    how |= {"controls": controls, "min_occurrences": min_occurrences, "max_words": max_words}
    result = wv.compare(sides[0], sides[1], model, by=by, k=k, case=case, **how)

    def layout() -> None:
        say(result.printed(top or len(listed or ()) or _WORDS_SHOWN))

    printer.emit(dataclasses.replace(result, changes=result.changes[:top]), layout=layout)
    draw("changes", result, plot, **({"top": min(top, _MOST_PLOTTED)} if top else {}))


def _vectors(path: str, encoding: str) -> "wv.Vectors":
    try:
        return wv.load(path, encoding=encoding)
    except WordvaneError as error:
        hint = " If it is a corpus, add --corpora." if os.path.exists(path) else ""
        raise WordvaneError(f"{error}{hint}") from error
