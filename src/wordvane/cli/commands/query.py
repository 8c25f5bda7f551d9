"""The commands `neighbors`, `analogy` and `similarity`."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated

import typer

from wordvane.cli import options
from wordvane.cli.options.printer import Printer, prints_result
from wordvane.cli.options.source import Source, loads_vectors
from wordvane.cli.printing import (
    note,
    note_substitutions,
    print_csv,
    print_json,
)
from wordvane.errors import WordvaneError, quoted, warn
from wordvane.inputs.words import as_words
from wordvane.util.results import Row
from wordvane.vectors.core import stored_data_of
from wordvane.vectors.queries import BatchSearch

if TYPE_CHECKING:
    from wordvane.vectors.core import Vectors

app = typer.Typer()

Count = Annotated[int, typer.Option("-k", min=1, help="How many answers to give.")]
Among = Annotated[
    str | None, typer.Option(metavar="WORDS", help="The only words to answer with: a,b or a file.")
]


@app.command()
@loads_vectors
@prints_result
def neighbors(
    path: options.VectorsPath,
    source: Source,
    printer: Printer,
    words: Annotated[
        list[str] | None, typer.Argument(metavar="[WORD]...", help="The words to look up.")
    ] = None,
    k: Count = 10,
    positive: Annotated[
        list[str] | None, typer.Option(metavar="WORD", help="A word to add. Repeat for more.")
    ] = None,
    negative: Annotated[
        list[str] | None, typer.Option(metavar="WORD", help="A word to subtract. Repeat for more.")
    ] = None,
    among: Among = None,
    every_word: Annotated[
        bool, typer.Option("--all", help="Look up every word. With --csv, rows print as found.")
    ] = False,
    case: options.Case = "auto",
) -> None:
    """List the words nearest to a word, by cosine.

    Several words each get their own list. With --positive or --negative, all make one query.
    """
    words, positive, negative = words or [], positive or [], negative or []
    if every_word == bool(words or positive or negative):
        raise WordvaneError("Give either some words to look up, or --all.")
    vectors = source.load(path)
    _note_lookups(vectors, [*words, *positive, *negative], case)
    candidates = _known(vectors, among, case)
    if len(words) == 1 or positive or negative:
        found = vectors.neighbors(
            k=k, positive=words + positive, negative=negative, among=candidates, case=case
        )
        _print_rows([neighbor.to_dict() for neighbor in found], printer)
        return
    search = BatchSearch(stored_data_of(vectors), words or None, k, candidates, case)
    if printer.as_csv:
        print_csv(row for _, batch in search.blocks() for row in batch.records())
    else:
        printer.emit(search.whole())


@app.command()
@loads_vectors
@prints_result
def analogy(
    path: options.VectorsPath,
    source: Source,
    printer: Printer,
    a: Annotated[str, typer.Argument(metavar="A", help="Such as man.")],
    b: Annotated[str, typer.Argument(metavar="B", help="Such as woman.")],
    c: Annotated[str, typer.Argument(metavar="C", help="Such as king.")],
    k: Count = 1,
    method: Annotated[str, typer.Option(help="add (3CosAdd) or mul (3CosMul).")] = "add",
    keep_inputs: Annotated[
        bool, typer.Option("--keep-inputs", help="Allow A, B and C as answers.")
    ] = False,
    among: Among = None,
    case: options.Case = "auto",
) -> None:
    """Answer: A is to B as C is to what?"""
    vectors = source.load(path)
    _note_lookups(vectors, [a, b, c], case)
    candidates = _known(vectors, among, case)
    found = vectors.analogy(
        a, b, c, k, method=method, keep_inputs=keep_inputs, among=candidates, case=case
    )
    _print_rows([answer.to_dict() for answer in found], printer)


@app.command()
@loads_vectors
@prints_result
def similarity(
    path: options.VectorsPath,
    source: Source,
    printer: Printer,
    first: Annotated[str, typer.Argument(metavar="FIRST", help="A word.")],
    second: Annotated[str, typer.Argument(metavar="SECOND", help="Another word.")],
    case: options.Case = "auto",
) -> None:
    """Give the cosine of two words."""
    vectors = source.load(path)
    _note_lookups(vectors, [first, second], case)
    cosine = vectors.similarity(first, second, case=case)
    row = {"first": first, "second": second, "similarity": cosine}
    if printer.as_json:
        print_json(row)
    else:
        _print_rows([row], printer)


def _known(vectors: "Vectors", given: str | None, case: str) -> list[str] | None:
    """The words of a list that have vectors. A catalogue usually holds some that have none."""
    if given is None:
        return None
    words = as_words(options.word_list(given), "--among", vocabulary=vectors.words, case=case)
    found = stored_data_of(vectors).match(words, case)
    if not found.words:
        raise WordvaneError(f"The vectors lack every word of --among: {quoted(words, 5)}.")
    if found.missing:
        warn(f"The vectors lack these words of --among: {quoted(found.missing, 5)}.")
    note_substitutions(found.substituted)
    return found.words


def _note_lookups(vectors: "Vectors", words: Sequence[str], case: str) -> None:
    found = stored_data_of(vectors).require(words, case)
    note_substitutions(found.substituted)
    composed = [word for word, row in zip(found.words, found.rows, strict=True) if row < 0]
    if composed:
        note(f"Note: not in the vocabulary, and so composed from subwords: {quoted(composed)}.")


def _print_rows(rows: list[Row], printer: Printer) -> None:
    if not rows:
        note("Note: no word is left to answer with.")
    printer.emit_rows(rows)
