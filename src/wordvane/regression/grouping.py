"""Ways to group documents into units: by a column's values, or by contiguous blocks of time."""

import dataclasses
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from wordvane.util.arrays import Integers

Values = NDArray[Any]  # floats for a number, or integer codes for a category

DOCUMENT = "document"

_BLOCKS, _BLOCKS_A_PERIOD = 12, 6
_FEWEST_BLOCKS, _MOST_BLOCKS = 8, 18
_FINEST_BINS = 400


@dataclasses.dataclass(frozen=True, eq=False)
class Units:
    """Each document's unit, or -1 if it has none."""

    name: str
    codes: Integers
    is_time: bool = False

    @property
    def count(self) -> int:
        return int(self.codes.max()) + 1

    def __str__(self) -> str:
        return counted(self.count, self.name, self.is_time)

    def among(self, documents: Integers) -> "Units":
        """These documents' units, numbered from 0. A missing cell is a unit of its own."""
        codes = self.codes[documents]
        codes = np.where(codes < 0, codes.max() + 1 + documents, codes)
        return Units(self.name, renumbered(codes), self.is_time)


@dataclasses.dataclass(frozen=True, eq=False, kw_only=True)
class TimeBlocks(Units):
    """Times, which `among` joins into blocks because neighbouring times resemble each other.

    No block crosses the end of one of the `stretches`. Cutting a stretch counts it as several
    pieces of evidence, so beyond so many `blocks` that is done only as far as a test needs it.
    """

    stretches: Integers
    blocks: int = _BLOCKS

    def among(self, documents: Integers) -> Units:
        # Missing times are one time, or a few undated documents would outweigh the dozen blocks.
        times, own = self.codes[documents], renumbered(self.stretches[documents])
        sizes = np.bincount(own)
        parts = np.full(len(sizes), self.blocks)
        moments = np.bincount(np.unique(np.c_[own, times], axis=0)[:, 0])
        while parts.sum() < _FEWEST_BLOCKS:
            parts[np.argmax(sizes / parts * (parts < moments))] += 1
        codes = own * parts.max()
        for stretch, count in enumerate(parts.tolist()):
            codes[own == stretch] += equal_blocks(times[own == stretch], count)
        return Units(self.name, renumbered(codes), is_time=True)


def counted(units: int, name: str | None, is_time: bool = False) -> str:
    """A number of units in words, as in "22 units of president"."""
    if name in (None, DOCUMENT):
        return f"{units:,} documents"
    return f"{units:,} {name}" if is_time else f"{units:,} units of {name}"


def stretches_of(times: Integers, values: Values) -> tuple[Integers | int, int]:
    """Each row's stretch of time, and the fewest blocks into which each stretch is cut.

    A stretch ends where a number's mean or a category's shares change, if they change seldom.
    Where each level is one period, as before and after an event, the question is whether periods
    differ by more than times within them do. Each then has several blocks.
    """
    sums: Values
    bins, ordered = equal_blocks(times, _FINEST_BINS), values[time_order(times)]
    if values.dtype.kind == "f":
        sums = np.bincount(bins, values - values.mean())[:, None]
        noise = (np.diff(ordered) ** 2).mean() / 2
    else:
        mean_times = np.bincount(values, times) / np.bincount(values)
        changes = np.count_nonzero(np.diff(values[np.lexsort((mean_times[values], times))]))
        if changes < len(mean_times):
            return values, _BLOCKS_A_PERIOD
        sums, noise = np.zeros((bins.max() + 1, values.max() + 1)), (np.diff(ordered) != 0).mean()
        np.add.at(sums, (bins, values), 1)
    starts = _change_points(sums, np.bincount(bins), penalty=noise * np.log(len(times)))
    if bins.max() < renumbered(times).max():
        # A bin that straddles a change is no stretch. As a block it would weigh far too much.
        starts = [start for start in starts if start - 1 not in starts]
    if 0 < len(starts) < _MOST_BLOCKS:
        return np.searchsorted(starts, bins, "right"), 1
    return 0, _BLOCKS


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


def equal_blocks(times: Integers, count: int = _BLOCKS) -> Integers:
    """Each row's block, with about as many rows in each. Equal times stay together."""
    _, places, sizes = np.unique(times, return_inverse=True, return_counts=True)
    if len(sizes) <= count:
        return places
    # No time counts for more than one block, or a busy day would leave too few blocks.
    weights = np.minimum(sizes, np.quantile(sizes, 1 - count / len(sizes) / 2))
    middles = (weights.cumsum() - weights / 2) / weights.sum()
    return renumbered((middles * count).astype(np.int64))[places]


def time_order(times: Integers) -> Integers:
    """The rows in order of time. Ties are in random order, since a table may be sorted."""
    return np.lexsort((np.random.default_rng(0).random(len(times)), times))


def renumbered(codes: Integers) -> Integers:
    """The same groups in the same order, numbered from 0 without gaps."""
    return np.unique(codes, return_inverse=True)[1]


def nests_in(fine: Integers, coarse: Integers) -> bool:
    """Whether rows with the same code in `fine` always have the same code in `coarse`."""
    of_fine = np.empty(fine.max() + 1, coarse.dtype)
    of_fine[fine] = coarse
    return bool((of_fine[fine] == coarse).all())


def coarsest(groupings: Sequence[Integers]) -> list[int]:
    """The places of those groupings that nest in no other, fewest groups first."""
    kept: list[int] = []
    for at in sorted(range(len(groupings)), key=lambda at: groupings[at].max()):
        if not any(nests_in(groupings[at], groupings[other]) for other in kept):
            kept.append(at)
    return kept
