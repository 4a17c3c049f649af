"""Cumulants and their series for many rows, on NumPy.

A table of cases is `[row, place, column]`, with the prior at worse, equivalent and better.
"""

import numpy as np

from .._base.aliases import Array
from .._lanes import cumulants, series
from .._lanes.cumulants import Sums
from .._lanes.staircase import SortedRows


def settle(cases: Array, block: Array, out: Array) -> None:
    """Write each case's three probabilities and its error to `out[case]`."""
    lanes = np.ascontiguousarray(cases.T)
    with np.errstate(all="ignore"):
        series.settle(lanes)
    out[:] = lanes[: series.ERROR + 1].T


def sums_of(influence: Array, bend: Array, n: Array) -> Sums:
    """Sum over each row's observations. Padding is 0."""
    squares, third, fourth, fifth = (each.sum(axis=1) for each in cumulants.terms(influence, bend))
    return cumulants.finish((squares, third, fourth, fifth), bend.sum(axis=1), n)


def _reaches(edges: Array, others: Array, sizes: Array) -> tuple[Array, Array]:
    """Count the others with which each observation is worse, and with which it is no better."""
    lower, upper = np.zeros(edges.shape, np.int64)
    for row, (n, m) in enumerate(sizes.T.tolist()):
        lower[row, :n] = others[1, row, :m].searchsorted(-edges[1, row, :n], "left")
        upper[row, :n] = others[0, row, :m].searchsorted(-edges[0, row, :n], "right")
    return lower, upper


class _Sample:
    """One sample's influences on θ_better and θ_worse, as `[part, row, observation]`."""

    def __init__(self, edges: Array, others: Array, sizes: Array, factor: int) -> None:
        self.lower, self.upper = _reaches(edges, others, sizes)
        self.n, m = sizes.astype(np.float64)
        self.present = np.arange(edges.shape[2]) < self.n[:, None]
        counts = np.array([(m[:, None] - self.upper) * self.present, self.lower])
        self.shares = counts.sum(axis=2) / (self.n * m)
        self.unit = factor / (self.n * m)[:, None]
        self.influences = (counts - (self.shares * m)[..., None]) * self.unit * self.present

    def along(self, a: Array, b: Array) -> tuple[Array, Array]:
        """Return the influences on a contest, and their prefix sums."""
        influence = a[:, None] * self.influences[0] + b[:, None] * self.influences[1]
        prefix = np.zeros((len(influence), influence.shape[1] + 1))
        np.cumsum(influence, axis=1, out=prefix[:, 1:])
        return influence, prefix

    def sums(self, a: Array, b: Array, influence: Array, prefix: Array) -> Sums:
        """Return a contest's sums, given the other sample's prefix sums."""
        rows = np.arange(len(prefix))[:, None]
        bend = b[:, None] * prefix[rows, self.lower] - a[:, None] * prefix[rows, self.upper]
        return sums_of(influence, bend * self.unit * self.present, self.n)


def _finish(cases: Array, rows: SortedRows, sides: Array) -> None:
    edges, others, sizes, ropes = rows
    cases[..., series.SPLIT] = ropes[:, None] == 0
    n, m = sizes[..., None]
    low, high = np.nansum(edges / n, axis=2) + np.nansum(others / m, axis=2)
    sides[:] = (low > 0).astype(np.int8) - (high < 0)


def paired(rows: SortedRows, strength: float, scratch: object, cases: Array, sides: Array) -> None:
    """Write each signed-rank row's cases, and the side of the rope (1, 0 or -1) of its mean."""
    edges, _, sizes, ropes = rows
    sample, every = _Sample(edges, edges, sizes, 2), np.arange(len(ropes))
    ends = [((edges[0] <= at).sum(1), (edges[1] < -at).sum(1)) for at in (0, ropes[:, None])]
    split = 1.0 * (ropes == 0)
    for k in range(2):
        a, b, _ = cumulants.direction(k, split)
        influence, prefix = sample.along(a, b)
        own, beside = (
            (sample.n - high, low, b * prefix[every, low] - a * prefix[every, high])
            for high, low in ends
        )
        sums, out = sample.sums(a, b, influence, prefix), cases.transpose(1, 2, 0)
        shares = sample.shares[0], sample.shares[1]
        cumulants.write_paired(out, k, split, sums, shares, (own, beside), sample.n, strength)
    _finish(cases, rows, sides)


def unpaired(
    rows: SortedRows, strength: float, scratch: object, cases: Array, sides: Array
) -> None:
    """Write each rank-sum row's cases, and the side of its difference of means."""
    edges, others, sizes, ropes = rows
    first, second = _Sample(edges, others, sizes, 1), _Sample(others, edges, sizes[::-1], 1)
    split = 1.0 * (ropes == 0)
    for k in range(2):
        a, b, _ = cumulants.direction(k, split)
        (ours, our_prefix), (theirs, their_prefix) = first.along(a, b), second.along(a, b)
        sums = first.sums(a, b, ours, their_prefix), second.sums(a, b, theirs, our_prefix)
        out, shares = cases.transpose(1, 2, 0), (first.shares[0], first.shares[1])
        cumulants.write_unpaired(out, k, split, sums, shares, (first.n, second.n), strength)
    _finish(cases, rows, sides)
