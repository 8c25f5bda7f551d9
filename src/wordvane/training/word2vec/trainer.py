"""Skip-gram and CBOW as the training loop sees them."""

import math
from typing import Any, Protocol

from wordvane.training.models import Word2Vec
from wordvane.training.word2vec.tables import Word2VecTables
from wordvane.training.word2vec.worker import Loss


class Stepper(Protocol):
    """A way through an epoch: on shared tables, by replicas, or on a cluster."""

    steps: int

    def advance(self, epoch: int, step: int) -> tuple[int, Loss]: ...


class Word2VecTrainer:
    unit = "words"

    def __init__(
        self, model: Word2Vec, tables: Word2VecTables, stepper: Stepper, tokens: int
    ) -> None:
        self.tables = {"input": tables.input, "output": tables.output}
        self.steps, self.work = stepper.steps, tokens
        # Ten times the loss of a model that knows nothing.
        self.diverged_above = 10 * math.log(2) * (model.negatives + 1)
        self._tables, self._stepper = tables, stepper

    def advance(self, epoch: int, step: int) -> tuple[int, Loss]:
        return self._stepper.advance(epoch, step)

    def parts(self, *, context: bool, final: bool) -> dict[str, Any]:
        if final:
            del self._stepper  # with the replicas' copies
        return self._tables.parts(context=context, final=final)
