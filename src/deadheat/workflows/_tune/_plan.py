"""The checked arguments of a tuning, and how it shares out its budget and its instances."""

import itertools
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from ..._base.aliases import Array
from ..._base.words import option
from ..._inputs import options
from .._race import Terms
from .._space import Space

SEARCH, RACE, CHECK = STAGES = "search", "race", "check"
_RACE_SHARE, _CHECK_SHARE = 0.1, 0.12
_FEWEST_RUNS, MOST_RUNS = 20, 1_000_000
FEWEST_PAIRS, MOST_PAIRS = 3, 500
_USUAL_PAIRS = 100
"""What a budget in seconds holds out, since its runs are not known beforehand."""
_MOST_SHUFFLED = 1_000_000


class Case(NamedTuple):
    """An instance's position, with the test instances after the others, and a seed or 0."""

    instance: int
    seed: int


@dataclass(frozen=True, kw_only=True)
class Plan:
    """What to tune. Inside, a cost is a score with the sign that makes lower better."""

    space: Space
    instances: Sequence[Any]
    test_instances: Sequence[Any] = ()
    default: Array | None = None
    start: Sequence[Array] = ()
    terms: Terms
    seconds: float | None = None
    timeout: float | None = None
    """The scores are run times with this limit."""
    seeded: bool = False
    capped: bool = False
    cap_step: float = 0.0
    rope: float = 0.0
    risk: float = 0.05
    seed: int = 0
    notes: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        runs, penalty = self.terms.budget, self.terms.penalty
        if runs is None and self.seconds is None:
            raise ValueError(
                f"Give a {option('budget')} of runs, or their total {option('seconds')}."
            )
        if runs is not None:
            options.whole(option("budget"), runs, _FEWEST_RUNS + 2 * len(self.start), MOST_RUNS)
        for name in "seconds", "timeout":
            if getattr(self, name) is not None:
                options.between(option(name), getattr(self, name), 0, math.inf)
        if self.timeout and (
            self.terms.sign > 0 or (penalty is not None and penalty < self.timeout)
        ):
            raise ValueError(
                f"With a {option('timeout')} the scores are times, so lower is better, and the "
                f"{option('penalty')} must be at least that long."
            )
        options.between(option("rope"), self.rope, 0, math.inf, closed_low=True)
        options.between(option("risk"), self.risk, 0, 0.5)

    def rng(self, purpose: str) -> np.random.Generator:
        """Return a stream of its own for each purpose."""
        return np.random.default_rng([self.seed, *purpose.encode()])

    def instance(self, position: int) -> Any:
        """Return an instance or a test instance."""
        count = len(self.instances)
        return (
            self.instances[position] if position < count else self.test_instances[position - count]
        )

    @cached_property
    def _split(self) -> tuple[Array, Array]:
        """Return the positions that the search may see, and those that the check uses."""
        count, runs = len(self.instances), self.terms.budget
        order = self.rng("instances").choice(count, min(count, _MOST_SHUFFLED), replace=False)
        if self.default is None:
            return order, order[:0]
        if self.test_instances:
            return order, count + self.rng("tests").permutation(len(self.test_instances))
        wanted = (
            _USUAL_PAIRS if runs is None else min(math.ceil(_CHECK_SHARE * runs / 2), MOST_PAIRS)
        )
        if self.seeded and count < 3 * wanted:
            return order, order
        held = min(max(wanted, FEWEST_PAIRS), count // 3)
        return (order[held:], order[:held]) if held >= FEWEST_PAIRS else (order, order[:0])

    def available(self, stage: str) -> float:
        """Return the number of distinct cases that a stage can use."""
        count = len(self._split[stage == CHECK])
        reused = self.seeded and count and (stage != CHECK or self.checks_on_seeds)
        return math.inf if reused else count

    @property
    def checks_on_seeds(self) -> bool:
        """Whether the check has only fresh seeds, on the instances of the search."""
        return self._split[0] is self._split[1]

    def cases(self, stage: str) -> Iterator[Case]:
        """Go through a stage's instances again and again. No two stages share a seed."""
        positions, rng = self._split[stage == CHECK], self.rng(stage)
        for position in itertools.cycle((positions[::-1] if stage == RACE else positions).tolist()):
            seed = 3 * int(rng.integers(1, 2**31 // 3 - 1)) + STAGES.index(stage)
            yield Case(position, seed if self.seeded else 0)

    def shares(self, finalists: int) -> tuple[float, float]:
        """Return the shares of the budget that are spent when the search ends, and the race."""
        runs = self.terms.budget or 1 / _CHECK_SHARE
        check = min(_CHECK_SHARE, 2 * min(self.available(CHECK), MOST_PAIRS) / runs)
        if check and self.terms.budget:
            check = max(check, 2 * FEWEST_PAIRS / runs)
        race = min(_RACE_SHARE, finalists * self.available(RACE) / runs)
        return 1 - check - race, 1 - check
