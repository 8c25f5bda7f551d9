"""The command `bootstrap`."""

from typing import Annotated, Any

import typer

import wordvane as wv
from wordvane.cli import options
from wordvane.cli.options import option
from wordvane.cli.options.corpus import CorpusPaths, Reading, reads_corpus
from wordvane.cli.options.model import Training, trains_model
from wordvane.cli.options.study import (
    Checkpoint,
    Cluster,
    Level,
    Pairs,
    Unit,
    Weats,
    named_measures,
)
from wordvane.cli.printing import (
    check_one_form,
    note_substitutions,
    print_csv,
    print_json,
    say,
    show,
)
from wordvane.errors import WordvaneError
from wordvane.util.validation import check_level
from wordvane.vectors.core import data_of

app = typer.Typer()


@app.command()
@trains_model
@reads_corpus
def bootstrap(
    corpus: CorpusPaths,
    *,
    pair: Pairs = None,
    weat: Weats = None,
    neighbors: Annotated[
        list[str] | None,
        option("A word, for its neighbours' ranks. Repeat for more.", metavar="WORD"),
    ] = None,
    k: Annotated[int, typer.Option("-k", min=1, help="How many neighbours.")] = 10,
    runs: Annotated[int, option("How many resamples to train on.")] = 20,
    unit: Unit = None,
    level: Level = 0.95,
    case: options.Case = "auto",
    training: Training,
    reading: Reading,
    seed: options.Seed = 0,
    threads: options.Threads = None,
    checkpoint: Checkpoint = None,
    cluster: Cluster = None,
    as_json: options.Json = False,
    as_csv: options.Csv = False,
    quiet: options.Quiet = False,
) -> None:
    """Retrain on resampled documents, for intervals on cosines, WEATs and neighbours' ranks.

    With --checkpoint, later questions about the same corpus and settings need no training.
    """
    from wordvane.studies.document_draws import placeholder_vectors
    from wordvane.studies.measures import readings

    check_one_form(as_json, as_csv)
    check_level(level)
    measures, model = named_measures(pair, weat), training.settings()
    if not (measures or neighbors or checkpoint):
        raise WordvaneError(
            "There is nothing to measure. Give --pair A,B, --weat TEST or --neighbors WORD, "
            "or --checkpoint DIR to keep the runs."
        )
    text = reading.corpus(corpus, keep=[unit] if unit else [], threads=threads, progress=not quiet)
    if not getattr(model, "subwords", False):  # A misspelt word should not wait for the training.
        placeholders = placeholder_vectors(text)
        data_of(placeholders).require(neighbors or [], case)
        for measure in measures.values():
            readings(placeholders, measure, case)
    how: dict[str, Any] = {"threads": threads, "checkpoint": checkpoint, "cluster": cluster}
    study = wv.bootstrap(text, model, runs=runs, unit=unit, seed=seed, progress=not quiet, **how)
    table = study.intervals(measures, level=level, case=case) if measures else None
    ranks = [study.neighbors(word, k, level=level, case=case) for word in neighbors or []]
    intervals = table.intervals if table else ()
    found: list[Any] = [*intervals, *ranks]
    note_substitutions({word: form for each in found for word, form in each.substituted.items()})
    if as_json:
        print_json(study.to_dict() | {"intervals": intervals, "neighbors": ranks})
    elif as_csv:
        rows = [row for each in found for row in each.rows()]
        columns = dict.fromkeys(name for row in rows for name in row)
        print_csv(columns | row for row in rows)
    else:
        show(study)
        for result in filter(None, [table, *ranks]):
            say()
            show(result)
