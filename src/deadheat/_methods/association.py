"""How strongly each of many columns depends on a target: p-values, effects and their posteriors.

Every effect is on the scale of a correlation of ranks, so that one rope serves all the tests.

A trend gets 0.8 of a column's level and a U shape 0.2, and the latter is reported if its p-value
is the smaller and at most 0.05. Where half the rows tie and the others lie mostly to one side, the
rank among those others replaces the U shape. A column with gaps gives 0.2 of its level to a test
of their indicator.

The normal tail is safe if either side is free of large ties. If both have a tie of more than a
tenth of the rows, the tail comes from a saddle point. Two classes get the exact tail if the
smaller has `m ≤ 50` rows and `m²n ≤ 2,000,000`. Other rank tests of up to 60 rows get theirs by
multilevel splitting from a fixed seed. Twice the untied tail bounds a tied one.

The posteriors are normal approximations under a flat prior. A correlation is normal on Fisher's
scale, with the larger of the Bayesian bootstrap's variance and `1/(n - 3)`. For the other effects,
the root of the statistic is normal, as that of a noncentral chi-squared nearly is. Their intervals
are wider than they need be when the effect is large.

The effect of a table is `√(1 - exp(-2I))`, where `I` is the mutual information.
"""

import functools
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from statistics import NormalDist
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from .._base.aliases import Array
from .._engine.execution import load_kernels
from .._inputs.features import Block
from .._lanes import association as layout
from . import deviance, permutations
from .ranks import sorted_keys

SIDE_SHARE = 0.2
"""The part of a column's level that is spent on a second score, and on being missing."""
_CLEAR = 0.05
"""Above this p-value the first test is reported, lest noise get the larger of two effects."""
_NEARLY_ONE = 1 - 1e-12


@functools.lru_cache(maxsize=2)
def logs(rows: int) -> Array:
    """Return `k log k` and `log k!` for every count."""
    from scipy.special import gammaln, xlogy

    k = np.arange(rows + 1.0)
    return np.array([xlogy(k, k), gammaln(k + 1)])


_KINDS = "none", "trend", "class trend", "groups", "table"
_VIEWS = {layout.U_SHAPE: "U shape", layout.NONZERO: "nonzero trend"}
_PLACES = {0: "", layout.BETWEEN: " between groups", layout.WITHIN: " within groups"}


def _name(kind: int, view: int) -> str:
    place, view = view - view % layout.BETWEEN, view % layout.BETWEEN
    name = _KINDS[kind]
    if kind == layout.CONSTANT:
        return name
    if view == layout.MISSING:
        name = "missing"
    elif view:
        name = name.replace("trend", _VIEWS[view])
    return name + _PLACES[place]


class Evidence(NamedTuple):
    """One test for each column."""

    kind: Array
    view: Array
    """What the test looked for."""
    n: Array
    pvalue: Array
    df: Array
    raw: Array
    """The correlation, or a statistic that is chi-squared with `df` under independence."""
    spread: Array
    freedom: Any = np.inf
    """The degrees of freedom on which the spread rests."""

    @classmethod
    def _scored(cls, found: Array, at: int) -> "Evidence":
        from scipy.special import chdtrc, erfc

        fields = np.ascontiguousarray(found.T)
        kind, df = fields[layout.KIND].astype(np.int8), np.maximum(fields[layout.DF], 1)
        statistic, raw, spread = fields[at : at + 3]
        statistic = np.maximum(statistic, 0)
        p = erfc(np.sqrt(statistic / 2)) if df.max() == 1 else chdtrc(df, statistic)
        view = fields[layout.VIEW].astype(np.int8) * np.int8(at == layout.BEND)
        n, freedom = fields[layout.SIZE].astype(np.int64), np.full(len(p), np.inf)
        return cls(kind, view, n, p, df, raw, np.maximum(spread, 1), freedom)

    @classmethod
    def of(cls, found: Array) -> "Evidence":
        """Finish the first test of each column, from `found[column, field]`."""
        own = cls._scored(found, layout.TREND)
        if (table := own.kind == layout.TABLE).any():
            g, mean, variance, chance = found[table, layout.G : layout.LOG_CHANCE + 1].T
            df, own.spread[table] = own.df[table], 1
            own.pvalue[table] = deviance.tail(g, df, mean, variance, chance)
            own.raw[table], own.df[table] = deviance.shifted(g, df, mean, variance)
        own.pvalue[~own.tested()] = 1.0
        return own

    @classmethod
    def none(cls, count: int, rows: int = 0) -> "Evidence":
        """Return columns in which there is nothing to test."""
        found = np.zeros((count, layout.FIELDS))
        found[:, layout.SIZE] = rows
        return cls.of(found)

    @classmethod
    def joined(cls, parts: Sequence["Evidence"]) -> "Evidence":
        """Put blocks of columns together."""
        return cls(*map(np.concatenate, zip(*parts, strict=True)))

    def take(self, columns: Any) -> "Evidence":
        """Return some of the columns."""
        return Evidence(*(field[columns] for field in self))

    def put(self, columns: Any, other: "Evidence") -> None:
        """Replace some of the columns."""
        for field, values in zip(self, other, strict=True):
            field[columns] = values

    def either(self, other: "Evidence", share: float) -> "Evidence":
        """Give `other` this share of the level where both tests ran, and keep the clearer."""
        ran, other_ran = self.tested(), other.tested()
        if not other_ran.any():
            return self
        first = self.pvalue / (1 - share * other_ran)
        second = np.where(ran, other.pvalue / share, other.pvalue)
        larger = np.abs(other.raw) > np.abs(self.raw)  # Both p-values may have rounded to 0.
        clearer = (second <= _CLEAR) & ((second < first) | ((second == first) & larger))
        wins = np.flatnonzero(other_ran & (clearer | ~ran))
        both = Evidence(*(field.copy() for field in self))
        both.put(wins, other.take(wins))
        return both._replace(pvalue=np.minimum(np.minimum(first, second), 1))

    def or_bend(self, found: Array) -> "Evidence":
        """Share the level with the second scores of `found[column, field]`."""
        bend = self._scored(found, layout.BEND)
        idle = (bend.view == layout.PLAIN) | (bend.kind == layout.TABLE) | ~bend.tested()
        bend.kind[idle], bend.pvalue[idle] = layout.CONSTANT, 1.0
        return self.either(bend, SIDE_SHARE)

    def clarity(self) -> Array:
        """Return `-2 log p`, which is about the statistic, and -1 where nothing was tested.

        Where the p-value is 1 or has rounded to 0, the statistic itself tells columns apart.
        """
        signed = self.kind == layout.CORRELATION
        statistic = np.where(signed, self.raw**2 * self.n, (self.raw - self.df + 1).clip(0))
        clarity = -2 * np.log(np.maximum(self.pvalue, 1e-300)) + 1e-6 * statistic
        clarity = np.where(self.pvalue <= 1e-300, np.maximum(clarity, statistic), clarity)
        return np.where(self.tested(), clarity, -1)

    def names(self) -> Array:
        """Name the test that spoke for each column."""
        keys, places = np.unique(self.kind * np.int16(32) + self.view, return_inverse=True)
        names: Array = np.array([_name(*divmod(key, 32)) for key in keys.tolist()], object)[places]
        return names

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

    def skip(self, columns: list[int] | Array) -> None:
        """Mark these columns as not tested."""
        self.kind[columns], self.pvalue[columns] = layout.CONSTANT, 1.0

    def tested(self) -> Array:
        """Say in which columns there was something to test."""
        varies: Array = self.kind != layout.CONSTANT
        return varies

    def quantile(self, level: float) -> Array:
        """Return a quantile of each effect's posterior, or NaN where there was nothing to test."""
        from scipy.special import stdtrit

        signed, centre, sd, offset = self._normal()
        z = NormalDist().inv_cdf(level) if np.isinf(self.freedom).all() else None
        x = centre + (stdtrit(self.freedom, level) if z is None else z) * sd
        share = np.maximum(x.clip(0) ** 2 - offset, 0) / np.maximum(self.n - 1, 1)
        share = np.where(self.kind == layout.TABLE, -np.expm1(-share), np.minimum(share, 1))
        effect = np.where(signed, np.tanh(x), np.sqrt(share))
        return np.where(self.kind == layout.CONSTANT, np.nan, effect)

    def beyond(self, rope: float) -> Array:
        """Return the probability that each effect's size exceeds the rope."""
        from scipy.special import ndtr, stdtr

        law = ndtr if np.isinf(self.freedom).all() else functools.partial(stdtr, self.freedom)
        signed, centre, sd, offset = self._normal()
        share = np.where(self.kind == layout.TABLE, -np.log1p(-(rope**2)), rope**2)
        edge = np.where(signed, np.arctanh(rope), np.sqrt(share * (self.n - 1).clip(0) + offset))
        p = law((centre - edge) / sd) + signed * law((-centre - edge) / sd)
        return np.where(self.kind == layout.CONSTANT, np.nan, p)


Test: TypeAlias = Callable[[Block], Evidence]


@dataclass(frozen=True)
class WithMissing:
    """A test that also asks, of each column with gaps, whether the gaps depend on the target."""

    test: Test

    def __call__(self, block: Block) -> Evidence:
        """Test the values and the gaps."""
        found = self.test(block)
        short = np.flatnonzero(found.n < block.values.shape[1])
        gaps = np.isnan(block.values[short])
        if (gappy := gaps.any(axis=1)).any():
            other = self.test(Block(gaps[gappy].astype(np.float64), np.zeros(gappy.sum(), bool)))
            other.view[:] += layout.MISSING
            found.put(short[gappy], found.take(short[gappy]).either(other, SIDE_SHARE))
        return found


@dataclass(frozen=True)
class Marginal:
    """The tests of columns against one target, with nothing given."""

    rows: Array
    """Where the target is present."""
    target: tuple[Array, Array, int, bool]
    sizes: Array
    """Of its classes or ties."""

    @classmethod
    def of(cls, y: Block) -> "Marginal":
        """Rank the target."""
        rows = ~np.isnan(y.values[0])
        _, codes, sizes = np.unique(y.values[0, rows], return_inverse=True, return_counts=True)
        scores = ((sizes.cumsum() - sizes / 2) / len(codes))[codes]
        classes = len(sizes) if y.nominal[0] or len(sizes) == 2 else 0
        smooth = bool(sizes.max() <= layout.SMOOTH * len(codes))
        return cls(rows, (scores, codes.astype(np.int32), classes, smooth), sizes)

    def __call__(self, block: Block) -> Evidence:
        """Test a block."""
        values = block.values if self.rows.all() else block.values.compress(self.rows, axis=1)
        (count, n), (scores, codes, classes, smooth) = values.shape, self.target
        out = np.zeros((count, layout.FIELDS))
        scratch = np.empty((6, n)), np.empty((4, n), np.int32), np.empty((2, 2, layout.BINS))
        # Arrays that a cluster has sent are read-only, which would compile again.
        target = np.require(scores, None, "W"), np.require(codes, None, "W"), classes, smooth
        load_kernels("association").marginal(
            (values, sorted_keys(values), block.nominal), target, logs(n), scratch, out
        )
        trend = Evidence.of(out)
        self._count_small(values, out[:, layout.UNTIED], trend)
        return trend.or_bend(out)

    def _count_small(self, values: Array, untied: Array, trend: Evidence) -> None:
        """Give small samples the tails of their permutations.

        Breaking a side's ties at random keeps or raises a statistic at least half the time. So
        twice the untied tail bounds the tied one.
        """
        (_, codes, classes, _), n = self.target, values.shape[1]
        ranked = (trend.kind == layout.CORRELATION) | (trend.kind == layout.CLASSES)
        p, factor = trend.pvalue, np.where(untied < 1, 2, 1)
        if classes == 2:
            ones = np.full(len(p), self.sizes[1])
            ones[trend.n < n] = ~np.isnan(values[trend.n < n]) @ codes
            keys = np.where(ranked & ((trend.n == n) | (p < _CLEAR)), trend.n * n + ones, 0)
            for rows, m in (divmod(key, n) for key in np.unique(keys).tolist() if key):
                if permutations.small(m, rows):
                    own = keys == rows * n + m
                    exact = permutations.rank_sum(trend.raw[own] * np.sqrt(untied[own]), m, rows)
                    p[own] = np.where(untied[own] < 1, np.minimum(p[own], 2 * exact), exact)
        elif n <= permutations.MOST_ROWS and (own := ranked & (trend.n == n) & (p < _CLEAR)).any():
            statistic, sizes = trend.raw * untied, tuple(self.sizes.tolist())
            if not classes:
                left = 1 - (self.sizes**3 - self.sizes).sum() / (n**3 - n)
                statistic, sizes = statistic * trend.raw * left * (n - 1), (n,)
                factor *= 1 + (left < 1)
            p[own] = np.minimum(p[own], factor[own] * permutations.tail(statistic[own], sizes))
