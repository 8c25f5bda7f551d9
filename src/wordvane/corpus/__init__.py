"""Sources, to tokens, to a vocabulary and an int32 token stream on disk."""

from wordvane.corpus.core import Corpus, corpus_data, corpus_of
from wordvane.corpus.data import CorpusData, pooled
from wordvane.corpus.phrases.settings import Phrases

__all__ = ["Corpus", "CorpusData", "Phrases", "corpus_data", "corpus_of", "pooled"]
