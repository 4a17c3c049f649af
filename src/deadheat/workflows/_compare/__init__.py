"""Compare the algorithms of a benchmark suite, pair by pair."""

from ._metrics import MetricsResult, compare_metrics
from ._result import CompareResult, gate, shown_warnings, with_flips
from ._run import compare

__all__ = [
    "CompareResult",
    "MetricsResult",
    "compare",
    "compare_metrics",
    "gate",
    "shown_warnings",
    "with_flips",
]
