"""Tests whose units are groups of rows, such as the cells of a donor.

A target may vary between the groups, within them, or both. The first is a regression of the groups'
means. The second asks whether the groups' own slopes agree on a sign. No variance is taken below
that of independent rows, which keeps sparse columns safe.

The two tests share the level as the target's variance is shared. One is a t-test of the groups'
own slopes, in which no group outweighs the median one. The other regresses the groups' mean scores
on the target's, with the larger of the pooled and the robust variance, and looks for a U shape
from 12 groups up. Where the groups do not overlap, the p-value is held near the least that their
order allows.
"""

from typing import NamedTuple

import numpy as np

from .._base.aliases import Array
from .._lanes import association as layout
from .association import SIDE_SHARE, Evidence
from .design import ROUNDING, Design, Terms, averaging
from .ranks import Ranks
from .regression import Regression, squares

FEWEST = 6
_FEWEST_FOR_A_BEND = 12
"""Among fewer groups, two that lie at opposite ends look like a U shape too often."""
_LEAST_SHARE = 0.1
_OF_THE_GROUP = 0.75
"""A given column is a covariate of the groups if they account for this share of it."""


class Slopes(NamedTuple):
    """The slopes `[column, term]` on a target's terms. An infinite variance means no test."""

    slope: Array
    variance: Array
    freedom: Array
    pvalue: Array

    @classmethod
    def tested(cls, slope: Array, variance: Array, freedom: Array, possible: Array) -> "Slopes":
        """Add Student's p-values."""
        from scipy.special import stdtr

        variance = np.where(possible & (variance > 0), variance, np.inf)
        freedom = np.broadcast_to(np.maximum(freedom, 1), slope.shape)
        return cls(slope, variance, freedom, 2 * stdtr(freedom, -np.abs(slope) / np.sqrt(variance)))


def within(products: Array, own: Array, target: Array, sizes: Array) -> Slopes:
    """Pool `products[column, term, group]`, given each side's sums of squares in each group.

    No group weighs more than the median one, so that a large one cannot speak for all.
    """
    varies = target > ROUNDING
    cap = np.array(
        [np.median(row[row > ROUNDING]) if row.max() > ROUNDING else 1 for row in target]
    )
    weights = varies * np.minimum(1, cap[:, None] / np.where(varies, target, 1))
    whole = np.maximum((weights * target).sum(axis=1), ROUNDING)
    shares = weights * target / whole[:, None]
    parts = products * (weights / whole[:, None])
    slope = parts.sum(axis=2)
    parts -= slope[..., None] * shares
    scatter = np.einsum("ijk,ijk,jk->ij", parts, parts, 1 / np.maximum(1 - shares, ROUNDING))
    shuffled = own @ (weights * shares / whole[:, None] / np.maximum(sizes - 1, 1)).T
    freedom = 1 / np.maximum(squares(shares), ROUNDING) - 1
    possible = (varies.sum(axis=1) > 1) & (own.sum(axis=1, keepdims=True) > ROUNDING)
    return Slopes.tested(slope, np.maximum(scatter, shuffled), freedom, possible)


def between(means: Array, target: Array, noise: Array, sizes: Array, free: int) -> Slopes:
    """Regress `means[column, group]` on `target[term, group]`, both with `free` degrees of freedom.

    `noise` is each column's variance within the groups. Where like groups stand further apart than
    that, their ranks tell only their order, so the p-value nears the least that an order can give.
    A column that is constant in each group may be far from normal, and is held to the score test.
    """
    from scipy.special import binom, erfc

    count, length = len(sizes), np.sqrt(np.maximum(squares(target), ROUNDING))
    unit, total = target / length[:, None], squares(means)[:, None]
    slope = means @ unit.T
    pooled = (total - slope**2) / max(free - 1, 1)
    room = free / count - unit**2
    weights = unit**2 / np.maximum(room, 1 / count)
    robust = means**2 @ weights.T - 2 * slope * (means @ (weights * unit).T)
    robust += slope**2 * (weights * unit**2).sum(axis=1)
    shuffled = noise[:, None] * (unit**2 @ (1 / sizes))
    variance = np.maximum(np.maximum(pooled, robust), np.maximum(shuffled, ROUNDING * total))
    # One group that stands alone cannot be told from its own whims.
    possible = (squares(target) > ROUNDING) & (room.min(axis=1) > ROUNDING) & (free > 1)
    possible = possible & (total + noise[:, None] > ROUNDING)
    found = Slopes.tested(slope / length, variance / length**2, np.array(free - 1), possible)
    least = 2 / binom(count, (unit > 0).sum(axis=1))
    apart = (pooled / (noise[:, None] + ROUNDING) - (1 / sizes).mean()).clip(0, 1) ** 3
    fixed = noise <= ROUNDING
    floor = np.where(fixed[:, None], 1, apart) * least
    score = erfc(np.sqrt(slope[fixed] ** 2 / np.maximum(total[fixed], ROUNDING) * free / 2))
    floor[fixed] = np.maximum(floor[fixed], score)
    np.maximum(found.pvalue, floor.clip(max=1), out=found.pvalue)
    return found


def _covariates(given: Ranks, groups: Terms) -> list[Terms]:
    """Return the terms of the given columns that describe the groups more than the rows."""
    average, terms = averaging(groups), []
    for codes, scores, discrete in zip(given.codes, given.scores, given.discrete(), strict=True):
        if discrete:
            cells = groups.crossed(Terms.factor(codes))
            order = np.bincount(cells.cell)[cells.cell].argsort()
            usual = np.empty(groups.width, np.int32)
            usual[groups.cell[order]] = codes[order]
            if (usual[groups.cell] == codes).mean() >= _OF_THE_GROUP:
                terms.append(Terms.factor(usual))
        else:
            means = (average @ scores).round(9)
            if means[groups.cell].var() >= _OF_THE_GROUP * scores.var():
                terms.append(Terms.line(means))
    return terms


class Clustered:
    """The tests of columns against one target in rows that come in groups, without gaps."""

    def __init__(self, y: Ranks, given: Ranks, codes: Array) -> None:
        from scipy.sparse import vstack

        groups = self._groups = Terms.factor(codes)
        self._sizes, self._average = np.bincount(groups.cell), averaging(groups)
        self._regression = Regression(given, y.terms(0)[:4], groups)
        terms, left = self._regression.target(y, every=True)
        self._sums = self._average * self._sizes[:, None]
        self._products = vstack([self._sums * row for row in left], "csr")
        self._inside = left**2 @ self._sums.T
        self._across = Design(_covariates(given, groups), None, groups.width)
        self._outside = self._across.less(self._means(terms)[0])
        inside, outside = self._inside.sum(), (self._outside**2 @ self._sizes).sum()
        self._share = np.clip(
            inside / (inside + outside + ROUNDING), _LEAST_SHARE, 1 - _LEAST_SHARE
        )
        self._kind = layout.CLASSES if y.nominal[0] else layout.CORRELATION

    def _means(self, scores: Array) -> tuple[Array, Array]:
        """Return the groups' means, less the effects of what is given, and the rows' variance."""
        adjusted = self._regression.additive.adjusted(scores)
        return adjusted @ self._average.T, adjusted.var(axis=1)

    def _evidence(self, found: Slopes, scale: Array, view: int, together: bool) -> Evidence:
        """Keep each column's clearest term, or the clearest of all, at Bonferroni's level.

        `scale` turns a slope into a correlation.
        """
        shape = (1 if together else len(scale), -1)
        slope, variance, freedom, p, scale = (each.reshape(shape) for each in (*found, scale))
        count, n = np.isfinite(variance).sum(axis=1), len(self._groups.cell)
        at = np.arange(len(p)), np.where(np.isfinite(variance), p, 2).argmin(axis=1)
        r = (slope * scale)[at].clip(-1, 1)
        spread = np.where(count, variance[at], 0) * scale[at] ** 2 * n
        kind, out = layout.GROUPS if together else self._kind, Evidence.none(len(p), n)
        out.kind[count > 0], out.view[:], out.freedom[:] = kind, view, freedom[at]
        out.pvalue[count > 0] = np.minimum(p[at] * count, 1)[count > 0]
        signed = kind == layout.CORRELATION
        out.raw[:] = r if signed else r * r * (n - 1)
        out.spread[:] = np.maximum(spread / np.maximum(1 - r * r * signed, 0.01) ** 2, 1)
        return out

    def _test(
        self, scores: Array, left: Array, together: bool = False, fewest: int = FEWEST
    ) -> Evidence:
        sizes, free = self._sizes, max(self._regression.design.free, 1)
        own = left**2 @ self._sums.T
        products = (left @ self._products.T).reshape(len(left), *self._inside.shape)
        total, (means, variance) = own.sum(axis=1), self._means(scores)
        scale = np.sqrt(self._inside.sum(axis=1) / (total[:, None] + ROUNDING))
        found = within(products, own, self._inside, sizes)
        inside = self._evidence(found, scale, layout.WITHIN, together)
        if len(sizes) < fewest:
            return inside
        means = self._across.less(means)
        found = between(means, self._outside, total / free, sizes, self._across.free)
        spread = self._outside**2 @ sizes / sizes.sum()
        scale = np.sqrt(spread / (variance[:, None] + ROUNDING))
        outside = self._evidence(found, scale, layout.BETWEEN, together)
        if self._share < 0.5:
            return outside.either(inside, self._share)
        return inside.either(outside, 1 - self._share)

    def test(self, x: Ranks) -> Evidence:
        """Test columns that have no gaps."""
        if self._groups.width < FEWEST:
            return Evidence.none(len(x.levels), len(self._groups.cell))
        scores, left, views = self._regression.scores(x)
        bend = self._test(scores[1], left[1], fewest=_FEWEST_FOR_A_BEND)
        bend.view[:] += views.astype(np.int8)
        bend.skip(views == layout.PLAIN)
        found = self._test(scores[0], left[0]).either(bend, SIDE_SHARE)
        for j in np.flatnonzero(x.nominal).tolist():
            terms = x.terms(j, every=True)
            found.put([j], self._test(terms, self._regression.design.less(terms), together=True))
        return found
