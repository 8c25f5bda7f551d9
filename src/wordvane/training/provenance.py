"""How a run is recorded: in the vectors' metadata, and in a checkpoint's claim to be its own."""

import hashlib
from typing import Any

import numpy as np

from wordvane.corpus import Corpus
from wordvane.training.models import Model
from wordvane.training.warm_start import WarmStart
from wordvane.version import __version__


def describe(
    model: Model, warm_start: WarmStart, seed: int, replicas: int | None, pairs: object
) -> dict[str, Any]:
    facts = {"model": model._name, "settings": model.to_dict(), "seed": seed, "replicas": replicas}
    facts |= {"init": warm_start.describe()} if warm_start.init is not None else {}
    facts |= {"swap": pairs} if pairs else {}
    return facts | {"wordvane": __version__}


def identity(source: Any, metadata: dict[str, Any], warm_start: WarmStart) -> dict[str, Any]:
    """What must be the same for a checkpoint to be this run's, under the names a message uses."""

    def digest(*parts: Any) -> str:
        found = hashlib.sha256()
        for part in parts:
            found.update(part.data if isinstance(part, np.ndarray) else ascii(part).encode())
        return found.hexdigest()[:16]

    if isinstance(source, Corpus):
        content = source._fingerprint()[:16]
    else:
        content = digest(warm_start.words, source.indptr, source.indices, source.data)
    return {
        "the number of tokens": metadata.get("corpus", {}).get("tokens"),
        "the vocabulary's size": len(warm_start.words),
        "the corpus's hash": content,
        **{name: metadata[name] for name in ("model", "seed", "replicas")},
        **metadata["settings"],
        "the hash of init": warm_start.fingerprint(),
        "the hash of the frozen words": digest(warm_start.frozen)
        if len(warm_start.frozen)
        else None,
        "the hash of the swap pairs": digest(metadata["swap"]) if "swap" in metadata else None,
    }
