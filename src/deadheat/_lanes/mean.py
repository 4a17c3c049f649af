"""A weighted mean under random weights.

A plan is a float32 row: a header, then the total and the size of each term. Values are measured
from the observed mean, in a unit that keeps them within 1. The first term takes the block's PRIOR
weight, and the others its prefix sums.
"""

from typing import Any, TypeAlias

import numpy as np

from .._base.aliases import Array
from .primitives import Lanes, load
from .variates import ORIGIN, PRIOR, SUBTOTAL

Terms: TypeAlias = tuple[Array, Array, Array]
"""The values, the sizes and the gamma shapes, each as `[row, term]`. Padding has the shape 0."""

# The header, after `tallies.SIGN`.
COUNT = 1
ABOVE = 2  # the rope's upper edge
BELOW = 3
SPLIT = 4  # 1 if the rope is 0
TERMS = 5

ROUNDS = 100
TOLERANCE = 1e-20
"""The search for a saddle point ends at this squared step, in standard deviations."""
FARTHEST = 1e30
"""The most ropes that a difference counts as, so that its cube is finite."""


def widening(df: Any) -> Any:
    """Return Student's 97.5% point over the normal's, by its series, and more for tiny samples."""
    t = 1 / df
    return (1 + t * (1.2104 + t * (1.4401 + t * (1.3040 + t * 0.8113)))) * (1 + 2 * t * t)


def _below(sums: tuple[Any, Any, Any, Any], sign: float, farthest: Any, limit: Any) -> Any:
    """Return the normal score of the signed mean's being below the limit, by Wilson and Hilferty.

    One more observation, as far out as any, stands for those that have not been seen.
    """
    n, total, squares, cubes = sums[0], sign * sums[1], sums[2], sign * sums[3]
    unseen = farthest - limit
    variance = abs(squares - limit * (2 * total - n * limit)) + unseen * unseen + 1e-12
    third = cubes - limit * (3 * squares - limit * (3 * total - n * limit)) + unseen**3
    lead, skew = (n * limit - total - unseen) / variance**0.5, 2 * third / variance**1.5
    root = np.cbrt(1 + skew * lead / 2)
    return 3 * lead / (root * root + root + 1) + skew / 6


def supports(sums: tuple[Any, Any, Any, Any], farthest: Any, tied: Any, score: float) -> Any:
    """Say whether the mean supports an equivalence, from the differences counted in ropes.

    The `sums` are of their powers from 0 to 3. The observed mean must be in the rope, and the true
    one surely within two ropes; within one if the scores are `tied`, since the shift is then blind.
    """
    limit = 2.0 - tied
    sure = (_below(sums, 1.0, farthest, limit) > score) & (
        _below(sums, -1.0, farthest, limit) > score
    )
    return (abs(sums[1]) <= sums[0] * (1 + 1e-9)) & (sure | (farthest <= limit))


def margins(block: Array, _: Array, plan: Array, paired: bool) -> tuple[Lanes, Lanes, Lanes]:
    """Return how far the mean is above the rope, 0, and how far it is below the rope.

    The largest names the outcome. With no rope the middle one is -1.
    """
    count, zero, prior = int(plan[COUNT]), load(block, ORIGIN), load(block, PRIOR)
    total, size, previous = prior * plan[TERMS], prior * plan[TERMS + 1], zero
    for begin in range(1, count, SUBTOTAL):
        some_total = some_size = zero
        for term in range(begin, min(begin + SUBTOTAL, count)):
            current = load(block, ORIGIN + term)
            weight, previous = current - previous, current
            some_total = some_total + weight * plan[TERMS + 2 * term]
            some_size = some_size + weight * plan[TERMS + 2 * term + 1]
        total, size = total + some_total, size + some_size
    mean = total / size
    return mean - plan[ABOVE], zero - plan[SPLIT], (zero - mean) + plan[BELOW]
