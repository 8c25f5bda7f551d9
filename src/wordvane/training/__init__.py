"""Model settings, the training loop, replicas and checkpoints."""

from wordvane.training.api import cooccurrences, train
from wordvane.training.models import CBOW, GloVe, SkipGram

__all__ = ["CBOW", "GloVe", "SkipGram", "cooccurrences", "train"]
