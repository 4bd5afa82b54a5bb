"""Predictions in, the distribution of the weight of evidence out."""

from woelib.evaluation.comparison import Comparison, compare
from woelib.evaluation.estimate import evaluate
from woelib.evaluation.result import Evaluation

__all__ = ["Comparison", "Evaluation", "compare", "evaluate"]
