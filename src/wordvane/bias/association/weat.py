"""The Word-Embedding Association Test (Caliskan, Bryson and Narayanan 2017)."""

import dataclasses
import math
from typing import NamedTuple

import numpy as np

from wordvane.bias.association import permutation
from wordvane.bias.association.word_set_tables import ROLES
from wordvane.bias.association.word_sets import WeatTest, one_test
from wordvane.errors import WordvaneError, quoted
from wordvane.io.files import PathLike
from wordvane.util.arrays import Floats, row_blocks
from wordvane.util.results import Row, TabularResult
from wordvane.util.validation import one_of, whole_number
from wordvane.vectors.core import Vectors
from wordvane.vectors.data import Matches
from wordvane.vectors.lookup import ROUNDING, Lookup, missing_line, warn_each
from wordvane.vectors.vocabulary import Case

RESAMPLES = 2_000
INTERVAL_METHOD = (
    f"95% percentile bootstrap, {RESAMPLES:,} resamples of the target words within each set; "
    "the attribute words and the vectors are held fixed"
)


class WordSet(NamedTuple):
    """One of a test's sets: the words that were used, and those that the vectors lack."""

    role: str
    label: str
    words: list[str]
    missing: list[str]


class WordScore(NamedTuple):
    """A target word's mean cosine to `a` less that to `b`, and the effect size without it."""

    word: str
    role: str
    score: float
    effect_size_without: float | None


@dataclasses.dataclass(frozen=True, repr=False)
class WeatResult(TabularResult):
    """One association test. Its rows are the target words' scores.

    `p_method` is `"exact"`, `"bracketed"` (the p-value certainly lies within `p_bounds`, and
    `p_value` is the upper one) or `"sampled"` (`p_bounds` is a 95% interval). `leave_one_out` is
    the range of the effect size as each word of the four sets is left out in turn; the single
    values are in `scores` and `without_attribute`. It and `interval` are None if a target set has
    one word.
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
    missing: list[str]
    substituted: dict[str, str]
    notes: list[str]
    source: str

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

    def rows(self) -> list[Row]:
        """One record for each target word."""
        labels = {each.role: each.label for each in self.sets}
        return [
            {"word": word, "set": labels[role], "score": score, "effect_size_without": without}
            for word, role, score, without in self.scores
        ]

    def _p_text(self) -> str:
        sizes = [len(each.words) for each in self.sets[:2]]
        low, high = self.p_bounds
        splits = math.comb(sum(sizes), sizes[0])
        how = {
            "exact": f"exact, over {splits:,} splits" if splits < 10**20 else "exact",
            "bracketed": f"an upper bound; at least {low:.3g}",
            "sampled": f"sampled from {permutation.SAMPLES:,} splits; 95% {low:.2g} to {high:.2g}",
        }[self.p_method]
        side = "two-sided" if self.alternative == "two-sided" else f"one-sided, {self.alternative}"
        return f"{self.p_value:.3g} ({side}; {how})"

    def _summary(self) -> str:
        sizes = " + ".join(str(len(each.words)) for each in self.sets)
        lines = [
            f"{self.name}: {self.title} ({sizes} words)",
            f"Effect size      {self.effect_size:.3f}",
            f"Mean difference  {self.mean_difference:.4f}",
            f"p                {self._p_text()}",
        ]
        if self.interval and self.leave_one_out:
            lines[1] += " (95% {:.2f} to {:.2f}, resampling target words)".format(*self.interval)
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
    published; `ddof=0` gives the population deviation, as WEFE does.

    >>> vectors = Vectors(["he", "she", "bolt", "gear", "lace", "silk"],
    ...                   [[1, 0], [0, 1], [3, 1], [2, 1], [1, 2], [1, 4]])
    >>> result = weat(vectors, WeatTest(["bolt", "gear"], ["lace", "silk"], ["he"], ["she"]))
    >>> round(result.effect_size, 2), round(result.p_value, 3), result.p_method
    (1.69, 0.167, 'exact')
    """
    settings = Settings(alternative, ddof, seed)
    lookup, test = Lookup(vectors, case, unknown), one_test(test)
    sets = [lookup.required(getattr(test, role), set_name(test, role)) for role in ROLES]
    result = run_test(test, disjoint(test, sets, lookup), lookup, settings)
    warn_each(result.notes)
    return result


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


def run_test(test: WeatTest, sets: list[Matches], lookup: Lookup, settings: Settings) -> WeatResult:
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
        interval = _bootstrap_interval(scores, size, settings)
    else:
        without, spread, interval = [], None, None
        lookup.notes.append(
            f"A target set of {test.name} has one word, so its effect size says little: one word "
            "a side always gives the maximum. Read the mean difference, or add words."
        )
    roles = ["x"] * size + ["y"] * len(y.words)
    return WeatResult(
        name=test.name,
        effect_size=float(effect_sizes(scores, size, ddof)),
        interval=interval,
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
        missing=lookup.missing,
        substituted=lookup.substituted,
        notes=lookup.notes,
        source=test.source,
    )


def word_sets(test: WeatTest, sets: list[Matches]) -> list[WordSet]:
    return [
        WordSet(role, label, found.words, found.missing)
        for role, label, found in zip(ROLES, test.labels, sets, strict=True)
    ]


def effect_sizes(scores: Floats, size: int, ddof: int) -> Floats:
    """Along the last axis: the first `size` scores' mean less the rest's, in deviations of all."""
    difference = scores[..., :size].mean(axis=-1) - scores[..., size:].mean(axis=-1)
    flat = np.ptp(scores, axis=-1) <= ROUNDING
    return np.where(flat, 0, difference / np.where(flat, 1, scores.std(axis=-1, ddof=ddof)))


def _bootstrap_interval(scores: Floats, size: int, settings: Settings) -> tuple[float, float]:
    rng, effects = np.random.default_rng(settings.seed), np.empty(RESAMPLES)
    for block in row_blocks(RESAMPLES, len(scores)):
        # Sorted, so that the order in which a list was typed does not move the interval.
        sides = np.sort(scores[:size]), np.sort(scores[size:])
        drawn = [rng.choice(side, (len(effects[block]), len(side))) for side in sides]
        effects[block] = effect_sizes(np.hstack(drawn), size, settings.ddof)
    low, high = np.quantile(effects, [0.025, 0.975])
    return float(low), float(high)
