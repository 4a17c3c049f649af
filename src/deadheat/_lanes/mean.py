"""A weighted mean under random weights.

A plan is a float32 row: a header, then the total and the size of each term. Values are measured
from the observed mean, in a unit that keeps them within 1. The first term takes the block's PRIOR
weight, and the others its prefix sums.
"""

from .._base.aliases import Array
from .primitives import Lanes, load
from .variates import ORIGIN, PRIOR, SUBTOTAL

# The header, after `tallies.SIGN`.
COUNT = 1
ABOVE = 2  # the rope's upper edge
BELOW = 3
SPLIT = 4  # 1 if the rope is 0
TERMS = 5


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
