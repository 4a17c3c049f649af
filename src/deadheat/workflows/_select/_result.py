"""What feature selection returns."""

from dataclasses import dataclass, field
from typing import Any

from ..._base.aliases import Array
from .._race import Failure, Holder


@dataclass(frozen=True, eq=False, repr=False)
class Step(Holder):
    """The winner of one step's race, and what became of it.

    Attributes
    ----------
    feature, action
        The feature, and "added", "removed", or "declined" if the selection stopped here.
    score
        The mean score with that change made, as the race saw it. It is no estimate for new data.
    gain
        The mean improvement over the set before; None if that set was not scored.
    instances, evaluations
        The instances behind `score`, and the evaluations spent so far.
    """

    feature: Any
    action: str
    score: float
    gain: float | None
    instances: int
    evaluations: int


@dataclass(frozen=True, eq=False, repr=False)
class SelectionResult(Holder):
    """The result of `select_features`.

    Attributes
    ----------
    selected, support
        The chosen features in the order given, and the same as a mask.
    score
        Their mean score, which can be a standard error or two too good, as they were chosen for it.
        It is NaN on folds, where even pure noise would score well.
    stopped
        "no gain" or "loss": the next step would not pay. "undecided": more instances are needed
        to tell. "limit": `min_features` or `max_features`, or the features, ran out. "failed":
        every next set failed. "budget": the next evaluations would have passed it.
    evaluations
        The calls of the scoring function.
    history, failures
        Each `Step`, and each `Failure`, whose candidate is a list of features.
    guarantee, warnings
        As in `RaceResult`.
    """

    selected: list[Any]
    support: Array = field(repr=False)
    score: float
    stopped: str
    evaluations: int
    history: list[Step] = field(repr=False)
    failures: list[Failure] = field(repr=False)
    guarantee: str
    warnings: tuple[str, ...] = field(repr=False)
