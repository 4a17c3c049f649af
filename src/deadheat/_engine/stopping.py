"""When a row may stop drawing, because its side of a threshold is clear.

`stop_at` looks after 128 draws, and then each time they grow by a quarter. A row stops when
Chernoff's bound puts the chance of being on the wrong side below one in a million. `decision()` at
another threshold draws again, aiming at that one.

`decision()` alone does only what its verdict needs. It trusts the series where that is clear of
its own error and of the draws' noise, and elsewhere stops drawing as `stop_at` does. So its
verdict is the one that the probabilities imply, but for a chance of about one in a million at each
look.
"""

import functools
import math

import numpy as np

from .._base.aliases import Array
from .._lanes import WIDTH
from .._lanes.tallies import SHARES

_EVIDENCE = math.log(1e6)
"""By Chernoff's bound, a look stops on the wrong side with probability at most one in a million."""
_FIRST_LOOK = 128
_GROWTH = 1.25
_NEVER = 2**40


def _boundary(draws: Array, threshold: float, end: float) -> Array:
    """Bisect for the frequency nearest the threshold, towards `end`, that is evidence enough."""
    near, far = np.full(len(draws), threshold), np.full(len(draws), 2 * end - threshold)
    for _ in range(48):
        middle = (near + far) / 2
        p = np.clip(middle, 1e-15, 1 - 1e-15)
        divergence = p * np.log(p / threshold) + (1 - p) * np.log((1 - p) / (1 - threshold))
        enough = draws * divergence >= _EVIDENCE
        near, far = np.where(enough, near, middle), np.where(enough, middle, far)
    return far


@functools.lru_cache(maxsize=64)
def looks(threshold: float | None, draws: int) -> Array:
    """Return rows of `(draws so far, low, high)`; a leading part outside those shares stops."""
    last = np.array([[_NEVER, 0, 0]], np.int64)
    if threshold is None or draws <= _FIRST_LOOK:
        return last
    steps = np.arange(math.ceil(math.log(draws / _FIRST_LOOK, _GROWTH)))
    at = np.unique(np.ceil(_FIRST_LOOK * _GROWTH**steps / WIDTH)) * WIDTH
    low = np.floor(SHARES * at * _boundary(at, threshold, 0.0))
    high = np.ceil(SHARES * at * _boundary(at, threshold, 1.0))
    return np.vstack([np.column_stack([at, low, high]).astype(np.int64), last])
