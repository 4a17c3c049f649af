"""Find the columns that a target depends on, without fitting a model."""

from ._blanket import BlanketResult, markov_blanket
from ._result import ScreenResult, clearest
from ._run import screen_features

__all__ = [
    "BlanketResult",
    "ScreenResult",
    "clearest",
    "markov_blanket",
    "screen_features",
]
