"""The cumulants of Kendall's τ, by a tree whose nodes are rows of lanes.

A node holds, for each value of one digit of a rank, the weight entered below it less that above
it. So entering a weight adds one row at each level, and a sum of signs reads one number at each.
"""

import math
from typing import TypeAlias

import numpy as np

from .._base.aliases import Array
from .._lanes import WIDTH, cumulants
from .._lanes.cumulants import Ranked, Sums
from .._lanes.primitives import count_from, load, select, store
from .compiler import helper, kernel, routine, summing
from .series import settle as settle

_Scratch: TypeAlias = tuple[Array, Array, Array]
"""`tree[node, lane]` of uint32, `columns[4, observation]` of int32, `floats[3, observation]`."""
_BITS = WIDTH.bit_length() - 1
_WORD = 2**32 - 1


@helper
def _signs(tree: Array, rank: np.uint64, levels: int, top: int) -> int:
    """Return the weight entered below `rank` less that above it, modulo 2**32."""
    total, first, nodes, shift = 0, np.uint64(0), np.uint64(top), np.uint64(_BITS)
    for _ in range(levels):
        total += int(tree[first + (rank >> shift), rank & np.uint64(WIDTH - 1)])
        rank, nodes = rank >> shift, nodes >> shift
        first += nodes + np.uint64(1)
    return total


@helper
def _enter(tree: Array, rank: np.uint64, weight: int, levels: int, top: int) -> int:
    """Enter a weight at `rank`, and return the `_signs` there, which that does not change."""
    total, first, nodes, shift = 0, np.uint64(0), np.uint64(top), np.uint64(_BITS)
    lanes = count_from(tree, 0)
    zero = lanes & 0
    up = zero + (weight & _WORD)
    for _ in range(levels):
        digit, rank, nodes = rank & np.uint64(WIDTH - 1), rank >> shift, nodes >> shift
        node = int(first + rank)
        total += int(tree[first + rank, digit])
        change = select(lanes > digit, up, select(lanes < digit, zero - up, zero))
        store(tree, node, load(tree, node) + change)
        first += nodes + np.uint64(1)
    return total


@routine
def _product(
    ranks: Array, starts: Array, weights: Array, top: int, tree: Array, out: Array
) -> None:
    """Write `Σ_j weights_j sign(x_i - x_j) sign(y_i - y_j)`, in the order of `x`."""
    n, levels, used = len(ranks), 0, 0
    while levels == 0 or top >> (_BITS * levels):
        levels += 1
        used += (top >> (_BITS * levels)) + 1
    for node in range(used):
        store(tree, node, count_from(tree, 0) & 0)
    begin = 0
    for end in range(1, n + 1):
        if end < n and not starts[end]:
            continue
        if end == begin + 1:
            rank, weight = np.uint64(ranks[begin]), int(weights[begin])
            out[begin] = 2 * _enter(tree, rank, weight, levels, top) & _WORD
        else:
            for i in range(begin, end):
                out[i] = _signs(tree, np.uint64(ranks[i]), levels, top) & _WORD
            for i in range(begin, end):
                _enter(tree, np.uint64(ranks[i]), int(weights[i]), levels, top)
            for i in range(begin, end):
                out[i] = (int(out[i]) + _signs(tree, np.uint64(ranks[i]), levels, top)) & _WORD
        begin = end
    for i in range(n):
        out[i] = (int(out[i]) - _signs(tree, np.uint64(ranks[i]), levels, top)) & _WORD


@routine
def _count_ties(ranks: Array, starts: Array, top: int, seen: Array, counts: Array) -> None:
    for rank in range(top + 1):
        seen[rank] = 0
    x_squares = x_cubes = y_squares = y_cubes = both = begin = 0
    for end in range(1, len(ranks) + 1):
        if end == len(ranks) or starts[end]:
            size = end - begin
            x_squares, x_cubes, both = x_squares + size * size, x_cubes + size**3, both + size
            if size > 1:
                for rank in ranks[begin:end]:
                    both += 2 * int(seen[rank])
                    seen[rank] += 1
                for rank in ranks[begin:end]:
                    seen[rank] = 0
            begin = end
    for rank in ranks:
        seen[rank] += 1
    for rank in range(top + 1):
        size = int(seen[rank])
        y_squares, y_cubes = y_squares + size * size, y_cubes + size * size * size
    for column, value in enumerate((x_squares, y_squares, x_cubes, y_cubes, both)):
        counts[1 + column] = value


@routine
def _among_ties(
    ranks: Array, starts: Array, shares: tuple[float, float], by_rank: Array, values: Array
) -> None:
    """Replace each value by the sums over its tie in `x` and over that in `y`, in these shares."""
    n, begin = len(ranks), 0
    for i in range(n):
        by_rank[i] = 0.0
    for i in range(n):
        by_rank[np.uint64(ranks[i])] += values[i]
    total = 0.0
    for end in range(1, n + 1):
        total += values[end - 1]
        if end == n or starts[end]:
            for i in range(begin, end):
                values[i] = shares[0] * total + shares[1] * by_rank[np.uint64(ranks[i])]
            begin, total = end, 0.0


@summing
def _centre(
    totals: Array, sign: float, ties: Array, centred: Array, out: Array
) -> tuple[float, float]:
    """Write a contest's centred row sums, and to `out` the same in whole steps.

    Return the step, and the mean of the steps.
    """
    n, mean, size, whole = len(totals), 0.0, 0.0, 0
    for i in range(n):
        mean += sign * totals[i] + ties[i]
    for i in range(n):
        centred[i] = (sign * totals[i] + ties[i]) - mean / n
        size += abs(centred[i])
    step = cumulants.step(size, n)
    inverse = 1 / step
    for i in range(n):
        out[i] = math.floor(centred[i] * inverse + 0.5)
        whole += int(out[i])
    return step, whole / n


@summing
def _sums(
    centred: Array, totals: Array, products: Array, rounded: tuple[float, float], ties: Array
) -> Sums:
    n = float(len(totals))
    unit = 2 / (n * n)
    squares = third = fourth = fifth = bends = 0.0
    for i in range(len(totals)):
        bend = ((products[i] - totals[i] * rounded[1]) * rounded[0] + ties[i]) * (unit * unit)
        s, t, f, r = cumulants.terms(centred[i] * unit, bend)
        squares, third, fourth = squares + s, third + t, fourth + f
        fifth, bends = fifth + r, bends + bend
    return cumulants.finish((squares, third, fourth, fifth), bends, n)


@routine
def kendall_row(
    starts: Array,
    rope: float,
    kind: tuple[float, bool],
    scratch: _Scratch,
    cases: Array,
    counts: Array,
) -> None:
    """Write one row's cases and counts. The first column holds the ranks of `y` in `x`'s order."""
    (tree, columns, floats), n = scratch, len(starts)
    ranks, weights, totals, products = (
        columns[0, :n],
        columns[1, :n],
        columns[2, :n],
        columns[3, :n],
    )
    centred, ties, by_rank = floats[0, :n], floats[1, :n], floats[2, :n]
    top = total = 0
    for i in range(n):
        top, weights[i] = max(top, int(ranks[i])), 1
    _product(ranks, starts, weights, top, tree, totals.view(np.uint32))
    for i in range(n):
        total += int(totals[i])
    counts[0] = total
    _count_ties(ranks, starts, top, products, counts)
    a, b, _ = cumulants.tie_weights(counts, rope, float(n), kind)
    tied, sums = a > 0 and counts[1] + counts[2] > 2 * n, (0.0, 0.0, 0.0, 0.0)
    for k in range(2):
        sign = 1.0 - 2 * k
        if k == 1 and not tied:  # The second contest mirrors the first.
            sums = sums[0], -sums[1], sums[2], sums[3]
        else:
            for i in range(n):
                ties[i] = tied
            if tied:
                _among_ties(ranks, starts, (a, b), by_rank, ties)
            step, mean = _centre(totals, sign, ties, centred, weights)
            _product(ranks, starts, weights, top, tree, products.view(np.uint32))
            if tied:
                for i in range(n):
                    ties[i] = centred[i]
                _among_ties(ranks, starts, (a, b), by_rank, ties)
            sums = _sums(centred, totals, products, (sign * step, mean), ties)
        cumulants.write_kendall(cases, k, sums, counts, rope, float(n), kind)


@kernel
def kendall(
    rows: Ranked, kind: tuple[float, bool], scratch: _Scratch, cases: Array, counts: Array
) -> None:
    """Write each row's cases and counts. See `_vectorized.concordance`."""
    orders, starts, ranks, sizes, ropes = rows
    for row in range(len(cases)):
        order, own, n = orders[row % len(orders)], ranks[row % len(ranks)], sizes[row]
        for i in range(n):
            scratch[1][0, i] = own[np.uint64(order[i])]
        kendall_row(
            starts[row % len(starts), :n], ropes[row], kind, scratch, cases[row], counts[row]
        )
