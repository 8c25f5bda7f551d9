"""Summing each word's mean contexts, for the à la carte transform."""

import numpy as np

from wordvane.kernels.compiling import kernel
from wordvane.util.arrays import Floats, Integers


@kernel
def add_contexts(
    rows: Integers,
    documents: Integers,
    start: int,
    stop: int,
    window: int,
    matrix: Floats,
    sums: Floats,
    counts: Integers,
    running: Floats,
) -> None:
    """Add the mean context of each token in `[start, stop)` to its word's row of `sums`.

    `rows` has each token's row of `matrix`, or -1. The first `len(sums)` rows are the words to
    fit. `running` is scratch space for the sum over the window, which slides from token to token.
    """
    left = right = max(0, start - window)
    known = 0
    running[:] = 0
    for at in range(start, stop):
        while right < min(len(rows), at + window + 1) and documents[right] <= documents[at]:
            if rows[right] >= 0:
                known += 1
                entering = matrix[rows[right]]
                for d in range(len(running)):
                    running[d] += entering[d]
            right += 1
        while left < at - window or documents[left] < documents[at]:
            if rows[left] >= 0:
                known -= 1
                leaving = matrix[rows[left]]
                for d in range(len(running)):
                    running[d] -= leaving[d]
            left += 1
        if 0 <= rows[at] < len(sums) and known > 1:
            counts[rows[at]] += 1
            own, total, share = matrix[rows[at]], sums[rows[at]], 1 / np.float64(known - 1)
            for d in range(len(running)):
                total[d] += share * (running[d] - own[d])
