"""Whether columns depend on a target once other columns are known.

Columns with few values, in strata that are not too many, get the G-test of `deviance`. Otherwise
the normal scores of both sides are regressed on splines of what is given, and the test is of the
mean product of their residuals. Its variance is the larger of that under permutation and the
products' own, so it holds if either regression is right, and whatever the spread depends on.

A column is discrete if it is categorical or has at most 8 values. If all the columns of a test are
discrete, and the given ones have at most `n/4` combinations, the test is the corrected G-test.
`ConditionalTest` allows `16n` combinations, and shares the level evenly with Cochran, Mantel and
Haenszel's test, which pools the strata.

Otherwise a categorical side becomes indicators of its 64 commonest categories. The terms are every
given category, and linear splines of each given number, of the products of up to three, and of the
target's fit. Where that explains half of a side, a straight fit of its values or their logarithms
is taken if it orders the rows as well.
"""

import math
from collections.abc import Sequence

import numpy as np

from .._base.aliases import Array
from .._engine.execution import load_kernels
from .._inputs.features import Block
from .._lanes import association as layout
from .association import Evidence, logs
from .clustered import Clustered
from .design import ROUNDING, inverse_root
from .ranks import Ranks
from .regression import Regression, squares

_ROWS_A_STRATUM = 4
_MOST_CELLS = 2**20


def countable(levels: Sequence[int], rows: int) -> bool:
    """Say whether the last two of these discrete columns suit a table within the others' strata."""
    strata = math.prod(levels[:-2])
    roomy = strata == 1 or 0 < strata * _ROWS_A_STRATUM <= rows
    return roomy and 0 < strata * levels[-2] * levels[-1] <= _MOST_CELLS


def count(codes: Array, levels: Array, which: Sequence[int], cells: int) -> tuple[Array, Array]:
    """Return the G-test of the last two of `which` given the others, and the flat counts."""
    n, out = codes.shape[1], np.zeros(layout.FIELDS + levels[which[-1]])
    scratch = np.empty(n + 2 * cells + 1, np.int32)
    load_kernels("contingency").stratified(codes, levels, np.array(which), logs(n), scratch, out)
    return out[: layout.FIELDS], scratch[n : n + cells]


def _orthonormal(rows: Array) -> Array:
    """Return orthonormal rows that span these, without the directions that rounding made."""
    result: Array = inverse_root(rows @ rows.T, np.full(len(rows), rows.shape[1])).T @ rows
    return result


class Residuals:
    """What a regression on the given columns leaves of the target, all without missing values."""

    def __init__(self, y: Ranks, given: Ranks, guide: Array | None = None) -> None:
        guides = y.terms(0)[:4]
        guides = guides if guide is None else np.vstack([guides, guide])
        self.regression, self.classes = Regression(given, guides), bool(y.nominal[0])
        self.n, self.free = self.regression.n, self.regression.design.free
        self.target = _orthonormal(self.regression.target(y)[1])
        self._weights = (self.target**2 * self.regression.design.inflation).T

    def _products(self, units: Array) -> tuple[Array, Array]:
        """Return the correlations of unit residuals with the target's, and their variances."""
        return units @ self.target.T, np.maximum((units * units) @ self._weights, 1 / self.free)

    def _unit(self, residuals: Array) -> Array:
        """Scale each row to length 1, or to 0 if nothing is left of it. Say which are left."""
        total = squares(residuals)
        left: Array = total > ROUNDING * self.n
        residuals *= (left / np.sqrt(np.where(left, total, 1)))[:, None]
        return left

    def _write(self, units: Array, out: Array) -> None:
        r, variance = self._products(units)
        statistic, raw = (r * r / variance).sum(axis=1), (r * r).sum(axis=1) * self.free
        out[:, layout.STATISTIC] = statistic
        out[:, layout.RAW] = raw if self.classes else r[:, 0]
        # Normal data with this correlation would raise the products' variance by `1 + 2r²`.
        spread = variance * self.n / (1 + 2 * r * r)
        out[:, layout.SPREAD] = spread.max(axis=1)

    def _first(self, x: Ranks) -> tuple[Array, Array]:
        """Return `[column, field]` with each column's first test, and the scores that are left."""
        out, (_, left, views) = np.zeros((len(x.levels), layout.FIELDS)), self.regression.scores(x)
        kind = layout.CLASSES if self.classes else layout.CORRELATION
        out[:, layout.KIND], out[:, layout.DF] = self._unit(left[0]) * kind, len(self.target)
        out[:, layout.SIZE], out[:, layout.VIEW] = self.n, views
        self._write(left[0], out[:, layout.TREND :])
        for j in np.flatnonzero(x.nominal).tolist():
            r, variance = self._products(_orthonormal(self.regression.design.less(x.terms(j))))
            statistic, raw = (r * r / variance).sum(), (r * r).sum() * self.free
            out[j, layout.KIND], out[j, layout.DF] = layout.GROUPS * bool(r.size), r.size
            out[j, layout.TREND : layout.BEND] = statistic, raw, raw / max(statistic, 1)
        return out, left

    def test(self, x: Ranks, bends: bool = True) -> Evidence:
        """Test columns that have no gaps."""
        found = Evidence.none(len(x.levels), self.n)
        if len(self.target) and self.free >= 3:
            out, (trend, bend) = self._first(x)
            found = Evidence.of(out)
            if bends:
                bend -= np.einsum("ij,ij->i", bend, trend)[:, None] * trend
                out[~self._unit(bend), layout.VIEW] = layout.PLAIN
                self._write(bend, out[:, layout.BEND :])
                found = found.or_bend(out)
        if 2 * self.free > self.n:
            found.view[~found.tested()] = layout.DETERMINED
        return found


class Conditional:
    """The tests of columns against one target, with the same columns given and the same groups."""

    def __init__(self, y: Block, given: Block, groups: Array | None = None) -> None:
        self.rows = ~(np.isnan(y.values[0]) | np.isnan(given.values).any(axis=0))
        self.y, self.given = (Ranks.of(self._kept(each)) for each in (y, given))
        self.groups = None if groups is None else groups[self.rows]
        self.whole = self._fitted(np.ones(self.rows.sum(), bool))

    def _kept(self, block: Block) -> Block:
        if self.rows.all():
            return block
        return Block(block.values.compress(self.rows, axis=1), block.nominal)

    def _fitted(self, rows: Array) -> Residuals | Clustered | None:
        if rows.sum() < 4:
            return None
        y, given = self.y.within(rows), self.given.within(rows)
        return (
            Residuals(y, given) if self.groups is None else Clustered(y, given, self.groups[rows])
        )

    def __call__(self, block: Block) -> Evidence:
        """Test a block."""
        out = np.zeros((len(block.values), layout.FIELDS))
        if self.whole is None:
            return Evidence.of(out)
        x, y, given = Ranks.of(self._kept(block)), self.y, self.given
        waiting, n = np.ones(len(out), bool), x.codes.shape[1]
        if self.groups is None and y.discrete().all() and given.discrete().all():
            codes = np.vstack([given.codes, y.codes, y.codes])
            for j in np.flatnonzero(x.discrete()).tolist():
                levels = [*given.levels.tolist(), int(y.levels[0]), int(x.levels[j])]
                if countable(levels, n):
                    codes[-1], waiting[j] = x.codes[j], False
                    sizes = np.array(levels, np.int32)
                    out[j] = count(codes, sizes, range(len(levels)), math.prod(levels))[0]
        found, whole = Evidence.of(out), waiting & (x.codes.min(axis=1) >= 0)
        if whole.any():
            found.put(whole, self.whole.test(x if whole.all() else x.take(np.flatnonzero(whole))))
        for j in np.flatnonzero(waiting & ~whole).tolist():
            rows = x.codes[j] >= 0
            found.n[j] = rows.sum()
            if fitted := self._fitted(rows):
                found.put([j], fitted.test(x.take([j]).within(rows)))
        return found
