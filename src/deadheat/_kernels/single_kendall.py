"""Kendall's test of one row, for callers' own compiled code."""

import math

import numpy as np

from .._base.aliases import Array
from .._inputs.options import RANK_PRIOR
from .._inputs.precision import FINE
from .._lanes import cumulants
from .._lanes import kendall as tree_plan
from .._lanes.tallies import LARGEST, SIGN
from . import concordance
from .compiler import cached, helper, routine
from .single import Answer, Result, conclude, drawn
from .workspace import Space, cut, release, sort, take


@routine
def _mark_ties(ordered: Array, starts: Array) -> None:
    """Mark each value that is beyond the rounding error of its tie's first."""
    first = -math.inf
    for i, value in enumerate(ordered):
        starts[i] = i == 0 or value - first > (abs(value) + abs(first)) * FINE
        first = value if starts[i] else first


@helper
def _sample_taus(space: Space, n: int, rope: float, place: int) -> Answer:
    plan, ranks, end = space.plan, space.floats[4].view(np.int32), n
    plan[SIGN], plan[tree_plan.SIZE], plan[tree_plan.PLACE], plan[tree_plan.LEVELS] = 1, n, place, 0
    plan[tree_plan.ROPE], plan[tree_plan.CORRECTED] = math.ceil(rope / tree_plan.ROPE_UNIT), 1
    for i in range(n - 1, -1, -1):
        plan[tree_plan.STEPS + 2 * i], plan[tree_plan.STEPS + 2 * i + 1] = ranks[i] + 1, end
        plan[tree_plan.LEVELS] = max(plan[tree_plan.LEVELS], ranks[i] + 1)
        end = i if space.floats[3].view(np.bool_)[i] else end
    return drawn(tree_plan.margins, LARGEST, space, plan, n, True, True)


@routine
def _kendall(work: Array, n: int, rope: float) -> Result:
    space = cut(work)
    floats, width = space.floats, space.floats.shape[1]
    x, y, ranks, starts = floats[0, :n], floats[1, :n], floats[2, :n], floats[3].view(np.bool_)[:n]
    sort(y, x, floats[5, :n], floats[6, :n])
    _mark_ties(y, starts)
    ranks[0] = 0
    for i in range(1, n):
        ranks[i] = ranks[i - 1] + starts[i]
    sort(x, ranks, floats[5, :n], floats[6, :n])
    columns = floats[4:6].view(np.int32).reshape(4, width)
    _mark_ties(x, starts)
    for i in range(n):
        columns[0, i] = ranks[i]
    scratch = space.block[1].view(np.uint32), columns, floats[6:9]
    counts = space.counts[10:]
    concordance.kendall_row(starts, rope, (RANK_PRIOR, True), scratch, space.cases, counts)
    tau = counts[0] / ((n + RANK_PRIOR) * (n + RANK_PRIOR + 1))
    tau /= cumulants.ceiling(counts, float(n), RANK_PRIOR)[0]
    (b, e, w, error), code = conclude(_sample_taus, space, n, rope)
    return Result(b, e, w, code, min(max(tau, -1.0), 1.0), error)


@cached
def kendall_test(x: Array, y: Array, rope: float, work: Array) -> Result:
    """Ask whether the rank correlation τ-b of `x` and `y` is positive, negligible or negative."""
    if rope >= 1:
        raise ValueError("rope is on τ, which lies between -1 and 1, so it must be below 1.")
    return release(work, _kendall(work, take(x, y, rope, work, 2), rope * 1.0))
