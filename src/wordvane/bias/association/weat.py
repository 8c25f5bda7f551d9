"""The Word-Embedding Association Test (Caliskan et al. 2017): one, many, or word by word."""

import dataclasses
from collections.abc import Collection

import numpy as np

from wordvane.axes.measurement import origin, record, reported
from wordvane.bias.association import permutation, placebo
from wordvane.bias.association.effect_size import INTERVAL_METHOD, effect_sizes, interval
from wordvane.bias.association.results import (
    Battery,
    SkippedTest,
    WeatResult,
    WefatResult,
    WordAssociation,
    WordScore,
    WordSet,
)
from wordvane.bias.association.word_sets import ROLES, Tests, WeatTest, many_tests, one_test
from wordvane.errors import WordvaneError, quoted
from wordvane.io.files import PathLike
from wordvane.util.validation import one_of, whole_number
from wordvane.vectors.core import Vectors
from wordvane.vectors.data import Matches
from wordvane.vectors.lookup import ROUNDING, Lookup, Words, warn_each
from wordvane.vectors.vocabulary import Case

_NO_PLACEBO = "There is no placebo, as the vocabulary is too small to draw random attributes from."


@dataclasses.dataclass
class Settings:
    alternative: str
    ddof: int
    seed: int

    def __post_init__(self) -> None:
        one_of("alternative", self.alternative, permutation.ALTERNATIVES)
        self.ddof = whole_number("ddof", self.ddof, 0, 1)
        self.seed = whole_number("seed", self.seed, 0)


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
    sets = [lookup.required(getattr(test, role), _set_name(test, role)) for role in ROLES]
    result = _run_test(test, sets, lookup, settings, placebo.AttributePool(vectors))
    warn_each(lookup.notes)
    return result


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
    first, second = _without_shared(*sides, "attribute sets", lookup)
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
    fields = reported(lookup)
    return WefatResult(scores, first.words, second.words, alternative, settings.ddof, **fields)


def run_battery(
    rules: Lookup, tests: list[WeatTest], settings: Settings, family: Collection[str] = ()
) -> Battery:
    """Tests in `family` are corrected apart. `rules` gains the notes of those that ran."""
    pool = placebo.AttributePool(rules.vectors)
    results, skipped, missing = [], [], []
    for test in tests:
        lookup, names = rules.fresh(), [_set_name(test, role) for role in ROLES]
        sets = list(map(lookup.distinct, (test.x, test.y, test.a, test.b), names))
        missing += lookup.missing
        try:
            for name, found in zip(names, sets, strict=True):
                if len(found.missing) > len(found.words):
                    raise WordvaneError(lookup.loss(found, name))
            results.append(_run_test(test, sets, lookup, settings, pool))
        except WordvaneError as error:
            skipped.append(SkippedTest(test.name, str(error), _word_sets(test, sets)))
        else:
            rules.notes += lookup.notes
            rules.stems |= lookup.stems
    p_holm = {result.name: result.p_value for result in results}
    for is_member in (True, False):
        members = [name for name in p_holm if (name in family) == is_member]
        p_holm |= zip(members, permutation.holm([p_holm[name] for name in members]), strict=True)
    substituted = {asked: found for each in results for asked, found in each.substituted.items()}
    return Battery(
        results,
        p_holm,
        skipped,
        settings.alternative,
        missing=tuple(dict.fromkeys(missing)),
        substituted=substituted,
        _sentences=origin(rules),
    )


def _run_test(
    test: WeatTest,
    sets: list[Matches],
    lookup: Lookup,
    settings: Settings,
    pool: placebo.AttributePool,
) -> WeatResult:
    x, y, a, b = sets = _disjoint(test, sets, lookup)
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
        sets=_word_sets(test, sets),
        scores=[
            WordScore(word, roles[at], float(scores[at]), without[at] if without else None)
            for at, word in enumerate(x.words + y.words)
        ],
        without_attribute=without_attribute,
        notes=lookup.notes + [_NO_PLACEBO] * (p_placebo is None),
        source=test.source,
        p_placebo=p_placebo,
        placebo_matching=None if p_placebo is None else pool.matching,
        **record(lookup, origin(lookup)),
    )


def _set_name(test: WeatTest, role: str) -> str:
    label = test.labels[ROLES.index(role)]
    return f"Set {role}{'' if label == role.upper() else f' ({label})'} of {test.name}"


def _disjoint(test: WeatTest, sets: list[Matches], lookup: Lookup) -> list[Matches]:
    """The sets without the words that stand on both sides of a contrast."""
    x, y = _without_shared(sets[0], sets[1], f"target sets of {test.name}", lookup)
    a, b = _without_shared(sets[2], sets[3], f"attribute sets of {test.name}", lookup)
    attributes = {*a.spellings, *b.spellings}
    if both := [word for word in x.spellings + y.spellings if word in attributes]:
        lookup.notes.append(
            f"Both a target and an attribute in {test.name}: {quoted(both)}. "
            "A word's cosine of 1 with itself inflates its score."
        )
    return [x, y, a, b]


def _without_shared(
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


def _word_sets(test: WeatTest, sets: list[Matches]) -> list[WordSet]:
    return [
        WordSet(role, label, found.words, found.missing)
        for role, label, found in zip(ROLES, test.labels, sets, strict=True)
    ]
