"""Kendall's test of one row, for callers' own compiled code."""

import math
from typing import NamedTuple

import numpy as np

from .._base.aliases import Array
from .._inputs.options import RANK_PRIOR
from .._inputs.precision import FINE
from .._lanes import WIDTH, cumulants
from .._lanes import kendall as layout
from .._lanes.tallies import LARGEST, SIGN
from . import concordance, single
from .compiler import helper, routine
from .single import Answer, Result, entry
from .workspace import THRESHOLD, carve, cut, release, sort, take


class _Row(NamedTuple):
    work: Array
    rope: float
    ranks: Array
    """Of `y`, from 0, in the order of `x`."""
    starts: Array
    """Which places in that order start a tie."""
    answers: Array
    tree: Array
    memory: Array


@routine
def _mark_ties(ordered: Array, starts: Array) -> None:
    """Mark each value that is beyond the rounding error of its tie's first."""
    first = -math.inf
    for i, value in enumerate(ordered):
        starts[i] = i == 0 or value - first > (abs(value) + abs(first)) * FINE
        first = value if starts[i] else first


@routine
def _sample(row: _Row, place: int) -> Answer:
    n = end = len(row.ranks)
    memory, rest = carve(row.memory, layout.STEPS // 2 + n)
    plan = memory.view(np.int32)
    plan[SIGN], plan[layout.SIZE], plan[layout.PLACE], plan[layout.LEVELS] = 1, n, place, 0
    plan[layout.ROPE], plan[layout.CORRECTED] = math.ceil(row.rope / layout.ROPE_UNIT), 1
    for i in range(n - 1, -1, -1):
        plan[layout.STEPS + 2 * i], plan[layout.STEPS + 2 * i + 1] = row.ranks[i] + 1, end
        plan[layout.LEVELS] = max(plan[layout.LEVELS], row.ranks[i] + 1)
        end = i if row.starts[i] else end
    tree = row.tree.view(np.float32).reshape(1, 1, n + 12, WIDTH)
    plans = plan.reshape(1, len(plan))
    return single.drawn(layout.margins, LARGEST, cut(row.work, n), plans, tree, rest)


@helper
def _answer(row: _Row, place: int) -> Answer:
    found, rough = single.expanded(row.answers, place, row.work[THRESHOLD])
    return _sample(row, place) if rough else found


@routine
def _kendall(work: Array, n: int, rope: float) -> Result:
    space = cut(work, n)
    cases, rest = single.carve_cases(space.scratch)
    tree, rest = carve(rest, (n + 12) * WIDTH // 2)
    flags, rest = carve(rest, n // 8 + 1)
    whole, rest = carve(rest, 2 * n)
    sums, memory = carve(rest, 6)
    floats = carve(memory, 3 * n)[0].reshape(3, n)
    starts, columns = flags.view(np.bool_)[:n], whole.view(np.int32).reshape(4, n)
    levels, spare, spare_other = floats[0], floats[1], floats[2]
    sort(space.y, space.x, spare, spare_other)
    _mark_ties(space.y, starts)
    levels[0] = 0
    for i in range(1, n):
        levels[i] = levels[i - 1] + starts[i]
    sort(space.x, levels, spare, spare_other)
    _mark_ties(space.x, starts)
    ranks, counts = columns[0], sums.view(np.int64)
    for i in range(n):
        ranks[i] = levels[i]
    scratch = tree.view(np.uint32).reshape(n + 12, WIDTH), columns, floats
    concordance.kendall_row(starts, rope, (RANK_PRIOR, True), scratch, cases, counts)
    tau = cumulants.mean_tau(counts, n, RANK_PRIOR, 0)
    tau /= cumulants.ceiling(counts, float(n), RANK_PRIOR)[0]
    single.settle(cases, memory)
    row = _Row(work, rope, ranks, starts, cases, tree, memory)
    (b, e, w, error), code = single.conclude(_answer, row, work[THRESHOLD])
    return Result(b, e, w, code, min(max(tau, -1.0), 1.0), error)


@entry
def kendall_test(x: Array, y: Array, rope: float, work: Array) -> Result:
    """Ask whether the rank correlation τ-b of `x` and `y` is positive, negligible or negative."""
    if rope >= 1:
        raise ValueError("rope is on τ, which lies between -1 and 1, so it must be below 1.")
    return release(work, _kendall(work, take(x, y, rope, work, 2), rope * 1.0))
