"""The command `bootstrap`."""

from typing import Annotated, Any

import typer

import wordvane as wv
from wordvane.cli import options
from wordvane.cli.options import option
from wordvane.cli.options.corpus import CorpusPaths, Reading, reads_corpus
from wordvane.cli.options.model import Training, trains_model
from wordvane.cli.options.printer import MeasurementPrinter, prints_measurement
from wordvane.cli.options.study import Level, Pairs, Running, Weats, named_measures, runs_study
from wordvane.cli.printing import print_json, say
from wordvane.errors import WordvaneError
from wordvane.util.validation import check_level
from wordvane.vectors.core import data_of

app = typer.Typer()


@app.command()
@trains_model
@reads_corpus
@prints_measurement
@runs_study
def bootstrap(
    corpus: CorpusPaths,
    *,
    pair: Pairs = None,
    weat: Weats = None,
    neighbors: Annotated[
        list[str] | None,
        option("Words, for their neighbours' ranks: with commas, or a file.", metavar="WORDS"),
    ] = None,
    k: Annotated[int, typer.Option("-k", min=1, help="How many neighbours.")] = 10,
    runs: Annotated[int, option("How many resamples to train on.")] = 20,
    level: Level = 0.95,
    case: options.Case = "auto",
    training: Training,
    reading: Reading,
    running: Running,
    printer: MeasurementPrinter,
) -> None:
    """Retrain on resampled documents, for intervals on cosines, WEATs and neighbours' ranks.

    With --checkpoint, later questions about the same corpus and settings need no training.
    """
    from wordvane.studies.document_draws import placeholder_vectors
    from wordvane.studies.measures import readings

    check_level(level)
    neighbors = [word for given in neighbors or [] for word in options.word_list(given)]
    measures, model = named_measures(pair, weat), training.settings()
    if not (measures or neighbors or running.checkpoint):
        raise WordvaneError(
            "There is nothing to measure. Give --pair A,B, --weat TEST or --neighbors WORD, "
            "or --checkpoint DIR to keep the runs."
        )
    text = reading.corpus(corpus, **running.for_reading())
    if not getattr(model, "subwords", False):  # A misspelt word should not wait for the training.
        placeholders = placeholder_vectors(text)
        data_of(placeholders).require(neighbors, case)
        for measure in measures.values():
            readings(placeholders, measure, case)
    study = wv.bootstrap(text, model, runs=runs, **running.for_study())
    table = study.intervals(measures, level=level, case=case) if measures else None
    ranks = [study.neighbors(word, k, level=level, case=case) for word in neighbors]
    results: list[Any] = [*filter(None, [table]), *ranks]
    if not (printer.as_json or printer.as_csv):
        if results and printer.for_people:
            say(study.summary() + "\n")
        printer.emit(*results or [study])
        return
    if printer.as_json:
        intervals = table.intervals if table else ()
        print_json(study.to_dict() | {"intervals": intervals, "neighbors": ranks})
    else:
        rows = [row for each in results for row in each.records()]
        columns = dict.fromkeys(name for row in rows for name in row)
        printer.emit_rows([columns | row for row in rows])
    printer.cite(*results or [study])
