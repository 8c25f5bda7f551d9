"""How a run is recorded: in the vectors' metadata, and in its checkpoints."""

import dataclasses
import hashlib
from typing import Any

import numpy as np

from wordvane.corpus import Corpus, corpus_data
from wordvane.training.resuming import RULES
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

    def metadata(self) -> dict[str, Any]:
        facts: dict[str, Any] = {"model": self.model._name, "settings": self.model.to_dict()}
        facts |= {"seed": self.seed, "replicas": self.replicas}
        facts |= {"init": self.warm_start.describe()} if self.warm_start.init is not None else {}
        facts |= {"swap": self.swap} if self.swap else {}
        return facts | {"wordvane": __version__}

    def identity(self, source: Any) -> dict[str, Any]:
        """What must be the same to resume. Checkpoints store these keys, and messages show them."""
        words, frozen = self.warm_start.words, self.warm_start.frozen
        if isinstance(source, Corpus):
            tokens, content = (
                corpus_data(source).describe()["tokens"],
                corpus_data(source).fingerprint()[:16],
            )
        else:
            tokens, content = None, _digest(words, source.indptr, source.indices, source.data)
        return {
            "the number of tokens": tokens,
            "the vocabulary's size": len(words),
            "the corpus's hash": content,
            RULES: source.tokenizer.rules if isinstance(source, Corpus) else None,
            "model": self.model._name,
            "seed": self.seed,
            "replicas": self.replicas,
            **self.model.to_dict(),
            "the hash of init": self.warm_start.fingerprint(),
            "the hash of the frozen words": _digest(frozen) if len(frozen) else None,
            "the hash of the swap pairs": _digest(self.swap) if self.swap else None,
        }


def _digest(*parts: Any) -> str:
    found = hashlib.sha256()
    for part in parts:
        found.update(part.data if isinstance(part, np.ndarray) else ascii(part).encode())
    return found.hexdigest()[:16]
