"""The rules with a proof: a candidate leaves once a bettor against it is rich enough."""

import math
from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from ..._base.aliases import Array
from ..._methods.betting import Game, next_bet
from . import _magnitude
from ._rules import Referee, Rule, Verdicts
from ._settings import Settings

_FIRST_LOOK = 8
"""Hardly a wealth reaches its goal sooner, and a larger first round fills more workers."""


class ProvenRule(Rule):
    """Bets against each candidate. Looks and rivals are free of charge."""

    @property
    def guarantee(self) -> str:
        return "proven" if self.settings.bounds else "proven if symmetric"

    def looks(self, rivals: int, horizon: int) -> tuple[int, ...]:
        """Look whenever the bets are renewed."""
        found = [_FIRST_LOOK]
        while found[-1] < horizon:
            found.append(next_bet(found[-1]))
        return (*found[:-1], horizon)

    def referee(self, size: int, looks: tuple[int, ...]) -> Referee:
        return _WealthOfEach(self.settings, size)

    def level(self, looks: tuple[int, ...], rivals: float = 1) -> float:
        return self.settings.risk / rivals

    def chance(self, scores: Array, leader: Array, margin: float, level: float) -> float:
        """Return a p-value that is valid at any look."""
        return 1 / max(float(_play(self.settings, np.array([scores, leader]), margin)[0]), 1)

    def caution(
        self, groups: Iterable[tuple[Array, Array, bool]], penalty: float | None = None
    ) -> str | None:
        return None if self.settings.bounds else super().caution(groups, penalty)


class TimingRule(ProvenRule):
    """For timing commands: it ends only on "slower" or "equivalent", never on "no better".

    So to be the only survivor is to be the best by more than the rope.
    """

    def referee(self, size: int, looks: tuple[int, ...]) -> Referee:
        return _WealthOfPairs(self.settings, size)

    def caution(
        self, groups: Iterable[tuple[Array, Array, bool]], penalty: float | None = None
    ) -> str | None:
        return None  # It asks about typical times, and any busy machine has slow runs.


def _play(
    settings: Settings, table: Array, margin: float, start: int = 0, wealth: Array | None = None
) -> Array:
    """Return the wealth against each row, as `Game.play` does, for scores of any size."""
    unit = _magnitude.unit(table, np.array(settings.bounds or 0.0))
    table, width = table / unit, None
    if settings.bounds:
        width = settings.bounds[1] / unit - settings.bounds[0] / unit
    if (failed := np.isnan(table)).any():
        # Leaving a failure out would be a bet placed after the event, so it is a worst score.
        worst = np.fmax.reduce(table) - width if width else np.fmin.reduce(table)
        table = np.where(failed, np.nan_to_num(worst), table)
    game = Game(margin / unit, width, replace(settings.running, workers=1).execution)
    return game.play(table, start, wealth)


class _WealthOfEach(Referee):
    """Keeps a wealth against each candidate."""

    def __init__(self, settings: Settings, size: int) -> None:
        self._settings, self._wealth = settings, np.ones(size)

    def watch(self, scores: Array, racing: Array, columns: Array, start: int) -> None:
        table, rope = scores[np.ix_(racing, columns)], self._settings.rope
        self._wealth[racing] = _play(self._settings, table, rope, start, self._wealth[racing])

    def forget(self) -> None:
        np.minimum(self._wealth, 1, out=self._wealth)

    def judge(self, others: Array, scores: Array, leading: int, leader: Array) -> Verdicts:
        settings, wealth = self._settings, self._wealth[others]
        reasons = np.full(len(others), "", object)
        if (rich := wealth >= 1 / settings.risk).any():
            reasons[rich] = _reasons(scores[rich], leader, settings)
        return Verdicts(reasons, 1 - 1 / np.maximum(wealth, 1), np.full(len(others), settings.rope))


def _reasons(scores: Array, leader: Array, settings: Settings) -> Array:
    """Word each exit by a t-test against the leader, or put it off with "".

    Wealth may have been won on rivals that have left. Waiting until today's leader is convincing
    too keeps a lucky one from taking over, and to drop fewer cannot break the guarantee.
    """
    from scipy.special import stdtrit

    unit, n = _magnitude.unit(scores, leader), len(leader)
    z, rope = scores / unit - leader / unit, settings.rope / unit
    doubt = -stdtrit(n - 1, settings.risk) * _magnitude.deviation(z) / math.sqrt(n)
    low, high = z.mean(axis=1) - doubt, z.mean(axis=1) + doubt
    reasons = ["", "worse", "equivalent"]
    return np.select([high > rope, high < -rope, low >= -rope], reasons, "no better")


class _WealthOfPairs(Referee):
    """Bets on each pair, at both ends of the rope and from both sides.

    Where differences are symmetric about one point, each pair has two ways to a false verdict,
    one at each end of the rope, and these share the risk.
    """

    def __init__(self, settings: Settings, size: int) -> None:
        self._settings = settings
        self._goal = 2 * max(math.comb(size, 2), 1) / settings.risk
        self._pairs: dict[tuple[int, int, float], tuple[int, Array]] = {}

    def _wealths(self, pair: tuple[int, int], table: Array, margin: float) -> Array:
        """Return the wealths against each of two beating the other by over `margin`."""
        order = slice(None, None, 1 if pair[0] < pair[1] else -1)
        key = min(pair), max(pair), margin
        start, wealth = self._pairs.get(key, (0, np.ones(2)))
        wealth = _play(self._settings, table[order], margin, start, wealth)
        self._pairs[key] = table.shape[1], wealth
        return wealth[order]

    def judge(self, others: Array, scores: Array, leading: int, leader: Array) -> Verdicts:
        rope, slower, alike = self._settings.rope, np.ones(len(others)), np.ones(len(others))
        for row, candidate in enumerate(others.tolist()):
            pair, table = (candidate, leading), np.array([scores[row], leader])
            slower[row] = self._wealths(pair, table, -rope)[0]
            if rope:
                alike[row] = self._wealths(pair, table, rope).min()
        worse = slower >= self._goal
        # Equivalence does not carry over to a later leader, so it is declared for all at once.
        settled = bool((worse | (alike >= self._goal)).all())
        reasons = np.where(worse, "worse", "equivalent" if settled else "")
        sure = 1 - 1 / np.maximum(np.where(worse, slower, alike), 1)
        return Verdicts(reasons, sure, np.where(worse, -rope, rope))
