"""Two sets of vectors side by side: the words they share, and how much stayed as it was."""

import dataclasses

import numpy as np

from wordvane.bias.auditing.results import Preservation
from wordvane.bias.debiasing.protected_words import common_rows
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


@dataclasses.dataclass(frozen=True, eq=False)
class Shared:
    """The common words that both sets have: sorted rows in the first, and unit vectors."""

    words: list[str]
    rows: Integers
    before: Floats
    after: Floats
    debiased: bool  # whether the second set's metadata records debiasing


def shared_words(before: Vectors, after: Vectors) -> Shared:
    rows = common_rows(before)
    found = data_of(after).match([before.words[row] for row in rows.tolist()], "exact", zero=True)
    if len(found.words) < 2:
        raise WordvaneError(
            f"The two sets of vectors share {len(found.words)} of their common words, so they "
            "cannot be compared. Audit each on its own."
        )
    rows = np.array([before.index(word) for word in found.words])
    units = unit_rows(before.matrix[rows]), unit_rows(found.matrix)
    return Shared(found.words, rows, *units, debiased="debias" in data_of(after).metadata)


def preservation(shared: Shared, seed: int) -> Preservation:
    least = _SAME_SPACE_IF_DEBIASED if shared.debiased else _SAME_SPACE
    count = len(shared.words)
    asked, k = np.random.default_rng(seed).permutation(count)[:_SAMPLED], min(_NEIGHBORS, count - 1)
    old, new = (
        nearest(units, np.ones(count, np.float32), units[asked], k, exclude=asked[:, None])[0]
        for units in (shared.before, shared.after)
    )
    kept = float((old[:, :, None] == new[:, None, :]).any(axis=2).mean())
    if shared.before.shape == shared.after.shape:
        present = np.flatnonzero(shared.before.any(axis=1))
        cosines = np.einsum("ij,ij->i", shared.before, shared.after).clip(-1, 1)
        if (mean := float(cosines[present].mean())) > least:
            lowest = present[np.argsort(cosines[present], kind="stable")[:_MOST_CHANGED]]
            moved = {shared.words[at]: float(cosines[at]) for at in lowest}
            return Preservation(kept, k, len(asked), mean, moved)
    return Preservation(kept, k, len(asked), None, {})
