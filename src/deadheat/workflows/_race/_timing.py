"""The rules for timing commands: verdicts on each pair, gates against a baseline, and intervals."""

import math
from dataclasses import dataclass, replace

import numpy as np

from ..._base.aliases import Array
from ._proven import Bettor, ProvenRule, play
from ._rules import Referee, Verdicts
from ._settings import Settings

_HALVINGS = 12


class TimingRule(ProvenRule):
    """For timing commands: it ends only on "slower" or "equivalent", never on "no better".

    So to be the only survivor is to be the best by more than the rope.
    """

    def referee(self, size: int, looks: tuple[int, ...]) -> Referee:
        return _WealthOfPairs(self.settings, size)

    def interval(self, gaps: Array) -> tuple[float, float]:
        """Return the centres of these gaps that the bets do not rule out, valid at any look."""
        settings, ends = replace(self.settings, bounds=None), []
        for own in -gaps, gaps:
            table = np.array([own, 0 * own])
            inside, outside = float(np.median(own)), float(own.max() + np.ptp(own) + 1e-9)
            if play(settings, table, outside, None)[0] < 2 / settings.risk:
                outside = inside = math.inf
            for _ in range(_HALVINGS * (inside < outside)):
                middle = (inside + outside) / 2
                ruled_out = play(settings, table, middle, None)[0] >= 2 / settings.risk
                inside, outside = (inside, middle) if ruled_out else (middle, outside)
            ends.append(outside)
        return -ends[0], ends[1]


@dataclass(frozen=True)
class GateRule(TimingRule):
    """Times all commands until each of the `gated` is known to be slower or not."""

    baseline: int
    gated: tuple[int, ...]

    def referee(self, size: int, looks: tuple[int, ...]) -> Referee:
        return Gates(self, size)


class _WealthOfPairs(Bettor):
    """Bets on each pair, at both ends of the rope and from both sides.

    Where differences are symmetric about one point, each pair has two ways to a false verdict,
    one at each end of the rope, and these share the risk.
    """

    def __init__(self, settings: Settings, size: int) -> None:
        super().__init__(settings, settings.radius)
        self._goal = 2 * max(math.comb(size, 2), 1) / settings.risk
        self._pairs: dict[tuple[int, int, float], tuple[int, Array]] = {}

    def _wealths(self, pair: tuple[int, int], table: Array, margin: float) -> Array:
        """Return the wealths against each of two beating the other by over `margin`."""
        order = slice(None, None, 1 if pair[0] < pair[1] else -1)
        key = min(pair), max(pair), margin
        start, wealth = self._pairs.get(key, (0, np.ones(2)))
        wealth = play(self._settings, table[order], margin, self._radius, start, wealth)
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


class Gates(_WealthOfPairs):
    """Holds the `outcomes` of the gates so far. A gate's two errors get half of the risk each."""

    def __init__(self, rule: GateRule, size: int) -> None:
        super().__init__(rule.settings, size)
        self._rule, self._goal = rule, 2 * len(rule.gated) / rule.settings.risk
        self.outcomes: dict[int, str] = {}

    def judge(self, others: Array, scores: Array, leading: int, leader: Array) -> Verdicts:
        rows = dict(zip([*others.tolist(), leading], [*scores, leader], strict=True))
        baseline, rope = self._rule.baseline, self._settings.rope
        open_ = (rows.keys() & self._rule.gated) - self.outcomes.keys() if baseline in rows else ()
        for gated in open_:
            pair, table = (gated, baseline), np.array([rows[gated], rows[baseline]])
            if self._wealths(pair, table, -rope)[0] >= self._goal:
                self.outcomes[gated] = "fail"
            elif self._wealths(pair, table, rope)[1] >= self._goal:
                self.outcomes[gated] = "pass"
        self.ended = "gates" if self.outcomes.keys() >= set(open_) else None
        return Verdicts(np.full(len(others), ""), *np.zeros((2, len(others))))
