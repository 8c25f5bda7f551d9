"""The commands `weat`, `debias` and `audit`."""

import dataclasses
import os
import shlex
from functools import partial
from typing import Annotated, Any

import typer

import wordvane as wv
from wordvane.cli import options
from wordvane.cli.options import OUTPUT, PAGE, OtherVectors, Text, Words, given
from wordvane.cli.options.measures import Tests
from wordvane.cli.parameters import argument, option
from wordvane.cli.printing import MeasurementPrinter, Printer, draw, note, note_substitutions, say
from wordvane.errors import WordvaneError, quoted
from wordvane.util.validation import one_of
from wordvane.vectors.methods_text import DEBIASERS

DirectionMethod = Annotated[
    str,
    "How the concept's direction is found: pca or mean.",
    option(check=partial(one_of, "--direction", choices=("pca", "mean"))),
]


def weat(
    vectors_path: options.VectorsPath,
    source: options.Source,
    printer: MeasurementPrinter,
    named: Annotated[list[str] | None, "The same as --test.", argument("[TEST]...")] = None,
    test: Tests = None,
    x: Annotated[Words, "The first targets."] = None,
    y: Annotated[Words, "The second targets."] = None,
    a: Annotated[Words, "The first attributes."] = None,
    b: Annotated[Words, "The second attributes."] = None,
    alternative: Annotated[
        Text, "greater, less or two-sided.  [default: greater for one test, else two-sided]"
    ] = None,
    ddof: Annotated[int, "1 divides by the sample deviation, 0 by the population's."] = 1,
    plot: options.Plot = None,
    case: options.Case = "auto",
    unknown: options.Unknown = "missing",
    seed: options.Seed = 0,
) -> None:
    """Run word-embedding association tests, by default the ten published ones.

    One test is shown word by word, and several as a battery with Holm's correction. --x, --y, --a
    and --b make a test of your own. Without --y, each word of --x is tested alone (WEFAT).
    """
    from wordvane.bias.association.word_sets import many_tests

    tests = (many_tests(named) if named else []) + (test or [])
    if (x or y or a or b) and not (x and a and b):
        raise WordvaneError("A test of your own needs --x, --y, --a and --b; WEFAT all but --y.")
    if x and not y and (tests or plot):
        raise WordvaneError("Without --y this is WEFAT, which takes no other test and no --plot.")
    if x and y and a and b:
        tests.append(wv.bias.WeatTest(x, y, a, b))
    vectors = source.load(vectors_path)
    settings: dict[str, Any] = {"ddof": ddof, "case": case, "unknown": unknown, "seed": seed}
    settings |= {"alternative": alternative} if alternative else {}
    result: Any
    if x and a and b and not y:
        result = wv.bias.wefat(vectors, x, a, b, **settings)
    elif len(tests) == 1:
        result = wv.bias.weat(vectors, tests[0], **settings)
    else:
        result = wv.bias.battery(vectors, tests or None, **settings)
        if not result.results:
            raise WordvaneError("No test can run.\n" + "\n".join(t.reason for t in result.skipped))
    printer.show(result)
    draw(plot, "weat_scores" if len(tests) == 1 else "forest", result)


@dataclasses.dataclass(frozen=True)
class Debiasing:
    section = "The method"
    method: Annotated[str, "hard, mean (mean-difference), inlp or leace."] = "hard"
    words: Annotated[
        Words,
        "Take the concept out of these words only. Hard debiasing still equalizes the concept's "
        "equality sets, and scales every row to unit length.",
    ] = None
    fit_words: Annotated[Words, "Fit mean, inlp or leace on these, not the extreme words."] = None
    direction: DirectionMethod = "pca"
    rounds: Annotated[
        int | None, "INLP's rounds.  [default: 35, or an eighth of the dimensions]"
    ] = None
    case: options.Case = "auto"
    seed: options.Seed = 0


def debias(
    vectors_path: options.VectorsPath,
    output: Annotated[str, "The vector file to write.", OUTPUT],
    how: Debiasing,
    source: options.Source,
    printer: Printer,
    concept: Annotated[str, "A concept's TOML file, or the built-in gender."] = "gender",
    format: Annotated[Text, "The format to write, whatever the suffix."] = None,
) -> None:
    """Take a concept out of all words but those that carry it by definition.

    --json prints the record of what was done, and --csv every word that was protected, equalized,
    fitted on or missing. Only a .safetensors file keeps that record, which an audit needs after
    mean, inlp or leace.
    """
    from wordvane.formats.saving import check_destination

    one_of("--method", how.method, DEBIASERS)
    format, loaded = check_destination(output, format), wv.bias.Concept.load(concept)
    result = wv.bias.debias(source.load(vectors_path), loaded, **vars(how))
    wv.save(result, output, format=format)
    record = result.metadata["debias"]
    note_substitutions(record["substituted"])
    roles = {
        "neutralized": record["words"] or [],
        "equalized": [word for group in record["equalized"] for word in group],
        "protected": record["protected"],
        "fitted": record["fit_words"],
        "missing": record["missing"],
    }
    if printer.for_people:
        removed, scaled = record["dimensions_removed"], record["unit_length"]
        subwords = ", and the subwords" if record["subwords"] else ""
        say(
            f"Took {removed} dimension{'s' * (removed != 1)} of {loaded.name} out by "
            f"{DEBIASERS[how.method][0]}.{' Every row now has unit length.' * scaled}\n"
            f"Changed     {record['changed']:,} of {len(result):,} words{subwords}"
        )
        for role in filter(roles.get, roles):
            say(f"{role.title():12}{len(roles[role]):,}: {quoted(roles[role], 5)}")
    else:
        rows = [{"word": word, "role": role} for role, words in roles.items() for word in words]
        printer.show_rows(rows, data=record)
    if record["fit_words"] and format != "native":
        note(
            f"Warning: {output} does not record the words that were fitted on, so an audit will "
            "probe them too, and score too low. Save as .safetensors for that."
        )
    check = ["wordvane", "audit", vectors_path, "--after", output, "-o", "audit.html"]
    check += [] if concept == "gender" else ["--concept", concept]
    for name, value in given(source).items():
        check += [f"--{name}", str(value)]
    note(f"Saved {output}. See what that did and did not do: {shlex.join(check)}")


@dataclasses.dataclass(frozen=True)
class Auditing:
    section = "What is measured"
    tests: Annotated[Tests, option("--test")] = None
    words: Annotated[Words, "Words that should be neutral."] = None
    benchmarks: Annotated[
        list[str] | None,
        "Analogies or rated pairs to score. Repeat for more.",
        option("--benchmark", metavar="FILE"),
    ] = None
    direction: DirectionMethod = "pca"
    placebos: Annotated[int, "Meaningless directions to compare each probe with."] = 10
    case: options.Case = "auto"
    unknown: options.Unknown = "missing"
    seed: options.Seed = 0


def audit(
    context: typer.Context,
    vectors_path: options.VectorsPath,
    how: Auditing,
    source: options.Source,
    printer: MeasurementPrinter,
    after: Annotated[OtherVectors, "Debiased or retrained vectors, to set beside them."] = None,
    output: Annotated[Text, "Also write an HTML report.", OUTPUT, PAGE] = None,
    concept: Annotated[
        Text, "A concept's TOML file, or gender.  [default: the one debiased, else gender]"
    ] = None,
    quiet: options.Quiet = False,
) -> None:
    """Measure a concept in vectors, and what debiasing did and did not change.

    --limit applies to both files, --member and --encoding to the first.
    """
    loaded = None if concept is None else wv.bias.Concept.load(concept)
    before = source.load(vectors_path)
    later = None if after is None else wv.load(after, limit=source.limit)
    result = wv.bias.audit(before, after=later, concept=loaded, progress=not quiet, **given(how))
    files = zip(result.provenance, (vectors_path, after), strict=False)
    provenance = [each._replace(file_sha256=_file_hash(file or "")) for each, file in files]
    result = dataclasses.replace(result, command=_command_line(context), provenance=provenance)
    printer.show(result)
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
    parts = ["wordvane", "audit", context.params["vectors_path"]]
    for parameter in context.command.params:
        value = context.params[parameter.name or ""]
        if parameter.name not in ("vectors_path", "quiet", *vars(MeasurementPrinter())):
            for each in value if isinstance(value, list | tuple) else [value]:
                parts += [] if each == parameter.default else [parameter.opts[0], str(each)]
    # A report is passed on, and a URL's query may be a secret.
    return shlex.join(part.partition("?")[0] if "://" in part else part for part in parts)
