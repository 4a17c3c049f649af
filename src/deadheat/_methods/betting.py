"""The wealth of a bettor against "this candidate beats every rival by more than the margin".

While that claim holds, each wealth is a non-negative supermartingale that starts at 1, so it ever
reaches `1 / risk` with probability at most `risk`. docs/methods.md has the proof. It asks only that
a bet is placed before its instance is seen and stakes at most the whole wealth, so the constants
here change what a race costs and never what it guarantees.

References
----------
Waudby-Smith and Ramdas (2024), "Estimating means of bounded random variables by betting".
"""

import math
from dataclasses import dataclass
from types import ModuleType

import numpy as np

from .._base.aliases import Array
from .._engine import costs
from .._engine.execution import Execution

_RIVALS = 16
"""Bets go on this many of the leading candidates."""
_WATCHED = 2
"""The instances before the first bet."""
_STANDING = 0.03
"""A bet stands until the instances have grown by this share."""
_MOST_STAKED = 0.65
_FAVOUR = 7.0
"""A rival's share of the stake grows as `exp` of this times its lead in standard errors."""
_OPTIMISM = 0.25
"""The standard errors that are added to each lead, so that betting starts before it is clear."""
_POOLING = 10.0
"""Each pair's squares are joined by this many instances of the average pair's."""
_REACH = 4.0
"""Without bounds, differences count up to this many times their mean size."""
_TINY = 1e-300


def next_bet(seen: int) -> int:
    """Return the number of instances after which a bet placed now is renewed."""
    return seen + max(1, int(seen * _STANDING))


def instances_to_show(share: float, risk: float) -> float:
    """Return the instances that the boldest bets need against a steady pay-off of `share`."""
    return -math.log(risk) / max(math.log1p(_MOST_STAKED * share), _TINY)


@dataclass(frozen=True)
class Game:
    """The terms of the bets, on scores of which more is better."""

    margin: float
    width: float | None
    """The range of the scores, which exceeds `margin`. None assumes symmetric differences."""
    execution: Execution

    def play(self, table: Array, start: int = 0, wealth: Array | None = None) -> Array:
        """Return each row's wealth after the table's instances, from `wealth` after `start`."""
        wealth = np.ones(len(table)) if wealth is None else wealth.copy()
        seen = max(start, _WATCHED)
        while len(table) > 1 and seen < table.shape[1]:
            stop = min(next_bet(seen), table.shape[1])
            self._bet(table[:, :seen], table[:, seen:stop], wealth)
            seen = stop
        return wealth

    def _bet(self, past: Array, coming: Array, wealth: Array) -> None:
        """Place bets by the `past` alone, and settle them on the `coming` instances."""
        leaders = np.argsort(-past.sum(axis=1), kind="stable")[:_RIVALS]
        top = 1.0 if self.width is None else math.inf
        known, rivals = (np.ascontiguousarray(part[leaders]) for part in (past, coming))
        step = max(1, costs.BATCH_VALUES // past.shape[1])

        def job(backend: ModuleType) -> None:
            for first in range(0, len(past), step):
                rows = slice(first, first + step)
                own = np.array(past[rows], order="C")
                others = np.arange(first, first + len(own))[:, None] != leaders
                slopes = self._slopes(own, known[1 - others[:, 0]])
                sums = np.empty((2, *others.shape))
                backend.moments(own, known, self.margin, slopes, top, sums)
                bets = self._place(sums, others, slopes, past.shape[1])
                own = np.array(coming[rows], order="C")
                backend.settle(own, rivals, self.margin, bets, top, wealth[rows])

        work = len(leaders) * (costs.BET_SECONDS + costs.VALUE_SECONDS * past.size)
        self.execution.on_backend("betting", work, job)

    def _slopes(self, own: Array, leading: Array) -> Array:
        """Return what turns each row's differences into pay-offs of at least -1."""
        if self.width is not None:
            return np.full(len(own), 1 / (self.width - self.margin))
        sizes = np.abs(leading - own + self.margin)
        # One huge difference must not flatten all the others.
        middle = np.sort(sizes)[:, (3 * sizes.shape[1] - 1) // 4, None]
        typical = np.minimum(sizes, np.where(middle > 0, _REACH * middle, np.inf)).mean(axis=1)
        return np.where(typical > 0, 1 / np.maximum(_REACH * typical, _TINY), 0.0)

    def _place(self, sums: Array, others: Array, slopes: Array, seen: int) -> Array:
        """Return the slope and the stake of each bet. A row's stakes add up to less than 1."""
        total, squares = sums * others
        average = squares.sum(axis=1, keepdims=True) / others.sum(axis=1, keepdims=True)
        error = np.sqrt(squares + _POOLING * average / seen + _TINY)
        leads = np.where(others, total / error, -np.inf)
        shares = np.exp(_FAVOUR * (leads - leads.max(axis=1, keepdims=True)))
        shares /= shares.sum(axis=1, keepdims=True)
        # The mean over the mean square is close to the stake at which wealth grows fastest.
        wanted = np.minimum(np.maximum(leads + _OPTIMISM, 0) / error, 1e6) * (squares > 0)
        bets = np.empty(sums.shape)
        if self.width is None:
            bets[0] = slopes[:, None] * np.maximum(wanted / _MOST_STAKED, 1)
            bets[1] = shares * np.minimum(wanted, _MOST_STAKED)
        else:
            stakes = shares * wanted
            bets[0] = slopes[:, None]
            bets[1] = stakes / np.maximum(stakes.sum(axis=1, keepdims=True) / _MOST_STAKED, 1)
        return bets
