"""The training loop that all models share: epochs, loss, progress, checkpoints, divergence."""

import dataclasses
import time
from collections.abc import Callable
from contextlib import ExitStack, suppress
from typing import Any, Protocol

from wordvane.errors import WordvaneError
from wordvane.training.checkpoints import Checkpoints, Position, deferred_signals
from wordvane.training.chunks import NoPairs
from wordvane.training.loss import Loss
from wordvane.training.schedule import Schedule
from wordvane.training.settings import Model
from wordvane.util.arrays import Floats, Integers
from wordvane.util.progress import progress_bar
from wordvane.util.results import Result
from wordvane.util.threads import Cancelled, ThreadPool
from wordvane.vectors.core import Vectors


@dataclasses.dataclass(frozen=True, kw_only=True)
class Run:
    """What a trainer works with. What it opens, it puts on `stack`, which closes it."""

    seed: int
    pool: ThreadPool
    stack: ExitStack
    progress: bool | None
    memory: int | None = None
    partners: Integers | None = None  # for each word, the one that it swaps with
    replicas: int | None = None
    client: Any = None  # of Dask
    schedule: Schedule | None = None  # by default chosen for the pool's threads


class Diverged(Exception):
    """The loss or the tables blew up in the epoch `args[0]`. The caller may know why."""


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
    model: Model,
    checkpoints: Checkpoints | None,
    pool: ThreadPool,
    progress: bool | None,
    on_epoch: Callable[[Epoch], object] | None,
    snapshot: Callable[[list[float]], Vectors],
) -> list[float]:
    """Train to the end, and return each epoch's mean loss."""
    at = checkpoints.restore(trainer.tables, trainer.steps) if checkpoints else Position()

    def done() -> float:
        return (len(at.losses) + at.step / trainer.steps) * trainer.work

    total, began = trainer.epochs * trainer.work, time.monotonic()
    with (
        progress_bar("Training", total, progress, unit=trainer.unit, done=done()) as report,
        deferred_signals(checkpoints is not None, pool.cancelled),
    ):
        with suppress(Cancelled):
            while (epoch := len(at.losses)) < trainer.epochs:
                pool.check()
                step, loss = trainer.advance(epoch, at.step)
                if not loss.mean < trainer.diverged_above:  # NaN too
                    raise Diverged(epoch + 1)
                loss, ended = Loss.of([at.loss, loss]), step == trainer.steps
                at = Position([*at.losses, loss.mean]) if ended else Position(at.losses, step, loss)
                report(done(), f"epoch {epoch + 1}/{trainer.epochs}  loss {loss.mean:.4f}")
                if checkpoints and (ended or checkpoints.due):
                    checkpoints.save(trainer.tables, trainer.steps, at)
                if ended and on_epoch:
                    seconds, vectors = time.monotonic() - began, snapshot(at.losses)
                    on_epoch(Epoch(epoch + 1, trainer.epochs, loss.mean, seconds, vectors))
                    began = time.monotonic()
        if checkpoints and pool.cancelled.is_set():
            with suppress(Cancelled):  # a cluster's workers may have been stopped too
                checkpoints.save(trainer.tables, trainer.steps, at)
            checkpoints.flush()
    pool.check()
    if not any(at.losses):
        raise no_pairs_left(model)
    return at.losses


def no_pairs_left(model: Any) -> WordvaneError:
    return NoPairs(f"sample={model.sample:g} leaves no pair of words. Raise it, or use 0.")
