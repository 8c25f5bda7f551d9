"""What a run is, and how it is recorded in the vectors' metadata and in its checkpoints."""

import dataclasses
import hashlib
from contextlib import ExitStack
from functools import cached_property
from typing import Any

import numpy as np

from wordvane.corpus import Corpus, corpus_data
from wordvane.training.counterfactual import find_partners
from wordvane.training.resuming import RULES
from wordvane.training.schedule import Schedule
from wordvane.training.warm_start import WarmStart
from wordvane.util.arrays import Integers
from wordvane.util.threads import ThreadPool
from wordvane.version import __version__


@dataclasses.dataclass(frozen=True)
class Run:
    """All that decides a run's result, and what its trainer works with."""

    model: Any  # with every setting resolved
    source: Any  # a `Corpus` or, for GloVe and SVD, a checked sparse array of counts
    warm_start: WarmStart
    pool: ThreadPool
    progress: bool | None
    seed: int = 0
    swap: list[list[str]] | None = None
    replicas: int | None = None
    schedule: Schedule | None = None  # by default chosen for the pool's threads
    memory: int | None = None
    client: Any = None  # of Dask
    stack: ExitStack = dataclasses.field(default_factory=ExitStack)  # frees the cluster's workers

    @property
    def has_corpus(self) -> bool:
        return isinstance(self.source, Corpus)

    @cached_property
    def partners(self) -> Integers | None:
        """For each word, the one that it swaps with."""
        return find_partners(self.swap, corpus_data(self.source)) if self.swap else None

    def metadata(self) -> dict[str, Any]:
        source, facts = self.source, dict[str, Any]()
        if self.has_corpus:
            facts["corpus"] = corpus_data(source).describe()
            facts["tokenizer"] = source.tokenizer.to_dict()
        else:
            facts["cooccurrences"] = {"cells": int(source.nnz), "total": float(source.sum())}
        facts |= {"model": self.model.name, "settings": self.model.to_dict()}
        facts |= {"words": len(self.warm_start.words), "seed": self.seed, "replicas": self.replicas}
        facts |= {"init": self.warm_start.describe()} if self.warm_start.init is not None else {}
        if self.partners is not None:
            swapped = np.count_nonzero(self.partners != np.arange(len(self.partners)))
            facts |= {"swap": self.swap, "swapped_pairs": int(swapped) // 2}
        assert self.schedule
        return facts | self.schedule._asdict() | {"wordvane": __version__}

    def identity(self) -> dict[str, Any]:
        """What must be the same to resume. Checkpoints store these keys."""
        source, words, frozen = self.source, self.warm_start.words, self.warm_start.frozen
        if self.has_corpus:
            data = corpus_data(source)
            tokens, content = data.describe()["tokens"], data.fingerprint()[:16]
        else:
            tokens, content = None, _digest(words, source.indptr, source.indices, source.data)
        return {
            "tokens": tokens,
            "words": len(words),
            "corpus_hash": content,
            RULES: source.tokenizer.rules if self.has_corpus else None,
            "model": self.model.name,
            "seed": self.seed,
            "replicas": self.replicas,
            **self.model.to_dict(),
            "init_hash": self.warm_start.fingerprint(),
            "frozen_hash": _digest(frozen) if len(frozen) else None,
            "swap_hash": _digest(self.swap) if self.swap else None,
        }


def _digest(*parts: Any) -> str:
    found = hashlib.sha256()
    for part in parts:
        found.update(part.data if isinstance(part, np.ndarray) else ascii(part).encode())
    return found.hexdigest()[:16]
