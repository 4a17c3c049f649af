"""What one pass over a row's differences finds: enough for the sign test and the mean's checks.

Each difference is first brought nearer to 0 by its rounding error. It is counted in ropes, or in
the largest score if the rope is 0.
"""

from typing import Any, TypeAlias

import numpy as np

from .._base.aliases import Array

Operands: TypeAlias = tuple[Array, Array, float, float]
"""`x` and `y` as `[row, observation]`, and their relative errors. A lone row serves every row."""

COUNT, WINS, LOSSES, ZEROS, TOTAL, SQUARES, CUBES, FARTHEST, ERRORS, EDGE = range(10)
"""EDGE is 1, or 0 if the rope is."""
COLUMNS = 10
MOST_ROPES = 1e30
"""The most that a difference counts as, so that its cube is finite."""


def side(found: Any) -> Any:
    """Return 1 or -1 where the mean is above or below the rope, and else 0."""
    edge = found[COUNT] * found[EDGE] + found[ERRORS]
    return 1 * (found[TOTAL] > edge) - 1 * (found[TOTAL] < -edge)


def _below(found: Any, sign: float, limit: Any) -> Any:
    """Return the normal score of the signed mean's being below the limit, by Wilson and Hilferty.

    One more observation, as far out as any, stands for those that have not been seen.
    """
    n, total, squares, cubes = (
        found[COUNT],
        sign * found[TOTAL],
        found[SQUARES],
        sign * found[CUBES],
    )
    unseen = found[FARTHEST] - limit
    variance = abs(squares - limit * (2 * total - n * limit)) + unseen * unseen + 1e-12
    third = (
        cubes - limit * (3 * squares - limit * (3 * total - n * limit)) + unseen * unseen * unseen
    )
    deviation = np.sqrt(variance)
    lead, skew = (n * limit - total - unseen) / deviation, 2 * third / (variance * deviation)
    root = np.cbrt(1 + skew * lead / 2)
    return 3 * lead / (root * root + root + 1) + skew / 6


def supports(found: Any, score: float) -> Any:
    """Say whether the mean supports an equivalence, at the threshold with this normal score.

    The observed mean must be in the rope, and the true one surely within two ropes. If most of the
    differences in the rope are 0, the shift is blind, and it must be within one.
    """
    limit = 2.0 - (2 * found[ZEROS] > found[COUNT] - found[WINS] - found[LOSSES])
    sure = (_below(found, 1.0, limit) > score) & (_below(found, -1.0, limit) > score)
    return (side(found) == 0) & (sure | (found[FARTHEST] <= limit))
