"""When a series may stand in for draws. Each value is one row's, or an array.

The error depends on the effective size of a row, not on `n`: a long row with five untied values is
a short row. `mc_error` bounds it by the terms that the series leaves out, which are the fifth
powers of the observations' influences, the skewness, and the share of the variance that is not
linear in the weights. The constants of that bound were fitted to simulated rows, one set for
Kendall's τ and one for the other tests, so it is measured and not proven.

With `stop_at`, a row is also expanded where the bound shows its side of the threshold, or that it
is within 0.005 of it. A bound of 0.05 or more then counts three times. The bound is absolute and
says little about far tails, so a threshold above 0.99 samples the rows that come near it.
"""

from typing import Any

ACCURATE = 0.002
"""The error under which a series beats the default draws."""
FAR_TAIL = 0.99
"""Past this threshold only draws decide, since the series' error is not relative to the tail."""
CLEAR = 0.05
"""Past this error a series is only a rough guide, and needs three times the room."""
SLACK = 0.005
"""How near its threshold a probability must be for `stop_at` to allow it the wrong side."""


def unsettled(top: Any, error: Any, threshold: float, slack: float) -> Any:
    """Say which rows need draws to find their largest probability's side of the threshold."""
    room = error * (1 + 2 * (error >= CLEAR))
    rough = (error >= ACCURATE) & (room >= abs(top - threshold) + slack)
    return rough | ((threshold > FAR_TAIL) & (top > FAR_TAIL - ACCURATE))


def normalised(better: Any, equivalent: Any, worse: Any) -> tuple[Any, Any, Any]:
    """Make a series' three probabilities sum to 1, alike for a row and its mirror image."""
    total = (better + worse) + equivalent
    return better / total, equivalent / total, worse / total
