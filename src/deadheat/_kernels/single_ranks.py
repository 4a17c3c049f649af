"""The signed-rank test of one row, for callers' own compiled code."""

from typing import NamedTuple

import numpy as np

from .._base.aliases import Array
from .._inputs.options import RANK_PRIOR
from .._inputs.precision import FINE
from .._lanes.cumulants import TILE, TILE_ROWS
from .._lanes.staircase import CORNERS, masses
from .._lanes.tallies import SHIFT, SIGN
from . import series, single, staircase
from .compiler import helper, inner, routine
from .single import Answer, Result, entry
from .workspace import THRESHOLD, carve, cut, release, sort, take

_plan = inner(staircase.plan)


class _Row(NamedTuple):
    work: Array
    rope: float
    edges: Array
    """`[edge, row, observation]`: the sorted differences, less and plus the rope."""
    answers: Array
    memory: Array


@routine
def _sample(row: _Row, place: int) -> Answer:
    n = row.edges.shape[2]
    plan, rest = carve(row.memory, CORNERS // 2 + n + 2)
    reaches, rest = carve(rest, 2 * n)
    ropes, rest = carve(rest, 1)
    lengths, rest = carve(rest, 2)
    plans, sizes = plan.view(np.int32).reshape(1, 2 * len(plan)), lengths.view(np.int64)
    sizes[0], sizes[1], ropes[0], plans[0, SIGN] = n, n, row.rope, 1
    rows = row.edges, row.edges, sizes.reshape(2, 1), ropes
    _plan(rows, True, place, reaches.view(np.int64).reshape(2, n), plans)
    space = cut(row.work, n)
    return single.drawn(masses, SHIFT, space, plans, space.blocks[:0], rest)


@helper
def _answer(row: _Row, place: int) -> Answer:
    found, rough = single.expanded(row.answers, place, row.work[THRESHOLD])
    return _sample(row, place) if rough else found


@routine
def _signed_rank(work: Array, n: int, rope: float) -> Result:
    space = cut(work, n)
    cases, rest = single.carve_cases(space.scratch)
    edges, memory = carve(rest, 2 * n)
    above, below = edges[:n], edges[n:]
    for i in range(n):
        z, error = single.difference(space, i)
        above[i], below[i] = z - (error + rope), z + (error + rope)
    spare, rest = carve(memory, 2 * n)
    unused, rest = carve(rest, n)
    # The edges are in one order but for their rounding errors, so the second sort has little to do.
    sort(above, below, spare[:n], spare[n:])
    sort(below, unused, spare[:n], spare[n:])
    reaches, rest = carve(memory, n)
    prefix, rest = carve(rest, 2 * (n + 1))
    tile, rest = carve(rest, TILE_ROWS * TILE)
    scratch = (
        reaches.view(np.int32).reshape(1, 2, n),
        prefix.reshape(1, n + 1, 2),
        tile.reshape(TILE_ROWS, TILE),
    )
    side = series.paired_row(above, below, rope, RANK_PRIOR, scratch, cases)
    single.settle(cases, memory)
    row = _Row(work, rope, edges.reshape(2, 1, n), cases, memory)
    (b, e, w, error), code = single.conclude(_answer, row, work[THRESHOLD])
    code = single.with_the_mean(work, n, rope, side, code)
    return Result(b, e, w, code, single.mean_difference(space), error)


@entry
def signed_rank_test(x: Array, y: Array, rope: float, work: Array) -> Result:
    """Ask whether `x` is typically better than `y`, equivalent or worse."""
    return release(work, _signed_rank(work, take(x, y, rope, work, 1), rope * (1 + FINE)))
