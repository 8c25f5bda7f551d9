"""The `count` command."""

from typing import Annotated

import typer

from wordvane.cli.options import Csv, Json, Quiet, Threads, option, word_list
from wordvane.cli.options.corpus import (
    CorpusAndWords,
    Reading,
    parse_split,
    paths_and_words,
    reads_corpus,
)
from wordvane.cli.printing import check_one_form, note_substitutions, show
from wordvane.util.validation import whole_number

app = typer.Typer()


@app.command()
@reads_corpus
def count(
    arguments: CorpusAndWords,
    reading: Reading,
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
    as_json: Json = False,
    as_csv: Csv = False,
    quiet: Quiet = False,
) -> None:
    """Count words, and the documents that hold them, in all or by group."""
    check_one_form(as_json, as_csv)
    whole_number("--top", top)
    sources, words = paths_and_words(arguments)
    words += word_list(listed) if listed else []
    by, bins = parse_split(split) if split else (None, None)
    corpus = reading.for_counting().corpus(
        sources, keep=by or (), threads=threads, progress=not quiet
    )
    counts = corpus.word_counts(words or corpus.words[:top], by=by, bins=bins)
    note_substitutions(counts.substituted)
    show(counts, as_json=as_json, as_csv=as_csv)
