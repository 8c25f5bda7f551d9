"""The `passages` command."""

from typing import Annotated

import typer

from wordvane.cli.options import Csv, Json, Quiet, Threads, option
from wordvane.cli.options.corpus import CorpusAndWords, Reading, paths_and_words, reads_corpus
from wordvane.cli.printing import (
    check_one_form,
    note,
    note_substitutions,
    print_csv,
    print_json,
    print_table,
    say,
)
from wordvane.errors import WordvaneError, quoted

app = typer.Typer()

_ROWS_IN_A_TABLE = 40


@app.command()
@reads_corpus
def passages(
    arguments: CorpusAndWords,
    reading: Reading,
    window: Annotated[int, option("The words to show on either side.")] = 6,
    limit: Annotated[
        int | None, option("List so many uses, evenly spread.  [default: 40; all in JSON or CSV]")
    ] = None,
    threads: Threads = None,
    as_json: Json = False,
    as_csv: Csv = False,
    quiet: Quiet = False,
) -> None:
    """Show the uses of words among the words around them."""
    from rich.cells import cell_len

    from wordvane.corpus import corpus_data

    check_one_form(as_json, as_csv)
    sources, words = paths_and_words(arguments)
    if not words:
        raise WordvaneError("Name a word after the corpus: wordvane passages speeches/ tax.")
    corpus = reading.for_counting().corpus(sources, threads=threads, progress=not quiet)
    if limit is None and not (as_json or as_csv):
        limit = _ROWS_IN_A_TABLE
    found = corpus.passages(words, window=window, limit=limit)
    if not found.uses:
        close = corpus_data(corpus).vocabulary.suggestions(words[0])
        hint = f" Close spellings: {quoted(close)}." if close else ""
        raise WordvaneError(f"The corpus has no use of {quoted(words)}.{hint}")
    note_substitutions(found.substituted)
    if as_json:
        print_json(found)
    elif as_csv:
        if found.missing:
            note(f"Not in the corpus: {quoted(found.missing)}.")
        print_csv(found)
    else:
        rows = found.rows()
        width = max(cell_len(row["before"]) for row in rows)
        for row in rows:  # so that the text runs on into the word
            row["before"] = " " * (width - cell_len(row["before"])) + row["before"]
        say(found.summary())
        print_table(rows)
