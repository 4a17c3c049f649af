"""The posterior of a mean, and its exact chance to exceed an edge.

The mean exceeds the edge when `S = Σ g c > 0`, for independent gammas `g` of the shapes `a`, and
`c = size (value - edge)`. With `φ(u) = Π (1 - i u c)^(-a)`, Gil-Pelaez's inversion gives

    P = ½ + (1/π) ∫ Im φ(u) / u du

which the midpoint rule sums over `x`, where `u = scale sinh(x)`. Each value is one row's, or
an array.

The step follows from the row's spread and its total shape. Bernstein's bound settles the rows that
are far from the edge.
"""

import math
from typing import Any, TypeAlias

import numpy as np

from .._base.aliases import Array

Terms: TypeAlias = tuple[Array, Array, Array]
"""The values, the sizes and the gamma shapes, each as `[row, term]`.

The first two terms are the prior's halves. The other shapes are whole, and that of padding is 0.
"""

NODES = 16
"""The nodes that are summed at a time."""
ERROR = 1e-8
"""What each of the step, the last node and the bound on far rows may cost."""
LAST_X = 40.0
"""Beyond this, every term that a float can tell from 0 has begun to fade."""
LEAST_WIDTH = 2.0**-60
_NATS = -math.log(ERROR)
_GRID = 2.0**26


def span(low: Any, high: Any) -> Any:
    """Return the largest possible difference between scores in this range.

    Scores that never vary could still be 0, or 1 if they are 0, so that no failure seen is not
    taken for none possible.
    """
    return (high - low) + (high <= low) * (abs(high) + (high == 0))


def widening(df: Any) -> Any:
    """Return Student's 97.5% point over the normal's, by its series, and more for tiny samples."""
    t = 1 / np.maximum(df, 1.0)
    return (1 + t * (1.2104 + t * (1.4401 + t * (1.3040 + t * 0.8113)))) * (1 + 2 * t * t)


def halves(ends: tuple[Any, Any], reach: Any, stretch: Any, place: int) -> tuple[Any, Any]:
    """Return where the prior's halves lie. All is measured from the observed mean.

    In the middle place they lie on both sides, as far out as the values `reach`; at the `ends` of
    the range if all tie. In the other places both lie at one end.
    """
    least, most = ends
    low = np.minimum(np.maximum(-reach, least), most) * stretch * (reach > 0) + least * (reach == 0)
    high = np.minimum(np.maximum(reach, least), most) * stretch * (reach > 0) + most * (reach == 0)
    if place < 0:
        low = high = np.minimum(low, least)
    if place > 0:
        low = high = np.maximum(high, most)
    return low, high


def edge(at: Any, centre: Any, unit: Any) -> Any:
    """Put a difference in a row's own unit. No mean lies beyond 1 there."""
    return np.minimum(np.maximum((at - centre) / unit, -2.0), 2.0)


def _reach(largest: Any, deviation: Any) -> Any:
    """Return how far beyond its mean `S` lies with a chance under ERROR, by Bernstein's bound."""
    return math.sqrt(2 * _NATS) * deviation + _NATS * largest


def certain(mean: Any, deviation: Any, least: Any, most: Any) -> Any:
    """Return 1 or -1 where the sign of `S` is in no doubt, and else 0."""
    above = (least == 0) | (mean > _reach(-least, deviation))
    below = (most == 0) | (-mean > _reach(most, deviation))
    return 1 * above - 1 * below


def spacing(mean: Any, deviation: Any, least: Any, most: Any, shape: Any) -> tuple[Any, Any]:
    """Return the step in `x`, and the scale of `u`. `shape` is the total of the terms not at 0.

    A rule errs by the mass that lies a whole period of its step away. Near 0 the step is even in
    `u`, so its period must hold all of `S`. Far out it is even in `log u`, where the phase of `φ`
    can turn no faster than the shape allows, however the sizes of the terms differ.
    """
    period = np.maximum(mean + _reach(most, deviation), _reach(-least, deviation) - mean)
    step = 1 / np.sqrt(shape + 5.0)
    return step, 2 * math.pi / (period * step)


def chance(total: Any, last: Any, step: Any, shape: Any) -> Any:
    """Finish the sum of `Im φ / tanh x`, whose terms after the `last` fall geometrically.

    The result is rounded, so that the order of a sum does not show in it.
    """
    integral = (total + last / np.expm1(np.minimum(shape * step, LAST_X))) * (step / math.pi)
    return 0.5 + np.rint(np.minimum(np.maximum(integral, -0.5), 0.5) * _GRID) / _GRID


def parts(above: Any, not_below: Any) -> tuple[Any, Any, Any]:
    """Return the three probabilities, from the chances to exceed the rope's two edges."""
    not_below = np.maximum(not_below, above)
    return above, not_below - above, 1 - not_below
