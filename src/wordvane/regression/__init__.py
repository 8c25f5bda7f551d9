"""Embedding regression: how groups of documents use a word, without any training."""

from wordvane.regression.api import induce, regress
from wordvane.regression.nearest_words import NearestWords
from wordvane.regression.results import Regression, TypicalPassages
from wordvane.regression.transform import induction_matrix

__all__ = ["NearestWords", "Regression", "TypicalPassages", "induce", "induction_matrix", "regress"]
