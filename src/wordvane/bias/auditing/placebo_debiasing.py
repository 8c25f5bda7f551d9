"""What was done between two sets of vectors, so that the placebos can be given the same."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from wordvane.bias.concepts import Concept
from wordvane.bias.debiasing import erasers
from wordvane.bias.debiasing.extreme_words import half_of_extremes, leanings
from wordvane.bias.debiasing.metadata import DebiasRecord, debiasing_steps
from wordvane.bias.directions import neutralized
from wordvane.util.arrays import Floats, Integers, unit_rows
from wordvane.vectors.core import Vectors


class Step(NamedTuple):
    """A debiasing step, as it is repeated on a placebo."""

    method: str
    dimensions: int
    fit_words: int = 0
    changed: NDArray[np.bool_] | None = None  # a mask of the probed words, or None for all


def steps_between(before: Vectors, after: Vectors) -> list[DebiasRecord]:
    """The debiasing steps that `after` records and `before` does not."""
    earlier, later = debiasing_steps(before.metadata), debiasing_steps(after.metadata)
    return later[len(earlier) :] if later[: len(earlier)] == earlier else later


def is_aimed_at(record: DebiasRecord, concept: Concept) -> bool:
    """Whether the step's concept shares a defining word with this one."""
    theirs = {word.lower() for group in record.concept["defining"] for word in group}
    return any(word.lower() in theirs for group in concept.defining for word in group)


def as_step(record: DebiasRecord, probed: list[str]) -> Step:
    changed = None if record.words is None else np.isin(probed, record.words)
    return Step(record.method, record.dimensions_removed, len(record.fit_words), changed)


def treated(
    rows: Floats, deviations: Floats, steps: list[Step], rng: np.random.Generator
) -> tuple[Floats, Integers]:
    """The rows with a placebo taken out by each step in turn, and the indices fitted on.

    `deviations` has a row for each of the placebo's poles.
    """
    poles, fitted = len(deviations), [np.zeros(0, np.int64)]
    for step in steps:
        if step.method == "hard":
            rows = unit_rows(rows)
            # A concept with more dimensions than its poles span loses further random ones.
            extra = rng.integers(len(rows), size=(2, max(0, step.dimensions - poles + 1)))
            spanning = np.vstack([deviations, rows[extra[0]] - rows[extra[1]]])
            basis = np.linalg.svd(spanning, full_matrices=False)[2][: step.dimensions]
            new = neutralized(rows, basis)
        else:
            halves = half_of_extremes(leanings(unit_rows(rows), unit_rows(deviations)), rng)
            sides = [rng.permutation(half)[: max(1, step.fit_words // poles)] for half in halves]
            if not all(map(len, sides)):
                continue
            rounds = max(1, step.dimensions // (poles - 1))
            new = erasers.fit(step.method, [rows[s].astype(float) for s in sides], rounds)(rows)
            fitted += sides
        rows = new if step.changed is None else np.where(step.changed[:, None], new, rows)
    return rows, np.concatenate(fitted)
