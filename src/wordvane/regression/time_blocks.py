"""Contiguous blocks of time, which are units because neighbouring times resemble each other."""

import datetime
import re
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from wordvane.regression.clustering import Values, renumbered
from wordvane.util.arrays import Integers

_BLOCKS, _BLOCKS_A_PERIOD = 12, 6
_FEWEST_BLOCKS, _MOST_BLOCKS = 8, 18
_FINEST_BINS = 400
_PENALTY = 1  # for a change point, in the noise's variance times the logarithm of the rows
_NAMES = {"year", "decade", "quarter", "month", "week", "day", "date", "time", "timestamp"}
_YEARS = range(1500, 2101)


def is_time(name: str, cells: Sequence[Any]) -> bool:
    """Whether a column's distinct cells are dates, months as 2020-03, years, or numbered times."""
    if isinstance(cells[0], str):
        return all(re.fullmatch(r"\d{4}-\d\d", cell) for cell in cells)
    if type(cells[0]) in (int, float):
        return name.lower() in _NAMES or all(
            cell % 1 == 0 and int(cell) in _YEARS for cell in cells
        )
    return isinstance(cells[0], datetime.date)


class Stretches(NamedTuple):
    """Each row's stretch of time, and the fewest blocks into which each is cut."""

    codes: Integers
    blocks: int = 1


def time_blocks(times: Integers, stretches: Stretches | None = None) -> Integers:
    """Each row's block: about a dozen, with about as many rows each. Equal times stay together.

    Cutting one of the `stretches` counts it as several pieces of evidence, so that is done only as
    far as a test needs it.
    """
    if stretches is None:
        return _equal_blocks(times, _BLOCKS)
    own = renumbered(stretches.codes)
    sizes = np.bincount(own)
    parts = np.full(len(sizes), stretches.blocks)
    moments = np.bincount(np.unique(np.c_[own, times], axis=0)[:, 0])
    while parts.sum() < _FEWEST_BLOCKS:
        parts[np.argmax(sizes / parts * (parts < moments))] += 1
    blocks = own * parts.max()
    for stretch, count in enumerate(parts.tolist()):
        blocks[own == stretch] += _equal_blocks(times[own == stretch], count)
    return renumbered(blocks)


def stretches_of(times: Integers, values: Values) -> Stretches | None:
    """The stretches of time between which a number's mean or a category's shares change, if few.

    Where each level is one period, as before and after an event, the question is whether periods
    differ by more than times within them do. Each then has several blocks.
    """
    if values.dtype.kind != "f":
        mean_times = np.bincount(values, times) / np.bincount(values)
        if np.count_nonzero(np.diff(values[np.lexsort((mean_times[values], times))])) < len(
            mean_times
        ):
            return Stretches(values, _BLOCKS_A_PERIOD)
    sums: Values
    bins, ordered = _equal_blocks(times, _FINEST_BINS), values[time_order(times)]
    if values.dtype.kind == "f":
        sums, noise = (
            np.bincount(bins, values - values.mean())[:, None],
            (np.diff(ordered) ** 2).mean() / 2,
        )
    else:
        sums, noise = np.zeros((bins.max() + 1, values.max() + 1)), (np.diff(ordered) != 0).mean()
        np.add.at(sums, (bins, values), 1)
    starts = _change_points(sums, np.bincount(bins), _PENALTY * noise * np.log(len(times)))
    if not 0 < len(starts) < _MOST_BLOCKS:
        return None
    return Stretches(np.searchsorted(starts, bins, "right"))


def time_order(times: Integers) -> Integers:
    """The rows in order of time. Ties are in random order, since a table may be sorted."""
    return np.lexsort((np.random.default_rng(0).random(len(times)), times))


def _equal_blocks(times: Integers, count: int) -> Integers:
    _, places, sizes = np.unique(times, return_inverse=True, return_counts=True)
    if len(sizes) <= count:
        return places
    # No time counts for more than one block, or a busy day would leave too few blocks.
    weights = np.minimum(sizes, np.quantile(sizes, 1 - count / len(sizes) / 2))
    middles = (weights.cumsum() - weights / 2) / weights.sum()
    return renumbered((middles * count).astype(np.int64))[places]


def _change_points(sums: Values, sizes: Integers, penalty: float) -> list[int]:
    """The bins that begin a new mean, for the least squared error plus a penalty for each."""
    totals = np.vstack([0 * sums[:1], sums]).cumsum(axis=0)
    rows, gains, previous = np.r_[0, sizes.cumsum()], np.zeros(len(totals)), [0]
    for end in range(1, len(totals)):
        explained = ((totals[end] - totals[:end]) ** 2).sum(axis=1) / (rows[end] - rows[:end])
        previous.append(int(np.argmax(gains[:end] + explained)))
        gains[end] = gains[previous[end]] + explained[previous[end]] - penalty
    starts = [previous[-1]]
    while starts[-1]:
        starts.append(previous[starts[-1]])
    return starts[-2::-1]
