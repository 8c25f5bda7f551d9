"""Contiguous blocks of time, which are units because neighbouring times resemble each other."""

import datetime
import re
from collections.abc import Sequence
from typing import Any

import numpy as np

from wordvane.regression.clustering import renumbered
from wordvane.util.arrays import Integers

BLOCKS = 12

_BLOCKS_A_PERIOD = 6
_FEWEST_BLOCKS, _MOST_BLOCKS = 8, 18
_MOST_SHARED = 0.1  # the share of rows whose time has several labels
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


def time_blocks(times: Integers, labels: Integers | None = None) -> Integers:
    """Each row's block: about a dozen, with about as many rows each. Equal times stay together.

    Where the `labels` change only a few times, the blocks end there. Cutting one stretch of a label
    into several blocks would count it as several pieces of evidence, so that is done only as far as
    a test needs it, or where each label is one period.
    """
    runs = None if labels is None else _runs(times, labels)
    if labels is None or runs is None:
        return _equal_blocks(times, BLOCKS)
    sizes = np.bincount(runs)
    parts = np.full(len(sizes), _BLOCKS_A_PERIOD if len(sizes) == len(np.unique(labels)) else 1)
    while parts.sum() < _FEWEST_BLOCKS:
        parts[np.argmax(sizes / parts)] += 1
    blocks = runs * parts.max()
    for run, count in enumerate(parts.tolist()):
        blocks[runs == run] += _equal_blocks(times[runs == run], count)
    return renumbered(blocks)


def neighbours_in_time(times: Integers, size: int) -> Integers:
    """Groups of `size` successive rows. Ties are in random order, as a table may be sorted."""
    order = np.lexsort((np.random.default_rng(0).random(len(times)), times))
    return np.argsort(order) // size


def _equal_blocks(times: Integers, count: int) -> Integers:
    _, places, sizes = np.unique(times, return_inverse=True, return_counts=True)
    if len(sizes) <= count:
        return places
    # No time counts for more than one block, or a busy day would leave too few blocks.
    weights = np.minimum(sizes, np.quantile(sizes, 1 - count / len(sizes) / 2))
    middles = (weights.cumsum() - weights / 2) / weights.sum()
    return renumbered((middles * count).astype(np.int64))[places]


def _runs(times: Integers, labels: Integers) -> Integers | None:
    """Each row's run of one label through time, if the runs are few or each label has one."""
    times, labels = renumbered(times), renumbered(labels)
    mean_times = np.bincount(labels, times) / np.bincount(labels)
    order = np.lexsort((mean_times[labels], times))
    changes = np.diff(labels[order]) != 0
    shared_times = times[order][1:][changes & (np.diff(times[order]) == 0)]
    are_few = changes.sum() < _MOST_BLOCKS and np.isin(times, shared_times).mean() <= _MOST_SHARED
    if changes.sum() >= len(mean_times) and not are_few:
        return None
    return np.r_[0, changes.cumsum()][np.argsort(order)]
