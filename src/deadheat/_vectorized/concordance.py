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


def _among_ties(x: Array, y: Array, shares: tuple[float, float], values: Array) -> Array:
    """Sum the values over each one's tie in `x` and over that in `y`, in these shares."""
    sums: Array = shares[0] * np.bincount(x, values)[x] + shares[1] * np.bincount(y, values)[y]
    return sums


def kendall(
    rows: cumulants.Ranked, kind: tuple[float, bool], scratch: object, cases: Array, counts: Array
) -> None:
    """Write each row's cases, and its counts: see `cumulants.Ranked`."""
    orders, starts, ranks, sizes, ropes = rows
    influences, bends = np.zeros((2, 2, len(sizes), orders.shape[1]))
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
        tied = counts[row, 1] + counts[row, 2] > 2 * n
        shares = cumulants.tie_weights(counts[row], ropes[row] * tied, float(n), kind)[:2]
        for k, sign in enumerate((1, -1)):
            if k == 1 and not shares[0]:  # The second contest mirrors the first.
                influences[1, row], bends[1, row] = -influences[0, row], bends[0, row]
                break
            centred = sign * totals + _among_ties(x, y, shares, np.ones(n))
            centred -= centred.mean()
            step = cumulants.step(float(np.abs(centred).sum()), n)
            rounded = np.floor(centred / step + 0.5).astype(np.int64)
            product = sign * step * (_concordance(x, y, rounded) - totals * (rounded.sum() / n))
            influences[k, row, :n] = centred * (2 / n**2)
            bends[k, row, :n] = (product + _among_ties(x, y, shares, centred)) * (4 / n**4)
    n, out = sizes.astype(np.float64), cases.transpose(1, 2, 0)
    for k in range(2):
        sums = sums_of(influences[k], bends[k], n)
        cumulants.write_kendall(out, k, sums, counts.T, ropes, n, kind)
