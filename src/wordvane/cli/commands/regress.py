"""The command `regress`."""

import dataclasses
from typing import TYPE_CHECKING, Annotated, Any

import typer

import wordvane as wv
from wordvane.cli import options
from wordvane.cli.options import grouped, in_section, option
from wordvane.cli.options.axes import axis_makers, named
from wordvane.cli.options.corpus import Reading, reads_corpus
from wordvane.cli.options.printer import MeasurementPrinter, prints_measurement
from wordvane.cli.options.source import PartOfFile, loads_vectors_for_corpus
from wordvane.cli.options.study import Level, Unit, file_labels, unit_columns, unit_names
from wordvane.cli.outputs import Plot, check_plot, draw
from wordvane.cli.printing import print_json
from wordvane.errors import WordvaneError

if TYPE_CHECKING:
    from wordvane.regression import Regression

app = typer.Typer()

_TRANSFORMS = {"fitted": None, "none": False}


@dataclasses.dataclass(frozen=True)
class FollowUps:
    """Further tables that are made from the fit, and their figures."""

    means: Annotated[
        str | None, option("Each level's mean: party, or party,year.", metavar="NAMES")
    ] = None
    test: Annotated[str | None, option("Test all of a column's terms.", metavar="NAME")] = None
    vary: Annotated[
        list[str] | None,
        option(
            "Refit with window=3,6,12, vectors=FILE,FILE or transform=fitted,none. Repeatable.",
            metavar="SETTING=VALUES",
        ),
    ] = None
    contrast: Annotated[
        str | None, option("List the words most typical of each side.", metavar="TERM")
    ] = None
    neighbors: Annotated[
        str | None, option("List the words nearest at each level of a column.", metavar="NAME")
    ] = None
    passages: Annotated[
        str | None, option("List the uses most typical of each side.", metavar="TERM")
    ] = None
    k: Annotated[int | None, option("How many for each side.  [default: 10; uses: 5]", "-k")] = None
    plot_means: Annotated[str | None, option("Also draw --means.", metavar="OUT")] = None
    plot_vary: Annotated[
        str | None, option("Also draw the first term's specification curve.", metavar="OUT")
    ] = None
    plot_words: Annotated[
        str | None, option("Also draw the words of --contrast or --neighbors.", metavar="OUT")
    ] = None

    def __post_init__(self) -> None:
        for path, source, flags in (
            (self.plot_means, self.means, "--means"),
            (self.plot_vary, self.vary, "--vary"),
            (self.plot_words, self.contrast or self.neighbors, "--contrast or --neighbors"),
        ):
            check_plot(path)
            if path and not source:
                raise WordvaneError(f"{path} would show the result of {flags}. Give that too.")

    @property
    def asked(self) -> list[str]:
        names = ("means", "test", "vary", "contrast", "neighbors", "passages")
        return [name for name in names if getattr(self, name)]

    def table(self, name: str, fit: "Regression", source: PartOfFile) -> Any:
        if name == "vary":
            return fit.vary(**_settings(self.vary or [], source))
        if name == "means":
            return fit.means(_listed([self.means or ""]))
        size = {} if self.k is None or name == "test" else {"k": self.k}
        return getattr(fit, name)(getattr(self, name), **size)


@app.command()
@in_section("The question", "on", "axis", "dictionary", "each", "unit", "baseline", "center")
@in_section("The method", "window", "transform", "no_transform", "independent_uses")
@in_section("The method", "permutations", "level", "seed", "case")
@in_section("Output", "plot")
@grouped("follow_ups", FollowUps, "Further tables")
@prints_measurement
@loads_vectors_for_corpus
@reads_corpus
def regress(
    corpus: Annotated[
        str, typer.Argument(metavar="CORPUS", help="A table, a folder with --table, or a corpus.")
    ],
    vectors: options.VectorsPath,
    words: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[WORD]...",
            help="Words, phrases, stems or a file, whose uses are pooled. NAME=WORDS, or a file's "
            "categories, are each regressed apart. With none, whole documents are scored.",
        ),
    ] = None,
    *,
    on: Annotated[
        list[str], option("Columns, or a formula: 'party * year + gender'.", metavar="NAMES")
    ],
    axis: Annotated[
        str | None,
        option(
            "Give signed effects along rich,affluent:poor,needy, or a file of pairs.",
            metavar="[NAME=]POLES",
        ),
    ] = None,
    dictionary: Annotated[
        str | None,
        option("Or along these words, with commas or in a file.", metavar="[NAME=]WORDS"),
    ] = None,
    each: Annotated[bool, option("Regress each word apart, with Holm's p.", "--each")] = False,
    unit: Unit = None,
    baseline: Annotated[
        list[str] | None, option("The level that others are compared with.", metavar="NAME=LEVEL")
    ] = None,
    center: Annotated[bool, option("Measure a number in an interaction from its mean.")] = True,
    window: Annotated[int, option("How many tokens on each side make a context.")] = 6,
    transform: Annotated[
        str | None,
        option(
            "A matrix: .npy, raw float32 or a table.  [default: fitted on the corpus]",
            metavar="FILE",
        ),
    ] = None,
    no_transform: Annotated[bool, option("Use the plain mean context.", "--no-transform")] = False,
    independent_uses: Annotated[
        bool, option("Make each use a unit, as conText does; overconfident.", "--independent-uses")
    ] = False,
    permutations: Annotated[int, option("How many sign flips a test draws.")] = 999,
    level: Level = 0.95,
    seed: options.Seed = 0,
    case: options.Case = "auto",
    follow_ups: FollowUps,
    plot: Plot = None,
    printer: MeasurementPrinter,
    source: PartOfFile,
    reading: Reading,
    threads: options.Threads = None,
    quiet: options.Quiet = False,
) -> None:
    """Test whether, and in which direction, groups of documents use a word differently.

    --csv prints one table: that of a further option such as --means, or else the terms.
    """
    from wordvane.regression.formula import columns_of, products_of

    check_plot(plot)
    if printer.as_csv and len(follow_ups.asked) > 1:
        raise WordvaneError("--csv prints one table. Ask for one at a time, or use --json.")
    if transform and no_transform:
        raise WordvaneError("Choose --transform or --no-transform, not both.")
    if axis and dictionary:
        raise WordvaneError("Choose --axis or --dictionary, not both.")
    if not (words or axis or dictionary):
        raise WordvaneError("Name a word, or give --axis or --dictionary to score whole documents.")
    if not all("=" in text for text in baseline or []):
        raise WordvaneError("--baseline takes a column and its level, as in party=R.")
    targets, formulas = _targets(words or [], each), _listed(on)
    loaded = source.load(vectors)
    along: Any = dictionary and named([dictionary], "--dictionary")
    for make in axis_makers([axis] if axis else None, case).values():
        along = make(loaded)
    kept = [*columns_of(products_of(formulas)), *unit_columns(unit)]
    fit = wv.regress(
        reading.corpus([corpus], keep=kept, keep_short=True, threads=threads, progress=not quiet),
        loaded,
        targets,
        on=formulas,
        along=along,
        unit=unit_names(unit),
        baseline=dict(text.split("=", 1) for text in baseline or []),
        center=center,
        window=window,
        transform=False if no_transform else transform,
        independent_uses=independent_uses,
        permutations=permutations,
        level=level,
        seed=seed,
        case=case,
    )
    tables = {name: follow_ups.table(name, fit, source) for name in follow_ups.asked}
    if printer.as_json:
        print_json(fit.to_dict() | tables)
        printer.cite(fit, *tables.values())
    else:
        printer.emit(
            *([*tables.values()] if printer.as_csv and tables else [fit, *tables.values()])
        )
    draw("coefficients", fit, plot)
    draw("means", tables.get("means"), follow_ups.plot_means)
    draw("specification_curve", tables.get("vary"), follow_ups.plot_vary)
    draw("nearest_words", tables.get("contrast", tables.get("neighbors")), follow_ups.plot_words)


def _listed(texts: list[str]) -> list[str]:
    return [name for text in texts for part in text.split(",") if (name := part.strip())]


def _targets(arguments: list[str], each: bool) -> Any:
    """What `wv.regress` takes for the words: a list, a mapping, or None."""
    from wordvane.inputs import as_dictionary

    targets: dict[str, list[str]] = {}
    for text in arguments:
        name, _, value = text.rpartition("=")
        for key, words in as_dictionary(value, "WORD", unnamed=name).items():
            targets.setdefault(key, []).extend(words)
    pooled = targets.pop("", [])
    return targets | {word: [word] for word in pooled} if each or targets else pooled or None


def _settings(texts: list[str], source: PartOfFile) -> dict[str, Any]:
    """The arguments of `vary`."""
    settings: dict[str, Any] = {}
    for text in texts:
        name, _, listed = text.partition("=")
        values = _listed([listed])
        if name == "window" and values and all(value.isdecimal() for value in values):
            settings[name] = [*map(int, values)]
        elif name == "vectors" and values:
            settings[name] = dict(zip(file_labels(values), map(source.load, values), strict=True))
        elif name == "transform" and values:
            settings[name] = {value: _TRANSFORMS.get(value, value) for value in values}
        else:
            raise WordvaneError(
                "--vary takes window=3,6,12, vectors=FILE,FILE or transform=fitted,none,FILE, "
                f"not {text!r}."
            )
    return settings
