"""The command `regress`."""

import dataclasses
from typing import Annotated, Any

import wordvane as wv
from wordvane.cli import options
from wordvane.cli.options import NAMES, File, Name, Names, Picture, Text, given, name_list
from wordvane.cli.options.corpus import Reading
from wordvane.cli.options.measures import Axes, Dictionaries, file_labels
from wordvane.cli.parameters import argument, option
from wordvane.cli.printing import MeasurementPrinter, draw
from wordvane.errors import WordvaneError

Term = Annotated[Text, option(metavar="TERM")]

_TRANSFORMS = {"fitted": None, "none": False}


def _baselines(texts: list[str]) -> dict[str, str]:
    if not all("=" in text for text in texts):
        raise WordvaneError("--baseline takes a column and its level, as in party=R.")
    return dict(text.split("=", 1) for text in texts)


def _variations(texts: list[str]) -> dict[str, Any]:
    """The arguments of `vary`, with the vectors yet to be loaded."""
    listed: dict[str, list[str]] = {}
    for name, _, rest in (text.partition("=") for text in texts):
        listed.setdefault(name, []).extend(name_list([rest]))
    settings: dict[str, Any] = {}
    for name, values in listed.items():
        if name == "window" and values and all(value.isdecimal() for value in values):
            settings[name] = [*map(int, values)]
        elif name == "vectors" and values:
            settings[name] = dict(zip(file_labels(values), values, strict=True))
        elif name == "transform" and values:
            settings[name] = {value: _TRANSFORMS.get(value, value) for value in values}
        else:
            raise WordvaneError(
                "--vary takes window=3,6,12, vectors=FILE,FILE or transform=fitted,none,FILE, "
                f"not {name}={','.join(values)}."
            )
    return settings


@dataclasses.dataclass(frozen=True)
class Method:
    section = "The method"
    unit: options.Unit = None
    baseline: Annotated[
        dict[str, str] | None,
        "The level that others are compared with.",
        option(metavar="NAME=LEVEL", parse=_baselines),
    ] = None
    center: Annotated[
        bool, "Measure a number in an interaction from its mean.", option("--center/--no-center")
    ] = True
    window: Annotated[int, "How many tokens on each side make a context."] = 6
    independent_uses: Annotated[bool, "Make each use a unit, as in conText; overconfident."] = False
    permutations: Annotated[int, "How many sign flips a test draws."] = 999
    level: options.Level = 0.95
    seed: options.Seed = 0
    case: options.Case = "auto"


@dataclasses.dataclass(frozen=True)
class FollowUps:
    """Each is a method of the fit."""

    section = "Further tables"
    means: Annotated[Names, "Each level's mean: party, or party,year."] = None
    test: Annotated[Name, "Test all of a column's terms."] = None
    vary: Annotated[
        dict[str, Any] | None,
        "Refit with window=3,6,12, vectors=FILE,FILE or transform=fitted,none. Repeat for more.",
        option(metavar="SETTING=VALUES", parse=_variations),
    ] = None
    contrast: Annotated[Term, "List the words most typical of each side."] = None
    neighbors: Annotated[Name, "List the words nearest at each level of a column."] = None
    passages: Annotated[Term, "List the uses most typical of each side."] = None


def regress(
    corpus: Annotated[str, "A table, a folder with --table, or a corpus.", argument("CORPUS")],
    vectors_path: options.VectorsPath,
    on: Annotated[list[str], "Columns, or a formula: 'party * year + gender'.", NAMES],
    method: Method,
    follow_ups: FollowUps,
    printer: MeasurementPrinter,
    source: options.PartOfFile,
    reading: Reading,
    words: Annotated[
        list[str] | None,
        "Words, phrases, stems or a file, whose uses are pooled. NAME=WORDS, or a file's "
        "categories, are each regressed apart. With none, whole documents are scored.",
        argument("[WORD]..."),
    ] = None,
    each: Annotated[bool, "Regress each word apart, with Holm's p."] = False,
    axis: Annotated[Axes, "Give signed effects along an axis."] = None,
    dictionary: Annotated[Dictionaries, "Or along a dictionary."] = None,
    transform: Annotated[File, "A matrix: .npy, raw float32 or a table.  [default: fitted]"] = None,
    no_transform: Annotated[bool, "Use the plain mean context."] = False,
    k: Annotated[
        int | None, "How many words or uses for each side.  [default: 10; uses: 5]", option("-k")
    ] = None,
    plot: options.Plot = None,
    plot_means: Annotated[Picture, "Also draw --means."] = None,
    plot_vary: Annotated[Picture, "Also draw the first term's specification curve."] = None,
    plot_words: Annotated[Picture, "Also draw the words of --contrast or --neighbors."] = None,
) -> None:
    """Test whether, and in which direction, groups of documents use a word differently.

    --csv prints one table: that of a further option such as --means, or else the terms.
    """
    from wordvane.regression.formula import columns_of, products_of

    for path, drawn, flags in (
        (plot_means, follow_ups.means, "--means"),
        (plot_vary, follow_ups.vary, "--vary"),
        (plot_words, follow_ups.contrast or follow_ups.neighbors, "--contrast or --neighbors"),
    ):
        if path and not drawn:
            raise WordvaneError(f"{path} would show the result of {flags}. Give that too.")
    if printer.csv and len(given(follow_ups)) > 1:
        raise WordvaneError("--csv prints one table. Ask for one at a time, or use --json.")
    if transform and no_transform:
        raise WordvaneError("Choose --transform or --no-transform, not both.")
    if len(axis or ()) + len(dictionary or ()) > 1:
        raise WordvaneError("Choose one --axis or one --dictionary, not both or several.")
    if not (words or axis or dictionary):
        raise WordvaneError("Name a word, or give --axis or --dictionary to score whole documents.")
    targets, vectors = _targets(words or [], each), source.load(vectors_path)
    along = next(iter(axis.values()))(vectors, case=method.case) if axis else dictionary
    columns = columns_of(products_of(on))
    text = reading.corpus([corpus], keep=columns, unit=method.unit, keep_short=True)
    matrix = False if no_transform else transform
    fit = wv.regress(text, vectors, targets, on=on, along=along, transform=matrix, **vars(method))
    tables = {}
    for name, asked in given(follow_ups).items():
        if name == "vary":
            loaded = {label: source.load(path) for label, path in asked.get("vectors", {}).items()}
            tables[name] = fit.vary(**asked | ({"vectors": loaded} if loaded else {}))
        else:
            size = {} if k is None or name in ("means", "test") else {"k": k}
            tables[name] = getattr(fit, name)(asked, **size)
    printer.show(fit, *tables.values(), data=fit.to_dict() | tables)
    draw(plot, "coefficients", fit)
    draw(plot_means, "means", tables.get("means"))
    draw(plot_vary, "specification_curve", tables.get("vary"))
    draw(plot_words, "nearest_words", tables.get("contrast", tables.get("neighbors")))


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
