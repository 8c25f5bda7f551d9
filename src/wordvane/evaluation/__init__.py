"""Analogy and word-similarity benchmarks."""

from wordvane.evaluation.next_item import evaluate_next
from wordvane.evaluation.scoring import Evaluation, evaluate

__all__ = ["Evaluation", "evaluate", "evaluate_next"]
