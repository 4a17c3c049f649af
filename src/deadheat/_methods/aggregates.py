"""Aggregates of weighted scores, and intervals from their draws."""

import numpy as np

from .._base.aliases import Array
from .._engine import costs
from .._engine.blocks import spans

LEVEL = 0.95
_TAIL = (1 - LEVEL) / 2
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


def places(point: Array, root: Array, own: Array, n: float) -> tuple[Array, Array]:
    """Return the best and the worst place that each algorithm may hold. Greater is better.

    The errors of `point` have the covariance `root @ root.T`, with `own` added on its diagonal, and
    are worth `n` observations. An algorithm's rivals share its level equally. A lead counts towards
    its own variance, as it does if the two are equal, so that a few wins in a row prove nothing.
    """
    from scipy.special import ndtri

    m = len(point)
    critical = ndtri(_TAIL / max(m - 1, 1)) ** 2
    root = root - root.mean(axis=0)
    variances, found = (root**2).sum(axis=1) + own, np.empty((2, m), np.int64)
    for part in spans(m, costs.SORTED_VALUES // m):
        leads = point - point[part, None]
        spread = (variances + variances[part, None] - 2 * root[part] @ root.T).clip(0)
        sure = leads**2 * (n - 1 - critical) > critical * (n + 1) * spread + 1e-24
        found[:, part] = 1 + (sure & (leads > 0)).sum(axis=1), m - (sure & (leads < 0)).sum(axis=1)
    return found[0], found[1]
