"""Allow for many tests: by their false discovery rate, or by the chance of any false one."""

from collections.abc import Callable

import numpy as np

from .._base.aliases import Array

_PRECISION = 2e-4
_MOST_HALVINGS = 32


def qvalues(pvalues: Array, tested: Array | None = None) -> Array:
    """Return Benjamini and Hochberg's adjusted p-values among the `tested`, and 1 elsewhere.

    The least is Simes's pooled p-value.
    """
    rows = np.arange(len(pvalues)) if tested is None else np.flatnonzero(tested)
    order, out = rows[pvalues[rows].argsort()], np.ones(len(pvalues))
    scaled = pvalues[order] * len(order) / np.arange(1, len(order) + 1)
    out[order] = np.minimum.accumulate(scaled[::-1])[::-1].clip(max=1)
    return out


def _steps(tails: Array, level: float, left: Array, groups: Array) -> Array:
    """Take Holm's steps in each group, of whose family `left` hypotheses still stand."""
    order = np.lexsort((tails, groups))
    first = np.searchsorted(groups[order], groups[order])
    stops = ~(tails[order] * (left[order] - np.arange(len(order)) + first) <= level)
    so_far, rejected = stops.cumsum(), np.empty(len(order), bool)
    rejected[order] = so_far == (so_far - stops)[first]
    return rejected


def holm(tails: Array, level: float, family: int) -> Array:
    """Say which of these p-values Holm's steps reject. The rest of the `family` stands."""
    return _steps(tails, level, np.full(len(tails), family), np.zeros(len(tails)))


def holm_reach(
    tails: Callable[[Array, Array], Array], level: float, widest: float, wanted: Array
) -> Array:
    """Return the widest rope at which Holm's steps reject each `wanted` hypothesis of a family.

    `tails(rows, ropes)` grow with the rope. So a hypothesis that falls at a wider rope has fallen
    at a narrower one, and one bisection needs only those whose answers share a bracket.
    """
    count = len(wanted)
    low, high, left = np.zeros(count), np.full(count, widest), np.full(count, count)
    ever = holm(tails(np.arange(count), low), level, count)
    for _ in range(_MOST_HALVINGS):
        rough = ever & (high - low > _PRECISION * high)
        if not (rows := np.flatnonzero(rough & np.isin(low, low[rough & wanted]))).size:
            break
        middle, groups = (low[rows] + high[rows]) / 2, np.unique(low[rows], return_inverse=True)[1]
        fallen = _steps(tails(rows, middle), level, left[rows], groups)
        low[rows[fallen]], high[rows[~fallen]] = middle[fallen], middle[~fallen]
        left[rows[~fallen]] -= np.bincount(groups, fallen).astype(np.int64)[groups[~fallen]]
    return np.where(ever, low, -np.inf)
