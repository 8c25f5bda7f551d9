"""Training a study's runs on a Dask cluster, a task for each."""

import dataclasses
from collections.abc import Callable, Sequence
from typing import Any

from wordvane.corpus import CorpusData
from wordvane.studies.document_draws import Sample
from wordvane.training.distributed.tasks import run_tasks
from wordvane.training.models import Model
from wordvane.util.arrays import Integers
from wordvane.util.validation import require_memory
from wordvane.vectors.core import Vectors, data_of, from_data
from wordvane.vectors.data import VectorData


@dataclasses.dataclass(frozen=True)
class _HeldStream:
    """Tokens in memory, since a worker may share no disk with this process."""

    tokens: Integers

    def __len__(self) -> int:
        return len(self.tokens)

    def read(self, start: int, stop: int) -> Integers:
        return self.tokens[start:stop].copy()


def train_remotely(
    cluster: Any,
    local_workers: int,
    corpus: CorpusData,
    model: Model,
    samples: Sequence[Sample],
    keep: Callable[[Sample, Vectors], None],
) -> None:
    """Send each worker the corpus once, and `keep` each run as it comes back."""
    require_memory(
        8 * len(corpus.stream), "Sending this corpus to a cluster", "Train the runs here."
    )
    held = corpus.with_tokens(stream=_HeldStream(corpus.stream.read(0, len(corpus.stream))))

    def keep_run(sample: Sample, data: VectorData) -> None:
        keep(sample, from_data(data))

    run_tasks(cluster, local_workers, _train, (held, model), samples, keep_run)


def _train(shared: tuple[CorpusData, Model], sample: Sample) -> VectorData:
    return data_of(sample.trained(*shared))
