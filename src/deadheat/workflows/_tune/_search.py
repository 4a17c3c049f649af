"""Run many configurations once each, in batches that the model proposes by Thompson sampling.

A batch is planned from all runs but the latest few. So the workers stay busy meanwhile, and the
plan does not depend on the order in which runs end.
"""

import math
from collections.abc import Iterator

import numpy as np

from ..._base.aliases import Array
from ..._methods.surrogate import Data, Surrogate
from .._race import AllFailedError, Failure
from ._plan import MOST_RUNS, SEARCH, Case, Plan
from ._runs import Run, Runs

_ON_A_CASE, _SCOUTS = 10, 2
"""The runs on each case, and those of them that go first to show how long it takes."""
_LAG, _GROWTH, _MOST_DISTINCT = 8, 0.08, 150
_FIRST, _MOST_RANDOM, _RANDOM_SHARE = 20, 100, 0.2
_SPREAD = 1.2
_STRAY_SHARE, _STRAY_STEP = 0.2, 0.1
"""Of the runs that go near good scores far from the usual place, lest the model overlook those."""
_CAP_FOR_TIME, _CAP_FOR_RUNS = 1.5, 5.0
"""How far behind the best a run is ended. A budget of runs gains nothing from a tight cap."""
_MOST_FITTED, _MOST_CENTRES = 6000, 120
_PARENTS = 20


class Search:
    """The model, and the runs that it has seen."""

    def __init__(self, plan: Plan, runs: Runs, workers: int) -> None:
        self._plan, self._runs, self._rng = plan, runs, plan.rng("proposals")
        self._lag = _LAG if workers <= _LAG else 2 * workers
        dimensions, penalty = plan.space.dimensions, plan.terms.penalty
        sizes = [
            len(own.choices) * (own.kind == "categorical" or len(own.choices) == 1)
            for own in dimensions
        ]
        limit = (plan.timeout, penalty or plan.timeout) if plan.timeout else None
        self.model = Surrogate(sizes, np.array([bool(own.when) for own in dimensions]), limit)
        self._categorical = np.array(sizes) > 0
        self._cases, self._open = plan.cases(SEARCH), list[tuple[Case, int]]()
        self._cutoffs: dict[Case, float] = {}
        self._codes: dict[Case, int] = {}
        self.places = np.empty((0, len(sizes)))
        self._table = np.empty((0, 4))
        """Each run's case, its cost or NaN, whether that is censored, and how far it is behind."""
        self._best = self._lucky = np.empty(0, np.intp)
        """The best runs by the model, and by their own costs."""

    def cost(self, number: int) -> float:
        """Return a run's cost, with the penalty for a failure or a time-out, or else NaN."""
        plan, outcome = self._plan, self._runs.done[number].outcome
        if isinstance(outcome, str) or (plan.timeout and outcome >= plan.timeout):
            penalty = plan.timeout if plan.terms.penalty is None else plan.terms.penalty
            return math.nan if penalty is None else -plan.terms.sign * penalty
        return -plan.terms.sign * outcome

    def worst(self) -> float:
        """Return the cost that stands for a failure without a penalty."""
        return float(np.nanmax(self._table[:, 1]) + np.nanstd(self._table[:, 1]))

    def _take_in(self) -> None:
        runs, timeout = self._runs, self._plan.timeout
        new, entries = range(len(self._table), runs.known), []
        for number in new:
            run, cost, censored = runs.started[number], self.cost(number), False
            if timeout:
                censored, cost = cost >= run.cutoff, max(min(cost, run.cutoff), 1e-7 * timeout)
                cost = timeout if isinstance(runs.done[number].outcome, str) else cost
            code = self._codes.setdefault(run.case, len(self._codes))
            entries.append((code, cost, censored, 0.0))
        if not entries:
            return
        places, table = (
            self._plan.space.places(np.array([runs.started[k].row for k in new])),
            np.array(entries),
        )
        if len(self._best):
            table[:, 3] = self.model.behind(self.model.levels(places))
        self.places, self._table = np.vstack([self.places, places]), np.vstack([self._table, table])

    def _only_failures(self) -> bool:
        return all(isinstance(self._runs.done[k].outcome, str) for k in range(self._runs.known))

    def _refuse_only_failures(self) -> None:
        runs = self._runs
        if self._only_failures():
            first = runs.started[0]
            failure = Failure(
                candidate=self._plan.space.configuration(first.row),
                instance=first.case.instance,
                cause=str(runs.done[0].outcome),
            )
            raise AllFailedError(
                "configuration", failure, "Mend the evaluation, and delete any journal"
            )

    def fit(self) -> None:
        """Fit the known runs, or the latest ones and a sample of the others."""
        self._refuse_only_failures()
        self._take_in()
        n, rng = len(self._table), self._plan.rng(f"fit {len(self._table)}")
        rows = np.arange(n)
        if n > _MOST_FITTED:
            cases, latest = self._table[:, 0].astype(np.intp), _MOST_FITTED * 3 // 4
            chosen = rng.random(len(self._codes)) < (_MOST_FITTED - latest) / (n - latest)
            rows = np.flatnonzero(chosen[cases] | (rows >= n - latest))
        cases, cost, censored, behind = self._table[rows].T
        codes, instance = np.unique(cases, return_inverse=True)
        places, count = self.places[rows], min(10 + n // 2, _MOST_CENTRES)
        near = np.argsort(behind + rng.random(len(rows)), kind="stable")[: len(rows) // 3 + 1]
        centres = [places[rng.permutation(own)[:count]] for own in (len(rows), near)]
        cost = np.where(np.isnan(cost), self.worst(), cost)
        behind, luck = self.model.fit(Data(places, instance, cost, censored > 0, behind), centres)
        self._table[rows, 3] = np.minimum(
            behind, luck.clip(0) + 2
        )  # A good score is never ignored.
        self._lucky = rows[np.argsort(luck, kind="stable")[: len(rows) // 5 + 1]]
        near = rows[np.argsort(behind, kind="stable")[: 10 * _PARENTS]]
        near = np.union1d(near, rows[rng.integers(0, len(rows), 10 * _PARENTS)])
        self._best = near[np.argsort(self.model.means(self.places[near])[:, 0], kind="stable")]
        if self._plan.capped:
            cutoffs = self.model.cutoffs(_CAP_FOR_TIME if self._plan.seconds else _CAP_FOR_RUNS)
            known = list(self._codes)
            self._cutoffs = {
                known[int(k)]: own for k, own in zip(codes, cutoffs.tolist(), strict=True)
            }

    def _genes(self, places: Array) -> Array:
        return np.where(np.isnan(places), self._rng.random(places.shape), places)

    def _mutants(self, parents: Array, count: int) -> Array:
        rng, shape = self._rng, (count, parents.shape[1])
        genes, other = (parents[rng.integers(0, len(parents), count)] for _ in range(2))
        genes = np.where(rng.random(shape) < 0.5 * (rng.random((count, 1)) < 0.4), other, genes)
        changed = rng.random(shape) < shape[1] ** -(rng.random((count, 1)) ** 0.5)
        steps = rng.standard_normal(shape) * 0.3 * 0.05 ** rng.random((count, 1))
        fresh = rng.random(shape) < np.where(self._categorical, 0.5, 0.1)
        moved = np.where(fresh, rng.random(shape), genes + steps * ~self._categorical)
        return np.where(changed, moved, genes).clip(0, 1)

    def optimise(self, count: int, spread: float, turns: int) -> Array:
        """Return a different allowed row for each of `count` draws, where it is about the least."""
        space, draws = self._plan.space, self.model.draws(count, spread, self._rng)
        parents = self._genes(self.places[self._best[:_PARENTS]])
        size, found = 200 + 4 * count, np.empty((0, parents.shape[1]))
        pool = np.vstack([parents, self._rng.random((size // 4, parents.shape[1]))])
        for _ in range(turns):
            genes = np.vstack([pool, self._mutants(parents, size)])
            rows, places, allowed = space.realise(genes)
            if not allowed.any():
                break
            genes, rows, means = (
                genes[allowed],
                rows[allowed],
                self.model.means(places[allowed], draws),
            )
            picks = list[int]()
            for column in means.T:
                column[picks[-len(genes) // 2 :]] = np.inf
                picks.append(int(column.argmin()))
            pool = parents = genes[picks]
            found = rows[picks]
        if not len(found):
            return np.array([self._runs.started[k].row for k in np.resize(self._best, count)])
        return found

    def _apart(self, runs: Array, usual: Array) -> Array:
        places, centre = (np.nan_to_num(own, nan=-0.5) for own in (self.places[runs], usual))
        return np.asarray(np.linalg.norm(places - centre.mean(axis=0), axis=1))

    def _proposals(self, count: int) -> Array:
        rng, distinct = self._rng, self.optimise(min(count, _MOST_DISTINCT), _SPREAD, 3)
        rows = distinct[np.arange(count) % len(distinct)]
        far = self._apart(self._lucky, self.places[-50:]) ** 4 + 1e-12
        parents = rng.choice(
            self._lucky, int(_STRAY_SHARE * count + rng.random()), p=far / far.sum()
        )
        genes = self._genes(self.places[parents])
        genes += _STRAY_STEP * rng.standard_normal(genes.shape) * ~self._categorical
        strays, _, allowed = self._plan.space.realise(genes.clip(0, 1))
        rows[rng.permutation(count)[: allowed.sum()]] = strays[allowed]
        return rows

    def _random(self, count: int) -> Array:
        return self._plan.space.realise(self._plan.space.sample(count, self._rng))[0]

    def _slots(self, count: int) -> Iterator[tuple[Case, float]]:
        """Yield each run's case and cutoff. With caps, a few runs scout the later cases."""
        plan, timeout = self._plan, self._plan.timeout or math.inf
        scouting = plan.capped and bool(self._cutoffs)
        for k in range(count):
            ready = [own for own in self._open if (own[0] in self._cutoffs or not scouting)]
            scouts = scouting and (k % _ON_A_CASE < _SCOUTS or not ready)
            if scouts:
                ready = [own for own in self._open[-1:] if own[1] < _SCOUTS]
            if not ready:
                self._open.append((next(self._cases), 0))
                ready = self._open[-1:]
            (case, used), at = ready[0], self._open.index(ready[0])
            self._open[at : at + 1] = [(case, used + 1)] * (used + 1 < _ON_A_CASE)
            cutoff = timeout if scouts else self._cutoffs.get(case, timeout)
            if plan.cap_step and cutoff < timeout:
                cutoff = round(math.ceil(cutoff / plan.cap_step) * plan.cap_step, 12)
            yield case, min(cutoff, timeout)

    def _start(self, rows: Array) -> None:
        for row, (case, cutoff) in zip(rows, self._slots(len(rows)), strict=True):
            self._runs.start(Run(SEARCH, row, case, cutoff))

    def run(self, share: float) -> None:
        """Search until this share of the budget is spent."""
        plan, runs = self._plan, self._runs
        given = [*([] if plan.default is None else [plan.default]), *plan.start]
        first = len(given) + int(min(_FIRST, (runs.room(share) - len(given)) // 2))
        self._start(np.vstack([*given, self._random(first - len(given))]))
        while (count := len(runs.started)) < MOST_RUNS:
            runs.wait(max(count - self._lag, min(first, _ON_A_CASE), runs.known))
            if (room := runs.room(share)) < 1:
                break
            room = math.ceil(room / 2) if plan.seconds and room > _ON_A_CASE else room
            size = int(min(max(_ON_A_CASE, _GROWTH * count), room))
            failing = self._only_failures()
            early = count < _MOST_RANDOM and (failing or runs.room(_RANDOM_SHARE * share) > 0)
            if not early or (plan.capped and not failing):
                self.fit()
            self._start(self._random(size) if early else self._proposals(size))
        runs.wait()
        self.fit()

    def finalists(self, count: int) -> Array:
        """Return different rows: the best in the model and its draws, and the best far off."""
        rows = [*self.optimise(8, 0, 8)[:1], *self.optimise(2 * count, 0.5, 6)]
        apart = self._apart(self._lucky, self._plan.space.places(rows[0][None]))
        far = self._lucky[apart >= np.quantile(apart, 0.8)]
        other = far[self.model.means(self.places[far]).argmin()]
        rows[1:1] = (self._runs.started[k].row for k in (self._best[0], other))
        rows += [self._runs.started[k].row for k in self._best]
        return np.array(list({row.tobytes(): row for row in rows}.values())[:count])
