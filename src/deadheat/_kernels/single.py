"""What the tests for callers' own compiled code share, from one row to its robust verdict."""

import math
from collections.abc import Callable
from typing import NamedTuple, TypeAlias

import numpy as np

from .._base.aliases import Array
from .._inputs.options import RANK_PRIOR
from .._inputs.precision import FINE
from .._lanes import WIDTH, trust
from .._lanes import summary as layout
from .._lanes.tallies import SHARES, SIGN, Parts
from .._lanes.variates import fill
from .._lanes.verdicts import EQUIVALENT, UNDECIDED, code_of
from . import mean, summary, sweep
from . import series as expansions
from .compiler import helper, inner, routine
from .workspace import DRAWS, KEPT, SCORE, SIZE, THRESHOLD, Space

Answer: TypeAlias = tuple[float, float, float, float]
_Sampler: TypeAlias = Callable[[Space, int, float, int], Answer]
_settle = inner(expansions.settle)


class Result(NamedTuple):
    """The three probabilities, the robust decision as a number, and the size of the effect.

    `effect` is the observed mean difference, or the posterior mean of τ-b.
    """

    p_better: float
    p_equivalent: float
    p_worse: float
    decision: int
    effect: float
    mc_error: float


@routine
def _draw(space: Space, group: int, n: int, keep: bool, unit: bool) -> None:
    """Make a group's weights: those that serve every row if they are to be kept, or else `n`."""
    block, count = (space.kept[group], int(space.header[SIZE])) if keep else (space.block[0], n)
    for i in range(count if unit else 0):
        space.floats[9, i] = 1.0
    prior = RANK_PRIOR if unit else RANK_PRIOR / 2
    fill(block, space.key, group * WIDTH, prior, space.floats[9, :count])
    space.header[KEPT] += keep


@helper
def drawn(
    parts: Parts, rule: int, space: Space, plan: Array, n: int, unit: bool, scratch: bool
) -> Answer:
    """Draw until the verdict is clear. With `scratch`, `parts` gets a second block to write in.

    Unless they are `unit`, the last row of floats holds the weights' shapes, after half a prior.
    """
    counts, looks, most, look, draws = space.counts, space.looks, int(space.header[DRAWS]), 0, 0
    counts[0] = counts[1] = counts[2] = 0
    while draws < most:
        group = draws // WIDTH
        keep = unit and group < len(space.kept)
        if not keep or group == space.header[KEPT]:
            _draw(space, group, n, keep, unit)
        block = space.kept[group] if keep else space.block[0]
        masses = parts(block, space.block[1] if scratch else block, plan, True)
        sweep.count(masses, rule, most - draws, counts)
        draws = min(draws + WIDTH, most)
        if draws == looks[look, 0]:
            if sweep.is_settled(counts, plan[SIGN] == 0, looks[look]):
                break
            look += 1
    total, moved = SHARES * draws, (counts[2] - counts[0]) * (1 - plan[SIGN]) / 2
    b, e, w = (counts[0] + moved) / total, counts[1] / total, (counts[2] - moved) / total
    top = (max(b, e, w) * draws + 1) / (draws + 2)
    return b, e, w, math.sqrt(top * (1 - top) / draws)


@helper
def conclude(sample: _Sampler, space: Space, n: int, rope: float) -> tuple[Answer, int]:
    """Settle the cases, sample where that is not enough, and move the prior."""
    answers, threshold = space.answers, space.header[THRESHOLD]
    _settle(space.cases, space.lanes, answers)
    own, code = (0.0, 0.0, 0.0, 0.0), UNDECIDED
    for place in 0, -1, 1:
        row = answers[place + 1]
        b, e, w, error = row[0], row[1], row[2], row[3]
        total = (np.float64(b) + w) + e
        answer: Answer = b / total, e / total, w / total, np.float64(error) + 0.0
        top = max(answer[0], answer[1], answer[2])
        if threshold > trust.FAR_TAIL or trust.unsettled(top, answer[3], threshold, trust.SLACK):
            answer = sample(space, n, rope, place)
        found = code_of(answer[0], answer[1], answer[2], threshold)
        if place == 0:
            own, code = answer, found
        if code == UNDECIDED or found != code:
            return own, UNDECIDED
    return own, code


@routine
def differences(floats: Array, n: int, rope: float) -> float:
    """Write the differences to row 2 and their edges to rows 3 and 4. Return their mean."""
    total = 0.0
    for i in range(n):
        z = floats[0, i] - floats[1, i]
        margin = (abs(floats[0, i]) + abs(floats[1, i])) * FINE + rope
        floats[2, i], floats[3, i], floats[4, i], floats[9, i] = z, z - margin, z + margin, 1.0
        total += z
    return total / n


@routine
def with_the_mean(space: Space, n: int, rope: float, side: int, code: int) -> int:
    """Withhold an equivalence that the mean does not support, or a win that it surely denies."""
    if code == EQUIVALENT:
        found = space.tile[3, : layout.COLUMNS]
        summary.of_row(space.floats[0, :n], space.floats[1, :n], (FINE, FINE), rope, 0.0, found)
        return code if layout.supports(found, space.header[SCORE]) else UNDECIDED
    if side == 0 or code == UNDECIDED or code == EQUIVALENT - side:
        return code
    ones, out = space.floats[9, :n], space.tile[0]
    mean.saddle(space.floats[2, :n], ones, ones, side * rope, out)
    root = math.copysign(math.sqrt(abs(2 * out[1])), out[0])
    near = abs(root) < 0.01 or math.isinf(root)
    skewed = (
        out[3] / out[2] ** 1.5 / 6 if near else math.log(out[0] * math.sqrt(out[2]) / root) / root
    )
    return UNDECIDED if -side * (root + skewed) > space.header[SCORE] else code
