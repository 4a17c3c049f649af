"""The rule of a parameter search: folds whose noise is pooled over the candidates.

A candidate's deviation is the larger of its own and the field's, and every three rivals lend it
one degree of freedom, up to 8.
"""

import numpy as np

from ..._base.aliases import Array
from ._measured import Evidence, MeasuredRule

_MOST_BORROWED = 8
"""The degrees of freedom that the field's noise counts for, beside a candidate's own."""
_LENDERS = 3
"""The candidates behind each of them. They share the leader's noise, and differ in their own."""


class PooledRule(MeasuredRule):
    """Many candidates show how much folds vary, so the first look needs only two folds of each."""

    def fewest(self, rivals: int) -> int:
        return 2 if rivals > _MOST_BORROWED else super().fewest(rivals)

    def _weigh(self, scores: Array, leader: Array, margin: Array | float, level: float) -> Evidence:
        own = super()._weigh(scores, leader, margin, level)
        varied = np.isfinite(own.sd)
        if (borrowed := min(int(varied.sum()) // _LENDERS, _MOST_BORROWED)) < 1:
            return own
        # The mean, unlike the median, is not pulled down by settings that hardly differ. A noisy
        # candidate keeps its own deviation, or else it would leave for its bad luck.
        unit = own.sd[varied].max()
        sd = np.maximum(own.sd, unit * np.sqrt(np.mean((own.sd[varied] / unit) ** 2)))
        pooled = own._replace(sd=sd, df=own.df + borrowed)
        return pooled._replace(chance=pooled.masses(1 / own.n + self._shared, own.margin)[:, 0])
