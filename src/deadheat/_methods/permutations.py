"""The tails of rank statistics in small samples, where the normal law overstates them by far."""

import functools

import numpy as np

from .._base.aliases import Array
from .._engine.execution import load_kernels

_SMALLER_CLASS, _MOST_WORK = 50, 2e6
MOST_ROWS = 60
"""Of the statistics whose tails are found by splitting."""
_ORDERS, _SURVIVING, _LEAST_TAIL = 2000, 0.3, 1e-12
_MARGIN = 1.06
"""A factor on each stage's share, which outgrows the error of splitting."""
_ROUNDING = 1e-9


def small(m: int, n: int) -> bool:
    """Say whether the rank sum of `m` rows among `n` is counted exactly."""
    m = min(m, n - m)
    return m <= _SMALLER_CLASS and m * m * n <= _MOST_WORK


@functools.lru_cache(maxsize=64)
def _lower_tails(m: int, rest: int) -> Array:
    """Return the law of Mann and Whitney's U up to its middle, from its generating function."""
    mass = np.zeros(m * rest // 2 + m + 1)
    mass[0], size = 1.0, m * rest // 2 + 1
    for i in range(1, m + 1):
        steps = mass[: -(-size // i) * i].reshape(-1, i)
        steps.cumsum(axis=0, out=steps)
        mass[rest + i :] -= mass[: max(len(mass) - rest - i, 0)].copy()
        mass *= i / (rest + i)
    return mass[:size].cumsum()


def rank_sum(r: Array, m: int, n: int) -> Array:
    """Return the p-values of these correlations of untied ranks with a class of `m` rows."""
    pairs = m * (n - m)
    u = pairs / 2 - np.abs(r) * np.sqrt(pairs * (n * n - 1) / 12)
    tails: Array = _lower_tails(min(m, n - m), max(m, n - m))[(u + 0.25).clip(0).astype(np.intp)]
    return (2 * tails).clip(max=1)


@functools.lru_cache(maxsize=64)
def _split(sizes: tuple[int, ...]) -> tuple[Array, Array]:
    """Return a statistic's values and tails: Spearman's for one class, else Kruskal and Wallis's.

    Each stage keeps the orders with the largest statistics, and shuffles them above the others'.
    The seed is fixed, so the table is the same in every run.
    """
    n, rng = sum(sizes), np.random.default_rng(0)
    scores = (np.arange(n) - (n - 1) / 2) / np.sqrt(n * (n + 1) / 12)
    classes = np.repeat(np.arange(len(sizes)), sizes)
    weights = np.take(sizes, classes) ** -0.5 if len(sizes) > 1 else scores / np.sqrt(n - 1)
    ranks = rng.permuted(np.tile(scores, (_ORDERS, 1)), axis=1)
    floor, share, values, tails = -1.0, 1.0, [], []
    while True:
        found, swaps = np.empty(_ORDERS), rng.integers(0, n, (_ORDERS, 3 * n, 2), np.uint8)
        shuffle = load_kernels("shuffles").shuffle_above
        shuffle(ranks, (classes, weights), floor, swaps, np.empty(len(sizes)), found)
        ordered = np.sort(found)
        floor = float(ordered[int(_ORDERS * (1 - _SURVIVING))]) + _ROUNDING
        alive = np.flatnonzero(found > floor)
        values.append(ordered[: _ORDERS - len(alive)])
        tails.append(share * (1 - np.arange(_ORDERS - len(alive)) / _ORDERS))
        share *= _MARGIN * len(alive) / _ORDERS
        if share < _LEAST_TAIL:
            return np.concatenate(values), np.concatenate(tails)
        ranks = ranks[np.resize(alive, _ORDERS)]


def tail(statistic: Array, sizes: tuple[int, ...]) -> Array:
    """Return the p-values of untied ranks' chi-squared statistics, for classes of these sizes."""
    values, tails = _split(tuple(sorted(sizes)))
    found: Array = tails[values.searchsorted(np.minimum(statistic, values[-1]) - _ROUNDING)]
    return found
