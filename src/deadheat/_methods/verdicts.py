"""From three probabilities to a verdict."""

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
