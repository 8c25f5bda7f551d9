"""Model settings, the training loop, replicas and checkpoints."""

from wordvane.training.api import cooccurrences, train
from wordvane.training.models import SVD, GloVe
from wordvane.training.updating import update
from wordvane.training.word2vec.settings import CBOW, SkipGram

__all__ = ["CBOW", "SVD", "GloVe", "SkipGram", "cooccurrences", "train", "update"]
