"""Static vectors that are fitted to a sentence encoder."""

from wordvane.distillation.api import distill

__all__ = ["distill"]
