"""What a rule of racing must do. Its methods take scores of which more is better."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

from ..._base.aliases import Array
from . import _jumps
from ._settings import Settings


class Verdicts(NamedTuple):
    """One value for each challenger of a leader: see `Drop`. A reason of "" keeps it racing."""

    reasons: Array
    probability: Array
    margin: Array


class Referee(ABC):
    """The judge of one race, which may remember what it has seen between looks."""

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
    def looks(self, rivals: int, horizon: int) -> tuple[int, ...]:
        """Return the numbers of instances after which to test. The last is `horizon`."""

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

    def caution(
        self, groups: Iterable[tuple[Array, Array, bool]], penalty: float | None = None
    ) -> str | None:
        """Return a warning if rare, huge differences put an exit in doubt. See `_jumps`."""
        return _jumps.caution(self.settings, groups, penalty)
