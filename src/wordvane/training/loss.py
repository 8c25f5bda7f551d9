"""The training loss, summed over steps and threads."""

from collections.abc import Iterable
from typing import NamedTuple


class Loss(NamedTuple):
    """A summed loss and the number of terms in it."""

    total: float = 0.0
    terms: int = 0

    @property
    def mean(self) -> float:
        return self.total / max(1, self.terms)

    @staticmethod
    def of(losses: Iterable["Loss"]) -> "Loss":
        listed = list(losses)
        return Loss(sum(loss.total for loss in listed), sum(loss.terms for loss in listed))
