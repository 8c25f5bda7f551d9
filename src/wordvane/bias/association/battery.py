"""Many association tests at once, corrected for their number."""

import dataclasses
from collections.abc import Collection, Iterator
from typing import NamedTuple

from wordvane.axes.readings import Reading
from wordvane.bias.association import methods_text, permutation, placebo, weat
from wordvane.bias.association.weat import Settings, WeatResult, WordSet
from wordvane.bias.association.word_set_tables import ROLES
from wordvane.bias.association.word_sets import Tests, WeatTest, many_tests
from wordvane.errors import WordvaneError
from wordvane.pickles import moved_from, public
from wordvane.util.citations import Citable
from wordvane.util.results import Row, TabularResult
from wordvane.vectors.core import Vectors
from wordvane.vectors.lookup import Lookup, warn_each
from wordvane.vectors.vocabulary import Case


@public
class SkippedTest(NamedTuple):
    """A test that a battery did not run, and why."""

    name: str
    reason: str
    sets: list[WordSet]


@dataclasses.dataclass(frozen=True, repr=False)
class Battery(TabularResult, Citable):
    """The `results` of the tests that ran, and each one's corrected p-value by name in `p_holm`.

    `battery["weat7"]` is one test's result.
    """

    results: list[WeatResult]
    p_holm: dict[str, float]
    skipped: list[SkippedTest]
    alternative: str
    missing: tuple[str, ...]
    substituted: dict[str, str]
    _origin: tuple[str, ...] = ()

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

    def readings(self) -> list[Reading]:
        """Each test's effect size, for `bootstrap` and `track`."""
        found = (reading for result in self.results for reading in result.readings())
        return [dataclasses.replace(reading, is_part=True) for reading in found]

    def method_sentences(self) -> list[str]:
        sentences = list(self._origin)
        if self.results:
            sentences += weat.procedure(self.results)
            sentences.append("The p-values were corrected for the number of tests (Holm 1979).")
            sentences += dict.fromkeys(s for each in self.results for s in weat.lists_used(each))
        if self.skipped:
            names = ", ".join(test.name for test in self.skipped)
            sentences.append(f"These tests could not run, for lack of words: {names}.")
        missing = list(dict.fromkeys(word for each in self.results for word in each.missing))
        return sentences + methods_text.word_sentences(missing, self.substituted)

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
    settings, lookup = Settings(alternative, ddof, seed), Lookup(vectors, case, unknown)
    result = run_battery(lookup, many_tests(tests), settings)
    warn_each(lookup.notes)
    return result


def restricted(whole: Battery, names: Collection[str]) -> Battery:
    """The named tests alone, with the corrected p-values that they had."""
    results = [result for result in whole.results if result.name in names]
    skipped = [test for test in whole.skipped if test.name in names]
    p_holm = {result.name: whole.p_holm[result.name] for result in results}
    return dataclasses.replace(whole, results=results, p_holm=p_holm, skipped=skipped)


def run_battery(
    rules: Lookup, tests: list[WeatTest], settings: Settings, family: Collection[str] = ()
) -> Battery:
    """Tests in `family` are corrected apart. `rules` gains the notes of those that ran."""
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
        rules.notes += lookup.notes
        rules.stems |= lookup.stems
    p_holm = {result.name: result.p_value for result in results}
    for is_member in (True, False):
        members = [name for name in p_holm if (name in family) == is_member]
        p_holm |= zip(members, permutation.holm([p_holm[name] for name in members]), strict=True)
    lacking, origin = tuple(dict.fromkeys(missing)), methods_text.origin(rules)
    return Battery(results, p_holm, skipped, settings.alternative, lacking, substituted, origin)


__getattr__ = moved_from(__name__)
