"""Reads from a table how a column's values were assigned: to documents, speakers or times.

A test is valid if its units are at least as coarse as those to which the values were assigned.
The other columns show which those were, since the values cluster in them.
"""

import datetime
import re
from collections.abc import Collection, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from scipy.special import fdtrc

from wordvane.regression import grouping
from wordvane.regression.grouping import TimeBlocks, Units, Values, nests_in, renumbered
from wordvane.util.arrays import Floats, Integers

FEWEST_UNITS = 6  # With five, no sign flip test reaches .05.

_LEAST_ICC, _NEARLY_CONSTANT_ICC = 0.1, 0.95
_LEAST_INFLATION = 1.5  # In large groups, even a small ICC inflates a variance so much.
_ALPHA = 0.02
_ALPHA_AMONG_UNITS = 0.1  # Units are few, so this test needs more power.
_SHUFFLES, _FEWEST_SHUFFLES, _SHUFFLED_ROWS = 199, 19, 4_000_000
_FEWEST_OWN_VALUES = 20
_NEIGHBOURS = (3, 9)
_TIME_NAMES = {"year", "decade", "quarter", "month", "week", "day", "date", "time", "timestamp"}


class KeptColumn(NamedTuple):
    """A column's distinct `cells` in order, and each document's place among them, or -1."""

    name: str
    cells: Sequence[Any]
    codes: Integers
    numbers: Floats | None = None  # each of the cells as a number, if the column gets a slope

    @property
    def is_time(self) -> bool:
        """Whether the cells are dates, months as 2020-03, years, or numbered times."""
        if isinstance(self.cells[0], str):
            return all(re.fullmatch(r"\d{4}-\d\d", cell) for cell in self.cells)
        if type(self.cells[0]) in (int, float):
            years = (cell % 1 == 0 and 1500 <= cell <= 2100 for cell in self.cells)
            return self.name.lower() in _TIME_NAMES or all(years)
        return isinstance(self.cells[0], datetime.date)


class UnitChoice(NamedTuple):
    """The `units` to test on, several if they cross, and a sentence on why."""

    units: tuple[Units, ...]
    reason: str = ""
    testable: bool = True  # If not, no p-value may be given.


class _Candidate(NamedTuple):
    units: Units
    groups: Integers  # in the rows that have a value
    icc: float
    values: int  # not counting missing cells
    is_measure: bool  # a column of fractions, which can only stand in for a speaker or the like
    ways: tuple[Integers, ...] = ()  # for times, the groups in which to look for clustering


def infer(term: KeptColumn, columns: Sequence[KeptColumn], fixed: Collection[str]) -> UnitChoice:
    """The units of a term among some `columns`, or none if they are the documents.

    The reason names any column that should be held fixed, and is not yet among those `fixed`.
    """
    rows = np.flatnonzero(term.codes >= 0)
    codes, name = renumbered(term.codes[rows]), term.name
    values = codes if term.numbers is None else term.numbers[term.codes[rows]]
    if term.numbers is not None and len(term.cells) >= FEWEST_UNITS and term.is_time:
        blocks = TimeBlocks(f"blocks of {name}", term.codes, stretches=0 * term.codes)
        reason = f"{name} is a time, and neighbouring times resemble each other."
        return UnitChoice((blocks,), reason)

    found = list(_candidates(term, rows, values, columns))
    few = [each for each in found if each.values < FEWEST_UNITS]
    for each in few:
        if nests_in(each.groups, codes) and each.values == each.groups.max() + 1:
            reason = (
                f"{name} is wholly made from {each.units.name}, whose {each.values} values are too "
                "few for any test, so there is no p-value. To speak of these values alone, give "
                'unit="document" (--unit document).'
            )
            return UnitChoice((), reason, testable=False)
    chosen = _not_by_chance(values, [each for each in found if each.values >= FEWEST_UNITS])
    chosen = [chosen[at] for at in grouping.coarsest([each.groups for each in chosen])]
    where = " and in ".join(f"{each.units.name} (ICC {each.icc:.2f})" for each in chosen)
    reason = f"{name} clusters in {where or 'no other column'}."
    if [each.units.name for each in chosen] == [name]:
        reason = f"{name} repeats its values, as a score for each speaker does."
    elif not chosen and term.numbers is None:
        reason = f"{name} clusters in no other column, so the test speaks of these levels alone."
    for each in few:
        goes_with = each.icc > _LEAST_ICC and _clustering(values, each.groups).p_value < _ALPHA
        if goes_with and each.units.name not in fixed:
            reason += (
                f" It also goes with {each.units.name} (ICC {each.icc:.2f}), which has too few "
                "values to be a unit and should be held fixed."
            )
    return UnitChoice(tuple(each.units for each in chosen), reason)


def _candidates(
    term: KeptColumn, rows: Integers, values: Values, columns: Sequence[KeptColumn]
) -> Iterator[_Candidate]:
    """Every way to group the rows that could be the term's unit."""
    codes, is_category = renumbered(term.codes[rows]), term.numbers is None
    times = {column.name: column for column in columns if column.is_time}
    for column in columns:
        units, own = Units(column.name, column.codes), column.codes[rows]
        groups, count = units.among(rows).codes, len(np.unique(own[own >= 0]))
        if column.name in times and any(_is_finer(time, column) for time in times.values()):
            continue  # A year beside a date adds nothing to it.
        if column.name in times and count >= FEWEST_UNITS:
            blocks = _blocks(column, rows, values)
            if not is_category or blocks.groups.max() > codes.max():
                yield blocks
        if is_category or count < FEWEST_UNITS:
            # The term renamed is no unit, nor is a column with fewer values than it has levels.
            if count <= codes.max() + 1 and (is_category or nests_in(groups, codes)):
                continue
        elif column.name == term.name and (np.bincount(codes) > 1).sum() < _FEWEST_OWN_VALUES:
            continue
        is_measure = column.name == term.name or isinstance(column.cells[0], float)
        yield _Candidate(units, groups, _clustering(values, groups).icc, count, is_measure)


def _is_finer(first: KeptColumn, second: KeptColumn) -> bool:
    return len(first.cells) > len(second.cells) and nests_in(first.codes + 1, second.codes)


def _blocks(time: KeptColumn, rows: Integers, values: Values) -> _Candidate:
    """Blocks of time, which qualify if the values cluster in them or among close neighbours."""
    times, stretches = time.codes[rows], np.zeros_like(time.codes)
    stretches[rows], blocks = grouping.stretches_of(times, values)
    units = TimeBlocks(f"blocks of {time.name}", time.codes, stretches=stretches, blocks=blocks)
    places = np.argsort(grouping.time_order(times))
    ways = (grouping.equal_blocks(times), *(places // size for size in _NEIGHBOURS))
    icc = max(_clustering(values, each).icc for each in ways)
    return _Candidate(units, units.among(rows).codes, icc, FEWEST_UNITS, False, ways)


def _not_by_chance(values: Values, found: list[_Candidate]) -> list[_Candidate]:
    """The candidates in which the values cluster for a reason of their own."""
    found = [each for each in found if _clusters(values, each, np.arange(len(values)), _ALPHA)]
    found = [each for each in found if not any(_stands_in(each, other) for other in found)]
    # A column with two large values and some rare ones makes poor units. If another column
    # explains the values much better, this one only goes along with that.
    best = max((each.icc for each in found), default=0)
    found = [each for each in found if each.icc > 0.75 * best or not _is_lopsided(each)]
    whole = [each for each in found if each.icc > _NEARLY_CONSTANT_ICC and not each.ways]
    if not whole:
        return found
    # If values belong to speakers, they cluster in whatever goes with speakers, such as their
    # years. That counts only if speakers with the same value are alike in it.
    owner = min(whole, key=lambda each: each.groups.max())
    others = (each for each in found if each is not owner)
    return [owner] + [each for each in others if _clusters(values, each, owner.groups)]


def _stands_in(measure: _Candidate, other: _Candidate) -> bool:
    """Whether a score is only another name for a speaker, though a few speakers may share one."""
    is_alike = measure.is_measure and not other.is_measure and 0.9 * other.values <= measure.values
    return is_alike and nests_in(other.groups, measure.groups)


def _is_lopsided(candidate: _Candidate) -> bool:
    """Whether a few groups of equal size would carry as much information."""
    sizes = np.bincount(candidate.groups)
    return not candidate.ways and sizes.sum() ** 2 / (sizes @ sizes) < FEWEST_UNITS - 1


def _clusters(
    values: Values, candidate: _Candidate, dealt_to: Integers, alpha: float = _ALPHA_AMONG_UNITS
) -> bool:
    ways = candidate.ways or [candidate.groups]
    alpha /= len(ways) ** 0.5  # They overlap, so this is enough to make up for trying several.
    for groups in ways:
        icc, f, p_value = _clustering(values, groups)
        matters = icc > _LEAST_ICC or f > _LEAST_INFLATION
        if matters and p_value < 2 * alpha and _beyond_chance(values, groups, dealt_to, alpha):
            return True
    return False


class _Anova(NamedTuple):
    icc: float
    f: float  # about how much the groups inflate a variance
    p_value: float


def _clustering(values: Values, groups: Integers) -> _Anova:
    """The intraclass correlation of `values` in `groups`, by a one-way analysis of variance."""
    sizes, rows = np.bincount(groups), len(groups)
    if not 1 < len(sizes) < rows:
        return _Anova(0, 1, 1)
    share = _explained(values, groups, sizes)
    between, within = share / (len(sizes) - 1), max(1 - share, 1e-12) / (rows - len(sizes))
    size, f = (rows - sizes @ sizes / rows) / (len(sizes) - 1), between / within
    return _Anova((f - 1) / (f - 1 + size), f, fdtrc(len(sizes) - 1, rows - len(sizes), f))


def _beyond_chance(values: Values, groups: Integers, dealt_to: Integers, alpha: float) -> bool:
    """Whether values cluster more than if they had been dealt at random to the groups `dealt_to`.

    Unlike the F test, shuffling is not misled by rare levels or by groups of one row.
    """
    rng, sizes = np.random.default_rng(0), np.bincount(groups)
    dealt = values[np.unique(dealt_to, return_index=True)[1]]
    observed = _explained(dealt[dealt_to], groups, sizes)
    shuffles = min(_SHUFFLES, max(_FEWEST_SHUFFLES, _SHUFFLED_ROWS // len(groups)))
    allowed = max(1, round(alpha * (shuffles + 1)))
    for _ in range(shuffles):
        allowed -= _explained(rng.permutation(dealt)[dealt_to], groups, sizes) >= observed - 1e-9
        if not allowed:
            return False
    return True


def _explained(values: Values, groups: Integers, sizes: Integers) -> float:
    """The share of the variance that lies between the groups. A category's dummies are pooled."""
    if values.dtype.kind == "f" or values.max() < 2:  # Two levels are one dummy.
        centred = values - values.mean()
        between, total = (np.bincount(groups, centred) ** 2 / sizes).sum(), centred @ centred
    else:
        levels = np.bincount(values)
        cells, counts = np.unique(groups * len(levels) + values, return_counts=True)
        mean = levels @ levels / len(values)
        between, total = (counts**2 / sizes[cells // len(levels)]).sum() - mean, len(values) - mean
    return float(between / total) if total else 0
