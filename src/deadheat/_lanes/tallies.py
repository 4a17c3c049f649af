"""How the three parts of each draw are counted."""

from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np

from .._base.aliases import Array
from .primitives import Lanes, select

Weights: TypeAlias = tuple[Array, float, Array, Array]
"""For each side its key; the prior's strength; `shapes[side, weight]`; and how many of them."""
Job: TypeAlias = tuple[int, int, int, Array, Array]
"""The first draw, the end, the rule, the looks, and scratch for the rows still drawing."""
Parts: TypeAlias = Callable[[Array, Array, Array, bool], tuple[Lanes, Lanes, Lanes]]
"""From a block's first and last side, a plan, and whether it has one key, the three parts."""

SIGN = 0
"""The first entry of a plan: 1; -1 if it describes the mirrored data; 0 if both are the same."""

# What to count in each draw.
LARGEST = 0
MAJORITY = 1
SHIFT = 2
RULES = {"shift": SHIFT, "largest": LARGEST}

SHARES = 6
"""A draw counts as this many shares, so that two- and three-way ties split into whole numbers."""

# The columns of a row's tally, after the shares of better, equivalent and worse.
DRAWN = 3
STOPPED = 4


def winners(
    better: Lanes, equivalent: Lanes, worse: Lanes, rule: int
) -> tuple[Lanes, Lanes, Lanes]:
    """Say where each part is LARGEST, has a strict MAJORITY, or holds the SHIFT.

    The shift is on a side that has half of the weight, and otherwise in the middle. Ties flag both.
    """
    if rule == SHIFT:
        above, below = better - (equivalent + worse), worse - (equivalent + better)
        return above >= 0.0, select(above > below, above, below) < 0.0, below >= 0.0
    if rule == MAJORITY:
        return better > equivalent + worse, equivalent > better + worse, worse > better + equivalent
    top = select(better > worse, better, worse)
    top = select(top > equivalent, top, equivalent)
    return better >= top, equivalent >= top, worse >= top


def frequencies(tally: Any, sign: Any) -> tuple[Any, Any, Any]:
    """Turn a tally into probabilities. A row that mirrors itself gets even sides."""
    better, equivalent, worse, total = tally[0], tally[1], tally[2], SHARES * tally[DRAWN]
    moved = (worse - better) * (1 - sign) / 2
    return (better + moved) / total, equivalent / total, (worse - moved) / total


def standard_error(top: Any, draws: Any) -> Any:
    """Return the binomial error of a row's largest probability, smoothed so that it is never 0."""
    p = (top * draws + 1) / (draws + 2)
    return np.sqrt(p * (1 - p) / draws)
