"""Settle cases by their series, and find those of the staircases. See `_vectorized.series`."""

from typing import TypeAlias

import numpy as np

from .._base.aliases import Array
from .._lanes import WIDTH, cumulants, series
from .._lanes.cumulants import TILE, Sums
from .._lanes.staircase import SortedRows
from . import simd as simd
from .compiler import helper, kernel, routine, summing

_Scratch: TypeAlias = tuple[Array, Array, Array]
"""`reaches[sample, staircase, i]`, `prefix[sample, i, part]`, and `tile[TILE_ROWS, TILE]`."""
_TOTALS = 5  # the first row of the tile that holds sums, one row for each contest


def settle_cases(cases: Array, block: Array, out: Array) -> None:
    """Write each case's three probabilities and its error to `out[case]`."""
    for first in range(0, len(cases), WIDTH):
        count = min(WIDTH, len(cases) - first)
        for lane in range(count):
            for column in range(series.COLUMNS):
                block[column, lane] = cases[first + lane, column]
        series.settle(block)
        for lane in range(count):
            for column in range(series.ERROR + 1):
                out[first + lane, column] = block[column, lane]


settle = kernel(settle_cases)


@helper
def _reach_itself(above: Array, below: Array, lower: Array, upper: Array) -> None:
    """Walk both symmetric staircases from a corner to the diagonal, without a branch."""
    one = np.uint64(1)
    i = k = np.uint64(0)
    j = m = np.uint64(len(above) - 1)
    for _ in range(len(above) - 1):
        lower[i], lower[j], upper[k], upper[m] = j + one, i, m + one, k
        worse, not_better = np.uint64(below[j] < -below[i]), np.uint64(above[m] <= -above[k])
        i, j, k, m = i + worse, j + worse - one, k + not_better, m + not_better - one
    lower[i], upper[k] = i + np.uint64(below[i] < 0), k + np.uint64(above[k] <= 0)


@routine
def _reach_other(first: Array, second: Array, closed: bool, ours: Array, theirs: Array) -> None:
    one, n = np.uint64(1), np.uint64(len(first))
    i, j = np.uint64(0), np.uint64(len(second))
    while i < n and j > 0:
        ours[i], theirs[j - one] = j, i
        inside = np.uint64(second[j - one] <= -first[i] if closed else second[j - one] < -first[i])
        i, j = i + inside, j + inside - one
    for rest in range(i, n):
        ours[rest] = 0
    for rest in range(j):
        theirs[rest] = n


@routine
def _shares(reaches: Array, n: int, m: int, unit: float, prefix: Array) -> tuple[float, float]:
    """Return the shares of better and worse pairs, and write the influences' prefix sums."""
    lower, upper = reaches[0], reaches[1]
    better = worse = 0
    for i in range(n):
        better, worse = better + (m - upper[i]), worse + lower[i]
    mean_better, mean_worse, so_far, worse_so_far = better / n, worse / n, 0, 0
    prefix[0, 0] = prefix[0, 1] = 0.0
    for i in range(n):
        so_far, worse_so_far = so_far + (m - upper[i]), worse_so_far + lower[i]
        prefix[i + 1, 0] = (so_far - mean_better * (i + 1)) * unit
        prefix[i + 1, 1] = (worse_so_far - mean_worse * (i + 1)) * unit
    return better / (n * m), worse / (n * m)


@summing
def _add_sums(
    reaches: Array,
    n: int,
    centres: tuple[float, float],
    scales: tuple[float, float],
    prefix: Array,
    tile: Array,
) -> None:
    """Sum one sample's terms for each contest, given the other sample's prefix sums."""
    unit, split = scales
    for k in range(2):
        for column in range(5):
            tile[_TOTALS + k, column] = 0.0
    for first in range(0, n, TILE):
        count = min(TILE, n - first)
        lower, upper = reaches[0, first:], reaches[1, first:]
        for i in range(count):
            low, high = np.uint64(lower[i]), np.uint64(upper[i])
            tile[0, i], tile[1, i] = centres[0] - upper[i], lower[i] - centres[1]
            tile[2, i], tile[4, i] = -prefix[high, 0], prefix[low, 1]
            tile[3, i] = prefix[low, 0] - prefix[high, 1]
        for k in range(2):
            a, b, _ = cumulants.direction(k, split)
            au, bu, aa, ab, bb = a * unit, b * unit, a * a * unit, a * b * unit, b * b * unit
            squares = third = fourth = fifth = bends = 0.0
            for i in range(count):
                bend = aa * tile[2, i] + ab * tile[3, i] + bb * tile[4, i]
                s, t, f, r = cumulants.terms(au * tile[0, i] + bu * tile[1, i], bend)
                squares, third, fourth = squares + s, third + t, fourth + f
                fifth, bends = fifth + r, bends + bend
            for column, value in enumerate((squares, third, fourth, fifth, bends)):
                tile[_TOTALS + k, column] += value


@helper
def _sums(totals: Array, n: float) -> Sums:
    return cumulants.finish((totals[0], totals[1], totals[2], totals[3]), totals[4], n)


@summing
def _mean(values: Array) -> float:
    share, total = 1 / len(values), 0.0
    for k in range(len(values)):
        total += values[k] * share
    return total


@helper
def _set_split(cases: Array, split: float) -> None:
    for case in cases:
        case[series.SPLIT], case[series.BLUR], case[series.OF_TAU] = split, 0, 0


@helper
def _cut(
    prefix: Array, n: int, high: int, low: int, a: float, b: float
) -> tuple[float, float, float]:
    """Count the observations from `high` on and below `low`, and sum their weighted influences."""
    worse = a * prefix[low, 0] + b * prefix[low, 1]
    return float(n - high), float(low), b * worse - a * (a * prefix[high, 0] + b * prefix[high, 1])


@routine
def paired_row(
    above: Array, below: Array, rope: float, strength: float, scratch: _Scratch, cases: Array
) -> int:
    """Write the cases of one row's sorted edges, and return the side of its mean."""
    n, reaches, prefix, tile = len(above), scratch[0][0], scratch[1][0], scratch[2]
    _reach_itself(above, below, reaches[0], reaches[1])
    unit, split = 2 / (n * n), 1.0 if rope == 0 else 0.0
    shares = _shares(reaches, n, n, unit, prefix)
    _add_sums(reaches, n, (n - shares[0] * n, shares[1] * n), (unit, split), prefix, tile)
    own_high = own_low = high = low = 0
    for i in range(n):
        own_high, own_low = own_high + (above[i] <= 0), own_low + (below[i] < 0)
        high, low = high + (above[i] <= rope), low + (below[i] < -rope)
    for k in range(2):
        a, b, _ = cumulants.direction(k, split)
        cuts = _cut(prefix, n, own_high, own_low, a, b), _cut(prefix, n, high, low, a, b)
        sums = _sums(tile[_TOTALS + k], float(n))
        cumulants.write_paired(cases, k, split, sums, shares, cuts, float(n), strength)
    _set_split(cases, split)
    return int(_mean(above) > 0) - int(_mean(below) < 0)


@kernel
def paired(
    rows: SortedRows, strength: float, scratch: _Scratch, cases: Array, sides: Array
) -> None:
    """Write each signed-rank row's cases, and the side of its mean."""
    edges, _, sizes, ropes = rows
    for row in range(len(cases)):
        above, below = edges[0, row, : sizes[0, row]], edges[1, row, : sizes[0, row]]
        sides[row] = paired_row(above, below, ropes[row], strength, scratch, cases[row])


@kernel
def unpaired(
    rows: SortedRows, strength: float, scratch: _Scratch, cases: Array, sides: Array
) -> None:
    """Write each rank-sum row's cases, and the side of its difference of means."""
    (edges, others, sizes, ropes), (reaches, prefix, tile) = rows, scratch
    for row in range(len(cases)):
        n, m = sizes[0, row], sizes[1, row]
        unit, split, lean = 1 / (n * m), 1.0 if ropes[row] == 0 else 0.0, 0
        for edge in range(2):
            ours, theirs = edges[edge, row, :n], others[edge, row, :m]
            _reach_other(ours, theirs, edge == 0, reaches[0, 1 - edge], reaches[1, 1 - edge])
            mean = _mean(ours) + _mean(theirs)
            lean += -int(mean < 0) if edge else int(mean > 0)
        better, worse = _shares(reaches[0], n, m, unit, prefix[0])
        _shares(reaches[1], m, n, unit, prefix[1])
        _add_sums(reaches[0], n, (m - better * m, worse * m), (unit, split), prefix[1], tile)
        for k in range(2):
            for column in range(5):
                tile[_TOTALS + k, 5 + column] = tile[_TOTALS + k, column]
        _add_sums(reaches[1], m, (n - better * n, worse * n), (unit, split), prefix[0], tile)
        for k in range(2):
            sums = _sums(tile[_TOTALS + k, 5:], float(n)), _sums(tile[_TOTALS + k], float(m))
            counts = float(n), float(m)
            cumulants.write_unpaired(cases[row], k, split, sums, (better, worse), counts, strength)
        _set_split(cases[row], split)
        sides[row] = lean
