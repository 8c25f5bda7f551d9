"""Measuring bias: WEAT, WEFAT and the other association measures."""

from wordvane.pickles import moved_from

__getattr__ = moved_from(__name__)
