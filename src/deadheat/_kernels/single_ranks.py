"""The sign and signed-rank tests of one row, for callers' own compiled code."""

import math

import numpy as np

from .._base.aliases import Array
from .._inputs.options import RANK_PRIOR
from .._inputs.precision import FINE
from .._lanes.staircase import masses
from .._lanes.tallies import SHIFT, SIGN
from .._lanes.verdicts import BETTER, EQUIVALENT, UNDECIDED, WORSE, code_of
from . import series as expansions
from . import staircase
from .compiler import cached, helper, inner, routine
from .single import Answer, Result, conclude, differences, drawn, with_the_mean
from .workspace import THRESHOLD, Space, cut, release, sort, take

_plan = inner(staircase.plan)


@helper
def _sample_ranks(space: Space, n: int, rope: float, place: int) -> Answer:
    floats, sizes, ropes = space.floats, space.counts[8:10], space.tile[0, :1]
    sizes[0], sizes[1], ropes[0], space.plan[SIGN] = n, n, rope, 1
    edges = floats[3:5].reshape(2, 1, floats.shape[1])
    rows, scratch = (edges, edges, sizes.reshape(2, 1), ropes), floats[5:7].view(np.int64)
    _plan(rows, True, place, scratch, space.plan.reshape(1, len(space.plan)))
    return drawn(masses, SHIFT, space, space.plan, n, True, False)


@routine
def _signed_rank(work: Array, n: int, rope: float) -> Result:
    space, rope = cut(work), rope * (1 + FINE)
    floats, width = space.floats, space.floats.shape[1]
    effect, above, below = differences(floats, n, rope), floats[3, :n], floats[4, :n]
    sort(above, below, floats[5, :n], floats[6, :n])
    sort(below, floats[7, :n], floats[5, :n], floats[6, :n])
    reaches, prefix = (
        floats[5].view(np.int32).reshape(1, 2, width),
        floats[6:8].reshape(1, width, 2),
    )
    scratch = reaches, prefix, space.tile
    side = expansions.paired_row(above, below, rope, RANK_PRIOR, scratch, space.cases)
    (b, e, w, error), code = conclude(_sample_ranks, space, n, rope)
    return Result(b, e, w, with_the_mean(space, n, rope, side, code), effect, error)


@routine
def _outweighs(logs: Array, a: int, b: int) -> float:
    """Return the chance that a gamma of the whole shape `a` exceeds one of the shape `b`.

    That is the chance of fewer than `a` heads in `a + b - 1` tosses.
    """
    if a == b:
        return 0.5
    tosses, tail = a + b - 1, 0.0
    for heads in range(min(a, b)):
        tail += math.exp(logs[tosses] - logs[heads] - logs[tosses - heads] - tosses * math.log(2))
    return tail if a < b else 1 - tail


@routine
def _signs(logs: Array, counts: tuple[int, int, int], rope: float, at: int) -> tuple[float, ...]:
    """Return the three probabilities, with the prior's count added to the part `at`."""
    wins, losses = counts[0] + (at == BETTER), counts[2] + (at == WORSE)
    ties = counts[1] + (at == EQUIVALENT) if rope else 0
    better, worse = _outweighs(logs, wins, ties + losses), _outweighs(logs, losses, ties + wins)
    return better, max(1 - (better + worse), 0.0) if rope else 0.0, worse


@routine
def _sign(work: Array, n: int, rope: float) -> Result:
    space, rope = cut(work), rope * (1 + FINE)
    floats, logs, threshold = space.floats, space.log_factorials, space.header[THRESHOLD]
    effect, wins, losses, low, high = differences(floats, n, rope), 0, 0, 0.0, 0.0
    for i in range(n):
        wins, losses = wins + (floats[3, i] > 0), losses + (floats[4, i] < 0)
        low, high = low + floats[3, i], high + floats[4, i]
    counts = wins, n - wins - losses, losses
    b, e, w = _signs(logs, counts, rope, EQUIVALENT)
    code = code_of(b, e, w, threshold)
    for at in BETTER, WORSE:
        if code != UNDECIDED and code != at and _signs(logs, counts, rope, at)[code] <= threshold:
            code = UNDECIDED
    side = int(low > 0) - int(high < 0)
    return Result(b, e, w, with_the_mean(space, n, rope, side, code), effect, 0.0)


@cached
def sign_test(x: Array, y: Array, rope: float, work: Array) -> Result:
    """Compare paired scores by their wins, ties and losses. The answer is exact."""
    return release(work, _sign(work, take(x, y, rope, work, 1), rope * 1.0))


@cached
def signed_rank_test(x: Array, y: Array, rope: float, work: Array) -> Result:
    """Ask whether `x` is typically better than `y`, equivalent or worse."""
    return release(work, _signed_rank(work, take(x, y, rope, work, 1), rope * 1.0))
