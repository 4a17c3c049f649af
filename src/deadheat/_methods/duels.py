"""Every algorithm against every other under weights: win rates, and Bradley-Terry strengths."""

from typing import NamedTuple

import numpy as np

from .._base.aliases import Array

_TOLERANCE = 1e-4
"""Of a drawn strength. That is 0.02 Elo points."""
_QUICK_ROUNDS = 25
_NEWTON_ROUNDS = 200
_RIDGE = 1e-12
_MOST_PAIRED = 48
"""With more algorithms than this, sorting each data set is quicker than trying every pair."""


class Duels(NamedTuple):
    """Weighted results, one row a draw. A tie is half a win."""

    wins: Array
    """`[draw, algorithm]`."""
    games: Array
    """`[draw, algorithm, rival]`, or `[draw, 1, 1]` if all pairs meet equally often."""

    def played(self) -> Array:
        """Return the games of each algorithm."""
        if self.games.shape[1] == 1:
            return np.broadcast_to(self.games[:, 0] * (self.wins.shape[1] - 1), self.wins.shape)
        played: Array = self.games.sum(axis=2)
        return played

    def with_ties(self, weight: float) -> "Duels":
        """Add a data set of this weight on which all tie."""
        m = self.wins.shape[1]
        pairs = 1 if self.games.shape[1] == 1 else 1 - np.eye(m)
        return Duels(self.wins + weight * (m - 1) / 2, self.games + weight * pairs)


def points(low: Array, high: Array) -> Array:
    """Return `[data set, algorithm]` wins. `a` beats `b` where `low[a] > high[b]`; NaN gives 0."""
    out, m = np.zeros(low.shape), low.shape[1]
    if m > _MOST_PAIRED and not np.isnan(low).any():
        for points, lows, highs in zip(out, low, high, strict=True):
            wins = np.sort(highs).searchsorted(lows)
            losses = m - np.sort(lows).searchsorted(highs, "right")
            points[:] = (m - 1 + wins - losses) / 2
        return out
    for part in np.array_split(np.arange(len(low)), 1 + low.size * low.shape[1] // 2**22):
        out[part] = outcomes(low[part], high[part])[0].sum(axis=2)
    return out


def outcomes(low: Array, high: Array) -> tuple[Array, Array]:
    """Return `[data set, algorithm, rival]`: the share won, and whether the two met."""
    here = ~np.isnan(low)
    met = here[:, :, None] & here[:, None, :] & ~np.eye(low.shape[1], dtype=bool)
    ahead = low[:, :, None] > high[:, None, :]
    won: Array = (met.astype(np.float32) + ahead - ahead.transpose(0, 2, 1)) / 2
    return won, met


def among_runs(runs: list[Array], weights: list[Array]) -> Array:
    """Return `[draw, algorithm, rival]`: the chance that a run beats a rival's. Runs ascend."""
    won = np.zeros((weights[0].shape[1], len(runs), len(runs)))
    for j, (rival, weight) in enumerate(zip(runs, weights, strict=True)):
        below = np.vstack([0 * weight[:1], weight.cumsum(axis=0)])
        for i, own in enumerate(runs[:j]):
            beaten = below[rival.searchsorted(own)] + below[rival.searchsorted(own, "right")]
            won[:, i, j] = ((beaten * weights[i]).sum(axis=0) / 2).clip(0, 1)
            won[:, j, i] = 1 - won[:, i, j]
    return won


def connected(scored: Array) -> bool:
    """Say whether a chain of `scored[a, b]` leads from every algorithm to every other."""
    for edges in scored, scored.T:
        reached, count = np.arange(len(edges)) == 0, 0
        while count < (count := int(reached.sum())):
            reached |= edges[reached].any(axis=0)
        if not reached.all():
            return False
    return True


def _chances(strengths: Array) -> Array:
    odds = np.exp(strengths.clip(-40, 40))
    chances: Array = odds[:, :, None] + odds[:, None, :]
    np.divide(odds[:, :, None], chances, out=chances)
    return chances


def _slopes(duels: Duels, strengths: Array) -> tuple[Array, Array]:
    """Return the likelihood's gradient, and its negative Hessian with the flat direction pinned."""
    m = strengths.shape[1]
    chances = _chances(strengths)
    expected = duels.games * (1 - np.eye(m)) * chances
    spread = expected * chances.transpose(0, 2, 1)
    own = spread.sum(axis=2, keepdims=True)
    hessian = np.eye(m) * (own + _RIDGE) - spread + own.mean(axis=1, keepdims=True) / m
    return duels.wins - expected.sum(axis=2), hessian


def strengths(duels: Duels, start: Array | None = None) -> Array:
    """Return the log strengths of greatest likelihood, with a mean of 0, by Newton's method."""
    found = np.zeros(duels.wins.shape) if start is None else start.astype(np.float64)
    rows = np.arange(len(found))
    for count in range(_NEWTON_ROUNDS):
        gradient, hessian = _slopes(Duels(duels.wins[rows], duels.games[rows]), found[rows])
        step = np.linalg.solve(hessian, gradient[..., None])[..., 0]
        size = np.abs(step).max(axis=1)
        found[rows] += step / np.maximum(size * (1 + count // 20), 1)[:, None]
        if not len(rows := rows[size > 1e-6]):
            break
    centred: Array = found - found.mean(axis=1, keepdims=True)
    return centred


class Refit:
    """Fit many reweighted tables, each a few steps from the observed table's fit."""

    def __init__(self, observed: Duels) -> None:
        self.point = strengths(observed)
        inverse = np.linalg.inv(_slopes(observed, self.point)[1][0])
        self._inverse = (inverse * observed.wins.sum()).astype(np.float32)

    def __call__(self, duels: Duels) -> Array:
        """Step by the observed table's Hessian, and leave to Newton the draws that are slow."""
        total = duels.wins.sum(axis=1, keepdims=True)
        wins, games = (
            (duels.wins / total).astype("f4"),
            (duels.games / total[..., None]).astype("f4"),
        )
        found = np.repeat(self.point.astype(np.float32), len(wins), axis=0)
        rows, ones = np.arange(len(wins)), np.ones(wins.shape[1], np.float32)
        for _ in range(_QUICK_ROUNDS):
            chances = _chances(found[rows])
            if games.shape[1] == 1:
                expected = (chances @ ones - 0.5) * games[rows, 0]
            else:
                expected = np.einsum("dij,dij->di", chances, games[rows])
            step = (wins[rows] - expected) @ self._inverse
            found[rows] += step.clip(-1, 1)
            if not len(rows := rows[np.abs(step).max(axis=1) > _TOLERANCE]):
                break
        else:
            slow = Duels(duels.wins[rows], duels.games[rows])
            found[rows] = strengths(slow, np.repeat(self.point, len(rows), axis=0))
        centred: Array = found - found.mean(axis=1, keepdims=True)
        return centred
