"""The cumulants of Kendall's τ, on NumPy."""

import numpy as np

from .._base.aliases import Array
from .._lanes import cumulants
from .series import settle as settle
from .series import sums_of


def _concordance(x: Array, y: Array, weights: Array) -> Array:
    """Return `Σ_j weights_j sign(x_i - x_j) sign(y_i - y_j)`, a bit of `y` at a time."""
    out, span = np.zeros(len(x), np.int64), len(x) + 1
    for bit in range(int(y.max()).bit_length()):
        keys = (y >> bit) * span + x
        order = keys.argsort()
        ordered, prefix = keys[order], np.append(0, weights[order].cumsum())
        other = ((y >> bit) ^ 1) * span
        start, left, right, end = (
            prefix[ordered.searchsorted(other + at)] for at in (0, x, x + 1, span)
        )
        out += ((left - start) - (end - right)) * (2 * (y >> bit & 1) - 1)
    return out


def kendall(
    rows: cumulants.Ranked, kind: tuple[float, bool], scratch: object, cases: Array, counts: Array
) -> None:
    """Write each row's cases, and its counts: see `cumulants.Ranked`."""
    orders, starts, ranks, sizes, ropes = rows
    influences, bends = np.zeros((2, len(sizes), orders.shape[1]))
    for row, n in enumerate(sizes.tolist()):
        x = starts[row % len(starts), :n].cumsum() - 1
        y = ranks[row % len(ranks)][orders[row % len(orders), :n]].astype(np.int64)
        totals = _concordance(x, y, np.ones(n, np.int64))
        ties = np.bincount(x), np.bincount(y), np.unique(x * n + y, return_counts=True)[1]
        counts[row] = (
            totals.sum(),
            *((each**power).sum() for power in (2, 3) for each in ties[:2]),
            (ties[2] ** 2).sum(),
        )
        centred = totals - counts[row, 0] / n
        step = cumulants.step(float(np.abs(centred).sum()), n)
        rounded = np.floor(centred / step + 0.5).astype(np.int64)
        influences[row, :n] = centred * (2 / n**2)
        product = _concordance(x, y, rounded) - totals * (rounded.sum() / n)
        bends[row, :n] = product * (4 * step / n**4)
    n = sizes.astype(np.float64)
    sums = sums_of(influences, bends, n)
    cumulants.write_kendall(cases.transpose(1, 2, 0), sums, counts.T, ropes, n, kind)
