"""The command `track`."""

import os
from collections.abc import Callable
from functools import partial
from typing import Annotated, Any

import typer

import wordvane as wv
from wordvane.cli import options
from wordvane.cli.options import option
from wordvane.cli.options.axes import Axes, axis_makers
from wordvane.cli.options.corpus import Reading, Split, reads_corpus
from wordvane.cli.options.model import Training, trains_model
from wordvane.cli.options.printer import MeasurementPrinter, prints_measurement
from wordvane.cli.options.study import (
    Level,
    Pairs,
    Running,
    Weats,
    file_labels,
    named_measures,
    runs_study,
)
from wordvane.cli.outputs import Plot, check_plot, draw, draw_facets
from wordvane.cli.printing import note, print_json, print_table, say
from wordvane.errors import WordvaneError
from wordvane.util.validation import check_level

app = typer.Typer()


@app.command()
@trains_model
@reads_corpus
@prints_measurement
@options.in_section("What to follow", "pair", "weat", "axis", "words", "own_words", "case")
@runs_study
@options.in_section("Bootstrapping corpora", "split", "corpora", "unequal_sizes", "runs")
@options.in_section("Tests and figures", "difference", "level", "plot", "facets")
def track(
    paths: Annotated[
        list[str],
        typer.Argument(
            metavar="[LABEL=]VECTORS|CORPUS...",
            help="Vector files in order, bootstraps' --checkpoint folders, or a corpus to --split.",
        ),
    ],
    *,
    pair: Pairs = None,
    weat: Weats = None,
    axis: Axes = None,
    words: Annotated[
        str | None,
        option("Words to place on --axis: with commas, or a file.", "--words", metavar="WORDS"),
    ] = None,
    difference: Annotated[
        tuple[str, str] | None,
        option("Test the change between two labels. It needs bootstraps.", metavar="FROM TO"),
    ] = None,
    own_words: Annotated[
        bool, option("Use each model's own words, not only those that all have.", "--own-words")
    ] = False,
    level: Level = 0.95,
    case: options.Case = "auto",
    plot: Plot = None,
    facets: Annotated[bool, option("Give each measure its own panel.", "--facets")] = False,
    split: Split = None,
    corpora: Annotated[
        bool, option("Each argument is a corpus, to bootstrap.", "--corpora")
    ] = False,
    unequal_sizes: Annotated[
        bool, option("Do not cut the corpora to one size.", "--unequal-sizes")
    ] = False,
    runs: Annotated[int | None, option("The resamples of each corpus.  [default: 20]")] = None,
    training: Training,
    reading: Reading,
    running: Running,
    printer: MeasurementPrinter,
) -> None:
    """Follow cosines, WEATs or words on an axis through several periods or groups.

    With --split or --corpora, it trains and bootstraps each part. With --difference, --csv gives
    the tests in place of the points.
    """
    from wordvane.studies.track_result import check_labels
    from wordvane.studies.tracking import check_measures

    check_plot(plot)
    check_level(level)
    if facets and not plot:
        raise WordvaneError("--facets is for --plot, so name a picture too.")
    measures = _measures(named_measures(pair, weat), axis_makers(axis, case), words, level)
    how: dict[str, Any] = running.for_study() | {"runs": runs, "equalize": not unequal_sizes}
    models: dict[str, Any]
    if split or corpora:
        models = running.parts(reading, {p: p for p in paths} if split else _labelled(paths), split)
        how["model"] = training.settings()
        check_measures(models, measures, not own_words, case)
    else:
        running.require_no_text_options(training, reading, runs)
        models = {
            label: wv.open_study(file)
            if os.path.exists(os.path.join(file, "study.json"))
            else wv.load(file, encoding=reading.encoding)
            for label, file in _labelled(paths).items()
        }
    if difference:
        check_labels(difference, list(models))
    result = wv.track(models, measures, shared=not own_words, case=case, level=level, **how)
    tests = result.difference(*difference) if difference else None
    if tests and printer.as_json:
        print_json(result.to_dict() | {"difference": tests})
        printer.cite(tests)
    else:
        if tests or not (printer.for_people or printer.as_json):
            (say if printer.for_people else note)(result.summary())
        if tests and printer.for_people:
            print_table(result.rows())
            say()
        printer.emit(tests or result)
    if plot and facets:
        draw_facets(wv.viz.trend, result, plot)
    else:
        draw("trend", result, plot)


def _measures(
    measures: dict[str, Any], axes: dict[str, Callable[..., Any]], words: str | None, level: float
) -> Any:
    if bool(axes) != bool(words):
        raise WordvaneError("--axis and --words go together: the words are placed on the axis.")
    listed = options.word_list(words) if words else []

    def place(make: Callable[..., Any], vectors: "wv.Vectors") -> Any:
        return make(vectors).project(listed, level=level)

    placed = {name: partial(place, make) for name, make in axes.items()}
    if not (measures or placed):
        raise WordvaneError(
            "There is nothing to follow. Give --pair A,B, --weat TEST, or --axis with --words."
        )
    # A lone axis's measures are named by their words alone.
    return next(iter(placed.values())) if len(placed) == 1 and not measures else measures | placed


def _labelled(paths: list[str]) -> dict[str, str]:
    parts = [("", "", path) if os.path.exists(path) else path.partition("=") for path in paths]
    files = [file or label for label, _, file in parts]
    labels = [
        label if label and file else own
        for (label, _, file), own in zip(parts, file_labels(files), strict=True)
    ]
    if len(set(labels)) < len(labels):
        raise WordvaneError("Two sets of vectors have the same label. Name them as LABEL=VECTORS.")
    return dict(zip(labels, files, strict=True))
