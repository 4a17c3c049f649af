"""Conditional tests between any two columns of one table, as a structure learner asks for them."""

import math
from collections.abc import Sequence

import numpy as np

from .._base.aliases import Array
from .._base.records import Versioned
from .._engine.execution import load_kernels
from .._inputs.features import Block
from .._lanes import association as layout
from . import deviance
from .association import Evidence
from .conditional import Residuals, count, countable
from .ranks import Ranks

_ROWS_A_STRATUM = 20
"""With fewer, a column may well be constant in every stratum by chance."""
_POOLED_CELLS = 200
_CLEAR = 1e-6
"""Below this p-value the pooled test is not run, since it could only lower it."""
_SPARE_ROWS = 16
"""Most combinations of a node's neighbours never occur, so they may outnumber the rows."""


def _with_pooled(p: float, counts: Array, r: int, c: int) -> float:
    """Share the level with a test of the deviations summed over the strata.

    The G-test spends degrees of freedom on every stratum. The sum does not, so it sees a weak
    dependence that the strata share.
    """
    from scipy.special import chdtrc

    size = (r - 1) * (c - 1)
    if p < _CLEAR:
        return 2 * p
    scratch = np.empty(r + c), np.zeros((size + 1, size))
    statistic, df = load_kernels("contingency").pooled(counts, r, c, *scratch)
    return min(2 * p, 2 * float(chdtrc(df, statistic)), 1.0) if df else p


class Pairwise(Versioned):
    """A table that is ranked once. A test is of the last two of `which`, given the others."""

    def __init__(self, block: Block, rope: float) -> None:
        self._ranks, self._rope = Ranks.of(block), rope
        self._levels, self._discrete = self._ranks.levels.tolist(), self._ranks.discrete().tolist()

    def _counted(self, which: Sequence[int]) -> bool:
        levels, rows = [self._levels[k] for k in which], self._ranks.codes.shape[1]
        return all(self._discrete[k] for k in which) and countable(levels, _SPARE_ROWS * rows)

    def _count(self, which: Sequence[int]) -> tuple[Array, float]:
        ranks, levels = self._ranks, [self._levels[k] for k in which]
        fields, counts = count(ranks.codes, ranks.levels, which, math.prod(levels))
        df, g, mean, variance, chance = fields[layout.DF : layout.LOG_CHANCE + 1].tolist()
        p, (r, c) = float(deviance.tail(g, df, mean, variance, chance)), levels[-2:]
        pools = df and r * c < len(counts) and r * c <= _POOLED_CELLS
        return fields, _with_pooled(p, counts, r, c) if pools else p

    def _complete(self, which: Sequence[int]) -> Ranks:
        ranks = self._ranks.take(which)
        return ranks.within(ranks.codes.min(axis=0) >= 0)

    def _evidence(self, which: Sequence[int]) -> Evidence:
        if self._counted(which):
            fields, p = self._count(which)
            return Evidence.of(fields[None])._replace(pvalue=np.array([p]))
        ranks = self._complete(which)
        if ranks.codes.shape[1] < 4:
            return Evidence.none(1)
        x, y, given = ranks.take([-2]), ranks.take([-1]), ranks.take(range(len(which) - 2))
        return Residuals(y, given, x.terms(0)[:4]).test(x, bends=False)

    def pvalue(self, which: Sequence[int]) -> float:
        """Return the p-value of independence or, with a rope, of an effect within it."""
        if not self._rope and self._counted(which):
            return self._count(which)[1]
        found = self._evidence(which)
        if self._rope and found.tested()[0]:
            return max(float(found.pvalue[0]), 1 - float(found.beyond(self._rope)[0]))
        return float(found.pvalue[0])

    def determined(self, which: Sequence[int]) -> bool:
        """Say whether the given columns fix one of the two, both of which vary."""
        if len(which) == 2 or min(self._levels[k] for k in which[-2:]) < 2:
            return False
        found = self._evidence(which)
        if found.tested()[0] or not self._counted(which):
            return bool(found.view[0] == layout.DETERMINED)
        codes = self._complete(which).codes
        strata, *finer = (
            np.unique(np.delete(codes, gone, axis=0), axis=1).shape[1]
            for gone in ([-2, -1], [-2], [-1])
        )
        return strata in finer and 0 < _ROWS_A_STRATUM * strata <= codes.shape[1]

    def effect(self, which: Sequence[int]) -> float:
        """Return the size of the effect, which is 0 if there is nothing to test."""
        size = abs(float(self._evidence(which).quantile(0.5)[0]))
        return 0.0 if math.isnan(size) else size
