"""The state of a race, by position: who still runs, which scores are due, and who left."""

from collections import Counter
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from ..._base.aliases import Array
from ..._base.words import counted, option
from . import _magnitude
from ._rules import Rule

MOST_CANDIDATES = 500_000
MOST_SCORES = 250_000_000
"""Candidates times the instances reached. A race stops before its table would outgrow this."""


class Exit(NamedTuple):
    """Why a candidate is no longer evaluated."""

    reason: str
    instances: int
    evaluations: int
    by: int | None = None
    probability: float | None = None
    margin: float | None = None


class Field:
    """A race in rounds. Fill `scores` at the cells that are `due()`, then call `advance()`.

    More is better, and NaN is a failure. Nothing depends on the order in which a round is filled.
    If the referee starts over, so do the rounds, and those whose scores are known cost nothing.
    """

    def __init__(
        self,
        rule: Rule,
        size: int,
        instances: int,
        budget: int | None,
        name: Callable[[int], str],
        stride: int | None = None,
    ) -> None:
        self.rule = rule
        self.scores = self._room = np.empty((size, 0))
        self.seen = np.zeros(size, np.int64)
        self.exits: dict[int, Exit] = {}
        self.evaluations = 0
        self.stopped: str | None = None
        self._name = name
        self._instances, self._stride = instances, stride or instances
        self._budget = size * instances if budget is None else budget
        horizon = min(instances, self._budget // min(size, 2))
        self._looks = rule.looks(size - 1, horizon, min(horizon, self._budget // size))
        self.referee = rule.referee(size, self._looks)
        self._racing = np.ones(size, bool)
        self._usable: Any = np.empty(0, bool)
        self._looked = self._watched = self._target = 0
        self._former: dict[int, Exit] = {}
        self._led: set[int] = set()
        self._undecided = self._pause = False
        self._plan()

    @property
    def racing(self) -> Array:
        """The candidates that are still evaluated."""
        return np.flatnonzero(self._racing)

    @property
    def span(self) -> range:
        """The instances of this round. A candidate that has `seen` one is not due on it."""
        return range(int(self.seen[self._racing].min()), self._target)

    def due(self) -> tuple[Array, Array]:
        """Return the candidate and the instance of each score that this round needs."""
        racing, span = self.racing, self.span
        columns, rows = np.nonzero(np.array(span)[:, None] >= self.seen[racing])
        return racing[rows], span.start + columns

    def ceiling(self) -> int:
        """Return the most evaluations that the race can take, unless a leader fails."""
        return min(self._budget, self.evaluations + self.remaining())

    def remaining(self) -> int:
        """Count the evaluations, from this round on, that the racing candidates could have."""
        seen = self.seen[self._racing]
        return 0 if self.stopped else self._instances * len(seen) - int(seen.sum())

    def advance(self) -> None:
        """Close the round: remove failures, look if everyone is level, then plan or stop."""
        self._close_round()
        if self.stopped:
            return
        n = self._level()
        if n == self._target and n > self._looked and not self._pause:
            self._looked = n
            if n >= self._looks[0]:
                self._look()
        undecided = self._undecided
        if self.referee.ended:
            self.stopped = self.referee.ended
        elif len(self.racing) == 1 and not undecided:
            self.stopped = "one survivor" if len(self.survivors()) == 1 else "equivalent"
        elif n == self._instances:
            self.stopped = "equivalent" if self._all_tied() and not undecided else "instances"
        else:
            self._plan()

    def halt(self, reason: str, complete: int) -> None:
        """Stop within a round, with the scores on the instances before `complete`."""
        if complete > self.span.start:
            self._target, self._pause = complete, False
            self._close_round()
        self.scores = self.scores[:, : self.seen.max()]
        self.scores[np.arange(self.scores.shape[1]) >= self.seen[:, None]] = np.nan
        if not self.stopped and self._watched < self.seen[self._racing].max():
            self._budget = self.evaluations
            self._plan()
            while not self.stopped:
                self.advance()
            self.stopped = reason
        self.stopped = self.stopped or reason

    def advice(self) -> str | None:
        """Say why a race has ended with several candidates running, and what would help."""
        racing, table = self.racing, self._table()
        if self.stopped in ("equivalent", self.referee.ended) or len(racing) < 2:
            return None
        n, size = table.shape[1], len(self.seen)
        fewest = self.rule.fewest(size - 1)
        more = {"budget": f"a larger {option('budget')}", "time": f"a longer {option('max_time')}"}
        remedy = more.get(self.stopped or "", "more instances")
        if n < fewest and all(left.reason == "failed" for left in self.exits.values()):
            if self.stopped == "budget":
                remedy = f"a {option('budget')} well above {size * fewest:,}, or fewer candidates"
            return (
                f"Each candidate had {counted(n, 'instance')}, and it takes at least {fewest} to "
                f"drop one. Pass {remedy}."
            )
        others = racing != self.leader()
        return self.referee.obstacle(table[others], table[~others][0]) or (
            f"The survivors are too close to tell apart on {counted(n, 'instance')}. Pass "
            f"{remedy}, or a wider {option('rope')} if small differences do not matter."
        )

    def _level(self) -> int:
        """Return the instances that every racing candidate has come to."""
        return min(int(self.seen[self._racing].min()), self._target)

    def _close_round(self) -> None:
        racing, first = self.racing, self.span.start
        self.evaluations += self.cost(self._target)
        self.seen[racing] = np.maximum(self.seen[racing], self._target)
        scored = ~np.isnan(self.scores[:, first : self.seen.max()]).all(axis=0)
        self._usable = np.concatenate([self._usable[:first], scored])
        void = self.referee.starts_over(self.scores[:, first : self._target])
        # A pause changes no bet, unless one has to be settled on a failure.
        waits = self._pause and not np.isnan(self.scores[racing, first : self._target]).any()
        if self._target > self._watched and not (void or waits):
            columns = np.flatnonzero(self._usable[: self._target])
            self.referee.watch(self.scores, racing, columns, int((columns < self._watched).sum()))
            self._watched = self._target
        self._remove_failures()
        if void:
            self._start_over()
        if not self._racing.any() or not (self._usable.any() or self._pause):
            self.stopped = "failed"

    def _start_over(self) -> None:
        self._former |= self.exits
        self.exits = {i: left for i, left in self.exits.items() if left.reason == "failed"}
        self._racing[:] = True
        self._racing[list(self.exits)] = False
        self._looked = self._watched = self._target = 0
        self._undecided = False
        self._led.clear()

    def leader(self) -> int:
        """Return the racing candidate with the best mean. Its position breaks no tie."""
        racing, table = self.racing, self._table()
        totals = (table / _magnitude.unit(table)).sum(axis=1)
        tied = np.flatnonzero(totals == totals.max()).tolist()
        if len(tied) > 1:
            tied.sort(key=lambda row: self._name(int(racing[row])))
        return int(racing[tied[0]])

    def standings(self) -> list[int]:
        """Return the racing candidates, with the best mean first."""
        table = self._table()
        order = np.argsort(-(table / _magnitude.unit(table)).sum(axis=1), kind="stable")
        return [int(candidate) for candidate in self.racing[order]]

    def survivors(self) -> list[int]:
        """Return those that race, then those that rest without having lost, each best first."""
        leader = self.leader()
        resting = [
            candidate
            for candidate, left in self.exits.items()
            if left.reason == "undecided" or (left.reason == "equivalent" and self._racing[left.by])
        ]
        kept = [*self.racing.tolist(), *resting]
        means = _magnitude.mean(self.scores[kept]).tolist()
        repeats = Counter(means)
        ranked = sorted(
            (i != leader, i in self.exits, -mean, self._name(i) if repeats[mean] > 1 else "", i)
            for i, mean in zip(kept, means, strict=True)
        )
        return [entry[-1] for entry in ranked]

    def _table(self) -> Array:
        """Return the racing candidates' scores on the instances that they share."""
        n = int(self.seen[self._racing].min()) if self.stopped else self._level()
        table = self.scores[self._racing, :n][:, self._usable[:n]]
        return np.ascontiguousarray(table)

    def _all_tied(self) -> bool:
        table = self._table()
        return table.shape[1] >= 6 and bool((table == table[0]).all())

    def cost(self, target: int) -> int:
        """Count the evaluations that would bring every racing candidate to `target` instances."""
        return int(np.maximum(target - self.seen[self._racing], 0).sum())

    def _plan(self) -> None:
        """Aim at the next look, or at as many whole instances as the budget still buys."""
        seen = self.seen[self._racing]
        look = next((n for n in self._looks if n > self._looked), self._instances)
        low = min(int(seen.min()), look)
        high = furthest = min(look, low + self._stride)
        while low < high:
            middle = (low + high + 1) // 2
            fits = self.evaluations + self.cost(middle) <= self._budget
            low, high = (middle, high) if fits else (low, middle - 1)
        self._target, self._pause = low, low == furthest < look
        spent = self.cost(low) == 0 and low <= self._looked
        if spent and low < seen.max():
            # Those that came back cannot catch up. They survive, and the others go on without them.
            for candidate in self.racing[seen == low].tolist():
                self._leave(candidate, "undecided")
            self._budget, self._undecided = self.evaluations, True
            self._plan()
        elif spent:
            self.stopped = "budget"
        elif len(self.scores) * low > MOST_SCORES:
            self.stopped = "limit"
        elif low > self.scores.shape[1]:
            self._widen(low)

    def _widen(self, width: int) -> None:
        size, known = self.scores.shape
        if width > self._room.shape[1]:
            spare = min(known + known // 4, self._instances, MOST_SCORES // size)
            self._room = np.full((size, max(width, spare)), np.nan)
            self._room[:, :known] = self.scores
        self.scores = self._room[:, :width]

    def _remove_failures(self) -> None:
        """Remove whoever failed where another did not, and recall those that it had put out."""
        while True:
            racing = self.racing
            n = len(self._usable)
            asked = (np.arange(n) < self.seen[racing, None]) & self._usable
            failed = racing[(np.isnan(self.scores[racing, :n]) & asked).any(axis=1)]
            if len(failed) == 0:
                return
            gone = set(failed.tolist())
            if gone & self._led:
                self.referee.forget()
            for candidate in [c for c, left in self.exits.items() if left.by in gone]:
                del self.exits[candidate]
                self._racing[candidate] = True
            self._undecided = any(left.reason == "undecided" for left in self.exits.values())
            for candidate in failed.tolist():
                self._leave(candidate, "failed")

    def _look(self) -> None:
        racing = self.racing
        if len(racing) == 1:
            return
        leader, table = self.leader(), self._table()
        others = racing != leader
        self._led.add(leader)
        found = self.referee.judge(racing[others], table[others], leader, table[~others][0])
        leaving = found.reasons != ""
        columns = (column[leaving].tolist() for column in (racing[others], *found))
        for candidate, reason, probability, margin in zip(*columns, strict=True):
            self._leave(candidate, reason, leader, probability, margin)
            self._undecided |= reason == "undecided"

    def _leave(self, candidate: int, reason: str, *grounds: Any) -> None:
        self._racing[candidate] = False
        seen, former = int(self.seen[candidate]), self._former.get(candidate)
        when = former.evaluations if former and former.instances == seen else self.evaluations
        self.exits[candidate] = Exit(reason, seen, when, *grounds)
