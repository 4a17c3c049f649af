"""Compare the algorithms of a benchmark suite, pair by pair."""

from ._direction import directions, doubts, reason
from ._metrics import MetricsResult, compare_metrics
from ._result import CompareResult, gate, with_flips
from ._run import compare

__all__ = [
    "CompareResult",
    "MetricsResult",
    "compare",
    "compare_metrics",
    "directions",
    "doubts",
    "gate",
    "reason",
    "with_flips",
]
