"""Reads from a table how a column's values were assigned: to documents, speakers or times.

A test is valid if its units are at least as coarse as those to which the values were assigned.
The other columns show which those were, since the values cluster in them.
"""

import dataclasses
from collections.abc import Collection, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from wordvane.regression.clustering import Values, beyond_chance, clustering, nests_in, renumbered
from wordvane.regression.time_blocks import (
    Stretches,
    is_time,
    stretches_of,
    time_blocks,
    time_order,
)
from wordvane.util.arrays import Floats, Integers

FEWEST_UNITS = 6  # With five, no sign flip test reaches .05.

_LEAST_ICC, _NEARLY_CONSTANT_ICC = 0.1, 0.95
_LEAST_INFLATION = 1.5  # In large groups, even a small ICC inflates a variance so much.
_ALPHA = 0.02
_ALPHA_AMONG_UNITS = 0.1  # Units are few, so this test needs more power.
_FEWEST_OWN_VALUES = 20
_NEIGHBOURS = (3, 9)


class KeptColumn(NamedTuple):
    """A column's distinct `cells` in order, and each document's place among them, or -1."""

    name: str
    cells: Sequence[Any]
    codes: Integers


@dataclasses.dataclass(frozen=True, eq=False)
class Grouping:
    """A way to group documents: by their `codes`, or by blocks of them if they are times."""

    name: str
    codes: Integers
    is_time: bool = False
    stretches: Stretches | None = None  # of the tested column, at whose ends blocks of time end

    def among(self, documents: Integers) -> Integers:
        """These documents' units, numbered from 0. A missing cell is a unit of its own.

        Missing times are one time, or a few undated documents would outweigh the dozen blocks.
        """
        codes, stretches = self.codes[documents], self.stretches
        if self.is_time:
            return time_blocks(
                codes, stretches and stretches._replace(codes=stretches.codes[documents])
            )
        return renumbered(np.where(codes < 0, codes.max() + 1 + documents, codes))


class Inference(NamedTuple):
    """The `groupings` to test on, none for documents, and a sentence on why."""

    groupings: tuple[Grouping, ...]
    reason: str
    testable: bool = True


class _Candidate(NamedTuple):
    grouping: Grouping
    groups: Integers  # in the rows that have a value
    icc: float
    values: int  # not counting missing cells
    is_measure: bool  # a column of fractions, which can only stand in for a speaker or the like
    ways: tuple[Integers, ...] = ()  # if not `groups`, the groups in which to look for clustering


def infer(
    term: KeptColumn,
    numbers: Floats | None,
    columns: Sequence[KeptColumn],
    held_fixed: Collection[str] = (),
) -> Inference:
    """The units of a term: a category, or a number if `numbers` has one for each of its cells.

    The reason names any of the `columns` that should be held fixed, and is not yet `held_fixed`.
    """
    rows = np.flatnonzero(term.codes >= 0)
    codes, name = renumbered(term.codes[rows]), term.name
    values = codes if numbers is None else numbers[term.codes[rows]]
    if numbers is not None and len(term.cells) >= FEWEST_UNITS and is_time(name, term.cells):
        blocks = Grouping(f"blocks of {name}", term.codes, is_time=True)
        return Inference(
            (blocks,), f"{name} is a time, and neighbouring times resemble each other."
        )

    found = list(_candidates(term, rows, values, columns))
    few = [each for each in found if each.values < FEWEST_UNITS]
    for each in few:
        if nests_in(each.groups, codes) and each.values == each.groups.max() + 1:
            source = each.grouping.name
            reason = (
                f"{name} is wholly made from {source}, whose {each.values} values are too few for "
                f"any test, so there is no p-value. To speak of these values of {source} alone, "
                'give unit="document" (--unit document).'
            )
            return Inference((), reason, testable=False)
    chosen = _not_by_chance(values, [each for each in found if each.values >= FEWEST_UNITS])
    chosen = [chosen[at] for at in coarsest([each.groups for each in chosen])]
    if chosen:
        where = " and in ".join(map(_described, chosen))
        reason = f"{name} clusters in {where}."
        if [each.grouping.name for each in chosen] == [name]:
            reason = f"{name} repeats its values, as a score for each speaker does."
    elif numbers is None:
        reason = f"{name} clusters in no other column, so the test speaks of these levels alone."
    else:
        reason = f"{name} clusters in no other column."
    for each in few:
        goes_with = each.icc > _LEAST_ICC and clustering(values, each.groups).p_value < _ALPHA
        if goes_with and each.grouping.name not in held_fixed:
            reason += (
                f" It also goes with {each.grouping.name} (ICC {each.icc:.2f}), which has too few "
                "values to be a unit and should be held fixed."
            )
    return Inference(tuple(each.grouping for each in chosen), reason)


def coarsest(groups: Sequence[Integers]) -> list[int]:
    """The places of those groupings that nest in no other, fewest groups first."""
    kept: list[int] = []
    for at in sorted(range(len(groups)), key=lambda at: groups[at].max()):
        if not any(nests_in(groups[at], groups[other]) for other in kept):
            kept.append(at)
    return kept


def _candidates(
    term: KeptColumn, rows: Integers, values: Values, columns: Sequence[KeptColumn]
) -> Iterator[_Candidate]:
    """Every way to group the rows that could be the term's unit."""
    codes, is_category = renumbered(term.codes[rows]), values.dtype.kind != "f"
    times = {column.name: column for column in columns if is_time(column.name, column.cells)}
    for column in columns:
        grouping, own = Grouping(column.name, column.codes), column.codes[rows]
        groups, count = grouping.among(rows), len(np.unique(own[own >= 0]))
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
        yield _Candidate(grouping, groups, clustering(values, groups).icc, count, is_measure)


def _blocks(time: KeptColumn, rows: Integers, values: Values) -> _Candidate:
    """Blocks of time, which qualify if the values cluster in them or among close neighbours."""
    times = time.codes[rows]
    if stretches := stretches_of(times, values):
        codes = np.zeros_like(time.codes)
        codes[rows] = stretches.codes
        stretches = stretches._replace(codes=codes)
    grouping = Grouping(f"blocks of {time.name}", time.codes, True, stretches)
    places = np.argsort(time_order(times))
    ways = (time_blocks(times), *(places // size for size in _NEIGHBOURS))
    icc = max(clustering(values, each).icc for each in ways)
    return _Candidate(grouping, grouping.among(rows), icc, FEWEST_UNITS, False, ways)


def _not_by_chance(values: Values, found: list[_Candidate]) -> list[_Candidate]:
    """The candidates in which the values cluster for a reason of their own."""
    each_row = np.arange(len(values))
    found = [each for each in found if _clusters(values, each, each_row, _ALPHA)]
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
    return [owner] + [
        each
        for each in found
        if each is not owner and _clusters(values, each, owner.groups, _ALPHA_AMONG_UNITS)
    ]


def _clusters(values: Values, candidate: _Candidate, dealt_to: Integers, alpha: float) -> bool:
    ways = candidate.ways or [candidate.groups]
    alpha /= len(ways) ** 0.5  # They overlap, so this is enough to make up for trying several.
    for groups in ways:
        icc, f, p_value = clustering(values, groups)
        matters = icc > _LEAST_ICC or f > _LEAST_INFLATION
        if matters and p_value < 2 * alpha and beyond_chance(values, groups, dealt_to, alpha):
            return True
    return False


def _stands_in(measure: _Candidate, other: _Candidate) -> bool:
    """Whether a score is only another name for a speaker, though a few speakers may share one."""
    return (
        measure.is_measure
        and not other.is_measure
        and 0.9 * other.values <= measure.values
        and nests_in(other.groups, measure.groups)
    )


def _described(candidate: _Candidate) -> str:
    size = "" if candidate.icc > _LEAST_ICC else ", enough in groups of this size"
    return f"{candidate.grouping.name} (ICC {candidate.icc:.2f}{size})"


def _is_finer(first: KeptColumn, second: KeptColumn) -> bool:
    return len(first.cells) > len(second.cells) and nests_in(first.codes + 1, second.codes)


def _is_lopsided(candidate: _Candidate) -> bool:
    """Whether a few groups of equal size would carry as much information."""
    sizes = np.bincount(candidate.groups)
    return not candidate.ways and sizes.sum() ** 2 / (sizes @ sizes) < FEWEST_UNITS - 1
