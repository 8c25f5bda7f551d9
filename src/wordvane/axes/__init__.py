"""Axes between two poles of words, dictionaries, and documents' scores on both."""

from wordvane.axes.axis import Axis
from wordvane.axes.dictionaries import expand_dictionary
from wordvane.axes.scoring import score_documents

__all__ = ["Axis", "expand_dictionary", "score_documents"]
