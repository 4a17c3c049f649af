"""The rules with a proof: a candidate leaves once a bettor against it is rich enough.

The choice of stakes affects only the cost. The bettor spreads at most 65% of its wealth over the
16 leading candidates, and favours those whose lead over `c` is the most standard errors. It renews
its bets, and the race looks, whenever the instances have grown by 3%. The race never drops the
candidate with the best mean so far. It also waits until a t-test against that leader agrees, which
supplies the `reason`. Dropping fewer candidates cannot break the guarantee.
"""

import math
from dataclasses import replace

import numpy as np

from ..._base.aliases import Array
from ..._base.words import option
from ..._methods.betting import Game, instances_to_show, next_bet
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

    def fewest(self, rivals: int) -> int:
        return _FIRST_LOOK

    def looks(self, rivals: int, horizon: int, even: int | None = None) -> tuple[int, ...]:
        return renewals(_FIRST_LOOK, horizon)

    def referee(self, size: int, looks: tuple[int, ...]) -> Referee:
        return WealthOfEach(self.settings, size, self.settings.radius)

    def level(self, looks: tuple[int, ...], rivals: float = 1) -> float:
        return self.settings.risk / rivals

    def chance(self, scores: Array, leader: Array, margin: float, level: float) -> float:
        """Return a p-value that is valid at any look."""
        return p_value(self.settings, np.array([scores, leader]), margin, self.settings.radius)


def renewals(first: int, horizon: int) -> tuple[int, ...]:
    """Look whenever the bets are renewed."""
    found = [first]
    while found[-1] < horizon:
        found.append(next_bet(found[-1]))
    return (*found[:-1], horizon)


def p_value(settings: Settings, pair: Array, margin: float, radius: float | None) -> float:
    """Weigh the claim that the first row beats the second by more than `margin`."""
    return 1 / max(float(play(settings, pair, margin, radius)[0]), 1)


def play(
    settings: Settings,
    table: Array,
    margin: float,
    radius: float | None,
    start: int = 0,
    wealth: Array | None = None,
) -> Array:
    """Return the wealth against each row, as `Game.play` does, for scores of any size.

    `radius` is half of their range, which cannot overflow.
    """
    unit = _magnitude.unit(table, np.array(radius or 0.0))
    table, width = table / unit, radius and radius / unit * 2
    if (failed := np.isnan(table)).any():
        # Leaving a failure out would be a bet placed after the event, so it is a worst score.
        worst = np.fmax.reduce(table) - width if width else np.fmin.reduce(table)
        table = np.where(failed, np.nan_to_num(worst), table)
    game = Game(margin / unit, width, replace(settings.running, workers=1).execution)
    return game.play(table, start, wealth)


class Bettor(Referee):
    """A referee that bets. `radius` is half of the scores' range, if that is known."""

    def __init__(self, settings: Settings, radius: float | None) -> None:
        self._settings, self._radius = settings, radius

    def obstacle(self, scores: Array, leader: Array) -> str | None:
        settings, radius = self._settings, self._radius
        if not radius or len(leader) < 2:
            return None
        if not (clear := _reasons(scores, leader, settings) == "worse").any():
            return None
        lead = float(_magnitude.mean(leader) / 2 - _magnitude.mean(scores[clear]).min() / 2)
        share = (lead + settings.rope / 2) / (radius - settings.rope / 2)
        if (needed := instances_to_show(share, settings.risk)) < len(leader):
            return None
        narrower = f"narrower {option('bounds')}, " * bool(settings.bounds)
        if settings.penalty is not None:
            narrower = f"a milder {option('penalty')}{' with bounds to match' * bool(narrower)}, "
        return (
            f"The clearest lead is {share:.2%} of the range that the scores can span, so one rare "
            f"score could undo it. Ruling that out takes over {min(needed, 1e12):,.0f} "
            f"instances, and there were {len(leader):,}. Pass more of them, {narrower}or "
            f"{option('guarantee', 'measured')} to race the typical score in place of the mean."
        )


class WealthOfEach(Bettor):
    """Keeps a wealth against each candidate."""

    def __init__(self, settings: Settings, size: int, radius: float | None) -> None:
        super().__init__(settings, radius)
        self._wealth = np.ones(size)

    def watch(self, scores: Array, racing: Array, columns: Array, start: int) -> None:
        table, wealth, rope = scores[np.ix_(racing, columns)], self._wealth, self._settings.rope
        wealth[racing] = play(self._settings, table, rope, self._radius, start, wealth[racing])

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
