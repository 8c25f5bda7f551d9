"""Each item's strongest co-occurrences, which `recommend` blends with the vectors.

Vectors generalize, but blur what one item goes with, above all a rare one. Counts keep that.
"""

import dataclasses
from collections.abc import Mapping
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from wordvane.util.arrays import Floats, Integers

ItemArrays = Mapping[str, NDArray[Any]]

NEAREST = 20  # item-kNN's k
KINDS = ("shared", "weighted", "after", "before")
DECAYS = (1.0, 0.8, 0.3)  # a history's weights for each step back: all alike, recent, the last


@dataclasses.dataclass(frozen=True)
class Histories:
    """Histories end to end, each oldest first. A row of -1 is an unknown item."""

    rows: Integers
    lengths: Integers
    weights: Floats

    @cached_property
    def owners(self) -> Integers:
        """The number of each item's history."""
        return np.repeat(np.arange(len(self.lengths)), self.lengths)

    @cached_property
    def shares(self) -> Floats:
        """Each item's share of its history, in a column for each of `DECAYS`."""
        ages = np.cumsum(self.lengths)[self.owners] - 1 - np.arange(len(self.rows))
        shares = self.weights * np.power.outer(DECAYS, ages)
        return np.transpose([each / np.bincount(self.owners, each)[self.owners] for each in shares])

    def where(self, keep: NDArray[np.bool_]) -> "Histories":
        lengths = np.bincount(self.owners[keep], minlength=len(self.lengths))
        return Histories(self.rows[keep], lengths, self.weights[keep])

    def take(self, numbers: Integers) -> "Histories":
        """Some of the histories, by their ascending numbers."""
        first, stop = np.searchsorted(self.owners, [numbers[0], numbers[-1] + 1])
        items = first + np.flatnonzero(np.isin(self.owners[first:stop], numbers))
        return Histories(self.rows[items], self.lengths[numbers], self.weights[items])


@dataclasses.dataclass(frozen=True, eq=False)
class ItemTable:
    """Item i's partners are `partners[starts[i]:starts[i + 1]]`, its `NEAREST` by cosine first.

    A pair has four counts, the `KINDS`: the sequences that hold both; the same, each divided by
    its length; and how often the partner came shortly after and before, divided by the distance.
    """

    sequences: Integers  # how many hold each item
    starts: Integers
    partners: Integers
    pair_counts: Floats

    @classmethod
    def stored_in(cls, arrays: ItemArrays) -> "ItemTable | None":
        if "partners" not in arrays:
            return None
        counts = arrays["pair_counts"].reshape(-1, len(KINDS))
        return cls(arrays["sequences"], arrays["starts"], arrays["partners"], counts)

    @classmethod
    def empty(cls, items: int) -> "ItemTable":
        sizes, counts = np.zeros(items + 1, np.int64), np.zeros((0, len(KINDS)), np.float32)
        return cls(sizes[1:], sizes, np.zeros(0, np.int32), counts)

    def to_arrays(self) -> dict[str, NDArray[Any]]:
        return {name: array.ravel() for name, array in vars(self).items()}

    def pairs_of(self, rows: Integers) -> tuple[Integers, Integers, Integers]:
        """For each pair of some items: which of `rows` it is of, its rank there, and its place."""
        sizes = self.starts[rows + 1] - self.starts[rows]
        owners = np.repeat(np.arange(len(rows)), sizes)
        ranks = np.arange(len(owners)) - (np.cumsum(sizes) - sizes)[owners]
        return owners, ranks, self.starts[rows][owners] + ranks

    def take(self, rows: Integers) -> "ItemTable":
        """The table of these items, in this order. -1 is an item of which nothing is known."""
        known = np.flatnonzero(rows >= 0)
        numbers = np.full(len(self.sequences), -1, np.int32)
        numbers[rows[known]] = known
        owners, _, places = self.pairs_of(rows[known])
        partners = numbers[self.partners[places]]
        stays = partners >= 0
        sizes = np.bincount(known[owners[stays]], minlength=len(rows))
        return ItemTable(
            np.where(rows >= 0, self.sequences[rows], 0),
            np.append(0, np.cumsum(sizes)),
            partners[stays],
            self.pair_counts[places[stays]],
        )

    def evidence(self, history: Integers) -> tuple[Integers, Integers, Floats]:
        """For each pair of a history's items: whose it is, the partner, and the four counts.

        The counts are divided as in a cosine by the item's own, so that common items say less.
        """
        owners, ranks, places = self.pairs_of(history)
        counts = self.pair_counts.take(places, axis=0)
        counts[:, 0] *= ranks < NEAREST  # so that the first kind alone is item-kNN
        counts /= np.sqrt(self.sequences[history], dtype=np.float32)[owners, None]
        return owners, self.partners[places], counts

    def scores(
        self, histories: Histories, weights: Floats, damping: float
    ) -> tuple[Integers, Integers, Floats]:
        """Each pair of a history and a partner, ascending, with the weighted sum of its evidence.

        `weights` has a row for each item of the histories, and a column for each kind of count.
        A sum is divided by the partner's number of sequences to the power of `damping`.
        """
        owners, partners, counts = self.evidence(histories.rows)
        keys = histories.owners[owners] * len(self.sequences) + partners
        keys, places = np.unique(keys, return_inverse=True)
        weighted = np.einsum("pk,pk->p", counts, weights.astype(np.float32).take(owners, axis=0))
        numbers, rows = np.divmod(keys, len(self.sequences))
        sums = np.bincount(places, weighted, len(keys))
        return numbers, rows, sums * self.sequences[rows] ** -float(damping)


def take_items(arrays: ItemArrays, rows: Integers) -> ItemArrays:
    """`VectorData.item_arrays` for some rows of the vectors."""
    table = ItemTable.stored_in(arrays)
    return arrays if table is None else {**arrays, **table.take(rows).to_arrays()}
