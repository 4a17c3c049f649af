"""One pass over each row's differences. See `_lanes.summary`."""

import math

from .._base.aliases import Array
from .._lanes import summary as layout
from .._lanes.summary import MOST_ROPES, Operands
from .compiler import helper, kernel, summing
from .simd import of_rank, rank


@helper
def _shrunken(a: float, b: float, of_a: float, of_b: float) -> tuple[float, float]:
    """Return a difference less its rounding error, and that error; zeros if it is missing."""
    z, error = a - b, abs(a) * of_a + abs(b) * of_b
    return (math.copysign(max(abs(z) - error, 0.0), z), error) if z == z else (0.0, 0.0)


@summing
def of_row(
    x: Array, y: Array, errors: tuple[float, float], rope: float, peak: float, out: Array
) -> None:
    """Summarise one row, whose scores are no larger than `peak`."""
    count = wins = losses = zeros = farthest = 0
    total = squares = cubes = slack = 0.0
    scale = 1 / max(rope or peak, 1e-300)
    for i in range(len(x)):
        z, error = _shrunken(x[i], y[i], errors[0], errors[1])
        size = min(abs(z) * scale, MOST_ROPES)
        signed, present = math.copysign(size, z), x[i] - y[i] == x[i] - y[i]
        count, zeros = count + present, zeros + (present & (z == 0))
        wins, losses = wins + (z > rope), losses + (z < -rope)
        total, squares, cubes = total + signed, squares + size * size, cubes + signed * size * size
        farthest, slack = max(farthest, rank(size, 0)), slack + error
    out[layout.COUNT], out[layout.WINS], out[layout.LOSSES] = count, wins, losses
    out[layout.ZEROS], out[layout.TOTAL], out[layout.SQUARES] = zeros, total, squares
    out[layout.CUBES], out[layout.FARTHEST] = cubes, of_rank(farthest)
    out[layout.ERRORS], out[layout.EDGE] = slack * scale, rope > 0


@kernel
def summarise(operands: Operands, ropes: Array, peak: float, out: Array) -> None:
    """Write `out[row, column]`."""
    x, y, of_x, of_y = operands
    for row in range(len(out)):
        ours, theirs = x[min(row, len(x) - 1)], y[min(row, len(y) - 1)]
        of_row(ours, theirs, (of_x, of_y), ropes[row], peak, out[row])
