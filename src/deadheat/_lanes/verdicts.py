"""The verdicts as numbers. Each value is one row's, or an array."""

from typing import Any

BETTER, EQUIVALENT, WORSE, UNDECIDED = range(4)


def code_of(better: Any, equivalent: Any, worse: Any, threshold: float) -> Any:
    """Return the part that exceeds a threshold of a half or more, which only one can."""
    return UNDECIDED - 3 * (better > threshold) - 2 * (equivalent > threshold) - (worse > threshold)
