"""The figures that come from who beats whom: win rates, and so mean ranks, and Elo.

If an algorithm wins or loses everything, no finite Elo fits, so half a tie is added to every pair.
The intervals then reach as far as the ratings move when that tie is 100 times lighter.
"""

import math
from collections.abc import Iterator

import numpy as np

from ..._base.aliases import Array
from ..._engine import costs
from ..._engine.blocks import spans
from ..._inputs.precision import FINE
from ..._methods import aggregates, duels
from ..._methods.duels import Duels
from .._suite import Suite
from ._weights import Drawn, Shares, Weights

_ELO, _MIDDLE = 400 / math.log(10), 1000
_TIED_SETS = 0.5
"""The weight of the tied data set that keeps the ratings finite, where they would not be."""
_FAINTER = 0.01
"""The intervals then reach as far as the ratings drift when that weight is this much smaller."""


def _bounds(suite: Suite) -> tuple[Array, Array]:
    """Return each `[data set, algorithm]` mean less its rounding error, and plus it."""
    means = suite.like_for_like.means.T / 4
    errors: Array | float = FINE
    if suite.rounding is not None and not suite.relative:
        # Single narrow floats of one kind that differ as stored do differ. Their means need not.
        blurred = (suite.sizes[:, None] > 1) | (np.ptp(suite.rounding) > 0)
        errors = np.maximum(suite.rounding * blurred, FINE)
    return means - np.abs(means) * errors, means + np.abs(means) * errors


class WinRates:
    """Each algorithm's share of the `used` data sets that it wins against an average rival.

    Where scores are missing, each pair uses the data sets that it has in common.
    """

    def __init__(self, suite: Suite, used: Array) -> None:
        self.used = used
        self._low, self._high = (side[used] for side in _bounds(suite))
        has = ~np.isnan(self._low)
        self.complete, self._rivals = bool(has.all()), has.shape[1] - 1
        if self.complete:
            self._points = duels.points(self._low, self._high) / self._rivals
        self.met = np.maximum((has.sum(axis=1) - 1) @ has / self._rivals, 1)
        """The data sets on which each algorithm meets an average rival."""

    def _meetings(self) -> Iterator[tuple[int, Array, Array]]:
        """Yield an algorithm's `[later rival, data set]` signs of its leads, and where they met."""
        low, high = self._low.T, self._high.T
        for k in range(self._rivals):
            signs = 1.0 * (low[k] > high[k + 1 :]) - (high[k] < low[k + 1 :])
            yield k, signs, 1.0 * ~np.isnan(low[k] + low[k + 1 :])

    def __call__(self, weights: Array, ties: Array) -> Array:
        """Return `[tie, algorithm, draw]` under the `[data set, draw]` weights of those used.

        Each row of `ties[tie, draw]` is the weight of a further data set, on which all tie.
        """
        ties = ties[:, None, :]
        if self.complete:
            leads = (self._points.T - 0.5) @ weights / (weights.sum(axis=0) + ties)
        else:
            leads = np.zeros((len(ties), self._rivals + 1, weights.shape[1]))
            for k, signs, met in self._meetings():
                lead = signs @ weights / np.maximum(met @ weights + ties, 1e-300)
                leads[:, k] += lead.sum(axis=1)
                leads[:, k + 1 :] -= lead
            leads /= 2 * self._rivals
        leads += 0.5
        rates: Array = leads
        return rates

    def influences(self) -> Array:
        """Return `[algorithm, data set]`: how far each data set moves each rate."""
        if self.complete:
            centred: Array = (self._points - self._points.mean(axis=0)).T / len(self._points)
            return centred
        found: Array = np.zeros(self._low.T.shape)
        for k, signs, met in self._meetings():
            common = np.maximum(met.sum(axis=1, keepdims=True), 1)
            moves = (signs - met * signs.sum(axis=1, keepdims=True) / common) / common
            found[k] += moves.sum(axis=0)
            found[k + 1 :] -= moves
        found /= 2 * self._rivals
        return found


def leaning(point: Array, rates: Array, odds: Array) -> Array:
    """Return win rates with their 95% intervals, from `rates[draw, algorithm]`.

    The prior has these `odds` against the data, and loses at the lower end and wins at the upper.
    """
    kept = rates / (1 + odds)
    low, high = aggregates.ends(kept, kept + odds / (1 + odds))
    return np.array([point, np.minimum(low, point), np.maximum(high, point)])


class Standings:
    """Computes `[figure, draw, algorithm]` under any weights: three of them.

    They are the win rate, the log strength, and the share of its games that each algorithm won.
    """

    def __init__(self, weights: Weights, used: Array) -> None:
        self.weights, self.rates = weights, WinRates(weights.suite, used)
        self.bounds = _bounds(weights.suite)
        self.complete = not np.isnan(self.bounds[0]).any()
        self.points = duels.points(*self.bounds)
        if not self.complete:
            self.met = duels.outcomes(*self.bounds)[1].astype(np.float32)
        observed = self._duels(equal := weights.equal())[0]
        self.finite = duels.connected(self._scored(equal))
        self.ties = 0.0 if self.finite else _TIED_SETS
        if weights.runs_only:
            self.ties /= weights.suite.counts.min()
        self.refit = duels.Refit(observed.with_ties(self.ties))
        fainter = observed.with_ties(self.ties * _FAINTER)
        self.drift = (duels.strengths(fainter, self.refit.point) - self.refit.point)[0]

    def _scored(self, equal: Drawn) -> Array:
        """Say who ever beat or tied whom."""
        if self.weights.runs_only:
            return np.asarray(self._among_runs(equal)[0] > 1e-12)
        low, high = self.bounds
        return np.array([(own[:, None] >= low).any(axis=0) for own in high.T])

    def _among_runs(self, drawn: Drawn) -> Array:
        suite = self.weights.suite
        shares = Shares(suite, drawn)
        both = zip(suite.scores, suite.counts[:, 0], strict=True)
        orders = [np.argsort(row)[:n] for row, n in both]
        runs = [row[order] for row, order in zip(suite.scores, orders, strict=True)]
        if drawn.runs is None:
            return duels.among_runs(runs, [np.ones_like(drawn.sets)] * len(runs))
        return duels.among_runs(runs, [shares[k][order] for k, order in enumerate(orders)])

    def _duels(self, drawn: Drawn) -> tuple[Duels, Array]:
        """Return the weighted games, and each algorithm's mean share of wins against a rival."""
        sets, m = drawn.sets.T, self.points.shape[1]
        if self.weights.runs_only:
            wins = self._among_runs(drawn).sum(axis=2)
            return Duels(wins, np.ones((len(wins), 1, 1))), wins / (m - 1)
        wins, total = sets @ self.points, sets.sum(axis=1)[:, None]
        if self.complete:
            return Duels(wins, total[..., None]), wins / total / (m - 1)
        games = np.tensordot(sets.astype(np.float32), self.met, 1).astype(np.float64)
        rates = self.rates(drawn.sets[self.rates.used], np.zeros((1, 1)))
        return Duels(wins, games), rates[0].T

    def __call__(self, drawn: Drawn, exact: bool = False) -> Array:
        found, m = [], self.points.shape[1]
        for part in spans(drawn.sets.shape[1], costs.SORTED_VALUES // m**2):
            runs = None if drawn.runs is None else drawn.runs[:, part.start : part.stop + m]
            played, rates = self._duels(Drawn(drawn.sets[:, part], runs, drawn.prior[part]))
            played = played.with_ties(self.ties)
            strengths = self.refit.point if exact else self.refit(played)
            found.append([rates, strengths, played.wins / played.played()])
        return np.concatenate(found, axis=1)

    def columns(self, point: Array, draws: Array, prior: Array) -> dict[str, tuple[Array, ...]]:
        """Return each figure with the ends of its interval. The prior leans against each end."""
        (rates, strengths, won), m = draws, point.shape[1]
        odds = (prior / (1 - prior).clip(1e-12))[:, None] * len(self.points) / self.rates.met
        # A data set that one algorithm loses to all lowers its odds, and leaves the others' alone.
        won = won.clip(1e-12, 1 - 1e-12)
        down, up = (np.log1p(odds / share) * (m - 1) / m for share in (1 - won, won))
        low, high = aggregates.ends(strengths - down, strengths + up)
        elo = np.array([point[1], low + self.drift.clip(max=0), high + self.drift.clip(min=0)])
        return {
            "win_rate": tuple(leaning(point[0], rates, odds)),
            "elo": tuple(_MIDDLE + _ELO * elo),
        }
