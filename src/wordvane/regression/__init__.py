"""Embedding regression: how groups of documents use a word, without any training."""

from wordvane.regression.api import induce, regress
from wordvane.regression.contexts import induction_matrix
from wordvane.regression.follow_ups import JointTest, Means, Specifications
from wordvane.regression.nearest_words import NearestWords, TypicalPassages
from wordvane.regression.results import Regression

__all__ = [
    "JointTest",
    "Means",
    "NearestWords",
    "Regression",
    "Specifications",
    "TypicalPassages",
    "induce",
    "induction_matrix",
    "regress",
]
