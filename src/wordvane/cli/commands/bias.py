"""The commands `weat`, `debias` and `audit`."""

import dataclasses
import os
import shlex
from functools import partial
from typing import Annotated, Any

import typer

import wordvane as wv
from wordvane.cli import bias_tables, options
from wordvane.cli.options import option, word_list
from wordvane.cli.options.printer import (
    MeasurementPrinter,
    Printer,
    prints_measurement,
    prints_result,
)
from wordvane.cli.options.source import Source, loads_vectors
from wordvane.cli.outputs import Plot, check_page, check_plot, draw
from wordvane.cli.printing import note, note_substitutions, print_json
from wordvane.errors import WordvaneError, quoted

app = typer.Typer()

ConceptName = Annotated[
    str, option("A concept's TOML file, or the built-in gender.", "--concept", metavar="CONCEPT")
]
DirectionMethod = Annotated[str, option("How the concept's direction is found: pca or mean.")]
TestNames = Annotated[
    list[str] | None,
    option(
        "weat1 to weat10, or a TOML, CSV or JSON file. May be repeated.", "--test", metavar="TEST"
    ),
]


@app.command()
@prints_measurement
@loads_vectors
@options.in_section("A test of your own", "x", "y", "a", "b")
def weat(
    path: options.VectorsPath,
    source: Source,
    printer: MeasurementPrinter,
    named: Annotated[
        list[str] | None, typer.Argument(metavar="[TEST]...", help="The same as --test.")
    ] = None,
    tests: TestNames = None,
    x: Annotated[str | None, option("The first targets.", "--x", metavar="WORDS")] = None,
    y: Annotated[str | None, option("The second targets.", "--y", metavar="WORDS")] = None,
    a: Annotated[str | None, option("The first attributes.", "--a", metavar="WORDS")] = None,
    b: Annotated[str | None, option("The second attributes.", "--b", metavar="WORDS")] = None,
    alternative: Annotated[
        str | None,
        option("greater, less or two-sided.  [default: greater for one test, else two-sided]"),
    ] = None,
    ddof: Annotated[int, option("1 divides by the sample deviation, 0 by the population's.")] = 1,
    plot: Plot = None,
    case: options.Case = "auto",
    unknown: options.Unknown = "missing",
    seed: options.Seed = 0,
) -> None:
    """Run word-embedding association tests, by default the ten published ones.

    One test is shown word by word, and several as a battery with Holm's correction. --x, --y, --a
    and --b make a test of your own, each from words with commas between or from a file. Without
    --y, each word of --x is tested alone (WEFAT).
    """
    from wordvane import bias
    from wordvane.bias.association.word_sets import many_tests

    sources: list[str | bias.WeatTest] = [*(named or []), *(tests or [])]
    sets = [word_list(given) for given in (x, y, a, b) if given is not None]
    if sets and None in (x, a, b):
        raise WordvaneError("A test of your own needs --x, --y, --a and --b; WEFAT all but --y.")
    if len(sets) == 3 and (sources or plot):
        raise WordvaneError("Without --y this is WEFAT, which takes no other test and no --plot.")
    if len(sets) == 4:
        sources.append(bias.WeatTest(*sets))
    chosen = many_tests(sources or None)
    check_plot(plot)
    vectors = source.load(path)
    settings: dict[str, Any] = {"ddof": ddof, "case": case, "unknown": unknown, "seed": seed}
    settings["alternative"] = alternative or ("greater" if len(chosen) == 1 else "two-sided")
    result: Any
    if len(sets) == 3:
        result = bias.wefat(vectors, *sets, **settings)
    elif len(chosen) == 1:
        result = bias.weat(vectors, chosen[0], **settings)
    else:
        result = bias.battery(vectors, chosen, **settings)
        if not result.results:
            raise WordvaneError("No test can run.\n" + "\n".join(t.reason for t in result.skipped))
    is_battery = isinstance(result, bias.Battery)
    printer.emit(result, layout=partial(bias_tables.print_battery, result) if is_battery else None)
    if not (printer.for_people or printer.as_json):  # A table has no row for what was left out.
        for reason in [test.reason for test in result.skipped] if is_battery else []:
            note(f"Skipped: {reason}")
        if result.missing and not is_battery:
            note(f"Missing: {quoted(result.missing, 50)}")
    draw("forest" if is_battery else "weat_scores", result, plot)


@app.command()
@prints_result
@loads_vectors
@options.in_section("The erasers mean, inlp and leace", "fit_words", "rounds")
def debias(
    path: options.VectorsPath,
    source: Source,
    printer: Printer,
    output: Annotated[str, option("The vector file to write.", "--output", "-o", metavar="OUT")],
    concept: ConceptName = "gender",
    method: Annotated[str, option("hard, mean (mean-difference), inlp or leace.")] = "hard",
    words: Annotated[
        str | None,
        option(
            "Take the concept out of these words only. Hard debiasing still equalizes the "
            "concept's equality sets, and scales every row to unit length.",
            "--words",
            metavar="WORDS",
        ),
    ] = None,
    fit_words: Annotated[
        str | None,
        option("Fit mean, inlp or leace on these, not on the extreme words.", metavar="WORDS"),
    ] = None,
    direction: DirectionMethod = "pca",
    rounds: Annotated[
        int | None, option("INLP's rounds.  [default: 35, or an eighth of the dimensions]")
    ] = None,
    format: Annotated[str | None, option("The format to write, whatever the suffix.")] = None,
    case: options.Case = "auto",
    seed: options.Seed = 0,
) -> None:
    """Take a concept out of all words but those that carry it by definition.

    WORDS are words with commas between, or a file. --json prints the record of what was done, and
    --csv every word that was protected, equalized, fitted on or missing. Only a .safetensors file
    keeps that record, which an audit needs after mean, inlp or leace.
    """
    from wordvane import bias
    from wordvane.bias.debiasing.api import check_options
    from wordvane.bias.debiasing.metadata import debiasing_steps
    from wordvane.formats.saving import check_destination

    check_options(method, direction, fit_words is not None, rounds)
    format, loaded = check_destination(output, format), bias.Concept.load(concept)
    listed, fit = (None if given is None else word_list(given) for given in (words, fit_words))
    vectors = source.load(path)
    result = bias.debias(
        vectors,
        loaded,
        method=method,
        words=listed,
        fit_words=fit,
        direction=direction,
        rounds=rounds,
        case=case,
        seed=seed,
    )
    wv.save(result, output, format=format)
    record = debiasing_steps(result.metadata)[-1]
    note_substitutions(record.substituted)
    if printer.as_json:
        print_json(result.metadata["debias"])
    elif printer.as_csv:
        printer.emit_rows(bias_tables.debiased_words(record))
    else:
        bias_tables.print_debiasing(record, len(result))
    if record.fit_words and format != "native":
        note(
            f"Warning: {output} does not record the words that were fitted on, so an audit will "
            "probe them too, and score too low. Save as .safetensors for that."
        )
    check = ["wordvane", "audit", path, "--after", output, "-o", "audit.html"]
    check += [] if concept == "gender" else ["--concept", concept]
    for name, value in vars(source).items():
        check += [] if value == getattr(Source, name) else [f"--{name}", str(value)]
    note(f"Saved {output}. See what that did and did not do: {shlex.join(check)}")


@app.command()
@prints_measurement
@loads_vectors
@options.in_section(
    "What is measured", "concept", "tests", "words", "benchmarks", "direction", "placebos"
)
def audit(
    context: typer.Context,
    path: options.VectorsPath,
    source: Source,
    printer: MeasurementPrinter,
    after: Annotated[
        str | None, option("Debiased or retrained vectors, to set beside them.", metavar="VECTORS")
    ] = None,
    output: Annotated[
        str | None, option("Also write an HTML report.", "--output", "-o", metavar="PAGE")
    ] = None,
    concept: ConceptName = "gender",
    tests: TestNames = None,
    words: Annotated[
        str | None,
        option("Words that should be neutral, with commas, or a file.", "--words", metavar="WORDS"),
    ] = None,
    benchmarks: Annotated[
        list[str] | None,
        option(
            "Analogies or rated pairs to score. May be repeated.", "--benchmark", metavar="FILE"
        ),
    ] = None,
    direction: DirectionMethod = "pca",
    placebos: Annotated[int, option("Meaningless directions to compare each probe with.")] = 10,
    case: options.Case = "auto",
    unknown: options.Unknown = "missing",
    seed: options.Seed = 0,
    quiet: options.Quiet = False,
) -> None:
    """Measure a concept in vectors, and what debiasing did and did not change.

    --limit applies to both files, --member and --encoding to the first.
    """
    from wordvane import bias
    from wordvane.bias.association.word_sets import many_tests

    if output:
        check_page(output)
    loaded, chosen = bias.Concept.load(concept), many_tests(tests) if tests else None
    listed = None if words is None else word_list(words)
    result = bias.audit(
        source.load(path),
        after=None if after is None else wv.load(after, limit=source.limit),
        concept=loaded,
        tests=chosen,
        words=listed,
        benchmarks=benchmarks or (),
        direction=direction,
        placebos=placebos,
        case=case,
        unknown=unknown,
        seed=seed,
        progress=not quiet,
    )
    files = zip(result.provenance, (path, after), strict=False)
    provenance = [each._replace(file_sha256=_file_hash(file or "")) for each, file in files]
    result = dataclasses.replace(result, command=_command_line(context), provenance=provenance)
    printer.emit(result, layout=partial(bias_tables.print_audit, result))
    if output:
        wv.viz.report(result).save(output)
        note(f"Saved {output}.")


def _file_hash(path: str) -> str | None:
    """What sha256sum prints, unless the vectors came from a folder, a pipe or the network."""
    import hashlib

    if not os.path.isfile(path := os.path.expanduser(path)):
        return None
    with open(path, "rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _command_line(context: typer.Context) -> str:
    """The command with every option that bears on the report and is not at its default."""
    parts = ["wordvane", "audit", context.params["path"]]
    for parameter in context.command.params:
        name = parameter.name or ""
        value = context.params[name]
        if name not in ("path", "quiet", *vars(MeasurementPrinter())):
            for each in value if isinstance(value, list | tuple) else [value]:
                parts += [] if each == parameter.default else [parameter.opts[0], str(each)]
    # A report is passed on, and a URL's query may be a secret.
    return shlex.join(part.partition("?")[0] if "://" in part else part for part in parts)
