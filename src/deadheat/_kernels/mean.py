"""The weighted means of many rows: drawn over shared weights, or exactly."""

import math
from typing import TypeAlias

from .._base.aliases import Array
from .._lanes import inversion
from .._lanes.inversion import ERROR, LAST_X, LEAST_WIDTH, NODES, Terms
from .._lanes.mean import margins
from .._lanes.primitives import Lanes, load, select, sqrt, store
from .._lanes.tallies import Job, Weights
from . import sweep
from .compiler import helper, kernel, routine, summing
from .simd import NO_LEAST, NO_MOST, of_rank, rank

Scratch: TypeAlias = tuple[Array, Array]
"""Room for a row's terms and its observations and 4 more, and `nodes[2, NODES]`."""


@kernel
def tally(weights: Weights, plans: Array, job: Job, block: Array, tallies: Array) -> None:
    """Count draws: see `sweep.tally`."""
    sweep.tally(margins, weights, plans, job, block, tallies)


@kernel
def record(block: Array, plans: Array, paired: bool, out: Array) -> None:
    """Keep draws: see `sweep.record`."""
    sweep.record(margins, block, plans, paired, out)


@summing
def extremes(x: Array, y: Array) -> tuple[float, float]:
    """Return the least and the greatest of two rows' scores, some of which may be missing."""
    low, high = NO_LEAST, NO_MOST
    for i in range(len(x)):
        low = min(low, min(rank(x[i], NO_LEAST), rank(y[i], NO_LEAST)))
        high = max(high, max(rank(x[i], NO_MOST), rank(y[i], NO_MOST)))
    return of_rank(low), of_rank(high)


@summing
def centre_row(
    z: Array, error: Array, ends: tuple[float, float], prior: tuple[float, int], terms: Terms
) -> tuple[float, float]:
    """Write the terms of one row of differences, and return their centre and their unit.

    These are those of `_methods.mean.Posterior.of`, neither sorted nor merged.
    """
    (strength, place), (values, sizes, shapes) = prior, terms
    unit = math.ldexp(1.0, math.frexp(max(abs(ends[0]), abs(ends[1])))[1])
    seen, present = values[2:], shapes[2:]
    count, total, least, most, widest = 0.0, 0.0, NO_LEAST, NO_MOST, 0
    for i in range(len(z)):
        value = (0.0 if abs(z[i]) <= error[i] else z[i]) / unit
        seen[i], present[i] = value, 1.0 if value == value else 0.0
        count, total = count + present[i], total + (value if value == value else 0.0)
        least, most = min(least, rank(value, NO_LEAST)), max(most, rank(value, NO_MOST))
        widest = max(widest, rank(error[i], 0))
    low, high, slack = of_rank(least), of_rank(most), of_rank(widest)
    mean, tied = total / count, high / 2 - low / 2 <= slack / unit
    stretch = inversion.widening(count - 1) if strength else 1.0
    reach, from_mean = 0.0 if tied else max(high - mean, mean - low), ends[0] / unit - mean
    below, above = inversion.halves((from_mean, ends[1] / unit - mean), reach, stretch, place)
    width = max(reach * stretch, max(abs(below), abs(above)) * (strength > 0)) or LEAST_WIDTH
    for k, half in enumerate((below, above)):
        values[k], shapes[k] = half * (strength > 0) / width, strength / 2
    factor = 0.0 if tied else stretch / width
    for i in range(len(seen)):
        seen[i] = (seen[i] - mean) * factor if seen[i] == seen[i] else 0.0
    for i in range(len(sizes)):
        sizes[i] = 1.0
    return mean * unit, width * unit


@kernel
def centre(
    differences: tuple[Array, Array],
    scores: tuple[Array, Array],
    ends: tuple[float, float],
    prior: tuple[float, int],
    out: tuple[Array, Array, Array, Array, Array],
) -> None:
    """Write a `Posterior`. If the `ends` are NaN, they are those that each row's `scores` span."""
    (z, error), (x, y), (values, sizes, shapes, centres, units) = differences, scores, out
    for row in range(len(z)):
        own = ends
        if math.isnan(ends[0]):
            low, high = extremes(x[min(row, len(x) - 1)], y[min(row, len(y) - 1)])
            own = -inversion.span(low, high), inversion.span(low, high)
        terms = values[row], sizes[row], shapes[row]
        centres[row], units[row] = centre_row(z[row], error[row], own, prior, terms)


@summing
def _excesses(terms: Terms, edge: float, c: Array) -> tuple[float, ...]:
    """Write each term's `c`. Return what `inversion.spacing` takes, and the merged terms."""
    values, sizes, shapes = terms
    mean = squares = shape = 0.0
    least = most = merged = 0
    for k in range(len(values)):
        a = shapes[k]
        own = sizes[k] * (values[k] - edge)
        c[k] = own = own if a > 0 else 0.0
        mean, squares, shape = mean + a * own, squares + a * own * own, shape + (a if own else 0.0)
        least, most, merged = min(least, rank(own, 0)), max(most, rank(own, 0)), merged + (a > 1)
    return mean, math.sqrt(squares), of_rank(least), of_rank(most), shape, 1.0 * merged


@helper
def _repeat(shapes: Array, c: Array) -> int:
    """Repeat each observed `c` as often as its shape says, and return where they end."""
    end = len(shapes)
    for k in range(2, len(shapes)):
        for _ in range(int(shapes[k]) - 1):
            c[end] = c[k]
            end += 1
    return end


@helper
def _root(a: Lanes, b: Lanes) -> tuple[Lanes, Lanes]:
    """Return the principal square root of `a + ib`."""
    large = sqrt((sqrt(a * a + b * b) + select(a < 0.0, 0.0 - a, a)) * 0.5)
    small, sign = b / (large + large), select(b < 0.0, large * 0.0 - 1.0, 1.0)
    return select(a < 0.0, small * sign, large), select(a < 0.0, large * sign, small)


@helper
def _of_the_prior(c: Array, shape: float, u: Lanes, nodes: Array) -> tuple[Lanes, Lanes]:
    """Return the two halves' part of `1/φ`. The phase of their product is within one turn."""
    real, imag = 1.0 - u * u * (c[0] * c[1]), u * -(c[0] + c[1])
    if shape == 0.25:  # As by default, where a general power would take most of a short row's time.
        real, imag = _root(real, imag)
        return _root(real, imag)
    store(nodes, 0, real)
    store(nodes, 1, imag)
    for k in range(NODES):
        power = complex(nodes[0, k], nodes[1, k]) ** shape
        nodes[0, k], nodes[1, k] = power.real, power.imag
    return load(nodes, 0) * 1.0, load(nodes, 1) * 1.0


@helper
def _characteristic(c: Array, prior_shape: float, u: Lanes, nodes: Array) -> tuple[Lanes, Lanes]:
    """Return `Im φ` and `|φ|²` at the nodes `u`. The observed `c` come in whole fours."""
    (real, imag), square = _of_the_prior(c, prior_shape, u, nodes), u * u
    # Four factors at a time are one polynomial in u, which shortens the chain of products.
    for first in range(2, len(c), 4):
        s, p = c[first] + c[first + 1], c[first] * c[first + 1]
        t, q = c[first + 2] + c[first + 3], c[first + 2] * c[first + 3]
        a = 1.0 + square * (square * (p * q) - (p + q + s * t))
        b = u * (square * (s * q + t * p) - (s + t))
        real, imag = real * a - imag * b, real * b + imag * a
    size = real * real + imag * imag
    finite, inverse = size < math.inf, 1.0 / size  # A product that overflowed is a φ of 0.
    return select(finite, (0.0 - imag) * inverse, 0.0), select(finite, inverse, 0.0)


@routine
def chance(terms: Terms, edge: float, scratch: Scratch) -> float:
    """Return one row's chance to exceed an edge."""
    (c, nodes), shapes = scratch, terms[2]
    mean, deviation, least, most, shape, merged = _excesses(terms, edge, c)
    sign = inversion.certain(mean, deviation, least, most)
    if sign or deviation == 0:
        return float(1 + sign) / 2
    step, scale = inversion.spacing(mean, deviation, least, most, shape)
    end = _repeat(shapes, c) if merged else len(shapes)
    c[end] = c[end + 1] = c[end + 2] = 0.0
    c, power = c[: 2 + (end + 1) // 4 * 4], math.exp(step / 2)
    growth, total, last, square, x = power * power, 0.0, 0.0, 1.0, -step / 2
    while square > ERROR * ERROR and x < LAST_X:
        for k in range(NODES):
            nodes[0, k] = power
            power *= growth
        falling = 1.0 / load(nodes, 0)
        sinh, cosh = (load(nodes, 0) - falling) * 0.5, (load(nodes, 0) + falling) * 0.5
        imag, squares = _characteristic(c, shapes[0], sinh * scale, nodes)
        store(nodes, 0, imag * (cosh / sinh))
        store(nodes, 1, squares)
        for k in range(NODES):
            total += nodes[0, k]
        last, square, x = nodes[0, NODES - 1], nodes[1, NODES - 1], x + NODES * step
    return float(inversion.chance(total, last, step, shape))


@kernel
def chances(terms: Terms, edges: Array, scratch: Scratch, out: Array) -> None:
    """Write each mean's chance to exceed each of its `edges[row, edge]`."""
    values, sizes, shapes = terms
    for row in range(len(out)):
        for k in range(edges.shape[1]):
            if k and edges[row, k] == edges[row, k - 1]:
                out[row, k] = out[row, k - 1]
            else:
                out[row, k] = chance((values[row], sizes[row], shapes[row]), edges[row, k], scratch)
