"""Static vectors from a sentence encoder: fitted to it on texts, or its own for each word."""

from wordvane.distillation.api import distill
from wordvane.distillation.encoders import from_encoder

__all__ = ["distill", "from_encoder"]
