"""Removing bias: hard debiasing and linear erasers."""
