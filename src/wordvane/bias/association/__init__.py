"""Measuring bias: WEAT, WEFAT and the other association measures."""
