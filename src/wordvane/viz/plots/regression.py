"""A regression's coefficients, means, specification curve and nearest words."""

import math
from collections.abc import Sequence
from datetime import datetime
from itertools import groupby
from typing import TYPE_CHECKING, Any

from matplotlib.axes import Axes

from wordvane.errors import WordvaneError, quoted
from wordvane.util.results import Row
from wordvane.viz.drawing import rows, style
from wordvane.viz.drawing.lettering import shortened
from wordvane.viz.drawing.lookup import require_kind

if TYPE_CHECKING:  # regression brings in the corpus's readers, which no other plot should wait for
    from wordvane.regression import Means, NearestWords, Regression, Specifications

_DISTANCE = "Squared distance, corrected for noise"


def coefficients(fit: "Regression", *, ax: Axes | None = None) -> Axes:
    """Plot each term of a `wordvane.regress` result with its interval, in the scale of its table.

    Slopes have other scales than levels, so each kind gets a panel. The first is returned.
    """
    from wordvane.regression import Regression

    require_kind("fit", fit, Regression, "wordvane.regress")
    panels: dict[str, list[Row]] = {}
    for row in fit.records():
        panels.setdefault(row["term"] if fit.targets else fit.scales[row["term"]], []).append(row)
    height = rows.height(len(fit.terms), 0.2 if fit.targets else 0.32) + 0.65 * len(panels)
    with style.plotting(ax, height) as ax:
        stacked = _stacked(ax, [len(own) + 0.4 for own in panels.values()])
    for panel, own in zip(stacked, panels.values(), strict=True):
        with style.plotting(panel, height):
            if fit.targets:
                own.sort(key=lambda row: -_centre(row))
            _intervals(panel, own)
            names = [row.get("target") or _term_name(fit, row["term"]) for row in own]
            rows.name(panel, names)
            panel.axvline(0, color=style.MUTED, linewidth=0.6, zorder=1)
            key = "p_holm" if fit.targets else "p_value"
            tests = [("Holm's p" if fit.targets else "p", [_p_text(row[key]) for row in own])]
            columns = [*(tests if fit.permutations else []), *_sizes(own, uses=bool(fit.targets))]
            rows.add_columns(panel, columns, range(len(own)), "right")
            scale = fit.scales[own[0]["term"]]
            measure = f"change in cosine {scale}" if scale else "difference in cosine"
            panel.set_xlabel(_label(fit, measure, f"{_DISTANCE}, {scale}".rstrip(", ")))
            if fit.targets:
                panel.set_ylabel(" ".join(_term_name(fit, own[0]["term"])))
            if panel is stacked[-1]:
                _add_note(panel, fit, f"{shortened(fit.subject, 60)}: {fit.extent}.")
    return ax


def means(found: "Means", *, ax: Axes | None = None) -> Axes:
    """Plot a regression's `means`: a row for each level, or lines along a number or date."""
    from wordvane.regression import Means

    require_kind("found", found, Means, "a regression's means")
    records, label = found.rows(), _label(found, "mean cosine", f"{_DISTANCE}, from the mean")
    note = f"{shortened(found.subject, 60)}, with other columns held as they are."
    if found.number is None:
        with style.plotting(ax, 0.5 + rows.height(len(records), 0.26)) as ax:
            _intervals(ax, records)
            rows.name(ax, [_joined(row, ["target", "level"]) for row in records])
            rows.add_columns(ax, _sizes(records, uses=True), range(len(records)), "right")
            ax.set_xlabel(label)
            _add_note(ax, found, note)
        return ax
    others = ["target", *(name for name in found.columns if name != found.number)]
    lines: dict[str, list[Row]] = {}
    for row in records:
        lines.setdefault(_joined(row, others), []).append(row)
    with style.plotting(ax, 3.8) as ax:
        entries = []
        for at, (name, own) in enumerate(lines.items()):
            cells = [row.get(found.number, row["level"]) for row in own]
            x: Any = [datetime.fromisoformat(c) if isinstance(c, str) else c for c in cells]
            look = style.group_style(at)
            entries.append((ax.plot(x, [*map(_centre, own)], ms=3.5, lw=1.2, **look)[0], name))
            ax.fill_between(x, *_ends(own), color=look["color"], alpha=0.15, linewidth=0)
        if len(entries) > 1:
            style.add_key(ax, entries)
        ax.set(xlabel=found.number, ylabel=label)
        _add_note(ax, found, note)
    return ax


def specification_curve(
    varied: "Specifications",
    term: str | None = None,
    *,
    target: str | None = None,
    ax: Axes | None = None,
) -> Axes:
    """Plot a term's estimates from a regression's `vary` in order, above the settings of each.

    By default it is the first term and target. A filled dot is significant at the intervals' level.
    """
    from wordvane.regression import Specifications

    require_kind("varied", varied, Specifications, "a regression's vary")
    records = varied.rows()
    for key, wanted in ("target", target), ("term", term):
        known = list(dict.fromkeys(row.get(key) for row in records))
        if wanted is not None and wanted not in known:
            raise WordvaneError(f"The {key}s are {quoted(known)}, not {wanted!r}.")
        records = [row for row in records if row.get(key) == (wanted or known[0])]
    options = {name: list(dict.fromkeys(row[name] for row in records)) for name in varied.settings}
    marks = [(name, value) for name, values in options.items() for value in values if values[1:]]
    records.sort(key=_centre)
    height = 2.6 + rows.height(len(marks))
    with style.plotting(ax, height) as ax:
        _, below = _stacked(ax, [2.4, 0.1 + 0.17 * len(marks)])
        ax.vlines(range(len(records)), *_ends(records), color=style.BLUE, linewidth=1.2)
        for at, row in enumerate(records):
            p_value = row.get("p_holm", row["p_value"])
            is_clear = p_value is not None and p_value < 1 - varied.level
            face = style.BLUE if is_clear else "white"
            ax.plot(at, _centre(row), "o", color=style.BLUE, ms=5, mfc=face)
        ax.axhline(0, color=style.MUTED, linewidth=0.6, zorder=1)
        ax.set(xticks=[], xlim=(-0.6, len(records) - 0.4))
        ax.set_ylabel(_label(varied, "estimate", _DISTANCE))
    with style.plotting(below, height):
        for line, (name, value) in enumerate(marks):
            places = [at for at, row in enumerate(records) if row[name] == value]
            below.plot(places, [line] * len(places), "s", color=style.INK, ms=3)
        rows.name(below, [f"{name}: {value}" for name, value in marks])
        below.set(xticks=[], xlim=ax.get_xlim(), xlabel="Settings, in the order of their estimates")
        p_name = "Holm's p" if "p_holm" in records[0] else "p"
        subject = shortened(records[0].get("target", varied.subject), 60)
        _add_note(
            below,
            varied,
            f"{subject}, {records[0]['term']}. Filled: {p_name} < {1 - varied.level:.2g}.",
        )
    return ax


def nearest_words(found: "NearestWords", *, ax: Axes | None = None) -> Axes:
    """Plot the words of a regression's `contrast` or `neighbors`, with each side's cosine."""
    from wordvane.regression import NearestWords

    require_kind("found", found, NearestWords, "a regression's contrast or neighbors")
    if not found.words:
        raise WordvaneError("No word leans to either side, so there is nothing to plot.")
    names: list[str] = []
    heights, headings = [], []
    for side, listed in groupby(found.words, lambda each: each.side):
        headings.append(len(names))
        names.append(shortened(side, 32))
        for each in listed:
            heights.append(len(names))
            names.append(shortened(each.word, 24))
    cosines = [each.similarities for each in found.words]
    with style.plotting(ax, 0.3 + rows.height(len(names)), 5.5) as ax:
        rows.stems(ax, [*map(min, cosines)], [*map(max, cosines)], heights)
        entries = []
        for at, side in enumerate(found.sides):
            look: dict[str, Any] = style.group_style(at) | {"ms": 4, "ls": ""}
            entries.append((ax.plot([each[at] for each in cosines], heights, **look)[0], side))
        style.add_key(ax, entries)
        rows.name(ax, names)
        for row in headings:
            ax.get_yticklabels()[row].set_fontweight("bold")
            ax.get_ygridlines()[row].set_color(style.PALE)
        ax.set_xlabel(f"Cosine with each side's use of {shortened(found.target, 40)}")
    return ax


def _stacked(ax: Axes, heights: Sequence[float]) -> list[Axes]:
    """`ax` and further panels under it, which share the room that it had."""
    if len(heights) == 1:
        return [ax]
    if (place := ax.get_subplotspec()) is None:
        raise WordvaneError("This plot has several panels, so ax must be a subplot.")
    grid = place.subgridspec(len(heights), 1, height_ratios=heights)
    ax.set_subplotspec(grid[0])
    return [ax, *(style.figure_of(ax).add_subplot(grid[at]) for at in range(1, len(heights)))]


def _intervals(ax: Axes, records: Sequence[Row]) -> None:
    ax.hlines(range(len(records)), *_ends(records), color=style.BLUE, linewidth=1.2)
    ax.plot([*map(_centre, records)], range(len(records)), **rows.BEFORE)
    ax.locator_params(axis="x", nbins=6)


def _centre(row: Row) -> float:
    return _number(row.get("estimate", row.get("corrected")))


def _ends(records: Sequence[Row]) -> tuple[list[float], list[float]]:
    return [_number(row["low"]) for row in records], [_number(row["high"]) for row in records]


def _number(value: float | None) -> float:
    return math.nan if value is None else value


def _sizes(records: Sequence[Row], *, uses: bool) -> list[tuple[str, list[str]]]:
    units = ("Units", [f"{row['units']:,} ({shortened(row['unit'], 24)})" for row in records])
    return [("Uses", [f"{row['uses']:,}" for row in records]), units] if uses else [units]


def _p_text(p_value: float | None) -> str:
    return "none" if p_value is None else style.p_text(p_value)


def _joined(row: Row, keys: Sequence[str]) -> str:
    return ", ".join(str(row[key]) for key in keys if key in row)


def _term_name(fit: "Regression", term: str) -> tuple[str, ...]:
    against = [level for name, level in fit.baseline.items() if term.startswith(f"{name}=")]
    return (term, f"against {against[0]}") if against and ":" not in term else (term,)


def _label(result: Any, measure: str, unsigned: str) -> str:
    """The title of the outcome's axis, with an axis's poles at its ends."""
    if (direction := result.direction) is None:
        return unsigned
    if direction.poles is None:
        return f"{measure[0].upper()}{measure[1:]} (dictionary {shortened(direction.name, 30)})"
    return style.between(direction.poles[1], direction.poles[0], measure)


def _add_note(ax: Axes, result: Any, text: str) -> None:
    reliability = result.direction.note if result.direction else ""
    style.add_note(ax, f"{text} {100 * result.level:g}% intervals. {reliability}".rstrip())
