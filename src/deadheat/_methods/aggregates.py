"""Aggregates of weighted scores, and intervals from their draws."""

import numpy as np

from .._base.aliases import Array
from .._engine import costs
from .._engine.blocks import spans

LEVEL = 0.95
_TAIL = (1 - LEVEL) / 2
_LEAST_FOR_SKEW = 3
_LEAST_SPREAD = 0.3
"""Below this deviation of the logarithms, a lognormal is as good as normal."""
_LEAST_LANES = 128
"""With this many draws, adding row to row is quicker than `cumsum`."""


def interquartile_means(ascending: Array, order: Array, weights: Array) -> Array:
    """Average the middle half of the weight. `weights[order[k], draw]` is that of `ascending[k]`.

    A draw's weights sum to 1. Each end loses `(n // 4) / n`, as in SciPy's `trim_mean`.
    """
    n, middle = len(order), ascending[len(order) // 2]
    cut, kept = n // 4 / n, 1 - 2 * (n // 4) / n
    if weights.shape[1] < _LEAST_LANES:
        sums = weights[order].cumsum(axis=0) - cut
    else:
        sums, last = np.empty((n, weights.shape[1]), weights.dtype), 0 * weights[0] - cut
        for row, k in zip(sums, order.tolist(), strict=True):
            last = np.add(last, weights[k], row)
    # By parts, each gap between neighbours counts by the kept weight on its far side of the middle.
    sums.clip(0, kept, out=sums)
    sums[n // 2 :] -= kept
    gaps = np.diff(ascending)
    unit = gaps.max(initial=0) or 1.0
    means: Array = middle - unit / kept * ((gaps / unit).astype(sums.dtype) @ sums[:-1])
    return means


def widening(n: Array, df: Array) -> Array:
    """Return what stretches the Bayesian bootstrap of `n` values to Student's interval."""
    from scipy.special import ndtri, stdtrit

    n = np.where(n > 1, n, np.nan)
    df = np.maximum(df, 1)
    factor: Array = stdtrit(df, 1 - _TAIL) / ndtri(1 - _TAIL) * np.sqrt((n + 1) / (n - 1))
    return factor


def _quantiles(rows: Array, share: float) -> Array:
    """Return each row's nearest order statistic. A row of NaN gives NaN."""
    at, copy = round(share * (rows.shape[1] - 1)), rows.copy(order="C")
    copy.partition(at)
    return copy[:, at]


def ends(low: Array, high: Array) -> tuple[Array, Array]:
    """Return the lower end from one set of `[draw, algorithm]`, and the upper from another."""
    return _quantiles(low.T, _TAIL), _quantiles(high.T, 1 - _TAIL)


def skewed_reach(values: Array, n: float) -> float:
    """Return the upper end for the mean of values that look lognormal, or else minus infinity.

    Such a mean rests on values too rare to have been seen, which no weights on the others can
    show. This is Zou and Donner's interval, for values that are worth `n` observations.
    """
    from scipy.special import chdtri, stdtrit

    if n < _LEAST_FOR_SKEW or values.min() <= 0 or np.std(logs := np.log(values)) < _LEAST_SPREAD:
        return -np.inf
    plain, logged = (
        np.mean(((v - v.mean()) / v.std()) ** 3) for v in (values / values.max(), logs)
    )
    if plain <= abs(logged) / 2:
        return -np.inf
    variance = logs.var() * n / (n - 1)
    of_centre = stdtrit(n - 1, 1 - _TAIL) * np.sqrt(variance / n)
    of_spread = variance / 2 * ((n - 1) / chdtri(n - 1, 1 - _TAIL) - 1)
    return float(np.exp(min(logs.mean() + variance / 2 + np.hypot(of_centre, of_spread), 700)))


def is_sure(leads: Array, variances: Array, n: Array | float, rivals: int) -> Array:
    """Say which leads, worth `n` observations, are sure if so many rivals share the level equally.

    A lead counts towards its own variance, as it does if the two are equal, so that a few wins in
    a row prove nothing.
    """
    from scipy.special import ndtri

    critical = ndtri(_TAIL / max(rivals, 1)) ** 2
    sure: Array = leads**2 * (n - 1 - critical) > critical * (n + 1) * variances + 1e-24
    return sure


def places(point: Array, root: Array, own: Array, n: float) -> tuple[Array, Array]:
    """Return the best and the worst place that each algorithm may hold. Greater is better.

    The errors of `point` have the covariance `root @ root.T`, with `own` added on its diagonal, and
    are worth `n` observations.
    """
    m = len(point)
    root = root - root.mean(axis=0)
    variances, found = (root**2).sum(axis=1) + own, np.empty((2, m), np.int64)
    for part in spans(m, costs.SORTED_VALUES // m):
        leads = point - point[part, None]
        spread = (variances + variances[part, None] - 2 * root[part] @ root.T).clip(0)
        sure = is_sure(leads, spread, n, m - 1)
        found[:, part] = 1 + (sure & (leads > 0)).sum(axis=1), m - (sure & (leads < 0)).sum(axis=1)
    return found[0], found[1]
