"""From three probabilities to a verdict.

The robust decision of the sign, signed-rank and rank-sum tests is withheld when the mean
difference lies outside the rope with a probability above the threshold, and the verdict is
"equivalent" or points the other way. That probability is the plain Bayesian bootstrap's.

Under the shift, a robust "equivalent" also needs the mean's support, in the hierarchical test too.
The observed mean must be in the rope, and the true one within two ropes at the threshold. If most
of the differences in the rope are 0, or most unpaired scores repeat another, it must be within one
rope, since the shift is then 0 whatever happens. The posterior is the Bayesian bootstrap's with
one more observation as far out as any, by Wilson and Hilferty's approximation. A loss that no
score shows cannot be seen; `mean_test` allows for that too.
"""

from collections.abc import Callable, Iterable

import numpy as np

from .._base.aliases import Array
from .._lanes.verdicts import BETTER as BETTER
from .._lanes.verdicts import EQUIVALENT as EQUIVALENT
from .._lanes.verdicts import UNDECIDED as UNDECIDED
from .._lanes.verdicts import WORSE as WORSE
from .._lanes.verdicts import code_of, could_undo

VERDICTS = np.array(["better", "equivalent", "worse", *["undecided"] * 7])
BY_PRIOR, BY_MEAN, UNSUPPORTED, BY_FAILURES, BY_MANY, BY_OVERLAP = range(4, 10)
"""The codes of verdicts that were withheld, which read as "undecided" too.

The mean surely contradicts one that is withheld BY_MEAN, and only fails to back one UNSUPPORTED.
"""


def verdict_codes(probabilities: Array, threshold: float) -> Array:
    """Return indices into VERDICTS."""
    if len(probabilities) == 1:
        better, equivalent, worse = probabilities[0].tolist()
        return np.array([code_of(better, equivalent, worse, threshold)])
    better, equivalent, worse = probabilities.T
    codes: Array = code_of(better, equivalent, worse, threshold)
    return codes


def robust_codes(codes: Array, moved: Iterable[Array], threshold: float) -> Array:
    """Withhold each verdict that any of the `moved` priors' probabilities does not give too."""
    for probabilities in moved:
        if np.count_nonzero(differs := verdict_codes(probabilities, threshold) != codes):
            codes = np.where(differs & (codes < UNDECIDED), BY_PRIOR, codes)
    return codes


def held_codes(
    claimed: Array, own: int, moved: Callable[[Array, int], Array], threshold: float
) -> Array:
    """Move the prior from its `own` place, for the rows whose verdict that could change.

    `moved(rows, place)` gives their probabilities.
    """
    codes = claimed.copy()
    for place in -1, 0, 1:
        if place != own and (rows := could_undo(codes, place - own).nonzero()[0]).size:
            codes[rows] = robust_codes(codes[rows], [moved(rows, place)], threshold)
    return codes
