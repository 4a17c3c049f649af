"""Set each outcome against its sorted predictions."""

import numpy as np

from .._base.aliases import Array


def scan(ordered: Array, outcomes: Array, out: Array) -> None:
    """Write six numbers for each row of `ordered`, which may end in NaN.

    They are the predictions' count, those below the outcome and those not above it, the fair CRPS,
    and the mean and the standard deviation of the predictions together with the outcome.
    """
    gaps = ordered - outcomes[:, None]
    n = np.count_nonzero(~np.isnan(ordered), axis=1)
    out[:, 0], out[:, 1], out[:, 2] = n, (gaps < 0).sum(axis=1), (gaps <= 0).sum(axis=1)
    gaps[np.isnan(ordered)] = 0
    with np.errstate(all="ignore"):
        levels = np.where(n[:, None] > 1, np.arange(gaps.shape[1]) / (n[:, None] - 1), 0.5)
        out[:, 3] = 2 * (gaps * ((gaps > 0) - levels)).sum(axis=1) / n
        mean = gaps.sum(axis=1) / (n + 1)
        out[:, 4] = outcomes + mean
        out[:, 5] = np.sqrt(np.maximum((gaps * gaps).sum(axis=1) / (n + 1) - mean * mean, 0))
