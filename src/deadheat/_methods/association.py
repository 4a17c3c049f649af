"""How strongly each of many columns depends on a target: p-values, effects and their posteriors.

Every effect is on the scale of a correlation of ranks, so that one rope serves all the tests.
"""

import functools
from dataclasses import dataclass
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from .._base.aliases import Array
from .._engine.execution import load_kernels
from .._inputs.features import Block
from .._lanes import association as layout
from . import deviance

_BEND_SHARE = 0.2
"""The part of a column's level that is spent on a U shape."""
_CLEAR_BEND = 0.05
"""Above this p-value the trend is reported, lest noise get the larger of two effects."""
_NEARLY_ONE = 1 - 1e-12


@functools.lru_cache(maxsize=2)
def logs(rows: int) -> Array:
    """Return `k log k` and `log k!` for every count."""
    from scipy.special import gammaln, xlogy

    k = np.arange(rows + 1.0)
    return np.array([xlogy(k, k), gammaln(k + 1)])


FIELDS = layout.FIELDS
"""The numbers that a test writes for each column."""


class Evidence(NamedTuple):
    """One test for each column."""

    kind: Array
    bent: Array
    """Where the U shape was clearer than the trend."""
    n: Array
    pvalue: Array
    df: Array
    raw: Array
    """The correlation, or a statistic that is chi-squared with `df` under independence."""
    spread: Array

    @classmethod
    def of(cls, found: Array) -> "Evidence":
        """Finish the tests from `found[column, field]`."""
        from scipy.special import chdtrc

        fields = found.T
        kind, df = fields[layout.KIND].astype(np.int8), np.maximum(fields[layout.DF], 1)
        trend, bend = fields[layout.TREND : layout.BEND], fields[layout.BEND :]
        table, tested = kind == layout.TABLE, kind != layout.CONSTANT
        both = tested & ~table & (bend[layout.STATISTIC] >= 0)
        straight, curved = (chdtrc(df, each[layout.STATISTIC].clip(0)) for each in (trend, bend))
        straight, curved = straight / (1 - _BEND_SHARE * both), curved / _BEND_SHARE
        larger = bend[layout.STATISTIC] > trend[layout.STATISTIC]
        bent = both & larger & (curved <= straight)
        p = np.where(tested, np.minimum(np.where(bent, curved, straight), 1), 1.0)
        bent &= p <= _CLEAR_BEND
        _, raw, spread = np.where(bent, bend, trend)
        if table.any():
            g, mean, variance, chance = fields[layout.G : layout.LOG_CHANCE + 1, table]
            p[table], spread[table] = deviance.tail(g, df[table], mean, variance, chance), 1
            raw[table], df[table] = deviance.shifted(g, df[table], mean, variance)
        n = fields[layout.SIZE].astype(np.int64)
        return cls(kind, bent, n, p, df, raw, np.maximum(spread, 1))

    def _normal(self) -> tuple[Array, Array, Array, Array]:
        """Return which effects have a sign, and a scale on which each posterior is normal.

        That is Fisher's for a correlation, and else Sankaran's root of a noncentral chi-squared.
        """
        signed, offset = self.kind == layout.CORRELATION, (self.df - 1) / 2
        centre = np.where(
            signed,
            np.arctanh(self.raw.clip(-_NEARLY_ONE, _NEARLY_ONE)),
            np.sqrt(np.maximum(self.raw - offset, 0)),
        )
        sd = np.sqrt(self.spread / np.where(signed, np.maximum(self.n - 3, 1e-6), 1))
        return signed, centre, sd, offset

    def skip(self, columns: list[int]) -> None:
        """Mark these columns as not tested."""
        self.kind[columns], self.pvalue[columns] = layout.CONSTANT, 1.0

    def tested(self) -> Array:
        """Say in which columns there was something to test."""
        varies: Array = self.kind != layout.CONSTANT
        return varies

    def quantile(self, level: float) -> Array:
        """Return a quantile of each effect's posterior, or NaN where there was nothing to test."""
        signed, centre, sd, offset = self._normal()
        x = centre + NormalDist().inv_cdf(level) * sd
        share = np.maximum(x.clip(0) ** 2 - offset, 0) / np.maximum(self.n - 1, 1)
        share = np.where(self.kind == layout.TABLE, -np.expm1(-share), np.minimum(share, 1))
        effect = np.where(signed, np.tanh(x), np.sqrt(share))
        return np.where(self.kind == layout.CONSTANT, np.nan, effect)

    def beyond(self, rope: float) -> Array:
        """Return the probability that each effect's size exceeds the rope."""
        from scipy.special import ndtr

        signed, centre, sd, offset = self._normal()
        share = np.where(self.kind == layout.TABLE, -np.log1p(-(rope**2)), rope**2)
        edge = np.where(signed, np.arctanh(rope), np.sqrt(share * (self.n - 1).clip(0) + offset))
        p = ndtr((centre - edge) / sd) + signed * ndtr((-centre - edge) / sd)
        return np.where(self.kind == layout.CONSTANT, np.nan, p)


@dataclass(frozen=True)
class Marginal:
    """The tests of columns against one target, with nothing given."""

    rows: Array
    """Where the target is present."""
    target: tuple[Array, Array, int, bool]

    @classmethod
    def of(cls, y: Block) -> "Marginal":
        """Rank the target."""
        rows = ~np.isnan(y.values[0])
        _, codes, sizes = np.unique(y.values[0, rows], return_inverse=True, return_counts=True)
        scores = ((sizes.cumsum() - sizes / 2) / len(codes))[codes]
        classes = len(sizes) if y.nominal[0] or len(sizes) == 2 else 0
        smooth = bool(sizes.max() <= layout.SMOOTH * len(codes))
        return cls(rows, (scores, codes.astype(np.int32), classes, smooth))

    def __call__(self, block: Block) -> Array:
        """Return `[column, field]`."""
        values = block.values if self.rows.all() else block.values.compress(self.rows, axis=1)
        (count, n), (scores, codes, classes, smooth) = values.shape, self.target
        out = np.zeros((count, layout.FIELDS))
        scratch = np.empty((4, n)), np.empty((4, n), np.int32), np.empty((2, 2, layout.BINS))
        # Arrays that a cluster has sent are read-only, which would compile again.
        target = np.require(scores, None, "W"), np.require(codes, None, "W"), classes, smooth
        load_kernels("association").marginal(
            (values, order_of(values), block.nominal), target, logs(n), scratch, out
        )
        return out


def order_of(values: Array) -> Array:
    """Return the order of each row, with NaNs last."""
    gaps = np.isnan(values)
    # NumPy's vectorised sort gives way to a slow one at the first NaN.
    if gaps.any() and not np.isposinf(values).any():
        values = np.where(gaps, np.inf, values)
    return values.argsort(axis=1)
