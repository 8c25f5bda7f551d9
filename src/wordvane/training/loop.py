"""The training loop that all models share: epochs, loss, progress, checkpoints, divergence."""

import dataclasses
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any, Protocol

import numpy as np

from wordvane.errors import WordvaneError
from wordvane.training.checkpoints import Checkpoints, Position, deferred_signals
from wordvane.training.chunks import NoPairs
from wordvane.training.loss import Loss
from wordvane.training.run import Run
from wordvane.util.arrays import Floats
from wordvane.util.progress import progress_bar
from wordvane.util.results import Result
from wordvane.util.threads import Cancelled
from wordvane.vectors.core import Vectors, data_of

_LONGEST_USUAL_ROW = 30


class Trainer(Protocol):
    """A model in training. Between two calls of `advance`, `tables` is its whole state."""

    epochs: int
    steps: int  # in an epoch
    work: int  # in an epoch, counted in `unit`
    unit: str
    diverged_above: float

    @property
    def tables(self) -> dict[str, Floats]: ...

    def advance(self, epoch: int, step: int) -> tuple[int, Loss]:
        """Train for a fraction of a second. Returns the next step, and the loss on the way.

        It may raise `Cancelled` only while the tables are as they were before the call.
        """
        ...

    def trained(self, *, context: bool, final: bool) -> dict[str, Any]:
        """The trained fields of `VectorData`. After `final`, training cannot go on."""
        ...


@dataclasses.dataclass(frozen=True, repr=False)
class Epoch(Result):
    """What `on_epoch` is given: the number from 1, the mean loss, and a copy of the vectors."""

    number: int
    epochs: int
    loss: float
    seconds: float
    vectors: Vectors

    def to_dict(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in ("number", "epochs", "loss", "seconds")}

    def summary(self) -> str:
        return f"Epoch {self.number} of {self.epochs}: loss {self.loss:.4f} in {self.seconds:.1f} s"


def run_epochs(
    trainer: Trainer,
    run: Run,
    checkpoints: Checkpoints | None = None,
    after_epoch: Callable[[list[float], float], None] | None = None,
) -> list[float]:
    """Train to the end, and return each epoch's mean loss. `after_epoch` gets those and seconds."""
    pool = run.pool
    at = checkpoints.restore(trainer.tables, trainer.steps) if checkpoints else Position()

    def done() -> float:
        return (len(at.losses) + at.step / trainer.steps) * trainer.work

    total, began = trainer.epochs * trainer.work, time.monotonic()
    with (
        progress_bar("Training", total, run.progress, unit=trainer.unit, done=done()) as report,
        deferred_signals(checkpoints is not None, pool.cancelled),
    ):
        with suppress(Cancelled):
            while (epoch := len(at.losses)) < trainer.epochs:
                pool.check()
                step, loss = trainer.advance(epoch, at.step)
                if not loss.mean < trainer.diverged_above:  # NaN too
                    raise diverged(run, epoch + 1)
                loss, ended = Loss.of([at.loss, loss]), step == trainer.steps
                at = Position([*at.losses, loss.mean]) if ended else Position(at.losses, step, loss)
                report(done(), f"epoch {epoch + 1}/{trainer.epochs}  loss {loss.mean:.4f}")
                if checkpoints and (ended or checkpoints.due):
                    checkpoints.save(trainer.tables, trainer.steps, at)
                if ended and after_epoch:
                    after_epoch(at.losses, time.monotonic() - began)
                    began = time.monotonic()
        if checkpoints and pool.cancelled.is_set():
            with suppress(Cancelled):  # a cluster's workers may have been stopped too
                checkpoints.save(trainer.tables, trainer.steps, at)
            checkpoints.flush()
    pool.check()
    if not any(at.losses):
        raise no_pairs_left(run.model)
    return at.losses


def no_pairs_left(model: Any) -> WordvaneError:
    return NoPairs(f"sample={model.sample:g} leaves no pair of words. Raise it, or use 0.")


def diverged(run: Run, epoch: int) -> WordvaneError:
    return WordvaneError(f"Training diverged in epoch {epoch}: {_cause_of_divergence(run)}")


def _cause_of_divergence(run: Run) -> str:
    init, rows, rate = run.warm_start.init, run.warm_start.init_rows, run.model.learning_rate
    longest = 0 if init is None else data_of(init).norms[rows[rows >= 0]].max()
    if longest > _LONGEST_USUAL_ROW:
        return (
            f"the vectors that it starts from have lengths of up to {longest:.3g}, and trained "
            "ones have 1 to 10. Divide them all by one number first."
        )
    usual = dataclasses.replace(run.model, learning_rate=None).resolved(np.ones(1, int))
    if rate > 1.5 * usual.learning_rate:
        return f"the learning rate {rate:g} is too high for this corpus. Lower it."
    if run.replicas and run.replicas > 1:
        return f"the merges of {run.replicas:,} replicas overshoot on this corpus. Use fewer."
    return (
        "a few words or pairs are repeated so often that their steps overshoot. Look for repeated "
        "text (dedupe), or use a smaller window, fewer negatives or a lower sample."
    )
