"""What a rule of racing must do. Its methods take scores of which more is better."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import NamedTuple, Self

from ..._base.aliases import Array
from ._settings import Settings


class Verdicts(NamedTuple):
    """One value for each challenger of a leader: see `Drop`. A reason of "" keeps it racing."""

    reasons: Array
    probability: Array
    margin: Array


class Referee(ABC):
    """The judge of one race, which may remember what it has seen between looks."""

    ended: str | None = None
    """Why the race may stop, if that is so although several candidates are left."""

    def starts_over(self, new: Array) -> bool:
        """See some instances' scores, and say whether they void every verdict so far."""
        return False

    def obstacle(self, scores: Array, leader: Array) -> str | None:
        """Say why `scores` that are clearly behind could not be dropped, and what would help."""
        return None

    def watch(self, scores: Array, racing: Array, columns: Array, start: int) -> None:  # noqa: B027
        """See a round, failures included. The `columns` from `start` on are new."""

    def forget(self) -> None:  # noqa: B027
        """Drop the evidence so far, because a leader has failed."""

    @abstractmethod
    def judge(self, others: Array, scores: Array, leading: int, leader: Array) -> Verdicts:
        """Judge the candidates `others`, with these `scores`, against the one that is `leading`."""


@dataclass(frozen=True)
class Rule(ABC):
    """When a race looks at its scores, and whom it then drops."""

    settings: Settings

    @property
    @abstractmethod
    def guarantee(self) -> str:
        """What stands behind `risk`."""

    @abstractmethod
    def looks(self, rivals: int, horizon: int, even: int | None = None) -> tuple[int, ...]:
        """Return the numbers of instances after which to test. The last is `horizon`.

        If a budget cannot take every candidate that far, it takes them all to `even`.
        """

    @abstractmethod
    def fewest(self, rivals: int) -> int:
        """Return the instances before which hardly a candidate can be dropped."""

    @abstractmethod
    def referee(self, size: int, looks: tuple[int, ...]) -> Referee:
        """Return the judge of one race among `size` candidates."""

    @abstractmethod
    def level(self, looks: tuple[int, ...], rivals: float = 1) -> float:
        """Return the level of one test against a leader that was picked from so many `rivals`."""

    @abstractmethod
    def chance(self, scores: Array, leader: Array, margin: float, level: float) -> float:
        """Weigh the claim that `scores` beat `leader` by over `margin`, to compare with `level`."""

    def loses(self, scores: Array, leader: Array, looks: tuple[int, ...], rivals: int) -> bool:
        """Say whether to drop `scores` for a `leader` that was picked from so many `rivals`."""
        level = self.level(looks, rivals)
        return self.chance(scores, leader, self.settings.rope, level) <= level

    def having_seen(self, table: Array) -> Self:
        """Return the rule for pairs from a field with these scores, of which some may be NaN."""
        return self

    def unseen_rate(self, instances: int) -> float | None:
        """Return how rare a kind of score can be that so many instances overlook, if it matters."""
        return None
