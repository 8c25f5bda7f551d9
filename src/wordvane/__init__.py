"""Train, query, plot and audit static word embeddings."""

import importlib
from typing import TYPE_CHECKING, Any

from wordvane import pickles  # noqa: F401 (lets the first release's pickles open)
from wordvane.version import __version__ as __version__

if TYPE_CHECKING:
    from wordvane import bias as bias
    from wordvane.axes import Axis as Axis
    from wordvane.axes import expand_dictionary as expand_dictionary
    from wordvane.axes import score_documents as score_documents
    from wordvane.corpus import Corpus as Corpus
    from wordvane.corpus import Phrases as Phrases
    from wordvane.distillation import distill as distill
    from wordvane.distillation import from_encoder as from_encoder
    from wordvane.errors import UnknownWordError as UnknownWordError
    from wordvane.errors import WordvaneError as WordvaneError
    from wordvane.errors import WordvaneWarning as WordvaneWarning
    from wordvane.evaluation import evaluate as evaluate
    from wordvane.evaluation import evaluate_next as evaluate_next
    from wordvane.formats.keyed_vectors import from_gensim as from_gensim
    from wordvane.formats.keyed_vectors import to_gensim as to_gensim
    from wordvane.formats.loading import load as load
    from wordvane.formats.saving import save as save
    from wordvane.regression import induce as induce
    from wordvane.regression import induction_matrix as induction_matrix
    from wordvane.regression import regress as regress
    from wordvane.studies import align as align
    from wordvane.studies import bootstrap as bootstrap
    from wordvane.studies import compare as compare
    from wordvane.studies import open_study as open_study
    from wordvane.studies import track as track
    from wordvane.text.tokenizer import Tokenizer as Tokenizer
    from wordvane.training import CBOW as CBOW
    from wordvane.training import SVD as SVD
    from wordvane.training import GloVe as GloVe
    from wordvane.training import SkipGram as SkipGram
    from wordvane.training import cooccurrences as cooccurrences
    from wordvane.training import train as train
    from wordvane.training import update as update
    from wordvane.vectors.core import Vectors as Vectors
    from wordvane.vectors.pca import project as project
    from wordvane.vectors.search import Neighbor as Neighbor
    from wordvane.vectors.shrinking import shrink as shrink

# Imported on first use, so that a query does not wait for Numba, Arrow or matplotlib.
_NAMES_BY_MODULE = {
    "axes": ["Axis", "expand_dictionary", "score_documents"],
    "corpus": ["Corpus", "Phrases"],
    "distillation": ["distill", "from_encoder"],
    "errors": ["UnknownWordError", "WordvaneError", "WordvaneWarning"],
    "evaluation": ["evaluate", "evaluate_next"],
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
__all__ = sorted(name for names in _NAMES_BY_MODULE.values() for name in names)


def __getattr__(name: str) -> Any:
    if name in ("bias", "reference", "sklearn", "viz"):
        return importlib.import_module(f"wordvane.{name}")
    for module, names in _NAMES_BY_MODULE.items():
        if name in names:
            return getattr(importlib.import_module(f"wordvane.{module}"), name)
    raise AttributeError(f"module 'wordvane' has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
