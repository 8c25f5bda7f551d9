"""The command `expand`."""

from typing import Annotated

import typer

import wordvane as wv
from wordvane.cli import options
from wordvane.cli.options import option
from wordvane.cli.options.printer import MeasurementPrinter, prints_measurement
from wordvane.cli.options.source import Source, loads_vectors
from wordvane.cli.printing import note

app = typer.Typer()


@app.command()
@loads_vectors
@prints_measurement
def expand(
    path: options.VectorsPath,
    seeds: Annotated[
        list[str],
        typer.Argument(metavar="SEED...", help="The dictionary's first words, or their file."),
    ],
    *,
    k: Annotated[int, typer.Option("-k", min=1, help="How many words to propose.")] = 50,
    against: Annotated[
        str | None,
        option("Opposites or other senses to avoid: with commas, or a file.", metavar="WORDS"),
    ] = None,
    out: Annotated[
        str | None,
        option("Write the seeds and proposals as CSV, to edit.", "--output", "-o", metavar="FILE"),
    ] = None,
    case: options.Case = "auto",
    unknown: options.Unknown = "missing",
    source: Source,
    printer: MeasurementPrinter,
) -> None:
    """Propose further words for a dictionary, for you to accept or strike out.

    Delete the rows that do not belong from the file of -o. It then loads as a list of words, as
    in score --dictionary.
    """
    from wordvane.axes.dictionaries import check_csv_path

    if out:
        check_csv_path(out)
    wanted = [word for given in seeds for word in options.word_list(given)]
    unwanted = options.word_list(against) if against else []
    vectors = source.load(path)
    result = wv.expand_dictionary(vectors, wanted, k, against=unwanted, case=case, unknown=unknown)
    printer.emit(result)
    if out:
        result.save(out)
        note(f"Saved {out}, with the seeds. Delete the rows that do not belong.")
    elif printer.as_csv:
        note("Note: these rows leave out the seeds. -o FILE writes the whole dictionary.")
