"""The sign, signed-rank, mean and Kendall tests as functions for your own Numba code.

Each takes `(x, y, rope, work)`, allocates nothing, and returns a `Result` with the robust decision.
Higher scores are better. The prior, the rule and the variant are the default ones.

Examples
--------
>>> import numpy as np
>>> from deadheat import jit
>>> x, y = np.arange(12) + 0.5, np.arange(12.0)
>>> jit.DECISIONS[jit.sign_test(x, y, 0.1, jit.workspace(12)).decision]
'better'
"""

from statistics import NormalDist

import numpy as np

from ._base.aliases import Array, Seed
from ._engine import stopping
from ._engine.blocks import aligned
from ._engine.execution import Execution
from ._inputs import options
from ._inputs.operands import MAX_OBSERVATIONS
from ._kernels import workspace as _layout
from ._kernels.single import Result, mean_test
from ._kernels.single_kendall import kendall_test
from ._kernels.single_ranks import signed_rank_test
from ._kernels.single_sign import sign_test
from ._lanes.verdicts import BETTER, EQUIVALENT, UNDECIDED, WORSE

__all__ = [
    "BETTER",
    "DECISIONS",
    "EQUIVALENT",
    "UNDECIDED",
    "WORSE",
    "Result",
    "kendall_test",
    "mean_test",
    "sign_test",
    "signed_rank_test",
    "workspace",
]

DECISIONS = "better", "equivalent", "worse", "undecided"
_MOST_THREADS = 4096


def workspace(
    n: int, *, threshold: float = 0.95, threads: int | None = None, rng: Seed = None
) -> Array:
    """Allocate what the tests of this module need for up to `n` observations.

    Parameters
    ----------
    threshold
        The probability that a verdict must exceed. The tests work as with `stop_at=threshold`.
    threads
        Return this many workspaces as the rows of one array. Threads that share one take turns.
    rng
        Seeds the draws, which are used only where the series is too rough. Every call uses the
        same draws, so a result depends neither on the calls before it nor on its thread.

    Returns
    -------
    ndarray
        Pass it, or one of its rows, as `work`. A row takes about 350 bytes an observation, and up
        to 16 MB in which it keeps the weights that it has drawn.
    """
    n, threshold = (
        options.whole("n", n, 1, MAX_OBSERVATIONS),
        options.threshold("threshold", threshold),
    )
    count = 1 if threads is None else options.whole("threads", threads, 1, _MOST_THREADS)
    work = aligned((count, 2 * _layout.length(n))).view(np.float64)
    key, looks = Execution.check(rng, 1, "numba").key[0], stopping.looks(threshold, options.DRAWS)
    work[:, : _layout.HEADER] = 0
    work[:, :5] = _layout.MARKED, n, threshold, NormalDist().inv_cdf(threshold), options.DRAWS
    for row in work:
        space = _layout.cut(row, n)
        space.key[:], space.looks[: len(looks)], space.ones[:] = key, looks, 1
    result: Array = work[0] if threads is None else work
    return result
