"""The `passages` command."""

from typing import Annotated

import typer

from wordvane.cli.options import Quiet, Threads, option
from wordvane.cli.options.corpus import CorpusAndWords, Reading, paths_and_words, reads_corpus
from wordvane.cli.options.printer import Printer, prints_result
from wordvane.cli.printing import (
    note,
    print_table,
    say,
)
from wordvane.errors import WordvaneError, quoted
from wordvane.util.results import TabularResult
from wordvane.util.validation import whole_number

app = typer.Typer()

_ROWS_IN_A_TABLE = 40


@app.command()
@reads_corpus
@prints_result
def passages(
    arguments: CorpusAndWords,
    reading: Reading,
    printer: Printer,
    window: Annotated[int, option("The words to show on either side.")] = 6,
    uses: Annotated[
        int | None, option("List so many uses, evenly spread.  [default: 40; all in JSON or CSV]")
    ] = None,
    threads: Threads = None,
    quiet: Quiet = False,
) -> None:
    """Show the uses of words among the words around them."""
    from wordvane.corpus import corpus_data

    if uses is not None:
        whole_number("--uses", uses)
    sources, words = paths_and_words(arguments)
    if not words:
        raise WordvaneError("Name a word after the corpus: wordvane passages speeches/ tax.")
    corpus = reading.for_counting().corpus(sources, threads=threads, progress=not quiet)
    if uses is None and printer.for_people:
        uses = _ROWS_IN_A_TABLE
    found = corpus.passages(words, window=window, limit=uses)
    if not found.uses:
        close = corpus_data(corpus).vocabulary.suggestions(words[0])
        hint = f" Close spellings: {quoted(close)}." if close else ""
        raise WordvaneError(f"The corpus has no use of {quoted(words)}.{hint}")
    if printer.as_csv and found.missing:
        note(f"Not in the corpus: {quoted(found.missing)}.")
    printer.emit(found, layout=lambda: _print_aligned(found))


def _print_aligned(found: TabularResult) -> None:
    from rich.cells import cell_len

    rows = found.rows()
    width = max(cell_len(row["before"]) for row in rows)
    for row in rows:  # so that the text runs on into the word
        row["before"] = " " * (width - cell_len(row["before"])) + row["before"]
    say(found.summary())
    print_table(rows)
