"""The commands `compare`, `track` and `bootstrap`."""

import dataclasses
import os
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from typing import Annotated, Any

import wordvane as wv
from wordvane.cli.options import Case, Count, Folder, Level, Names, Plot, Seed, Text, Words
from wordvane.cli.options.corpus import CorpusPaths, Reading, Split
from wordvane.cli.options.measures import Axes, Tests, file_labels, split_name
from wordvane.cli.options.model import Cluster, Training
from wordvane.cli.parameters import argument, option
from wordvane.cli.printing import MeasurementPrinter, draw, draw_facets
from wordvane.errors import WordvaneError, quoted
from wordvane.util.results import ROWS_SHOWN
from wordvane.vectors.core import data_of

Pairs = Annotated[
    list[str] | None, "Two words, for their cosine. Repeat for more.", option(metavar="A,B")
]
Weats = Annotated[Tests, "A test, for its effect size:"]

_MOST_PLOTTED = 60


@dataclasses.dataclass(frozen=True)
class Study:
    """How a study's corpora are read, and its runs drawn and trained."""

    section = "The runs"
    unit: Annotated[
        Names, "What was sampled: columns, or document.  [default: inferred; bootstrap: document]"
    ] = None
    seed: Seed = 0
    checkpoint: Annotated[Folder, "Keep each finished run here; the same command resumes."] = None
    cluster: Annotated[Cluster, "Train the runs on Dask."] = None
    training: Training = dataclasses.field(default_factory=Training)
    reading: Reading = dataclasses.field(default_factory=Reading)

    def arguments(self) -> dict[str, Any]:
        """The keyword arguments of a study that trains."""
        runs = {name: getattr(self, name) for name in ("unit", "seed", "checkpoint", "cluster")}
        return runs | self.reading.running.arguments | {"model": self.training.settings()}

    def parts(self, files: Mapping[str, str], split: Split) -> "dict[str, wv.Corpus]":
        """The groups that `split` makes of all the files, or else each file under its label."""
        read = partial(self.reading.corpus, unit=self.unit, keep_short=True)
        if not split:
            return {label: read([file]) for label, file in files.items()}
        groups = read([*files.values()], keep=split.by).split(split.by, bins=split.bins)
        return {str(label): group for label, group in groups.items()}

    def require_no_training(self, runs: int | None) -> None:
        """Refuse the options that mean nothing for vectors that are trained already."""
        plain = Reading(encoding=self.reading.encoding, running=self.reading.running)
        if self != Study(reading=plain) or runs is not None:
            raise WordvaneError(
                "The options for reading, training and resampling need --corpora or --split. Add "
                "one of those, or leave them out."
            )


@dataclasses.dataclass(frozen=True)
class Ranking:
    section = "The ranking"
    words: Annotated[Words, "List only these."] = None
    by: Annotated[str, "What to rank by: cosine or overlap."] = "cosine"
    k: Annotated[Count, "How many neighbours the overlap counts."] = 25
    min_occurrences: Annotated[
        int | None, "Compare only words this common on both sides.  [default: up to 50]"
    ] = None
    max_words: Annotated[int, "Compare only so many of the commonest words."] = 20_000
    case: Case = "auto"


def compare(
    old: Annotated[str, "Vectors, or with --corpora a corpus.", argument("OLD")],
    ranking: Ranking,
    study: Study,
    printer: MeasurementPrinter,
    new: Annotated[Text, "The same for the other side.", argument("[NEW]")] = None,
    corpora: Annotated[
        bool, "Train on both sides, and on shuffled documents as a control."
    ] = False,
    split: Split = None,
    controls: Annotated[int | None, "Shuffles of the documents.  [default: 5]"] = None,
    top: Annotated[
        int | None, "Words to list (a plot has 60).  [default: 40; JSON, CSV: all]", option(min=1)
    ] = None,
    plot: Plot = None,
) -> None:
    """List the words that moved most between two sets of vectors, or two corpora.

    With --split, OLD is one corpus, and the two sides are its two groups. The options for the
    runs, the model and the corpus, but for --encoding, are for --corpora and --split.
    """
    if (new is None) != bool(split):
        raise WordvaneError("Give two sides, OLD and NEW, or one corpus and --split COLUMN.")
    files = {"old": old} if new is None else {"old": old, "new": new}
    how: dict[str, Any] = vars(ranking) | {"controls": controls}
    sides: dict[str, Any]
    if split or corpora:
        how |= study.arguments()
        sides = study.parts(files, split)
    else:
        study.require_no_training(controls)
        sides = {side: _vectors(file, study.reading.encoding) for side, file in files.items()}
    if len(sides) != 2:
        raise WordvaneError(
            f"--split must give two groups, not {quoted(sides)}. Choose two with --where."
        )
    how["labels"] = [*sides] if split else file_labels([*files.values()])
    result = wv.compare(*sides.values(), **how)
    listed = dataclasses.replace(result, changes=result.changes[:top])
    printer.show(listed, most=None if top or ranking.words else ROWS_SHOWN)
    draw(plot, "changes", result, **({"top": min(top, _MOST_PLOTTED)} if top else {}))


def _vectors(path: str, encoding: str) -> "wv.Vectors":
    try:
        return wv.load(path, encoding=encoding)
    except WordvaneError as error:
        hint = " If it is a corpus, add --corpora." if os.path.exists(path) else ""
        raise WordvaneError(f"{error}{hint}") from error


def track(
    paths: Annotated[
        list[str],
        "Vector files in order, bootstraps' --checkpoint folders, or a corpus to --split.",
        argument("[LABEL=]VECTORS|CORPUS..."),
    ],
    study: Study,
    printer: MeasurementPrinter,
    pair: Pairs = None,
    weat: Weats = None,
    axis: Axes = None,
    words: Annotated[Words, "Words to place on each --axis."] = None,
    own_words: Annotated[bool, "Use each model's own words, not only those that all have."] = False,
    case: Case = "auto",
    split: Split = None,
    corpora: Annotated[bool, "Each argument is a corpus, to bootstrap."] = False,
    unequal_sizes: Annotated[bool, "Do not cut the corpora to one size."] = False,
    runs: Annotated[int | None, "The resamples of each corpus.  [default: 20]"] = None,
    difference: Annotated[
        tuple[str, str] | None,
        "Test the change between two labels. It needs bootstraps.",
        option(metavar="FROM TO"),
    ] = None,
    level: Level = 0.95,
    plot: Plot = None,
    facets: Annotated[bool, "Give each measure its own panel."] = False,
) -> None:
    """Follow cosines, WEATs or words on an axis through several periods or groups.

    With --split or --corpora, it trains and bootstraps each part. With --difference, --csv gives
    the tests in place of the points.
    """
    from wordvane.studies.track_result import check_labels
    from wordvane.studies.tracking import check_measures

    def place(make: Callable[..., "wv.Axis"], vectors: "wv.Vectors") -> Any:
        return make(vectors, case=case).project(words, level=level)

    if facets and not plot:
        raise WordvaneError("--facets is for --plot, so name a picture too.")
    if bool(axis) != bool(words):
        raise WordvaneError("--axis and --words go together: the words are placed on the axis.")
    measures: Any = _measures(pair, weat)
    measures |= {name: partial(place, make) for name, make in (axis or {}).items()}
    if not measures:
        raise WordvaneError(
            "There is nothing to follow. Give --pair A,B, --weat TEST, or --axis with --words."
        )
    if axis and len(measures) == 1:  # A lone axis's measures are named by their words alone.
        (measures,) = measures.values()
    how: dict[str, Any] = {"shared": not own_words, "equalize": not unequal_sizes, "runs": runs}
    models: dict[str, Any]
    if split or corpora:
        how |= study.arguments()
        models = study.parts({path: path for path in paths} if split else _labelled(paths), split)
        check_measures(models, measures, not own_words, case)
    elif len(paths) == 1 and any(Path(paths[0]).glob("*/study.json")):
        study.require_no_training(runs)
        models = wv.open_study(paths[0])  # the folder of an earlier track
    else:
        study.require_no_training(runs)
        models = {
            label: wv.open_study(file)
            if os.path.exists(os.path.join(file, "study.json"))
            else wv.load(file, encoding=study.reading.encoding)
            for label, file in _labelled(paths).items()
        }
    if difference:
        check_labels(difference, list(models))
    result = wv.track(models, measures, case=case, level=level, **how)
    tests = result.difference(*difference) if difference else None
    printer.show(result, tests, data=tests and result.to_dict() | {"difference": tests})
    if plot and facets:
        draw_facets(plot, wv.viz.trend, result)
    else:
        draw(plot, "trend", result)


def _labelled(paths: list[str]) -> dict[str, str]:
    names, files = zip(*map(split_name, paths), strict=True)
    labels = [name or own for name, own in zip(names, file_labels([*files]), strict=True)]
    if len(set(labels)) < len(labels):
        raise WordvaneError("Two sets of vectors have the same label. Name them as LABEL=VECTORS.")
    return dict(zip(labels, files, strict=True))


def bootstrap(
    corpus: CorpusPaths,
    study: Study,
    printer: MeasurementPrinter,
    pair: Pairs = None,
    weat: Weats = None,
    neighbors: Annotated[Words, "Words, for their neighbours' ranks."] = None,
    k: Annotated[Count, "How many neighbours."] = 10,
    runs: Annotated[int, "How many resamples to train on."] = 20,
    level: Level = 0.95,
    case: Case = "auto",
) -> None:
    """Retrain on resampled documents, for intervals on cosines, WEATs and neighbours' ranks.

    With --checkpoint, later questions about the same corpus and settings need no training.
    """
    from wordvane.studies.measures import placeholder_vectors, readings

    measures, how = _measures(pair, weat), study.arguments()
    if not (measures or neighbors or study.checkpoint):
        raise WordvaneError(
            "There is nothing to measure. Give --pair A,B, --weat TEST or --neighbors WORD, "
            "or --checkpoint DIR to keep the runs."
        )
    text = study.reading.corpus(corpus, unit=study.unit, keep_short=True)
    # A misspelt word should not wait for training.
    if not getattr(how["model"], "subwords", False):
        placeholders = placeholder_vectors(text)
        data_of(placeholders).require(neighbors or [], case)
        for measure in measures.values():
            readings(placeholders, measure, case)
    result = wv.bootstrap(text, runs=runs, **how)
    table = result.intervals(measures, level=level, case=case) if measures else None
    ranks = [result.neighbors(word, k, level=level, case=case) for word in neighbors or ()]
    data = result.to_dict() | {"intervals": table.intervals if table else (), "neighbors": ranks}
    rows = [row for each in (table, *ranks) if each for row in each.records()]
    columns = dict.fromkeys(name for row in rows for name in row)
    printer.show(result, table, *ranks, data=data, rows=[columns | row for row in rows])


def _measures(pairs: list[str] | None, tests: list[Any] | None) -> dict[str, Any]:
    measures: dict[str, Any] = {}
    for text in pairs or []:
        words = [word.strip() for word in text.split("," if text.count(",") == 1 else None)]
        if len(words) != 2 or not all(words):
            raise WordvaneError(f"--pair takes two words, as in war,peace, not {text!r}.")
        measures[f"similarity of {words[0]} and {words[1]}"] = (words[0], words[1])
    for test in tests or []:
        measures[f"effect size of {test.name}"] = test
    return measures
