"""The command `track`."""

import os
from typing import Annotated

import typer

import wordvane as wv
from wordvane.cli import options
from wordvane.cli.options import option
from wordvane.cli.options.study import Level, Pairs, Weats, file_labels, named_measures
from wordvane.cli.outputs import Plot, check_plot, draw
from wordvane.cli.printing import check_one_form, note_substitutions, show
from wordvane.errors import WordvaneError

app = typer.Typer()


@app.command()
def track(
    paths: Annotated[
        list[str],
        typer.Argument(
            metavar="[LABEL=]VECTORS...",
            help="Vector files in order, or bootstraps' --checkpoint folders for intervals.",
        ),
    ],
    pair: Pairs = None,
    weat: Weats = None,
    own_words: Annotated[
        bool, option("Use each model's own words, not only those that all have.", "--own-words")
    ] = False,
    level: Level = 0.95,
    case: options.Case = "auto",
    plot: Plot = None,
    encoding: options.Encoding = "utf-8",
    as_json: options.Json = False,
    as_csv: options.Csv = False,
) -> None:
    """Follow a cosine or a WEAT through several periods or groups."""
    from wordvane.studies.resampling import saved_bootstrap

    check_one_form(as_json, as_csv)
    check_plot(plot)
    if not (measures := named_measures(pair, weat)):
        raise WordvaneError("There is nothing to follow. Give --pair A,B or --weat TEST.")
    split = [("", "", path) if os.path.exists(path) else path.partition("=") for path in paths]
    files = [file or label for label, _, file in split]
    labels = [
        label if label and file else own
        for (label, _, file), own in zip(split, file_labels(files), strict=True)
    ]
    if len(set(labels)) < len(labels):
        raise WordvaneError("Two sets of vectors have the same label. Name them as LABEL=VECTORS.")
    models = {
        label: saved_bootstrap(file) or wv.load(file, encoding=encoding)
        for label, file in zip(labels, files, strict=True)
    }
    result = wv.track(models, measures, shared=not own_words, case=case, level=level)
    note_substitutions(result.substituted)
    show(result, as_json=as_json, as_csv=as_csv)
    draw("trend", result, plot)
