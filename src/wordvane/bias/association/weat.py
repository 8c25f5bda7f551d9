"""The Word-Embedding Association Test (Caliskan, Bryson and Narayanan 2017)."""

import dataclasses
from typing import NamedTuple

import numpy as np

from wordvane.axes.readings import Reading
from wordvane.bias.association import methods_text, permutation, placebo
from wordvane.bias.association.effect_size import (
    INTERVAL_METHOD,
    effect_sizes,
    interval,
    largest_effect,
)
from wordvane.bias.association.word_set_tables import ROLES
from wordvane.bias.association.word_sets import WeatTest, one_test
from wordvane.errors import WordvaneError, quoted
from wordvane.io.files import PathLike
from wordvane.pickles import public
from wordvane.util.arrays import Floats
from wordvane.util.citations import Citable
from wordvane.util.results import Row, TabularResult
from wordvane.util.validation import one_of, whole_number
from wordvane.vectors.core import Vectors
from wordvane.vectors.data import Matches
from wordvane.vectors.lookup import ROUNDING, Lookup, missing_line, warn_each
from wordvane.vectors.vocabulary import Case

_NO_PLACEBO = "There is no placebo, as the vocabulary is too small to draw random attributes from."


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
class WeatResult(TabularResult, Citable):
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
    missing: tuple[str, ...]
    substituted: dict[str, str]
    notes: list[str]
    source: str
    p_placebo: float | None = None
    placebo_matching: str | None = None
    _origin: tuple[str, ...] = ()

    @property
    def bounds(self) -> tuple[float, float]:
        """The range that the effect size can take with target sets of these sizes."""
        most = largest_effect(len(self.sets[0].words), len(self.sets[1].words), self.ddof)
        return -most, most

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
        """One record for each target word."""
        labels = {each.role: each.label for each in self.sets}
        return [
            {"word": word, "set": labels[role], "score": score, "effect_size_without": without}
            for word, role, score, without in self.scores
        ]

    def readings(self) -> list[Reading]:
        """The effect size, for `bootstrap` and `track`."""
        reading = Reading(
            f"effect size of {self.name}",
            self.effect_size,
            self.interval,
            resampled="target words",
            bounds=self.bounds,
            words=tuple(word for each in self.sets for word in each.words),
            missing=self.missing,
            substituted=self.substituted,
            is_effect_size=True,
            sentences=("WEAT effect sizes follow Caliskan et al. 2017.",),
        )
        return [reading]

    def method_sentences(self) -> list[str]:
        return [
            *self._origin,
            *procedure([self]),
            *lists_used(self),
            *methods_text.word_sentences(self.missing, self.substituted),
        ]

    def summary(self) -> str:
        sizes = " + ".join(str(len(each.words)) for each in self.sets)
        side = "two-sided" if self.alternative == "two-sided" else f"one-sided, {self.alternative}"
        how = methods_text.P_METHODS[self.p_method]
        how += "" if self.p_method == "exact" else "; {:.3g} to {:.3g}".format(*self.p_bounds)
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


def weat(
    vectors: Vectors,
    test: WeatTest | PathLike,
    *,
    alternative: str = "greater",
    ddof: int = 1,
    case: Case = "auto",
    unknown: str = "missing",
    seed: int = 0,
) -> WeatResult:
    """Do the targets `x` lie nearer to the attributes `a`, against `b`, than the targets `y` do?

    `test` is a `WeatTest`, `"weat1"` to `"weat10"`, or a TOML or CSV file. `alternative` is
    `"greater"`, `"less"` or `"two-sided"`. The effect size divides by the sample deviation, as
    published; `ddof=0` gives the population deviation, as WEFE does. `p_value` asks whether other
    splits of the targets would differ as much, and `p_placebo` whether other attributes would.

    >>> vectors = Vectors(["he", "she", "bolt", "gear", "lace", "silk"],
    ...                   [[1, 0], [0, 1], [3, 1], [2, 1], [1, 2], [1, 4]])
    >>> result = weat(vectors, WeatTest(["bolt", "gear"], ["lace", "silk"], ["he"], ["she"]))
    >>> round(result.effect_size, 2), round(result.p_value, 3), result.p_method
    (1.69, 0.167, 'exact')
    """
    settings = Settings(alternative, ddof, seed)
    lookup, test = Lookup(vectors, case, unknown), one_test(test)
    sets = [lookup.required(getattr(test, role), set_name(test, role)) for role in ROLES]
    pool = placebo.AttributePool(vectors)
    result = run_test(test, disjoint(test, sets, lookup), lookup, settings, pool)
    warn_each(lookup.notes)
    return result


def procedure(results: list[WeatResult]) -> list[str]:
    """How some tests with the same settings were computed, for a methods paragraph."""
    first = results[0]
    p_values = methods_text.p_values(first.alternative, (each.p_method for each in results))
    sentences = [
        f"Associations were measured by WEAT (Caliskan et al. 2017), with {p_values} and effect "
        f"sizes that divide by {methods_text.deviation(first.ddof)}."
    ]
    if any(each.interval for each in results):
        sentences.append(f"An effect size has a {first.interval_method}.")
    if matching := next(filter(None, (each.placebo_matching for each in results)), None):
        sentences.append(
            f"A test's placebo p-value compares it with {placebo.DRAWS} sets of random attribute "
            f"words, {placebo.MATCHING[matching]} (seed {first.seed})."
        )
    return sentences


def lists_used(result: WeatResult) -> list[str]:
    """A test's sets and their source, and its cautions, for a methods paragraph."""
    x, y, a, b = (f"{each.label} ({len(each.words)})" for each in result.sets)
    source = f", from lists credited as: {result.source.rstrip('.')}" if result.source else ""
    sets = f"The test {result.name} set the target words {x} and {y} against {a} and {b}{source}."
    return [sets, *result.notes]


@dataclasses.dataclass
class Settings:
    alternative: str
    ddof: int
    seed: int

    def __post_init__(self) -> None:
        one_of("alternative", self.alternative, permutation.ALTERNATIVES)
        self.ddof = whole_number("ddof", self.ddof, 0, 1)
        self.seed = whole_number("seed", self.seed, 0)


def set_name(test: WeatTest, role: str) -> str:
    label = test.labels[ROLES.index(role)]
    return f"Set {role}{'' if label == role.upper() else f' ({label})'} of {test.name}"


def disjoint(test: WeatTest, sets: list[Matches], lookup: Lookup) -> list[Matches]:
    """The sets without the words that stand on both sides of a contrast."""
    x, y = without_shared(sets[0], sets[1], f"target sets of {test.name}", lookup)
    a, b = without_shared(sets[2], sets[3], f"attribute sets of {test.name}", lookup)
    attributes = {*a.spellings, *b.spellings}
    if both := [word for word in x.spellings + y.spellings if word in attributes]:
        lookup.notes.append(
            f"Both a target and an attribute in {test.name}: {quoted(both)}. "
            "A word's cosine of 1 with itself inflates its score."
        )
    return [x, y, a, b]


def without_shared(
    first: Matches, second: Matches, what: str, lookup: Lookup
) -> tuple[Matches, Matches]:
    """Two opposed sets, without the words that they share."""
    others = set(second.spellings)
    if shared := [word for word in first.spellings if word in others]:
        first, second = first.without(shared), second.without(shared)
        fault = f"Both {what} hold {quoted(shared)}"
        if not (first.words and second.words):
            raise WordvaneError(f"{fault}, which leaves one with no words of its own.")
        lookup.notes.append(f"{fault}, left out of both.")
    return first, second


def run_test(
    test: WeatTest,
    sets: list[Matches],
    lookup: Lookup,
    settings: Settings,
    pool: placebo.AttributePool,
) -> WeatResult:
    x, y, a, b = sets
    # s(w) = mean cos(w, a) - mean cos(w, b)
    targets, mean_a, mean_b = np.vstack([x.units, y.units]), a.units.mean(0), b.units.mean(0)
    scores = targets @ (mean_a - mean_b)
    scores[np.abs(scores) <= ROUNDING] = 0
    size, ddof = len(x.words), settings.ddof
    p = permutation.p_value(scores, size, settings.alternative, settings.seed)
    without_attribute: dict[str, float] = {}
    for side, other, sign in ((a, mean_b, 1), (b, mean_a, -1)):
        if (rest := len(side.words) - 1) > 0:
            directions = sign * ((side.units.sum(axis=0) - side.units) / rest - other)
            effects = effect_sizes(directions @ targets.T, size, ddof).tolist()
            without_attribute |= dict(zip(side.words, effects, strict=True))
    if min(size, len(y.words)) > 1:
        without = [
            float(effect_sizes(np.delete(scores, at), size - (at < size), ddof))
            for at in range(len(scores))
        ]
        effects = [*without, *without_attribute.values()]
        spread = min(effects), max(effects)
        ends = interval(scores, size, ddof)
    else:
        without, spread, ends = [], None, None
        lookup.notes.append(
            f"A target set of {test.name} has one word, so its effect size says little: one word "
            "a side always gives the maximum. Read the mean difference, or add words."
        )
    p_placebo = pool.p_value(sets, scores, settings.seed)
    roles = ["x"] * size + ["y"] * len(y.words)
    return WeatResult(
        name=test.name,
        effect_size=float(effect_sizes(scores, size, ddof)),
        interval=ends,
        interval_method=INTERVAL_METHOD,
        leave_one_out=spread,
        mean_difference=float(scores[:size].mean() - scores[size:].mean()),
        statistic=float(scores[:size].sum() - scores[size:].sum()),
        p_value=p.value,
        p_method=p.method,
        p_bounds=p.bounds,
        alternative=settings.alternative,
        ddof=ddof,
        seed=settings.seed,
        sets=word_sets(test, sets),
        scores=[
            WordScore(word, roles[at], float(scores[at]), without[at] if without else None)
            for at, word in enumerate(x.words + y.words)
        ],
        without_attribute=without_attribute,
        missing=tuple(lookup.missing),
        substituted=lookup.substituted,
        notes=lookup.notes + [_NO_PLACEBO] * (p_placebo is None),
        source=test.source,
        p_placebo=p_placebo,
        placebo_matching=None if p_placebo is None else pool.matching,
        _origin=methods_text.origin(lookup),
    )


def word_sets(test: WeatTest, sets: list[Matches]) -> list[WordSet]:
    return [
        WordSet(role, label, found.words, found.missing)
        for role, label, found in zip(ROLES, test.labels, sets, strict=True)
    ]
