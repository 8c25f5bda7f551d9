"""What the commands `regress`, `compare`, `track` and `bootstrap` share."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from wordvane.cli.options import option
from wordvane.cli.options.corpus import Reading
from wordvane.cli.options.model import Training
from wordvane.errors import WordvaneError

if TYPE_CHECKING:
    from wordvane.studies.measures import Measure

Pairs = Annotated[
    list[str] | None, option("Two words, for their cosine. Repeat for more.", metavar="A,B")
]
Weats = Annotated[
    list[str] | None,
    option("weat1 to weat10, or a file, for its effect size. Repeat for more.", metavar="TEST"),
]
Unit = Annotated[
    str | None,
    option(
        "What was sampled: a column such as speaker, several, or document.  [default: inferred]",
        metavar="NAMES",
    ),
]
Level = Annotated[float, option("The intervals' confidence level.")]
Checkpoint = Annotated[
    str | None, option("Keep each finished run here; the same command resumes.", metavar="DIR")
]
Cluster = Annotated[str | None, option("Train the runs on Dask.", metavar="ADDRESS|local")]


def unit_names(unit: str | None) -> list[str] | None:
    return None if unit is None else [name.strip() for name in unit.split(",")]


def unit_columns(unit: str | None) -> list[str]:
    """The columns that --unit needs the corpus to keep."""
    return [name for name in unit_names(unit) or () if name != "document"]


def needs_text(training: Training, reading: Reading, *others: object) -> bool:
    """Whether an option was given that means nothing for vectors that are trained already."""
    is_plain = training == Training() and reading == Reading(encoding=reading.encoding)
    return not is_plain or any(option is not None for option in others)


def file_labels(paths: list[str]) -> list[str]:
    """The files' short names, if those tell them apart."""
    for labels in ([Path(path).stem for path in paths], paths):
        if len(set(labels)) == len(paths):
            break
    return labels


def named_measures(pairs: list[str] | None, tests: list[str] | None) -> "dict[str, Measure]":
    from wordvane.bias.association.word_sets import many_tests

    measures: dict[str, Measure] = {}
    for text in pairs or []:
        words = [word.strip() for word in text.split("," if text.count(",") == 1 else None)]
        if len(words) != 2 or not all(words):
            raise WordvaneError(f"--pair takes two words, as in war,peace, not {text!r}.")
        measures[f"similarity of {words[0]} and {words[1]}"] = (words[0], words[1])
    for test in many_tests(tests) if tests else []:
        measures[f"effect size of {test.name}"] = test
    return measures
