"""Checks of scalar arguments. Each names the argument, what is wrong, and what would do."""

import math
from collections.abc import Collection
from numbers import Integral, Real
from typing import Any

import numpy as np

from .._base.aliases import Rule

PLACES = {"better": 1, "equivalent": 0, "worse": -1}
MAX_DRAWS = 1_000_000_000

DRAWS = 50_000
RANK_PRIOR = 0.5
"""The default strength of the prior in the tests on pairs of observations."""
COUNT_PRIOR = 1.0
"""The same in the tests on counts and on rankings."""


def choice(name: str, value: object, allowed: Collection[str]) -> str:
    """Check that `value` is one of the allowed words."""
    if not isinstance(value, str) or value not in allowed:
        raise ValueError(f"{name} must be one of {', '.join(map(repr, allowed))}, not {value!r}.")
    return value


def flag(name: str, value: object) -> bool:
    """Check for a real boolean, so that the text "False" does not count as true."""
    if not isinstance(value, bool | np.bool_):
        raise TypeError(f"{name} must be True or False, not {value!r}.")
    return bool(value)


def whole(name: str, value: Any, lowest: int, highest: int) -> int:
    """Check for a whole number in a closed range. A float such as 1e5 counts."""
    if type(value) is int and lowest <= value <= highest:
        return value
    if isinstance(value, bool) or not isinstance(value, int | Real):
        raise TypeError(f"{name} must be a whole number, not {value!r}.")
    number: Any = value
    if not isinstance(value, int | Integral) and not float(number).is_integer():
        raise ValueError(f"{name} must be a whole number, not {value!r}.")
    if number < lowest:
        raise ValueError(f"{name} must be at least {lowest}, not {value}.")
    if number > highest:
        raise ValueError(f"{name} is {value}, past the limit; pass at most {highest:,}.")
    return int(number)


def between(name: str, value: Any, low: float, high: float, *, closed_low: bool = False) -> float:
    """Check for a number strictly between `low` and `high`, or equal to a `closed_low`."""
    if isinstance(value, bool) or not isinstance(value, float | Real):
        raise TypeError(f"{name} must be a number, not {value!r}.")
    number = float(value)
    if not (low < number < high or (closed_low and number == low)):
        start = f"at least {low:g}" if closed_low else f"above {low:g}"
        end = "finite" if math.isinf(high) else f"below {high:g}"
        raise ValueError(f"{name} must be {start} and {end}, not {value}.")
    return number


def rope(value: object) -> tuple[float, bool]:
    """Return one rope as a number, and whether it was written in percent: "5%" is 0.05."""
    if not isinstance(value, str):
        return between("rope", value, 0, math.inf, closed_low=True), False
    try:
        share = float(value[:-1]) / 100 if value.endswith("%") else math.nan
    except ValueError:
        share = math.nan
    if not 0 <= share < math.inf:
        raise TypeError(f"rope must be a number, or a percentage such as '5%', not {value!r}.")
    return share, True


def threshold(name: str, value: object) -> float:
    """Check a probability that only one of three outcomes can exceed."""
    return between(name, value, 0.5, 1, closed_low=True)


def prior(strength: object, at: object) -> tuple[float, int]:
    """Check the Dirichlet process's strength and place."""
    return between("prior_strength", strength, 1e-12, 1e7), PLACES[choice("prior_at", at, PLACES)]


def rule(value: object) -> Rule:
    """Check what a test's three probabilities are to be about."""
    return "shift" if choice("rule", value, ("shift", "largest")) == "shift" else "largest"


def omits(nan_policy: object) -> bool:
    """Say whether missing values are to be dropped."""
    return choice("nan_policy", nan_policy, ("raise", "omit")) == "omit"


def correlation(folds: object, rho: object) -> float:
    """Return the correlation between folds, from the one argument that must be given."""
    if (folds is None) == (rho is None):
        raise TypeError(
            "Pass exactly one of folds and rho: folds=10 for (repeated) 10-fold cross-validation, "
            "rho=the test share for repeated hold-out, or rho=0 for independent runs."
        )
    if rho is None:
        return 1 / whole("folds", folds, 2, 10**9)
    return between("rho", rho, 0, 1, closed_low=True)
