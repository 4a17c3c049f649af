"""What a race returns, raises and warns of."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np

from ..._base.aliases import Array
from ..._base.records import Record, plain
from ._identity import describe, label

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def _portable(value: Any) -> Any:
    if isinstance(value, dict):
        return {describe(k): _portable(v) for k, v in value.items()}
    if isinstance(value, list):
        return [_portable(item) for item in value]
    return value if value is None or isinstance(value, str | int | float) else describe(value)


@dataclass(frozen=True, eq=False, repr=False)
class Holder(Record):
    """A result that holds users' objects."""

    def to_dict(self) -> dict[str, Any]:
        """Return the fields ready for `json.dumps`. Objects that JSON lacks become their repr."""
        return {name: _portable(plain(getattr(self, name))) for name in self._names()}


@dataclass(frozen=True, eq=False, repr=False)
class Drop(Holder):
    """One candidate's exit from a race.

    Attributes
    ----------
    candidate, index
        Who left, and its position among the candidates.
    reason
        "worse" or "equivalent" (than or to `by`), "no better" if that is open, or "failed".
    instances, evaluations
        When: the instances that it had seen, and the evaluations that the race had spent.
    by
        The leader at the time. None for a failure, like the next two.
    probability, margin
        The posterior probability that it does not beat `by` by more than `margin`, which is the
        rope if there is one. Under a proven rule it is one minus a p-value, which holds at any
        look, for the claim that it beats every rival by more than the rope.
    """

    candidate: Any
    index: int
    reason: str
    instances: int
    evaluations: int
    by: Any
    probability: float | None
    margin: float | None


@dataclass(frozen=True, eq=False, repr=False)
class Failure(Holder):
    """An evaluation without a score: its candidate, the position of its instance, and the cause."""

    candidate: Any
    instance: int
    cause: str


@dataclass(frozen=True, eq=False, repr=False)
class RaceResult(Holder):
    """The result of a race.

    Attributes
    ----------
    best, best_index, best_score
        The survivor with the best mean score, its position, and that mean.
    survivors
        The candidates that were not dropped, `best` first.
    stopped
        "one survivor", "equivalent", "budget", "instances", "time" or "limit".
    evaluations
        The scores used, with failures and those read from a journal.
    history, failures
        A `Drop` for each candidate that is no survivor, in order, and each `Failure`.
    scores
        Candidates by the instances that were reached, with NaN where there is no score.
    guarantee
        What stands behind `risk`: "range seen", "proven", "proven if symmetric" or "measured".
    extra_evaluations
        Those that `lookahead` started in vain, or that ended in a round which `max_time` cut short.
        They depend on timing, so results that differ only here are equal.
    warnings
        The doubts about the answer that the race warned of.
    advice
        If several candidates ran to the end: why, and what would help. Otherwise None.
    unseen_rate
        Under "range seen": a kind of score that is rarer than this may have been overlooked in a
        candidate that left. Otherwise, or if none left, it is None.
    """

    best: Any
    best_index: int = field(repr=False)
    best_score: float
    survivors: list[Any] = field(repr=False)
    stopped: str
    evaluations: int
    history: list[Drop] = field(repr=False)
    failures: list[Failure] = field(repr=False)
    scores: Array = field(repr=False)
    guarantee: str
    extra_evaluations: int = field(repr=False)
    warnings: tuple[str, ...] = field(repr=False)
    _best_name: str | None
    advice: str | None = field(default=None, repr=False)
    unseen_rate: float | None = field(default=None, repr=False)
    _kept: tuple[int, ...] = ()
    """The survivors' positions."""

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, RaceResult):
            return NotImplemented
        timeless = {"extra_evaluations": 0}
        return self.to_dict() | timeless == other.to_dict() | timeless

    def __repr__(self) -> str:
        counts = (
            f"{len(self.survivors)} of {len(self.scores)} survive, failures: {len(self.failures)}"
        )
        if self.unseen_rate:
            counts += f", scores rarer than {self.unseen_rate:.1%} may be unseen"
        return "\n".join(filter(None, [f"{super().__repr__()[:-1]}; {counts})", self.advice]))

    def _in_a_table(self) -> tuple[str, dict[str, Any]]:
        kept, dropped = self._kept or (self.best_index,), self.history[::-1]
        scores = self.scores[[*kept, *(drop.index for drop in dropped)]]
        counts = np.count_nonzero(~np.isnan(scores), axis=1)
        means = np.nansum(scores / np.maximum(counts, 1)[:, None], axis=1)
        names = [*self.survivors[: len(kept)], *(drop.candidate for drop in dropped)]
        rivals, best = len(self.survivors) - 1, label(self._best_name or self.best)
        verdict = f"leads, and {rivals:,} more survive" if rivals else "wins"
        return f"{best} {verdict}, after {self.evaluations:,} evaluations. {self.advice or ''}", {
            "candidate": list(map(label, names)),
            "mean": np.where(counts, means, np.nan),
            "instances": counts,
            "verdict": ["best", *["survives"] * (len(kept) - 1), *(own.reason for own in dropped)],
        }

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """Draw each candidate's running mean up to its exit, and return the Axes."""
        from ...plots._race import running_means

        fates = ["survivor"] * len(self.scores)
        for drop in self.history:
            fates[drop.index] = "failed" if drop.reason == "failed" else "dropped"
        fates[self.best_index] = "best"
        return running_means(self.scores, fates, label(self._best_name or self.best), ax)


class AllFailedError(RuntimeError):
    """No candidate is left, because each has failed. `first` is the first failure."""

    def __init__(self, kind: str, first: Failure, remedy: str) -> None:
        super().__init__(kind, first, remedy)
        self.first = first

    def __str__(self) -> str:
        kind, first, remedy = self.args
        return (
            f"Every {kind} failed. The first was {label(first.candidate)} on instance "
            f"{first.instance}: {first.cause}. {remedy}."
        )


def warn(cautions: tuple[str, ...]) -> None:
    """Pass these on to the caller of a public function."""
    for caution in cautions:
        warnings.warn(caution, stacklevel=3)


def warn_of(failures: Sequence[Failure], evaluations: int) -> None:
    """Tell the caller of a public function that evaluations failed."""
    if failures:
        warnings.warn(
            f"{len(failures):,} of {evaluations:,} evaluations failed; see the result's failures. "
            f"The first was {label(failures[0].candidate)}: {failures[0].cause}",
            stacklevel=3,
        )
