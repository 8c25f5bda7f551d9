"""The `count` command."""

from typing import Annotated

import typer

from wordvane.cli.options import Quiet, Threads, option, word_list
from wordvane.cli.options.corpus import (
    CorpusAndWords,
    Reading,
    parse_split,
    paths_and_words,
    reads_corpus,
)
from wordvane.cli.options.printer import MeasurementPrinter, prints_measurement
from wordvane.errors import WordvaneError
from wordvane.util.validation import whole_number

app = typer.Typer()


@app.command()
@reads_corpus
@prints_measurement
def count(
    arguments: CorpusAndWords,
    reading: Reading,
    printer: MeasurementPrinter,
    listed: Annotated[
        str | None, option("More words, with commas or in a file.", "--words", metavar="WORDS")
    ] = None,
    top: Annotated[int, option("If no word is named, count so many of the commonest.")] = 20,
    split: Annotated[
        str | None,
        option(
            "Count in each group of a column: party, or year=1900,1950,2000 for bins.",
            "--split",
            "--by",
            metavar="NAME",
        ),
    ] = None,
    threads: Threads = None,
    quiet: Quiet = False,
) -> None:
    """Count words, and the documents that hold them, in all or by group."""
    whole_number("--top", top)
    sources, words = paths_and_words(arguments)
    words += word_list(listed) if listed else []
    by, bins = parse_split(split) if split else (None, None)
    try:
        corpus = reading.for_counting().corpus(
            sources, keep=by or (), threads=threads, progress=not quiet
        )
    except WordvaneError as error:
        if words or len(sources) < 2:
            raise
        cure = f"If {sources[-1]} lists the words to count, give it with --words."
        raise WordvaneError(f"{error} {cure}") from error
    counts = corpus.word_counts(words or corpus.words[:top], by=by, bins=bins)
    printer.emit(counts)
