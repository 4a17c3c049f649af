"""The verdicts as numbers. Each value is one row's, or an array."""

from typing import Any

BETTER, EQUIVALENT, WORSE, UNDECIDED = range(4)


def code_of(better: Any, equivalent: Any, worse: Any, threshold: float) -> Any:
    """Return the part that exceeds a threshold of a half or more, which only one can."""
    return UNDECIDED - 3 * (better > threshold) - 2 * (equivalent > threshold) - (worse > threshold)


def could_undo(code: Any, move: int) -> Any:
    """Say whether moving the prior by this much, towards "better", could change a verdict."""
    return (code < UNDECIDED) & (code != (BETTER if move > 0 else WORSE))


def opposed(code: Any, side: Any) -> Any:
    """Say whether a mean on this side of the rope (1, 0 or -1) speaks against a verdict."""
    return (code < UNDECIDED) & (side != 0) & (code != EQUIVALENT - side)
