"""Two sets of vectors side by side: the words they share, and how much stayed as it was."""

import numpy as np

from wordvane.bias.auditing.results import Preservation
from wordvane.bias.debiasing.word_choice import common_rows
from wordvane.errors import WordvaneError
from wordvane.util.arrays import Floats, Integers, unit_rows
from wordvane.vectors.core import Vectors, data_of
from wordvane.vectors.search import nearest

_NEIGHBORS = 10
_SAMPLED = 1_000
_MOST_CHANGED = 10
# The mean cosine of a word's two vectors above which both sets share a space. It is high because
# two trainings from one seed reach 0.5, and yet a direction of one means nothing in the other.
_SAME_SPACE, _SAME_SPACE_IF_DEBIASED = 0.9, 0.5


def compare(first: Vectors, second: Vectors, seed: int) -> tuple[Integers, Floats, Preservation]:
    """The shared common words' rows in `first` and unit vectors in `second`, and what stayed."""
    common = [first.words[row] for row in common_rows(first).tolist()]
    found = data_of(second).match(common, "exact", zero=True)
    if (count := len(found.words)) < 2:
        raise WordvaneError(
            f"The two sets of vectors share {count} of their common words, so they cannot be "
            "compared. Audit each on its own."
        )
    rows = np.array([first.index(word) for word in found.words])
    before, after = unit_rows(first.matrix[rows]), found.units
    asked, k = np.random.default_rng(seed).permutation(count)[:_SAMPLED], min(_NEIGHBORS, count - 1)
    old, new = (
        nearest(units, np.ones(count, np.float32), units[asked], k, exclude=asked[:, None])[0]
        for units in (before, after)
    )
    share = float((old[:, :, None] == new[:, None, :]).any(axis=2).mean())
    kept = Preservation(share, k, len(asked), None, {})
    if first.dim == second.dim:
        present = np.flatnonzero(before.any(axis=1))
        cosines = np.einsum("ij,ij->i", before, after).clip(-1, 1)
        least = _SAME_SPACE_IF_DEBIASED if "debias" in second.metadata else _SAME_SPACE
        if (mean := float(cosines[present].mean())) > least:
            lowest = present[np.argsort(cosines[present], kind="stable")[:_MOST_CHANGED]]
            moved = {found.words[at]: float(cosines[at]) for at in lowest}
            kept = kept._replace(mean_cosine=mean, most_changed=moved)
    return rows, after, kept
