"""Association tests, and words and probes before and after debiasing."""

import math
from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from wordvane.bias import Audit, Battery, Direction, WeatResult
from wordvane.bias.auditing.direct_bias import word_shifts
from wordvane.bias.auditing.results import WordShift
from wordvane.errors import WordvaneError
from wordvane.vectors.core import Vectors, require_vectors
from wordvane.vectors.lookup import Words, warn_missing
from wordvane.viz.drawing.chart import Chart, RowChart, figure_of, require_kind
from wordvane.viz.drawing.lettering import between, p_text, shortened, signed, wrapped
from wordvane.viz.drawing.style import AFTER, BEFORE, INK, MUTED, ORANGE, PALE, RULE, WIDTH

_SPLITS = 20_000
_BINS = 50
_NARROW = 4.5  # inches, below which a forest plot has no room for its columns


def weat_scores(result: WeatResult, *, ax: Axes | None = None) -> Axes:
    """Plot how far each target word of a `bias.weat` result leans to either attribute set."""
    require_kind("result", result, WeatResult, "bias.weat")
    x, y, a, b = result.sets
    scores = np.array([each.score for each in result.scores])
    chart = RowChart(ax, [each.word for each in result.scores], 0.155, ranked_by=scores)
    chart.ax.hlines(chart.rows, 0, scores, **RULE)
    for targets in (x, y):
        own = [each.role == targets.role for each in result.scores]
        color = chart.points(scores[own], chart.rows[own], targets.label).get_color()
        chart.ax.axvline(scores[own].mean(), color=color, linewidth=0.8, linestyle="--")
    chart.key.append((Line2D([], [], color=MUTED, linewidth=0.8, ls="--"), "Each set's mean"))
    chart.mark_zero()
    warn_missing(result.missing)
    ends = " to ".join(map(signed, result.interval or ()))
    effect = signed(result.effect_size) + (f" (95% interval {ends})" if ends else "")
    title = between((a.label, b.label), "difference in mean cosine")
    return chart.finish(title, note=f"Effect size {effect}; {_p_statement(result)}")


def permutations(result: WeatResult, *, ax: Axes | None = None) -> Axes:
    """Plot a `bias.weat` result against what other splits of the same target words give."""
    require_kind("result", result, WeatResult, "bias.weat")
    x, y, _, _ = result.sets
    differences, observed = result.permutation_distribution(samples=_SPLITS), result.mean_difference
    count, reach = len(differences), max(np.abs(differences).max(), abs(observed)) or 1
    bins = min(_BINS, max(8, round(1.5 * math.sqrt(count))))
    width = 2 * reach / bins
    # The observed value is an edge, so that no bar lies on both sides of it.
    edges = observed + width * np.arange(-bins - 1, bins + 2)
    side = {"greater": 1, "less": -1, "two-sided": -1 if observed < 0 else 1}[result.alternative]
    shares = np.histogram(differences + side * 1e-9 * reach, edges)[0] / count
    middles = (edges[:-1] + width / 2)[shares > 0]
    colors = np.where(side * (middles - observed) > 0, ORANGE, PALE)
    chart = Chart(ax, 3.2)
    chart.ax.bar(middles, shares[shares > 0], width, color=colors, edgecolor="w", linewidth=0.3)
    chart.ax.set_xlim(-1.12 * reach, 1.12 * reach)
    is_whole = count == math.comb(len(result.scores), len(x.words))
    splits = f"All {count:,} splits" if is_whole else f"{count:,} random splits"
    line = chart.ax.axvline(observed, color=ORANGE, linewidth=1.2)
    chart.key += [(Patch(color=PALE), splits), (line, "Observed")]
    title = f"Difference in mean score: {shortened(x.label, 24)} − {shortened(y.label, 24)}"
    note = f"Observed {signed(observed, 4)}; {_p_statement(result)}"
    return chart.finish(title, "Share of the splits", note=note)


def forest(battery: Battery, *, after: Battery | None = None, ax: Axes | None = None) -> Axes:
    """Plot the effect sizes of a `bias.battery` with their intervals, and those `after` debiasing.

    Columns give each raw mean difference, which an effect size can hide, and Holm's p-value.
    """
    batteries = [battery] if after is None else [battery, after]
    for name, each in zip(("battery", "after"), batteries, strict=False):
        require_kind(name, each, Battery, "bias.battery")
    results = [result for each in batteries for result in each.results]
    tests = {result.name: _test_name(result) for result in results}
    if not tests:
        reasons = " ".join(test.reason for test in battery.skipped[:2])
        raise WordvaneError(f"No test ran, so there is nothing to plot. {reasons}".strip())
    chart, rows = RowChart(ax, list(tests.values()), 0.36, 7.0), []
    sides = [("", 0.0, BEFORE)]
    if after is not None:
        sides = [("Before", -0.2, BEFORE), ("After", 0.2, AFTER)]
    for each, (name, shift, look) in zip(batteries, sides, strict=True):
        own = [list(tests).index(result.name) + shift for result in each.results]
        effects = [(r.effect_size, *(r.interval or (None, None))) for r in each.results]
        chart.intervals(effects, own, name, **look)
        rows += own
    chart.mark_zero()
    chart.span(-2, 2)
    chart.ax.locator_params(axis="x", integer=True)
    chart.ax.grid(False, axis="y")
    for row in range(0, len(tests), 2):
        chart.ax.axhspan(row - 0.5, row + 0.5, color="#f2f4f7", linewidth=0, zorder=0)
    title = "Effect size, with 95% interval"
    if figure_of(chart.ax).get_figwidth() < _NARROW:
        chart.name_rows([wrapped(f"{name}: {targets}", 22) for name, (targets, _) in tests.items()])
        return chart.finish(title)
    chart.column("Effect", [signed(result.effect_size) for result in results], rows)
    chart.column("Difference", [signed(result.mean_difference, 3) for result in results], rows)
    p_values = [each.p_holm[result.name] for each in batteries for result in each.results]
    chart.column("Holm's p", list(map(p_text, p_values)), rows)
    skipped = dict.fromkeys(test.name for each in batteries for test in each.skipped)
    listed = ", ".join(f"{name} (after)" if name in battery else name for name in skipped)
    return chart.finish(title, note=listed and f"Skipped for lack of words: {listed}")


def leanings(
    direction: Direction, words: Words, *, after: Vectors | None = None, ax: Axes | None = None
) -> Axes:
    """Plot words along a `bias.direction`, and where they lie in the vectors `after` debiasing.

    With more than two poles, each word is shown with its cosine to the pole that it leans to.
    """
    require_kind("direction", direction, Direction, "bias.direction")
    found = direction.lookup().required(words, "The list of words")
    later = None if after is None else direction.lookup(require_vectors(after)).find(found.words)
    warn_missing([*found.missing, *(later.missing if later else ())])
    before = direction.project(later.words if later and later.words else found.words)
    moved = later.units @ direction.pole_vectors.T if later and later.words else None
    shifts = word_shifts(before.words, direction.poles, before.scores, moved, most=None)
    return draw_shifts(shifts, direction.poles, ax)


def draw_shifts(shifts: Sequence[WordShift], poles: Sequence[str], ax: Axes | None) -> Axes:
    is_line = len(poles) == 2
    ordered = sorted(shifts, key=lambda s: (0 if is_line else poles.index(s.pole), -s.before))
    chart = RowChart(ax, [s.word if is_line else f"{s.word} ({s.pole})" for s in ordered], 0.155)
    before, after = [shift.before for shift in ordered], [shift.after for shift in ordered]
    chart.before_and_after(before, None if None in after else after, ("Before", "After"))
    chart.mark_zero()
    of_many = "Cosine with the pole that the word leans to"
    return chart.finish(between(poles, "cosine") if is_line else of_many)


def probes(audit: Audit, *, ax: Axes | None = None) -> Axes:
    """Plot how well each probe of a `bias.audit` scores, beside chance and the placebos' range."""
    require_kind("audit", audit, Audit, "bias.audit")
    if not (found := audit.probes):
        raise WordvaneError("This audit ran no probes. Its notes say why.")
    chart = RowChart(ax, [probe.title for probe in found], 0.36, WIDTH)
    letters = round(5.5 * figure_of(chart.ax).get_figwidth())
    chart.name_rows([wrapped(probe.title, letters) for probe in found])
    after = [probe.after for probe in found if probe.after is not None]
    chart.points([p.before for p in found], chart.rows, "Before" if after else "Score", **BEFORE)
    if after:
        chart.points(after, chart.rows, "After", **AFTER, zorder=2.5)
    low, high = np.array([(probe.placebo_low, probe.placebo_high) for probe in found]).T
    chart.ax.use_sticky_edges = False  # or the axis would end at the edge of a bar
    bars = chart.ax.barh(chart.rows, high - low, 0.5, low, color=PALE, edgecolor=PALE)
    chart.key.append((bars[0], "Placebos"))
    chances = [probe.chance for probe in found]
    chart.points(chances, chart.rows, "Chance", color=INK, marker="|", ms=11, mew=1.2)
    chart.span(0, 1)
    return chart.finish("Accuracy or correlation")


def _test_name(result: WeatResult) -> tuple[str, str]:
    x, y, a, b = (each.label for each in result.sets)
    attributes = f"with {shortened(_contrast(a, b), 32)} ({shortened(result.name, 16)})"
    return shortened(_contrast(x, y), 48), attributes


def _contrast(first: str, second: str) -> str:
    """Two sets' labels, with a last word that they share said once: `male / female names`."""
    start, _, last = first.rpartition(" ")
    return f"{start if start and second.endswith(f' {last}') else first} / {second}"


def _p_statement(result: WeatResult) -> str:
    sides = "two-sided" if result.alternative == "two-sided" else "one-sided"
    sign = "≤" if result.p_method == "bracketed" else "="
    return f"p {sign} {result.p_value:.2g} ({sides}, {result.p_method})"
