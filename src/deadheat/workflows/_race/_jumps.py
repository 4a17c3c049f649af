"""Notice rare, huge differences, which mislead every rule that has no bounds."""

from collections.abc import Iterable

import numpy as np

from ..._base.aliases import Array
from ..._base.words import option
from . import _magnitude
from ._magnitude import ROUNDING
from ._settings import Settings

_HUGE = 10.0
"""A jump lies this many typical deviations from its pair's median difference."""
_FEW = 3.0
"""An exit is in doubt if this many jumps would outweigh all its typical differences."""


def _summary(scores: Array, leader: Array) -> Array:
    """Return each row's median difference, and its typical and its largest deviation from that."""
    z = scores - leader
    middle = np.median(z, axis=1)
    apart = np.abs(z - middle[:, None])
    apart[apart <= ROUNDING * np.abs(leader)] = 0
    apart.sort()
    n, moved = z.shape[1], np.count_nonzero(apart, axis=1)
    typical = apart[np.arange(len(z)), n - 1 - moved // 2]
    # If most differences are equal, the others may all be jumps, and the gap sets the scale.
    steady = (2 * moved < n) & (np.abs(middle) > ROUNDING * np.median(np.abs(leader)))
    typical = np.where(steady, np.minimum(typical, np.abs(middle)), typical)
    return np.array([middle, typical, apart[:, -1]])


def caution(
    settings: Settings, groups: Iterable[tuple[Array, Array, bool]], penalty: float | None = None
) -> str | None:
    """Return a warning if jumps put an exit in doubt.

    Each group has rows of scores, the scores that they were set against, and whether they left.
    A `penalty` is a jump that is known before it shows.
    """
    found = [(rows, leader, left) for rows, leader, left in groups if len(leader) > 2]
    if not any(left for *_, left in found):
        return None
    unit = _magnitude.unit(
        *(part for group in found for part in group[:2]), np.array(penalty or 0.0)
    )
    summaries = [_summary(rows / unit, leader / unit) for rows, leader, _ in found]
    _, typical, largest = np.hstack(summaries)
    usual = np.median(typical)
    jump = largest.max(where=largest > _HUGE * np.maximum(typical, usual), initial=0.0)
    if penalty is not None:
        fall = max(np.median(leader / unit) - penalty / unit for _, leader, _ in found)
        jump = max(jump, fall) if fall > _HUGE * usual else jump
    weakest = min(
        len(leader) * (settings.rope / unit + np.abs(summary[0]).min())
        for summary, (_, leader, left) in zip(summaries, found, strict=True)
        if left
    )
    if _FEW * jump <= weakest:
        return None
    remedy = f"Pass {option('bounds')}, the lowest and the highest possible score,"
    if settings.bounds:
        remedy = f"Keep {option('bounds')}, and pass {option('guarantee', 'proven')}"
    return (
        "The scores have rare, huge gains or losses. A few of them would outweigh the differences "
        f"on which candidates were dropped, so the best mean may have been lost. {remedy} for a "
        "rule that is proven for means"
        + (
            ". It needs splits that are each drawn afresh, in place of folds."
            if settings.rho
            else "."
        )
    )
