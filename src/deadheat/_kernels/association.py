"""Rank tests of many columns against one target, each in a few passes over its sorted values."""

import math
from typing import TypeAlias

import numpy as np

from .._base.aliases import Array
from .._lanes import association as layout
from .compiler import helper, kernel, routine, summing
from .contingency import add_margin, add_row, occupied
from .order import runs
from .saddle import corrected, histogram

_Target: TypeAlias = tuple[Array, Array, int, bool]
"""Each row's score and class, the number of classes or 0, and whether the scores are smooth."""
_Scratch: TypeAlias = tuple[Array, Array, Array]
"""Floats `[6, row]`, int32 `[4, row]`, and two histograms. The last two rows of floats hold the
scores of a whole column without ties."""
_ALIKE = 0.9
"""Past this squared correlation with the trend, a column has no bend of its own."""


@summing
def _dot(a: Array, b: Array) -> float:
    total = 0.0
    for i in range(len(a)):
        total += a[i] * b[i]
    return total


@summing
def _standardise(scores: Array) -> bool:
    """Give the scores mean 0 and variance 1, or say that they are constant."""
    n, total, squares = len(scores), 0.0, 0.0
    for i in range(n):
        total += scores[i]
    mean = total / n
    for i in range(n):
        squares += (scores[i] - mean) * (scores[i] - mean)
    if squares < 1e-18:
        return False
    scale = math.sqrt(n / squares)
    for i in range(n):
        scores[i] = (scores[i] - mean) * scale
    return True


@summing
def _influence(a: Array, b: Array, r: float) -> float:
    """Return the variance of the Bayesian bootstrap of a correlation, times the size."""
    total = 0.0
    for i in range(len(a)):
        term = a[i] * b[i] - 0.5 * r * (a[i] * a[i] + b[i] * b[i])
        total += term * term
    return total / len(a)


@routine
def _ties(ends: Array) -> tuple[int, int, float]:
    """Return where the largest tie begins and ends, and the share of variance that ties leave."""
    n, begin, first, last, lost = int(ends[-1]), 0, 0, 1, 0.0
    if len(ends) == n:
        return first, last, 1.0
    for end in ends:
        size = int(end) - begin
        if size > last - first:
            first, last = begin, int(end)
        lost += float(size) ** 3 - size
        begin = int(end)
    return first, last, 1 - lost / (float(n) ** 3 - n)


@routine
def _scores(ends: Array, tie: tuple[int, int], trend: Array, bend: Array) -> int:
    """Write the ranks, and a second score less any trend. Return its view, or PLAIN for none.

    That score is the distance from the middle or, beside a majority that ties at one end, the rank
    among the other values.
    """
    (first, last), n, begin = tie, len(trend), 0
    others = n - (last - first)
    inflated = 2 * others <= n and max(first, n - last) >= layout.ONE_SIDE * others
    for end in ends:
        rank = (begin + int(end) - n) / n
        second = abs(rank)
        if inflated:
            among = begin + int(end) - 2 * (last - first) * (begin >= last)
            second = 0.0 if begin == first else (among - others) / others
        for i in range(begin, end):
            trend[i], bend[i] = rank, second
        begin = int(end)
    _standardise(trend)
    if len(ends) < 3 or not _standardise(bend):
        return layout.PLAIN
    r = _dot(trend, bend) / n
    for i in range(n):
        bend[i] -= r * trend[i]
    if r * r >= _ALIKE or not _standardise(bend):
        return layout.PLAIN
    return layout.NONZERO if inflated else layout.U_SHAPE


@routine
def _correlation(a: Array, b: Array, smooth: bool, bins: Array, out: Array) -> None:
    n = len(a)
    r = _dot(a, b) / n
    z = r * math.sqrt(n - 1)
    if not smooth and abs(z) > 1:
        z = corrected(z, bins[0], histogram(a, bins[0]), bins[1], histogram(b, bins[1]), n, 0.5)
    out[layout.STATISTIC], out[layout.RAW] = z * z, r
    out[layout.SPREAD] = _influence(a, b, r) / max((1 - r * r) ** 2, 1e-12)


@routine
def _groups(
    scores: Array, labels: Array, sizes: Array, smooth: bool, work: tuple[Array, Array], out: Array
) -> None:
    """Write Kruskal and Wallis's statistic, and the same from each group's corrected score."""
    (sums, bins), n = work, len(scores)
    for k in range(len(sizes)):
        sums[k] = 0.0
    for i in range(n):
        sums[np.uint32(labels[i])] += scores[i]
    raw, statistic, used = 0.0, 0.0, 0 if smooth else histogram(scores, bins[0])
    step = 0.5 / (occupied(sizes) - 1)  # A sum of several scores is less of a lattice.
    for k in range(len(sizes)):
        if sizes[k]:
            share = sizes[k] / n
            sd = math.sqrt(share * (1 - share))
            z = sums[k] / sd * math.sqrt(n - 1) / n
            raw += (1 - share) * z * z
            if not smooth and abs(z) > 1:
                bins[1, 0, 0], bins[1, 0, 1] = -share / sd, (1 - share) / sd
                bins[1, 1, 0], bins[1, 1, 1] = n - sizes[k], sizes[k]
                z = corrected(z, bins[0], used, bins[1], 2, n, step)
            statistic += (1 - share) * z * z
    out[layout.STATISTIC], out[layout.RAW] = statistic, raw
    out[layout.SPREAD] = raw / max(statistic, 1.0)


@helper
def _tally(labels: Array, counts: Array) -> None:
    for k in range(len(counts)):
        counts[k] = 0
    for label in labels:
        counts[np.uint32(label)] += 1


@routine
def _column(
    order: Array,
    found: tuple[int, int],
    nominal: bool,
    target: _Target,
    logs: Array,
    scratch: _Scratch,
    out: Array,
) -> int:
    """Test one column that varies, and return the kind of test."""
    (n, count), (y, classes, k, smooth_y), (floats, ints, bins) = found, target, scratch
    trend, bend, own, work = floats[0, :n], floats[1, :n], floats[2, :n], (floats[3], bins)
    ends, labels, sizes = ints[0, :count], ints[1, :n], ints[2, :k]
    first, last, out[layout.UNTIED] = _ties(ends)
    smooth_x, smooth_y = last - first <= layout.SMOOTH * n, smooth_y and 2 * n > len(order)
    nominal, begin = nominal and count > 2, 0
    if count == len(order) > 2 and not nominal:
        trend, bend, out[layout.VIEW] = floats[4], floats[5], layout.U_SHAPE
    elif not nominal:
        out[layout.VIEW] = _scores(ends, (first, last), trend, bend)
    if k > 2 or (k and nominal):
        for i in range(n):
            labels[i] = classes[np.uint64(order[i])]
        _tally(labels, sizes)
        out[layout.DF] = occupied(sizes) - 1
        if not out[layout.DF]:
            return layout.CONSTANT
        if nominal or count == 2:
            out[layout.DF] *= count - 1
            slopes = floats[3]
            for j in range(k):
                slopes[j] = 0.0
            for end in ends:
                _tally(labels[begin:end], ints[3, :k])
                add_row(ints[3], int(end) - begin, sizes, n, logs, slopes, out)
                begin = int(end)
            add_margin(sizes, n, logs, slopes, out)
            return layout.TABLE
        if out[layout.VIEW]:
            _groups(bend, labels, sizes, smooth_x, work, out[layout.BEND :])
        _groups(trend, labels, sizes, smooth_x, work, out[layout.TREND :])
        return layout.CLASSES
    for i in range(n):
        own[i] = y[np.uint64(order[i])]
    if not _standardise(own):
        return layout.CONSTANT
    out[layout.DF] = 1.0
    if nominal:
        for level in range(count):
            for i in range(begin, ends[level]):
                labels[i] = level
            ints[2, level], begin = ends[level] - begin, int(ends[level])
        out[layout.DF] = count - 1
        _groups(own, labels, ints[2, :count], smooth_y, work, out[layout.TREND :])
        return layout.GROUPS
    if out[layout.VIEW]:
        _correlation(bend, own, smooth_x or smooth_y, bins, out[layout.BEND :])
    _correlation(trend, own, smooth_x or smooth_y, bins, out[layout.TREND :])
    return layout.CORRELATION


@kernel
def marginal(
    block: tuple[Array, Array, Array], target: _Target, logs: Array, scratch: _Scratch, out: Array
) -> None:
    """Test each row of the block's values, given its sorted keys and whether it is nominal."""
    (values, keys, nominal), floats, ends = block, scratch[0], scratch[1][0]
    for i in range(len(ends)):
        ends[i] = i + 1
    _scores(ends, (0, 1), floats[4], floats[5])
    for j in range(len(values)):
        found = runs(values[j], keys[j], ends)
        out[j, layout.SIZE] = found[0]
        if found[1] > 1:
            out[j, layout.KIND] = _column(keys[j], found, nominal[j], target, logs, scratch, out[j])


@kernel
def rank(
    values: Array, keys: Array, quantiles: Array, ends: Array, out: tuple[Array, Array, Array]
) -> None:
    """Write each row's dense ranks, the quantiles at its midranks, and its distinct values."""
    codes, scores, levels = out
    for j in range(len(values)):
        order = keys[j]
        n, levels[j] = runs(values[j], order, ends)
        for i in range(n, len(order)):
            codes[j, order[i]], scores[j, order[i]] = -1, 0.0
        begin, step = 0, len(order) / max(n, 1)
        for level in range(levels[j]):
            end = int(ends[level])
            score = quantiles[int((begin + end) * step + 0.5)]
            for i in range(begin, end):
                at = np.uint64(order[i])
                codes[j, at], scores[j, at] = level, score
            begin = end
