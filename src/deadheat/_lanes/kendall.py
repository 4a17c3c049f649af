"""Kendall's τ under random weights, in O(n log n) a draw, with a Fenwick tree of lanes.

A plan is an int32 row: a header, then two entries for each observation in order of `x`: the dense
rank of its `y`, from 1, and where its run of tied `x` ends.
"""

from .._base.aliases import Array
from .primitives import Lanes, load, select, sqrt, store
from .variates import ORIGIN, PRIOR, SUBTOTAL

# The header, after `tallies.SIGN`.
SIZE = 1
LEVELS = 2  # the distinct values of y
PLACE = 3  # the sign of every pair that involves the prior
ROPE = 4  # in units of ROPE_UNIT
CORRECTED = 5  # 1 for τ-b
STEPS = 6
ROPE_UNIT = 2.0**-30


def _weight_up_to(tree: Array, rank: int, total: Lanes) -> Lanes:
    while rank > 0:
        total = total + load(tree, rank)
        rank = rank & (rank - 1)
    return total


def _untied_in_y(tree: Array, levels: int, zero: Lanes) -> Lanes:
    """Return the weight of the unordered pairs that differ in `y`, from the full tree."""
    untied = earlier = below = zero
    for rank in range(1, levels + 1):
        through = _weight_up_to(tree, rank, zero)
        untied, below = untied + (through - below) * below, through
        if rank % SUBTOTAL == 0:
            earlier, untied = earlier + untied, zero
    total: Lanes = earlier + untied
    return total


def margins(block: Array, tree: Array, plan: Array, paired: bool) -> tuple[Lanes, Lanes, Lanes]:
    """Return `τ - rope`, 0 and `-τ - rope`, so that the largest names the outcome.

    With no rope the middle one is -1, and a τ of exactly 0 is a tie between the sides.
    """
    n, levels, steps = int(plan[SIZE]), int(plan[LEVELS]), plan[STEPS:]
    zero = load(block, ORIGIN)
    for node in range(1, levels + 1):
        store(tree, node, zero)
    concordance = earlier = entered = untied = untied_earlier = zero
    begin = 0
    while begin < n:
        end = int(steps[2 * begin + 1])
        for i in range(begin, end):
            rank = int(steps[2 * i])
            below = _weight_up_to(tree, rank - 1, zero)
            through = below if levels == n else _weight_up_to(tree, rank, zero)
            weight = load(block, ORIGIN + i + 1) - load(block, ORIGIN + i)
            concordance = concordance + weight * (below - (entered - through))
            if i % SUBTOTAL == SUBTOTAL - 1:
                earlier, concordance = earlier + concordance, zero
                untied_earlier, untied = untied_earlier + untied, zero
        if plan[CORRECTED]:
            untied = untied + (load(block, ORIGIN + end) - load(block, ORIGIN + begin)) * entered
        for i in range(begin, end):
            weight = load(block, ORIGIN + i + 1) - load(block, ORIGIN + i)
            entered = entered + weight
            node = int(steps[2 * i])
            while node <= levels:
                store(tree, node, load(tree, node) + weight)
                node = node + (node & -node)
        begin = end
    prior, concordance = load(block, PRIOR), earlier + concordance
    total = entered + prior
    tau = (concordance * 2.0 + prior * (total + entered) * float(plan[PLACE])) / (total * total)
    if plan[CORRECTED]:
        own, pairs = prior * (total + entered), total * total
        in_y = (_untied_in_y(tree, levels, zero) * 2.0 + own) / pairs
        tau = tau / (sqrt(((untied_earlier + untied) * 2.0 + own) / pairs) * sqrt(in_y) + 1e-30)
        tau = select(tau > -1.0, select(tau < 1.0, tau, 1.0), -1.0)
    rope = float(plan[ROPE]) * ROPE_UNIT
    return tau - rope, zero if plan[ROPE] else zero - 1.0, (zero - tau) - rope
