"""The rule whose risk was measured: rank tests, or t-tests on folds, at a few looks.

- Looks. The first look comes after `log2(rivals / risk) + 2` instances, or after 5 folds. Each
  later one comes after 20% more. The candidate with the best mean is the leader.
- Test. A candidate is dropped when its probability of beating the leader by more than the rope is
  below a level. That probability comes from the signed-rank test, or for folds and for `rho=0`
  from the correlated t-test. The signed-rank prior puts a strength of 0.1 on the challenger's
  side, which offsets the overconfidence of that posterior in its far tail.
- Level. `risk` is shared among the looks by Hunter's bound. It is then divided by the number of
  rivals, since any of them may lead by luck. That number is the geometric mean of the rivals that
  entered and those that remain.
- Ties. Ranks cannot see a rope that is finer than the grid of the scores, such as 0 and 1. For
  such scores the ranks ask only who is worse, and a t-test on the mean handles the rope. The ranks
  are never surer than coin tosses on the untied instances would be. The t-test gives a mostly tied
  candidate up to two imagined wins, so that early ties drop nobody.
- Folds. More folds of one data set soon stop adding evidence. If the remaining folds can neither
  drop a candidate nor bring it into the lead, it is no longer evaluated, and it survives. A gap
  that is the same on every fold counts as that many coin tosses lost in a row.

With a rope of 0 and more than two candidates, a `margin` of up to two standard errors stands in
for the rope.
"""

import functools
import math
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from ..._base.aliases import Array
from ..._methods.student import student_masses
from ...stats._correlated_t import correlated_t_test
from ...stats._signed_rank import signed_rank_test
from . import _magnitude
from ._magnitude import ROUNDING
from ._rules import Referee, Rule, Verdicts

_GROWTH = 1.2
_FIRST_FOLDS = 5
_PRIOR_STRENGTH = 0.1
"""Put on the challenger's side, this much cancels the posterior's overconfidence in its tail."""
_TAIL_DRAWS = 3
"""The draws that a row at the level is expected to have in its tail."""
_FINEST_LEVEL = 1e-5
"""Sampling resolves nothing rarer at a fair price, so beyond it the t-test has to agree."""
_RESOLUTION = 2.0
"""The largest margin of a race without a rope, in standard errors over all instances."""
_CROWDING = 0.85
"""That margin grows by this much with the logarithm of the number of rivals."""
_NORMAL_IQR = 1.349


class Evidence(NamedTuple):
    """One value for each challenger of a leader."""

    chance: Array
    """The posterior probability that it beats the leader by more than the margin."""
    margin: Array
    mean: Array
    sd: Array
    """Of the differences, allowing for what ties hide. Infinite if no score has varied yet."""
    n: Array
    df: Array

    def masses(self, share: Array | float, rope: Array | float) -> Array:
        """Return the mean's masses above, in and below `rope`, given its `share` of variance."""
        return student_masses(self.df, self.mean, self.sd * np.sqrt(share), rope)


@functools.lru_cache(maxsize=256)
def look_level(at: tuple[int, ...], risk: float, rho: float) -> float:
    """Return the level at which one pair may be tested at every look, for `risk` in all.

    Looks share most of their scores, so they are not charged in full. The chance of ever crossing
    is at most that of crossing at the first look, plus that of crossing between each look and the
    next (Hunter's bound). For normal statistics each such term is twice Owen's T function.
    """
    from scipy.special import ndtr, ndtri, owens_t

    variance = 1 / np.array(at, float) + rho / (1 - rho)
    correlation = np.sqrt(variance[1:] / variance[:-1])
    slope = np.sqrt((1 - correlation) / (1 + correlation))
    low, high = -ndtri(risk), -ndtri(risk / len(at))
    for _ in range(30):
        middle = (low + high) / 2
        spent = ndtr(-middle) + 2 * owens_t(middle, slope).sum()
        low, high = (middle, high) if spent > risk else (low, middle)
    return float(ndtr(-high))


class _Tester(Referee):
    """Tests afresh at each look."""

    def __init__(self, rule: "MeasuredRule", size: int, looks: tuple[int, ...]) -> None:
        self._rule, self._size, self._looks = rule, size, looks

    def judge(self, others: Array, scores: Array, leading: int, leader: Array) -> Verdicts:
        counts = len(others), self._size - 1
        reasons, found = self._rule.challenge(scores, leader, self._looks, *counts)
        return Verdicts(reasons, 1 - found.chance, found.margin)


class MeasuredRule(Rule):
    """Drops a candidate once a test is sure that it does not beat the leader."""

    @property
    def guarantee(self) -> str:
        return "measured"

    def fewest(self, rivals: int) -> int:
        """Start ranks at `log2(1/a)` instances, since they cannot reach a level `a` on fewer."""
        if self.settings.rho is not None:
            return _FIRST_FOLDS
        return math.ceil(math.log2(max(rivals, 1) / self.settings.risk)) + 2

    def looks(self, rivals: int, horizon: int, even: int | None = None) -> tuple[int, ...]:
        n, found = self.fewest(rivals), []
        while n < horizon:
            found.append(n)
            n = math.ceil(n * _GROWTH)
        return (*found, horizon)

    def referee(self, size: int, looks: tuple[int, ...]) -> Referee:
        return _Tester(self, size, looks)

    def level(self, looks: tuple[int, ...], rivals: float = 1) -> float:
        return look_level(looks, self.settings.risk, self.settings.rho or 0.0) / rivals

    def loses(self, scores: Array, leader: Array, looks: tuple[int, ...], rivals: int) -> bool:
        return bool(self.challenge(scores[None], leader, looks, rivals, rivals)[0][0])

    def challenge(
        self, scores: Array, leader: Array, looks: tuple[int, ...], racing: int, entered: int
    ) -> tuple[Array, Evidence]:
        """Return the verdict on each row of `scores` against `leader`, and its evidence.

        "" keeps racing. "worse", "no better" and "equivalent" cannot beat the leader. "undecided"
        may, but the remaining folds will not show it. `racing` and `entered` count the rivals.

        Without a rope, guarding leads however small against many rivals would keep nearly all of
        them to the end. A margin then stands in, which is 0 for a single rival.
        """
        rope, risk, rho = self.settings.rope, self.settings.risk, self.settings.rho
        if (unit := _magnitude.unit(scores, leader)) > 1:
            smaller = MeasuredRule(replace(self.settings, rope=rope / unit))
            verdicts, found = smaller.challenge(
                scores / unit, leader / unit, looks, racing, entered
            )
            return verdicts, found._replace(margin=found.margin * unit)
        # Those still racing are the lucky ones, so the rivals that left still count for something.
        rivals = math.sqrt(racing * entered)
        level, margin = self.level(looks, rivals), np.full(len(scores), rope)
        if rope == 0 and len(leader) > 1:
            errors = min(_RESOLUTION, _CROWDING * math.log(racing))
            margin = errors * _spread(scores - leader) / math.sqrt(looks[-1])
        found = self._weigh(scores, leader, margin, level)
        _, inside, below = (found.masses(1 / found.n + self._shared, rope) > 1 - risk).T
        verdicts = np.where(inside, "equivalent", np.where(below, "worse", "no better"))
        # A gap that never varies has no deviation for the t-test to go by.
        steady = _steady_gap(scores, leader) & (rho is not None)
        if steady.any():
            within = leader[0] - scores[steady, 0] <= rope
            verdicts[steady] = np.where(within, "equivalent", "worse")
            # It is no rarer than that many tails in a row: of two coins, if no score varies.
            tails = (0.25 if np.ptp(leader) == 0 else 0.5) ** len(leader)
            found = found._replace(
                chance=np.where(steady, found.chance.clip(0, tails), found.chance)
            )
        verdicts[found.chance >= level] = ""
        if rho and len(leader) < looks[-1]:
            # What folds share moves them all alike, so it is no part of the doubt about their mean.
            unseen = np.maximum(1 / found.n - 1 / (looks[-1] + found.n - len(leader)), 1e-300)
            overtakes = found.masses(unseen, margin)[:, 0]
            dropped_later = found.masses(1 / looks[-1] + self._shared, margin)[:, 0] < level
            futile = overtakes < look_level(looks, risk, 0.0) / rivals
            verdicts[(verdicts == "") & futile & ~dropped_later & ~steady] = "undecided"
        return verdicts, found

    def chance(self, scores: Array, leader: Array, margin: float, level: float) -> float:
        """Return the probability that `scores` beat `leader` by more than `margin`, of any sign."""
        unit = _magnitude.unit(scores, leader)
        shifted = scores / unit - min(margin, 0) / unit
        return float(self._weigh(shifted, leader / unit, max(margin, 0) / unit, level).chance[0])

    def _weigh(self, scores: Array, leader: Array, margin: Any, level: float) -> Evidence:
        """Test each row of `scores` against `leader`, finely enough to compare with `level`."""
        z = np.atleast_2d(scores - leader)
        margin, ones = np.broadcast_to(margin, len(z)), np.ones(len(z))
        if z.shape[1] < 2:
            return Evidence(ones / 2, margin, 0 * ones, np.inf * ones, 2 * ones, ones)
        z[np.abs(z) <= ROUNDING * np.abs(leader)] = 0
        noise = ROUNDING * float(np.median(np.abs(leader)))
        doubted = _with_doubt(z, np.broadcast_to(leader, z.shape), noise)
        means = correlated_t_test(
            doubted, rho=self.settings.rho or 0, rope=margin, nan_policy="omit", rng=0
        )
        blank = means.scale == 0
        chance = np.where(blank, 0.5, means.p_better)
        if self.settings.rho is None:
            # Ranks of scores on a coarse grid, such as 0 and 1, cannot see a margin finer than it.
            coarse = (np.diff(np.sort(np.abs(z))) <= noise).mean(axis=1) > 0.25
            ranks = self._rank_chance(z - np.where(coarse, 0, margin)[:, None], level)
            if level < _FINEST_LEVEL:
                ranks = np.where(ranks < _FINEST_LEVEL, np.minimum(chance, _FINEST_LEVEL), ranks)
            # A few losses among ties are no rarer than that many tails in a row.
            ranks = np.maximum(ranks, coarse * 0.5 ** np.count_nonzero(z, axis=1).clip(max=1000))
            chance = np.where(coarse & (margin > 0), np.minimum(chance, ranks), ranks)
        sd = np.where(blank, np.inf, means.scale / np.sqrt(1 / means.n + self._shared))
        return Evidence(chance, margin, means.mean, sd, means.n, means.n - 1)

    @property
    def _shared(self) -> float:
        """The share of the variance that no number of folds removes."""
        return self.settings.rho / (1 - self.settings.rho) if self.settings.rho else 0.0

    def _rank_chance(self, z: Array, level: float) -> Array:
        level = max(level, _FINEST_LEVEL)
        draws = int(max(_TAIL_DRAWS, math.ceil(2000 * level)) / level)
        chance: Array = signed_rank_test(
            z,
            draws=draws,
            stop_at=1 - level,
            prior_strength=_PRIOR_STRENGTH,
            prior_at="better",
            **self.settings.running.arguments,
        ).p_better
        return chance


def _steady_gap(scores: Array, leader: Array) -> Array:
    """Say which rows lie behind the leader by the same amount on every instance."""
    gaps, noise = leader - scores, ROUNDING * float(np.median(np.abs(leader)))
    steady: Array = (np.ptp(gaps, axis=1) <= noise) & (gaps[:, 0] > noise)
    return steady


def _spread(z: Array) -> Array:
    """Return each row's standard deviation, or what its quartiles suggest if outliers swell it."""
    ordered, quarter = np.sort(z), z.shape[1] // 4
    robust = (ordered[:, -1 - quarter] - ordered[:, quarter]) / _NORMAL_IQR
    plain = _magnitude.deviation(z)
    spread: Array = np.where(robust > 0, np.minimum(plain, 1.25 * robust), plain)
    return spread


def _typical(steps: Array, noise: float) -> Array:
    """Return the mean size of each row's steps that are not zero, or 0."""
    moved = np.abs(steps) > noise
    size: Array = (np.abs(steps) * moved).sum(axis=1) / np.maximum(moved.sum(axis=1), 1)
    return size


def _with_doubt(z: Array, leader: Array, noise: float) -> Array:
    """Append up to two imagined wins to rows of mostly tied differences, and NaN to the others.

    Ties hide the variance that the next instance may show. A win is as large as the row's own
    steps, or failing those the leader's steps between instances, or the constant difference.
    """
    middle = np.sort(z)[:, z.shape[1] // 2, None]
    tied = (np.count_nonzero(np.abs(z - middle) <= noise, axis=1) - 1) / (z.shape[1] - 1)
    step = _typical(z - middle, noise)
    for fallback in _typical(np.diff(leader), noise), np.abs(middle[:, 0]):
        step = np.where(step > 0, step, fallback)
    wins = np.where(tied[:, None] >= [0.5, 0.8], middle + step[:, None], np.nan)
    return np.hstack([z, wins])
