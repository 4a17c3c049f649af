"""The default rule: the proven rule's bets, over the range of scores that has been seen so far.

- A wider gap starts the race over on the scores that it has. Whoever would not have been dropped
  comes back and catches up, and no evaluation is repeated. One that the budget or the time does
  not let catch up survives.
- The first look comes after an eighth of the instances that the budget gives every candidate, but
  after at least 20 and at most 59. With 59, a kind of score whose rate is 5% shows in 95% of all
  races.
- Ties show no range, so nobody leaves while all candidates have scored alike.
"""

import math
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from ..._base.aliases import Array
from ._magnitude import ROUNDING
from ._proven import ProvenRule, WealthOfEach, p_value, renewals
from ._rules import Referee, Verdicts
from ._settings import Settings

_FEWEST = 20
"""The instances before which nobody is dropped."""
_AMPLE = 59
"""So many show a kind of score whose rate is 5%, in 95% of all races."""
_WATCHED_SHARE = 8
"""Between those two numbers, a race spends one in so many of its instances on seeing the range."""


def _radius(settings: Settings, table: Array, margin: float) -> float:
    """Return half of the widest gap between two scores on one instance, the penalty among them.

    It is 0 while all candidates tie, which shows no range at all. Otherwise it leaves room beyond
    the margin.
    """
    high, low = np.fmax.reduce(table) / 2, np.fmin.reduce(table) / 2
    if settings.penalty is not None:
        high, low = np.maximum(high, settings.penalty / 2), np.minimum(low, settings.penalty / 2)
    gaps = high - low
    widest = float(gaps.max(where=gaps > ROUNDING * np.abs(high), initial=0.0))
    return widest and max(widest, abs(margin))


@dataclass(frozen=True)
class SeenRule(ProvenRule):
    """Bets on means. Whenever the range grows, the race starts over on the scores that it has."""

    radius: float = 0.0
    """Half of the range that is known before a pair is weighed."""

    @property
    def guarantee(self) -> str:
        return "range seen"

    def fewest(self, rivals: int) -> int:
        return _FEWEST

    def looks(self, rivals: int, horizon: int, even: int | None = None) -> tuple[int, ...]:
        return renewals(min(max((even or horizon) // _WATCHED_SHARE, _FEWEST), _AMPLE), horizon)

    def referee(self, size: int, looks: tuple[int, ...]) -> Referee:
        return _WealthOverTheRange(self.settings, size, 0.0)

    def chance(self, scores: Array, leader: Array, margin: float, level: float) -> float:
        pair = np.array([scores, leader])
        radius = max(self.radius, _radius(self.settings, pair, margin))
        if len(scores) < _FEWEST or not radius:
            return 1.0
        return p_value(self.settings, pair, margin, max(radius, abs(margin)))

    def having_seen(self, table: Array) -> Self:
        return replace(self, radius=max(self.radius, _radius(self.settings, table, 0.0)))

    def unseen_rate(self, instances: int) -> float:
        return -math.expm1(math.log(self.settings.risk) / instances)


class _WealthOverTheRange(WealthOfEach):
    def starts_over(self, new: Array) -> bool:
        radius = _radius(self._settings, new, self._settings.rope)
        if radius <= (self._radius or 0.0):
            return False
        self._radius, self._wealth[:] = radius, 1
        return True

    def watch(self, scores: Array, racing: Array, columns: Array, start: int) -> None:
        if self._radius:
            super().watch(scores, racing, columns, start)

    def judge(self, others: Array, scores: Array, leading: int, leader: Array) -> Verdicts:
        found = super().judge(others, scores, leading, leader)
        if len(leader) < _FEWEST:
            found.reasons[:] = ""
        return found
