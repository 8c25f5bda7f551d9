"""Association tests: one test's word scores and permutations, and a battery's forest plot."""

import math

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from wordvane.bias import Battery, WeatResult
from wordvane.errors import WordvaneError
from wordvane.viz.drawing import rows, style
from wordvane.viz.drawing.lettering import shortened
from wordvane.viz.drawing.lookup import require_kind, warn_missing

_SPLITS = 20_000
_BINS = 50
_NARROW = 4.5  # inches, below which a forest plot has no room for its columns


def weat_scores(result: WeatResult, *, ax: Axes | None = None) -> Axes:
    """Plot how far each target word of a `bias.weat` result leans to either attribute set."""
    require_kind("result", result, WeatResult, "bias.weat")
    x, y, a, b = result.sets
    ordered = sorted(result.scores, key=lambda each: -each.score)
    scores = np.array([each.score for each in ordered])
    with style.plotting(ax, 0.35 + rows.height(len(ordered), 0.155), 5.5) as ax:
        rows.stems(ax, 0, scores)
        entries = []
        for number, targets in enumerate((x, y)):
            own = np.flatnonzero([each.role == targets.role for each in ordered])
            look = style.group_style(number)
            (points,) = ax.plot(scores[own], own, linestyle="", markersize=4.5, **look)
            ax.axvline(scores[own].mean(), color=look["color"], linewidth=0.8, linestyle="--")
            entries.append((points, targets.label))
        mean = Line2D([], [], color=style.MUTED, linewidth=0.8, linestyle="--")
        style.add_key(ax, [*entries, (mean, "Each set's mean")])
        rows.name(ax, [each.word for each in ordered])
        rows.mark_zero(ax)
        ax.set_xlabel(style.between(b.label, a.label, "difference in mean cosine"))
        style.add_note(ax, f"Effect size {_effect(result)}; {_p_statement(result)}")
    warn_missing(result.missing)
    return ax


def permutations(result: WeatResult, *, ax: Axes | None = None) -> Axes:
    """Plot a `bias.weat` result against what other splits of the same target words give."""
    require_kind("result", result, WeatResult, "bias.weat")
    x, y, _, _ = result.sets
    differences, observed = result.permutation_distribution(samples=_SPLITS), result.mean_difference
    is_whole = len(differences) == math.comb(len(result.scores), len(x.words))
    reach = max(np.abs(differences).max(), abs(observed)) or 1
    bins = min(_BINS, max(8, round(1.5 * math.sqrt(len(differences)))))
    # The observed value is an edge, so that no bar lies on both sides of it.
    edges = observed + 2 * reach / bins * np.arange(-bins - 1, bins + 2)
    side = {"greater": 1, "less": -1, "two-sided": -1 if observed < 0 else 1}[result.alternative]
    counts = np.histogram(differences + side * 1e-9 * reach, edges)[0]
    is_beyond = side * (edges[:-1] + reach / bins - observed) > 0
    with style.plotting(ax, 3.2, 5.5) as ax:
        ax.bar(
            edges[:-1][counts > 0],
            counts[counts > 0] / len(differences),
            2 * reach / bins,
            align="edge",
            color=np.where(is_beyond, style.ORANGE, style.PALE)[counts > 0],
            edgecolor="white",
            linewidth=0.3,
        )
        line = ax.axvline(observed, color=style.ORANGE, linewidth=1.2)
        splits = f"All {len(differences):,}" if is_whole else f"{len(differences):,} random"
        entries = [(Patch(color=style.PALE), f"{splits} splits"), (line, "Observed")]
        style.add_key(ax, entries)
        ax.set(xlim=(-1.12 * reach, 1.12 * reach), ylabel="Share of the splits")
        names = (shortened(each.label, 24) for each in (x, y))
        ax.set_xlabel("Difference in mean score: {} − {}".format(*names))
        style.add_note(ax, f"Observed {style.signed(observed, 4)}; {_p_statement(result)}")
    return ax


def forest(battery: Battery, *, after: Battery | None = None, ax: Axes | None = None) -> Axes:
    """Plot the effect sizes of a `bias.battery` with their intervals, and those `after` debiasing.

    Columns give each raw mean difference, which an effect size can hide, and Holm's p-value.
    """
    batteries = [battery] if after is None else [battery, after]
    for name, each in zip(("battery", "after"), batteries, strict=False):
        require_kind(name, each, Battery, "bias.battery")
    tests = {result.name: result for each in batteries for result in each.results}
    if not tests:
        reasons = " ".join(test.reason for test in battery.skipped[:2])
        raise WordvaneError(f"No test ran, so there is nothing to plot. {reasons}".strip())
    with style.plotting(ax, 0.3 + rows.height(len(tests), 0.36), 7.0) as ax:
        is_narrow = style.figure_of(ax).get_figwidth() < _NARROW
        entries, heights, effects, differences, p_values = [], [], [], [], []
        for number, each in enumerate(batteries):
            look = (rows.BEFORE, rows.AFTER)[number]
            for result in each.results:
                y = list(tests).index(result.name) + 0.4 * (number - (len(batteries) - 1) / 2)
                if result.interval:
                    ax.hlines(y, *result.interval, color=look["color"], linewidth=1.1)
                ax.plot(result.effect_size, y, **look)
                heights.append(y)
                effects.append(style.signed(result.effect_size))
                differences.append(style.signed(result.mean_difference, 3))
                p_values.append(style.p_text(each.p_holm[result.name]))
            entries.append((Line2D([], [], **look), ("Before", "After")[number]))
        if after is not None:
            style.add_key(ax, entries)
        columns = [("Effect", effects), ("Difference", differences), ("Holm's p", p_values)]
        if is_narrow:
            rows.name(
                ax, [style.wrapped(f"{r.name}: {_test_name(r)[0]}", 22) for r in tests.values()]
            )
        else:
            rows.add_columns(ax, columns, heights, "right")
            rows.name(ax, list(map(_test_name, tests.values())))
        rows.mark_zero(ax)
        rows.include(ax, -2, 2)
        ax.locator_params(axis="x", integer=True)
        ax.grid(False, axis="y")
        for row in range(0, len(tests), 2):
            ax.axhspan(row - 0.5, row + 0.5, color="#f2f4f7", linewidth=0, zorder=0)
        ax.set_xlabel("Effect size, with 95% interval")
        skipped = dict.fromkeys(
            test.name + " (after)" * (test.name in battery)
            for each in batteries
            for test in each.skipped
        )
        if skipped and not is_narrow:
            style.add_note(ax, f"Skipped for lack of words: {', '.join(skipped)}")
    return ax


def _test_name(result: WeatResult) -> tuple[str, str]:
    x, y, a, b = (each.label for each in result.sets)
    attributes = f"with {shortened(_contrast(a, b), 32)} ({shortened(result.name, 16)})"
    return shortened(_contrast(x, y), 48), attributes


def _contrast(first: str, second: str) -> str:
    """Two sets' labels, with a last word that they share said once: `male / female names`."""
    start, _, last = first.rpartition(" ")
    return f"{start if start and second.endswith(f' {last}') else first} / {second}"


def _effect(result: WeatResult) -> str:
    ends = " to ".join(map(style.signed, result.interval or ()))
    return style.signed(result.effect_size) + (f" (95% interval {ends})" if ends else "")


def _p_statement(result: WeatResult) -> str:
    sides = "two-sided" if result.alternative == "two-sided" else "one-sided"
    sign = "≤" if result.p_method == "bracketed" else "="
    return f"p {sign} {result.p_value:.2g} ({sides}, {result.p_method})"
