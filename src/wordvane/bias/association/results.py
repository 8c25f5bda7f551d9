"""The results of WEAT and WEFAT."""

import dataclasses
from collections.abc import Collection, Iterator
from typing import NamedTuple

import numpy as np

from wordvane.axes.measurement import Measurement, Reading
from wordvane.bias.association import permutation, placebo
from wordvane.bias.association.effect_size import effect_bounds
from wordvane.bias.association.methods_text import (
    deviation_phrase,
    list_sentences,
    p_values_phrase,
    procedure_sentences,
)
from wordvane.errors import WordvaneError, quoted
from wordvane.pickles import public
from wordvane.util.arrays import Floats
from wordvane.util.results import Row
from wordvane.util.validation import whole_number
from wordvane.vectors.lookup import missing_line


@public
class WordSet(NamedTuple):
    """One of a test's sets: the words that were used, and those that the vectors lack."""

    role: str
    label: str
    words: list[str]
    missing: list[str]


@public
class WordScore(NamedTuple):
    """A target word's mean cosine to `a` less that to `b`, and the effect size without it."""

    word: str
    role: str
    score: float
    effect_size_without: float | None


@dataclasses.dataclass(frozen=True, repr=False)
class WeatResult(Measurement):
    """One association test. Its rows are the target words' scores.

    `p_method` is `"exact"`, `"bracketed"` (the p-value certainly lies within `p_bounds`, and
    `p_value` is the upper one) or `"sampled"` (`p_bounds` is a 95% interval). `leave_one_out` is
    the range of the effect size as each word of the four sets is left out in turn; the single
    values are in `scores` and `without_attribute`. It and `interval` are None if a target set has
    one word. `p_placebo` is the share of random attribute sets with as large an effect either way,
    or None if there are too few words to draw from. `placebo_matching` says how they resemble the
    real ones in frequency: by `"count"`, by `"rank"` or, in an alphabetical file, `"none"`.
    """

    name: str
    effect_size: float
    interval: tuple[float, float] | None
    interval_method: str
    leave_one_out: tuple[float, float] | None
    mean_difference: float
    statistic: float
    p_value: float
    p_method: str
    p_bounds: tuple[float, float]
    alternative: str
    ddof: int
    seed: int
    sets: list[WordSet]
    scores: list[WordScore]
    without_attribute: dict[str, float]
    notes: list[str]
    source: str
    p_placebo: float | None = None
    placebo_matching: str | None = None

    @property
    def bounds(self) -> tuple[float, float]:
        """The range that the effect size can take with target sets of these sizes."""
        return effect_bounds(len(self.sets[0].words), len(self.sets[1].words), self.ddof)

    @property
    def title(self) -> str:
        """What the test compares, in words."""
        x, y, a, b = (each.label for each in self.sets)
        return f"{x} / {y} with {a} / {b}"

    def permutation_distribution(self, *, samples: int = 20_000) -> Floats:
        """The `mean_difference` of every split of the targets, or of `samples` random splits."""
        scores = np.array([each.score for each in self.scores])
        samples = whole_number("samples", samples, 1, 10**8)
        return permutation.split_differences(scores, len(self.sets[0].words), samples, self.seed)

    def records(self) -> list[Row]:
        labels = {each.role: each.label for each in self.sets}
        return [
            {"word": word, "set": labels[role], "score": score, "effect_size_without": without}
            for word, role, score, without in self.scores
        ]

    def method_sentences(self) -> list[str]:
        words = list_sentences([self], self.substituted)
        return [*self._sentences, *procedure_sentences([self]), *words]

    def readings(self) -> list[Reading]:
        """The effect size, for `bootstrap` and `track`."""
        reading = self._reading(
            f"effect size of {self.name}",
            self.effect_size,
            interval=self.interval,
            resampled="target words",
            bounds=self.bounds,
            words=tuple(word for each in self.sets for word in each.words),
            is_effect_size=True,
            sentences=("WEAT effect sizes are as published [@Caliskan et al. 2017].",),
        )
        return [reading]

    def summary(self) -> str:
        sizes = " + ".join(str(len(each.words)) for each in self.sets)
        side = "two-sided" if self.alternative == "two-sided" else f"one-sided, {self.alternative}"
        how = permutation.METHODS[self.p_method]
        if self.p_method != "exact":
            how += "; {:.3g} to {:.3g}".format(*self.p_bounds)
        control = "none; the vocabulary is too small to draw random attributes from"
        if self.p_placebo is not None:
            matching = placebo.MATCHING[self.placebo_matching or "none"]
            control = f"{self.p_placebo:.3g} ({placebo.DRAWS} random attribute sets, {matching})"
        lines = [
            f"{self.name}: {self.title} ({sizes} words)",
            f"Effect size      {self.effect_size:.3f}",
            f"Mean difference  {self.mean_difference:.4f}",
            f"p                {self.p_value:.3g} ({side}; {how})",
            f"Placebo p        {control}",
        ]
        if self.interval and self.leave_one_out:
            lines[1] += " (95% interval {:.2f} to {:.2f})".format(*self.interval)
            words = {effect: word for word, effect in self.without_attribute.items()}
            words |= {each.effect_size_without or 0.0: each.word for each in self.scores}
            low, high = (f"{end:.2f} (without {words[end]})" for end in self.leave_one_out)
            lines.insert(2, f"Less one word    {low} to {high}")
        return "\n".join(lines) + missing_line(self.missing)


@public
class SkippedTest(NamedTuple):
    """A test that a battery did not run, and why."""

    name: str
    reason: str
    sets: list[WordSet]


@dataclasses.dataclass(frozen=True, repr=False)
class Battery(Measurement):
    """The `results` of the tests that ran, and each one's corrected p-value by name in `p_holm`.

    `battery["weat7"]` is one test's result.
    """

    results: list[WeatResult]
    p_holm: dict[str, float]
    skipped: list[SkippedTest]
    alternative: str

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

    def shown_records(self) -> list[Row]:
        figures = ("effect_size", "low", "high", "mean_difference", "p_value", "p_holm")
        keys = ("test", *figures, "p_placebo", "p_method", "title")
        return [{key: row[key] for key in keys} for row in self.records()]

    def method_sentences(self) -> list[str]:
        sentences = list(self._sentences)
        if self.results:
            sentences += procedure_sentences(self.results)
            sentences += list_sentences(self.results, self.substituted)
            sentences.append("The p-values were corrected for the number of tests [@Holm 1979].")
        if names := ", ".join(test.name for test in self.skipped):
            sentences.append(f"These tests could not run, for lack of words: {names}.")
        return sentences

    def readings(self) -> list[Reading]:
        """Each test's effect size, for `bootstrap` and `track`."""
        found = (reading for result in self.results for reading in result.readings())
        return [dataclasses.replace(reading, is_part=True) for reading in found]

    def summary(self) -> str:
        ran = f"{len(self.results)} of {len(self.results) + len(self.skipped)}"
        lines = [f"{ran} association tests ran ({self.alternative}, with Holm's correction)."]
        lines += [f"Skipped: {test.reason}" for test in self.skipped]
        lines += [f"Missing from {r.name}: {quoted(r.missing, 50)}" for r in self if r.missing]
        return "\n".join(lines)


def restricted(whole: Battery, names: Collection[str]) -> Battery:
    """The named tests alone, with the corrected p-values that they had."""
    results = [result for result in whole.results if result.name in names]
    skipped = [test for test in whole.skipped if test.name in names]
    p_holm = {result.name: whole.p_holm[result.name] for result in results}
    return dataclasses.replace(whole, results=results, p_holm=p_holm, skipped=skipped)


@public
class WordAssociation(NamedTuple):
    """One word's association with `a` against `b`."""

    word: str
    effect_size: float
    mean_difference: float
    p_value: float
    p_holm: float
    p_method: str


@dataclasses.dataclass(frozen=True, repr=False)
class WefatResult(Measurement):
    """Each word's association with two attribute sets."""

    scores: list[WordAssociation]
    a: list[str]
    b: list[str]
    alternative: str
    ddof: int

    def records(self) -> list[Row]:
        return [score._asdict() for score in self.scores]

    def method_sentences(self) -> list[str]:
        p_values = p_values_phrase(self.alternative, (each.p_method for each in self.scores))
        return [
            f"Each of {len(self.scores):,} words was tested by WEFAT [@Caliskan et al. 2017], with "
            f"{len(self.a)} against {len(self.b)} attribute words. Its effect size is the "
            f"difference of its mean cosines, over {deviation_phrase(self.ddof)} of all of them. "
            f"The {p_values} permute the attribute words, and are corrected for the number of "
            "words [@Holm 1979].",
            *self._sentences,
        ]

    def readings(self) -> list[Reading]:
        """Each word's effect size, for `bootstrap` and `track`."""
        return [
            self._reading(
                score.word,
                score.effect_size,
                bounds=effect_bounds(len(self.a), len(self.b), self.ddof),
                words=(score.word,),
                is_part=True,
                is_effect_size=True,
                sentences=("WEFAT effect sizes are as published [@Caliskan et al. 2017].",),
            )
            for score in self.scores
        ]

    def summary(self) -> str:
        return (
            f"Single-word associations with {len(self.a)} against {len(self.b)} attribute words "
            f"({self.alternative}, with Holm's correction){missing_line(self.missing)}"
        )
