"""The checked arguments of a race: those that its rule goes by, and the terms around it."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from ..._base.aliases import Seed
from ..._base.words import option
from ..._engine.execution import Repeatable, generator
from ..._inputs import options


def _bounds(bounds: Any, rope: float) -> tuple[float, float]:
    name = option("bounds")
    try:
        low, high = (options.between(name, end, -math.inf, math.inf) for end in bounds)
    except (TypeError, ValueError):
        raise ValueError(
            f"{name} must be two finite numbers, the lowest and the highest possible score, not "
            f"{bounds!r}. For scores without limits, pass {option('guarantee', 'proven')} alone."
        ) from None
    if high - low <= rope:
        raise ValueError(
            f"{name} must run from the lowest score to the highest, and be further apart than the "
            f"rope of {rope:g}. They are {low:g} and {high:g}."
        )
    return low, high


@dataclass(frozen=True)
class Settings:
    """What a rule must keep to, and what it may assume of the scores."""

    rope: float
    risk: float
    bounds: tuple[float, float] | None
    """Of the scores as the user gives them."""
    rho: float | None
    """The correlation between folds, or None for independent instances."""
    running: Repeatable
    penalty: float | None = None
    """The score of a failure, as the rule sees it."""

    @classmethod
    def check(
        cls,
        rope: object,
        risk: object,
        bounds: object = None,
        folds: object = None,
        rho: object = None,
        rng: Seed = None,
        workers: object = None,
        backend: object = "auto",
    ) -> "Settings":
        """Check the arguments. Without `rng` the seed is fixed, so that scores alone decide."""
        width = options.between("rope", rope, 0, math.inf, closed_low=True)
        return cls(
            width,
            options.between("risk", risk, 0, 0.5),
            None if bounds is None else _bounds(bounds, width),
            None if folds is None and rho is None else options.correlation(folds, rho),
            Repeatable.check(0 if rng is None else generator(rng), workers, backend),
        )

    @property
    def radius(self) -> float | None:
        """Half of the bounds' width, which cannot overflow."""
        return self.bounds and self.bounds[1] / 2 - self.bounds[0] / 2

    def admit(self, score: float, whose: Callable[[], str]) -> None:
        """Refuse a score outside the bounds."""
        if self.bounds and not self.bounds[0] <= score <= self.bounds[1]:
            raise ValueError(
                f"{whose()} is {score!r}, outside the bounds of {self.bounds[0]:g} and "
                f"{self.bounds[1]:g}. Widen {option('bounds')} to hold every possible score, or "
                "cap the scores."
            )


@dataclass(frozen=True)
class Terms:
    """How a race scores, and what it may spend."""

    sign: int = 1
    budget: int | None = None
    penalty: float | None = None
    max_time: float = math.inf
    first_wins: bool = False
    """Whether a tie goes to the earlier candidate, whatever it holds."""
    relative: bool = False
    """Whether the rule sees the logarithms of the scores."""
    shuffled: bool = False
    """Whether the candidates meet each instance in a random order."""
    stride: int | None = None
    """The most instances in a round, so that a candidate that fails is not run on for long."""
    rejections: tuple[str, ...] = ()
    """The causes of failure that remove a candidate, even where there is a penalty."""

    def raced(self, score: float) -> float:
        """Return a score as the rule sees it."""
        return self.sign * (math.log(score) if self.relative else score)

    @classmethod
    def check(
        cls,
        greater_is_better: object = True,
        budget: object = None,
        penalty: object = None,
        max_time: object = None,
        **flags: Any,
    ) -> "Terms":
        """Check the arguments."""
        inf = math.inf
        return cls(
            1 if options.flag("greater_is_better", greater_is_better) else -1,
            None if budget is None else options.whole(option("budget"), budget, 1, 2**62),
            None if penalty is None else options.between(option("penalty"), penalty, -inf, inf),
            inf if max_time is None else options.between(option("max_time"), max_time, 0, inf),
            **flags,
        )
