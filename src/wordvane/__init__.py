"""Train, query, plot and audit static word embeddings."""

import importlib
from typing import TYPE_CHECKING, Any

from wordvane import pickles  # noqa: F401 (lets the first release's pickles open)
from wordvane.version import __version__ as __version__

if TYPE_CHECKING:
    from wordvane.axes import Axis, expand_dictionary, score_documents
    from wordvane.corpus import Corpus, Phrases
    from wordvane.distillation import distill
    from wordvane.errors import UnknownWordError, WordvaneError, WordvaneWarning
    from wordvane.evaluation import evaluate, evaluate_next
    from wordvane.formats.encoder import from_encoder
    from wordvane.formats.keyed_vectors import from_gensim, to_gensim
    from wordvane.formats.loading import load
    from wordvane.formats.saving import save
    from wordvane.regression import induce, induction_matrix, regress
    from wordvane.studies import align, bootstrap, compare, open_study, track
    from wordvane.text.tokenizer import Tokenizer
    from wordvane.training import CBOW, SVD, GloVe, SkipGram, cooccurrences, train, update
    from wordvane.vectors.core import Vectors
    from wordvane.vectors.pca import project
    from wordvane.vectors.search import Neighbor
    from wordvane.vectors.shrinking import shrink

__all__ = [
    "CBOW",
    "SVD",
    "Axis",
    "Corpus",
    "GloVe",
    "Neighbor",
    "Phrases",
    "SkipGram",
    "Tokenizer",
    "UnknownWordError",
    "Vectors",
    "WordvaneError",
    "WordvaneWarning",
    "align",
    "bootstrap",
    "compare",
    "cooccurrences",
    "distill",
    "evaluate",
    "evaluate_next",
    "expand_dictionary",
    "from_encoder",
    "from_gensim",
    "induce",
    "induction_matrix",
    "load",
    "open_study",
    "project",
    "regress",
    "save",
    "score_documents",
    "shrink",
    "to_gensim",
    "track",
    "train",
    "update",
]

# Imported on first use, so that a query does not wait for Numba, Arrow or matplotlib.
_NAMES_BY_MODULE = {
    "axes": ["Axis", "expand_dictionary", "score_documents"],
    "corpus": ["Corpus", "Phrases"],
    "distillation": ["distill"],
    "errors": ["UnknownWordError", "WordvaneError", "WordvaneWarning"],
    "evaluation": ["evaluate", "evaluate_next"],
    "formats.encoder": ["from_encoder"],
    "formats.keyed_vectors": ["from_gensim", "to_gensim"],
    "formats.loading": ["load"],
    "formats.saving": ["save"],
    "regression": ["induce", "induction_matrix", "regress"],
    "studies": ["align", "bootstrap", "compare", "open_study", "track"],
    "text.tokenizer": ["Tokenizer"],
    "training": ["CBOW", "SVD", "GloVe", "SkipGram", "cooccurrences", "train", "update"],
    "vectors.core": ["Vectors"],
    "vectors.pca": ["project"],
    "vectors.search": ["Neighbor"],
    "vectors.shrinking": ["shrink"],
}


def __getattr__(name: str) -> Any:
    if name in ("bias", "reference", "sklearn", "viz"):
        return importlib.import_module(f"wordvane.{name}")
    for module, names in _NAMES_BY_MODULE.items():
        if name in names:
            return getattr(importlib.import_module(f"wordvane.{module}"), name)
    raise AttributeError(f"module 'wordvane' has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
