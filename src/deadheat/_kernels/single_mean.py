"""The mean test of one row, for callers' own compiled code."""

import numpy as np

from .._base.aliases import Array
from .._inputs.options import RANK_PRIOR
from .._inputs.precision import FINE
from .._lanes import cumulants, series
from .._lanes import mean as mean_plan
from .._lanes.tallies import LARGEST, SIGN
from .compiler import cached, helper, routine
from .single import Answer, Result, conclude, differences, drawn
from .workspace import Space, cut, release, sort, take


@helper
def _put_halves(space: Space, place: int) -> None:
    """Put the prior's two halves before the values, from the places that `_mean` noted."""
    space.floats[3, 0], space.floats[3, 1] = (
        space.tile[1, 2 * place + 2],
        space.tile[1, 2 * place + 3],
    )


@helper
def _sample_means(space: Space, count: int, rope: float, place: int) -> Answer:
    _put_halves(space, place)
    plan, centre, unit = space.plan.view(np.float32), space.tile[2, 0], space.tile[2, 1]
    plan[SIGN], plan[mean_plan.COUNT], plan[mean_plan.SPLIT] = 1, count, rope == 0
    plan[mean_plan.ABOVE] = min(max((rope - centre) / unit, -1e6), 1e6)
    plan[mean_plan.BELOW] = min(max((-rope - centre) / unit, -1e6), 1e6)
    for k in range(count):
        plan[mean_plan.TERMS + 2 * k], plan[mean_plan.TERMS + 2 * k + 1] = space.floats[3, k], 1
    return drawn(mean_plan.margins, LARGEST, space, plan, count - 1, False, False)


@routine
def _mean(work: Array, n: int, rope: float) -> Result:
    """Follow `_methods.mean.Posterior`. Row 3 holds the values, and row 9 the later shapes."""
    space = cut(work)
    floats, halves = space.floats, space.tile[1]
    differences(floats, n, 0.0)
    low = high = floats[0, 0]
    z, values, shapes, centre = floats[2, :n], floats[3], floats[9], 0.0
    for i in range(n):
        low, high = min(low, floats[0, i], floats[1, i]), max(high, floats[0, i], floats[1, i])
        z[i] *= floats[3, i] > 0 or floats[4, i] < 0
        centre += z[i] / n
    sort(z, floats[7, :n], floats[5, :n], floats[6, :n])
    span = high - low if high > low else abs(high) if high else 1.0
    tied, stretch = z[-1] - z[0] <= 4 * FINE * max(-low, high), mean_plan.widening(n - 1.0)
    reach, count, shapes[0] = max(z[-1] - centre, centre - z[0]), 2, RANK_PRIOR / 2
    for i in range(n):
        if i == 0 or z[i] > z[i - 1]:
            values[count], shapes[count - 1] = (
                0.0 if tied else (z[i] - centre) * stretch / span,
                0.0,
            )
            count += 1
        shapes[count - 2] += 1
    for k, end in enumerate((-span - centre, span - centre)):
        sign = 2 * k - 1
        halves[2 + k] = (end if tied else sign * min(reach, sign * end) * stretch) / span
        halves[4 * k] = halves[4 * k + 1] = sign * max(sign * end / span, sign * halves[2 + k])
    space.tile[2, 0], space.tile[2, 1], total = centre, span, n + RANK_PRIOR
    for place in range(-1, 2):
        _put_halves(space, place)
        case, average = space.cases[place + 1], (values[0] + values[1]) * shapes[0] / total
        squares = third = fourth = fifth = 0.0
        for k in range(count):
            shape, (s, t, f, r) = shapes[max(k - 1, 0)], cumulants.terms(values[k] - average, 0.0)
            squares, third = squares + shape * s, third + shape * t
            fourth, fifth = fourth + shape * f, fifth + shape * r
        for at, side in (series.BETTER, 1.0), (series.WORSE, -1.0):
            lead = max(side * (average + centre / span) - rope / span, -1e6)
            cumulants.write_linear(case, at, (squares, side * third, fourth, fifth), lead, total)
        case[series.SPLIT], case[series.BLUR] = rope == 0, 0
    (b, e, w, error), code = conclude(_sample_means, space, count, rope)
    return Result(b, e, w, code, centre, error)


@cached
def mean_test(x: Array, y: Array, rope: float, work: Array) -> Result:
    """Ask whether the mean of `x` is better than that of `y`, equivalent or worse."""
    return release(work, _mean(work, take(x, y, rope, work, 2), rope * 1.0))
