"""Sources, to tokens, to a vocabulary and an int32 token stream on disk."""

from wordvane.corpus.core import Corpus, pooled
from wordvane.corpus.phrases.settings import Phrases

__all__ = ["Corpus", "Phrases", "pooled"]
