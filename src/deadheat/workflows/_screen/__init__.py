"""Find the columns that a target depends on, without fitting a model."""

from ..._methods.clustered import FEWEST as FEWEST_GROUPS
from ._blanket import BlanketResult, markov_blanket
from ._markers import MarkersResult, find_markers
from ._result import ScreenResult, clearest
from ._run import screen_features
from ._top import RankResult, rank_features

__all__ = [
    "FEWEST_GROUPS",
    "BlanketResult",
    "MarkersResult",
    "RankResult",
    "ScreenResult",
    "clearest",
    "find_markers",
    "markov_blanket",
    "rank_features",
    "screen_features",
]
