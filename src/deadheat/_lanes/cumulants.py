"""The cumulants of a quadratic form in Dirichlet weights, from sums over its observations.

Each function takes one row's numbers in a kernel, and arrays of them on NumPy. An observation has
an influence `l`, the form's slope along its weight, and a bend `u`, the change of that slope as all
weights move along their influences. Contests are in the unit `1 / size`, to suit float32.
"""

import math
from typing import Any, TypeAlias

from .._base.aliases import Array
from . import series

Value: TypeAlias = Any
"""A float, or an array with one for each row."""
Sums: TypeAlias = tuple[Value, Value, Value, Value]
"""Of one sample: the sum of `l²`, the third and fourth cumulants, and the sum of `|l|⁵`."""
Contest: TypeAlias = tuple[Value, Value, Value, Value, Value, Value]
"""The fields of a contest, before the prior."""
Prior: TypeAlias = tuple[Value, Value, Value, Value, Value, Value]
"""The same, of the prior's weight against that of the data."""
Ranked: TypeAlias = tuple[Array, Array, Array, Array, Array]
"""For Kendall's τ: each row's order of `x`, which places start a tie, the ranks of `y` from 0, the
sizes and the ropes. A lone row of the first three serves the whole batch. A row's counts are the
sum of its signs, the sums of the squared and of the cubed sizes of the ties in `x` and in `y`, and
the sum of the squared sizes of the ties in both."""

TILE = 256
"""The observations whose terms a kernel gathers at a time."""
TILE_ROWS = 7


def direction(k: int, split: Value) -> tuple[Value, Value, Value]:
    """Return the first or second contest of `series` as multiples of θ_better, θ_worse and 1.

    The shift is beyond an edge if that side has over half of θ. With no rope, ties are `split`.
    """
    return 2.0 * (1 - k) - split, 2.0 * k - split, split - 1.0


def terms(influence: Value, bend: Value) -> tuple[Value, Value, Value, Value]:
    """Return what one observation adds to the sums that `finish` takes."""
    square = influence * influence
    third = influence * (2 * square + 3 * bend)
    fourth = 6 * square * (square + 4 * bend) + 12 * bend * bend
    return square, third, fourth, square * square * abs(influence)


def finish(sums: Sums, bends: Value, n: Value) -> Sums:
    """Centre the bends, and allow for the weights' summing to 1."""
    squares, third, fourth, fifth = sums
    fourth = fourth - 12 * (squares + bends) * (squares + bends) / n
    shrink = n * n / ((n + 1) * (n + 2))
    return squares, third * shrink, fourth * shrink * n / (n + 3), fifth


def one_sample(
    sums: Sums, n: Value, mean: Value, spread: Value, diagonal: tuple[Value, Value, Value]
) -> Contest:
    """Return the contest of a symmetric matrix whose entries have this `mean` and variance.

    `diagonal` sums its diagonal's deviations from that mean, their squares, and their products with
    the influences. The first two cumulants are exact.
    """
    squares, third, fourth, fifth = sums
    total, pairs = diagonal[0], n * (n + 1)
    raw = n * n * (n * n * squares + 2 * spread + 4 * diagonal[2]) + 6 * diagonal[1]
    shift = total / pairs
    variance = (raw + total * total) / (pairs * (n + 2) * (n + 3)) - shift * shift
    curved = abs(2 * spread - n * squares) / ((n + 1) * (n + 1))
    return mean + shift, abs(variance), third, fourth, fifth, curved


def two_samples(
    first: Sums, second: Sums, n: Value, m: Value, mean: Value, spread: Value
) -> Contest:
    """Return the contest of a matrix of one sample by another."""
    curved = abs(spread - (n * first[0] + m * second[0])) / ((n + 1) * (m + 1))
    variance = (first[0] * n / (n + 1) + second[0] * m / (m + 1)) + curved
    return mean, variance, first[1] + second[1], first[2] + second[2], first[3] + second[3], curved


def prior(strength: float, a: Value, b: Value, smaller: Value) -> Prior:
    """Describe `a G + b G'` for two gammas of the prior's strength, beside `smaller` data."""
    a2, b2 = a * a, b * b
    variance = strength * (a2 + b2)
    return (
        strength * (a + b),
        variance,
        2 * strength * (a2 * a + b2 * b),
        6 * strength * (a2 * a2 + b2 * b2),
        strength * (a2 * a2 * a + b2 * b2 * b),
        variance * (strength + 2) / smaller,
    )


def write(
    case: Array, at: int, data: Contest, weight: Prior, lean: Value, more: Value, size: Value
) -> None:
    """Write a contest in which the prior counts `lean` times, and adds `more` variance."""
    square, area = lean * lean, size * size
    case[at + series.MEAN] = (data[0] + lean * weight[0]) * size
    case[at + series.VARIANCE] = abs(data[1] + square * weight[1] + more) * area
    case[at + series.THIRD] = (data[2] + square * lean * weight[2]) * area * size
    case[at + series.FOURTH] = (data[3] + square * square * weight[3]) * area * area
    case[at + series.FIFTH] = (
        (data[4] + square * square * abs(lean) * weight[4]) * area * area * size
    )
    case[at + series.CURVED] = (data[5] + square * weight[5]) * area


def one_prior(strength: float, n: Value) -> tuple[Prior, Value]:
    """Return the weight of the pairs of one sample with the prior, and its own pair's share."""
    own = (strength + 1) / (2 * n)
    return prior(strength, 2 * (n + 1) / (n * n) * (1 + own), 0 * n, n), own / (1 + own)


def two_priors(strength: float, n: Value, m: Value) -> Prior:
    """Return the weight of the pairs of two samples that involve a prior."""
    a, b = (n + 1) / (n * n), (m + 1) / (m * m)
    return prior(strength, a * (1 + strength * b / 2), b * (1 + strength * a / 2), n * m / (n + m))


def write_paired(
    cases: Array,
    k: int,
    split: Value,
    sums: Sums,
    shares: tuple[Value, Value],
    cuts: tuple[tuple[Value, Value, Value], tuple[Value, Value, Value]],
    n: Value,
    strength: float,
) -> None:
    """Write a signed-rank contest to `cases[place]`, from worse to better.

    `shares` are those of the better and the worse pairs. The `cuts` count the observations that
    are better and worse with themselves, and then with a 0, and sum their influences.
    """
    (a, b, constant), (diagonal, beside), at = direction(k, split), cuts, k * series.FIELDS
    mean = a * shares[0] + b * shares[1]
    spread = (a * a * shares[0] + b * b * shares[1]) - mean * mean
    total = a * diagonal[0] + b * diagonal[1]
    squares = (a * a * diagonal[0] + b * b * diagonal[1]) - 2 * mean * total + n * mean * mean
    data = one_sample(sums, n, mean + constant, spread, (total - n * mean, squares, diagonal[2]))
    weight, own = one_prior(strength, n)
    lean = (a * beside[0] + b * beside[1]) / n
    varies = (a * a * beside[0] + b * b * beside[1]) / n - lean * lean
    more = (2 * weight[0] * beside[2] + (weight[1] + weight[0] * weight[0]) * varies) / (n + 1)
    bent = (weight[1] + weight[0] * weight[0]) * (varies + lean * lean) * own
    middle = data[0], data[1], data[2], data[3], data[4], data[5] + bent
    write(cases[0], at, data, weight, b + constant, 0.0, n)
    write(cases[1], at, middle, weight, lean * (1 - own) + constant, more, n)
    write(cases[2], at, data, weight, a + constant, 0.0, n)


def write_unpaired(
    cases: Array,
    k: int,
    split: Value,
    sums: tuple[Sums, Sums],
    shares: tuple[Value, Value],
    sizes: tuple[Value, Value],
    strength: float,
) -> None:
    """Write a rank-sum contest to `cases[place]`."""
    (a, b, constant), (n, m), at = direction(k, split), sizes, k * series.FIELDS
    mean = a * shares[0] + b * shares[1]
    spread = (a * a * shares[0] + b * b * shares[1]) - mean * mean
    data = two_samples(sums[0], sums[1], n, m, mean + constant, spread)
    weight, size = two_priors(strength, n, m), 2 * n * m / (n + m)
    write(cases[0], at, data, weight, b + constant, 0.0, size)
    write(cases[1], at, data, weight, constant, 0.0, size)
    write(cases[2], at, data, weight, a + constant, 0.0, size)


def step(total: float, n: int) -> float:
    """Return a power of 2 in which `n` values of this total size sum within 32 bits."""
    return 2.0 ** (math.frexp(total + n)[1] - 29)


def _untied(squares: Value, cubes: Value, n: Value, strength: float) -> tuple[Value, Value]:
    """Return the mean weight of the pairs that differ on one side, and its relative deviation."""
    total, tied = n + strength, squares / (n * n)
    untied = 1 - (squares + n) / (total * (total + 1))
    variance = 4 * abs(cubes / (n * n * n) - tied * tied) / n + 2 * tied * (1 - tied) / (n * n)
    return untied, variance**0.5 / untied


def mean_tau(counts: Value, n: Value, strength: float, place: int) -> Value:
    """Return the posterior mean of τ. See `Ranked`."""
    pairs = (n + strength) * (n + strength + 1)
    return (counts[0] + place * (pairs - n * (n + 1))) / pairs


def ceiling(counts: Value, n: Value, strength: float) -> tuple[Value, Value]:
    """Return what τ-b divides τ by, and a bound on its relative deviation. See `Ranked`."""
    in_x, x_deviation = _untied(counts[1], counts[3], n, strength)
    in_y, y_deviation = _untied(counts[2], counts[4], n, strength)
    return (in_x * in_y) ** 0.5, (x_deviation + y_deviation) / 2


def tie_weights(
    counts: Value, rope: Value, n: Value, kind: tuple[float, bool]
) -> tuple[Value, Value, Value]:
    """Return what a tie in `x` and one in `y` add to a contest of τ-b, and what that leaves out.

    τ-b passes an edge where τ passes the edge times its divisor. To the first order that is a
    quadratic form too: the mean of the two sides' untied weights, each over its own expectation.
    `kind` is the prior's strength, and 1 for τ-b.
    """
    in_x, x_deviation = _untied(counts[1], counts[3], n, kind[0])
    in_y, y_deviation = _untied(counts[2], counts[4], n, kind[0])
    edge = kind[1] * rope * (in_x * in_y) ** 0.5
    second_order = edge * (x_deviation * x_deviation + y_deviation * y_deviation) / 8
    return edge / (2 * in_x), edge / (2 * in_y), second_order


def write_kendall(
    cases: Array, k: int, sums: Sums, counts: Value, rope: Value, n: Value, kind: tuple[float, bool]
) -> None:
    """Write τ against the upper edge of the rope, or with `k = 1` against the lower."""
    (a, b, second_order), sign, pairs = tie_weights(counts, rope, n, kind), 1.0 - 2 * k, n * n
    edge = (1 - kind[1]) * rope + (a + b) - second_order
    untied = 1 - (counts[1] + counts[2] - counts[5]) / pairs
    mean = (sign * counts[0] + (a * counts[1] + b * counts[2])) / pairs
    squares = untied + (a * a * counts[1] + b * b * counts[2] + 2 * a * b * counts[5]) / pairs
    own = (a + b) - mean
    found = one_sample(sums, n, mean, squares - mean * mean, (n * own, n * own * own, 0 * own))
    data = found[0] - edge, found[1], found[2], found[3], found[4], found[5]
    weight = one_prior(kind[0], n)[0]
    for place in range(3):
        write(cases[place], k * series.FIELDS, data, weight, sign * (place - 1) - edge, 0.0, n)
        cases[place, series.SPLIT], cases[place, series.BLUR] = rope == 0, 3 * second_order * n
        cases[place, series.OF_TAU] = 1
