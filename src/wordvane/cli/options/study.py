"""What the commands `regress`, `compare`, `track` and `bootstrap` share."""

import dataclasses
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from wordvane.cli.options import Quiet, Threads, grouped, option
from wordvane.cli.options.corpus import Reading
from wordvane.cli.options.model import Training
from wordvane.errors import WordvaneError

if TYPE_CHECKING:
    from wordvane.corpus import Corpus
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
    option("What was sampled: columns, or document.  [default: inferred]", metavar="NAMES"),
]
Level = Annotated[float, option("The intervals' confidence level.")]


def unit_names(unit: str | None) -> list[str] | None:
    return None if unit is None else [name.strip() for name in unit.split(",")]


def unit_columns(unit: str | None) -> list[str]:
    """The columns that --unit needs the corpus to keep."""
    return [name for name in unit_names(unit) or () if name != "document"]


@dataclasses.dataclass(frozen=True)
class Running:
    """How a study's runs are drawn and trained."""

    unit: Annotated[
        str | None,
        option(
            "What was sampled: columns, or document.  [default: inferred; bootstrap: document]",
            metavar="NAMES",
        ),
    ] = None
    seed: Annotated[int | None, option("The seed of all random choices.  [default: 0]")] = None
    threads: Threads = None
    checkpoint: Annotated[
        str | None, option("Keep each finished run here; the same command resumes.", metavar="DIR")
    ] = None
    cluster: Annotated[str | None, option("Train the runs on Dask.", metavar="ADDRESS|local")] = (
        None
    )
    quiet: Quiet = False

    def for_study(self) -> dict[str, Any]:
        """The keyword arguments of a study, as far as they were given."""
        given = vars(self) | {"unit": unit_names(self.unit), "quiet": None}
        return {k: v for k, v in given.items() if v is not None} | {"progress": not self.quiet}

    def for_reading(self) -> dict[str, Any]:
        return {
            "keep": unit_columns(self.unit),
            "threads": self.threads,
            "progress": not self.quiet,
        }

    def parts(
        self, reading: Reading, files: Mapping[str, str], split: str | None
    ) -> "dict[str, Corpus]":
        """The groups that `split` makes of all the files, or else each file under its label."""
        how = self.for_reading()
        if split:
            return {str(k): v for k, v in reading.corpora([*files.values()], split, **how).items()}
        return {k: reading.corpus([file], keep_short=True, **how) for k, file in files.items()}

    def require_no_text_options(self, training: Training, reading: Reading, *others: Any) -> None:
        """Refuse the options that mean nothing for vectors that are trained already."""
        plain = (
            Training(),
            Reading(encoding=reading.encoding),
            Running(threads=self.threads, quiet=self.quiet),
        )
        if (training, reading, self) != plain or any(each is not None for each in others):
            raise WordvaneError(
                "The options for reading, training and resampling need --corpora or --split. Add "
                "one of those, or leave them out."
            )


runs_study = grouped("running", Running, "The runs")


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
