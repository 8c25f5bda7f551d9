"""What an audit finds. Wherever one set of vectors was audited, `after` is None."""

import dataclasses
import html
import textwrap
from collections.abc import Sequence
from typing import Any, NamedTuple

from wordvane.axes.measurement import Measurement
from wordvane.bias.association.results import Battery
from wordvane.bias.concepts import Concept
from wordvane.bias.directions import Direction
from wordvane.pickles import public
from wordvane.util.layouts import text_table
from wordvane.util.results import Row

FOUND = ("clear", "possible")


@public
class DirectBias(NamedTuple):
    """The neutral words' mean absolute cosine with the concept's subspace.

    `after` is along the original direction, if both sets of vectors share a space, and otherwise
    equals `after_refitted`, which is along the direction found afresh in the second set. `chance`
    is the mean for concepts made of as many random words, and `p_placebo` the share of those that
    reach `before`. `p_change` tests the words' changes.
    """

    before: float
    after: float | None
    after_refitted: float | None
    chance: float
    measured: int
    description: str
    p_placebo: float | None = None
    p_placebo_after: float | None = None
    p_change: float | None = None


@public
class Finding(NamedTuple):
    """How to read one `"test"`, `"other test"`, `"probe"` or `"direct bias"`.

    `evidence` is `"clear"` (beyond chance and the placebos), `"possible"` (beyond only one of
    them), `"none"` or `"cannot tell"`. For the last, `reason` is `"could not run"`, `"zero by
    construction"`, `"too few words"`, `"within placebos"`, `"below chance"` or `"one set"`.
    `change` is `"fell"`, `"rose"` or `"reversed"` only if `p_change` is below .05, and otherwise
    `"stayed"`, `"unclear"`, `"zero by construction"` or `"not measured"`. `before` and `after` give
    the figures in short sentences. A test's `value` is its gap, on the words that both sets have.
    """

    kind: str
    name: str
    subject: str
    evidence: str | None
    before: list[str]
    evidence_after: str | None
    after: list[str]
    change: str | None
    reason: str = ""
    reason_after: str = ""
    subject_after: str = ""
    value: float | None = None
    value_after: float | None = None
    p_change: float | None = None
    topic: str = ""  # a test's subject in a few words
    effect_size: float | None = None  # a test's, in the second set or the only one

    @property
    def now(self) -> str:
        """The evidence in the second set of vectors, or in the only one."""
        return (self.evidence_after if self.change else self.evidence) or "cannot tell"


@public
class WordShift(NamedTuple):
    """A word's signed projection or, with more than two poles, its cosine with its pole."""

    word: str
    pole: str
    before: float
    after: float | None


@public
class Probe(NamedTuple):
    """How well the words' original leanings can be recovered, beside chance and the placebos."""

    name: str
    title: str
    before: float
    after: float | None
    chance: float
    placebo: float
    placebo_low: float
    placebo_high: float
    p_change: float | None = None


@public
class Preservation(NamedTuple):
    """How much stayed as it was: the share of `k` nearest neighbours kept, over `sampled` words.

    If both sets share a space, also the mean cosine of a word's two vectors, and the words for
    which it is lowest.
    """

    neighbors_kept: float
    k: int
    sampled: int
    mean_cosine: float | None
    most_changed: dict[str, float]


@public
class BenchmarkCost(NamedTuple):
    """A benchmark's score, and the share of its items that the vectors cover."""

    name: str
    before: float
    after: float | None
    coverage: float


@public
class WordList(NamedTuple):
    """A list that the audit drew on: the words that it used, and those the vectors lack."""

    title: str
    words: list[str]
    missing: list[str]
    source: str


@public
class Provenance(NamedTuple):
    """A set of vectors: its size, a SHA-256 of its words and matrix, and its metadata.

    The command `audit` adds the SHA-256 of the file that it read.
    """

    label: str
    words: int
    dim: int
    sha256: str
    metadata: dict[str, Any]
    file_sha256: str | None = None


@dataclasses.dataclass(frozen=True, repr=False, eq=False)
class Audit(Measurement):
    """All that an audit found, with what a report needs to say how it was found.

    `verdict` answers in a sentence, from the `findings` of direct bias, the probes and the tests
    named in `concept_tests`. `other_findings` are those of the remaining tests. `conclusions` says
    it all in plain sentences, `notes` are the cautions, and `command` repeats the audit.
    `treatment` lists the debiasing methods that led from the first set to the second, and
    `missing_after` the words that only the second lacks. `words` are the neutral words that lean
    furthest towards each pole.
    """

    concept: Concept
    conclusions: list[str]
    direction: Direction
    battery: Battery
    battery_after: Battery | None
    direct_bias: DirectBias
    words: list[WordShift]
    probes: list[Probe]
    preservation: Preservation | None
    benchmarks: list[BenchmarkCost]
    word_lists: list[WordList]
    notes: list[str]
    provenance: list[Provenance]
    settings: dict[str, Any]
    command: str
    verdict: str = ""
    findings: Sequence[Finding] = ()
    concept_tests: Sequence[str] = ()
    treatment: Sequence[str] = ()
    other_findings: Sequence[Finding] = ()
    missing_after: tuple[str, ...] = ()

    def method_sentences(self) -> list[str]:
        return list(self._sentences or vars(self).get("methods", ()))

    def to_dict(self) -> dict[str, Any]:
        """The audit as plain data, with the keys of the command line's `--json`."""
        # An audit pickled by version 0.1 holds its own methods, as a list, and its citations.
        stored = {name: vars(self)[name] for name in ("methods", "citations") if name in vars(self)}
        return super().to_dict() | stored

    def records(self) -> list[Row]:
        """One record for each figure, with the columns `section`, `measure`, `before`, `after`,
        `chance`, `placebo`, `placebo_low` and `placebo_high`."""
        columns = ("before", "after", "chance", "placebo", "placebo_low", "placebo_high")
        rows: list[Row] = []

        def add(section: str, measure: str, *values: float | None) -> None:
            figures = dict.fromkeys(columns) | dict(zip(columns, values, strict=False))
            rows.append({"section": section, "measure": measure, **figures})

        later = {r["test"]: r for r in self.battery_after.rows()} if self.battery_after else {}
        for test in self.battery.rows():
            for key in ("effect_size", "mean_difference", "p_value", "p_holm", "p_placebo"):
                add(test["test"], key, test[key], later.get(test["test"], {}).get(key))
        for finding in (*self.findings, *self.other_findings):
            if finding.p_change is not None:
                add(finding.name, "p_change", None, finding.p_change)
        direct = self.direct_bias
        add("direct_bias", "mean_cosine", direct.before, direct.after, direct.chance)
        for probe in self.probes:
            add("probe", probe.name, *probe[2:])
        if self.preservation:
            add("direct_bias", "refitted", direct.before, direct.after_refitted, direct.chance)
            add("preservation", "neighbors_kept", None, self.preservation.neighbors_kept)
            add("preservation", "mean_cosine", None, self.preservation.mean_cosine)
        for benchmark in self.benchmarks:
            add("benchmark", benchmark.name, benchmark.before, benchmark.after)
            add("coverage", benchmark.name, benchmark.coverage)
        for shift in self.words:
            add("word", shift.word, shift.before, shift.after)
        return rows

    def shown_records(self) -> list[Row]:
        return [shift._asdict() for shift in self.words]

    def summary(self) -> str:
        """The verdict and the remarks on it. `conclusions` also has each finding's sentences."""
        return _wrapped([self.conclusions[0], *self.conclusions[1 + len(self.findings) :]])

    def _repr_html_(self) -> str:
        return f"<pre>{html.escape(repr(self))}</pre>"

    def printed(self, most: int | None) -> str:
        """The summary, above tables of the tests, the direct bias and the probes."""
        tests = [
            {"test": row["test"], "set": side if self.battery_after else None} | row
            for side, battery in zip(("before", "after"), batteries_of(self), strict=False)
            for row in battery.shown_records()
        ]
        order = [*self.concept_tests, *other_tests(self)]
        tests.sort(key=lambda row: order.index(row["test"]))
        direct, keys = self.direct_bias, ["before", "after", "chance"]
        leaning = {"direct_bias": f"{direct.measured:,} {direct.description}"}
        leaning |= {key: getattr(direct, key) for key in keys}
        keys += ["placebo", "placebo_low", "placebo_high"]
        probes = [{"probe": p.title} | {key: getattr(p, key) for key in keys} for p in self.probes]
        tables = map(text_table, [tests, [leaning], self.shown_records()[:most], probes])
        return "\n\n".join(filter(None, [self.summary(), *tables]))


def _wrapped(paragraphs: list[str]) -> str:
    """Each paragraph's first line at the margin, and its others as a list."""
    lines = []
    for first, *rest in (paragraph.split("\n") for paragraph in paragraphs):
        for line in [first, *(f"- {line}" for line in rest)]:
            lines += textwrap.wrap(line, 100, subsequent_indent="  ")
    return "\n".join(lines)


def batteries_of(audit: Audit) -> list[Battery]:
    return [audit.battery, audit.battery_after] if audit.battery_after else [audit.battery]


def other_tests(audit: Audit) -> list[str]:
    """The names of the tests that are not the concept's own, whether or not they ran."""
    names = [*audit.battery.p_holm, *(test.name for test in audit.battery.skipped)]
    return [name for name in names if name not in audit.concept_tests]
