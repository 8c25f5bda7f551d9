"""Benchmarks of analogies, similarity and next items."""

from wordvane.evaluation.next_item import evaluate_next
from wordvane.evaluation.scoring import Evaluation, evaluate

__all__ = ["Evaluation", "evaluate", "evaluate_next"]
