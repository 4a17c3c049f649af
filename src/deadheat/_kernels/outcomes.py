"""Set each outcome against its sorted predictions. See `_vectorized.outcomes`."""

import math

from .._base.aliases import Array
from .compiler import kernel, summing


@summing
def _row(values: Array, outcome: float, out: Array) -> None:
    n = len(values)
    below = through = score = total = squares = 0.0
    first, step = (0.0, 1 / (n - 1)) if n > 1 else (0.5, 0.0)
    for k in range(n):
        gap = values[k] - outcome
        below, through = below + (gap < 0), through + (gap <= 0)
        score += gap * ((gap > 0) - first - k * step)
        total, squares = total + gap, squares + gap * gap
    mean = total / (n + 1)
    out[0], out[1], out[2], out[3], out[4] = n, below, through, 2 * score / n, outcome + mean
    out[5] = math.sqrt(max(squares / (n + 1) - mean * mean, 0.0))


@kernel
def scan(ordered: Array, outcomes: Array, out: Array) -> None:
    """Write each row's counts, fair CRPS and pooled moments."""
    for row in range(len(out)):
        n = ordered.shape[1]
        while n > 0 and math.isnan(ordered[row, n - 1]):
            n -= 1
        _row(ordered[row, :n], outcomes[row], out[row])
