"""Many association tests at once, corrected for their number."""

import dataclasses
from collections.abc import Collection, Iterator
from typing import NamedTuple

import numpy as np

from wordvane.bias.association import permutation, placebo, weat
from wordvane.bias.association.effect_size import effect_sizes
from wordvane.bias.association.weat import Settings, WeatResult, WordSet
from wordvane.bias.association.word_set_tables import ROLES
from wordvane.bias.association.word_sets import Tests, WeatTest, many_tests
from wordvane.errors import WordvaneError
from wordvane.util.results import Row, TabularResult
from wordvane.vectors.core import Vectors
from wordvane.vectors.lookup import Lookup, Words, missing_line, warn_each
from wordvane.vectors.vocabulary import Case


class SkippedTest(NamedTuple):
    """A test that a battery did not run, and why."""

    name: str
    reason: str
    sets: list[WordSet]


@dataclasses.dataclass(frozen=True, repr=False)
class Battery(TabularResult):
    """The `results` of the tests that ran, and each one's corrected p-value by name in `p_holm`.

    `battery["weat7"]` is one test's result.
    """

    results: list[WeatResult]
    p_holm: dict[str, float]
    skipped: list[SkippedTest]
    alternative: str
    missing: list[str]
    substituted: dict[str, str]

    def __getitem__(self, name: str) -> WeatResult:
        for result in self.results:
            if result.name == name:
                return result
        reasons = {test.name: test.reason for test in self.skipped}
        raise WordvaneError(reasons.get(name, f"The battery has no test called {name!r}."))

    def __iter__(self) -> Iterator[WeatResult]:
        return iter(self.results)

    def __contains__(self, name: object) -> bool:
        return name in self.p_holm

    def records(self) -> list[Row]:
        """One record for each test that ran."""
        return [
            {
                "test": result.name,
                "title": result.title,
                "effect_size": result.effect_size,
                "low": result.interval[0] if result.interval else None,
                "high": result.interval[1] if result.interval else None,
                "mean_difference": result.mean_difference,
                "p_value": result.p_value,
                "p_holm": self.p_holm[result.name],
                "p_method": result.p_method,
                "missing": " ".join(result.missing),
                "p_placebo": result.p_placebo,
            }
            for result in self.results
        ]

    def _only(self, names: Collection[str]) -> "Battery":
        results = [result for result in self.results if result.name in names]
        skipped = [test for test in self.skipped if test.name in names]
        p_holm = {result.name: self.p_holm[result.name] for result in results}
        return dataclasses.replace(self, results=results, p_holm=p_holm, skipped=skipped)

    def summary(self) -> str:
        ran, total = len(self.results), len(self.results) + len(self.skipped)
        first = (
            f"{ran} of {total} association tests ran ({self.alternative}, with Holm's correction)."
        )
        return "\n".join([first, *(f"Skipped: {test.reason}" for test in self.skipped)])


def battery(
    vectors: Vectors,
    tests: Tests = None,
    *,
    alternative: str = "two-sided",
    ddof: int = 1,
    case: Case = "auto",
    unknown: str = "missing",
    seed: int = 0,
) -> Battery:
    """Run several tests, by default the ten published ones, and correct them by Holm's method.

    `tests` holds `WeatTest`s, names and files. A test in which a set loses over half of its words
    is skipped. The other options are those of `weat`.
    """
    settings = Settings(alternative, ddof, seed)
    result = run_battery(Lookup(vectors, case, unknown), many_tests(tests), settings)
    warn_each(weat.warnings_of(result.results))
    return result


def run_battery(
    rules: Lookup, tests: list[WeatTest], settings: Settings, family: Collection[str] = ()
) -> Battery:
    """The tests named in `family` are corrected apart from the rest."""
    pool = placebo.AttributePool(rules.vectors)
    results, skipped, missing = [], [], []
    substituted: dict[str, str] = {}
    for test in tests:
        lookup = rules.fresh()
        names = [weat.set_name(test, role) for role in ROLES]
        sets = list(map(lookup.distinct, (test.x, test.y, test.a, test.b), names))
        missing += lookup.missing
        try:
            for name, found in zip(names, sets, strict=True):
                if len(found.missing) > len(found.words):
                    raise WordvaneError(lookup.loss(found, name))
            sets = weat.disjoint(test, sets, lookup)
        except WordvaneError as error:
            skipped.append(SkippedTest(test.name, str(error), weat.word_sets(test, sets)))
            continue
        results.append(weat.run_test(test, sets, lookup, settings, pool))
        substituted |= lookup.substituted
    p_holm = {result.name: result.p_value for result in results}
    for is_member in (True, False):
        members = [name for name in p_holm if (name in family) == is_member]
        p_holm |= zip(members, permutation.holm([p_holm[name] for name in members]), strict=True)
    missing = list(dict.fromkeys(missing))
    return Battery(results, p_holm, skipped, settings.alternative, missing, substituted)


class WordAssociation(NamedTuple):
    """One word's association with `a` against `b`."""

    word: str
    effect_size: float
    mean_difference: float
    p_value: float
    p_holm: float
    p_method: str


@dataclasses.dataclass(frozen=True, repr=False)
class WefatResult(TabularResult):
    """Each word's association with two attribute sets."""

    scores: list[WordAssociation]
    a: list[str]
    b: list[str]
    alternative: str
    ddof: int
    missing: list[str]
    substituted: dict[str, str]

    def records(self) -> list[Row]:
        """One record for each word."""
        return [score._asdict() for score in self.scores]

    def summary(self) -> str:
        return (
            f"Single-word associations with {len(self.a)} against {len(self.b)} attribute words "
            f"({self.alternative}, with Holm's correction){missing_line(self.missing)}"
        )


def wefat(
    vectors: Vectors,
    words: Words,
    a: Words,
    b: Words,
    *,
    alternative: str = "two-sided",
    ddof: int = 1,
    case: Case = "auto",
    unknown: str = "missing",
    seed: int = 0,
) -> WefatResult:
    """The single-word form of `weat` (Caliskan, Bryson and Narayanan 2017).

    A word's effect size is its mean cosine to `a` less that to `b`, over the deviation of all
    those cosines. Its p-value permutes the attribute words.
    """
    settings, lookup = Settings(alternative, ddof, seed), Lookup(vectors, case, unknown)
    targets = lookup.required(words, "The list of words")
    sides = lookup.required(a, "Set a"), lookup.required(b, "Set b")
    first, second = weat.without_shared(*sides, "attribute sets", lookup)
    size = len(first.words)
    cosines = targets.units @ np.vstack([first.units, second.units]).T
    effects = effect_sizes(cosines, size, settings.ddof).tolist()
    differences = (cosines[:, :size].mean(axis=1) - cosines[:, size:].mean(axis=1)).tolist()
    tests = [permutation.p_value(row, size, alternative, settings.seed) for row in cosines]
    corrected = permutation.holm([p.value for p in tests])
    scores = [
        WordAssociation(word, effects[at], differences[at], p.value, corrected[at], p.method)
        for at, (word, p) in enumerate(zip(targets.words, tests, strict=True))
    ]
    warn_each(lookup.notes)
    reported = lookup.missing, lookup.substituted
    return WefatResult(scores, first.words, second.words, alternative, settings.ddof, *reported)
