"""Race the finalists on shared cases, and set the winner against the default on fresh ones."""

import itertools
import math
from typing import NamedTuple

import numpy as np

from ..._base.aliases import Array
from .._race import Field, SeenRule, Settings
from ._plan import CHECK, FEWEST_PAIRS, MOST_PAIRS, RACE, Case, Plan
from ._runs import Run, Runs
from ._search import Search

_LOSS_OF_FAITH = 4.0
"""A factor on the model's variance, since the finalists were chosen for their luck under it."""


def _costs(runs: Runs, search: Search, planned: list[Run]) -> Array:
    first = len(runs.started)
    for run in planned:
        runs.start(run)
    runs.wait()
    return np.array([search.cost(number) for number in range(first, len(runs.started))])


def _seconds(runs: Runs, stage: str) -> float | None:
    own = [runs.done[k].seconds for k in range(runs.known) if runs.started[k].stage == stage]
    return sum(own) / len(own) if own else None


def race(plan: Plan, runs: Runs, search: Search, rows: Array, share: float) -> tuple[Array, Array]:
    """Return the finalists' order, best first, and their costs, which are NaN where not run.

    Of those that the race leaves, the best has the least mean by the model and the race together.
    """
    cases, timeout, failed = plan.cases(RACE), plan.timeout or math.inf, np.zeros(len(rows))
    chosen, table, room = list[Case](), np.empty((len(rows), 0)), int(runs.room(share))
    if room >= len(rows) > 1:
        rule, count = (
            SeenRule(Settings.check(plan.rope, plan.risk)),
            min(plan.available(RACE), room),
        )
        stride = 1 + room // 100 if plan.seconds else None
        field = Field(rule, len(rows), int(count), room, "{:04}".format, stride)
        while field.stopped is None and runs.room(share) >= 1:
            who, where = field.due()
            chosen += itertools.islice(cases, max(int(where.max(initial=0)) + 1 - len(chosen), 0))
            pairs = zip(who, where, strict=True)
            costs = _costs(runs, search, [Run(RACE, rows[i], chosen[j], timeout) for i, j in pairs])
            failed[who[np.isnan(costs)]] = 1
            field.scores[who, where] = -np.where(np.isnan(costs), search.worst(), costs)
            field.advance()
        table = -field.scores[:, : field.seen.max()]
        failed[list(set(range(len(rows))) - set(field.survivors()))] += 0.5
    places = plan.space.places(rows)
    drawn = search.model.means(places, search.model.draws(200, 1, plan.rng("belief")))
    belief = search.model.means(places)[:, 0]
    left = np.flatnonzero(failed == failed.min())
    shared = table[left][:, ~np.isnan(table[left]).any(axis=0)]
    if len(left) > 1 and shared.shape[1] > 1:
        prior = _LOSS_OF_FAITH * (drawn[left] - drawn[left].mean(axis=0)).var(axis=1).mean()
        apart = shared - shared.mean(axis=0)
        noise = apart.var(axis=1, ddof=1).mean() / shared.shape[1]
        gaps = apart.mean(axis=1) - (belief[left] - belief[left].mean())
        prior = max(prior, float((gaps**2).mean() - 2 * noise))  # The model may be plainly wrong.
        belief[left] += gaps * prior / (prior + noise + 1e-300)
    return np.lexsort((belief, failed)), table


class Check(NamedTuple):
    """The costs `[default or winner, case]`, and the widest gap that one case may show."""

    costs: Array
    widest: float


def check(plan: Plan, runs: Runs, search: Search, winner: Array, raced: Array) -> Check | None:
    """Run the default and the winner on as many fresh cases as the budget buys."""
    assert plan.default is not None
    each, timeout = _seconds(runs, RACE), plan.timeout or math.inf
    cases, costs = plan.cases(CHECK), np.empty(0)
    most = min(plan.available(CHECK), MOST_PAIRS)
    while (count := int(min(runs.room(1, each) // 2, most - len(costs) // 2))) > 0:
        count = min(-(-count // 3), len(costs) // 2 + 1) if plan.seconds else count
        order = plan.rng(f"turns {len(costs)}").integers(0, 2, count)
        pair = plan.default, winner
        planned = [
            Run(CHECK, pair[side], case, timeout)
            for first, case in zip(order, cases, strict=False)
            for side in (first, 1 - first)
        ]
        found = _costs(runs, search, planned).reshape(-1, 2)
        costs = np.append(costs, np.where(order[:, None], found[:, ::-1], found))
        each = _seconds(runs, CHECK)
    if len(costs) < 2 * FEWEST_PAIRS:
        return None
    widest = (np.fmax.reduce(raced) - np.fmin.reduce(raced)).max(initial=0)
    for k in range(runs.known // 2, runs.known):  # A rare failure may have missed the finalists.
        outcome = runs.done[k].outcome
        if isinstance(outcome, str) or outcome >= timeout:
            widest = np.fmax(widest, search.cost(k) - np.fmin.reduce(costs))
    return Check(np.where(np.isnan(costs), search.worst(), costs).reshape(-1, 2).T, float(widest))
