"""How many threads a run's work is divided for, and whether it then gives the same bytes."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from wordvane.kernels.tables import padded
from wordvane.training.settings import Model
from wordvane.training.word2vec.settings import Word2Vec
from wordvane.util.arrays import Integers
from wordvane.util.machine import usable_memory

MOST_COPIES = 1 << 17  # of each table's rows, by each thread in lockstep
_MOST_THREADS = 8  # in lockstep: more would wait for each other too long
_SHORT_RUN = 10**11  # tokens times epochs times dimensions: about a minute on eight threads


class Schedule(NamedTuple):
    """Unless `repeatable`, skip-gram's and CBOW's threads update the tables as they come."""

    threads: int
    repeatable: bool


def choose_schedule(
    model: Model, counts: Integers, threads: int, *, may_use_fewer: bool
) -> Schedule:
    """For skip-gram or CBOW without replicas. A short run gives up threads to be repeatable."""
    assert isinstance(model, Word2Vec)
    if may_use_fewer and int(counts.sum()) * (model.epochs or 0) * model.dim < _SHORT_RUN:
        threads = min(threads, _MOST_THREADS)
    sizes = len(counts) + model.buckets * bool(model.subwords), len(counts)
    rows = sum(size + threads * min(size, MOST_COPIES) for size in sizes)
    fits = threads == 1 or rows * padded(model.dim) * 4 <= usable_memory()
    return Schedule(threads, threads <= _MOST_THREADS and fits)


def resumed_schedule(record: Mapping[str, Any], threads: int) -> Schedule:
    """A stored run goes on as it began. Those of releases without lockstep shared their tables."""
    if record.get("repeatable"):
        return Schedule(record["threads"], True)
    return Schedule(threads, False)
