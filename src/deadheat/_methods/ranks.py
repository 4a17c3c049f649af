"""Columns as ranks and as normal scores."""

import functools
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from .._base.aliases import Array
from .._engine.execution import load_kernels
from .._inputs.features import Block
from .._lanes import association as layout

FEW = 8
"""A column of numbers with at most this many values is discrete."""
_MOST_INDICATORS = 64
"""Of a column that is tested. Its rarer categories are merged, which costs only power."""


def packed(values: Array, starts: Array) -> Array:
    """Return the keys of `_kernels.order` for the columns that lie between `starts`, unsorted."""
    keys = np.empty(values.shape, np.int64)
    load_kernels("order").pack(values.reshape(-1).view(np.int64), starts, keys.reshape(-1))
    return keys


def sorted_keys(values: Array) -> Array:
    """Return the sorted keys of each row."""
    keys = packed(values, np.arange(len(values) + 1) * values.shape[1])
    keys.sort(axis=1)
    return keys


@functools.lru_cache(maxsize=2)
def _quantiles(n: int) -> Array:
    from scipy.special import ndtri

    result: Array = ndtri((np.arange(2 * n + 1) + 1) / (2 * n + 2))
    return result


class Ranks(NamedTuple):
    """Columns as dense ranks, which are -1 where missing, and as normal scores."""

    codes: Array
    scores: Array
    levels: Array
    nominal: Array
    values: Array = np.empty((0, 0))

    @classmethod
    def of(cls, block: Block) -> "Ranks":
        """Rank a block."""
        values, (count, n) = block.values, block.values.shape
        out = np.empty((count, n), np.int32), np.empty((count, n)), np.empty(count, np.int32)
        keys, ends = sorted_keys(values), np.empty(n, np.int32)
        load_kernels("association").rank(values, keys, _quantiles(n), ends, out)
        return cls(*out, block.nominal & (out[2] > 2), values)

    @classmethod
    def of_numbers(cls, values: Array) -> "Ranks":
        """Rank each row of an array."""
        return cls.of(Block(np.ascontiguousarray(values), np.zeros(len(values), bool)))

    def take(self, columns: Sequence[int] | Array) -> "Ranks":
        """Return some of the columns."""
        return Ranks(*(part[np.asarray(columns, np.intp)] for part in self))

    def within(self, rows: Array) -> "Ranks":
        """Return the rows that this mask keeps."""
        if rows.all():
            return self
        return Ranks(*(part.compress(rows, 1) if part.ndim == 2 else part for part in self))

    def discrete(self) -> Array:
        """Say which columns can be counted in a table."""
        result: Array = self.nominal | (self.levels <= FEW)
        return result

    def terms(self, column: int, every: bool = False) -> Array:
        """Return a column's scores, or an indicator of each category but the commonest."""
        if not self.nominal[column]:
            return self.scores[column : column + 1]
        sizes = np.bincount(self.codes[column])
        kept = np.argsort(-sizes, kind="stable")[: min(np.count_nonzero(sizes), _MOST_INDICATORS)]
        result: Array = (self.codes[column] == kept[not every :, None]).astype(np.float64)
        return result

    def bends(self) -> tuple[Array, Array]:
        """Return each column's second score and its view, as the plain screen chooses them."""
        bends, n = np.abs(self.scores), self.scores.shape[1]
        views = np.where(self.nominal | (self.levels < 3), layout.PLAIN, layout.U_SHAPE)
        tied = np.flatnonzero((views > 0) & (2 * (self.levels - 1) <= n))
        away = self.scores[tied] - np.median(self.scores[tied], axis=1, keepdims=True)
        above, below = (away > 0).sum(axis=1), (away < 0).sum(axis=1)
        others = above + below
        own = (2 * others <= n) & (np.maximum(above, below) >= layout.ONE_SIDE * others)
        mean = away[own].sum(axis=1) / np.maximum(others[own], 1)
        bends[tied[own]] = away[own] - mean[:, None] * (away[own] != 0)
        views[tied[own]] = layout.NONZERO
        return bends, views
