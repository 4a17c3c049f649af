"""How alike columns are, and a greedy choice of clear columns that are not alike.

`rank_features` chooses among the 2,000 clearest columns, or `20k`. A column's merit is `-log p ·
(1 - c²)` over its mean absolute rank correlation with the chosen ones, each at least `max(0.1,
2/√n)`, where `c` is the largest.
"""

from collections.abc import Sequence

import numpy as np

from .._base.aliases import Array
from .._inputs.features import Block
from .._lanes import association as layout
from .ranks import Ranks

_UNALIKE = 0.1
"""Correlations under this, or under twice their error, count as this much."""
_FEWEST_ROWS = 2000


class Profiles:
    """Turn columns into unit vectors of what their tests saw, on at most about `most` rows."""

    def __init__(self, y: Block, most: int) -> None:
        rows = np.flatnonzero(~np.isnan(y.values[0]))
        if len(rows) > (most := max(most, _FEWEST_ROWS)):
            rows = np.sort(np.random.default_rng(0).choice(rows, most, replace=False))
        self._rows, self._target = rows, Ranks.of_numbers(y.values[:, rows]).scores[0]

    def __call__(self, block: Block, views: Array) -> Array:
        """Return `[column, row]`. A category stands for the target's mean in it."""
        from scipy.special import ndtr

        if len(self._rows) < block.values.shape[1]:
            block = Block(block.values.take(self._rows, axis=1), block.nominal)
        ranks, views = Ranks.of(block), views % layout.BETWEEN
        units = ndtr(ranks.scores.astype(np.float32)) - np.float32(0.5)
        for j in np.flatnonzero(ranks.nominal).tolist():
            codes = ranks.codes[j] + 1
            units[j] = np.bincount(codes, self._target)[codes] / np.bincount(codes)[codes]
        units[views == layout.U_SHAPE] = np.abs(units[views == layout.U_SHAPE])
        units[views == layout.MISSING] = ranks.codes[views == layout.MISSING] < 0
        units -= units.mean(axis=1, keepdims=True)
        units /= np.linalg.norm(units, axis=1, keepdims=True) + 1e-20
        result: Array = units
        return result


def choose(clarity: Array, profiles: Sequence[Array], k: int) -> tuple[Array, Array]:
    """Return up to `k` positions in order, and each one's largest likeness to one before it.

    A column's merit is its clarity over its mean likeness to the chosen ones. The mean would let a
    copy in after enough other columns, so only the share that its nearest one leaves counts.
    """
    k = min(k, len(clarity))
    chosen, likeness = np.empty(k, np.intp), np.empty(k)
    if not k:
        return chosen, likeness
    units, merit = np.concatenate(profiles), clarity.copy()
    floor = max(_UNALIKE, 2 / np.sqrt(units.shape[1]))
    total, nearest = np.zeros(len(units)), np.zeros(len(units))
    for step in range(k):
        best = chosen[step] = merit.argmax()
        likeness[step], alike = nearest[best], np.abs(units @ units[best]).clip(max=1)
        total, nearest = total + np.maximum(alike, floor), np.maximum(nearest, alike)
        merit = clarity * (1 - nearest**2) / total
        merit[chosen[: step + 1]] = -1
    return chosen, likeness
