"""The explorer's stored neighbours: the library's own, found in the whole vocabulary."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from wordvane.util.arrays import Integers
from wordvane.util.progress import progress_bar
from wordvane.vectors.core import Vectors, data_of
from wordvane.vectors.queries import BatchSearch
from wordvane.viz.pages import packing

NEIGHBORS = 10

# A cosine is stored as the step that holds it. Every edge at which rounding to four places or
# fewer changes is the edge of a step, so the page prints the library's digits.
_COSINE_STEPS = 20_000
_NONE = -1


class NeighborLists:
    """The neighbours in each set of some words, of which a page holds the first so many.

    `words` are those words and then their other neighbours. `places` index them.
    """

    def __init__(self, sets: Sequence[Vectors], words: list[str], progress: bool | None) -> None:
        numbers = {word: at for at, word in enumerate(words)}
        self.places = np.full((len(sets), len(words), NEIGHBORS), _NONE)
        self.steps = np.zeros(self.places.shape, np.int16)
        with progress_bar("Finding neighbours", len(sets) * len(words), progress) as report:
            for number, data in enumerate(map(data_of, sets)):
                rows = [data.vocabulary.rows[word] for word in words]
                if not len(asked := np.flatnonzero(data.norms[rows])):  # Zero vectors have none.
                    continue
                search = BatchSearch(data, [words[at] for at in asked], NEIGHBORS, None, "exact")
                for block, batch in search.blocks():
                    cells = (number, asked[block], slice(search.k))
                    found = (data.words[row] for row in batch.indices.ravel().tolist())
                    places = [numbers.setdefault(word, len(numbers)) for word in found]
                    self.places[cells] = np.reshape(places, batch.indices.shape)
                    self.steps[cells] = np.floor(batch.similarities.astype(float) * _COSINE_STEPS)
                    report(number * len(words) + block.stop)
        self.words = list(numbers)

    def shuffle(self, count: int) -> None:
        """Put the first `count` words in a random order."""
        order = np.r_[np.random.default_rng(0).permutation(count), count : len(self.words)]
        self.words = [self.words[at] for at in order]
        self.places = np.r_[np.argsort(order), _NONE][self.places[:, order[:count]]]
        self.steps = self.steps[:, order[:count]]

    def others(self, count: int) -> Integers:
        """The places of the first `count` words' neighbours that are not among them."""
        places = self.places[:, :count]
        return np.unique(places[places >= count])

    def index_bits(self, count: int) -> int:
        return 1 + (count + len(self.others(count))).bit_length()

    def packed(self, number: int, count: int) -> dict[str, Any]:
        """One set's lists for the first `count` words, which `others(count)` follow on the page."""
        places = self.places[number, :count]
        beyond = count + np.searchsorted(self.others(count), places)
        renumbered = np.where(places < count, places, beyond)
        return {
            "k": NEIGHBORS,
            "words": packing.packed(renumbered, self.index_bits(count)),
            "cosines": packing.packed(self.steps[number, :count].clip(max=_COSINE_STEPS - 1), 16),
        }
