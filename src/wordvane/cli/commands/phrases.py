"""The `phrases` command."""

import dataclasses
from typing import Annotated, Any

import typer

from wordvane.cli.options import Quiet, Threads
from wordvane.cli.options.corpus import CorpusPaths, Reading, reads_corpus
from wordvane.cli.options.printer import Printer, prints_result
from wordvane.io.files import check_writable
from wordvane.util.validation import whole_number

app = typer.Typer()

_ROWS_IN_A_TABLE = 40


@app.command()
@reads_corpus
@prints_result
def phrases(
    sources: CorpusPaths,
    reading: Reading,
    printer: Printer,
    top: Annotated[
        int | None,
        typer.Option(help="List only the commonest so many.  [default: 40; all in JSON or CSV]"),
    ] = None,
    output: Annotated[
        str | None,
        typer.Option("--output", "-o", help="Save the corpus, phrases joined, for `train`."),
    ] = None,
    threads: Threads = None,
    quiet: Quiet = False,
) -> None:
    """List the phrases that `train --phrases` would join."""
    from wordvane.corpus.storage import is_saved_corpus

    if top is not None:
        whole_number("--top", top)
    if output:
        check_writable(output)
    settings: dict[str, Any] = {"threads": threads, "progress": not quiet}
    is_saved = len(sources) == 1 and is_saved_corpus(sources[0])
    corpus = reading.corpus(sources, **settings) if is_saved or reading.phrase_list else None
    if corpus is None or corpus.phrases is None:
        corpus = dataclasses.replace(reading, phrases=True).corpus(sources, **settings)
    assert corpus.phrases
    if output:
        corpus.save(output)
    most = top or (_ROWS_IN_A_TABLE if printer.for_people else None)
    printer.emit(dataclasses.replace(corpus.phrases, _most=most))
