"""Weight of evidence: the library behind the book."""

from importlib import import_module
from typing import Any

__version__ = "0.1.0"

# Each public name and its module. They load on first use, so the command starts without pandas.
PUBLIC = {
    "InputError": "errors",
    "convert": "units",
    "weight": "bayes",
    "likelihood_ratio": "bayes",
    "odds": "bayes",
    "probability": "bayes",
    "log_odds": "bayes",
    "update": "bayes",
    "break_even_prior": "bayes",
    "information_content": "bayes",
    "BinaryTest": "binary",
    "Estimate": "intervals",
    "GaussianModel": "gaussian",
    "factor_weights": "factors",
    "risk_points": "points",
    "risk_threshold": "decisions",
    "weight_threshold": "decisions",
    "net_benefit": "decisions",
    "useful_priors": "decisions",
    "economic_injury_level": "crop",
    "economic_threshold": "crop",
    "SamplingPlan": "crop",
    "evaluate": "evaluation",
    "compare": "evaluation",
    "Evaluation": "evaluation",
    "Comparison": "evaluation",
    "evaluate_columns": "evaluation.models",
}
__all__ = list(PUBLIC)


def __getattr__(name: str) -> Any:
    if name not in PUBLIC:
        raise AttributeError(f"module 'woelib' has no attribute {name!r}")
    globals()[name] = getattr(import_module(f"woelib.{PUBLIC[name]}"), name)
    return globals()[name]


def __dir__() -> list[str]:
    return sorted({*globals(), *PUBLIC})
