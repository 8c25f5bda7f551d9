"""How a run is recorded: in the vectors' metadata, and in its checkpoints."""

import dataclasses
import hashlib
from typing import Any

import numpy as np

from wordvane.corpus import Corpus, corpus_data
from wordvane.training.resuming import RULES
from wordvane.training.schedule import Schedule
from wordvane.training.settings import Model
from wordvane.training.warm_start import WarmStart
from wordvane.version import __version__


@dataclasses.dataclass(frozen=True)
class Provenance:
    """All that decides a run's result, besides its corpus."""

    model: Model
    warm_start: WarmStart
    seed: int
    replicas: int | None
    swap: list[list[str]] | None
    schedule: Schedule

    def metadata(self) -> dict[str, Any]:
        facts: dict[str, Any] = {"model": self.model.name, "settings": self.model.to_dict()}
        facts |= {"words": len(self.warm_start.words), "seed": self.seed, "replicas": self.replicas}
        facts |= {"init": self.warm_start.describe()} if self.warm_start.init is not None else {}
        facts |= {"swap": self.swap} if self.swap else {}
        return facts | self.schedule._asdict() | {"wordvane": __version__}

    def identity(self, source: Any) -> dict[str, Any]:
        """What must be the same to resume. Checkpoints store these keys."""
        words, frozen = self.warm_start.words, self.warm_start.frozen
        if isinstance(source, Corpus):
            data = corpus_data(source)
            tokens, content = data.describe()["tokens"], data.fingerprint()[:16]
        else:
            tokens, content = None, _digest(words, source.indptr, source.indices, source.data)
        return {
            "tokens": tokens,
            "words": len(words),
            "corpus_hash": content,
            RULES: source.tokenizer.rules if isinstance(source, Corpus) else None,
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
