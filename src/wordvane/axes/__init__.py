"""Axes between two poles of words, dictionaries, and documents' scores on both."""

from wordvane.axes.axis import Axis

__all__ = ["Axis"]
