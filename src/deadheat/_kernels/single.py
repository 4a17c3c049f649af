"""What the tests for callers' own compiled code share, and the mean test, which the others ask."""

from collections.abc import Callable
from typing import NamedTuple, TypeAlias, TypeVar

import numpy as np

from .._base.aliases import Array
from .._inputs.options import RANK_PRIOR
from .._inputs.precision import FINE
from .._lanes import WIDTH, inversion, series, tallies, trust
from .._lanes import summary as layout
from .._lanes.inversion import NODES
from .._lanes.tallies import SIGN, STOPPED, Parts
from .._lanes.variates import fill
from .._lanes.verdicts import EQUIVALENT, UNDECIDED, code_of, could_undo, opposed
from . import mean, summary, sweep
from . import series as expansions
from .compiler import checking, helper, inner, routine
from .workspace import DRAWS, KEPT, SCORE, THRESHOLD, Space, carve, check_types, cut, release, take

_R = TypeVar("_R")
Answer: TypeAlias = tuple[float, float, float, float]
"""The three probabilities, and their error."""
_settle = inner(expansions.settle)
entry = checking(check_types)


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


@helper
def conclude(answer: Callable[[_R, int], Answer], row: _R, threshold: float) -> tuple[Answer, int]:
    """Return `answer(row, place)` with the prior in the middle, and the verdict of every place."""
    own, code = (0.0, 0.0, 0.0, 0.0), UNDECIDED
    for place in 0, -1, 1:
        if place == 0 or could_undo(code, place):
            found = answer(row, place)
            verdict = code_of(found[0], found[1], found[2], threshold)
            if place == 0:
                own, code = found, verdict
            elif verdict != code:
                code = UNDECIDED
    return own, code


@helper
def carve_cases(memory: Array) -> tuple[Array, Array]:
    """Return `cases[place, column]`, and the memory that is left."""
    cases, rest = carve(memory, 2 * series.COLUMNS)
    return cases.view(np.float32)[: 3 * series.COLUMNS].reshape(3, series.COLUMNS), rest


@routine
def settle(cases: Array, memory: Array) -> None:
    """Overwrite the first columns of each case with its answer."""
    lanes, _ = carve(memory, series.COLUMNS * WIDTH // 2)
    _settle(cases, lanes.view(np.float32).reshape(series.COLUMNS, WIDTH), cases)


@helper
def expanded(answers: Array, place: int, threshold: float) -> tuple[Answer, bool]:
    """Return the series' answer at a place, and whether it takes draws to improve on it."""
    own = answers[place + 1]
    b, e, w = trust.normalised(np.float64(own[0]), np.float64(own[1]), np.float64(own[2]))
    error = float(np.float64(own[series.ERROR]))
    rough = trust.unsettled(max(b, e, w), error, threshold, trust.SLACK)
    return (b, e, w, error), threshold > trust.FAR_TAIL or rough


@routine
def _fill(block: Array, key: Array, group: int, shapes: Array) -> None:
    fill(block, key, group * WIDTH, RANK_PRIOR, shapes)


@helper
def _kept(source: tuple[Space, Array], first: int, groups: int) -> tuple[Array, Array]:
    """Serve `sweep.tally_from` the weights that earlier calls drew, and draw those that lack."""
    (space, tree), group = source, first // WIDTH
    spare = len(space.blocks) - 1
    if group >= spare:
        block = space.blocks[spare:]
        _fill(block[0, 0], space.key, group, space.ones[: len(space.x)])
    else:
        block = space.blocks[group : min(group + groups, spare)]
        for new in range(int(space.header[KEPT]), group + len(block)):
            _fill(space.blocks[new, 0], space.key, new, space.ones)
            space.header[KEPT] = new + 1
    return block, tree if len(tree) else block


@helper
def drawn(
    parts: Parts, rule: int, space: Space, plans: Array, tree: Array, memory: Array
) -> Answer:
    """Draw for one plan until its verdict is clear. `tree` is scratch for `parts`, or empty."""
    counts, rest = carve(memory, STOPPED + 1)
    tally, active = counts.view(np.int64), carve(rest, 2)[0].view(np.int64)
    for column in range(len(tally)):
        tally[column] = 0
    job = 0, int(space.header[DRAWS]), rule, space.looks, active
    sweep.tally_from(_kept, (space, tree), parts, True, plans, job, tally.reshape(1, len(tally)))
    b, e, w = tallies.frequencies(tally, plans[0, SIGN])
    return b, e, w, tallies.standard_error(max(b, e, w), tally[tallies.DRAWN])


@helper
def difference(space: Space, i: int) -> tuple[float, float]:
    """Return one difference and its rounding error."""
    return space.x[i] - space.y[i], (abs(space.x[i]) + abs(space.y[i])) * FINE


@helper
def mean_difference(space: Space) -> float:
    """Return the observed mean difference."""
    total = 0.0
    for i in range(len(space.x)):
        total += space.x[i] - space.y[i]
    return total / len(space.x)


@routine
def _mean_answer(row: tuple[Array, int, float, float], place: int) -> Answer:
    """Return the mean's probabilities, from the workspace, `n`, the rope and the prior's weight."""
    work, n, rope, strength = row
    space = cut(work, n)
    z, rest = carve(space.scratch, n)
    error, rest = carve(rest, n)
    values, rest = carve(rest, n + 2)
    sizes, rest = carve(rest, n + 2)
    shapes, rest = carve(rest, n + 2)
    excesses, rest = carve(rest, n + 6)
    scratch = excesses, carve(rest, 2 * NODES)[0].reshape(2, NODES)
    for i in range(n):
        z[i], error[i] = difference(space, i)
    low, high = mean.extremes(space.x, space.y)
    span, terms = inversion.span(low, high), (values, sizes, shapes)
    centre, unit = mean.centre_row(z, error, (-span, span), (strength, place), terms)
    above = mean.chance(terms, inversion.edge(rope, centre, unit), scratch)
    not_below = mean.chance(terms, inversion.edge(-rope, centre, unit), scratch) if rope else above
    b, e, w = inversion.parts(above, not_below)
    return b, e, w, 0.0


@helper
def _mean_at(row: tuple[Array, int, float, float], place: int) -> Answer:
    return _mean_answer(row, place)


@helper
def carve_summary(space: Space, rope: float) -> tuple[Array, Array]:
    """Return the row's `_lanes.summary`, in the first of the scratch, and the rest of that."""
    found, rest = carve(space.scratch, layout.COLUMNS)
    summary.of_row(space.x, space.y, (FINE, FINE), rope, 1.0, found)
    return found, rest


@routine
def with_the_mean(work: Array, n: int, rope: float, side: int, code: int) -> int:
    """Withhold an equivalence that the mean does not support, or a win that it surely denies."""
    if code == EQUIVALENT:
        found, _ = carve_summary(cut(work, n), rope)
        return code if layout.supports(found, work[SCORE]) else UNDECIDED
    if opposed(code, side) and _mean_answer((work, n, rope, 0.0), 0)[1 - side] > work[THRESHOLD]:
        return UNDECIDED
    return code


@routine
def _mean(work: Array, n: int, rope: float) -> Result:
    (b, e, w, error), code = conclude(_mean_at, (work, n, rope, RANK_PRIOR), work[THRESHOLD])
    return Result(b, e, w, code, mean_difference(cut(work, n)), error)


@entry
def mean_test(x: Array, y: Array, rope: float, work: Array) -> Result:
    """Ask whether the mean of `x` is better than that of `y`, equivalent or worse. It is exact."""
    return release(work, _mean(work, take(x, y, rope, work, 2), rope * (1 + FINE)))
